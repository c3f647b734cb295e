//! The commands.

use super::Parameter;
use super::options::{CURVES, PARAMETERS};

/// What a [`Call`](super::Call) does. `docs/commands.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the manual describes them")]
pub enum Command {
    Run,
    Exact,
    Sweep,
    Couple,
    Stats,
    Sample,
    Burnin,
    Gof,
    Fit,
    View,
    Merge,
    Show,
    Plot,
    Devices,
    Verify,
    Bench,
}

impl Command {
    /// Every command.
    pub const ALL: [Self; 16] = {
        use Command::*;
        [
            Run, Exact, Sweep, Couple, Stats, Sample, Burnin, Gof, Fit, View, Merge, Show, Plot, Devices,
            Verify, Bench,
        ]
    };

    /// The command with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|command| command.name() == name)
    }

    /// As it is typed.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether it gives a curve, and so has a default model.
    pub(super) fn gives_curves(self) -> bool {
        CURVES.contains(&self)
    }

    /// What it does before any chain runs.
    pub(super) fn first_stage(self) -> &'static str {
        match self {
            Self::Merge | Self::Show | Self::Plot => "reading the result",
            Self::Devices => "looking for devices",
            Self::Verify => "checking the devices",
            Self::Bench => "timing the devices",
            _ => "building the model",
        }
    }

    /// The parameters that it takes.
    pub fn parameters(self) -> impl Iterator<Item = &'static Parameter> {
        PARAMETERS
            .iter()
            .filter(move |parameter| parameter.commands.iter().any(|commands| commands.contains(&self)))
    }
}
