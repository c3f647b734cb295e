//! Users' files: one network as many tools save it, files that must be refused, and random files.

mod couplings;
mod kinds;
mod properties;
mod refusals;
mod spellings;
mod values;

use crate::Result;
use crate::formats::NetworkFiles;
use crate::graph::Network;

const PEOPLE: &str = "name,age\nAnna,30\nBo B,41.5\nCid,28\nDee,35\nEve,50\n";

/// Reads a graph file and perhaps a vertex table, with the other settings of `files`.
fn read_with(
    files: NetworkFiles,
    graph: impl AsRef<[u8]>,
    table: Option<&str>,
) -> Result<(Network, Vec<String>)> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, content: &[u8]| {
        let path = folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    };
    let attributes = table.map(|table| write("table", table.as_bytes()));
    NetworkFiles { graph: Some(write("graph", graph.as_ref())), attributes, ..files }.read()
}

fn read(graph: &str, table: Option<&str>) -> Network {
    let read = read_with(NetworkFiles::default(), graph, table);
    read.unwrap_or_else(|error| panic!("{error}: {graph:?} with {table:?}")).0
}

/// The edges by the names of their ends, as in "a-b b-c".
fn edges(network: &Network) -> String {
    let edge = |(i, j): (usize, usize)| {
        let mut ends = [i, j].map(|end| network.names()[end].as_str());
        ends.sort_unstable();
        ends.join("-")
    };
    let mut edges: Vec<_> = network.graph().unwrap().edges().map(edge).collect();
    edges.sort();
    edges.join(" ")
}

fn graphml(keys: &str, body: &str) -> String {
    format!(
        "<?xml version='1.0'?>\n<graphml>{keys}\n<graph edgedefault='undirected'>\n{body}</graph></graphml>"
    )
}

/// A triangle of Anna, Bo B and Cid, with Eve joined to Cid and Dee alone. Each needs [`PEOPLE`].
fn spellings_of_one_graph() -> Vec<String> {
    let names = ["Anna", "Bo B", "Cid", "Dee", "Eve"];
    let each_vertex = |write: &dyn Fn(usize, &str) -> String| -> String {
        (0..5).rev().map(|i| write(i, names[i])).collect()
    };
    let each_edge = |write: &dyn Fn(usize, usize) -> String| -> String {
        [(0, 1), (0, 2), (1, 2), (2, 4)].iter().map(|&(i, j)| write(i, j)).collect()
    };
    let numbered_edges = each_edge(&|i, j| format!("<edge source='n{}' target='n{}'/>\n", 4 - i, 4 - j));
    let igraph = |key: &str| {
        let nodes =
            each_vertex(&|i, name| format!("<node id='n{}'><data key='k'>{name}</data></node>\n", 4 - i));
        graphml(&format!("<key id='k' for='node' attr.name='{key}'/>"), &(nodes + &numbered_edges))
    };
    let named_edges = each_edge(&|i, j| format!("<edge source='{}' target='{}'/>\n", names[i], names[j]));
    let tables = [
        "from,to\nAnna,Bo B\nAnna,Cid\nBo B,Cid\nCid,Eve\n",
        "\u{feff}My friends\r\n\r\nSOURCE;TARGET\r\nAnna;Bo B\r\n;\r\nAnna;Cid\r\nBo B ; Cid\r\nCid;Eve",
        "#-----\n# friends\n#-----\nAnna \"Bo B\" {}\nAnna Cid {'weight': 1}\n\"Bo B\" Cid {}\nCid Eve {}\n",
        "sep=|\rAnna|Bo B\rAnna|Cid\rBo B|Cid\rCid|Eve\r",
        "#source,target\nAnna,Bo B\nAnna,Cid\nBo B,Cid\nCid,Eve\n",
        "0,1\nAnna,Bo B\nAnna,Cid\nBo B,Cid\nCid,Eve\n",
        "id,person1,person2,kind\n1,Anna,Bo B,kin\n2,Anna,Cid,kin\n3,Bo B,Cid,kin\n4,Cid,Eve,kin\n",
        ",,from,to\n,,ANNA,bo b\n,,Anna,Cid\n,,Bo B,CID\n,,Cid,eve\n",
        "\"\",\"V1\",\"V2\"\n\"1\",1,2\n\"2\",1,3\n\"3\",2,3\n\"4\",3,5\n",
        "\"V1\" \"V2\"\n\"1\" 1 2\n\"2\" 1 3\n\"3\" 2 3\n\"4\" 3 5\n",
        "0 1\n0 2 # old friends\n#0 3\n1 2.0\n2 4.000e+00\n",
        "1\t2\n2\t1\n1\t3\n3\t1\n2\t3\n3\t2\n3\t5\n5\t3\n",
        "% sym unweighted\n% 4 5 5\n1 2\t1\n1 3\t1\n2 3\t1\n3 5\t1\n",
        "0 1 1 0 0\n1 0 1 0 0\n1 1 0 0 1\n0 0 0 0 0\n0 0 1 0 0\n",
        "0,1,2,3,4\n0,1,1,0,0\n1,0,1,0,0\n1,1,0,0,1\n0,0,0,0,0\n0,0,1,0,0\n",
        ",Eve,Anna,Bo.B,Cid,Dee\nEve,NA,0,0,1,0\nAnna,0,NA,1,1,0\nBo B,0,1,NA,1,0\nCid,1,1,1,NA,0\nDee,0,0,0,0,\n",
        "*Network friends\n*Vertices 5\n1 \"Eve\" 0.1 0.2\n2 \"Bo B\"\n3 Cid\n4 Dee\n5 Anna\n*Arcs\n*Edges\n5 2 1\n5 3 1.0 c Red\n2 3\n3 1\n",
        "c Five \"friends\np edge 5 4\ne 1 2\ne 1 3\nc\ne 2 3\ne 5 3\n",
        "p col 5 8\ne 1 2\ne 2 1\ne 1 3\ne 3 1\ne 2 3\ne 3 2\ne 3 5\ne 5 3\n",
        "5 4\n1 2 1\n1 3 1\n2 3 1\n3 5 1\n",
        ",Eve,Anna,Bo B,Cid,Dee\nEve,0\nAnna,0,0\nBo B,0,1,0\nCid,1,1,1,0\nDee,0,0,0,0,0\n",
        "NA 1 1 0 0\nNA NA 1 0 0\nNA NA NA 0 1\nNA NA NA NA 0\nNA NA NA NA NA\n",
        "*vertices 5\n*edgeslist\n1 2 3\n3 2 5\n",
        "*Vertices 5\n*Matrix\n0 1 1 0 0\n1 0 1 0 0\n1 1 0\n0 1\n0 0 0 0 0\n0 0 1 0 0\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n%\n5 5 4\n2 1\n3 1\n3 2\n5 3\n",
        "%%MatrixMarket matrix array integer symmetric\n5 5\n0\n1\n1\n0\n0\n0\n1\n0\n0\n0\n0\n1\n0\n0\n0\n",
    ];
    let mut spellings = tables.map(String::from).to_vec();
    spellings.extend([
        graphml("", &(named_edges + &each_vertex(&|_, name| format!("<node id='{name}'/>\n"))))
            .replace("<graphml>", "<!DOCTYPE graphml SYSTEM 'graphml.dtd'><graphml>"),
        igraph("name"),
        igraph("person"),
        format!(
            "<gexf><graph><nodes>{}</nodes><edges>{numbered_edges}</edges></graph></gexf>",
            each_vertex(&|i, name| format!("<node id='n{}' label='{name}'/>\n", 4 - i))
        ),
        format!(
            "Creator \"x\"\ngraph [ directed 0\n{}{}]",
            each_vertex(&|i, name| format!("node [ id {i} label \"{name}\" graphics [ x 1 ] ]\n")),
            each_edge(&|i, j| format!("edge [ source {i} target {j} value 1 ]\n"))
        ),
    ]);
    spellings
}
