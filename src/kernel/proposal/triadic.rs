//! ergm's default proposal: tie/no-tie, but one step in four picks among the pairs that have a shared partner.
//!
//! This works those pairs out afresh at each step. The fast path for graphs keeps them up to date.

use super::{Move, Proposal, SiteChoice, TieNoTie};
use crate::fixed::Fixed;
use crate::graph::Graph;
use crate::rng::{self, Draws};
use crate::state::State;
use crate::wgsl::ShaderSource;
use std::any::Any;

/// One step in this many is triadic.
const ONE_IN: u32 = 4;

pub struct Triadic {
    tie_no_tie: TieNoTie,
}

impl Triadic {
    /// Whether a step is triadic, and the uniform that is left over.
    #[inline(always)]
    pub fn choose(uniform: u64) -> (bool, u64) {
        let (choice, rest) = rng::split(uniform, ONE_IN);
        (choice == 0, rest)
    }

    /// Hastings's correction, given how many pairs have a shared partner now and after the flip.
    #[inline(always)]
    pub fn log_correction(is_one: bool, now: u64, after: u64) -> i64 {
        let [without, with] = if is_one { [after, now] } else { [now, after] };
        Fixed::from_nats(libm::log(without as f64 / with as f64)).0
    }

    fn correction_for(graph: &Graph, candidates: &Graph, pair: (usize, usize)) -> i64 {
        let mut flipped = graph.clone();
        flipped.flip(pair);
        Self::log_correction(graph.get(pair), candidates.ones(), flipped.with_shared_partner().ones())
    }
}

/// A state as a graph, with its pairs that have a shared partner. Other states have none, and hold.
fn candidates(state: &dyn Any) -> Option<(&Graph, Graph)> {
    let graph: &Graph = state.downcast_ref()?;
    Some((graph, graph.with_shared_partner()))
}

impl Proposal for Triadic {
    const SITE_CHOICE: SiteChoice = SiteChoice::ByState;

    fn new(sites: u64) -> Self {
        Self { tie_no_tie: TieNoTie::new(sites) }
    }

    fn propose<S: State>(&self, state: &S, index: u32, draws: &mut impl Draws) -> Option<Move<S::Site>> {
        let (is_triadic, uniform) = Self::choose(draws.uniform(index));
        if !is_triadic {
            return Some(self.tie_no_tie.pick(state, draws.coin(index), uniform));
        }
        let (graph, candidates) = candidates(state).filter(|(_, candidates)| candidates.ones() > 0)?;
        let (pair, uniform) = candidates.pick_one(uniform);
        let log_correction = Self::correction_for(graph, &candidates, pair);
        Some(Move { site: *(&pair as &dyn Any).downcast_ref()?, uniform, log_correction })
    }

    fn flip_chance<S: State>(&self, state: &S, site: S::Site, accept: impl Fn(f64) -> f64) -> f64 {
        let if_triadic = match (candidates(state), (&site as &dyn Any).downcast_ref()) {
            (Some((graph, candidates)), Some(&pair)) if candidates.get(pair) => {
                accept(Fixed(Self::correction_for(graph, &candidates, pair)).to_nats())
                    / candidates.ones() as f64
            }
            _ => 0.0,
        };
        (if_triadic + f64::from(ONE_IN - 1) * self.tie_no_tie.flip_chance(state, site, accept))
            / f64::from(ONE_IN)
    }

    fn shader(&self, _source: &mut ShaderSource) -> Option<()> {
        None
    }
}
