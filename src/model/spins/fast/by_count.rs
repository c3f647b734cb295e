//! For sites that are all alike and have few neighbours. A move looks up its outcomes, counts the neighbours that are 1
//! and picks one bit, without a branch that the processor could mispredict.

use crate::kernel::Kernel;
use crate::model::site_bytes::{Mover, Moves, Outcomes, SECOND_COPY, pick};
use crate::model::spins::tables::SpinTables;
use crate::simd::Simd;
use std::ops::Range;
use std::sync::OnceLock;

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
    let log_odds = || (0..=alike.degree).map(|ones| alike.log_odds(ones)).collect::<Vec<_>>();
    let outcomes =
        outcomes[usize::from(is_pair)].get_or_init(|| Outcomes::new(&log_odds(), kernel, is_pair, sites));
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
        let site_count = moves.sites().1;
        let Self { neighbours, outcomes, .. } = *self;
        assert!(site_count == neighbours.len() && site_count <= values.len());
        moves.for_each(
            places,
            #[inline(always)]
            |place, site, fraction| {
                let Some(of_move) = outcomes.if_sure(fraction) else {
                    return self.make_close_call(values, moves, place);
                };
                let site = site as usize;
                // SAFETY: a move's site and all neighbours are below `site_count`, and both slices are that long.
                let (sum, own) = unsafe {
                    let around = neighbours
                        .get_unchecked(site)
                        .iter()
                        .map(|&other| *values.get_unchecked(other as usize));
                    (around.fold(0, u8::wrapping_add), values.get_unchecked_mut(site))
                };
                *own = update(place, of_move, sum, *own);
            },
        );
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
