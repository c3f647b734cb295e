//! Formulas and constraints that cannot be had.

use crate::support::Sandbox;

#[test]
fn what_is_not_implemented_is_refused_by_name() {
    let sandbox = Sandbox::with_examples();
    let stats = "stats --graph examples/florentine/edges.csv --attributes examples/florentine/vertices.csv";
    for (formula, cause) in [
        ("gwdegree(0.5,TRUE,'rich')", "attr"),
        ("edges+triangel+cycle(4)", "triangle"),
        ("edges+triangel+cycle(4)", "cycle"),
        ("mutual", "--directed"),
        ("b1star(2)", "--bipartite"),
        ("edgecov('w')", "--dyadic"),
        ("nodemix('rich',levels2='no.yes')", "give indices"),
        ("nodefactor('rich',levels='maybe')", "maybe"),
    ] {
        sandbox.refuses(&format!("{stats} --formula {formula}"), 2, cause);
    }
}

#[test]
fn a_bound_on_the_degrees_holds_in_every_draw() {
    let sandbox = Sandbox::with_examples();
    let model = "sample --formula edges+degree(3:7) --coef 1,0,0,0,0,0 --seed 1";
    let report = sandbox.json(&format!("{model} --vertices 8 --max-degree 3 --steps 500"));
    let means: Vec<_> =
        report["statistics"].as_array().unwrap().iter().map(|row| row["mean"].as_f64().unwrap()).collect();
    assert!(means[1] > 4.0 && means[2..] == [0.0; 4], "{means:?}");
    sandbox.refuses(
        &format!("{model} --graph examples/florentine/edges.csv --max-degree 3"),
        2,
        "--start empty",
    );
    sandbox.refuses(&format!("{model} --vertices 8 --constraints ~edges"), 2, "constraints");
}
