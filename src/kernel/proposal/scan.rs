//! The sites take turns, in a fixed order.

use super::{Move, Proposal, SiteChoice};
use crate::rng::Draws;
use crate::state::State;
use crate::wgsl::{ShaderSource, fragment};

pub struct Scan {
    sites: u32,
}

impl Proposal for Scan {
    const SITE_CHOICE: SiteChoice = SiteChoice::ByTime;

    fn new(sites: u64) -> Self {
        // No chain makes more moves than this, so it never gets further among the sites.
        Self { sites: u32::try_from(sites).unwrap_or(u32::MAX) }
    }

    #[inline(always)]
    fn propose<S: State>(&self, state: &S, index: u32, draws: &mut impl Draws) -> Option<Move<S::Site>> {
        Some(Move::symmetric((state.site((index % self.sites).into()), draws.uniform(index))))
    }

    fn flip_chance<S: State>(&self, _state: &S, _site: S::Site, accept: impl Fn(f64) -> f64) -> f64 {
        accept(0.0)
    }

    fn shader(&self, source: &mut ShaderSource) -> Option<()> {
        source.include(fragment!("kernel/scan"));
        source.number("SITES", self.sites as usize);
        Some(())
    }
}
