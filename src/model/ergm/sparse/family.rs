//! What a sparse graph model has for the experiments.

use super::SparseChain;
use crate::chain::Start;
use crate::kernel::Kernel;
use crate::model::ergm::constraints::Rule;
use crate::model::ergm::{Conserved, Ergm, stored};
use crate::model::{Family, MarkovChain};
use crate::state::Bits;
use crate::text::{count, significant};
use serde_json::Value;
use std::any::Any;
use std::fmt;

impl fmt::Display for SparseChain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.model.ergm.fmt(formatter)
    }
}

impl Family for SparseChain {
    fn description(&self) -> Value {
        self.model.ergm.description()
    }

    fn target(&self) -> String {
        self.model.ergm.target()
    }

    fn stored(&self) -> Option<(&'static str, Value)> {
        Some((stored::NAME, stored::store(&self.model.ergm, self.model.room())))
    }

    fn is_same(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| other.model.ergm == self.model.ergm)
    }

    fn with_kernel(&self, kernel: Kernel) -> Option<MarkovChain> {
        let ergm = self.model.ergm.with_kernel(kernel);
        (ergm.kernel != self.model.ergm.kernel)
            .then(|| Self::chain(ergm, self.model.room().map(|room| room as usize)))
    }

    fn cheapest_kernel(&self) -> Option<Kernel> {
        Some(self.model.ergm.cheapest_sparse_kernel())
    }

    fn ergm(&self) -> Option<&Ergm> {
        Some(&self.model.ergm)
    }

    fn sparse(&self) -> Option<&SparseChain> {
        Some(self)
    }

    fn default_start(&self) -> Start {
        if self.model.observed.is_some() { Start::Observed } else { Start::Zeros }
    }

    fn least_start(&self) -> Start {
        let is_allowed = || self.model.violation(&self.model.layout.pack_free([])).is_none();
        if self.conserved_edges().is_none() && is_allowed() { Start::Zeros } else { self.default_start() }
    }

    /// Moving one edge reaches every graph while pairs are only held or forbidden. Switches are known to do so only if none is.
    fn barrier(&self) -> Option<String> {
        let ergm = &self.model.ergm;
        let restrictions = &ergm.restrictions;
        let Some(conserved) = restrictions.conserved else { return Family::barrier(ergm) };
        let are_switches = conserved == Conserved::Degrees;
        let constraints = ergm.compiled.constraints.iter();
        if let Some(constraint) =
            constraints.clone().find(|constraint| are_switches || constraint.rule != Rule::FixesPairs)
        {
            return Some(format!(
                "the infinite coefficient of {:?}",
                ergm.statistics().names()[constraint.statistic]
            ));
        }
        let bounds_free_degrees = !matches!(
            (conserved, ergm.max_degrees()),
            (Conserved::Degrees, _)
                | (_, [None, None])
                | (Conserved::OutDegrees, [_, None])
                | (Conserved::InDegrees, [None, _])
        );
        if bounds_free_degrees {
            return Some("the bound on the degrees".into());
        }
        (are_switches && restrictions.holds_any() && !restrictions.frees_whole_groups())
            .then(|| "holding these pairs".into())
    }

    fn checkerboard(&self) -> Option<Bits> {
        self.model.ergm.checkerboard()
    }

    fn monitored(&self) -> usize {
        Family::monitored(&self.model.ergm)
    }

    fn settings_elsewhere(&self, burnin: u32, thinning: Option<u32>) -> Option<String> {
        let Some(edges) = self.conserved_edges().filter(|&edges| edges > 0) else {
            return self
                .model
                .ergm
                .settings_elsewhere(burnin, thinning)
                .filter(|_| self.model.ergm.restrictions.is_empty());
        };
        let per_edge = f64::from(burnin) / edges as f64;
        let usual = if per_edge <= 10.0 { "are enough" } else { "are too few" };
        let verdict = format!(
            "That is {} steps for each of {} edges, holds included. The usual ten {usual}.",
            significant(per_edge, 3),
            count(edges as u64)
        );
        Some(verdict)
    }
}
