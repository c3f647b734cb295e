//! What the hypercube has for the experiments.

use super::{Cube, Model, Target};
use crate::chain::{ChainSpec, Start};
use crate::error::{Result, malformed};
use crate::kernel::Kernel;
use crate::model::{Family, MarkovChain, SweepParameter};
use serde::Deserialize;
use serde_json::{Value, json};
use std::any::Any;
use std::fmt;
use std::sync::Arc;

pub const NAME: &str = "hypercube";

/// Its stored form is its description.
pub fn load(stored: Value) -> Result<MarkovChain> {
    let n = u32::deserialize(&stored["n"]).map_err(malformed)?;
    let kernel = Kernel::deserialize(&stored["kernel"]).map_err(malformed)?;
    Ok(Model::new(n, serde_json::from_value(stored).map_err(malformed)?, kernel)?.into())
}

impl From<Model> for MarkovChain {
    fn from(model: Model) -> Self {
        let cube = Cube::new(&model, 0);
        Self::of_family(Arc::clone(&cube) as _, cube.simulator())
    }
}

impl Family for Cube {
    fn description(&self) -> Value {
        json!({ "model": *self.model })
    }

    fn target(&self) -> String {
        self.model.target().to_string()
    }

    fn parameter(&self) -> SweepParameter {
        let target = self.model.target();
        let beta = if let Target::CurieWeiss { beta, .. } = *target { Some(beta) } else { None };
        SweepParameter { theta: target.constant_theta(), beta, fugacity: None }
    }

    fn stored(&self) -> Option<(&'static str, Value)> {
        Some((NAME, json!(*self.model)))
    }

    fn is_same(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| other.model == self.model)
    }

    fn with_kernel(&self, kernel: Kernel) -> Option<MarkovChain> {
        Some(Model::new(self.n, self.model.target().clone(), kernel).ok()?.into())
    }

    fn default_start(&self) -> Start {
        Start::Ones
    }

    fn counted_from(&self, ones: u32) -> Option<ChainSpec> {
        Some(Arc::new(Self { start: ones, ..self.clone() }).single())
    }

    fn lumped(&self) -> Option<Model> {
        Some(Model::clone(&self.model))
    }

    fn is_periodic(&self) -> bool {
        self.model.is_periodic()
    }
}

impl fmt::Display for Cube {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.model.fmt(formatter)
    }
}
