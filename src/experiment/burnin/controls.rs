//! Chains that run beside those from the starts. The burn-in is not for them, but they must reach the same law.

use crate::chain::{Start, Starts};
use crate::model::{MarkovChain, SparseChain};
use crate::rng::ChainRng;
use std::sync::{Arc, OnceLock};

/// The distinct scrambled states: the most, unless their sweeps would visit more than `SWEPT_SITES` in all.
const SCRAMBLED_STATES: [u32; 2] = [8, 256];
const SWEPT_SITES: u32 = 1 << 23;
/// A uniformly random graph is dense, so its chains are dear if it has more pairs than this.
const MOST_RANDOM_PAIRS: u32 = 1 << 10;

#[derive(Clone)]
pub struct Control {
    /// As a sentence has it after "from".
    pub name: String,
    pub starts: Starts,
}

impl std::fmt::Debug for Control {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.name)
    }
}

/// For a monotone chain, the extreme states that are no starts, since all others lie between those. Otherwise direct
/// draws, or scrambled states.
pub fn controls(chain: &MarkovChain, starts: &[Start]) -> Vec<Control> {
    if let Some((name, starts)) = chain.sparse().map(SparseChain::controls) {
        return vec![Control { name: name.into(), starts }];
    }
    let simulator = &chain.simulator;
    let Some(extremes) = simulator.model.extremes().filter(|_| simulator.is_monotone()) else {
        return vec![match chain.family.direct_draws().and_then(|_| chain.stationary_starts()) {
            Some(draws) => Control { name: "draws of π".into(), starts: draws },
            // A sweep of flips would change the number of ones.
            None if let Some(random) =
                chain.family.fixed_ones().and_then(|_| chain.starts(&Start::Random).ok()) =>
            {
                Control { name: "random starts".into(), starts: random }
            }
            None => Control { name: "scrambled starts".into(), starts: scrambled(chain, &starts[0]) },
        }];
    };
    let is = |start: &Start, state: &Vec<u32>| chain.state_of(start).is_ok_and(|of_start| of_start == *state);
    let control = |(state, name): (Vec<u32>, &str)| {
        let usual = [Start::Zeros, Start::Ones].into_iter().find(|start| is(start, &state));
        let name = usual.map_or(name.into(), |start| chain.start_in_words(&start));
        Control { name, starts: Starts::all_at(state) }
    };
    let named = extremes.into_iter().zip(["the least state", "the greatest state"]);
    named.filter(|(state, _)| !starts.iter().any(|start| is(start, state))).map(control).collect()
}

/// Each has had one heat-bath sweep in an order of its own. So it owes nothing to the order of `scan`, and a site that the
/// kernel seldom changes has its right chance at once. Half were all zeros before that, and half were random if they may be.
fn scrambled(chain: &MarkovChain, first_start: &Start) -> Starts {
    let is_affordable = chain.network().is_none() || chain.sites() <= MOST_RANDOM_PAIRS;
    let zeros = chain.family.barrier().is_none().then_some(&Start::Zeros);
    let plain = zeros.into_iter().chain([first_start]).find_map(|start| chain.starts(start).ok());
    let random = if is_affordable { chain.starts(&Start::Random).ok() } else { None };
    let unswept = Starts::in_turn(plain.into_iter().chain(random).collect());

    let model = Arc::clone(&chain.simulator.model);
    let count = (SWEPT_SITES / chain.sites()).clamp(SCRAMBLED_STATES[0], SCRAMBLED_STATES[1]);
    let states = vec![OnceLock::new(); count as usize];
    Starts::Random(Arc::new(move |rng| {
        let number = rng.chain % count;
        let sweep = || {
            model.swept(&unswept.of(ChainRng::new(0, number)), &mut ChainRng::new(1, number).start_uniforms())
        };
        states[number as usize].get_or_init(sweep).clone()
    }))
}
