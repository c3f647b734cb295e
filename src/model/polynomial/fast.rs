//! The fast paths for single chains, with a byte for each site.

use super::tables::PolynomialTables;
use crate::kernel::Kernel;
use crate::model::site_bytes::{Judge, Mover, Moves, Outcomes, pick};
use crate::simd::Simd;
use std::ops::Range;

/// The most other sites of a link for which the loops are written out.
const MOST_OTHERS: usize = 3;

/// What the sites share if all have the same bias, and equally many links of one weight and one size, as on a
/// lattice of plaquettes. Their log odds then go by the number of links that are on.
pub struct AlikeSites {
    outcomes: Outcomes,
    degree: usize,
    other_count: usize,
    /// By site and link: 1 if it is inverted, and then its other sites.
    rows: Vec<u32>,
}

impl AlikeSites {
    pub fn new(tables: &PolynomialTables, kernel: Kernel) -> Option<Self> {
        let (&bias, &first, sites) = (tables.biases.first()?, tables.links.first()?, tables.biases.len());
        let (degree, other_count) = (tables.links_of(0).len(), usize::from(first.other_count));
        let are_alike = (0..sites)
            .all(|site| tables.biases[site] == bias && tables.links_of(site).len() == degree)
            && tables
                .links
                .iter()
                .all(|link| (link.weight, link.other_count) == (first.weight, first.other_count));
        if !are_alike || degree > Outcomes::MOST_NEIGHBOURS || other_count > MOST_OTHERS {
            return None;
        }
        let log_odds: Vec<_> = (0..=degree as i64).map(|on| bias + on * first.weight).collect();
        let rows = tables.links.iter().flat_map(|link| {
            [link.is_inverted.into()].into_iter().chain(tables.others_of(link).iter().copied())
        });
        Some(Self {
            outcomes: Outcomes::new(&log_odds, kernel, false, sites as u32),
            degree,
            other_count,
            rows: rows.collect(),
        })
    }
}

pub fn mover<'a>(
    tables: &'a PolynomialTables,
    alike: Option<&'a AlikeSites>,
    kernel: Kernel,
    simd: Simd,
) -> Box<dyn Mover + 'a> {
    let Some(alike) = alike else {
        return Box::new(ByLinks { tables, judge: Judge::of(kernel.acceptance()) });
    };
    match (alike.other_count, tables.is_signed) {
        (1, _) => Box::new(ByCount::<2, true> { alike, simd }),
        (2, true) => Box::new(ByCount::<3, true> { alike, simd }),
        (2, false) => Box::new(ByCount::<3, false> { alike, simd }),
        (_, true) => Box::new(ByCount::<{ MOST_OTHERS + 1 }, true> { alike, simd }),
        (_, false) => Box::new(ByCount::<{ MOST_OTHERS + 1 }, false> { alike, simd }),
    }
}

/// For any polynomial.
struct ByLinks<'a> {
    tables: &'a PolynomialTables,
    judge: &'static Judge,
}

impl Mover for ByLinks<'_> {
    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>) {
        for place in places {
            let site = moves.sites().0[place] as usize;
            let log_odds = self.tables.log_odds(site, |other| values[other] == 1);
            let flips = self
                .judge
                .accepts(log_odds, values[site] == 1, moves.fractions[place], || moves.uniform(place));
            values[site] ^= u8::from(flips);
        }
    }
}

/// For alike sites whose terms have `ORDER` sites.
struct ByCount<'a, const ORDER: usize, const IS_SIGNED: bool> {
    alike: &'a AlikeSites,
    simd: Simd,
}

impl<const ORDER: usize, const IS_SIGNED: bool> Mover for ByCount<'_, ORDER, IS_SIGNED> {
    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>) {
        let AlikeSites { ref outcomes, degree, ref rows, .. } = *self.alike;
        let links = rows.as_chunks::<ORDER>().0;
        assert!(links.len() <= degree * values.len());
        self.simd.specialize_up_to_avx2(
            #[inline(always)]
            |_| {
                for place in places {
                    let site = moves.sites().0[place] as usize;
                    let mut on = 0;
                    for link in &links[site * degree..][..degree] {
                        // SAFETY: a link's other sites have links too, and `values` has a byte for each such site.
                        let others =
                            link[1..].iter().map(|&other| unsafe { *values.get_unchecked(other as usize) });
                        on += link[0] as u8
                            ^ if IS_SIGNED {
                                others.fold(0, |a, b| a ^ b)
                            } else {
                                others.fold(1, |a, b| a & b)
                            };
                    }
                    values[site] = match outcomes.if_sure(moves.fractions[place]) {
                        Some(sure) => pick(sure, on, values[site]),
                        None => outcomes.after_close_call(moves, place, on, values[site]),
                    };
                }
            },
        );
    }
}
