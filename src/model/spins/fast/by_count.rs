//! For sites that are all alike and have few neighbours. The first bits of a move's uniform nearly always tell what
//! becomes of its site, for every number of neighbours that are 1. So a move looks that up, counts those neighbours
//! and picks one bit, without a branch that the processor could mispredict.

use super::{Mover, Moves, SECOND_COPY};
use crate::kernel::{Acceptance, Kernel};
use crate::model::spins::tables::{AlikeSites, SpinTables};
use crate::simd::Simd;
use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::OnceLock;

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
    is_pair: bool,
    /// It exchanges the counts of the two copies, if each must read the other.
    rotation: u32,
    is_heat_bath: bool,
    by_first_bits: [u32; 1 << FIRST_BITS],
}

/// Given the neighbours that are 1 and the site's own value.
#[inline(always)]
fn case(ones: u8, own: u8) -> u32 {
    (own << 4).wrapping_add(ones).into()
}

impl Outcomes {
    fn new(alike: AlikeSites, kernel: Kernel, is_pair: bool, sites: u32) -> Self {
        let thresholds =
            |ones| [1, -1].map(|sign| kernel.acceptance().threshold(sign * alike.log_odds(ones)));
        let mut outcomes = Self {
            thresholds: (0..=alike.degree).map(thresholds).collect(),
            slack: Moves::slack(kernel, sites),
            is_pair,
            rotation: if alike.repels() { SECOND_COPY } else { 0 },
            is_heat_bath: kernel.acceptance() == Acceptance::HeatBath,
            by_first_bits: [0; _],
        };
        outcomes.by_first_bits = std::array::from_fn(|first_bits| {
            let least = (first_bits as u32) << (32 - FIRST_BITS);
            outcomes.of_fractions(least, least | u32::MAX >> FIRST_BITS).map_or(0, |sure| sure | IS_SURE)
        });
        outcomes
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
    fn after_close_call(&self, moves: &Moves, place: usize, sum: u8, own: u8) -> u8 {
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
    fn pair_after(&self, mut outcomes: u32, proposed_value: Option<bool>, counts: u8, both: u8) -> u8 {
        // A copy that has the value which a lazy step proposes keeps it.
        if let Some(value) = proposed_value {
            outcomes = select_unpredictable(value, outcomes | CASES_OF_ONE, outcomes & CASES_OF_ONE);
        }
        let counts = counts.rotate_left(self.rotation);
        pick(outcomes, counts & 15, both & 1)
            | pick(outcomes, counts >> SECOND_COPY, both >> SECOND_COPY) << SECOND_COPY
    }
}

#[inline(always)]
fn pick(outcomes: u32, ones: u8, own: u8) -> u8 {
    outcomes.wrapping_shr(case(ones, own)) as u8 & 1
}

/// `outcomes` keeps those of this kernel, for single chains and for pairs.
pub fn mover<'a>(
    tables: &'a SpinTables,
    outcomes: &'a [OnceLock<Outcomes>; 2],
    kernel: Kernel,
    is_pair: bool,
    simd: Simd,
) -> Option<Box<dyn Mover + 'a>> {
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
    let sites = tables.interactions.sites() as u32;
    let outcomes =
        outcomes[usize::from(is_pair)].get_or_init(|| Outcomes::new(alike, kernel, is_pair, sites));
    Some(new(tables.interactions.neighbours(), outcomes, simd))
}

struct ByCount<'a, const DEGREE: usize> {
    /// One row for each site, and each entry is a site.
    neighbours: &'a [[u32; DEGREE]],
    outcomes: &'a Outcomes,
    simd: Simd,
}

impl<'a, const DEGREE: usize> ByCount<'a, DEGREE> {
    fn boxed(neighbours: &'a [u32], outcomes: &'a Outcomes, simd: Simd) -> Box<dyn Mover + 'a> {
        Box::new(Self { neighbours: neighbours.as_chunks().0, outcomes, simd })
    }

    #[cold]
    #[inline(never)]
    fn make_close_call(&self, values: &mut [u8], moves: &Moves, place: usize) {
        let site = moves.sites().0[place] as usize;
        let sum = self.neighbours[site].iter().map(|&other| values[other as usize]).sum();
        values[site] = self.outcomes.after_close_call(moves, place, sum, values[site]);
    }

    /// Gives each move's site the byte that `update` makes of its place, its outcomes, the sum of the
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
        let Self { neighbours, outcomes, .. } = *self;
        assert!(site_count == neighbours.len() && site_count <= values.len());
        let mut make_move = |place: usize, site: u32, fraction: u32| {
            let of_move = outcomes.by_first_bits[(fraction >> (32 - FIRST_BITS)) as usize];
            let site = site as usize;
            if of_move & IS_SURE == 0 {
                return self.make_close_call(values, moves, place);
            }
            // SAFETY: a move's site and all neighbours are below `site_count`, and both slices are that long.
            let (sum, own) = unsafe {
                let around =
                    neighbours.get_unchecked(site).iter().map(|&other| *values.get_unchecked(other as usize));
                (around.fold(0, u8::wrapping_add), values.get_unchecked_mut(site))
            };
            *own = update(place, of_move, sum, *own);
        };
        let (site_groups, rest) = sites[places.clone()].as_chunks::<UNROLLED>();
        let fraction_groups = moves.fractions[places.clone()].as_chunks::<UNROLLED>().0;
        for (group, (sites, fractions)) in site_groups.iter().zip(fraction_groups).enumerate() {
            for index in 0..UNROLLED {
                make_move(places.start + UNROLLED * group + index, sites[index], fractions[index]);
            }
        }
        for (place, &site) in (places.end - rest.len()..).zip(rest) {
            make_move(place, site, moves.fractions[place]);
        }
    }
}

impl<const DEGREE: usize> Mover for ByCount<'_, DEGREE> {
    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>) {
        let Outcomes { is_pair, rotation, is_heat_bath, .. } = *self.outcomes;
        self.simd.specialize_up_to_avx2(
            #[inline(always)]
            |_| {
                if !is_pair {
                    self.each_move(values, moves, places, |_, outcomes, ones, own| pick(outcomes, ones, own));
                } else if is_heat_bath {
                    // The old values matter only in a close call.
                    self.each_move(values, moves, places, |_, outcomes, counts, _| {
                        let counts = counts.rotate_left(rotation);
                        pick(outcomes, counts & 15, 0)
                            | pick(outcomes, counts >> SECOND_COPY, 0) << SECOND_COPY
                    });
                } else {
                    self.each_move(values, moves, places, |place, outcomes, counts, both| {
                        self.outcomes.pair_after(outcomes, moves.proposed_value(place), counts, both)
                    });
                }
            },
        );
    }
}
