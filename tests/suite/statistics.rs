//! What a user asks to watch.

use crate::support::{Sandbox, has_gpu};
use serde_json::{Value, json};

const CYCLE: &str = "run --ising 0.2 --lattice 4 --start checkerboard --times 0,9 --chains 300 --seed 1";

fn at_the_start(result: &Value) -> Value {
    let statistics = result["statistics"].as_array().unwrap();
    statistics.iter().map(|statistic| json!([statistic["name"], statistic["curve"][0]["mean"]])).collect()
}

#[test]
fn weights_in_any_spelling_weigh_the_spins() {
    let sandbox = Sandbox::new();
    for (content, names) in [
        ("0.5 -1 2 0\n1 1 1 -1\n", ["weights1", "weights2"]),
        ("Two sums\n\n0,5;-1;2;0\n1;1;1;-1\n", ["weights1", "weights2"]),
        (",0,1,2,3\n0,0.5,-1,2,0\n1,1,1,1,-1\n", ["weights1", "weights2"]),
        ("\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n\"a b\",0.5,-1,2,0\n\"=c\",1,1,1,-1\n", ["a b", "=c"]),
        ("name,s1,s2,s3,s4\nx,0.5,-1,2,0\ny,1,1,1,-1\n", ["x", "y"]),
        (",4,3,2,1\nx,0,2,-1,0.5\ny,-1,1,1,1\n", ["x", "y"]),
    ] {
        sandbox.write("weights", content);
        let result = sandbox.json(&format!("{CYCLE} --weights weights --observe ENERGY"));
        assert_eq!(
            at_the_start(&result),
            json!([["energy", 4.0], [names[0], 3.5], [names[1], 2.0]]),
            "{content}"
        );
    }
}

#[test]
fn weights_of_a_graph_go_along_the_rows_of_its_matrix() {
    let sandbox = Sandbox::new();
    sandbox.write("weights", "1 10 100 1000 10000 100000");
    sandbox.write("start", "1 4\n2 3\n3 4\n");
    let result = sandbox.json("exact --vertices 4 --formula edges+kstar(2) --coef -1,0.25 --start-file start --weights weights --observe energy --times 0");
    assert_eq!(at_the_start(&result), json!([["energy", 2.5], ["weights1", 101_100.0]]));
}

#[test]
fn traces_and_names_reach_the_tables_as_text_and_every_engine_gives_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write("weights", "=sum,0.1,0.2,0.3,0.4\n");
    let command = format!("{CYCLE} --weights weights --observe distance,ones --traces 2");
    let result = sandbox.json(&format!("{command} --out kept"));
    assert!(sandbox.read("kept/traces.csv").starts_with("chain,t,distance,ones,'=sum\n0,0,0,2,-0."));
    assert!(
        sandbox.read("kept/statistics.csv").starts_with("statistic,t,mean,sd,se,tv\ndistance,0,0.0,0.0,0.0,")
    );
    assert!(result["traces"][1][0][1] == 2.0 && result["curve"][0]["witness"].is_string());
    assert_eq!(sandbox.json("show kept"), result);
    for backend in ["reference"].into_iter().chain(has_gpu().then_some("gpu")) {
        assert_eq!(sandbox.digest(&format!("{command} --backend {backend} --batch 7")), result["digest"]);
    }
    sandbox.refuses(&format!("{CYCLE} --out kept"), 2, "differs in its statistics");
}

#[test]
fn every_family_gives_the_same_fields() {
    let sandbox = Sandbox::new();
    let fields = |object: &Value| {
        object.as_object().unwrap().keys().filter(|key| *key != "vertices").cloned().collect::<Vec<_>>()
    };
    for (command, rows) in [
        ("run --chains 99", "curve"),
        ("exact", "curve"),
        ("couple --chains 99", "curve"),
        ("sweep --chains 99", "points"),
    ] {
        let [cube, spins, graphs] =
            ["--n 6", "--ising 0.2 --lattice 6", "--vertices 4 --formula edges+triangle --coef -1,0.2"].map(
                |model| {
                    let result = sandbox.json(&format!("{command} {model}"));
                    (fields(&result), fields(&result[rows][0]))
                },
            );
        assert!(cube == spins && spins == graphs, "{command}: {cube:?} {spins:?} {graphs:?}");
    }
}

#[test]
fn what_cannot_be_watched_is_refused_by_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("short", "1 2 4\n");
    sandbox.write("counting", "1 2 3 4\n1 0 0 0\n");
    sandbox.write("reversed", "4,3,2,1\n1,0,0,0\n");
    sandbox.write("taken", "Ones,1,0,0,0\n");
    sandbox.write("thousands", "0.5,\"1,500\",0,1\n");
    sandbox.write("broken", "inf,1,0,0\n1,1,0,0\n");
    for (flags, cause) in [
        ("--weights thousands", "may be a decimal mark or separate thousands"),
        ("--weights broken", "line 1: expected a number, not \"inf\""),
        ("--observe magnet", "only ones, energy, distance"),
        ("--observe ones,ONES", "twice"),
        ("--monitor triangle", "--monitor needs a graph model"),
        ("--traces 301", "--chains 300 cannot give --traces 301"),
        ("--weights short", "a row has 3 weights, and the model has 4 sites"),
        ("--weights counting", "--header yes"),
        ("--weights reversed", "--header yes"),
        ("--weights taken", "another statistic is named"),
    ] {
        sandbox.refuses(&format!("{CYCLE} {flags}"), 2, cause);
    }
    assert_eq!(
        sandbox.json(&format!("{CYCLE} --weights counting --header no"))["statistics"][3]["name"],
        "weights2"
    );
    sandbox.refuses("run --start random --observe distance", 2, "its own random start");
    sandbox.refuses("run --traces 65536", 2, "--traces may be up to");
    sandbox.refuses("exact --n 21 --observe ones", 2, "exact statistics take up to 20");
}

#[test]
fn the_states_of_a_graph_are_numbered_along_the_rows_of_its_matrix() {
    let result = Sandbox::new().json("exact --vertices 4 --formula edges+triangle --coef 0,1 --stationary");
    let weight = |state: usize| {
        result["stationary"][state].as_f64().unwrap() / result["stationary"][0].as_f64().unwrap()
    };
    let with_one_triangle = (0..64_usize).filter(|state| state.count_ones() == 3 && weight(*state) > 2.0);
    assert!(with_one_triangle.eq([11, 21, 38, 56]));
}

/// 0.1 + 0.2 is not the double 0.3.
#[test]
fn rounding_does_not_split_an_energy() {
    let sandbox = Sandbox::new();
    let distance = |couplings: &str, beta: f64| {
        sandbox.write("couplings", couplings);
        let result = sandbox.json(&format!(
            "exact --ising {beta} --spins 01 --couplings couplings --start 3 --observe energy --times 1"
        ));
        result["statistics"][0]["curve"][0]["tv"].as_f64().unwrap()
    };
    let tenths = distance("1 2 0.1\n2 3 0.2\n3 4 0.3\n4 5 0.7\n", 1.0);
    assert!((tenths - distance("1 2 1\n2 3 2\n3 4 3\n4 5 7\n", 0.1)).abs() < 1e-6);
}
