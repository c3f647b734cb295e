//! The checkerboard kernel, against enumeration and Kaufman's energies.

use super::super::engines::assert_all_agree;
use super::super::random_models::fault;
use super::super::solved::Solvable;
use super::super::support::{cpu, misfit};
use super::{enumerated, hard_core, on_lattice, spin_weight};
use crate::chain::layout::BODY;
use crate::chain::{Copies, Observable, Segment, Starts};
use crate::engine::{Cpu, Trace};
use crate::experiment::sample::perfect;
use crate::experiment::{Burnin, BurninOptions, CurveOptions, Exact, ExactOptions, Run, Settings, Times};
use crate::graph::{Boundary, Interactions};
use crate::kernel::checkerboard::{first_place, has_one, threshold};
use crate::model::{
    Bits, Chain, ChainSettings, Coding, Family, Fixed, FlipModel, Kernel, MarkovChain, SpinLaw, Spins, Start,
    State, Step,
};
use crate::rng::ChainRng;
use crate::simd::Simd;
use crate::testing;

const CHAINS: u32 = 200_000;
const BINARY: SpinLaw = SpinLaw::Ising { beta: 0.7, field: -0.6, coding: Coding::ZeroOne };

fn in_field(beta: f64, field: f64) -> SpinLaw {
    SpinLaw::Ising { beta, field, coding: Coding::PlusMinus }
}

fn swept(sides: &[u32], boundary: Boundary, law: SpinLaw) -> Spins {
    Spins::new(Interactions::lattice_with(sides, boundary).unwrap(), law, Kernel::Checkerboard).unwrap()
}

/// Couplings of both signs between the multiples of three and the other sites, and fields.
fn bipartite_glass(sites: usize, beta: f64, seed: u64) -> Spins {
    let mut values = ChainRng::new(seed, 0).start_uniforms().map(|word| word as i64 as f64 / i64::MAX as f64);
    let pairs = (0..sites).flat_map(|j| (0..=j).map(move |i| (i, j)));
    let entries = pairs
        .filter(|&(i, j)| i == j || (i % 3 == 0) != (j % 3 == 0))
        .map(|(i, j)| (i, j, values.next().unwrap()));
    Spins::new(Interactions::new(sites, entries).unwrap(), SpinLaw::ising(beta), Kernel::Checkerboard)
        .unwrap()
}

/// Whether a site of a lattice has an even sum of coordinates.
fn is_even(sides: &[u32], site: usize) -> bool {
    let (_, sum) =
        sides.iter().rev().fold((site as u32, 0), |(rest, sum), side| (rest / side, sum + rest % side));
    sum % 2 == 0
}

/// How often each state comes up after some sweeps from all zeros.
fn counts(model: &Spins, sweeps: u32) -> Vec<f64> {
    let simulator = model.simulator();
    let spec = simulator.spec(
        Copies::Single,
        Starts::all_at(simulator.model.with_ones(0)),
        Observable::Sites(model.sites()),
    );
    let times = [sweeps];
    let trace = Trace::of(&mut Cpu::new(Simd::best(), 2).unwrap(), &Segment::whole(&spec, 5, CHAINS, &times))
        .unwrap();
    let mut counts = vec![0.0; 1 << model.sites()];
    trace.observations[0].iter().for_each(|&state| counts[state as usize] += 1.0);
    counts
}

#[test]
fn whole_states_have_the_enumerated_law_after_each_sweep() {
    for (sides, boundary, law) in [
        (&[8][..], Boundary::Periodic, in_field(0.4, 0.1)),
        (&[3, 3], Boundary::Free, in_field(-0.3, 0.2)),
        (&[2, 4], Boundary::Plus, in_field(0.3, -0.4)),
        (&[2, 2, 2], Boundary::Free, SpinLaw::ising(0.35)),
        (&[2, 3], Boundary::Plus, BINARY),
        (&[3, 4], Boundary::Free, hard_core(1.5)),
    ] {
        let model = swept(sides, boundary, law);
        let laws = enumerated(&model).laws_of_sweeps(0, |site| is_even(sides, site), 3);
        for sweeps in [1, 3] {
            assert!(
                misfit(&counts(&model, sweeps), &laws[sweeps as usize]) < 4.0,
                "{model}, {sweeps} sweeps"
            );
        }
        let in_other_order = enumerated(&model).laws_of_sweeps(0, |site| !is_even(sides, site), 1);
        assert!(misfit(&counts(&model, 1), &in_other_order[1]) > 4.0, "{model}");
    }
    let glass = bipartite_glass(7, 0.6, 1);
    assert!(
        misfit(&counts(&glass, 2), &enumerated(&glass).laws_of_sweeps(0, |site| site % 3 == 0, 2)[2]) < 4.0
    );
}

/// The Ising torus from all zeros, written from the definition. The k-th bit of each uniform comes from the plane `plane_of(k)`.
fn by_planes(side: usize, beta: f64, sweeps: u32, chain: u32, plane_of: fn(u32) -> u32) -> Vec<bool> {
    let rng = ChainRng::new(5, chain);
    let thresholds = [0, 1, 2, 3, 4].map(|ones| threshold(Fixed::from_nats(2.0 * beta).0 * (2 * ones - 4)));
    let mut state = vec![false; side * side];
    for (t, colour) in (0..sweeps).flat_map(|t| [(t, 0), (t, 1)]) {
        for site in (0..side * side).filter(|site| (site / side + site % side) % 2 == colour as usize) {
            let (row, column, rank) = (site / side, site % side, site as u32 / 2);
            let around = [(1, 0), (side - 1, 0), (0, 1), (0, side - 1)];
            let ones = around
                .iter()
                .filter(|(down, right)| state[(row + down) % side * side + (column + right) % side])
                .count();
            let bit = |plane: u32| {
                rng.planes(t, first_place(colour, rank / 32) + plane / 4)[plane as usize % 4] >> (rank % 32)
                    & 1
                    == 1
            };
            let differing = (0..64).find(|&k| bit(plane_of(k)) != has_one(thresholds[ones], k));
            state[site] = differing.is_some_and(|k| has_one(thresholds[ones], k));
        }
    }
    state
}

/// A sampler that reads its second plane again in place of its third.
fn with_wrong_plane(plane: u32) -> u32 {
    if plane == 2 { 1 } else { plane }
}

#[test]
fn the_engines_read_the_planes_as_documented() {
    let spec = on_lattice(&[12, 12], SpinLaw::ising(0.3), Kernel::Checkerboard).counted_from(0).unwrap();
    let trace =
        Trace::of(&mut Cpu::new(Simd::best(), 1).unwrap(), &Segment::whole(&spec, 5, 20, &[6])).unwrap();
    for (chain, state) in (0..).zip(trace.states.chunks(spec.state_words())) {
        let expected = by_planes(12, 0.3, 6, chain, |plane| plane);
        assert_eq!(
            state[BODY + crate::state::counted::BITS..],
            *Bits::from_fn(144, |site| expected[site]).words()
        );
    }
}

#[test]
fn a_wrong_plane_fails_enumeration() {
    let model = on_lattice(&[4, 4], SpinLaw::ising(0.3), Kernel::Checkerboard);
    let law = &enumerated(&model).laws_of_sweeps(0, |site| is_even(&[4, 4], site), 1)[1];
    assert!(misfit(&counts(&model, 1), law) < 4.0);
    let mut wrong = vec![0.0; law.len()];
    for chain in 0..CHAINS {
        let state = by_planes(4, 0.3, 1, chain, with_wrong_plane);
        wrong[(0..16).map(|site| usize::from(state[site]) << site).sum::<usize>()] += 1.0;
    }
    assert!(misfit(&wrong, law) > 4.0);
}

/// [`super::samples`] holds the kernel itself to these energies.
#[test]
fn a_wrong_plane_fails_kaufmans_energy() {
    let errors = |plane_of| {
        let energy = |chain| {
            let state = by_planes(8, 0.3, 40, chain, plane_of);
            let product = |site: usize, other: usize| if state[site] == state[other] { -1.0 } else { 1.0 };
            (0..64)
                .map(|site| product(site, (site + 8) % 64) + product(site, site / 8 * 8 + (site + 1) % 8))
                .sum()
        };
        let moments = crate::estimate::Moments::of(&(0..2000).map(energy).collect::<Vec<f64>>());
        (moments.mean + 0.712_467_372_7 * 64.0).abs() / moments.se
    };
    assert!(errors(|plane| plane) < 4.0 && errors(with_wrong_plane) > 4.0);
}

#[test]
fn the_four_by_four_torus_has_its_known_curve() {
    let model = on_lattice(&[4, 4], SpinLaw::ising(0.3), Kernel::Checkerboard);
    let options = CurveOptions { times: Times::List(vec![1, 2, 4, 8]), ..CurveOptions::default() };
    let settings = Settings { seed: Some(1), ..Settings::default() };
    let exact = Exact::of(model.clone(), &ExactOptions { curve: options.clone(), ..ExactOptions::default() })
        .unwrap()
        .answer(&settings)
        .unwrap();
    let run = Run::of(model, &options).unwrap().answer(&settings).unwrap();
    for (time, known) in [0.662_176, 0.484_502, 0.303_024, 0.123_707].into_iter().enumerate() {
        assert!((exact.curve[time].tv - known).abs() < 1e-6, "{:?}", exact.curve[time]);
        let estimate = run.curve[time].estimate;
        assert!(
            estimate.tv_lo <= known && known <= estimate.tv_hi && estimate.tv_lo > known - 0.06,
            "{estimate:?}"
        );
    }
}

#[test]
fn engines_agree_on_every_shape() {
    let mut gpu = testing::gpu();
    let (periodic, free, plus) = (Boundary::Periodic, Boundary::Free, Boundary::Plus);
    let models = [
        swept(&[4], periodic, SpinLaw::ising(0.5)),
        swept(&[130], periodic, hard_core(2.0)),
        swept(&[97], free, in_field(0.6, -0.1)),
        swept(&[2], plus, SpinLaw::ising(-0.2)),
        swept(&[6, 10], periodic, in_field(-0.3, 0.4)),
        swept(&[4, 128], periodic, SpinLaw::ising(0.3)),
        swept(&[70, 66], periodic, BINARY),
        swept(&[9, 13], free, SpinLaw::ising(0.3)),
        swept(&[10, 7], plus, in_field(0.4, -0.3)),
        swept(&[33, 2], free, hard_core(1.0)),
        swept(&[4, 6, 8], periodic, SpinLaw::ising(0.2)),
        swept(&[5, 4, 7], free, in_field(-0.2, 0.1)),
        swept(&[3, 5, 6], plus, BINARY),
        swept(&[3, 64], free, SpinLaw::ising(0.3)),
        swept(&[2, 3, 128], plus, SpinLaw::ising(-0.2)),
        swept(&[4, 4, 192], periodic, hard_core(0.5)),
        swept(&[4, 4, 4, 4], periodic, SpinLaw::ising(0.1)),
        bipartite_glass(100, 0.1, 2),
    ];
    for (index, model) in models.into_iter().enumerate() {
        let simulator = model.simulator();
        let start = simulator.initial(&Start::Weight(1)).unwrap();
        let specs = [
            model.counted_from(model.sites() / 3).unwrap(),
            simulator.enclosing_pair().unwrap(),
            simulator.single(Starts::all_at(start.clone()), Some(&start)),
            perfect::pairs(&simulator).unwrap(),
            simulator.lagged_pair(Starts::all_at(start), 3),
        ];
        for (kind, spec) in specs.iter().enumerate() {
            // Compiling a shader is slow, so the GPU takes the cases in turn.
            let gpu = if kind == index % 4 { &mut gpu } else { &mut None };
            assert_all_agree(
                gpu,
                &Segment::whole(spec, 9, 37, &[0, 1, 2, 11]),
                &format!("{model}, case {kind}"),
            );
        }
    }
}

#[test]
fn a_burn_in_in_sweeps_is_true_and_near_the_mixing_time() {
    let lattices = [
        swept(&[8], Boundary::Periodic, SpinLaw::ising(0.9)),
        swept(&[2, 4], Boundary::Plus, in_field(0.6, -0.8)),
        swept(&[3, 3], Boundary::Free, hard_core(4.0)),
    ];
    let glasses = (0..12).map(|seed| bipartite_glass(8, 0.2 + 0.15 * seed as f64, seed));
    for (seed, model) in (0..).zip(lattices.into_iter().chain(glasses)) {
        let solved = Solvable::small(model.clone(), spin_weight(&model)).solve(256).unwrap();
        let report = Burnin::new(model.clone(), &BurninOptions::default())
            .unwrap()
            .measure(&mut cpu(), 4096, seed)
            .unwrap();
        assert_eq!(fault(&report, &solved), None, "{model}, seed {seed}: {report}");
    }
}

#[test]
fn a_model_without_two_colours_is_refused_by_its_cause() {
    let cause = |interactions| {
        Spins::new(interactions, SpinLaw::ising(0.1), Kernel::Checkerboard).unwrap_err().to_string()
    };
    assert!(cause(Interactions::lattice(&[4, 5]).unwrap()).contains("a periodic side of 5"));
    assert!(
        cause(Interactions::new(3, [(0, 1, 1.0), (1, 2, 1.0), (0, 2, 1.0)]).unwrap())
            .contains("cycle of odd length")
    );
}

/// Two sites that repel each other.
struct Dimer(Option<Bits>);

impl FlipModel for Dimer {
    type State = Bits;

    fn empty(&self) -> Bits {
        Bits::zeros(2)
    }

    fn log_odds(&self, state: &Bits, site: usize) -> Fixed {
        Fixed::from_nats(if state.get(1 - site) { -100.0 } else { 100.0 })
    }

    fn statistic_names(&self) -> Vec<String> {
        vec!["ones".into()]
    }

    fn statistics(&self, state: &Bits, values: &mut [f64]) {
        values[0] = state.ones() as f64;
    }

    fn first_colour(&self) -> Option<&Bits> {
        self.0.as_ref()
    }
}

#[test]
fn an_own_model_is_swept_in_the_order_of_its_colours() {
    assert!(MarkovChain::new(Dimer(None), Kernel::Checkerboard).is_err());
    let second_site = Bits::from_fn(2, |site| site == 1);
    let model = MarkovChain::new(Dimer(Some(second_site.clone())), Kernel::Checkerboard).unwrap();
    let mut chain = Chain::new(model, &ChainSettings::default()).unwrap();
    assert_eq!((chain.step(), chain.state()), (Step::Swept, second_site));
}
