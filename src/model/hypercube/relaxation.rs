//! How slowly the number of ones moves: its relaxation time, and which end is the slower start.

use super::{Model, Target};
use std::ops::RangeInclusive;

/// A gap below this cannot be told from none.
const LEAST_GAP: f64 = 1e-300;

impl Model {
    /// The chances that one step raises S, and that it lowers S, at a level.
    pub(super) fn level_rates(&self, level: u32) -> [f64; 2] {
        let [up, down] = self.flip_chances(level);
        [up * f64::from(self.n() - level), down * f64::from(level)]
    }

    /// 1/(1 − |λ|) for the eigenvalue λ of the chain of S that is next largest in size. There is none
    /// for a periodic chain, or beyond 10³⁰⁰.
    pub(crate) fn relaxation_time(&self) -> Option<f64> {
        let gap = if self.is_periodic() {
            0.0
        } else if self.target().constant_theta().is_some() && self.kernel().is_uniform() {
            // The eigenvalues are 1 − j × rate, for j from 0 to n.
            let rate = self.flip_chances(0)[0] + self.flip_chances(self.n())[1];
            rate.min(2.0 - f64::from(self.n()) * rate)
        } else {
            let links = self.links(0..=self.n());
            let gap = least_eigenvalue(&links);
            // Only a chain that seldom holds has an eigenvalue near −1.
            if self.kernel().can_flip_surely() { gap.min(gap_at_minus_one(&links)) } else { gap }
        };
        (gap > LEAST_GAP).then(|| gap.recip())
    }

    /// For each link between two of these levels, the chances to cross it upward and downward.
    pub(super) fn links(&self, levels: RangeInclusive<u32>) -> Vec<[f64; 2]> {
        (*levels.start()..*levels.end())
            .map(|level| [self.level_rates(level)[0], self.level_rates(level + 1)[1]])
            .collect()
    }

    /// The number of ones, 0 or n, of the end that takes longer to forget. Of equal ones, n.
    pub(crate) fn slower_end(&self) -> u32 {
        let is_zeros = match *self.target() {
            // These two favour one end at every level alike, and the other end is the slow one.
            Target::Constant { theta } => theta > 1.0,
            Target::CurieWeiss { field, .. } => field > 0.0,
            Target::Levels { .. } => self.steps_to_median(0) > self.steps_to_median(self.n()),
        };
        if is_zeros { 0 } else { self.n() }
    }

    /// Whether a start is the slower end, or as slow by symmetry.
    pub(crate) fn is_slow_start(&self, start: u32) -> bool {
        match *self.target() {
            Target::Constant { theta: 1.0 } => true,
            Target::CurieWeiss { field: 0.0, .. } => start == 0 || start == self.n(),
            _ => start == self.slower_end(),
        }
    }
}

/// The least nonzero eigenvalue of I − P for a birth-and-death chain, by bisection with Sturm's test.
///
/// Those eigenvalues are the ones of a tridiagonal matrix on the links. Its pivots are carried as
/// their excess over the downward chance, which has no cancellation and so keeps a gap of 10⁻¹⁰⁰.
pub(super) fn least_eigenvalue(links: &[[f64; 2]]) -> f64 {
    bisect(|shift| pivots(links, shift).all(|pivot| pivot > 0.0))
}

/// How far the greatest eigenvalue of I − P lies below 2.
fn gap_at_minus_one(links: &[[f64; 2]]) -> f64 {
    bisect(|gap| pivots(links, 2.0 - gap).all(|pivot| pivot < 0.0))
}

fn pivots(links: &[[f64; 2]], shift: f64) -> impl Iterator<Item = f64> {
    links.iter().scan(1.0, move |excess_over_pivot, &[up, down]| {
        let excess = up * *excess_over_pivot - shift;
        *excess_over_pivot = excess / (excess + down);
        Some(excess + down)
    })
}

/// The greatest number up to 2 with a property that holds for all smaller ones, to ten digits.
fn bisect(holds: impl Fn(f64) -> bool) -> f64 {
    let mut low = LEAST_GAP;
    let mut high = 2.0_f64;
    while high > low * (1.0 + 1e-10) {
        let middle = low.sqrt() * high.sqrt();
        *(if holds(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}
