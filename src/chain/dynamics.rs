//! The two traits behind which a model's types are hidden. Engines call them once for a group of
//! chains, and never once for a step.

use super::{ChainSpec, Group};
use crate::simd::Simd;
use crate::wgsl::ShaderSource;

/// The code that defines what chains do. [`Generic`](super::generic::Generic) implements it for
/// every model and kernel.
pub trait Dynamics: Send + Sync {
    /// Takes chains through their segment, and makes each random word when it is needed.
    fn advance_plainly(&self, group: &mut Group);

    /// The same, with random words that are made a vector at a time.
    fn advance_buffered(&self, group: &mut Group);

    /// Writes the statistics or the sites of a chain's packed state.
    fn observe(&self, simd: Simd, spec: &ChainSpec, state: &[u32], observation: &mut [u32]);

    /// How far apart two packed copies are.
    fn distance(&self, copies: [&[u32]; 2]) -> u32;

    /// Whether packed copies, end to end, are states whose counters agree with their sites.
    fn are_valid(&self, copies: &[u32]) -> bool;

    /// How many of the first words of packed copies hold all that they say. The others are zeros.
    fn used_words(&self, copies: &[u32]) -> usize {
        copies.len()
    }

    /// Adds the kernel's fragments to a shader that has the model's, if it has any.
    fn kernel_shader(&self, spec: &ChainSpec, source: &mut ShaderSource) -> Option<()>;
}

/// What a family of models may add for speed. None of it can change a result.
pub trait Overrides: Send + Sync {
    /// How many chains [`Self::advance_fast`] wants in one group.
    fn group_size(&self, _spec: &ChainSpec) -> usize {
        1
    }

    /// Takes chains through their segment, on the CPU engine.
    fn advance_fast(&self, group: &mut Group) {
        group.spec().dynamics.advance_buffered(group);
    }

    /// The fragments that take a step. Without them, the chains run on the CPU.
    fn shader(&self, _spec: &ChainSpec) -> Option<ShaderSource> {
        None
    }

    /// The fragments that count the model's statistics, with the [place of its sites](ShaderSource::place_of_sites).
    /// Without them, a GPU sends its states to the host at each observation.
    fn statistics_shader(&self) -> Option<ShaderSource> {
        None
    }

    /// About how many steps on the hypercube one step costs at most. It sizes the first slice of work.
    fn worst_step_cost(&self) -> u64 {
        /// A cautious guess for a model of which nothing is known.
        const UNKNOWN_COST: u64 = 64;
        UNKNOWN_COST
    }
}

/// For a model that has no fast path and no shader.
pub struct NoOverrides;

impl Overrides for NoOverrides {}
