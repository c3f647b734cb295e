//! Advances chains. The three engines give the same states and observations, bit for bit.

pub(crate) mod cpu;
mod faults;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod reference;

pub(crate) use cpu::Cpu;
pub(crate) use faults::Faults;
#[cfg(feature = "gpu")]
pub(crate) use gpu::Gpu;
pub(crate) use reference::Reference;

use crate::chain::{ChainIds, ChainSpec, Segment};
use crate::error::{Error, Result};
use crate::words::Words;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a segment should last on the host: short enough to save and report often.
const HOST_SECONDS: f64 = 0.25;

/// The observations of a batch at some consecutive observation times.
#[derive(Debug)]
pub(crate) struct Observations<'a> {
    /// Which of the segment's times.
    pub times: Range<usize>,
    /// The time that the chains have reached.
    pub reached: u32,
    /// Tiles of chains, each holding all of its observations at one time before those at the next.
    words: &'a [u32],
    tile_words: usize,
    /// If the segment takes counts, an engine may give these, and then only its last chain's observations.
    /// For each time, they count the chains of each fold: met or not for pairs, by the site that is 1 for sites, and as in
    /// [`Histogram::from_grid`](crate::histogram::Histogram::from_grid) on the hypercube.
    pub counts: Option<Vec<&'a [[u32; 2]]>>,
}

impl Observations<'_> {
    /// The observations at one of the segment's times, in the order of the chains and in several pieces.
    pub fn at(&self, time: usize) -> impl Iterator<Item = &[u32]> {
        self.words.chunks(self.tile_words).map(move |tile| {
            let row = tile.len() / self.times.len();
            &tile[(time - self.times.start) * row..][..row]
        })
    }
}

/// Receives observations as they are made. Its error ends the segment.
pub(crate) type Sink<'a> = dyn FnMut(&Observations) -> Result<()> + Send + 'a;

/// The same for several segments. It is told the place of each.
pub(crate) type Sinks<'a> = dyn FnMut(usize, &Observations) -> Result<()> + Send + 'a;

/// Where the chains of a segment stand.
pub(crate) struct Reached {
    pub t: u32,
    /// Empty if the segment has ended and does not keep them.
    pub states: Arc<Words>,
}

/// Something that advances chains.
pub(crate) trait Engine: Send {
    /// What it runs on.
    fn device(&self) -> Device;

    /// Whether it can run such chains at all.
    fn supports(&self, _spec: &ChainSpec) -> bool {
        true
    }

    /// How many chains it takes in one segment with this many observations.
    fn batch_limits(&self, spec: &ChainSpec, observations: usize) -> BatchLimits;

    /// Runs a segment of no more chains than its limits allow, and returns the final states if they
    /// are wanted. After an error, the observations already given to the sink must be thrown away.
    fn advance(&mut self, segment: &Segment, sink: &mut Sink) -> Result<Vec<u32>>;

    /// Runs segments that fit its limits together, and pauses them after about `duration` or once their meter
    /// says to stop. It is only for engines whose limits say that they can.
    fn advance_for(
        &mut self,
        _segments: &[Segment],
        _duration: Duration,
        _sink: &mut Sinks,
    ) -> Result<Vec<Reached>> {
        Err(Error::Device(format!("{} cannot pause a segment", self.device())))
    }

    /// Prepares to try again after a device error.
    fn recover(&mut self) -> Result<()> {
        Ok(())
    }
}

/// The sizes of segment that suit an engine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BatchLimits {
    /// Fewer chains than this leave it partly idle.
    pub least: usize,
    /// More chains than this do not fit.
    pub most: usize,
    /// A segment should last this long, so that its set-up is a small part of it.
    pub seconds: f64,
    /// How many segments [`Engine::advance_for`] takes, if it has that. Their shares of `most` add up to at most one.
    pub together: Option<usize>,
}

/// Where chains were run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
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
pub(crate) struct Trace {
    /// For each time, the observations of all chains.
    pub observations: Vec<Vec<u32>>,
    /// The final states.
    pub states: Vec<u32>,
}

impl Trace {
    /// Runs a segment of any size, and keeps all that it produces.
    pub fn of(engine: &mut dyn Engine, segment: &Segment) -> Result<Self> {
        let mut observations = vec![Vec::new(); segment.times.len()];
        let states = advance_in_parts(engine, segment, &mut |_, batch| {
            batch.times.clone().for_each(|time| observations[time].extend(batch.at(time).flatten()));
            Ok(())
        })?;
        Ok(Self { observations, states })
    }
}

/// Runs a segment of any size, in as many parts as the engine needs. The sink learns each part's chains.
pub(crate) fn advance_in_parts(
    engine: &mut dyn Engine,
    segment: &Segment,
    sink: &mut (dyn FnMut(ChainIds, &Observations) -> Result<()> + Send),
) -> Result<Vec<u32>> {
    let most = engine.batch_limits(segment.spec, segment.times.len()).most;
    let mut states = Vec::new();
    for first in (0..segment.chains.count).step_by(most) {
        let part = segment.subset(first..segment.chains.count.min(first + most));
        let mut reached = engine.advance(&part, &mut |observations| sink(part.chains, observations))?;
        if states.is_empty() { states = reached } else { states.append(&mut reached) }
    }
    Ok(states)
}

/// The seconds that some segments would take together, from about `duration` of running them. The first two
/// reports are left out if there are more, since they include compiling and uploading.
pub(crate) fn measure_seconds(
    segments: &[Segment],
    duration: Duration,
    run: impl FnOnce(&[Segment], &mut Sinks) -> Result<Vec<Reached>>,
) -> Result<f64> {
    let segments: Vec<_> =
        segments.iter().map(|&segment| Segment { keep_states: false, ..segment }).collect();
    let longest = (0..segments.len()).max_by_key(|&index| segments[index].steps()).unwrap_or(0);
    let Segment { from, to, meter, .. } = segments[longest];
    let mut reports = vec![(Instant::now(), from)];
    let outcome = run(&segments, &mut |index, observations| {
        if index != longest {
            return Ok(());
        }
        reports.push((Instant::now(), observations.reached));
        if reports[1].0.elapsed() < duration { meter.check() } else { Err(Error::Interrupted) }
    });
    match outcome {
        Ok(_) | Err(Error::Interrupted) => meter.check()?,
        Err(error) => return Err(error),
    }
    let (began, first) = reports[reports.len().saturating_sub(3).min(2)];
    let (ended, last) = reports[reports.len() - 1];
    Ok((ended - began).as_secs_f64() * f64::from(to - from) / f64::from((last - first).max(1)))
}

/// The most chains whose states and observations a host engine holds at once.
fn host_capacity(spec: &ChainSpec, observations: usize) -> usize {
    const STATE_WORDS: usize = 8 << 20;
    const OBSERVATION_WORDS: usize = 4 << 20;
    let observations = spec.observable.words() * observations.max(1);
    (STATE_WORDS / spec.state_words()).min(OBSERVATION_WORDS / observations).clamp(1, 1 << 16)
}
