//! The answer of a search with few chains.

use super::decay::{SIGNIFICANT, UNCORRELATED};
use super::findings::{Findings, Group};
use crate::estimate::{Moments, is_far_outside};
use crate::experiment::burnin::checks::Doubt;
use crate::experiment::burnin::sentence::Failure;
use crate::experiment::burnin::{
    Basis, BurninPoint, BurninReport, NotMixedReason, ProbeResult, Track, TrackPoint, Verdict,
};

pub fn report(findings: &Findings) -> BurninReport {
    let Findings { request, starts, .. } = findings;
    let chain = &request.chain;
    let enough = rounded_up(findings.burnin);
    let (verdict, failure) = match &findings.doubt {
        Some(Doubt { reason, cause, .. }) => {
            let remedy = (*reason != NotMixedReason::TwoPhases).then(|| "raise `max_steps`".into());
            (Verdict::NotMixed, Some(Failure { reason: Some(*reason), cause: cause.clone(), remedy }))
        }
        None => match Failure::of_barrier(request, enough) {
            None => (Verdict::Mixed, None),
            failure => (Verdict::Unknown, failure),
        },
    };
    let burnin = (verdict == Verdict::Mixed).then_some(enough);
    let observed = chain.observed_statistics();
    let of_model = chain.statistic_names().len();
    let tracks = |columns: std::ops::Range<usize>| {
        let each = columns.flat_map(|column| (0..starts.len()).map(move |start| (start, column)));
        each.map(|(start, column)| track(findings, start, column, observed.as_deref())).collect()
    };
    let is_degenerate = |observed: &[f64]| {
        let is_far = |start: &Group, column: usize| {
            start.columns[column].last().is_some_and(|ends| is_far_outside(observed[column], ends))
        };
        starts.iter().all(|start| (0..chain.fitted_statistics()).any(|column| is_far(start, column)))
    };
    let probe = |(name, group): &(String, Group)| ProbeResult {
        start: name.clone(),
        joined: findings.apart(group).is_none(),
        steps: group.times[group.times.len() - 1],
    };
    let times = starts[0].times.iter().take_while(|&&t| t <= findings.steps());
    let point = |(time, &t): (usize, &u32)| BurninPoint {
        t,
        tv_lo: lower_bound(findings, time),
        tv_hi: None,
        tv_statistics: findings.distance(t.into()),
    };
    let chains = starts[0].columns[0][0].len() as u32;
    let relaxation = findings.settled.iter().map(|settled| settled.relaxation).fold(0.0, f64::max);
    BurninReport {
        request: (*request).clone(),
        traces: None,
        verdict,
        burnin,
        burnin_per_edge: burnin.and_then(|burnin| request.per_edge(burnin)),
        distance: burnin.map(|burnin| request.claimed_distance(burnin)),
        starts: request.starts.clone(),
        is_proved: false,
        basis: Basis::Means,
        reason: failure.as_ref().and_then(|failure| failure.reason),
        evidence: failure.as_ref().map(Failure::to_string),
        cause: failure.map(|failure| failure.cause),
        settles: burnin,
        probes: findings.probes.iter().map(probe).collect(),
        is_degenerate: observed.as_deref().map(is_degenerate),
        thinning: burnin.map(|_| rounded_up(-libm::log(UNCORRELATED) * relaxation)),
        steps: findings.steps(),
        chains_used: chains,
        chains_needed: super::CHAINS[0].into(),
        curve: times.enumerate().map(point).collect(),
        noise: 0.0,
        statistics: tracks(0..of_model),
        diagnostics: tracks(of_model..findings.names.len()),
    }
}

/// To three digits, which is more than is known.
fn rounded_up(steps: f64) -> u32 {
    let steps = steps.min(1e9 * 4.0) as u32;
    steps.next_multiple_of(10_u32.pow(steps.max(100).ilog10() - 2))
}

fn track(findings: &Findings, start: usize, column: usize, observed: Option<&[f64]>) -> Track {
    let group = &findings.starts[start];
    let settled = findings.settled.get(column).map_or(f64::NAN, |settled| settled.mean);
    let point = |(&t, values): (&u32, &Vec<f64>)| {
        let moments = Moments::of(values);
        TrackPoint { t, moments, bias: moments.mean - settled }
    };
    Track {
        name: findings.names[column].clone(),
        start: findings.request.starts[start].clone(),
        observed: observed.and_then(|observed| observed.get(column).copied()),
        curve: group.times.iter().zip(&group.columns[column]).map(point).collect(),
    }
}

/// Laws whose means are δ apart, and whose standard deviations add up to s, are at least δ²/(δ² + s²) apart, normal or not.
fn lower_bound(findings: &Findings, time: usize) -> f64 {
    let mut greatest = 0.0;
    for start in &findings.starts {
        for (series, settled) in
            start.columns.iter().zip(&findings.settled).filter(|(_, settled)| settled.spread > 0.0)
        {
            let Moments { mean, sd, .. } = Moments::of(&series[time]);
            let spreads = sd + settled.spread;
            let shift = ((mean - settled.mean).abs()
                - SIGNIFICANT * spreads / (series[time].len() as f64).sqrt())
            .max(0.0);
            greatest = f64::max(greatest, shift * shift / (shift * shift + spreads * spreads));
        }
    }
    greatest
}
