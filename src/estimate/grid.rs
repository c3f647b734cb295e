//! Bins over the bulk of π, on which the excess of a histogram over π is smoothed.

use crate::histogram::Histogram;
use crate::model::{JointLaw, Kernel};

/// The widths of the Gaussian kernels, in standard deviations of π.
pub const BANDWIDTHS: [f64; 4] = [0.125, 0.25, 0.5, 1.0];

/// Equal bins of integers.
struct Axis {
    first: i64,
    width: i64,
    bins: usize,
    /// The standard deviation of π, in bins.
    scale: f64,
}

impl Axis {
    fn new(first: i64, last: i64, sd: f64) -> Self {
        let width = ((sd / 8.0) as i64).max((last - first) / 1024 + 1);
        Self { first, width, bins: ((last - first) / width + 1) as usize, scale: sd / width as f64 }
    }

    fn bin(&self, value: i64) -> Option<usize> {
        usize::try_from((value - self.first).div_euclid(self.width)).ok().filter(|&bin| bin < self.bins)
    }

    fn values(&self) -> std::ops::Range<i64> {
        self.first..self.first + self.width * self.bins as i64
    }

    /// The weights of a kernel, from its centre outward.
    fn kernel(&self, bandwidth: f64) -> Vec<f64> {
        let sd = bandwidth * self.scale;
        let reach = ((3.0 * sd).ceil() as usize).min(self.bins - 1);
        (1..=reach).map(|offset| libm::exp(-0.5 * (offset as f64 / sd).powi(2))).collect()
    }
}

/// One axis is S. The other is how far a, the start's ones that are kept, lies from its mean at
/// that level; π makes the two uncorrelated. One more bin takes all that lies outside.
pub struct Grid {
    ones: Axis,
    kept: Axis,
    /// The usual a at each level of the first axis.
    typical_kept: Vec<u32>,
    /// Two where the chain may remember the parity of S, which smoothing would otherwise hide.
    layers: usize,
}

/// A share of some chains or of π, with its S and its a.
pub type Share = (u32, u32, f64);

impl Grid {
    fn new(ones: Axis, kept: Axis, typical_kept: impl Fn(u32) -> u32, kernel: Kernel) -> Self {
        let typical_kept = ones.values().map(|level| typical_kept(level as u32)).collect();
        Self { ones, kept, typical_kept, layers: if kernel.can_flip_surely() { 2 } else { 1 } }
    }

    /// For a π that is known, with the mass of each bin.
    pub fn of_law(law: &JointLaw, kernel: Kernel) -> (Self, Vec<f64>) {
        let bulk = law.levels.bulk(1e-6);
        let kept_sd = law.kept_sd();
        // With two wells the variance is mostly the gap between them. The peak's height tells a well's width.
        let peak = law.levels.iter().map(|(_, mass)| mass).fold(0.0, f64::max);
        let sd = law.levels.variance().sqrt().min(1.0 / (std::f64::consts::TAU.sqrt() * peak));
        let reach = (5.0 * kept_sd).ceil() as i64;
        let ones = Axis::new((*bulk.start()).into(), (*bulk.end()).into(), sd);
        let typical_kept = |level: u32| law.typical_kept(level.min(law.n()));
        let grid = Self::new(ones, Axis::new(-reach, reach, kept_sd), typical_kept, kernel);
        let levels =
            grid.ones.values().map(|level| level as u32).filter(|&level| law.levels.mass(level) > 0.0);
        let mut masses = grid.binned(levels.flat_map(|level| {
            let values = grid
                .kept
                .values()
                .filter_map(move |offset| u32::try_from(offset + i64::from(law.typical_kept(level))).ok());
            values
                .filter(move |kept| law.kept_range(level).contains(kept))
                .map(move |kept| (level, kept, law.mass(level, kept)))
        }));
        let outside = masses.len() - 1;
        masses[outside] = (1.0 - masses.iter().sum::<f64>()).max(0.0);
        (grid, masses)
    }

    /// For a π that is known through a sample. `start_share` is the share of the sites that start as ones.
    pub fn around(sample: &[Share], start_share: f64, kernel: Kernel) -> Self {
        let typical_kept = |ones: u32| (f64::from(ones) * start_share).round() as u32;
        let axis = |value: &dyn Fn(&Share) -> i64| {
            let mean = |of: &dyn Fn(f64) -> f64| {
                sample.iter().map(|share| of(value(share) as f64) * share.2).sum::<f64>()
            };
            let centre = mean(&|value| value);
            let values = || sample.iter().map(value);
            Axis::new(
                values().min().unwrap_or(0),
                values().max().unwrap_or(0),
                mean(&|value| (value - centre).powi(2)).sqrt(),
            )
        };
        let ones = axis(&|&(ones, ..)| ones.into());
        let kept = axis(&|&(ones, kept, _)| i64::from(kept) - i64::from(typical_kept(ones)));
        Self::new(ones, kept, typical_kept, kernel)
    }

    /// The sum of the shares in each bin.
    pub fn binned(&self, shares: impl IntoIterator<Item = Share>) -> Vec<f64> {
        let outside = self.layers * self.ones.bins * self.kept.bins;
        let bin = |ones: u32, kept: u32| {
            let row = self.ones.bin(ones.into())?;
            let typical = self.typical_kept[(i64::from(ones) - self.ones.first) as usize];
            let column = self.kept.bin(i64::from(kept) - i64::from(typical))?;
            Some((ones as usize % self.layers * self.ones.bins + row) * self.kept.bins + column)
        };
        let mut sums = vec![0.0; outside + 1];
        shares.into_iter().for_each(|(ones, kept, share)| sums[bin(ones, kept).unwrap_or(outside)] += share);
        sums
    }

    /// In each bin, how far one fold of a histogram exceeds some masses.
    pub fn excess(&self, histogram: &Histogram, start: u32, fold: usize, masses: &[f64]) -> Vec<f64> {
        let mut excess = self.binned(shares(histogram, start, fold));
        excess.iter_mut().zip(masses).for_each(|(share, mass)| *share -= mass);
        excess
    }

    /// For each bandwidth: the `measurer`'s excess over π where the `chooser`'s, once smoothed, is positive.
    pub fn split_estimates(&self, chooser: &[f64], measurer: &[f64]) -> [f64; BANDWIDTHS.len()] {
        BANDWIDTHS.map(|bandwidth| {
            let kernels = [self.ones.kernel(bandwidth), self.kept.kernel(bandwidth)];
            excess_where_positive(&self.smooth(chooser, &kernels), measurer)
        })
    }

    fn smooth(&self, values: &[f64], [along_ones, along_kept]: &[Vec<f64>; 2]) -> Vec<f64> {
        let row = self.kept.bins;
        let layer = self.ones.bins * self.kept.bins;
        let mut across = values.to_vec();
        let inside = values.len() - 1;
        for (smoothed, values) in across[..inside].chunks_mut(layer).zip(values.chunks(layer)) {
            add_neighbours(smoothed, values, along_ones, row);
        }
        let mut both = across.clone();
        for (smoothed, values) in both[..inside].chunks_mut(row).zip(across.chunks(row)) {
            add_neighbours(smoothed, values, along_kept, 1);
        }
        both
    }
}

/// Adds to each entry the weighted values at whole strides to either side of it.
fn add_neighbours(sums: &mut [f64], values: &[f64], weights: &[f64], stride: usize) {
    for (offset, weight) in (stride..).step_by(stride).zip(weights) {
        sums[offset..].iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
        sums.iter_mut().zip(&values[offset..]).for_each(|(sum, value)| *sum += weight * value);
    }
}

/// The sum of the `measurer`'s entries where the `chooser`'s are positive.
pub fn excess_where_positive(chooser: &[f64], measurer: &[f64]) -> f64 {
    chooser.iter().zip(measurer).filter(|&(&chosen, _)| chosen > 0.0).map(|(_, excess)| excess).sum()
}

/// The cells of one fold of a histogram, for chains that started with `start` ones.
pub fn shares(histogram: &Histogram, start: u32, fold: usize) -> impl Iterator<Item = Share> {
    let size = histogram.fold_sizes()[fold] as f64;
    let cells = histogram.cells().iter().filter(move |cell| cell.counts[fold] > 0);
    cells.map(move |cell| (cell.ones, cell.kept(start), f64::from(cell.counts[fold]) / size))
}
