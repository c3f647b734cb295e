//! The options of the hypercube.

use crate::error::{Result, invalid};
use crate::experiment::{Series, Sweep};
use crate::formats::levels_of;
use crate::model::{Kernel, MAX_BITS, Model, Start, Target};
use crate::request::{Asked, Command, StartChoice, only};
use crate::text::brief;

const DEFAULT_N: u32 = 1024;
const DEFAULT_SIZES: [u32; 5] = [256, 512, 1024, 2048, 4096];
const DEFAULT_THETA: f64 = 0.5;

pub fn read(asked: &mut Asked) -> Result<Vec<Series>> {
    let mut targets: Vec<_> = constant_targets(asked)?.into_iter().map(|(target, _)| target).collect();
    let mut usual_sizes = usual_sizes(asked.command);
    if let Some(betas) = asked.options.curie_weiss.take() {
        let field = asked.options.field.take().unwrap_or(0.0);
        targets.extend(betas.into_iter().map(|beta| Target::CurieWeiss { beta, field }));
    }
    if let Some(source) = asked.options.levels.take() {
        let ratios = levels_of(&source, &asked.reading)?;
        asked.notes.push(format!("Read {} levels.", ratios.len()));
        usual_sizes = vec![ratios.len() as u32];
        targets.push(Target::Levels { ratios });
    }
    if targets.is_empty() {
        if !asked.command.gives_curves() {
            return Ok(Vec::new());
        }
        targets.push(Target::theta(DEFAULT_THETA));
    }
    let sizes = sizes(asked)?.unwrap_or(usual_sizes);
    Sweep::check_count(targets.len() * sizes.len())?;
    let kernel = asked.options.kernel.take().unwrap_or(Kernel::Lazy);
    let series = |target: &Target| {
        let chains = sizes.iter().map(|&n| Ok(Model::new(n, target.clone(), kernel)?.into()));
        Ok(Series { chains: chains.collect::<Result<_>>()?, ..Series::default() })
    };
    targets.iter().map(series).collect()
}

pub fn usual_sizes(command: Command) -> Vec<u32> {
    if command == Command::Sweep { DEFAULT_SIZES.into() } else { vec![DEFAULT_N] }
}

/// Each constant θ, with the words in which it was given.
pub fn constant_targets(asked: &mut Asked) -> Result<Vec<(Target, String)>> {
    let options = &mut asked.options;
    let chance = |theta: f64| format!("(p = {:.3})", theta / (1.0 + theta));
    let mut targets = Vec::new();
    for theta in options.theta.take().unwrap_or_default() {
        targets.push((Target::theta(theta), format!("θ = {} {}", brief(theta), chance(theta))));
    }
    for p in options.p.take().unwrap_or_default() {
        targets.push((Target::probability(p)?, format!("p = {}", brief(p))));
    }
    for penalty in options.penalty.take().unwrap_or_default() {
        targets.push((
            Target::penalty(penalty)?,
            format!("penalty {} {}", brief(penalty), chance((-penalty).exp())),
        ));
    }
    Ok(targets)
}

/// The numbers of bits: as given, or the pairs of some vertices.
fn sizes(asked: &mut Asked) -> Result<Option<Vec<u32>>> {
    for other in ["vertices", "graph", "attributes", "directed", "bipartite"] {
        asked.at_most_one_of(&["n", other])?;
    }
    if asked.has_network_beyond_its_size() {
        let networks = asked.networks(&[])?;
        // By symmetry, only the number of the observed graph's edges matters.
        for start in asked.options.start.iter_mut().flatten() {
            if *start == StartChoice::State(Start::Observed)
                && let Some(graph) = only(networks.clone(), "`graph`")?.graph()
            {
                *start = StartChoice::State(Start::Weight(graph.edge_count() as u32));
            }
        }
        networks.iter().try_for_each(|network| network.check_all_pairs("this command"))?;
        return Ok(Some(networks.iter().map(|network| network.dyads().count() as u32).collect()));
    }
    let pairs = |vertices: u32| match u32::try_from(crate::graph::dyads(vertices as usize)) {
        Ok(n @ 1..=MAX_BITS) => Ok(n),
        _ => Err(invalid!("`vertices = {vertices}` does not give an n from 1 to {MAX_BITS}")),
    };
    match asked.options.vertices.take() {
        Some(vertices) => vertices.into_iter().map(pairs).collect::<Result<_>>().map(Some),
        None => Ok(asked.options.n.take()),
    }
}
