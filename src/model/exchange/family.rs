//! What an exchange chain has for the experiments.

use super::rule::Law;
use super::{Exchange, stored};
use crate::chain::{ChainSpec, Start};
use crate::graph::Interactions;
use crate::model::stored_interactions::describe;
use crate::model::{Draw, Family, Growth, MAX_STEPS, MarkovChain, OfStatistics, SpinLaw, SweepParameter};
use crate::state::Bits;
use crate::text::brief;
use serde_json::{Value, json};
use std::any::Any;
use std::sync::Arc;

impl From<Exchange> for MarkovChain {
    fn from(model: Exchange) -> Self {
        let simulator = model.simulator();
        Self::of_family(Arc::new(model), simulator)
    }
}

impl Exchange {
    /// The ones lie together, at the end that any drift leads away from.
    fn packed_start(&self) -> (Start, Option<&'static str>) {
        if self.rule.law.log_slope() < 0.0 {
            (self.rule.last_sites().into(), Some("ones at the last sites"))
        } else {
            (self.default_start(), Some("ones at the first sites"))
        }
    }
}

impl Family for Exchange {
    fn description(&self) -> Value {
        let mut model = match &self.rule.law {
            Law::Uniform if self.rule.graph.is_none() => {
                json!({ "target": "bernoulli-laplace", "n": self.rule.sites })
            }
            Law::Uniform => json!({ "target": "exclusion" }),
            Law::Drift(drift) => json!({ "target": "asep", "drift": drift }),
            Law::Ising(tables) => json!(tables.law),
        };
        model["density"] = self.density.into();
        model["ones"] = self.ones().into();
        self.interactions().inspect(|graph| describe(graph, &mut model));
        json!({ "model": model })
    }

    fn target(&self) -> String {
        let law = match &self.rule.law {
            Law::Uniform if self.rule.graph.is_none() => "Bernoulli–Laplace".into(),
            Law::Uniform => "exclusion".into(),
            Law::Drift(drift) => format!("ASEP, drift {}", brief(*drift)),
            Law::Ising(tables) => format!("Kawasaki's chain for {}", tables.law),
        };
        format!("{law}, density {}", brief(self.density))
    }

    fn parameter(&self) -> SweepParameter {
        let of_spins = self.rule.law.of_spins().map(SpinLaw::parameter).unwrap_or_default();
        SweepParameter { density: Some(self.density), drift: self.rule.law.drift(), ..of_spins }
    }

    fn stored(&self) -> Option<(&'static str, Value)> {
        Some((stored::NAME, stored::store(self)))
    }

    fn is_same(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn interactions(&self) -> Option<&Interactions> {
        self.rule.graph.as_deref()
    }

    fn site_values(&self) -> [i8; 2] {
        self.rule.law.of_spins().map_or([0, 1], |law| [false, true].map(|is_one| law.coding().spin(is_one)))
    }

    fn site_labels(&self) -> [String; 2] {
        self.rule.law.of_spins().map_or_else(|| ["empty", "occupied"].map(String::from), SpinLaw::site_labels)
    }

    fn default_start(&self) -> Start {
        Start::Weight(self.ones())
    }

    fn least_start(&self) -> Start {
        self.default_start()
    }

    /// The first sites lie together on a lattice whose first side is a longest one, and need not elsewhere. Under an Ising
    /// model, the ones may be slowest to leave one colour.
    fn slow_starts(&self) -> Vec<(Start, Option<&'static str>)> {
        let is_packed = |graph: &Interactions| {
            graph.sides().first().is_some_and(|first| graph.sides().iter().all(|side| side <= first))
        };
        let mut starts = vec![self.packed_start()];
        if !self.interactions().is_none_or(is_packed) {
            starts.extend(self.rule.ball().map(|ball| (ball.into(), Some("a ball of ones"))));
        }
        if self.rule.law.of_spins().is_some() {
            starts.extend(self.rule.one_colour().map(|colour| (colour.into(), Some("ones on one colour"))));
        }
        starts
    }

    /// Without a graph all states are alike.
    fn is_slow_start(&self, start: &Start) -> bool {
        self.rule.graph.is_none() && *start != Start::Random
            || self.rule.bias().is_some() && *start == self.packed_start().0
    }

    fn checkerboard(&self) -> Option<Bits> {
        let by_numbers = || Some(Bits::from_fn(self.rule.sites, |site| site % 2 == 0));
        self.interactions().map_or_else(by_numbers, |graph| Some(Bits::of(&graph.checkerboard()?)))
    }

    fn energy(&self) -> Option<OfStatistics> {
        let slope = self.rule.law.log_slope();
        self.rule.law.drift().map(|_| Arc::new(move |statistics: &[f64]| 0.0 - slope * statistics[1]) as _)
    }

    fn counted_from(&self, ones: u32) -> Option<ChainSpec> {
        (ones == self.ones()).then(|| self.simulator().counting_from(ones))
    }

    fn fixed_ones(&self) -> Option<u32> {
        Some(self.ones())
    }

    fn displacement_rates(&self) -> Option<&[[f64; 2]]> {
        self.rule.displacement_rates.as_deref()
    }

    fn direct_draws(&self) -> Option<Draw> {
        self.rule.direct_draws()
    }

    fn usual_steps(&self) -> Option<f64> {
        self.rule.usual_steps()
    }

    fn horizon(&self, eps: f64) -> Option<u32> {
        Some((self.rule.horizon(eps)?.ceil() as u32).clamp(2, MAX_STEPS))
    }

    fn relative_error(&self) -> Option<f64> {
        let outcomes = f64::from(self.rule.choices())
            * match self.rule.law {
                Law::Uniform if self.rule.graph.is_none() => self.rule.sites.into(),
                Law::Uniform => 1.0,
                Law::Drift(drift) => drift.min(1.0 - drift).recip(),
                Law::Ising(_) => return None,
            };
        Some(libm::scalbn(outcomes, -63))
    }

    fn growth(&self) -> Option<Growth> {
        self.rule.growth()
    }

    fn cutoff_constant(&self) -> Option<f64> {
        self.rule.cutoff_constant()
    }

    fn limit_profile(&self, start: &Start, offset: f64) -> Option<f64> {
        self.rule
            .limit_profile(offset)
            .filter(|_| self.is_slow_start(start) || *start == self.packed_start().0)
    }

    fn relaxation_time(&self) -> Option<f64> {
        self.rule.relaxation_time()
    }

    fn shape(&self) -> String {
        self.interactions().map(Interactions::kind).unwrap_or_default()
    }
}
