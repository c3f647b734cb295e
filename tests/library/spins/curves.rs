//! Curves, bounds and verdicts of spin systems.

use super::super::enumeration::Enumerated;
use super::super::support::{GRAPH_KERNELS, cpu, ergm, unnamed};
use super::{KERNELS, enumerated, glass, hard_core, on_lattice};
use crate::estimate::Obstacle;
use crate::exact::distance_of_counts;
use crate::experiment::{
    Basis, Burnin, BurninOptions, Comparison, Enumeration, ExactReport, RunReport, SpinRun, SpinSweep, Times,
    Verdict,
};
use crate::graph::Interactions;
use crate::model::{Coding, Family, Kernel, MarkovChain, SpinLaw, Spins, Start};

const CHAINS: u32 = 16_384;

fn solve(chain: impl Into<MarkovChain>, start: Option<Start>, times: &[u32]) -> ExactReport {
    Enumeration::new(chain, start, &Times::List(times.to_vec()), &[0.25, 0.05])
        .unwrap()
        .solve(&mut cpu())
        .unwrap()
}

fn run(model: &Spins, start: u32) -> RunReport {
    let run = SpinRun::new(model.clone(), Some(Start::Weight(start)), &Times::default(), &[0.25]).unwrap();
    run.measure(&mut cpu(), CHAINS, 5).unwrap()
}

/// The first way in which a curve contradicts the enumerated one of a model.
fn fault(report: &RunReport, truth: &Spins, start: u32) -> Option<String> {
    let chain = enumerated(truth);
    let start = (1 << start) - 1;
    let mut points = report.curve.iter().map(|point| point.estimate).peekable();
    for (t, law) in (0..=report.steps).zip(chain.laws(start)) {
        let Some(point) = points.next_if(|point| point.t == t) else { continue };
        let whole = law.iter().zip(&chain.stationary).map(|(p, q)| (p - q).abs()).sum::<f64>() / 2.0;
        let of_counts = distance_of_counts(&law, &chain.stationary, start);
        let tolerance = 4.0 / f64::from(CHAINS).sqrt();
        let is_close = (of_counts - tolerance..=whole + tolerance).contains(&point.tv);
        if !is_close || point.tv_lo > whole || point.tv_hi < whole - 1e-12 {
            return Some(format!("{truth}: {point:?}, but {whole} and {of_counts}"));
        }
    }
    None
}

#[test]
fn the_edges_hold_the_enumerated_distance_under_every_kernel() {
    let tilted = SpinLaw::Ising { beta: 0.3, field: -0.1, coding: Coding::PlusMinus };
    let lattice = |sides: &[u32]| Interactions::lattice(sides).unwrap();
    let mut comparisons = Vec::new();
    for (interactions, law, start) in [
        (lattice(&[3, 3]), SpinLaw::ising(0.35), 9),
        (lattice(&[3, 4]), tilted, 5),
        (lattice(&[10]), SpinLaw::ising(-0.5), 10),
        (glass(10, 1.0), SpinLaw::ising(0.2), 10),
        (glass(11, 1.0), SpinLaw::ising(0.7), 4),
        (glass(9, 0.6), SpinLaw::Ising { beta: 1.0, field: 0.2, coding: Coding::ZeroOne }, 0),
        (lattice(&[12]), hard_core(2.0), 1),
        (lattice(&[3, 3]), hard_core(1.0), 0),
    ] {
        for kernel in KERNELS {
            let model = Spins::new(interactions.clone(), law, kernel).unwrap();
            let report = run(&model, start);
            assert_eq!(fault(&report, &model, start), None);
            assert_eq!(
                report.curve[0].estimate.tv_hi.is_nan(),
                report.compared_with != Some(Comparison::MetChains)
            );
            comparisons.extend(report.compared_with);
        }
    }
    assert!(comparisons.contains(&Comparison::MetChains) && comparisons.contains(&Comparison::BurntInChains));
}

#[test]
fn the_cycle_is_near_its_limit_profile() {
    let cycle = MarkovChain::from(on_lattice(&[16], SpinLaw::ising(0.2), Kernel::Glauber));
    for point in solve(cycle.clone(), Some(Start::Ones), &[50, 70, 100]).curve {
        let offset = (f64::from(point.t) - cycle.cutoff_time().unwrap()) / 16.0;
        assert!((point.tv - cycle.limit_profile(&Start::Ones, offset).unwrap()).abs() < 0.012, "{point:?}");
    }
}

#[test]
fn a_chain_at_another_temperature_fails_that_test() {
    let [ours, theirs] = [0.35, 0.33].map(|beta| on_lattice(&[3, 3], SpinLaw::ising(beta), Kernel::Glauber));
    assert!(fault(&run(&ours, 9), &theirs, 9).is_some());
}

#[test]
fn a_chain_that_keeps_to_one_phase_is_never_shown_to_mix() {
    let small = on_lattice(
        &[3, 3],
        SpinLaw::Ising { beta: 1.5, field: -0.05, coding: Coding::PlusMinus },
        Kernel::Glauber,
    );
    assert_eq!(fault(&run(&small, 9), &small, 9), None);
    for field in [0.0, -0.01] {
        let cold = on_lattice(
            &[8, 8],
            SpinLaw::Ising { beta: 0.9, field, coding: Coding::PlusMinus },
            Kernel::Glauber,
        );
        let report = run(&cold, 64);
        let last = report.curve.last().unwrap().estimate;
        assert_eq!(
            (report.verdict, report.mixing_times[0].measured.reason),
            (Verdict::NotMixed, Some(Obstacle::NotMixed))
        );
        // Symmetry shows half of the distance. With a field, nothing shows that the chain is in the wrong phase.
        let is_right = if field == 0.0 { last.tv_lo > 0.49 && last.tv < 0.54 } else { last.tv.is_nan() };
        assert!(is_right && last.tv_hi.is_nan(), "{last:?}");
    }
    assert!(run(&on_lattice(&[5], SpinLaw::ising(0.0), Kernel::Metropolis), 5).periodic);
}

#[test]
fn a_search_proves_what_it_can_and_finds_mirror_phases() {
    let search = |model: Spins| {
        Burnin::new(model, &BurninOptions::default()).unwrap().measure(&mut cpu(), 4096, 2).unwrap()
    };
    let warm_glass = Spins::new(glass(12, 1.0), SpinLaw::ising(0.02), Kernel::Glauber).unwrap();
    for (model, basis) in [
        (on_lattice(&[12], SpinLaw::ising(0.5), Kernel::Glauber), Basis::Monotone),
        (warm_glass, Basis::Bounding),
    ] {
        let burnin = search(model.clone());
        assert_eq!((burnin.basis, burnin.is_proved), (basis, true));
        assert!(solve(model, Some(Start::Ones), &[burnin.burnin.unwrap()]).curve[0].tv <= 0.05);
    }
    // The two checkerboards have the same S and the same energy.
    for law in [SpinLaw::ising(0.8), SpinLaw::ising(-0.8), hard_core(30.0)] {
        let report = search(on_lattice(&[8, 8], law, Kernel::Glauber));
        assert_eq!(report.verdict, Verdict::NotMixed, "{law}: {report}");
    }
}

#[test]
fn enumeration_gives_the_known_values() {
    for (model, start, distances, times) in [
        (
            on_lattice(&[4, 4], SpinLaw::ising(0.3), Kernel::Glauber),
            Start::Ones,
            [0.684_819, 0.516_964, 0.355_802],
            [153, 396],
        ),
        (
            on_lattice(&[12], SpinLaw::ising(0.5), Kernel::Glauber),
            Start::Ones,
            [0.612_293, 0.323_214, 0.116_727],
            [63, 142],
        ),
        (
            on_lattice(&[12], hard_core(1.0), Kernel::Glauber),
            Start::Zeros,
            [0.077_102, 0.005_067, 0.000_315],
            [11, 24],
        ),
    ] {
        let report = solve(model.clone(), Some(start), &[20, 50, 100, 400]);
        assert!(
            report.curve.iter().zip(distances).all(|(point, tv)| (point.tv - tv).abs() < 1e-6),
            "{:?}",
            report.curve
        );
        assert_eq!([report.mixing_times[0].t, report.mixing_times[1].t], times.map(Some));
        assert!(
            model
                .relaxation_time()
                .is_none_or(|known| (report.relaxation_time.unwrap() / known - 1.0).abs() < 1e-7)
        );
    }
    let states =
        crate::exact::Enumerated::new(&on_lattice(&[4, 4], hard_core(1.0), Kernel::Glauber).simulator());
    assert_eq!(states.allowed_states().count(), 743);
}

/// In the end, the distance falls by the second eigenvalue at each step.
#[test]
fn enumeration_agrees_with_the_definitions_for_spins_and_graphs() {
    let spins = KERNELS.map(|kernel| Spins::new(glass(6, 1.0), SpinLaw::ising(0.9), kernel).unwrap());
    let graphs = GRAPH_KERNELS.map(|kernel| ergm(&unnamed(4), "edges + triangle", &[-2.0, 2.0], kernel));
    let of_spins = spins.iter().map(|model| (MarkovChain::from(model.clone()), enumerated(model)));
    for (chain, truth) in
        of_spins.chain(graphs.iter().map(|model| (model.clone().into(), Enumerated::of_graphs(model))))
    {
        let distances: Vec<_> = truth.distances(0).take_while(|&distance| distance > 1e-8).collect();
        let report = solve(chain.clone(), Some(Start::Zeros), &[1, 7, 40]);
        assert!(
            report.curve.iter().all(|point| (point.tv - distances[point.t as usize]).abs() < 1e-8),
            "{chain}"
        );
        let late = &distances[distances.len() - 13..];
        let relaxation = 1.0 / (1.0 - (late[12] / late[0]).powf(1.0 / 12.0));
        assert!(
            (report.relaxation_time.unwrap() / relaxation - 1.0).abs() < 0.01,
            "{chain}: {relaxation}, {:?}",
            report.relaxation_time
        );
        let worst = (0..64).map(|start| truth.distances(start).nth(7).unwrap()).fold(0.0, f64::max);
        assert!((solve(chain, None, &[7]).curve[0].tv - worst).abs() < 1e-8);
    }
}

#[test]
fn the_cutoff_constant_of_the_cycle_is_that_of_theory() {
    let cycles = [32, 64, 128, 256].map(|sites| Interactions::lattice(&[sites]).unwrap());
    let sweep = SpinSweep::new(
        cycles.into(),
        &[0.2, 0.4].map(SpinLaw::ising),
        Kernel::Glauber,
        None,
        &Times::default(),
        0.25,
    );
    for fit in sweep.unwrap().measure(&mut cpu(), 65_536, 1).unwrap().fits {
        let ratio = |constant: Option<f64>| constant.unwrap() / fit.predicted.unwrap();
        assert!(
            (ratio(fit.constant) - 1.0).abs() < 0.05 && (ratio(fit.upper_constant) - 2.0).abs() < 0.2,
            "{fit:?}"
        );
        assert_eq!(fit.cutoff, Some(true));
    }
}
