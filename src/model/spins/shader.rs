//! The shader of a spin system.

use super::tables::{AlikeSites, SpinTables};
use crate::chain::{ChainSpec, Copies};
use crate::graph::Interactions;
use crate::wgsl::{ShaderSource, fragment};

/// With more links, the tables would not fit the 128 MiB that some devices allow a buffer.
const MOST_LINKS: usize = 6 << 20;

/// Completes a shader that has the inputs of the states.
pub fn source(tables: &SpinTables, mut source: ShaderSource, spec: &ChainSpec) -> Option<ShaderSource> {
    let is_bounding = matches!(spec.copies, Copies::Pair(pairing) if pairing.is_bounding);
    source.include(fragment!("model/bits"));
    source.number("BOTH_COPIES", 2 * crate::chain::layout::BODY + spec.copy_words);
    match tables.alike {
        _ if tables.weights.len() > MOST_LINKS && computed_sides(&tables.interactions).is_none() => {
            return None;
        }
        Some(alike) => {
            source.flag("READS_OTHER_COPY", is_bounding && alike.repels());
            by_count(tables, alike, spec, &mut source);
        }
        None => {
            source.flag("BOUNDING", is_bounding);
            by_weights(tables, &mut source);
            spec.kernel.acceptance().shader(&mut source);
        }
    }
    spec.dynamics.kernel_shader(spec, &mut source)?;
    Some(source)
}

/// Those of a torus whose neighbours the shader works out, and so needs no table of.
fn computed_sides(interactions: &Interactions) -> Option<&[u32]> {
    interactions.as_torus().map(|torus| &torus.sides[..]).filter(|sides| sides.len() <= 3)
}

fn by_count(tables: &SpinTables, alike: AlikeSites, spec: &ChainSpec, source: &mut ShaderSource) {
    let sides = computed_sides(&tables.interactions).unwrap_or(&[]);
    source.include(fragment!("model/spins_by_count"));
    for (axis, name) in ["SIDE_X", "SIDE_Y", "SIDE_Z"].into_iter().enumerate() {
        source.number(name, sides.iter().rev().nth(axis).map_or(1, |&side| side as usize));
    }
    let listed = if sides.is_empty() { tables.interactions.neighbours() } else { &[] };
    source.table("NEIGHBOURS", listed.iter().map(|&neighbour| neighbour.into()));
    source.number("DEGREE", alike.degree);
    let thresholds =
        |ones| [1, -1].map(|sign| spec.kernel.acceptance().threshold(sign * alike.log_odds(ones)));
    source.table("BY_COUNT", (0..=alike.degree).flat_map(thresholds));
    source.iterations_per_step += if listed.is_empty() { 0 } else { alike.degree + 1 };
}

/// Adds the fragment that defines `log_odds`, for any spin system.
pub fn by_weights(tables: &SpinTables, source: &mut ShaderSource) {
    let interactions = &tables.interactions;
    source.include(fragment!("model/spins_by_weights"));
    links(interactions, source);
    source.table("BIASES", tables.biases.iter().map(|bias| bias as u64));
    source.table("WEIGHTS", tables.weights.iter().map(|weight| weight as u64));
    source.iterations_per_step +=
        (0..interactions.sites()).map(|site| interactions.links(site).len()).max().unwrap_or(0) + 1;
}

/// Adds the tables of each site's links, and of their neighbours.
pub fn links(interactions: &Interactions, source: &mut ShaderSource) {
    let links = (0..interactions.sites()).map(|site| interactions.links(site));
    source.table("LINKS", links.map(|links| links.start as u64 | (links.end as u64) << 32));
    source.table("NEIGHBOURS", interactions.neighbours().iter().map(|&neighbour| neighbour.into()));
}
