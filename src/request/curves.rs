//! The commands that give a curve.

use super::{Asked, Console, StartChoice, session};
use crate::error::Result;
use crate::experiment::{Couple, CurveOptions, Exact, ExactOptions, Request, Run, Sweep, Times};

fn curve_options(asked: &mut Asked) -> Result<CurveOptions> {
    asked.at_most_one_of(&["times", "steps"])?;
    asked.at_most_one_of(&["times", "points"])?;
    let options = &mut asked.options;
    let even = Times::Even { steps: options.steps.take(), points: options.points.take() };
    let times = options.times.take().map_or(even, Times::List);
    Ok(CurveOptions { times, eps: options.eps.take(), start: asked.start()? })
}

pub fn run(asked: &mut Asked, console: &Console) -> Result<()> {
    let run = Run::of(asked.model()?, &curve_options(asked)?)?;
    session::simulate(asked, console, Request::Run(run), None)
}

pub fn exact(asked: &mut Asked, console: &Console) -> Result<()> {
    let model = asked.model()?;
    let worst = asked.options.start.take_if(|starts| *starts == [StartChoice::Worst]).is_some();
    let bounds = asked.options.bounds.take().is_some();
    let exact = Exact::of(model, &ExactOptions { curve: curve_options(asked)?, worst, bounds })?;
    session::solve(asked, console, Request::Exact(exact))
}

pub fn couple(asked: &mut Asked, console: &Console) -> Result<()> {
    let model = asked.model()?;
    let mut options = curve_options(asked)?;
    if model.lumped().is_none() && options.start.take().is_some() {
        asked
            .notes
            .push("note: the pairs of this model cover every start, so `start` changes nothing".into());
    }
    let couple = Couple::of(model, asked.options.coupling.take().unwrap_or_default(), &options)?;
    session::simulate(asked, console, Request::Couple(couple), None)
}

pub fn sweep(asked: &mut Asked, console: &Console) -> Result<()> {
    asked.at_most_one_of(&["exact", "shard"])?;
    let sweep = Sweep::of(asked.models()?, &curve_options(asked)?)?;
    if asked.options.exact.take().is_some() {
        session::solve(asked, console, Request::Sweep(sweep.exactly()?))
    } else {
        session::simulate(asked, console, Request::Sweep(sweep), None)
    }
}
