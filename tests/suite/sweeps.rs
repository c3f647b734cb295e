//! Sweeps over graph models, over the user's graphs, and over the seeds of a random one.

use crate::support::Sandbox;
use serde_json::{Value, json};

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn a_coefficient_may_shrink_with_the_vertices() {
    let sandbox = Sandbox::new();
    let sweep =
        "sweep --vertices 4,8 --formula edges+triangle+kstar(2) --start complete --chains 200 --seed 1";
    let result = sandbox.json(&format!("{sweep} --coef -1,0.5/V,2/V^2 --out kept"));
    assert_eq!(column(&result["model"], "coef"), json!([[-1.0, 0.125, 0.125], [-1.0, 0.0625, 0.03125]]));
    assert_eq!(
        [column(&result["points"], "n"), column(&result["points"], "vertices")],
        [json!([6, 28]), json!([4, 8])]
    );
    assert_eq!(
        sandbox.json("show kept")["fits"][0]["target"],
        "edges = -1, triangle = 0.5/V, kstar2 = 2/V^2"
    );
    assert_eq!(
        sandbox.digest(&format!("{sweep} --coef kstar2=2/v^2,edges=-1,triangle=1/2/V")),
        result["digest"]
    );
    sandbox.refuses(&format!("{sweep} --coef -1,0.5/n,0"), 2, "0.5/V");
}

#[test]
fn the_users_graphs_keep_their_names() {
    let sandbox = Sandbox::new();
    for sites in [5, 9] {
        sandbox.write(
            &format!("{sites}.txt"),
            (0..sites).map(|site| format!("{site} {}\n", (site + 1) % sites)).collect::<String>(),
        );
    }
    let sweep = "sweep --ising 0.2 --chains 500 --seed 1";
    let result = sandbox.json(&format!("{sweep} --graph 9.txt,5.txt"));
    assert_eq!(column(&result["points"], "graph"), json!(["5.txt", "9.txt"]));
    for flags in
        ["--graph 5.txt 9.txt", "--graph 5.txt --graph 9.txt", "--couplings 5.txt,9.txt", "--lattice 5,9"]
    {
        assert_eq!(sandbox.digest(&format!("{sweep} {flags}")), result["digest"], "{flags}");
    }
    sandbox.refuses("run --ising 0.2 --graph 5.txt,9.txt", 2, "takes one --graph");
}

#[test]
fn several_seeds_give_the_scatter_of_each_size() {
    let sandbox = Sandbox::new();
    let result = sandbox.json("sweep --ising 0.6 --regular 3 --n 8,12 --graph-seed 1,2,3 --exact");
    assert_eq!(column(&result["points"], "graph_seed"), json!([1, 2, 3, 1, 2, 3]));
    let time = |seed| {
        sandbox.json(&format!("exact --ising 0.6 --regular 3 --n 12 --graph-seed {seed}"))["mixing_times"][0]
            ["t"]
            .as_f64()
            .unwrap()
    };
    let times = [1, 2, 3].map(time);
    let mean = times.iter().sum::<f64>() / 3.0;
    let sd = (times.iter().map(|time| (time - mean).powi(2)).sum::<f64>() / 2.0).sqrt();
    let scatter = &result["scatter"][1];
    let gap = |field: &str, expected: f64| (scatter[field].as_f64().unwrap() - expected).abs();
    assert!(sd > 0.0 && gap("mean", mean) + gap("sd", sd) + gap("noise", 0.0) < 1e-9, "{scatter}");
    assert!(sandbox.json("sweep --ising 0.6 --regular 3 --n 12 --graph-seed 1,2,3 --exact")["fits"][0]["constant"].is_null());
    sandbox.refuses("run --ising 0.6 --regular 3 --n 8 --graph-seed 1,2", 2, "takes one --graph-seed");
}

#[test]
fn the_default_start_is_the_end_that_proves_slower() {
    let sandbox = Sandbox::new();
    for coefficients in ["-2,0.8", "-2,0.1"] {
        let time = |start| {
            let command =
                format!("sweep --vertices 5 --formula edges+kstar(2) --coef {coefficients} --exact {start}");
            column(&sandbox.json(&command)["points"], "t_mix")
                .as_array()
                .unwrap()
                .iter()
                .map(|time| time.as_f64().unwrap())
                .collect::<Vec<_>>()
        };
        let [default, empty, complete] = ["", "--start empty", "--start complete"].map(time);
        assert!(default == [empty[0].max(complete[0])] && (empty > complete) == (coefficients == "-2,0.8"));
    }
}
