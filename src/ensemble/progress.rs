//! Which chains of an ensemble are done, under way, or yet to start.

use super::{Ensemble, HeadStart, Tally};
use crate::engine::{Device, Reached};
use crate::ensemble::ChainIds;
use crate::error::{Result, require};
use crate::threads;
use crate::words::Words;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The progress of one ensemble. Chains are handed out in order, and each one that was handed out
/// is either in the tally or in a batch, so progress saved at any moment is whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EnsembleProgress {
    pub issued: u32,
    pub tally: Tally,
    pub batches: Vec<Batch>,
    pub devices: Vec<Device>,
}

/// Consecutive chains on their way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Batch {
    #[serde(flatten)]
    pub position: Position,
    /// Their observations so far.
    pub tally: Tally,
    #[serde(skip)]
    pub is_claimed: bool,
}

/// Where a batch stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Position {
    /// The place of its first chain among those handed out.
    pub first: u32,
    pub count: u32,
    pub t: u32,
    /// None until the chains have started.
    pub states: Option<Arc<Words>>,
}

impl Position {
    pub fn chains(&self, ensemble: &Ensemble) -> ChainIds {
        ensemble.chains.subset(self.first as usize..(self.first + self.count) as usize)
    }

    /// The same, or where its chains stand after their head start.
    pub(super) fn after_head_start(&self, ensemble: &Ensemble) -> Self {
        let chains = self.chains(ensemble);
        match (&self.states, ensemble.head_start_of(chains)) {
            (None, Some(HeadStart { simulator, snapshot })) => {
                let states = threads::map(chains.iter(), |id| snapshot.state(simulator, id));
                Self { t: snapshot.t, states: Some(Arc::new(Words(states.concat()))), ..*self }
            }
            _ => self.clone(),
        }
    }

    fn has_valid_states(&self, ensemble: &Ensemble) -> bool {
        let Some(states) = &self.states else { return self.t == 0 };
        let words = ensemble.spec.state_words();
        let mut chains = states.chunks(words).zip(self.chains(ensemble).iter());
        self.t < ensemble.steps()
            && states.len() == self.count as usize * words
            && chains.all(|(state, id)| ensemble.spec.is_valid(state, id, self.t))
    }

    /// How many of the ensemble's times lie behind the batch.
    pub fn observations_made(&self, ensemble: &Ensemble) -> usize {
        if self.states.is_some() { ensemble.times.partition_point(|&time| time <= self.t) } else { 0 }
    }
}

/// What came of advancing a batch.
pub(super) struct Advance {
    pub tally: Tally,
    /// None if the chains are done.
    pub pause: Option<Reached>,
    pub device: Device,
}

impl EnsembleProgress {
    /// The progress of an ensemble that has not started.
    pub fn new(ensemble: &Ensemble) -> Self {
        Self { issued: 0, tally: Tally::empty(ensemble), batches: Vec::new(), devices: Vec::new() }
    }

    /// How many chains are done.
    pub fn finished(&self) -> u32 {
        self.issued - self.batches.iter().map(|batch| batch.position.count).sum::<u32>()
    }

    /// Refuses progress from a file unless it can be that of this ensemble.
    pub fn check(&self, ensemble: &Ensemble) -> Result<()> {
        const MISFIT: &str = "its counts do not fit its request";
        require!(self.issued <= ensemble.size(), "{MISFIT}");
        let mut first_free = 0;
        for Batch { position, tally, .. } in &self.batches {
            let end = u64::from(position.first) + u64::from(position.count);
            require!(
                position.count > 0 && first_free <= position.first && end <= self.issued.into(),
                "its batches overlap, or lie past its chains"
            );
            first_free = end as u32;
            require!(
                tally.is_valid(ensemble, position.count, position.observations_made(ensemble)),
                "{MISFIT}"
            );
            require!(position.has_valid_states(ensemble), "it holds a state that no chain can be in");
        }
        require!(self.tally.is_valid(ensemble, self.finished(), ensemble.times.len()), "{MISFIT}");
        Ok(())
    }

    /// Adds the finished chains of another shard.
    pub(crate) fn merge(&mut self, other: Self) {
        self.issued += other.finished();
        self.tally.merge(other.tally);
        other.devices.into_iter().for_each(|device| self.credit(device));
    }

    /// The steps taken so far by all chains.
    pub(super) fn steps_done(&self, ensemble: &Ensemble) -> u64 {
        let steps =
            |chains: u32, t: u32| u64::from(chains) * u64::from(t.saturating_sub(ensemble.saved_steps()));
        let under_way = self.batches.iter().map(|batch| steps(batch.position.count, batch.position.t));
        steps(self.finished(), ensemble.steps()) + under_way.sum::<u64>()
    }

    /// Claims a waiting batch, or else up to `wanted` new chains.
    pub(super) fn claim(&mut self, ensemble: &Ensemble, wanted: u32) -> Option<Position> {
        let count = wanted.min(ensemble.size() - self.issued);
        if count > 0 && self.batches.iter().all(|batch| batch.is_claimed) {
            let position = Position { first: self.issued, count, t: 0, states: None };
            self.batches.push(Batch { position, tally: Tally::empty(ensemble), is_claimed: false });
            self.issued += count;
        }
        let index = self.batches.iter().position(|batch| !batch.is_claimed)?;
        let position = &mut self.batches[index].position;
        // A batch that a large engine gave back before it began is cut to size.
        if position.states.is_none() && (1..position.count).contains(&wanted) {
            let rest = Position {
                first: position.first + wanted,
                count: position.count - wanted,
                t: 0,
                states: None,
            };
            position.count = wanted;
            self.batches.insert(
                index + 1,
                Batch { position: rest, tally: Tally::empty(ensemble), is_claimed: false },
            );
        }
        self.batches[index].is_claimed = true;
        Some(self.batches[index].position.clone())
    }

    /// Ends a claim. Without an advance, the batch waits where it stood.
    pub(super) fn release(&mut self, claim: &Position, advance: Option<Advance>) {
        let index = self.batches.iter().position(|batch| batch.position.first == claim.first);
        let index = index.expect("a claimed batch stays listed");
        let batch = &mut self.batches[index];
        batch.is_claimed = false;
        let Some(Advance { tally, pause, device }) = advance else { return };
        batch.tally.merge(tally);
        match pause {
            Some(Reached { t, states }) => (batch.position.t, batch.position.states) = (t, Some(states)),
            None => self.tally.merge(self.batches.remove(index).tally),
        }
        self.credit(device);
    }

    fn credit(&mut self, device: Device) {
        if let Err(place) = self.devices.binary_search(&device) {
            self.devices.insert(place, device);
        }
    }
}
