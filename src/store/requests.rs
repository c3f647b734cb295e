//! The stored form of each study.

use super::chains::{load_chain, load_start, store_chain, store_start};
use super::searches::{StoredBurnin, StoredFit, StoredSample, StoredSearch};
use crate::error::{Result, invalid, malformed, require};
use crate::experiment::pilot::Pilot;
use crate::experiment::time_scale::{Finding, Searched};
use crate::experiment::{
    Couple, Coupling, CurveOptions, Distribution, Exact, ExactOptions, Gof, Label, Relaxation, Request, Run,
    Setup, Survey, Sweep, TimeScale, Times, Weighted,
};
use crate::model::MarkovChain;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// It shares the counts of a search with its request, so that it can be written as a stream.
#[derive(Serialize)]
#[serde(tag = "command", rename_all = "lowercase")]
pub enum StoredRequest {
    Run {
        curve: Box<StoredCurve>,
    },
    Exact {
        curve: Box<StoredCurve>,
        worst: bool,
        bounds: bool,
        stationary: bool,
    },
    Couple {
        curve: Box<StoredCurve>,
        coupling: Coupling,
    },
    Sweep {
        curves: Vec<StoredCurve>,
        labels: Vec<Label>,
        exact: bool,
    },
    Sample(Box<StoredSample>),
    Gof {
        distributions: Vec<Distribution>,
        #[serde(flatten)]
        sample: Box<StoredSample>,
    },
    Burnin(Box<StoredBurnin>),
    Fit(Box<StoredFit>),
}

pub fn store(request: &Request) -> Result<StoredRequest> {
    Ok(match request {
        Request::Run(run) => StoredRequest::Run { curve: StoredCurve::of_run(run)?.into() },
        &Request::Exact(Exact { ref setup, worst, bounds, stationary }) => StoredRequest::Exact {
            curve: StoredCurve::new(setup, &TimeScale::UNNEEDED)?.into(),
            worst,
            bounds,
            stationary,
        },
        Request::Couple(Couple { setup, coupling, scale }) => {
            StoredRequest::Couple { curve: StoredCurve::new(setup, scale)?.into(), coupling: *coupling }
        }
        Request::Sweep(Sweep { runs, labels, exact, .. }) => {
            let curves = runs.iter().map(StoredCurve::of_run).collect::<Result<_>>()?;
            StoredRequest::Sweep { curves, labels: labels.clone(), exact: *exact }
        }
        Request::Sample(sample) => StoredRequest::Sample(StoredSample::new(sample)?.into()),
        Request::Gof(gof) => StoredRequest::Gof {
            distributions: gof.distributions.clone(),
            sample: StoredSample::new(&gof.sample)?.into(),
        },
        Request::Fit(fit) => StoredRequest::Fit(StoredFit::new(fit)?.into()),
        Request::Burnin(burnin) => StoredRequest::Burnin(StoredBurnin::new(burnin)?.into()),
    })
}

pub fn load(mut stored: Value) -> Result<Request> {
    require!(stored.is_object(), "its request is no object");
    let stored = &mut stored;
    Ok(match &field::<String>(stored, "command")?[..] {
        "run" => Request::Run(field::<StoredCurve>(stored, "curve")?.load_run()?),
        "exact" => {
            let (chain, curve, _) = field::<StoredCurve>(stored, "curve")?.load()?;
            let options = ExactOptions {
                curve,
                worst: field(stored, "worst")?,
                bounds: field(stored, "bounds")?,
                stationary: field(stored, "stationary")?,
            };
            Request::Exact(Exact::of(chain, &options)?)
        }
        "couple" => {
            let (chain, options, scale) = field::<StoredCurve>(stored, "curve")?.load()?;
            let couple = Couple::of(chain, field(stored, "coupling")?, &options)?;
            scale.check(&couple.setup)?;
            Request::Couple(Couple { scale, ..couple })
        }
        "sweep" => {
            let runs = field::<Vec<StoredCurve>>(stored, "curves")?.into_iter().map(StoredCurve::load_run);
            let runs = runs.collect::<Result<Vec<_>>>()?;
            let of_model =
                |run: &Run| Label { target: run.setup.chain.family.target(), graph: None, start: None };
            let labels = field::<Option<Vec<Label>>>(stored, "labels")?
                .unwrap_or_else(|| runs.iter().map(of_model).collect());
            require!(labels.len() == runs.len(), "its labels do not fit its curves");
            Request::Sweep(Sweep::of_runs(runs, labels, field(stored, "exact")?)?)
        }
        "sample" => Request::Sample(whole::<StoredSample>(stored)?.load()?),
        "gof" => {
            let distributions: Option<_> = field(stored, "distributions")?;
            let gof = Gof::new(whole::<StoredSample>(stored)?.load()?)?;
            Request::Gof(distributions.into_iter().try_fold(gof, Gof::with_distributions)?)
        }
        "burnin" => Request::Burnin(whole::<StoredBurnin>(stored)?.load()?),
        "fit" => Request::Fit(whole::<StoredFit>(stored)?.load()?),
        other => return Err(invalid!("the command {other:?} is unknown")),
    })
}

fn whole<T: DeserializeOwned>(stored: &mut Value) -> Result<T> {
    serde_json::from_value(stored.take()).map_err(malformed)
}

fn field<T: DeserializeOwned>(object: &mut Value, name: &str) -> Result<T> {
    whole(&mut object[name])
}

#[derive(Serialize, Deserialize)]
pub struct StoredCurve {
    model: Value,
    start: Value,
    times: Times,
    eps: Vec<f64>,
    pilot: Pilot,
    search: Option<StoredSearched>,
    #[serde(default)]
    relaxation: Relaxation,
    /// Only a run has one, and not one of an earlier release.
    survey: Option<Survey>,
    observe: Option<Vec<String>>,
    #[serde(default)]
    weights: Vec<Weighted>,
    #[serde(default)]
    traces: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredSearched {
    Running(Box<StoredSearch>),
    Over(Finding),
}

impl StoredCurve {
    fn new(Setup { chain, start, times, eps, watched }: &Setup, scale: &TimeScale) -> Result<Self> {
        let search = scale.search.as_ref().map(|search| match search {
            Searched::Running(burnin) => StoredSearched::Running(Box::new(StoredSearch::new(burnin))),
            Searched::Over(finding) => StoredSearched::Over(finding.clone()),
        });
        Ok(Self {
            model: store_chain(chain)?,
            start: store_start(start),
            times: times.clone(),
            eps: eps.clone(),
            pilot: scale.pilot,
            search,
            relaxation: Relaxation::Unmeasured,
            survey: None,
            observe: (!watched.is_empty()).then(|| watched.names.clone()),
            weights: watched.weighted.to_vec(),
            traces: watched.traces,
        })
    }

    fn of_run(run: &Run) -> Result<Self> {
        Ok(Self {
            relaxation: run.relaxation.clone(),
            survey: Some(run.survey.clone()),
            ..Self::new(&run.setup, &run.scale)?
        })
    }

    /// The caller checks the time scale against the curve that it makes of the rest.
    fn load(self) -> Result<(MarkovChain, CurveOptions, TimeScale)> {
        let chain = load_chain(self.model)?;
        let search = match self.search {
            None => None,
            Some(StoredSearched::Running(search)) => {
                Some(Searched::Running(Box::new(search.load(chain.clone())?)))
            }
            Some(StoredSearched::Over(finding)) => Some(Searched::Over(finding)),
        };
        let start = if self.start.is_null() { None } else { Some(load_start(&self.start)?) };
        let Self { times, eps, observe, weights, traces, .. } = self;
        let options = CurveOptions { start, times, eps: Some(eps), observe, weights, traces };
        Ok((chain, options, TimeScale { pilot: self.pilot, search }))
    }

    fn load_run(self) -> Result<Run> {
        let (relaxation, survey) = (self.relaxation.clone(), self.survey.clone());
        let (chain, options, scale) = self.load()?;
        let run = Run::of(chain, &options)?;
        require!(run.setup.times == options.times, "its times are out of order");
        scale.check(&run.setup)?;
        relaxation.check(&scale)?;
        let has_own_chains = !run.setup.chain.is_lumped() && !scale.is_searching();
        let survey = survey.unwrap_or(if has_own_chains { Survey::Outdated } else { run.survey });
        let run = Run { setup: run.setup, scale, relaxation, survey };
        run.survey.check(&run).map(|()| run)
    }
}
