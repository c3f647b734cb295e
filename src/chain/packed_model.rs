//! A [`FlipModel`] without its type of state.

use super::stepwise::{Beginning, Stepwise};
use super::{FlipTable, Linear};
use crate::flip_model::FlipModel;
use crate::kernel::{Acceptance, Kernel, checkerboard, log_ratio};
use crate::rng::{self, ChainRng};
use crate::state::{Bits, State};
use std::sync::Arc;

/// The methods of [`FlipModel`] and of [`State`], with states packed.
pub trait PackedModel: Send + Sync {
    fn with_ones(&self, ones: u64) -> Vec<u32>;
    fn observed(&self) -> Option<Vec<u32>>;
    fn probes(&self) -> Vec<(String, Vec<u32>)>;
    fn coefficients(&self) -> Option<Vec<f64>>;
    fn statistics(&self, copy: &[u32]) -> Vec<f64>;
    fn violation(&self, copy: &[u32]) -> Option<String>;

    fn extremes(&self) -> Option<[Vec<u32>; 2]> {
        None
    }

    fn has_log_odds_range(&self) -> bool {
        false
    }

    fn landmark(&self) -> Option<(String, Vec<u32>)> {
        None
    }

    fn first_colour(&self) -> Option<&Bits> {
        None
    }

    /// Takes packed copies, end to end, through [a step](checkerboard::sweep) of the checkerboard kernel.
    fn sweep(&self, _copies: &mut [u32], _is_bounding: bool, _rng: ChainRng, _t: u32) {
        unreachable!("only a model with colours takes this kernel")
    }

    /// The value of each site, by its index.
    fn sites_of(&self, copy: &[u32]) -> Bits;

    /// The inverse of that.
    fn with_sites(&self, sites: &Bits) -> Vec<u32>;

    fn distance_from(&self, copy: &[u32]) -> Linear;
    fn weighted_sum(&self, weights: &[f64], values: [i8; 2]) -> Linear;

    /// A state after each site has been drawn from its law given the others, once and in a random order.
    fn swept(&self, _copy: &[u32], _uniforms: &mut dyn Iterator<Item = u64>) -> Vec<u32> {
        unreachable!("a chain without flips has controls of its own")
    }

    /// There must be no more than [`FlipTable::MAX_SITES`] sites.
    fn flip_table(&self, kernel: Kernel) -> FlipTable;

    fn stepwise(&self, kernel: Kernel, copies: [&[u32]; 2], rng: ChainRng) -> Box<dyn Stepwise>;
}

/// It is compiled once for each type of state, and not for each model.
impl<S: State> PackedModel for Arc<dyn FlipModel<State = S>> {
    fn with_ones(&self, ones: u64) -> Vec<u32> {
        self.empty().with_ones(ones).pack()
    }

    fn observed(&self) -> Option<Vec<u32>> {
        (**self).observed().map(|state| state.pack())
    }

    fn extremes(&self) -> Option<[Vec<u32>; 2]> {
        (**self).extremes().map(|states| states.map(|state| state.pack()))
    }

    fn probes(&self) -> Vec<(String, Vec<u32>)> {
        (**self).probes().into_iter().map(|(name, state)| (name, state.pack())).collect()
    }

    fn coefficients(&self) -> Option<Vec<f64>> {
        (**self).coefficients()
    }

    fn statistics(&self, copy: &[u32]) -> Vec<f64> {
        let mut values = vec![0.0; self.statistic_names().len()];
        (**self).statistics(&self.empty().unpack(copy), &mut values);
        values
    }

    fn has_log_odds_range(&self) -> bool {
        self.log_odds_range(&[self.empty(), self.empty()], self.empty().site(0)).is_some()
    }

    fn landmark(&self) -> Option<(String, Vec<u32>)> {
        (**self).landmark().map(|(name, state)| (name, state.pack()))
    }

    fn violation(&self, copy: &[u32]) -> Option<String> {
        (**self).violation(&self.empty().unpack(copy))
    }

    fn first_colour(&self) -> Option<&Bits> {
        (**self).first_colour()
    }

    fn sweep(&self, copies: &mut [u32], is_bounding: bool, rng: ChainRng, t: u32) {
        let first_colour = (**self).first_colour().expect("only a model with colours takes this kernel");
        let empty = self.empty();
        let mut states: Vec<_> = copies.chunks(empty.pack().len()).map(|copy| empty.unpack(copy)).collect();
        checkerboard::sweep(&**self, first_colour, &mut states, is_bounding, rng, t);
        copies.copy_from_slice(&states.iter().flat_map(State::pack).collect::<Vec<_>>());
    }

    fn sites_of(&self, copy: &[u32]) -> Bits {
        self.empty().unpack(copy).to_bits()
    }

    fn with_sites(&self, sites: &Bits) -> Vec<u32> {
        sites.as_state(self.empty()).pack()
    }

    fn distance_from(&self, copy: &[u32]) -> Linear {
        Linear::distance_from(self.empty().unpack(copy))
    }

    fn weighted_sum(&self, weights: &[f64], values: [i8; 2]) -> Linear {
        Linear::weighted(&self.empty(), weights, values)
    }

    fn swept(&self, copy: &[u32], uniforms: &mut dyn Iterator<Item = u64>) -> Vec<u32> {
        let mut state = self.empty().unpack(copy);
        let mut unvisited: Vec<_> = (0..state.sites() as u32).collect();
        for uniform in uniforms.take(unvisited.len()) {
            let (place, rest) = rng::split(uniform, unvisited.len() as u32);
            let site = state.site(unvisited.swap_remove(place as usize).into());
            let log_ratio = log_ratio(self.log_odds(&state, site).0, state.get(site));
            if rest <= Acceptance::HeatBath.threshold(log_ratio) {
                state.flip(site);
            }
        }
        state.pack()
    }

    fn flip_table(&self, kernel: Kernel) -> FlipTable {
        FlipTable::new(&**self, kernel)
    }

    fn stepwise(&self, kernel: Kernel, copies: [&[u32]; 2], rng: ChainRng) -> Box<dyn Stepwise> {
        let copies = copies.map(|copy| self.empty().unpack(copy));
        kernel.with_proposal(Beginning { model: Arc::clone(self), kernel, copies, rng })
    }
}
