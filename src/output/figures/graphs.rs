//! The statistics of graphs: in a sample, and over time.

use super::{MOST_CHARTS, distance_chart, outline};
use crate::experiment::{burnin, sample};
use crate::output::chart::{COLOURS, Chart, Figure, INK, Mark};
use crate::output::text;

pub fn distributions(report: &sample::Report) -> Figure {
    let chart = |statistic: &sample::Statistic| {
        let mut chart = Chart::new(&statistic.name, &statistic.name, "density");
        let (low, high) = statistic
            .values
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
        let bins = (2.0 * (statistic.values.len() as f64).cbrt()).min(60.0);
        // Bins of whole numbers must hold equally many of them.
        let is_whole = low == high || statistic.values.iter().all(|value| value.fract() == 0.0);
        let (first, width) = if is_whole {
            (low - 0.5, ((high - low) / bins).round().max(1.0))
        } else {
            (low, (high - low) / bins)
        };
        let mut counts = vec![0.0; ((high - first) / width) as usize + 1];
        statistic.values.iter().for_each(|value| counts[((value - first) / width) as usize] += 1.0);
        let outline = outline(first, width, &counts);
        let peak = outline.iter().map(|point| point.1).fold(0.0, f64::max);
        chart.add_band(outline.iter().map(|&(x, y)| [x, 0.0, y]), COLOURS[0]);
        chart.add(Mark::Line, outline, COLOURS[0], "sample");
        chart.add(
            Mark::Dashed,
            statistic.observed.into_iter().flat_map(|x| [(x, 0.0), (x, peak)]),
            COLOURS[1],
            "observed",
        );
        chart
    };
    let title = format!("{} graphs: {}", text::count(report.ids.len() as u64), report.request.model);
    Figure {
        name: "statistics",
        title,
        charts: report.statistics.iter().take(MOST_CHARTS).map(chart).collect(),
    }
}

pub fn bracket(report: &burnin::Report) -> Figure {
    let mut chart = distance_chart("Distance to stationarity, from the worst of the starts", report.steps);
    let points = || report.curve.iter().map(|point| (f64::from(point.t), point));
    chart.add_band(points().filter_map(|(t, point)| Some([t, point.tv_lo, point.tv_hi?])), COLOURS[0]);
    chart.add(
        Mark::Line,
        points().filter_map(|(t, point)| Some((t, point.tv_hi?))),
        COLOURS[1],
        "upper bound",
    );
    chart.add(Mark::Line, points().map(|(t, point)| (t, point.tv_lo)), COLOURS[0], "lower bound");
    let estimate = if report.basis == burnin::Basis::Statistics { Mark::Line } else { Mark::Dotted };
    chart.add(estimate, points().map(|(t, point)| (t, point.tv_statistics)), COLOURS[2], "statistics alone");
    let eps = report.request.tolerance;
    chart.add(Mark::Dotted, [(0.0, eps), (report.steps.into(), eps)], COLOURS[6], format!("ε = {eps}"));
    chart.add(
        Mark::Dashed,
        report.burnin.into_iter().flat_map(|t| [(t.into(), 0.0), (t.into(), 1.0)]),
        INK,
        "burn-in",
    );
    Figure { name: "curve", title: report.request.model.to_string(), charts: vec![chart] }
}

pub fn tracks(report: &burnin::Report) -> Figure {
    let chart = |tracks: &[burnin::Track]| {
        let mut chart = Chart::new(&tracks[0].name, "steps t", "mean ± sd");
        for (track, colour) in tracks.iter().zip(COLOURS) {
            let points = || track.curve.iter().map(|point| (f64::from(point.t), point.moments));
            chart.add_band(points().map(|(t, at)| [t, at.mean - at.sd, at.mean + at.sd]), colour);
            chart.add(
                Mark::Line,
                points().map(|(t, at)| (t, at.mean)),
                colour,
                format!("from {}", track.start),
            );
        }
        chart.add(
            Mark::Dashed,
            tracks[0].observed.into_iter().flat_map(|y| [(0.0, y), (report.steps.into(), y)]),
            INK,
            "observed",
        );
        // The complete graph's values would dwarf all that matters, so the view keeps to the ends.
        let ends = tracks
            .iter()
            .map(|track| track.end().moments)
            .flat_map(|end| [end.mean - 6.0 * end.sd, end.mean + 6.0 * end.sd]);
        let (low, high) = ends
            .chain(tracks[0].observed)
            .fold((f64::MAX, f64::MIN), |(low, high), y| (low.min(y), high.max(y)));
        let [bottom, top] = chart.ranges()[1];
        let room = 0.04 * (high - low);
        let is_never_negative =
            tracks.iter().flat_map(|track| &track.curve).all(|point| point.moments.mean >= 0.0);
        let bottom = if is_never_negative { bottom.max(0.0) } else { bottom };
        chart.x.range = Some([0.0, report.steps.into()]);
        chart.y.range = (low < high).then(|| [bottom.max(low - room), top.min(high + room)]);
        chart
    };
    let charts = report.by_statistic().take(MOST_CHARTS).map(chart).collect();
    Figure { name: "statistics", title: report.request.model.to_string(), charts }
}
