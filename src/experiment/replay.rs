//! One chain on graphs, step by step, for the viewer.

use crate::chain::layout::BODY;
use crate::chain::{ChainIds, ChainSpec};
use crate::ensemble::{Ensemble, Event, Runner, Stage};
use crate::error::{Error, Result, require};
use crate::graph::Graph;
use crate::kernel::Step;
use crate::model::{Ergm, InitialState};
use crate::rng::ensemble_seed;
use crate::state::State;

/// The most steps of a replay, over all phases.
pub const MAX_STEPS: u64 = 2_000_000;
/// The most vertices that the viewer lays out.
pub const MAX_VERTICES: usize = 500;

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
    /// Whether that mean is exact. If not, it comes from [`COMPANIONS`] longer chains, which may not have mixed.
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
        let steps = steps.unwrap_or_else(|| (12 * dyads).max(200).min(most as u32));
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
            if last_graphs(
                &model,
                Ensemble::new(spec.clone(), seed, ChainIds::first(1), vec![steps]),
                runner,
            )? != [graph.clone()]
            {
                return Err(Error::Device(
                    "the engine ended the chain on another graph than its replay".into(),
                ));
            }
            let exact = model.exact_mean_edges();
            let mean_edges = exact.map_or_else(|| mean_edges(&model, spec, seed, 24 * dyads, runner), Ok)?;
            phases.push(Phase { model, steps: taken, mean_edges, is_mean_exact: exact.is_some() });
        }
        Ok(Self { seed, start: first, phases, end: graph })
    }
}

fn mean_edges(model: &Ergm, spec: ChainSpec, seed: u64, steps: u32, runner: &mut Runner) -> Result<f64> {
    let graphs =
        last_graphs(model, Ensemble::new(spec, seed, ChainIds::first(COMPANIONS), vec![steps]), runner)?;
    Ok(graphs.iter().map(|graph| graph.edge_count() as f64).sum::<f64>() / f64::from(COMPANIONS))
}

fn last_graphs(model: &Ergm, ensemble: Ensemble, runner: &mut Runner) -> Result<Vec<Graph>> {
    runner.tell(Event::Stage(Stage::named("the chains")));
    let progress = runner.measure(&Ensemble { kept_states: ensemble.size(), ..ensemble })?;
    Ok(progress.tally.rows().states().map(|(_, state)| model.unpack(&state[BODY..])).collect())
}
