//! Counts of one statistic's values at one time. They merge exactly, in any order.
//!
//! Where there are too many values, they are counted in bins. The bins are the narrowest, of a width that is a power
//! of two, that make few enough. That depends only on the set of values, and never on how they were gathered.

use crate::bits::{halves, times_power_of_two};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The most occupied bins.
pub const MOST_BINS: usize = 256;
/// The exponents that a width can have. With the first, each double has a bin of its own.
pub const EXPONENTS: std::ops::Range<i32> = -1074..1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueCounts {
    /// A bin is 2 to this power wide.
    exponent: i32,
    /// Ascending: each bin's lower edge, and its chains of each fold.
    bins: Vec<(f64, [u32; 2])>,
    /// For the values of each binary exponent: the sums of their significands, and of the high and the low 64 bits
    /// of their squares. Sums of doubles would depend on their order.
    sums: BTreeMap<i32, [i128; 3]>,
}

impl Default for ValueCounts {
    fn default() -> Self {
        Self { exponent: EXPONENTS.start, bins: Vec::new(), sums: BTreeMap::new() }
    }
}

/// The lower edge of the bin that holds a value.
pub fn edge(value: f64, exponent: i32) -> f64 {
    if exponent == EXPONENTS.start {
        return value + 0.0;
    }
    let place = times_power_of_two(value, -exponent);
    if place.is_finite() { times_power_of_two(place.floor(), exponent) + 0.0 } else { value }
}

impl ValueCounts {
    /// Counts each chain's value, with its fold.
    pub fn count(values: impl Iterator<Item = f64>, folds: &[u8]) -> Self {
        let values: Vec<_> = values.map(|value| value + 0.0).collect();
        let mut counts = Self::default();
        for (value, chains) in count_whole(&values, folds).unwrap_or_else(|| count_by_sorting(&values, folds))
        {
            counts.bins.push((value, chains));
            counts.add_to_sums(value, (chains[0] + chains[1]).into());
        }
        counts.rebin();
        counts
    }

    fn add_to_sums(&mut self, value: f64, chains: i128) {
        let (fraction, exponent) = libm::frexp(value);
        let significand = i128::from(libm::scalbn(fraction, 53) as i64);
        let square = significand * significand;
        let terms = [significand, square >> 64, square & i128::from(u64::MAX)];
        add(self.sums.entry(exponent - 53).or_default(), terms.map(|term| term * chains));
    }

    pub fn merge(&mut self, other: Self) {
        self.exponent = self.exponent.max(other.exponent);
        self.bins.extend(other.bins);
        other.sums.into_iter().for_each(|(exponent, sums)| add(self.sums.entry(exponent).or_default(), sums));
        self.rebin();
    }

    /// Sorts the bins, and widens them until they are few enough.
    fn rebin(&mut self) {
        self.bins.sort_by(|first, second| first.0.total_cmp(&second.0));
        let are_too_many = |exponent| {
            let alike = |first: &(f64, _), second: &(f64, _)| {
                first.0 == second.0 || edge(first.0, exponent) == edge(second.0, exponent)
            };
            self.bins.chunk_by(alike).nth(MOST_BINS).is_some()
        };
        if are_too_many(self.exponent) {
            let wider: Vec<_> = (self.exponent..EXPONENTS.end).collect();
            self.exponent += wider.partition_point(|&exponent| are_too_many(exponent)) as i32;
        }
        self.bins.iter_mut().for_each(|bin| bin.0 = edge(bin.0, self.exponent));
        self.bins.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            if is_same {
                kept.1 = [kept.1[0] + next.1[0], kept.1[1] + next.1[1]];
            }
            is_same
        });
        self.bins.shrink_to_fit();
    }

    pub fn exponent(&self) -> i32 {
        self.exponent
    }

    pub fn bins(&self) -> &[(f64, [u32; 2])] {
        &self.bins
    }

    pub fn fold_sizes(&self) -> [u64; 2] {
        [0, 1].map(|fold| self.bins.iter().map(|bin| u64::from(bin.1[fold])).sum())
    }

    /// The mean and the variance of the values themselves, and not of their bins.
    pub fn mean_and_variance(&self) -> [f64; 2] {
        let chains = self.fold_sizes().iter().sum::<u64>() as f64;
        if let [(only, _)] = self.bins[..] {
            return [only, 0.0 / (chains - 1.0)];
        }
        let [mut sum, mut squares] = [0.0; 2];
        for (&exponent, &[plain, high, low]) in &self.sums {
            sum += libm::scalbn(plain as f64, exponent);
            squares += libm::scalbn(libm::scalbn(high as f64, 64) + low as f64, 2 * exponent);
        }
        [sum / chains, (squares - sum * sum / chains).max(0.0) / (chains - 1.0)]
    }

    /// Whether counts from a file can be those of so many chains.
    pub fn is_valid(&self, chains: u64) -> bool {
        let is_possible = |(exponent, sums): (&i32, &[i128; 3])| {
            exponent.abs() < 2048 && sums.iter().all(|sum| sum.unsigned_abs() < 1 << 96)
        };
        self.fold_sizes().iter().sum::<u64>() == chains
            && EXPONENTS.contains(&self.exponent)
            && self.bins.is_sorted_by(|first, second| first.0 < second.0)
            && self.sums.iter().all(is_possible)
    }

    /// All that it holds, for a digest.
    pub fn words(&self) -> Vec<u32> {
        let bins = self.bins.iter().flat_map(|(edge, chains)| [halves(edge.to_bits()), *chains]);
        let sums =
            self.sums.values().flatten().flat_map(|&sum| [halves(sum as u64), halves((sum >> 64) as u64)]);
        bins.chain(sums).flatten().collect()
    }
}

/// Each distinct value with its chains of each fold, if the values are whole and lie close together, as most do.
fn count_whole(values: &[f64], folds: &[u8]) -> Option<Vec<(f64, [u32; 2])>> {
    let wholes = || values.iter().map(|&value| i64::from(value as i32));
    let (least, greatest) = (wholes().min()?, wholes().max()?);
    if (greatest - least) as usize > 4 * values.len()
        || wholes().zip(values).any(|(whole, &value)| whole as f64 != value)
    {
        return None;
    }
    let mut counts = vec![[0; 2]; (greatest - least) as usize + 1];
    wholes().zip(folds).for_each(|(whole, &fold)| counts[(whole - least) as usize][usize::from(fold)] += 1);
    Some((least..).map(|whole| whole as f64).zip(counts).filter(|(_, chains)| *chains != [0; 2]).collect())
}

fn count_by_sorting(values: &[f64], folds: &[u8]) -> Vec<(f64, [u32; 2])> {
    let mut chains: Vec<_> = values.iter().copied().zip(folds.iter().copied()).collect();
    chains.sort_unstable_by(|first, second| first.0.total_cmp(&second.0));
    let count = |equal: &[(f64, u8)]| {
        (equal[0].0, [0, 1].map(|fold| equal.iter().filter(|chain| chain.1 == fold).count() as u32))
    };
    chains.chunk_by(|first, second| first.0 == second.0).map(count).collect()
}

fn add(sums: &mut [i128; 3], terms: [i128; 3]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded_cases(128))]
        #[test]
        fn counting_in_parts_equals_counting_the_whole_and_keeps_the_moments(
            chains in prop::collection::vec((-2000..2000_i32, 0..2_u8), 2..900),
            scale in prop::sample::select(vec![1.0, 0.1, 1e-50, 3e20]),
            cut in 0..900_usize,
        ) {
            let (values, folds): (Vec<_>, Vec<_>) = chains.iter().map(|&(whole, fold)| (f64::from(whole) * scale, fold)).unzip();
            let count = |part: std::ops::Range<usize>| ValueCounts::count(values[part.clone()].iter().copied(), &folds[part]);
            let cut = cut.min(values.len());
            let mut merged = count(cut..values.len());
            merged.merge(count(0..cut));
            prop_assert_eq!(&merged, &count(0..values.len()));
            prop_assert!(merged.bins.len() <= MOST_BINS && merged.is_valid(values.len() as u64));

            let mean = values.iter().sum::<f64>() / values.len() as f64;
            let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64;
            let ours = merged.mean_and_variance();
            prop_assert!((ours[0] - mean).abs() < 1e-9 * scale && (ours[1] - variance).abs() < 1e-6 * scale * scale);
        }
    }
}
