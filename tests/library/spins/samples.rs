//! Perfect samples.

use super::super::enumeration::{Enumerated, state_of};
use super::super::support::{cpu, ergm, misfit, unnamed};
use super::{enumerated, glass, hard_core, on_lattice};
use crate::chain::Segment;
use crate::chain::layout::{PAIR_DISTANCE, copies};
use crate::engine::{Reference, Trace};
use crate::experiment::{Basis, Sample, SampleReport, Steps};
use crate::model::{Bits, Kernel, MarkovChain, SpinLaw, Spins, State};

const DRAWS: u32 = 200_000;

fn perfect(model: impl Into<MarkovChain>, any_kernel: bool, draws: u32) -> SampleReport {
    let steps = Steps::Enough { eps: 0.05, max_steps: None, any_kernel };
    let report = Sample::new(model, None, steps, draws).unwrap().measure(&mut cpu(), draws, 4).unwrap();
    assert_eq!(report.measured.unwrap().basis, Basis::Perfect);
    report
}

fn number(state: &Bits) -> usize {
    (0..state.sites() as usize).map(|site| usize::from(state.get(site)) << site).sum()
}

fn misfit_of(states: impl Iterator<Item = usize>, law: &[f64]) -> f64 {
    let mut counts = vec![0.0; law.len()];
    states.for_each(|state| counts[state] += 1.0);
    misfit(&counts, law)
}

fn square() -> Spins {
    on_lattice(&[4], hard_core(1.0), Kernel::Glauber)
}

#[test]
fn perfect_samples_have_the_enumerated_law() {
    for model in [
        square(),
        on_lattice(&[3, 3], SpinLaw::ising(0.3), Kernel::Scan),
        on_lattice(&[7], hard_core(1.5), Kernel::Lazy),
        Spins::new(glass(6, 1.0), SpinLaw::ising(0.4), Kernel::Glauber).unwrap(),
    ] {
        let report = perfect(model.clone(), false, DRAWS);
        assert!(
            misfit_of(report.states.iter().map(|(_, state)| number(state)), &enumerated(&model).stationary)
                < 4.0,
            "{model}"
        );
        assert!(
            report
                .states
                .iter()
                .zip(&report.statistics[0].values)
                .all(|((_, state), &ones)| state.ones() as f64 == ones)
        );
    }
    let graphs = ergm(&unnamed(4), "edges + triangle", &[-1.5, 1.2], Kernel::Glauber);
    let report = perfect(graphs.clone(), true, DRAWS);
    assert!(
        misfit_of(
            report.graphs.iter().map(|(_, graph)| state_of(graph)),
            &Enumerated::of_graphs(&graphs).stationary
        ) < 4.0
    );
}

#[test]
fn the_states_at_which_copies_first_meet_fail_that_test() {
    let model = square();
    let spec = model.simulator().enclosing_pair().unwrap();
    let mut met = vec![None; 5000];
    let mut states = None;
    for t in 0..400 {
        let segment =
            Segment { states: states.as_deref(), from: t, to: t + 1, ..Segment::whole(&spec, 4, 5000, &[]) };
        let pairs =
            states.insert(Trace::of(&mut Reference, &segment).unwrap().states).chunks(spec.state_words());
        for (first, pair) in met.iter_mut().zip(pairs).filter(|(_, pair)| pair[PAIR_DISTANCE] == 0) {
            first.get_or_insert_with(|| number(&model.simulator().model.sites_of(copies(pair)[0])));
        }
    }
    assert!(misfit_of(met.into_iter().map(Option::unwrap), &enumerated(&model).stationary) > 4.0);
}

/// The energies for each site are from Kaufman's formula.
#[test]
fn the_energy_on_a_torus_is_kaufmans() {
    for (side, beta, energy, draws) in [
        (8, 0.3, -0.712_467_372_7, 20_000),
        (8, 0.4, -1.222_320_643_3, 10_000),
        (8, 0.440_686_793_509_771_5, -1.491_589_107_4, 5000),
        (32, 0.3, -0.704_499_071_8, 2000),
        (32, 0.4, -1.107_291_661, 200),
    ] {
        let moments = perfect(on_lattice(&[side, side], SpinLaw::ising(beta), Kernel::Glauber), true, draws)
            .statistics[1]
            .moments;
        assert!(
            (moments.mean - energy * f64::from(side * side)).abs() < 4.0 * moments.se,
            "{side}, {beta}: {moments:?}"
        );
    }
}
