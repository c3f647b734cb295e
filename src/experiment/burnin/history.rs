//! What a round keeps of its earlier stages. An *origin* is a start, or else a control.

use super::Burnin;
use crate::chain::{Snapshot, doubles_of};
use crate::ensemble::EnsembleProgress;
use crate::words::Words;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Snapshots from before this share of the round are dropped, unless all together have few words.
const KEPT_SHARE: u32 = 8;
const FEW_WORDS: usize = 1 << 22;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct History {
    /// By time, and then by origin: the observations of the chains, by rising id.
    pub observations: Vec<Vec<Arc<Words>>>,
    /// By stage, and then by origin: the states at its end.
    pub snapshots: Vec<Vec<Arc<Snapshot>>>,
}

impl History {
    /// The same with one more stage, which has an ensemble for each origin.
    pub fn with_stage(&self, origins: &[EnsembleProgress]) -> Self {
        let mut history = self.clone();
        let rows = || origins.iter().map(|origin| origin.tally.rows());
        for by_time in rows().map(|rows| rows.by_id()) {
            history.observations.resize(self.observations.len() + by_time.len(), Vec::new());
            for (at_time, words) in history.observations[self.observations.len()..].iter_mut().zip(by_time) {
                at_time.push(Arc::new(words));
            }
        }
        history
            .snapshots
            .extend(rows().map(|rows| rows.snapshot.clone().map(Arc::new)).collect::<Option<_>>());
        history
    }

    /// Drops the snapshots that a round of these steps can do without.
    pub fn forget_early_states(&mut self, steps: u32) {
        let words = |stages: &[Vec<Arc<Snapshot>>]| {
            stages.iter().flatten().map(|snapshot| snapshot.words()).sum::<usize>()
        };
        while self.snapshots.len() > 2
            && self.snapshots[1][0].t <= steps / KEPT_SHARE
            && words(&self.snapshots) > FEW_WORDS
        {
            self.snapshots.remove(0);
        }
    }

    /// Whether one from a file can belong to the request's round.
    pub fn fits(&self, burnin: &Burnin) -> bool {
        let round = &burnin.search.round;
        let sizes = round.origin_sizes(burnin);
        let words = super::columns::observable(burnin).words();
        let are_observations = |at_time: &Vec<Arc<Words>>| {
            at_time
                .iter()
                .map(|observed| observed.len())
                .eq(sizes.iter().map(|&chains| chains as usize * words))
                && at_time.iter().flat_map(|observed| doubles_of(observed)).all(f64::is_finite)
        };
        let past = &round.times[..self.observations.len().min(round.times.len() - 1)];
        let are_states = |stage: &Vec<Arc<Snapshot>>| {
            let is_valid = |(snapshot, &chains): (&Arc<Snapshot>, &u32)| {
                snapshot.t == stage[0].t
                    && snapshot.is_valid(&burnin.chain.simulator, chains)
                    && snapshot.chains().map(|(id, _)| id).eq(0..chains)
            };
            stage.len() == sizes.len() && past.contains(&stage[0].t) && stage.iter().zip(&sizes).all(is_valid)
        };
        past.len() == self.observations.len()
            && self.observations.iter().all(are_observations)
            && self.snapshots.iter().all(are_states)
            && self.snapshots.is_sorted_by(|earlier, later| earlier[0].t < later[0].t)
    }
}
