//! Findings on the hypercube.

use crate::estimate::{Obstacle, chains_to_resolve};
use crate::experiment::{Run, couple, run, solve, sweep};
use crate::model::{Model, step_cap};
use crate::output::text::{self, count, optional, significant, table};

const PERIODIC: &str = "This chain is periodic: every step flips a bit, so the distance never falls below 0.5 and \
                        there is no mixing time. Use --kernel lazy or glauber.";

fn prediction(model: &Model) -> Option<String> {
    let (constant, time) = model.cutoff_constant().zip(model.cutoff_time())?;
    let constant = significant(constant, 4);
    let time = count(time.round() as u64);
    Some(format!(
        "Predicted cutoff from the worst start: {constant} n ln n = {time} steps, within a window of order n."
    ))
}

fn too_few_steps(run: &Run) -> String {
    let steps = count(run.steps());
    if run.steps() == step_cap(run.model.n()) {
        format!(
            "too few steps; the chain does not mix within the cap of {steps} steps, which --steps can pass"
        )
    } else {
        format!("too few steps; raise --steps above {steps}")
    }
}

fn one_start(run: &Run) -> Option<String> {
    let start = text::start(run.start, run.model.n());
    let caveat = format!(
        "This curve is for one start, {start}. Under this target another may be worse: see `flipmix exact --start worst`."
    );
    run.model.target().constant_theta().is_none().then_some(caveat)
}

pub fn run(report: &run::Report) -> Vec<String> {
    if report.periodic {
        return vec![PERIODIC.into()];
    }
    let row = |mixing: &run::Mixing| {
        let time = mixing.measured;
        let interval = format!("{} to {}", optional(time.t_lo, count), time.t_hi.map_or("?".into(), count));
        vec![time.eps.to_string(), optional(time.t, count), interval, optional(mixing.t_exact, count)]
    };
    let obstacle = |mixing: &run::Mixing| {
        let time = mixing.measured;
        let cause = match time.reason? {
            Obstacle::TooFewChains => {
                let wanted = chains_to_resolve(time.eps).max(4 * report.histograms[0].total());
                format!("too few chains; try --chains {wanted}")
            }
            _ => too_few_steps(&report.request),
        };
        let lack =
            if time.t.is_some() { "The interval has no upper end for" } else { "The curve does not reach" };
        Some(format!("{lack} ε = {}: {cause}.", time.eps))
    };
    let times = table(&["ε", "mixing time", "95% interval", "exact"], 1, report.mixing_times.iter().map(row));
    let notes = report
        .mixing_times
        .iter()
        .filter_map(obstacle)
        .chain(prediction(&report.request.model))
        .chain(one_start(&report.request));
    with_notes(times, notes)
}

fn with_notes(table: String, notes: impl Iterator<Item = String>) -> Vec<String> {
    [table].into_iter().chain(notes.reduce(|above, note| format!("{above}\n{note}"))).collect()
}

pub fn exact(report: &solve::Report) -> Vec<String> {
    let run = &report.request.run;
    let mut paragraphs = if report.periodic {
        vec![PERIODIC.into()]
    } else {
        let rows = report.mixing_times.iter().map(|time| vec![time.eps.to_string(), optional(time.t, count)]);
        let unreached = report.mixing_times.iter().filter(|time| time.t.is_none());
        let notes = unreached
            .map(|time| format!("The curve does not reach ε = {}: {}.", time.eps, too_few_steps(run)));
        let notes =
            notes.chain(prediction(&run.model)).chain(one_start(run).filter(|_| !report.request.worst));
        with_notes(table(&["ε", "mixing time"], 1, rows), notes)
    };
    paragraphs.extend(report.ones_is_worst.map(|ones_is_worst| {
        if ones_is_worst {
            return "All ones is the worst start throughout, at every time of the curve.".into();
        }
        let stretches = report.curve.chunk_by(|a, b| a.worst_start == b.worst_start);
        let stretch = |points: &[solve::Point]| {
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
    if report.request.bounds || report.curve.len() <= 12 {
        paragraphs.push(values(report));
    }
    paragraphs
}

/// The exact values at up to a dozen times.
fn values(report: &solve::Report) -> String {
    let header = ["t", "distance", "moment bound", "Azuma bound", "mean S", "var S", "unrefreshed"];
    let columns = if report.request.bounds { header.len() } else { 2 };
    let row = |point: &solve::Point| {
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

pub fn couple(report: &couple::Report) -> Vec<String> {
    let run = &report.request.run;
    let name = report.request.coupling.name();
    let row = |time: &couple::Mixing| {
        vec![time.eps.to_string(), optional(time.t_hi, count), optional(time.t_exact, count)]
    };
    let unmet = report.curve.last().map_or(1.0, |point| point.unmet);
    let unbounded = report.mixing_times.iter().filter(|time| time.t_hi.is_none()).map(|time| {
        let cause = if unmet > time.eps / 2.0 {
            "too few steps for the pairs to meet; raise --steps"
        } else {
            "too few chains; raise --chains"
        };
        format!("The bound does not reach ε = {}: {cause}.", time.eps)
    });
    let key = format!(
        "The upper curve is the share of pairs that have not met under the {name} coupling. It bounds the distance."
    );
    let times = table(&["ε", "mixing time is at most", "exact"], 1, report.mixing_times.iter().map(row));
    with_notes(times, [key].into_iter().chain(unbounded).chain(prediction(&run.model)))
}

pub fn sweep(report: &sweep::Report) -> Vec<String> {
    let steps = |steps: f64| count(steps.round() as u64);
    let ratio = |value: Option<f64>| optional(value, |value| format!("{value:.3}"));
    let point = |point: &sweep::Point| {
        vec![
            point.model.target().to_string(),
            count(point.n),
            optional(point.t_mix, steps),
            optional(point.window, steps),
            ratio(point.relative_window()),
        ]
    };
    let fit = |fit: &sweep::Fit| {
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
        [fit.target.to_string()].into_iter().chain(laws).collect()
    };
    let key = format!(
        "C is fitted in t_mix({}) = C n ln n + b n. An exponent is the slope against ln n of a logarithm.\n\
         The window is t_mix(0.1) − t_mix(0.9); under cutoff it shrinks beside t_mix.",
        report.eps
    );
    let left_out = report.points.iter().filter_map(|point| {
        let cause = match point.reason? {
            Obstacle::TooFewSteps => format!("it does not mix within {} steps", count(point.steps)),
            Obstacle::TooFewChains => "too few chains".into(),
            Obstacle::Periodic => "the chain is periodic".into(),
        };
        Some(format!("Left out of the fit, {}: {cause}.", point.model))
    });
    let points =
        table(&["target", "n", "t_mix", "window", "window/t_mix"], 1, report.points.iter().map(point));
    let fits = table(
        &["target", "C", "95% interval", "predicted", "exponent", "of window", "cutoff"],
        1,
        report.fits.iter().map(fit),
    );
    [points].into_iter().chain(with_notes(fits, [key].into_iter().chain(left_out))).collect()
}
