//! A curve and its two edges where no formula gives π, so that something must stand in for it.

use super::report::COUNTS;
use super::statistics::Statistics;
use super::{Comparison, Run};
use crate::chain::{FlipTable, Start};
use crate::ensemble::EnsembleProgress;
use crate::error::Result;
use crate::estimate::{self, ALPHA, CurvePoint, ReferenceLaw, lower_share, tighten, upper_share};
use crate::exact::Enumerated;
use crate::experiment::time_scale::Finding;
use crate::histogram::Histogram;
use crate::model::JointLaw;
use crate::threads;

/// The run's pairs, if it has finished any.
pub fn pairs<'a>(run: &Run, progress: &'a [EnsembleProgress]) -> Option<&'a EnsembleProgress> {
    progress.get(run.ensemble_count() - 1).filter(|pairs| run.has_pairs() && pairs.finished() > 0)
}

/// The (S, d) of an ensemble at its last time.
pub fn last_histogram(ensemble: &EnsembleProgress) -> &Histogram {
    let histograms = ensemble.tally.histograms();
    &histograms[histograms.len() - 1]
}

/// The ensemble whose end stands in for π, if any does.
pub fn standing_in(progress: &[EnsembleProgress], comparison: Comparison) -> &EnsembleProgress {
    &progress[usize::from(comparison == Comparison::DirectDraws)]
}

/// The chance of error of one edge at one time. The upper edge, the lower edge and the bound from symmetry share
/// the whole, as do all times. (S, d) shares that of the lower edge with any watched statistics.
fn alphas(run: &Run, times: usize) -> [f64; 2] {
    let of_edge = ALPHA / 3.0 / times as f64;
    [of_edge, if run.has_statistics() { of_edge / 2.0 } else { of_edge }]
}

/// What some chains of a run show at some times.
pub struct Estimates {
    pub compared_with: Option<Comparison>,
    pub points: Vec<CurvePoint>,
    /// For each, the statistic that gave it.
    pub witnesses: Vec<Option<String>>,
    pub statistics: Statistics,
}

impl Estimates {
    pub fn new(run: &Run, times: &[u32], progress: &[EnsembleProgress]) -> Result<Self> {
        let histograms = progress[0].tally.histograms();
        let has_both_folds = |ensemble| !last_histogram(ensemble).fold_sizes().contains(&0);
        let compared_with = planned_comparison(run).filter(|&with| {
            with == Comparison::Formula
                || has_both_folds(&progress[0]) && has_both_folds(standing_in(progress, with))
        });
        let [_, alpha] = alphas(run, histograms.len());
        let statistics = Statistics::new(run, times, progress, compared_with, alpha)?;
        let chain = &run.setup.chain;
        let (points, witnesses) = match chain.levels() {
            // (S, d) shows the whole distance, so no statistic can show more.
            Some(levels) => {
                let law = JointLaw::of_levels(levels, chain.sites(), run.setup.start_ones());
                (
                    estimate::curve(&law, chain.kernel(), times, histograms),
                    vec![Some(COUNTS.into()); times.len()],
                )
            }
            None => estimates(run, times, progress, compared_with, &statistics)?,
        };
        Ok(Self { compared_with, points, witnesses, statistics })
    }
}

fn estimates(
    run: &Run,
    times: &[u32],
    progress: &[EnsembleProgress],
    compared_with: Option<Comparison>,
    statistics: &Statistics,
) -> Result<(Vec<CurvePoint>, Vec<Option<String>>)> {
    let chain = &run.setup.chain;
    let is_symmetric = chain.family.is_symmetric();
    let histograms = progress[0].tally.histograms();
    let [alpha, lower_alpha] = alphas(run, histograms.len());
    let pairs = pairs(run, progress);
    let upper = |time: usize| {
        pairs.map(|pairs| upper_share(pairs.tally.unmet()[time], pairs.finished().into(), alpha))
    };
    let last = histograms.len() - 1;
    let (reference, reference_error) = match compared_with {
        None => (None, None),
        Some(Comparison::Enumeration) => {
            let stationary = Enumerated::new(&chain.simulator).stationary;
            (
                Some(ReferenceLaw::of_states(&stationary, run.setup.origin_number()? as u32, chain.kernel())),
                Some(0.0),
            )
        }
        Some(with) => {
            let (sample, start) = (last_histogram(standing_in(progress, with)), run.setup.start_ones());
            let law = ReferenceLaw::of_chains(sample, chain.sites(), start, chain.kernel(), is_symmetric);
            (Some(law), if with == Comparison::DirectDraws { Some(0.0) } else { upper(last) })
        }
    };

    let points = threads::map(times.iter().zip(histograms).enumerate(), |(time, (&t, histogram))| {
        let of_counts =
            reference.as_ref().map(|reference| (COUNTS, reference.distance(histogram, lower_alpha)));
        let distances: Vec<_> = of_counts.into_iter().chain(statistics.at(time)).collect();
        // Of equal ones the first is taken.
        let witness = distances.iter().min_by(|first, second| second.1.estimate.total_cmp(&first.1.estimate));
        let gap = distances.iter().map(|(_, distance)| distance.lower).fold(0.0, f64::max);
        // The later chains are no farther from π than these, so at least half of the gap is these chains' own.
        let lower = (gap / 2.0).max(gap - reference_error.unwrap_or(1.0));
        let lopsided = if is_symmetric { lopsidedness(histogram, chain.sites(), alpha) } else { 0.0 };
        let rounding = chain.rounding_error(t);
        let point = CurvePoint {
            tv: witness.map_or(f64::NAN, |(_, distance)| distance.estimate),
            tv_lo: lower.max(lopsided) - rounding,
            tv_hi: upper(time).map_or(f64::NAN, |upper| upper + rounding),
            ..CurvePoint::of_moments(t, histogram)
        };
        (point, witness.map(|&(name, _)| name.to_owned()))
    });
    let (mut curve, witnesses): (Vec<_>, _) = points.into_iter().unzip();
    tighten(&mut curve);
    Ok((curve, witnesses))
}

/// What can stand in for π.
pub fn planned_comparison(run: &Run) -> Option<Comparison> {
    let chain = &run.setup.chain;
    let is_in_a_mirror_phase =
        chain.family.has_mirror_phases() && matches!(run.setup.start, Start::Zeros | Start::Ones);
    match run.scale.finding() {
        _ if chain.is_lumped() => Some(Comparison::Formula),
        _ if run.has_direct_draws() => Some(Comparison::DirectDraws),
        _ if run.scale.closes() => Some(Comparison::MetChains),
        Some(Finding { burnin: Some(_), .. }) => Some(Comparison::BurntInChains),
        _ if u64::from(chain.sites()) <= FlipTable::MAX_SITES => Some(Comparison::Enumeration),
        Some(Finding { settles: Some(_), .. }) if is_in_a_mirror_phase => Some(Comparison::MirroredChains),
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
