//! Observes the packed states of a fast path, without making a state anew for each.

use crate::chain::generic::Observer;
use crate::chain::layout::{BODY, PAIR_DISTANCE};
use crate::chain::{ChainSpec, Observable};
use crate::simd::Simd;
use crate::state::CountedBits;
use crate::state::counted::BITS;

pub struct Observed<'a> {
    pub observer: &'a dyn Observer<CountedBits>,
    /// Room for the state whose statistics are counted.
    pub state: CountedBits,
}

impl Observed<'_> {
    /// The ones of the state from which d is counted.
    #[inline(always)]
    pub fn start(&self) -> u32 {
        self.state.start
    }

    /// As [`ChainSpec::observe`].
    #[inline(always)]
    pub fn observe(&mut self, simd: Simd, spec: &ChainSpec, state: &[u32], observation: &mut [u32]) {
        let words = &state[BODY + BITS..BODY + spec.copy_words];
        match spec.observable {
            Observable::Statistics { .. } => {
                simd.vectorize(
                    #[inline(always)]
                    || self.state.bits.set_words(words),
                );
                self.observer.observe(simd, &spec.observable, &self.state, state[PAIR_DISTANCE], observation);
            }
            Observable::Sites(_) => observation.copy_from_slice(words),
            Observable::Counts { .. } | Observable::PairDistance => spec.observe(simd, state, observation),
        }
    }
}
