//! The answer of a search for the burn-in.

use super::checks::the_pairs_and_the_starts_agree;
use super::evidence::{Evidence, SIGNIFICANT};
use super::objections::{Group, Objections, ProbeTraces};
use super::sentence::Failure;
use super::{Burnin, answer, noise};
use crate::chain::Start;
use crate::estimate::{Moments, correlation, is_far_outside};
use serde::{Deserialize, Serialize};

/// Draws this far apart are thinned enough: no statistic's autocorrelation exceeds it.
const THINNED_CORRELATION: f64 = 0.1;

/// What a number of steps rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// The least and the greatest state have met. That bounds the distance from every start.
    Monotone,
    /// A bounding chain has closed: no site still depends on the start. That bounds the distance too.
    Bounding,
    /// Each start has met a copy that ran ahead, and the starts agree.
    Lagged,
    /// The starts agree in their statistics and their sites, and have forgotten both. Nothing bounds the distance of the whole state.
    Statistics,
    /// On a large network: the means of a few chains, and their measured decay. The statistics are taken to be normal.
    Means,
    /// The draws are exact, and need no burn-in. Only a sample has this basis.
    Perfect,
}

impl Basis {
    /// Whether its pairs bound the distance from every start.
    pub(crate) fn is_proof(self) -> bool {
        matches!(self, Self::Monotone | Self::Bounding)
    }
}

/// Whether a chain was found to mix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Verdict {
    /// It was.
    #[serde(rename = "mixed")]
    Mixed,
    /// It was not.
    #[serde(rename = "not mixed")]
    NotMixed,
    /// Nothing shows either: a curve ended too soon, the chain may not reach every state, or an earlier release made the search.
    #[serde(rename = "unknown")]
    Unknown,
}

/// Why there is no burn-in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum NotMixedReason {
    /// Chains keep apart, and cross so seldom that mixing takes longer than the budget.
    #[serde(rename = "two phases")]
    TwoPhases,
    /// The statistics are still moving.
    #[serde(rename = "still drifting")]
    Drifting,
    /// Nothing speaks against mixing, but the budget ended before it was shown.
    #[serde(rename = "too few steps")]
    TooFewSteps,
    /// The ensemble's noise is as large as ε.
    #[serde(rename = "too few chains")]
    TooFewChains,
    /// Every step toggles an edge.
    #[serde(rename = "periodic")]
    Periodic,
    /// Nearly every step does, so the chain long remembers the parity of its edges.
    #[serde(rename = "nearly periodic")]
    NearlyPeriodic,
    /// The starts seem to settle, but long runs go on to another law.
    #[serde(rename = "plateau")]
    Plateau,
    /// The coupled pairs and the statistics disagree.
    #[serde(rename = "contradiction")]
    Contradiction,
    /// The chains settle, but their moves may not reach every state that the model allows.
    #[serde(rename = "barrier")]
    Barrier,
}

/// The answer to a [`Burnin`]. It displays as the verdict's sentence.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BurninReport {
    #[serde(skip)]
    pub(crate) request: Burnin,
    #[serde(skip)]
    pub(crate) traces: Option<ProbeTraces>,
    /// Whether a burn-in was found.
    pub verdict: Verdict,
    /// The steps after which the worst of the starts is within `distance`.
    pub burnin: Option<u32>,
    /// The same for each edge that may move, under a constraint that keeps their number.
    pub burnin_per_edge: Option<f64>,
    /// ε, or more if the burn-in is so long that rounding takes up over half of that.
    pub distance: Option<f64>,
    /// The starts that it is for.
    pub starts: Vec<Start>,
    /// Whether it is proved, with 95% confidence, and then for every start.
    pub is_proved: bool,
    /// What the answer rests on.
    pub basis: Basis,
    /// Why there is no burn-in.
    pub reason: Option<NotMixedReason>,
    /// What shows that, and what may help, in words.
    pub evidence: Option<String>,
    /// The first of those alone, for a study whose user cannot steer its search.
    #[serde(skip)]
    pub(crate) cause: Option<String>,
    /// When the statistics from the starts first stopped changing. It is no burn-in: the chain may
    /// only have settled within one phase.
    pub settles: Option<u32>,
    /// The probes. There are none if the starts alone showed that the chain does not mix.
    pub probes: Vec<ProbeResult>,
    /// Whether the observed state lies far outside what the chains from every start end with.
    pub is_degenerate: Option<bool>,
    /// The steps between draws of one chain that leave no autocorrelation above 0.1, if any lag did.
    pub thinning: Option<u32>,
    /// The steps of the last round.
    pub steps: u32,
    /// The chains from each start in the last round.
    pub chains_used: u32,
    /// The fewest chains that can resolve ε on this basis.
    pub chains_needed: u64,
    /// The distance at each time.
    pub curve: Vec<BurninPoint>,
    /// An estimate below this may be noise alone.
    pub noise: f64,
    /// Each of the model's statistics from each start.
    pub statistics: Vec<Track>,
    /// The same for the distance from the observed or the empty state, and for the log weight.
    pub diagnostics: Vec<Track>,
}

/// What became of the chains from one probe.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProbeResult {
    /// The state that they started from.
    pub start: String,
    /// Whether all of them ended among the chains from the starts.
    pub joined: bool,
    /// How long they ran.
    pub steps: u32,
}

/// The distance to stationarity of the worst start, at one time.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct BurninPoint {
    /// The number of steps.
    pub t: u32,
    /// A lower bound, at all times at once with 95% confidence.
    pub tv_lo: f64,
    /// What the coupled pairs give, if there are any. On the monotone and bounding bases it is an upper bound. On
    /// the lagged one it is an estimate, and 1 where the search found evidence against it.
    pub tv_hi: Option<f64>,
    /// The estimated distance between the worst start and all starts at the end, by the statistics and by learned witnesses.
    pub tv_statistics: f64,
}

/// One statistic from one start, over time.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Track {
    /// The statistic's name in ergm.
    pub name: String,
    /// The start.
    pub start: Start,
    /// The statistic's value in the observed graph.
    pub observed: Option<f64>,
    /// At each time.
    pub curve: Vec<TrackPoint>,
}

/// One statistic from one start, at one time.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct TrackPoint {
    /// The number of steps.
    pub t: u32,
    /// Over the chains.
    #[serde(flatten)]
    pub moments: Moments,
    /// The mean, less that of all starts at the end.
    pub bias: f64,
}

impl Track {
    fn new(evidence: &Evidence, start: usize, column: usize, observed: Option<&[f64]>) -> Self {
        let request = evidence.burnin;
        let ends = evidence.starts().map(|start| evidence.moments(start, evidence.last(), column).mean);
        let end = ends.sum::<f64>() / request.starts.len() as f64;
        let point = |(time, &t): (usize, &u32)| {
            let moments = evidence.moments(start, time, column);
            TrackPoint { t, moments, bias: moments.mean - end }
        };
        Self {
            name: evidence.columns.names[column].clone(),
            start: request.starts[start].clone(),
            observed: observed.and_then(|observed| observed.get(column).copied()),
            curve: evidence.round.times.iter().enumerate().map(point).collect(),
        }
    }

    /// The last time's point.
    pub(crate) fn end(&self) -> &TrackPoint {
        &self.curve[self.curve.len() - 1]
    }
}

impl BurninReport {
    pub(super) fn new(evidence: &Evidence, objections: &Objections) -> Self {
        let Evidence { burnin: request, round, .. } = *evidence;
        let (verdict, failure) = match Failure::new(evidence, objections) {
            _ if request.is_outdated() => (Verdict::Unknown, Some(Failure::outdated())),
            None => match Failure::of_barrier(request, answer::burnin(evidence).unwrap_or(round.steps())) {
                None => (Verdict::Mixed, None),
                failure => (Verdict::Unknown, failure),
            },
            failure => (Verdict::NotMixed, failure),
        };
        let burnin = if verdict == Verdict::Mixed { answer::burnin(evidence) } else { None };
        // Lagged copies that have met may share a well, so their curve stands only if nothing speaks against it.
        let upper_stands = match verdict {
            Verdict::NotMixed if !round.basis.is_proof() => false,
            _ if request.chain.family.barrier().is_some() => false,
            Verdict::Unknown if !evidence.starts_agree() && !round.basis.is_proof() => false,
            _ => the_pairs_and_the_starts_agree(evidence).is_none(),
        };
        let upper = &evidence.pairs.distances;
        let lower = evidence.lower_bounds(if round.basis.is_proof() { upper[evidence.last()] } else { 1.0 });
        let point = |(time, &t): (usize, &u32)| BurninPoint {
            t,
            tv_lo: lower[time],
            tv_hi: upper.get(time).map(|&upper| if upper_stands { upper } else { 1.0 }),
            tv_statistics: evidence.to_end(time).estimate,
        };
        let observed = request.chain.observed_statistics();
        let track = |(start, column)| Track::new(evidence, start, column, observed.as_deref());
        let mut statistics: Vec<_> = evidence.series().map(track).collect();
        let diagnostics = statistics.split_off(evidence.columns.of_model * request.starts.len());
        let probe = |group: &Group| {
            Some(ProbeResult {
                start: group.probe.clone()?,
                joined: group.apart.is_none(),
                steps: group.steps,
            })
        };
        Self {
            request: request.clone(),
            traces: objections.traces(evidence),
            verdict,
            burnin,
            burnin_per_edge: burnin.and_then(|burnin| request.per_edge(burnin)),
            distance: burnin.map(|burnin| request.claimed_distance(burnin)),
            starts: request.starts.clone(),
            is_proved: burnin.is_some() && round.basis.is_proof(),
            basis: round.basis,
            reason: failure.as_ref().and_then(|failure| failure.reason),
            evidence: failure.as_ref().map(Failure::to_string),
            cause: failure.map(|failure| failure.cause),
            settles: request
                .search
                .false_settling
                .or_else(|| evidence.settling_time())
                .or_else(|| evidence.own_settling_time()),
            probes: objections.groups.iter().filter_map(probe).collect(),
            is_degenerate: observed.as_deref().map(|observed| is_degenerate(evidence, observed)),
            thinning: burnin.and_then(|burnin| thinning(evidence, objections, burnin)),
            steps: round.steps(),
            chains_used: round.chains,
            chains_needed: noise::chains_needed(request, round),
            curve: evidence.round.times.iter().enumerate().map(point).collect(),
            noise: SIGNIFICANT * evidence.standard_error(round.chains),
            statistics,
            diagnostics,
        }
    }
}

fn is_degenerate(evidence: &Evidence, observed: &[f64]) -> bool {
    let is_far_from = |start| {
        observed[..evidence.burnin.chain.fitted_statistics()]
            .iter()
            .enumerate()
            .any(|(column, &value)| is_far_outside(value, &evidence.values(start, evidence.last(), column)))
    };
    evidence.starts().all(is_far_from)
}

/// The shortest lag from which on every statistic is decorrelated: between the later times of the round, or else
/// within the long runs.
fn thinning(evidence: &Evidence, objections: &Objections, burnin: u32) -> Option<u32> {
    let times = &evidence.round.times;
    let later = times.partition_point(|&t| t < burnin / 2).max(1)..times.len();
    let mut lags = Vec::new();
    // Where the ones are fixed, the model's own statistics may say nothing of where they lie.
    let chain = &evidence.burnin.chain;
    let has_fixed_ones = chain.family.fixed_ones().is_some() || chain.sparse().is_some();
    let columns = if has_fixed_ones { evidence.columns.len() } else { evidence.columns.of_model };
    for column in 0..columns {
        let values: Vec<_> = later
            .clone()
            .map(|time| (times[time], evidence.pooled(evidence.starts(), time, column)))
            .collect();
        for (place, (t, after)) in values.iter().enumerate() {
            lags.extend(
                values[..place]
                    .iter()
                    .map(|(earlier, before)| (t - earlier, correlation(before, after).abs())),
            );
        }
    }
    // Far lags are many, so one of them must pass the limit by more than its noise to count.
    let noise = 2.0 / (f64::from(evidence.round.chains) * evidence.starts().len() as f64).sqrt();
    let longest_above = |limit: f64, reach: u32| {
        lags.iter()
            .filter(|&&(lag, correlation)| correlation > limit && lag <= reach)
            .map(|&(lag, _)| lag)
            .max()
    };
    let reach = longest_above(THINNED_CORRELATION + noise, u32::MAX).map_or(0, |lag| lag.saturating_mul(2));
    let correlated = longest_above(THINNED_CORRELATION, reach).unwrap_or(0);
    let in_round = lags.iter().map(|&(lag, _)| lag).filter(|&lag| lag > correlated).min();
    in_round.or_else(|| objections.decorrelating_lag(columns, THINNED_CORRELATION))
}
