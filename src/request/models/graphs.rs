//! The options of a graph model, and the command that counts its statistics.

use super::hypercube::constant_targets;
use crate::error::{Result, invalid};
use crate::experiment::{Series, Sweep};
use crate::formats::read_coefficients;
use crate::graph::Network;
use crate::model::ergm::terms::{self, Networks};
use crate::model::{Ergm, Formula, Kernel, MarkovChain, Start};
use crate::output::{json, observed_table};
use crate::request::{Asked, Coefficient, Coefficients, Command, Console, Options, Reply, StartChoice, only};
use serde_json::json;

pub fn read(asked: &mut Asked) -> Result<Vec<Series>> {
    let formula = asked.options.formula.take().map(|formula| formula.parse::<Formula>()).transpose()?;
    let is_of_graphs = asked.has_network() && (moves_as_graphs(asked) || is_seen_as_graphs(asked));
    let constants = if is_of_graphs { constant_targets(asked)? } else { Vec::new() };
    // What is watched must not change the default start, which on the hypercube is all ones.
    if !constants.is_empty()
        && !moves_as_graphs(asked)
        && asked.command != Command::Sweep
        && !asked.reads_start()
    {
        asked.options.start.get_or_insert(vec![StartChoice::State(Start::Ones)]);
    }
    let is_null_model = formula.is_none() && constants.is_empty();
    // Another family's target must not be passed over.
    let has_other_target =
        asked.options.given().iter().any(|parameter| super::TARGETS.contains(&parameter.name));
    if is_null_model && (asked.options.constraint.is_none() || has_other_target) {
        return Ok(Vec::new());
    }
    let monitor = asked.options.monitor.take().map(|formula| formula.parse::<Formula>()).transpose()?;
    let networks = asked.networks(&formula.iter().chain(&monitor).collect::<Vec<_>>())?;
    Sweep::check_count(constants.len().max(1) * networks.len())?;
    let restrictions = asked.restrictions(&networks[0])?;
    let given_kernel = asked.options.kernel.take();
    let is_sparse =
        !restrictions.is_empty() || networks.iter().any(|network| !network.dyads().fit_a_matrix());
    let kernel = match (given_kernel, restrictions.conserved) {
        (None, None) if !is_sparse => Kernel::Lazy,
        // The model chooses its own.
        (None, _) | (Some(Kernel::Switch), Some(_)) => Kernel::Tnt,
        (Some(kernel), None) => kernel,
        (Some(kernel), Some(_)) => {
            return Err(invalid!(
                "`constraint` has its own kernel, switch, so leave out `kernel = {kernel}`"
            ));
        }
    };
    if is_null_model && monitor.is_none() && asked.command == Command::Sample {
        asked
            .notes
            .push("note: `monitor` tests statistics against these draws, as in `monitor = triangle`".into());
    }
    let [leaving, entering] = max_degrees(asked)?;
    if kernel == Kernel::Triadic && networks.iter().any(|network| network.kind().first_mode().is_some()) {
        asked.notes.push(
            "note: a bipartite network has no triads, so it takes `kernel = tnt`, as it does in ergm".into(),
        );
    } else if given_kernel.is_some() && !kernel.can_be_coupled() && leaving.or(entering).is_some() {
        asked.notes.push(
            "note: under bd, ergm has a proposal of its own, so these steps are not the same as its steps"
                .into(),
        );
    }
    let series = |target: Option<String>, model: &dyn Fn(Network) -> Result<Ergm>| {
        let chain = |network: &Network| {
            let mut model = model(network.clone())?
                .with_max_degrees(leaving, entering)?
                .with_restrictions(restrictions.clone())?;
            if is_sparse && given_kernel.is_none() {
                model = model.with_kernel(model.cheapest_sparse_kernel());
            }
            monitor.iter().try_fold(model, Ergm::with_monitor).map(MarkovChain::from)
        };
        Ok(Series { target, chains: networks.iter().map(chain).collect::<Result<_>>()?, ..Series::default() })
    };
    if is_null_model {
        return Ok(vec![series(None, &|network| Ergm::uniform(network, restrictions.clone()))?]);
    }
    let Some(formula) = formula else {
        let thetas =
            constants.into_iter().filter_map(|(target, words)| Some((target.constant_theta()?, words)));
        return thetas
            .map(|(theta, words)| series(Some(words), &|network| Ergm::erdos_renyi(theta, kernel, network)))
            .collect();
    };
    let Some(coefficients) = coefficients(asked)? else {
        let names = formula.statistics(&networks[0])?.names().join(", ");
        return Err(invalid!("give `coef` or `coef_file`, with a coefficient for each statistic: {names}"));
    };
    let model = |network: Network| {
        let vertices = network.names().len();
        match &coefficients {
            Coefficients::Named(named) => {
                let named: Vec<_> =
                    named.iter().map(|(name, coefficient)| (name, coefficient.on(vertices))).collect();
                Ergm::with_named_coefficients(&formula, &named, kernel, network)
            }
            Coefficients::InOrder(all) => {
                let values: Vec<_> = all.iter().map(|coefficient| coefficient.on(vertices)).collect();
                Ergm::new(&formula, &values, kernel, network)
            }
        }
    };
    let mut series = series(None, &model)?;
    let named = match coefficients {
        Coefficients::Named(named) => named,
        Coefficients::InOrder(all) => series.chains[0].statistic_names().iter().cloned().zip(all).collect(),
    };
    if named.iter().any(|(_, coefficient)| coefficient.power > 0) {
        let words: Vec<_> =
            named.iter().map(|(name, coefficient)| format!("{name} = {coefficient}")).collect();
        series.target = Some(words.join(", "));
    }
    Ok(vec![series])
}

/// Whether the chain of a constant θ needs a graph. A curve that needs only its pairs takes the hypercube, which is faster.
fn moves_as_graphs(asked: &Asked) -> bool {
    let Options { kernel, max_degree, max_out_degree, max_in_degree, .. } = asked.options;
    !asked.command.gives_curves()
        || asked.has_restrictions()
        || kernel.is_some_and(|kernel| !kernel.is_uniform())
        || max_degree.or(max_out_degree).or(max_in_degree).is_some()
}

/// Whether its start or its statistics do.
fn is_seen_as_graphs(asked: &Asked) -> bool {
    let Options { observe, weights, monitor, traces, start, .. } = &asked.options;
    let is_checkerboard =
        start.iter().flatten().any(|start| *start == StartChoice::State(Start::Checkerboard));
    observe.is_some()
        || weights.is_some()
        || monitor.is_some()
        || traces.is_some()
        || is_checkerboard
        || asked.reads_start()
}

pub fn max_degrees(asked: &mut Asked) -> Result<[Option<u32>; 2]> {
    asked.at_most_one_of(&["max_degree", "max_out_degree"])?;
    asked.at_most_one_of(&["max_degree", "max_in_degree"])?;
    let options = &mut asked.options;
    let both = options.max_degree.take();
    Ok([options.max_out_degree.take().or(both), options.max_in_degree.take().or(both)])
}

fn coefficients(asked: &mut Asked) -> Result<Option<Coefficients>> {
    asked.at_most_one_of(&["coef", "coef_file"])?;
    match asked.options.coef_file.take() {
        Some(path) => {
            let named = read_coefficients(&path, asked.reading.encoding.get().as_deref())?;
            Ok(Some(Coefficients::Named(
                named.into_iter().map(|(name, value)| (name, Coefficient { value, power: 0 })).collect(),
            )))
        }
        None => Ok(asked.options.coef.take()),
    }
}

pub fn stats(asked: &mut Asked, console: &Console) -> Result<()> {
    let formula: Formula = asked.options.formula.take().as_deref().unwrap_or("edges").parse()?;
    let lacks_graph = || invalid!("give the observed graph with `graph`");
    asked.options.graph.as_ref().ok_or_else(lacks_graph)?;
    let network = only(asked.networks(&[&formula])?, "size")?;
    let graph = network.sparse_graph().ok_or_else(lacks_graph)?;
    asked.finish()?;
    let statistics = formula.statistics(&network)?;
    let names = statistics.names();
    let values =
        network.graph().map_or_else(|| statistics.count_sparse(&graph), |graph| statistics.count(graph));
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
