//! Exchange and constrained chains, against known values, against their definitions and against theory.

use super::engines::assert_all_agree;
use super::spins::glass;
use super::support::{cpu, misfit};
use crate::chain::layout::copies;
use crate::chain::{ChainSpec, Copies, FlipTable, Observable, Segment, Starts};
use crate::engine::{Reference, Trace};
use crate::exact::Enumerated;
use crate::experiment::{
    Basis, Burnin, BurninOptions, Comparison, CurveOptions, Exact, ExactOptions, ExactReport, Run, RunReport,
    Sample, Series, Steps, Sweep, SweepFit, Times,
};
use crate::graph::{Boundary, Interactions};
use crate::kernel::Pairing;
use crate::model::{Coding, Constrained, Exchange, Facilitation, MarkovChain, SpinLaw, Start, State};
use crate::testing;
use std::f64::consts::PI;

const CHAINS: u32 = 16_384;

fn urns(sites: u32) -> MarkovChain {
    Exchange::bernoulli_laplace(sites, 0.5).unwrap().into()
}

fn exclusion(sides: &[u32], boundary: Boundary, density: f64) -> MarkovChain {
    Exchange::exclusion(Interactions::lattice_with(sides, boundary).unwrap(), density).unwrap().into()
}

fn cycle(sites: u32) -> MarkovChain {
    exclusion(&[sites], Boundary::Periodic, 0.5)
}

fn segment(sites: u32) -> MarkovChain {
    exclusion(&[sites], Boundary::Free, 0.5)
}

fn asep(sites: u32, drift: f64) -> MarkovChain {
    Exchange::asep(sites, drift, 0.5).unwrap().into()
}

fn kawasaki(graph: Interactions, law: SpinLaw) -> MarkovChain {
    Exchange::kawasaki(graph, law, 0.5).unwrap().into()
}

fn east(sides: &[u32], density: f64) -> MarkovChain {
    Constrained::new(Facilitation::East, sides, density).unwrap().into()
}

fn fa(sides: &[u32], density: f64) -> MarkovChain {
    Constrained::new(Facilitation::AnyNeighbour, sides, density).unwrap().into()
}

fn at(times: &[u32]) -> CurveOptions {
    CurveOptions { times: Times::List(times.into()), ..CurveOptions::default() }
}

fn solve(chain: &MarkovChain, curve: CurveOptions) -> ExactReport {
    Exact::of(chain.clone(), &ExactOptions { curve, ..ExactOptions::default() })
        .unwrap()
        .solve(&mut cpu())
        .unwrap()
}

fn run(chain: &MarkovChain, options: &CurveOptions, chains: u32) -> RunReport {
    Run::of(chain.clone(), options).unwrap().measure(&mut cpu(), chains, 3).unwrap()
}

/// Three times with their distances, and the mixing times for 0.25 and 0.05. They were enumerated apart from this program.
type Known = (MarkovChain, [u32; 3], [f64; 3], [u32; 2]);

fn known() -> [Known; 7] {
    let torus = kawasaki(Interactions::lattice(&[4, 4]).unwrap(), SpinLaw::ising(0.3));
    [
        (urns(12), [5, 10, 20], [0.531_825, 0.214_767, 0.031_818], [10, 18]),
        (cycle(12), [20, 50, 100], [0.764_155, 0.396_827, 0.127_722], [71, 142]),
        (segment(12), [20, 50, 100], [0.947_461, 0.831_464, 0.634_407], [254, 513]),
        (torus, [20, 50, 100], [0.944_934, 0.886_187, 0.762_480], [360, 680]),
        (asep(12, 0.8), [200, 400, 600], [0.827_947, 0.074_144, 0.001_472], [326, 422]),
        (east(&[10], 0.5), [100, 300, 600], [0.897_968, 0.515_364, 0.145_137], [479, 830]),
        (fa(&[10], 0.5), [50, 100, 200], [0.798_194, 0.496_898, 0.132_464], [155, 268]),
    ]
}

#[test]
fn exact_curves_have_the_known_values() {
    for (chain, times, distances, mixing_times) in known() {
        for (point, distance) in solve(&chain, at(&times)).curve.iter().zip(distances) {
            assert!((point.tv - distance).abs() < 1e-6, "{chain}: {point:?}");
        }
        let open = solve(&chain, CurveOptions { eps: Some(vec![0.25, 0.05]), ..CurveOptions::default() });
        assert_eq!([0, 1].map(|index| open.mixing_times[index].t.unwrap()), mixing_times, "{chain}");
    }
}

/// Whether the band holds some distances. A witness shows only a part of them, and all but a twentieth in these chains.
fn holds(report: &RunReport, distances: [f64; 3]) -> bool {
    report.curve.iter().map(|point| point.estimate).zip(distances).all(|(point, distance)| {
        let is_near = (distance - 0.05 - report.noise..distance + report.noise).contains(&point.tv);
        is_near && point.tv_lo <= distance && (point.tv_hi.is_nan() || point.tv_hi >= distance)
    })
}

#[test]
fn measured_curves_hold_the_known_values_and_have_an_upper_edge_where_a_coupling_meets() {
    let mut edges = Vec::new();
    for (chain, times, distances, mixing_times) in known() {
        let report = run(&chain, &at(&times), CHAINS);
        assert!(holds(&report, distances), "{chain}: {:?}", report.curve);
        edges.push((report.compared_with.unwrap(), !report.curve[0].estimate.tv_hi.is_nan()));
        let open =
            run(&chain, &CurveOptions { eps: Some(vec![0.25, 0.05]), ..CurveOptions::default() }, CHAINS);
        for (time, truth) in open.mixing_times.iter().map(|time| time.measured).zip(mixing_times) {
            assert!(
                time.t.is_some() && time.t_lo <= Some(truth) && time.t_hi.is_none_or(|most| most >= truth),
                "{chain}: {time:?}"
            );
        }
    }
    let [formula, direct, burnt_in] =
        [Comparison::Formula, Comparison::DirectDraws, Comparison::BurntInChains];
    assert_eq!(
        edges,
        [
            (formula, true),
            (direct, false),
            (direct, true),
            (burnt_in, false),
            (direct, true),
            (direct, true),
            (direct, true)
        ]
    );
}

#[test]
fn a_chain_with_another_drift_or_density_fails_that_test() {
    let [.., of_asep, of_east, _] = known();
    for (wrong, (_, times, distances, _)) in [(asep(12, 0.78), of_asep), (east(&[10], 0.52), of_east)] {
        assert!(!holds(&run(&wrong, &at(&times), CHAINS), distances), "{wrong}");
    }
}

/// One of each kind of step, and of each way to couple it.
fn small_chains() -> Vec<MarkovChain> {
    let bits = SpinLaw::Ising { beta: 0.8, field: 0.0, coding: Coding::ZeroOne };
    vec![
        urns(7),
        cycle(7),
        segment(7),
        segment(8),
        exclusion(&[4], Boundary::Free, 0.25),
        exclusion(&[2, 4], Boundary::Free, 0.3),
        asep(8, 0.3),
        asep(6, 0.5),
        kawasaki(glass(7, 0.8), bits),
        east(&[6], 0.7),
        east(&[2, 3], 0.4),
        fa(&[6], 0.6),
        fa(&[3, 3], 0.7),
    ]
}

fn misfit_of(chain: &MarkovChain, states: impl Iterator<Item = Vec<u32>>, law: &[f64]) -> f64 {
    let mut counts = vec![0.0; law.len()];
    states.for_each(|state| counts[FlipTable::number_of(&chain.simulator.model.sites_of(&state))] += 1.0);
    misfit(&counts, law)
}

fn law_after(chain: &MarkovChain, start: &[u32], steps: u32) -> Vec<f64> {
    let mut last = Vec::new();
    let start = FlipTable::number_of(&chain.simulator.model.sites_of(start));
    let keep = |t, law: &[f64]| {
        last = law.to_vec();
        Ok(t < steps)
    };
    Enumerated::new(&chain.simulator).follow(Some(start), keep).unwrap();
    last
}

fn last_states(spec: &ChainSpec, chains: u32, steps: u32) -> Vec<u32> {
    Trace::of(&mut Reference, &Segment::whole(spec, 5, chains, &[steps])).unwrap().states
}

#[test]
fn each_copy_of_a_pair_keeps_the_law_of_the_chain() {
    for chain in small_chains() {
        let [first, second] = [chain.family.default_start(), chain.family.least_start()]
            .map(|start| chain.state_of(&start).unwrap());
        let probes = chain.simulator.model.probes();
        let second = chain.family.fixed_ones().map_or(second, |_| probes[probes.len() - 1].1.clone());
        let starts = Starts::all_at([first.clone(), second.clone()].concat());
        let spec = chain.simulator.spec(Copies::Pair(Pairing::default()), starts, Observable::PairDistance);
        let pairs = last_states(&spec, CHAINS, 25);
        for (copy, start) in [first, second].iter().enumerate() {
            let states = || pairs.chunks(spec.state_words()).map(|pair| copies(pair)[copy].to_vec());
            assert!(misfit_of(&chain, states(), &law_after(&chain, start, 25)) < 4.0, "{chain}");
            assert!(misfit_of(&chain, states(), &law_after(&chain, start, 1)) > 4.0, "{chain}");
        }
    }
}

#[test]
fn draws_have_the_enumerated_law_with_a_chain_or_without() {
    for chain in small_chains() {
        let stationary = Enumerated::new(&chain.simulator).stationary;
        let has_exact_draws =
            [chain.stationary_starts().is_some(), chain.simulator.enclosing_pair().is_some()];
        for (any_kernel, _) in
            [true, false].into_iter().zip(has_exact_draws).filter(|&(_, has_them)| has_them)
        {
            let steps = Steps::Enough { eps: 0.05, max_steps: None, any_kernel };
            let report = Sample::new(chain.clone(), None, steps, 40_000)
                .unwrap()
                .measure(&mut cpu(), 40_000, 2)
                .unwrap();
            assert_eq!(
                (report.measured.unwrap().basis, report.steps == 0),
                (Basis::Perfect, any_kernel),
                "{chain}"
            );
            let states = report.states.iter().map(|(_, state)| chain.simulator.model.with_sites(state));
            assert!(misfit_of(&chain, states, &stationary) < 4.0, "{chain}");
        }
    }
}

#[test]
fn a_burn_in_is_true_and_is_proved_only_where_a_pair_encloses_every_start() {
    for (seed, chain) in (0..).zip(small_chains()) {
        let report = Burnin::new(chain.clone(), &BurninOptions::default())
            .unwrap()
            .measure(&mut cpu(), 4096, seed)
            .unwrap();
        let curve = at(&[report.burnin.unwrap_or_else(|| panic!("{chain}: {report}"))]);
        let exact = Exact::of(
            chain.clone(),
            &ExactOptions { curve, worst: report.is_proved, ..ExactOptions::default() },
        );
        assert!(exact.unwrap().solve(&mut cpu()).unwrap().curve[0].tv <= 0.05, "{chain}: {report}");
        assert!(!report.is_proved || chain.pairs_enclose_every_start(), "{chain}");
    }
}

#[test]
fn draws_that_are_thinned_have_forgotten_where_the_ones_lie() {
    let report =
        Burnin::new(cycle(24), &BurninOptions::default()).unwrap().measure(&mut cpu(), 4096, 1).unwrap();
    // The slowest mode has the correlation 0.1 after 2.3 relaxation times, and is most of the distance from the start.
    assert!(
        f64::from(report.thinning.unwrap()) > 1.8 * cycle(24).relaxation_time().unwrap(),
        "{:?}",
        report.thinning
    );
}

#[test]
fn a_short_curve_of_a_very_slow_chain_needs_no_time_scale() {
    let report = run(&east(&[30], 0.99), &CurveOptions { eps: Some(vec![0.05]), ..at(&[100]) }, 4096);
    let point = report.curve[0].estimate;
    assert!(
        point.tv_lo > 0.05 && point.tv_hi >= 1.0 && report.verdict == crate::experiment::Verdict::Unknown,
        "{point:?}"
    );
}

#[test]
fn the_formulas_for_the_relaxation_time_agree_with_enumeration() {
    let others = [
        exclusion(&[3], Boundary::Free, 0.3),
        exclusion(&[2, 2], Boundary::Free, 0.5),
        exclusion(&[3, 4], Boundary::Periodic, 0.4),
    ];
    for chain in small_chains().into_iter().chain(others) {
        let Some(time) = chain.relaxation_time() else { continue };
        let solved = Enumerated::new(&chain.simulator)
            .into_relaxation_time(4096, &Default::default())
            .unwrap()
            .unwrap();
        assert!((solved / time - 1.0).abs() < 1e-6, "{chain}: {solved} for {time}");
    }
}

#[test]
fn engines_agree_on_every_exchange_and_constraint() {
    let mut gpu = testing::gpu();
    let large = [
        urns(50_001),
        cycle(100_000),
        segment(64),
        asep(200_000, 0.6),
        east(&[1 << 20], 0.3),
        east(&[3, 4, 5], 0.5),
    ];
    let lattices = [
        kawasaki(Interactions::lattice(&[3, 4, 5]).unwrap(), SpinLaw::ising(-0.3)),
        fa(&[4, 4, 4], 0.8),
        fa(&[2, 3, 2, 3], 0.5),
        kawasaki(Interactions::lattice(&[300, 300]).unwrap(), SpinLaw::ising(0.2)),
    ];
    for (index, chain) in small_chains().into_iter().chain(large).chain(lattices).enumerate() {
        let (simulator, start) = (&chain.simulator, chain.family.default_start());
        // From a random start, a large system moves at once.
        let random = chain.starts(&Start::Random).unwrap();
        let mut specs = vec![
            chain.plain_chains(chain.ones_of(&start).unwrap()).unwrap(),
            simulator.single(random.clone(), None),
        ];
        specs.extend([simulator.lagged_pair(random, 100)].into_iter().chain(chain.bounding_pairs(&start)));
        let steps = if chain.sites() > 1000 { 200_000 } else { 1500 };
        for (kind, spec) in specs.iter().enumerate() {
            // Compiling a shader is slow, so the GPU takes the cases in turn.
            let gpu = if (index + kind) % 5 == 0 && chain.sites() < 1000 { &mut gpu } else { &mut None };
            assert_all_agree(
                gpu,
                &Segment::whole(spec, 9, 2, &[0, 1, 77, steps]),
                &format!("{chain}, case {kind}"),
            );
        }
    }
}

#[test]
fn chains_in_lanes_agree_with_the_reference_engine() {
    let exclusions = [3, 33, 64, 65, 255].map(segment).into_iter().chain([4, 62, 64, 100, 256].map(cycle));
    let others = [2, 64, 100, 256]
        .into_iter()
        .flat_map(|sites| [asep(sites, 0.7), east(&[sites], 0.3), fa(&[sites], 0.6)]);
    for chain in exclusions.chain(others) {
        let random = chain.starts(&Start::Random).unwrap();
        let pairs = [chain.simulator.lagged_pair(random.clone(), 99)]
            .into_iter()
            .chain(chain.bounding_pairs(&Start::Random));
        // In the many steps of a long row, a few moves need the low words of their uniforms.
        let single =
            (chain.simulator.single(random, None), if chain.sites() == 256 { 300_000 } else { 3001 });
        for (spec, steps) in pairs.map(|pairs| (pairs, 3001)).chain([single]) {
            assert_all_agree(
                &mut None,
                &Segment::whole(&spec, 9, 64, &[0, 1, 78, steps]),
                &chain.to_string(),
            );
        }
    }
}

/// The greatest gap between a measured curve and its limit.
fn gap_to_profile(chain: &MarkovChain, chains: u32) -> f64 {
    let report = run(chain, &CurveOptions::default(), chains);
    let offset = |t: u32| (f64::from(t) - chain.cutoff_time().unwrap()) / chain.growth().window;
    let limit = |t| chain.limit_profile(&chain.family.default_start(), offset(t)).unwrap();
    report.curve.iter().map(|point| (point.estimate.tv - limit(point.estimate.t)).abs()).fold(0.0, f64::max)
}

#[test]
fn the_limit_profiles_are_those_of_theory() {
    for (chain, gap) in [
        (cycle(128), (2.0 - 2.0 * (2.0 * PI / 128.0).cos()) / 128.0),
        (segment(128), (2.0 - 2.0 * (PI / 128.0).cos()) / 127.0),
    ] {
        for offset in [-0.02, 0.0, 0.05] {
            let t = chain.cutoff_time().unwrap() + offset * chain.growth().window;
            let limit = chain.limit_profile(&Start::Weight(64), offset).unwrap();
            assert!((limit - libm::erf(128_f64.sqrt() * (-gap * t).exp() / PI)).abs() < 1e-3, "{chain}");
        }
    }
    let urns = urns(2048);
    let exact = solve(&urns, at(&[urns.cutoff_time().unwrap().round() as u32])).curve[0].tv;
    assert!(
        (exact - 0.3822).abs() < 1e-4
            && (urns.limit_profile(&Start::Weight(1024), 0.0).unwrap() - 0.3829).abs() < 1e-4,
        "{exact}"
    );
}

#[test]
fn measured_curves_follow_their_profiles() {
    for chain in [urns(2048), cycle(64)] {
        assert!(gap_to_profile(&chain, 2 * CHAINS) < 0.03, "{chain}");
    }
}

#[test]
#[ignore = "it takes minutes"]
fn measured_curves_follow_their_profiles_on_128_sites() {
    for chain in [cycle(128), segment(128)] {
        assert!(gap_to_profile(&chain, 2 * CHAINS) < 0.03, "{chain}");
    }
}

fn swept(sizes: &[u32], chain: impl Fn(u32) -> MarkovChain) -> SweepFit {
    let series = Series { chains: sizes.iter().map(|&sites| chain(sites)).collect(), ..Series::default() };
    Sweep::of(vec![series], &CurveOptions::default())
        .unwrap()
        .measure(&mut cpu(), CHAINS / 2, 1)
        .unwrap()
        .fits
        .remove(0)
}

#[test]
fn sweeps_find_the_constants_and_cutoff_each_on_its_own_scale() {
    let fits = [
        (swept(&[64, 256, 1024], urns), Some(0.25)),
        (swept(&[12, 20, 32, 52], cycle), Some(1.0 / (8.0 * PI * PI))),
        (swept(&[8, 12, 20, 32], segment), Some(1.0 / (2.0 * PI * PI))),
        (swept(&[16, 32, 64], |sites| asep(sites, 0.8)), None),
        (swept(&[12, 24, 48], |sites| east(&[sites], 0.5)), None),
    ];
    for (fit, constant) in fits {
        assert!(
            constant.is_none_or(|constant| (fit.constant.unwrap() / constant - 1.0).abs() < 0.1),
            "{fit:?}"
        );
        assert!(constant.is_some() || fit.cutoff == Some(true), "{fit:?}");
    }
}

#[test]
fn one_particle_has_no_cutoff() {
    let graph = |sites| Interactions::lattice(&[sites]).unwrap();
    let chains = [12, 16, 24].map(|sites| Exchange::exclusion(graph(sites), 0.06).unwrap().into()).into();
    let sweep = Sweep::of(vec![Series { chains, ..Series::default() }], &CurveOptions::default()).unwrap();
    assert_ne!(sweep.measure(&mut cpu(), CHAINS, 1).unwrap().fits[0].cutoff, Some(true));
}

#[test]
fn a_single_chain_keeps_its_ones_and_tells_its_exchanges() {
    let mut chain = crate::model::Chain::new(cycle(10), &Default::default()).unwrap();
    let mut state = chain.state();
    for _ in 0..200 {
        if let crate::model::Step::Swapped(sites) = chain.step() {
            sites.into_iter().for_each(|site| state.flip(site as usize));
        }
    }
    assert!(state == chain.state() && state.ones() == 5 && state != state.with_ones(5));
}
