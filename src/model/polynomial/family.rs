//! What a polynomial model has for the experiments.

use super::{PolynomialModel, stored};
use crate::chain::{ChainSpec, Start};
use crate::kernel::Kernel;
use crate::model::{Family, MarkovChain, SpinLaw, SweepParameter};
use crate::state::Bits;
use serde_json::{Value, json};
use std::any::Any;
use std::sync::Arc;

impl From<PolynomialModel> for MarkovChain {
    fn from(model: PolynomialModel) -> Self {
        let simulator = model.simulator_from(0);
        Self::of_family(Arc::new(model), simulator)
    }
}

impl Family for PolynomialModel {
    fn description(&self) -> Value {
        let mut model = json!(self.law());
        model["n"] = self.sites().into();
        model["terms"] = self.polynomial().terms().len().into();
        model["order"] = self.polynomial().order().into();
        json!({ "model": model })
    }

    fn target(&self) -> String {
        self.law().to_string()
    }

    fn parameter(&self) -> SweepParameter {
        self.law().parameter()
    }

    fn stored(&self) -> Option<(&'static str, Value)> {
        Some((stored::NAME, stored::store(self)))
    }

    fn is_same(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn with_kernel(&self, kernel: Kernel) -> Option<MarkovChain> {
        Self::takes(kernel).then(|| Self { kernel, ..self.clone() }.into())
    }

    fn cheapest_kernel(&self) -> Option<Kernel> {
        Some(Kernel::Scan)
    }

    fn own_names(&self) -> &[String] {
        self.polynomial().own_names()
    }

    fn site_values(&self) -> [i8; 2] {
        [false, true].map(|is_one| self.law().coding().spin(is_one))
    }

    fn site_labels(&self) -> [String; 2] {
        self.law().site_labels()
    }

    fn default_start(&self) -> Start {
        Start::Ones
    }

    /// The uniform states, and one of low energy unless those are the extremes.
    fn slow_starts(&self) -> Vec<(Start, Option<&'static str>)> {
        let mut starts = vec![(Start::Ones, None)];
        starts.extend((!self.is_symmetric()).then_some((Start::Zeros, None)));
        if !self.tables.is_monotone() {
            starts.push((self.tables.best_annealed().clone().into(), Some("an annealed state")));
        }
        starts
    }

    fn watched_products(&self) -> &[Vec<u32>] {
        self.tables.shared_products()
    }

    fn checkerboard(&self) -> Option<Bits> {
        Some(Bits::from_fn(self.sites(), |site| site % 2 == 0))
    }

    fn counted_from(&self, ones: u32) -> Option<ChainSpec> {
        Some(self.simulator_from(ones).counting_from(ones))
    }

    fn is_periodic(&self) -> bool {
        let is_flat = self.tables.links.is_empty() && self.tables.biases.iter().all(|&bias| bias == 0);
        is_flat && self.kernel.is_periodic_when_flat(self.sites().into())
    }

    fn is_symmetric(&self) -> bool {
        self.tables.is_signed
            && matches!(self.law(), SpinLaw::Ising { field: 0.0, .. })
            && self.polynomial().terms().all(|(factors, _)| factors.len() % 2 == 0)
    }

    fn has_mirror_phases(&self) -> bool {
        self.is_symmetric() && self.tables.is_monotone()
    }

    fn shape(&self) -> String {
        "polynomials".into()
    }
}
