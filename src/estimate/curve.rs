//! The distance to stationarity at each time, from histograms of (S, d).
//!
//! The distance is the greatest P(A) − π(A) over sets A. Choosing A and measuring it on the same
//! chains inflates it, so one fold of the chains chooses and the other measures.

use super::ALPHA;
use super::grid::{BANDWIDTHS, Grid};
use crate::histogram::Histogram;
use crate::model::{JointLaw, Kernel};
use crate::threads;
use serde::Serialize;

/// What an ensemble shows at one time. A value that does not exist is NaN, and null in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CurvePoint {
    /// The number of steps.
    pub t: u32,
    /// The estimate of the total-variation distance. There is none if nothing can stand in for π.
    pub tv: f64,
    /// The lower edge of a band that holds the whole state's distance at all times at once, with 95% confidence.
    pub tv_lo: f64,
    /// The upper edge of that band. Unless π has a formula, it needs a coupling that closes.
    pub tv_hi: f64,
    /// ½ Σ |count/N − π|, which noise inflates. It needs a formula for π.
    pub tv_plugin: f64,
    /// The mean number of ones.
    pub mean_s: f64,
    /// The variance of the number of ones.
    pub var_s: f64,
    /// The mean Hamming distance from the start. Random starts have none.
    pub mean_d: f64,
}

impl CurvePoint {
    /// A point that knows nothing of the distance.
    pub(crate) fn of_moments(t: u32, histogram: &Histogram) -> Self {
        let [mean_s, var_s, mean_d] = histogram.moments();
        Self { t, tv: f64::NAN, tv_lo: 0.0, tv_hi: f64::NAN, tv_plugin: f64::NAN, mean_s, var_s, mean_d }
    }
}

/// Estimates the curve from one histogram for each of the ascending `times`. None may be empty.
pub fn curve(law: &JointLaw, kernel: Kernel, times: &[u32], histograms: &[Histogram]) -> Vec<CurvePoint> {
    let (grid, masses) = Grid::of_law(law, kernel);
    // Each edge of the band gets half of α, and each time an equal share of that.
    let alpha = ALPHA / 2.0 / times.len() as f64;
    let mut points = threads::map(times.iter().zip(histograms), |(&t, histogram)| {
        point(law, &grid, &masses, t, histogram, alpha)
    });
    tighten(&mut points);
    points.iter_mut().for_each(|point| point.tv = point.tv.max(point.tv_lo));
    points
}

/// The true distance never rises, so a bound at one time also holds on one side of it.
pub fn tighten(points: &mut [CurvePoint]) {
    let mut floor = 0.0;
    for point in points.iter_mut().rev() {
        floor = point.tv_lo.max(floor);
        point.tv_lo = floor;
    }
    let mut ceiling = 1.0;
    for point in points.iter_mut().filter(|point| !point.tv_hi.is_nan()) {
        ceiling = point.tv_hi.min(ceiling);
        point.tv_hi = ceiling.max(point.tv_lo);
        if point.tv > point.tv_hi {
            point.tv = point.tv_hi;
        }
    }
}

fn point(
    law: &JointLaw,
    grid: &Grid,
    masses: &[f64],
    t: u32,
    histogram: &Histogram,
    alpha: f64,
) -> CurvePoint {
    let folds = histogram.fold_sizes().map(|size| size as f64);
    let chains = folds[0] + folds[1];
    let mut plugin = 0.0;
    let mut unsmoothed = 0.0;
    for cell in histogram.cells() {
        let mass = law.mass(cell.ones, cell.kept(law.start()));
        let excess = [0, 1].map(|fold| f64::from(cell.counts[fold]) / folds[fold] - mass);
        plugin += (cell.total() as f64 / chains - mass).max(0.0);
        unsmoothed +=
            [0, 1].iter().filter(|&&fold| excess[fold] > 0.0).map(|fold| excess[1 - fold] / 2.0).sum::<f64>();
    }
    let (tv, tv_lo) = if folds.contains(&0.0) {
        (plugin, 0.0)
    } else {
        let excess = [0, 1].map(|fold| grid.excess(histogram, law.start(), fold, masses));
        let [forth, back] = [0, 1].map(|fold| grid.split_estimates(&excess[fold], &excess[1 - fold]));
        let split =
            forth.into_iter().zip(back).map(|(forth, back)| forth.midpoint(back)).fold(unsmoothed, f64::max);
        let sets = 2.0 * (BANDWIDTHS.len() + 1) as f64;
        (split, split - margin(folds[0], alpha / sets).midpoint(margin(folds[1], alpha / sets)))
    };
    CurvePoint {
        tv,
        tv_lo,
        // The plug-in's mean is at least the distance, and one chain moves it by at most 1/N.
        tv_hi: plugin + margin(chains, alpha),
        tv_plugin: plugin.min(1.0),
        ..CurvePoint::of_moments(t, histogram)
    }
}

/// The margin of Hoeffding's and McDiarmid's inequalities.
pub(super) fn margin(chains: f64, alpha: f64) -> f64 {
    (-libm::log(alpha) / (2.0 * chains)).sqrt()
}
