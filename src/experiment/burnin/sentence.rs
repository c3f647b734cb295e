//! The verdict in words: why there is no burn-in, or how much is known of the one that there is.

use super::checks::{Doubt, first_doubt};
use super::evidence::Evidence;
use super::objections::Objections;
use super::{Burnin, BurninReport, NotMixedReason, Verdict, noise};
use crate::estimate::Moments;
use crate::text::{count, counted, significant};
use std::fmt;

/// Why there is no burn-in. It displays as its cause and its remedy.
pub struct Failure {
    pub reason: Option<NotMixedReason>,
    /// The evidence.
    pub cause: String,
    pub remedy: Option<String>,
}

impl Failure {
    /// There is none if the round and the long runs pass.
    pub fn new(evidence: &Evidence, objections: &Objections) -> Option<Self> {
        use NotMixedReason::*;
        let Evidence { burnin, round, .. } = *evidence;
        let Doubt { reason, cause, .. } =
            first_doubt(evidence).or_else(|| of_long_runs(evidence, objections))?;
        let remedy = match reason {
            Plateau => Some("a higher `max_steps` follows them further".into()),
            Drifting | TooFewSteps => Some("raise `max_steps`".into()),
            TooFewChains => {
                let chains = noise::chains_needed(burnin, round).max(2 * u64::from(round.chains));
                Some(format!("give `chains = {chains}` or more"))
            }
            TwoPhases | Periodic | NearlyPeriodic | Contradiction | Barrier => None,
        };
        Some(Self { reason: Some(reason), cause, remedy })
    }

    /// For a search that has passed, and found these steps enough.
    pub fn of_barrier(burnin: &Burnin, steps: u32) -> Option<Self> {
        let barrier = burnin.chain.family.barrier()?;
        let cause = format!(
            "{} may not reach every state that {barrier} allows; among those that they do reach, {} steps are enough",
            burnin.chain.moves_in_words(),
            count(steps)
        );
        let remedy = match burnin.chain.sparse() {
            Some(_) => "`sample()` with `steps` draws from those",
            None => "`sample()` draws from them all",
        };
        Some(Self { reason: Some(NotMixedReason::Barrier), cause, remedy: Some(remedy.into()) })
    }

    pub fn outdated() -> Self {
        let cause = "an earlier release made this search, so its verdict must be found anew".into();
        Self { reason: None, cause, remedy: Some("search again with another `out`".into()) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.cause)?;
        self.remedy.iter().try_for_each(|remedy| write!(formatter, "; {remedy}"))
    }
}

fn of_long_runs(evidence: &Evidence, objections: &Objections) -> Option<Doubt> {
    if evidence.round.basis.is_proof() {
        return None;
    }
    let names = &evidence.columns.names;
    let settled = |column| significant(Moments::of(&evidence.end_values(column)).mean, 4);
    let round_steps = count(evidence.round.steps());
    if let Some(plateau) = &objections.plateau {
        let cause = format!(
            "the starts rest on a plateau; the mean of {} is {} after {round_steps} steps, but {} in runs of {}",
            names[plateau.column],
            settled(plateau.column),
            significant(plateau.mean, 4),
            count(plateau.steps)
        );
        return Some(Doubt::new(NotMixedReason::Plateau, cause));
    }
    let group = objections.most_telling()?;
    let (column, mean) = group.apart?;
    let origin =
        group.probe.as_ref().map_or("one of the starts".into(), |name| format!("the probe {name:?}"));
    let finding = format!(
        "after {} steps a chain from {origin} has {} near {}, where the starts settle on {}",
        count(group.steps),
        names[column],
        significant(mean, 4),
        settled(column)
    );
    let (reason, cause) = if group.is_approaching {
        (NotMixedReason::Drifting, format!("still drifting; {finding}"))
    } else if objections.outlast_budget(evidence.burnin) {
        let budget = count(evidence.burnin.max_steps);
        (
            NotMixedReason::TwoPhases,
            format!("the model has two phases; {finding}, and too few join them to mix in {budget} steps"),
        )
    } else {
        (
            NotMixedReason::TooFewSteps,
            format!("the steps are too few to tell a slow chain from a second phase; {finding}"),
        )
    };
    Some(Doubt::new(reason, cause))
}

/// The answer, as a sentence.
impl fmt::Display for BurninReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernel = self.request.chain.kernel();
        let Some(burnin) = self.burnin else {
            let verdict = if self.verdict == Verdict::Unknown { "unknown" } else { "not mixed" };
            return write!(formatter, "{verdict} under {kernel}: {}", self.evidence.as_deref().unwrap_or(""));
        };
        let distance = self.distance.filter(|&distance| distance > self.request.eps);
        let distance = distance.map_or(self.request.eps.to_string(), |distance| significant(distance, 2));
        if self.is_degenerate == Some(true) {
            write!(formatter, "degenerate, but ")?;
        }
        write!(
            formatter,
            "mixed: a burn-in of {} {kernel} steps brings the distance to {distance}",
            count(burnin)
        )?;
        if self.is_proved {
            return write!(formatter, "; that is proved for every start, with 95% confidence");
        }
        let starts: Vec<_> = self.starts.iter().map(|start| self.request.chain.start_name(start)).collect();
        let noun = if starts.len() == 1 { "start" } else { "starts" };
        write!(formatter, " from the {} {noun}; that is not proved, ", starts.join(" and "))?;
        write!(
            formatter,
            "but there is no evidence against it from long runs and {}",
            counted(self.probes.len(), "probe")
        )
    }
}
