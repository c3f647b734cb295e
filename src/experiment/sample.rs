//! Independent graphs, one from each chain.

use super::burnin::{self, Basis, Burnin};
use super::times::{check_steps, even};
use crate::chain::ChainIds;
use crate::chain::layout::BODY;
use crate::ensemble::{Ensemble, EnsembleProgress};
use crate::error::{Result, invalid, require};
use crate::estimate::Moments;
use crate::exact;
use crate::graph::Graph;
use crate::model::{Ergm, InitialState, Kernel, Model, Target};
use serde::{Deserialize, Serialize};

/// The distance from π of Erdős–Rényi samples whose steps were left open.
pub const PROVED_DISTANCE: f64 = 0.001;
/// Samples take this many burn-ins, which about squares the distance that is left after one.
const BURNINS: u32 = 2;
/// The work that a proof may take where another start would need far less: some seconds.
const PATIENT_WORK: f64 = 2e10;
const MAX_KEPT_WORDS: usize = 64 << 20;

/// A request for graphs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The model and its kernel.
    pub model: Ergm,
    /// Where the chains start.
    pub start: InitialState,
    /// How long they run.
    pub steps: Steps,
    /// How many chains keep their graphs. All keep their statistics.
    pub graphs: u32,
}

/// How the number of steps comes about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Steps {
    /// The user chose it.
    Given(u32),
    /// It is proved to bring the distance to [`PROVED_DISTANCE`].
    Proved(u32),
    /// A search for the burn-in comes first.
    Measured {
        /// The distance that the burn-in must reach.
        eps: f64,
        /// The search's budget.
        max_steps: u32,
    },
}

/// What a search for the burn-in found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    /// The burn-in.
    pub burnin: u32,
    /// What it rests on.
    pub basis: Basis,
}

/// The answer to a [`Sample`].
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// What was asked.
    #[serde(skip)]
    pub request: Sample,
    /// The chains' ids.
    #[serde(skip)]
    pub ids: Vec<u32>,
    /// The kept graphs, with their chains' ids.
    #[serde(skip)]
    pub graphs: Vec<(u32, Graph)>,
    /// The steps that each chain took.
    pub steps: u32,
    /// The burn-in, if one was searched for.
    pub measured: Option<Measured>,
    /// In ergm's order.
    pub statistics: Vec<Statistic>,
}

/// One statistic over the sample.
#[derive(Clone, Debug, Serialize)]
pub struct Statistic {
    /// Its name in ergm.
    pub name: String,
    /// Its mean, standard deviation and standard error.
    #[serde(flatten)]
    pub moments: Moments,
    /// Its value in the observed graph.
    pub observed: Option<f64>,
    /// Its value in each chain.
    #[serde(skip)]
    pub values: Vec<f64>,
}

impl Sample {
    /// Checks a request. The default start is the observed graph, or else the empty one. For an
    /// Erdős–Rényi model, steps that were to be measured are proved instead.
    pub fn new(model: Ergm, start: Option<InitialState>, steps: Steps, graphs: u32) -> Result<Self> {
        // Under tnt the steps come from an exact curve, which is cheap only from the two ends.
        let is_solved = matches!(steps, Steps::Measured { .. })
            && model.kernel() == Kernel::Tnt
            && model.constant_theta().is_some();
        let start =
            start.unwrap_or_else(|| if is_solved { InitialState::Empty } else { model.default_start() });
        let simulator = model.simulator()?;
        let graph = model.unpack(&simulator.initial(start)?);
        require!(
            !model.is_periodic()?,
            "this chain is periodic: every step toggles an edge, so the steps fix the parity of the edge count and its states are no samples; use `kernel = lazy`"
        );
        let most = MAX_KEPT_WORDS / simulator.copy_words;
        require!(graphs as usize <= most, "up to {most} graphs of this size can be kept, not {graphs}");
        let steps = match (steps, model.constant_theta()) {
            (Steps::Measured { .. }, Some(theta)) => {
                let bits = Model::new(model.dyads(), Target::theta(theta), model.kernel())?;
                Steps::Proved(proved_steps(&bits, graph.edge_count() as u32)?)
            }
            _ => steps,
        };
        let sample = Self { model, start, steps, graphs };
        match steps {
            Steps::Given(steps) | Steps::Proved(steps) => check_steps(steps)?,
            Steps::Measured { .. } => drop(sample.search()?),
        }
        Ok(sample)
    }

    /// The search for the burn-in, if one is needed.
    pub(super) fn search(&self) -> Result<Option<Burnin>> {
        let Steps::Measured { eps, max_steps } = self.steps else { return Ok(None) };
        let mut search = Burnin::new(self.model.clone(), eps, max_steps)?;
        if !search.starts.contains(&self.start) {
            search.starts.push(self.start);
        }
        search.check_size(burnin::default_chains(eps))?;
        Ok(Some(search))
    }

    fn steps(&self, measured: Option<Measured>) -> u32 {
        match self.steps {
            Steps::Given(steps) | Steps::Proved(steps) => steps,
            Steps::Measured { .. } => measured.map_or(0, |measured| BURNINS * measured.burnin),
        }
    }

    pub(super) fn ensemble(
        &self,
        seed: u64,
        chains: ChainIds,
        measured: Option<Measured>,
    ) -> Result<Ensemble> {
        let spec = self.model.simulator()?.starting_at(self.start)?;
        Ok(Ensemble { spec, seed, chains, times: vec![self.steps(measured)], kept_states: self.graphs })
    }

    pub(super) fn report(&self, ledger: &EnsembleProgress, measured: Option<Measured>) -> Result<Report> {
        let rows = ledger.tally().rows();
        let observed = self.model.observed();

        let statistic = |(index, name): (usize, &String)| {
            let values = rows.values(0, index);
            let observed = observed.as_ref().map(|observed| observed[index]);
            Statistic { name: name.clone(), moments: Moments::of(&values), observed, values }
        };
        Ok(Report {
            request: self.clone(),
            ids: rows.ids(),
            graphs: rows.states().map(|(id, state)| (id, self.model.unpack(&state[BODY..]))).collect(),
            steps: self.steps(measured),
            measured,
            statistics: self.model.statistics().names().iter().enumerate().map(statistic).collect(),
        })
    }
}

/// From a bound where there is one, and otherwise from the exact curve.
fn proved_steps(model: &Model, start: u32) -> Result<u32> {
    let solved = || {
        let times = even(model.horizon(start, PROVED_DISTANCE / 10.0), 16);
        let is_feasible =
            start == 0 || start == model.n() || exact::work(model, start, &times) <= PATIENT_WORK;
        is_feasible.then(|| exact::solve(model, start, &times, &[PROVED_DISTANCE]).ok())??.mixing_times[0]
    };
    model.proved_steps(PROVED_DISTANCE).or_else(solved).ok_or_else(|| {
        invalid!(
            "no number of steps is proved to suffice under {} here; give `steps`, or use `start = empty` or `kernel = lazy`",
            model.kernel()
        )
    })
}
