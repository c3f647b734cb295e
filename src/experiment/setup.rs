//! What every curve is of: a chain, its start, the times, and the distances of interest.

use super::study::first_difference;
use super::times::{self, Times};
use super::watched::{Watched, Weighted};
use crate::chain::{ChainSpec, FlipTable};
use crate::error::Result;
use crate::model::{MarkovChain, Start};

/// The distance whose mixing time is given by default.
const USUAL_EPS: f64 = 0.25;

/// What a curve may be told.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CurveOptions {
    /// By default all ones; all zeros where that is forbidden; and for graphs the observed or else the empty one.
    pub start: Option<Start>,
    /// When to look.
    pub times: Times,
    /// The distances whose mixing times are wanted; by default 0.25.
    pub eps: Option<Vec<f64>>,
    /// The statistics to watch beside (S, d): the model's own, `ones`, `distance`, `energy`, and those of `weights`. By
    /// default a run watches the model's own, unless its states count (S, d) from its start by themselves.
    pub observe: Option<Vec<String>>,
    /// Linear statistics to watch too.
    pub weights: Vec<Weighted>,
    /// How many chains of a run keep their statistics at every time.
    pub traces: u32,
}

impl CurveOptions {
    pub(super) fn eps(&self) -> Vec<f64> {
        self.eps.clone().unwrap_or(vec![USUAL_EPS])
    }
}

/// A curve's options, checked and with their defaults.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub chain: MarkovChain,
    pub start: Start,
    pub times: Times,
    pub eps: Vec<f64>,
    pub watched: Watched,
}

impl Setup {
    pub fn new(chain: MarkovChain, options: &CurveOptions) -> Result<Self> {
        chain.check_flips()?;
        let start = options.start.clone().unwrap_or_else(|| chain.family.default_start());
        let start = chain.plainly(start)?;
        let watched = Watched::new(&chain, &start, options)?;
        let eps = options.eps();
        times::depth(&eps)?;
        options.times.check()?;
        Ok(Self { chain, start, times: options.times.clone(), eps, watched })
    }

    /// The same with its times in a list. `horizon` gives the time by which the distance has fallen to some depth.
    pub(super) fn with_horizon(self, horizon: impl FnOnce(&Self, f64) -> u32) -> Result<Self> {
        let times = self.times.resolve(|| horizon(&self, self.depth()))?;
        Ok(Self { times: Times::List(times), ..self })
    }

    /// The same with its times in a list, if a formula gives their horizon.
    pub(super) fn with_known_horizon(self) -> Result<Self> {
        if !self.chain.is_lumped() {
            return Ok(self);
        }
        self.with_horizon(|setup, depth| setup.chain.lumped_horizon(setup.typical_ones(), depth).unwrap_or(0))
    }

    /// The distance that an open curve should reach.
    pub(super) fn depth(&self) -> f64 {
        times::depth(&self.eps).unwrap_or(1.0)
    }

    /// The ones of the state from which d is counted.
    pub fn start_ones(&self) -> u32 {
        self.chain.ones_of(&self.start).unwrap_or(0)
    }

    /// The ones of the start, or their mean.
    pub(super) fn typical_ones(&self) -> u32 {
        self.chain.ones_of(&self.start).unwrap_or(self.chain.sites() / 2)
    }

    /// The packed state from which d is counted: the start, or all zeros if each chain has its own.
    pub(super) fn origin(&self) -> Result<Vec<u32>> {
        if self.start == Start::Random {
            Ok(self.chain.simulator.model.with_ones(0))
        } else {
            self.chain.state_of(&self.start)
        }
    }

    /// Its number among the states of a small model.
    pub(super) fn origin_number(&self) -> Result<usize> {
        Ok(FlipTable::number_of(&self.chain.simulator.model.sites_of(&self.origin()?)))
    }

    /// Chains whose states keep (S, d) up to date, if the family has those for this start.
    pub(super) fn counted_chains(&self) -> Option<ChainSpec> {
        self.chain.family.counted_from(self.start.leading_ones(self.chain.sites())?)
    }

    /// Whether chains must find how long they take to mix: to place the times, or to stand in for π.
    pub(super) fn needs_time_scale(&self) -> bool {
        let has_times = matches!(self.times.check(), Ok(Some(_)));
        !(self.chain.is_lumped() || has_times && self.chain.family.direct_draws().is_some())
    }

    /// As [`MarkovChain::bounding_pairs`].
    pub(super) fn pairs(&self) -> Option<ChainSpec> {
        self.chain.bounding_pairs(&self.start)
    }

    /// ε only reads the counts, so it may differ unless it places the times.
    pub(super) fn difference(&self, stored: &Self) -> Option<&'static str> {
        let is_open = matches!(self.times.check(), Ok(None));
        first_difference([
            ("model", self.chain.is_same(&stored.chain)),
            ("start", self.start == stored.start),
            ("times", self.times == stored.times && (!is_open || self.depth() == stored.depth())),
            ("statistics", self.watched == stored.watched),
        ])
    }
}
