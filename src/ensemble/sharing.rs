//! When a GPU joins the CPU under `auto`, and how many chains it gets. The CPU is the host, and the GPU
//! a guest that must show its speed on each ensemble in a short trial, whose chains are thrown away.

use std::collections::HashMap;
use std::time::Duration;

/// Opening a device and compiling a shader take about a second, so a shorter job cannot repay them.
const WORTH_OPENING: f64 = 1.5;
/// After that, an ensemble must be expected to last this many trials.
const WORTH_A_TRIAL: f64 = 3.0;
/// It must last this many times as long as all trials that the guest has lost.
const WORTH_ANOTHER_LOSS: f64 = 10.0;
/// A guest with less than this share of the host's speed gets nothing. It would gain little, and an
/// integrated one takes power and memory from the host.
const LEAST_SPEED: f64 = 0.3;

/// How fast a guest is on one ensemble.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// The chains that it ran at once.
    pub chains: u32,
    /// The steps a second of each. Fewer chains are no slower, but need not be faster.
    pub steps_per_second: f64,
}

impl Trial {
    pub fn speed(&self) -> f64 {
        f64::from(self.chains) * self.steps_per_second
    }
}

/// What a guest should do next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Offer {
    Wait,
    Trial,
    /// Go on with a batch that waits, or else take up to this many new chains.
    Chains(u32),
}

/// What is known of the speeds. Ensembles go by their places, and speeds are steps a second over all chains.
#[derive(Default)]
pub struct Sharing {
    host_speeds: HashMap<usize, f64>,
    /// None for a trial that was lost.
    trials: HashMap<usize, Option<Trial>>,
    /// The seconds of the latest trial, and of all that were lost.
    trial_seconds: Option<f64>,
    lost_seconds: f64,
}

impl Sharing {
    /// Turns to another list of ensembles.
    pub fn forget_speeds(&mut self) {
        self.host_speeds.clear();
        self.trials.clear();
    }

    pub fn record_host(&mut self, ensemble: usize, steps: u64, elapsed: Duration) {
        /// A shorter slice is mostly its set-up.
        const TELLING: Duration = Duration::from_millis(30);
        if elapsed >= TELLING {
            self.host_speeds.insert(ensemble, steps as f64 / elapsed.as_secs_f64());
        }
    }

    /// Returns the guest's speed over the host's, if it is worth using.
    pub fn record_trial(&mut self, ensemble: usize, trial: Option<Trial>, elapsed: Duration) -> Option<f64> {
        let ratio = trial.zip(self.host_speeds.get(&ensemble)).map(|(trial, host)| trial.speed() / host);
        let ratio = ratio.filter(|&ratio| ratio >= LEAST_SPEED);
        self.trial_seconds = Some(elapsed.as_secs_f64());
        match ratio {
            Some(_) => drop(self.trials.insert(ensemble, trial)),
            None => self.record_loss(ensemble, elapsed),
        }
        ratio
    }

    /// Keeps the guest from an ensemble on which it has spent some time in vain.
    pub fn record_loss(&mut self, ensemble: usize, elapsed: Duration) {
        self.trials.insert(ensemble, None);
        self.lost_seconds += elapsed.as_secs_f64();
    }

    /// The offer for an ensemble with this many chains yet to start, each of `steps` steps.
    pub fn offer(&self, ensemble: usize, chains: u32, steps: u32) -> Offer {
        let Some(host_speed) = self.host_speeds.get(&ensemble) else { return Offer::Wait };
        let host_seconds = f64::from(chains) * f64::from(steps) / host_speed;
        match self.trials.get(&ensemble) {
            None => {
                let least = self.trial_seconds.map_or(WORTH_OPENING, |seconds| WORTH_A_TRIAL * seconds);
                if host_seconds >= least.max(WORTH_ANOTHER_LOSS * self.lost_seconds) {
                    Offer::Trial
                } else {
                    Offer::Wait
                }
            }
            Some(None) => Offer::Wait,
            Some(Some(trial)) => {
                // However few chains the guest takes, each needs this long. The host keeps what it can do meanwhile.
                let guest_seconds = f64::from(steps) / trial.steps_per_second;
                let for_host = (guest_seconds / host_seconds * f64::from(chains)).ceil() as u32;
                Offer::Chains(chains.saturating_sub(for_host).min(trial.chains))
            }
        }
    }

    /// Whether a guest has had a batch for longer than the host would have needed to finish it.
    pub fn is_overdue(&self, ensemble: usize, steps_left: u64, elapsed: Duration) -> bool {
        self.host_speeds.get(&ensemble).is_some_and(|speed| elapsed.as_secs_f64() > steps_left as f64 / speed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    /// The host takes a second for 1,000 chains of 1,000 steps, on each of two ensembles.
    fn after_trial(chains: u32, steps_per_second: f64) -> Sharing {
        let mut sharing = Sharing::default();
        (0..2).for_each(|ensemble| sharing.record_host(ensemble, 1_000_000, SECOND));
        assert_eq!([1000, 2000].map(|chains| sharing.offer(0, chains, 1000)), [Offer::Wait, Offer::Trial]);
        sharing.record_trial(0, Some(Trial { chains, steps_per_second }), SECOND);
        sharing
    }

    #[test]
    fn a_fast_guest_takes_what_lets_both_end_together() {
        let sharing = after_trial(50_000, 2000.0);
        let offers = [1_000_000, 16_000, 400].map(|chains| sharing.offer(0, chains, 1000));
        assert_eq!(offers, [50_000, 15_500, 0].map(Offer::Chains));
    }

    #[test]
    fn a_slow_guest_gets_nothing_and_is_tried_again_only_on_a_far_longer_job() {
        let sharing = after_trial(50_000, 2.0);
        assert_eq!(sharing.offer(0, 1_000_000, 1000), Offer::Wait);
        assert_eq!([9000, 11_000].map(|chains| sharing.offer(1, chains, 1000)), [Offer::Wait, Offer::Trial]);
    }
}
