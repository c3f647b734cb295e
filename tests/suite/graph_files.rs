//! What the command says of the files that it reads.

use crate::support::Sandbox;
use std::fs::File;

#[test]
fn isolated_vertices_are_kept_and_what_was_read_is_said() {
    let sandbox = Sandbox::new();
    sandbox.write("edges", "a b 2\nb c 1\n");
    let notes = |flags: &str| {
        String::from_utf8(sandbox.run(&format!("stats --graph edges --simplify {flags}")).stderr).unwrap()
    };
    assert!(notes("--vertices 7").contains("Read 7 vertices and 2 edges of a simple undirected network"));
    assert!(
        notes("").contains("cannot show isolated vertices")
            && notes("").contains("--simplify dropped 1 weight")
    );
    sandbox.refuses("stats --graph edges", 2, "give --simplify");
}

#[test]
fn a_dash_is_standard_input() {
    let sandbox = Sandbox::new();
    sandbox.write("edges", "a b\nb c\n");
    let output =
        sandbox.command("stats --graph - --json").stdin(File::open(sandbox.path("edges")).unwrap()).output();
    assert_eq!(output.unwrap().stdout, sandbox.run("stats --graph edges --json").stdout);
    sandbox.refuses("stats --graph - --attributes -", 2, "only one of --graph and --attributes");
}
