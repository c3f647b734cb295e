//! An exchange chain's states and statistics as a [`FlipModel`], with its fast paths and its shader.

use super::fast;
use super::lanes::InLanes;
use super::rule::{Law, Rule};
use crate::chain::{ChainSpec, Copies, Group, Overrides};
use crate::fixed::Fixed;
use crate::flip_model::FlipModel;
use crate::kernel::Acceptance;
use crate::model::rows;
use crate::model::site_bytes::{self, Observed};
use crate::model::spins::log_odds_shader;
use crate::rng::{LANES, join, threshold_of};
use crate::state::{Bits, CountedBits, State};
use crate::text::counted;
use crate::wgsl::{ShaderSource, fragment};
use std::sync::Arc;

pub struct CompiledExchange(pub Arc<Rule>);

impl CompiledExchange {
    fn counted(&self, bits: Bits) -> CountedBits {
        CountedBits { bits, start: self.0.ones }
    }
}

impl FlipModel for CompiledExchange {
    type State = CountedBits;

    fn empty(&self) -> CountedBits {
        self.counted(Bits::zeros(self.0.sites))
    }

    /// Those of the law before its ones were fixed.
    fn log_odds(&self, state: &CountedBits, site: usize) -> Fixed {
        match &self.0.law {
            Law::Ising(tables) => Fixed(tables.log_odds(site, |other, _| state.get(other))),
            law => Fixed::from_nats(site as f64 * law.log_slope()),
        }
    }

    fn statistic_names(&self) -> Vec<String> {
        let own = match self.0.law {
            Law::Uniform => None,
            Law::Drift(_) => Some("positions"),
            Law::Ising(_) => Some("energy"),
        };
        ["ones"].into_iter().chain(own).map(String::from).collect()
    }

    fn statistics(&self, state: &CountedBits, values: &mut [f64]) {
        values[0] = state.ones() as f64;
        match &self.0.law {
            Law::Uniform => {}
            Law::Drift(_) => {
                values[1] = state.bits.sites_of_ones().map(|site| site as u64 + 1).sum::<u64>() as f64
            }
            Law::Ising(tables) => values[1] = tables.energy.of(&state.bits),
        }
    }

    fn probes(&self) -> Vec<(String, CountedBits)> {
        let rule = &self.0;
        let probes = [
            ("the first sites", Some(rule.first_sites())),
            ("a ball", rule.ball()),
            ("one colour", rule.one_colour()),
            ("the last sites", Some(rule.last_sites())),
        ];
        probes.into_iter().filter_map(|(name, state)| Some((name.into(), self.counted(state?)))).collect()
    }

    fn landmark(&self) -> Option<(String, CountedBits)> {
        Some(("the first sites".into(), self.counted(self.0.first_sites())))
    }

    /// In the order of the height functions, which a drift keeps.
    fn extremes(&self) -> Option<[CountedBits; 2]> {
        self.0.law.drift().map(|_| [self.0.first_sites(), self.0.last_sites()].map(|bits| self.counted(bits)))
    }

    fn violation(&self, state: &CountedBits) -> Option<String> {
        let (ones, fixed) = (state.ones(), self.0.ones);
        (ones != u64::from(fixed))
            .then(|| format!("has {}, where `density` fixes {fixed}", counted(ones as usize, "one")))
    }
}

impl Overrides for CompiledExchange {
    fn group_size(&self, _spec: &ChainSpec) -> usize {
        if InLanes::new(&self.0, false).is_some() { LANES } else { 1 }
    }

    fn advance_fast(&self, group: &mut Group) {
        let is_pair = group.spec().copies != Copies::Single;
        if InLanes::new(&self.0, is_pair).is_some_and(|moves| rows::advance(&moves, &self.empty(), group)) {
            return;
        }
        let mover = fast::mover(&self.0, is_pair, group.simd);
        site_bytes::advance(mover, Observed { observer: self, state: self.empty() }, group);
    }

    fn shader(&self, spec: &ChainSpec) -> Option<ShaderSource> {
        /// With more, the tables would not fit the 128 MiB that some devices allow a buffer.
        const MOST_EDGES: usize = 5 << 19;
        let rule = &self.0;
        if rule.edges.len() > MOST_EDGES {
            return None;
        }
        let mut source = self.empty().shader_inputs();
        for fragment in [
            fragment!("model/bits"),
            fragment!("kernel/each_move"),
            fragment!("kernel/pair"),
            fragment!("model/exchange"),
        ] {
            source.include(fragment);
        }
        source.table("EDGES", rule.edges.iter().map(|&[first, second]| join(second, first)));
        source.number("CHOICES", rule.choices() as usize);
        source.number("SHARING_EDGES", rule.sharing_edges() as usize);
        if let Law::Ising(tables) = &rule.law {
            source.include(fragment!("model/exchange_spins"));
            source.include(fragment!("kernel/uniform"));
            source.flag("BOUNDING", false);
            source.number("BOTH_COPIES", 0);
            log_odds_shader(tables, &mut source);
            Acceptance::Metropolis.shader(&mut source);
            // Each of two copies reads the links of two sites.
            source.iterations_per_step *= 4;
        } else {
            source.include(fragment!("model/exchange_drift"));
            source.flag("HAS_DRIFT", rule.law.drift().is_some());
            source.parameters.thresholds[0] = rule.law.drift().map_or(0, threshold_of);
        }
        if let Copies::Pair(pairing) = spec.copies {
            source.parameters.lag = pairing.lag;
        }
        Some(source)
    }

    fn statistics_shader(&self) -> Option<ShaderSource> {
        let mut source = self.empty().shader_inputs();
        match &self.0.law {
            Law::Uniform => source.include(fragment!("model/hypercube_statistics")),
            Law::Drift(_) => return None,
            Law::Ising(tables) => return tables.energy.shader(source),
        }
        Some(source)
    }

    fn worst_step_cost(&self) -> u64 {
        let links =
            if self.0.law.of_spins().is_some() { 4 * self.0.edges.len() / self.0.sites as usize } else { 0 };
        2 + links as u64
    }
}
