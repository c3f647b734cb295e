//! What a constrained chain has for the experiments.

use super::{Constrained, Facilitation, Tables};
use crate::chain::{ChainSpec, Start};
use crate::error::{Result, malformed};
use crate::graph::Interactions;
use crate::model::{Draw, Family, Growth, GrowthNames, MarkovChain, OfStatistics, SweepParameter};
use crate::state::Bits;
use crate::text::brief;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::any::Any;
use std::sync::Arc;

pub const NAME: &str = "constrained";

/// Its description, which is its stored form too.
#[derive(Serialize, Deserialize)]
struct Described {
    target: Facilitation,
    density: f64,
    n: u32,
    lattice: Vec<u32>,
}

pub fn load(stored: Value) -> Result<MarkovChain> {
    let Described { target, density, lattice, .. } = serde_json::from_value(stored).map_err(malformed)?;
    Ok(Constrained::new(target, &lattice, density)?.into())
}

impl From<Constrained> for MarkovChain {
    fn from(model: Constrained) -> Self {
        let simulator = model.simulator_from(0);
        Self::of_family(Arc::new(model), simulator)
    }
}

impl Constrained {
    fn described(&self) -> Value {
        let Tables { facilitation, density, .. } = *self.0;
        json!(Described { target: facilitation, density, n: self.sites(), lattice: self.sides().into() })
    }

    fn shortest_side(&self) -> f64 {
        self.sides().iter().copied().fold(u32::MAX, u32::min).into()
    }
}

impl Family for Constrained {
    fn description(&self) -> Value {
        json!({ "model": self.described() })
    }

    fn target(&self) -> String {
        format!("{}, P = {}", self.0.facilitation, brief(self.0.density))
    }

    fn parameter(&self) -> SweepParameter {
        SweepParameter { density: Some(self.0.density), ..SweepParameter::default() }
    }

    fn stored(&self) -> Option<(&'static str, Value)> {
        Some((NAME, self.described()))
    }

    fn is_same(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn interactions(&self) -> Option<&Interactions> {
        Some(&self.0.interactions)
    }

    fn default_start(&self) -> Start {
        Start::Ones
    }

    fn checkerboard(&self) -> Option<Bits> {
        self.0.interactions.checkerboard().map(|colours| Bits::of(&colours))
    }

    fn energy(&self) -> Option<OfStatistics> {
        let log_odds = libm::log(self.0.density / (1.0 - self.0.density));
        Some(Arc::new(move |statistics| 0.0 - log_odds * statistics[0]))
    }

    fn counted_from(&self, ones: u32) -> Option<ChainSpec> {
        Some(self.simulator_from(ones).counting_from(ones))
    }

    fn direct_draws(&self) -> Option<Draw> {
        let (sites, threshold) = (self.sites() as usize, self.0.thresholds[0]);
        Some(Arc::new(move |rng| {
            Bits::of(
                &rng.start_uniforms().take(sites).map(|uniform| uniform <= threshold).collect::<Vec<_>>(),
            )
        }))
    }

    /// With zeros of density q, East's front needs about q^−(1 + log₂(1/q)/2) sweeps for each site (Cancrini, Martinelli,
    /// Roberto and Toninelli 2008). That of FA-1f is faster.
    fn usual_steps(&self) -> Option<f64> {
        let rarity = (1.0 - self.0.density).recip();
        Some(
            f64::from(self.sites())
                * self.shortest_side()
                * libm::pow(rarity, 1.0 + libm::log2(rarity) / 2.0),
        )
    }

    fn relative_error(&self) -> Option<f64> {
        Some(libm::scalbn(f64::from(self.sites()), -63) / self.0.density.min(1.0 - self.0.density))
    }

    /// A front crosses the box at a steady speed, and is normal about its mean (Ganguly, Lubetzky and Martinelli, arXiv:1312.7863).
    fn growth(&self) -> Option<Growth> {
        let names = match self.sides() {
            [_] => GrowthNames { time: "n²", window: "n^(3/2)", ratio: "√n", letters: None },
            _ => GrowthNames {
                time: "n L",
                window: "n √L",
                ratio: "√L",
                letters: Some("L is the shortest side."),
            },
        };
        let ratio = self.shortest_side().sqrt();
        Some(Growth { window: f64::from(self.sites()) * ratio, ratio, names })
    }

    fn shape(&self) -> String {
        self.0.interactions.kind()
    }
}
