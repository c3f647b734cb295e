//! A chain that keeps S and treats all sites alike. The ones that lie off the start's sites then make a birth-and-death
//! chain, whose distance to stationarity is that of the whole state.

use super::Curve;
use crate::error::Result;
use crate::progress::Meter;
use std::ops::Range;

/// Levels lighter than this are dropped.
const NEGLIGIBLE: f64 = 1e-18;

/// About how many updates [`solve`] needs for these steps. The law keeps within nine standard deviations each way.
pub fn work(rates: &[[f64; 2]], steps: u32) -> f64 {
    let levels = rates.len() as f64;
    2.0 * f64::from(steps) * (9.0 * levels.sqrt() + 16.0).min(levels)
}

/// `rates` has the chances that each level rises and falls. The chain begins at level 0, or else in π.
pub fn solve(
    rates: &[[f64; 2]],
    begins_in_pi: bool,
    times: &[u32],
    eps: &[f64],
    meter: &Meter,
) -> Result<Curve> {
    let mut curve = Curve { tv: Vec::new(), mixing_times: vec![None; eps.len()], dropped: 0.0 };
    if begins_in_pi {
        return Ok(Curve { tv: vec![0.0; times.len()], mixing_times: vec![Some(0); eps.len()], ..curve });
    }
    let stationary = stationary(rates);
    let mut law = vec![0.0; rates.len()];
    law[0] = 1.0;
    let mut heavy = 0..1;
    let last = times.last().copied().unwrap_or(0);
    meter.expect(last.into());
    for t in 0..=last {
        let tv = heavy.clone().map(|level| (law[level] - stationary[level]).max(0.0)).sum::<f64>().min(1.0);
        if times[curve.tv.len()] == t {
            curve.tv.push(tv);
        }
        for (found, _) in curve.mixing_times.iter_mut().zip(eps).filter(|(_, eps)| tv <= **eps) {
            found.get_or_insert(t);
        }
        heavy = heavy.start.saturating_sub(1)..rates.len().min(heavy.end + 1);
        let mut from_below = 0.0;
        for level in heavy.start..heavy.end - 1 {
            let upward = law[level] * rates[level][0] - law[level + 1] * rates[level + 1][1];
            law[level] += from_below - upward;
            from_below = upward;
        }
        law[heavy.end - 1] += from_below;
        heavy = trimmed(heavy, &mut law, &mut curve.dropped);
        meter.advance(1)?;
    }
    Ok(curve)
}

/// Drops the light levels at both ends.
fn trimmed(levels: Range<usize>, law: &mut [f64], dropped: &mut f64) -> Range<usize> {
    let is_heavy = |&level: &usize| law[level] >= NEGLIGIBLE;
    let first = levels.clone().find(is_heavy).unwrap_or(levels.start);
    let end = levels.clone().rfind(is_heavy).map_or(levels.end, |last| last + 1);
    *dropped += (levels.start..first)
        .chain(end..levels.end)
        .map(|level| std::mem::take(&mut law[level]).abs())
        .sum::<f64>();
    first..end
}

fn stationary(rates: &[[f64; 2]]) -> Vec<f64> {
    let mut logs = vec![0.0];
    for [below, above] in rates.array_windows() {
        logs.push(logs[logs.len() - 1] + libm::log(below[0] / above[1]));
    }
    let greatest = logs.iter().copied().fold(0.0, f64::max);
    let weights: Vec<_> = logs.iter().map(|log| libm::exp(log - greatest)).collect();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}
