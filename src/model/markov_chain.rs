//! Any model under any kernel, as one type.

use super::{Ergm, MAX_BITS, Spins};
use crate::chain::{InitialState, NoOverrides, Simulator};
use crate::error::{Result, invalid, require};
use crate::flip_model::FlipModel;
use crate::kernel::Kernel;
use crate::state::State;
use std::fmt;
use std::sync::Arc;

/// A model under a kernel, for the experiments that take any family of models. An [`Ergm`] or
/// [`Spins`] converts into one.
#[derive(Clone)]
pub struct MarkovChain {
    pub(crate) simulator: Simulator,
    pub(crate) family: Family,
}

/// What a chain was made from, for storing it and for describing it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Family {
    Ergm(Arc<Ergm>),
    Spins(Spins),
    /// A caller's own [`FlipModel`].
    Custom,
}

impl MarkovChain {
    /// A chain for a model of your own. It runs on the CPU, and its results cannot be stored.
    pub fn new(model: impl FlipModel, kernel: Kernel) -> Result<Self> {
        let sites = model.empty().sites();
        require!(
            (1..=MAX_BITS.into()).contains(&sites),
            "a model needs from 1 to {MAX_BITS} sites, not {sites}"
        );
        require!(!model.statistic_names().is_empty(), "a model needs at least one statistic");
        Ok(Self {
            simulator: Simulator::new(Arc::new(model), kernel, Arc::new(NoOverrides)),
            family: Family::Custom,
        })
    }

    pub(crate) fn kernel(&self) -> Kernel {
        self.simulator.kernel
    }

    pub(crate) fn sites(&self) -> u32 {
        self.simulator.sites as u32
    }

    /// Whether the model is known to flip a site at every step, so that it never mixes.
    pub(crate) fn is_periodic(&self) -> bool {
        match &self.family {
            Family::Ergm(ergm) => ergm.is_periodic(),
            Family::Spins(spins) => spins.is_periodic(),
            Family::Custom => false,
        }
    }

    /// The same law under another kernel that its family takes. A model of the caller's own keeps its kernel.
    pub(crate) fn with_kernel(&self, kernel: Kernel) -> Self {
        match &self.family {
            Family::Ergm(ergm) => ergm.with_kernel(kernel).into(),
            Family::Spins(spins) => spins.with_kernel(kernel).into(),
            Family::Custom => self.clone(),
        }
    }

    pub(crate) fn as_ergm(&self) -> Option<&Ergm> {
        if let Family::Ergm(ergm) = &self.family { Some(ergm) } else { None }
    }

    /// Where a single chain starts by default.
    pub(crate) fn default_start(&self) -> InitialState {
        match &self.family {
            Family::Spins(spins) if spins.default_start() > 0 => InitialState::Complete,
            _ if self.simulator.initial(InitialState::Observed).is_ok() => InitialState::Observed,
            _ => InitialState::Empty,
        }
    }

    /// How a sentence calls a start, as in "the empty start".
    pub(crate) fn start_name(&self, start: InitialState) -> String {
        match (&self.family, start) {
            (Family::Ergm(_), _) | (_, InitialState::Observed) => start.to_string(),
            (_, InitialState::Empty) => "all-zeros".into(),
            (_, InitialState::Complete) => "all-ones".into(),
            (_, InitialState::Ones(ones)) => format!("{ones}-ones"),
        }
    }

    /// The packed state of a start, unless the model rules it out.
    pub(crate) fn start(&self, start: InitialState) -> Result<Vec<u32>> {
        let state = self.simulator.initial(start)?;
        let Some(violation) = self.simulator.violation(&state) else { return Ok(state) };
        let remedy = if self.as_ergm().is_some() { "empty" } else { "zeros" };
        Err(invalid!("the {} start {violation}; use `start = {remedy}`", self.start_name(start)))
    }

    /// Whether the two are known to be the same chain.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.family != Family::Custom && self.family == other.family
    }
}

impl From<Ergm> for MarkovChain {
    fn from(ergm: Ergm) -> Self {
        Self { simulator: ergm.simulator(), family: Family::Ergm(Arc::new(ergm)) }
    }
}

impl From<Spins> for MarkovChain {
    fn from(spins: Spins) -> Self {
        Self { simulator: spins.simulator(), family: Family::Spins(spins) }
    }
}

impl fmt::Display for MarkovChain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.family {
            Family::Ergm(ergm) => ergm.fmt(formatter),
            Family::Spins(spins) => spins.fmt(formatter),
            Family::Custom => write!(formatter, "a model on {} sites, {}", self.sites(), self.kernel()),
        }
    }
}

impl fmt::Debug for MarkovChain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "MarkovChain({self})")
    }
}
