//! What a graph model has for the experiments.

use super::sparse::SparseChain;
use super::{Ergm, infinity, stored};
use crate::chain::Start;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::model::{Family, MarkovChain, Model, Target};
use crate::state::{Bits, State};
use serde_json::{Value, json};
use std::any::Any;
use std::sync::Arc;

/// From this many vertices on, the choice of a kernel can cost or save minutes.
const LARGE: usize = 100;

impl From<Ergm> for MarkovChain {
    fn from(ergm: Ergm) -> Self {
        if ergm.is_sparse() {
            return SparseChain::chain(ergm, None);
        }
        let simulator = ergm.simulator();
        Self::of_family(Arc::new(ergm), simulator)
    }
}

impl Family for Ergm {
    fn description(&self) -> Value {
        let vertices = self.vertices();
        let kind = self.network.kind();
        let coefficient = |&value: &f64| infinity(value).map_or(json!(value), Value::from);
        let coefficients: Vec<_> = self.coefficients().iter().map(coefficient).collect();
        json!({
            "model": {
                "formula": self.formula, "statistics": self.statistics().names(), "coef": coefficients,
                "vertices": vertices, "directed": kind.is_directed(), "bipartite": kind.first_mode(),
                "max_out_degree": self.max_degrees()[0], "max_in_degree": self.max_degrees()[1],
                "constraint": self.restrictions.conserved,
            },
            "vertices": vertices,
        })
    }

    fn target(&self) -> String {
        self.named_coefficients()
    }

    fn stored(&self) -> Option<(&'static str, Value)> {
        Some((stored::NAME, stored::store(self, None)))
    }

    fn is_same(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn with_kernel(&self, kernel: Kernel) -> Option<MarkovChain> {
        Some(Ergm::with_kernel(self, kernel).into())
    }

    /// That is `scan`, which can also give exact draws. But it fills a graph up to a bound on the degrees in its own order, and
    /// such a graph is slow to change. And a large sparse graph needs fewer steps where they pick among its edges and triads.
    fn cheapest_kernel(&self) -> Option<Kernel> {
        const SPARSE: f64 = 0.05;
        let is_large_and_sparse = self.vertices() >= LARGE
            && !self.compiled.tables.is_monotone()
            && self.mean_edges_alone() < SPARSE * f64::from(self.dyads());
        Some(match is_large_and_sparse || self.max_degrees() != [None; 2] {
            true if self.favours_triangles() => Ergm::with_kernel(self, Kernel::Triadic).kernel,
            true => Kernel::Tnt,
            false => Kernel::Scan,
        })
    }

    fn ergm(&self) -> Option<&Ergm> {
        Some(self)
    }

    fn default_start(&self) -> Start {
        if self.network.graph().is_some() { Start::Observed } else { self.least_start() }
    }

    fn least_start(&self) -> Start {
        let sparsest = self.compiled.sparsest().filter(|graph| graph.edge_count() > 0);
        sparsest.map_or(Start::Zeros, |graph| graph.to_bits().into())
    }

    /// Both ends, of which the first is the one that the odds of a first edge favour less.
    fn slow_starts(&self) -> Vec<(Start, Option<&'static str>)> {
        let least = self.least_start();
        let name = (least != Start::Zeros).then_some("a sparse graph");
        let mut starts = vec![(least, name)];
        if self.has_constraints() {
            starts
                .extend(self.compiled.fullest().map(|graph| (graph.to_bits().into(), Some("a full graph"))));
        } else {
            let is_dense = self.mean_edges_alone() > f64::from(self.dyads()) / 2.0;
            starts.insert(usize::from(is_dense), (Start::Ones, None));
        }
        starts
    }

    fn barrier(&self) -> Option<String> {
        let name = &self.statistics().names()[self.barriers().first()?.statistic];
        Some(format!("the infinite coefficient of {name:?}"))
    }

    fn without_barriers(&self) -> Result<Option<MarkovChain>> {
        if self.barriers().is_empty() { Ok(None) } else { Ok(Some(Ergm::without_barriers(self)?.into())) }
    }

    fn are_sites_alike(&self, start: &Start) -> bool {
        !self.compiled.tables.has_attributes() && matches!(start, Start::Zeros | Start::Ones | Start::Random)
    }

    fn checkerboard(&self) -> Option<Bits> {
        let dyads = self.network.dyads();
        let is_across = |(i, j): (usize, usize)| i % 2 != j % 2;
        Some(Bits::from_fn(self.dyads(), |index| is_across(dyads.nth(index as u32))))
    }

    fn monitored(&self) -> usize {
        Ergm::monitored(self).count()
    }

    fn lumped(&self) -> Option<Model> {
        Model::of_edges(self.dyads(), Target::theta(self.constant_theta()?), self.kernel).ok()
    }

    fn mean_ones_if_independent(&self) -> Option<f64> {
        self.is_dyad_independent().then(|| self.mean_edges_alone())
    }

    fn is_periodic(&self) -> bool {
        self.kernel.is_periodic_when_flat(self.dyads().into())
            && self.compiled.tables.is_flat(self.network.dyads())
    }

    fn advice_on_search(&self) -> Option<String> {
        let kernel = self.kernel;
        if !kernel.is_uniform() || self.vertices() < LARGE {
            return None;
        }
        let cheapest = self.cheapest_kernel()?;
        Some(format!(
            "note: `kernel = {cheapest}` would be far cheaper than {kernel} here, but a burn-in holds only for its own kernel"
        ))
    }

    fn settings_elsewhere(&self, burnin: u32, thinning: Option<u32>) -> Option<String> {
        let is_ergms_default =
            self.kernel == Ergm::with_kernel(self, Kernel::Triadic).kernel && self.max_degrees() == [None; 2];
        let interval = thinning.map_or(String::new(), |lag| format!(", MCMC.interval = {lag}"));
        is_ergms_default.then(|| format!("In R: control.simulate.ergm(MCMC.burnin = {burnin}{interval})"))
    }
}
