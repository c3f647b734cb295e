//! What a spin system has for the experiments.

use super::tables::SpinTables;
use super::{SpinLaw, Spins, stored, theory};
use crate::chain::{ChainSpec, Copies, Observable, Start, Starts};
use crate::graph::{Interactions, Origin};
use crate::kernel::Kernel;
use crate::model::{Family, MarkovChain, SweepParameter};
use crate::state::Bits;
use serde_json::{Value, json};
use std::any::Any;
use std::sync::Arc;

impl From<Spins> for MarkovChain {
    fn from(spins: Spins) -> Self {
        let simulator = spins.simulator();
        Self::of_family(Arc::new(spins), simulator)
    }
}

impl Spins {
    /// Whether every site favours the value of each of its neighbours.
    fn is_ferromagnet(&self) -> bool {
        self.tables.weights.iter().all(|&weight| weight >= 0)
    }
}

impl Family for Spins {
    fn description(&self) -> Value {
        let mut model = json!(self.law());
        model["n"] = self.sites().into();
        model["pairs"] = self.tables.interactions.pairs().into();
        match self.tables.interactions.origin() {
            Origin::Lattice { sides } => model["lattice"] = json!(sides),
            &Origin::Regular { degree, seed } => {
                model["regular"] = degree.into();
                model["graph_seed"] = seed.into();
            }
            Origin::Given => {}
        }
        json!({ "model": model })
    }

    fn target(&self) -> String {
        self.law().to_string()
    }

    fn parameter(&self) -> SweepParameter {
        match self.law() {
            SpinLaw::Ising { beta, .. } => SweepParameter { beta: Some(beta), ..SweepParameter::default() },
            SpinLaw::HardCore { fugacity } => {
                SweepParameter { fugacity: Some(fugacity), ..SweepParameter::default() }
            }
        }
    }

    fn stored(&self) -> Option<(&'static str, Value)> {
        Some((stored::NAME, stored::store(self)))
    }

    fn is_same(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn with_kernel(&self, kernel: Kernel) -> Option<MarkovChain> {
        kernel.can_be_coupled().then(|| Self { kernel, ..self.clone() }.into())
    }

    fn cheapest_kernel(&self) -> Option<Kernel> {
        Some(Kernel::Scan)
    }

    fn interactions(&self) -> Option<&Interactions> {
        Some(&self.tables.interactions)
    }

    fn site_values(&self) -> [i8; 2] {
        [false, true].map(|is_one| self.law().coding().spin(is_one))
    }

    fn site_labels(&self) -> [String; 2] {
        match self.law() {
            SpinLaw::HardCore { .. } => ["empty".into(), "occupied".into()],
            SpinLaw::Ising { .. } => [format!("spin {}", self.site_values()[0]), "spin +1".into()],
        }
    }

    /// All ones, unless the hard-core rule forbids that.
    fn default_start(&self) -> Start {
        if let SpinLaw::HardCore { .. } = self.law() { Start::Zeros } else { Start::Ones }
    }

    /// The uniform state that the fields favour less.
    fn slow_start(&self) -> Start {
        let tilt: i128 = (0..self.sites() as usize).map(|site| i128::from(self.tables.tilt(site))).sum();
        if tilt > 0 { Start::Zeros } else { self.default_start() }
    }

    /// Where sites differ, the sum of their fields does not settle it.
    fn has_rival_ends(&self) -> bool {
        let is_ising = matches!(self.law(), SpinLaw::Ising { .. });
        is_ising && *self.tables.interactions.origin() == Origin::Given && !self.is_symmetric()
    }

    fn is_slow_start(&self, start: &Start) -> bool {
        let is_uniform = matches!(start, Start::Zeros | Start::Ones);
        self.is_ferromagnet() && (*start == self.slow_start() || is_uniform && self.is_symmetric())
    }

    fn checkerboard(&self) -> Option<Bits> {
        let interactions = &self.tables.interactions;
        if let Origin::Lattice { sides } = interactions.origin() {
            let coordinates = |site: usize| {
                sides
                    .iter()
                    .rev()
                    .scan(site as u32, |rest, side| Some(std::mem::replace(rest, *rest / side) % side))
            };
            return Some(Bits::from_fn(self.sites(), |site| coordinates(site).sum::<u32>() % 2 == 0));
        }
        let colours = interactions.two_colouring(|_| true)?;
        Some(Bits::from_fn(self.sites(), |site| !colours[site]))
    }

    fn counted_from(&self, ones: u32) -> Option<ChainSpec> {
        let simulator = self.simulator_from(ones);
        let starts = Starts::all_at(simulator.model.with_ones(ones.into()));
        Some(simulator.spec(
            Copies::Single,
            starts,
            Observable::Counts { sites: self.sites(), start_ones: ones },
        ))
    }

    fn is_periodic(&self) -> bool {
        let SpinTables { biases, weights, .. } = &*self.tables;
        self.kernel.is_periodic_when_flat(self.sites().into())
            && biases.iter().chain(weights).all(|&entry| entry == 0)
    }

    fn is_symmetric(&self) -> bool {
        (0..self.sites() as usize).all(|site| self.tables.tilt(site) == 0)
    }

    fn has_mirror_phases(&self) -> bool {
        self.is_symmetric() && self.is_ferromagnet()
    }

    /// It is known on the cycle (Lubetzky and Sly, arXiv:0909.4320).
    fn cutoff_constant(&self) -> Option<f64> {
        Some(0.5 / theory::scaled_gap(self)?)
    }

    fn relaxation_time(&self) -> Option<f64> {
        Some(f64::from(self.sites()) / theory::scaled_gap(self)?)
    }

    fn is_critical_or_colder(&self) -> bool {
        theory::is_critical_or_colder(self)
    }

    fn shape(&self) -> String {
        self.tables.interactions.kind()
    }
}
