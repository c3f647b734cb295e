//! Kawasaki's chain where all sites are alike and have few neighbours. A move counts the ones around both its sites, and has
//! no branch that the processor could mispredict.

use super::rule::Rule;
use crate::kernel::Acceptance;
use crate::model::site_bytes::{Mover, Moves};
use crate::model::spins::SpinTables;
use std::hint::{cold_path, select_unpredictable};
use std::ops::Range;

/// Every difference between the ones around two sites has a place of its own, modulo this.
const DIFFERENCES: usize = 16;

pub fn mover<'a>(rule: &'a Rule, tables: &'a SpinTables) -> Option<Box<dyn Mover + 'a>> {
    let alike = tables.alike?;
    let new = match alike.degree {
        2 => ByCount::<2>::boxed,
        3 => ByCount::<3>::boxed,
        4 => ByCount::<4>::boxed,
        6 => ByCount::<6>::boxed,
        _ => return None,
    };
    let weight = alike.log_odds(1) - alike.log_odds(0);
    let mut thresholds = [0; DIFFERENCES];
    for more in -(alike.degree as i64)..=alike.degree as i64 {
        // The 1 that moves is among the ones around its new site.
        thresholds[more as usize % DIFFERENCES] = Acceptance::Metropolis.threshold(weight * (more - 1));
    }
    Some(new(&rule.edges, tables.interactions.neighbours(), thresholds))
}

struct ByCount<'a, const DEGREE: usize> {
    edges: &'a [[u32; 2]],
    /// One row for each site. Each entry of these two is a site.
    neighbours: &'a [[u32; DEGREE]],
    /// By how many more ones lie around the 0 than around the 1.
    thresholds: [u64; DIFFERENCES],
}

impl<'a, const DEGREE: usize> ByCount<'a, DEGREE> {
    fn boxed(
        edges: &'a [[u32; 2]],
        neighbours: &'a [u32],
        thresholds: [u64; DIFFERENCES],
    ) -> Box<dyn Mover + 'a> {
        Box::new(Self { edges, neighbours: neighbours.as_chunks().0, thresholds })
    }
}

impl<const DEGREE: usize> Mover for ByCount<'_, DEGREE> {
    fn choices(&self) -> Option<u32> {
        Some(self.edges.len() as u32)
    }

    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>) {
        let Self { edges, neighbours, ref thresholds } = *self;
        assert!(neighbours.len() <= values.len());
        for place in places {
            let (fraction, ends) =
                (moves.fractions[place], edges[moves.sites().0[place] as usize].map(|site| site as usize));
            // SAFETY: both ends and all their neighbours are sites, and the values have a byte for each.
            let ones_around = |site: usize| unsafe {
                neighbours
                    .get_unchecked(site)
                    .iter()
                    .map(|&other| usize::from(*values.get_unchecked(other as usize)))
                    .sum::<usize>()
            };
            let (first, second) = (values[ends[0]], values[ends[1]]);
            let forward = ones_around(ends[1]).wrapping_sub(ones_around(ends[0]));
            let threshold =
                thresholds[select_unpredictable(first == 1, forward, forward.wrapping_neg()) % DIFFERENCES];
            let high = (threshold >> 32) as u32;
            let mut is_accepted = fraction <= high;
            if high.wrapping_sub(fraction) < edges.len() as u32 {
                cold_path();
                is_accepted = moves.uniform(place) <= threshold;
            }
            let change = (first ^ second) & u8::from(is_accepted);
            (values[ends[0]], values[ends[1]]) = (first ^ change, second ^ change);
        }
    }
}
