//! Chains step by step, for the viewer: one on graphs, or a coupled pair on any other sites.

use crate::chain::layout::BODY;
use crate::chain::{ChainIds, ChainSpec, Copies, PairStep, Starts};
use crate::ensemble::{Ensemble, Event, Runner, Stage};
use crate::error::{Error, Result, invalid, require};
use crate::graph::Graph;
use crate::kernel::{Pairing, Step};
use crate::model::{MarkovChain, Start};
use crate::rng::{ChainRng, ensemble_seed};
use crate::state::{Bits, State};

/// The most steps of a replay, over all phases.
pub const MAX_STEPS: u64 = 2_000_000;
/// The most vertices that the viewer lays out.
pub const MAX_VERTICES: usize = 500;
/// The most sites that it shows.
pub const MAX_SITES: u32 = 1 << 16;
/// The fewest steps by default.
const FEWEST_STEPS: u32 = 200;

/// The chains that estimate a mean number of edges that no formula gives.
pub const COMPANIONS: u32 = 32;

/// A stretch of a replay under one model.
#[derive(Clone, Debug)]
pub struct Phase {
    /// The model.
    pub model: MarkovChain,
    /// Its steps, with each pair by its index.
    pub steps: Vec<Step<u64>>,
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
        models: Vec<MarkovChain>,
        start: &Start,
        steps: Option<u32>,
        seed: u64,
        runner: &mut Runner,
    ) -> Result<Self> {
        let mut state = models[0].starts(start)?.of(ChainRng::new(seed, 0));
        let graph_of =
            |state: &[u32]| models[0].graph(state).ok_or_else(|| invalid!("this replay needs graphs"));
        let first = graph_of(&state)?;
        let vertices = first.vertices();
        let dyads = models[0].sites();
        require!(vertices <= MAX_VERTICES, "the viewer takes up to {MAX_VERTICES} vertices, not {vertices}");
        let most = MAX_STEPS / models.len() as u64;
        let steps = steps.unwrap_or_else(|| (12 * dyads).max(FEWEST_STEPS).min(most as u32));
        require!(
            (1..=most).contains(&steps.into()),
            "each phase of this replay may have from 1 to {most} steps, not {steps}"
        );

        let mut phases = Vec::new();
        for (index, model) in models.iter().enumerate() {
            let seed = ensemble_seed(seed, index);
            let spec = model.simulator.single(Starts::all_at(state.clone()), None);
            let mut chain = model.simulator.stepwise([&state; 2], ChainRng::new(seed, 0));
            runner.tell(Event::Stage(Stage::named("the replay")));
            let taken = runner.supervise("recording the chain", |meter| {
                meter.expect(steps.into());
                (0..steps).map(|t| meter.advance(1).map(|()| chain.step(t))).collect::<Result<_>>()
            })?;
            state = chain.packed(0);
            check_against_engine(
                Ensemble::new(spec.clone(), seed, ChainIds::first(1), vec![steps]),
                &state,
                runner,
            )?;
            let exact = model.family.mean_ones_if_independent();
            let mean_edges =
                exact.map_or_else(|| mean_edges(model, spec, seed, steps.max(24 * dyads), runner), Ok)?;
            phases.push(Phase {
                model: model.clone(),
                steps: taken,
                mean_edges,
                is_mean_exact: exact.is_some(),
            });
        }
        Ok(Self { seed, start: first, phases, end: graph_of(&state)? })
    }
}

/// Two copies of a chain that start at its extremes and share their random numbers.
#[derive(Clone, Debug)]
pub struct PairReplay {
    pub model: MarkovChain,
    pub seed: u64,
    pub starts: [Bits; 2],
    pub steps: Vec<PairStep>,
    /// The time from which the copies are the same.
    pub meeting: Option<u32>,
}

impl PairReplay {
    /// Runs `steps` steps; by default, until a little after the copies meet. The engine must agree.
    pub fn record(model: MarkovChain, steps: Option<u32>, seed: u64, runner: &mut Runner) -> Result<Self> {
        /// Copies that have not met by then are in different phases, or too slow to watch.
        const MOST_SWEEPS: u64 = 1000;
        /// The same for a chain that is slow by its moves, in multiples of the steps that it usually needs.
        const USUAL_TIMES: f64 = 4.0;
        let sites = model.sites();
        // A word of the page holds both sites of an exchange.
        let most_sites = if model.family.fixed_ones().is_some() { MAX_SITES / 2 } else { MAX_SITES };
        require!(sites <= most_sites, "the viewer takes up to {most_sites} sites, not {sites}");
        require!(
            !model.kernel().is_sweep(),
            "the viewer plays single moves, and a checkerboard step is a whole sweep; use `kernel = scan`"
        );
        let least = steps.unwrap_or(FEWEST_STEPS);
        require!(
            (1..=MAX_STEPS).contains(&least.into()),
            "a replay may have from 1 to {MAX_STEPS} steps, not {least}"
        );
        let patience = (MOST_SWEEPS * u64::from(sites))
            .max((USUAL_TIMES * model.family.usual_steps().unwrap_or(0.0)) as u64);
        let most = steps.unwrap_or(patience.min(MAX_STEPS) as u32);
        let simulator = &model.simulator;
        let starts = extremes(&model);
        let mut pair = simulator.stepwise([&starts[0], &starts[1]], ChainRng::new(seed, 0));
        let mut steps = Vec::new();
        let mut meeting = None;
        runner.tell(Event::Stage(Stage::named("the replay")));
        runner.supervise("recording the chain", |meter| {
            meter.expect(most.into());
            for t in 0..most {
                if t >= least && meeting.is_some_and(|meeting| t >= meeting + meeting / 4) {
                    break;
                }
                meter.advance(1)?;
                steps.push(pair.coupled_step(t));
                meeting = meeting.or(pair.have_met().then_some(t + 1));
            }
            Ok::<_, Error>(())
        })?;

        // Only an ensemble that records statistics keeps its states.
        let spec = simulator.spec(
            Copies::Pair(Pairing::default()),
            Starts::all_at(starts.concat()),
            simulator.statistics_of_pair(),
        );
        let ensemble = Ensemble::new(spec, seed, ChainIds::first(1), vec![steps.len() as u32]);
        check_against_engine(ensemble, &[pair.packed(0), pair.packed(1)].concat(), runner)?;
        let starts = starts.map(|start| simulator.model.sites_of(&start));
        Ok(Self { model, seed, starts, steps, meeting })
    }
}

/// The least and the greatest state. Without an order, the emptiest start and the farthest allowed state that is at hand.
fn extremes(chain: &MarkovChain) -> [Vec<u32>; 2] {
    let model = &chain.simulator.model;
    model.extremes().unwrap_or_else(|| {
        let first = model.with_ones(chain.family.fixed_ones().unwrap_or(0).into());
        let probes = model.probes().into_iter().map(|(_, state)| state);
        let allowed =
            probes.chain([model.with_ones(u64::MAX)]).filter(|state| model.violation(state).is_none());
        let farthest = allowed.max_by_key(|state| model.sites_of(state).distance(&model.sites_of(&first)));
        [first.clone(), farthest.unwrap_or(first)]
    })
}

fn check_against_engine(chain: Ensemble, end: &[u32], runner: &mut Runner) -> Result<()> {
    if last_states(chain, runner)? == [end] {
        Ok(())
    } else {
        Err(Error::Device("the engine ended the chain in another state than its replay".into()))
    }
}

fn mean_edges(
    model: &MarkovChain,
    spec: ChainSpec,
    seed: u64,
    steps: u32,
    runner: &mut Runner,
) -> Result<f64> {
    let states = last_states(Ensemble::new(spec, seed, ChainIds::first(COMPANIONS), vec![steps]), runner)?;
    Ok(states.iter().map(|state| model.simulator.model.sites_of(state).ones() as f64).sum::<f64>()
        / f64::from(COMPANIONS))
}

/// The packed copies of each chain.
fn last_states(ensemble: Ensemble, runner: &mut Runner) -> Result<Vec<Vec<u32>>> {
    runner.tell(Event::Stage(Stage::named("the chains")));
    let progress = runner.measure(&Ensemble { kept_states: ensemble.size(), ..ensemble })?;
    Ok(progress.tally.rows().states().map(|(_, state)| state[BODY..].to_vec()).collect())
}
