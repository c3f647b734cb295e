//! The commands that find a burn-in, or draw after one.

use super::{Asked, Command, Console, Names, Options, Stored, only, session};
use crate::ensemble::{Backend, Execution, Runner};
use crate::error::{Result, require};
use crate::experiment::sample::Length;
use crate::experiment::{Burnin, BurninOptions, BurninReport, Gof, Record, Report, Request, Sample, Steps};
use crate::model::MarkovChain;

fn search_options(asked: &mut Asked) -> Result<BurninOptions> {
    let usual = BurninOptions::default();
    let eps = asked.options.eps.take().map_or(Ok(usual.eps), |eps| only(eps, "`eps`"))?;
    Ok(BurninOptions { eps, max_steps: asked.options.max_steps.take(), ..usual })
}

pub fn burnin(asked: &mut Asked, console: &Console) -> Result<()> {
    let model = match asked.options.fit.take() {
        None => asked.model()?,
        Some(earlier) => {
            let (model, search) = fitted(asked, &earlier)?;
            let needs_own = ["eps", "max_steps", "start", "start_file", "chains", "seed", "monitor"];
            let is_same_search =
                !asked.options.given().iter().any(|parameter| needs_own.contains(&parameter.name));
            let model = as_asked(asked, &model, &earlier, true)?;
            match search.filter(|(_, report)| is_same_search && report.request.chain.is_same(&model)) {
                Some((record, _)) => {
                    asked.notes.push("This is the search that the fit has made.".into());
                    return session::present(asked, console, record);
                }
                None => model,
            }
        }
    };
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
    let mut gof = Gof::new(draws(asked, &|_| 0)?)?;
    if let Some(Names(names)) = asked.options.distributions.take() {
        gof = gof.with_distributions(names.iter().map(|name| name.parse()).collect::<Result<_>>()?)?;
    }
    session::simulate(asked, console, Request::Gof(gof), None)
}

/// `kept` tells how many of a model's states to keep.
fn draws(asked: &mut Asked, kept: &dyn Fn(&MarkovChain) -> u32) -> Result<Sample> {
    for other in ["eps", "max_steps"] {
        asked.at_most_one_of(&["steps", "burnin", other])?;
    }
    asked.at_most_one_of(&["burnin", "fit"])?;
    if let Some(earlier) = asked.options.burnin.take() {
        return after_burnin(asked, &earlier, kept);
    }
    let any_kernel = asked.options.kernel.is_none();
    let model = match asked.options.fit.take() {
        None => asked.model()?,
        Some(earlier) => {
            let (model, search) = fitted(asked, &earlier)?;
            let model = as_asked(asked, &model, &earlier, true)?;
            let Options { steps, eps, max_steps, .. } = &asked.options;
            let is_open = steps.is_none() && eps.is_none() && max_steps.is_none() && !asked.reads_start();
            match search.filter(|(_, report)| is_open && report.request.chain.kernel() == model.kernel()) {
                Some((_, report)) => return after_search(asked, &report, model, kept),
                None => model,
            }
        }
    };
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

fn report_of(asked: &Asked, record: &Record) -> Result<Option<Report>> {
    let threads = asked.options.threads.map(|threads| threads as usize);
    record.report(&mut Runner::new(&Execution { backend: Backend::Cpu, threads, ..Execution::default() })?)
}

/// A search as it is stored, and its answer.
type Search = (Record, BurninReport);

/// The model of a stored fit, and its search if it has finished one.
fn fitted(asked: &mut Asked, earlier: &Stored) -> Result<(MarkovChain, Option<Search>)> {
    let record = earlier.read()?;
    let Request::Fit(fit) = &record.request else {
        return Err(earlier.refusal("this is no result of `fit()`"));
    };
    let Some(Report::Fit(report)) = report_of(asked, &record)? else {
        return Err(earlier.refusal("this fit is not finished; run its command again"));
    };
    if fit.model.restrictions().missing.is_some() {
        if asked.command == Command::Gof {
            return Err(
                earlier.refusal("this network has missing pairs, so there are no observed counts to compare")
            );
        }
        asked.notes.push("note: the observed values count each missing pair as no edge".into());
    }
    Ok((report.model.into(), fit.search_of(&record).zip(report.check)))
}

/// A stored model with what this request monitors. The model's options may be left out, and any that are given must agree with it.
fn as_asked(
    asked: &mut Asked,
    stored: &MarkovChain,
    earlier: &Stored,
    may_change_kernel: bool,
) -> Result<MarkovChain> {
    let kernel = asked.options.kernel.take().unwrap_or(stored.kernel());
    let another = || earlier.refusal(&format!("this is for another model or kernel: {stored}"));
    let model = match (asked.has_target(), stored.family.ergm()) {
        (true, _) => asked.model()?,
        (false, _) if asked.has_network() => return Err(another()),
        (false, Some(ergm)) if let Some(monitor) = asked.options.monitor.take() => {
            ergm.clone().with_monitor(&monitor.parse()?)?.into()
        }
        (false, _) => stored.clone(),
    };
    let model = if model.kernel() == kernel { model } else { model.with_kernel(kernel) };
    let is_same_law = match model.family.ergm().zip(stored.family.ergm()) {
        Some((ours, theirs)) => ours.has_same_law(theirs),
        None => model.is_same(stored),
    };
    let is_kernel_allowed = model.kernel() == kernel && (may_change_kernel || kernel == stored.kernel());
    if kernel != stored.kernel() {
        kernel.check_single_moves()?;
    }
    if is_same_law && is_kernel_allowed { Ok(model) } else { Err(another()) }
}

fn after_burnin(asked: &mut Asked, earlier: &Stored, kept: &dyn Fn(&MarkovChain) -> u32) -> Result<Sample> {
    let record = earlier.read()?;
    let report = match (&record.request, report_of(asked, &record)?) {
        (_, Some(Report::Burnin(report))) => *report,
        (Request::Burnin(_), _) => {
            return Err(earlier.refusal("this search is not finished; run its command again"));
        }
        (Request::Fit(_), _) => return Err(earlier.refusal("this is a fit, so give it as `fit`")),
        _ => return Err(earlier.refusal("this is no result of `burnin()`")),
    };
    let model = as_asked(asked, &report.request.chain, earlier, false)?;
    after_search(asked, &report, model, kept)
}

fn after_search(
    asked: &mut Asked,
    report: &BurninReport,
    model: MarkovChain,
    kept: &dyn Fn(&MarkovChain) -> u32,
) -> Result<Sample> {
    let mut sample = Sample::after(report, asked.start(&model)?, kept(&model))?;
    sample.model = model;
    Ok(sample)
}
