//! Directed and two-mode networks, and covariates.

use super::{graphml, read, read_with};
use crate::formats::NetworkFiles;
use crate::graph::{Network, NetworkKind};
use crate::model::Formula;

/// The edges by the names of their ends, as in "a>b b>c".
fn arcs(network: &Network) -> String {
    let name = |vertex: usize| &network.names()[vertex];
    let mut arcs: Vec<_> =
        network.graph().unwrap().edges().map(|(i, j)| format!("{}>{}", name(i), name(j))).collect();
    arcs.sort();
    arcs.join(" ")
}

#[test]
fn a_file_that_declares_arcs_gets_them_and_any_other_needs_the_flag() {
    let nodes = "<node id='1'/><node id='2'/><node id='3'/>";
    let edges = "<edge source='2' target='1'/><edge source='2' target='3'/><edge source='3' target='2'/>";
    let declared = [
        "% asym unweighted\n2 1\n2 3\n3 2\n",
        "Source,Target,Type\n2,1,Directed\n2,3,Directed\n3,2,Directed\n",
        "*Vertices 3\n*Arcs\n2 1\n2 3\n3 2\n",
        "graph [ directed 1 node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 2 target 1 ] edge [ source 2 target 3 ] edge [ source 3 target 2 ] ]",
        &graphml("", &format!("{nodes}{edges}")).replace("undirected", "directed"),
    ];
    let flagged = ["2 1\n2 3\n3 2\n", ",1,2,3\n1,0,0,0\n2,1,0,1\n3,0,1,0\n"].map(|graph| {
        read_with(NetworkFiles { directed: true, ..NetworkFiles::default() }, graph, None).unwrap().0
    });
    for network in declared.iter().map(|graph| read(graph, None)).chain(flagged) {
        assert_eq!((network.kind(), arcs(&network).as_str()), (NetworkKind::Directed, "2>1 2>3 3>2"));
    }
}

#[test]
fn the_first_mode_comes_first_however_the_file_gives_it() {
    let node = |id: &str, mode: u8| format!("<node id='{id}'><data key='k'>{mode}</data></node>");
    let networkx = graphml(
        "<key id='k' for='node' attr.name='bipartite' attr.type='int'/>",
        &([("x", 1), ("a", 0), ("y", 1), ("b", 0), ("z", 1)].map(|(id, mode)| node(id, mode)).concat()
            + "<edge source='x' target='a'/><edge source='a' target='y'/><edge source='b' target='z'/>"),
    );
    let declared = ["*Vertices 5 2\n1 a\n2 b\n3 x\n4 y\n5 z\n*Edges\n1 3\n4 1\n2 5\n", &networkx];
    let two = || NetworkFiles { bipartite: Some(2), ..NetworkFiles::default() };
    let flagged = [
        (",x,y,z\na,1,1,0\nb,0,0,1\n", None),
        ("a x\na y\nb z\n", None),
        ("x a\na y\nz b\n", Some("name\na\nb\nx\ny\nz\n")),
    ]
    .map(|(graph, table)| read_with(two(), graph, table).unwrap().0);
    for network in declared.iter().map(|graph| read(graph, None)).chain(flagged) {
        assert_eq!((network.kind(), arcs(&network).as_str()), (NetworkKind::Bipartite(2), "a>x a>y b>z"));
    }
    assert_eq!(read(",x,y,z\na,1,0,1\nb,0,1,1\nc,1,1,0\nd,0,0,1\n", None).kind(), NetworkKind::Bipartite(4));
    let refusal = read_with(two(), "1 3\n1 2\n2 4\n", None).unwrap_err().to_string();
    assert!(refusal.contains("inside one mode") && refusal.contains("`bipartite`"), "{refusal}");
}

#[test]
fn a_covariate_is_matched_by_name_or_refused_with_the_remedy() {
    let folder = tempfile::tempdir().unwrap();
    let sum = |matrix: &str| -> crate::Result<f64> {
        let path = folder.path().join("w");
        std::fs::write(&path, matrix).unwrap();
        let files = NetworkFiles { dyadic: vec![("w".into(), path)], ..NetworkFiles::default() };
        let network = read_with(files, "a b\nb c\n", Some("name\na\nb\nc\n"))?.0;
        Ok("edgecov('w')".parse::<Formula>()?.statistics(&network)?.count(network.graph().unwrap())[0])
    };
    for matrix in [
        "0 1.5 9\n1.5 0 -4\n9 -4 0\n",
        ",c,a,b\nc,0,9,-4\na,9,0,1.5\nb,-4,1.5,0\n",
        "Distances\r\n\r\n;c;a;b\r\nc;NA;9;-4\r\na;9;NA;1,5\r\nb;-4;1,5;NA\r\n",
        "from,to,weight\na,b,1.5\nc,b,-4\na,c,9\n",
        "0 1.5 9\n0 0 -4\n0 0 0\n",
        "0\n1.5 0\n9 -4 0\n",
        "0,1.5,9\n,0,-4\n,,0\n",
    ] {
        assert_eq!(sum(matrix).map_err(|error| error.to_string()), Ok(-2.5), "{matrix:?}");
    }
    for (matrix, cause) in [
        (",a,b\na,0,1\nb,1,0\n", "for 2 vertices, and the network has 3"),
        (",a,b,d\na,0,1,2\nb,1,0,3\nd,2,3,0\n", "\"d\" is no vertex"),
        ("0 1 9\n2 0 4\n9 4 0\n", "not symmetric"),
    ] {
        let refusal = sum(matrix).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{matrix:?}: {refusal}");
    }
}

#[test]
fn a_matrix_without_names_is_refused_for_vertices_that_are_numbered_out_of_order() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w");
    let files = || NetworkFiles { dyadic: vec![("w".into(), path.clone())], ..NetworkFiles::default() };
    let graph = |ids: [u8; 3]| {
        graphml("", &(ids.map(|id| format!("<node id='{id}'/>")).concat() + "<edge source='0' target='1'/>"))
    };
    std::fs::write(&path, ",0,1,2\n0,0,1.5,9\n1,1.5,0,4\n2,9,4,0\n").unwrap();
    assert_eq!(read_with(files(), graph([0, 1, 2]), None).unwrap().0.covariate("w").unwrap()[1], 1.5);
    let refusal = read_with(files(), graph([2, 0, 1]), None).unwrap_err().to_string();
    assert!(refusal.contains("numbered out of order"), "{refusal}");
    std::fs::write(&path, "from,to,weight\n0,1,1.5\n0,2,9\n1,2,4\n").unwrap();
    assert_eq!(read_with(files(), graph([2, 0, 1]), None).unwrap().0.covariate("w").unwrap()[1], 9.0);
}

#[test]
fn a_pajek_project_gives_one_relation_with_the_partitions_as_attributes() {
    let project = "*Partition kinds.clu\n*Vertices 3\n1\n1\n2\n*Vector short\n*Vertices 1\n0.5\n\
        *Network village.net\n*Vertices 3\n1 a\n2 b\n3 c\n*Arcs\n*Edges :1 \"kin\"\n1 2\n*Arcs :2 \"trade\"\n1 3\n*Edges :2\n2 3\n\
        *Network Other web\n*Vertices 2\n*Edges\n1 2\n";
    let read = |relation: &str| {
        read_with(
            NetworkFiles { relation: Some(relation.into()), simplify: true, ..NetworkFiles::default() },
            project,
            None,
        )
    };
    let (kin, notes) = read("Kin").unwrap();
    assert_eq!((kin.kind(), arcs(&kin).as_str()), (NetworkKind::Undirected, "a>b"));
    assert_eq!(kin.attribute("kinds").unwrap().values, ["1", "1", "2"]);
    assert!(notes.concat().contains("the vector \"short\" is not used"), "{notes:?}");
    for trade in ["trade", "2"] {
        assert_eq!(arcs(&read(trade).unwrap().0), "a>c b>c c>b");
    }
    assert_eq!(arcs(&read("other web").unwrap().0), "1>2");
    for doubtful in ["village.net", "friends"] {
        let refusal = read(doubtful).unwrap_err().to_string();
        assert!(
            refusal.contains("[\"kin\", \"trade\", \"Other web\"]; choose one with `relation`"),
            "{refusal}"
        );
    }
}
