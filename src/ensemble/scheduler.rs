//! Decides which chains each worker takes next, and books what comes back. It has no threads, no
//! clock and no files: those belong to the [`Runner`](super::Runner).

use super::progress::{Advance, Position};
use super::{Ensemble, EnsembleProgress};

/// A batch that a worker has been given.
pub struct Task {
    /// The place of its ensemble.
    pub ensemble: usize,
    pub position: Position,
}

pub struct Scheduler<'a> {
    ensembles: &'a [Ensemble],
    progress: &'a mut [EnsembleProgress],
    /// The most chains that the user allows in a batch.
    max_batch: u32,
    workers: u32,
}

impl<'a> Scheduler<'a> {
    pub fn new(
        ensembles: &'a [Ensemble],
        progress: &'a mut [EnsembleProgress],
        max_batch: Option<u32>,
        workers: usize,
    ) -> Self {
        Self { ensembles, progress, max_batch: max_batch.unwrap_or(u32::MAX), workers: workers as u32 }
    }

    pub fn progress(&self) -> &[EnsembleProgress] {
        self.progress
    }

    /// The place of the first ensemble that has a task, and how many of its chains are yet to start.
    pub fn next_ensemble(&self) -> Option<(usize, u32)> {
        let mut ensembles = self.ensembles.iter().zip(self.progress()).enumerate();
        let (index, (ensemble, progress)) =
            ensembles.find(|(_, (ensemble, progress))| progress.has_unclaimed(ensemble))?;
        Some((index, ensemble.size() - progress.issued))
    }

    /// A batch of an ensemble that waits, or else up to `wanted` new chains of it.
    pub fn assign(&mut self, index: usize, wanted: u32) -> Option<Task> {
        let ensemble = &self.ensembles[index];
        let progress = &mut self.progress[index];
        let mut wanted = wanted.min(self.max_batch);
        if self.workers > 1 {
            // Batches shrink toward the end, so that fast and slow devices finish together.
            let left = (ensemble.size() - progress.issued).max(ensemble.size() / 4);
            wanted = wanted.min(left.div_ceil(2 * self.workers));
        }
        Some(Task { ensemble: index, position: progress.claim(ensemble, wanted)? })
    }

    /// Ends a task. Without an advance, its batch waits where it stood.
    pub fn finish(&mut self, task: &Task, advance: Option<Advance>) {
        self.progress[task.ensemble].release(&task.position, advance);
    }

    pub fn is_complete(&self) -> bool {
        self.ensembles
            .iter()
            .zip(self.progress())
            .all(|(ensemble, progress)| progress.finished() == ensemble.size())
    }

    /// The steps that are booked, over all chains.
    pub fn steps_done(&self) -> u64 {
        let done = self
            .ensembles
            .iter()
            .zip(self.progress())
            .map(|(ensemble, progress)| progress.steps_done(ensemble.steps()));
        done.fold(0, u64::saturating_add)
    }

    /// The steps in all.
    pub fn steps_in_all(&self) -> u64 {
        let steps =
            self.ensembles.iter().map(|ensemble| u64::from(ensemble.size()) * u64::from(ensemble.steps()));
        steps.fold(0, u64::saturating_add)
    }
}
