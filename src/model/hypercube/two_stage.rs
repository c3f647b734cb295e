//! The two-stage coupling, after Barta (arXiv:1112.4254). `shaders/model/two_stage.wgsl` is the twin.

use super::compiled::Cube;

use crate::bits;
use crate::chain::layout::{BODY, PAIR_DISTANCE, copies};
use crate::chain::{ChainSpec, Dynamics, Group, Observable, Overrides};
use crate::rng::{self, BufferedDraws, ChainRng, Draws, chunks};
use crate::simd::Simd;
use crate::state::{CountedBits, State};
use crate::wgsl::{ShaderSource, fragment};
use std::sync::Arc;

/// Couples counts, and not sites, so it has a step of its own. Each copy is (a, b): its ones among
/// the start's ones, and among the start's zeros. It needs constant θ and the lazy kernel.
pub struct TwoStage(pub Arc<Cube>);

impl TwoStage {
    pub const COPY_WORDS: usize = 2;

    pub fn pack(state: &CountedBits) -> Vec<u32> {
        let kept = bits::count_prefix(state.bits.words(), state.start);
        vec![kept, state.ones() as u32 - kept]
    }

    /// The site picks a group, and its rank there picks a one or a zero. While the copies' counts in
    /// that group differ, the coin says which copy moves, so they cannot cross. Once the counts agree,
    /// it says whether both move or both hold.
    #[inline(always)]
    fn step(&self, counts: &mut [u32; 4], coin: bool, uniform: u64) {
        let cube = &self.0;
        let (site, uniform) = rng::split(uniform, cube.n);
        let (group, rank) = if site < cube.start { (0, site) } else { (1, site - cube.start) };
        let agree = counts[group] == counts[2 + group];
        for (slot, moves) in [(group, coin), (2 + group, coin == agree)] {
            let is_one = rank < counts[slot];
            let flips = moves & (uniform <= cube.threshold_at(0, is_one));
            counts[slot] = counts[slot].wrapping_add_signed(i32::from(flips) * (1 - 2 * i32::from(is_one)));
        }
    }

    fn advance<D: Draws>(&self, group: &mut Group, draws_of: impl Fn(ChainRng) -> D) {
        for (chain, state) in group.states.iter_mut().enumerate() {
            let mut draws = draws_of(group.segment.rng(state));
            for (stretch, steps) in group.segment.stretches() {
                let counts = state[BODY..].first_chunk_mut().expect("a state holds four counts");
                for steps in chunks(steps) {
                    draws.prepare(steps.start);
                    for t in steps {
                        self.step(counts, draws.coin(t), draws.uniform(t));
                    }
                }
                state[PAIR_DISTANCE] = self.distance(copies(state));
                if let Some(observation) = group.recorder.slot(stretch, chain) {
                    observation[0] = state[PAIR_DISTANCE];
                }
            }
        }
    }
}

impl Dynamics for TwoStage {
    fn advance_plainly(&self, group: &mut Group) {
        self.advance(group, |rng| rng);
    }

    fn advance_buffered(&self, simd: Simd, group: &mut Group) {
        self.advance(group, |rng| BufferedDraws::new(simd, rng));
    }

    fn observe(&self, _observable: &Observable, _copy: &[u32], _observation: &mut [u32]) {
        unreachable!("this coupling has no single chains");
    }

    fn distance(&self, [first, second]: [&[u32]; 2]) -> u32 {
        first[0].abs_diff(second[0]) + first[1].abs_diff(second[1])
    }

    fn are_valid(&self, copies: &[u32]) -> bool {
        let cube = &self.0;
        copies
            .chunks(Self::COPY_WORDS)
            .all(|counts| counts[0] <= cube.start && counts[1] <= cube.n - cube.start)
    }

    fn kernel_shader(&self, _spec: &ChainSpec, source: &mut ShaderSource) -> Option<()> {
        source.include(fragment!("kernel/each_move"));
        source.include(fragment!("model/two_stage"));
        Some(())
    }
}

impl Overrides for TwoStage {
    fn shader(&self, spec: &ChainSpec) -> Option<ShaderSource> {
        let mut source = self.0.shader_inputs();
        self.kernel_shader(spec, &mut source)?;
        Some(source)
    }

    fn worst_step_cost(&self) -> u64 {
        1
    }
}
