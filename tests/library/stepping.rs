//! A chain that its caller steps is the chain that an ensemble runs.

use super::spins::{glass, on_lattice};
use super::support::{constant, cpu, ergm, unnamed};
use crate::experiment::{CurveOptions, Run, Sample, Steps, Times};
use crate::model::{Chain, ChainSettings, Kernel, MarkovChain, SpinLaw, Spins, Start, State, Step};

fn models() -> [MarkovChain; 5] {
    [
        constant(40, 0.5, Kernel::Lazy).into(),
        on_lattice(&[4, 5], SpinLaw::ising(0.2), Kernel::Scan).into(),
        Spins::new(glass(9, 1.0), SpinLaw::ising(0.2), Kernel::Glauber).unwrap().into(),
        ergm(&unnamed(7), "edges + triangle", &[-1.0, 0.2], Kernel::Lazy).into(),
        ergm(&unnamed(7), "edges + triangle", &[-1.0, 0.2], Kernel::Triadic).into(),
    ]
}

fn chain(model: &MarkovChain, id: u32) -> Chain {
    Chain::new(model.clone(), &ChainSettings { start: Some(Start::Random), seed: 8, id }).unwrap()
}

#[test]
fn its_flips_lead_to_the_state_of_a_sample() {
    for model in models() {
        let sample = Sample::new(model.clone(), Some(Start::Random), Steps::Given(300), 3)
            .unwrap()
            .measure(&mut cpu(), 3, 8)
            .unwrap();
        let mut chain = chain(&model, 2);
        let mut state = chain.state();
        while chain.time() < 300 {
            if let Step::Flipped(site) = chain.step() {
                state.flip(site as usize);
                assert_eq!(chain.get(site), state.get(site as usize));
            }
        }
        assert_eq!(state, chain.state());
        match chain.graph() {
            Some(graph) => assert_eq!(graph, sample.graphs[2].1),
            None => assert_eq!(state, sample.states[2].1),
        }
    }
}

#[test]
fn its_statistics_are_the_traces_of_a_run_whose_means_are_theirs() {
    for model in models() {
        let options = CurveOptions {
            start: Some(Start::Random),
            times: Times::List(vec![0, 7, 90]),
            traces: 50,
            ..CurveOptions::default()
        };
        let report = Run::of(model.clone(), &options).unwrap().measure(&mut cpu(), 50, 8).unwrap();
        for (&id, trace) in report.traced.iter().zip(&report.traces) {
            let mut chain = chain(&model, id);
            for (t, values) in report.times().into_iter().zip(trace) {
                (chain.time()..t).for_each(|_| _ = chain.step());
                assert_eq!(&chain.statistics(), values, "{model}");
            }
        }
        for (index, statistic) in report.statistics.iter().enumerate() {
            let mean = report.traces.iter().map(|trace| trace[2][index]).sum::<f64>() / 50.0;
            assert!(report.traces.len() == 50 && (statistic.curve[2].moments.mean - mean).abs() < 1e-12);
        }
    }
}
