//! The fast paths for single chains, with a byte for each site.

use super::tables::{Link, PolynomialTables};
use crate::graph::MAX_SITES;
use crate::kernel::Kernel;
use crate::model::site_bytes::{Judge, Mover, Moves, Outcomes, pick};
use crate::simd::Simd;
use std::ops::{BitAnd, BitXor, Range};

/// What the sites share if all have the same bias, and equally many links of one kind, as on a lattice of
/// plaquettes. Their log odds then go by the number of links whose parity, or whose product, is 1.
pub struct AlikeSites {
    outcomes: Outcomes,
    degree: usize,
    other_count: usize,
    /// The links of all sites, end to end.
    links: Vec<PackedLink>,
}

/// A link's other sites, in fields of equal width. Reads from memory limit a move's speed, and a packed link needs only one.
#[derive(Clone, Copy)]
struct PackedLink(u64);

impl PackedLink {
    const MOST_OTHERS: usize = (u64::BITS / MAX_SITES.next_power_of_two().ilog2()) as usize;

    fn new(others: &[u32]) -> Self {
        let width = u64::BITS as usize / others.len();
        Self(others.iter().enumerate().map(|(place, &other)| u64::from(other) << (place * width)).sum())
    }

    #[inline(always)]
    fn others<const COUNT: usize>(self) -> [usize; COUNT] {
        let width = u64::BITS as usize / COUNT;
        let mask = u64::MAX >> (u64::BITS as usize - width);
        std::array::from_fn(|place| ((self.0 >> (place * width)) & mask) as usize)
    }
}

impl AlikeSites {
    pub fn new(tables: &PolynomialTables, kernel: Kernel) -> Option<Self> {
        let (&bias, &first, sites) = (tables.biases.first()?, tables.links.first()?, tables.biases.len());
        let degree = tables.links_of(0).len();
        let shape = |link: &Link| (link.weight, link.other_count, link.is_inverted);
        let are_alike = (0..sites)
            .all(|site| tables.biases[site] == bias && tables.links_of(site).len() == degree)
            && tables.links.iter().all(|link| shape(link) == shape(&first));
        let other_count = first.other_count.into();
        if !are_alike || degree > Outcomes::MOST_NEIGHBOURS || other_count > PackedLink::MOST_OTHERS {
            return None;
        }
        let on = |products: usize| if first.is_inverted { degree - products } else { products };
        let log_odds: Vec<_> =
            (0..=degree).map(|products| bias + on(products) as i64 * first.weight).collect();
        Some(Self {
            outcomes: Outcomes::new(&log_odds, kernel, false, sites as u32),
            degree,
            other_count,
            links: tables.others.chunks(other_count).map(PackedLink::new).collect(),
        })
    }
}

pub fn mover<'a>(
    tables: &'a PolynomialTables,
    alike: Option<&'a AlikeSites>,
    kernel: Kernel,
    simd: Simd,
) -> Box<dyn Mover + 'a> {
    // The triples of a row or of the triangular plaquette model, those of all triangles, and square plaquettes.
    let by_count = alike.and_then(|alike| match (alike.degree, alike.other_count) {
        (3, 2) => Some(ByCount::<3, 2>::boxed(tables, alike, simd)),
        (6, 2) => Some(ByCount::<6, 2>::boxed(tables, alike, simd)),
        (4, 3) => Some(ByCount::<4, 3>::boxed(tables, alike, simd)),
        _ => None,
    });
    by_count.unwrap_or_else(|| Box::new(ByLinks { tables, judge: Judge::of(kernel.acceptance()) }))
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

/// For alike sites that have `DEGREE` links, each with so many `OTHERS`.
struct ByCount<'a, const DEGREE: usize, const OTHERS: usize> {
    /// A row for each site.
    links: &'a [[PackedLink; DEGREE]],
    outcomes: &'a Outcomes,
    is_signed: bool,
    simd: Simd,
}

impl<'a, const DEGREE: usize, const OTHERS: usize> ByCount<'a, DEGREE, OTHERS> {
    fn boxed(tables: &PolynomialTables, alike: &'a AlikeSites, simd: Simd) -> Box<dyn Mover + 'a> {
        let links = alike.links.as_chunks().0;
        Box::new(Self { links, outcomes: &alike.outcomes, is_signed: tables.is_signed, simd })
    }

    /// `join` makes a link's parity or its product.
    #[inline(always)]
    fn each_move(&self, values: &mut [u8], moves: &Moves, places: Range<usize>, join: impl Fn(u8, u8) -> u8) {
        let site_count = moves.sites().1;
        let Self { links, outcomes, .. } = *self;
        assert!(site_count == links.len() && site_count <= values.len());
        moves.for_each(
            places,
            #[inline(always)]
            |place, site, fraction| {
                let Some(of_move) = outcomes.if_sure(fraction) else {
                    return self.make_close_call(values, moves, place);
                };
                // SAFETY: a move's site and all others are below `site_count`, and both slices are that long.
                let (count, own) = unsafe {
                    let count = Self::count(
                        links.get_unchecked(site as usize),
                        |other| *values.get_unchecked(other),
                        &join,
                    );
                    (count, values.get_unchecked_mut(site as usize))
                };
                *own = pick(of_move, count, *own);
            },
        );
    }

    #[inline(always)]
    fn count(links: &[PackedLink; DEGREE], value: impl Fn(usize) -> u8, join: impl Fn(u8, u8) -> u8) -> u8 {
        let of_link = |link: &PackedLink| {
            let others = link.others::<OTHERS>();
            others[1..].iter().fold(value(others[0]), |all, &other| join(all, value(other)))
        };
        links.iter().map(of_link).fold(0, u8::wrapping_add)
    }

    #[cold]
    #[inline(never)]
    fn make_close_call(&self, values: &mut [u8], moves: &Moves, place: usize) {
        let site = moves.sites().0[place] as usize;
        let count = Self::count(
            &self.links[site],
            |other| values[other],
            if self.is_signed { u8::bitxor } else { u8::bitand },
        );
        values[site] = self.outcomes.after_close_call(moves, place, count, values[site]);
    }
}

impl<const DEGREE: usize, const OTHERS: usize> Mover for ByCount<'_, DEGREE, OTHERS> {
    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>) {
        self.simd.specialize_up_to_avx2(
            #[inline(always)]
            |_| {
                if self.is_signed {
                    self.each_move(values, moves, places, u8::bitxor)
                } else {
                    self.each_move(values, moves, places, u8::bitand)
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_link_holds_the_last_sites_of_the_largest_model() {
        let last = MAX_SITES - 1;
        let pack =
            |others: &[usize]| PackedLink::new(&others.iter().map(|&other| other as u32).collect::<Vec<_>>());
        assert_eq!(pack(&[last, last - 1]).others(), [last, last - 1]);
        assert_eq!(pack(&[last - 1, 0, last]).others(), [last - 1, 0, last]);
    }
}
