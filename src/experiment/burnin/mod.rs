//! How many steps a graph model needs, or that it does not mix.
//!
//! The search runs in rounds. Each one simulates afresh, from every start, and its evidence either
//! settles the question or chooses the next round. Few chains find the time scale; all of them
//! then measure it.

mod evidence;
mod report;

use crate::chain::ChainIds;
pub use report::{Basis, Obstacle, Point, Report, Track, TrackPoint, Verdict};

use super::times::even;
use crate::ensemble::{Ensemble, EnsembleProgress};
use crate::error::{Result, require};
use crate::model::{Ergm, InitialState, MAX_STEPS, step_cap};
use crate::rng::ensemble_seed;
use evidence::Evidence;
use serde::{Deserialize, Serialize};

/// The evenly spaced observations of a round.
const POINTS: u32 = 64;
/// A scouting round takes at least this many chains, and more while they need under this much work.
const SCOUTS: u32 = 256;
const SCOUT_WORK: u64 = 1 << 24;
/// Lagged copies that are still apart after this many burn-ins of the statistics have failed to meet.
const PATIENCE: u32 = 12;
/// The first of two lagged copies takes twice the steps of its round.
const MAX_BUDGET: u32 = MAX_STEPS / 2;
/// The most values of statistics in one round.
const MAX_VALUES: u64 = 1 << 27;

/// A request for a burn-in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Burnin {
    /// The model and its kernel.
    pub model: Ergm,
    /// The empty graph, the complete graph, and any others.
    pub starts: Vec<InitialState>,
    /// The distance to reach: ε.
    pub tolerance: f64,
    /// The longest round.
    pub max_steps: u32,
}

/// One round of the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    /// The steps of each chain.
    pub steps: u32,
    /// The chains from each start.
    pub chains: u32,
    /// What its answer would rest on, and so which pairs it runs.
    pub basis: Basis,
    /// Whether scouts have already seen the starts agree.
    pub is_confirming: bool,
}

/// Enough chains that noise stays well below `eps`.
pub fn default_chains(eps: f64) -> u32 {
    (((3.2 / eps).powi(2) - 1e-6).ceil() as u32).max(4096)
}

/// The usual budget: [`step_cap`] of the number of dyads.
pub fn default_budget(model: &Ergm) -> u32 {
    step_cap(model.dyads()).min(MAX_BUDGET)
}

impl Burnin {
    /// Checks a request.
    pub fn new(model: Ergm, eps: f64, max_steps: u32) -> Result<Self> {
        require!(
            eps > 0.0 && eps < 0.5,
            "for a burn-in, `eps` must lie strictly between 0 and 0.5, not {eps}"
        );
        require!(
            (1..=MAX_BUDGET).contains(&max_steps),
            "`max_steps` must be from 1 to {MAX_BUDGET}, not {max_steps}"
        );
        let observed = model.network().graph().map(|_| InitialState::Observed);
        let starts = [InitialState::Empty, InitialState::Complete].into_iter().chain(observed).collect();
        Ok(Self { model, starts, tolerance: eps, max_steps })
    }

    pub(super) fn check_size(&self, chains: u32) -> Result<()> {
        let per_chain =
            (self.starts.len() * self.model.coefficients().len() * times(self.max_steps).len()) as u64;
        let most = MAX_VALUES / per_chain;
        require!(
            u64::from(chains) <= most,
            "this burn-in can take up to {most} chains, not {chains}; lower `chains` or raise `eps`"
        );
        Ok(())
    }

    pub(super) fn first_round(&self, chains: u32) -> Result<Round> {
        let basis = match self.model.kernel() {
            kernel if !kernel.can_be_coupled() => Basis::Statistics,
            _ if self.model.simulator()?.extremes().is_some() => Basis::Monotone,
            _ => Basis::Lagged,
        };
        self.scouting_round(self.model.dyads().max(8).saturating_mul(2), basis, chains)
    }

    fn scouting_round(&self, steps: u32, basis: Basis, chains: u32) -> Result<Round> {
        let steps = steps.min(self.max_steps);
        let affordable =
            SCOUT_WORK / u64::from(steps) / self.model.simulator()?.overrides.worst_step_cost().isqrt();
        Ok(Round { steps, chains: (affordable as u32).max(SCOUTS).min(chains), basis, is_confirming: false })
    }

    /// An ensemble of chains from each start, and then the pairs.
    pub(super) fn ensembles(&self, round: &Round, seed: u64) -> Result<Vec<Ensemble>> {
        let simulator = self.model.simulator()?;
        let times = times(round.steps);
        let graphs = self.starts.iter().map(|&start| simulator.initial(start)).collect::<Result<Vec<_>>>()?;
        let single = |start: &Vec<u32>| (simulator.single(vec![start.clone()], None), times.clone());
        let pair = |first: usize, second: usize, lag: u32| {
            (simulator.pair([&graphs[first], &graphs[second]], lag), times.iter().map(|t| lag + t).collect())
        };
        let pairs = match round.basis {
            Basis::Monotone => vec![pair(0, 1, 0)],
            Basis::Lagged => (0..graphs.len()).map(|start| pair(start, start, round.steps)).collect(),
            Basis::Statistics => Vec::new(),
        };
        // Index 0 is left for the samples that may follow.
        let all = (1..).zip(graphs.iter().map(single).chain(pairs));
        Ok(all
            .map(|(index, (spec, times))| {
                Ensemble::new(spec, ensemble_seed(seed, index), ChainIds::first(round.chains), times)
            })
            .collect())
    }

    /// The round that a finished one calls for, or none if the search is over.
    pub(super) fn next_round(
        &self,
        round: &Round,
        chains: u32,
        ledgers: &[EnsembleProgress],
    ) -> Result<Option<Round>> {
        let evidence = Evidence::new(self, round, ledgers)?;
        let is_full = round.chains >= chains;
        let is_longest = round.steps >= self.max_steps;
        let confirm = |steps: u32, basis| Round {
            steps: steps.max(8).min(self.max_steps),
            chains,
            basis,
            is_confirming: true,
        };
        Ok(match (evidence.answer(), evidence.agreement_time()) {
            _ if evidence.is_periodic || evidence.stays_apart() => None,
            (Some(_), _) if is_full => None,
            // Scouts see only a coarse distance, so the true time is later than theirs.
            (Some(t), _) if round.basis == Basis::Statistics => {
                Some(confirm(t.saturating_mul(5) / 2, round.basis))
            }
            (Some(t), _) => Some(confirm(t.saturating_mul(2), round.basis)),
            (None, Some(t))
                if round.basis == Basis::Lagged
                    && (is_longest || round.steps / PATIENCE >= t.max(self.model.dyads())) =>
            {
                Some(confirm(t.saturating_mul(4), Basis::Statistics))
            }
            _ if is_longest => {
                (!is_full && !evidence.is_refuted()).then(|| confirm(round.steps, round.basis))
            }
            _ if round.is_confirming => Some(confirm(round.steps.saturating_mul(3) / 2, round.basis)),
            _ => Some(self.scouting_round(round.steps.saturating_mul(2), round.basis, chains)?),
        })
    }

    pub(super) fn report(&self, round: &Round, ledgers: &[EnsembleProgress]) -> Result<Report> {
        Ok(Report::new(self, round, &Evidence::new(self, round, ledgers)?))
    }
}

/// Even times, and more at lags of 1, 2, 4 … before the last, for the autocorrelation.
fn times(steps: u32) -> Vec<u32> {
    let lags = (0..31).map(|power| 1 << power).take_while(|&lag| lag < steps / POINTS);
    let mut times: Vec<_> = even(steps, POINTS).into_iter().chain(lags.map(|lag| steps - lag)).collect();
    times.sort_unstable();
    times.dedup();
    times
}
