//! For sites that are all alike and have few neighbours. A move counts the neighbours that are 1 and
//! looks up its threshold, without a branch that the processor could mispredict.

use super::{Mover, Moves, SECOND_COPY};
use crate::kernel::{Acceptance, Kernel};
use crate::model::spins::tables::{AlikeSites, SpinTables};
use std::ops::Range;

/// A table has an entry for each value of a byte, so that no index needs a check.
const BYTES: usize = 256;

pub fn mover<'a>(tables: &'a SpinTables, kernel: Kernel, is_pair: bool) -> Option<Box<dyn Mover + 'a>> {
    let alike = tables.alike?;
    let new = match alike.degree {
        2 => ByCount::<2>::boxed,
        3 => ByCount::<3>::boxed,
        4 => ByCount::<4>::boxed,
        5 => ByCount::<5>::boxed,
        6 => ByCount::<6>::boxed,
        8 => ByCount::<8>::boxed,
        _ => return None,
    };
    Some(new(tables, alike, kernel, is_pair))
}

struct ByCount<'a, const DEGREE: usize> {
    /// One row for each site, and each entry is a site.
    neighbours: &'a [[u32; DEGREE]],
    /// By [`case`].
    thresholds: [u64; BYTES],
    /// For each threshold, the least fraction that is surely rejected.
    limits: [i64; BYTES],
    /// For a pair under a heat bath, by the sum of the neighbours' bytes: in each copy, the least fraction
    /// that surely leaves the site 0, whatever it was.
    pair_limits: Option<[[i64; 2]; BYTES]>,
    is_pair: bool,
    repels: bool,
}

/// The thresholds of a zero and of a one can differ by this much in their high words, where the log odds are 0.
const ROUNDING: i64 = 4;

/// The place of a threshold, given the neighbours that are 1 and the site's own value.
#[inline(always)]
fn case(ones: u8, own: u8) -> usize {
    ones.wrapping_mul(2).wrapping_add(own).into()
}

/// The case of one copy of a pair, given the sum of the neighbours' bytes and the site's own.
#[inline(always)]
fn case_in_pair(counts: u8, both: u8, shift: u32, repels: bool) -> usize {
    let counted = if repels { SECOND_COPY - shift } else { shift };
    case(counts >> counted & 15, both >> shift & 1)
}

/// Whether a fraction lies below a limit, unless it lies within `slack` below it.
#[inline(always)]
fn is_surely_below(fraction: u32, limit: i64, slack: i64) -> Option<bool> {
    let excess = i64::from(fraction) - limit;
    ((excess as u64) < -slack as u64).then_some(excess < 0)
}

impl<'a, const DEGREE: usize> ByCount<'a, DEGREE> {
    fn boxed(
        tables: &'a SpinTables,
        alike: AlikeSites,
        kernel: Kernel,
        is_pair: bool,
    ) -> Box<dyn Mover + 'a> {
        let mut thresholds = [0; BYTES];
        for ones in 0..=DEGREE {
            thresholds[case(ones as u8, 0)] = kernel.acceptance().threshold(alike.log_odds(ones));
            thresholds[case(ones as u8, 1)] = kernel.acceptance().threshold(-alike.log_odds(ones));
        }
        let limits = thresholds.map(|threshold| (threshold >> 32) as i64 + 1);
        let repels = alike.repels();
        let of_copies = |counts: usize| {
            [0, SECOND_COPY].map(|shift| limits[case_in_pair(counts as u8, 0, shift, repels)] + ROUNDING)
        };
        let pair_limits =
            (is_pair && kernel.acceptance() == Acceptance::HeatBath).then(|| std::array::from_fn(of_copies));
        let neighbours = tables.interactions.neighbours().as_chunks().0;
        Box::new(Self { neighbours, thresholds, limits, pair_limits, is_pair, repels })
    }

    /// Gives each move's site the byte that `update` makes of its place, its fraction, the sum of the
    /// neighbours' bytes and the site's own.
    #[inline(always)]
    fn each_move(
        &self,
        values: &mut [u8],
        moves: &Moves,
        places: Range<usize>,
        update: impl Fn(usize, u32, u8, u8) -> u8,
    ) {
        const UNROLLED: usize = 4;
        let (sites, site_count) = moves.sites();
        let neighbours = self.neighbours;
        assert!(site_count == neighbours.len() && site_count <= values.len());
        let mut make_move = |place: usize, site: u32, fraction: u32| {
            let site = site as usize;
            // SAFETY: a move's site and all neighbours are below `site_count`, and both slices are that long.
            let (sum, own) = unsafe {
                let around =
                    neighbours.get_unchecked(site).map(|other| *values.get_unchecked(other as usize));
                (around.into_iter().fold(0, u8::wrapping_add), values.get_unchecked_mut(site))
            };
            *own = update(place, fraction, sum, *own);
        };
        let (site_groups, rest) = sites[places.clone()].as_chunks::<UNROLLED>();
        let fraction_groups = moves.fractions[places.clone()].as_chunks::<UNROLLED>().0;
        for (group, (sites, fractions)) in site_groups.iter().zip(fraction_groups).enumerate() {
            (0..UNROLLED).for_each(|index| {
                make_move(places.start + UNROLLED * group + index, sites[index], fractions[index])
            });
        }
        (places.end - rest.len()..places.end)
            .for_each(|place| make_move(place, sites[place], moves.fractions[place]));
    }

    /// The byte of a pair's site after a move under any kernel.
    #[inline(always)]
    fn pair_after(&self, moves: &Moves, place: usize, counts: u8, both: u8) -> u8 {
        let flips = |shift: u32| {
            let case = case_in_pair(counts, both, shift, self.repels);
            let is_one = case % 2 == 1;
            // A one reads the uniform from the top, so the slack lies on the other side of its fraction.
            let inversion = u64::from(is_one).wrapping_neg();
            let limit = self.limits[case] + (moves.slack & inversion as i64);
            let is_accepted =
                is_surely_below(moves.fractions[place] ^ inversion as u32, limit, 2 * moves.slack)
                    .unwrap_or_else(|| moves.uniform(place) ^ inversion <= self.thresholds[case]);
            u8::from(is_accepted & moves.proposes_flip(place, is_one)) << shift
        };
        both ^ flips(0) ^ flips(SECOND_COPY)
    }

    /// Kept out of line, so that the loop of a heat bath stays small enough to unroll.
    #[cold]
    #[inline(never)]
    fn pair_after_close_call(&self, moves: &Moves, place: usize, counts: u8, both: u8) -> u8 {
        self.pair_after(moves, place, counts, both)
    }
}

impl<const DEGREE: usize> Mover for ByCount<'_, DEGREE> {
    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>) {
        let slack = moves.slack;
        match &self.pair_limits {
            Some(limits) => {
                self.each_move(values, moves, places, |place, fraction, counts, both| {
                    match limits[usize::from(counts)]
                        .map(|limit| is_surely_below(fraction, limit, slack + 2 * ROUNDING))
                    {
                        [Some(first), Some(second)] => u8::from(first) | u8::from(second) << SECOND_COPY,
                        _ => self.pair_after_close_call(moves, place, counts, both),
                    }
                })
            }
            None if self.is_pair => self.each_move(values, moves, places, |place, _, counts, both| {
                self.pair_after(moves, place, counts, both)
            }),
            None => self.each_move(values, moves, places, |place, fraction, ones, own| {
                let case = case(ones, own);
                let flips = is_surely_below(fraction, self.limits[case], slack);
                own ^ u8::from(flips.unwrap_or_else(|| moves.uniform(place) <= self.thresholds[case]))
            }),
        }
    }
}
