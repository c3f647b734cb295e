//! The law of (a, b) at one time, kept only where it has mass.

use crate::error::Result;
use crate::model::{JointLaw, LevelLaw, Model};
use crate::simd::Simd;
use std::ops::Range;

/// Cells lighter than this are dropped.
const NEGLIGIBLE: f64 = 1e-18;
/// The steps between two choices of the cells to keep. Mass moves at most one cell a step.
const REACH: usize = 12;

/// The chain's transition chances. Rows count the ones in the smaller group of sites and columns
/// those in the larger, so that the inner loop is the long one.
pub struct Rates {
    /// The number of sites of the rows' group, and of the columns'.
    sites: [usize; 2],
    /// Whether the rows' group is the one that starts as ones.
    rows_are_kept: bool,
    first_level: usize,
    /// By level: the chance to stay, and the chance of one given flip that leads here from the
    /// level below, and from the level above.
    stay: Vec<f64>,
    from_below: Vec<f64>,
    from_above: Vec<f64>,
    simd: Simd,
}

impl Rates {
    /// Tabulates the levels that `steps` steps can reach. A uniformly random start has none of its own ones.
    pub fn new(model: &Model, start: Option<u32>, steps: u32) -> Self {
        let n = model.n();
        let reach = if start.is_some() { steps.saturating_add(4 * REACH as u32) } else { n };
        let start = start.unwrap_or(0);
        let levels = start.saturating_sub(reach)..=start.saturating_add(reach).min(n);
        let chances: Vec<_> = levels.clone().map(|ones| model.flip_chances(ones)).collect();
        let stay = |(ones, &[up, down]): (u32, &[f64; 2])| {
            (1.0 - up * f64::from(n - ones) - down * f64::from(ones)).max(0.0)
        };
        Self {
            sites: [start.min(n - start) as usize, start.max(n - start) as usize],
            rows_are_kept: start <= n - start,
            first_level: *levels.start() as usize,
            stay: levels.zip(&chances).map(stay).collect(),
            from_below: [0.0].into_iter().chain(chances.iter().map(|chance| chance[0])).collect(),
            from_above: chances[1..].iter().map(|chance| chance[1]).chain([0.0]).collect(),
            simd: Simd::best(),
        }
    }
}

/// The masses of a rectangle of cells, with a border of zeros.
#[derive(Clone)]
pub struct Law<'a> {
    rates: &'a Rates,
    time: u32,
    dropped: f64,
    rows: Range<usize>,
    columns: Range<usize>,
    /// For each row, the columns that may hold mass.
    spans: Vec<Range<usize>>,
    masses: Vec<f64>,
}

impl<'a> Law<'a> {
    /// The law at time 0.
    pub fn new(rates: &'a Rates) -> Self {
        let [row, column] = if rates.rows_are_kept { [rates.sites[0], 0] } else { [0, rates.sites[1]] };
        let mut law = Self::zeros(rates, row, std::iter::once(column..column + 1).collect());
        let only = law.index(row, column);
        law.masses[only] = 1.0;
        law
    }

    /// The same, if S has this law and no site is known to be a one.
    pub fn of_levels(rates: &'a Rates, levels: &LevelLaw) -> Self {
        let mut law = Self::zeros(rates, 0, std::iter::once(0..rates.sites[1] + 1).collect());
        for (ones, mass) in levels.iter() {
            let place = law.index(0, ones as usize);
            law.masses[place] = mass;
        }
        law
    }

    fn zeros(rates: &'a Rates, first_row: usize, spans: Vec<Range<usize>>) -> Self {
        let rows = first_row..first_row + spans.len();
        let columns = hull(&spans);
        let masses = vec![0.0; (rows.len() + 2) * (columns.len() + 2)];
        Self { rates, time: 0, dropped: 0.0, rows, columns, spans, masses }
    }

    pub fn time(&self) -> u32 {
        self.time
    }

    pub fn dropped(&self) -> f64 {
        self.dropped
    }

    fn stride(&self) -> usize {
        self.columns.len() + 2
    }

    fn index(&self, row: usize, column: usize) -> usize {
        (row + 1 - self.rows.start) * self.stride() + column + 1 - self.columns.start
    }

    /// Each row that has cells, with its span and the place of that span's first mass.
    fn lines(&self) -> impl Iterator<Item = (usize, Range<usize>, usize)> {
        let spans = self.rows.clone().zip(self.spans.iter().cloned()).filter(|(_, span)| !span.is_empty());
        spans.map(|(row, span)| (row, span.clone(), self.index(row, span.start)))
    }

    /// The total-variation distance to π: the mass in excess of it.
    pub fn distance(&self, target: &JointLaw) -> f64 {
        let mut excess = 0.0;
        for (row, span, first) in self.lines() {
            for (column, &mass) in span.zip(&self.masses[first..]).filter(|&(_, &mass)| mass > 0.0) {
                let kept = if self.rates.rows_are_kept { row } else { column };
                excess += (mass - target.mass((row + column) as u32, kept as u32)).max(0.0);
            }
        }
        excess.min(1.0)
    }

    /// `on_the_way` hears of the steps as they are taken, and its error ends the work.
    pub fn advance_to(&mut self, time: u32, on_the_way: impl Fn(u64) -> Result<()>) -> Result<()> {
        while self.time < time {
            let steps = REACH.min((time - self.time) as usize);
            self.rates.simd.vectorize(
                #[inline(always)]
                || {
                    *self = self.reframed(steps);
                    if self.rates.sites[0] == 0 { self.step_line(steps) } else { self.step_plane(steps) }
                },
            );
            self.time += steps as u32;
            on_the_way(steps as u64)?;
        }
        Ok(())
    }

    /// Drops the light cells, and makes room for `reach` steps around the others.
    #[inline(always)]
    fn reframed(&self, reach: usize) -> Self {
        let is_heavy = |&mass: &f64| mass >= NEGLIGIBLE;
        let mut heavy = vec![0..0; self.rows.len()];
        for (row, span, first) in self.lines() {
            let masses = &self.masses[first..][..span.len()];
            if let (Some(low), Some(high)) =
                (masses.iter().position(is_heavy), masses.iter().rposition(is_heavy))
            {
                heavy[row - self.rows.start] = span.start + low..span.start + high + 1;
            }
        }
        let widen = |span: Range<usize>, sites: usize| {
            span.start.saturating_sub(reach)..(span.end + reach).min(sites + 1)
        };
        let heavy_rows: Vec<_> = self
            .rows
            .clone()
            .zip(&heavy)
            .filter(|(_, span)| !span.is_empty())
            .map(|(row, _)| row..row + 1)
            .collect();
        let rows = widen(hull(&heavy_rows), self.rates.sites[0]);
        let span_of = |row: usize| {
            let place = |row: usize| row.clamp(self.rows.start, self.rows.end) - self.rows.start;
            let near = hull(&heavy[place(row.saturating_sub(reach))..place(row + reach + 1)]);
            if near.is_empty() { near } else { widen(near, self.rates.sites[1]) }
        };
        let mut law = Self::zeros(self.rates, rows.start, rows.map(span_of).collect());
        law.time = self.time;
        law.dropped = self.dropped;
        for (row, span, first) in self.lines() {
            let masses = &self.masses[first..][..span.len()];
            law.dropped +=
                NEGLIGIBLE * masses.iter().filter(|&mass| *mass > 0.0 && !is_heavy(mass)).count() as f64;
            let kept = heavy[row - self.rows.start].clone();
            if !kept.is_empty() {
                let place = law.index(row, kept.start);
                // Light cells between two wells go too, before they decay into slow subnormal numbers.
                for (new, old) in law.masses[place..]
                    .iter_mut()
                    .zip(&masses[kept.start - span.start..kept.end - span.start])
                {
                    *new = if is_heavy(old) { *old } else { 0.0 };
                }
            }
        }
        law
    }

    /// For each column, the zeros of the column before it and the ones of the column after it.
    #[inline(always)]
    fn flippable(&self) -> [Vec<f64>; 2] {
        let sites = self.rates.sites[1] as f64;
        let columns = self.columns.start as i32..self.columns.end as i32;
        [
            columns.clone().map(|ones| sites + 1.0 - f64::from(ones)).collect(),
            columns.map(|ones| f64::from(ones) + 1.0).collect(),
        ]
    }

    /// From all ones or all zeros there is one row, and S alone is the chain.
    #[inline(always)]
    fn step_line(&mut self, steps: usize) {
        let width = self.columns.len();
        let first = self.index(0, self.columns.start);
        let level = self.columns.start - self.rates.first_level;
        let [mut rising, mut falling] = self.flippable();
        rising.iter_mut().zip(&self.rates.from_below[level..]).for_each(|(rate, chance)| *rate *= chance);
        falling.iter_mut().zip(&self.rates.from_above[level..]).for_each(|(rate, chance)| *rate *= chance);
        let stay = &self.rates.stay[level..][..width];
        let rising = &rising[..width];
        let falling = &falling[..width];
        let mut next = vec![0.0; self.masses.len()];
        for _ in 0..steps {
            let old = &self.masses[first - 1..][..width + 2];
            let new = &mut next[first..][..width];
            for i in 0..width {
                new[i] = old[i + 1] * stay[i] + old[i] * rising[i] + old[i + 2] * falling[i];
            }
            std::mem::swap(&mut self.masses, &mut next);
        }
    }

    #[inline(always)]
    fn step_plane(&mut self, steps: usize) {
        let rates = self.rates;
        let stride = self.stride();
        let [zeros, ones] = self.flippable();
        let mut next = vec![0.0; self.masses.len()];
        for _ in 0..steps {
            for (row, span, first) in self.lines() {
                let width = span.len();
                let column = span.start - self.columns.start;
                let level = row + span.start - rates.first_level;
                let row_zeros = (rates.sites[0] + 1 - row) as f64;
                let row_ones = (row + 1) as f64;
                let zeros = &zeros[column..][..width];
                let ones = &ones[column..][..width];
                let stay = &rates.stay[level..][..width];
                let from_below = &rates.from_below[level..][..width];
                let from_above = &rates.from_above[level..][..width];
                let before = &self.masses[first - stride..][..width];
                let after = &self.masses[first + stride..][..width];
                let old = &self.masses[first - 1..][..width + 2];
                let new = &mut next[first..][..width];
                for i in 0..width {
                    new[i] = old[i + 1] * stay[i]
                        + (old[i] * zeros[i] + before[i] * row_zeros) * from_below[i]
                        + (old[i + 2] * ones[i] + after[i] * row_ones) * from_above[i];
                }
            }
            std::mem::swap(&mut self.masses, &mut next);
        }
    }
}

/// The shortest range that holds all of these.
fn hull(ranges: &[Range<usize>]) -> Range<usize> {
    let filled = ranges.iter().filter(|range| !range.is_empty()).cloned();
    filled.reduce(|hull, range| hull.start.min(range.start)..hull.end.max(range.end)).unwrap_or(0..0)
}
