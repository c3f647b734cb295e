//! The two-stage coupling, after Barta (arXiv:1112.4254). `shaders/model/two_stage.wgsl` is the twin.

use crate::bits;
use crate::chain::layout::{BODY, PAIR_DISTANCE, copies};
use crate::chain::{ChainSpec, Dynamics, Group, Overrides, Walker};
use crate::rng::{self, BufferedDraws, ChainRng, Draws, chunks};
use crate::simd::Simd;
use crate::state::{CountedBits, State};
use crate::wgsl::{ShaderSource, fragment};
use std::ops::Range;

/// Couples counts, and not sites, so it has a step of its own. Each copy is (a, b): its ones among
/// the start's ones, and among the start's zeros. It needs constant θ and the lazy kernel.
pub struct TwoStage {
    pub n: u32,
    /// The ones of the start.
    pub start: u32,
    /// The greatest uniform that accepts the flip of a zero, and of a one.
    pub thresholds: [u64; 2],
}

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
        let (site, uniform) = rng::split(uniform, self.n);
        let (group, rank) = if site < self.start { (0, site) } else { (1, site - self.start) };
        let agree = counts[group] == counts[2 + group];
        for (slot, moves) in [(group, coin), (2 + group, coin == agree)] {
            let is_one = rank < counts[slot];
            let flips = moves & (uniform <= self.thresholds[usize::from(is_one)]);
            counts[slot] = counts[slot].wrapping_add_signed(i32::from(flips) * (1 - 2 * i32::from(is_one)));
        }
    }

    fn advance<D: Draws>(&self, group: &mut Group, draws_of: impl Fn(ChainRng) -> D) {
        for chain in 0..group.states.len() {
            let draws = &mut draws_of(group.segment.rng(&group.states[chain]));
            group.drive(chain..chain + 1, &mut CountsInStep { coupling: self, draws });
        }
    }
}

/// One pair. Its counts stay in its packed state.
struct CountsInStep<'a, D> {
    coupling: &'a TwoStage,
    draws: &'a mut D,
}

impl<D: Draws> Walker for CountsInStep<'_, D> {
    fn walk(&mut self, steps: Range<u32>, states: &mut [Vec<u32>]) {
        let counts = states[0][BODY..].first_chunk_mut().expect("a state holds four counts");
        for steps in chunks(steps) {
            self.draws.prepare(steps.start);
            for t in steps {
                self.coupling.step(counts, self.draws.coin(t), self.draws.uniform(t));
            }
        }
    }

    fn pack(&mut self, _chain: usize, state: &mut [u32]) {
        state[PAIR_DISTANCE] = self.coupling.distance(copies(state));
    }
}

impl Dynamics for TwoStage {
    fn advance_plainly(&self, group: &mut Group) {
        self.advance(group, |rng| rng);
    }

    fn advance_buffered(&self, group: &mut Group) {
        let simd = group.simd;
        self.advance(group, |rng| BufferedDraws::new(simd, rng));
    }

    fn observe(&self, _simd: Simd, _spec: &ChainSpec, _state: &[u32], _observation: &mut [u32]) {
        unreachable!("this coupling has no single chains");
    }

    fn distance(&self, [first, second]: [&[u32]; 2]) -> u32 {
        first[0].abs_diff(second[0]) + first[1].abs_diff(second[1])
    }

    fn are_valid(&self, copies: &[u32]) -> bool {
        copies
            .chunks(Self::COPY_WORDS)
            .all(|counts| counts[0] <= self.start && counts[1] <= self.n - self.start)
    }

    fn kernel_shader(&self, _spec: &ChainSpec, source: &mut ShaderSource) -> Option<()> {
        source.include(fragment!("kernel/each_move"));
        source.include(fragment!("model/two_stage"));
        Some(())
    }
}

impl Overrides for TwoStage {
    fn shader(&self, spec: &ChainSpec) -> Option<ShaderSource> {
        let mut source = CountedBits::zeros(self.n, self.start).shader_inputs();
        source.parameters.thresholds = self.thresholds;
        self.kernel_shader(spec, &mut source)?;
        Some(source)
    }

    fn worst_step_cost(&self) -> u64 {
        1
    }
}
