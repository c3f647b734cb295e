//! Coefficients by name, and those that forbid edges.

use crate::support::Sandbox;
use serde_json::{Value, json};

const SAMPLE: &str = "sample --attributes people.csv --seed 1 --chains 4000";

fn sandbox(levels: [&str; 3]) -> Sandbox {
    let sandbox = Sandbox::new();
    let rows: String = (0..9).map(|index| format!("p{index},{}\n", levels[index % 3])).collect();
    sandbox.write("people.csv", format!("name,g\n{rows}"));
    sandbox
}

fn mean(result: &Value, name: &str) -> (f64, f64) {
    let found =
        result["statistics"].as_array().unwrap().iter().find(|statistic| statistic["name"] == name).unwrap();
    (found["mean"].as_f64().unwrap(), found["se"].as_f64().unwrap())
}

#[test]
fn names_choose_the_levels_and_the_baseline() {
    let sandbox = sandbox(["low", "mid", "high"]);
    let sample = format!("{SAMPLE} --formula edges+nodefactor(g)");
    let result = sandbox.json(&format!("{sample} --coef nodefactor.g.mid=0,edges=-1,nodefactor.g.high=2"));
    assert_eq!(result["model"]["statistics"], json!(["edges", "nodefactor.g.high", "nodefactor.g.mid"]));
    // Three pairs have two ends at "high", and eighteen have one.
    let chance = |log_odds: f64| 1.0 / (1.0 + (-log_odds).exp());
    let (found, se) = mean(&result, "nodefactor.g.high");
    assert!((found - (6.0 * chance(3.0) + 18.0 * chance(1.0))).abs() < 4.0 * se);

    sandbox.write("fit.csv", "\"\",\"x\"\n\"edges\",-1\n\"nodefactor.g.mid\",0\n\"nodefactor.g.high\",2\n");
    assert_eq!(sandbox.json(&format!("{sample} --coef-file fit.csv"))["digest"], result["digest"]);
    assert!(
        sandbox
            .text(&format!("{sample} --coef-file fit.csv"))
            .contains("edges = -1, nodefactor.g.high = 2, nodefactor.g.mid = 0")
    );
    for (coef, cause) in [
        ("nodefactor.g.mid=1", "no coefficient for \"edges\""),
        ("edges=1", "no coefficient for \"nodefactor.g.high\""),
        ("edges=1,nodefactor.g.top=1", "no statistic \"nodefactor.g.top\""),
        ("edges=1,edges=2", "two coefficients"),
        ("edges=1,2", "all or none"),
    ] {
        sandbox.refuses(&format!("{sample} --coef {coef}"), 2, cause);
    }
}

#[test]
fn a_bare_list_is_refused_where_r_could_order_the_levels_otherwise() {
    let sample = format!("{SAMPLE} --formula edges+nodefactor(g) --coef -1,0,1");
    for levels in [
        ["low", "mid", "high"],
        ["a", "B", "c"],
        ["\"9\"", "\"10\"", "\"11\""],
        ["a b", "aa", "c"],
        ["a", "ö", "z"],
    ] {
        sandbox(levels).refuses(&sample, 2, "give each coefficient with its name");
    }
    for (levels, second) in [(["9", "10", "11"], "10"), (["White", "Black", "Hisp"], "Hisp")] {
        assert_eq!(sandbox(levels).json(&sample)["statistics"][1]["name"], format!("nodefactor.g.{second}"));
    }
}

#[test]
fn minus_infinity_forbids_edges_and_leaves_the_others_alone() {
    let sandbox = sandbox(["a", "b", "c"]);
    let sample = format!(
        "{SAMPLE} --formula edges+nodematch(g,diff=TRUE) --coef edges=0,nodematch.g.b=-Inf --out draws"
    );
    let result = sandbox.json(&sample);
    let (edges, se) = mean(&result, "edges");
    assert!(mean(&result, "nodematch.g.b").0 == 0.0 && (edges - 33.0 / 2.0).abs() < 4.0 * se);
    assert_eq!(result["model"]["coef"], json!([0.0, "-Inf"]));
    assert_eq!(sandbox.json(&sample)["digest"], result["digest"]);

    // The 41 graphs on four vertices without a triangle have 96 edges in all.
    let free = "sample --vertices 4 --formula edges+triangle --coef 0,-Inf --seed 1 --chains 4000";
    let result = sandbox.json(free);
    let (edges, se) = mean(&result, "edges");
    assert!(mean(&result, "triangle").0 == 0.0 && (edges - 96.0 / 41.0).abs() < 4.0 * se);
    sandbox.refuses(&format!("{free} --start complete"), 2, "forbids");
    sandbox.refuses("sample --vertices 4 --formula edges+esp(1) --coef 0,Inf", 2, "cannot be Inf");
}
