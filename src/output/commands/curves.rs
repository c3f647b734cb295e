//! What the commands that give a curve show alike.

use crate::experiment::{Setup, Times};
use crate::model::{GrowthNames, MarkovChain, Start};
use crate::output::Figure;
use crate::output::chart::Chart;
use crate::output::text::{count, significant};
use serde_json::{Value, json};

pub const BARRIER: &str =
    "an infinite coefficient may keep the chain from a part of the graphs, however long it runs";
pub const PERIODIC: &str = "This chain is periodic: every step flips a site, so the distance never falls below 0.5 and \
                        there is no mixing time. Use `kernel = lazy` or glauber.";

pub const OUTDATED: &str = "An earlier release made this, and watched only (S, d), which can settle long before the whole \
                            state. Run it again with another `out`.";

pub fn asked(setup: &Setup) -> Value {
    let mut asked = setup.chain.description();
    asked["start"] = start(setup);
    asked
}

/// A start with its ones at the first sites is their number, unless its state is a graph.
pub fn start(Setup { chain, start, .. }: &Setup) -> Value {
    match start.leading_ones(chain.sites()) {
        Some(ones) if chain.network().is_none() => ones.into(),
        _ => json!(start),
    }
}

pub fn prediction(chain: &MarkovChain) -> Option<String> {
    let constant = significant(chain.cutoff_constant()?, 4);
    let time = count(chain.cutoff_time()?.round() as u64);
    let GrowthNames { time: formula, window, letters, .. } = chain.growth().names;
    let letters = letters.map_or(String::new(), |letters| format!(" {letters}"));
    Some(format!(
        "Predicted cutoff from the worst start: {constant} {formula} = {time} steps, within a window of order {window}.{letters}"
    ))
}

pub fn too_few_steps(chain: &MarkovChain, steps: u32) -> String {
    if steps == chain.step_cap() {
        format!(
            "too few steps; the chain does not mix within the cap of {} steps, which `steps` can pass",
            count(steps)
        )
    } else {
        format!("too few steps; raise `steps` above {}", count(steps))
    }
}

pub fn too_few_times(setup: &Setup) -> String {
    let remedy = if matches!(setup.times, Times::List(_)) && !setup.chain.is_lumped() {
        "give closer `times`, or none"
    } else {
        "give more `points`, fewer `steps` or closer `times`"
    };
    format!("it falls past that between two times that lie far apart; {remedy}")
}

/// Says if another start may be slower than this one.
pub fn one_start(Setup { chain, start, .. }: &Setup) -> Option<String> {
    let ours = chain.start_in_words(start);
    match (chain.lumped(), chain.is_slow_start(start)) {
        (None, true) => None,
        (None, false) => Some(format!("This curve is for {ours} alone. Another start may be slower.")),
        (Some(model), true) => model.target().constant_theta().is_none().then(|| {
            format!("This curve is for one start, {ours}. Under this target another may be worse: see `exact()` with `start = worst`.")
        }),
        (Some(_), false) => {
            let slow = chain.slow_start();
            let flag = if slow == Start::Zeros { "zeros" } else { "ones" };
            Some(format!(
                "This curve is for {ours}, which is not the slow start. The slower end is {}: see `start = {flag}`.",
                chain.start_in_words(&slow)
            ))
        }
    }
}

pub fn relaxation(chain: &MarkovChain, time: Option<f64>) -> Option<String> {
    let whose = if chain.lumped().is_some() { " of the number of ones" } else { "" };
    match time {
        Some(time) => Some(format!("The relaxation time{whose} is {} steps.", significant(time, 4))),
        None => chain.lumped().map(|_| format!("The relaxation time{whose} is beyond 1e300 steps.")),
    }
}

/// What encloses every start.
pub fn enclosing_pair(chain: &MarkovChain) -> &'static str {
    if chain.simulator.is_monotone() { "the monotone coupling" } else { "a bounding chain" }
}

pub fn caption(Setup { chain, start, .. }: &Setup) -> String {
    format!("{chain}, from {}", chain.start_in_words(start))
}

pub fn curve_figure(mut chart: Chart, chain: &MarkovChain, title: String) -> Figure {
    chart.mark_cutoff(chain.cutoff_time());
    chart.spread_early_fall();
    Figure { name: "curve", title, charts: chart.with_tail() }
}
