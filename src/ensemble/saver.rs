//! When a run is saved. A save reads the counts where they lie, so it needs no copy of them. It begins once the workers
//! have their next tasks, and runs beside those.

use super::{EnsembleProgress, Event};
use crate::error::{Error, Result};
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// With the longest slice and the save itself, a kill then loses under a minute.
const LONGEST_PAUSE: Duration = Duration::from_secs(40);
/// A search has many short stages, and each is saved only if the last save lies this many times its own length back.
const PAUSE_IN_SAVES: u32 = 20;
/// The waits between the tries of a save that must succeed.
const WAITS_IN_MILLISECONDS: [u64; 4] = [20, 100, 400, 1000];

/// Is shown the progress of a run whenever it has changed, and may tell the listener something.
pub(crate) type Checkpoint<'a> = dyn FnMut(&[EnsembleProgress], &mut dyn FnMut(Event)) + 'a;

/// Saves grow rarer as a run goes on, and take at most a hundredth of its time if they can.
pub(crate) struct Saver {
    began: Instant,
    due_within_stage: Instant,
    due_between_stages: Instant,
    is_failing: bool,
}

impl Saver {
    /// After the first save.
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            began: now,
            due_within_stage: now + SHORTEST_PAUSE,
            due_between_stages: now,
            is_failing: false,
        }
    }

    /// Saves if that is due. A failure does not end the run, as the next try may succeed.
    pub fn save_if_due(
        &mut self,
        is_new_stage: bool,
        save: impl FnOnce() -> Result<()>,
        tell: &mut dyn FnMut(Event),
    ) {
        let clock = Instant::now();
        if clock < if is_new_stage { self.due_between_stages } else { self.due_within_stage } {
            return;
        }
        let outcome = save();
        let (took, now) = (clock.elapsed(), Instant::now());
        let pause =
            if outcome.is_ok() { (100 * took).max(self.began.elapsed() / 4) } else { PAUSE_IN_SAVES * took };
        self.due_within_stage = now + pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        self.due_between_stages = self.due_within_stage.min(now + PAUSE_IN_SAVES * took);
        if let (Err(error), false) = (&outcome, self.is_failing) {
            tell(Event::Note(format!("a save failed ({error}); the run goes on, and tries again")));
        }
        self.is_failing = outcome.is_err();
    }

    /// For the first save and the last. Another program may hold the file for a moment, as on Windows.
    pub fn insist(mut save: impl FnMut() -> Result<()>) -> Result<()> {
        for wait in WAITS_IN_MILLISECONDS {
            match save() {
                Err(Error::Io { .. }) => std::thread::sleep(Duration::from_millis(wait)),
                outcome => return outcome,
            }
        }
        save()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal() -> Result<()> {
        Err(Error::Io { path: "result.json".into(), source: std::io::ErrorKind::PermissionDenied.into() })
    }

    #[test]
    fn a_failed_save_is_reported_once_and_tried_again() {
        let (mut saver, mut notes, mut tries) = (Saver::new(), 0, 0);
        for fails in [true, true, false, true] {
            saver.due_within_stage = Instant::now();
            let save = || {
                tries += 1;
                if fails { refusal() } else { Ok(()) }
            };
            saver.save_if_due(false, save, &mut |_| notes += 1);
        }
        assert_eq!((tries, notes), (4, 2));
        let mut outcomes = [refusal(), refusal(), Ok(())].into_iter();
        assert!(Saver::insist(|| outcomes.next().unwrap()).is_ok());
    }
}
