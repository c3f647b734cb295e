//! The commands for chains on the hypercube.

use super::flags::{
    NetworkFlags, OutputFlags, ShardFlags, ThetaFlags, ThreadFlags, TimeFlags, invalid, only,
};
use super::session::{self, SimulationFlags};
use super::values::{self, List, StartFlag, choice};
use crate::Result;
use crate::experiment::{Couple, Coupling, Exact, Request, Run, Sweep};
use crate::formats::read_levels;
use crate::model::{InitialState, Kernel, MAX_BITS, Model, Start, Target};
use clap::Args;
use std::path::PathBuf;

const DEFAULT_N: u32 = 1024;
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
    /// Its external field [default: 0]
    #[arg(long, value_name = "H", value_parser = values::number, allow_hyphen_values = true)]
    field: Option<f64>,
    /// The rule for one step; tnt and scan are for graphs only
    #[arg(long, default_value = "lazy", ignore_case = true, value_parser = values::kernel())]
    kernel: Kernel,
    /// ones, zeros, or a number of ones; with --graph also observed; for exact also worst [default: ones; for sweep, the slower end]
    #[arg(long, value_parser = values::start, allow_negative_numbers = true)]
    start: Option<StartFlag>,
    // These two are here only to point to the commands that take them.
    #[arg(long, hide = true, allow_hyphen_values = true)]
    formula: Option<String>,
    #[arg(long, hide = true, allow_hyphen_values = true)]
    coef: Option<String>,
}

impl ChainFlags {
    fn targets(&self) -> Result<Vec<Target>> {
        if self.formula.is_some() || self.coef.is_some() {
            return invalid(
                "a graph model has no known stationary law to measure against; `burnin()` takes the same --formula and --coef, and finds how many steps it needs",
            );
        }
        let mut targets = self.theta.targets()?;
        match (&self.curie_weiss, self.field) {
            (Some(betas), field) => targets
                .extend(betas.0.iter().map(|&beta| Target::CurieWeiss { beta, field: field.unwrap_or(0.0) })),
            (None, Some(_)) => return invalid("--field needs --curie-weiss"),
            (None, None) => {}
        }
        Ok(if targets.is_empty() { vec![Target::theta(DEFAULT_THETA)] } else { targets })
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
            (InitialState::Observed, None) => return invalid("the observed start needs --graph"),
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
        _ => invalid(format!("--vertices {vertices} does not give an n from 1 to {MAX_BITS}")),
    }
}

#[derive(Args)]
struct ModelFlags {
    /// The number of bits [default: 1024, or the pairs of vertices]
    #[arg(long, value_name = "BITS", value_parser = values::count, allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["vertices", "graph", "attributes"], help_heading = "Size")]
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
    fn read(&self, notes: &mut Vec<String>) -> Result<(Model, Option<Start>)> {
        let mut target = only(self.chain.targets()?, "target")?;
        let network = self.network.has_files().then(|| self.network.read(notes)).transpose()?;
        let vertices = network.as_ref().map(|network| network.names().len() as u32).or(self.network.vertices);
        let mut n = vertices.map(dyads).transpose()?.or(self.n);
        if let Some(path) = &self.levels {
            let ratios = read_levels(path, self.network.encoding.as_deref())?;
            notes.push(format!("Read {} levels.", ratios.len()));
            n = n.or(Some(ratios.len() as u32));
            target = Target::Levels { ratios };
        }
        let observed = network.and_then(|network| Some(network.graph()?.edge_count() as u32));
        Ok((Model::new(n.unwrap_or(DEFAULT_N), target, self.chain.kernel)?, self.chain.start(observed)?))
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
}

impl RunFlags {
    pub fn execute(self) -> Result<()> {
        let mut notes = Vec::new();
        let (model, start) = self.model.read(&mut notes)?;
        let run = Run::new(model, one_start(start)?, &self.times.times(), &self.times.eps.0)?;
        self.simulation.answer(Request::Run(run), self.shard.shard, &notes)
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
    times: TimeFlags,
    #[command(flatten)]
    threads: ThreadFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl ExactFlags {
    pub fn execute(self) -> Result<()> {
        let mut notes = Vec::new();
        let (model, start) = self.model.read(&mut notes)?;
        let solve = Exact::new(model, start, &self.times.times(), &self.times.eps.0, self.bounds)?;
        session::solve(Request::Exact(solve), &self.threads.execution(), &self.output, &notes)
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
    pub fn execute(self) -> Result<()> {
        let RunFlags { model, times, simulation, shard } = self.run;
        let mut notes = Vec::new();
        let (model, start) = model.read(&mut notes)?;
        let couple = Couple::new(model, one_start(start)?, self.coupling, &times.times(), &times.eps.0)?;
        simulation.answer(Request::Couple(couple), shard.shard, &notes)
    }
}

#[derive(Args)]
pub struct SweepFlags {
    /// Solve each curve exactly, and simulate nothing
    #[arg(long, conflicts_with = "shard")]
    exact: bool,
    /// The numbers of bits. The target's flag takes a list too
    #[arg(long, value_name = "LIST", default_value = "256,512,1024,2048,4096", value_parser = values::counts)]
    #[arg(allow_hyphen_values = true, help_heading = "Size")]
    n: List<u32>,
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
}

impl SweepFlags {
    pub fn execute(self) -> Result<()> {
        let sizes =
            self.vertices.map_or(Ok(self.n.0), |vertices| vertices.0.into_iter().map(dyads).collect())?;
        let start = self.chain.start.map(|_| one_start(self.chain.start(None)?)).transpose()?;
        let eps = only(self.times.eps.0.clone(), "--eps")?;
        let sweep =
            Sweep::new(&sizes, &self.chain.targets()?, self.chain.kernel, start, &self.times.times(), eps)?;
        if self.exact {
            return session::solve(
                Request::Sweep(sweep.exactly()?),
                &self.simulation.execution.on_host(),
                &self.simulation.output,
                &[],
            );
        }
        self.simulation.answer(Request::Sweep(sweep), self.shard.shard, &[])
    }
}
