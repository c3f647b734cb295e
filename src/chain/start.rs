//! Where chains start.

use serde::{Serialize, Serializer};
use std::fmt;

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
