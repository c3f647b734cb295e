//! The state of a chain in 32-bit words: two words of header, and then one or two packed copies.
//!
//! The layout is the same on every engine and on disk, so a run can move between them at any step.

/// The word that holds the chain's id. With the move counter, it gives the chain's Philox counters.
pub const CHAIN: usize = 0;
/// The word in which a single chain counts its moves, or its sweeps if each step is one.
pub const MOVES: usize = 1;
/// The word that says how far apart the copies of a pair are. A pair moves at every step, so it
/// needs no move counter.
pub const PAIR_DISTANCE: usize = 1;
/// Where the copy, or the two copies, begin.
pub const BODY: usize = 2;

/// The two copies in the state of a pair.
pub fn copies(state: &[u32]) -> [&[u32]; 2] {
    let body = &state[BODY..];
    body.split_at(body.len() / 2).into()
}
