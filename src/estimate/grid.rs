//! Bins over the bulk of π, on which the excess of a histogram over π is smoothed.

use crate::histogram::Histogram;
use crate::model::{JointLaw, Kernel, Model};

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
pub struct Grid<'a> {
    law: &'a JointLaw,
    ones: Axis,
    kept: Axis,
    /// Two where the chain may remember the parity of S, which smoothing would otherwise hide.
    layers: usize,
    masses: Vec<f64>,
}

impl<'a> Grid<'a> {
    pub fn new(model: &Model, law: &'a JointLaw) -> Self {
        let bulk = law.levels.bulk(1e-6);
        let kept_sd = law.kept_sd();
        // With two wells the variance is mostly the gap between them. The peak's height tells a well's width.
        let peak = law.levels.iter().map(|(_, mass)| mass).fold(0.0, f64::max);
        let sd = law.levels.variance().sqrt().min(1.0 / (std::f64::consts::TAU.sqrt() * peak));
        let reach = (5.0 * kept_sd).ceil() as i64;
        let ones = Axis::new((*bulk.start()).into(), (*bulk.end()).into(), sd);
        let kept = Axis::new(-reach, reach, kept_sd);
        let layers = if model.kernel() == Kernel::Metropolis { 2 } else { 1 };
        let mut grid =
            Self { law, masses: vec![0.0; layers * ones.bins * kept.bins + 1], ones, kept, layers };
        for level in
            grid.ones.values().map(|level| level as u32).filter(|&level| law.levels.mass(level) > 0.0)
        {
            let values = grid
                .kept
                .values()
                .filter_map(|offset| u32::try_from(offset + i64::from(law.typical_kept(level))).ok());
            for kept in values.filter(|kept| law.kept_range(level).contains(kept)) {
                let bin = grid.bin(level, kept);
                grid.masses[bin] += law.mass(level, kept);
            }
        }
        let outside = grid.masses.len() - 1;
        grid.masses[outside] = (1.0 - grid.masses.iter().sum::<f64>()).max(0.0);
        grid
    }

    fn bin(&self, ones: u32, kept: u32) -> usize {
        let offset = i64::from(kept) - i64::from(self.law.typical_kept(ones));
        match (self.ones.bin(ones.into()), self.kept.bin(offset)) {
            (Some(row), Some(column)) => {
                (ones as usize % self.layers * self.ones.bins + row) * self.kept.bins + column
            }
            _ => self.masses.len() - 1,
        }
    }

    /// For each bandwidth: one fold's excess over π where the other's smoothed excess is positive,
    /// averaged over the two ways round.
    pub fn split_estimates(&self, histogram: &Histogram) -> [f64; BANDWIDTHS.len()] {
        let folds = histogram.fold_sizes().map(|size| size as f64);
        let mut excess = [(); 2].map(|()| self.masses.iter().map(|mass| -mass).collect::<Vec<_>>());
        for cell in histogram.cells() {
            let bin = self.bin(cell.ones, cell.kept(self.law.start()));
            (0..2).for_each(|fold| excess[fold][bin] += f64::from(cell.counts[fold]) / folds[fold]);
        }
        BANDWIDTHS.map(|bandwidth| {
            let kernels = [self.ones.kernel(bandwidth), self.kept.kernel(bandwidth)];
            let measure = |chooser: &[f64], measurer: &[f64]| {
                let chosen = self
                    .smooth(chooser, &kernels)
                    .into_iter()
                    .zip(measurer)
                    .filter(|&(smoothed, _)| smoothed > 0.0);
                chosen.map(|(_, excess)| excess).sum::<f64>()
            };
            measure(&excess[0], &excess[1]).midpoint(measure(&excess[1], &excess[0]))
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
