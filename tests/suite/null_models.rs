//! Constraints and large networks.

use super::support::Sandbox;

const FAMILIES: &str = "--graph examples/florentine/edges.csv --attributes examples/florentine/vertices.csv";

/// A ring of 3,000 vertices, each joined to the next two.
fn with_ring() -> Sandbox {
    let sandbox = Sandbox::new();
    let edges = (0..3000).flat_map(|i| [1, 2].map(|step| format!("v{i},v{}\n", (i + step) % 3000)));
    sandbox.write("ring.csv", "from,to\n".to_owned() + &edges.collect::<String>());
    sandbox
}

#[test]
fn a_null_model_tests_what_it_monitors_and_is_not_degenerate() {
    let sandbox = with_ring();
    let null_model = "--graph ring.csv --constraint degrees --monitor triangle --seed 1";
    let found = sandbox.json(&format!("burnin {null_model} --chains 16 --out found"));
    assert!(found["basis"] == "means" && found["is_degenerate"] == false, "{found}");
    assert_eq!(sandbox.json("show found")["burnin"], found["burnin"]);
    let drawn = sandbox.json("sample --burnin found --chains 99 --seed 1 --out drawn");
    let triangles = &drawn["statistics"][1];
    assert!(
        triangles["observed"] == 3000.0 && triangles["p"] == 0.02 && triangles["z"].as_f64() > Some(1000.0)
    );
    assert_eq!(drawn["is_degenerate"], false);
    let degrees = sandbox.json("stats --graph drawn/graphs/graph-0.graphml --formula degree(4)");
    assert_eq!(degrees["statistics"][0]["observed"], 3000.0);
}

#[test]
fn shards_and_longer_runs_of_a_large_network_give_the_same_draws() {
    let sandbox = with_ring();
    for model in ["--constraint degrees --monitor triangle", "--formula edges+gwesp(0,TRUE) --coef -7,1"] {
        let sample = format!("sample --graph ring.csv {model} --steps 3000 --graphs 2 --seed 1");
        let whole = sandbox.digest(&format!("{sample} --chains 6 --out whole --threads 1"));
        (0..2).for_each(|shard| {
            _ = sandbox.text(&format!("{sample} --chains 6 --shard {shard}/2 --out part{shard}"))
        });
        assert_eq!(sandbox.digest("merge part0 part1 --out merged"), whole);
        assert_eq!(sandbox.read("merged/graphs/graph-1.csv"), sandbox.read("whole/graphs/graph-1.csv"));
        sandbox.text(&format!("{sample} --chains 3 --out longer"));
        assert_eq!(sandbox.digest(&format!("{sample} --chains 6 --out longer")), whole);
        ["whole", "part0", "part1", "merged", "longer"]
            .iter()
            .for_each(|name| std::fs::remove_dir_all(sandbox.path(name)).unwrap());
    }
}

#[test]
fn goodness_of_fit_takes_a_large_network() {
    let rows =
        &with_ring().json("gof --graph ring.csv --formula edges --coef -6.6 --chains 20 --seed 1")["rows"];
    let observed = |distribution: &str, value: u32| {
        let rows = rows.as_array().unwrap().iter();
        rows.clone().find(|row| row["distribution"] == distribution && row["value"] == value).unwrap()["observed"].clone()
    };
    assert_eq!(
        [observed("degree", 4), observed("esp", 2), observed("distance", 3)],
        [3000.0, 3000.0, 32.0 * 4.0]
    );
}

#[test]
fn what_needs_all_pairs_or_cannot_be_kept_is_refused() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("pairs.csv", "from,to\nMedici,Pucci\n");
    sandbox.write("valued.csv", "from,to,value\nMedici,Pucci,0\nMedici,Strozzi,1\n");
    let large = "--vertices 100000 --formula edges+triangle --coef -11,0";
    for (request, cause) in [
        (format!("run {large}"), "needs all pairs"),
        (format!("view {large} --out page"), "needs all pairs"),
        (format!("sample {large} --kernel lazy"), "--kernel tnt"),
        (format!("sample {large} --start complete"), "too dense"),
        ("sample --vertices 100000 --p 0.5".into(), "edges"),
        ("sample --vertices 10 --constraint degrees".into(), "--graph"),
        (format!("sample {FAMILIES} --constraint odegrees"), "undirected"),
        (format!("sample {FAMILIES} --constraint degrees --kernel tnt"), "its own kernel"),
        (format!("sample {FAMILIES} --constraint degrees --start empty"), "does not keep"),
        (format!("sample {FAMILIES} --constraint degrees --ising 1"), "--constraint"),
        (format!("sample {FAMILIES} --p 0.1 --kernel switch"), "--constraint"),
        (format!("sample {FAMILIES} --p 0.1 --fixed pairs.csv --missing pairs.csv"), "no value"),
        (format!("sample {FAMILIES} --p 0.1 --fixed-blocks triangle()"), "no blocks"),
        (format!("gof {FAMILIES} --p 0.1 --missing pairs.csv"), "leave out --missing"),
        (format!("sample {FAMILIES} --p 0.1 --fixed valued.csv --simplify"), "only its two vertices"),
        (format!("exact {FAMILIES} --constraint edges"), "constraints"),
    ] {
        sandbox.refuses(&request, 2, cause);
    }
}
