//! The verdict in words: why there is no burn-in, or how much is known of the one that there is.

use super::evidence::{Evidence, SIGNIFICANT};
use super::objections::Objections;
use super::{Burnin, BurninReport, NotMixedReason};
use crate::estimate::Moments;
use crate::text::{count, counted, significant};
use std::fmt;

/// Why there is no burn-in. It displays as its cause and its remedy.
pub struct Failure {
    pub reason: Option<NotMixedReason>,
    /// The evidence.
    pub cause: String,
    remedy: Option<String>,
}

impl Failure {
    pub fn new(burnin: &Burnin, evidence: &Evidence, objections: &Objections) -> Self {
        use NotMixedReason::*;
        let (reason, cause) =
            against_long_runs(evidence, objections).unwrap_or_else(|| against_round(burnin, evidence));
        let remedy = match reason {
            Plateau => Some("a higher `max_steps` follows them further".into()),
            Drifting | TooFewSteps => Some("raise `max_steps`".into()),
            TooFewChains => {
                let chains = evidence.chains_needed().max(2 * u64::from(burnin.search.round.chains));
                Some(format!("give `chains = {chains}` or more"))
            }
            TwoPhases | Periodic | NearlyPeriodic | Contradiction => None,
        };
        Self { reason: Some(reason), cause, remedy }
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

fn against_long_runs(evidence: &Evidence, objections: &Objections) -> Option<(NotMixedReason, String)> {
    let names = &evidence.columns.names;
    let settled = |column| significant(Moments::of(&evidence.pooled(evidence.last(), column)).mean, 4);
    let round_steps = count(evidence.times[evidence.last()]);
    if let Some(plateau) = &objections.plateau {
        let words = format!(
            "the starts rest on a plateau; the mean of {} is {} after {round_steps} steps, but {} in runs of {}",
            names[plateau.column],
            settled(plateau.column),
            significant(plateau.mean, 4),
            count(plateau.steps)
        );
        return Some((NotMixedReason::Plateau, words));
    }
    let group = objections.apart().find(|group| !group.is_approaching).or(objections.apart().next())?;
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
    Some(if group.is_approaching {
        (NotMixedReason::Drifting, format!("still drifting; {finding}"))
    } else {
        (NotMixedReason::TwoPhases, format!("the model has two phases; {finding}"))
    })
}

fn against_round(burnin: &Burnin, evidence: &Evidence) -> (NotMixedReason, String) {
    use NotMixedReason::*;
    let eps = crate::text::brief(burnin.eps);
    let steps = count(burnin.search.round.steps);
    let too_few_chains =
        || format!("too few chains: {} cannot resolve a distance of {eps}", burnin.search.round.chains);
    if burnin.chain.family.is_periodic() {
        (Periodic, "the chain is periodic, as every step flips something; use `kernel = lazy`".into())
    } else if evidence.answer().is_some() {
        (TooFewChains, too_few_chains())
    } else if let Some(gap) = evidence.parity_gap() {
        (
            NearlyPeriodic,
            format!(
                "the chain is nearly periodic; after {steps} steps, one more step still moves its law by {gap:.2}; use `kernel = lazy`"
            ),
        )
    } else if evidence.has_two_phases() {
        (
            TwoPhases,
            format!(
                "the model has two phases; after {steps} steps the starts have settled apart, and {}",
                endings(burnin, evidence)
            ),
        )
    } else if let Some(settled) = burnin.search.false_settling {
        (
            Plateau,
            format!(
                "the starts reach a plateau after {} steps, and are still leaving it after {steps}, when {}",
                count(settled),
                endings(burnin, evidence)
            ),
        )
    } else if evidence.is_drifting() {
        (Drifting, format!("still drifting after {steps} steps, when {}", endings(burnin, evidence)))
    } else if let Some(share) = evidence.stalled_pairs() {
        (
            TwoPhases,
            format!(
                "the model has two phases or more; {:.0}% of the coupled pairs have stopped meeting, and are still apart after {steps} steps",
                100.0 * share
            ),
        )
    } else if let Some((settled, (column, correlation))) = evidence.settling_time().zip(evidence.memory()) {
        (
            Plateau,
            format!(
                "the starts reach a plateau after {} steps, but the chains do not forget where they stand on it; {} keeps a correlation of {correlation:.2} over the second half of {steps} steps",
                count(settled),
                evidence.columns.names[column]
            ),
        )
    } else if let Some(time) = evidence.contradiction() {
        (
            Contradiction,
            format!(
                "the evidence contradicts itself; after {} steps the coupled pairs have met, but the statistics show that the chain has not mixed",
                count(evidence.times[time])
            ),
        )
    } else if evidence.resolves() {
        (TooFewSteps, format!("{steps} steps are too few to show a distance of {eps}"))
    } else {
        (TooFewChains, too_few_chains())
    }
}

/// The last means of the first column that the starts disagree on, or else of the first column.
fn endings(burnin: &Burnin, evidence: &Evidence) -> String {
    let ends = |column| evidence.starts().map(move |start| evidence.moments(start, evidence.last(), column));
    let is_disputed = |&column: &usize| {
        ends(column).any(|first| {
            ends(column).any(|second| first.mean - second.mean > SIGNIFICANT * first.se.hypot(second.se))
        })
    };
    let column = (0..evidence.columns.len()).find(is_disputed).unwrap_or(0);
    let endings: Vec<_> = ends(column)
        .zip(&burnin.starts)
        .map(|(end, start)| {
            format!("{} from the {} start", significant(end.mean, 4), burnin.chain.start_name(start))
        })
        .collect();
    format!("the mean of {} is {}", evidence.columns.names[column], endings.join(", "))
}

/// The answer, as a sentence.
impl fmt::Display for BurninReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernel = self.request.chain.kernel();
        let Some(burnin) = self.burnin else {
            let verdict = if self.request.is_outdated() { "unknown" } else { "not mixed" };
            return write!(formatter, "{verdict} under {kernel}: {}", self.evidence.as_deref().unwrap_or(""));
        };
        let distance = self.distance.filter(|&distance| distance > self.request.eps);
        let distance = distance.map_or(self.request.eps.to_string(), |distance| significant(distance, 2));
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
