//! The whole states of single chains at one time. They are small enough to keep for thousands of large sparse graphs.

use super::Simulator;
use super::layout::{BODY, CHAIN, MOVES};
use crate::bits;
use crate::state::{Bits, State};
use crate::words::Words;
use serde::{Deserialize, Serialize};

/// A gap that passes this many sites, and ends at no one.
const LONG_GAP: u16 = u16::MAX;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub t: u32,
    pub sites: u32,
    /// Ascending.
    ids: Words,
    /// Where the words of each chain end.
    ends: Words,
    /// For each chain, its moves and then its bits. If that is shorter, it has the 16-bit gaps between its ones instead.
    words: Words,
}

/// The sites of one chain in a snapshot.
#[derive(Clone, Copy)]
pub enum Sites<'a> {
    Bits(&'a [u32]),
    Gaps(&'a [u32]),
}

impl Sites<'_> {
    /// Visits the sites that are 1, in ascending order.
    #[inline(always)]
    pub fn for_each_one(self, mut visit: impl FnMut(usize)) {
        match self {
            Self::Bits(words) => bits::ones_of_words(words).for_each(visit),
            Self::Gaps(words) => {
                let mut site = 0;
                for gap in words.iter().flat_map(|&word| [word as u16, (word >> 16) as u16]) {
                    site += usize::from(gap);
                    if gap != LONG_GAP {
                        visit(site);
                        site += 1;
                    }
                }
            }
        }
    }
}

fn shortest_form(bits: &Bits) -> Vec<u32> {
    if bits.ones() as usize / 2 >= bits.words().len() {
        return bits.words().to_vec();
    }
    let mut gaps = Vec::new();
    let mut next_site = 0;
    for site in bits.sites_of_ones() {
        let gap = site - next_site;
        gaps.extend(std::iter::repeat_n(LONG_GAP, gap / usize::from(LONG_GAP)));
        gaps.push((gap % usize::from(LONG_GAP)) as u16);
        next_site = site + 1;
    }
    let word = |pair: &[u16]| u32::from(pair[0]) | u32::from(*pair.get(1).unwrap_or(&LONG_GAP)) << 16;
    let words: Vec<_> = gaps.chunks(2).map(word).collect();
    if words.len() < bits.words().len() { words } else { bits.words().to_vec() }
}

impl Snapshot {
    /// Of some packed states, end to end.
    pub fn of(simulator: &Simulator, t: u32, states: &[u32]) -> Self {
        let chains = crate::threads::map(states.chunks(BODY + simulator.copy_words), |state| {
            let sites = shortest_form(&simulator.model.sites_of(&state[BODY..]));
            (state[CHAIN], [&[state[MOVES]], &sites[..]].concat())
        });
        let mut snapshot = Self { t, sites: simulator.sites as u32, ..Self::default() };
        snapshot.extend(chains.iter().map(|(id, words)| (*id, &words[..])));
        snapshot
    }

    fn extend<'a>(&mut self, chains: impl IntoIterator<Item = (u32, &'a [u32])>) {
        for (id, words) in chains {
            self.ids.push(id);
            self.words.extend(words);
            self.ends.push(self.words.len() as u32);
        }
    }

    /// Adds other chains at the same time.
    pub fn merge(&mut self, other: Self) {
        if self.ids.last() < other.ids.first() {
            return self.extend(other.entries());
        }
        let mut all: Vec<_> = self.entries().chain(other.entries()).collect();
        all.sort_by_key(|&(id, _)| id);
        let mut merged = Self { t: self.t, sites: self.sites, ..Self::default() };
        merged.extend(all);
        *self = merged;
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn has(&self, id: u32) -> bool {
        self.ids.binary_search(&id).is_ok()
    }

    fn words_at(&self, place: usize) -> &[u32] {
        let start = if place == 0 { 0 } else { self.ends[place - 1] };
        &self.words[start as usize..self.ends[place] as usize]
    }

    fn entries(&self) -> impl Iterator<Item = (u32, &[u32])> {
        self.ids.iter().enumerate().map(|(place, &id)| (id, self.words_at(place)))
    }

    /// Its size.
    pub fn words(&self) -> usize {
        self.words.len()
    }

    fn sites_in<'a>(&self, words: &'a [u32]) -> Sites<'a> {
        let form = &words[1..];
        if form.len() == bits::words_for(self.sites) { Sites::Bits(form) } else { Sites::Gaps(form) }
    }

    /// Each chain's id and sites, by rising id.
    pub fn chains(&self) -> impl Iterator<Item = (u32, Sites<'_>)> {
        self.entries().map(|(id, words)| (id, self.sites_in(words)))
    }

    /// The same chains with a further site for each product, which is 1 if an odd number of its sites are.
    pub fn with_products(&self, products: &[Vec<u32>]) -> Self {
        let mut widened = Self { t: self.t, sites: self.sites + products.len() as u32, ..Self::default() };
        for (id, words) in self.entries() {
            let mut bits = Bits::zeros(widened.sites);
            self.sites_in(words).for_each_one(|site| bits.flip(site));
            for (place, product) in (self.sites as usize..).zip(products) {
                if product.iter().filter(|&&site| bits.get(site as usize)).count() % 2 == 1 {
                    bits.flip(place);
                }
            }
            widened.extend([(id, &[&words[..1], bits.words()].concat()[..])]);
        }
        widened
    }

    /// The packed state of a chain that it has.
    pub fn state(&self, simulator: &Simulator, id: u32) -> Vec<u32> {
        let words = self.words_at(self.ids.binary_search(&id).expect("the snapshot has the chain"));
        let mut bits = Bits::zeros(self.sites);
        self.sites_in(words).for_each_one(|site| bits.flip(site));
        let mut state = vec![0; BODY];
        (state[CHAIN], state[MOVES]) = (id, words[0]);
        state.extend(simulator.model.with_sites(&bits));
        state
    }

    /// Whether one from a file can be that of so many chains.
    pub fn is_valid(&self, simulator: &Simulator, chains: u32) -> bool {
        let is_state = |(_, words): (u32, &[u32])| {
            let Some(&moves) = words.first() else { return false };
            let mut are_sites = true;
            self.sites_in(words).for_each_one(|site| are_sites &= site < self.sites as usize);
            are_sites && (moves == self.t || moves < self.t && simulator.kernel.is_lazy())
        };
        u64::from(self.sites) == simulator.sites
            && [self.ids.len(), self.ends.len()] == [chains as usize; 2]
            && self.ids.is_sorted_by(|first, second| first < second)
            && self.ends.is_sorted()
            && self.ends.last().map_or(0, |&end| end as usize) == self.words.len()
            && self.entries().all(is_state)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded_cases(256))]
        #[test]
        fn every_state_comes_back_from_its_shortest_form(
            gaps in prop::collection::vec(prop_oneof![0..40_usize, 65_533..65_538_usize, Just(131_070)], 0..9),
            zeros_at_end in 1..70_usize,
        ) {
            let ones: Vec<_> = (0..gaps.len()).map(|count| gaps[..=count].iter().sum::<usize>() + count).collect();
            let sites = (ones.last().unwrap_or(&0) + zeros_at_end) as u32;
            let form = shortest_form(&Bits::from_ones(sites, ones.iter().copied()));
            let snapshot = Snapshot { sites, ..Snapshot::default() };
            let mut found = Vec::new();
            snapshot.sites_in(&[&[0], &form[..]].concat()).for_each_one(|site| found.push(site));
            prop_assert_eq!(found, ones);
            prop_assert!(form.len() <= bits::words_for(sites).min(2 * gaps.len()));
        }
    }
}
