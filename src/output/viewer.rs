//! One HTML file that plays a replay, offline.

use super::chart::tick;
use crate::experiment::replay::{COMPANIONS, Phase, Replay};
use crate::kernel::Step;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

/// The page. `viewer/chain.js` reads its data.
pub fn page(replay: &Replay) -> String {
    let steps =
        replay.phases.iter().flat_map(|phase| &phase.steps).flat_map(|&step| encode(step).to_le_bytes());
    let phase = |phase: &Phase| json!({ "label": label(phase), "steps": phase.steps.len(), "mean": phase.mean_edges, "meanLabel": mean_label(phase) });
    let model = &replay.phases[0].model;
    let data = json!({
        "title": format!("{} vertices, {} kernel, seed {}", model.vertices(), model.kernel(), replay.seed),
        "names": model.network().names(),
        "edges": replay.start.edges().collect::<Vec<_>>(),
        "phases": replay.phases.iter().map(phase).collect::<Vec<_>>(),
        "steps": BASE64_STANDARD.encode(steps.collect::<Vec<_>>()),
    });
    // Without a `<`, no name can end the element that holds the data.
    let data = data.to_string().replace('<', "\\u003c");
    let script = [
        include_str!("../../viewer/chain.js"),
        include_str!("../../viewer/layout.js"),
        include_str!("../../viewer/draw.js"),
        include_str!("../../viewer/player.js"),
    ];
    // The modules become one, so they need no imports.
    let lines = script.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    include_str!("../../viewer/index.html")
        .replace("/*SCRIPT*/", &lines.collect::<Vec<_>>().join("\n"))
        .replace("/*DATA*/", &data)
}

/// Two vertices of 15 bits each, under two bits for held, rejected or accepted.
fn encode(step: Step<(usize, usize)>) -> u32 {
    let (kind, (i, j)) = match step {
        Step::Held => (0, (0, 0)),
        Step::Rejected(pair) => (1, pair),
        Step::Flipped(pair) => (2, pair),
    };
    kind << 30 | (i as u32) << 15 | j as u32
}

fn label(Phase { model, .. }: &Phase) -> String {
    match model.constant_theta() {
        Some(theta) => {
            format!("penalty {} (p = {:.3})", tick(-model.coefficients()[0]), theta / (1.0 + theta))
        }
        None => model.named_coefficients(),
    }
}

fn mean_label(phase: &Phase) -> String {
    let source = if phase.is_mean_exact {
        "stationary mean".into()
    } else {
        format!("mean of {COMPANIONS} longer chains")
    };
    format!("{source} {:.1}", phase.mean_edges)
}
