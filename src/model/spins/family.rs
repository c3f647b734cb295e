//! What a spin system has for the experiments.

use super::bit_lattice::BitLattice;
use super::tables::SpinTables;
use super::{SpinLaw, Spins, probes, stored, theory};
use crate::chain::{ChainSpec, Start};
use crate::graph::Interactions;
use crate::kernel::Kernel;
use crate::model::growth::normal_profile;
use crate::model::stored_interactions::describe;
use crate::model::{Family, MarkovChain, SweepParameter};
use crate::state::{Bits, State};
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
        self.tables.weights.are_all(|weight| weight >= 0)
    }

    /// The two ends of a monotone model's order. The first is the one that the fields favour less.
    fn extremes(&self) -> Option<Vec<(Start, Option<&'static str>)>> {
        let reversed = self.tables.reversed.as_ref()?;
        let end = |value: bool| {
            let sites = if value { reversed.opposite() } else { reversed.clone() };
            match sites.ones() as u32 {
                ones if ones % self.sites() == 0 => (Start::with_ones(ones, self.sites()), None),
                _ if self.checkerboard().as_ref() == Some(&sites) => (Start::Checkerboard, None),
                _ => (sites.into(), Some("a two-colouring")),
            }
        };
        let toward_top =
            |site: usize| i128::from(self.tables.tilt(site)) * if reversed.get(site) { -1 } else { 1 };
        let favours_top =
            !self.is_symmetric() && (0..self.sites() as usize).map(toward_top).sum::<i128>() > 0;
        Some(vec![end(!favours_top), end(favours_top)])
    }
}

impl Family for Spins {
    fn description(&self) -> Value {
        let mut model = json!(self.law());
        describe(self.interactions(), &mut model);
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
        let spins = Self::of_tables(Arc::clone(&self.tables), kernel).ok()?;
        kernel.can_be_coupled().then(|| spins.into())
    }

    fn cheapest_kernel(&self) -> Option<Kernel> {
        Some(if BitLattice::fits(&self.tables) { Kernel::Checkerboard } else { Kernel::Scan })
    }

    /// Those of a lattice include the spins beyond its boundary.
    fn rounded_terms(&self) -> usize {
        let interactions = self.interactions();
        let of_graph =
            || (0..interactions.sites()).map(|site| interactions.links(site).len()).max().unwrap_or(0);
        1 + interactions.as_lattice().map_or_else(of_graph, |lattice| 2 * lattice.sides.len())
    }

    fn interactions(&self) -> Option<&Interactions> {
        Some(&self.tables.interactions)
    }

    fn site_values(&self) -> [i8; 2] {
        [false, true].map(|is_one| self.law().coding().spin(is_one))
    }

    fn site_labels(&self) -> [String; 2] {
        self.law().site_labels()
    }

    /// All ones, unless the hard-core rule forbids that.
    fn default_start(&self) -> Start {
        if let SpinLaw::HardCore { .. } = self.law() { Start::Zeros } else { Start::Ones }
    }

    /// The extreme states, if flipping some sites makes the model a ferromagnet. Otherwise the uniform states, and two of low energy.
    fn slow_starts(&self) -> Vec<(Start, Option<&'static str>)> {
        if let Some(mut extremes) = self.extremes() {
            // On a torus or a regular graph the sum of the fields settles it. Where sites differ, it does not.
            let interactions = self.interactions();
            let is_settled =
                self.is_symmetric() || interactions.as_torus().is_some() || interactions.seed().is_some();
            extremes.truncate(if is_settled { 1 } else { 2 });
            return extremes;
        }
        let mut starts = vec![(self.default_start(), None), (Start::Zeros, None)];
        starts.truncate(if self.is_symmetric() || self.default_start() == Start::Zeros { 1 } else { 2 });
        starts.push((probes::ordered(&self.tables).into(), Some("an ordered state")));
        starts.push((probes::best_annealed(&self.tables).into(), Some("an annealed state")));
        starts
    }

    fn is_slow_start(&self, start: &Start) -> bool {
        let Some(extremes) = self.extremes() else { return false };
        *start == extremes[0].0 || *start == extremes[1].0 && self.is_symmetric()
    }

    /// Shifts map a torus to itself. They keep a checkerboard only if its sides are even.
    fn are_sites_alike(&self, start: &Start) -> bool {
        let Some(torus) = self.tables.interactions.as_torus() else {
            return *start == Start::Random && self.is_symmetric();
        };
        matches!(start, Start::Zeros | Start::Ones | Start::Random)
            || *start == Start::Checkerboard && torus.odd_cycle().is_none()
    }

    fn checkerboard(&self) -> Option<Bits> {
        self.tables.checkerboard().cloned()
    }

    fn counted_from(&self, ones: u32) -> Option<ChainSpec> {
        Some(self.simulator_from(ones).counting_from(ones))
    }

    fn is_periodic(&self) -> bool {
        let SpinTables { biases, weights, .. } = &*self.tables;
        self.kernel.is_periodic_when_flat(self.sites().into())
            && [biases, weights].iter().all(|entries| entries.are_all(|entry| entry == 0))
    }

    fn is_symmetric(&self) -> bool {
        self.tables.is_symmetric
    }

    fn has_mirror_phases(&self) -> bool {
        self.is_symmetric() && self.is_ferromagnet()
    }

    /// It is known on the cycle (Lubetzky and Sly, arXiv:0909.4320).
    fn cutoff_constant(&self) -> Option<f64> {
        Some(0.5 / theory::scaled_gap(self)?)
    }

    fn limit_profile(&self, start: &Start, offset: f64) -> Option<f64> {
        let profile = normal_profile(theory::shift_at_cutoff(self)?, self.cutoff_constant()?, offset);
        self.is_slow_start(start).then_some(profile)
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
