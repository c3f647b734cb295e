//! One step of one chain. `shaders/kernel/step.wgsl` is the twin.

use super::acceptance::{AcceptanceTables, surely_rejects};
use super::proposal::Move;
use super::{Acceptance, Kernel, Proposal};
use crate::flip_model::FlipModel;
use crate::state::State;
use std::hint::select_unpredictable;

pub(super) type Site<M> = <<M as FlipModel>::State as State>::Site;

/// A kernel with its tables, ready to take steps.
pub struct Stepper<P> {
    pub proposal: P,
    pub is_lazy: bool,
    acceptance: Acceptance,
    tables: &'static AcceptanceTables,
}

/// What happened in one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step<Site> {
    /// The chain held.
    Held,
    /// A flip of this site was proposed and rejected.
    Rejected(Site),
    /// This site was flipped.
    Flipped(Site),
    /// Every site had a move, under [`Kernel::Checkerboard`].
    Swept,
    /// These two sites traded their values, under [`Kernel::Swap`]. If none do, the chain has held.
    Swapped([Site; 2]),
    /// A graph with constraints or over 2,048 vertices has changed. If it has not, the chain has held.
    Rewired,
}

impl<P: Proposal> Stepper<P> {
    /// `P` must be the kernel's own proposal.
    pub fn new(kernel: Kernel, sites: u64) -> Self {
        Self {
            proposal: P::new(sites),
            is_lazy: kernel.is_lazy(),
            acceptance: kernel.acceptance(),
            tables: AcceptanceTables::get(),
        }
    }

    /// Makes a move: flips the proposed site if the uniform accepts that. A hold changes nothing and
    /// takes no uniform, so a lazy chain counts its moves with [`count_moves`](crate::rng::Draws::count_moves) and makes only those.
    #[inline(always)]
    pub fn make_move<M: FlipModel + ?Sized>(
        &self,
        model: &M,
        state: &mut M::State,
        Move { site, uniform, log_correction }: Move<Site<M>>,
    ) -> Step<Site<M>> {
        let is_one = state.get(site);
        let is_accepted = match model.threshold(state, is_one) {
            Some(threshold) => uniform <= threshold,
            None => {
                let log_odds = model.log_odds(state, site).0 + log_correction;
                // In a sparse graph most proposals end at the first test, which needs no table.
                !surely_rejects(log_ratio(log_odds, is_one), uniform)
                    && uniform <= self.threshold(log_odds, is_one)
            }
        };
        if !is_accepted || model.is_blocked(state, site) {
            return Step::Rejected(site);
        }
        state.flip(site);
        Step::Flipped(site)
    }

    /// The greatest uniform that accepts the flip of a site with these corrected log odds.
    #[inline(always)]
    pub fn threshold(&self, log_odds: i64, is_one: bool) -> u64 {
        self.tables.threshold(self.acceptance, log_ratio(log_odds, is_one))
    }
}

/// The log of the flipped state's weight over the present one's.
#[inline(always)]
pub fn log_ratio(log_odds: i64, is_one: bool) -> i64 {
    select_unpredictable(is_one, -log_odds, log_odds)
}
