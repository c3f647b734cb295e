//! A spin system as a [`FlipModel`], with its fast paths and its shader.

use super::bit_lattice::BitLattice;
use super::tables::SpinTables;
use super::{SpinLaw, fast, probes, shader};
use crate::chain::{ChainSpec, Group, Overrides};
use crate::fixed::Fixed;
use crate::flip_model::FlipModel;
use crate::model::site_bytes::{Observed, Outcomes};
use crate::state::{Bits, CountedBits, State};
use crate::wgsl::ShaderSource;
use std::sync::{Arc, OnceLock};

pub struct CompiledSpins {
    pub tables: Arc<SpinTables>,
    /// The ones of the state from which d is counted.
    pub start: u32,
    /// Whether its kernel is the checkerboard.
    pub is_sweep: bool,
    pub of_kernel: Arc<KernelTables>,
}

/// What the fast paths need of one model under one kernel. Each is made when it is first wanted.
#[derive(Default)]
pub struct KernelTables {
    bit_lattice: OnceLock<Option<BitLattice>>,
    outcomes: [OnceLock<Outcomes>; 2],
}

impl CompiledSpins {
    pub fn sites(&self) -> usize {
        self.tables.interactions.sites()
    }

    /// The form in which these chains are swept a word at a time, if they can be.
    fn bit_lattice(&self, spec: &ChainSpec) -> Option<&BitLattice> {
        if !self.is_sweep || !BitLattice::takes(spec) {
            return None;
        }
        self.of_kernel.bit_lattice.get_or_init(|| BitLattice::new(&self.tables)).as_ref()
    }

    fn counted(&self, bits: Bits) -> CountedBits {
        CountedBits { bits, start: self.start }
    }
}

impl FlipModel for CompiledSpins {
    type State = CountedBits;

    fn empty(&self) -> CountedBits {
        CountedBits::zeros(self.sites() as u32, self.start)
    }

    #[inline(always)]
    fn log_odds(&self, state: &CountedBits, site: usize) -> Fixed {
        Fixed(self.tables.log_odds(site, |neighbour, _| state.get(neighbour)))
    }

    fn log_odds_range(&self, between: &[CountedBits; 2], site: usize) -> Option<[Fixed; 2]> {
        // A negative weight is least where its neighbour is greatest.
        let of_copy = |copy: usize| {
            self.tables
                .log_odds(site, |neighbour, weight| between[copy ^ usize::from(weight < 0)].get(neighbour))
        };
        Some([Fixed(of_copy(0)), Fixed(of_copy(1))])
    }

    fn statistic_names(&self) -> Vec<String> {
        vec!["ones".into(), "energy".into()]
    }

    #[inline(always)]
    fn statistics(&self, state: &CountedBits, values: &mut [f64]) {
        values[0] = state.ones() as f64;
        values[1] = self.tables.energy.of(&state.bits);
    }

    fn coefficients(&self) -> Option<Vec<f64>> {
        self.tables.law.coefficients()
    }

    fn probes(&self) -> Vec<(String, CountedBits)> {
        probes::probes(&self.tables).into_iter().map(|(name, bits)| (name, self.counted(bits))).collect()
    }

    fn landmark(&self) -> Option<(String, CountedBits)> {
        probes::landmark(&self.tables).map(|(name, bits)| (name, self.counted(bits)))
    }

    fn extremes(&self) -> Option<[CountedBits; 2]> {
        let reversed = self.tables.reversed.as_ref()?;
        Some([reversed.clone(), reversed.opposite()].map(|bits| self.counted(bits)))
    }

    fn first_colour(&self) -> Option<&Bits> {
        self.tables.checkerboard().filter(|_| self.is_sweep)
    }

    fn violation(&self, state: &CountedBits) -> Option<String> {
        let is_crowded =
            |site| state.get(site) && self.tables.around(site).any(|(other, _)| state.get(other));
        (matches!(self.tables.law, SpinLaw::HardCore { .. }) && (0..self.sites()).any(is_crowded))
            .then(|| "occupies two neighbours, which the hard-core rule forbids".into())
    }
}

impl Overrides for CompiledSpins {
    fn group_size(&self, spec: &ChainSpec) -> usize {
        self.bit_lattice(spec).map_or(1, BitLattice::group_size)
    }

    fn advance_fast(&self, group: &mut Group) {
        let observed = Observed { observer: self, state: self.empty() };
        match self.bit_lattice(group.spec()) {
            Some(lattice) => lattice.advance(observed, group),
            None if self.is_sweep => group.spec().dynamics.advance_buffered(group),
            None => fast::advance(&self.tables, &self.of_kernel.outcomes, observed, group),
        }
    }

    fn shader(&self, spec: &ChainSpec) -> Option<ShaderSource> {
        let inputs = self.empty().shader_inputs();
        match self.bit_lattice(spec) {
            Some(lattice) => Some(lattice.shader(inputs, spec)),
            None => shader::source(&self.tables, inputs, spec),
        }
    }

    fn statistics_shader(&self) -> Option<ShaderSource> {
        self.tables.energy.shader(self.empty().shader_inputs())
    }

    fn worst_step_cost(&self) -> u64 {
        /// Drawing a site and deciding on its flip.
        const FIXED_COST: usize = 2;
        /// How many times as fast a sweep makes its moves on a lattice, and how many times as slowly elsewhere.
        const SPEED_OF_WORDS: u64 = 16;
        const GENERIC_SLOWNESS: u64 = 8;
        // Every site is equally likely, so the mean degree holds for any state.
        let of_move = (FIXED_COST + self.tables.weights.len() / self.sites() / 2) as u64;
        let of_all_sites = of_move * self.sites() as u64;
        match self.is_sweep {
            true if BitLattice::fits(&self.tables) => of_all_sites.div_ceil(SPEED_OF_WORDS).max(of_move),
            true => GENERIC_SLOWNESS * of_all_sites,
            false => of_move,
        }
    }
}
