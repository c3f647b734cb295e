//! Σ J s s + Σ h s a word at a time, where whole couplings lie on few diagonals of their matrix, as on a lattice.

use super::Coding;
use crate::bits;
use crate::graph::Interactions;
use crate::rng::join;
use crate::state::Bits;
use crate::wgsl::ShaderSource;
use std::collections::BTreeMap;

pub struct Bands(Vec<Band>);

/// The sites that have one coupling with the site so much later. Offset 0 is for a field, which is a coupling with
/// a site that is always 1.
struct Band {
    offset: usize,
    value: i64,
    /// Without the empty words at its end.
    sites: Vec<u32>,
    pairs: i64,
}

impl Bands {
    /// There are none if they would have more words than there are sites and pairs.
    pub fn new(interactions: &Interactions) -> Option<Self> {
        let words = interactions.sites().div_ceil(32);
        let mut bands = BTreeMap::new();
        interactions.entries().try_for_each(|(i, j, value)| {
            bands.entry((j - i, value as i64)).or_insert_with(|| vec![0; words])[i / 32] |= 1 << (i % 32);
            (bands.len() * words <= interactions.sites() + interactions.pairs()).then_some(())
        })?;
        let band = |((offset, value), mut sites): (_, Vec<u32>)| {
            sites.truncate(sites.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1));
            Band { offset, value, pairs: bits::count(&sites).into(), sites }
        };
        Some(Self(bands.into_iter().map(band).collect()))
    }

    #[inline(always)]
    pub fn sum(&self, state: &Bits, coding: Coding) -> i64 {
        let mut sum = 0;
        for band in &self.0 {
            sum += band.value
                * match coding {
                    Coding::ZeroOne => band.count(state.words(), |ours, theirs| ours & theirs),
                    Coding::PlusMinus => {
                        band.pairs - 2 * band.count(state.words(), |ours, theirs| ours ^ theirs)
                    }
                };
        }
        sum
    }

    /// Adds the table that `sum_of_bands` in `shaders/model/spins_statistics.wgsl` reads.
    pub fn table(&self, source: &mut ShaderSource) {
        let of_band = |band: &Band| {
            let head = [join(band.value as u32, band.offset as u32), band.sites.len() as u64];
            head.into_iter().chain(band.sites.iter().map(|&word| word.into())).collect::<Vec<_>>()
        };
        source.table("BANDS", [self.0.len() as u64].into_iter().chain(self.0.iter().flat_map(of_band)));
    }

    /// The words of them all.
    pub fn words(&self) -> usize {
        self.0.iter().map(|band| band.sites.len()).sum()
    }
}

impl Band {
    /// Its pairs whose two values give a 1.
    #[inline(always)]
    fn count(&self, state: &[u32], combine: impl Fn(u32, u32) -> u32) -> i64 {
        let (later, shift) = (&state[self.offset / 32..], self.offset as u32 % 32);
        let of_field = if self.offset == 0 { u32::MAX } else { 0 };
        let count_word = |sites: u32, ours: u32, low: u32, high: u32| {
            let theirs = low >> shift | high << 1 << (31 - shift) | of_field;
            (combine(ours, theirs) & sites).count_ones()
        };
        // Only the last word of a state has none after it.
        let inner = self.sites.len().min(later.len() - 1);
        let (sites, ours, low, high) =
            (&self.sites[..inner], &state[..inner], &later[..inner], &later[1..=inner]);
        let mut count = 0;
        for word in 0..inner {
            count += count_word(sites[word], ours[word], low[word], high[word]);
        }
        let of_last =
            self.sites.get(inner).map_or(0, |&sites| count_word(sites, state[inner], later[inner], 0));
        (count + of_last).into()
    }
}
