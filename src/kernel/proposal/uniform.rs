//! Every site is equally likely.

use super::{Move, Proposal, SiteChoice};
use crate::rng::Draws;
use crate::state::State;
use crate::wgsl::{ShaderSource, fragment};

pub struct Uniform;

impl Proposal for Uniform {
    const SITE_CHOICE: SiteChoice = SiteChoice::Uniform;

    fn new(_sites: u64) -> Self {
        Self
    }

    #[inline(always)]
    fn propose<S: State>(&self, state: &S, index: u32, draws: &mut impl Draws) -> Option<Move<S::Site>> {
        Some(Move::symmetric(state.pick_site(draws.uniform(index))))
    }

    fn flip_chance<S: State>(&self, state: &S, _site: S::Site, accept: impl Fn(f64) -> f64) -> f64 {
        accept(0.0) / state.sites() as f64
    }

    fn shader(&self, source: &mut ShaderSource) -> Option<()> {
        source.include(fragment!("kernel/uniform"));
        Some(())
    }
}
