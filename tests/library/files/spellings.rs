//! Files that have one right reading.

use super::{PEOPLE, edges, graphml, read, read_with, spellings_of_one_graph};
use crate::formats::NetworkFiles;
use crate::graph::{AttributeKind, Network};
use crate::model::Formula;

fn count(network: &Network, formula: &str) -> Vec<f64> {
    formula.parse::<Formula>().unwrap().statistics(network).unwrap().count(network.graph().unwrap())
}

#[test]
fn every_spelling_gives_the_same_network() {
    let tables = [
        PEOPLE,
        "People\n\nNAME;Age\nAnna;30\nBo B;41,5\n;\nCid;28\nDee;35\nEve;50",
        "\"\",\"vertex.names\",\"age\"\n\"1\",\"Anna\",30\n\"2\",\"Bo B\",41.5\n\"3\",\"Cid\",28\n\"4\",\"Dee\",35\n\"5\",\"Eve\",50\n",
    ];
    for graph in spellings_of_one_graph() {
        for table in tables {
            let network = read(&graph, Some(table));
            assert_eq!(edges(&network), "Anna-Bo B Anna-Cid Bo B-Cid Cid-Eve", "{graph:?} with {table:?}");
            assert_eq!(count(&network, "nodecov('age')"), [277.0], "{graph:?} with {table:?}");
        }
    }
}

#[test]
fn no_edge_is_taken_for_a_header_or_a_comment() {
    for (graph, expected) in [
        ("v1,v2\nv2,v3\n", "v1-v2 v2-v3"),
        ("a b\nc d\n", "a-b c-d"),
        ("#rust,#go\n#go,c\n", "#go-#rust #go-c"),
        ("\"NA\",\"US\"\n\"NA\",\"DE\"\n", "DE-NA NA-US"),
        ("from,to\n01,1\n1,2\n", "01-1 1-2"),
        ("a,b,c,d\n0,1,0,0\n1,0,0,0\n0,0,0,1\n0,0,1,0\n", "a-b c-d"),
        ("from,to\nJose\u{301},a\nJos\u{e9},b\n", "Jos\u{e9}-a Jos\u{e9}-b"),
    ] {
        assert_eq!(edges(&read(graph, None)), expected, "{graph:?}");
    }
}

#[test]
fn numbers_match_an_id_column_and_never_the_rows_against_it() {
    for table in [
        "pupil_id,name\n3,c\n1,a\n2,b\n",
        "name,ID\nc,3\na,1\nb,2\n",
        "\"\",\"name\"\n\"3\",\"c\"\n\"1\",\"a\"\n\"2\",\"b\"\n",
    ] {
        for graph in ["1 2\n1 3\n", "0 1 1\n1 0 0\n1 0 0\n"] {
            assert_eq!(edges(&read(graph, Some(table))), "a-b a-c", "{graph:?} with {table:?}");
        }
    }
    for (graph, table) in
        [("17 5\n17 40\n", "name,pid\nc,40\na,17\nb,5\n"), ("1 2\n1 3\n", "name,pid\na,1\nb,2\nc,3\nd,4\n")]
    {
        assert_eq!(edges(&read(graph, Some(table))), "a-b a-c", "{table:?}");
    }
    // The first release wrote these tables for vertices named by numbers, and for attributes named id and name.
    assert_eq!(edges(&read("from,to\n1,2\n", Some("id,name\n1,0\n2,1\n3,2\n"))), "0-1");
    assert_eq!(edges(&read("from,to\n1,2\n", Some(".id,.name,id,name\n1,a,3,x\n2,b,2,y\n3,c,1,z\n"))), "a-b");
    let from_zero = NetworkFiles { first_index: Some(0), ..NetworkFiles::default() };
    assert_eq!(edges(&read_with(from_zero, "0 1\n", Some("id,name\n3,c\n1,a\n2,b\n")).unwrap().0), "a-b");
}

#[test]
fn the_count_of_vertices_settles_gaps_in_their_numbers() {
    for (vertices, names) in [(3, "1 2 5"), (4, "1 2 5 isolate 1"), (6, "1 2 3 4 5 6")] {
        let files = NetworkFiles { vertices: Some(vertices), ..NetworkFiles::default() };
        let (network, _) = read_with(files, "1 2\n2 5\n", None).unwrap();
        assert_eq!((network.names().join(" "), edges(&network)), (names.into(), "1-2 2-5".into()));
    }
}

#[test]
fn values_keep_their_kind() {
    use AttributeKind::{Logical, Number, Text};
    let of_table =
        |values: [&str; 2]| read("a b\n", Some(&format!("name;x\na;{}\nb;{}\n", values[0], values[1])));
    let of_graphml = |kinds: [&str; 2], values: [&str; 2]| {
        let keys =
            [0, 1].map(|i| format!("<key id='k{i}' for='node' attr.name='x' attr.type='{}'/>", kinds[i]));
        let nodes = [0, 1].map(|i| format!("<node id='{i}'><data key='k{i}'>{}</data></node>", values[i]));
        read(&graphml(&keys.concat(), &(nodes.concat() + "<edge source='0' target='1'/>")), None)
    };
    for (network, kind, are_alike) in [
        (of_table(["3.1", "3.10"]), Text, false),
        (of_table(["01", "1"]), Text, false),
        (of_table(["9007199254740992", "9007199254740993"]), Number, false),
        (of_table(["98765432109876543210", "98765432109876543211"]), Text, false),
        (of_table(["\"NA\"", "\"NA\""]), Text, true),
        (of_table(["Zoe\u{308}", "Zo\u{eb}"]), Text, true),
        (of_table(["True", "TRUE"]), Logical, true),
        (of_table(["2,5", "2,5"]), Number, true),
        (of_graphml(["string"; 2], ["7.0", "7"]), Text, false),
        (of_graphml(["double", "long"], [" 7.0\n", "7"]), Number, true),
        (of_graphml(["boolean"; 2], ["0", "False"]), Logical, true),
    ] {
        let found = (network.attribute("x").unwrap().kind, count(&network, "nodematch('x')") == [1.0]);
        assert_eq!(found, (kind, are_alike), "{:?}", network.attributes());
    }
}

#[test]
fn what_is_dropped_on_request_is_counted() {
    let files = NetworkFiles { simplify: true, undirected: true, ..NetworkFiles::default() };
    for (graph, dropped) in [
        ("a b 2\nb a 1\nb c 1\nb c 1\nc c 1\nc a 0\n", "1 weight, 1 untied pair, 1 loop, 1 repeated edge"),
        ("a b 1\nb a 1\nb c 1\n", "directions of 3 arcs, and merged 1 mutual pair"),
        ("a b 0,5\nb c 1,5\n", "2 weights"),
        (",a,b,c\na,0,9,0\nb,9,0,-1\nc,0,1,0\n", "for edges: -1 (1 time), 9 (2 times)"),
        ("from,to,friends\na,b,yes\nb,c,yes\na,c,no\n", "1 untied pair"),
        (",a,b,c\na,1,3,0\nb,0,0,1\nc,0,0,0\n", "1 weight, 1 loop"),
        ("*Vertices 3\n1 a\n2 b\n3 c\n*Arcs\n1 2 4\n3 2 1\n1 3 0\n", "directions of 2 arcs"),
    ] {
        let (network, notes) = read_with(files.clone(), graph, None).unwrap();
        assert_eq!(edges(&network), "a-b b-c", "{graph:?}");
        assert!(notes.concat().contains(dropped), "{graph:?}: {notes:?}");
    }
}

#[test]
fn another_encoding_is_read_only_when_it_is_named() {
    let graph = b"from,to\nZo\xeb,Bj\xf6rn\n";
    let files = NetworkFiles { encoding: Some("latin1".into()), ..NetworkFiles::default() };
    assert_eq!(edges(&read_with(files, graph, None).unwrap().0), "Björn-Zoë");
    assert!(read_with(NetworkFiles::default(), graph, None).unwrap_err().to_string().contains("`encoding"));
}
