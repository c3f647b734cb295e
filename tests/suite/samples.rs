//! `flipmix sample`: its starts, its steps and its refusals.

use crate::support::Sandbox;
use flipmix::model::Kernel;

#[test]
fn sample_finds_its_own_burnin_or_says_why_not() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("sample --vertices 8 --formula edges+triangle --coef -1,0.2 --seed 1");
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
    for kernel in Kernel::ALL {
        let report = sandbox.json(&format!("sample --graph edges --p 0.3 --kernel {kernel} --steps 0"));
        assert_eq!((&report["start"], &report["statistics"][0]["mean"]), (&"observed".into(), &3.0.into()));
    }
}
