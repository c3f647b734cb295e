//! The fast path. The outcomes of a chunk's uniforms are found a vector at a time, and a move has no branch.

use super::Tables;
use crate::chain::Copies;
use crate::model::site_bytes::{BOTH_COPIES, Mover, Moves, SECOND_COPY};
use crate::rng::CHUNK;
use crate::simd::Simd;
use std::ops::Range;

/// There is one for up to three dimensions.
pub(super) fn mover(tables: &Tables, copies: Copies, simd: Simd) -> Option<Box<dyn Mover + '_>> {
    let new = match tables.degree {
        1 => ByHelpers::<1>::boxed,
        2 => ByHelpers::<2>::boxed,
        3 => ByHelpers::<3>::boxed,
        4 => ByHelpers::<4>::boxed,
        6 => ByHelpers::<6>::boxed,
        _ => return None,
    };
    Some(new(tables, copies, simd))
}

struct ByHelpers<'a, const DEGREE: usize> {
    /// A row for each site. No entry is above their number.
    helpers: &'a [[u32; DEGREE]],
    thresholds: [u64; 2],
    copies: Copies,
    simd: Simd,
}

impl<'a, const DEGREE: usize> ByHelpers<'a, DEGREE> {
    fn boxed(tables: &'a Tables, copies: Copies, simd: Simd) -> Box<dyn Mover + 'a> {
        let helpers = tables.helpers.as_chunks().0;
        Box::new(Self { helpers, thresholds: tables.thresholds, copies, simd })
    }

    /// Gives each move's site the byte that `update` makes of the move's outcomes, the copies in which the site is blocked, and its own byte.
    #[inline(always)]
    fn each_move(
        &self,
        values: &mut [u8],
        moves: &Moves,
        places: Range<usize>,
        outcomes: &[u8; CHUNK],
        update: impl Fn(u32, u32, u32) -> u32,
    ) {
        let (sites, site_count) = moves.sites();
        assert!(site_count == self.helpers.len() && site_count < values.len());
        let helpers = self.helpers;
        for (&site, &outcomes) in sites[places.clone()].iter().zip(&outcomes[places]) {
            // SAFETY: a move's site is below `site_count`, and no helper is above that.
            let (blocked, own) = unsafe {
                let helpers = helpers.get_unchecked(site as usize).iter();
                let blocked =
                    helpers.fold(u8::MAX, |all, &helper| all & *values.get_unchecked(helper as usize));
                (blocked, values.get_unchecked_mut(site as usize))
            };
            *own = update(outcomes.into(), blocked.into(), (*own).into()) as u8;
        }
    }
}

impl<const DEGREE: usize> Mover for ByHelpers<'_, DEGREE> {
    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let [mut rises, mut falls] = [[0; CHUNK]; 2];
                moves.compare(self.thresholds[0], places.clone(), &mut rises);
                match self.copies {
                    Copies::Single => {
                        moves.compare(self.thresholds[1], places.clone(), &mut falls);
                        // The site's value after the move: for a free 0, a free 1, a blocked 0 and a blocked 1.
                        rises
                            .iter_mut()
                            .zip(falls)
                            .for_each(|(all, falls)| *all |= (falls ^ 1) << 1 | 0b1000);
                        self.each_move(values, moves, places, &rises, |outcomes, blocked, own| {
                            outcomes.wrapping_shr(2 * blocked + own) & 1
                        });
                    }
                    // Both copies draw the same value. A bound that would rise goes by the other one.
                    Copies::Pair(pairing) => {
                        let rotation = if pairing.is_bounding { SECOND_COPY } else { 0 };
                        self.each_move(values, moves, places, &rises, |drawn, blocked, own| {
                            let blocked = u32::from((blocked as u8).rotate_left(rotation * drawn));
                            own & blocked | (u32::from(BOTH_COPIES) * drawn) & !blocked
                        });
                    }
                }
            },
        );
    }
}
