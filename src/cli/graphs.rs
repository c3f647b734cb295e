//! The commands for chains on graphs. `burnin` and `sample` take spin systems too.

use super::Reply;
use super::flags::{JsonFlags, NetworkFlags, ShardFlags, invalid, only};
use super::frontend::Console;
use super::models::{FORMULA_HELP, ModelFlags, StartFlags, formula_help, graph_start};
use super::session::SimulationFlags;
use super::values::{self, List, StartFlag};
use crate::Result;
use crate::ensemble::Runner;
use crate::experiment::sample::Steps;
use crate::experiment::{Burnin, BurninOptions, Gof, Report, Request, Sample};
use crate::model::{Ergm, Formula, MarkovChain};
use crate::output::json;
use crate::store::Folder;
use clap::Args;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(Args)]
#[command(next_help_heading = "Burn-in")]
struct SearchFlags {
    /// The distance to stationarity that the burn-in must reach
    #[arg(long, value_name = "EPS", default_value = "0.05", value_parser = values::number, allow_negative_numbers = true)]
    eps: f64,
    /// The budget for each chain [default: 100 n ln n for n sites or pairs of vertices, and at least 2^20]
    #[arg(long, value_name = "T", value_parser = values::count, allow_negative_numbers = true)]
    max_steps: Option<u32>,
}

#[derive(Args)]
pub struct StatsFlags {
    #[arg(long, value_name = "F", default_value = "edges", help = FORMULA_HELP, long_help = formula_help())]
    formula: String,
    #[command(flatten)]
    network: NetworkFlags,
    #[command(flatten)]
    form: JsonFlags,
}

impl StatsFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        let formula = self.formula.parse::<Formula>()?;
        let mut notes = Vec::new();
        let network = self.network.graph.as_ref().map(|_| self.network.read(&mut notes)).transpose()?;
        let Some((network, graph)) = network.as_ref().and_then(|network| Some((network, network.graph()?)))
        else {
            return invalid("give the observed graph with `graph`");
        };
        let statistics = formula.statistics(network)?;
        let names = statistics.names();
        let values = statistics.count(graph);
        console.notes(&notes);
        let rows: Vec<_> = names
            .iter()
            .zip(&values)
            .map(|(name, value)| json!({ "name": name, "observed": value }))
            .collect();
        let fields = json!({ "formula": formula.to_string(), "vertices": graph.vertices(), "edges": graph.edge_count(), "directed": graph.kind().is_directed(), "bipartite": graph.kind().first_mode(), "statistics": rows });
        let table = crate::output::observed_table(names, &values);
        console.reply(Reply::plain(json::object("stats", [fields]), table), self.form.json)
    }
}

#[derive(Args)]
pub struct SampleFlags {
    /// How many of the draws to keep [default: 10 graphs, or 1 above 500 vertices; for a spin system all, up to 2^26 spins]
    #[arg(long, value_name = "K", value_parser = values::count, allow_negative_numbers = true)]
    graphs: Option<u32>,
    #[command(flatten)]
    draws: DrawFlags,
}

/// How independent draws are made.
#[derive(Args)]
pub struct DrawFlags {
    /// The steps of each chain [default: enough; exact draws where those can be had, and otherwise measured]
    #[arg(long, value_name = "T", value_parser = values::count, allow_negative_numbers = true, conflicts_with_all = ["eps", "max_steps"])]
    steps: Option<u32>,
    /// A finished folder of `flipmix burnin`, which gives the model, the kernel and the steps
    #[arg(long, value_name = "DIR", conflicts_with_all = ["steps", "eps", "max_steps"])]
    burnin: Option<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    simulation: SimulationFlags,
    #[command(flatten)]
    shard: ShardFlags,
}

impl SampleFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        let simulation = &self.draws.simulation;
        if let Some((graphs, chains)) =
            self.graphs.zip(simulation.ensemble.chains).filter(|(graphs, chains)| graphs > chains)
        {
            return invalid(format!(
                "each chain gives one draw, so `chains = {chains}` cannot give `graphs = {graphs}`"
            ));
        }
        let has_use = simulation.output.out.is_some() || console.takes_draws();
        if self.graphs.is_some() && !has_use {
            return invalid("`graphs` needs `out`, to which they are written");
        }
        let kept = |model: &MarkovChain| {
            let is_wanted = has_use || model.as_ergm().is_some();
            self.graphs.unwrap_or(if is_wanted { Sample::usual_kept(model) } else { 0 })
        };
        let mut notes = Vec::new();
        let sample = self.draws.sample(&kept, &mut notes)?;
        simulation.answer(console, Request::Sample(sample), self.draws.shard.shard.clone(), &notes)
    }
}

impl DrawFlags {
    pub fn execute_gof(self, console: &Console) -> Result<()> {
        let mut notes = Vec::new();
        let gof = Gof::new(self.sample(&|_| 0, &mut notes)?)?;
        self.simulation.answer(console, Request::Gof(gof), self.shard.shard, &notes)
    }

    /// `kept` tells how many of a model's states to keep.
    fn sample(&self, kept: &dyn Fn(&MarkovChain) -> u32, notes: &mut Vec<String>) -> Result<Sample> {
        if let Some(folder) = &self.burnin {
            return self.after_burnin(folder, kept, notes);
        }
        let model = only(self.model.read(notes)?, "target")?;
        let SearchFlags { eps, max_steps } = self.search;
        let enough = Steps::Enough { eps, max_steps, any_kernel: self.model.kernel.is_none() };
        let kept = kept(&model);
        Sample::new(model, self.start.start()?, self.steps.map_or(enough, Steps::Given), kept)
    }

    /// The model's flags may be left out. Any that are given must agree with the burn-in's.
    fn after_burnin(
        &self,
        folder: &Path,
        kept: &dyn Fn(&MarkovChain) -> u32,
        notes: &mut Vec<String>,
    ) -> Result<Sample> {
        let record = Folder::read(folder)?;
        let unfit = |cause: &str| invalid(format!("{}: {cause}", folder.display()));
        let Request::Burnin(burnin) = &record.request else {
            return unfit("this is no result of `burnin()`");
        };
        let model = &burnin.chain;
        let given = self.model.read_any(notes)?;
        let has_stray_network =
            given.is_empty() && (self.model.network.has_files() || self.model.network.vertices.is_some());
        let is_same_law =
            !has_stray_network && given.iter().all(|given| given.with_kernel(model.kernel()).is_same(model));
        if !is_same_law || self.model.kernel.is_some_and(|kernel| kernel != model.kernel()) {
            return unfit(&format!("this burn-in is for another model or kernel: {model}"));
        }
        match record.report(&mut Runner::new(&self.simulation.execution.on_host())?)? {
            Some(Report::Burnin(report)) => Sample::after(&report, self.start.start()?, kept(model)),
            _ => unfit("this search is not finished; run its command again"),
        }
    }
}

#[derive(Args)]
pub struct BurninFlags {
    /// The starts that the burn-in is for: empty, complete, observed, or numbers of edges or ones [default: empty, with observed for --graph or ones for --ising]
    #[arg(long, value_name = "LIST", value_parser = values::starts, help_heading = "Burn-in")]
    start: Option<List<StartFlag>>,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    simulation: SimulationFlags,
}

impl BurninFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        let mut notes = Vec::new();
        let model = only(self.model.read(&mut notes)?, "target")?;
        notes.extend(model.as_ergm().and_then(cheaper_kernel));
        let starts = self.start.map(|starts| starts.0.into_iter().map(graph_start).collect()).transpose()?;
        let options = BurninOptions { eps: self.search.eps, max_steps: self.search.max_steps, starts };
        self.simulation.answer(console, Request::Burnin(Burnin::new(model, &options)?), None, &notes)
    }
}

/// On a large network, a search under a kernel that picks its pairs uniformly takes many times as long.
fn cheaper_kernel(model: &Ergm) -> Option<String> {
    let kernel = model.kernel();
    (kernel.is_uniform() && model.is_large()).then(|| {
        let cheapest = model.cheapest_kernel();
        format!("note: `kernel = {cheapest}` would be far cheaper than {kernel} here, but a burn-in holds only for its own kernel")
    })
}
