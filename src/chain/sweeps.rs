//! The loop that takes any model with two colours through a segment, under the checkerboard kernel.

use super::layout::{BODY, MOVES, PAIR_DISTANCE, copies};
use super::packed_model::PackedModel;
use super::{ChainSpec, Copies, Dynamics, Group, Segment, Walker};
use crate::simd::Simd;
use crate::wgsl::ShaderSource;
use std::ops::Range;
use std::sync::Arc;

pub struct Sweeps {
    pub model: Arc<dyn PackedModel>,
    /// Those of single moves. They do all that is no step.
    pub of_moves: Arc<dyn Dynamics>,
}

impl Dynamics for Sweeps {
    fn advance_plainly(&self, group: &mut Group) {
        for chain in 0..group.states.len() {
            group.drive(chain..chain + 1, &mut Packed { sweeps: self, segment: group.segment });
        }
    }

    fn advance_buffered(&self, group: &mut Group) {
        self.advance_plainly(group);
    }

    fn observe(&self, simd: Simd, spec: &ChainSpec, state: &[u32], observation: &mut [u32]) {
        self.of_moves.observe(simd, spec, state, observation);
    }

    fn distance(&self, copies: [&[u32]; 2]) -> u32 {
        self.of_moves.distance(copies)
    }

    fn are_valid(&self, copies: &[u32]) -> bool {
        self.of_moves.are_valid(copies)
    }

    fn kernel_shader(&self, _spec: &ChainSpec, _source: &mut ShaderSource) -> Option<()> {
        None
    }
}

/// One chain or pair. A sweep takes far longer than unpacking, so it stays packed in between.
struct Packed<'a> {
    sweeps: &'a Sweeps,
    segment: &'a Segment<'a>,
}

impl Walker for Packed<'_> {
    fn walk(&mut self, steps: Range<u32>, states: &mut [Vec<u32>]) {
        let (Self { sweeps, segment }, state) = (self, &mut states[0]);
        let rng = segment.rng(state);
        for t in steps.take_while(|_| !segment.meter.is_stopped()) {
            let Copies::Pair(pairing) = segment.spec.copies else {
                sweeps.model.sweep(&mut state[BODY..], false, rng, t);
                state[MOVES] += 1;
                continue;
            };
            if t >= pairing.lag && state[PAIR_DISTANCE] == 0 && segment.ends_at_meeting() {
                return;
            }
            let moving = if t < pairing.lag { 1 } else { 2 };
            sweeps.model.sweep(
                &mut state[BODY..][..moving * segment.spec.copy_words],
                pairing.is_bounding,
                rng,
                t,
            );
            state[PAIR_DISTANCE] = sweeps.distance(copies(state));
        }
    }

    fn pack(&mut self, _chain: usize, _state: &mut [u32]) {}
}
