//! Advances chains. The three engines give the same states and records, bit for bit.

mod coupled;
pub mod cpu;
pub mod gpu;
mod reference;

pub use cpu::Cpu;
pub use gpu::Gpu;
pub(crate) use reference::Proposal;
pub use reference::Reference;

use crate::error::Result;
use crate::model::Process;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;

/// The ids of a batch of chains: an arithmetic progression, since a shard takes every N-th chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChainIds {
    /// The first id.
    pub first: u32,
    /// The distance between ids.
    pub stride: u32,
    /// How many ids.
    pub count: usize,
}

impl ChainIds {
    /// The id of the batch's `index`-th chain.
    pub fn get(self, index: usize) -> u32 {
        self.first + index as u32 * self.stride
    }

    /// The ids, in order.
    pub fn iter(self) -> impl Iterator<Item = u32> {
        (0..self.count).map(move |index| self.get(index))
    }
}

/// A batch of chains, and the stretch of time to take them through.
#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    /// What the chains are.
    pub process: &'a Process,
    /// The key of all randomness.
    pub seed: u64,
    /// Which chains.
    pub chains: ChainIds,
    /// Their states at time `from`, end to end; or none, if they are yet to start.
    pub states: Option<&'a [u32]>,
    /// The time at which the chains stand.
    pub from: u32,
    /// The time to reach.
    pub to: u32,
    /// When to observe them: ascending, from `from` to `to`.
    pub times: &'a [u32],
    /// Whether the caller wants the states at time `to`.
    pub keep_states: bool,
}

impl<'a> Segment<'a> {
    /// Takes the first `chains` chains from their start to the last of `times`, and keeps their states.
    pub fn whole(process: &'a Process, seed: u64, chains: usize, times: &'a [u32]) -> Self {
        let chains = ChainIds { first: 0, stride: 1, count: chains };
        Self {
            process,
            seed,
            chains,
            states: None,
            from: 0,
            to: times.last().copied().unwrap_or(0),
            times,
            keep_states: true,
        }
    }

    /// The same segment for some of the chains.
    pub fn subset(&self, chains: Range<usize>) -> Self {
        let words = self.process.state_words();
        Self {
            chains: ChainIds { first: self.chains.get(chains.start), count: chains.len(), ..self.chains },
            states: self.states.map(|states| &states[chains.start * words..chains.end * words]),
            ..*self
        }
    }

    /// The state of the `index`-th chain at time `from`.
    fn state(&self, index: usize) -> Vec<u32> {
        let words = self.process.state_words();
        match self.states {
            Some(states) => states[index * words..][..words].to_vec(),
            None => self.process.start(self.seed, self.chains.get(index)),
        }
    }

    /// The stretches of steps between observations. One more follows the last observation.
    #[inline(always)]
    fn stretches(&self) -> impl Iterator<Item = Range<u32>> + use<'a> {
        let mut now = self.from;
        self.times.iter().copied().chain([self.to]).map(move |stop| std::mem::replace(&mut now, stop)..stop)
    }
}

/// The records of a batch at some consecutive observation times.
#[derive(Debug)]
pub struct Observations<'a> {
    /// Which of the segment's times.
    pub times: Range<usize>,
    /// The time that the chains have reached.
    pub reached: u32,
    /// Tiles of chains, each holding all of its records at one time before those at the next.
    words: &'a [u32],
    tile_words: usize,
}

impl Observations<'_> {
    /// The records at one of the segment's times, in the order of the chains and in several pieces.
    pub fn at(&self, time: usize) -> impl Iterator<Item = &[u32]> {
        self.words.chunks(self.tile_words).map(move |tile| {
            let row = tile.len() / self.times.len();
            &tile[(time - self.times.start) * row..][..row]
        })
    }
}

/// Receives records as they are made. Its error ends the segment.
pub type Sink<'a> = dyn FnMut(&Observations) -> Result<()> + Send + 'a;

/// Something that advances chains.
pub trait Engine: Send {
    /// What it runs on.
    fn device(&self) -> Device;

    /// How many chains it takes in one segment with this many observations.
    fn batch_limits(&self, process: &Process, observations: usize) -> BatchLimits;

    /// Runs a segment of no more chains than its batch_limits allows, and returns the final states if they
    /// are wanted. After an error, the records already given to the sink must be thrown away.
    fn advance(&mut self, segment: &Segment, sink: &mut Sink) -> Result<Vec<u32>>;

    /// Prepares to try again after a device error.
    fn recover(&mut self) -> Result<()> {
        Ok(())
    }
}

/// The sizes of segment that suit an engine.
#[derive(Clone, Copy, Debug)]
pub struct BatchLimits {
    /// Fewer chains than this leave it partly idle.
    pub least: usize,
    /// More chains than this do not fit.
    pub most: usize,
    /// A segment should last this long to repay its set-up.
    pub seconds: f64,
}

/// Where chains were run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Device {
    /// `gpu`, `cpu` or `reference`.
    pub backend: String,
    /// The adapter, or the instruction set and number of threads.
    pub name: String,
    /// Whether this is a CPU that poses as a GPU.
    pub software: bool,
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.backend, self.name)
    }
}

/// Everything that a segment produces, for comparing engines.
#[derive(Debug, PartialEq, Eq)]
pub struct Trace {
    /// For each time, the records of all chains.
    pub records: Vec<Vec<u32>>,
    /// The final states.
    pub states: Vec<u32>,
}

impl Trace {
    /// Runs a segment of any size, and keeps all that it produces.
    pub fn of(engine: &mut dyn Engine, segment: &Segment) -> Result<Self> {
        let mut records = vec![Vec::new(); segment.times.len()];
        let states = advance_in_parts(engine, segment, &mut |_, batch| {
            batch.times.clone().for_each(|time| records[time].extend(batch.at(time).flatten()));
            Ok(())
        })?;
        Ok(Self { records, states })
    }
}

/// Runs a segment of any size, in as many parts as the engine needs. The sink learns each part's chains.
pub(crate) fn advance_in_parts(
    engine: &mut dyn Engine,
    segment: &Segment,
    sink: &mut (dyn FnMut(ChainIds, &Observations) -> Result<()> + Send),
) -> Result<Vec<u32>> {
    let most = engine.batch_limits(segment.process, segment.times.len()).most;
    let mut states = Vec::new();
    for first in (0..segment.chains.count).step_by(most) {
        let part = segment.subset(first..segment.chains.count.min(first + most));
        let mut reached = engine.advance(&part, &mut |records| sink(part.chains, records))?;
        if states.is_empty() { states = reached } else { states.append(&mut reached) }
    }
    Ok(states)
}

/// The most chains whose states and records a host engine holds at once.
fn host_capacity(process: &Process, observations: usize) -> usize {
    const STATE_WORDS: usize = 8 << 20;
    const OBSERVATION_WORDS: usize = 4 << 20;
    let records = process.observation_words() * observations.max(1);
    (STATE_WORDS / process.state_words()).min(OBSERVATION_WORDS / records).clamp(1, 1 << 16)
}
