//! A spin system's curve and its two edges, from the counts.

use super::{Finding, SpinRun};
use crate::ensemble::EnsembleProgress;
use crate::error::Result;
use crate::estimate::{
    ALPHA, Distance, MixingTime, Obstacle, ReferenceLaw, chains_to_resolve, crossing, lower_share,
    upper_share,
};
use crate::exact::Enumerated;
use crate::experiment::pilot::Pilot;
use crate::experiment::run::CHEAP_WORK;
use crate::experiment::{Enumeration, EnumerationReport, RunMixingTime, Times, Verdict};
use crate::histogram::Histogram;
use crate::progress::Meter;
use crate::threads;
use serde::Serialize;

/// The answer to a [`SpinRun`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpinRunReport {
    #[serde(skip)]
    pub(crate) request: SpinRun,
    /// The counts at each time.
    #[serde(skip)]
    pub histograms: Vec<Histogram>,
    /// The last time.
    pub steps: u32,
    /// The estimates at each time.
    pub curve: Vec<SpinPoint>,
    /// One for each ε. Its `t` is that of (S, d), and its interval holds that of the whole state.
    pub mixing_times: Vec<RunMixingTime>,
    /// Whether the chain was found to mix at all.
    pub verdict: Verdict,
    /// If it was not, what shows that.
    pub evidence: Option<String>,
    /// What the estimate is measured against, if there is one.
    pub compared_with: Option<Comparison>,
    /// The cutoff time from the worst start, where theory gives one.
    pub predicted_cutoff: Option<f64>,
    /// Whether the start is known to be the slower of all ones and all zeros in a ferromagnet.
    pub is_slow_start: bool,
    /// The relaxation time, where a formula or a cheap enumeration gives it.
    pub relaxation_time: Option<f64>,
    /// Whether the chain is periodic.
    pub periodic: bool,
}

/// What stands in for π.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Comparison {
    /// The chains, at a time by which nearly all pairs have met. Its error is proved, and charged to the lower edge.
    #[serde(rename = "met chains")]
    MetChains,
    /// The chains after three burn-ins. That is not proved, so the lower edge takes only half of the distance to it.
    #[serde(rename = "burnt-in chains")]
    BurntInChains,
    /// For a ferromagnet that stays in one of two mirror phases: an equal mixture of its chains and their mirror images.
    #[serde(rename = "mirrored chains")]
    MirroredChains,
    /// For a small chain that did not mix: π itself, from a table of all states.
    #[serde(rename = "enumeration")]
    Enumeration,
}

/// What an ensemble shows at one time. The two edges hold at all times at once, with 95% confidence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SpinPoint {
    /// The number of steps.
    pub t: u32,
    /// The estimated distance of (S, d) from stationarity. That of the whole state is no less.
    pub tv: Option<f64>,
    /// A lower bound on the distance of the whole state.
    pub tv_lo: f64,
    /// An upper bound on it from every start, if a coupling closes.
    pub tv_hi: Option<f64>,
    /// The share of the pairs that have not met, from which that bound comes.
    pub unmet: Option<f64>,
    /// The mean number of ones.
    pub mean_s: f64,
    /// The variance of the number of ones.
    pub var_s: f64,
    /// The mean Hamming distance from the start.
    pub mean_d: f64,
    /// The exact distance of the whole state, if that is cheap.
    pub tv_exact: Option<f64>,
}

impl SpinRunReport {
    /// Some single chains must be finished.
    pub(super) fn new(run: &SpinRun, progress: &[EnsembleProgress]) -> Result<Self> {
        let model = &run.model;
        let times = run.observation_times()?;
        let histograms = progress[0].tally.histograms();
        // The upper edge, the lower edge and the bound from symmetry share the chance of error, as do all times.
        let alpha = ALPHA / 3.0 / histograms.len() as f64;
        let pairs = progress.get(1).filter(|pairs| pairs.finished() > 0);
        let unmet = |time: usize| pairs.map(|pairs| (pairs.tally.unmet()[time], u64::from(pairs.finished())));
        let upper = |time: usize| unmet(time).map(|(unmet, pairs)| upper_share(unmet, pairs, alpha));
        let last = histograms.len() - 1;
        let compared_with = comparison(run, &histograms[last]);
        let reference = compared_with.map(|comparison| match comparison {
            Comparison::Enumeration => ReferenceLaw::of_states(
                &Enumerated::new(&model.simulator()).stationary,
                run.start,
                model.kernel(),
            ),
            _ => ReferenceLaw::of_chains(
                &histograms[last],
                model.sites(),
                run.start,
                model.kernel(),
                model.is_symmetric(),
            ),
        });
        let reference_error =
            if compared_with == Some(Comparison::Enumeration) { Some(0.0) } else { upper(last) };

        let point = |(time, (&t, histogram)): (usize, (&u32, &Histogram))| {
            let distance = reference.as_ref().map(|reference| reference.distance(histogram, alpha));
            let Distance { lower: gap, .. } = distance.unwrap_or_default();
            // The later chains are no farther from π than these, so at least half of the gap is these chains' own.
            let lower = (gap / 2.0).max(gap - reference_error.unwrap_or(1.0));
            let lopsided =
                if model.is_symmetric() { lopsidedness(histogram, model.sites(), alpha) } else { 0.0 };
            let rounding = model.kernel().rounding_error(t);
            let [mean_s, var_s, mean_d] = histogram.moments();
            SpinPoint {
                t,
                tv: distance.map(|distance| distance.estimate),
                tv_lo: lower.max(lopsided) - rounding,
                tv_hi: upper(time).map(|upper| upper + rounding),
                unmet: unmet(time).map(|(unmet, pairs)| unmet as f64 / pairs as f64),
                mean_s,
                var_s,
                mean_d,
                tv_exact: None,
            }
        };
        let mut curve = threads::map(times.iter().zip(histograms).enumerate(), point);
        tighten(&mut curve);

        let periodic = model.is_periodic();
        let is_mixed = !periodic && run.finding().is_none_or(|finding| finding.burnin.is_some());
        let chains = u64::from(progress[0].finished());
        let mixing = |&eps: &f64| RunMixingTime {
            measured: mixing_time(&curve, eps, chains, periodic, is_mixed),
            t_exact: None,
        };
        let n = f64::from(model.sites());
        let is_uniform_start = run.start == 0 || run.start == model.sites();
        Ok(Self {
            request: run.clone(),
            histograms: histograms[..times.len()].to_vec(),
            steps: times[times.len() - 1],
            mixing_times: run.eps.iter().map(mixing).collect(),
            curve,
            verdict: if is_mixed { Verdict::Mixed } else { Verdict::NotMixed },
            evidence: run.finding().and_then(|finding| finding.evidence.clone()),
            compared_with,
            predicted_cutoff: model.cutoff_constant().map(|constant| constant * n * libm::log(n)),
            is_slow_start: model.is_ferromagnet()
                && (run.start == model.slower_end() || is_uniform_start && model.is_symmetric()),
            relaxation_time: model.known_relaxation_time(),
            periodic,
        })
    }

    /// Adds the exact curve, unless it would take long or the caller has asked to stop.
    pub(super) fn beside_exact(mut self, meter: &Meter) -> Self {
        let times = self.curve.iter().map(|point| point.t).collect();
        if let Some(exact) = self.request.solve_if_cheap(times, meter) {
            self.curve.iter_mut().zip(exact.curve).for_each(|(point, exact)| point.tv_exact = Some(exact.tv));
            self.mixing_times
                .iter_mut()
                .zip(exact.mixing_times)
                .for_each(|(time, exact)| time.t_exact = exact.t);
            self.relaxation_time = self.relaxation_time.or(exact.relaxation_time);
        }
        self
    }
}

impl SpinRun {
    pub(super) fn solve_if_cheap(&self, times: Vec<u32>, meter: &Meter) -> Option<EnumerationReport> {
        let steps = *times.last()?;
        let exact =
            Enumeration::new(self.chain(), Some(self.initial_state()), &Times::List(times), &self.eps)
                .ok()?;
        (exact.work(steps) <= CHEAP_WORK).then(|| exact.answer(CHEAP_WORK, meter).ok())?
    }
}

/// What can stand in for π, given the chains at their last time.
fn comparison(run: &SpinRun, last: &Histogram) -> Option<Comparison> {
    let model = &run.model;
    let has_mirror_phases =
        model.is_symmetric() && model.is_ferromagnet() && [0, model.sites()].contains(&run.start);
    match (run.pilot, run.finding()) {
        _ if last.fold_sizes().contains(&0) => None,
        (Pilot::Closes { .. }, _) => Some(Comparison::MetChains),
        (_, Some(Finding { burnin: Some(_), .. })) => Some(Comparison::BurntInChains),
        _ if run.is_small() => Some(Comparison::Enumeration),
        (_, Some(Finding { settles: Some(_), .. })) if has_mirror_phases => Some(Comparison::MirroredChains),
        _ => None,
    }
}

/// A symmetric π gives at most half of its mass to the states with more ones than zeros, and to those with fewer.
fn lopsidedness(histogram: &Histogram, sites: u32, alpha: f64) -> f64 {
    let excess = |side: std::cmp::Ordering| {
        let cells = histogram.cells().iter().filter(|cell| (2 * cell.ones).cmp(&sites) == side);
        lower_share(cells.map(|cell| cell.total()).sum(), histogram.total(), alpha / 2.0) - 0.5
    };
    excess(std::cmp::Ordering::Greater).max(excess(std::cmp::Ordering::Less))
}

/// The true distance never rises, so a bound at one time also holds on one side of it.
fn tighten(curve: &mut [SpinPoint]) {
    let mut floor = 0.0;
    for point in curve.iter_mut().rev() {
        floor = point.tv_lo.max(floor);
        point.tv_lo = floor;
    }
    let mut ceiling = 1.0;
    for point in curve {
        ceiling = point.tv_hi.unwrap_or(1.0).min(ceiling).max(point.tv_lo);
        point.tv_hi = point.tv_hi.and(Some(ceiling));
        point.tv = point.tv.map(|tv| tv.min(ceiling));
    }
}

/// At each time, the greatest estimate from then on. Unlike the whole state's distance, that of (S, d) can rise again.
pub(super) fn falling_estimates(curve: &[SpinPoint]) -> Vec<(u32, f64)> {
    let mut estimates: Vec<_> = curve.iter().filter_map(|point| Some((point.t, point.tv?))).collect();
    for index in (1..estimates.len()).rev() {
        estimates[index - 1].1 = estimates[index - 1].1.max(estimates[index].1);
    }
    estimates
}

fn mixing_time(curve: &[SpinPoint], eps: f64, chains: u64, is_periodic: bool, is_mixed: bool) -> MixingTime {
    if is_periodic {
        return MixingTime { eps, t: None, t_lo: None, t_hi: None, reason: Some(Obstacle::Periodic) };
    }
    let t_lo = curve.iter().rfind(|point| point.tv_lo > eps).map_or(0, |point| point.t + 1);
    let t_hi = curve.iter().find(|point| point.tv_hi.is_some_and(|upper| upper <= eps)).map(|point| point.t);
    // Two samples are compared, which doubles the variance.
    let is_resolved = chains >= 2 * chains_to_resolve(eps);
    let crossed = crossing(falling_estimates(curve), eps);
    let t = crossed.filter(|_| is_resolved && is_mixed).map(|t| (t.ceil() as u32).max(t_lo));
    let unmet = curve.last().and_then(|point| point.unmet);
    let reason = match (t, t_hi) {
        (Some(_), Some(_)) => None,
        _ if !is_mixed => Some(Obstacle::NotMixed),
        _ if !is_resolved => Some(Obstacle::TooFewChains),
        (Some(_), None) if unmet.is_none() => Some(Obstacle::NoUpperBound),
        _ => Some(Obstacle::TooFewSteps),
    };
    MixingTime { eps, t, t_lo: Some(t_lo), t_hi, reason }
}
