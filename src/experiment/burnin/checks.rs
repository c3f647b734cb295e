//! What a round must pass before its answer stands. The first check that fails gives the reason.

use super::evidence::{Evidence, SIGNIFICANT};
use super::memory::Memory;
use super::{Basis, NotMixedReason, noise};
use crate::estimate::{Moments, correlation};
use crate::text::{brief, count, significant};

/// Why a round has no answer yet.
pub struct Doubt {
    pub reason: NotMixedReason,
    /// The evidence, in words.
    pub cause: String,
    /// The column that the cause names, if it names one.
    pub column: Option<usize>,
}

type Check = fn(&Evidence) -> Option<Doubt>;

/// For a chain that is not monotone.
const CHECKS: [Check; 11] = [
    the_chain_is_not_periodic,
    the_parity_is_forgotten,
    chains_cross_within_the_budget,
    no_mean_drifts,
    no_statistic_remembers,
    no_site_remembers,
    the_starts_settle_early,
    the_controls_join_the_starts,
    no_pairs_have_stalled,
    the_pairs_and_the_starts_agree,
    there_are_enough_chains,
];

/// For a monotone chain. Its pairs prove an answer, and nothing less may stand in for them.
const CHECKS_OF_PROOF: [Check; 3] =
    [the_extremes_meet, the_pairs_and_the_starts_agree, there_are_enough_chains];

/// The end of a round stands in for π only if no statistic is more correlated than this with its middle,
const MOST_CORRELATION: f64 = 0.3;
/// if no site surely has more memory than this,
const MOST_MEMORY: f64 = 0.25;
/// and if the starts have settled within this share of it.
const SETTLED_SHARE: u32 = 4;
/// Before this share of the budget, chains that keep apart may only be waiting for something else to change.
const SHARE_FOR_PHASES: u32 = 64;
/// While some mean drifts, that holds up to this share.
const SHARE_WHILE_DRIFTING: u32 = 5;

pub fn first_doubt(evidence: &Evidence) -> Option<Doubt> {
    let checks = if evidence.round.basis == Basis::Monotone { &CHECKS_OF_PROOF[..] } else { &CHECKS };
    checks.iter().find_map(|check| check(evidence))
}

impl Doubt {
    pub fn new(reason: NotMixedReason, cause: impl Into<String>) -> Self {
        Self { reason, cause: cause.into(), column: None }
    }

    /// Whether more steps within the budget could lift it.
    pub fn may_pass(&self, evidence: &Evidence) -> bool {
        use NotMixedReason::{Periodic, TooFewChains, TwoPhases};
        let (steps, budget) = (evidence.round.steps(), evidence.burnin.max_steps);
        let is_too_slow = || {
            steps >= budget / SHARE_WHILE_DRIFTING
                && Memory::slowest(evidence).is_some_and(|memory| memory.outlasts_budget(evidence))
        };
        steps < budget && !matches!(self.reason, Periodic | TooFewChains | TwoPhases) && !is_too_slow()
    }

    /// A slow process is at work. That makes a plateau if the starts have seemed to settle.
    fn of_slow_process(evidence: &Evidence, otherwise: NotMixedReason, cause: String) -> Self {
        let early =
            evidence.settling_of_columns().filter(|&t| t <= evidence.round.steps() / (2 * SETTLED_SHARE));
        match evidence.burnin.search.false_settling.or(early) {
            Some(t) => Self::new(
                NotMixedReason::Plateau,
                format!("the starts reach a plateau after {} steps, but {cause}", count(t)),
            ),
            None if otherwise == NotMixedReason::Drifting => {
                Self::new(otherwise, format!("still drifting; {cause}"))
            }
            None => Self::new(otherwise, format!("{}; {cause}", too_few_steps(evidence))),
        }
    }
}

fn too_few_steps(evidence: &Evidence) -> String {
    format!(
        "{} steps are too few to show a distance of {}",
        count(evidence.round.steps()),
        brief(evidence.burnin.eps)
    )
}

fn the_chain_is_not_periodic(evidence: &Evidence) -> Option<Doubt> {
    let cause = "the chain is periodic, as every step flips something; use `kernel = lazy`";
    evidence.burnin.chain.family.is_periodic().then(|| Doubt::new(NotMixedReason::Periodic, cause))
}

/// The law at the latest time of the other parity is far from the end, while that at the latest of the same is not.
fn the_parity_is_forgotten(evidence: &Evidence) -> Option<Doubt> {
    let (times, steps) = (&evidence.round.times[..evidence.last()], evidence.round.steps());
    let latest =
        |parity: u32| Some(evidence.by_columns(times.iter().rposition(|t| (steps - t) % 2 == parity)?));
    let gap = latest(1)?;
    let is_remembered = gap > evidence.clear_distance(evidence.round.chains) && latest(0)? < gap / 2.0;
    let cause = format!(
        "the chain is nearly periodic; after {} steps, its laws at even and at odd times still differ by {gap:.2}; use `kernel = lazy`",
        count(steps)
    );
    is_remembered.then(|| Doubt::new(NotMixedReason::NearlyPeriodic, cause))
}

/// "Two phases" needs a bound on the rate of crossings that puts mixing beyond the budget.
fn chains_cross_within_the_budget(evidence: &Evidence) -> Option<Doubt> {
    if evidence.round.steps() < evidence.burnin.max_steps / SHARE_FOR_PHASES || evidence.drift().is_some() {
        return None;
    }
    let memory = Memory::slowest(evidence).filter(|memory| memory.outlasts_budget(evidence))?;
    let column = disputed_column(evidence);
    let endings = column.map(|column| format!("{}, and ", endings(evidence, column)));
    let cause = format!(
        "the model has two phases or more; {}{}, so mixing takes over {} steps",
        endings.unwrap_or_default(),
        memory.in_words(evidence),
        count(memory.least_steps as u64)
    );
    Some(Doubt { column, ..Doubt::new(NotMixedReason::TwoPhases, cause) })
}

fn no_mean_drifts(evidence: &Evidence) -> Option<Doubt> {
    let (column, origin) = evidence.drift()?;
    let [before, after] =
        [evidence.middle(), evidence.last()].map(|time| evidence.moments(origin, time, column).mean);
    let cause = format!(
        "from {}, the mean of {} goes from {} to {} in the second half of {} steps",
        evidence.burnin.origin_in_words(origin),
        evidence.columns.names[column],
        significant(before, 4),
        significant(after, 4),
        count(evidence.round.steps())
    );
    Some(Doubt { column: Some(column), ..Doubt::of_slow_process(evidence, NotMixedReason::Drifting, cause) })
}

fn no_statistic_remembers(evidence: &Evidence) -> Option<Doubt> {
    let most = MOST_CORRELATION + 2.0 / f64::from(evidence.round.chains).sqrt();
    let of_column = |column| {
        let before = evidence.pooled(evidence.starts(), evidence.middle(), column);
        (column, correlation(&before, &evidence.end_values(column)))
    };
    let (column, correlation) =
        (0..evidence.columns.len()).map(of_column).find(|&(_, correlation)| correlation > most)?;
    let cause = format!(
        "{} keeps a correlation of {correlation:.2} over the last {} steps",
        evidence.columns.names[column],
        count(evidence.lag())
    );
    Some(Doubt {
        column: Some(column),
        ..Doubt::of_slow_process(evidence, NotMixedReason::TooFewSteps, cause)
    })
}

fn no_site_remembers(evidence: &Evidence) -> Option<Doubt> {
    let Some(memory) = Memory::of_sites(evidence) else {
        return Some(Doubt::new(NotMixedReason::TooFewSteps, too_few_steps(evidence)));
    };
    let remembers = memory.crossings.least_memory(evidence.memory_alpha()) > MOST_MEMORY;
    remembers.then(|| {
        let cause = format!("the sites do not forget: {}", memory.in_words(evidence));
        Doubt::of_slow_process(evidence, NotMixedReason::TooFewSteps, cause)
    })
}

/// By the statistics, and by witnesses that are learned from the sites. A trial need only settle by its middle.
fn the_starts_settle_early(evidence: &Evidence) -> Option<Doubt> {
    // The times are rounded, hence the slack.
    let latest = if evidence.round.is_full { evidence.round.steps() / SETTLED_SHARE + 2 } else { u32::MAX };
    let is_early = |settles: Option<u32>| settles.is_some_and(|t| t <= latest);
    let has_settled = is_early(evidence.settling_of_columns()) && is_early(evidence.settling_time());
    (!has_settled).then(|| Doubt::new(NotMixedReason::TooFewSteps, too_few_steps(evidence)))
}

fn the_controls_join_the_starts(evidence: &Evidence) -> Option<Doubt> {
    let sizes = evidence.round.origin_sizes(evidence.burnin);
    (evidence.starts().end..).zip(&evidence.witnesses().of_controls).find_map(|(control, witnessed)| {
        let distance = evidence.origin_to_end(control, evidence.middle()).max(witnessed.estimate);
        (distance > evidence.clear_distance(sizes[control])).then(|| {
            let origin = evidence.burnin.origin_in_words(control);
            let cause = format!(
                "chains from {origin} still lie {distance:.2} away after {} steps",
                count(evidence.lag())
            );
            Doubt::of_slow_process(evidence, NotMixedReason::TooFewSteps, cause)
        })
    })
}

/// Such pairs may be in wells that nothing else tells apart.
fn no_pairs_have_stalled(evidence: &Evidence) -> Option<Doubt> {
    evidence.pairs.stalled(evidence.middle())?;
    let cause =
        format!("{:.0}% of the coupled pairs have stopped meeting", 100.0 * evidence.pairs.share_apart());
    Some(Doubt::of_slow_process(evidence, NotMixedReason::TooFewSteps, cause))
}

fn the_extremes_meet(evidence: &Evidence) -> Option<Doubt> {
    if evidence.pairs.meeting_time().is_some() {
        return None;
    }
    let share = 100.0 * evidence.pairs.share_apart();
    let cause = format!("{share:.0}% of the pairs from the two extreme states have not met");
    let explained = chains_cross_within_the_budget(evidence).or_else(|| no_mean_drifts(evidence));
    explained.or_else(|| Some(Doubt::of_slow_process(evidence, NotMixedReason::TooFewSteps, cause)))
}

pub fn the_pairs_and_the_starts_agree(evidence: &Evidence) -> Option<Doubt> {
    let allowed = &evidence.pairs.distances;
    let shown = evidence.lower_bounds(*allowed.last()?);
    let time = (0..allowed.len()).find(|&time| shown[time] > allowed[time])?;
    let cause = format!(
        "the evidence contradicts itself; after {} steps the coupled pairs have met, but the statistics show that the chain has not mixed",
        count(evidence.round.times[time])
    );
    Some(Doubt::new(NotMixedReason::Contradiction, cause))
}

fn there_are_enough_chains(evidence: &Evidence) -> Option<Doubt> {
    let Evidence { burnin, round, .. } = *evidence;
    let chains = if round.basis == Basis::Monotone { round.pairs } else { burnin.search.chains };
    let cause = format!("too few chains: {chains} cannot resolve a distance of {}", brief(burnin.eps));
    let are_too_few = round.is_full && u64::from(chains) < noise::chains_needed(burnin, round);
    are_too_few.then(|| Doubt::new(NotMixedReason::TooFewChains, cause))
}

fn ends(evidence: &Evidence, column: usize) -> Vec<Moments> {
    evidence.origins().map(|origin| evidence.moments(origin, evidence.last(), column)).collect()
}

/// The first column whose last means differ between two origins.
fn disputed_column(evidence: &Evidence) -> Option<usize> {
    (0..evidence.columns.len()).find(|&column| {
        let ends = ends(evidence, column);
        let exceeds = |first: &Moments, second: &Moments| {
            first.mean - second.mean > SIGNIFICANT * first.se.hypot(second.se)
        };
        ends.iter().any(|first| ends.iter().any(|second| exceeds(first, second)))
    })
}

fn endings(evidence: &Evidence, column: usize) -> String {
    let ending = |(origin, end): (usize, Moments)| {
        format!("{} from {}", significant(end.mean, 4), evidence.burnin.origin_in_words(origin))
    };
    let endings: Vec<_> = ends(evidence, column).into_iter().enumerate().map(ending).collect();
    format!("the mean of {} is {}", evidence.columns.names[column], endings.join(", "))
}
