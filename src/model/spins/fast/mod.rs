//! The fast paths for single moves of a spin system.

mod by_count;
mod by_fields;

use super::tables::SpinTables;
use crate::chain::{Copies, Group};
use crate::model::site_bytes::{self, Observed, Outcomes};
use std::sync::OnceLock;

/// `outcomes` keeps those of the chains' kernel, for single chains and for pairs.
pub fn advance(
    tables: &SpinTables,
    outcomes: &[OnceLock<Outcomes>; 2],
    observed: Observed,
    group: &mut Group,
) {
    let (kernel, simd) = (group.spec().kernel, group.simd);
    let mover = |is_pair| {
        by_count::mover(tables, outcomes, kernel, is_pair, simd)
            .or_else(|| by_fields::mover(tables, kernel, is_pair, simd))
    };
    let mover = match group.spec().copies {
        Copies::Single => mover(false),
        Copies::Pair(pairing) if pairing.is_bounding => mover(true),
        Copies::Pair(_) => None,
    };
    site_bytes::advance(mover, observed, group);
}
