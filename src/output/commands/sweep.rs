//! `sweep`: how the curves change with n.

use super::curves;
use super::{Answer, MOST_CHARTS, Paragraph, Question, Table};
use crate::estimate::Obstacle;
use crate::experiment::{Sweep, SweepFit, SweepPoint, SweepReport, SweepScatter};
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, INK, Mark, shade};
use crate::output::tables::{Csv, Joined, from_objects};
use crate::output::text::{self, count, optional, significant, table};
use serde_json::{Value, json};

impl Question for Sweep {
    fn asked(&self) -> Value {
        let setups = || self.runs.iter().map(|run| &run.setup);
        let models: Vec<_> = setups().map(|setup| setup.chain.description()["model"].take()).collect();
        let starts: Vec<_> = setups().map(curves::start).collect();
        json!({ "model": models, "kernel": self.runs[0].setup.chain.kernel(), "start": starts, "exact": self.exact })
    }

    fn file_stems(&self) -> &'static [&'static str] {
        &["fits", "points", "curves", "scatter", "cutoff", "profile", "growth", "window"]
    }
}

impl Answer for SweepReport {
    fn findings(&self) -> Vec<Paragraph> {
        findings(self)
    }

    fn main_figure(&self) -> Figure {
        figure(self, "cutoff", "Distance to stationarity as n grows", each_target(self, scaled))
    }

    fn other_figures(&self) -> Vec<Figure> {
        let targets = self.series();
        vec![
            figure(self, "profile", "The curves in window coordinates", each_target(self, profile)),
            figure(self, "growth", &format!("Mixing time to ε = {}", self.eps), vec![growth(&targets)]),
            figure(self, "window", "The window, t(0.1) − t(0.9), beside the mixing time", windows(&targets)),
        ]
    }

    fn tables(&self) -> Vec<Table<'_>> {
        let mut tables = vec![
            ("fits.csv", from_objects(&self.fits)),
            ("points.csv", from_objects(&self.points)),
            ("curves.csv", curve_table(self)),
        ];
        if !self.scatter.is_empty() {
            tables.push(("scatter.csv", from_objects(&self.scatter)));
        }
        tables
    }

    fn heading(&self, main_figure: &Figure) -> String {
        format!("{}: {}", main_figure.title, main_figure.charts[0].title)
    }
}

fn findings(report: &SweepReport) -> Vec<Paragraph> {
    let has_upper = report.points.iter().any(|point| point.t_upper.is_some());
    let with_upper = |mut cells: Vec<String>, upper: String| {
        cells.extend(has_upper.then_some(upper));
        cells
    };
    // A whole sweep is too coarse a unit for a time of a few.
    let is_fine = report.points[0].setup.chain.kernel().is_sweep() && !report.is_exact;
    let steps = |steps: f64| {
        if is_fine && steps < 100.0 { format!("{steps:.1}") } else { count(steps.round() as u64) }
    };
    let ratio = |value: Option<f64>| optional(value, |value| format!("{value:.3}"));
    let point = |point: &SweepPoint| {
        let cells = vec![
            what_of(point),
            point.start_name.clone(),
            count(point.n),
            optional(point.t_mix, steps),
            optional(point.window, steps),
            ratio(point.relative_window()),
            match point.relaxation_time.zip(point.relaxation_time_se) {
                Some((time, error)) => format!("{} ± {}", significant(time, 3), significant(error, 2)),
                None => optional(point.relaxation_time, |time| significant(time, 4)),
            },
        ];
        with_upper(cells, optional(point.t_upper, steps))
    };
    let fit = |fit: &SweepFit| {
        let constant = |value| optional(value, |value| significant(value, 4));
        let interval = optional(fit.constant_lo, |_| {
            format!("{} to {}", constant(fit.constant_lo), constant(fit.constant_hi))
        });
        let cutoff = fit.cutoff.map_or("unclear", |cutoff| if cutoff { "yes" } else { "no" });
        let laws = [
            constant(fit.constant),
            interval,
            constant(fit.predicted),
            ratio(fit.exponent),
            ratio(fit.window_exponent),
            cutoff.into(),
        ];
        with_upper([fit.target.clone()].into_iter().chain(laws).collect(), constant(fit.upper_constant))
    };
    let key = format!(
        "C is fitted in t_mix({}) = {}. Its 95% interval covers {} the line, and not\n\
         what finite sizes leave over. An exponent is the slope against ln n of a logarithm.\n\
         The window is t_mix(0.1) − t_mix(0.9); under cutoff it shrinks beside t_mix.",
        report.eps,
        by_unit(&report.points[0], "C n ln n + b n", "C ln n + b"),
        if report.is_exact { "the scatter about" } else { "the noise and the scatter about" }
    );
    let is_of_summaries = !report.is_exact && report.points[0].setup.chain.lumped().is_none();
    let of_summaries = if report.points.iter().any(|point| point.is_outdated) {
        Some(curves::OUTDATED.into())
    } else {
        is_of_summaries.then(|| {
            "t_mix is that of the slowest witness, and the whole state needs at least as long.".into()
        })
    };
    let of_pairs = has_upper
        .then(|| "The upper bound, from coupled pairs, holds for the whole state and every start.".into());
    let left_out = report.points.iter().filter_map(|point| {
        let cause = match point.reason? {
            Obstacle::TooFewSteps => format!("it does not mix within {} steps", count(point.steps)),
            Obstacle::TooFewChains => "too few chains".into(),
            Obstacle::TooFewTimes => curves::too_few_times(&point.setup),
            Obstacle::Barrier => curves::BARRIER.into(),
            Obstacle::Periodic => "the chain is periodic".into(),
            Obstacle::NotMixed | Obstacle::NoUpperBound => "not mixed; `burnin()` shows why".into(),
        };
        Some(format!("Left out of the fit, {} at n = {}: {cause}.", what_of(point), count(point.n)))
    });
    let points = table(
        &["target", "start", "n", "t_mix", "window", "window/t_mix", "relaxation time", "upper bound"]
            [..7 + usize::from(has_upper)],
        2,
        report.points.iter().map(point),
    );
    let fits = table(
        &[
            "target",
            "C",
            "interval of the fit",
            "predicted",
            "exponent",
            "of window",
            "cutoff",
            "C of upper bound",
        ][..7 + usize::from(has_upper)],
        1,
        report.fits.iter().map(fit),
    );
    let lines = key.lines().map(String::from).chain(of_summaries).chain(of_pairs).chain(left_out);
    vec![
        Paragraph::Table(points),
        scatter_table(&report.scatter),
        Paragraph::Table(fits),
        Paragraph::Lines(lines.collect()),
    ]
}

fn what_of(point: &SweepPoint) -> String {
    point.graph.as_ref().map_or_else(|| point.target.clone(), |graph| format!("{}; {graph}", point.target))
}

fn scatter_table(scatter: &[SweepScatter]) -> Paragraph {
    let row = |size: &SweepScatter| {
        let [mean, sd, noise] = [(size.moments.mean, 4), (size.moments.sd, 2), (size.noise, 2)]
            .map(|(value, digits)| significant(value, digits));
        vec![
            size.target.clone(),
            count(size.n),
            format!("{} of {}", size.graphs, size.graphs + size.left_out),
            mean,
            sd,
            noise,
        ]
    };
    let header = ["target", "n", "graphs", "mean t_mix", "sd among graphs", "noise, at most"];
    Paragraph::Table(if scatter.is_empty() {
        String::new()
    } else {
        table(&header, 1, scatter.iter().map(row))
    })
}

fn curve_table(report: &SweepReport) -> Csv<'_> {
    from_objects(report.points.iter().flat_map(|point| {
        point.curve.iter().map(|(t, tv)| Joined {
            first: point.parameter,
            second: json!({ "n": point.n, "t": t, "tv": tv, "is_noise": point.noise.is_some_and(|noise| *tv < noise), "target": point.target, "graph": point.graph }),
        })
    }))
}

/// One target's fit, and its points.
type OfTarget<'a> = (&'a SweepFit, &'a [SweepPoint]);

fn each_target(report: &SweepReport, chart: fn(&OfTarget) -> Chart) -> Vec<Chart> {
    report.series().iter().take(MOST_CHARTS).map(chart).collect()
}

fn figure(report: &SweepReport, name: &'static str, title: &str, charts: Vec<Chart>) -> Figure {
    let how = if report.is_exact { "exact" } else { "simulated" };
    Figure { name, title: format!("{title} ({}, {how})", report.points[0].setup.chain.kernel()), charts }
}

/// A target and its start.
fn label(fit: &SweepFit, points: &[SweepPoint]) -> String {
    let largest = &points[points.len() - 1];
    let is_one_start = points.iter().all(|point| point.start_name == largest.start_name);
    format!("{}, from {}", fit.target, if is_one_start { &largest.start_name } else { "the slowest start" })
}

/// One wording if a step is a single move, and another if it is a sweep.
fn by_unit(point: &SweepPoint, of_moves: &'static str, of_sweeps: &'static str) -> &'static str {
    if point.setup.chain.kernel().is_sweep() { of_sweeps } else { of_moves }
}

fn n_log_n(point: &SweepPoint) -> f64 {
    f64::from(point.n) * f64::from(point.n).ln()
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
        let mut label = format!("n = {}", text::count(graphs[0].n));
        for point in *graphs {
            let curve = point.curve.iter().filter_map(|&(t, tv)| Some((rescale(point, t.into())?, tv)));
            chart.add(Mark::Line, curve, shade(index, sizes.len()), std::mem::take(&mut label));
        }
    }
    chart
}

fn scaled(target: &OfTarget) -> Chart {
    let mut chart = chart_by_size(target, by_unit(&target.1[0], "t / (n ln n)", "t / ln n"), |point, t| {
        Some(point.in_sweeps(t) / f64::from(point.n).ln())
    });
    let step = target.0.predicted.into_iter().flat_map(|constant| [(constant, 0.0), (constant, 1.0)]);
    chart.add(Mark::Dashed, step, INK, "predicted cutoff");
    chart.mark_noise(target.1.iter().filter_map(|point| point.noise).reduce(f64::max));
    chart
}

fn profile(target: &OfTarget) -> Chart {
    let Some(constant) = target.0.predicted else {
        return chart_by_size(target, "(t − t_mix) / window", |point, t| {
            Some((t - point.t_mix?) / point.window?)
        });
    };
    let x_label = format!("(t − {} n ln n) / n", text::significant(constant, 3));
    let offset = |point: &SweepPoint, t: f64| (t - constant * n_log_n(point)) / f64::from(point.n);
    let mut chart = chart_by_size(target, &x_label, |point, t| Some(offset(point, t)));
    let points = target.1;
    let is_from_the_far_end = points.iter().all(|point| point.setup.chain.is_slow_start(&point.setup.start));
    let (Some(model), true) = (points[0].setup.chain.lumped(), is_from_the_far_end) else { return chart };
    let [left, right] = chart.ranges()[0];
    let offsets = (0..=200).map(|index| left + (right - left) * f64::from(index) / 200.0);
    chart.add(Mark::Dashed, offsets.filter_map(|c| Some((c, model.limit_profile(c)?))), INK, "limit profile");

    let mut residuals = Chart::new("Residuals", x_label, "curve − limit");
    residuals.x.range = Some([left, right]);
    for (index, point) in points.iter().enumerate() {
        let curve = point.curve.iter().map(|&(t, tv)| (offset(point, t.into()), tv));
        let gaps = curve.filter_map(|(c, tv)| Some((c, tv - model.limit_profile(c)?)));
        residuals.add(Mark::Line, gaps, shade(index, points.len()), "");
    }
    chart.below = (!residuals.series.is_empty()).then(|| Box::new(residuals));
    chart
}

fn growth(targets: &[OfTarget]) -> Chart {
    let mut chart = Chart::new(
        "The slope is the cutoff constant",
        "ln n",
        by_unit(&targets[0].1[0], "t_mix / n", "t_mix"),
    );
    for ((fit, points), colour) in targets.iter().zip(COLOURS.into_iter().cycle()) {
        let log_sizes = || points.iter().map(|point| f64::from(point.n).ln());
        let line = log_sizes().filter_map(|x| Some((x, fit.linear_term? + fit.constant? * x)));
        chart.add(Mark::Dashed, line, colour, "");
        let times =
            log_sizes().zip(*points).filter_map(|(x, point)| Some((x, point.in_sweeps(point.t_mix?))));
        let slope = fit
            .constant
            .map_or(String::new(), |constant| format!(": slope {}", text::significant(constant, 3)));
        chart.add(Mark::Dots(Vec::new()), times, colour, format!("{}{slope}", label(fit, points)));
        let bounds =
            log_sizes().zip(*points).filter_map(|(x, point)| Some((x, point.in_sweeps(point.t_upper?))));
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
    let first = &targets[0].1[0];
    let title = by_unit(first, "Level for a window of order n", "Level for a window of a few sweeps");
    vec![
        chart(title, by_unit(first, "window / n", "window"), |point| Some(point.in_sweeps(point.window?))),
        chart("Falls toward 0 under cutoff", "window / t_mix", SweepPoint::relative_window),
    ]
}
