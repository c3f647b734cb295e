//! What the members of an ensemble are.

use super::layout::{BODY, CHAIN, MOVES, PAIR_DISTANCE, copies};
use super::{Dynamics, Linear, Overrides};
use crate::kernel::{Kernel, Pairing};
use crate::rng::ChainRng;
use crate::simd::Simd;
use crate::state::counted::{DISTANCE, ONES};
use crate::wgsl::ShaderSource;
use std::sync::Arc;

/// One independent member of an ensemble: a chain, or a coupled pair of chains.
#[derive(Clone)]
pub struct ChainSpec {
    pub kernel: Kernel,
    pub copies: Copies,
    /// The size of one packed copy.
    pub copy_words: usize,
    pub starts: Starts,
    pub observable: Observable,
    pub dynamics: Arc<dyn Dynamics>,
    pub overrides: Arc<dyn Overrides>,
}

/// How many copies of the chain a member holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copies {
    Single,
    Pair(Pairing),
}

/// The packed copies at time 0, end to end.
#[derive(Clone)]
pub enum Starts {
    /// Chain i takes entry i, modulo their number.
    Listed(Arc<[Vec<u32>]>),
    /// Each chain draws its own.
    Random(Arc<dyn Fn(ChainRng) -> Vec<u32> + Send + Sync>),
}

impl Starts {
    /// The same for every chain.
    pub fn all_at(copies: Vec<u32>) -> Self {
        Self::Listed([copies].into())
    }

    /// Chain i starts as under entry i, modulo their number. None may list more than one start.
    pub fn in_turn(entries: Vec<Self>) -> Self {
        let listed =
            |entry: &Self| if let Self::Listed(starts) = entry { Some(starts[0].clone()) } else { None };
        match entries.iter().map(listed).collect() {
            Some(starts) => Self::Listed(starts),
            None => Self::Random(Arc::new(move |rng| entries[rng.chain as usize % entries.len()].of(rng))),
        }
    }

    /// For pairs whose copies start alike.
    pub fn twice(self) -> Self {
        match self {
            Self::Listed(starts) => Self::Listed(starts.iter().map(|start| start.repeat(2)).collect()),
            Self::Random(draw) => Self::Random(Arc::new(move |rng| draw(rng).repeat(2))),
        }
    }

    /// The start of the chain that has this randomness.
    pub fn of(&self, rng: ChainRng) -> Vec<u32> {
        match self {
            Self::Listed(starts) => starts[rng.chain as usize % starts.len()].clone(),
            Self::Random(draw) => draw(rng),
        }
    }
}

/// What is observed of a member at each time.
#[derive(Clone, Debug)]
pub enum Observable {
    /// S and d, the ones and the distance from the start. A packed copy must begin with these two.
    Counts {
        /// The number of sites.
        sites: u32,
        /// The number of ones in the start.
        start_ones: u32,
    },
    /// The model's statistics, each a double in two words. Of a pair, those of the first copy.
    Statistics {
        /// How many the model has; or 0, if they are not wanted.
        count: usize,
        /// They follow the model's.
        further: Arc<[Further]>,
    },
    /// How far apart the copies of a pair are.
    PairDistance,
    /// A bit for each of so many sites.
    Sites(u32),
}

/// A statistic that any model has.
#[derive(Debug)]
pub enum Further {
    Linear(Linear),
    /// How far apart the copies of a pair are.
    PairDistance,
}

/// The statistics in an observation. Each has its low word first.
pub fn doubles_of(words: &[u32]) -> impl Iterator<Item = f64> {
    words.as_chunks().0.iter().map(|&[low, high]| f64::from_bits(crate::rng::join(high, low)))
}

impl Observable {
    /// The size of one observation.
    pub fn words(&self) -> usize {
        match self {
            Self::Counts { .. } => 2,
            Self::Statistics { count, further } => 2 * (count + further.len()),
            Self::PairDistance => 1,
            Self::Sites(sites) => crate::bits::words_for(*sites),
        }
    }
}

impl ChainSpec {
    /// The size of a state.
    pub fn state_words(&self) -> usize {
        BODY + self.copy_words * if self.copies == Copies::Single { 1 } else { 2 }
    }

    /// A chain's state at time 0.
    pub fn start(&self, seed: u64, id: u32) -> Vec<u32> {
        let mut state = vec![0; BODY];
        state[CHAIN] = id;
        state.extend(self.starts.of(ChainRng::new(seed, id)));
        if self.copies != Copies::Single {
            state[PAIR_DISTANCE] = self.dynamics.distance(copies(&state));
        }
        state
    }

    /// Writes the observation of a packed state.
    #[inline]
    pub fn observe(&self, simd: Simd, state: &[u32], observation: &mut [u32]) {
        match self.observable {
            Observable::Counts { .. } => {
                observation.copy_from_slice(&[state[BODY + ONES], state[BODY + DISTANCE]]);
            }
            Observable::PairDistance => observation[0] = state[PAIR_DISTANCE],
            Observable::Statistics { .. } | Observable::Sites(_) => {
                self.dynamics.observe(simd, self, state, observation);
            }
        }
    }

    /// Whether some words can be the state of chain `id` at time `t`. Fast paths and shaders index
    /// by a state's counters unchecked, so every state from a file must pass this.
    pub fn is_valid(&self, state: &[u32], id: u32, t: u32) -> bool {
        if state.len() != self.state_words() || state[CHAIN] != id {
            return false;
        }
        let is_header_valid = || match self.copies {
            Copies::Single if self.kernel.is_lazy() => state[MOVES] <= t,
            Copies::Single => state[MOVES] == t,
            Copies::Pair(_) => state[PAIR_DISTANCE] == self.dynamics.distance(copies(state)),
        };
        self.dynamics.are_valid(&state[BODY..]) && is_header_valid()
    }

    /// A state without its empty room, as it is kept once its chain has ended.
    pub fn shortened<'a>(&self, state: &'a [u32]) -> &'a [u32] {
        &state[..BODY + self.dynamics.used_words(&state[BODY..])]
    }

    /// [`Self::is_valid`] for such a state.
    pub fn is_valid_shortened(&self, shortened: &[u32], id: u32, t: u32) -> bool {
        let mut state = shortened.to_vec();
        state.resize(self.state_words(), 0);
        self.is_valid(&state, id, t) && self.shortened(&state) == shortened
    }

    /// The fragments that take a step of this chain, if its family has a shader.
    pub fn shader(&self) -> Option<ShaderSource> {
        self.overrides.shader(self)
    }
}
