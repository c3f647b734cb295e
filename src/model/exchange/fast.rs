//! The fast paths, with a byte for each site. Those that can work on whole bytes move both copies of a pair at once.

use super::by_count;
use super::rule::{Law, Rule, log_ratio};
use crate::graph::MAX_SITES;
use crate::kernel::Acceptance;
use crate::model::site_bytes::{Judge, Mover, Moves};
use crate::rng::{CHUNK, split, threshold_of};
use crate::simd::Simd;
use std::hint::select_unpredictable;
use std::ops::Range;

pub fn mover(rule: &Rule, is_pair: bool, simd: Simd) -> Option<Box<dyn Mover + '_>> {
    if let (Law::Ising(tables), false) = (&rule.law, is_pair)
        && let Some(by_count) = by_count::mover(rule, tables)
    {
        return Some(by_count);
    }
    let fits_judge = !is_pair && rule.edges.len() <= MAX_SITES;
    (rule.law.of_spins().is_none() || fits_judge).then(|| Box::new(Exchanging { rule, is_pair, simd }) as _)
}

struct Exchanging<'a> {
    rule: &'a Rule,
    is_pair: bool,
    simd: Simd,
}

impl Mover for Exchanging<'_> {
    fn choices(&self) -> Option<u32> {
        Some(self.rule.choices())
    }

    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>) {
        let Self { rule, is_pair, simd } = *self;
        let (choices, choice_count) = moves.sites();
        assert!(choice_count == rule.choices() as usize && rule.sites as usize <= values.len());
        let chunk = Chunk { rule, moves, choices: &choices[places.clone()], places };
        simd.vectorize(
            #[inline(always)]
            || match &rule.law {
                Law::Uniform if rule.graph.is_none() => chunk.any_two_sites(values),
                Law::Uniform if is_pair && rule.sharing_edges() > 0 => chunk.shared_turns(values),
                Law::Uniform if rule.row().is_some() => chunk.along_row(values),
                Law::Uniform => chunk.exclusion(values),
                Law::Drift(drift) => chunk.drift(values, threshold_of(*drift)),
                Law::Ising(tables) => {
                    chunk.by_weight(values, |way, values| log_ratio(tables, way, |site| values[site] == 1))
                }
            },
        );
    }
}

/// Some moves. Each choice is below the rule's number of those, and the values have a byte for each of its sites.
struct Chunk<'a> {
    rule: &'a Rule,
    moves: &'a Moves,
    places: Range<usize>,
    choices: &'a [u32],
}

impl Chunk<'_> {
    #[inline(always)]
    fn any_two_sites(&self, values: &mut [u8]) {
        let sites = u64::from(self.rule.sites);
        for (place, &first) in self.places.clone().zip(self.choices) {
            // The rest of the uniform adds less than n to its fraction, which seldom changes the second site.
            let fraction = u64::from(self.moves.fractions[place]);
            let [least, greatest] = [fraction, fraction + sites].map(|fraction| (fraction * sites) >> 32);
            let second = if least == greatest {
                least as u32
            } else {
                split(self.moves.uniform(place), self.rule.sites).0
            };
            values.swap(first as usize, second as usize);
        }
    }

    #[inline(always)]
    fn exclusion(&self, values: &mut [u8]) {
        let edges = &self.rule.edges[..];
        for &edge in self.choices {
            // SAFETY: a choice is an edge, and its ends are sites.
            unsafe {
                let [first, second] = edges.get_unchecked(edge as usize).map(|site| site as usize);
                (*values.get_unchecked_mut(first), *values.get_unchecked_mut(second)) =
                    (*values.get_unchecked(second), *values.get_unchecked(first));
            }
        }
    }

    /// An edge's two bytes are exchanged in one load and one store.
    #[inline(always)]
    fn along_row(&self, values: &mut [u8]) {
        let last = self.rule.sites as usize - 1;
        for edge in self.choices.iter().map(|&edge| edge as usize) {
            if edge >= last {
                std::hint::cold_path();
                values.swap(0, last);
                continue;
            }
            // SAFETY: both sites are below the last one, or are that.
            let both = unsafe { values.get_unchecked_mut(edge..edge + 2) };
            both.copy_from_slice(&u16::from_le_bytes([both[0], both[1]]).to_be_bytes());
        }
    }

    #[inline(always)]
    fn shared_turns(&self, values: &mut [u8]) {
        let sharing_edges = self.rule.sharing_edges();
        for &edge in self.choices {
            if edge == sharing_edges {
                values.swap(edge as usize, edge as usize + 1);
                continue;
            }
            let sites = Rule::shared_turn(edge).map(|site| site as usize);
            // SAFETY: these are the ends of two edges.
            let [first, middle, last] = unsafe { values.get_disjoint_unchecked_mut(sites) };
            let (entering, leaving) = (*first & !*middle, *middle & !*last);
            (*first, *middle, *last) = (*first ^ entering, *middle ^ entering ^ leaving, *last ^ leaving);
        }
    }

    #[inline(always)]
    fn drift(&self, values: &mut [u8], threshold: u64) {
        let mut go_right = [0; CHUNK];
        self.moves.compare(threshold, self.places.clone(), &mut go_right);
        for (&edge, &goes_right) in self.choices.iter().zip(&go_right[self.places.clone()]) {
            let [edge, goes_right] = [edge as usize, goes_right.into()];
            // SAFETY: on a segment, an edge joins the site of its own number to the next.
            let [from, to] =
                unsafe { values.get_disjoint_unchecked_mut([edge + 1 - goes_right, edge + goes_right]) };
            (*from, *to) = (*from & *to, *from | *to);
        }
    }

    /// For a single chain.
    #[inline(always)]
    fn by_weight(&self, values: &mut [u8], log_ratio: impl Fn([usize; 2], &[u8]) -> i64) {
        let judge = Judge::of(Acceptance::Metropolis);
        for (place, &edge) in self.places.clone().zip(self.choices) {
            let [first, second] = self.rule.edges[edge as usize].map(|site| site as usize);
            if values[first] != values[second] {
                let way = select_unpredictable(values[first] == 1, [first, second], [second, first]);
                let is_accepted =
                    judge.accepts(log_ratio(way, values), false, self.moves.fractions[place], || {
                        self.moves.uniform(place)
                    });
                way.into_iter().for_each(|site| values[site] ^= u8::from(is_accepted));
            }
        }
    }
}
