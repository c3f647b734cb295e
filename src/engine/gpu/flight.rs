//! Segments that are on the device together, so that small ensembles fill it.
//!
//! They share each submission, and keep in step: one clock counts the steps of the longest segment, and each
//! other one is always the same share of the way through. While a submission runs, the host checks and bins the
//! one before it, and replays two of its chains.

use super::Gpu;
use super::batch::{GpuBatch, Order};
use super::context::{Pending, Submission};
use super::program::Program;
use super::sizer::DispatchSizer;
use crate::chain::Segment;
use crate::engine::{Reached, Sinks};
use crate::error::Result;
use crate::threads;
use std::time::{Duration, Instant};

/// A submission that is under way.
struct Launch {
    orders: Vec<Order>,
    steps: u32,
    pending: Pending,
}

pub struct Flight<'a> {
    gpu: &'a mut Gpu,
    batches: Vec<GpuBatch<'a>>,
    /// The steps of the longest segment, and how many of them have been ordered.
    length: u32,
    clock: u32,
    lanes: usize,
    sizer: DispatchSizer,
    /// One takes the results of a submission while the other waits for those of the next.
    staging: [wgpu::Buffer; 2],
}

impl<'a> Flight<'a> {
    /// Puts some segments on the device, each with its program.
    pub fn begin(gpu: &'a mut Gpu, programs: Vec<Program>, segments: &'a [Segment]) -> Result<Self> {
        let iterations = programs.iter().map(|program| program.iterations_per_step).max().unwrap_or(1);
        // Where the cost of a step depends on the state, new chains are not like the last ones.
        let is_steady = |segment: &Segment| segment.spec.overrides.worst_step_cost() == 1;
        let sizer = match (gpu.sizer.take(), &programs[..]) {
            (Some((pipeline, sizer)), [only]) if pipeline == only.pipeline && is_steady(&segments[0]) => {
                sizer
            }
            _ => DispatchSizer::new(iterations, gpu.backoff),
        };
        gpu.resident.retain(|resident| segments.iter().any(|segment| resident.is_of(segment)));
        let begin = |(program, segment)| GpuBatch::begin(gpu, program, segment, segments.len());
        Ok(Self {
            batches: programs.into_iter().zip(segments).map(begin).collect::<Result<_>>()?,
            length: segments.iter().map(Segment::steps).max().unwrap_or(0),
            clock: 0,
            lanes: segments.iter().map(|segment| segment.chains.count).sum(),
            sizer,
            staging: [(); 2].map(|()| gpu.context.staging(0)),
            gpu,
        })
    }

    /// Takes the chains to the ends of their segments, or pauses them at the first chance after `duration`,
    /// or once their meter says to stop.
    pub fn run(mut self, duration: Duration, sink: &mut Sinks) -> Result<Vec<Reached>> {
        let began = Instant::now();
        let meter = self.batches[0].segment.meter;
        let host = self.gpu.host.clone();
        let mut launch = self.launch()?;
        let mut waiting_since = Instant::now();
        loop {
            let Launch { orders, steps, pending } = launch;
            let is_last = self.clock == self.length || began.elapsed() >= duration || meter.is_stopped();
            // The next submission can queue behind this one, unless the host may need the states in between.
            let may_read =
                self.batches.iter().zip(&orders).any(|(batch, order)| batch.has_statistics_in(order));
            let mut next = (!is_last && !may_read).then(|| self.launch()).transpose()?;
            let batches = self.batches.iter_mut().zip(&orders);
            host.install(|| threads::map(batches, |(batch, order)| batch.replay(host.simd(), order)));
            let results = self.gpu.context.finish(pending, meter)?;
            self.sizer.record(self.lanes, steps, waiting_since.elapsed());

            let words = |order: &Order| &results[order.results.clone()];
            let read = |(batch, order): (&GpuBatch, _)| {
                batch.read_states(&self.gpu.context, order, words(order), is_last)
            };
            let states = self.batches.iter().zip(&orders).map(read).collect::<Result<Vec<_>>>()?;
            if !is_last && may_read {
                next = Some(self.launch()?);
            }
            waiting_since = Instant::now();
            for (index, (batch, order)) in self.batches.iter().zip(&orders).enumerate() {
                let words = words(order);
                host.install(|| {
                    batch.receive(order, words, &states[index], |observations| sink(index, observations))
                })?;
            }
            match next {
                Some(next) => launch = next,
                None => return Ok(self.end(states)),
            }
        }
    }

    fn launch(&mut self) -> Result<Launch> {
        let length = self.length;
        let horizons = self.batches.iter().map(|batch| last_tick_at(batch.segment, batch.horizon(), length));
        let end = horizons.fold(self.clock.saturating_add(self.sizer.steps(self.lanes)), u32::min);
        let mut work = Submission::default();
        let order =
            |batch: &mut GpuBatch| batch.order(self.gpu, time_at(batch.segment, end, length), &mut work);
        let orders = self.batches.iter_mut().map(order).collect();
        self.staging.swap(0, 1);
        if self.staging[0].size() < 4 * work.words() as u64 {
            self.staging[0] = self.gpu.context.staging(work.words());
        }
        let steps = end - std::mem::replace(&mut self.clock, end);
        Ok(Launch { orders, steps, pending: self.gpu.context.submit(&work, &self.staging[0])? })
    }

    fn end(self, states: Vec<Vec<u32>>) -> Vec<Reached> {
        if let [only] = &self.batches[..] {
            self.gpu.sizer = Some((only.program.pipeline.clone(), self.sizer));
        }
        self.batches.into_iter().zip(states).map(|(batch, states)| batch.end(self.gpu, states)).collect()
    }
}

/// A segment's time at a tick of a clock that has `length` in all.
fn time_at(segment: &Segment, tick: u32, length: u32) -> u32 {
    segment.from + (u64::from(tick) * u64::from(segment.steps()) / u64::from(length.max(1))) as u32
}

/// The last tick at which it has one of its times.
fn last_tick_at(segment: &Segment, time: u32, length: u32) -> u32 {
    if time == segment.to {
        return length;
    }
    ((u64::from(time - segment.from + 1) * u64::from(length)).div_ceil(segment.steps().into()) - 1) as u32
}
