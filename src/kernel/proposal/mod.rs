//! The ways to choose the site of a move. Each has a twin in `shaders/kernel/`.

mod scan;
mod tie_no_tie;
mod uniform;

pub use scan::Scan;
pub use tie_no_tie::TieNoTie;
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

/// A way to choose the site of a move.
pub trait Proposal: Send + Sync + 'static {
    const SITE_CHOICE: SiteChoice;

    /// Prepares for states with this many sites.
    fn new(sites: u64) -> Self;

    /// The site of the chain's `index`-th move, and the uniform that decides on it. A proposal that
    /// takes a coin from `draws` cannot be lazy, since laziness takes the same coins.
    fn propose<S: State>(&self, state: &S, index: u32, draws: &mut impl Draws) -> (S::Site, u64);

    /// Hastings's correction to the log odds of a site, in fixed point: the log of the chance to
    /// propose it when it is 1, over that chance when it is 0.
    #[inline(always)]
    fn log_correction<S: State>(&self, _state: &S, _site: S::Site, _is_one: bool) -> i64 {
        0
    }

    /// The chance that a move flips a site, in double precision. `accept` turns the log of Hastings's
    /// correction into the chance of acceptance. A proposal that goes by time gives it for the site's own turn.
    fn flip_chance<S: State>(&self, state: &S, site: S::Site, accept: impl Fn(f64) -> f64) -> f64;

    /// Adds the fragment that defines `propose` and `log_correction`.
    fn shader(&self, source: &mut ShaderSource);
}
