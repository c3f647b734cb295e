//! A model and a kernel, with their types erased: the source of every [`ChainSpec`].

use super::generic::Generic;
use super::{ChainSpec, Copies, Dynamics, FlipTable, Observable, Overrides, Reference, Starts};
use crate::error::{Result, invalid, require};
use crate::flip_model::FlipModel;
use crate::kernel::{Coupling, Kernel, Proposal, Stepper, WithProposal};
use crate::state::State;
use serde::Serialize;
use std::fmt;
use std::sync::Arc;

/// Where chains start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum InitialState {
    /// Every site 0: no edges.
    Empty,
    /// Every site 1: every edge.
    Complete,
    /// The state that the model was fitted to.
    Observed,
    /// This many ones, as [`State::with_ones`] places them.
    #[serde(untagged)]
    Ones(u32),
}

impl fmt::Display for InitialState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => formatter.pad("empty"),
            Self::Complete => formatter.pad("complete"),
            Self::Observed => formatter.pad("observed"),
            Self::Ones(edges) => write!(formatter, "{edges}-edge"),
        }
    }
}

/// What a [`Simulator`] asks of its model, with states packed.
trait PackedModel: Send + Sync {
    fn with_ones(&self, ones: u64) -> Vec<u32>;
    fn observed(&self) -> Option<Vec<u32>>;
    fn extremes(&self) -> Option<[Vec<u32>; 2]>;
    fn probes(&self) -> Vec<(String, Vec<u32>)>;
    fn coefficients(&self) -> Option<Vec<f64>>;
    fn statistics(&self, copy: &[u32], values: &mut [f64]);
    fn has_log_odds_range(&self) -> bool;
    fn landmark(&self) -> Option<(String, Vec<u32>)>;
    fn violation(&self, copy: &[u32]) -> Option<String>;
    fn flip_table(&self, kernel: Kernel) -> FlipTable;
    fn number_of(&self, copy: &[u32]) -> usize;
}

impl<M: FlipModel> PackedModel for M {
    fn with_ones(&self, ones: u64) -> Vec<u32> {
        self.empty().with_ones(ones).pack()
    }

    fn observed(&self) -> Option<Vec<u32>> {
        FlipModel::observed(self).map(|state| state.pack())
    }

    fn extremes(&self) -> Option<[Vec<u32>; 2]> {
        FlipModel::extremes(self).map(|states| states.map(|state| state.pack()))
    }

    fn probes(&self) -> Vec<(String, Vec<u32>)> {
        FlipModel::probes(self).into_iter().map(|(name, state)| (name, state.pack())).collect()
    }

    fn coefficients(&self) -> Option<Vec<f64>> {
        FlipModel::coefficients(self)
    }

    fn statistics(&self, copy: &[u32], values: &mut [f64]) {
        FlipModel::statistics(self, &self.empty().unpack(copy), values);
    }

    fn has_log_odds_range(&self) -> bool {
        self.log_odds_range(&[self.empty(), self.empty()], self.empty().site(0)).is_some()
    }

    fn landmark(&self) -> Option<(String, Vec<u32>)> {
        FlipModel::landmark(self).map(|(name, state)| (name, state.pack()))
    }

    fn violation(&self, copy: &[u32]) -> Option<String> {
        FlipModel::violation(self, &self.empty().unpack(copy))
    }

    fn flip_table(&self, kernel: Kernel) -> FlipTable {
        FlipTable::new(self, kernel)
    }

    fn number_of(&self, copy: &[u32]) -> usize {
        FlipTable::number_of(&self.empty().unpack(copy))
    }
}

/// A model under a kernel. States go in and out packed.
#[derive(Clone)]
pub struct Simulator {
    pub kernel: Kernel,
    pub sites: u64,
    pub statistic_names: Vec<String>,
    pub copy_words: usize,
    pub overrides: Arc<dyn Overrides>,
    dynamics: Arc<dyn Dynamics>,
    model: Arc<dyn PackedModel>,
}

impl Simulator {
    pub fn new<M: FlipModel>(model: Arc<M>, kernel: Kernel, overrides: Arc<dyn Overrides>) -> Self {
        struct Compose<M>(Arc<M>, Kernel);

        impl<M: FlipModel> WithProposal for Compose<M> {
            type Output = Arc<dyn Dynamics>;

            fn call<P: Proposal>(self) -> Self::Output {
                let Self(model, kernel) = self;
                Arc::new(Generic { stepper: Stepper::<P>::new(kernel, model.empty().sites()), model })
            }
        }

        let empty = model.empty();
        Self {
            kernel,
            sites: empty.sites(),
            statistic_names: model.statistic_names(),
            copy_words: empty.pack().len(),
            overrides,
            dynamics: kernel.with_proposal(Compose(Arc::clone(&model), kernel)),
            model,
        }
    }

    /// The packed state that a start stands for.
    pub fn initial(&self, start: InitialState) -> Result<Vec<u32>> {
        let ones = match start {
            InitialState::Observed => {
                return self.model.observed().ok_or_else(|| invalid!("the observed start needs `graph`"));
            }
            InitialState::Empty => 0,
            InitialState::Complete => self.sites,
            InitialState::Ones(ones) => ones.into(),
        };
        require!(ones <= self.sites, "a start with {ones} ones does not fit in {} sites", self.sites);
        Ok(self.model.with_ones(ones))
    }

    /// The statistics of the observed state, if there is one.
    pub fn observed_statistics(&self) -> Option<Vec<f64>> {
        let mut values = vec![0.0; self.statistic_names.len()];
        self.model.statistics(&self.model.observed()?, &mut values);
        Some(values)
    }

    /// As [`FlipModel::probes`].
    pub fn probes(&self) -> Vec<(String, Vec<u32>)> {
        self.model.probes()
    }

    /// As [`FlipModel::coefficients`].
    pub fn coefficients(&self) -> Option<Vec<f64>> {
        self.model.coefficients()
    }

    /// Whether some words from a file are a packed state.
    pub fn is_valid(&self, copy: &[u32]) -> bool {
        copy.len() == self.copy_words && self.dynamics.are_valid(copy)
    }

    /// As [`FlipModel::landmark`].
    pub fn landmark(&self) -> Option<(String, Vec<u32>)> {
        self.model.landmark()
    }

    /// As [`FlipModel::violation`].
    pub fn violation(&self, copy: &[u32]) -> Option<String> {
        self.model.violation(copy)
    }

    /// There must be no more than [`FlipTable::MAX_SITES`] sites.
    pub fn flip_table(&self) -> FlipTable {
        self.model.flip_table(self.kernel)
    }

    /// The number that a packed state has in the [`FlipTable`].
    pub fn number_of(&self, copy: &[u32]) -> usize {
        self.model.number_of(copy)
    }

    /// Whether the model is monotone, and coupled copies keep their order under this kernel.
    pub fn is_monotone(&self) -> bool {
        self.kernel.keeps_order() && self.model.extremes().is_some()
    }

    /// Pairs between whose copies the chains from all starts lie, so that all have met once the copies have:
    /// a bounding chain, or else the two extreme states. For a monotone model these are the same.
    pub fn enclosing_pair(&self) -> Option<ChainSpec> {
        if !self.kernel.keeps_order() {
            return None;
        }
        let is_bounding = self.model.has_log_odds_range();
        let starts = if is_bounding {
            [0, self.sites].map(|ones| self.model.with_ones(ones))
        } else {
            self.model.extremes()?
        };
        let copies = Copies::Pair(Coupling { is_bounding, ..Coupling::default() });
        Some(self.spec(copies, Starts::Listed([starts.concat()].into()), Observable::PairDistance))
    }

    /// After this many steps, the rule for a step repeats.
    pub fn period(&self) -> u32 {
        if self.kernel.goes_by_time() { self.sites as u32 } else { 1 }
    }

    /// Single chains whose statistics are observed, and their distance from `reference` if there is one.
    pub fn single(&self, starts: Vec<Vec<u32>>, reference: Option<Vec<u32>>) -> ChainSpec {
        let observable = Observable::Statistics {
            count: self.statistic_names.len(),
            reference: reference.map(|state| Reference::Packed(state.into())),
        };
        self.spec(Copies::Single, Starts::Listed(starts.into()), observable)
    }

    /// Single chains from one start, whose statistics are observed.
    pub fn starting_at(&self, start: InitialState) -> Result<ChainSpec> {
        Ok(self.single(vec![self.initial(start)?], None))
    }

    /// Coupled pairs, whose first copy takes `lag` steps alone. The kernel must allow a
    /// coupling, and the lag must be a multiple of its [period](Self::period).
    pub fn pair(&self, starts: [&[u32]; 2], lag: u32) -> ChainSpec {
        let coupling = Coupling { lag, redraws: self.kernel.can_flip_surely(), is_bounding: false };
        self.spec(Copies::Pair(coupling), Starts::Listed([starts.concat()].into()), Observable::PairDistance)
    }

    /// Chains of any other kind.
    pub fn spec(&self, copies: Copies, starts: Starts, observable: Observable) -> ChainSpec {
        assert!(copies == Copies::Single || self.kernel.can_be_coupled(), "{} has no coupling", self.kernel);
        ChainSpec {
            kernel: self.kernel,
            copies,
            copy_words: self.copy_words,
            starts,
            observable,
            dynamics: Arc::clone(&self.dynamics),
            overrides: Arc::clone(&self.overrides),
        }
    }
}
