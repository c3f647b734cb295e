//! `flipmix gof`.

use crate::support::Sandbox;

const NETWORK: &str = "--graph examples/florentine/edges.csv --attributes examples/florentine/vertices.csv";

#[test]
fn the_p_value_of_the_edges_is_the_binomial_one() {
    let sandbox = Sandbox::with_examples();
    let report = sandbox.json(&format!("gof {NETWORK} --p 0.125 --chains 4000 --seed 1 --out fit"));
    let edges = report["rows"].as_array().unwrap().last().unwrap();
    // Of 120 pairs, 20 are joined.
    let chance = |count: i32| {
        let ways: f64 = (0..count).map(|taken| f64::from(120 - taken) / f64::from(taken + 1)).product();
        ways * 0.125_f64.powi(count) * 0.875_f64.powi(120 - count)
    };
    let gap = |least: i32| {
        let tail: f64 = (least..=120).map(chance).sum();
        (edges["p"].as_f64().unwrap() / 2.0 - tail).abs() / (tail * (1.0 - tail) / 4000.0).sqrt()
    };
    assert!(gap(20) < 4.0 && gap(21) > 4.0, "{edges}");
    assert!(
        sandbox
            .read("fit/gof.csv")
            .starts_with("distribution,value,observed,mean,lo,hi,p,q025,q25,median,q75,q975\ndegree,0,1")
    );
    sandbox.refuses("plot fit/result.json", 2, "give the folder that holds it");
    assert_eq!(sandbox.json("plot fit")["rows"], report["rows"]);
}

#[test]
fn it_needs_an_observed_graph_and_a_model_that_mixes() {
    let sandbox = Sandbox::with_examples();
    sandbox.refuses("gof --vertices 9 --p 0.2", 2, "--graph");
    sandbox.refuses(
        &format!("gof {NETWORK} --formula edges+triangle --coef -4,0.8 --max-steps 1e5 --seed 1"),
        1,
        "two phases",
    );
}
