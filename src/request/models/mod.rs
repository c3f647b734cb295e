//! The models that the options describe. Each family reads its own, if its target was given.

mod constrained;
mod exchange;
pub mod graphs;
mod hypercube;
mod network;
mod polynomial;
mod restrictions;
mod spins;

use super::{Asked, Options, only};
use crate::error::{Result, invalid};
use crate::experiment::Series;
use crate::model::MarkovChain;

/// Gives a series for each target, with a chain for each size. It gives none if the target is not of its family.
type Reader = fn(&mut Asked) -> Result<Vec<Series>>;

const FAMILIES: [Reader; 6] =
    [exchange::read, constrained::read, graphs::read, polynomial::read, spins::read, hypercube::read];

const TARGETS: [&str; 10] =
    ["theta", "p", "penalty", "curie_weiss", "levels", "ising", "hardcore", "east", "fa", "formula"];

impl Asked {
    pub(super) fn has_target(&self) -> bool {
        self.options.density.is_some()
            || self.has_restrictions()
            || self.options.given().iter().any(|parameter| TARGETS.contains(&parameter.name))
    }

    /// Every model that was asked for. There is at least one.
    pub(super) fn models(&mut self) -> Result<Vec<Series>> {
        self.at_most_one_of(&TARGETS)?;
        for read in FAMILIES {
            let series = read(self)?;
            if !series.is_empty() {
                return Ok(series
                    .into_iter()
                    .map(|series| Series { graphs: self.graph_names.clone(), ..series })
                    .collect());
            }
        }
        Err(invalid!(
            "give a model: `formula` with `coef`; `constraint` with `graph`; `theta`, `p`, `penalty`, `curie_weiss` or `levels`; `ising` or `hardcore`; `density`, `east` or `fa`"
        ))
    }

    /// The one model.
    pub(super) fn model(&mut self) -> Result<MarkovChain> {
        let Options { theta, p, penalty, curie_weiss, ising, hardcore, east, fa, density, drift, .. } =
            &self.options;
        // In `0,5`, the comma is more likely the mistake than the 0.
        for targets in
            [theta, p, penalty, curie_weiss, ising, hardcore, east, fa, density, drift].into_iter().flatten()
        {
            only(targets.clone(), "target")?;
        }
        only(only(self.models()?, "target")?.chains, "size")
    }
}
