//! Couplings and fields, as the tools of their field save them.

use crate::request::{Call, Command, Value};
use std::ops::ControlFlow;

const MATRIX: &str = ",x,y,z\nx,0,0.5,0\ny,0.5,0,0.25\nz,0,0.25,0\n";

/// The sites, and the energy of all ones. The first file holds the couplings, and `@name` stands for a file's path.
fn read(files: &[(&str, &str)], options: &str) -> Result<(u64, f64), String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut call = Call::new(Command::Sample);
    for option in format!("ising=-1 couplings=@{} steps=0 chains=1 backend=cpu {options}", files[0].0)
        .split_whitespace()
    {
        let (name, value) = option.split_once('=').unwrap();
        let value = value.replace('@', &format!("{}/", folder.path().display()));
        call.set(name, if value.is_empty() { Value::Truth(true) } else { Value::Text(value) }).unwrap();
    }
    let json = call.answer(|_| ControlFlow::Continue(())).map_err(|error| error.to_string())?.json();
    Ok((json["n"].as_u64().unwrap(), json["statistics"][1]["mean"].as_f64().unwrap()))
}

fn refusal(files: &[(&str, &str)], options: &str, cause: &str) {
    let message = read(files, options).expect_err(cause);
    assert!(message.contains(cause), "{files:?} with {options}: {message}");
}

#[test]
fn couplings_from_common_tools_read_alike() {
    for text in [
        "1 1 0.25\n1 2 -0.5\n2 3 1\n4 3 2\n",
        "i,j,J\n0,1,-0.5\n\n1,2,1\n2,3,2\n0,0,0.25\n",
        "My glass\n\nfrom;to;weight\na;a;0,25\na;b;-0,5\nb;c;1\nc;d;2\n",
        "# vartype=SPIN\n0 0 0.250000\n0 1 -0.500000\n1 2 1.000000\n2 3 2.000000\n",
        "c A QUBO\np qubo 0 4 1 3\n0 0 0.25\nc couplers\n0 1 -0.5\n1 2 1\n2 3 2\n",
        "J,i,j\n0.25,0,0\n-0.5,0,1\n1,1,2\n2,2,3\n",
        "i j J\na a 0.25\na b -0.5\nb c 1\nc d 2\n",
        "  a b c d\na 0.25\nb -0.5 0\nc 0 1 0\nd 0 0 2 0\n",
        "a b c d\na 0.25 -0.5 0 0\nb 0 1 0\nc 0 2\nd 0\n",
        "0.25 -0.5 0 0\n-0.5 0 1 0\n0 1 0 2\n0 0 2 0\n",
        "0.25 -0.5 0 0\n0 0 1 0\n0 0 0 2\n0 0 0 0\n",
        ",a,b,c,d\na,0.25,,,\nb,-0.5,0,,\nc,0,1,0,\nd,0,0,2,0\n",
        "\"\",\"a\",\"b\",\"c\",\"d\"\n\"a\",0.25,-0.5,0,0\n\"b\",-0.5,0,1,0\n\"c\",0,1,0,2\n\"d\",0,0,2,0\n",
        "%%MatrixMarket matrix coordinate real symmetric\n4 4 4\n1 1 0.25\n2 1 -0.5\n3 2 1\n4 3 2\n",
        r#"{"type": "BinaryQuadraticModel", "variable_type": "SPIN", "variable_labels": [1, 0, 2, 3],
            "linear_biases": [0, 0.25, 0, 0], "quadratic_biases": [-0.5, 1, 2], "quadratic_head": [0, 0, 2], "quadratic_tail": [1, 2, 3]}"#,
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let read = crate::formats::Couplings::read(file.path(), &Default::default());
        let entries: Vec<_> =
            read.unwrap_or_else(|error| panic!("{text}: {error}")).interactions.entries().collect();
        assert_eq!(entries, [(0, 0, 0.25), (0, 1, -0.5), (1, 2, 1.0), (2, 3, 2.0)], "{text}");
    }
}

#[test]
fn a_small_table_is_whichever_it_can_be() {
    for (text, energy) in [
        ("0 1 1\n1 2 1\n0 2 1\n", -3.0),
        ("0 1 1\n1 0 1\n1 1 0\n", -3.0),
        ("0 0.5\n0.5 0\n", -0.5),
        ("0 1 -1 2\n1 0 3 1\n-1 3 0 2\n2 1 2 0\n", -8.0),
        ("1 2 0.5\n", -0.5),
        ("  a b c\nb 1\nc 2 4\nd 8 0 16\n", -31.0),
        (",a,b,c\nb,1,,\nc,2,4,\nd,8,0,16\n", -31.0),
        ("  1 2 3\n2 1\n3 2 4\n4 8 0 16\n", -31.0),
    ] {
        assert_eq!(read(&[("j", text)], "").map(|(_, energy)| energy), Ok(energy), "{text}");
    }
}

#[test]
fn where_tools_disagree_a_flag_decides() {
    let library = [("j", "1\n4 4\n1 1 5\n1 2 -3\n2 4 1\n3 3 0.5\n")];
    refusal(&library, "spins=01", "`pairs = twice` or `pairs = once`");
    refusal(&library, "pairs=twice", "`spins = 01`");
    assert_eq!(read(&library, "spins=01 pairs=twice ising=1"), Ok((4, -1.5)));
    assert_eq!(read(&library, "spins=01 pairs=once"), Ok((4, -3.5)));
    refusal(&[("j", "2\n2 1\n1 2 3\n2 1\n1 2 4\n")], "", "several problems");

    let repeated = [("j", "a b 2\nb a 2\nb c 1\nc d 1\n")];
    refusal(&repeated, "", "`pairs = sum`");
    assert_eq!([read(&repeated, "pairs=sum"), read(&repeated, "pairs=once")], [Ok((4, -6.0)), Ok((4, -4.0))]);
    let lopsided = [("j", "0 0.5 0 0\n0.25 0 1 0\n0 1 0 2\n0 0 2 0\n")];
    refusal(&lopsided, "pairs=once", "neither symmetric nor triangular");
    assert_eq!(read(&lopsided, "pairs=sum"), Ok((4, -6.75)));

    let bare = [("j.qubo", "0 0 -1\n0 1 2\n1 2 4\n2 2 3\n")];
    refusal(&bare, "", "no header");
    assert_eq!(read(&bare, "spins=01 start=zeros"), Ok((3, 0.0)));
}

#[test]
fn a_file_that_is_to_be_minimised_needs_a_negative_beta_or_a_flag() {
    for text in ["# vartype=SPIN\n0 1 2\n", "2 1\n1 2 2\n", "p qubo 0 2 0 1\n0 1 2\n"] {
        refusal(&[("j", text)], "ising=1", "negative `ising`");
        assert_eq!(read(&[("j", text)], "ising=1 maximise="), Ok((2, -2.0)));
    }
    refusal(&[("j", MATRIX)], "ising=1 maximise=", "`maximise` needs");
}

#[test]
fn fields_come_from_a_table_or_an_attribute_and_none_is_missing() {
    let with_table = |table| [("j", MATRIX), ("h", table)];
    for table in [
        "item,threshold\nz,-4\nx,-1\nY,-2\n",
        "-1\n-2\n-4\n",
        "z;x;y\n-4;-1;-2\n",
        "\"\",\"x\"\n\"1\",-1\n\"2\",-2\n\"3\",-4\n",
    ] {
        assert_eq!(read(&with_table(table), "fields=@h spins=01 start=2"), Ok((3, 2.5)), "{table}");
    }
    let items = with_table("item,mean,threshold\nx,7,-1\ny,8,-2\nz,9,-4\n");
    assert_eq!(read(&items, "attributes=@h fields=Threshold"), Ok((3, 6.25)));
    assert_eq!(read(&items, "attributes=@h fields=none"), Ok((3, -0.75)));
    refusal(&items, "attributes=@h", "give that name as `fields`");
    refusal(&with_table("item,h\nx,1\ny,high\nz,2\n"), "attributes=@h", "give that name as `fields`");
    refusal(&with_table("h,site\n0.5,3\n0.1,1\n0.2,2\n"), "fields=@h", "put the sites first");
    refusal(&items, "attributes=@h fields=tau", "neither a file nor an attribute");
    refusal(&items, "fields=@h", "give the table as `attributes`");
    refusal(&with_table("item,h\nx,1\ny,NA\nz,2\n"), "attributes=@h fields=h", "\"y\" has no value");
    refusal(&[("j", "a b 1\n"), ("h", "a 1\nb 2\nTotal 3\n")], "fields=@h", "\"Total\" is no site");
    refusal(&with_table("x,1\nz,2\n"), "fields=@h", "\"y\" has no field");
    refusal(&with_table("x,1\ny,\nz,2\n"), "fields=@h", "line 2");
    refusal(&[("j", "a b 1\nb c 1\n"), ("h", "1\n2\n4\n")], "fields=@h", "no order");
    refusal(&[("j", "a b 1\nb b 1\n"), ("h", "a 1\nb 2\n")], "fields=@h", "fields of their own");
    assert_eq!(
        read(&[("j", "1 2 1\n2 3 1\n"), ("h", "4 8\n2 2\n1 1\n3 4\n")], "fields=@h start=3"),
        Ok((4, -1.0))
    );
}

#[test]
fn the_attributes_that_networkx_writes_to_pajek_are_read() {
    let file = [(
        "j",
        "*vertices 2\n1 a 0.0 0.0 ellipse h 4\n2 b 0.0 0.0 ellipse h 8\n*edges\n1 2 1.0 J -0.5 c Red\n",
    )];
    refusal(&file, "fields=h", "choose one with `weight`");
    refusal(&file, "weight=J", "give that name as `fields`");
    assert_eq!(read(&file, "weight=J fields=h"), Ok((2, -11.5)));
}

#[test]
fn mistakes_are_named() {
    for (text, cause) in [
        ("1 2 1\n2 3 1\n1 1 0.5\n", "may be a matrix or rows"),
        ("Q\n2 1 3\n0 2 5\n0 0 4\n", "may be a matrix or rows"),
        ("0 1 2 3\n1 0 4 5\n2 4 0 6\n3 5 6 0\n", "`header = no`"),
        ("0 0.5 0.1\n0.4 0 1\n0.1 1 0\n", "neither symmetric"),
        ("1 2 0.5\n2 3 inf\n3 4 1\n4 5 1\n", "line 2"),
        ("1 2 0.5\n2 3 NaN\n3 4 1\n4 5 1\n", "line 2"),
        ("1 2 0.5\n2 3\n3 4 1\n4 5 1\n", "line 2"),
        ("i,j,J\n1,2,0.5\n2,3,(1.25)\n3,4,1\n4,5,1\n", "line 3"),
        ("i,j,J\n1,2,0.5\n2,3,\n3,4,1\n4,5,1\n", "line 3"),
        ("4 3\n1 2 1\n2 3 1\n", "declares 3 pairs"),
        ("p qubo 0 3 2 1\n0 0 1\n0 1 2\n", "declares 2 nodes"),
        ("i j J p\n1 2 0.5 0.1\n2 3 1 0.2\n3 4 1 0.3\n", "choose one with `weight`"),
        (",a,b,c\na,0,1,2\nb,1,0,#REF!\nc,2,3,0\n", "line 3, entry 3"),
        ("from\tto\tJ\na\tb\t1,200\nb\tc\t950\n", "may be a decimal mark or separate thousands"),
        ("from,to,J\n", "no couplings"),
        ("from,to,label\na,b,0.5\nb,c,-1\n", "`weight = label`"),
        ("p edge 3 2\ne 1 2 -1\ne 2 3\n", "line 3: an edge has no"),
        (",x,y\nx,NA,1\ny,1,-2\n", "the field of \"x\" is missing"),
        (",x,y,h\nx,0,1,5\ny,1,0,6\n", "`fields`"),
    ] {
        refusal(&[("j", text)], "", cause);
    }
}
