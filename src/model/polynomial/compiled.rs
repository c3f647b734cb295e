//! A polynomial model as a [`FlipModel`], with its fast paths and its shader.

use super::fast::{self, AlikeSites};
use super::shader;
use super::tables::PolynomialTables;
use crate::chain::{ChainSpec, Copies, Group, Overrides};
use crate::fixed::Fixed;
use crate::flip_model::FlipModel;
use crate::model::annealing;
use crate::model::site_bytes::{self, Observed};
use crate::state::{Bits, CountedBits, State};
use crate::wgsl::ShaderSource;
use std::sync::{Arc, OnceLock};

pub struct CompiledPolynomial {
    tables: Arc<PolynomialTables>,
    /// The ones of the state from which d is counted.
    start: u32,
    /// It is made for the kernel of the first chains, which all share theirs.
    alike: OnceLock<Option<AlikeSites>>,
}

impl CompiledPolynomial {
    pub fn new(tables: Arc<PolynomialTables>, start: u32) -> Self {
        Self { tables, start, alike: OnceLock::new() }
    }

    fn counted(&self, bits: Bits) -> CountedBits {
        CountedBits { bits, start: self.start }
    }
}

impl FlipModel for CompiledPolynomial {
    type State = CountedBits;

    fn empty(&self) -> CountedBits {
        CountedBits::zeros(self.tables.polynomial.sites() as u32, self.start)
    }

    #[inline(always)]
    fn log_odds(&self, state: &CountedBits, site: usize) -> Fixed {
        Fixed(self.tables.log_odds(site, |other| state.get(other)))
    }

    fn log_odds_range(&self, [least, greatest]: &[CountedBits; 2], site: usize) -> Option<[Fixed; 2]> {
        Some(self.tables.log_odds_range(site, [&least.bits, &greatest.bits]).map(Fixed))
    }

    fn statistic_names(&self) -> Vec<String> {
        vec!["ones".into(), "energy".into()]
    }

    fn statistics(&self, state: &CountedBits, values: &mut [f64]) {
        values[0] = state.ones() as f64;
        values[1] = self.tables.energy.of(&self.tables.polynomial, &state.bits);
    }

    fn coefficients(&self) -> Option<Vec<f64>> {
        self.tables.law.coefficients()
    }

    fn probes(&self) -> Vec<(String, CountedBits)> {
        let probes = annealing::probes(self.tables.annealed(), None);
        probes.into_iter().map(|(name, bits)| (name, self.counted(bits))).collect()
    }

    fn landmark(&self) -> Option<(String, CountedBits)> {
        let annealed = || ("an annealed state".into(), self.counted(self.tables.best_annealed().clone()));
        (!self.tables.is_monotone()).then(annealed)
    }

    fn extremes(&self) -> Option<[CountedBits; 2]> {
        self.tables.is_monotone().then(|| [self.empty(), self.empty().with_ones(u64::MAX)])
    }
}

impl Overrides for CompiledPolynomial {
    fn advance_fast(&self, group: &mut Group) {
        let (kernel, simd) = (group.spec().kernel, group.simd);
        let alike = self.alike.get_or_init(|| AlikeSites::new(&self.tables, kernel));
        let mover = (group.spec().copies == Copies::Single)
            .then(|| fast::mover(&self.tables, alike.as_ref(), kernel, simd));
        site_bytes::advance(mover, Observed { observer: self, state: self.empty() }, group);
    }

    fn shader(&self, spec: &ChainSpec) -> Option<ShaderSource> {
        shader::source(&self.tables, self.empty().shader_inputs(), spec)
    }

    fn worst_step_cost(&self) -> u64 {
        /// Drawing a site and deciding on its flip.
        const FIXED_COST: usize = 4;
        // Every site is equally likely, so the mean holds for any state.
        (FIXED_COST + self.tables.others.len() / self.tables.polynomial.sites()) as u64
    }
}
