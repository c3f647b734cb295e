//! The distance between the counts of one statistic and a law that stands in for π.
//!
//! As in [`reference`](super::reference), one fold of both samples chooses a set and the other measures it.

use super::curve::margin;
use super::{Distance, Moments};
use crate::value_counts::{EXPONENTS, ValueCounts, edge};

/// The kinds of set that are tried: any bins, an interval, and the outside of one.
const SETS: usize = 3;

/// A value or the lower edge of a bin, and its share in each fold.
type Bin = (f64, [f64; 2]);

/// A law of one statistic.
pub struct ValueLaw {
    pub moments: Moments,
    exponent: i32,
    /// Ascending.
    bins: Vec<Bin>,
    /// The chains of each fold.
    sizes: [f64; 2],
}

impl Moments {
    pub(crate) fn of_counts(counts: &ValueCounts) -> Self {
        let [mean, variance] = counts.mean_and_variance();
        Self {
            mean,
            sd: variance.sqrt(),
            se: (variance / counts.fold_sizes().iter().sum::<u64>() as f64).sqrt(),
        }
    }

    /// Those of a law with a mass for each value.
    pub(crate) fn of_masses(values: &[f64], masses: &[f64]) -> Self {
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            values.iter().zip(masses).map(|(&value, mass)| term(value) * mass).sum::<f64>()
        };
        let mean = mean_of(&|value| value);
        Self { mean, sd: mean_of(&|value| (value - mean).powi(2)).sqrt(), se: 0.0 }
    }
}

impl ValueLaw {
    pub fn of_chains(counts: &ValueCounts) -> Self {
        let sizes = counts.fold_sizes().map(|size| size as f64);
        let shares = |&(edge, chains): &(f64, [u32; 2])| {
            (edge, [0, 1].map(|fold| f64::from(chains[fold]) / sizes[fold]))
        };
        let bins = counts.bins().iter().map(shares).collect();
        Self { moments: Moments::of_counts(counts), exponent: counts.exponent(), bins, sizes }
    }

    /// The law with a value and a mass for each state.
    pub fn of_states(values: &[f64], masses: &[f64]) -> Self {
        let bins = values.iter().zip(masses).map(|(&value, &mass)| (value, [mass; 2])).collect();
        let exponent = EXPONENTS.start;
        Self {
            moments: Moments::of_masses(values, masses),
            exponent,
            bins: summed(bins, exponent),
            sizes: [f64::INFINITY; 2],
        }
    }

    /// The width of its bins, which is 0 if each value has its own.
    pub fn width(&self) -> f64 {
        if self.exponent == EXPONENTS.start { 0.0 } else { libm::scalbn(1.0, self.exponent) }
    }

    /// Ascending: the middle of each bin, and its share.
    pub fn shares(&self) -> impl DoubleEndedIterator<Item = (f64, f64)> + Clone {
        // A fold without chains has NaN for its shares.
        let of_both = |[first, second]: [f64; 2]| first.min(second).midpoint(first.max(second));
        self.bins.iter().map(move |&(edge, shares)| (edge + self.width() / 2.0, of_both(shares)))
    }

    /// The lower bound fails with probability at most `alpha`. There is none if a fold is empty.
    pub fn distance(&self, counts: &ValueCounts, alpha: f64) -> Option<Distance> {
        let other = Self::of_chains(counts);
        let sizes = [self.sizes, other.sizes].concat();
        if sizes.contains(&0.0) {
            return None;
        }
        let ours = self.bins.iter().map(|&(edge, shares)| (edge, shares.map(|share| -share)));
        let excess = summed(ours.chain(other.bins).collect(), self.exponent.max(other.exponent));
        let [forth, back] = [0, 1].map(|chooser| {
            let by_bins =
                excess.iter().filter(|bin| bin.1[chooser] > 0.0).map(|bin| bin.1[1 - chooser]).sum();
            [by_bins, by_interval(&excess, chooser, 1.0), by_interval(&excess, chooser, -1.0)]
        });
        let estimate = (0..SETS).map(|set| forth[set].midpoint(back[set])).fold(0.0, f64::max).min(1.0);
        // Both folds chose the width of the bins, so the bound must hold for every width.
        let alpha = alpha / (sizes.len() * SETS * EXPONENTS.len()) as f64;
        Some(Distance {
            estimate,
            lower: estimate - sizes.iter().map(|&size| margin(size, alpha) / 2.0).sum::<f64>(),
        })
    }
}

/// Values that differ by no more than this are one value, whose sums were rounded differently.
pub fn rounding_among(values: impl Iterator<Item = f64>) -> f64 {
    1e-13 * values.map(f64::abs).fold(0.0, f64::max)
}

/// The sums in bins of a width.
fn summed(mut bins: Vec<Bin>, exponent: i32) -> Vec<Bin> {
    bins.sort_by(|first, second| first.0.total_cmp(&second.0));
    bins.iter_mut().for_each(|bin| bin.0 = edge(bin.0, exponent));
    let sum = |alike: &[Bin]| (alike[0].0, [0, 1].map(|fold| alike.iter().map(|bin| bin.1[fold]).sum()));
    let rounding = rounding_among(bins.iter().map(|bin| bin.0));
    bins.chunk_by(|first, second| second.0 - first.0 <= rounding).map(sum).collect()
}

/// What the other fold measures on the interval in which the chooser has the greatest excess of a sign.
fn by_interval(excess: &[Bin], chooser: usize, sign: f64) -> f64 {
    let [mut best, mut latest] = [[0.0; 2]; 2];
    for (_, shares) in excess {
        if latest[chooser] <= 0.0 {
            latest = [0.0; 2];
        }
        latest = [0, 1].map(|fold| latest[fold] + sign * shares[fold]);
        if latest[chooser] > best[chooser] {
            best = latest;
        }
    }
    best[1 - chooser]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::histogram::fold_of;
    use crate::rng::ChainRng;

    const CHAINS: u32 = 20_000;

    fn counts(seed: u64, shape: impl Fn(f64) -> f64) -> ValueCounts {
        let folds: Vec<_> = (0..CHAINS).map(|id| fold_of(id) as u8).collect();
        ValueCounts::count(
            (0..CHAINS).map(|id| shape(ChainRng::new(seed, id).uniform(0) as f64 / 2f64.powi(64))),
            &folds,
        )
    }

    #[test]
    fn noise_is_not_taken_for_distance_but_shift_spread_and_parity_are() {
        // Four standard errors of a difference of two shares.
        let tolerance = 4.0 * (0.5 / f64::from(CHAINS)).sqrt();
        let uniform = ValueLaw::of_chains(&counts(1, |u| u));
        let whole = ValueLaw::of_states(&(0..100).map(f64::from).collect::<Vec<_>>(), &[0.01; 100]);
        for (law, other, truth) in [
            (&uniform, counts(2, |u| u), 0.0),
            (&uniform, counts(2, |u| u - 0.125), 0.125),
            (&uniform, counts(2, |u| 0.25 + u / 2.0), 0.5),
            (&uniform, counts(2, |u| u.sqrt()), 0.25),
            (&whole, counts(2, |u| (u * 100.0).floor()), 0.0),
            (&whole, counts(2, |u| 2.0 * (u * 50.0).floor()), 0.5),
        ] {
            let distance = law.distance(&other, 0.05).unwrap();
            assert!(
                distance.lower <= truth && (distance.estimate - truth).abs() < tolerance,
                "{distance:?} {truth}"
            );
        }
    }
}
