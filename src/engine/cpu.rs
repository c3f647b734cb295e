//! The fast host engine. It shares a segment among threads, and runs each model's fast path.

use super::{BatchLimits, Device, Engine, Observations, Sink};
use crate::chain::{ChainSpec, Group, Recorder, Segment};
use crate::error::{Error, Result};
use crate::simd::Simd;
use crate::text::counted;
use crate::threads;
use std::iter::repeat_with;
use std::sync::Arc;

/// The most chains in one task. Their observations at one time fill a few cache lines.
const TILE: usize = 48;

/// The engine for the processor: SIMD, on any number of threads.
#[derive(Clone, Debug)]
pub struct Cpu {
    simd: Simd,
    pool: Arc<rayon::ThreadPool>,
    observations: Vec<u32>,
}

impl Cpu {
    /// Starts `threads` threads that use this instruction set.
    pub fn new(simd: Simd, threads: usize) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| Error::Device(format!("cannot start {threads} threads: {error}")))?;
        Ok(Self { simd, pool: Arc::new(pool), observations: Vec::new() })
    }

    /// The same threads, with another instruction set.
    pub fn with_simd(&self, simd: Simd) -> Self {
        Self { simd, pool: Arc::clone(&self.pool), observations: Vec::new() }
    }

    /// Runs `work` with this engine's threads as the ones that parallel iterators use.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    pub(crate) fn simd(&self) -> Simd {
        self.simd
    }

    /// The number of threads.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }
}

impl Engine for Cpu {
    fn device(&self) -> Device {
        let name = format!("{}, {}", self.simd, counted(self.threads(), "thread"));
        Device { backend: "cpu".into(), name, software: false }
    }

    fn batch_limits(&self, spec: &ChainSpec, observations: usize) -> BatchLimits {
        let most = super::host_capacity(spec, observations).max(self.threads());
        BatchLimits {
            least: most.min(spec.overrides.group_size(spec).max(2) * self.threads()),
            most,
            seconds: super::HOST_SECONDS,
            together: None,
        }
    }

    fn advance(&mut self, segment: &Segment, sink: &mut Sink) -> Result<Vec<u32>> {
        let Self { simd, pool, observations } = self;
        let chains = segment.chains.count;
        let tile = (chains / (4 * pool.current_num_threads()))
            .clamp(1, TILE)
            .next_multiple_of(segment.spec.overrides.group_size(segment.spec));
        let tile = tile.min(chains.div_ceil(pool.current_num_threads()));
        // A segment without observations still gets a word a chain, so that there are tiles to hand out.
        let chain_words = (segment.spec.observable.words() * segment.times.len()).max(1);
        observations.resize(chains * chain_words, 0);
        let tile_words = tile * chain_words;
        pool.install(|| {
            let mut states = buffer_for_kept_states(segment);
            // If no states are kept, each tile gets an empty slice.
            let kept_by_tile =
                states.chunks_mut(tile * segment.spec.state_words()).chain(repeat_with(Default::default));
            let tiles = observations.chunks_mut(tile_words).zip(kept_by_tile).enumerate();
            threads::map(tiles, |(index, (observations, kept))| {
                let part = segment.subset(index * tile..chains.min((index + 1) * tile));
                advance_into(*simd, &part, observations, kept);
            });
            segment.meter.check()?;
            sink(&Observations {
                times: 0..segment.times.len(),
                reached: segment.to,
                words: observations,
                tile_words,
                counts: None,
            })?;
            Ok(states)
        })
    }
}

/// Runs a segment on the calling thread. The observations go by time, then by chain.
pub(crate) fn advance_tile(simd: Simd, segment: &Segment, observations: &mut [u32]) -> Vec<u32> {
    let mut states = buffer_for_kept_states(segment);
    advance_into(simd, segment, observations, &mut states);
    states
}

/// It is empty unless the segment keeps its states.
fn buffer_for_kept_states(segment: &Segment) -> Vec<u32> {
    vec![0; if segment.keep_states { segment.chains.count * segment.spec.state_words() } else { 0 }]
}

/// As [`advance_tile`], but it writes the final states to `kept`, unless that is empty.
fn advance_into(simd: Simd, segment: &Segment, observations: &mut [u32], kept: &mut [u32]) {
    let chains = segment.chains.count;
    let overrides = &segment.spec.overrides;
    let group_size = overrides.group_size(segment.spec);
    let mut places = kept.chunks_mut(segment.spec.state_words());
    for first in (0..chains).step_by(group_size) {
        let mut states: Vec<_> =
            (first..chains.min(first + group_size)).map(|index| segment.state(index)).collect();
        let recorder = Recorder::new(segment, first, observations);
        overrides.advance_fast(&mut Group { segment, simd, states: &mut states, recorder });
        states.iter().zip(&mut places).for_each(|(state, place)| place.copy_from_slice(state));
    }
}
