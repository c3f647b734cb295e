//! Distance against time, on the hypercube.

use super::distance_chart;
use crate::experiment::{Run, couple, run, solve};
use crate::output::chart::{COLOURS, Chart, Figure, Heat, INK, Mark};
use crate::output::text;

/// The cells along each side of a heat map.
const HEAT_CELLS: usize = 160;

pub fn caption(run: &Run) -> String {
    format!("{}, from {}", run.model, text::start(run.start, run.model.n()))
}

fn finish(mut chart: Chart, run: &Run, title: String) -> Figure {
    if let Some(cutoff) =
        run.model.cutoff_time().filter(|&cutoff| cutoff > 0.0 && cutoff <= run.steps().into())
    {
        chart.add(Mark::Dotted, [(cutoff, 0.0), (cutoff, 1.0)], COLOURS[6], "predicted cutoff");
    }
    Figure { name: "curve", title, charts: vec![chart] }
}

pub fn measured(report: &run::Report) -> Figure {
    let mut chart = distance_chart("Distance to stationarity", report.request.steps());
    let estimates = || report.curve.iter().map(|point| (f64::from(point.estimate.t), point.estimate));
    chart.add_band(estimates().map(|(t, point)| [t, point.tv_lo, point.tv_hi]), COLOURS[0]);
    chart.add(Mark::Line, estimates().map(|(t, point)| (t, point.tv)), COLOURS[0], "estimate, 95% band");
    chart.add(Mark::Dotted, estimates().map(|(t, point)| (t, point.tv_plugin)), COLOURS[1], "plug-in");
    chart.add(
        Mark::Dashed,
        report.curve.iter().filter_map(|point| Some((point.estimate.t.into(), point.tv_exact?))),
        INK,
        "exact",
    );
    finish(
        chart,
        &report.request,
        format!("{}; {} chains", caption(&report.request), text::count(report.histograms[0].total())),
    )
}

pub fn exact(report: &solve::Report) -> Figure {
    let run = &report.request.run;
    let mut chart = distance_chart("Exact distance to stationarity", run.steps());
    let series = |value: fn(&solve::Point) -> Option<f64>| {
        report.curve.iter().filter_map(move |point| Some((point.t.into(), value(point)?)))
    };
    chart.add(Mark::Line, series(|point| Some(point.tv)), INK, "exact");
    if let (Some(false), Some(ones)) = (report.ones_is_worst, report.by_start.last()) {
        chart.add(
            Mark::Dashed,
            run.times.iter().map(|&t| t.into()).zip(ones.iter().copied()),
            COLOURS[0],
            "from all ones",
        );
    }
    chart.add(Mark::Dashed, series(|point| point.bounds.bound_moments), COLOURS[1], "moment bound");
    chart.add(Mark::Dashed, series(|point| point.bounds.bound_azuma), COLOURS[2], "Azuma bound");
    finish(
        chart,
        run,
        if report.request.worst { format!("{}, from the worst start", run.model) } else { caption(run) },
    )
}

pub fn by_start(report: &solve::Report) -> Option<Figure> {
    let run = &report.request.run;
    let starts = report.by_start.len();
    report.request.worst.then(|| {
        let mut chart = distance_chart("Distance by start weight and time", run.steps());
        chart.y.label = "ones in the start".into();
        chart.y.range = Some([-0.5, starts as f64 - 0.5]);
        // The times need not be even, so each column shows the nearest one.
        let columns = HEAT_CELLS.min(4 * run.times.len());
        let nearest = |column: usize| {
            let t = (f64::from(run.steps()) * (column as f64 + 0.5) / columns as f64).round() as u32;
            (0..run.times.len()).min_by_key(|&index| run.times[index].abs_diff(t)).unwrap_or(0)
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
            title: format!("{}; dots mark the worst start", run.model),
            charts: vec![chart],
        }
    })
}

pub fn coupled(report: &couple::Report) -> Figure {
    let run = &report.request.run;
    let mut chart = distance_chart(
        &format!("The {} coupling bounds the distance", report.request.coupling.name()),
        run.steps(),
    );
    let points = || report.curve.iter().map(|point| (f64::from(point.t), point));
    chart.add_band(points().map(|(t, point)| [t, point.unmet, point.unmet_hi]), COLOURS[1]);
    chart.add(Mark::Line, points().map(|(t, point)| (t, point.unmet)), COLOURS[1], "unmet pairs, 95% bound");
    chart.add(
        Mark::Line,
        points().filter_map(|(t, point)| Some((t, point.tv_exact?))),
        INK,
        "exact distance",
    );
    finish(chart, run, caption(run))
}
