//! When a GPU joins the CPU under `auto`, and how many chains it gets. The CPU is the host, and the GPU
//! a guest that must show its speed on the ensembles in a short trial, whose chains are thrown away.

use super::scheduler::Waiting;
use std::collections::HashMap;
use std::time::Duration;

/// Opening a device and compiling a shader take about a second, so a shorter job cannot repay them.
const WORTH_OPENING: f64 = 1.5;
/// After that, the work must be expected to last this many trials.
const WORTH_A_TRIAL: f64 = 3.0;
/// It must last this many times as long as all trials that the guest has lost.
const WORTH_ANOTHER_LOSS: f64 = 10.0;
/// A guest with less than this share of the host's speed gets nothing. It would gain little, and an
/// integrated one takes power and memory from the host.
const LEAST_SPEED: f64 = 0.3;

/// How fast a guest is on some ensembles that it runs together.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The chains that it ran at once, as `unstarted`.
    pub flight: Vec<Waiting>,
    /// How long those would take to their ends. Fewer chains are no slower, but need not be faster.
    pub seconds: f64,
}

/// How a guest has fared with its present batches.
#[derive(Clone, Copy)]
pub struct Pace {
    pub steps_done: u64,
    pub elapsed: Duration,
    /// How long the host has had nothing else to do.
    pub awaited: Duration,
}

/// What a guest should do next.
#[derive(Clone, Debug, PartialEq)]
pub enum Offer {
    Trial(Vec<Waiting>),
    /// To take some of these. With none, it waits.
    Chains(Vec<Waiting>),
}

/// What a trial has shown for one ensemble.
#[derive(Clone, Copy)]
enum Finding {
    Lost,
    Won { chains: u32, seconds: f64 },
}

/// What is known of the speeds. Ensembles go by their places, and speeds are steps a second over all chains.
#[derive(Default)]
pub struct Sharing {
    host_speeds: HashMap<usize, f64>,
    findings: HashMap<usize, Finding>,
    /// The seconds of the latest trial, and of all that were lost.
    trial_seconds: Option<f64>,
    lost_seconds: f64,
}

impl Sharing {
    /// Turns to another list of ensembles.
    pub fn forget_speeds(&mut self) {
        self.host_speeds.clear();
        self.findings.clear();
    }

    pub fn record_host(&mut self, ensemble: usize, steps: u64, elapsed: Duration) {
        /// A shorter slice is mostly its set-up.
        const TELLING: Duration = Duration::from_millis(30);
        if elapsed >= TELLING {
            self.host_speeds.insert(ensemble, steps as f64 / elapsed.as_secs_f64());
        }
    }

    /// How long the host would need for some steps of each of some ensembles. One that it has not run yet
    /// is taken to be as fast as the fastest.
    fn host_seconds(&self, work: impl IntoIterator<Item = (usize, f64)>) -> Option<f64> {
        let fastest = self.host_speeds.values().copied().reduce(f64::max)?;
        Some(
            work.into_iter()
                .map(|(ensemble, steps)| steps / self.host_speeds.get(&ensemble).unwrap_or(&fastest))
                .sum(),
        )
    }

    fn host_seconds_for_unstarted(&self, waiting: &[Waiting]) -> Option<f64> {
        self.host_seconds(
            waiting
                .iter()
                .map(|waiting| (waiting.ensemble, f64::from(waiting.unstarted) * f64::from(waiting.steps))),
        )
    }

    /// Returns the guest's speed over the host's, if it is worth using.
    pub fn record_trial(&mut self, trial: Trial, elapsed: Duration) -> Option<f64> {
        let Trial { flight, seconds } = trial;
        let ratio = self
            .host_seconds_for_unstarted(&flight)
            .map(|host| host / seconds)
            .filter(|&ratio| ratio >= LEAST_SPEED);
        self.trial_seconds = Some(elapsed.as_secs_f64());
        if ratio.is_some() {
            let won = |tried: &Waiting| (tried.ensemble, Finding::Won { chains: tried.unstarted, seconds });
            self.findings.extend(flight.iter().map(won));
        } else {
            self.record_loss(flight.iter().map(|tried| tried.ensemble), elapsed);
        }
        ratio
    }

    /// Keeps the guest from ensembles on which it has spent some time in vain.
    pub fn record_loss(&mut self, ensembles: impl IntoIterator<Item = usize>, elapsed: Duration) {
        self.findings.extend(ensembles.into_iter().map(|ensemble| (ensemble, Finding::Lost)));
        self.lost_seconds += elapsed.as_secs_f64();
    }

    pub fn offer(&self, waiting: &[Waiting]) -> Offer {
        let shares = self.shares(waiting);
        let mut untried = waiting.to_vec();
        untried.retain(|waiting| waiting.unstarted > 0 && !self.findings.contains_key(&waiting.ensemble));
        let least = self.trial_seconds.map_or(WORTH_OPENING, |seconds| WORTH_A_TRIAL * seconds);
        let is_worth_trying = |seconds| seconds >= least.max(WORTH_ANOTHER_LOSS * self.lost_seconds);
        if shares.is_empty() && self.host_seconds_for_unstarted(&untried).is_some_and(is_worth_trying) {
            Offer::Trial(untried)
        } else {
            Offer::Chains(shares)
        }
    }

    /// The guest's chains of the ensembles on which it has won. However few it takes, they need as long as in
    /// its trial. The host keeps what it can do meanwhile.
    fn shares(&self, waiting: &[Waiting]) -> Vec<Waiting> {
        let won = |&waiting: &Waiting| match self.findings.get(&waiting.ensemble)? {
            &Finding::Won { chains, seconds } => Some((waiting, (chains, seconds))),
            Finding::Lost => None,
        };
        let (mut shares, trials): (Vec<_>, Vec<_>) = waiting.iter().filter_map(won).unzip();
        let host_seconds = self.host_seconds_for_unstarted(&shares).unwrap_or(0.0);
        for (share, (chains, seconds)) in shares.iter_mut().zip(trials) {
            let for_host = (seconds / host_seconds * f64::from(share.unstarted)).ceil() as u32;
            share.unstarted = share.unstarted.saturating_sub(for_host).min(chains);
        }
        shares.retain(|share| share.chains() > 0);
        shares
    }

    /// Whether the host should redo a guest's work, which is some steps of each of some ensembles. It should if
    /// the guest will need longer for the rest than that takes, or has already kept it waiting for as long.
    pub fn is_overdue(&self, work: &[(usize, f64)], pace: Pace) -> bool {
        let steps: f64 = work.iter().map(|&(_, steps)| steps).sum();
        let rest = match pace.steps_done {
            0 => pace.elapsed.as_secs_f64(),
            done => pace.elapsed.as_secs_f64() * (steps / done as f64 - 1.0),
        };
        self.host_seconds(work.iter().copied())
            .is_some_and(|redoing| rest.max(pace.awaited.as_secs_f64()) > redoing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    /// The same number of chains of 1,000 steps from each of some ensembles.
    fn waiting(ensembles: impl IntoIterator<Item = usize>, unstarted: u32) -> Vec<Waiting> {
        ensembles
            .into_iter()
            .map(|ensemble| Waiting { ensemble, steps: 1000, paused: 0, unstarted })
            .collect()
    }

    /// The host takes a second for 1,000 such chains.
    fn after_host() -> Sharing {
        let mut sharing = Sharing::default();
        sharing.record_host(0, 1_000_000, SECOND);
        sharing
    }

    fn is_trial(sharing: &Sharing, waiting: Vec<Waiting>) -> bool {
        sharing.offer(&waiting) == Offer::Trial(waiting)
    }

    #[test]
    fn a_fast_guest_takes_what_lets_both_end_together() {
        let mut sharing = after_host();
        assert_eq!([1000, 2000].map(|chains| is_trial(&sharing, waiting([0], chains))), [false, true]);
        sharing.record_trial(Trial { flight: waiting([0], 50_000), seconds: 0.5 }, SECOND);
        let offers = [1_000_000, 16_000, 400].map(|chains| sharing.offer(&waiting([0], chains)));
        assert_eq!(offers, [waiting([0], 50_000), waiting([0], 15_500), Vec::new()].map(Offer::Chains));
    }

    /// Each alone would be too short for a trial, and no quicker on the guest than on the host.
    #[test]
    fn small_ensembles_are_tried_and_shared_together() {
        let mut sharing = after_host();
        assert!(is_trial(&sharing, waiting(0..8, 256)));
        sharing.record_trial(Trial { flight: waiting(0..8, 256), seconds: 0.256 }, SECOND);
        assert_eq!(sharing.offer(&waiting(0..8, 256)), Offer::Chains(waiting(0..8, 224)));
    }

    #[test]
    fn work_is_taken_back_from_a_guest_that_lags_or_stalls_but_not_from_one_that_is_nearly_done() {
        let is_overdue = |steps_done, awaited| {
            after_host()
                .is_overdue(&[(0, 2e6)], Pace { steps_done, elapsed: 5 * SECOND, awaited: awaited * SECOND })
        };
        assert!(is_overdue(0, 0) && is_overdue(1_000_000, 0) && is_overdue(1_900_000, 3));
        assert!(!is_overdue(1_900_000, 1));
    }

    #[test]
    fn a_slow_guest_gets_nothing_and_is_tried_again_only_on_a_far_longer_job() {
        let mut sharing = after_host();
        sharing.record_trial(Trial { flight: waiting([0], 50_000), seconds: 500.0 }, SECOND);
        assert_eq!(sharing.offer(&waiting([0], 1_000_000)), Offer::Chains(Vec::new()));
        assert_eq!([9000, 11_000].map(|chains| is_trial(&sharing, waiting([1], chains))), [false, true]);
    }
}
