//! What is kept of chains whose statistics make a curve: their laws at each time, and a few whole trajectories.

use crate::bits::halves;
use crate::chain::{ChainIds, doubles_of};
use crate::engine::Observations;
use crate::histogram::{Histogram, fold_of};
use crate::model::OfStatistics;
use crate::threads;
use crate::value_counts::ValueCounts;
use crate::words::Words;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How to read observations of statistics whose last two are S and d.
#[derive(Clone)]
pub struct Watch {
    pub sites: u32,
    /// The ones of the state from which d is counted.
    pub start_ones: u32,
    /// The doubles in one observation.
    pub width: usize,
    /// The watched statistics, each from a whole observation.
    pub statistics: Vec<OfStatistics>,
    /// The same for those that nobody asked for.
    pub extra: Vec<OfStatistics>,
    /// The chains with ids below this keep their own values.
    pub traces: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Laws {
    /// Of (S, d), at each time.
    pub histograms: Vec<Histogram>,
    /// By time, and then by statistic.
    pub values: Vec<Vec<ValueCounts>>,
    /// The same for the extra statistics.
    pub extra: Vec<Vec<ValueCounts>>,
    /// By id: the doubles of each time, end to end.
    traces: BTreeMap<u32, Words>,
}

impl Laws {
    pub fn empty(watch: &Watch, times: usize) -> Self {
        Self {
            histograms: vec![Histogram::default(); times],
            values: vec![vec![ValueCounts::default(); watch.statistics.len()]; times],
            extra: vec![vec![ValueCounts::default(); watch.extra.len()]; times],
            traces: BTreeMap::new(),
        }
    }

    /// Whether the values can be those of as many chains as the histograms have.
    pub fn are_values_valid(&self, watch: &Watch, observed: usize) -> bool {
        let statistics = watch.statistics.len();
        let fit = |by_time: &[Vec<ValueCounts>], statistics: usize| {
            let are_valid = |(values, histogram): (&Vec<ValueCounts>, &Histogram)| {
                values.len() == statistics && values.iter().all(|counts| counts.is_valid(histogram.total()))
            };
            by_time.len() == self.histograms.len() && by_time.iter().zip(&self.histograms).all(are_valid)
        };
        fit(&self.values, statistics)
            && fit(&self.extra, watch.extra.len())
            && self
                .traces
                .iter()
                .all(|(&id, trace)| id < watch.traces && trace.len() == 2 * statistics * observed)
    }

    /// Each time's histogram, and the counts of all its statistics.
    fn by_time(
        &mut self,
    ) -> impl Iterator<Item = (&mut Histogram, impl Iterator<Item = &mut ValueCounts> + Send)> {
        let values =
            self.values.iter_mut().zip(&mut self.extra).map(|(values, extra)| values.iter_mut().chain(extra));
        self.histograms.iter_mut().zip(values)
    }

    /// The counts of the watched statistics at one time, and then of the extra ones.
    pub fn at(&self, time: usize) -> impl Iterator<Item = &ValueCounts> {
        self.values[time].iter().chain(&self.extra[time])
    }

    /// Adds the observations of a segment whose first time is the ensemble's `first_time`-th.
    pub fn absorb(
        &mut self,
        watch: &Watch,
        chains: ChainIds,
        first_time: usize,
        observations: &Observations,
    ) {
        let folds: Vec<_> = chains.iter().map(|id| fold_of(id) as u8).collect();
        let traced = chains.iter().take_while(|&id| id < watch.traces).count();
        let laws = self.by_time().skip(first_time + observations.times.start);
        let traced_values =
            threads::map(laws.zip(observations.times.clone()), |((histogram, values), time)| {
                let doubles: Vec<_> = observations.at(time).flat_map(doubles_of).collect();
                let rows = || doubles.chunks(watch.width);
                let counts: Vec<_> =
                    rows().map(|row| [row[watch.width - 2] as u32, row[watch.width - 1] as u32]).collect();
                histogram.merge(Histogram::count(watch.start_ones, &counts, &folds));
                for (counts, statistic) in values.zip(watch.statistics.iter().chain(&watch.extra)) {
                    counts.merge(ValueCounts::count(rows().map(&**statistic), &folds));
                }
                rows()
                    .take(traced)
                    .map(|row| watch.statistics.iter().map(|statistic| statistic(row)).collect())
                    .collect::<Vec<Vec<_>>>()
            });
        for (id, values) in traced_values.into_iter().flat_map(|of_time| chains.iter().zip(of_time)) {
            self.traces
                .entry(id)
                .or_default()
                .extend(values.into_iter().flat_map(|value| halves((value + 0.0).to_bits())));
        }
    }

    /// Adds the laws of other chains, or of the same chains at later times.
    pub fn merge(&mut self, mut other: Self) {
        threads::map(self.by_time().zip(other.by_time()), |(ours, theirs)| {
            if theirs.0.total() > 0 {
                ours.0.merge(std::mem::take(theirs.0));
                ours.1.zip(theirs.1).for_each(|(ours, theirs)| ours.merge(std::mem::take(theirs)));
            }
        });
        other.traces.into_iter().for_each(|(id, trace)| self.traces.entry(id).or_default().extend(trace.0));
    }

    /// The words of each trajectory, by rising id.
    pub fn traces(&self) -> impl Iterator<Item = (u32, &[u32])> {
        self.traces.iter().map(|(&id, trace)| (id, &trace[..]))
    }
}
