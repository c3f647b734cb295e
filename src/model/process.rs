//! Everything that an engine can advance, and the layout of its state in 32-bit words.
//!
//! The layout is the same on every engine and on disk, so a run can move between them at any step.

use super::{Cube, GraphChain, Kernel, LevelLaw};
use crate::graph::Graph;
use crate::rng::ChainRng;
use std::sync::Arc;

/// The word that holds the chain's id. With the move counter, it gives the chain's Philox counters.
pub const CHAIN: usize = 0;
/// The word in which a single chain counts its moves.
pub const MOVES: usize = 1;
/// The word that says how far apart the copies of a pair are. A pair moves at every step, so it
/// needs no move counter.
pub const PAIR_DISTANCE: usize = 1;
/// Where the copy, or the two copies, begin.
pub const BODY: usize = 2;

/// One independent member of an ensemble: a chain, or a coupled pair of chains.
#[derive(Clone, Debug)]
pub enum Process {
    /// A hypercube chain. Its record is (S, d).
    Cube(Cube),
    /// A hypercube chain and a stationary copy, which share each step's site and uniform.
    /// The record of any pair is how far apart its copies are.
    SitesPair(Cube, LevelLaw),
    /// The two-stage coupling of a hypercube chain and a stationary copy. Each copy is (a, b):
    /// its ones among the start's ones, and among the start's zeros.
    TwoStagePair(Cube, LevelLaw),
    /// A chain on graphs. Its record is the graph's statistics, each a double in two words.
    Graph {
        /// The compiled model.
        chain: Arc<GraphChain>,
        /// The graph at time 0.
        start: Graph,
    },
    /// Two chains on graphs that share each step's dyad and uniform.
    GraphPair {
        /// The compiled model.
        chain: Arc<GraphChain>,
        /// The graphs at time 0.
        starts: [Graph; 2],
        /// The steps that the first chain takes alone.
        lag: u32,
    },
}

impl Process {
    /// The rule for one step.
    pub fn kernel(&self) -> Kernel {
        match self {
            Self::Cube(cube) | Self::SitesPair(cube, _) | Self::TwoStagePair(cube, _) => cube.kernel,
            Self::Graph { chain, .. } | Self::GraphPair { chain, .. } => chain.kernel,
        }
    }

    /// The size of a state.
    pub fn state_words(&self) -> usize {
        BODY + match self {
            Self::Cube(cube) => cube.copy_words(),
            Self::SitesPair(cube, _) => 2 * cube.copy_words(),
            Self::TwoStagePair(..) => 4,
            Self::Graph { chain, .. } => chain.copy_words(),
            Self::GraphPair { chain, .. } => 2 * chain.copy_words(),
        }
    }

    /// The size of what is recorded at an observation.
    pub fn observation_words(&self) -> usize {
        match self {
            Self::Cube(_) => 2,
            Self::Graph { chain, .. } => 2 * chain.counter.statistics(),
            _ => 1,
        }
    }

    /// About how many steps on the hypercube one step costs at most.
    pub(crate) fn worst_step_cost(&self) -> u64 {
        match self {
            Self::Graph { chain, .. } | Self::GraphPair { chain, .. } => chain.worst_step_cost(),
            _ => 1,
        }
    }

    /// Whether the states at time 0 differ in more than the chain's id.
    pub(crate) fn has_random_start(&self) -> bool {
        matches!(self, Self::SitesPair(..) | Self::TwoStagePair(..))
    }

    /// A chain's state at time 0.
    pub fn start(&self, seed: u64, id: u32) -> Vec<u32> {
        let mut state = vec![0; self.state_words()];
        state[CHAIN] = id;
        let stationary_copy = |cube: &Cube, law| {
            let mut copy = vec![0; cube.copy_words()];
            cube.write_stationary(law, ChainRng::new(seed, id), &mut copy);
            copy
        };
        match self {
            Self::Cube(cube) => cube.write_start(&mut state[BODY..]),
            Self::SitesPair(cube, law) => {
                let [first, second] = copies(&mut state);
                cube.write_start(first);
                second.copy_from_slice(&stationary_copy(cube, law));
                state[PAIR_DISTANCE] = second[Cube::DISTANCE];
            }
            Self::TwoStagePair(cube, law) => {
                let copy = stationary_copy(cube, law);
                let kept = (copy[Cube::ONES] + cube.start - copy[Cube::DISTANCE]) / 2;
                state[BODY..].copy_from_slice(&[cube.start, 0, kept, copy[Cube::ONES] - kept]);
                state[PAIR_DISTANCE] = copy[Cube::DISTANCE];
            }
            Self::Graph { chain, start } => chain.write(start, &mut state[BODY..]),
            Self::GraphPair { chain, starts, .. } => {
                copies(&mut state).into_iter().zip(starts).for_each(|(copy, start)| chain.write(start, copy));
                state[PAIR_DISTANCE] = starts[0].distance(&starts[1]) as u32;
            }
        }
        state
    }

    /// Writes the record of a state.
    #[inline(always)]
    pub(crate) fn observe(&self, state: &[u32], record: &mut [u32]) {
        match self {
            Self::Cube(_) => record.copy_from_slice(&state[BODY..BODY + 2]),
            Self::Graph { chain, .. } => chain.observe(&chain.read(&state[BODY..]), record),
            _ => record[0] = state[PAIR_DISTANCE],
        }
    }

    /// The graph in a state of a single chain on graphs.
    pub fn graph(&self, state: &[u32]) -> Option<Graph> {
        match self {
            Self::Graph { chain, .. } => Some(chain.read(&state[BODY..])),
            _ => None,
        }
    }
}

/// The two copies in the state of a pair.
#[inline(always)]
pub fn copies(state: &mut [u32]) -> [&mut [u32]; 2] {
    let body = &mut state[BODY..];
    body.split_at_mut(body.len() / 2).into()
}
