//! What is kept of the chains' observations. Tallies of different chains merge exactly, in any order.

use super::{Ensemble, Laws};
use crate::bits;
use crate::chain::{ChainIds, Observable, Snapshot, doubles_of};
use crate::engine::Observations;
use crate::histogram::{Cell, Histogram, fold_of};
use crate::threads;
use crate::words::Words;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// The observations of some chains, reduced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tally {
    /// The counts of (S, d) at each time.
    Histograms(Vec<Histogram>),
    /// For pairs: how many have not met at each time.
    Unmet(Vec<u64>),
    /// Every chain's statistics.
    Rows(Rows),
    /// The counts of (S, d) and of some statistics at each time.
    Laws(Laws),
    /// At each time, by site and then by fold: the chains that have it 1.
    Sums(Vec<Words>),
}

/// The statistics of each chain.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    /// The chains, in the order of their observations.
    pub ids: Words,
    /// For each time, the chains' observations end to end.
    #[serde(rename = "records")]
    pub observations: Vec<Words>,
    /// The last states of the chains that keep them.
    pub states: BTreeMap<u32, Words>,
    /// For a perfect sample: the observation of each draw that had to go further back. It follows from the counts.
    #[serde(default)]
    pub redrawn: BTreeMap<u32, Words>,
    /// The last states of all chains, if the ensemble takes a snapshot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Snapshot>,
}

impl Tally {
    /// The tally of no chains.
    pub fn empty(ensemble: &Ensemble) -> Self {
        let times = ensemble.times.len();
        if let Some(watch) = &ensemble.watch {
            return Self::Laws(Laws::empty(watch, times));
        }
        match ensemble.spec.observable {
            Observable::Counts { .. } => Self::Histograms(vec![Histogram::default(); times]),
            Observable::Statistics { .. } => {
                Self::Rows(Rows { observations: vec![Words::default(); times], ..Rows::default() })
            }
            Observable::PairDistance => Self::Unmet(vec![0; times]),
            // Most tallies are of a slice, which reaches few of the times.
            Observable::Sites(_) => Self::Sums(vec![Words::default(); times]),
        }
    }

    /// Whether this can be the tally of `chains` chains of an ensemble, at its first `observed` times.
    pub fn is_valid(&self, ensemble: &Ensemble, chains: u32, observed: usize) -> bool {
        let times = ensemble.times.len();
        let chains_at = |time: usize| if time < observed { u64::from(chains) } else { 0 };
        let are_histograms_valid = |sites, start_ones| {
            let is_valid = |(time, histogram): (usize, &Histogram)| {
                histogram.total() == chains_at(time)
                    && histogram.cells().iter().all(|cell| cell.is_possible(sites, start_ones))
            };
            self.histograms().len() == times && self.histograms().iter().enumerate().all(is_valid)
        };
        if let Some(watch) = &ensemble.watch {
            return are_histograms_valid(watch.sites, watch.start_ones)
                && self.laws().is_some_and(|laws| laws.are_values_valid(watch, observed));
        }
        match (self, &ensemble.spec.observable) {
            (Self::Histograms(_), &Observable::Counts { sites, start_ones }) => {
                are_histograms_valid(sites, start_ones)
            }
            (Self::Unmet(counts), Observable::PairDistance) => {
                counts.len() == times
                    && counts.iter().enumerate().all(|(time, &count)| count <= chains_at(time))
            }
            (Self::Sums(all), &Observable::Sites(sites)) => {
                let is_valid = |(time, sums): (usize, &Words)| {
                    sums.len() == if chains_at(time) > 0 { 2 * sites as usize } else { 0 }
                        && sums.iter().all(|&sum| u64::from(sum) <= chains_at(time))
                };
                all.len() == times && all.iter().enumerate().all(is_valid)
            }
            (Self::Rows(rows), observable @ Observable::Statistics { .. }) => {
                let is_valid = |(time, words): (usize, &Words)| {
                    words.len() as u64 == chains_at(time) * observable.words() as u64
                        && doubles_of(words).all(f64::is_finite)
                };
                let is_kept = |(&id, state): (&u32, &Words)| {
                    id < ensemble.kept_states && ensemble.spec.is_valid_shortened(state, id, ensemble.steps())
                };
                let finished = chains_at(times - 1) as u32;
                let is_snapshot_valid = match (&rows.snapshot, &ensemble.snapshot_by) {
                    (Some(snapshot), Some(simulator)) => {
                        snapshot.t == ensemble.steps()
                            && snapshot.is_valid(simulator, finished)
                            && rows.ids.iter().all(|&id| snapshot.has(id))
                    }
                    (None, Some(_)) => finished == 0,
                    (snapshot, None) => snapshot.is_none(),
                };
                is_snapshot_valid
                    && rows.ids.len() as u64 == chains_at(0)
                    && rows.observations.len() == times
                    && rows.observations.iter().enumerate().all(is_valid)
                    && rows.states.iter().all(is_kept)
                    && rows.redrawn.values().all(|words| words.len() == observable.words())
            }
            _ => false,
        }
    }

    /// Adds the observations of a segment whose first time is the ensemble's `first_time`-th. At each time,
    /// chains must come in the same order.
    pub fn absorb(
        &mut self,
        ensemble: &Ensemble,
        chains: ChainIds,
        first_time: usize,
        observations: &Observations,
    ) {
        let times = first_time + observations.times.start..first_time + observations.times.end;
        let grids = observations.counts.as_deref().unwrap_or_default();
        match (self, &ensemble.spec.observable) {
            _ if times.is_empty() => {}
            (Self::Laws(laws), _) => {
                ensemble.watch.iter().for_each(|watch| laws.absorb(watch, chains, first_time, observations));
            }
            (Self::Histograms(histograms), &Observable::Counts { sites, start_ones })
                if !grids.is_empty() =>
            {
                for (histogram, grid) in histograms[times].iter_mut().zip(grids) {
                    histogram.merge(Histogram::from_grid(sites, start_ones, grid));
                }
            }
            (Self::Unmet(counts), _) if !grids.is_empty() => {
                for (count, grid) in counts[times].iter_mut().zip(grids) {
                    *count += u64::from(grid[1][0]) + u64::from(grid[1][1]);
                }
            }
            (Self::Histograms(histograms), &Observable::Counts { start_ones, .. }) => {
                let folds: Vec<_> = chains.iter().map(|id| fold_of(id) as u8).collect();
                threads::map(
                    histograms[times].iter_mut().zip(observations.times.clone()),
                    |(histogram, time)| {
                        let pieces: Vec<_> = observations.at(time).map(|piece| piece.as_chunks().0).collect();
                        histogram.merge(match pieces[..] {
                            [whole] => Histogram::count(start_ones, whole, &folds),
                            _ => Histogram::count(start_ones, &pieces.concat(), &folds),
                        });
                    },
                );
            }
            (Self::Sums(all), _) if !grids.is_empty() => {
                all[times].iter_mut().zip(grids).for_each(|(sums, grid)| add_sums(sums, grid.as_flattened()));
            }
            (Self::Sums(all), observable @ &Observable::Sites(sites)) => {
                threads::map(all[times].iter_mut().zip(observations.times.clone()), |(sums, time)| {
                    sums.resize(2 * sites as usize, 0);
                    for fold in 0..2 {
                        let states = observations.at(time).flat_map(|piece| piece.chunks(observable.words()));
                        let of_fold = chains.iter().zip(states).filter(|&(id, _)| fold_of(id) == fold);
                        bits::count_by_position(of_fold.map(|(_, state)| state), |site, ones| {
                            sums[2 * site + fold] += ones
                        });
                    }
                });
            }
            (Self::Histograms(_) | Self::Sums(_), _) => unreachable!("a tally is of its ensemble's kind"),
            (Self::Unmet(counts), _) => {
                for (count, time) in counts[times].iter_mut().zip(observations.times.clone()) {
                    *count += observations.at(time).flatten().filter(|&&apart| apart != 0).count() as u64;
                }
            }
            (Self::Rows(rows), _) => {
                if times.start == 0 {
                    rows.ids.extend(chains.iter());
                }
                for (words, time) in rows.observations[times].iter_mut().zip(observations.times.clone()) {
                    words.extend(observations.at(time).flatten());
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
                threads::map(ours.iter_mut().zip(theirs), |(ours, theirs)| ours.merge(theirs));
            }
            (Self::Unmet(ours), Self::Unmet(theirs)) => {
                ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours += theirs)
            }
            (Self::Rows(ours), Self::Rows(theirs)) => {
                ours.ids.append(theirs.ids);
                ours.observations
                    .iter_mut()
                    .zip(theirs.observations)
                    .for_each(|(ours, theirs)| ours.append(theirs));
                ours.states.extend(theirs.states);
                ours.redrawn.extend(theirs.redrawn);
                match (&mut ours.snapshot, theirs.snapshot) {
                    (Some(ours), Some(theirs)) => ours.merge(theirs),
                    (ours @ None, theirs) => *ours = theirs,
                    (Some(_), None) => {}
                }
            }
            (Self::Laws(ours), Self::Laws(theirs)) => ours.merge(theirs),
            (Self::Sums(ours), Self::Sums(theirs)) => {
                ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| add_sums(ours, &theirs));
            }
            _ => panic!("tallies of different kinds do not merge"),
        }
    }

    /// The histograms, or none for a tally of another kind.
    pub fn histograms(&self) -> &[Histogram] {
        match self {
            Self::Histograms(histograms) | Self::Laws(Laws { histograms, .. }) => histograms,
            _ => &[],
        }
    }

    pub fn laws(&self) -> Option<&Laws> {
        if let Self::Laws(laws) = self { Some(laws) } else { None }
    }

    /// The counts of unmet pairs, or none for a tally of another kind.
    pub fn unmet(&self) -> &[u64] {
        if let Self::Unmet(counts) = self { counts } else { &[] }
    }

    /// The sums of the sites, or none for a tally of another kind.
    pub fn sums(&self) -> &[Words] {
        if let Self::Sums(sums) = self { sums } else { &[] }
    }

    /// The statistics, or none for a tally of another kind.
    pub fn rows(&self) -> &Rows {
        static NONE: Rows = Rows {
            ids: Words(Vec::new()),
            observations: Vec::new(),
            states: BTreeMap::new(),
            redrawn: BTreeMap::new(),
            snapshot: None,
        };
        if let Self::Rows(rows) = self { rows } else { &NONE }
    }

    /// Feeds the counts to a hash, in an order that does not depend on how they were gathered. Statistics that nobody asked
    /// for are left out, so that a request keeps its digest when a release learns to watch more.
    pub(crate) fn hash(&self, hash: &mut Sha256) {
        let mut feed = |words: &[u32]| feed_pieces(hash, words.len(), words.chunks(1024));
        for histogram in self.histograms() {
            feed(&histogram.cells().iter().flat_map(Cell::words).collect::<Vec<_>>());
        }
        match self {
            Self::Histograms(_) => {}
            Self::Sums(all) => all.iter().for_each(|sums| feed(sums)),
            Self::Laws(laws) => {
                laws.values.iter().flatten().for_each(|counts| feed(&counts.words()));
                laws.traces().for_each(|(_, trace)| feed(trace));
            }
            Self::Unmet(counts) => feed(&counts.iter().map(|&count| count as u32).collect::<Vec<_>>()),
            Self::Rows(rows) => {
                let order = rows.order();
                for (time, words) in rows.observations.iter().enumerate() {
                    feed_pieces(hash, words.len(), order.iter().map(|&place| rows.observation(time, place)));
                }
            }
        }
    }
}

/// Feeds a hash the length of an array, and then its words.
fn feed_pieces<'a>(hash: &mut Sha256, length: usize, pieces: impl Iterator<Item = &'a [u32]>) {
    hash.update((length as u64).to_le_bytes());
    let mut bytes = Vec::new();
    for piece in pieces {
        bytes.clear();
        bytes.extend(piece.iter().flat_map(|word| word.to_le_bytes()));
        hash.update(&bytes);
    }
}

/// Either may be empty, which stands for zeros.
fn add_sums(sums: &mut Vec<u32>, others: &[u32]) {
    sums.resize(sums.len().max(others.len()), 0);
    sums.iter_mut().zip(others).for_each(|(sum, other)| *sum += other);
}

impl Rows {
    /// The places of the chains, by rising id.
    fn order(&self) -> Vec<u32> {
        let mut order: Vec<_> = (0..self.ids.len() as u32).collect();
        order.sort_unstable_by_key(|&place| self.ids[place as usize]);
        order
    }

    fn observation(&self, time: usize, place: u32) -> &[u32] {
        let words = &self.observations[time];
        let length = words.len() / self.ids.len();
        &words[place as usize * length..][..length]
    }

    /// The chains' ids, ascending.
    pub fn ids(&self) -> Vec<u32> {
        self.order().into_iter().map(|place| self.ids[place as usize]).collect()
    }

    /// For each time, the chains' observations in that order, end to end.
    pub fn by_id(&self) -> Vec<Words> {
        let order = self.order();
        let at =
            |time| Words(order.iter().flat_map(|&place| self.observation(time, place)).copied().collect());
        (0..self.observations.len()).map(at).collect()
    }

    /// One statistic at the `time`-th observation, in the order of [`Self::ids`].
    pub fn values(&self, time: usize, statistic: usize) -> Vec<f64> {
        let value = |place| doubles_of(&self.observation(time, place)[2 * statistic..][..2]);
        let mut values = Vec::with_capacity(self.ids.len());
        values.extend(self.order().into_iter().flat_map(value));
        values
    }

    /// The last observations of some chains, and the states of the first `states` of them, under ids from 0.
    pub fn renumbered(&self, ids: &[u32], states: u32) -> Self {
        let order = self.order();
        let place = |id: &u32| order[order.partition_point(|&place| self.ids[place as usize] < *id)];
        let last = self.observations.len() - 1;
        Self {
            ids: Words((0..ids.len() as u32).collect()),
            observations: vec![Words(
                ids.iter().flat_map(|id| self.observation(last, place(id))).copied().collect(),
            )],
            states: (0..states)
                .zip(ids)
                .filter_map(|(new, old)| Some((new, self.states.get(old)?.clone())))
                .collect(),
            ..Self::default()
        }
    }

    /// The kept states, by rising id.
    pub fn states(&self) -> impl Iterator<Item = (u32, &[u32])> {
        self.states.iter().map(|(&id, state)| (id, &state[..]))
    }
}
