//! Where chains start.

use crate::state::Bits;
use serde::{Serialize, Serializer};
use std::fmt;
use std::sync::Arc;

/// Where chains start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Start {
    /// Every site 1: the complete graph.
    #[default]
    Ones,
    /// Every site 0: the empty graph.
    Zeros,
    /// This many ones, at the first sites. A graph has them on its first vertices.
    Weight(u32),
    /// The state that the model was fitted to.
    Observed,
    /// Each chain draws its own state, uniformly.
    Random,
    /// Ones and zeros in turn: along each side of a lattice, across each edge of a graph of spins that has two
    /// colours, or else by the sites' numbers. The first site is 1. A graph joins its even vertices to its odd ones.
    Checkerboard,
    /// This value for each site. [`MarkovChain::start_of_graph`](crate::model::MarkovChain::start_of_graph) makes one of a graph.
    Given(Arc<Bits>),
}

impl From<Bits> for Start {
    fn from(sites: Bits) -> Self {
        Self::Given(Arc::new(sites))
    }
}

impl Start {
    /// The start with this many ones at the first of some sites.
    pub(crate) fn with_ones(ones: u32, sites: u32) -> Self {
        match ones {
            0 => Self::Zeros,
            _ if ones == sites => Self::Ones,
            _ => Self::Weight(ones),
        }
    }

    /// Its ones, if they are at the first of these many sites.
    pub(crate) fn leading_ones(&self, sites: u32) -> Option<u32> {
        match *self {
            Self::Zeros => Some(0),
            Self::Ones => Some(sites),
            Self::Weight(ones) => Some(ones),
            _ => None,
        }
    }
}

/// Its name in JSON.
impl fmt::Display for Start {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zeros => formatter.pad("empty"),
            Self::Ones => formatter.pad("complete"),
            Self::Weight(ones) => ones.fmt(formatter),
            Self::Observed => formatter.pad("observed"),
            Self::Random => formatter.pad("random"),
            Self::Checkerboard => formatter.pad("checkerboard"),
            Self::Given(_) => formatter.pad("given"),
        }
    }
}

impl Serialize for Start {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Weight(ones) => serializer.serialize_u32(ones),
            _ => serializer.collect_str(self),
        }
    }
}
