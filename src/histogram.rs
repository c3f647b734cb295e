//! Integer counts of (S, d) at one time. They merge exactly, in any order.

use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Which half of the ensemble a chain belongs to. The parity of the id's bits, unlike its last
/// bit, also halves the arithmetic progressions that shards take.
#[inline]
pub(crate) fn fold_of(chain: u32) -> usize {
    chain.count_ones() as usize % 2
}

/// The chains that share a number of ones and a distance from the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// S, the number of ones.
    pub ones: u32,
    /// d, the Hamming distance from the start.
    pub distance: u32,
    /// How many chains of each fold.
    pub counts: [u32; 2],
}

impl Cell {
    /// How many chains of both folds.
    pub fn total(&self) -> u64 {
        u64::from(self.counts[0]) + u64::from(self.counts[1])
    }

    /// How many of a start's `start` ones are ones now.
    pub(crate) fn kept(&self, start: u32) -> u32 {
        (self.ones + start - self.distance) / 2
    }

    /// S, d, and the count of each fold.
    pub(crate) fn words(&self) -> [u32; 4] {
        [self.ones, self.distance, self.counts[0], self.counts[1]]
    }

    /// Whether a chain on `sites` sites that started with `start` ones can be here.
    pub(crate) fn is_possible(&self, sites: u32, start: u32) -> bool {
        let [ones, distance, sites, start] = [self.ones, self.distance, sites, start].map(i64::from);
        let twice_kept = ones + start - distance;
        twice_kept % 2 == 0 && ((ones + start - sites).max(0)..=ones.min(start)).contains(&(twice_kept / 2))
    }

    fn key(&self) -> (u32, u32) {
        (self.ones, self.distance)
    }
}

/// The occupied cells, sorted by S and then d. A clone shares them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Vec<[u32; 4]>", try_from = "Vec<[u32; 4]>")]
pub struct Histogram(Arc<[Cell]>);

/// Each cell as S, d, and the count of each fold.
impl From<Histogram> for Vec<[u32; 4]> {
    fn from(histogram: Histogram) -> Self {
        histogram.0.iter().map(Cell::words).collect()
    }
}

impl TryFrom<Vec<[u32; 4]>> for Histogram {
    type Error = &'static str;

    fn try_from(cells: Vec<[u32; 4]>) -> Result<Self, Self::Error> {
        let cell =
            |[ones, distance, first, second]: [u32; 4]| Cell { ones, distance, counts: [first, second] };
        let cells: Vec<_> = cells.into_iter().map(cell).collect();
        let is_sorted = cells.is_sorted_by(|first, second| first.key() < second.key());
        let are_occupied = cells.iter().all(|cell| cell.total() > 0);
        if is_sorted && are_occupied {
            Ok(Self(cells.into()))
        } else {
            Err("a histogram's cells are out of order, or empty")
        }
    }
}

impl Histogram {
    /// Counts chains that started with `start` ones. `points` holds each one's (S, d), and `folds` its fold.
    pub(crate) fn count(start: u32, points: &[[u32; 2]], folds: &[u8]) -> Self {
        // From all ones or all zeros S fixes d, so the grid needs one column. Otherwise d moves by
        // twos within a row, and half of S + k − d, the ones kept, numbers the columns without gaps.
        let (_, sums) = span(points.iter().map(|&[ones, distance]| ones + distance));
        let is_line = start == 0 || sums == 1;
        let kept = |&[ones, distance]: &[u32; 2]| if is_line { 0 } else { (ones + start - distance) / 2 };
        let (first_row, rows) = span(points.iter().map(|point| point[0]));
        let (first_kept, columns) = span(points.iter().map(kept));
        if rows.saturating_mul(columns) > 8 * points.len() {
            return Self::count_by_sorting(points, folds);
        }
        let mut grid = vec![[0; 3]; rows * columns];
        for (point, &fold) in points.iter().zip(folds) {
            let column = columns - 1 - (kept(point) - first_kept) as usize;
            let slot = &mut grid[(point[0] - first_row) as usize * columns + column];
            slot[usize::from(fold)] += 1;
            slot[2] = point[1];
        }
        let cells = (first_row..=u32::MAX).zip(grid.chunks(columns)).flat_map(|(ones, row)| {
            row.iter().map(move |&[first, second, distance]| Cell { ones, distance, counts: [first, second] })
        });
        Self(cells.filter(|cell| cell.counts != [0, 0]).collect())
    }

    /// Reads a grid of counts by fold. It has a row for each number of the start's ones that are still
    /// ones, and a column for each number of its zeros that are ones now.
    pub(crate) fn from_grid(sites: u32, start: u32, grid: &[[u32; 2]]) -> Self {
        let columns = sites - start + 1;
        let cell = |(index, &counts): (u32, &[u32; 2])| {
            let [kept, gained] = [index / columns, index % columns];
            Cell { ones: kept + gained, distance: start - kept + gained, counts }
        };
        let mut cells: Vec<_> = (0..).zip(grid).filter(|(_, counts)| **counts != [0, 0]).map(cell).collect();
        cells.sort_unstable_by_key(Cell::key);
        Self(cells.into())
    }

    fn count_by_sorting(points: &[[u32; 2]], folds: &[u8]) -> Self {
        let single = |(&[ones, distance], &fold): (&[u32; 2], &u8)| Cell {
            ones,
            distance,
            counts: [u32::from(1 - fold), u32::from(fold)],
        };
        let mut cells: Vec<_> = points.iter().zip(folds).map(single).collect();
        cells.sort_unstable_by_key(Cell::key);
        Self::from_sorted(cells)
    }

    fn from_sorted(mut cells: Vec<Cell>) -> Self {
        cells.dedup_by(|next, kept| {
            let same = next.key() == kept.key();
            if same {
                kept.counts = [kept.counts[0] + next.counts[0], kept.counts[1] + next.counts[1]];
            }
            same
        });
        Self(cells.into())
    }

    /// Adds another histogram's counts.
    pub(crate) fn merge(&mut self, other: Self) {
        if self.0.is_empty() {
            *self = other;
        } else if !other.0.is_empty() {
            let mut cells = [&self.0[..], &other.0].concat();
            // The stable sort finds the two sorted runs and merges them in linear time.
            cells.sort_by_key(Cell::key);
            *self = Self::from_sorted(cells);
        }
    }

    /// The occupied cells.
    pub fn cells(&self) -> &[Cell] {
        &self.0
    }

    /// The number of chains in each fold.
    pub(crate) fn fold_sizes(&self) -> [u64; 2] {
        [0, 1].map(|fold| self.0.iter().map(|cell| u64::from(cell.counts[fold])).sum())
    }

    /// The number of chains.
    pub fn total(&self) -> u64 {
        self.0.iter().map(Cell::total).sum()
    }

    /// The mean of `value` over the chains.
    pub(crate) fn mean(&self, value: impl Fn(&Cell) -> f64) -> f64 {
        self.0.iter().map(|cell| value(cell) * cell.total() as f64).sum::<f64>() / self.total() as f64
    }

    /// The mean and the variance of S, and the mean of d.
    pub(crate) fn moments(&self) -> [f64; 3] {
        let chains = self.total() as f64;
        let mean = self.mean(|cell| cell.ones.into());
        let variance =
            self.mean(|cell| (f64::from(cell.ones) - mean).powi(2)) * chains / (chains - 1.0).max(1.0);
        [mean, variance, self.mean(|cell| cell.distance.into())]
    }
}

/// The least value, and the number of integers from it to the greatest.
fn span(values: impl Iterator<Item = u32>) -> (u32, usize) {
    let (least, greatest) =
        values.fold((u32::MAX, 0), |(low, high), value| (low.min(value), high.max(value)));
    (least, greatest.saturating_sub(least) as usize + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded_cases(256))]
        #[test]
        fn counting_in_parts_equals_sorting_the_whole(
            (start, others) in (0..4u32, 0..4u32),
            chains in prop::collection::vec((0..4u32, 0..4u32, 0..2u8), 1..200),
            cut in 0..200usize,
        ) {
            let point = |&(a, b, _): &(u32, u32, u8)| [a.min(start) + b.min(others), start - a.min(start) + b.min(others)];
            let points: Vec<_> = chains.iter().map(point).collect();
            let folds: Vec<_> = chains.iter().map(|chain| chain.2).collect();
            let cut = cut.min(points.len());
            let mut merged = Histogram::count(start, &points[cut..], &folds[cut..]);
            merged.merge(Histogram::count(start, &points[..cut], &folds[..cut]));
            prop_assert_eq!(merged.total(), points.len() as u64);
            prop_assert_eq!(merged, Histogram::count_by_sorting(&points, &folds));
        }
    }
}
