//! The distance of a histogram of (S, d) from a law that has no closed form, and is known through a sample.
//!
//! As in [`curve`](super::curve()), one fold chooses a set and the other measures it. Here both do so on two samples.

use super::Distance;
use super::curve::margin;
use super::grid::{BANDWIDTHS, Grid, Share, excess_where_positive, shares};
use crate::histogram::Histogram;
use crate::kernel::Kernel;

/// A law of (S, d), for chains that started with `start` ones.
pub struct ReferenceLaw {
    start: u32,
    /// For each fold: the grid around its sample, and the masses that each fold gives the bins of that grid.
    grids: [(Grid, [Vec<f64>; 2]); 2],
    /// The chains of each fold.
    sizes: [f64; 2],
}

impl ReferenceLaw {
    /// The law that some chains have. If π is symmetric, each also counts with all its sites flipped, which
    /// brings the law no farther from π, and takes out much of the noise. A fold may not be empty.
    pub fn of_chains(
        histogram: &Histogram,
        sites: u32,
        start: u32,
        kernel: Kernel,
        is_symmetric: bool,
    ) -> Self {
        let of_fold = |fold| {
            let both = |(ones, kept, share): Share| {
                [(ones, kept, share / 2.0), (sites - ones, start - kept, share / 2.0)]
            };
            let own = shares(histogram, start, fold);
            if is_symmetric { own.flat_map(both).collect() } else { own.collect() }
        };
        Self::new([0, 1].map(of_fold), histogram.fold_sizes().map(|size| size as f64), sites, start, kernel)
    }

    /// The law with a mass for each state. Bit i of a state's number, and of the start's, is its site i.
    pub fn of_states(masses: &[f64], start: u32, kernel: Kernel) -> Self {
        let share = |(state, &mass): (u32, &f64)| (state.count_ones(), (state & start).count_ones(), mass);
        let shares: Vec<_> = (0..).zip(masses).map(share).collect();
        Self::new(
            [shares.clone(), shares],
            [f64::INFINITY; 2],
            masses.len().ilog2(),
            start.count_ones(),
            kernel,
        )
    }

    fn new(folds: [Vec<Share>; 2], sizes: [f64; 2], sites: u32, start: u32, kernel: Kernel) -> Self {
        let grids = folds.each_ref().map(|chooser| {
            let grid = Grid::around(chooser, f64::from(start) / f64::from(sites), kernel);
            let masses = folds.each_ref().map(|fold| grid.binned(fold.iter().copied()));
            (grid, masses)
        });
        Self { start, grids, sizes }
    }

    /// The lower bound fails with probability at most `alpha`. The histogram may be of the same chains at another time.
    pub fn distance(&self, histogram: &Histogram, alpha: f64) -> Distance {
        let [forth, back] = [0, 1].map(|chooser| {
            let (grid, masses) = &self.grids[chooser];
            let [chosen, measured] =
                [chooser, 1 - chooser].map(|fold| grid.excess(histogram, self.start, fold, &masses[fold]));
            grid.split_estimates(&chosen, &measured)
                .into_iter()
                .chain([excess_where_positive(&chosen, &measured)])
        });
        let estimate = forth.zip(back).map(|(forth, back)| forth.midpoint(back)).fold(0.0, f64::max).min(1.0);
        // Each set is measured on two samples, in each of two folds.
        let alpha = alpha / (4 * (BANDWIDTHS.len() + 1)) as f64;
        let sizes = histogram.fold_sizes().map(|size| size as f64).into_iter().chain(self.sizes);
        Distance { estimate, lower: estimate - sizes.map(|size| margin(size, alpha) / 2.0).sum::<f64>() }
    }
}
