//! Samples of one statistic: their moments, and the distance between two of them.

use super::{lower_share, upper_share};
use crate::histogram::fold_of;
use serde::{Deserialize, Serialize};

/// The numbers of equally filled bins that are tried. Two suit a shift, and more suit any other change.
const RESOLUTIONS: [usize; 2] = [2, 16];
/// Those, and the two bins of even and odd.
pub(crate) const BINNINGS: usize = RESOLUTIONS.len() + 1;
/// Each sample lends this many quantiles to the choice of bins.
const QUANTILES: usize = 64;

/// The mean and spread of a sample.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Moments {
    /// The mean.
    pub mean: f64,
    /// The standard deviation. One value has none, and JSON gets null.
    pub sd: f64,
    /// The standard error of the mean.
    pub se: f64,
}

impl Moments {
    /// The moments of independent values.
    pub(crate) fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        // Measuring from the first value keeps a constant sample's spread at exactly zero.
        let origin = values.first().copied().unwrap_or(f64::NAN);
        let mean = origin + values.iter().map(|value| value - origin).sum::<f64>() / count;
        let sd = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
        Self { mean, sd, se: sd / count.sqrt() }
    }
}

/// Whether a value lies beyond all of a sample, and over five standard deviations from its mean.
pub fn is_far_outside(value: f64, sample: &[f64]) -> bool {
    let Moments { mean, sd, .. } = Moments::of(sample);
    // Among few values, a statistic that is seldom above zero could look constant, and the spread may come out far too small.
    let is_enough = sample.len() >= 64 || sample.len() >= 8 && sd > 0.0 && (value - mean).abs() > 15.0 * sd;
    let is_beyond = sample.iter().all(|&other| other < value) || sample.iter().all(|&other| other > value);
    is_enough && is_beyond && (value - mean).abs() > (5.0 * sd).max(1e-9 * value.abs())
}

/// The correlation of paired values, or 0 if either side is constant.
pub fn correlation(first: &[f64], second: &[f64]) -> f64 {
    let a = Moments::of(first);
    let b = Moments::of(second);
    let products: f64 = first.iter().zip(second).map(|(x, y)| (x - a.mean) * (y - b.mean)).sum();
    if a.sd * b.sd > 0.0 { products / (first.len() - 1) as f64 / (a.sd * b.sd) } else { 0.0 }
}

/// The values of independent chains, split into the two folds.
#[derive(Clone, Debug)]
pub struct FoldedSample([Fold; 2]);

#[derive(Clone, Debug, Default)]
struct Fold {
    sorted: Vec<f64>,
    /// How many values are odd. A chain that seldom holds remembers the parity of its edge count.
    odd: usize,
}

/// The total-variation distance between the laws of two samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Distance {
    /// An estimate that noise does not inflate.
    pub estimate: f64,
    /// A lower confidence bound.
    pub lower: f64,
}

impl Distance {
    /// What one fold shows of a set that the other chose: how many chains of each sample are in it, of how many. The bound
    /// fails with probability at most 2`alpha`.
    pub fn of_set([ours, of_ours]: [u64; 2], [theirs, of_theirs]: [u64; 2], alpha: f64) -> Self {
        Self {
            estimate: ours as f64 / of_ours as f64 - theirs as f64 / of_theirs as f64,
            lower: lower_share(ours, of_ours, alpha) - upper_share(theirs, of_theirs, alpha),
        }
    }

    /// The average of what the two folds show.
    pub fn of_folds([first, second]: [Self; 2]) -> Self {
        Self { estimate: first.estimate.midpoint(second.estimate), lower: first.lower.midpoint(second.lower) }
    }

    /// The greater estimate and the greater bound.
    pub fn max(self, other: Self) -> Self {
        Self { estimate: self.estimate.max(other.estimate), lower: self.lower.max(other.lower) }
    }
}

impl FoldedSample {
    /// Takes each chain's id with its value.
    pub fn new(values: impl IntoIterator<Item = (u32, f64)>) -> Self {
        let mut folds = [Fold::default(), Fold::default()];
        for (chain, value) in values {
            folds[fold_of(chain)].sorted.push(value);
            folds[fold_of(chain)].odd += usize::from(value == (value as i64 | 1) as f64);
        }
        folds.iter_mut().for_each(|fold| fold.sorted.sort_unstable_by(f64::total_cmp));
        Self(folds)
    }

    /// One fold chooses bins and those in which this sample is the likelier; the other measures
    /// them. The bound fails with probability at most `alpha`.
    pub fn distance(&self, other: &Self, alpha: f64) -> Distance {
        if self.0.iter().chain(&other.0).any(|fold| fold.sorted.is_empty()) {
            return Distance::default();
        }
        let alpha = alpha / (4 * BINNINGS) as f64;
        let split = |binning: &dyn Fn(usize) -> Binning| {
            Distance::of_folds([0, 1].map(|chooser| {
                let binning = binning(chooser);
                let [ours, theirs] = [self, other].map(|sample| &sample.0[chooser]);
                let is_likelier = |(a, b): (usize, usize)| a * theirs.sorted.len() > b * ours.sorted.len();
                let chosen: Vec<_> =
                    binning.counts(ours).into_iter().zip(binning.counts(theirs)).map(is_likelier).collect();
                let [ours, theirs] = [self, other].map(|sample| {
                    let fold = &sample.0[1 - chooser];
                    let hits = binning.counts(fold).into_iter().zip(&chosen).filter(|(_, chosen)| **chosen);
                    [hits.map(|(count, _)| count as u64).sum(), fold.sorted.len() as u64]
                });
                Distance::of_set(ours, theirs, alpha)
            }))
        };
        let by_quantiles =
            RESOLUTIONS.map(|bins| split(&|fold| Binning::quantiles(&self.0[fold], &other.0[fold], bins)));
        by_quantiles.into_iter().chain([split(&|_| Binning::Parity)]).fold(Distance::default(), Distance::max)
    }
}

enum Binning {
    /// The greatest value of each bin but the last.
    Tops(Vec<f64>),
    Parity,
}

impl Binning {
    /// Bins that hold equal shares of an even mixture of two folds.
    fn quantiles(first: &Fold, second: &Fold, bins: usize) -> Self {
        let quantile =
            |fold: &Fold, index: usize| fold.sorted[(index * fold.sorted.len()).div_ceil(QUANTILES) - 1];
        let mut mixture: Vec<_> =
            (1..=QUANTILES).flat_map(|index| [quantile(first, index), quantile(second, index)]).collect();
        mixture.sort_unstable_by(f64::total_cmp);
        Self::Tops((1..bins).map(|bin| mixture[bin * mixture.len() / bins - 1]).collect())
    }

    fn counts(&self, fold: &Fold) -> Vec<usize> {
        let Self::Tops(tops) = self else { return vec![fold.odd, fold.sorted.len() - fold.odd] };
        let ends = tops
            .iter()
            .map(|top| fold.sorted.partition_point(|value| value <= top))
            .chain([fold.sorted.len()]);
        ends.scan(0, |start, end| Some(end - std::mem::replace(start, end))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::ChainRng;

    const CHAINS: u32 = 10_000;

    fn sample(seed: u64, shape: impl Fn(f64) -> f64) -> FoldedSample {
        FoldedSample::new(
            (0..CHAINS).map(|id| (id, shape(ChainRng::new(seed, id).uniform(0) as f64 / 2f64.powi(64)))),
        )
    }

    #[test]
    fn noise_is_not_taken_for_distance_but_shift_spread_and_parity_are() {
        // Four standard errors of a difference of two shares.
        let tolerance = 4.0 * (0.5 / f64::from(CHAINS)).sqrt();
        let uniform = sample(1, |u| u);
        let whole = sample(1, |u| (u * 1e3).floor());
        for (first, second, truth) in [
            (&uniform, sample(2, |u| u), 0.0),
            (&uniform, sample(2, |u| u + 0.2), 0.2),
            (&uniform, sample(2, |u| 1.0 / 3.0 + u / 3.0), 2.0 / 3.0),
            (&uniform, sample(2, |u| u + 1.0), 1.0),
            (&whole, sample(2, |u| 2.0 * (u * 500.0).floor()), 0.5),
        ] {
            let distance = first.distance(&second, 0.05);
            // A bin that straddles an edge of the best set loses a part of its sixteenth.
            let coarseness = if truth > 0.6 && truth < 1.0 { 0.0625 } else { 0.0 };
            assert!(distance.lower <= truth, "{distance:?} {truth}");
            assert!(
                (truth - tolerance - coarseness..=truth + tolerance).contains(&distance.estimate),
                "{distance:?} {truth}"
            );
        }
    }
}
