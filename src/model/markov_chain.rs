//! Any model under any kernel, as one type.

use super::{Ergm, MAX_BITS};
use crate::chain::{NoOverrides, Simulator};
use crate::error::{Result, require};
use crate::flip_model::FlipModel;
use crate::kernel::Kernel;
use crate::state::State;
use std::fmt;
use std::sync::Arc;

/// A model under a kernel, for the experiments that take any family of models. An [`Ergm`] converts
/// into one.
#[derive(Clone)]
pub struct MarkovChain {
    pub(crate) simulator: Simulator,
    pub(crate) family: Family,
}

/// What a chain was made from, for storing it and for describing it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Family {
    Ergm(Arc<Ergm>),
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
            Family::Custom => false,
        }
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

impl fmt::Display for MarkovChain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.family {
            Family::Ergm(ergm) => ergm.fmt(formatter),
            Family::Custom => write!(formatter, "a model on {} sites, {}", self.sites(), self.kernel()),
        }
    }
}

impl fmt::Debug for MarkovChain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "MarkovChain({self})")
    }
}
