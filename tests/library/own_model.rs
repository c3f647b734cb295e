//! A model from outside the library, through the public API alone.

#[path = "../../examples/own_model.rs"]
#[expect(dead_code, reason = "its main is for the example")]
mod example;

use super::enumeration::Enumerated;
use super::starts_and_statistics::{Truth, measure};
use super::support::{GRAPH_KERNELS, misfit};
use example::{FIELD, REPULSION, Ring, SITES};
use flipmix::ensemble::{Backend, Execution, Runner};
use flipmix::experiment::{Burnin, BurninOptions, CurveOptions, Sample, Settings, Steps};
use flipmix::model::{Bits, Fixed, FlipModel, Kernel, MarkovChain, Start, State};

fn pairs(state: usize) -> f64 {
    let turned = state >> 1 | (state & 1) << (SITES - 1);
    (state & turned).count_ones().into()
}

fn log_weight(state: usize) -> f64 {
    FIELD * f64::from(state.count_ones()) - REPULSION * pairs(state)
}

#[test]
fn the_examples_curves_and_samples_agree_with_enumeration() {
    let ring = MarkovChain::new(Ring, Kernel::Glauber).unwrap();
    let statistics = vec![
        (0..1_u32 << SITES).map(|state| state.count_ones().into()).collect(),
        (0..1 << SITES).map(pairs).collect(),
    ];
    let truth =
        Truth { chain: Enumerated::new(SITES, Kernel::Glauber, log_weight), start: Some(0x555), statistics };
    let options = CurveOptions { start: Some(Start::Checkerboard), ..CurveOptions::default() };
    assert_eq!(truth.fault(&measure(ring.clone(), &options)), None);

    let misfit_after = |steps| {
        let settings = Settings { chains: Some(100_000), seed: Some(1), ..Settings::default() };
        let mut counts = vec![0.0; 1 << SITES];
        for (_, state) in
            Sample::new(ring.clone(), None, steps, 100_000).unwrap().answer(&settings).unwrap().states
        {
            counts[state.pack()[0] as usize] += 1.0;
        }
        misfit(&counts, &truth.chain.stationary)
    };
    assert!(misfit_after(Steps::Enough { eps: 0.05, max_steps: None, any_kernel: true }) < 4.0);
    assert!(misfit_after(Steps::Given(20)) > 4.0);
}

#[test]
fn the_examples_burnin_agrees_with_enumeration() {
    for kernel in GRAPH_KERNELS {
        let burnin = example::burnin(kernel).unwrap().burnin.unwrap() as usize;
        let chain = Enumerated::new(SITES, kernel, log_weight);
        let mixing_time = chain.distances(0).position(|tv| tv <= 0.05).unwrap();
        assert!((mixing_time..=4 * mixing_time).contains(&burnin), "{kernel}: {burnin} for {mixing_time}");
    }
}

/// Independent bits with these log odds.
struct Coins(f64);

impl FlipModel for Coins {
    type State = Bits;

    fn empty(&self) -> Bits {
        Bits::zeros(5)
    }

    fn log_odds(&self, _state: &Bits, _site: usize) -> Fixed {
        Fixed::from_nats(self.0)
    }

    fn statistic_names(&self) -> Vec<String> {
        vec!["ones".into()]
    }

    fn statistics(&self, state: &Bits, values: &mut [f64]) {
        values[0] = state.ones() as f64;
    }
}

fn burnin_of(model: Coins, backend: Backend) -> Option<u32> {
    let burnin = Burnin::new(MarkovChain::new(model, Kernel::Lazy).unwrap(), &BurninOptions::default());
    let mut runner = Runner::new(&Execution { backend, ..Execution::default() }).unwrap();
    burnin.unwrap().measure(&mut runner, 2048, 1).unwrap().burnin
}

#[test]
fn a_model_without_a_shader_runs_on_the_cpu_beside_a_gpu() {
    if crate::testing::gpu().is_some() {
        assert_eq!(
            burnin_of(Coins(-1.0), Backend::Gpu).unwrap(),
            burnin_of(Coins(-1.0), Backend::Cpu).unwrap()
        );
    }
}

#[test]
#[should_panic(expected = "must be a number")]
fn a_models_panic_reaches_the_caller() {
    burnin_of(Coins(f64::NAN), Backend::Cpu);
}
