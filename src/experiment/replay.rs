//! Chains step by step, for the viewer: one on graphs, or a coupled pair of spin systems.

use crate::chain::layout::BODY;
use crate::chain::{ChainIds, ChainSpec, Copies, Observable, Reference, Starts};
use crate::ensemble::{Ensemble, Event, Runner, Stage};
use crate::error::{Error, Result, require};
use crate::graph::Graph;
use crate::kernel::{Coupling, Step};
use crate::model::spins::PairTrace;
use crate::model::{Ergm, InitialState, Spins};
use crate::rng::ensemble_seed;
use crate::state::State;

/// The most steps of a replay, over all phases.
pub const MAX_STEPS: u64 = 2_000_000;
/// The most vertices that the viewer lays out.
pub const MAX_VERTICES: usize = 500;
/// The most spins that it shows.
pub const MAX_SITES: u32 = 1 << 16;
/// The fewest steps by default.
const FEWEST_STEPS: u32 = 200;

/// The chains that estimate a mean number of edges that no formula gives.
pub const COMPANIONS: u32 = 32;

/// A stretch of a replay under one model.
#[derive(Clone, Debug)]
pub struct Phase {
    /// The model.
    pub model: Ergm,
    /// Its steps.
    pub steps: Vec<Step<(usize, usize)>>,
    /// The mean number of edges under π.
    pub mean_edges: f64,
    /// Whether that mean is exact. If not, it comes from [`COMPANIONS`] other chains, which may not have mixed.
    pub is_mean_exact: bool,
}

/// A chain that runs under each of several models in turn.
#[derive(Clone, Debug)]
pub struct Replay {
    /// The seed. The first phase is chain 0 of a sample with that seed.
    pub seed: u64,
    /// The graph at time 0.
    pub start: Graph,
    /// At least one.
    pub phases: Vec<Phase>,
    /// The graph after the last step.
    pub end: Graph,
}

impl Replay {
    /// Runs `steps` steps under each model; by default, enough to see it settle. The engine runs
    /// the chain too, and must end each phase on the same graph.
    pub fn record(
        models: Vec<Ergm>,
        start: InitialState,
        steps: Option<u32>,
        seed: u64,
        runner: &mut Runner,
    ) -> Result<Self> {
        require!(!models.is_empty(), "a replay needs a model");
        let vertices = models[0].vertices();
        let dyads = models[0].dyads();
        require!(vertices <= MAX_VERTICES, "the viewer takes up to {MAX_VERTICES} vertices, not {vertices}");
        let most = MAX_STEPS / models.len() as u64;
        let steps = steps.unwrap_or_else(|| (12 * dyads).max(FEWEST_STEPS).min(most as u32));
        require!(
            (1..=most).contains(&steps.into()),
            "each phase of this replay may have from 1 to {most} steps, not {steps}"
        );

        let first = models[0].unpack(&models[0].simulator().initial(start)?);
        let mut graph = first.clone();
        let mut phases = Vec::new();
        for (index, model) in models.into_iter().enumerate() {
            let seed = ensemble_seed(seed, index);
            let spec = model.simulator().single(vec![graph.pack()], None);
            runner.tell(Event::Stage(Stage::named("the replay")));
            let taken = runner.supervise(|meter| model.trace(&mut graph, steps, seed, meter))?;
            let single = Ensemble::new(spec.clone(), seed, ChainIds::first(1), vec![steps]);
            check_against_engine(single, &graph.pack(), runner)?;
            let exact = model.exact_mean_edges();
            let mean_edges =
                exact.map_or_else(|| mean_edges(&model, spec, seed, steps.max(24 * dyads), runner), Ok)?;
            phases.push(Phase { model, steps: taken, mean_edges, is_mean_exact: exact.is_some() });
        }
        Ok(Self { seed, start: first, phases, end: graph })
    }
}

/// Two copies of a spin system that start at its extremes and share their random numbers.
#[derive(Clone, Debug)]
pub struct SpinReplay {
    pub model: Spins,
    pub seed: u64,
    pub trace: PairTrace,
}

impl SpinReplay {
    /// Runs `steps` steps; by default, until a little after the copies meet. The engine must agree.
    pub fn record(model: Spins, steps: Option<u32>, seed: u64, runner: &mut Runner) -> Result<Self> {
        /// Copies that have not met by then are in different phases, or too slow to watch.
        const MOST_SWEEPS: u64 = 1000;
        let sites = model.sites();
        require!(sites <= MAX_SITES, "the viewer takes up to {MAX_SITES} sites, not {sites}");
        let least = steps.unwrap_or(FEWEST_STEPS);
        require!(
            (1..=MAX_STEPS).contains(&least.into()),
            "a replay may have from 1 to {MAX_STEPS} steps, not {least}"
        );
        let most = steps.unwrap_or((MOST_SWEEPS * u64::from(sites)).min(MAX_STEPS) as u32);
        runner.tell(Event::Stage(Stage::named("the replay")));
        let trace = runner.supervise(|meter| model.trace_pair(least..=most, seed, meter))?;

        let [starts, ends] =
            [&trace.starts, &trace.ends].map(|copies| copies.each_ref().map(State::pack).concat());
        let copies = Copies::Pair(Coupling::default());
        let simulator = model.simulator();
        // Only an ensemble that records statistics keeps its states.
        let observable = Observable::Statistics {
            count: simulator.statistic_names.len(),
            reference: Some(Reference::OtherCopy),
        };
        let spec = simulator.spec(copies, Starts::Listed([starts].into()), observable);
        let pair = Ensemble::new(spec, seed, ChainIds::first(1), vec![trace.steps.len() as u32]);
        check_against_engine(pair, &ends, runner)?;
        Ok(Self { model, seed, trace })
    }
}

fn check_against_engine(chain: Ensemble, end: &[u32], runner: &mut Runner) -> Result<()> {
    if last_states(chain, runner)? == [end] {
        Ok(())
    } else {
        Err(Error::Device("the engine ended the chain in another state than its replay".into()))
    }
}

fn mean_edges(model: &Ergm, spec: ChainSpec, seed: u64, steps: u32, runner: &mut Runner) -> Result<f64> {
    let states = last_states(Ensemble::new(spec, seed, ChainIds::first(COMPANIONS), vec![steps]), runner)?;
    Ok(states.iter().map(|state| model.unpack(state).edge_count() as f64).sum::<f64>()
        / f64::from(COMPANIONS))
}

/// The packed copies of each chain.
fn last_states(ensemble: Ensemble, runner: &mut Runner) -> Result<Vec<Vec<u32>>> {
    runner.tell(Event::Stage(Stage::named("the chains")));
    let progress = runner.measure(&Ensemble { kept_states: ensemble.size(), ..ensemble })?;
    Ok(progress.tally.rows().states().map(|(_, state)| state[BODY..].to_vec()).collect())
}
