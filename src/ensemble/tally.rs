//! What is kept of the chains' records. Tallies of different chains merge exactly, in any order.

use super::Ensemble;
use super::words::Words;
use crate::chain::{ChainIds, ChainSpec, Observable};
use crate::engine::Observations;
use crate::histogram::{Histogram, fold_of};

use crate::rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// The records of some chains, reduced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tally {
    /// For hypercube chains: the counts of (S, d) at each time.
    Histograms(Vec<Histogram>),
    /// For pairs: how many have not met at each time.
    Unmet(Vec<u64>),
    /// For chains on graphs: every chain's statistics.
    Rows(Rows),
}

/// The statistics of chains on graphs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    /// The chains, in the order of their records.
    ids: Words,
    /// For each time, the chains' records end to end.
    records: Vec<Words>,
    /// The last states of the chains that keep them.
    states: BTreeMap<u32, Words>,
}

impl Tally {
    /// The tally of no chains.
    pub fn empty(ensemble: &Ensemble) -> Self {
        let times = ensemble.times.len();
        match ensemble.spec.observable {
            Observable::Counts { .. } => Self::Histograms(vec![Histogram::default(); times]),
            Observable::Statistics { .. } => {
                Self::Rows(Rows { records: vec![Words::default(); times], ..Rows::default() })
            }
            Observable::PairDistance => Self::Unmet(vec![0; times]),
        }
    }

    /// Whether this has the shape of a tally of an ensemble.
    pub(crate) fn fits(&self, ensemble: &Ensemble) -> bool {
        match (self, &Self::empty(ensemble)) {
            (Self::Histograms(ours), Self::Histograms(theirs)) => ours.len() == theirs.len(),
            (Self::Unmet(ours), Self::Unmet(theirs)) => ours.len() == theirs.len(),
            (Self::Rows(ours), Self::Rows(theirs)) => ours.records.len() == theirs.records.len(),
            _ => false,
        }
    }

    /// Adds the records of a segment whose first time is the ensemble's `first_time`-th. At each time,
    /// chains must come in the same order.
    pub fn absorb(&mut self, spec: &ChainSpec, chains: ChainIds, first_time: usize, records: &Observations) {
        let times = first_time + records.times.start..first_time + records.times.end;
        match (self, &spec.observable) {
            _ if times.is_empty() => {}
            (Self::Histograms(histograms), &Observable::Counts { start_ones, .. }) => {
                let folds: Vec<_> = chains.iter().map(|id| fold_of(id) as u8).collect();
                histograms[times].par_iter_mut().zip(records.times.clone()).for_each(|(histogram, time)| {
                    let pieces: Vec<_> = records.at(time).map(|piece| piece.as_chunks().0).collect();
                    histogram.merge(match pieces[..] {
                        [whole] => Histogram::count(start_ones, whole, &folds),
                        _ => Histogram::count(start_ones, &pieces.concat(), &folds),
                    });
                });
            }
            (Self::Histograms(_), _) => unreachable!("only hypercube chains have histograms"),
            (Self::Unmet(counts), _) => {
                for (count, time) in counts[times].iter_mut().zip(records.times.clone()) {
                    *count += records.at(time).flatten().filter(|&&apart| apart != 0).count() as u64;
                }
            }
            (Self::Rows(rows), _) => {
                if times.start == 0 {
                    rows.ids.0.extend(chains.iter());
                }
                for (words, time) in rows.records[times].iter_mut().zip(records.times.clone()) {
                    words.0.extend(records.at(time).flatten());
                }
            }
        }
    }

    pub(super) fn keep_state(&mut self, id: u32, state: &[u32]) {
        if let Self::Rows(rows) = self {
            rows.states.insert(id, Words(state.to_vec()));
        }
    }

    /// Adds a tally of other chains, or of the same chains at later times.
    ///
    /// # Panics
    /// If the two are of different kinds.
    pub fn merge(&mut self, other: Self) {
        match (self, other) {
            (Self::Histograms(ours), Self::Histograms(theirs)) => {
                ours.par_iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.merge(theirs));
            }
            (Self::Unmet(ours), Self::Unmet(theirs)) => {
                ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours += theirs)
            }
            (Self::Rows(ours), Self::Rows(theirs)) => {
                ours.ids.0.extend(theirs.ids.0);
                ours.records
                    .iter_mut()
                    .zip(theirs.records)
                    .for_each(|(ours, theirs)| ours.0.extend(theirs.0));
                ours.states.extend(theirs.states);
            }
            _ => panic!("tallies of different kinds do not merge"),
        }
    }

    /// The histograms, or none for a tally of another kind.
    pub fn histograms(&self) -> &[Histogram] {
        if let Self::Histograms(histograms) = self { histograms } else { &[] }
    }

    /// The counts of unmet pairs, or none for a tally of another kind.
    pub fn unmet(&self) -> &[u64] {
        if let Self::Unmet(counts) = self { counts } else { &[] }
    }

    /// The statistics, or none for a tally of another kind.
    pub fn rows(&self) -> &Rows {
        static NONE: Rows = Rows { ids: Words(Vec::new()), records: Vec::new(), states: BTreeMap::new() };
        if let Self::Rows(rows) = self { rows } else { &NONE }
    }

    /// Feeds all counts to a hash, in an order that does not depend on how they were gathered.
    pub(crate) fn hash(&self, hash: &mut Sha256) {
        let mut feed = |words: &[u32]| {
            hash.update((words.len() as u64).to_le_bytes());
            hash.update(words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().as_flattened());
        };
        match self {
            Self::Histograms(histograms) => {
                for histogram in histograms {
                    feed(
                        &histogram
                            .cells()
                            .iter()
                            .flat_map(|&cell| <[u32; 4]>::from(cell))
                            .collect::<Vec<_>>(),
                    );
                }
            }
            Self::Unmet(counts) => feed(&counts.iter().map(|&count| count as u32).collect::<Vec<_>>()),
            Self::Rows(rows) => {
                let order = rows.order();
                for time in 0..rows.records.len() {
                    feed(
                        &order
                            .iter()
                            .flat_map(|&place| rows.record(time, place))
                            .copied()
                            .collect::<Vec<_>>(),
                    );
                }
            }
        }
    }
}

impl Rows {
    /// The places of the chains, by rising id.
    fn order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.ids.0.len()).collect();
        order.sort_by_key(|&place| self.ids.0[place]);
        order
    }

    fn record(&self, time: usize, place: usize) -> &[u32] {
        let words = &self.records[time].0;
        let length = words.len() / self.ids.0.len();
        &words[place * length..][..length]
    }

    /// The chains' ids, ascending.
    pub fn ids(&self) -> Vec<u32> {
        self.order().into_iter().map(|place| self.ids.0[place]).collect()
    }

    /// One statistic at the `time`-th observation, in the order of [`Self::ids`].
    pub fn values(&self, time: usize, statistic: usize) -> Vec<f64> {
        let value = |words: &[u32]| f64::from_bits(rng::join(words[2 * statistic + 1], words[2 * statistic]));
        self.order().into_iter().map(|place| value(self.record(time, place))).collect()
    }

    /// The kept states, by rising id.
    pub fn states(&self) -> impl Iterator<Item = (u32, &[u32])> {
        self.states.iter().map(|(&id, state)| (id, &state.0[..]))
    }
}
