//! What one round shows about the distance to stationarity.

use super::{Basis, Burnin, Round, times};
use crate::ensemble::{EnsembleProgress, Rows};
use crate::error::Result;
use crate::estimate::{ALPHA, Distance, FoldedSample, Moments, chains_to_resolve, correlation, upper_share};
use rayon::prelude::*;

/// Draws this far apart are thinned enough: no statistic's autocorrelation exceeds it.
const THINNED_CORRELATION: f64 = 0.1;

pub struct Evidence<'a> {
    pub times: Vec<u32>,
    pub is_periodic: bool,
    request: &'a Burnin,
    round: &'a Round,
    rows: Vec<&'a Rows>,
    /// At each time, over all statistics: the greatest distance between two starts,
    between_starts: Vec<Distance>,
    /// and between a start and where all starts end.
    to_end: Vec<Distance>,
    /// At each time, the coupling's bound; empty without one.
    unmet: Vec<f64>,
    /// Whether some statistic has two starts' last values wholly apart.
    is_split: bool,
}

impl<'a> Evidence<'a> {
    pub fn new(request: &'a Burnin, round: &'a Round, progress: &'a [EnsembleProgress]) -> Result<Self> {
        let (singles, pairs) = progress.split_at(request.starts.len());
        let rows: Vec<_> = singles.iter().map(|progress| progress.tally.rows()).collect();
        let times = times(round.steps);
        let ids = rows[0].ids();
        let statistics = request.chain.simulator.statistic_names.len();
        let last = times.len() - 1;
        let values = |rows: &Rows, time, statistic| ids.iter().copied().zip(rows.values(time, statistic));
        let samples = |time, statistic| {
            rows.iter().map(|rows| FoldedSample::new(values(rows, time, statistic))).collect::<Vec<_>>()
        };
        let ends: Vec<_> = (0..statistics)
            .map(|statistic| FoldedSample::new(rows.iter().flat_map(|rows| values(rows, last, statistic))))
            .collect();

        let comparisons = times.len() * statistics * rows.len() * (rows.len() + 1) / 2;
        let alpha = ALPHA / 2.0 / comparisons as f64;
        let compare = |time: usize| {
            let mut between = Distance::default();
            let mut to_end = Distance::default();
            for (statistic, end) in ends.iter().enumerate() {
                let samples = samples(time, statistic);
                between = each_pair(&samples).map(|(a, b)| a.distance(b, alpha)).fold(between, Distance::max);
                to_end = samples.iter().map(|sample| sample.distance(end, alpha)).fold(to_end, Distance::max);
            }
            (between, to_end)
        };
        let (between_starts, to_end) = (0..times.len()).into_par_iter().map(compare).unzip();
        let is_split = (0..statistics)
            .any(|statistic| each_pair(&samples(last, statistic)).any(|(a, b)| a.is_apart_from(b)));
        let unmet = coupling_bound(round, pairs, times.len());
        let is_periodic = request.chain.is_periodic();
        Ok(Self { times, is_periodic, request, round, rows, between_starts, to_end, unmet, is_split })
    }

    fn last(&self) -> usize {
        self.times.len() - 1
    }

    /// The fewest chains with which this basis can show a distance of ε.
    pub fn chains_needed(&self) -> u64 {
        let eps = self.request.eps;
        let (pairs, terms) = match self.round.basis {
            Basis::Statistics => return chains_to_resolve(eps),
            Basis::Monotone => (1, 1.0),
            Basis::Lagged => (self.rows.len(), 2.2),
        };
        // With no pair unmet, each term of the bound is still about ln(1/α)/N.
        (-terms * pair_alpha(pairs, self.times.len()).ln() / eps).ceil() as u64
    }

    pub fn resolves(&self) -> bool {
        u64::from(self.round.chains) >= self.chains_needed()
    }

    /// The distance between samples that these chains can vouch for.
    fn resolution(&self) -> f64 {
        let eps = self.request.eps;
        let chains = self.round.chains;
        if u64::from(chains) >= chains_to_resolve(eps) { eps } else { 3.2 / f64::from(chains).sqrt() }
    }

    /// Whether the starts end with the same statistics, as far as these chains can tell.
    fn starts_agree(&self) -> bool {
        let noise = 4.0 * (0.5 / f64::from(self.round.chains)).sqrt();
        self.between_starts[self.last()].estimate <= self.request.eps + noise
    }

    /// The first time at which every start's statistics look as they do at the end, if that lasts
    /// for half as long again. It asks for half of ε, so that noise cannot bring it too early.
    pub fn agreement_time(&self) -> Option<u32> {
        let eps = self.resolution();
        let noise = 1.0 / f64::from(self.round.chains).sqrt();
        let settled = self
            .to_end
            .iter()
            .rposition(|distance| distance.estimate > eps + noise)
            .map_or(0, |late| late + 1);
        let index = (settled..self.times.len()).find(|&index| self.to_end[index].estimate <= eps / 2.0)?;
        // Where the statistics cannot tell the starts apart, the chain still needs its steps.
        Some(self.times[index.max(1)]).filter(|&t| t + t / 2 <= self.round.steps && self.starts_agree())
    }

    /// The burn-in on this round's basis, as far as its chains resolve one.
    pub fn answer(&self) -> Option<u32> {
        if self.round.basis == Basis::Statistics { self.agreement_time() } else { self.meeting_time() }
    }

    /// The first time at which the coupling's bound reaches ε, or as far as these chains can bring it.
    fn meeting_time(&self) -> Option<u32> {
        let floor = self.request.eps * self.chains_needed() as f64 / f64::from(self.round.chains);
        let eps = if self.resolves() { self.request.eps } else { 1.5 * floor };
        let mut bounds =
            self.times.iter().enumerate().filter_map(|(index, &t)| Some((t, self.upper(index)?)));
        bounds.find(|&(_, bound)| bound <= eps).map(|(t, _)| t)
    }

    /// The coupling's bound on the distance. Lagged copies meet within a well, so theirs holds only
    /// if the starts agree.
    pub fn upper(&self, index: usize) -> Option<f64> {
        let bound = *self.unmet.get(index)?;
        let is_void = self.is_periodic || (self.round.basis == Basis::Lagged && !self.starts_agree());
        Some(if is_void { 1.0 } else { bound.max(self.lower(index)) })
    }

    /// A lower bound on the worst start's distance. By the triangle inequality, that is at least
    /// half the gap between two starts and half the gap to the end, and it never rises.
    pub fn lower(&self, index: usize) -> f64 {
        let is_trusted = self.round.basis == Basis::Monotone || self.starts_agree();
        let at_end = self.unmet.last().filter(|_| is_trusted).unwrap_or(&1.0);
        let at = |index: usize| {
            let between = self.between_starts[index].lower;
            let to_end = self.to_end[index].lower;
            (between.max(to_end) / 2.0).max(to_end - at_end)
        };
        (index..self.times.len()).map(at).fold(0.0, f64::max)
    }

    /// The estimated distance between the worst start's statistics and those at the end.
    pub fn estimate(&self, index: usize) -> f64 {
        self.to_end[index].estimate
    }

    /// Whether the chain is shown to be farther than ε at the end.
    pub fn is_refuted(&self) -> bool {
        self.lower(self.last()) > self.request.eps
    }

    pub fn moments(&self, start: usize, index: usize, statistic: usize) -> Moments {
        Moments::of(&self.rows[start].values(index, statistic))
    }

    /// Whether the mean of some statistic from some start moved in the second half of the round.
    pub fn is_drifting(&self) -> bool {
        let middle = self.times.partition_point(|&t| t < self.round.steps / 2).min(self.last() - 1);
        self.series().any(|(start, statistic)| {
            let [before, after] = [middle, self.last()].map(|index| self.moments(start, index, statistic));
            (after.mean - before.mean).abs() > 4.0 * before.se.hypot(after.se)
        })
    }

    pub fn has_two_phases(&self) -> bool {
        !self.starts_agree() && !self.is_drifting()
    }

    /// Whether longer rounds are pointless. If none of N chains crossed between two phases in T/2
    /// steps, a crossing takes over NT/6 steps on average, with 95% confidence.
    pub fn stays_apart(&self) -> bool {
        let watched = u64::from(self.round.chains) * u64::from(self.round.steps);
        self.is_split && self.has_two_phases() && watched / 6 >= self.request.max_steps.into()
    }

    /// The shortest lag, within the part of the round after `burnin`, that decorrelates every statistic.
    pub fn thinning(&self, burnin: u32) -> Option<u32> {
        let is_decorrelated = |index: usize| {
            (0..self.request.chain.simulator.statistic_names.len()).all(|statistic| {
                let pooled = |index| {
                    self.rows.iter().flat_map(|rows| rows.values(index, statistic)).collect::<Vec<_>>()
                };
                correlation(&pooled(index), &pooled(self.last())).abs() <= THINNED_CORRELATION
            })
        };
        let mut earlier = (1..self.last()).rev().take_while(|&index| self.times[index] >= burnin / 2);
        earlier.find(|&index| is_decorrelated(index)).map(|index| self.round.steps - self.times[index])
    }

    /// Every combination of a start and a statistic.
    pub fn series(&self) -> impl Iterator<Item = (usize, usize)> {
        let starts = self.rows.len();
        (0..self.request.chain.simulator.statistic_names.len())
            .flat_map(move |statistic| (0..starts).map(move |start| (start, statistic)))
    }
}

fn each_pair<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items
        .iter()
        .enumerate()
        .flat_map(move |(index, second)| items[..index].iter().map(move |first| (first, second)))
}

fn pair_alpha(ensembles: usize, times: usize) -> f64 {
    ALPHA / 2.0 / (ensembles * times) as f64
}

/// With lag L, the distance at t is at most Σ_j P(unmet at t + jL). The round ends at L, so pairs
/// still unmet then are charged as if they went on meeting at the same rate.
fn coupling_bound(round: &Round, pairs: &[EnsembleProgress], times: usize) -> Vec<f64> {
    let alpha = pair_alpha(pairs.len(), times);
    let unmet = |progress: &EnsembleProgress, index: usize| {
        upper_share(progress.tally.unmet()[index], round.chains.into(), alpha)
    };
    let bound = |progress: &EnsembleProgress, index: usize| {
        let late = if round.basis == Basis::Lagged { unmet(progress, times - 1) } else { 0.0 };
        (unmet(progress, index) + late / (1.0 - late)).min(1.0)
    };
    (0..times)
        .filter_map(|index| pairs.iter().map(|progress| bound(progress, index)).reduce(f64::max))
        .collect()
}
