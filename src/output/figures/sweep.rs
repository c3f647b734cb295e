//! How the curves change with n.

use super::{MOST_CHARTS, distance_chart};
use crate::experiment::sweep::{Fit, Point, Report};
use crate::output::chart::{COLOURS, Chart, Figure, INK, Mark, shade};
use crate::output::text;

type Family<'a> = (&'a Fit, &'a [Point]);

pub fn all(report: &Report) -> Vec<Figure> {
    let families: Vec<Family> =
        report.fits.iter().zip(report.points.chunk_by(|a, b| a.parameter == b.parameter)).collect();
    let how = if report.request.exact { "exact" } else { "simulated" };
    let figure = |name, title: &str, charts| Figure {
        name,
        title: format!("{title} ({}, {how})", report.points[0].model.kernel()),
        charts,
    };
    let each = |chart: fn(&Family) -> Chart| families.iter().take(MOST_CHARTS).map(chart).collect();
    vec![
        figure("cutoff", "Distance to stationarity as n grows", each(scaled)),
        figure("profile", "The curves in window coordinates", each(profile)),
        figure("growth", &format!("Mixing time to ε = {}", report.eps), vec![growth(&families)]),
        figure("window", "The window, t(0.1) − t(0.9), beside the mixing time", windows(&families)),
    ]
}

fn n_log_n(point: &Point) -> f64 {
    f64::from(point.n) * f64::from(point.n).ln()
}

/// One curve for each n, against a rescaled time.
fn family_chart(
    (fit, points): &Family,
    x_label: &str,
    rescale: impl Fn(&Point, f64) -> Option<f64>,
) -> Chart {
    let mut chart = distance_chart(&fit.target.to_string(), 0);
    chart.x.label = x_label.into();
    chart.x.range = None;
    for (index, point) in points.iter().enumerate() {
        let curve = point.curve.iter().filter_map(|&(t, tv)| Some((rescale(point, t.into())?, tv)));
        chart.add(Mark::Line, curve, &shade(index, points.len()), format!("n = {}", text::count(point.n)));
    }
    chart
}

fn scaled(family: &Family) -> Chart {
    let mut chart = family_chart(family, "t / (n ln n)", |point, t| Some(t / n_log_n(point)));
    let step = family.0.predicted.into_iter().flat_map(|constant| [(constant, 0.0), (constant, 1.0)]);
    chart.add(Mark::Dashed, step, INK, "predicted cutoff");
    chart
}

fn profile(family: &Family) -> Chart {
    let Some(constant) = family.0.predicted else {
        return family_chart(family, "(t − t_mix) / window", |point, t| {
            Some((t - point.t_mix?) / point.window?)
        });
    };
    let label = format!("(t − {} n ln n) / n", text::significant(constant, 3));
    let mut chart =
        family_chart(family, &label, |point, t| Some((t - constant * n_log_n(point)) / f64::from(point.n)));
    let model = &family.1[0].model;
    let [left, right] = chart.ranges()[0];
    let is_from_the_far_end = family.1.iter().all(|point| point.start == point.model.least_likely_end());
    let limit = (0..=200)
        .map(|index| left + (right - left) * f64::from(index) / 200.0)
        .filter(|_| is_from_the_far_end);
    chart.add(Mark::Dashed, limit.filter_map(|c| Some((c, model.limit_profile(c)?))), INK, "limit profile");
    chart
}

fn growth(families: &[Family]) -> Chart {
    let mut chart = Chart::new("The slope is the cutoff constant", "ln n", "t_mix / n");
    for ((fit, points), colour) in families.iter().zip(COLOURS.iter().cycle()) {
        let log_sizes = || points.iter().map(|point| f64::from(point.n).ln());
        let line = log_sizes().filter_map(|x| Some((x, fit.linear_term? + fit.constant? * x)));
        chart.add(Mark::Dashed, line, colour, "");
        let times =
            log_sizes().zip(*points).filter_map(|(x, point)| Some((x, point.t_mix? / f64::from(point.n))));
        let slope = fit
            .constant
            .map_or(String::new(), |constant| format!(": slope {}", text::significant(constant, 3)));
        chart.add(Mark::Dots(Vec::new()), times, colour, format!("{}{slope}", fit.target));
    }
    chart
}

fn windows(families: &[Family]) -> Vec<Chart> {
    let chart = |title: &str, y_label: &str, value: fn(&Point) -> Option<f64>| {
        let mut chart = Chart::new(title, "ln n", y_label);
        for ((fit, points), colour) in families.iter().zip(COLOURS.iter().cycle()) {
            let values = || points.iter().filter_map(|point| Some((f64::from(point.n).ln(), value(point)?)));
            chart.add(Mark::Line, values(), colour, "");
            chart.add(Mark::Dots(Vec::new()), values(), colour, fit.target.to_string());
        }
        chart.y.range = Some([0.0, 1.05 * chart.ranges()[1][1]]);
        chart
    };
    vec![
        chart("Level for a window of order n", "window / n", |point| {
            Some(point.window? / f64::from(point.n))
        }),
        chart("Falls toward 0 under cutoff", "window / t_mix", Point::relative_window),
    ]
}
