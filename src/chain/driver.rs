//! The one loop that takes chains through a segment on the CPU, and observes them on the way.

use super::{ChainSpec, Segment};
use crate::simd::Simd;
use std::ops::Range;

/// Some chains, in the form that suits one way of stepping them. Most hold a single chain.
pub trait Walker {
    /// Takes the steps, unless the segment's meter says to stop. It may keep a part of its work in the chains' `states`.
    fn walk(&mut self, steps: Range<u32>, states: &mut [Vec<u32>]);

    /// Brings the state of one of its chains up to date.
    fn pack(&mut self, chain: usize, state: &mut [u32]);

    /// Writes a chain's observation, if it has a quicker way than by its packed state. Tells whether it did.
    #[inline(always)]
    fn observe(&mut self, _chain: usize, _state: &mut [u32], _observation: &mut [u32]) -> bool {
        false
    }
}

/// A few chains that one thread takes through a segment.
pub struct Group<'a> {
    pub segment: &'a Segment<'a>,
    pub simd: Simd,
    /// At time `from`. If the segment keeps its states, they are left as they are at time `to`.
    pub states: &'a mut [Vec<u32>],
    pub recorder: Recorder<'a>,
}

impl<'a> Group<'a> {
    pub fn spec(&self) -> &'a ChainSpec {
        self.segment.spec
    }

    /// Takes the chains at these places, which the walker holds, to the end of the segment.
    #[inline(always)]
    pub fn drive(&mut self, chains: Range<usize>, walker: &mut impl Walker) {
        let segment = self.segment;
        let states = &mut self.states[chains.clone()];
        let mut now = segment.from;
        for time in 0..=segment.times.len() {
            let stop = segment.times.get(time).copied().unwrap_or(segment.to);
            walker.walk(now..stop, states);
            now = stop;
            if segment.meter.is_stopped() {
                return;
            }
            for (chain, state) in states.iter_mut().enumerate() {
                if let Some(observation) = self.recorder.slot(time, chains.start + chain) {
                    if !walker.observe(chain, state, observation) {
                        walker.pack(chain, state);
                        segment.spec.observe(self.simd, state, observation);
                    }
                } else if segment.keep_states {
                    walker.pack(chain, state);
                }
            }
        }
    }
}

/// Where the chains of a group write their observations.
pub struct Recorder<'a> {
    /// All of the segment's observations, by time and then by chain.
    words: &'a mut [u32],
    chains: usize,
    /// The place of the group's first chain among the segment's.
    first: usize,
    observation_words: usize,
    times: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(segment: &Segment, first: usize, words: &'a mut [u32]) -> Self {
        let observation_words = segment.spec.observable.words();
        Self { words, chains: segment.chains.count, first, observation_words, times: segment.times.len() }
    }

    /// The place for the group's `chain`-th chain at the segment's `time`-th observation, if it has so many.
    #[inline(always)]
    fn slot(&mut self, time: usize, chain: usize) -> Option<&mut [u32]> {
        let at = (time * self.chains + self.first + chain) * self.observation_words;
        (time < self.times).then(|| &mut self.words[at..at + self.observation_words])
    }
}
