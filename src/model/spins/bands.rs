//! Σ J s s + Σ h s a word at a time, where whole couplings lie on few diagonals of their matrix, as on a lattice.

use super::Coding;
use crate::graph::Interactions;
use crate::state::Bits;
use std::collections::BTreeMap;

/// For each offset and value, the sites that have that coupling with the site so much later. Offset 0 is for fields.
pub struct Bands(BTreeMap<(usize, i64), Vec<u32>>);

impl Bands {
    /// There are none if they would have more words than there are sites and pairs.
    pub fn new(interactions: &Interactions) -> Option<Self> {
        let words = interactions.sites().div_ceil(32);
        let mut bands = BTreeMap::new();
        for (i, j, value) in interactions.entries() {
            bands.entry((j - i, value as i64)).or_insert_with(|| vec![0; words])[i / 32] |= 1 << (i % 32);
            if bands.len() * words > interactions.sites() + interactions.pairs() {
                return None;
            }
        }
        Some(Self(bands))
    }

    #[inline(always)]
    pub fn sum(&self, state: &Bits, coding: Coding) -> i64 {
        let words = state.words();
        let mut sum = 0;
        for (&(offset, value), sites) in &self.0 {
            let later = &words[offset / 32..];
            let mut products = 0;
            for (index, &first) in later.iter().enumerate() {
                let window = crate::rng::join(later.get(index + 1).copied().unwrap_or(0), first);
                // A field is a coupling with a site that is always 1.
                let theirs = if offset == 0 { u32::MAX } else { (window >> (offset % 32)) as u32 };
                let (ours, sites) = (words[index], sites[index]);
                products += match coding {
                    Coding::ZeroOne => i64::from((ours & theirs & sites).count_ones()),
                    Coding::PlusMinus => {
                        i64::from(sites.count_ones()) - 2 * i64::from(((ours ^ theirs) & sites).count_ones())
                    }
                };
            }
            sum += value * products;
        }
        sum
    }
}
