//! When to save.

use crate::error::Result;
use std::time::{Duration, Instant};

/// With the longest slice and the save itself, a kill then loses under a minute.
const LONGEST_UNSAVED: Duration = Duration::from_secs(40);

/// Saves grow rarer as a run goes on, and take at most a hundredth of its time if they can.
pub struct SaveTimer {
    began: Instant,
    next: Instant,
}

impl SaveTimer {
    const SHORTEST_PAUSE: Duration = Duration::from_secs(1);

    pub fn new() -> Self {
        Self { began: Instant::now(), next: Instant::now() + Self::SHORTEST_PAUSE }
    }

    pub fn save_if_due(&mut self, save: impl FnOnce() -> Result<()>) -> Result<()> {
        let clock = Instant::now();
        if clock >= self.next {
            save()?;
            let pause = (100 * clock.elapsed()).max(self.began.elapsed() / 4);
            self.next = Instant::now() + pause.clamp(Self::SHORTEST_PAUSE, LONGEST_UNSAVED);
        }
        Ok(())
    }
}
