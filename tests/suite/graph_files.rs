//! One network, as many tools save it.

use crate::support::Sandbox;
use flipmix::graph::{Graph, Network, NetworkFiles};

const TABLE: &str = "name,age\nAnna,30\nBo B,41.5\nCid,28\nDee,35\nEve,50\n";

fn read(graph: &str, table: Option<&str>) -> flipmix::Result<Network> {
    let sandbox = Sandbox::new();
    sandbox.write("graph", graph);
    table.inspect(|table| sandbox.write("table", table));
    let files = NetworkFiles {
        graph: Some(sandbox.path("graph")),
        attributes: table.map(|_| sandbox.path("table")),
        ..NetworkFiles::default()
    };
    files.read().map(|(network, _)| network)
}

fn graphml(default: &str, keys: &str, ids: [&str; 5], node_data: impl Fn(usize) -> String) -> String {
    let nodes: String = ids
        .iter()
        .enumerate()
        .map(|(index, id)| format!("<node id='{id}'>{}</node>\n", node_data(index)))
        .collect();
    let edges: String = [(0, 1), (0, 2), (1, 2), (2, 4)]
        .iter()
        .map(|&(i, j)| format!("<edge source='{}' target='{}'/>\n", ids[i], ids[j]))
        .collect();
    format!(
        "<?xml version='1.0'?>\n<graphml xmlns='http://graphml.graphdrawing.org/xmlns'>{keys}<graph edgedefault='{default}'>\n{nodes}{edges}</graph></graphml>"
    )
}

#[test]
fn every_spelling_gives_the_same_network() {
    let names = ["Anna", "Bo B", "Cid", "Dee", "Eve"];
    let graphs = [
        "from,to\nAnna,Bo B\nAnna,Cid\nBo B,Cid\nCid,Eve\n",
        "\u{feff}My friends\r\n\r\nSOURCE;TARGET\r\nAnna;Bo B\r\n;\r\nAnna;Cid\r\nBo B ; Cid\r\nCid;Eve",
        "Anna \"Bo B\" {}\nAnna Cid {'weight': 1}\n\"Bo B\" Cid {}\nCid Eve {}\n",
        "\"\",\"V1\",\"V2\"\n\"1\",1,2\n\"2\",1,3\n\"3\",2,3\n\"4\",3,5\n",
        "0 1\n0 2\n1 2\n2 4\n",
        "from,to\nANNA,bo b\nAnna,Cid\nBo B,CID\nCid,eve\n",
        "1\t2\n2\t1\n1\t3\n3\t1\n2\t3\n3\t2\n3\t5\n5\t3\n",
        "0 1 1 0 0\n1 0 1 0 0\n1 1 0 0 1\n0 0 0 0 0\n0 0 1 0 0\n",
        ",Eve,Anna,Bo.B,Cid,Dee\nEve,0,0,0,1,0\nAnna,0,0,1,1,0\nBo B,0,1,0,1,0\nCid,1,1,1,0,0\nDee,0,0,0,0,0\n",
        &graphml("undirected", "", names, |_| String::new()),
        &graphml(
            "undirected",
            "<key id='k' for='node' attr.name='name'/>",
            ["n0", "n1", "n2", "n3", "n4"],
            |index| format!("<data key='k'>{}</data>", names[index]),
        ),
    ];
    let tables = [
        TABLE,
        "People\n\nNAME;Age\nAnna;30\nBo B;41,5\n;\nCid;28\nDee;35\nEve;50",
        "\"\",\"vertex.names\",\"age\"\n\"1\",\"Anna\",30\n\"2\",\"Bo B\",41.5\n\"3\",\"Cid\",28\n\"4\",\"Dee\",35\n\"5\",\"Eve\",50\n",
    ];
    for (graph, table) in graphs.iter().flat_map(|graph| tables.map(|table| (graph, table))) {
        let network = read(graph, Some(table)).unwrap_or_else(|error| panic!("{error}: {graph:?} {table:?}"));
        assert_eq!(
            network.graph(),
            Some(&Graph::from_edges(5, [(0, 1), (0, 2), (1, 2), (2, 4)])),
            "{graph:?}"
        );
        assert_eq!(
            (network.names(), &network.attribute("age").unwrap().values[1][..]),
            (&names.map(String::from)[..], "41.5")
        );
    }
}

#[test]
fn what_cannot_be_read_is_named_with_its_place() {
    let many: String = (0..1100).map(|index| format!("a{index} b{index}\n")).collect();
    for (graph, table, complaint) in [
        ("a b\nb b\n", None, "line 2: \"b\" is joined to itself"),
        ("a b\nb c\na b\n", None, "repeats line 1"),
        ("from,to,weight\na,b,1\nb,c,2.5\n", None, "line 3: the edge has weight"),
        ("a b\nb a\nb c\n", None, "directed"),
        ("0 1 0 0\n0 0 0 0\n0 0 0 0\n0 0 0 0\n", None, "directed"),
        ("0 2 0 0\n2 0 0 0\n0 0 0 0\n0 0 0 0\n", None, "weight"),
        (&graphml("directed", "", ["a", "b", "c", "d", "e"], |_| String::new()), None, "directed"),
        ("from,to\nAnna,Cid\nCid,Zed\n", Some(TABLE), "line 3: vertex \"Zed\" is not in the vertex table"),
        ("", Some(TABLE), "the file is empty"),
        (
            "Anna,Cid\nCid,Eve\n",
            Some(&format!("{TABLE}Total,184.5\n")),
            "line 7: \"Total\" looks like a row of totals",
        ),
        ("1 2\n2 3\n", Some(TABLE), "`first_index = 0`"),
        ("boss,worker\nAnna,Cid\nCid,Eve\n", None, "`header = yes`"),
        (
            "Anna,Cid\nCid,Eve\n",
            Some("name\nAnna\nCid\nEve\nAnna\n"),
            "line 5: vertex \"Anna\" is listed twice",
        ),
        (&format!("from to\n{many}"), None, "too many vertices"),
    ] {
        let message = read(graph, table).unwrap_err().to_string();
        assert!(message.contains(complaint), "{graph:?}: {message}");
    }
}

#[test]
fn isolated_vertices_are_kept_and_what_was_read_is_said() {
    let sandbox = Sandbox::new();
    sandbox.write("edges", "a b\nb c\n");
    let output = sandbox.run("stats --graph edges --vertices 7");
    assert!(String::from_utf8_lossy(&output.stderr).contains("Read 7 vertices and 2 edges"));
    assert!(
        String::from_utf8_lossy(&sandbox.run("stats --graph edges").stderr)
            .contains("cannot show isolated vertices")
    );
}
