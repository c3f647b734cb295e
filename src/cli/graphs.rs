//! The commands for chains on graphs. `burnin` and `sample` take spin systems too.

use super::console;
use super::flags::{DeviceFlags, JsonFlags, NetworkFlags, ShardFlags, ThetaFlags, invalid, only};
use super::session::{Session, SimulationFlags};
use super::spins::SpinFlags;
use super::values::{self, Coefficients, List, StartFlag};
use crate::ensemble::Runner;
use crate::experiment::replay::Replay;
use crate::experiment::sample::Steps;
use crate::experiment::{Burnin, BurninOptions, Gof, Report, Request, Sample};
use crate::formats::read_coefficients;
use crate::model::ergm::terms::{self, Networks};
use crate::model::{Ergm, Formula, InitialState, Kernel, MarkovChain, Target};
use crate::output::{json, viewer};
use crate::store::{Folder, write_atomically};
use crate::{Result, rng};
use clap::Args;
use serde_json::json;
use std::path::{Path, PathBuf};

const FORMULA_HELP: &str = "The terms, as ergm spells them, with + between them";

/// The help of `--formula`, with every term of the registry.
fn formula_help() -> String {
    let terms = terms::all().map(|term| {
        let networks = match term.networks {
            Networks::Any => "",
            Networks::Undirected | Networks::OneMode => " (undirected)",
            Networks::Directed => " (directed)",
            Networks::Bipartite => " (bipartite)",
        };
        format!("\n  {:31}{}{networks}", term.example, term.help)
    });
    format!("{FORMULA_HELP}:{}", terms.collect::<String>())
}

#[derive(Args)]
#[command(next_help_heading = "Graph model")]
pub struct FormulaFlags {
    #[arg(long, value_name = "F", group = "target", help = FORMULA_HELP, long_help = formula_help())]
    formula: Option<String>,
    /// The coefficients by name, as in edges=-3,triangle=0.3, or in the formula's order; -Inf forbids edges
    #[arg(long, value_name = "LIST", value_parser = values::coefficients, allow_hyphen_values = true)]
    coef: Option<Coefficients>,
    /// A file with a name and a coefficient in each row, as R's write.csv(coef(fit)) saves it
    #[arg(long, value_name = "FILE", conflicts_with = "coef")]
    coef_file: Option<PathBuf>,
    /// No vertex may have more neighbours, as under ergm's constraint bd; with arcs, it bounds both degrees
    #[arg(long, value_name = "K", requires = "formula", value_parser = values::count, allow_negative_numbers = true)]
    max_degree: Option<u32>,
    /// The same for the arcs that leave a vertex: bd(maxout=K)
    #[arg(long, value_name = "K", requires = "formula", conflicts_with = "max_degree", value_parser = values::count)]
    max_out_degree: Option<u32>,
    /// The same for those that enter it: bd(maxin=K)
    #[arg(long, value_name = "K", requires = "formula", conflicts_with = "max_degree", value_parser = values::count)]
    max_in_degree: Option<u32>,
    // It is here only to be refused by name.
    #[arg(long, alias = "constraint", hide = true, allow_hyphen_values = true)]
    constraints: Option<String>,
}

impl FormulaFlags {
    /// The model, if there is a formula.
    pub fn read(
        &self,
        kernel: Kernel,
        flags: &NetworkFlags,
        notes: &mut Vec<String>,
    ) -> Result<Option<Ergm>> {
        if self.constraints.is_some() {
            return invalid("of ergm's constraints, only bd can be had, as `max_degree`");
        }
        let Some(formula) = self.formula.as_deref().map(str::parse::<Formula>).transpose()? else {
            return if self.coef.is_some() || self.coef_file.is_some() {
                invalid("`coef` needs `formula`")
            } else {
                Ok(None)
            };
        };
        let network = flags.read(notes)?;
        let read_file = |path| read_coefficients(path, flags.encoding.as_deref()).map(Coefficients::Named);
        let model = match self.coef_file.as_deref().map(read_file).transpose()?.or(self.coef.clone()) {
            Some(Coefficients::Named(named)) => {
                Ergm::with_named_coefficients(&formula, &named, kernel, network)
            }
            Some(Coefficients::InOrder(values)) => Ergm::new(&formula, &values, kernel, network),
            None => {
                let names = formula.statistics(&network)?.names().join(", ");
                invalid(format!("give `coef` or `coef_file`, with a coefficient for each statistic: {names}"))
            }
        }?;
        let model = model.with_max_degrees(
            self.max_degree.or(self.max_out_degree),
            self.max_degree.or(self.max_in_degree),
        )?;
        if kernel == Kernel::Triadic && model.kernel() != kernel {
            notes.push(
                "note: a bipartite network has no triads, so it takes `kernel = tnt`, as it does in ergm"
                    .into(),
            );
        } else if !kernel.can_be_coupled() && model.max_degrees() != [None; 2] {
            notes.push("note: under bd, ergm has a proposal of its own, so these steps are not the same as its steps".into());
        }
        Ok(Some(model))
    }
}

#[derive(Args)]
struct ModelFlags {
    #[command(flatten)]
    formula: FormulaFlags,
    #[command(flatten)]
    theta: ThetaFlags,
    /// The rule for one step [default: lazy, or glauber for a spin system; for sample without --steps, the cheapest]
    #[arg(long, ignore_case = true, value_parser = values::kernel())]
    kernel: Option<Kernel>,
    #[command(flatten)]
    spins: SpinFlags,
    /// The number of sites of --regular
    #[arg(long, value_name = "SITES", requires = "regular", value_parser = values::count, allow_negative_numbers = true)]
    n: Option<u32>,
    #[command(flatten)]
    network: NetworkFlags,
}

impl ModelFlags {
    /// One model for a formula, or one for each value of a target's flag. There are none if no flag gives a target.
    fn read_any(&self, notes: &mut Vec<String>) -> Result<Vec<MarkovChain>> {
        let kernel = self.kernel.unwrap_or(Kernel::Lazy);
        if let Some(ergm) = self.formula.read(kernel, &self.network, notes)? {
            self.spins.refuse_without_target()?;
            return Ok(vec![ergm.into()]);
        }
        if let Some(systems) =
            self.spins.read(self.n.as_ref().map(std::slice::from_ref), &self.network, notes)?
        {
            return Ok(vec![systems.only(self.kernel)?.into()]);
        }
        self.spins.refuse_without_target()?;
        let targets = self.theta.targets()?;
        let network = (!targets.is_empty()).then(|| self.network.read(notes)).transpose()?;
        let thetas = targets.iter().filter_map(Target::constant_theta).zip(network.iter().cycle());
        thetas.map(|(theta, network)| Ok(Ergm::erdos_renyi(theta, kernel, network.clone())?.into())).collect()
    }

    fn read(&self, notes: &mut Vec<String>) -> Result<Vec<MarkovChain>> {
        let models = self.read_any(notes)?;
        if models.is_empty() {
            return invalid(
                "give a model: `formula` with `coef`; `theta`, `p` or `penalty`; `ising` or `hardcore`",
            );
        }
        Ok(models)
    }
}

#[derive(Args)]
struct StartFlags {
    /// empty (or zeros), complete (or ones), observed, or a number of edges or ones [default: observed with --graph, ones for --ising, or else empty]
    #[arg(long, value_parser = values::start, allow_negative_numbers = true, help_heading = "Start")]
    start: Option<StartFlag>,
}

fn graph_start(start: StartFlag) -> Result<InitialState> {
    match start {
        StartFlag::State(start) => Ok(start),
        StartFlag::Worst => invalid(
            "only `exact()` can search for the worst start; give empty, complete, observed or a number",
        ),
    }
}

impl StartFlags {
    fn start(&self) -> Result<Option<InitialState>> {
        self.start.map(graph_start).transpose()
    }
}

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
    pub fn execute(self) -> Result<()> {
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
        notes.iter().for_each(console::note);
        let rows: Vec<_> = names
            .iter()
            .zip(&values)
            .map(|(name, value)| json!({ "name": name, "observed": value }))
            .collect();
        let fields = json!({ "formula": formula.to_string(), "vertices": graph.vertices(), "edges": graph.edge_count(), "directed": graph.kind().is_directed(), "bipartite": graph.kind().first_mode(), "statistics": rows });
        self.form.print(|| json::object("stats", [fields]), || crate::output::observed_table(names, &values))
    }
}

#[derive(Args)]
pub struct SampleFlags {
    /// How many of the draws to write to --out [default: 10 graphs, or 1 above 500 vertices; for a spin system all, up to 2^26 spins]
    #[arg(long, value_name = "K", value_parser = values::count, allow_negative_numbers = true, requires = "out")]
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
    pub fn execute(self) -> Result<()> {
        let simulation = &self.draws.simulation;
        if let Some((graphs, chains)) =
            self.graphs.zip(simulation.ensemble.chains).filter(|(graphs, chains)| graphs > chains)
        {
            return invalid(format!(
                "each chain gives one draw, so `chains = {chains}` cannot give `graphs = {graphs}`"
            ));
        }
        let kept = |model: &MarkovChain| {
            let is_wanted = simulation.output.out.is_some() || model.as_ergm().is_some();
            self.graphs.unwrap_or(if is_wanted { Sample::usual_kept(model) } else { 0 })
        };
        let mut notes = Vec::new();
        let sample = self.draws.sample(&kept, &mut notes)?;
        simulation.answer(Request::Sample(sample), self.draws.shard.shard.clone(), &notes)
    }
}

impl DrawFlags {
    pub fn execute_gof(self) -> Result<()> {
        let mut notes = Vec::new();
        let gof = Gof::new(self.sample(&|_| 0, &mut notes)?)?;
        self.simulation.answer(Request::Gof(gof), self.shard.shard, &notes)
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
    pub fn execute(self) -> Result<()> {
        let mut notes = Vec::new();
        let model = only(self.model.read(&mut notes)?, "target")?;
        notes.extend(model.as_ergm().and_then(cheaper_kernel));
        let starts = self.start.map(|starts| starts.0.into_iter().map(graph_start).collect()).transpose()?;
        let options = BurninOptions { eps: self.search.eps, max_steps: self.search.max_steps, starts };
        self.simulation.answer(Request::Burnin(Burnin::new(model, &options)?), None, &notes)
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

#[derive(Args)]
pub struct ViewFlags {
    /// The folder for index.html
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The steps of each phase; a list of θ, p or penalties plays one phase for each [default: 12 for each pair of vertices]
    #[arg(long, value_name = "T", value_parser = values::count, allow_negative_numbers = true)]
    steps: Option<u32>,
    /// The key of all randomness [default: a fresh one]
    #[arg(long, value_name = "S", value_parser = values::whole, allow_negative_numbers = true)]
    seed: Option<u64>,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    devices: DeviceFlags,
    #[command(flatten)]
    form: JsonFlags,
}

impl ViewFlags {
    pub fn execute(self) -> Result<()> {
        let mut notes = Vec::new();
        let seed = self.seed.unwrap_or_else(rng::fresh_seed);
        let models =
            self.model.read(&mut notes)?.iter().filter_map(MarkovChain::as_ergm).cloned().collect::<Vec<_>>();
        if models.is_empty() {
            return invalid("the viewer shows only graph models");
        }
        let start = self.start.start()?.unwrap_or_else(|| models[0].default_start());
        let mut session = Session::new(&self.devices.execution())?;
        let replay = Replay::record(models, start, self.steps, seed, &mut session.runner);
        session.progress.clear();
        let replay = replay?;
        let page = viewer::page(&replay);
        let folder = Folder::open(&self.out)?;
        let path = folder.path().join("index.html");
        if path.symlink_metadata().is_ok() && std::fs::read(&path).ok().as_deref() != Some(page.as_bytes()) {
            return Err(crate::output::in_the_way(&path));
        }
        write_atomically(&path, page.as_bytes())?;
        notes.iter().for_each(console::note);
        let steps: usize = replay.phases.iter().map(|phase| phase.steps.len()).sum();
        let fields = json!({
            "start": start, "seed": seed, "chains": 1, "steps": steps, "phases": replay.phases.len(),
            "final_edges": replay.end.edge_count(), "file": path.display().to_string(),
        });
        self.form.print(
            || {
                json::object(
                    "view",
                    [
                        json::graph_model(&replay.phases[0].model),
                        fields,
                        json::devices(&session.runner.devices()),
                    ],
                )
            },
            || format!("Wrote {} with {steps} steps; seed {seed}. Open it in a browser.", path.display()),
        )
    }
}
