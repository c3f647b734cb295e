//! Curves from any start and of any statistic, against chains that are written out from their definitions.

use super::enumeration::{Enumerated, state_of};
use super::spins::{enumerated, glass, on_lattice};
use super::support::{constant, cpu, ergm, magnet, unnamed};
use crate::experiment::{
    Comparison, Couple, Coupling, CurveOptions, Exact, ExactOptions, Run, RunReport, Series, StatisticCurve,
    Sweep, Times, Weighted,
};
use crate::graph::{Graph, Interactions};
use crate::model::{Bits, Kernel, MarkovChain, SpinLaw, Spins, Start};
use std::collections::BTreeMap;

const CHAINS: u32 = 16_384;

/// A chain, the law that it starts with, and the value of each watched statistic in each state.
pub struct Truth {
    pub chain: Enumerated,
    /// None for a random start.
    pub start: Option<usize>,
    pub statistics: Vec<Vec<f64>>,
}

impl Truth {
    fn laws_at(&self, times: &[u32]) -> Vec<Vec<f64>> {
        let states = self.chain.stationary.len();
        let first = (0..states)
            .map(|state| self.start.map_or(1.0 / states as f64, |start| f64::from(state == start)));
        let laws = (0..=times[times.len() - 1]).zip(self.chain.laws_from(first.collect()));
        laws.filter(|(t, _)| times.contains(t)).map(|(_, law)| law).collect()
    }

    /// The distance from π, as far as some classes of states show it.
    fn distance<K: Ord>(&self, law: &[f64], class: impl Fn(usize) -> K) -> f64 {
        let mut excess = BTreeMap::new();
        for (state, (ours, theirs)) in law.iter().zip(&self.chain.stationary).enumerate() {
            *excess.entry(class(state)).or_insert(0.0) += ours - theirs;
        }
        excess.values().map(|excess: &f64| excess.abs()).sum::<f64>() / 2.0
    }

    /// Each statistic's mean, standard deviation and distance.
    fn of_statistics(&self, law: &[f64]) -> Vec<[f64; 3]> {
        let of = |values: &Vec<f64>| {
            let moment =
                |power| values.iter().zip(law).map(|(value, mass)| value.powi(power) * mass).sum::<f64>();
            let distance = self.distance(law, |state| (values[state] * 1e6).round() as i64);
            [moment(1), (moment(2) - moment(1).powi(2)).max(0.0).sqrt(), distance]
        };
        self.statistics.iter().map(of).collect()
    }

    /// The first way in which a measured curve contradicts it.
    pub fn fault(&self, report: &RunReport) -> Option<String> {
        let error = 1.0 / f64::from(CHAINS).sqrt();
        assert_eq!(report.statistics.len(), self.statistics.len());
        for (time, (point, law)) in report.curve.iter().zip(self.laws_at(&report.times())).enumerate() {
            let origin = self.start.unwrap_or(0);
            let mut shown = self.distance(&law, |state| (state.count_ones(), (state ^ origin).count_ones()));
            for (statistic, [mean, sd, tv]) in report.statistics.iter().zip(self.of_statistics(&law)) {
                let ours = statistic.curve[time];
                // The greatest of some hundred errors. A rare value adds a jump that the standard deviation hides.
                if (ours.moments.mean - mean).abs() > 5.0 * sd * error + 1e-3
                    || (ours.tv.unwrap() - tv).abs() > 4.0 * error
                {
                    return Some(format!("{}: {ours:?}, but {mean} and {tv}", statistic.name));
                }
                shown = shown.max(tv);
            }
            let whole = self.distance(&law, |state| state);
            let ours = point.estimate;
            if !(shown - 4.0 * error..=whole + 4.0 * error).contains(&ours.tv)
                || ours.tv_lo > whole + 1e-12
                || ours.tv_hi < whole - 1e-12
            {
                return Some(format!("{point:?}, but {shown} and {whole}"));
            }
        }
        None
    }
}

pub fn measure(chain: impl Into<MarkovChain>, options: &CurveOptions) -> RunReport {
    let report = Run::of(chain, options).unwrap().measure(&mut cpu(), CHAINS, 3).unwrap();
    assert!(report.statistics.iter().all(|statistic| statistic.stationary.is_some()));
    report
}

fn from(start: Start) -> CurveOptions {
    CurveOptions { start: Some(start), ..CurveOptions::default() }
}

fn names(names: &[&str]) -> Option<Vec<String>> {
    Some(names.iter().map(|&name| name.into()).collect())
}

fn truth_of_graphs(coefficients: [f64; 2], kernel: Kernel, start: Option<&Graph>) -> Truth {
    let pairs: Vec<_> = unnamed(6).dyads().all().collect();
    let triangles = |state: usize| {
        let has = |i, j| state >> pairs.iter().position(|&pair| pair == (i, j)).unwrap() & 1 == 1;
        pairs
            .iter()
            .map(|&(j, k)| (0..j).filter(|&i| has(i, j) && has(i, k) && has(j, k)).count())
            .sum::<usize>() as f64
    };
    Truth {
        chain: Enumerated::of_graphs(&ergm(&unnamed(6), "edges + triangle", &coefficients, kernel)),
        start: start.map(state_of),
        statistics: vec![
            (0..1_u32 << 15).map(|state| state.count_ones().into()).collect(),
            (0..1 << 15).map(triangles).collect(),
        ],
    }
}

#[test]
fn curves_of_graphs_on_six_vertices_agree_with_enumeration() {
    let two_triangles = Graph::from_edges(6, [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)]);
    for (coefficients, kernel, start, comparison) in [
        ([-1.0, 0.4], Kernel::Glauber, Some(Graph::complete(6)), Comparison::MetChains),
        ([-1.0, 0.4], Kernel::Lazy, None, Comparison::MetChains),
        ([0.3, -0.8], Kernel::Metropolis, Some(Graph::empty(6)), Comparison::BurntInChains),
        ([-1.0, 0.4], Kernel::Tnt, Some(two_triangles), Comparison::BurntInChains),
    ] {
        let chain = MarkovChain::from(ergm(&unnamed(6), "edges + triangle", &coefficients, kernel));
        let options =
            from(start.as_ref().map_or(Start::Random, |graph| chain.start_of_graph(graph).unwrap()));
        let report = measure(chain, &options);
        assert_eq!(report.compared_with, Some(comparison));
        assert_eq!(truth_of_graphs(coefficients, kernel, start.as_ref()).fault(&report), None, "{kernel}");
        if kernel == Kernel::Glauber {
            assert!(truth_of_graphs([-1.0, 0.37], kernel, start.as_ref()).fault(&report).is_some());
        }
    }
}

#[test]
fn a_monitored_term_leaves_the_chain_alone_and_is_measured_against_direct_draws() {
    let plain = ergm(&unnamed(6), "edges", &[-0.5], Kernel::Glauber);
    let monitored = plain.clone().with_monitor(&"edges + triangle".parse().unwrap()).unwrap();
    let report = measure(monitored, &from(Start::Ones));
    assert_eq!(report.compared_with, Some(Comparison::Formula));
    assert_eq!(truth_of_graphs([-0.5, 0.0], Kernel::Glauber, Some(&Graph::complete(6))).fault(&report), None);
    assert_eq!(report.histograms, measure(plain, &from(Start::Ones)).histograms);
}

/// Its energy, a weighted sum of its spins, and its ones; and the options that watch those.
fn truth_of_spins(model: &Spins, start: Option<usize>, options: CurveOptions) -> (Truth, CurveOptions) {
    let sites = model.sites() as usize;
    let weights: Vec<_> = (0..sites).map(|site| [0.5, -1.0, 0.25][site % 3]).collect();
    let spin = |state: usize, site: usize| if state >> site & 1 == 1 { 1.0 } else { -1.0 };
    let energy = |state| {
        let terms = model
            .interactions()
            .entries()
            .map(|(i, j, value)| value * spin(state, i) * if i == j { 1.0 } else { spin(state, j) });
        -terms.sum::<f64>()
    };
    let sum = |state| weights.iter().enumerate().map(|(site, weight)| weight * spin(state, site)).sum();
    let all = |value: &dyn Fn(usize) -> f64| (0..1 << sites).map(value).collect();
    let statistics = vec![all(&energy), all(&sum), all(&|state| state.count_ones().into())];
    let options = CurveOptions {
        observe: names(&["Energy", "tilt", "ones"]),
        weights: vec![Weighted { name: "tilt".into(), weights }],
        ..options
    };
    (Truth { chain: enumerated(model), start, statistics }, options)
}

fn given(sites: u32, number: usize) -> Start {
    Bits::from_fn(sites, |site| number >> site & 1 == 1).into()
}

#[test]
fn curves_of_spins_from_random_and_given_starts_agree_with_enumeration() {
    let torus = |beta, kernel| on_lattice(&[3, 4], SpinLaw::ising(beta), kernel);
    let signs = (0..10).flat_map(|i| [1, 3].map(|gap| (i, (i + gap) % 10, [1.0, -1.0, 1.0][(i + gap) % 3])));
    let frustrated =
        Spins::new(Interactions::new(10, signs).unwrap(), SpinLaw::ising(0.5), Kernel::Metropolis).unwrap();
    for (model, start, number) in [
        (torus(0.3, Kernel::Glauber), Start::Random, None),
        (torus(0.3, Kernel::Scan), given(12, 0b0010_1101_0110), Some(0b0010_1101_0110)),
        (torus(-0.2, Kernel::Lazy), Start::Checkerboard, Some(0b0101_1010_0101)),
        (frustrated.clone(), Start::Random, None),
        (frustrated, given(10, 0b11_0001_0110), Some(0b11_0001_0110)),
    ] {
        let (truth, options) = truth_of_spins(&model, number, from(start.clone()));
        let report = measure(model.clone(), &options);
        assert_eq!(truth.fault(&report), None, "{model} from {start}");
        assert_eq!(report.curve[0].estimate.mean_d.is_nan(), start == Start::Random);
    }
    let (wrong, options) = truth_of_spins(&torus(0.28, Kernel::Glauber), None, from(Start::Random));
    assert!(wrong.fault(&measure(torus(0.3, Kernel::Glauber), &options)).is_some());
}

/// From a random start the two phases fill evenly, long before the chain from all ones crosses between them.
#[test]
fn the_times_resolve_a_start_that_is_forgotten_far_sooner_than_the_worst() {
    let report = measure(on_lattice(&[3, 3], SpinLaw::ising(0.7), Kernel::Glauber), &from(Start::Random));
    let exact = Exact::of(
        report.request.setup.chain.clone(),
        &ExactOptions { curve: from(Start::Random), ..ExactOptions::default() },
    );
    let exact = exact.unwrap().solve(&mut cpu()).unwrap().mixing_times[0].t.unwrap();
    assert!(
        report.steps > 100 * exact && report.mixing_times[0].measured.t.unwrap().abs_diff(exact) <= 2,
        "{:?}",
        report.mixing_times
    );
}

#[test]
fn exact_statistics_and_the_stationary_law_are_those_of_the_definitions() {
    let model = Spins::new(glass(7, 1.0), SpinLaw::ising(0.8), Kernel::Glauber).unwrap();
    let times = [0, 3, 20];
    for (start, number) in [(Start::Random, None), (given(7, 0b101_0010), Some(0b101_0010))] {
        let (truth, curve) =
            truth_of_spins(&model, number, CurveOptions { times: Times::List(times.into()), ..from(start) });
        let exact =
            Exact::of(model.clone(), &ExactOptions { curve, stationary: true, ..ExactOptions::default() });
        let report = exact.unwrap().solve(&mut cpu()).unwrap();
        let is_close = |ours: f64, theirs: f64| (ours - theirs).abs() < 1e-6;
        for (time, law) in truth.laws_at(&times).iter().enumerate() {
            assert!(is_close(report.curve[time].tv, truth.distance(law, |state| state)));
            for (StatisticCurve { curve, name, .. }, [mean, sd, tv]) in
                report.statistics.iter().zip(truth.of_statistics(law))
            {
                let ours = curve[time];
                assert!(
                    is_close(ours.moments.mean, mean)
                        && is_close(ours.moments.sd, sd)
                        && is_close(ours.tv.unwrap(), tv),
                    "{name}"
                );
            }
        }
        assert!(
            report
                .stationary
                .unwrap()
                .iter()
                .zip(&truth.chain.stationary)
                .all(|(&ours, &theirs)| is_close(ours, theirs))
        );
    }
}

#[test]
fn the_hypercube_has_exact_measured_and_coupled_curves_from_any_start() {
    for (model, coupling) in
        [(constant(9, 0.3, Kernel::Lazy), Coupling::TwoStage), (magnet(9, 1.3), Coupling::Sites)]
    {
        for (start, number) in [(Start::Random, None), (Start::Checkerboard, Some(0b1_0101_0101))] {
            let ones = (0..1_u32 << 9).map(|state| state.count_ones().into()).collect();
            let truth = Truth { chain: Enumerated::of_bits(&model), start: number, statistics: vec![ones] };
            let report = measure(model.clone(), &from(start.clone()));
            assert_eq!(truth.fault(&report), None, "{model} from {start}");
            for (point, law) in report.curve.iter().zip(truth.laws_at(&report.times())) {
                assert!((point.tv_exact.unwrap() - truth.distance(&law, |state| state)).abs() < 1e-10);
            }
            let pairs = Couple::of(model.clone(), coupling, &from(start))
                .unwrap()
                .measure(&mut cpu(), 4096, 1)
                .unwrap();
            assert!(
                pairs.curve.iter().all(|point| point.tv_exact.unwrap() <= point.unmet_hi)
                    && pairs.mixing_times[0].t_hi.is_some()
            );
        }
    }
}

#[test]
fn watching_statistics_changes_no_chain() {
    let model = on_lattice(&[6, 6], SpinLaw::ising(0.2), Kernel::Glauber);
    let watched = CurveOptions { observe: names(&["energy", "distance"]), ..from(given(36, 0b111)) };
    assert_eq!(
        measure(model.clone(), &watched).histograms,
        measure(model, &from(Start::Weight(3))).histograms
    );
}

#[test]
fn a_measured_relaxation_time_is_within_its_error_of_the_exact_one_or_is_not_given() {
    let glassy = |beta| Spins::new(glass(10, 1.0), SpinLaw::ising(beta), Kernel::Glauber).unwrap().into();
    let models: [(MarkovChain, bool); 8] = [
        (on_lattice(&[3, 4], SpinLaw::ising(0.25), Kernel::Glauber).into(), true),
        (on_lattice(&[3, 4], SpinLaw::ising(0.25), Kernel::Scan).into(), true),
        (on_lattice(&[10], SpinLaw::HardCore { fugacity: 3.0 }, Kernel::Lazy).into(), true),
        (ergm(&unnamed(5), "edges + triangle", &[-1.5, 0.9], Kernel::Glauber).into(), true),
        // This one is only given for two seeds in three.
        (ergm(&unnamed(5), "edges + triangle", &[-1.5, 0.9], Kernel::Tnt).into(), false),
        // The slowest mode of these two is none of their statistics.
        (ergm(&unnamed(5), "edges + triangle", &[2.0, -2.5], Kernel::Glauber).into(), false),
        (ergm(&unnamed(5), "edges + kstar(2)", &[3.0, -2.0], Kernel::Glauber).into(), false),
        (glassy(1.2), false),
    ];
    for (model, is_seen) in models {
        let exact = Exact::of(model.clone(), &ExactOptions::default())
            .unwrap()
            .solve(&mut cpu())
            .unwrap()
            .relaxation_time
            .unwrap();
        // A sweep shows no exact value in place of the measured one.
        let sweep = Sweep::of(
            vec![Series { chains: vec![model.clone()], ..Series::default() }],
            &CurveOptions::default(),
        );
        let point = sweep.unwrap().measure(&mut cpu(), CHAINS, 2).unwrap().points.remove(0);
        match point.relaxation_time.zip(point.relaxation_time_se) {
            Some((time, error)) => assert!(
                (time - exact).abs() < 4.0 * error && error < 0.3 * exact,
                "{model}: {time} ± {error} for {exact}"
            ),
            None => assert!(!is_seen, "{model}"),
        }
    }
}

#[test]
fn a_sweep_of_graphs_with_a_vanishing_triangle_term_finds_the_constant_of_independent_edges() {
    let model = |vertices: usize| {
        ergm(
            &unnamed(vertices),
            "edges + triangle",
            &[-1.0, 0.5 / (vertices * vertices) as f64],
            Kernel::Glauber,
        )
        .into()
    };
    let series = Series { chains: [12, 20, 32].map(model).into(), ..Series::default() };
    let fit = Sweep::of(vec![series], &from(Start::Ones))
        .unwrap()
        .measure(&mut cpu(), CHAINS, 1)
        .unwrap()
        .fits
        .remove(0);
    // Twice the 95% interval is four standard errors.
    let interval = fit.constant_hi.unwrap() - fit.constant_lo.unwrap();
    assert!((fit.constant.unwrap() - 0.5).abs() < interval.min(0.05) && fit.cutoff == Some(true), "{fit:?}");
}
