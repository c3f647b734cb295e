//! Requests that once got a confident wrong answer, against their true values.

use crate::support::Sandbox;
use serde_json::Value;
use std::fmt::Write;

fn answer(sandbox: &Sandbox, request: &str) -> Value {
    sandbox.json(&format!("{request} --seed 1 --backend cpu"))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// Four standard errors of a difference between two samples of so many chains.
fn tolerance(chains: u32) -> f64 {
    4.0 * (0.5 / f64::from(chains)).sqrt()
}

/// By symmetry, each pair is an edge with the chance 2/19 at most. `scan` gave the first one in every draw.
#[test]
fn a_graph_that_is_filled_to_its_bound_gets_fair_draws_or_none() {
    let sandbox = Sandbox::new();
    let model = "sample --vertices 20 --formula edges --max-degree 2 --chains 200 --seed 1";
    for kernel in ["", "--kernel scan"] {
        sandbox.refuses(&format!("{model} --coef 6 {kernel}"), 1, "not mixed");
    }
    sandbox.text(&format!("{model} --coef 2.5 --graphs 200 --out draws"));
    let has_first_edge =
        |id: &u32| sandbox.read(&format!("draws/graphs/graph-{id:03}.csv")).lines().any(|edge| edge == "1,2");
    let share = (0..200).filter(has_first_edge).count() as f64 / 200.0;
    assert!((share - 0.1).abs() < 4.0 * (0.09_f64 / 200.0).sqrt(), "{share}");
}

#[test]
fn a_matching_that_scan_builds_at_once_has_not_mixed() {
    let model = "--vertices 5 --formula edges+triangle+isolates --coef 2.81,0.3,-0.17 --max-degree 1";
    let found = answer(&Sandbox::new(), &format!("burnin {model} --kernel scan"));
    assert!((630.0..4.0 * 630.0).contains(&number(&found["burnin"])), "{}", found["burnin"]);
}

/// The pair stays as it began, so the distance is at least a half.
#[test]
fn one_frozen_pair_beside_a_weak_ring_is_found_under_every_kernel() {
    let sandbox = Sandbox::new();
    let ring: String =
        (0..198).fold(String::new(), |rows, site| rows + &format!("{site},{},0.1\n", (site + 1) % 198));
    sandbox.write("ring.csv", format!("i,j,J\n{ring}198,199,10\n"));
    for kernel in ["glauber", "metropolis", "scan"] {
        let found = answer(&sandbox, &format!("burnin --ising 1 --couplings ring.csv --kernel {kernel}"));
        assert!(
            found["reason"] == "two phases" && found["burnin"].is_null(),
            "{kernel}: {}",
            found["evidence"]
        );
    }
}

/// Under `tnt` each of the two likely pairs is proposed once in 22,350 steps, and the chain needs about 67,500.
#[test]
fn two_slow_pairs_among_eleven_thousand_are_waited_for() {
    let sandbox = Sandbox::new();
    let value = |i: usize, j: usize| match (i.min(j), i.max(j)) {
        (0, 1) | (2, 3) => 6.0,
        (i, j) => ((i * 7919 + j * j * 31) % 401) as f64 / 100.0 - 2.0,
    };
    let mut matrix = String::new();
    for i in 0..150 {
        writeln!(matrix, "{}", (0..150).map(|j| value(i, j).to_string()).collect::<Vec<_>>().join(","))
            .unwrap();
    }
    sandbox.write("x.csv", matrix);
    let model = "--vertices 150 --dyadic x=x.csv --formula edges+edgecov(x) --coef -4,1 --kernel tnt";
    let found = answer(&sandbox, &format!("burnin {model}"));
    assert!((67_500.0..4.0 * 67_500.0).contains(&number(&found["burnin"])), "{}", found["burnin"]);
}

#[test]
fn lattices_near_the_critical_point_are_followed_until_their_extremes_meet() {
    for (model, proved) in [("0.42 --lattice 12x12", 208_656.0), ("0.4407 --lattice 8x8", 112_000.0)] {
        let found = answer(&Sandbox::new(), &format!("burnin --ising {model}"));
        // Two proofs differ by the chains and the times that they had.
        assert!(
            found["is_proved"] == true && (0.7..1.4).contains(&(number(&found["burnin"]) / proved)),
            "{model}"
        );
    }
}

#[test]
fn a_fall_that_is_over_long_before_the_horizon_is_still_seen() {
    const CHAINS: u32 = 2048;
    for (model, truth) in [("--ising -0.6", 102.0), ("--hardcore 8", 197.0)] {
        let run = answer(&Sandbox::new(), &format!("run {model} --lattice 4x4 --chains {CHAINS}"));
        // At its mixing time the distance falls by more than 0.2 in as many steps again.
        let t = number(&run["mixing_times"][0]["t"]);
        assert!((t / truth - 1.0).abs() < tolerance(CHAINS) / 0.2, "{model}: {t}");
        let curve = run["curve"].as_array().unwrap();
        assert!(
            2 * curve.iter().filter(|point| (0.05..0.95).contains(&number(&point["tv"]))).count()
                > curve.len()
        );
    }
}

#[test]
fn the_chart_of_an_early_fall_has_a_logarithmic_time() {
    let text = Sandbox::new().text("run --ising -0.6 --lattice 4x4 --chains 256 --seed 1");
    // The fall then lies in the middle of the chart, and not along its left edge.
    let middle_row = text.lines().filter(|line| line.contains('│')).nth(5).unwrap();
    assert!(text.contains("on a logarithmic scale") && middle_row.contains("│         "), "{text}");
}

#[test]
fn no_mixing_time_is_drawn_across_a_gap_that_hides_the_fall() {
    let sandbox = Sandbox::new();
    for request in ["run --ising 0.2 --lattice 4x4 --steps 1e4 --points 4", "run --n 64 --times 0,5000"] {
        let time = &answer(&sandbox, &format!("{request} --chains 1024"))["mixing_times"][0];
        assert!(
            time["t"].is_null() && time["reason"] == "too few times" && time["t_hi"].is_number(),
            "{time}"
        );
    }
    let sweep = answer(&sandbox, "sweep --n 16,32,64 --times 0,5000 --chains 1024");
    assert!(sweep["fits"][0]["constant"].is_null() && sweep["points"][0]["reason"] == "too few times");
}

#[test]
fn a_sweep_of_an_antiferromagnet_starts_from_the_checkerboard() {
    let sweep = answer(&Sandbox::new(), "sweep --ising -0.5 --lattice 32,64,128,256 --chains 8192");
    let fit = &sweep["fits"][0];
    assert!((number(&fit["constant_lo"])..number(&fit["constant_hi"])).contains(&2.10), "{fit}");
    assert!((number(&fit["predicted"]) - 2.10).abs() < 0.01 && sweep["start"][0] == "checkerboard");
}

/// An odd cycle has no two colours. Its slowest states have one defect, and `exact` gives their mixing times.
#[test]
fn a_sweep_of_a_frustrated_model_finds_the_slowest_start_by_trial() {
    const CHAINS: u32 = 8192;
    let sweep = answer(&Sandbox::new(), &format!("sweep --hardcore 2 --lattice 11,15 --chains {CHAINS}"));
    for (point, truth) in sweep["points"].as_array().unwrap().iter().zip([72.0, 115.0]) {
        // At its mixing time the distance falls by more than 0.2 in as many steps again.
        assert!((number(&point["t_mix"]) / truth - 1.0).abs() < tolerance(CHAINS) / 0.2, "{point}");
    }
}

/// The true mixing times are 11,302 and, under `metropolis`, less. Long runs then often keep to one side by chance.
#[test]
fn a_slow_chain_that_mixes_within_a_tenth_of_its_budget_has_no_two_phases() {
    for (seed, kernel) in (1..=4).flat_map(|seed| [(seed, "glauber"), (seed, "metropolis")]) {
        let request = "burnin --ising 0.7 --lattice 3x3 --eps 0.25 --max-steps 120000 --chains 512";
        let found = Sandbox::new().json(&format!("{request} --kernel {kernel} --seed {seed}"));
        assert!(found["verdict"] == "mixed", "{kernel}, {seed}: {}", found["evidence"]);
    }
}

#[test]
fn the_energy_decides_where_the_ones_have_settled() {
    const CHAINS: u32 = 512;
    let run =
        answer(&Sandbox::new(), &format!("run --ising -0.6 --lattice 4096 --times 12117 --chains {CHAINS}"));
    let point = &run["curve"][0];
    assert!(number(&point["tv"]) > 0.85 - tolerance(CHAINS) && point["witness"] == "energy", "{point}");
}

#[test]
fn a_fit_whose_constant_may_be_negative_shows_no_cutoff() {
    let sweep =
        answer(&Sandbox::new(), "sweep --ising 0.5 --field 0.3 --lattice 4x4,6x6,8x8,12x12 --chains 4096");
    assert!(sweep["fits"][0]["cutoff"].is_null() && number(&sweep["fits"][0]["constant_lo"]) < 0.0);
}

#[test]
fn a_tail_of_noise_is_marked_and_is_no_plateau() {
    let sandbox = Sandbox::new();
    sandbox.text("sweep --ising 0.2 --lattice 64,256 --chains 8192 --seed 1 --backend cpu --out sweep");
    let table = sandbox.read("sweep/curves.csv");
    let column = |name| table.lines().next().unwrap().split(',').position(|header| header == name).unwrap();
    let noise = table
        .lines()
        .map(|row| row.split(',').collect::<Vec<_>>())
        .filter(|row| row[column("is_noise")] == "true");
    let tail: Vec<f64> = noise.map(|row| row[column("tv")].parse().unwrap()).collect();
    let repeats = tail.windows(2).filter(|pair| pair[0] == pair[1] && pair[0] > 0.0).count();
    assert!(tail.len() > 10 && repeats < tail.len() / 10 && tail.iter().any(|&tv| tv < 0.002), "{tail:?}");
}

#[test]
fn a_degenerate_model_says_so_first() {
    let sandbox = Sandbox::with_examples();
    let model = "--graph examples/florentine/edges.csv --formula edges+triangle --coef 1,-0.05 --seed 1";
    for command in ["burnin", "sample --chains 5", "gof --chains 100"] {
        assert!(
            sandbox.text(&format!("{command} {model}")).starts_with("The model is degenerate"),
            "{command}"
        );
    }
}
