//! The watched statistics of a curve, and their trajectories.

use super::{MOST_CHARTS, Paragraph, Table};
use crate::experiment::{RunReport, StatisticCurve};
use crate::formats::as_text;
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, FAINT, INK, Mark};
use crate::output::tables::{Joined, from_objects, from_rows, number};
use crate::output::text::{count, optional, significant, table};
use serde_json::json;

/// The trajectories that a chart shows.
const MOST_TRACES: usize = 12;

/// Each statistic's stationary moments, and the first time from which it stays within `eps` of that law.
pub fn summary(statistics: &[StatisticCurve], eps: Option<f64>) -> Option<Paragraph> {
    let eps = eps.filter(|_| !statistics.is_empty())?;
    let row = |statistic: &StatisticCurve| {
        let within = statistic.curve.iter().rev().take_while(|point| point.tv.is_some_and(|tv| tv <= eps));
        vec![
            statistic.name.clone(),
            optional(statistic.curve.last(), |point| significant(point.moments.mean, 5)),
            optional(statistic.stationary, |moments| significant(moments.mean, 5)),
            optional(statistic.stationary, |moments| significant(moments.sd, 4)),
            optional(within.last(), |point| count(point.t)),
        ]
    };
    let header = ["statistic", "last mean", "mean under π", "sd under π", &format!("within {eps} by")];
    Some(Paragraph::Table(table(&header, 1, statistics.iter().map(row))))
}

pub fn curve_table(statistics: &[StatisticCurve]) -> Option<Table<'_>> {
    let rows = statistics.iter().flat_map(|statistic| {
        statistic
            .curve
            .iter()
            .map(|point| Joined { first: json!({ "statistic": statistic.name }), second: point })
    });
    (!statistics.is_empty()).then(|| ("statistics.csv", from_objects(rows)))
}

/// A row for each chain and time, and a column for each statistic.
pub fn trace_table(report: &RunReport) -> Option<Table<'_>> {
    let names = report.statistics.iter().map(|statistic| as_text(&statistic.name));
    let rows = report.traced.iter().zip(&report.traces).flat_map(|(id, trace)| {
        report.times().into_iter().zip(trace).map(move |(t, values)| {
            [id.to_string(), t.to_string()].into_iter().chain(values.iter().copied().map(number))
        })
    });
    (!report.traces.is_empty())
        .then(|| ("traces.csv", from_rows(["chain".into(), "t".into()].into_iter().chain(names), rows)))
}

/// The distances of all statistics, and then the course of each.
pub fn figure(statistics: &[StatisticCurve], traces: &[Vec<Vec<f64>>], title: String) -> Option<Figure> {
    let steps = statistics.first()?.curve.last()?.t;
    let mut distances = Chart::of_distance("Each statistic's distance from its stationary law", steps);
    for (statistic, colour) in statistics.iter().zip(COLOURS) {
        let points = statistic.curve.iter().filter_map(|point| Some((point.t.into(), point.tv?)));
        distances.add(Mark::Line, points, colour, &statistic.name);
    }
    let course = |(index, statistic): (usize, &StatisticCurve)| {
        let mut chart = Chart::new(&statistic.name, "steps t", "mean ± sd");
        let colour = COLOURS[index % COLOURS.len()];
        chart.x.range = Some([0.0, steps.into()]);
        let moments = || statistic.curve.iter().map(|point| (f64::from(point.t), point.moments));
        for trace in traces.iter().take(MOST_TRACES) {
            chart.add(Mark::Thin, moments().zip(trace).map(|((t, _), values)| (t, values[index])), FAINT, "");
        }
        chart.add_band(moments().map(|(t, at)| [t, at.mean - at.sd, at.mean + at.sd]), colour);
        chart.add(Mark::Line, moments().map(|(t, at)| (t, at.mean)), colour, "");
        let level = statistic.stationary.iter().flat_map(|at| [(0.0, at.mean), (steps.into(), at.mean)]);
        chart.add(Mark::Dashed, level, INK, "mean under π");
        chart
    };
    let mut charts = if distances.series.is_empty() { Vec::new() } else { vec![distances] };
    charts.extend(statistics.iter().enumerate().take(MOST_CHARTS - 1).map(course));
    Some(Figure { name: "statistics", title, charts })
}
