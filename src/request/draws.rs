//! The commands that find a burn-in, or draw after one.

use super::{Asked, Console, only, session};
use crate::ensemble::{Backend, Execution, Runner};
use crate::error::{Result, invalid, require};
use crate::experiment::sample::Length;
use crate::experiment::{Burnin, BurninOptions, Gof, Report, Request, Sample, Steps};
use crate::model::MarkovChain;
use crate::store::Folder;
use std::path::Path;

fn search_options(asked: &mut Asked) -> Result<BurninOptions> {
    let usual = BurninOptions::default();
    let eps = asked.options.eps.take().map_or(Ok(usual.eps), |eps| only(eps, "`eps`"))?;
    Ok(BurninOptions { eps, max_steps: asked.options.max_steps.take(), ..usual })
}

pub fn burnin(asked: &mut Asked, console: &Console) -> Result<()> {
    let model = asked.model()?;
    asked.notes.extend(model.family.advice_on_search());
    let options = BurninOptions { starts: asked.starts(&model)?, ..search_options(asked)? };
    session::simulate(asked, console, Request::Burnin(Burnin::new(model, &options)?), None)
}

pub fn sample(asked: &mut Asked, console: &Console) -> Result<()> {
    let graphs = asked.options.graphs.take();
    if let Some((graphs, chains)) = graphs.zip(asked.options.chains) {
        require!(
            graphs <= chains,
            "each chain gives one draw, so `chains = {chains}` cannot give `graphs = {graphs}`"
        );
    }
    let has_use = asked.options.out.is_some() || console.takes_draws();
    require!(graphs.is_none() || has_use, "`graphs` needs `out`, to which they are written");
    let kept = |model: &MarkovChain| {
        graphs.unwrap_or(if has_use || model.network().is_some() { Sample::usual_kept(model) } else { 0 })
    };
    let sample = draws(asked, &kept)?;
    session::simulate(asked, console, Request::Sample(sample), graphs)
}

pub fn gof(asked: &mut Asked, console: &Console) -> Result<()> {
    let gof = Gof::new(draws(asked, &|_| 0)?)?;
    session::simulate(asked, console, Request::Gof(gof), None)
}

/// `kept` tells how many of a model's states to keep.
fn draws(asked: &mut Asked, kept: &dyn Fn(&MarkovChain) -> u32) -> Result<Sample> {
    for other in ["eps", "max_steps"] {
        asked.at_most_one_of(&["steps", "burnin", other])?;
    }
    if let Some(folder) = asked.options.burnin.take() {
        return after_burnin(asked, &folder, kept);
    }
    let any_kernel = asked.options.kernel.is_none();
    let model = asked.model()?;
    let for_search =
        [asked.options.eps.as_ref().map(|_| "eps"), asked.options.max_steps.map(|_| "max_steps")];
    let BurninOptions { eps, max_steps, .. } = search_options(asked)?;
    let steps = asked.options.steps.take().map_or(Steps::Enough { eps, max_steps, any_kernel }, Steps::Given);
    let kept = kept(&model);
    let start = asked.start(&model)?;
    if start.is_some() && matches!(steps, Steps::Enough { .. }) {
        asked.notes.push(
            "note: without `steps`, the draws forget their `start`, and exact ones do not use it".into(),
        );
    }
    let sample = Sample::new(model, start, steps, kept)?;
    if any_kernel && sample.model.kernel().is_sweep() {
        let budget = max_steps.map_or(String::new(), |moves| {
            format!(
                ", so the `max_steps` of {moves} moves are {} of them",
                moves.div_ceil(sample.model.sites())
            )
        });
        asked
            .notes
            .push(format!("The cheapest kernel here is checkerboard. Its step is a whole sweep{budget}."));
    }
    let note = |name| match sample.length {
        Length::Searching(_) => None,
        Length::Piloting(..) if name == "max_steps" => None,
        Length::Piloting(..) => {
            Some(format!("note: exact draws are tried first, and `{name}` does not change those"))
        }
        _ => Some(format!("note: these draws need no search, so `{name}` is not used")),
    };
    asked.notes.extend(for_search.into_iter().flatten().filter_map(note));
    Ok(sample)
}

/// The model's options may be left out. Any that are given must agree with the burn-in's.
fn after_burnin(asked: &mut Asked, folder: &Path, kept: &dyn Fn(&MarkovChain) -> u32) -> Result<Sample> {
    let record = Folder::read(folder)?;
    let unfit = |cause: &str| invalid!("{}: {cause}", folder.display());
    let Request::Burnin(burnin) = &record.request else {
        return Err(unfit("this is no result of `burnin()`"));
    };
    let model = &burnin.chain;
    let is_same_kernel = asked.options.kernel.take().is_none_or(|kernel| kernel == model.kernel());
    let is_same_law = match asked.has_target() {
        true => asked.model()?.with_kernel(model.kernel()).is_same(model),
        false => !asked.has_network(),
    };
    if !is_same_law || !is_same_kernel {
        return Err(unfit(&format!("this burn-in is for another model or kernel: {model}")));
    }
    let threads = asked.options.threads.map(|threads| threads as usize);
    match record.report(&mut Runner::new(&Execution {
        backend: Backend::Cpu,
        threads,
        ..Execution::default()
    })?)? {
        Some(Report::Burnin(report)) => Sample::after(&report, asked.start(model)?, kept(model)),
        _ => Err(unfit("this search is not finished; run its command again")),
    }
}
