//! Adds up the sites of a batch on the device, so that its states need not cross the bus.
//! `shaders/engine/sums.wgsl` is the twin.

use super::Gpu;
use super::context::{Pass, READ, Submission, WRITE, fault};
use crate::bits;
use crate::chain::layout::BODY;
use crate::chain::{ChainSpec, Observable, Segment};
use crate::error::Result;
use crate::simd::Simd;
use crate::wgsl::fragment;

pub const SUMS_SOURCE: &str = fragment!("engine/sums");
/// A thread counts in bytes, so this must stay below 256.
const LANES_PER_THREAD: usize = 128;

pub struct Adder {
    pipeline: wgpu::ComputePipeline,
    request: wgpu::Buffer,
    sums: wgpu::Buffer,
    lanes: usize,
    copy_words: usize,
    /// For each site, the bit of a packed copy that holds it.
    places: Vec<u32>,
}

impl Adder {
    /// There is one if the segment observes sites, takes their sums, and has so many chains that those are the smaller.
    pub fn new(gpu: &mut Gpu, segment: &Segment) -> Result<Option<Self>> {
        let Segment { spec, chains, .. } = *segment;
        let Observable::Sites(sites) = spec.observable else { return Ok(None) };
        if !segment.takes_counts || chains.count <= 2 * u32::BITS as usize {
            return Ok(None);
        }
        let sizes = [chains.count, LANES_PER_THREAD, spec.state_words(), BODY].map(|size| size as u32);
        Ok(Some(Self {
            pipeline: gpu.pipeline(SUMS_SOURCE.into(), &[READ, READ, WRITE])?,
            request: gpu.context.request([
                sizes[0],
                chains.first,
                chains.stride,
                sizes[1],
                sizes[2],
                sizes[3],
                0,
                0,
            ]),
            sums: gpu.context.storage(result_words(spec.copy_words)),
            lanes: chains.count,
            copy_words: spec.copy_words,
            places: places(spec, sites),
        }))
    }

    /// Adds its pass to some work. The results are the sums, and then the states of some chains.
    pub fn order(&self, states: &wgpu::Buffer, shown: [usize; 2], work: &mut Submission) {
        let workgroups = [self.copy_words.div_ceil(64), self.lanes.div_ceil(LANES_PER_THREAD)];
        work.cleared.push(self.sums.clone());
        work.stages[1].push(Pass::new(&self.pipeline, &[&self.request, states, &self.sums], workgroups));
        work.results.push((self.sums.clone(), 0..result_words(self.copy_words)));
        let words = BODY + self.copy_words;
        work.results.extend(shown.map(|lane| (states.clone(), lane * words..(lane + 1) * words)));
    }

    /// From those results: the sums by site and fold, and the states end to end.
    pub fn read<'a>(&self, results: &'a [u32]) -> Result<(Vec<[u32; 2]>, &'a [u32])> {
        let (sums, states) = results.split_at(result_words(self.copy_words));
        if sums[0] as usize != self.lanes * self.copy_words {
            return Err(fault("it did not add up the sites of all chains"));
        }
        let by_bit = sums[1..].as_chunks().0;
        Ok((self.places.iter().map(|&place| by_bit[place as usize]).collect(), states))
    }
}

fn result_words(copy_words: usize) -> usize {
    1 + 2 * u32::BITS as usize * copy_words
}

/// Only the model knows how it packs its sites. So for each binary digit of the places, it is asked for the sites of a copy
/// whose every bit is that digit of its own place.
fn places(spec: &ChainSpec, sites: u32) -> Vec<u32> {
    let mut places = vec![0; sites as usize];
    let mut observation = vec![0; spec.observable.words()];
    for digit in 0..=(32 * spec.copy_words).ilog2() {
        let word = |index: u32| (0..32).fold(0, |word, bit| word | ((32 * index + bit) >> digit & 1) << bit);
        let state: Vec<_> = [0; BODY].into_iter().chain((0..spec.copy_words as u32).map(word)).collect();
        spec.observe(Simd::best(), &state, &mut observation);
        bits::ones_of_words(&observation).for_each(|site| places[site] |= 1 << digit);
    }
    places
}
