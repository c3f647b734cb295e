//! What the hypercube has for the experiments.

use super::{Cube, Model, Target};
use crate::chain::{ChainSpec, Start};
use crate::error::{Result, malformed};
use crate::kernel::Kernel;
use crate::model::{Family, MarkovChain, OfStatistics, SweepParameter};
use crate::state::Bits;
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
        SweepParameter { theta: target.constant_theta(), beta, ..SweepParameter::default() }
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

    fn checkerboard(&self) -> Option<Bits> {
        Some(Bits::from_fn(self.n, |site| site % 2 == 0))
    }

    /// That of the magnet leaves out β and the field, as that of an Ising model does. Any other is −ln of the weight.
    fn energy(&self) -> Option<OfStatistics> {
        let n = f64::from(self.n);
        Some(match *self.model.target() {
            Target::CurieWeiss { .. } => Arc::new(move |ones| -(2.0 * ones[0] - n).powi(2) / (2.0 * n)),
            Target::Constant { theta } => Arc::new(move |ones| -libm::log(theta) * ones[0]),
            Target::Levels { .. } => {
                let mut energies = vec![0.0];
                (0..self.n)
                    .for_each(|level| energies.push(energies[level as usize] - self.model.log_ratio(level)));
                Arc::new(move |ones| energies[ones[0] as usize])
            }
        })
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
