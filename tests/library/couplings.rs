//! Couplings bound the distance, and leave each copy's law alone.

use super::enumeration::{Enumerated, state_of};
use super::support::{CUBE_KERNELS, constant, ergm, levels, magnet, misfit, unnamed};
use crate::Simd;
use crate::chain::{ChainSpec, Segment, Starts};
use crate::engine::{Cpu, Trace};
use crate::experiment::{Couple, Coupling, Job, Part, Study, Times};
use crate::graph::Graph;
use crate::model::{Kernel, Model, Start};
use crate::state::State;
use crate::tests::support::cpu;

const PAIRS: u32 = 40_000;
const STEPS: u32 = 9;

fn couple(model: &Model, start: u32, coupling: Coupling) -> Couple {
    Couple::new(model.clone(), Start::Weight(start), coupling, &Times::default(), &[0.25]).unwrap()
}

fn pairs(model: &Model, start: u32, coupling: Coupling) -> ChainSpec {
    let job = Job::new(0, PAIRS, Part::WHOLE).unwrap();
    couple(model, start, coupling).ensembles(&job).unwrap().remove(0).spec
}

/// The counts of each copy's cell after some steps. A pair's state is two words and then its copies.
fn copies(spec: &ChainSpec, cells: usize, cell_of: impl Fn(&[u32]) -> usize) -> [Vec<f64>; 2] {
    let states =
        Trace::of(&mut Cpu::new(Simd::best(), 1).unwrap(), &Segment::whole(spec, 6, PAIRS, &[STEPS]))
            .unwrap()
            .states;
    let mut counts = [vec![0.0; cells], vec![0.0; cells]];
    for body in states.chunks(spec.state_words()).map(|state| &state[2..]) {
        counts
            .iter_mut()
            .zip(body.chunks(body.len() / 2))
            .for_each(|(counts, copy)| counts[cell_of(copy)] += 1.0);
    }
    counts
}

#[test]
fn the_exact_distance_lies_below_the_bound() {
    for (model, start, coupling) in [
        (constant(128, 0.5, Kernel::Lazy), 128, Coupling::Sites),
        (constant(128, 0.5, Kernel::Lazy), 128, Coupling::TwoStage),
        (constant(128, 3.0, Kernel::Lazy), 50, Coupling::TwoStage),
        (constant(64, 0.3, Kernel::Metropolis), 64, Coupling::Sites),
        (magnet(50, 0.7), 50, Coupling::Sites),
    ] {
        let report = couple(&model, start, coupling).measure(&mut cpu(), 4096, 7).unwrap();
        assert!(report.curve.iter().all(|point| point.tv_exact.unwrap() <= point.unmet_hi), "{model}");
        assert!(
            report.curve.is_sorted_by(|a, b| a.unmet >= b.unmet) && report.curve.last().unwrap().unmet < 0.03,
            "{model}"
        );
    }
}

#[test]
fn two_stage_pairs_meet_near_the_mixing_time_and_sites_pairs_far_later() {
    let ratio = |coupling| {
        let report =
            couple(&constant(1024, 0.5, Kernel::Lazy), 1024, coupling).measure(&mut cpu(), 2048, 8).unwrap();
        f64::from(report.mixing_times[0].t_hi.unwrap()) / f64::from(report.mixing_times[0].t_exact.unwrap())
    };
    assert!((1.0..1.2).contains(&ratio(Coupling::TwoStage)) && (1.6..2.0).contains(&ratio(Coupling::Sites)));
}

#[test]
fn each_copy_under_the_sites_coupling_has_the_right_law() {
    for kernel in CUBE_KERNELS {
        let model = levels(&[0.5, 2.0, 0.3, 1.0, 1.5], kernel);
        let chain = Enumerated::of_bits(&model);
        let [moving, stationary] = copies(&pairs(&model, 3, Coupling::Sites), 32, |copy| copy[2] as usize);
        assert!(misfit(&moving, &chain.laws(0b111).nth(STEPS as usize).unwrap()) < 4.0, "{kernel}");
        assert!(misfit(&stationary, &chain.stationary) < 4.0, "{kernel}");
        assert!(
            misfit(&moving, &chain.laws(0b111).nth(STEPS as usize - 2).unwrap()) > 4.0,
            "a wrong law must fail under {kernel}"
        );
    }
}

#[test]
fn each_copy_under_the_two_stage_coupling_has_the_right_law() {
    let model = constant(7, 0.6, Kernel::Lazy);
    let lumped = |law: &[f64]| {
        let mut cells = vec![0.0; 25];
        law.iter().enumerate().for_each(|(state, mass)| {
            cells[(5 * (state & 0b1111).count_ones() + (state >> 4).count_ones()) as usize] += mass
        });
        cells
    };
    let spec = pairs(&model, 4, Coupling::TwoStage);
    let [moving, stationary] = copies(&spec, 25, |copy| (5 * copy[0] + copy[1]) as usize);
    let chain = Enumerated::of_bits(&model);
    assert!(misfit(&moving, &lumped(&chain.laws(0b1111).nth(STEPS as usize).unwrap())) < 4.0);
    assert!(misfit(&stationary, &lumped(&chain.stationary)) < 4.0);
    assert!(
        misfit(&stationary, &lumped(&Enumerated::of_bits(&constant(7, 0.63, Kernel::Lazy)).stationary)) > 4.0
    );
}

#[test]
fn each_copy_of_a_lagged_pair_of_graphs_has_the_right_law() {
    for kernel in CUBE_KERNELS {
        let model = ergm(&unnamed(4), "edges + triangle", &[0.4, -0.9], kernel);
        let [empty, complete] = [Graph::empty(4).pack(), Graph::complete(4).pack()];
        let pair = ChainSpec {
            starts: Starts::all_at([&empty[..], &complete].concat()),
            ..model.simulator().lagged_pair(Starts::all_at(empty), 3)
        };
        let [ahead, behind] = copies(&pair, 64, |copy| state_of(&Graph::empty(4).unpack(copy)));
        let full = Enumerated::of_graphs(&model);
        assert!(misfit(&ahead, &full.laws(0).nth(STEPS as usize).unwrap()) < 4.0, "{kernel}");
        assert!(misfit(&behind, &full.laws(63).nth(STEPS as usize - 3).unwrap()) < 4.0, "{kernel}");
    }
}
