//! Decides which chains each worker takes next, and books what comes back. It has no threads, no
//! clock and no files: those belong to the [`Runner`](super::Runner).

use super::progress::{Advance, Position};
use super::{Ensemble, EnsembleProgress};

/// So many chains of a graph model step together, and a smaller batch is slower for each.
const CHAINS_IN_STEP: u32 = 16;

/// A batch that a worker has been given.
#[derive(Clone)]
pub struct Task {
    /// The place of its ensemble.
    pub ensemble: usize,
    pub position: Position,
}

/// Chains of one ensemble that no worker has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waiting {
    /// The place of the ensemble.
    pub ensemble: usize,
    /// The steps that each of its chains takes in all.
    pub steps: u32,
    /// Those of a batch that waits to go on. It is handed out first.
    pub paused: u32,
    /// Those that are yet to start. In an offer to a worker, or its choice, it is how many to take.
    pub unstarted: u32,
}

impl Waiting {
    /// The most that its next task can have.
    pub fn chains(&self) -> u32 {
        if self.paused > 0 { self.paused } else { self.unstarted }
    }
}

pub struct Scheduler<'a> {
    ensembles: &'a [Ensemble],
    progress: &'a mut [EnsembleProgress],
    workers: u32,
}

impl<'a> Scheduler<'a> {
    pub fn new(ensembles: &'a [Ensemble], progress: &'a mut [EnsembleProgress], workers: usize) -> Self {
        Self { ensembles, progress, workers: workers as u32 }
    }

    pub fn progress(&self) -> &[EnsembleProgress] {
        self.progress
    }

    /// The ensembles that have a task.
    pub fn waiting(&self) -> Vec<Waiting> {
        let waiting = |(index, (ensemble, progress)): (usize, (&Ensemble, &EnsembleProgress))| Waiting {
            ensemble: index,
            steps: ensemble.steps() - ensemble.saved_steps(),
            paused: progress
                .batches
                .iter()
                .find(|batch| !batch.is_claimed)
                .map_or(0, |batch| batch.position.count),
            unstarted: ensemble.size() - progress.issued,
        };
        self.ensembles
            .iter()
            .zip(self.progress())
            .enumerate()
            .map(waiting)
            .filter(|waiting| waiting.chains() > 0)
            .collect()
    }

    /// A batch of an ensemble that waits, or else up to `wanted` new chains of it.
    pub fn assign(&mut self, index: usize, mut wanted: u32) -> Task {
        let ensemble = &self.ensembles[index];
        let progress = &mut self.progress[index];
        if self.workers > 1 {
            // Batches shrink toward the end, so that fast and slow devices finish together.
            let left = (ensemble.size() - progress.issued).max(ensemble.size() / 4);
            let least = CHAINS_IN_STEP.min(ensemble.size().div_ceil(self.workers));
            wanted = wanted.min(left.div_ceil(2 * self.workers).max(least));
        }
        Task {
            ensemble: index,
            position: progress.claim(ensemble, wanted).expect("only an ensemble that waits is assigned"),
        }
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
            .map(|(ensemble, progress)| progress.steps_done(ensemble));
        done.fold(0, u64::saturating_add)
    }

    /// The steps in all.
    pub fn steps_in_all(&self) -> u64 {
        let steps = self.ensembles.iter().map(|ensemble| {
            u64::from(ensemble.size()) * u64::from(ensemble.steps() - ensemble.saved_steps())
        });
        steps.fold(0, u64::saturating_add)
    }
}
