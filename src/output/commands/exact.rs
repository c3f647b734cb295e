//! `exact`: an exact curve, and the distance by start.

use super::curves::{
    self, PERIODIC, caption, curve_figure, one_start, prediction, relaxation, too_few_steps,
};
use super::{Answer, Paragraph, Question, Table, statistics};
use crate::experiment::{Exact, ExactPoint, ExactReport};
use crate::formats::as_text;
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, Heat, INK, Mark};
use crate::output::tables::{Csv, from_objects, from_rows, number};
use crate::output::text::{count, optional, significant, table};
use serde_json::Value;

/// The cells along each side of a heat map.
const HEAT_CELLS: usize = 160;

impl Question for Exact {
    fn asked(&self) -> Value {
        let mut asked = curves::asked(&self.setup);
        if self.worst {
            asked["start"] = "worst".into();
        }
        asked
    }

    fn file_stems(&self) -> &'static [&'static str] {
        if self.stationary || !self.setup.watched.is_empty() {
            &["curve", "starts", "statistics", "stationary", "stationary_ones"]
        } else {
            &["curve", "starts"]
        }
    }
}

impl Answer for ExactReport {
    fn findings(&self) -> Vec<Paragraph> {
        findings(self)
    }

    fn main_figure(&self) -> Figure {
        curve(self)
    }

    fn other_figures(&self) -> Vec<Figure> {
        by_start(self)
            .into_iter()
            .chain(statistics::figure(&self.statistics, &[], caption(&self.request.setup)))
            .collect()
    }

    fn tables(&self) -> Vec<Table<'_>> {
        let starts = (!self.by_start.is_empty()).then(|| ("starts.csv", start_table(self)));
        let by_ones = self.stationary_ones.as_ref().map(|masses| {
            let rows = masses.iter().enumerate().map(|(ones, &mass)| [ones.to_string(), number(mass)]);
            ("stationary_ones.csv", from_rows(["ones", "probability"], rows))
        });
        let curve = Some(("curve.csv", from_objects(&self.curve)));
        [curve, starts, statistics::curve_table(&self.statistics), state_table(self), by_ones]
            .into_iter()
            .flatten()
            .collect()
    }
}

fn findings(report: &ExactReport) -> Vec<Paragraph> {
    let Exact { setup, worst, bounds, stationary } = &report.request;
    let chain = &setup.chain;
    let mut paragraphs = Vec::new();
    let mut lines = Vec::new();
    if report.periodic {
        lines.push(PERIODIC.into());
    } else {
        let rows = report.mixing_times.iter().map(|time| vec![time.eps.to_string(), optional(time.t, count)]);
        paragraphs.push(Paragraph::Table(table(&["ε", "mixing time"], 1, rows)));
        for time in report.mixing_times.iter().filter(|time| time.t.is_none()) {
            lines.push(format!(
                "The curve does not reach ε = {}: {}.",
                time.eps,
                chain
                    .family
                    .barrier()
                    .map_or_else(|| too_few_steps(chain, report.steps), |_| curves::BARRIER.into())
            ));
        }
        let unknown = "The relaxation time is too long to be worked out.";
        lines.push(relaxation(chain, report.relaxation_time).unwrap_or(unknown.into()));
        lines.extend(prediction(chain));
        if !worst {
            lines.extend(one_start(setup));
        }
    }
    lines.extend(report.ones_is_worst.map(|ones_is_worst| {
        if ones_is_worst {
            return "All ones is the worst start throughout, at every time of the curve.".into();
        }
        let stretches = report.curve.chunk_by(|a, b| a.worst_start == b.worst_start);
        let stretch = |points: &[ExactPoint]| {
            format!("{} from t = {}", optional(points[0].worst_start, count), count(points[0].t))
        };
        let listed: Vec<_> = stretches
            .clone()
            .take(8)
            .map(stretch)
            .chain(stretches.skip(8).take(1).map(|_| "…".into()))
            .collect();
        format!(
            "All ones is not the worst start throughout. The worst start weight is {}.",
            listed.join(", ")
        )
    }));
    if *stationary {
        let tables = if report.stationary.is_some() {
            "by state and by the number of ones"
        } else {
            "by the number of ones"
        };
        lines.push(format!("π, {tables}, is in the JSON and in the tables of `out`."));
    }
    paragraphs.extend(statistics::summary(&report.statistics, setup.eps.first().copied()));
    paragraphs.push(Paragraph::Lines(lines));
    if *bounds || report.curve.len() <= 12 {
        paragraphs.push(Paragraph::Table(values(report)));
    }
    paragraphs
}

/// The exact values at up to a dozen times.
fn values(report: &ExactReport) -> String {
    let header = ["t", "distance", "moment bound", "Azuma bound", "mean S", "var S", "unrefreshed"];
    let columns = if report.request.bounds { header.len() } else { 2 };
    let row = |point: &ExactPoint| {
        let at = point.bounds;
        let bounds =
            [at.bound_moments, at.bound_azuma].map(|bound| optional(bound, |bound| format!("{bound:.4}")));
        let moments =
            [at.mean_s, at.var_s, at.unrefreshed].map(|value| optional(value, |value| significant(value, 5)));
        [count(point.t), format!("{:.8}", point.tv)]
            .into_iter()
            .chain(bounds)
            .chain(moments)
            .take(columns)
            .collect()
    };
    let stride = if report.curve.len() <= 12 { 1 } else { (report.curve.len() - 1).div_ceil(10) };
    table(&header[..columns], 0, report.curve.iter().step_by(stride).map(row))
}

/// A row for each state, with the value of each site and then π.
fn state_table(report: &ExactReport) -> Option<Table<'_>> {
    let masses = report.stationary.as_ref()?;
    let chain = &report.request.setup.chain;
    let (names, values) = (chain.site_names(), chain.site_values());
    let sites = names.len();
    let row = move |(state, &mass): (usize, &f64)| {
        (0..sites).map(move |site| values[state >> site & 1].to_string()).chain([number(mass)])
    };
    let header = names.into_iter().map(|name| as_text(&name)).chain(["probability".into()]);
    Some(("stationary.csv", from_rows(header, masses.iter().enumerate().map(row))))
}

fn start_table(report: &ExactReport) -> Csv<'_> {
    let rows = report.by_start.iter().enumerate().flat_map(|(start, curve)| {
        report
            .curve
            .iter()
            .zip(curve)
            .map(move |(point, tv)| [start.to_string(), point.t.to_string(), number(*tv)])
    });
    from_rows(["start", "t", "tv"], rows)
}

fn curve(report: &ExactReport) -> Figure {
    let setup = &report.request.setup;
    let mut chart = Chart::of_distance("Exact distance to stationarity", report.steps);
    let series = |value: fn(&ExactPoint) -> Option<f64>| {
        report.curve.iter().filter_map(move |point| Some((point.t.into(), value(point)?)))
    };
    chart.add(Mark::Line, series(|point| Some(point.tv)), INK, "exact");
    chart.add(Mark::Dashed, series(|point| point.tv_counts), COLOURS[0], "(S, d) alone");
    if let (Some(false), Some(ones)) = (report.ones_is_worst, report.by_start.last()) {
        chart.add(
            Mark::Dashed,
            report.curve.iter().map(|point| point.t.into()).zip(ones.iter().copied()),
            COLOURS[0],
            "from all ones",
        );
    }
    chart.add(Mark::Dashed, series(|point| point.bounds.bound_moments), COLOURS[1], "moment bound");
    chart.add(Mark::Dashed, series(|point| point.bounds.bound_azuma), COLOURS[2], "Azuma bound");
    let chain = &setup.chain;
    curve_figure(
        chart,
        chain,
        if report.request.worst { format!("{chain}, from the worst start") } else { caption(setup) },
    )
}

fn by_start(report: &ExactReport) -> Option<Figure> {
    let curve = &report.curve;
    let starts = report.by_start.len();
    (starts > 0).then(|| {
        let mut chart = Chart::of_distance("Distance by start weight and time", report.steps);
        chart.y.label = "ones in the start".into();
        chart.y.range = Some([-0.5, starts as f64 - 0.5]);
        // The times need not be even, so each column shows the nearest one.
        let columns = HEAT_CELLS.min(4 * curve.len());
        let nearest = |column: usize| {
            let t = (f64::from(report.steps) * (column as f64 + 0.5) / columns as f64).round() as u32;
            (0..curve.len()).min_by_key(|&index| curve[index].t.abs_diff(t)).unwrap_or(0)
        };
        let (times, rows): (Vec<_>, _) = ((0..columns).map(nearest).collect(), starts.min(HEAT_CELLS));
        let row = |row: usize| {
            times.iter().map(|&time| report.by_start[row * (starts - 1) / (rows - 1)][time]).collect()
        };
        chart.heat = Some(Heat { rows: (0..rows).map(row).collect(), label: "distance" });
        let worst = report.curve.iter().filter_map(|point| Some((point.t.into(), point.worst_start?.into())));
        chart.add(Mark::Dots(Vec::new()), worst, COLOURS[1], "");
        Figure {
            name: "starts",
            title: format!("{}; dots mark the worst start", report.request.setup.chain),
            charts: vec![chart],
        }
    })
}
