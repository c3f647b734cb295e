//! The fast host engine. Each chain's random words are made a vector at a time, then spent by a
//! short scalar loop, so there are no gathers and no masks for chains that move unevenly.

mod draws;
mod ends;
mod flat;
mod graphs;
mod levels;
mod pairs;
mod philox;
mod tnt;
mod walker;

pub use philox::{CHUNK, fill_words};

use super::{BatchLimits, Device, Engine, Observations, Segment, Sink};
use crate::error::{Error, Result};
use crate::model::{Cube, Kernel, Process, Thresholds};
use crate::simd::Simd;
use crate::table::counted;
use rayon::prelude::*;
use std::sync::Arc;

/// The most chains in one task. Their records at one time fill a few cache lines.
const TILE: usize = 48;

/// The engine for the processor: SIMD, on any number of threads.
#[derive(Clone, Debug)]
pub struct Cpu {
    simd: Simd,
    pool: Arc<rayon::ThreadPool>,
    records: Vec<u32>,
}

impl Cpu {
    /// Starts `threads` threads that use this instruction set.
    pub fn new(simd: Simd, threads: usize) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| Error::Device(format!("cannot start {threads} threads: {error}")))?;
        Ok(Self { simd, pool: Arc::new(pool), records: Vec::new() })
    }

    /// The same threads, with another instruction set.
    pub fn with_simd(&self, simd: Simd) -> Self {
        Self { simd, pool: Arc::clone(&self.pool), records: Vec::new() }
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

    fn batch_limits(&self, process: &Process, observations: usize) -> BatchLimits {
        let most = super::host_capacity(process, observations).max(self.threads());
        BatchLimits { least: most.min(lanes(process).max(2) * self.threads()), most, seconds: 0.25 }
    }

    fn advance(&mut self, segment: &Segment, sink: &mut Sink) -> Result<Vec<u32>> {
        let Self { simd, pool, records } = self;
        let chains = segment.chains.count;
        let tile = (chains / (4 * pool.current_num_threads()))
            .clamp(1, TILE)
            .next_multiple_of(lanes(segment.process));
        let tile = tile.min(chains.div_ceil(pool.current_num_threads()));
        // A segment without observations still gets a word a chain, so that there are tiles to hand out.
        let chain_words = (segment.process.observation_words() * segment.times.len()).max(1);
        records.resize(chains * chain_words, 0);
        let tile_words = tile * chain_words;
        pool.install(|| {
            let tiles =
                records.par_chunks_mut(tile_words).with_max_len(1).enumerate().map(|(index, records)| {
                    let part = segment.subset(index * tile..chains.min((index + 1) * tile));
                    advance_tile(*simd, &part, records)
                });
            let states = tiles.collect::<Vec<_>>().concat();
            sink(&Observations {
                times: 0..segment.times.len(),
                reached: segment.to,
                words: records,
                tile_words,
            })?;
            Ok(states)
        })
    }
}

/// How many chains a kernel advances together.
fn lanes(process: &Process) -> usize {
    match process {
        Process::Cube(Cube { thresholds: Thresholds::ByLevel(_), .. }) => levels::LANES,
        _ if process.kernel() == Kernel::Tnt => tnt::LANES,
        _ => 1,
    }
}

/// Where the chains of a tile write their records.
struct Recorder<'a> {
    words: &'a mut [u32],
    chains: usize,
    observation_words: usize,
    times: usize,
}

impl Recorder<'_> {
    /// The place for a chain's record after the `stop`-th stretch, if that one ends in an observation.
    #[inline(always)]
    fn slot(&mut self, stop: usize, chain: usize) -> Option<&mut [u32]> {
        let at = (stop * self.chains + chain) * self.observation_words;
        (stop < self.times).then(|| &mut self.words[at..at + self.observation_words])
    }
}

/// Runs a segment on the calling thread. The records go by time, then by chain.
pub(super) fn advance_tile(simd: Simd, segment: &Segment, records: &mut [u32]) -> Vec<u32> {
    let chains = segment.chains.count;
    let observation_words = segment.process.observation_words();
    let recorder = &mut Recorder { words: records, chains, observation_words, times: segment.times.len() };
    let mut kept = Vec::new();
    for first in (0..chains).step_by(lanes(segment.process)) {
        let mut states: Vec<_> =
            (first..chains.min(first + lanes(segment.process))).map(|index| segment.state(index)).collect();
        let each = (first..).zip(&mut states);
        match segment.process {
            Process::Cube(cube) => match &cube.thresholds {
                &Thresholds::Flat(pair) => each.for_each(|(index, state)| {
                    flat::advance(simd, segment, cube, pair, state, index, recorder)
                }),
                Thresholds::ByLevel(table) => {
                    levels::advance(simd, segment, cube, table, &mut states, first, recorder)
                }
            },
            Process::Graph { chain, .. } if chain.kernel == Kernel::Tnt => {
                walker::with_row_words!(
                    chain.vertices,
                    tnt::advance(simd, segment, chain, &mut states, first, recorder)
                )
            }
            Process::Graph { chain, .. } => {
                each.for_each(|(index, state)| graphs::advance(simd, segment, chain, state, index, recorder))
            }
            _ => each.for_each(|(index, state)| pairs::advance(simd, segment, state, index, recorder)),
        }
        if segment.keep_states {
            states.iter().for_each(|state| kept.extend(state));
        }
    }
    kept
}
