//! States with the right number of ones: those that are far from π, and draws from it.

use super::rule::{Law, Rule};
use crate::model::starts::draws_by_level;
use crate::model::{Draw, LevelLaw};
use crate::rng::threshold_of;
use crate::state::{Bits, State};
use std::sync::Arc;

impl Rule {
    pub fn first_sites(&self) -> Bits {
        Bits::from_fn(self.sites, |site| site < self.ones as usize)
    }

    pub fn last_sites(&self) -> Bits {
        Bits::from_fn(self.sites, |site| site >= (self.sites - self.ones) as usize)
    }

    /// Has its ones at the first of some sites.
    fn filled(&self, sites: impl Iterator<Item = u32>) -> Bits {
        let mut state = Bits::zeros(self.sites);
        sites.take(self.ones as usize).for_each(|site| state.flip(site as usize));
        state
    }

    /// All sites by their distance from one that lies far out, with those distances.
    pub fn by_distance_from_rim(&self) -> Option<Vec<(u32, u32)>> {
        let graph = self.graph.as_ref()?;
        Some(graph.by_distance_from(graph.by_distance_from(0).last()?.0))
    }

    /// The ones lie together there.
    pub fn ball(&self) -> Option<Bits> {
        Some(self.filled(self.by_distance_from_rim()?.into_iter().map(|(site, _)| site)))
    }

    /// The ones fill the sites of one colour first, if there are two.
    pub fn one_colour(&self) -> Option<Bits> {
        let colours = self.graph.as_ref()?.checkerboard()?;
        let (first, second): (Vec<_>, Vec<_>) = (0..self.sites).partition(|&site| colours[site as usize]);
        Some(self.filled(first.into_iter().chain(second)))
    }

    pub fn direct_draws(&self) -> Option<Draw> {
        let &Self { sites, ones, .. } = self;
        let slope = match self.law {
            Law::Ising(_) => return None,
            Law::Uniform | Law::Drift(0.5) => return Some(draws_by_level(LevelLaw::certain(ones), sites)),
            Law::Drift(_) => self.law.log_slope(),
        };
        // With r the odds against the drift, the site that it points to is 1 with the chance (1 − r^ones)/(1 − r^sites).
        let factors: Vec<_> = (0..=sites).map(|power| libm::expm1(-slope.abs() * f64::from(power))).collect();
        Some(Arc::new(move |rng| {
            let (mut state, mut ones_left) = (Bits::zeros(sites), ones);
            for (sites_left, uniform) in (1..=sites).rev().zip(rng.start_uniforms()) {
                let chance = factors[ones_left as usize] / factors[sites_left as usize];
                if ones_left == sites_left || ones_left > 0 && uniform <= threshold_of(chance) {
                    state.flip(if slope > 0.0 { sites_left - 1 } else { sites - sites_left } as usize);
                    ones_left -= 1;
                }
            }
            state
        }))
    }
}
