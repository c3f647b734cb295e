//! Findings on graphs.

use crate::experiment::burnin::{self, Basis};
use crate::experiment::sample::{self, PROVED_DISTANCE, Steps};
use crate::model::Kernel;
use crate::output::text::{count, optional, printable, significant, table, whole, with_flags};

/// A statistic's value: whole if it is, and otherwise with `digits` digits.
fn value(value: f64, digits: i32) -> String {
    whole(value).unwrap_or_else(|| significant(value, digits))
}

/// The observed statistics of a graph.
pub fn observed(names: &[String], values: &[f64]) -> String {
    table(
        &["statistic", "observed"],
        1,
        names.iter().zip(values).map(|(name, &number)| vec![name.clone(), value(number, 10)]),
    )
}

fn basis(basis: Basis, kernel: Kernel) -> &'static str {
    match basis {
        Basis::Monotone => {
            "the monotone coupling of whole graphs, which bounds the distance from every start"
        }
        Basis::Lagged => "the lagged coupling of whole graphs, checked against the starts' agreement",
        Basis::Statistics if kernel == Kernel::Tnt => {
            "the statistics alone, since tnt has no coupling; nothing bounds the distance from above"
        }
        Basis::Statistics => {
            "the statistics alone, since the coupled copies failed to meet; nothing bounds the distance from above"
        }
    }
}

pub fn sample(report: &sample::Report) -> Vec<String> {
    let row = |statistic: &sample::Statistic| {
        let moments = statistic.moments;
        let observed = optional(statistic.observed, |observed| value(observed, 6));
        vec![
            statistic.name.clone(),
            significant(moments.mean, 6),
            significant(moments.sd, 4),
            significant(moments.se, 2),
            observed,
        ]
    };
    let kernel = report.request.model.kernel();
    let why = match (report.request.steps, report.measured) {
        (Steps::Measured { eps, .. }, Some(measured)) => {
            format!(
                ", twice the measured burn-in for a distance of {eps}.\nThat rests on {}.",
                basis(measured.basis, kernel)
            )
        }
        (Steps::Proved(_), _) => format!(", which is proved to bring the distance below {PROVED_DISTANCE}."),
        _ => ", as asked. Without --steps, flipmix finds how many are enough.".into(),
    };
    vec![
        table(&["statistic", "mean", "sd", "se", "observed"], 1, report.statistics.iter().map(row)),
        format!(
            "Each chain took {} {kernel} steps from the {} graph{why}",
            count(report.steps),
            report.request.start
        ),
    ]
}

pub fn burnin(report: &burnin::Report) -> Vec<String> {
    let row = |track: &burnin::Track| {
        let end = track.end().moments;
        let at_burnin = track.curve.iter().find(|point| Some(point.t) == report.burnin);
        let bias = optional(at_burnin, |point| {
            format!("{} ± {}", significant(point.bias, 2), significant(point.moments.se, 2))
        });
        let observed = optional(track.observed, |observed| value(observed, 6));
        vec![
            track.name.clone(),
            track.start.to_string(),
            significant(end.mean, 6),
            significant(end.sd, 4),
            bias,
            observed,
        ]
    };
    let at_end = format!("mean at {}", count(report.steps));
    let kernel = report.request.model.kernel();
    let mut verdict = format!(
        "Verdict: {}.\nBasis: {}.",
        printable(&with_flags(&report.to_string())),
        basis(report.basis, kernel)
    );
    if let Some(thinning) = report.thinning {
        verdict +=
            &format!("\nThinning: draws {} steps apart have autocorrelations below 0.1.", count(thinning));
        verdict += &format!("\nThese numbers hold for the {kernel} kernel only.");
    }
    vec![
        table(
            &["statistic", "start", &at_end, "sd", "bias at burn-in", "observed"],
            2,
            report.statistics.iter().map(row),
        ),
        verdict,
    ]
}
