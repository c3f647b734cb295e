//! Which chains of an ensemble are done, under way, or yet to start.

use super::words::Words;
use super::{Ensemble, Tally};
use crate::engine::Device;
use crate::ensemble::ChainIds;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The progress of one ensemble. Chains are handed out in order, and each one that was handed out
/// is either in the tally or in a batch, so progress saved at any moment is whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EnsembleProgress {
    issued: u32,
    tally: Tally,
    batches: Vec<Batch>,
    devices: Vec<Device>,
}

/// Consecutive chains on their way.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Batch {
    #[serde(flatten)]
    position: Position,
    /// Their records so far.
    tally: Tally,
    #[serde(skip)]
    is_claimed: bool,
}

/// Where a batch stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Position {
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

    /// How many of the ensemble's times lie behind the batch.
    pub fn observations_made(&self, ensemble: &Ensemble) -> usize {
        if self.states.is_some() { ensemble.times.partition_point(|&time| time <= self.t) } else { 0 }
    }
}

/// What came of advancing a batch.
pub(super) struct Advance {
    pub tally: Tally,
    /// The time and the states, unless the chains are done.
    pub pause: Option<(u32, Words)>,
    pub device: Device,
}

impl EnsembleProgress {
    /// The progress of an ensemble that has not started.
    pub fn new(ensemble: &Ensemble) -> Self {
        Self { issued: 0, tally: Tally::empty(ensemble), batches: Vec::new(), devices: Vec::new() }
    }

    /// The tally of the chains that are done.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// How many chains are done.
    pub fn finished(&self) -> u32 {
        self.issued - self.batches.iter().map(|batch| batch.position.count).sum::<u32>()
    }

    /// How many chains are done or under way.
    pub fn issued(&self) -> u32 {
        self.issued
    }

    /// The devices that have done any of the work.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// Whether progress read from a file can belong to an ensemble.
    pub(crate) fn fits(&self, ensemble: &Ensemble) -> bool {
        let batch_fits = |Batch { position, tally, .. }: &Batch| {
            let words = position.count as usize * ensemble.spec.state_words();
            tally.fits(ensemble) && position.states.as_ref().is_none_or(|states| states.0.len() == words)
        };
        self.tally.fits(ensemble) && self.batches.iter().all(batch_fits)
    }

    /// Adds the finished chains of another shard.
    pub(crate) fn merge(&mut self, other: Self) {
        self.issued += other.finished();
        self.tally.merge(other.tally);
        other.devices.into_iter().for_each(|device| self.credit(device));
    }

    /// The steps taken so far by all chains, each of which takes `steps`.
    pub(super) fn steps_done(&self, steps: u32) -> u64 {
        let under_way =
            self.batches.iter().map(|batch| u64::from(batch.position.count) * u64::from(batch.position.t));
        u64::from(self.finished()) * u64::from(steps) + under_way.sum::<u64>()
    }

    /// Whether some chains are neither done nor claimed.
    pub(super) fn has_unclaimed(&self, ensemble: &Ensemble) -> bool {
        self.issued < ensemble.size() || self.batches.iter().any(|batch| !batch.is_claimed)
    }

    /// Claims a waiting batch, or else up to `wanted` new chains.
    pub(super) fn claim(&mut self, ensemble: &Ensemble, wanted: u32) -> Option<Position> {
        let count = wanted.min(ensemble.size() - self.issued);
        if count > 0 && self.batches.iter().all(|batch| batch.is_claimed) {
            let position = Position { first: self.issued, count, t: 0, states: None };
            self.batches.push(Batch { position, tally: Tally::empty(ensemble), is_claimed: false });
            self.issued += count;
        }
        let batch = self.batches.iter_mut().find(|batch| !batch.is_claimed)?;
        batch.is_claimed = true;
        Some(batch.position.clone())
    }

    /// DegreeIndex a claim. Without an advance, the batch waits where it stood.
    pub(super) fn release(&mut self, claim: &Position, advance: Option<Advance>) {
        let index = self.batches.iter().position(|batch| batch.position.first == claim.first);
        let index = index.expect("a claimed batch stays listed");
        let batch = &mut self.batches[index];
        batch.is_claimed = false;
        let Some(Advance { tally, pause, device }) = advance else { return };
        batch.tally.merge(tally);
        match pause {
            Some((t, states)) => (batch.position.t, batch.position.states) = (t, Some(Arc::new(states))),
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
