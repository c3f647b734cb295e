//! The answer of a search for the burn-in.

use super::evidence::Evidence;
use super::{Burnin, Round};
use crate::estimate::Moments;
use crate::model::InitialState;
use serde::Serialize;
use std::fmt;

/// What a burn-in rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The empty and the complete graph have met. That bounds the distance from every start.
    Monotone,
    /// Each start has met a copy that ran ahead, and the starts agree.
    Lagged,
    /// The starts' statistics agree. Nothing bounds the distance of the whole graph.
    Statistics,
}

impl Basis {
    pub(crate) const ALL: [Self; 3] = [Self::Monotone, Self::Lagged, Self::Statistics];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Monotone => "monotone",
            Self::Lagged => "lagged",
            Self::Statistics => "statistics",
        }
    }
}

/// Whether a burn-in was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Verdict {
    /// It was.
    #[serde(rename = "mixed")]
    Mixed,
    /// It was not.
    #[serde(rename = "not mixed")]
    NotMixed,
}

/// Why there is no burn-in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum NotMixedReason {
    /// The starts have settled apart.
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
}

/// The answer to a [`Burnin`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BurninReport {
    /// What was asked.
    #[serde(skip)]
    pub(crate) request: Burnin,
    /// Whether a burn-in was found.
    pub verdict: Verdict,
    /// The steps after which the worst of the starts is within ε.
    pub burnin: Option<u32>,
    /// What the answer rests on.
    pub basis: Basis,
    /// Why there is no burn-in.
    pub reason: Option<NotMixedReason>,
    /// The steps between draws of one chain that leave no autocorrelation above 0.1.
    pub thinning: Option<u32>,
    /// The steps of the last round.
    pub steps: u32,
    /// The chains from each start in the last round. Fewer than were asked for can refute mixing.
    pub chains_used: u32,
    /// The fewest chains that can resolve ε on this basis.
    pub chains_needed: u64,
    /// The bracket at each time.
    pub curve: Vec<BurninPoint>,
    /// Each statistic from each start.
    pub statistics: Vec<Track>,
}

/// The distance to stationarity of the worst start, at one time.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct BurninPoint {
    /// The number of steps.
    pub t: u32,
    /// A lower bound. The bracket holds at all times at once with 95% confidence.
    pub tv_lo: f64,
    /// An upper bound, if a coupling gives one.
    pub tv_hi: Option<f64>,
    /// The estimated distance between a start's statistics and those of all starts at the end.
    pub tv_statistics: f64,
}

/// One statistic from one start, over time.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Track {
    /// The statistic's name in ergm.
    pub name: String,
    /// The start.
    pub start: InitialState,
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
    /// The last time's point.
    pub(crate) fn end(&self) -> &TrackPoint {
        &self.curve[self.curve.len() - 1]
    }
}

impl BurninReport {
    pub(super) fn new(request: &Burnin, round: &Round, evidence: &Evidence) -> Self {
        let answer = evidence.answer();
        let burnin = answer.filter(|_| evidence.resolves() && !evidence.is_periodic);
        let reason = match burnin {
            Some(_) => None,
            None if evidence.is_periodic => Some(NotMixedReason::Periodic),
            None if answer.is_some() => Some(NotMixedReason::TooFewChains),
            None if evidence.has_two_phases() => Some(NotMixedReason::TwoPhases),
            None if evidence.is_drifting() => Some(NotMixedReason::Drifting),
            None if evidence.resolves() => Some(NotMixedReason::TooFewSteps),
            None => Some(NotMixedReason::TooFewChains),
        };
        let times = || evidence.times.iter().copied().enumerate();
        let point = |(index, t)| BurninPoint {
            t,
            tv_lo: evidence.lower(index),
            tv_hi: evidence.upper(index),
            tv_statistics: evidence.estimate(index),
        };
        let observed = request.chain.simulator.observed_statistics();
        let starts = request.starts.len();
        let track = |(start, statistic): (usize, usize)| {
            let ends =
                (0..starts).map(|start| evidence.moments(start, evidence.times.len() - 1, statistic).mean);
            let end = ends.sum::<f64>() / starts as f64;
            let point = |(index, t)| {
                let moments = evidence.moments(start, index, statistic);
                TrackPoint { t, moments, bias: moments.mean - end }
            };
            Track {
                name: request.chain.simulator.statistic_names[statistic].clone(),
                start: request.starts[start],
                observed: observed.as_ref().map(|observed| observed[statistic]),
                curve: times().map(point).collect(),
            }
        };
        Self {
            request: request.clone(),
            verdict: if burnin.is_some() { Verdict::Mixed } else { Verdict::NotMixed },
            burnin,
            basis: round.basis,
            reason,
            thinning: burnin.map(|burnin| evidence.thinning(burnin).unwrap_or(burnin)),
            steps: round.steps,
            chains_used: round.chains,
            chains_needed: evidence.chains_needed(),
            curve: times().map(point).collect(),
            statistics: evidence.series().map(track).collect(),
        }
    }

    /// The tracks of each statistic, one for each start.
    pub(crate) fn by_statistic(&self) -> impl Iterator<Item = &[Track]> {
        self.statistics.chunks(self.request.starts.len())
    }

    /// The last means of the first statistic that the starts disagree on, or else of the first statistic.
    fn endings(&self) -> String {
        let is_disputed = |tracks: &&[Track]| {
            tracks.iter().any(|track| track.end().bias.abs() > 4.0 * track.end().moments.se)
        };
        let tracks =
            self.by_statistic().find(is_disputed).unwrap_or(&self.statistics[..self.request.starts.len()]);
        let ending =
            |track: &Track| format!("{:.1} from the {} graph", track.end().moments.mean, track.start);
        format!(
            "the mean of {} is {}",
            tracks[0].name,
            tracks.iter().map(ending).collect::<Vec<_>>().join(", ")
        )
    }
}

/// The answer, as a sentence.
impl fmt::Display for BurninReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let eps = self.request.eps;
        let kernel = self.request.chain.kernel();
        let steps = self.steps;
        let Some(reason) = self.reason else {
            return write!(
                formatter,
                "mixed: a burn-in of {} {kernel} steps brings the distance to {eps}",
                self.burnin.unwrap_or(0)
            );
        };
        write!(formatter, "not mixed under {kernel}: ")?;
        match reason {
            NotMixedReason::TwoPhases => write!(
                formatter,
                "the model has two phases; after {steps} steps the starts have settled apart, and {}",
                self.endings()
            ),
            NotMixedReason::Drifting => write!(
                formatter,
                "still drifting after {steps} steps, when {}; raise `max_steps`",
                self.endings()
            ),
            NotMixedReason::TooFewSteps => {
                write!(formatter, "{steps} steps are too few to show a distance of {eps}; raise `max_steps`")
            }
            NotMixedReason::TooFewChains => write!(
                formatter,
                "too few chains: {} cannot resolve a distance of {eps}; give `chains = {}` or more",
                self.chains_used, self.chains_needed
            ),
            NotMixedReason::Periodic => {
                write!(formatter, "the chain is periodic, as every step toggles an edge; use `kernel = lazy`")
            }
        }
    }
}
