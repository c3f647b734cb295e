//! Starts from files, as people save them.

use crate::support::Sandbox;

const TORUS: &str = "run --ising 0.2 --lattice 3x4 --times 0,5 --chains 200 --seed 1";

#[test]
fn one_state_in_any_spelling_gives_one_result() {
    let sandbox = Sandbox::new();
    let expected = sandbox.digest(&format!("{TORUS} --start checkerboard"));
    let values = "1 0 1 0 0 1 0 1 1 0 1 0".split(' ');
    let numbered = |row: &dyn Fn(usize, &str) -> String| {
        values.clone().enumerate().map(|(index, value)| row(index, value)).collect::<String>()
    };
    for content in [
        "1 0 1 0 0 1 0 1 1 0 1 0".into(),
        "1,0,1,0\r\n0,1,0,1\r\n1,0,1,0\r\n\r\n".into(),
        "My start 2\n\n+1;-1;1;-1\n−1;1;-1;1\n1,0;-1;1;-1\n".into(),
        "[[ 1 -1  1 -1]\n [-1  1 -1  1]\n [ 1 -1  1 -1]]\n".into(),
        "[[1, 0, 1, 0], [0, 1, 0, 1], [1, 0, 1, 0]]".into(),
        "\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n\"1\",TRUE,FALSE,TRUE,FALSE\n\"2\",FALSE,TRUE,FALSE,TRUE\n\"3\",TRUE,FALSE,TRUE,FALSE\n".into(),
        "\"V1\" \"V2\" \"V3\" \"V4\"\n\"1\" 1 0 1 0\n\"2\" 0 1 0 1\n\"3\" 1 0 1 0\n".into(),
        "0,1,2,3\n1,0,1,0\n0,1,0,1\n1,0,1,0\n".into(),
        "1,2,3,4,5,6,7,8,9,10,11,12\n1,-1,1,-1,-1,1,-1,1,1,-1,1,-1\n".into(),
        numbered(&|_, value| format!("{value}.000e+00\n")),
        format!("spin\n{}", numbered(&|_, value| format!("{value}\n"))),
        format!(",0\n{}", numbered(&|index, value| format!("{index},{value}\n"))),
        format!("site\tspin\n{}", numbered(&|index, value| format!("{}\t{value}\n", index + 1))),
    ] {
        sandbox.write("start", &content);
        assert_eq!(sandbox.digest(&format!("{TORUS} --start-file start")), expected, "{content}");
    }
    sandbox.write("start", "1 ".repeat(12));
    assert_eq!(sandbox.digest(&format!("{TORUS} --start-file start")), sandbox.digest(TORUS));
}

#[test]
fn named_sites_are_matched_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("path", "from,to\nann,bob\nbob,cy\ncy,dee\n");
    let first_state = |content: &str| {
        sandbox.write("start", content);
        sandbox.text("sample --ising 0.1 --graph path --start-file start --steps 0 --chains 1 --out drawn");
        let states = sandbox.read("drawn/states.csv");
        std::fs::remove_dir_all(sandbox.path("drawn")).unwrap();
        states
    };
    for content in ["0 1 1 1", "dee,Ann,cy,bob\n1,-1,1,1\n", "name,spin\ncy,1\nbob,1\ndee,1\nann,0\n"] {
        assert_eq!(first_state(content), "ann,bob,cy,dee\n-1,1,1,1\n", "{content}");
    }
    sandbox.write("start", "ann,bob,cy,eve\n1,1,1,1\n");
    sandbox.refuses("run --ising 0.1 --graph path --start-file start", 2, "\"eve\" is no site");
}

#[test]
fn a_graph_starts_from_a_graph_file_and_from_a_draw() {
    let sandbox = Sandbox::with_examples();
    let model = "sample --vertices 5 --formula edges+triangle --coef -1,0.2 --steps 9 --chains 50 --seed 1";
    let digests = [
        "2 3\n3 5\n2 5\n1 2\n",
        "from,to\n1,2\n2,4\n1,4\n0,1\n",
        "0 1 0 0 0\n1 0 1 0 1\n0 1 0 0 1\n0 0 0 0 0\n0 1 1 0 0\n",
    ]
    .map(|content| {
        sandbox.write("start", content);
        sandbox.digest(&format!("{model} --start-file start"))
    });
    assert!(digests[0] == digests[1] && digests[1] == digests[2] && digests[0] != sandbox.digest(model));

    let families = "sample --graph examples/florentine/edges.csv --attributes examples/florentine/vertices.csv --formula edges+nodecov(wealth) --coef -2,0.01 --chains 1";
    let drawn = sandbox.json(&format!("{families} --out drawn"));
    for file in ["graph-0.graphml", "graph-0.csv"] {
        let again = sandbox.json(&format!("{families} --steps 0 --start-file drawn/graphs/{file}"));
        assert_eq!(again["statistics"], drawn["statistics"], "{file}");
    }
}

#[test]
fn a_search_takes_random_and_given_starts_and_stores_them() {
    let sandbox = Sandbox::new();
    sandbox.write("start", "1 1 0 1 0 0");
    let search = "burnin --ising 0.3 --lattice 6 --kernel metropolis --start random,checkerboard --start-file start --seed 1 --out kept";
    let found = sandbox.json(search);
    assert!(
        found["verdict"] == "mixed"
            && found["starts"] == serde_json::json!(["random", "checkerboard", "given"])
    );
    assert_eq!(sandbox.digest(search), found["digest"]);
    sandbox.write("start", "1 1 0 1 0 1");
    sandbox.refuses(search, 2, "differs in its starts");
}

#[test]
fn a_start_that_does_not_fit_is_refused_by_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("shuffled", "*Vertices 3\n1 \"3\"\n2 \"1\"\n3 \"2\"\n*Edges\n1 2\n");
    let graphs = "run --vertices 4 --formula edges+triangle --coef -1,0.1";
    for (command, content, cause) in [
        (TORUS, "1 0 1", "the start has 3 values, and the model has 12 sites"),
        (TORUS, "1 0 1\n0 1 0\n1 0 1\n0 1 0\n", "a row of the lattice has 4 sites"),
        (TORUS, "1 0 1 0\n0 1 0\n1 0 1 0\n", "line 2: this row has 3 cells"),
        (TORUS, ",0,1,2,3\n2,1,0,0,0\n1,0,0,0,0\n0,0,0,0,0\n", "numbered out of order"),
        (TORUS, &"0\n".repeat(13), "give --header yes if its first 0"),
        ("run --graph shuffled --p 0.5", "0 1 0\n1 0 0\n0 0 0\n", "numbered out of order"),
        (TORUS, "1 0 1 0 0 1 0 1 1 0 1 2", "and not 2"),
        (TORUS, "1 0 1 0 0 1 0 1 1 0 1 -1", "both 0 and −1"),
        (TORUS, "1 0 1 0 0 1 0 NA 1 0 1 0", "not \"NA\""),
        ("run --n 4 --start ones", "1 0 1 0", "--start cannot be used with --start-file"),
        ("run --hardcore 1 --lattice 4", "1 0 0 1", "occupies two neighbours"),
        ("sweep --n 4,8", "1 0 0 1", "one set of sites"),
        (
            graphs,
            "0 1 0 0 0\n1 0 0 0 0\n0 0 0 0 0\n0 0 0 0 0\n0 0 0 0 0\n",
            "has 5 vertices, and the model has 4",
        ),
        (graphs, "1 2\n3 7\n", "\"7\""),
        (graphs, "0 1 0 0\n0 0 0 0\n0 0 0 0\n0 0 0 0\n", "has arcs, and the model is undirected"),
        (&format!("{graphs} --max-degree 2"), "1 2\n1 3\n1 4\n", "has a degree of 3"),
        ("run --vertices 4 --bipartite 2 --p 0.3", "1 2\n1 3\n", "inside one mode"),
    ] {
        sandbox.write("start", content);
        sandbox.refuses(&format!("{command} --start-file start"), 2, cause);
    }
    sandbox.refuses(
        "run --hardcore 1 --lattice 4 --start random",
        2,
        "a random start may be one that occupies",
    );
    sandbox.refuses("run --hardcore 1 --lattice 5 --start checkerboard", 2, "occupies two neighbours");
    sandbox.refuses("run --ising 0.1 --regular 4 --n 5 --start checkerboard", 2, "no checkerboard");
}
