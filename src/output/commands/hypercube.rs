//! What the commands for the hypercube show alike.

use crate::experiment::Run;
use crate::model::{Model, step_cap};
use crate::output::Figure;
use crate::output::chart::Chart;
use crate::output::text::{self, count, significant};
use serde_json::{Value, json};

pub fn asked(run: &Run) -> Value {
    json!({ "model": run.model, "kernel": run.model.kernel(), "n": run.model.n(), "start": run.start, "steps": run.steps() })
}

pub const PERIODIC: &str = "This chain is periodic: every step flips a site, so the distance never falls below 0.5 and \
                        there is no mixing time. Use --kernel lazy or glauber.";

pub fn prediction(model: &Model) -> Option<String> {
    let (constant, time) = model.cutoff_constant().zip(model.cutoff_time())?;
    let constant = significant(constant, 4);
    let time = count(time.round() as u64);
    Some(format!(
        "Predicted cutoff from the worst start: {constant} n ln n = {time} steps, within a window of order n."
    ))
}

pub fn too_few_steps(run: &Run) -> String {
    let steps = count(run.steps());
    if run.steps() == step_cap(run.model.n()) {
        format!(
            "too few steps; the chain does not mix within the cap of {steps} steps, which --steps can pass"
        )
    } else {
        format!("too few steps; raise --steps above {steps}")
    }
}

/// Says if another start may be slower than this one.
pub fn one_start(run: &Run) -> Option<String> {
    let Run { model, start, .. } = run;
    let [ours, slower] = [*start, model.slower_end()].map(|ones| text::start(ones, model.n()));
    if !model.is_slow_start(*start) {
        let flag = if model.slower_end() == 0 { "zeros" } else { "ones" };
        return Some(format!(
            "This curve is for {ours}, which is not the slow start. The slower end is {slower}: see --start {flag}."
        ));
    }
    let caveat = format!(
        "This curve is for one start, {ours}. Under this target another may be worse: see `flipmix exact --start worst`."
    );
    model.target().constant_theta().is_none().then_some(caveat)
}

pub fn relaxation(time: Option<f64>) -> String {
    match time {
        Some(time) => format!("The relaxation time of the number of ones is {} steps.", significant(time, 4)),
        None => "The relaxation time of the number of ones is beyond 1e300 steps.".into(),
    }
}

pub fn with_notes(table: String, notes: impl Iterator<Item = String>) -> Vec<String> {
    [table].into_iter().chain(notes.reduce(|above, note| format!("{above}\n{note}"))).collect()
}

pub fn caption(run: &Run) -> String {
    format!("{}, from {}", run.model, text::start(run.start, run.model.n()))
}

pub fn curve_figure(mut chart: Chart, run: &Run, title: String) -> Figure {
    chart.mark_cutoff(run.model.cutoff_time());
    Figure { name: "curve", title, charts: chart.with_tail() }
}
