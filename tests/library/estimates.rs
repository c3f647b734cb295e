//! Measured curves against exact ones. Tolerances are multiples of the Monte Carlo error 1/√N.

use super::support::{constant, cpu, levels, magnet, solve};
use crate::estimate::{self, Obstacle};
use crate::experiment::{Run, RunMixingTime, RunPoint, RunReport, Sweep, SweepFit, Times};
use crate::model::{Kernel, Model, Start, Target};

fn measure(model: &Model, start: u32, chains: u32, seed: u64) -> RunReport {
    Run::new(model.clone(), Start::Weight(start), &Times::default(), &[0.25])
        .unwrap()
        .measure(&mut cpu(), chains, seed)
        .unwrap()
}

/// The greatest error along the curve, in units of 1/√N.
fn worst_error(curve: impl IntoIterator<Item = (f64, f64)>, chains: u32) -> f64 {
    curve.into_iter().map(|(tv, exact)| (tv - exact).abs()).fold(0.0, f64::max) * f64::from(chains).sqrt()
}

fn against_exact(report: &RunReport) -> impl Iterator<Item = (f64, f64)> {
    report.curve.iter().map(|point| (point.estimate.tv, point.tv_exact.unwrap()))
}

#[test]
fn estimates_follow_the_exact_curve_within_a_narrow_band() {
    for (n, start, widest) in [(1024, 1024, 0.04), (512, 256, 0.09)] {
        for chains in [4096, 65_536] {
            let report = measure(&constant(n, 0.5, Kernel::Lazy), start, chains, 1);
            assert!(worst_error(against_exact(&report), chains) <= 3.0, "n = {n}, N = {chains}");
            if chains == 65_536 {
                assert!(
                    report.curve.iter().all(|point| point.estimate.tv_hi - point.estimate.tv_lo <= widest)
                );
                let RunMixingTime { measured, t_exact } = report.mixing_times[0];
                assert!(
                    measured.t_lo <= t_exact
                        && t_exact <= measured.t_hi
                        && measured.t_lo <= measured.t
                        && measured.t <= measured.t_hi
                );
            }
        }
    }
}

#[test]
fn other_kernels_and_targets_follow_theirs() {
    let ratios: Vec<_> = (0..60).map(|level| [0.4, 1.9, 1.0][level % 3]).collect();
    for (model, start) in [
        (constant(100, 2.0, Kernel::Glauber), 30),
        (constant(64, 1.0, Kernel::Metropolis), 20),
        (constant(64, 0.99, Kernel::Metropolis), 64),
        (levels(&ratios, Kernel::Lazy), 60),
        (levels(&ratios, Kernel::Metropolis), 17),
        (magnet(100, 0.5), 100),
        (magnet(100, 1.0), 100),
        (magnet(60, 1.2), 60),
        (magnet(60, 1.2), 30),
    ] {
        let error = worst_error(against_exact(&measure(&model, start, 8192, 2)), 8192);
        assert!(error <= 3.0, "{model} from {start}: {error}");
    }
}

#[test]
fn the_band_covers_the_truth_at_all_times_at_once() {
    const REPEATS: u64 = 100;
    let model = constant(24, 0.5, Kernel::Lazy);
    let is_missed = |point: &RunPoint| {
        !(point.estimate.tv_lo - 1e-12..=point.estimate.tv_hi + 1e-12).contains(&point.tv_exact.unwrap())
    };
    let misses = (0..REPEATS)
        .filter(|&seed| measure(&model, [24, 9][seed as usize % 2], 1000, seed).curve.iter().any(is_missed))
        .count();
    assert!(misses as u64 <= REPEATS / 20, "{misses} misses");
}

#[test]
fn a_sampler_whose_theta_is_off_by_two_percent_is_caught() {
    let right = constant(1024, 0.5, Kernel::Lazy);
    let wrong = measure(&constant(1024, 0.51, Kernel::Lazy), 1024, 4096, 1);
    let times = &wrong.times();
    let curve =
        estimate::curve(&crate::model::JointLaw::new(&right, 1024), Kernel::Lazy, times, &wrong.histograms);
    let exact = solve(&right, 1024, times, &[]).unwrap().tv;
    assert!(worst_error(curve.iter().map(|point| point.tv).zip(exact.iter().copied()), 4096) > 3.0);
    assert!(curve.iter().zip(&exact).any(|(point, &exact)| point.tv_lo > exact));
}

#[test]
fn a_missing_mixing_time_has_its_reason() {
    let reason = |model, steps, chains, eps| {
        let run = Run::new(model, Start::Ones, &Times::Even { steps, points: None }, &[eps]).unwrap();
        let measured = run.measure(&mut cpu(), chains, 3).unwrap().mixing_times[0].measured;
        measured.reason.filter(|_| measured.t.is_none())
    };
    assert_eq!(reason(constant(64, 0.5, Kernel::Lazy), Some(50), 4096, 0.25), Some(Obstacle::TooFewSteps));
    assert_eq!(reason(constant(64, 0.5, Kernel::Lazy), None, 100, 0.01), Some(Obstacle::TooFewChains));
    assert_eq!(reason(constant(64, 0.5, Kernel::Lazy), None, 1, 0.25), Some(Obstacle::TooFewChains));
    assert_eq!(reason(constant(64, 1.0, Kernel::Metropolis), None, 4096, 0.6), Some(Obstacle::Periodic));
    assert_eq!(reason(magnet(200, 2.0), None, 256, 0.25), Some(Obstacle::TooFewSteps));
}

fn fits(sizes: &[u32], targets: &[Target], kernel: Kernel, chains: Option<u32>) -> Vec<SweepFit> {
    let sweep = Sweep::new(sizes, targets, kernel, None, &Times::default(), 0.25).unwrap();
    chains
        .map_or_else(|| sweep.solve(&mut cpu()), |chains| sweep.measure(&mut cpu(), chains, 4))
        .unwrap()
        .fits
}

#[test]
fn sweeps_recover_the_cutoff_constant() {
    let sizes = [256, 512, 1024, 2048, 4096];
    let targets = [0.25, 0.5, 1.0].map(Target::theta);
    let solved = fits(&sizes, &targets, Kernel::Lazy, None);
    let simulated = fits(&sizes, &targets, Kernel::Lazy, Some(32_768));
    for ((solved, simulated), known) in solved.iter().zip(simulated).zip([0.8076, 0.6705, 0.5002]) {
        assert!((solved.constant.unwrap() - known).abs() < 1e-4, "{solved:?}");
        let constant = simulated.constant.unwrap();
        let predicted = 1.0 / (1.0 + simulated.parameter.theta.unwrap());
        assert!(
            simulated.predicted == Some(predicted) && (constant / predicted - 1.0).abs() < 0.04,
            "{simulated:?}"
        );
        // Twice the 95% interval is four standard errors.
        assert!(
            (constant - known).abs() < simulated.constant_hi.unwrap() - simulated.constant_lo.unwrap(),
            "{simulated:?}"
        );
        assert_eq!((solved.cutoff, simulated.cutoff), (Some(true), Some(true)));
    }
}

#[test]
fn the_magnet_has_cutoff_only_above_its_critical_temperature() {
    let targets = [0.5, 1.0].map(|beta| Target::CurieWeiss { beta, field: 0.0 });
    for fits in [
        fits(&[256, 1024, 4096], &targets, Kernel::Glauber, None),
        fits(&[32, 64, 128, 256, 512], &targets, Kernel::Glauber, Some(16_384)),
    ] {
        assert_eq!((fits[0].cutoff, fits[1].cutoff), (Some(true), Some(false)), "{fits:?}");
        assert!((fits[1].exponent.unwrap() - 1.5).abs() < 0.05 && fits[0].predicted == Some(1.0), "{fits:?}");
    }
}

#[test]
fn a_sweep_starts_from_the_slower_end() {
    let points = |target: Target, kernel, start| {
        let sweep = Sweep::new(&[64, 256], &[target], kernel, start, &Times::default(), 0.25).unwrap();
        sweep.solve(&mut cpu()).unwrap().points
    };
    let [easy, hard] =
        [Some(Start::Ones), None].map(|start| points(Target::theta(100.0), Kernel::Lazy, start));
    let mirrored = points(Target::theta(0.01), Kernel::Lazy, None);
    assert!(hard[1].start == 0 && hard[1].t_mix == mirrored[1].t_mix && easy[1].t_mix < hard[1].t_mix);
    // All zeros lies in the shallower of two wells, and stays there.
    let trapped = &points(Target::CurieWeiss { beta: 1.5, field: 0.05 }, Kernel::Glauber, None)[1];
    assert!(trapped.start == 0 && trapped.t_mix.is_none() && trapped.relaxation_time > Some(1e10));
}

#[test]
fn sizes_too_close_to_the_critical_point_give_no_verdict() {
    let targets = [0.99, 0.999, 1.001].map(|beta| Target::CurieWeiss { beta, field: 0.0 });
    for fit in fits(&[256, 512, 1024], &targets, Kernel::Glauber, None) {
        assert_eq!(fit.cutoff, None, "{fit:?}");
    }
}
