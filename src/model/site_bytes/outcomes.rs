//! For sites whose log odds go by a count, such as that of their neighbours that are 1. The first bits of a move's
//! uniform nearly always tell what becomes of its site, for every count.

use super::{Moves, SECOND_COPY};
use crate::kernel::{Acceptance, Kernel};
use std::hint::select_unpredictable;

const FIRST_BITS: u32 = 11;
/// It is set in a set of outcomes that the first bits settle.
const IS_SURE: u32 = 1 << 31;
/// The cases of a site that is 1.
const CASES_OF_ONE: u32 = 0xffff_0000;

/// What a kernel does to a site. A set of outcomes has a bit for each [`case`]: the site's value after the move.
pub struct Outcomes {
    /// By the neighbours that are 1, for a zero and for a one.
    thresholds: Vec<[u64; 2]>,
    slack: u64,
    /// Whether they are for the copies of a pair, in which a one reads the uniform from the top.
    pub is_pair: bool,
    /// It exchanges the counts of the two copies, if each must read the other.
    pub rotation: u32,
    pub is_heat_bath: bool,
    by_first_bits: [u32; 1 << FIRST_BITS],
}

/// Given the neighbours that are 1 and the site's own value.
#[inline(always)]
fn case(ones: u8, own: u8) -> u32 {
    (own << 4).wrapping_add(ones).into()
}

impl Outcomes {
    pub const MOST_NEIGHBOURS: usize = 14;

    /// `log_odds` are by the number of neighbours that are 1, of which there may be up to [`Self::MOST_NEIGHBOURS`].
    pub fn new(log_odds: &[i64], kernel: Kernel, is_pair: bool, sites: u32) -> Self {
        let thresholds = |&log_odds: &i64| [1, -1].map(|sign| kernel.acceptance().threshold(sign * log_odds));
        let mut outcomes = Self {
            thresholds: log_odds.iter().map(thresholds).collect(),
            slack: Moves::slack(kernel, sites),
            is_pair,
            rotation: if !log_odds.is_sorted() { SECOND_COPY } else { 0 },
            is_heat_bath: kernel.acceptance() == Acceptance::HeatBath,
            by_first_bits: [0; _],
        };
        outcomes.by_first_bits = std::array::from_fn(|first_bits| {
            let least = (first_bits as u32) << (32 - FIRST_BITS);
            outcomes.of_fractions(least, least | u32::MAX >> FIRST_BITS).map_or(0, |sure| sure | IS_SURE)
        });
        outcomes
    }

    /// Those of a move with this fraction, unless it is a close call.
    #[inline(always)]
    pub fn if_sure(&self, fraction: u32) -> Option<u32> {
        let outcomes = self.by_first_bits[(fraction >> (32 - FIRST_BITS)) as usize];
        (outcomes & IS_SURE != 0).then_some(outcomes)
    }

    fn of(&self, uniform: u64) -> u32 {
        let of_one = if self.is_pair { !uniform } else { uniform };
        let after = |(ones, &[rise, fall]): (u8, &[u64; 2])| {
            u32::from(uniform <= rise) << case(ones, 0) | u32::from(of_one > fall) << case(ones, 1)
        };
        (0..).zip(&self.thresholds).map(after).sum()
    }

    /// Those of all moves whose fractions lie in a range, if they are the same.
    fn of_fractions(&self, least: u32, greatest: u32) -> Option<u32> {
        let outcomes = self.of(u64::from(least) << 32);
        (outcomes == self.of((u64::from(greatest) << 32).saturating_add(self.slack << 32)))
            .then_some(outcomes)
    }

    /// A site's byte after a move that its first bits leave open.
    #[cold]
    pub fn after_close_call(&self, moves: &Moves, place: usize, sum: u8, own: u8) -> u8 {
        let fraction = moves.fractions[place];
        let outcomes = self.of_fractions(fraction, fraction).unwrap_or_else(|| self.of(moves.uniform(place)));
        if self.is_pair {
            self.pair_after(outcomes, moves.proposed_value(place), sum, own)
        } else {
            pick(outcomes, sum, own)
        }
    }

    /// `counts` is the sum of the neighbours' bytes, and `both` the site's own.
    #[inline(always)]
    pub fn pair_after(&self, mut outcomes: u32, proposed_value: Option<bool>, counts: u8, both: u8) -> u8 {
        // A copy that has the value which a lazy step proposes keeps it.
        if let Some(value) = proposed_value {
            outcomes = select_unpredictable(value, outcomes | CASES_OF_ONE, outcomes & CASES_OF_ONE);
        }
        let counts = counts.rotate_left(self.rotation);
        pick(outcomes, counts & 15, both & 1)
            | pick(outcomes, counts >> SECOND_COPY, both >> SECOND_COPY) << SECOND_COPY
    }
}

/// A site's value after a move.
#[inline(always)]
pub fn pick(outcomes: u32, ones: u8, own: u8) -> u8 {
    outcomes.wrapping_shr(case(ones, own)) as u8 & 1
}
