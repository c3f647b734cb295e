//! The commands that give a curve.

use super::{Asked, Console, StartChoice, session};
use crate::error::{Result, require};
use crate::experiment::{Couple, CurveOptions, Exact, ExactOptions, Request, Run, Sweep, Times};
use crate::model::MarkovChain;

fn curve_options(asked: &mut Asked, model: &MarkovChain) -> Result<CurveOptions> {
    asked.at_most_one_of(&["times", "steps"])?;
    asked.at_most_one_of(&["times", "points"])?;
    let options = &mut asked.options;
    let even = Times::Even { steps: options.steps.take(), points: options.points.take() };
    let times = options.times.take().map_or(even, Times::List);
    Ok(CurveOptions {
        times,
        eps: options.eps.take(),
        observe: options.observe.take().map(|names| names.0),
        traces: options.traces.take().unwrap_or(0),
        start: asked.start(model)?,
        weights: asked.weights(model)?,
    })
}

pub fn run(asked: &mut Asked, console: &Console) -> Result<()> {
    let model = asked.model()?;
    let options = curve_options(asked, &model)?;
    let run = Run::of(model, &options)?;
    session::simulate(asked, console, Request::Run(run), None)
}

pub fn exact(asked: &mut Asked, console: &Console) -> Result<()> {
    let model = asked.model()?;
    let worst = asked.options.start.take_if(|starts| *starts == [StartChoice::Worst]).is_some();
    let bounds = asked.options.bounds.take().is_some();
    let stationary = asked.options.stationary.take().is_some();
    let curve = curve_options(asked, &model)?;
    require!(!worst || curve.start.is_none(), "`start` cannot be used with `start_file`");
    let exact = Exact::of(model, &ExactOptions { curve, worst, bounds, stationary })?;
    exact.check_reach()?;
    session::solve(asked, console, Request::Exact(exact))
}

pub fn couple(asked: &mut Asked, console: &Console) -> Result<()> {
    let model = asked.model()?;
    let keyword = if asked.options.start_file.is_some() { "start_file" } else { "start" };
    let mut options = curve_options(asked, &model)?;
    if model.pairs_enclose_every_start() && options.start.take().is_some() {
        asked
            .notes
            .push(format!("note: the pairs of this model cover every start, so `{keyword}` changes nothing"));
    }
    let couple = Couple::of(model, asked.options.coupling.take().unwrap_or_default(), &options)?;
    session::simulate(asked, console, Request::Couple(couple), None)
}

pub fn sweep(asked: &mut Asked, console: &Console) -> Result<()> {
    asked.at_most_one_of(&["exact", "shard"])?;
    if asked.options.exact.is_some() {
        // A solved curve is that of the whole state.
        asked.at_most_one_of(&["exact", "observe", "monitor"])?;
    }
    let series = asked.models()?;
    let chains = &series[0].chains;
    require!(
        !asked.reads_start() || chains.iter().all(|chain| chain.names() == chains[0].names()),
        "a given start has one set of sites in one order, and the models of this sweep have several"
    );
    let options = curve_options(asked, &chains[0])?;
    let sweep = Sweep::of(series, &options)?;
    if asked.options.exact.take().is_some() {
        session::solve(asked, console, Request::Sweep(sweep.exactly()?))
    } else {
        session::simulate(asked, console, Request::Sweep(sweep), None)
    }
}
