//! A constrained chain as a [`FlipModel`], with its fast path and its shader.

use super::lanes::InLanes;
use super::{Facilitation, Tables, fast};
use crate::chain::{ChainSpec, Copies, Group, Overrides};
use crate::fixed::Fixed;
use crate::flip_model::FlipModel;
use crate::model::rows;
use crate::model::site_bytes::{self, Observed};
use crate::rng::LANES;
use crate::state::{CountedBits, State};
use crate::wgsl::{ShaderSource, fragment};
use std::sync::Arc;

pub struct CompiledConstrained {
    pub(super) tables: Arc<Tables>,
    /// The ones of the state from which d is counted.
    pub start: u32,
}

impl FlipModel for CompiledConstrained {
    type State = CountedBits;

    fn empty(&self) -> CountedBits {
        CountedBits::zeros(self.tables.depths.len() as u32, self.start)
    }

    fn log_odds(&self, _state: &CountedBits, _site: usize) -> Fixed {
        let density = self.tables.density;
        Fixed::from_nats(libm::log(density / (1.0 - density)))
    }

    /// Under East, a site that no start can change any more stays so, and the bounding chain closes. Under FA-1f the
    /// doubt spreads back.
    fn log_odds_range(&self, [least, _]: &[CountedBits; 2], site: usize) -> Option<[Fixed; 2]> {
        (self.tables.facilitation == Facilitation::East).then(|| [self.log_odds(least, site); 2])
    }

    #[inline(always)]
    fn is_blocked(&self, state: &CountedBits, site: usize) -> bool {
        let Tables { ref helpers, degree, .. } = *self.tables;
        helpers[site * degree..][..degree]
            .iter()
            .all(|&helper| u64::from(helper) < state.sites() && state.get(helper as usize))
    }

    #[inline(always)]
    fn threshold(&self, _state: &CountedBits, is_one: bool) -> Option<u64> {
        Some(self.tables.thresholds[usize::from(is_one)])
    }

    fn statistic_names(&self) -> Vec<String> {
        vec!["ones".into(), "front".into()]
    }

    /// The front is the depth of the deepest 0.
    fn statistics(&self, state: &CountedBits, values: &mut [f64]) {
        let depths_of_zeros =
            self.tables.depths.iter().enumerate().map(|(site, &depth)| depth * u32::from(!state.get(site)));
        values[0] = state.ones() as f64;
        values[1] = depths_of_zeros.max().unwrap_or(0).into();
    }
}

impl Overrides for CompiledConstrained {
    fn group_size(&self, spec: &ChainSpec) -> usize {
        if InLanes::new(&self.tables, spec.copies).is_some() { LANES } else { 1 }
    }

    fn advance_fast(&self, group: &mut Group) {
        if InLanes::new(&self.tables, group.spec().copies)
            .is_some_and(|moves| rows::advance(&moves, &self.empty(), group))
        {
            return;
        }
        let mover = fast::mover(&self.tables, group.spec().copies, group.simd);
        site_bytes::advance(mover, Observed { observer: self, state: self.empty() }, group);
    }

    fn shader(&self, spec: &ChainSpec) -> Option<ShaderSource> {
        /// Some devices allow a buffer only 128 MiB.
        const MOST_HELPERS: usize = 14 << 20;
        let Tables { ref helpers, degree, thresholds, .. } = *self.tables;
        if helpers.len() > MOST_HELPERS {
            return None;
        }
        let mut source = self.empty().shader_inputs();
        source.include(fragment!("model/bits"));
        source.include(fragment!("kernel/each_move"));
        source.include(fragment!("kernel/pair"));
        source.include(fragment!("model/constrained"));
        source.parameters.thresholds = thresholds;
        let pairing = if let Copies::Pair(pairing) = spec.copies { pairing } else { Default::default() };
        source.parameters.lag = pairing.lag;
        source.flag("BOUNDING", pairing.is_bounding);
        source.number("DEGREE", degree);
        source.table("HELPERS", helpers.iter().map(|&helper| helper.into()));
        source.iterations_per_step += 2 * (degree + 1);
        Some(source)
    }

    fn worst_step_cost(&self) -> u64 {
        1 + self.tables.degree as u64
    }
}
