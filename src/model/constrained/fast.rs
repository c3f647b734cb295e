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
    /// For each move, whether it would flip a free 0; and whether a free 1.
    accepts: [[u8; CHUNK]; 2],
}

impl<'a, const DEGREE: usize> ByHelpers<'a, DEGREE> {
    fn boxed(tables: &'a Tables, copies: Copies, simd: Simd) -> Box<dyn Mover + 'a> {
        let helpers = tables.helpers.as_chunks().0;
        Box::new(Self { helpers, thresholds: tables.thresholds, copies, simd, accepts: [[0; CHUNK]; 2] })
    }

    /// Gives each move's site the byte that `update` makes of the move's first entry of `accepts`, the copies in which the site is
    /// blocked, and its own byte.
    #[inline(always)]
    fn each_move(
        &self,
        values: &mut [u8],
        moves: &Moves,
        places: Range<usize>,
        update: impl Fn(u8, u8, u8) -> u8,
    ) {
        let (sites, site_count) = moves.sites();
        assert!(site_count == self.helpers.len() && site_count < values.len());
        for (&site, &accepts) in sites[places.clone()].iter().zip(&self.accepts[0][places]) {
            // SAFETY: a move's site is below `site_count`, and no helper is above that.
            let (blocked, own) = unsafe {
                let helpers = self.helpers.get_unchecked(site as usize).iter();
                let blocked =
                    helpers.fold(u8::MAX, |all, &helper| all & *values.get_unchecked(helper as usize));
                (blocked, values.get_unchecked_mut(site as usize))
            };
            *own = update(accepts, blocked, *own);
        }
    }
}

impl<const DEGREE: usize> Mover for ByHelpers<'_, DEGREE> {
    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let [rises, falls] = &mut self.accepts;
                moves.compare(self.thresholds[0], places.clone(), rises);
                let Copies::Pair(pairing) = self.copies else {
                    moves.compare(self.thresholds[1], places.clone(), falls);
                    rises[places.clone()]
                        .iter_mut()
                        .zip(&falls[places.clone()])
                        .for_each(|(both, falls)| *both |= falls << 1);
                    return self.each_move(values, moves, places, |accepts, blocked, own| {
                        own ^ accepts >> own & (blocked ^ 1)
                    });
                };
                // Both copies draw the same value. A bound that would rise goes by the other one.
                let rotation = if pairing.is_bounding { SECOND_COPY } else { 0 };
                self.each_move(values, moves, places, |drawn, blocked, own| {
                    let blocked = blocked.rotate_left(rotation * u32::from(drawn));
                    own & blocked | (BOTH_COPIES * drawn) & !blocked
                });
            },
        );
    }
}
