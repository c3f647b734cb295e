//! `sweep`: how the curves change with n.

pub mod figures;

use super::curves;
use super::{Answer, Paragraph, Question, Table};
use crate::estimate::Obstacle;
use crate::experiment::{Sweep, SweepFit, SweepPoint, SweepReport, SweepScatter};
use crate::output::Figure;
use crate::output::tables::{Csv, Joined, from_objects};
use crate::output::text::{count, optional, significant, table};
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
        figures::main(self)
    }

    fn other_figures(&self) -> Vec<Figure> {
        figures::others(self)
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
    let mut laws: Vec<_> = report.fits.iter().map(|fit| &fit.law[..]).collect();
    laws.dedup();
    let is_predicted = report.fits.iter().any(|fit| fit.predicted.is_some());
    let of_prediction = is_predicted.then(|| "The predicted C is that of the worst start.".into());
    let letters = report.points[0].growth().names.letters.map(String::from);
    let key = format!(
        "C is fitted in t_mix({}) = {}. Its 95% interval covers {} the line, and not\n\
         what finite sizes leave over. An exponent is the slope against ln n of a logarithm.\n\
         The window is t_mix(0.1) − t_mix(0.9); under cutoff it shrinks beside t_mix.",
        report.eps,
        laws.join(", or "),
        if report.is_exact { "the scatter about" } else { "the noise and the scatter about" }
    );
    let is_of_summaries = !report.is_exact && !report.points[0].setup.chain.is_lumped();
    let of_summaries = if report.points.iter().any(|point| point.is_outdated) {
        Some(curves::OUTDATED.into())
    } else {
        is_of_summaries.then(|| {
            "t_mix is that of the slowest witness, and the whole state needs at least as long.".into()
        })
    };
    let enclose = report.points.iter().all(|point| point.setup.chain.pairs_enclose_every_start());
    let starts = if enclose { "every start" } else { "this start" };
    let of_pairs = has_upper
        .then(|| format!("The upper bound, from coupled pairs, holds for the whole state and {starts}."));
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
    let lines = key
        .lines()
        .map(String::from)
        .chain(of_prediction)
        .chain(letters)
        .chain(of_summaries)
        .chain(of_pairs)
        .chain(left_out);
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
        point.curve.iter().map(|&(t, tv)| {
            let [tv_lo, tv_hi] = point.band_at(t).unwrap_or([f64::NAN; 2]);
            let is_noise = point.noise.is_some_and(|noise| tv < noise);
            let second = json!({
                "n": point.n, "t": t, "tv": tv, "is_noise": is_noise, "target": point.target, "graph": point.graph,
                "tv_lo": tv_lo, "tv_hi": tv_hi,
            });
            Joined { first: point.parameter, second }
        })
    }))
}
