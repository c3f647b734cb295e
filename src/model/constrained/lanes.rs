//! A constrained chain on [rows](crate::model::rows).

use super::{Facilitation, Tables};
use crate::chain::Copies;
use crate::model::rows::{self, Row, RowMoves, Turn, mask};
use crate::rng::LANES;

pub struct InLanes {
    sites: u32,
    thresholds: [u64; 2],
    /// All ones if the site after one cannot free it.
    ignores_next: u32,
    copies: Copies,
}

impl InLanes {
    pub(super) fn new(tables: &Tables, copies: Copies) -> Option<Self> {
        let &[sites] = tables.interactions.sides() else { return None };
        let ignores_next = mask(tables.facilitation == Facilitation::East);
        rows::words(sites).map(|_| Self { sites, thresholds: tables.thresholds, ignores_next, copies })
    }

    /// For each word of one lane, the chosen site if it lies there and is free.
    #[inline(always)]
    fn free_site<const WORDS: usize>(&self, row: &Row<WORDS>, lane: usize, site: u32) -> [u32; WORDS] {
        let bit = 1_u32.wrapping_shl(site / WORDS as u32);
        let mut free = [0; WORDS];
        for (word, free) in free.iter_mut().enumerate() {
            let before = if word > 0 { row[word - 1][lane] } else { row[WORDS - 1][lane] << 1 };
            let next = if word + 1 < WORDS { row[word + 1][lane] } else { row[0][lane] >> 1 };
            *free = mask(site % WORDS as u32 == word as u32) & bit & !(before & (next | self.ignores_next));
        }
        free
    }

    /// A free 0 flips in the lanes of the first mask, and a free 1 in those of the second.
    #[inline(always)]
    fn flip<const WORDS: usize>(
        row: &mut Row<WORDS>,
        lane: usize,
        free: [u32; WORDS],
        [rises, falls]: [u32; 2],
    ) {
        for (word, free) in row.iter_mut().zip(free) {
            word[lane] ^= free & (word[lane] & falls | !word[lane] & rises);
        }
    }
}

impl RowMoves for InLanes {
    #[inline(always)]
    fn choices(&self) -> u32 {
        self.sites
    }

    #[inline(always)]
    fn thresholds(&self) -> Option<[u64; 2]> {
        Some(self.thresholds)
    }

    #[inline(always)]
    fn make_moves<const WORDS: usize>(&self, rows: &mut [Row<WORDS>], Turn { choices, accepts }: &Turn) {
        if let (Copies::Pair(pairing), [least, greatest]) = (self.copies, &mut *rows)
            && pairing.is_bounding
        {
            // A bound that would rise goes by the other one.
            for lane in 0..LANES {
                let drawn = accepts[0][lane];
                let [of_least, of_greatest] = [
                    self.free_site(least, lane, choices[lane]),
                    self.free_site(greatest, lane, choices[lane]),
                ];
                Self::flip(least, lane, of_least, [0, !drawn]);
                Self::flip(least, lane, of_greatest, [drawn, 0]);
                Self::flip(greatest, lane, of_greatest, [0, !drawn]);
                Self::flip(greatest, lane, of_least, [drawn, 0]);
            }
            return;
        }
        // The copies of a pair draw the same value.
        let is_pair = mask(self.copies != Copies::Single);
        for row in rows {
            for lane in 0..LANES {
                let falls = !accepts[0][lane] & is_pair | accepts[1][lane] & !is_pair;
                Self::flip(row, lane, self.free_site(row, lane, choices[lane]), [accepts[0][lane], falls]);
            }
        }
    }
}
