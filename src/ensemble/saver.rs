//! Saves copies of a run's progress on a thread of its own, so that the workers never wait for the disk.

use super::EnsembleProgress;
use crate::error::Result;
use std::sync::mpsc;
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// With the longest slice and the save itself, a kill then loses under a minute.
const LONGEST_PAUSE: Duration = Duration::from_secs(40);

/// Stores the progress of a run.
pub(crate) type Save<'a> = dyn FnMut(&[EnsembleProgress]) -> Result<()> + Send + 'a;

/// Saves grow rarer as a run goes on, and take at most a hundredth of its time if they can.
pub struct Saver {
    began: Instant,
    /// None while a save is under way.
    next: Option<Instant>,
    copies: mpsc::Sender<Vec<EnsembleProgress>>,
    /// How long each save took.
    saved: mpsc::Receiver<Result<Duration>>,
}

impl Saver {
    /// Lends a saver to some work. Once this returns, no save is under way.
    pub fn during<T>(save: &mut Save, work: impl FnOnce(&mut Self) -> T) -> T {
        let (copies, to_save) = mpsc::channel::<Vec<_>>();
        let (report, saved) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                for progress in to_save {
                    let clock = Instant::now();
                    let _ = report.send(save(&progress).map(|()| clock.elapsed()));
                }
            });
            work(&mut Self {
                began: Instant::now(),
                next: Some(Instant::now() + SHORTEST_PAUSE),
                copies,
                saved,
            })
        })
    }

    /// Begins a save if one is due. The error is that of an earlier one.
    pub fn save_if_due(&mut self, progress: &[EnsembleProgress]) -> Result<()> {
        if let Ok(took) = self.saved.try_recv() {
            let pause = (100 * took?).max(self.began.elapsed() / 4);
            self.next = Some(Instant::now() + pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
        }
        if self.next.take_if(|next| *next <= Instant::now()).is_some() {
            let _ = self.copies.send(progress.to_vec());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::invalid;

    #[test]
    fn a_save_holds_nothing_up_and_its_error_arrives_later() {
        let (release, released) = mpsc::channel();
        let mut saves = 0;
        let counter = &mut saves;
        let mut save = move |_: &[EnsembleProgress]| {
            *counter += 1;
            released.recv().unwrap();
            Err(invalid!("the disk is full"))
        };
        let error = Saver::during(&mut save, |saver| {
            saver.next = Some(Instant::now());
            (0..3).for_each(|_| saver.save_if_due(&[]).unwrap());
            release.send(()).unwrap();
            std::iter::repeat_with(|| saver.save_if_due(&[])).find_map(Result::err).unwrap()
        });
        assert_eq!((saves, error.to_string().as_str()), (1, "the disk is full"));
    }
}
