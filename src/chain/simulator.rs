//! A model and a kernel, with their types erased: the source of every [`ChainSpec`].

use super::exchanges::{ExchangeRule, Exchanges};
use super::generic::Generic;
use super::packed_model::PackedModel;
use super::sweeps::Sweeps;
use super::{ChainSpec, Copies, Dynamics, Further, Observable, Overrides, Start, Starts, Stepwise};
use crate::error::{Result, invalid, require};
use crate::flip_model::FlipModel;
use crate::kernel::proposal::Uniform;
use crate::kernel::{Kernel, Pairing, Proposal, Stepper, WithProposal};
use crate::rng::ChainRng;
use crate::state::State;
use std::sync::Arc;

/// A model under a kernel. States go in and out packed.
#[derive(Clone)]
pub struct Simulator {
    pub kernel: Kernel,
    pub sites: u64,
    pub statistic_names: Vec<String>,
    pub copy_words: usize,
    pub overrides: Arc<dyn Overrides>,
    pub model: Arc<dyn PackedModel>,
    /// They define the steps of [`Kernel::Swap`].
    pub exchanges: Option<Arc<Exchanges>>,
    /// Whether a chain that is made anew from its sites goes on as it would have.
    pub are_sites_the_state: bool,
    dynamics: Arc<dyn Dynamics>,
}

impl Simulator {
    pub fn new<M: FlipModel>(model: Arc<M>, kernel: Kernel, overrides: Arc<dyn Overrides>) -> Self {
        struct Compose<M>(Arc<M>, Kernel, Arc<dyn Overrides>);

        impl<M: FlipModel> WithProposal for Compose<M> {
            type Output = Simulator;

            fn call<P: Proposal>(self) -> Simulator {
                Simulator::with_proposal::<M, P>(self.0, self.1, self.2)
            }
        }

        kernel.with_proposal(Compose(model, kernel, overrides))
    }

    /// For a model that takes kernels with only one proposal, and so need not be compiled for the others.
    pub fn with_proposal<M: FlipModel, P: Proposal>(
        model: Arc<M>,
        kernel: Kernel,
        overrides: Arc<dyn Overrides>,
    ) -> Self {
        let empty = model.empty();
        let stepper = Stepper::<P>::new(kernel, empty.sites());
        let mut dynamics: Arc<dyn Dynamics> = Arc::new(Generic { stepper, model: Arc::clone(&model) });
        let statistic_names = model.statistic_names();
        let model: Arc<dyn PackedModel> = Arc::new(model as Arc<dyn FlipModel<State = M::State>>);
        if kernel.is_sweep() {
            dynamics = Arc::new(Sweeps { model: Arc::clone(&model), of_moves: dynamics });
        }
        Self {
            kernel,
            sites: empty.sites(),
            statistic_names,
            copy_words: empty.pack().len(),
            overrides,
            dynamics,
            model,
            exchanges: None,
            are_sites_the_state: true,
        }
    }

    /// For a model whose steps are exchanges.
    pub fn of_exchanges<M: FlipModel>(
        model: Arc<M>,
        rule: Arc<dyn ExchangeRule>,
        overrides: Arc<dyn Overrides>,
    ) -> Self {
        let of_flips = Self::with_proposal::<M, Uniform>(model, Kernel::Swap, overrides);
        let exchanges = Arc::new(Exchanges {
            rule,
            model: Arc::clone(&of_flips.model),
            of_flips: Arc::clone(&of_flips.dynamics),
        });
        Self { dynamics: Arc::clone(&exchanges) as _, exchanges: Some(exchanges), ..of_flips }
    }

    /// For a model whose states are lists. The order of a list is a part of the state.
    pub fn of_lists(
        kernel: Kernel,
        sites: u64,
        statistic_names: Vec<String>,
        model: Arc<dyn PackedModel>,
        dynamics: Arc<dyn Dynamics>,
        overrides: Arc<dyn Overrides>,
    ) -> Self {
        let copy_words = model.with_ones(0).len();
        Self {
            kernel,
            sites,
            statistic_names,
            copy_words,
            overrides,
            model,
            exchanges: None,
            are_sites_the_state: false,
            dynamics,
        }
    }

    /// Two packed copies, to be taken a step at a time.
    pub fn stepwise(&self, copies: [&[u32]; 2], rng: ChainRng) -> Box<dyn Stepwise> {
        match &self.exchanges {
            Some(exchanges) => Box::new(exchanges.stepwise(copies, rng)),
            None => self.model.stepwise(self.kernel, copies, rng),
        }
    }

    /// The packed state of a start that needs nothing of the family, and is the same for every chain.
    pub fn initial(&self, start: &Start) -> Result<Vec<u32>> {
        let sites = self.sites;
        match (start, start.leading_ones(sites.try_into().unwrap_or(u32::MAX))) {
            (_, Some(ones)) => {
                require!(u64::from(ones) <= sites, "a start with {ones} ones does not fit in {sites} sites");
                Ok(self.model.with_ones(ones.into()))
            }
            (Start::Given(given), _) => {
                require!(
                    given.sites() == sites,
                    "the start has {} sites, and the model has {sites}",
                    given.sites()
                );
                Ok(self.model.with_sites(given))
            }
            (Start::Observed, _) => self
                .model
                .observed()
                .ok_or_else(|| invalid!("the observed start needs the `graph` of a graph model")),
            _ => Err(invalid!("the {start} start is no single state of this model")),
        }
    }

    /// The statistics of the observed state, if there is one.
    pub fn observed_statistics(&self) -> Option<Vec<f64>> {
        Some(self.model.statistics(&self.model.observed()?))
    }

    /// Whether some words from a file are a packed state.
    pub fn is_valid(&self, copy: &[u32]) -> bool {
        copy.len() == self.copy_words && self.dynamics.are_valid(copy)
    }

    /// Whether two copies can share their random numbers in a way that lets them meet.
    pub fn can_meet(&self) -> bool {
        self.exchanges.as_ref().map_or(self.kernel.can_be_coupled(), |exchanges| exchanges.rule.can_meet())
    }

    /// Whether coupled copies keep their order, if the model has one.
    fn keeps_order(&self) -> bool {
        self.can_meet() && !self.kernel.can_flip_surely()
    }

    /// Whether the model is monotone, and coupled copies keep their order under this kernel.
    pub fn is_monotone(&self) -> bool {
        self.keeps_order() && self.model.extremes().is_some()
    }

    /// Pairs between whose copies the chains from all starts lie, so that all have met once the copies have:
    /// a bounding chain, or else the two extreme states. For a monotone model these are the same.
    pub fn enclosing_pair(&self) -> Option<ChainSpec> {
        if !self.keeps_order() {
            return None;
        }
        let is_bounding = self.model.has_log_odds_range();
        let starts = if is_bounding {
            [0, self.sites].map(|ones| self.model.with_ones(ones))
        } else {
            self.model.extremes()?
        };
        let copies = Copies::Pair(Pairing { is_bounding, ..Pairing::default() });
        Some(self.spec(copies, Starts::all_at(starts.concat()), Observable::PairDistance))
    }

    /// After this many steps, the rule for a step repeats.
    pub fn period(&self) -> u32 {
        if self.kernel.goes_by_time() { self.steps_per_sweep() } else { 1 }
    }

    /// The steps that visit as many sites as there are. Mixing times are some multiple of this.
    pub fn steps_per_sweep(&self) -> u32 {
        if self.kernel.is_sweep() { 1 } else { self.sites.try_into().unwrap_or(u32::MAX) }
    }

    /// About how many single moves cost as much as one step. Budgets of work are in such moves.
    pub fn work_per_step(&self) -> u32 {
        /// A move of a spin, in steps on the hypercube.
        const MOVE_COST: u64 = 4;
        if self.kernel.is_sweep() {
            (self.overrides.worst_step_cost() / MOVE_COST).clamp(1, self.sites) as u32
        } else {
            1
        }
    }

    /// The steps that some work pays for, and at least one.
    pub fn steps_for(&self, work: u32) -> u32 {
        (work / self.work_per_step()).max(1)
    }

    /// Single chains whose statistics are observed, and their distance from `reference` if there is one.
    pub fn single(&self, starts: Starts, reference: Option<&[u32]>) -> ChainSpec {
        let further = reference.map(|state| Further::Linear(self.model.distance_from(state)));
        let observable = Observable::Statistics {
            count: self.statistic_names.len(),
            further: further.into_iter().collect(),
        };
        self.spec(Copies::Single, starts, observable)
    }

    /// Single chains from the state whose first `ones` sites are 1. The model's states must count their distance from that.
    pub fn counting_from(&self, ones: u32) -> ChainSpec {
        let counts = Observable::Counts { sites: self.sites as u32, start_ones: ones };
        self.spec(Copies::Single, Starts::all_at(self.model.with_ones(ones.into())), counts)
    }

    /// Single chains from one state, whose statistics are observed.
    pub fn starting_at(&self, start: &Start) -> Result<ChainSpec> {
        Ok(self.single(Starts::all_at(self.initial(start)?), None))
    }

    /// Coupled pairs, whose copies start alike, and whose first takes `lag` steps alone. The kernel must allow a
    /// coupling, and the lag must be a multiple of its [period](Self::period).
    pub fn lagged_pair(&self, starts: Starts, lag: u32) -> ChainSpec {
        let pairing = Pairing { lag, redraws: self.kernel.can_flip_surely(), is_bounding: false };
        self.spec(Copies::Pair(pairing), starts.twice(), Observable::PairDistance)
    }

    /// The statistics of a pair's first copy, and then how far the second is from it.
    pub fn statistics_of_pair(&self) -> Observable {
        Observable::Statistics { count: self.statistic_names.len(), further: [Further::PairDistance].into() }
    }

    /// Chains of any other kind.
    pub fn spec(&self, copies: Copies, starts: Starts, observable: Observable) -> ChainSpec {
        let has_pairs = self.kernel.can_be_coupled() || self.exchanges.is_some();
        assert!(copies == Copies::Single || has_pairs, "{} has no coupling", self.kernel);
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
