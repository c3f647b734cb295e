//! How far a search has come, and what it does next.

use super::checks::{Doubt, first_doubt};
use super::evidence::Evidence;
use super::history::History;
use super::long_runs::{self, LongRuns};
use super::objections::Objections;
use super::round::Round;
use super::sites::{SiteMemory, WitnessDistances};
use super::{Basis, Burnin, NotMixedReason, answer};
use crate::chain::Snapshot;
use crate::words::Words;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A coupling that proves nothing of itself, or a bounding chain, is given up if it needs this many settling times. The
/// settling time is about the mixing time, and a burn-in should stay within four times that.
const MOST_SETTLING_TIMES: u32 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Search {
    /// The most chains from each start.
    pub chains: u32,
    /// The latest round. Its ensembles come first.
    pub round: Round,
    #[serde(default)]
    pub history: History,
    /// What the round's snapshots showed once its chains had stopped, and the time of the one in its middle.
    pub witnesses: Option<WitnessDistances>,
    pub site_memory: Option<SiteMemory>,
    pub middle: Option<u32>,
    /// The long runs since that round.
    pub long_runs: Vec<LongRuns>,
    /// The last states of the round's most unusual chains, packed. They serve as probes.
    pub outliers: Vec<Words>,
    /// When the starts seemed to have settled, if it then turned out that they had not.
    pub false_settling: Option<u32>,
    /// The best guess of the burn-in so far.
    pub provisional: Option<u32>,
    pub is_over: bool,
    /// Once it is over: the states from the last start, at each time that still has them. Draws can go on from there.
    #[serde(skip)]
    pub last_states: Vec<Arc<Snapshot>>,
    /// If an earlier release made it, how its round was observed.
    pub outdated: Option<Outdated>,
}

/// How a round of an earlier release was observed. The store knows that of each format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Outdated {
    /// Its chance of error.
    pub alpha: f64,
    /// Whether it observed nothing but the model's statistics.
    pub lacks_diagnostics: bool,
}

impl Search {
    pub(super) fn new(burnin: &Burnin, chains: u32) -> Self {
        Self { chains, round: Round::trial(burnin, chains), ..Self::default() }
    }

    /// What follows a stage of the round, or its pairs.
    pub(super) fn after_round(&self, evidence: &Evidence) -> Self {
        let Evidence { burnin, round, .. } = *evidence;
        if round.steps() < round.least_steps {
            return self.going_on(evidence, round.least_steps);
        }
        match first_doubt(evidence) {
            Some(doubt) if doubt.may_pass(evidence) => {
                // Pairs cannot go on, so they are not run again until the round is far longer.
                let has_pairs = round.is_full && round.basis != Basis::Statistics;
                self.going_on(evidence, if has_pairs { round.steps() / 5 * 8 } else { round.least_steps })
            }
            // The probes show where the other phase lies.
            Some(Doubt { reason: NotMixedReason::TwoPhases, .. })
                if evidence.settling_of_columns().is_some() =>
            {
                self.with_long_runs(evidence)
            }
            Some(_) => self.over(evidence),
            None if !round.is_full => self.with_full_round(evidence),
            None => match self.next_basis(evidence) {
                Some(basis) => Self { round: round.with_basis(burnin, basis), ..self.stopped(evidence) },
                None => self.with_long_runs(evidence),
            },
        }
    }

    /// What follows a set of long runs.
    pub(super) fn after_long_runs(&self, evidence: &Evidence, objections: &Objections) -> Self {
        let Evidence { burnin, round, .. } = *evidence;
        // Long runs can neither save a round that has failed, nor overturn a proof.
        if round.basis.is_proof() || first_doubt(evidence).is_some() {
            return self.over(evidence);
        }
        if objections.plateau.is_some() {
            let search =
                Self { false_settling: self.false_settling.or(evidence.settling_time()), ..self.clone() };
            let has_steps_left = round.steps() < burnin.max_steps;
            return if has_steps_left {
                search.going_on(evidence, round.steps().saturating_mul(4))
            } else {
                search.over(evidence)
            };
        }
        match LongRuns::next(burnin, objections) {
            Some(further) => Self { long_runs: [&self.long_runs[..], &[further]].concat(), ..self.clone() },
            None => self.over(evidence),
        }
    }

    /// The same with nothing left of its round.
    fn with_round(&self, round: Round) -> Self {
        let Self { chains, false_settling, provisional, .. } = *self;
        Self { chains, round, false_settling, provisional, ..Self::default() }
    }

    /// Its chains take another stage, and are not judged before they have some steps.
    fn going_on(&self, evidence: &Evidence, least_steps: u32) -> Self {
        let Evidence { burnin, round, .. } = *evidence;
        let least_steps = least_steps.min(burnin.max_steps);
        if !round.takes_snapshots(burnin) {
            return self.with_round(round.full_of_pairs(burnin, least_steps.max(round.steps() + 1)));
        }
        let mut search = self.with_round(Round { least_steps, ..round.clone() }.longer(burnin));
        search.history = evidence.history.clone();
        search.history.forget_early_states(search.round.steps());
        // A trial's answer is coarse, but not by this much.
        let is_refuted = |&guess: &u32| round.is_full && round.steps() / 16 > guess;
        search.false_settling =
            self.false_settling.or(self.provisional.filter(is_refuted).map(|guess| guess.div_ceil(2)));
        search
    }

    fn with_full_round(&self, trial: &Evidence) -> Self {
        let Evidence { burnin, round, .. } = *trial;
        let (round, provisional) = if round.basis == Basis::Monotone {
            let met = trial.pairs.meeting_time().unwrap_or(round.steps());
            (round.full_of_pairs(burnin, met.saturating_add(met / 2)), met)
        } else {
            let settles = trial.settling_time().unwrap_or(round.steps());
            let last = trial.history.snapshots.last().into_iter().flatten();
            let state_words = last.map(|snapshot| snapshot.words() / snapshot.len()).max().unwrap_or(1);
            (round.full(burnin, settles, state_words), settles.saturating_mul(2))
        };
        Self { provisional: Some(provisional), ..self.with_round(round) }
    }

    /// Once a full round has passed, pairs may give its answer a stronger basis. Those that are too slow give way to the next.
    fn next_basis(&self, evidence: &Evidence) -> Option<Basis> {
        let simulator = &evidence.burnin.chain.simulator;
        let are_too_slow = || {
            let times = evidence.pairs.meeting_time().zip(evidence.settling_time());
            times.is_none_or(|(met, settles)| met > settles.saturating_mul(MOST_SETTLING_TIMES))
        };
        let has_tried_pairs = self.witnesses.is_some();
        match self.round.basis {
            Basis::Statistics if has_tried_pairs => None,
            Basis::Statistics if simulator.enclosing_pair().is_some() => Some(Basis::Bounding),
            Basis::Statistics if simulator.can_meet() => Some(Basis::Lagged),
            Basis::Bounding if are_too_slow() => Some(Basis::Lagged),
            Basis::Lagged if are_too_slow() => Some(Basis::Statistics),
            _ => None,
        }
    }

    /// The same with what the snapshots show, so that they need not be read again.
    fn stopped(&self, evidence: &Evidence) -> Self {
        Self {
            witnesses: Some(evidence.witnesses().clone()),
            site_memory: evidence.site_memory(),
            middle: Some(self.round.times[evidence.middle()]),
            ..self.clone()
        }
    }

    fn with_long_runs(&self, evidence: &Evidence) -> Self {
        let outliers = long_runs::outliers(evidence);
        Self {
            long_runs: LongRuns::first(evidence.burnin, &outliers),
            outliers,
            provisional: answer::burnin(evidence),
            ..self.stopped(evidence)
        }
    }

    fn over(&self, evidence: &Evidence) -> Self {
        let mut search = Self { is_over: true, ..self.stopped(evidence) };
        search.history.snapshots.clear();
        if evidence.burnin.is_for_draws {
            let last_start = evidence.starts().end - 1;
            search.last_states =
                evidence.history.snapshots.iter().map(|stage| Arc::clone(&stage[last_start])).collect();
        }
        search
    }
}
