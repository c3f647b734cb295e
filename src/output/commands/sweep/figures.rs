//! The figures of a sweep.

use crate::experiment::{SweepFit, SweepPoint, SweepReport};
use crate::graph::Lattice;
use crate::output::chart::{COLOURS, Chart, INK, Mark, shade};
use crate::output::commands::MOST_CHARTS;
use crate::output::{Figure, text};

pub fn main(report: &SweepReport) -> Figure {
    figure(report, "cutoff", "Distance to stationarity as n grows", each_target(report, scaled))
}

pub fn others(report: &SweepReport) -> Vec<Figure> {
    let targets = report.series();
    // Targets on different scales cannot share their axes.
    let by_law = || targets.chunk_by(|first, second| first.0.law == second.0.law);
    let window_title = "The window, t(0.1) − t(0.9), beside the mixing time";
    vec![
        figure(report, "profile", "The shape of the fall", each_target(report, profile)),
        figure(
            report,
            "growth",
            &format!("Mixing time to ε = {}", report.eps),
            by_law().map(growth).collect(),
        ),
        figure(report, "window", window_title, by_law().flat_map(windows).collect()),
    ]
}

/// One target's fit, and its points.
type OfTarget<'a> = (&'a SweepFit, &'a [SweepPoint]);

fn each_target(report: &SweepReport, chart: fn(&OfTarget) -> Chart) -> Vec<Chart> {
    report.series().iter().take(MOST_CHARTS).map(chart).collect()
}

fn figure(report: &SweepReport, name: &'static str, title: &str, charts: Vec<Chart>) -> Figure {
    let how = match name {
        _ if report.is_exact => "exact",
        "cutoff" | "profile"
            if report.points.iter().any(|point| point.band.iter().any(|(_, [_, high])| high.is_nan())) =>
        {
            "simulated, shaded down to a 95% lower bound"
        }
        "cutoff" | "profile" => "simulated, with 95% bands",
        _ => "simulated",
    };
    let kernel = report.points[0].setup.chain.kernel();
    Figure { name, title: format!("{title}{} ({kernel}, {how})", on_graphs(&report.points)), charts }
}

fn lattice(point: &SweepPoint) -> Option<&Lattice> {
    point.setup.chain.family.interactions()?.as_lattice()
}

/// Names the greatest lattice or graph of sites, if there is one.
pub fn on_graphs(points: &[SweepPoint]) -> String {
    let greatest =
        points.iter().max_by_key(|point| point.n).and_then(|point| point.setup.chain.family.interactions());
    greatest.map_or(String::new(), |graph| format!(", up to {graph}"))
}

/// The sides of a lattice, the vertices of a graph, or else n.
pub fn size(point: &SweepPoint) -> String {
    match (lattice(point).map(|lattice| &lattice.sides[..]), point.vertices) {
        (Some(sides @ [_, _, ..]), _) => sides.iter().map(u32::to_string).collect::<Vec<_>>().join("×"),
        (_, Some(vertices)) => format!("{vertices} vertices"),
        _ => format!("n = {}", text::count(point.n)),
    }
}

/// The label of the time, rescaled so that all sizes fall together under cutoff.
pub fn clock(point: &SweepPoint) -> String {
    per("t", point.growth().names.time)
}

/// A target and its start.
pub fn label(fit: &SweepFit, points: &[SweepPoint]) -> String {
    let largest = &points[points.len() - 1];
    let is_one_start = points.iter().all(|point| point.start_name == largest.start_name);
    format!("{}, from {}", fit.target, if is_one_start { &largest.start_name } else { "the slowest start" })
}

/// A quotient, as an axis is labelled. The unit may be empty.
fn per(quantity: &str, unit: &str) -> String {
    match unit {
        "" => quantity.into(),
        _ if unit.contains(' ') && unit != "ln n" => format!("{quantity} / ({unit})"),
        _ => format!("{quantity} / {unit}"),
    }
}

/// One curve for each n, against a rescaled time.
fn chart_by_size(
    (fit, points): &OfTarget,
    x_label: &str,
    rescale: impl Fn(&SweepPoint, f64) -> Option<f64>,
) -> Chart {
    let mut chart = Chart::of_distance(&label(fit, points), 0);
    chart.x.label = x_label.into();
    chart.x.range = None;
    let sizes: Vec<_> = points.chunk_by(|first, second| first.n == second.n).collect();
    for (index, graphs) in sizes.iter().enumerate() {
        let mut label = size(&graphs[0]);
        for point in *graphs {
            // Without an upper edge, a band would fill the chart. It then reaches only from the lower one to the estimate.
            let edges = |&(t, tv): &(u32, f64)| {
                let [low, high] = point.band_at(t)?;
                Some([rescale(point, t.into())?, low, if high.is_nan() { tv } else { high }])
            };
            chart.add_band(point.curve.iter().filter_map(edges), shade(index, sizes.len()));
            let curve = point.curve.iter().filter_map(|&(t, tv)| Some((rescale(point, t.into())?, tv)));
            chart.add(Mark::Line, curve, shade(index, sizes.len()), std::mem::take(&mut label));
        }
    }
    chart.series.sort_by_key(|series| !matches!(series.mark, Mark::Band(_)));
    chart
}

fn scaled(target: &OfTarget) -> Chart {
    let mut chart = chart_by_size(target, &clock(&target.1[0]), |point, t| Some(t / point.growth().time()));
    let step = target.0.predicted.into_iter().flat_map(|constant| [(constant, 0.0), (constant, 1.0)]);
    chart.add(Mark::Dashed, step, INK, "predicted cutoff");
    chart.mark_noise(target.1.iter().filter_map(|point| point.noise).reduce(f64::max));
    chart
}

/// Around the predicted cutoff, beside any limit. Without a prediction only the mixing time sets the scale, so that the
/// curves steepen under cutoff and not otherwise.
fn profile(target: &OfTarget) -> Chart {
    let (fit, points) = *target;
    if fit.predicted.is_none() {
        return chart_by_size(target, "t / t_mix", |point, t| Some(t / point.t_mix?));
    }
    let names = points[0].growth().names;
    let constant = text::optional(fit.predicted, |constant| text::significant(constant, 3));
    let x_label = per(&format!("(t − {constant} {})", names.time), names.window);
    let offset = |point: &SweepPoint, t: f64| Some(point.in_windows(t - point.setup.chain.cutoff_time()?));
    let limit = |point: &SweepPoint, offset: f64| point.setup.chain.limit_profile(&point.setup.start, offset);
    let mut chart = chart_by_size(target, &x_label, offset);
    let [left, right] = around_fall(&chart);
    chart.x.range = Some([left, right]);
    if points.iter().any(|point| limit(point, 0.0).is_none()) {
        return chart;
    }
    let offsets = (0..=200).map(|index| left + (right - left) * f64::from(index) / 200.0);
    let largest = &points[points.len() - 1];
    chart.add(Mark::Dashed, offsets.filter_map(|c| Some((c, limit(largest, c)?))), INK, "limit profile");

    let mut residuals = Chart::new("Residuals", x_label, "curve − limit");
    residuals.x.range = Some([left, right]);
    for (index, point) in points.iter().enumerate() {
        let gap =
            |&(t, tv): &(u32, f64)| offset(point, t.into()).and_then(|c| Some((c, tv - limit(point, c)?)));
        residuals.add(Mark::Line, point.curve.iter().filter_map(gap), shade(index, points.len()), "");
    }
    chart.below = (!residuals.series.is_empty()).then(|| Box::new(residuals));
    chart
}

/// The range of x without a long plateau before the curves fall.
fn around_fall(chart: &Chart) -> [f64; 2] {
    let [left, right] = chart.ranges()[0];
    let lines = chart.series.iter().filter(|series| matches!(series.mark, Mark::Line));
    let falling = lines.flat_map(|series| &series.points).filter(|point| point.1 < 0.99);
    let begins = falling.map(|point| point.0).reduce(f64::min).unwrap_or(left);
    [left.max(begins - (right - begins) / 4.0), right]
}

fn growth(targets: &[OfTarget]) -> Chart {
    let names = targets[0].1[0].growth().names;
    let mut chart = Chart::new("The slope is the cutoff constant", names.ratio, per("t_mix", names.window));
    for ((fit, points), colour) in targets.iter().zip(COLOURS.into_iter().cycle()) {
        let ratios = || points.iter().map(|point| point.growth().ratio);
        let line = ratios().filter_map(|x| Some((x, fit.linear_term? + fit.constant? * x)));
        chart.add(Mark::Dashed, line, colour, "");
        let times = ratios().zip(*points).filter_map(|(x, point)| Some((x, point.in_windows(point.t_mix?))));
        let slope = fit
            .constant
            .map_or(String::new(), |constant| format!(": slope {}", text::significant(constant, 3)));
        chart.add(Mark::Dots(Vec::new()), times, colour, format!("{}{slope}", label(fit, points)));
        let bounds =
            ratios().zip(*points).filter_map(|(x, point)| Some((x, point.in_windows(point.t_upper?))));
        let slope = fit
            .upper_constant
            .map_or(String::new(), |constant| format!(": slope {}", text::significant(constant, 3)));
        chart.add(Mark::Dotted, bounds, colour, format!("its upper bound{slope}"));
    }
    chart
}

fn windows(targets: &[OfTarget]) -> Vec<Chart> {
    let chart = |title: &str, y_label: &str, value: fn(&SweepPoint) -> Option<f64>| {
        let mut chart = Chart::new(title, "ln n", y_label);
        for ((fit, points), colour) in targets.iter().zip(COLOURS.into_iter().cycle()) {
            let values = || points.iter().filter_map(|point| Some((f64::from(point.n).ln(), value(point)?)));
            chart.add(Mark::Line, values(), colour, "");
            chart.add(Mark::Dots(Vec::new()), values(), colour, label(fit, points));
        }
        chart.y.range = Some([0.0, 1.05 * chart.ranges()[1][1]]);
        chart
    };
    let unit = targets[0].1[0].growth().names.window;
    let order = if unit.is_empty() { "a few sweeps".into() } else { format!("order {unit}") };
    vec![
        chart(&format!("Level for a window of {order}"), &per("window", unit), |point| {
            Some(point.in_windows(point.window?))
        }),
        chart("Falls toward 0 under cutoff", "window / t_mix", SweepPoint::relative_window),
    ]
}
