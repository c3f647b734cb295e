//! What one round shows about the distance to stationarity.

use super::columns::Columns;
use super::{Basis, Burnin, Round};
use crate::ensemble::{EnsembleProgress, Rows};
use crate::estimate::{BINNINGS, Distance, FoldedSample, Moments, correlation, upper_share};
use crate::threads;

/// Statistics show only a part of the distance, so a burn-in that rests on them is this many times
/// their settling time. A round must last as long, for its end to stand in for the law.
const SETTLING_MARGIN: f64 = 1.5;
/// The lagged estimate is the sum of two terms, and the second is inflated by up to a tenth.
const LAGGED_TERMS: f64 = 2.2;
/// A round's end stands in for the law only if no column is more correlated than this with its middle.
/// What a slow process has left to do after the round is then less than what it did late in the round.
const MOST_MEMORY: f64 = 0.3;
/// A difference counts once it is this many standard errors.
pub const SIGNIFICANT: f64 = 4.0;

pub struct Evidence<'a> {
    pub times: Vec<u32>,
    pub columns: Columns,
    /// The chains from each start.
    pub rows: Vec<&'a Rows>,
    burnin: &'a Burnin,
    round: &'a Round,
    pairs: &'a [EnsembleProgress],
    /// For each column, its values from all starts at the end.
    pub ends: Vec<FoldedSample>,
    /// At each time, over all columns: the greatest distance between two starts,
    between_starts: Vec<Distance>,
    /// and between a start and the end of all starts.
    to_end: Vec<Distance>,
    /// At each time, what the pairs give for the distance; empty without pairs.
    unmet: Vec<f64>,
}

/// The fewest chains with which a round's basis can show a distance of ε.
pub fn chains_needed(burnin: &Burnin, round: &Round) -> u64 {
    let terms = match round.basis {
        Basis::Monotone | Basis::Bounding => 1.0,
        Basis::Lagged => LAGGED_TERMS,
        Basis::Statistics | Basis::Perfect => return chains_for_statistics(burnin),
    };
    // With no pair unmet, each term is still about ln(1/α)/N.
    (-terms * pair_alpha(round.alpha(), round.pair_count(burnin), round.times().len()).ln() / burnin.eps)
        .ceil() as u64
}

/// The fewest chains for which noise alone seldom puts a start's statistics ε away from the end.
pub fn chains_for_statistics(burnin: &Burnin) -> u64 {
    // A difference of two shares has this variance for each chain. The greatest of m such differences
    // is about √(2 ln m) standard errors.
    let starts = burnin.starts.len() as f64;
    let variance = 0.25 * (1.0 + 1.0 / starts);
    let comparisons = starts * (BINNINGS * Columns::new(burnin).len()) as f64;
    (variance * 2.0 * comparisons.ln() / burnin.eps.powi(2)).ceil() as u64
}

/// The pairs get half of the round's chance of error, shared among their ensembles and times.
fn pair_alpha(of_round: f64, ensembles: usize, times: usize) -> f64 {
    of_round / 2.0 / (ensembles * times) as f64
}

impl<'a> Evidence<'a> {
    pub fn new(burnin: &'a Burnin, progress: &'a [EnsembleProgress]) -> Self {
        let round = &burnin.search.round;
        let (singles, pairs) = progress.split_at(burnin.starts.len());
        let mut evidence = Self {
            times: burnin.times(),
            columns: Columns::new(burnin),
            rows: singles.iter().map(|progress| progress.tally.rows()).collect(),
            burnin,
            round,
            pairs,
            ends: Vec::new(),
            between_starts: Vec::new(),
            to_end: Vec::new(),
            unmet: Vec::new(),
        };
        let end_of = |column| {
            FoldedSample::new(
                evidence.starts().flat_map(|start| evidence.with_ids(start, evidence.last(), column)),
            )
        };
        evidence.ends = (0..evidence.columns.len()).map(end_of).collect();
        (evidence.between_starts, evidence.to_end) =
            threads::map(0..evidence.times.len(), |time| evidence.compare(time)).into_iter().unzip();
        evidence.unmet = evidence.coupling_curve();
        evidence
    }

    pub fn last(&self) -> usize {
        self.times.len() - 1
    }

    pub fn starts(&self) -> std::ops::Range<usize> {
        0..self.rows.len()
    }

    pub fn values(&self, start: usize, time: usize, column: usize) -> Vec<f64> {
        self.columns.values(self.rows[start], time, column)
    }

    /// A column's values from all starts.
    pub fn pooled(&self, time: usize, column: usize) -> Vec<f64> {
        self.starts().flat_map(|start| self.values(start, time, column)).collect()
    }

    pub fn moments(&self, start: usize, time: usize, column: usize) -> Moments {
        Moments::of(&self.values(start, time, column))
    }

    fn with_ids(&self, start: usize, time: usize, column: usize) -> impl Iterator<Item = (u32, f64)> + use<> {
        self.rows[start].ids().into_iter().zip(self.values(start, time, column))
    }

    fn sample(&self, start: usize, time: usize, column: usize) -> FoldedSample {
        FoldedSample::new(self.with_ids(start, time, column))
    }

    /// The lower bounds get the other half of the round's chance of error.
    fn comparison_alpha(&self) -> f64 {
        let starts = self.rows.len();
        self.burnin.alpha() / 2.0 / (self.times.len() * self.columns.len() * starts * (starts + 1) / 2) as f64
    }

    /// The distances between the starts, and from them to the end, at one time.
    fn compare(&self, time: usize) -> (Distance, Distance) {
        let alpha = self.comparison_alpha();
        let mut between = Distance::default();
        let mut to_end = Distance::default();
        for (column, end) in self.ends.iter().enumerate() {
            let samples: Vec<_> = self.starts().map(|start| self.sample(start, time, column)).collect();
            between = each_pair(&samples).map(|(a, b)| a.distance(b, alpha)).fold(between, Distance::max);
            to_end = samples.iter().map(|sample| sample.distance(end, alpha)).fold(to_end, Distance::max);
        }
        (between, to_end)
    }

    /// With lag L, the distance at t is at most Σ_j P(unmet at t + jL). The round ends at L, so pairs
    /// still unmet then are charged as if they went on meeting at the same rate.
    fn coupling_curve(&self) -> Vec<f64> {
        let alpha = pair_alpha(self.burnin.alpha(), self.pairs.len(), self.times.len());
        let unmet = |pairs: &EnsembleProgress, time: usize| {
            upper_share(pairs.tally.unmet()[time], self.round.chains.into(), alpha)
        };
        let at = |pairs: &EnsembleProgress, time: usize| {
            let late = if self.round.basis == Basis::Lagged { unmet(pairs, self.last()) } else { 0.0 };
            (unmet(pairs, time) + late / (1.0 - late) + self.rounding_error(self.times[time])).min(1.0)
        };
        (0..self.times.len())
            .filter_map(|time| self.pairs.iter().map(|pairs| at(pairs, time)).reduce(f64::max))
            .collect()
    }

    fn rounding_error(&self, steps: u32) -> f64 {
        self.burnin.chain.kernel().rounding_error(steps)
    }

    /// The distance that is claimed after these steps: ε, unless rounding takes up more than half of that.
    pub fn claimed_distance(&self, steps: u32) -> f64 {
        self.burnin.eps.max(self.burnin.eps / 2.0 + self.rounding_error(steps))
    }

    pub fn chains_needed(&self) -> u64 {
        chains_needed(self.burnin, self.round)
    }

    /// Whether the round has enough chains for its basis.
    pub fn resolves(&self) -> bool {
        u64::from(self.round.chains) >= self.chains_needed()
    }

    pub fn resolves_statistics(&self) -> bool {
        u64::from(self.round.chains) >= chains_for_statistics(self.burnin)
    }

    /// The least distance between statistics that these chains can tell from noise, and at least ε.
    fn resolution(&self) -> f64 {
        let shortfall = chains_for_statistics(self.burnin) as f64 / f64::from(self.round.chains);
        self.burnin.eps * shortfall.max(1.0).sqrt()
    }

    /// A distance between two samples that ε and noise cannot explain.
    fn clear_distance(&self) -> f64 {
        self.burnin.eps + SIGNIFICANT * (0.5 / f64::from(self.round.chains)).sqrt()
    }

    /// Whether the starts end with the same statistics, as far as these chains can tell.
    pub fn starts_agree(&self) -> bool {
        self.between_starts[self.last()].estimate <= self.clear_distance()
    }

    /// The first time from which on some distances to the end stay small, if the round goes on long enough after it.
    fn settling_of(&self, distances: &[f64]) -> Option<u32> {
        let noise = 1.0 / f64::from(self.round.chains).sqrt();
        let calm_from = distances
            .iter()
            .rposition(|&distance| distance > self.resolution() + noise)
            .map_or(0, |late| late + 1);
        let time = (calm_from..distances.len()).find(|&time| distances[time] <= self.resolution())?;
        // Where the statistics cannot tell a start from the law, the chain still needs a step.
        Some(self.times[time.max(1)])
            .filter(|&t| SETTLING_MARGIN * f64::from(t) <= f64::from(self.round.steps))
    }

    /// When the statistics from every start have become what they are at the end, from all starts.
    pub fn settling_time(&self) -> Option<u32> {
        let distances: Vec<_> = self.to_end.iter().map(|distance| distance.estimate).collect();
        if self.starts_agree() { self.settling_of(&distances) } else { None }
    }

    /// When the statistics from each start have become what they are at its own end.
    pub fn own_settling_time(&self) -> Option<u32> {
        let series: Vec<_> = self
            .series()
            .map(|(start, column)| (start, column, self.sample(start, self.last(), column)))
            .collect();
        let distance_at = |time| {
            let distances = series.iter().map(|(start, column, end)| {
                self.sample(*start, time, *column).distance(end, self.comparison_alpha())
            });
            distances.fold(Distance::default(), Distance::max).estimate
        };
        self.settling_of(&threads::map(0..self.times.len(), distance_at))
    }

    /// The first time at which the pairs give ε, or as little as these chains can bring them to.
    pub fn meeting_time(&self) -> Option<u32> {
        let floor = self.burnin.eps * self.chains_needed() as f64 / f64::from(self.round.chains);
        let level = |t: u32| if self.resolves() { self.claimed_distance(t) } else { 1.5 * floor };
        let (&t, _) = self.times.iter().zip(&self.unmet).find(|&(&t, &unmet)| unmet <= level(t))?;
        self.are_pairs_trusted().then_some(t)
    }

    /// The burn-in on this round's basis, as far as its chains resolve one.
    pub fn answer(&self) -> Option<u32> {
        let by_statistics = || {
            let least = (SETTLING_MARGIN * f64::from(self.settling_time()?)) as u32;
            if self.memory().is_some() { None } else { self.times.iter().copied().find(|&t| t >= least) }
        };
        match self.round.basis {
            Basis::Lagged => Some(self.meeting_time()?.max(by_statistics()?)),
            Basis::Monotone | Basis::Bounding => self.meeting_time(),
            Basis::Statistics | Basis::Perfect => by_statistics(),
        }
    }

    /// The round's answer, if it has the chains to give one. Long runs may yet overturn it.
    pub fn burnin(&self) -> Option<u32> {
        if self.resolves() && !self.burnin.chain.family.is_periodic() { self.answer() } else { None }
    }

    /// Lagged copies meet within a well too, so they say nothing if the starts disagree.
    pub fn are_pairs_trusted(&self) -> bool {
        let is_void = self.round.basis == Basis::Lagged && !self.starts_agree();
        !is_void && !self.burnin.chain.family.is_periodic() && !self.is_contradictory()
    }

    /// The first time at which the statistics show a greater distance than the pairs allow.
    pub fn contradiction(&self) -> Option<usize> {
        let at_end = self.unmet.last()?;
        (0..self.times.len()).find(|&time| self.lower_given(time, *at_end) > self.unmet[time])
    }

    pub fn is_contradictory(&self) -> bool {
        self.contradiction().is_some()
    }

    /// What the pairs give for the distance. It is a bound on the monotone basis, and an estimate on the lagged one.
    pub fn upper(&self, time: usize) -> Option<f64> {
        self.unmet.get(time).copied()
    }

    /// A lower bound on the worst start's distance.
    pub fn lower(&self, time: usize) -> f64 {
        self.lower_given(time, if self.round.basis.is_proof() { self.unmet[self.last()] } else { 1.0 })
    }

    /// The same, if the distance at the end is at most `at_end`. By the triangle inequality, it is at
    /// least half the gap between two starts and half the gap to the end, and it never rises.
    fn lower_given(&self, time: usize, at_end: f64) -> f64 {
        let at = |time: usize| {
            let to_end = self.to_end[time].lower;
            (self.between_starts[time].lower.max(to_end) / 2.0).max(to_end - at_end)
        };
        (time..self.times.len()).map(at).fold(0.0, f64::max)
    }

    /// The estimated distance between the worst start's statistics and those at the end.
    pub fn estimate(&self, time: usize) -> f64 {
        self.to_end[time].estimate
    }

    /// Whether the chain is shown to be farther than ε at the end.
    pub fn is_refuted(&self) -> bool {
        self.lower(self.last()) > self.burnin.eps
    }

    fn middle(&self) -> usize {
        self.times.partition_point(|&t| t < self.round.steps / 2).min(self.last() - 1)
    }

    /// A column in which the chains end much as they stood in the middle of the round, and that correlation.
    pub fn memory(&self) -> Option<(usize, f64)> {
        let most = MOST_MEMORY + 2.0 / f64::from(self.round.chains).sqrt();
        let of_column = |column| {
            (column, correlation(&self.pooled(self.middle(), column), &self.pooled(self.last(), column)))
        };
        (0..self.columns.len()).map(of_column).find(|&(_, correlation)| correlation > most)
    }

    /// Whether the mean of some column from some start moved in the second half of the round.
    pub fn is_drifting(&self) -> bool {
        self.series().any(|(start, column)| {
            let [before, after] = [self.middle(), self.last()].map(|time| self.moments(start, time, column));
            (after.mean - before.mean).abs() > SIGNIFICANT * before.se.hypot(after.se)
        })
    }

    pub fn has_two_phases(&self) -> bool {
        !self.starts_agree() && !self.is_drifting()
    }

    /// Whether longer rounds are pointless. If none of N chains crossed between two phases in T/2
    /// steps, a crossing takes over NT/6 steps on average, with 95% confidence.
    pub fn stays_apart(&self) -> bool {
        let watched = u64::from(self.round.chains) * u64::from(self.round.steps);
        let is_split = |column| {
            let samples: Vec<_> =
                self.starts().map(|start| self.sample(start, self.last(), column)).collect();
            each_pair(&samples).any(|(first, second)| first.is_apart_from(second))
        };
        watched / 6 >= self.burnin.max_steps.into()
            && self.has_two_phases()
            && (0..self.columns.len()).any(is_split)
    }

    /// How far the law one step before the end lies from that at the end, if that is clearly far while
    /// the law two steps before is not.
    pub fn parity_gap(&self) -> Option<f64> {
        let before_end = |lag: u32| {
            Some(self.estimate(self.times.binary_search(&self.round.steps.checked_sub(lag)?).ok()?))
        };
        let gap = before_end(1)?;
        (gap > self.clear_distance() && before_end(2)? < gap / 2.0).then_some(gap)
    }

    /// The share of lagged pairs that are still apart, if some met early and none has met since.
    pub fn stalled_pairs(&self) -> Option<f64> {
        /// With fewer pairs met than this, the coupling may simply be too weak for the model.
        const LEAST_MET: f64 = 0.03;
        let stalled = |pairs: &EnsembleProgress| {
            let unmet = pairs.tally.unmet();
            let share = unmet[self.last()] as f64 / f64::from(self.round.chains);
            (unmet[self.middle()] == unmet[self.last()]
                && (2.0 * self.burnin.eps..1.0 - LEAST_MET).contains(&share))
            .then_some(share)
        };
        let can_tell = self.round.basis == Basis::Lagged && self.round.chains >= 64;
        if can_tell { self.pairs.iter().find_map(stalled) } else { None }
    }

    /// Whether nine in ten of the lagged pairs from some start are still apart at the end.
    pub fn have_few_pairs_met(&self) -> bool {
        let are_apart = |pairs: &EnsembleProgress| {
            10 * pairs.tally.unmet()[self.last()] >= 9 * u64::from(self.round.chains)
        };
        self.round.basis == Basis::Lagged && self.pairs.iter().any(are_apart)
    }

    pub fn have_pairs_stalled(&self) -> bool {
        self.stalled_pairs().is_some()
    }

    /// Whether something shows a process far slower than the round.
    pub fn has_slow_signs(&self) -> bool {
        let only_seems_settled =
            || self.have_pairs_stalled() || self.memory().is_some() && self.answer().is_none();
        self.has_two_phases() || self.settling_time().is_some() && only_seems_settled()
    }

    /// Every combination of a start and a column.
    pub fn series(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.columns.len()).flat_map(|column| self.starts().map(move |start| (start, column)))
    }
}

fn each_pair<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items
        .iter()
        .enumerate()
        .flat_map(move |(index, second)| items[..index].iter().map(move |first| (first, second)))
}
