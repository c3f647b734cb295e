//! Curves, burn-ins and draws whose slowest part is in no statistic, against their exact distances.

use super::random_models::{fault, random_model};
use super::solved::Solvable;
use super::spins::{hard_core, spin_weight};
use super::support::{cpu, ergm, unnamed};
use crate::experiment::{Burnin, BurninOptions, CurveOptions, Run, Sample, Steps};
use crate::graph::Interactions;
use crate::model::{Coding, Kernel, SpinLaw, Spins, Start};
use crate::rng::ChainRng;

const CHAINS: u32 = 8192;

/// Four standard errors of a difference between two samples.
fn tolerance() -> f64 {
    4.0 * (0.5 / f64::from(CHAINS)).sqrt()
}

#[test]
fn a_learned_witness_follows_one_slow_pair_among_a_hundred_sites() {
    let law = SpinLaw::Ising { beta: 1.0, field: 0.1, coding: Coding::PlusMinus };
    let model = Spins::new(Interactions::new(102, [(0, 1, 1.5)]).unwrap(), law, Kernel::Glauber).unwrap();
    let classes = vec![vec![0], vec![1], (2..102).collect()];
    let solved = Solvable { chain: model.clone().into(), classes, log_weight: spin_weight(&model) }
        .solve(404)
        .unwrap();
    let options = CurveOptions { observe: Some(vec!["ones".into()]), ..CurveOptions::default() };
    let report = Run::of(model, &options).unwrap().measure(&mut cpu(), CHAINS, 1).unwrap();
    let mut shortfall_of_ones: f64 = 0.0;
    for (point, of_ones) in report.curve.iter().zip(&report.statistics[0].curve) {
        let (estimate, truth) = (point.estimate, solved.distance(&Start::Ones, point.estimate.t));
        assert!((estimate.tv_lo..=estimate.tv_hi).contains(&truth.min(1.0)), "{point:?}, {truth}");
        // While the many sites settle too, no one sum shows all.
        let unseen = if truth < 0.35 { 0.0 } else { 0.05 };
        assert!(
            (truth - tolerance() - unseen..truth + tolerance()).contains(&estimate.tv),
            "{point:?}, {truth}"
        );
        assert!(
            !(0.1..0.3).contains(&truth) || point.witness.as_deref() == Some("weighted sites"),
            "{point:?}"
        );
        shortfall_of_ones = shortfall_of_ones.max(truth - of_ones.tv.unwrap());
    }
    assert!(shortfall_of_ones > 3.0 * tolerance(), "{shortfall_of_ones}");
}

#[test]
fn the_band_holds_on_random_models_of_every_family() {
    for seed in 6000..6024 {
        let (_, chain, solved) = random_model(seed);
        if solved.worst_mixing_time(0.05).is_none_or(|steps| steps > 5000) {
            continue;
        }
        let run = Run::of(chain.clone(), &CurveOptions::default()).unwrap();
        for point in run.measure(&mut cpu(), CHAINS, seed).unwrap().curve {
            let (estimate, truth) = (point.estimate, solved.distance(&run.setup.start, point.estimate.t));
            let is_in_band = estimate.tv_lo <= truth && truth <= estimate.tv_hi.min(1.0) + 1e-4;
            assert!(is_in_band && estimate.tv < truth + tolerance(), "{seed}, {chain}: {point:?}, {truth}");
        }
    }
}

/// Their sites relax more slowly than their sum, and a quarter of such burn-ins were once too short.
#[test]
fn hard_core_models_on_thirteen_sites_get_long_enough_burnins() {
    for seed in 0..12 {
        let rng = ChainRng::new(seed, 0);
        let pairs = (0..13).flat_map(|j| (0..j).map(move |i| (i, j, 1.0)));
        let edges = pairs.filter(|&(i, j, _)| rng.uniform((13 * i + j) as u32) < u64::MAX / 3);
        let law = hard_core(1.0 + seed as f64 / 4.0);
        let model = Spins::new(Interactions::new(13, edges).unwrap(), law, Kernel::Glauber).unwrap();
        let solved = Solvable::small(model.clone(), spin_weight(&model)).solve(600).unwrap();
        let report =
            Burnin::new(model, &BurninOptions::default()).unwrap().measure(&mut cpu(), 4096, seed).unwrap();
        assert_eq!(fault(&report, &solved), None, "{seed}: {report}");
    }
}

#[test]
fn the_draws_that_go_on_from_a_search_are_those_of_their_steps() {
    let model = ergm(&unnamed(9), "edges + triangle", &[-0.5, -0.3], Kernel::Tnt);
    let draws =
        |steps| Sample::new(model.clone(), None, steps, 50).unwrap().measure(&mut cpu(), 5000, 2).unwrap();
    let searched = draws(Steps::Enough { eps: 0.05, max_steps: None, any_kernel: false });
    let given = draws(Steps::Given(searched.steps));
    assert!(searched.graphs == given.graphs && searched.statistics[1].values == given.statistics[1].values);
}
