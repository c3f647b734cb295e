//! The flags of a graph model, and of a model that may be a spin system instead.

use super::flags::{NetworkFlags, ThetaFlags, invalid};
use super::spins::SpinFlags;
use super::values::{self, Coefficients, StartFlag};
use crate::Result;
use crate::formats::read_coefficients;
use crate::model::ergm::terms::{self, Networks};
use crate::model::{Ergm, Formula, InitialState, Kernel, MarkovChain, Target};
use clap::Args;
use std::path::PathBuf;

pub const FORMULA_HELP: &str = "The terms, as ergm spells them, with + between them";

/// The help of `--formula`, with every term of the registry.
pub fn formula_help() -> String {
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
pub struct ModelFlags {
    #[command(flatten)]
    formula: FormulaFlags,
    #[command(flatten)]
    pub theta: ThetaFlags,
    /// The rule for one step [default: lazy, or glauber for a spin system; for sample without --steps, the cheapest]
    #[arg(long, ignore_case = true, value_parser = values::kernel())]
    pub kernel: Option<Kernel>,
    #[command(flatten)]
    spins: SpinFlags,
    /// The number of sites of --regular
    #[arg(long, value_name = "SITES", requires = "regular", value_parser = values::count, allow_negative_numbers = true)]
    n: Option<u32>,
    #[command(flatten)]
    pub network: NetworkFlags,
}

impl ModelFlags {
    /// One model for a formula, or one for each value of a target's flag. There are none if no flag gives a target.
    pub fn read_any(&self, notes: &mut Vec<String>) -> Result<Vec<MarkovChain>> {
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

    pub fn read(&self, notes: &mut Vec<String>) -> Result<Vec<MarkovChain>> {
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
pub struct StartFlags {
    /// empty (or zeros), complete (or ones), observed, or a number of edges or ones [default: observed with --graph, ones for --ising, or else empty]
    #[arg(long, value_parser = values::start, allow_negative_numbers = true, help_heading = "Start")]
    start: Option<StartFlag>,
}

pub fn graph_start(start: StartFlag) -> Result<InitialState> {
    match start {
        StartFlag::State(start) => Ok(start),
        StartFlag::Worst => invalid(
            "only `exact()` can search for the worst start; give empty, complete, observed or a number",
        ),
    }
}

impl StartFlags {
    pub fn start(&self) -> Result<Option<InitialState>> {
        self.start.map(graph_start).transpose()
    }
}
