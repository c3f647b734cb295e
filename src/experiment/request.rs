//! Every kind of request, and of answer.

use super::burnin::{self, Round};
use super::sample::Measured;
use super::{Burnin, Couple, Run, Sample, Solve, Sweep, couple, run, sample, solve, sweep};
use serde::{Deserialize, Serialize};

/// What is asked. With a seed and a number of chains, it decides the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
pub enum Request {
    /// A measured curve.
    Run(Run),
    /// An exact curve.
    Exact(Solve),
    /// AcceptanceTables for many sizes and targets.
    Sweep(Sweep),
    /// Meeting times.
    Couple(Couple),
    /// Graphs.
    Sample(Sample),
    /// A burn-in.
    Burnin(Burnin),
}

/// How far a request with a search for the burn-in has come.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// In a round of the search.
    Searching(Round),
    /// Past the search, whose answer rests on this round.
    Concluded(Round),
    /// Past the search, and drawing samples.
    Drawing(Measured),
}

/// The answer to a [`Request`] of the same kind.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[allow(missing_docs)]
pub enum Report {
    Run(run::Report),
    Exact(solve::Report),
    Sweep(sweep::Report),
    Couple(couple::Report),
    Sample(sample::Report),
    Burnin(burnin::Report),
}

impl Request {
    /// The command that asks it.
    pub fn command(&self) -> &'static str {
        match self {
            Self::Run(_) => "run",
            Self::Exact(_) => "exact",
            Self::Sweep(_) => "sweep",
            Self::Couple(_) => "couple",
            Self::Sample(_) => "sample",
            Self::Burnin(_) => "burnin",
        }
    }

    /// Whether it runs any chains.
    pub fn is_simulated(&self) -> bool {
        !matches!(self, Self::Exact(_) | Self::Sweep(Sweep { exact: true, .. }))
    }

    /// The number of chains that suits it.
    pub fn default_chains(&self) -> u32 {
        match self {
            Self::Run(_) | Self::Sweep(_) | Self::Exact(_) => 65_536,
            Self::Couple(_) => 16_384,
            Self::Sample(sample) => sample.graphs.max(1000),
            Self::Burnin(search) => burnin::default_chains(search.tolerance),
        }
    }

    /// The first part in which two requests need different counts. A curve's ε only reads them.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        let [ours, theirs] = [self, other].map(|request| serde_json::to_value(request).unwrap_or_default());
        let mut fields = ours.as_object()?.iter().filter(|(name, _)| *name != "eps");
        fields.find(|&(name, value)| theirs[name] != *value).map(|(name, _)| name.clone())
    }
}
