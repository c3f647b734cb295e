//! The options of a graph model, and the command that counts its statistics.

use super::hypercube::constant_targets;
use crate::error::{Result, invalid};
use crate::experiment::{Series, Sweep};
use crate::formats::read_coefficients;
use crate::graph::Network;
use crate::model::ergm::terms::{self, Networks};
use crate::model::{Ergm, Formula, Kernel, MarkovChain};
use crate::output::{json, observed_table};
use crate::request::{Asked, Coefficients, Console, Reply, only};
use serde_json::json;

pub fn read(asked: &mut Asked) -> Result<Vec<Series>> {
    let formula = asked.options.formula.take().map(|formula| formula.parse::<Formula>()).transpose()?;
    let constants = if is_erdos_renyi(asked) { constant_targets(asked)? } else { Vec::new() };
    if formula.is_none() && constants.is_empty() {
        return Ok(Vec::new());
    }
    let networks = asked.networks(formula.is_some())?;
    Sweep::check_count(constants.len().max(1) * networks.len())?;
    let kernel = asked.options.kernel.take().unwrap_or(Kernel::Lazy);
    let [leaving, entering] = max_degrees(asked)?;
    if kernel == Kernel::Triadic && networks.iter().any(|network| network.kind().first_mode().is_some()) {
        asked.notes.push(
            "note: a bipartite network has no triads, so it takes `kernel = tnt`, as it does in ergm".into(),
        );
    } else if !kernel.can_be_coupled() && leaving.or(entering).is_some() {
        asked.notes.push(
            "note: under bd, ergm has a proposal of its own, so these steps are not the same as its steps"
                .into(),
        );
    }
    let series = |target: Option<String>, model: &dyn Fn(Network) -> Result<Ergm>| {
        let chain = |network: &Network| {
            model(network.clone())?.with_max_degrees(leaving, entering).map(MarkovChain::from)
        };
        Ok(Series { target, chains: networks.iter().map(chain).collect::<Result<_>>()? })
    };
    let Some(formula) = formula else {
        let thetas =
            constants.into_iter().filter_map(|(target, words)| Some((target.constant_theta()?, words)));
        return thetas
            .map(|(theta, words)| series(Some(words), &|network| Ergm::erdos_renyi(theta, kernel, network)))
            .collect();
    };
    let coefficients = coefficients(asked)?;
    let model = |network: Network| match &coefficients {
        Some(Coefficients::Named(named)) => Ergm::with_named_coefficients(&formula, named, kernel, network),
        Some(Coefficients::InOrder(values)) => Ergm::new(&formula, values, kernel, network),
        None => Err(invalid!(
            "give `coef` or `coef_file`, with a coefficient for each statistic: {}",
            formula.statistics(&network)?.names().join(", ")
        )),
    };
    Ok(vec![series(None, &model)?])
}

/// Whether a constant θ is one of graphs. A curve that needs nothing of a graph but its pairs takes the hypercube.
fn is_erdos_renyi(asked: &Asked) -> bool {
    const OF_GRAPHS: [&str; 3] = ["max_degree", "max_out_degree", "max_in_degree"];
    let options = &asked.options;
    let needs_graphs = !asked.command.gives_curves()
        || options.kernel.is_some_and(|kernel| !kernel.is_uniform())
        || options.given().iter().any(|parameter| OF_GRAPHS.contains(&parameter.name));
    asked.has_network() && needs_graphs
}

fn max_degrees(asked: &mut Asked) -> Result<[Option<u32>; 2]> {
    asked.at_most_one_of(&["max_degree", "max_out_degree"])?;
    asked.at_most_one_of(&["max_degree", "max_in_degree"])?;
    let options = &mut asked.options;
    let both = options.max_degree.take();
    Ok([options.max_out_degree.take().or(both), options.max_in_degree.take().or(both)])
}

fn coefficients(asked: &mut Asked) -> Result<Option<Coefficients>> {
    asked.at_most_one_of(&["coef", "coef_file"])?;
    match asked.options.coef_file.take() {
        Some(path) => Ok(Some(Coefficients::Named(read_coefficients(&path, asked.encoding().as_deref())?))),
        None => Ok(asked.options.coef.take()),
    }
}

pub fn stats(asked: &mut Asked, console: &Console) -> Result<()> {
    let formula: Formula = asked.options.formula.take().as_deref().unwrap_or("edges").parse()?;
    let lacks_graph = || invalid!("give the observed graph with `graph`");
    asked.options.graph.as_ref().ok_or_else(lacks_graph)?;
    let network = only(asked.networks(true)?, "size")?;
    let graph = network.graph().ok_or_else(lacks_graph)?;
    asked.finish()?;
    let statistics = formula.statistics(&network)?;
    let names = statistics.names();
    let values = statistics.count(graph);
    console.notes(&asked.notes);
    let rows: Vec<_> =
        names.iter().zip(&values).map(|(name, value)| json!({ "name": name, "observed": value })).collect();
    let fields = json!({
        "formula": formula.to_string(), "vertices": graph.vertices(), "edges": graph.edge_count(),
        "directed": graph.kind().is_directed(), "bipartite": graph.kind().first_mode(), "statistics": rows,
    });
    console.reply(Reply::plain(json::object("stats", [fields]), observed_table(names, &values)))
}

/// Every term of the registry, each on its own line.
pub fn list_of_terms() -> String {
    let line = |term: &terms::Term| {
        let networks = match term.networks {
            Networks::Any => "",
            Networks::Undirected | Networks::OneMode => " (undirected)",
            Networks::Directed => " (directed)",
            Networks::Bipartite => " (bipartite)",
        };
        format!("\n  {:31}{}{networks}", term.example, term.help)
    };
    terms::all().map(line).collect()
}
