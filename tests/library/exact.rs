//! The exact solver and the proved bounds, against full matrices and published values.

use super::enumeration::Enumerated;
use super::support::{CUBE_KERNELS, constant, levels, magnet, solve};
use crate::exact::{Bounds, Worst};
use crate::experiment::{Exact, Run, Times};
use crate::model::{Kernel, MarkovChain, Model, Start, step_cap};
use crate::progress::Meter;
use crate::testing::seeded_cases;
use crate::tests::support::cpu;
use proptest::prelude::*;

fn mixing_time(model: &Model) -> u32 {
    solve(model, model.n(), &[model.horizon(model.n(), 0.1)], &[0.25]).unwrap().mixing_times[0].unwrap()
}

fn assert_distances(model: &Model, start: u32, times: &[u32], expected: &[f64]) {
    let curve = solve(model, start, times, &[]).unwrap();
    assert!(
        curve.tv.iter().zip(expected).all(|(tv, expected)| (tv - expected).abs() < 1e-8),
        "{model}: {curve:?}"
    );
    assert!(curve.dropped < 1e-9);
}

#[test]
fn mixing_times_are_the_known_ones() {
    assert_eq!(
        [8, 16, 64, 256, 1024, 4096].map(|n| mixing_time(&constant(n, 1.0, Kernel::Lazy))),
        [12, 29, 162, 825, 4009, 18879]
    );
    assert_eq!([100, 1000, 1024].map(|n| mixing_time(&constant(n, 0.5, Kernel::Lazy))), [411, 5662, 5814]);
    assert_eq!([100, 1000].map(|n| mixing_time(&magnet(n, 0.5))), [471, 7034]);
}

#[test]
fn distances_are_the_known_ones() {
    assert_distances(&constant(1000, 0.5, Kernel::Lazy), 1000, &[4605], &[0.517_314_82]);
    assert_distances(
        &constant(200, 0.3, Kernel::Lazy),
        60,
        &[300, 600, 900],
        &[0.994_795_88, 0.711_065_72, 0.316_477_54],
    );
    assert_distances(
        &constant(200, 0.3, Kernel::Lazy),
        0,
        &[300, 600, 900],
        &[0.890_832_29, 0.428_228_01, 0.165_336_14],
    );
    assert_distances(
        &constant(200, 0.3, Kernel::Metropolis),
        200,
        &[300, 600],
        &[0.924_321_84, 0.201_999_55],
    );
}

#[test]
fn the_worst_start_can_be_neither_ones_nor_zeros() {
    let worst =
        Worst::solve(&levels(&[1.0, 1.0, 0.1, 0.01], Kernel::Lazy), &[8], &[], &Meter::default()).unwrap();
    for (curve, expected) in
        worst.by_start.iter().zip([0.022_179, 0.139_476, 0.186_465, 0.211_914, 0.098_699])
    {
        assert!((curve[0] - expected).abs() < 1e-6);
    }
    assert_eq!((worst.starts[0], worst.curve.tv[0]), (3, worst.by_start[3][0]));
}

#[test]
fn under_constant_theta_the_least_likely_end_is_worst() {
    for (theta, end) in [(0.3, 40), (1.0, 40), (2.0, 0)] {
        let report = Exact::new(constant(40, theta, Kernel::Lazy), None, &Times::default(), &[0.25], false)
            .unwrap()
            .solve(&mut cpu())
            .unwrap();
        assert!(report.curve.iter().all(|point| point.worst_start == Some(end)), "θ = {theta}");
        assert_eq!(report.ones_is_worst, Some(end == 40));
    }
}

#[test]
fn the_curve_is_near_its_limit_profile() {
    let model = constant(4096, 0.5, Kernel::Lazy);
    let offsets = [-1.5, -1.0, 0.0, 1.0, 3.0];
    let times =
        offsets.map(|c| (MarkovChain::from(model.clone()).cutoff_time().unwrap() + c * 4096.0) as u32);
    for (tv, c) in solve(&model, 4096, &times, &[]).unwrap().tv.iter().zip(offsets) {
        assert!((tv - model.limit_profile(c).unwrap()).abs() < 0.003, "c = {c}");
    }
}

#[test]
fn two_wells_keep_their_mass() {
    let model = magnet(400, 1.5);
    // From the middle both wells fill; from one end the other stays empty.
    let [split, trapped] = [200, 400].map(|start| solve(&model, start, &[20_000], &[]).unwrap());
    assert!(split.tv[0] < 1e-3 && (trapped.tv[0] - 0.5).abs() < 1e-6, "{split:?} {trapped:?}");
    assert!(split.dropped < 1e-8);
}

#[test]
fn relaxation_times_are_the_known_ones() {
    let is_near = |model: Model, known: f64| (model.relaxation_time().unwrap() / known - 1.0).abs() < 1e-8;
    assert!(
        is_near(constant(1000, 0.5, Kernel::Lazy), 2000.0 / 1.5)
            && is_near(levels(&[0.5; 1000], Kernel::Lazy), 2000.0 / 1.5)
    );
    assert!(
        is_near(constant(10, 0.9999, Kernel::Metropolis), 1e4)
            && is_near(levels(&[0.9999; 10], Kernel::Metropolis), 1e4)
    );
    assert_eq!(constant(10, 1.0, Kernel::Metropolis).relaxation_time(), None);
    // The middle level of two bits has the weight 2r, and S leaves either end at the rate r/2.
    let barrier = levels(&[1e-100, 1e100], Kernel::Lazy);
    assert!(is_near(barrier, 2e100));
}

fn kernels() -> impl Strategy<Value = Kernel> {
    prop::sample::select(&CUBE_KERNELS[..])
}

fn ratios() -> impl Strategy<Value = f64> {
    (-2.5..2.5).prop_map(f64::exp)
}

proptest! {
    #![proptest_config(seeded_cases(96))]

    #[test]
    fn the_recursion_equals_the_full_matrix(
        ratios in prop::collection::vec(ratios(), 1..9),
        kernel in prop::sample::select(vec![Kernel::Lazy, Kernel::Metropolis, Kernel::Glauber, Kernel::Tnt]),
        start in 0..9u32,
    ) {
        let model = levels(&ratios, kernel);
let times = (0..60).collect::<Vec<_>>();
        let start = start % (model.n() + 1);
        let full: Vec<_> = Enumerated::of_bits(&model).distances((1 << start) - 1).take(60).collect();
        let curve = solve(&model, start, &times, &[]).unwrap();
        prop_assert!(curve.tv.iter().zip(&full).all(|(ours, full)| (ours - full).abs() < 1e-12));
        let first_within = full.iter().position(|&tv| tv <= 0.3).map(|t| t as u32);
        prop_assert_eq!(solve(&model, start, &[59], &[0.3]).unwrap().mixing_times[0], first_within);
    }

    #[test]
    fn the_relaxation_time_is_the_rate_of_the_curves_tail(ratios in prop::collection::vec(ratios(), 1..7), kernel in kernels(), is_constant: bool) {
        let model = if is_constant { constant(ratios.len() as u32, ratios[0], kernel) } else { levels(&ratios, kernel) };
        let time = model.relaxation_time().unwrap();
        // No chain is nearer than |λ|^t / 2 from its worse end, and later it falls at that rate.
        let t = (12.0 * time).ceil() as u32;
        let distance = [0, model.n()].map(|start| solve(&model, start, &[t], &[]).unwrap().tv[0]).into_iter().fold(0.0, f64::max);
        let power = (1.0 - 1.0 / time).max(0.0).powi(t as i32);
        prop_assert!((0.49 * power - 1e-12..=300.0 * power + 1e-12).contains(&distance), "{distance} {power}");
    }

    #[test]
    fn lower_bounds_lie_below_the_curve(n in 1..150u32, theta in ratios(), kernel in kernels(), share in 0.0..1.3) {
        let model = constant(n, theta, kernel);
let start = n.min((share * f64::from(n)) as u32);
        let times: Vec<_> = (0..30).map(|index| index * n.div_ceil(8)).collect();
        let curve = solve(&model, start, &times, &[]).unwrap();
        for (bounds, tv) in Bounds::at(&model, start, &times).unwrap().iter().zip(curve.tv) {
            prop_assert!(bounds.bound_moments.unwrap().max(bounds.bound_azuma.unwrap()) <= tv + 1e-9, "{bounds:?} {tv}");
        }
    }

    #[test]
    fn closed_form_moments_equal_the_full_matrix(n in 1..9u32, theta in ratios(), kernel in kernels(), start in 0..9u32, t in 0..25u32) {
        let model = constant(n, theta, kernel);
let start = start % (n + 1);
        let law = Enumerated::of_bits(&model).laws((1 << start) - 1).nth(t as usize).unwrap();
        let moment = |power| law.iter().enumerate().map(|(state, mass)| mass * f64::from(state.count_ones()).powi(power)).sum::<f64>();
        let bounds = Bounds::at(&model, start, &[t]).unwrap()[0];
        prop_assert!((bounds.mean_s.unwrap() - moment(1)).abs() < 1e-10);
        prop_assert!((bounds.var_s.unwrap() - moment(2) + moment(1).powi(2)).abs() < 1e-9);
    }

    #[test]
    fn proved_steps_suffice_from_every_start(n in 1..40u32, theta in ratios(), kernel in kernels()) {
        let model = constant(n, theta, kernel);
        prop_assert!(Worst::solve(&model, &[model.proved_steps(1e-3).unwrap()], &[], &Meter::default()).unwrap().curve.tv[0] <= 1e-3);
    }

    #[test]
    fn the_default_horizon_shows_the_whole_fall(ratios in prop::collection::vec(ratios(), 1..40), kernel in kernels(), start in 0..40u32) {
        let model = levels(&ratios, kernel);
        let run = Run::new(model.clone(), Start::Weight(start % (model.n() + 1)), &Times::default(), &[0.25]).unwrap();
        let steps = run.times().unwrap().pop().unwrap();
        let tv = solve(&model, run.setup.start_ones(), &[steps], &[]).unwrap().tv[0];
        prop_assert!(tv < 0.03 || steps == step_cap(model.n()), "{tv} after {steps}");
    }
}

#[test]
fn the_bounds_are_strong_before_the_cutoff() {
    let model = constant(10_000, 0.5, Kernel::Lazy);
    let t = MarkovChain::from(model.clone()).cutoff_time().unwrap() as u32 - 30_000;
    let bounds = Bounds::at(&model, 10_000, &[t]).unwrap()[0];
    assert!(bounds.bound_moments > Some(0.95) && bounds.bound_azuma > Some(0.99), "{bounds:?}");
    assert!((bounds.unrefreshed.unwrap() - 1e4 * (1.0 - 1.5 / 2e4_f64).powi(t as i32)).abs() < 1e-6);
}
