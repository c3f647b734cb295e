//! ergm's tie/no-tie proposal: a coin chooses between the present edges and all pairs.

use super::{Move, Proposal, SiteChoice};
use crate::fixed::Fixed;
use crate::rng::Draws;
use crate::state::State;
use crate::wgsl::{ShaderSource, fragment};
use std::sync::OnceLock;

/// With more ones than this, a step costs more than a logarithm, and a table would take long to make.
const MOST_TABULATED: u64 = 1 << 16;

pub struct TieNoTie {
    sites: u64,
    /// [`log_removal_odds`] by the number of ones.
    table: Vec<i64>,
    /// A shader needs them all.
    whole_table: OnceLock<Vec<u64>>,
}

/// The log of [`TieNoTie::removal_odds`] in fixed point.
#[cold]
fn log_removal_odds(ones: u64, sites: u64) -> i64 {
    Fixed::from_nats(libm::log(TieNoTie::removal_odds(ones.max(1) as f64, sites as f64))).0
}

impl TieNoTie {
    /// How much likelier it is to propose removing an edge than adding it. `ones` counts the edges
    /// of the graph that holds it.
    pub fn removal_odds(ones: f64, sites: f64) -> f64 {
        // The empty graph has no edge to pick, so it proposes additions twice as often.
        (sites / ones + 1.0) / if ones == 1.0 { 2.0 } else { 1.0 }
    }

    /// The move for a coin and a uniform.
    #[inline(always)]
    pub(super) fn pick<S: State>(&self, state: &S, coin: bool, uniform: u64) -> Move<S::Site> {
        let (site, uniform) =
            if coin && state.ones() > 0 { state.pick_one(uniform) } else { state.pick_site(uniform) };
        Move { site, uniform, log_correction: self.log_removal_odds(state.ones() as u32, state.get(site)) }
    }

    /// The logarithm of the removal odds in fixed point, for a site of a state with this many ones.
    #[inline(always)]
    pub fn log_removal_odds(&self, ones: u32, is_one: bool) -> i64 {
        let ones = ones + u32::from(!is_one);
        self.table.get(ones as usize).copied().unwrap_or_else(|| log_removal_odds(ones.into(), self.sites))
    }
}

impl Proposal for TieNoTie {
    const SITE_CHOICE: SiteChoice = SiteChoice::ByState;

    fn new(sites: u64) -> Self {
        Self {
            sites,
            whole_table: OnceLock::new(),
            table: (0..=sites.min(MOST_TABULATED)).map(|ones| log_removal_odds(ones, sites)).collect(),
        }
    }

    #[inline(always)]
    fn propose<S: State>(&self, state: &S, index: u32, draws: &mut impl Draws) -> Option<Move<S::Site>> {
        Some(self.pick(state, draws.coin(index), draws.uniform(index)))
    }

    fn flip_chance<S: State>(&self, state: &S, site: S::Site, accept: impl Fn(f64) -> f64) -> f64 {
        let is_one = state.get(site);
        let as_any = 1.0 / state.sites() as f64;
        let proposed = match state.ones() {
            0 => as_any,
            ones => as_any.midpoint(f64::from(is_one) / ones as f64),
        };
        proposed * accept(Fixed(self.log_removal_odds(state.ones() as u32, is_one)).to_nats())
    }

    fn shader(&self, source: &mut ShaderSource) -> Option<()> {
        source.include(fragment!("kernel/tie_no_tie"));
        let tabulate = || (0..=self.sites).map(|ones| log_removal_odds(ones, self.sites) as u64).collect();
        source.table("REMOVAL_ODDS", self.whole_table.get_or_init(tabulate).iter().copied());
        Some(())
    }
}
