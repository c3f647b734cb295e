//! A model from outside the library, through the public API alone.

#[path = "../../examples/own_model.rs"]
#[expect(dead_code, reason = "its main is for the example")]
mod example;

use super::enumeration::Enumerated;
use example::{FIELD, REPULSION, SITES};
use flipmix::ensemble::{Backend, Execution, Runner};
use flipmix::experiment::{Burnin, BurninOptions};
use flipmix::model::{Bits, Fixed, FlipModel, Kernel, MarkovChain, State};

#[test]
fn the_examples_burnin_agrees_with_enumeration() {
    let log_weight = |state: usize| {
        let turned = state >> 1 | (state & 1) << (SITES - 1);
        FIELD * f64::from(state.count_ones()) - REPULSION * f64::from((state & turned).count_ones())
    };
    for kernel in Kernel::ALL {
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
