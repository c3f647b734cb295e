//! The ways to choose the site of a move. All but the triadic one have a twin in `shaders/kernel/`.

mod scan;
mod tie_no_tie;
mod triadic;
mod uniform;

pub use scan::Scan;
pub use tie_no_tie::TieNoTie;
pub use triadic::Triadic;
pub use uniform::Uniform;

use crate::rng::Draws;
use crate::state::State;
use crate::wgsl::ShaderSource;

/// What the choice of a site depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteChoice {
    /// On chance alone, and all sites are equally likely.
    Uniform,
    /// On the number of the move alone.
    ByTime,
    /// On chance and on the state.
    ByState,
}

/// A proposed flip.
#[derive(Clone, Copy)]
pub struct Move<Site> {
    pub site: Site,
    /// It decides whether the flip is accepted.
    pub uniform: u64,
    /// Hastings's correction to the log odds, in fixed point: the log of the chance to propose the site
    /// when it is 1, over that chance when it is 0.
    pub log_correction: i64,
}

impl<Site> Move<Site> {
    /// A move whose site is proposed as often whatever its value.
    #[inline(always)]
    pub fn symmetric((site, uniform): (Site, u64)) -> Self {
        Self { site, uniform, log_correction: 0 }
    }
}

/// A way to choose the site of a move.
pub trait Proposal: Send + Sync + 'static {
    const SITE_CHOICE: SiteChoice;

    /// Prepares for states with this many sites.
    fn new(sites: u64) -> Self;

    /// The chain's `index`-th move, unless it holds; only a proposal that goes by the state may do that. One
    /// that takes a coin from `draws` cannot be lazy, since laziness takes the same coins.
    fn propose<S: State>(&self, state: &S, index: u32, draws: &mut impl Draws) -> Option<Move<S::Site>>;

    /// The chance that a move flips a site, in double precision. `accept` turns the log of Hastings's
    /// correction into the chance of acceptance. A proposal that goes by time gives it for the site's own turn.
    fn flip_chance<S: State>(&self, state: &S, site: S::Site, accept: impl Fn(f64) -> f64) -> f64;

    /// Adds the fragment that defines `propose` and `log_correction`. Without one, the kernel runs on the CPU.
    fn shader(&self, source: &mut ShaderSource) -> Option<()>;
}
