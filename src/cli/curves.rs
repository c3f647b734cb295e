//! The commands that give a curve: for the hypercube, for spin systems, and exactly for small graph models.

use super::flags::{
    NetworkFlags, OutputFlags, ShardFlags, ThetaFlags, ThreadFlags, TimeFlags, invalid, only,
};
use super::frontend::Console;
use super::models::FormulaFlags;
use super::session::{self, SimulationFlags};
use super::spins::{self, SpinFlags};
use super::values::{self, List, StartFlag, choice};
use crate::Result;
use crate::experiment::{
    Couple, Coupling, Enumeration, Exact, Request, Run, SpinCouple, SpinRun, SpinSweep, Sweep,
};
use crate::formats::read_levels;
use crate::model::{InitialState, Kernel, MAX_BITS, MarkovChain, Model, Spins, Start, Target};
use clap::Args;
use std::path::PathBuf;

const DEFAULT_N: u32 = 1024;
const DEFAULT_SIZES: [u32; 5] = [256, 512, 1024, 2048, 4096];
const DEFAULT_THETA: f64 = 0.5;

/// All of a chain but its size.
#[derive(Args)]
#[command(next_help_heading = "Chain (the default target is --theta 0.5)")]
struct ChainFlags {
    #[command(flatten)]
    theta: ThetaFlags,
    /// The Curie–Weiss magnet at this inverse temperature
    #[arg(long, value_name = "BETA", group = "target", value_parser = values::numbers, allow_hyphen_values = true)]
    curie_weiss: Option<List<f64>>,
    /// The rule for one step [default: lazy, or glauber for a spin system]
    #[arg(long, ignore_case = true, value_parser = values::kernel())]
    kernel: Option<Kernel>,
    /// ones, zeros, or a number of ones; with --graph also observed; for exact also worst [default: ones, or zeros for --hardcore; for sweep, the slower end]
    #[arg(long, value_parser = values::start, allow_negative_numbers = true)]
    start: Option<StartFlag>,
    #[command(flatten)]
    spins: SpinFlags,
}

/// These are here only to point to the commands that take them.
#[derive(Args)]
struct MisplacedFlags {
    #[arg(long, hide = true, allow_hyphen_values = true)]
    formula: Option<String>,
    #[arg(long, hide = true, allow_hyphen_values = true)]
    coef: Option<String>,
}

impl MisplacedFlags {
    fn refuse(&self) -> Result<()> {
        if self.formula.is_some() || self.coef.is_some() {
            return invalid(
                "a graph model has no known stationary law to measure against; `burnin()` takes the same `formula` and `coef`, and finds how many steps it needs",
            );
        }
        Ok(())
    }
}

impl ChainFlags {
    fn kernel(&self) -> Kernel {
        self.kernel.unwrap_or(Kernel::Lazy)
    }

    /// The targets on the hypercube.
    fn targets(&self) -> Result<Vec<Target>> {
        let mut targets = self.theta.targets()?;
        match &self.curie_weiss {
            Some(betas) => {
                self.spins.refuse_sites()?;
                let field = self.spins.field.unwrap_or(0.0);
                targets.extend(betas.0.iter().map(|&beta| Target::CurieWeiss { beta, field }));
            }
            None => self.spins.refuse_without_target()?,
        }
        Ok(if targets.is_empty() { vec![Target::theta(DEFAULT_THETA)] } else { targets })
    }

    /// The start, if one was given.
    fn given_start(&self) -> Result<Option<Start>> {
        self.start.map(|_| one_start(self.start(None)?)).transpose()
    }

    /// The start, or none for the worst. `observed` is the number of edges of the user's graph.
    fn start(&self, observed: Option<u32>) -> Result<Option<Start>> {
        let StartFlag::State(state) = self.start.unwrap_or(StartFlag::State(InitialState::Complete)) else {
            return Ok(None);
        };
        Ok(Some(match (state, observed) {
            (InitialState::Complete, _) => Start::Ones,
            (InitialState::Empty, _) => Start::Zeros,
            (InitialState::Ones(ones), _) | (InitialState::Observed, Some(ones)) => Start::Weight(ones),
            (InitialState::Observed, None) => {
                return invalid("the observed start needs the `graph` of a graph model");
            }
        }))
    }
}

fn one_start(start: Option<Start>) -> Result<Start> {
    start.map_or_else(
        || invalid("only `exact()` can search for the worst start; simulate from the one that it finds"),
        Ok,
    )
}

fn dyads(vertices: u32) -> Result<u32> {
    match u32::try_from(crate::graph::dyads(vertices as usize)) {
        Ok(n @ 1..=MAX_BITS) => Ok(n),
        _ => invalid(format!("`vertices = {vertices}` does not give an n from 1 to {MAX_BITS}")),
    }
}

#[derive(Args)]
struct ModelFlags {
    /// The number of bits, or the sites of --regular [default: 1024, or the pairs of vertices]
    #[arg(long, value_name = "BITS", value_parser = values::count, allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["vertices", "graph", "attributes", "directed", "bipartite"], help_heading = "Size")]
    n: Option<u32>,
    /// A file of θ_0 … θ_(n−1), the ratio of each level's weight to the one below; it gives n and the target
    #[arg(long, value_name = "FILE", group = "target", help_heading = "Size")]
    levels: Option<PathBuf>,
    #[command(flatten)]
    chain: ChainFlags,
    #[command(flatten)]
    network: NetworkFlags,
}

impl ModelFlags {
    /// The spin system, if the target is one.
    fn spins(&self, notes: &mut Vec<String>) -> Result<Option<Spins>> {
        let systems =
            self.chain.spins.read(self.n.as_ref().map(std::slice::from_ref), &self.network, notes)?;
        systems.map(|systems| systems.only(self.chain.kernel)).transpose()
    }

    /// The chain on the hypercube.
    fn read(&self, notes: &mut Vec<String>) -> Result<(Model, Option<Start>)> {
        let mut target = only(self.chain.targets()?, "target")?;
        let network = self.network.is_more_than_size().then(|| self.network.read(notes)).transpose()?;
        let of_network = network.as_ref().map(|network| Ok(network.dyads().count() as u32));
        let mut n = of_network.or(self.network.vertices.map(dyads)).transpose()?.or(self.n);
        if let Some(path) = &self.levels {
            let ratios = read_levels(path, self.network.encoding.as_deref())?;
            notes.push(format!("Read {} levels.", ratios.len()));
            n = n.or(Some(ratios.len() as u32));
            target = Target::Levels { ratios };
        }
        let observed = network.and_then(|network| Some(network.graph()?.edge_count() as u32));
        Ok((Model::new(n.unwrap_or(DEFAULT_N), target, self.chain.kernel())?, self.chain.start(observed)?))
    }
}

#[derive(Args)]
pub struct RunFlags {
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    times: TimeFlags,
    #[command(flatten)]
    simulation: SimulationFlags,
    #[command(flatten)]
    shard: ShardFlags,
    #[command(flatten)]
    misplaced: MisplacedFlags,
}

impl RunFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        let mut notes = Vec::new();
        self.misplaced.refuse()?;
        let times = self.times.times();
        let request = match self.model.spins(&mut notes)? {
            Some(spins) => Request::SpinRun(SpinRun::new(
                spins,
                self.model.chain.given_start()?,
                &times,
                &self.times.eps.0,
            )?),
            None => {
                let (model, start) = self.model.read(&mut notes)?;
                Request::Run(Run::new(model, one_start(start)?, &times, &self.times.eps.0)?)
            }
        };
        self.simulation.answer(console, request, self.shard.shard, &notes)
    }
}

#[derive(Args)]
pub struct ExactFlags {
    /// Add the moment and Azuma lower bounds, the moments of S and the unrefreshed sites (constant θ)
    #[arg(long)]
    bounds: bool,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    formula: FormulaFlags,
    #[command(flatten)]
    times: TimeFlags,
    #[command(flatten)]
    threads: ThreadFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl ExactFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        let mut notes = Vec::new();
        let times = self.times.times();
        let request = match self.small_chain(&mut notes)? {
            Some(_) if self.bounds => return invalid("`bounds` are proved only for constant θ"),
            Some(chain) => {
                let start = match self.model.chain.start {
                    None => Some(chain.default_start()),
                    Some(StartFlag::State(start)) => Some(start),
                    Some(StartFlag::Worst) => None,
                };
                Request::Enumeration(Enumeration::new(chain, start, &times, &self.times.eps.0)?)
            }
            None => {
                let (model, start) = self.model.read(&mut notes)?;
                Request::Exact(Exact::new(model, start, &times, &self.times.eps.0, self.bounds)?)
            }
        };
        session::solve(console, request, &self.threads.execution(), &self.output, &notes)
    }

    /// The chain, if it is of a family that is solved by enumeration.
    fn small_chain(&self, notes: &mut Vec<String>) -> Result<Option<MarkovChain>> {
        let ModelFlags { chain, network, .. } = &self.model;
        match self.formula.read(chain.kernel(), network, notes)? {
            Some(ergm) => chain.spins.refuse_without_target().map(|()| Some(ergm.into())),
            None => Ok(self.model.spins(notes)?.map(MarkovChain::from)),
        }
    }
}

#[derive(Args)]
pub struct CoupleFlags {
    /// sites suits any chain; two-stage is tighter, and needs constant θ and the lazy kernel
    #[arg(long, default_value = "sites", ignore_case = true)]
    #[arg(value_parser = choice(Coupling::ALL.map(|coupling| (coupling.name(), coupling))))]
    coupling: Coupling,
    #[command(flatten)]
    run: RunFlags,
}

impl CoupleFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        let RunFlags { model, times, simulation, shard, misplaced } = self.run;
        misplaced.refuse()?;
        let mut notes = Vec::new();
        if let Some(spins) = model.spins(&mut notes)? {
            if self.coupling != Coupling::Sites {
                return invalid(
                    "the two-stage coupling needs constant θ; a spin system takes `coupling = sites`",
                );
            }
            notes.extend(model.chain.start.map(|_| {
                "note: the pairs of a spin system cover every start, so `start` changes nothing".into()
            }));
            let couple = SpinCouple::new(spins, &times.times(), &times.eps.0)?;
            return simulation.answer(console, Request::SpinCouple(couple), shard.shard, &notes);
        }
        let (model, start) = model.read(&mut notes)?;
        let couple = Couple::new(model, one_start(start)?, self.coupling, &times.times(), &times.eps.0)?;
        simulation.answer(console, Request::Couple(couple), shard.shard, &notes)
    }
}

#[derive(Args)]
pub struct SweepFlags {
    /// Solve each curve exactly, and simulate nothing
    #[arg(long, conflicts_with = "shard")]
    exact: bool,
    /// The numbers of bits, or the sites of --regular. The target's flag takes a list too, as does --lattice [default: 256,512,1024,2048,4096]
    #[arg(long, value_name = "LIST", value_parser = values::counts)]
    #[arg(allow_hyphen_values = true, help_heading = "Size")]
    n: Option<List<u32>>,
    /// The numbers of vertices, instead
    #[arg(long, value_name = "LIST", conflicts_with = "n", value_parser = values::counts, help_heading = "Size")]
    vertices: Option<List<u32>>,
    #[command(flatten)]
    chain: ChainFlags,
    #[command(flatten)]
    times: TimeFlags,
    #[command(flatten)]
    simulation: SimulationFlags,
    #[command(flatten)]
    shard: ShardFlags,
    #[command(flatten)]
    misplaced: MisplacedFlags,
}

impl SweepFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        self.misplaced.refuse()?;
        let start = self.chain.given_start()?;
        let eps = only(self.times.eps.0.clone(), "`eps`")?;
        let n = self.n.map(|sizes| sizes.0);
        if let Some(systems) =
            self.chain.spins.read(n.as_deref(), &NetworkFlags::default(), &mut Vec::new())?
        {
            if self.exact || self.vertices.is_some() {
                return invalid(
                    "a sweep of a spin system takes neither `exact` nor `vertices`; `exact()` solves one of up to 20 sites",
                );
            }
            let kernel = self.chain.kernel.unwrap_or(spins::DEFAULT_KERNEL);
            let sweep =
                SpinSweep::new(systems.graphs, &systems.laws, kernel, start, &self.times.times(), eps)?;
            return self.simulation.answer(console, Request::SpinSweep(sweep), self.shard.shard, &[]);
        }
        let sizes = n.unwrap_or(DEFAULT_SIZES.into());
        let sizes =
            self.vertices.map_or(Ok(sizes), |vertices| vertices.0.into_iter().map(dyads).collect())?;
        let sweep =
            Sweep::new(&sizes, &self.chain.targets()?, self.chain.kernel(), start, &self.times.times(), eps)?;
        if self.exact {
            return session::solve(
                console,
                Request::Sweep(sweep.exactly()?),
                &self.simulation.execution.on_host(),
                &self.simulation.output,
                &[],
            );
        }
        self.simulation.answer(console, Request::Sweep(sweep), self.shard.shard, &[])
    }
}
