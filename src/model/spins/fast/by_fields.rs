//! For any couplings. Each site's log odds are kept up to date, so only a flip costs a pass over its links.

use crate::graph::MAX_SITES;
use crate::kernel::Kernel;
use crate::model::site_bytes::{Judge, Mover, Moves, SECOND_COPY};
use crate::model::spins::tables::SpinTables;
use crate::simd::Simd;
use std::ops::Range;

/// There is none for the largest lattices, whose fractions are too rough for the judge.
pub fn mover<'a>(
    tables: &'a SpinTables,
    kernel: Kernel,
    is_pair: bool,
    simd: Simd,
) -> Option<Box<dyn Mover + 'a>> {
    if tables.interactions.sites() > MAX_SITES {
        return None;
    }
    let judge = Judge::of(kernel.acceptance());
    Some(Box::new(ByFields { tables, log_odds: [Vec::new(), Vec::new()], judge, is_pair, simd }))
}

struct ByFields<'a> {
    tables: &'a SpinTables,
    /// For each copy and site. Those of a bounding chain are the least and the greatest.
    log_odds: [Vec<i64>; 2],
    judge: &'static Judge,
    is_pair: bool,
    simd: Simd,
}

impl ByFields<'_> {
    /// Passes a flip in one copy on to the neighbours.
    #[inline(always)]
    fn spread(&mut self, copy: usize, site: usize, was_one: bool) {
        // All ones to negate a weight, and otherwise zero.
        let negation = -i64::from(was_one);
        let signed = |weight: i64| (weight ^ negation) - negation;
        let [first, second] = &mut self.log_odds;
        let (own, other) = if copy == 0 { (first, second) } else { (second, first) };
        let sites = own.len();
        match (self.tables.matrix.as_ref().map(|matrix| &matrix[site * sites..][..sites]), self.is_pair) {
            (Some(row), false) => own.iter_mut().zip(row).for_each(|(sum, &weight)| *sum += signed(weight)),
            (None, false) => {
                self.tables.around(site).for_each(|(neighbour, weight)| own[neighbour] += signed(weight))
            }
            // A negative weight bounds the log odds of the other copy.
            (Some(row), true) => {
                for ((own, other), &weight) in own.iter_mut().zip(other).zip(row) {
                    *own += signed(weight.max(0));
                    *other += signed(weight.min(0));
                }
            }
            (None, true) => {
                for (neighbour, weight) in self.tables.around(site) {
                    own[neighbour] += signed(weight.max(0));
                    other[neighbour] += signed(weight.min(0));
                }
            }
        }
    }

    #[inline(always)]
    fn move_single(&mut self, values: &mut [u8], moves: &Moves, place: usize) {
        let site = moves.sites().0[place] as usize;
        let is_one = values[site] == 1;
        if self.judge.accepts(self.log_odds[0][site], is_one, moves.fractions[place], || moves.uniform(place))
        {
            values[site] ^= 1;
            self.spread(0, site, is_one);
        }
    }

    #[inline(always)]
    fn move_pair(&mut self, values: &mut [u8], moves: &Moves, place: usize) {
        let site = moves.sites().0[place] as usize;
        // A flip leaves its own site's log odds as they are, so the copies can take turns.
        for (copy, shift) in [0, SECOND_COPY].into_iter().enumerate() {
            let is_one = values[site] >> shift & 1 == 1;
            // A one reads the uniform from the top.
            let inversion = u64::from(is_one).wrapping_neg();
            let fraction = moves.fractions[place] ^ inversion as u32;
            let uniform = || moves.uniform(place) ^ inversion;
            if (moves.proposed_value(place) != Some(is_one))
                & self.judge.accepts(self.log_odds[copy][site], is_one, fraction, uniform)
            {
                values[site] ^= 1 << shift;
                self.spread(copy, site, is_one);
            }
        }
    }
}

impl Mover for ByFields<'_> {
    fn begin(&mut self, values: &[u8]) {
        let copies = 1 + usize::from(self.is_pair);
        self.log_odds[..copies]
            .iter_mut()
            .for_each(|log_odds| *log_odds = self.tables.biases.iter().collect());
        self.simd.vectorize(
            #[inline(always)]
            || {
                for (copy, shift) in [0, SECOND_COPY].into_iter().enumerate().take(copies) {
                    for site in (0..self.tables.biases.len()).filter(|&site| values[site] >> shift & 1 == 1) {
                        self.spread(copy, site, false);
                    }
                }
            },
        );
    }

    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for place in places {
                    if self.is_pair {
                        self.move_pair(values, moves, place)
                    } else {
                        self.move_single(values, moves, place)
                    }
                }
            },
        );
    }
}
