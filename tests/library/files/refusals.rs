//! Files that could be read in two ways, or not at all.

use super::{PEOPLE, graphml, read_with};
use crate::formats::NetworkFiles;

fn check(graph: &str, table: Option<&str>, cause: &str) {
    let read = read_with(NetworkFiles::default(), graph, table);
    let message = read.err().unwrap_or_else(|| panic!("{graph:?} with {table:?} was read")).to_string();
    assert!(message.contains(cause), "{graph:?} with {table:?}: {message}");
}

#[test]
fn an_open_question_names_the_parameter_that_settles_it() {
    for (graph, cause) in [
        ("boss,worker\nAnna,Cid\nCid,Eve\n", "`header = yes`"),
        ("n1,n2\nn3,n4\nn4,n5\n", "`header = yes`"),
        ("V1,V2\nV1,V3\nV3,V4\n", "`header = yes`"),
        ("head,tail\ntail,wing\n", "`header = yes`"),
        ("A,B\nc,d\nd,e\n", "`header = yes`"),
        ("1,2\nAnna,Cid\nCid,Eve\n", "`header = yes`"),
        ("1 2\n// note\n2 3\n", "line 2: \"//\" stands among numbered vertices"),
        ("4 2\n1 2\n2 3\n", "`header = yes`"),
        ("1\n0 1\n1 1 0\n", "`vertices = 3` if it has the diagonal, and `vertices = 4`"),
        ("1 2\n2 5\n", "`vertices = 5`"),
        ("Anna,Cid\nCid,ANNA\n", "`vertices = 3`"),
        ("a b\nb b\n", "line 2: \"b\" is joined to itself; give `simplify`"),
        ("a b\nb c\na b\n", "line 3: the edge from \"a\" to \"b\" is repeated; give `simplify`"),
        ("from,to,weight\na,b,1\nb,c,2.5\n", "line 3: the edge's \"weight\" is \"2.5\"; give `simplify`"),
        ("from,to,met\na,b,TRUE\nb,c,FALSE\n", "\"met\" is \"FALSE\"; give `simplify`"),
        ("from,to,state\na,b,tied\nb,c,apart\n", "differ in the column \"state\"; give `simplify`"),
        ("0 2 0 0\n2 0 0 0\n0 0 0 0\n0 0 0 0\n", "`simplify`"),
        ("a b\nb a\nb c\n", "`undirected`"),
        ("0 1 0 0\n0 0 0 0\n0 0 0 0\n0 0 0 0\n", "`undirected`"),
        ("a b 2\nb a 1\nb c 1\n", "no edge. Also, the edge from \"b\" to \"c\" is not returned"),
    ] {
        check(graph, None, cause);
    }
    check("1 2\n2 3\n", Some(PEOPLE), "`first_index = 0`");
    check("0 1\n1 2\n", Some("id,name\n1,a\n2,b\n3,c\n"), "vertex \"0\" is not in the vertex table; if");
    check("1 2\n", Some("name,pid\na,3\nb,1\nc,2\n"), "name that column \"id\" if it holds their numbers");
    check("1 2\n2 3\n", Some("name,pupil\na,3\nb,1\nc,2\n"), "column \"pupil\" or by its rows");
}

#[test]
fn what_cannot_be_read_is_named_with_its_place() {
    let many: String = (0..=1 << 19).map(|index| format!("a{index} b{index}\n")).collect();
    let entity = graphml("", "<node id='a'><data key='k'>&e;</data></node>")
        .replace("<graphml>", "<!DOCTYPE graphml [<!ENTITY e 'x'>]><graphml>");
    for (graph, cause) in [
        ("", "the file is empty"),
        ("a b\n#b c\nc d\n", "line 2: \"#b\" may be a vertex or a comment"),
        ("from,to\na,b\nfrom,to\nb,c\n", "line 3: this repeats the header"),
        ("Anna\nAnna,Cid\nCid,Eve\n", "line 1: this names a vertex"),
        ("from,to\na,b\nb,NA\n", "line 3: an edge needs two ends"),
        ("(1, 2)\n(2, 3)\n", "Python tuple"),
        ("1 2 3\n2 3\n3 4\n4 5\n", "adjacency list"),
        ("from,to\n\"a,b\nb,c\n", "line 2: a quote is never closed"),
        (",x,y\nSum\",4,7\n\"a\",3,0\n", "has a stray quote"),
        ("from,to\n\"a,\"b\"\n", "has a stray quote"),
        ("from,to,year,met\na,b,1999,0\n", "may mean that the pair is not tied"),
        ("from,to,label\na,b,tie\nb,c,no tie\n", "may mean that the pair is not tied"),
        ("from,to,na\na,b,FALSE\nb,c,TRUE\n", "line 3: the tie is marked as missing"),
        ("p edge 4 5\ne 1 2\ne 2 3\n", "declares 5 edges, but 2 follow"),
        ("p qubo 0 2 0 1\n0 1 3\n", "give it as `couplings`"),
        ("1: 2 3\n2: 1\n3: 1\n", "adjacency list"),
        ("year,boss,worker\n1999,a,b\n1999,b,c\n", "which two columns"),
        (",a,b,c\na,,1,\nb,1,,1\nc,,1,\n", "line 2, entry 3: expected 0 or 1, not an empty cell"),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n", "ends after 1"),
        (
            &graphml("", "<node id='a'/><edge source='a' target='b'/>"),
            "line 4: the edge's end \"b\" is not a node",
        ),
        (&entity, "the entity \"e\" is not expanded"),
        (&format!("from to\n{many}"), "too many vertices"),
    ] {
        check(graph, None, cause);
    }
    for (table, cause) in [
        ("name\nAnna\nCid\n", "line 2: vertex \"Eve\" is not in the vertex table"),
        (&format!("{PEOPLE}Total,184.5\n"), "line 7: \"Total\" looks like a row of totals"),
        ("name\nAnna\nCid\nEve\nAnna\n", "line 5: vertex \"Anna\" is listed twice"),
        ("name;pay\nAnna;2,5\nCid;1.200\nEve;7\n", "line 3: the point in \"1.200\""),
    ] {
        check("Anna,Cid\nCid,Eve\n", Some(table), cause);
    }
}

#[test]
fn a_file_of_an_unknown_kind_is_refused_as_that() {
    for graph in [
        "{\n \"nodes\": [{\"id\": 1}],\n \"links\": []\n}",
        "graph G {\n a -- b;\n}",
        "DL n=3\nformat = edgelist1\ndata:\n1 2\n",
        "<?xml version='1.0'?><svg/>",
        "PK\u{3}\u{4}\0\0",
        "G?zTb_\n",
        "p cnf 3 2\n1 -2 0\n2 3 0\n",
        "This network was collected in 1977.\nIt has members.\nSee the paper for all of the details.\n",
    ] {
        check(graph, None, "unknown kind of file");
    }
}
