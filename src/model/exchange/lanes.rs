//! Exclusion and ASEP on [rows](crate::model::rows).

use super::rule::Rule;
use crate::model::rows::{self, Row, RowMoves, Turn, mask};
use crate::rng::{LANES, threshold_of};

pub struct InLanes<'a> {
    rule: &'a Rule,
    /// Those of the rule in a pair, and otherwise none.
    sharing_edges: u32,
    drift_threshold: Option<u64>,
}

impl<'a> InLanes<'a> {
    pub fn new(rule: &'a Rule, is_pair: bool) -> Option<Self> {
        let (words, row) = (rows::words(rule.sites)?, rule.row()?);
        // The last site of a cycle must lie in the last word.
        let fits = rule.sites.is_multiple_of(words) || !row.is_periodic();
        let sharing_edges = if is_pair { rule.sharing_edges() } else { 0 };
        (fits && rule.law.of_spins().is_none()).then_some(Self {
            rule,
            sharing_edges,
            drift_threshold: rule.law.drift().map(threshold_of),
        })
    }

    /// Exchanges across edges whose sites differ. `may_cross` tells which, from the lane, the word, and the sites at both ends.
    #[inline(always)]
    fn cross<const WORDS: usize>(
        &self,
        row: &mut Row<WORDS>,
        turn: &Turn,
        may_cross: impl Fn(usize, u32, [u32; 2]) -> u32,
    ) {
        let last_bit = (self.rule.sites - 1) / WORDS as u32 % u32::BITS;
        for lane in 0..LANES {
            let bit = 1_u32.wrapping_shl(turn.choices[lane] / WORDS as u32);
            let after_last = row[0][lane] >> 1 | (row[0][lane] & 1) << last_bit;
            let mut crossings = [0; WORDS];
            for (word, crossing) in crossings.iter_mut().enumerate() {
                let ends = [row[word][lane], if word + 1 < WORDS { row[word + 1][lane] } else { after_last }];
                *crossing = (ends[0] ^ ends[1]) & bit & may_cross(lane, word as u32, ends);
            }
            let last = crossings[WORDS - 1];
            let mut before = (last & !(1 << last_bit)) << 1 | last >> last_bit;
            for (word, crossing) in row.iter_mut().zip(crossings) {
                word[lane] ^= before ^ crossing;
                before = crossing;
            }
        }
    }
}

impl RowMoves for InLanes<'_> {
    #[inline(always)]
    fn choices(&self) -> u32 {
        self.rule.choices()
    }

    #[inline(always)]
    fn thresholds(&self) -> Option<[u64; 2]> {
        self.drift_threshold.map(|threshold| [threshold; 2])
    }

    #[inline(always)]
    fn make_moves<const WORDS: usize>(&self, rows: &mut [Row<WORDS>], turn: &Turn) {
        let chosen_word = |lane: usize| turn.choices[lane] % WORDS as u32;
        let sharing_edges = self.sharing_edges;
        let in_shared_turn = |lane: usize, word: u32, [left, right]: [u32; 2]| {
            let (goes_left, is_unshared) =
                (mask(turn.choices[lane] % 2 == 1), mask(turn.choices[lane] == sharing_edges));
            let by_middle_site = if word.is_multiple_of(2) {
                !(right ^ goes_left) | is_unshared
            } else {
                (left ^ goes_left) & !is_unshared
            };
            mask(chosen_word(lane) / 2 == word / 2) & by_middle_site
        };
        for row in rows {
            if self.drift_threshold.is_some() {
                self.cross(row, turn, |lane, word, [_, right]| {
                    mask(chosen_word(lane) == word) & (right ^ turn.accepts[0][lane])
                });
            } else if sharing_edges > 0 {
                self.cross(row, turn, in_shared_turn);
            } else {
                self.cross(row, turn, |lane, word, _| mask(chosen_word(lane) == word));
            }
        }
    }
}
