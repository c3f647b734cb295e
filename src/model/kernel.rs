//! The rules for one step.

use crate::error::{Error, Result, invalid};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// How a chain takes a step. A move picks a site and proposes to flip it; r is the ratio of the
/// proposed state's weight to the current one's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kernel {
    /// Holds with probability ½, and otherwise makes a Metropolis move.
    #[default]
    Lazy,
    /// A move, accepted with probability min(1, r).
    Metropolis,
    /// A move, accepted with probability r/(1+r).
    Glauber,
    /// Tie/no-tie, for graphs: half of the proposals pick among the present edges.
    Tnt,
}

impl Kernel {
    /// Every kernel.
    pub const ALL: [Self; 4] = [Self::Lazy, Self::Metropolis, Self::Glauber, Self::Tnt];

    /// The name that `--kernel` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lazy => "lazy",
            Self::Metropolis => "metropolis",
            Self::Glauber => "glauber",
            Self::Tnt => "tnt",
        }
    }

    /// The share of steps that are moves.
    pub fn moves_per_step(self) -> f64 {
        if self == Self::Lazy { 0.5 } else { 1.0 }
    }

    /// The chance that a move is accepted, given ln r.
    pub(crate) fn acceptance(self, log_ratio: f64) -> f64 {
        match self {
            Self::Glauber => 1.0 / (1.0 + libm::exp(-log_ratio)),
            _ => libm::exp(log_ratio.min(0.0)),
        }
    }
}

/// Under `tnt`, how much likelier it is to propose removing an edge than adding it.
/// `edges` counts the edges of the graph that holds it.
pub(crate) fn tnt_removal_odds(edges: f64, dyads: f64) -> f64 {
    // The empty graph has no edge to pick, so it proposes additions twice as often.
    (dyads / edges + 1.0) / if edges == 1.0 { 2.0 } else { 1.0 }
}

impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Kernel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|kernel| kernel.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| invalid!("the kernels are lazy, metropolis, glauber and tnt"))
    }
}
