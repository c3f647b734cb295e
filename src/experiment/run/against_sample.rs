//! A curve and its two edges where no formula gives π, so that something must stand in for it.

use super::{Comparison, Run};
use crate::chain::{FlipTable, Start};
use crate::ensemble::EnsembleProgress;
use crate::estimate::{ALPHA, CurvePoint, ReferenceLaw, lower_share, tighten, upper_share};
use crate::exact::Enumerated;
use crate::experiment::time_scale::Finding;
use crate::histogram::Histogram;
use crate::threads;

/// The run's pairs, if it has finished any.
pub fn pairs<'a>(run: &Run, progress: &'a [EnsembleProgress]) -> Option<&'a EnsembleProgress> {
    progress.get(1).filter(|pairs| run.scale.closes() && pairs.finished() > 0)
}

/// What stands in for π, and the estimates at the times that are reported.
pub fn curve(
    run: &Run,
    times: &[u32],
    progress: &[EnsembleProgress],
) -> (Option<Comparison>, Vec<CurvePoint>) {
    let chain = &run.setup.chain;
    let is_symmetric = chain.family.is_symmetric();
    let start = run.setup.start_ones();
    let histograms = progress[0].tally.histograms();
    // The upper edge, the lower edge and the bound from symmetry share the chance of error, as do all times.
    let alpha = ALPHA / 3.0 / histograms.len() as f64;
    let pairs = pairs(run, progress);
    let upper = |time: usize| {
        pairs.map(|pairs| upper_share(pairs.tally.unmet()[time], pairs.finished().into(), alpha))
    };
    let last = histograms.len() - 1;
    let compared_with = comparison(run, &histograms[last]);
    let reference = compared_with.map(|comparison| match comparison {
        Comparison::Enumeration => {
            ReferenceLaw::of_states(&Enumerated::new(&chain.simulator).stationary, start, chain.kernel())
        }
        _ => ReferenceLaw::of_chains(&histograms[last], chain.sites(), start, chain.kernel(), is_symmetric),
    });
    let reference_error =
        if compared_with == Some(Comparison::Enumeration) { Some(0.0) } else { upper(last) };

    let mut curve = threads::map(times.iter().zip(histograms).enumerate(), |(time, (&t, histogram))| {
        let distance = reference.as_ref().map(|reference| reference.distance(histogram, alpha));
        let gap = distance.unwrap_or_default().lower;
        // The later chains are no farther from π than these, so at least half of the gap is these chains' own.
        let lower = (gap / 2.0).max(gap - reference_error.unwrap_or(1.0));
        let lopsided = if is_symmetric { lopsidedness(histogram, chain.sites(), alpha) } else { 0.0 };
        let rounding = chain.kernel().rounding_error(t);
        CurvePoint {
            tv: distance.map_or(f64::NAN, |distance| distance.estimate),
            tv_lo: lower.max(lopsided) - rounding,
            tv_hi: upper(time).map_or(f64::NAN, |upper| upper + rounding),
            ..CurvePoint::of_moments(t, histogram)
        }
    });
    tighten(&mut curve);
    (compared_with, curve)
}

/// What can stand in for π, given the chains at their last time.
fn comparison(run: &Run, last: &Histogram) -> Option<Comparison> {
    let chain = &run.setup.chain;
    let is_in_a_mirror_phase =
        chain.family.has_mirror_phases() && matches!(run.setup.start, Start::Zeros | Start::Ones);
    match run.scale.finding() {
        _ if last.fold_sizes().contains(&0) => None,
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
