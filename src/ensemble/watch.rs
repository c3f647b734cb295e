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
    /// The chains with ids below this keep their own values.
    pub traces: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Laws {
    /// Of (S, d), at each time.
    pub histograms: Vec<Histogram>,
    /// By time, and then by statistic.
    pub values: Vec<Vec<ValueCounts>>,
    /// By id: the doubles of each time, end to end.
    traces: BTreeMap<u32, Words>,
}

impl Laws {
    pub fn empty(watch: &Watch, times: usize) -> Self {
        Self {
            histograms: vec![Histogram::default(); times],
            values: vec![vec![ValueCounts::default(); watch.statistics.len()]; times],
            traces: BTreeMap::new(),
        }
    }

    /// Whether the values can be those of as many chains as the histograms have.
    pub fn are_values_valid(&self, watch: &Watch, observed: usize) -> bool {
        let statistics = watch.statistics.len();
        let fit = |(values, histogram): (&Vec<ValueCounts>, &Histogram)| {
            values.len() == statistics && values.iter().all(|counts| counts.is_valid(histogram.total()))
        };
        self.values.len() == self.histograms.len()
            && self.values.iter().zip(&self.histograms).all(fit)
            && self
                .traces
                .iter()
                .all(|(&id, trace)| id < watch.traces && trace.len() == 2 * statistics * observed)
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
        let laws =
            self.histograms.iter_mut().zip(&mut self.values).skip(first_time + observations.times.start);
        let traced_values =
            threads::map(laws.zip(observations.times.clone()), |((histogram, values), time)| {
                let doubles: Vec<_> = observations.at(time).flat_map(doubles_of).collect();
                let rows = || doubles.chunks(watch.width);
                let counts: Vec<_> =
                    rows().map(|row| [row[watch.width - 2] as u32, row[watch.width - 1] as u32]).collect();
                histogram.merge(Histogram::count(watch.start_ones, &counts, &folds));
                for (counts, statistic) in values.iter_mut().zip(&watch.statistics) {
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
    pub fn merge(&mut self, other: Self) {
        let ours = self.histograms.iter_mut().zip(&mut self.values);
        threads::map(ours.zip(other.histograms.into_iter().zip(other.values)), |(ours, theirs)| {
            if theirs.0.total() > 0 {
                ours.0.merge(theirs.0);
                ours.1.iter_mut().zip(theirs.1).for_each(|(ours, theirs)| ours.merge(theirs));
            }
        });
        other.traces.into_iter().for_each(|(id, trace)| self.traces.entry(id).or_default().extend(trace.0));
    }

    /// The words of each trajectory, by rising id.
    pub fn traces(&self) -> impl Iterator<Item = (u32, &[u32])> {
        self.traces.iter().map(|(&id, trace)| (id, &trace[..]))
    }
}
