//! `flipmix sample`: its starts, its steps and its refusals.

use crate::support::Sandbox;
use flipmix::model::Kernel;

#[test]
fn sample_finds_its_own_burnin_or_says_why_not() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("sample --vertices 8 --formula edges+triangle --coef -1,-0.2 --seed 1");
    assert_eq!(report["steps"], 2 * report["measured"]["burnin"].as_u64().unwrap());
    sandbox.refuses(
        "sample --vertices 16 --formula edges+triangle --coef -4,0.8 --seed 1 --max-steps 1e5",
        1,
        "two phases",
    );
}

#[test]
fn penalties_give_the_erdos_renyi_means() {
    for (flags, expected) in [
        ("0", 95.0),
        ("1", 51.0989),
        ("-1", 138.9011),
        ("-1 --kernel tnt", 138.9011),
        ("1 --kernel metropolis", 51.0989),
    ] {
        let edges = &Sandbox::new()
            .json(&format!("sample --vertices 20 --chains 4000 --seed 1 --penalty {flags}"))["statistics"][0];
        assert!(
            (edges["mean"].as_f64().unwrap() - expected).abs() < 4.0 * edges["se"].as_f64().unwrap(),
            "{flags}: {edges}"
        );
    }
}

#[test]
fn given_steps_start_from_the_observed_graph_under_every_kernel() {
    let sandbox = Sandbox::new();
    sandbox.write("edges", "1 2\n2 3\n3 4\n");
    for kernel in Kernel::ALL
        .into_iter()
        .filter(|kernel| !matches!(kernel, Kernel::Checkerboard | Kernel::Swap | Kernel::Switch))
    {
        let report = sandbox.json(&format!("sample --graph edges --p 0.3 --kernel {kernel} --steps 0"));
        assert_eq!((&report["start"], &report["statistics"][0]["mean"]), (&"observed".into(), &3.0.into()));
    }
}

#[test]
fn independent_edges_are_drawn_exactly_unless_a_kernel_is_asked_for() {
    let sandbox = Sandbox::with_examples();
    let model =
        "--attributes examples/florentine/vertices.csv --formula edges+nodecov(wealth) --coef -2.595,0.01055";
    let exact = sandbox.json(&format!("sample {model} --chains 20000 --seed 1"));
    assert_eq!((&exact["measured"]["basis"], &exact["steps"]), (&"perfect".into(), &120.into()));
    // ergm's long runs give this mean. The standard error is 0.03, and a sweep cut short by a tenth is far off.
    let is_right = |report: &serde_json::Value| {
        (report["statistics"][0]["mean"].as_f64().unwrap() - 20.008).abs() < 0.13
    };
    assert!(
        is_right(&exact)
            && !is_right(
                &sandbox.json(&format!("sample {model} --chains 20000 --seed 1 --kernel scan --steps 108"))
            )
    );
    let lazy = sandbox.json(&format!("sample {model} --seed 1 --kernel lazy"));
    assert_eq!((&lazy["kernel"], &lazy["measured"]["basis"]), (&"lazy".into(), &"perfect".into()));
}

#[test]
fn a_claimed_distance_includes_the_rounding_of_the_tables() {
    let distance = |flags: &str| {
        Sandbox::new().json(&format!("sample --p 0.3 --chains 1 {flags}"))["distance"].as_f64().unwrap()
    };
    assert!(distance("--vertices 600") > 25.0 * distance("--vertices 20"));
    assert!((0.001_02..0.001_1).contains(&distance("--vertices 20 --kernel glauber")));
}

#[test]
fn shards_reuse_a_finished_burnin() {
    let sandbox = Sandbox::new();
    let model = "--vertices 8 --formula edges+triangle --coef -1,-0.2";
    let burnin = sandbox.json(&format!("burnin {model} --kernel tnt --seed 1 --out found"))["burnin"]
        .as_u64()
        .unwrap();
    for (shard, flags) in [model, ""].into_iter().enumerate() {
        sandbox.text(&format!("sample {flags} --burnin found --seed 2 --shard {shard}/2 --out {shard}"));
    }
    let whole = sandbox.digest(&format!("sample {model} --kernel tnt --steps {} --seed 2", 2 * burnin));
    assert_eq!(sandbox.digest("merge 0 1"), whole);
    sandbox.refuses("sample --vertices 8 --p 0.5 --burnin found", 2, "another model");
    sandbox.refuses("sample --burnin found --kernel lazy", 2, "another model or kernel");
    sandbox.refuses("sample --burnin found --start complete", 2, "not measured from the complete start");
    sandbox.refuses("sample --burnin 0", 2, "no result of `flipmix burnin`");
    sandbox
        .text("burnin --vertices 7 --formula edges+kstar(6)+triangle --coef -3,25,-30 --seed 1 --out well");
    sandbox.refuses("sample --burnin well", 1, "two phases");
}
