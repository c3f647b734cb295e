//! The page that plays a replay. `viewer/recording.js` describes its data.

use crate::chain::{PairStep, Swap};
use crate::experiment::replay::{COMPANIONS, MAX_VERTICES, PairReplay, Phase, Replay};
use crate::graph::{Graph, Interactions};
use crate::kernel::Step;
use crate::state::State;
use crate::text::counted;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

/// Each comes after those that it imports.
const MODULES: [&str; 7] = [
    include_str!("../../../viewer/layout.js"),
    include_str!("../../../viewer/labels.js"),
    include_str!("../../../viewer/network-picture.js"),
    include_str!("../../../viewer/trace-picture.js"),
    include_str!("../../../viewer/graph-movie.js"),
    include_str!("../../../viewer/spin-movie.js"),
    include_str!("../../../viewer/player.js"),
];

/// The page of a chain on graphs, with a heading for each phase.
pub fn graph_page(replay: &Replay, headings: &[String]) -> String {
    let phase = |(phase, heading): (&Phase, &String)| {
        let source = if phase.is_mean_exact {
            "stationary mean".into()
        } else {
            format!("mean of {COMPANIONS} other chains")
        };
        json!({ "heading": heading, "steps": phase.steps.len(), "mean": phase.mean_edges, "meanSource": source })
    };
    let model = &replay.phases[0].model;
    let start = &replay.start;
    page(&json!({
        "family": "graph",
        "title": format!("{} vertices, {} kernel, seed {}", start.vertices(), model.kernel(), replay.seed),
        "names": model.names(),
        "isDirected": start.kind().is_directed(),
        "firstMode": start.kind().first_mode(),
        "edges": replay.start.edges().collect::<Vec<_>>(),
        "phases": replay.phases.iter().zip(headings).map(phase).collect::<Vec<_>>(),
        "steps": in_base64(replay.phases.iter().flat_map(|phase| &phase.steps).map(|step| graph_step(start, step))),
    }))
}

/// The page of a coupled pair. A lattice is a grid of pixels, and so is a graph that is too large to lay out.
pub fn pair_page(PairReplay { model, seed, starts, steps, .. }: &PairReplay) -> String {
    let interactions = model.family.interactions();
    let sites = model.sites() as usize;
    let columns = match interactions.map(Interactions::sides) {
        Some(&[_, row]) => Some(row as usize),
        Some(&[_, _, .., row]) => Some(row as usize * (sites.isqrt() / row as usize).max(1)),
        Some(_) if sites <= MAX_VERTICES => None,
        _ => Some(sites.isqrt()),
    };
    let bonds: Vec<_> = match (interactions, columns) {
        (Some(interactions), None) => {
            interactions.entries().filter(|(i, j, _)| i != j).map(|(i, j, _)| (i, j)).collect()
        }
        _ => Vec::new(),
    };
    let place = interactions.map_or_else(
        || counted(sites, if model.lumped().is_some() { "bit" } else { "site" }),
        Interactions::to_string,
    );
    page(&json!({
        "family": "spins",
        "title": format!("Two copies with the same random numbers; {} kernel, seed {seed}", model.kernel()),
        "heading": format!("{}, on {place}", model.family.target()),
        "names": model.names(),
        "isExchange": model.family.fixed_ones().is_some(),
        "columns": columns,
        "edges": bonds,
        "values": model.family.site_labels(),
        "starts": starts.each_ref().map(|start| (0..sites).map(|site| u8::from(start.get(site))).collect::<Vec<_>>()),
        "steps": in_base64(steps.iter().flat_map(pair_step)),
    }))
}

fn page(data: &Value) -> String {
    super::page(include_str!("../../../viewer/index.html"), &MODULES, data)
}

fn in_base64(words: impl Iterator<Item = u32>) -> String {
    BASE64_STANDARD.encode(words.flat_map(u32::to_le_bytes).collect::<Vec<_>>())
}

/// Two vertices of 15 bits each, under two bits for held, rejected or accepted.
fn graph_step(graph: &Graph, step: &Step<u64>) -> u32 {
    let (kind, (i, j)) = match *step {
        Step::Held | Step::Swept | Step::Swapped(_) | Step::Rewired => (0, (0, 0)),
        Step::Rejected(pair) => (1, graph.site(pair)),
        Step::Flipped(pair) => (2, graph.site(pair)),
    };
    kind << 30 | (i as u32) << 15 | j as u32
}

/// The site, under a bit for each copy that flips it. An exchange has a word for each copy: two sites of 15 bits, under
/// a bit for whether they traded.
fn pair_step(step: &PairStep) -> Vec<u32> {
    let of_swap = |&Swap { sites, is_made }: &Swap| u32::from(is_made) << 30 | sites[0] << 15 | sites[1];
    match step {
        PairStep::Flips { site, flips } => {
            vec![u32::from(flips[1]) << 31 | u32::from(flips[0]) << 30 | *site as u32]
        }
        PairStep::Swaps(swaps) => swaps.iter().map(of_swap).collect(),
    }
}
