//! The inputs of `shaders/model/polynomial.wgsl`.

use super::tables::{Link, PolynomialTables};
use crate::chain::layout::BODY;
use crate::chain::{ChainSpec, Copies};
use crate::rng::join;
use crate::wgsl::{ShaderSource, fragment};

/// Some devices allow a buffer only 128 MiB.
const MOST_ENTRIES: usize = 14 << 20;

/// Completes a shader that has the inputs of the states, unless its tables would be too large.
pub fn source(tables: &PolynomialTables, mut source: ShaderSource, spec: &ChainSpec) -> Option<ShaderSource> {
    if 2 * (tables.biases.len() + tables.links.len()) + tables.others.len() > MOST_ENTRIES {
        return None;
    }
    source.include(fragment!("model/bits"));
    source.include(fragment!("model/polynomial"));
    source.flag("IS_SIGNED", tables.is_signed);
    source.flag("BOUNDING", matches!(spec.copies, Copies::Pair(pairing) if pairing.is_bounding));
    source.number("BOTH_COPIES", 2 * BODY + spec.copy_words);
    source.table("LINKS", tables.first_links.array_windows().map(|&[first, end]| join(end, first)));
    source.table("BIASES", tables.biases.iter().map(|&bias| bias as u64));
    source.table("WEIGHTS", tables.links.iter().map(|link| link.weight as u64));
    let shape =
        |link: &Link| join(2 * u32::from(link.other_count) + u32::from(link.is_inverted), link.first_other);
    source.table("SHAPES", tables.links.iter().map(shape));
    source.table("OTHERS", tables.others.iter().map(|&other| other.into()));
    // Threads in step take as many turns as the longest of their loops, and leaving a loop counts as one.
    let most_links = (0..tables.biases.len()).map(|site| tables.links_of(site).len()).max().unwrap_or(0);
    source.iterations_per_step += most_links * (tables.polynomial.order() + 1) + 1;
    spec.kernel.acceptance().shader(&mut source);
    spec.dynamics.kernel_shader(spec, &mut source)?;
    Some(source)
}
