//! The GPU engine: compute shaders on Vulkan, Metal or DX12, with a thread or a workgroup for each chain, or
//! a thread for each word of a lattice.
//!
//! Drivers can drop work without a word, so nothing that comes back is taken on trust. After each
//! dispatch every chain writes a receipt, which counts the steps that it really took, and the CPU
//! replays a few chains of every segment.

mod adapters;
mod batch;
mod context;
mod flight;
mod passes;
mod probe;
mod program;
mod recent;
mod shader;
mod sizer;
mod statistics;
mod summary;
mod sums;
#[cfg(test)]
mod tests;

pub use adapters::Adapter;
pub use probe::Probe;
pub use shader::{Layout, Multiply, SPREAD_SOURCE, SUMMARY_SOURCE, Shader, Variant};

#[cfg(test)]
pub(crate) use {statistics::statistics_shader, sums::SUMS_SOURCE, tests::Sabotage};

use super::{BatchLimits, Cpu, Device, Engine, Faults, Reached, Sink, Sinks};
use crate::chain::{ChainSpec, Segment};
use crate::error::{Error, Result};
use batch::Resident;
use context::{Context, READ, WRITE};
use flight::Flight;
use program::Tuning;
use recent::Recent;
use sizer::DispatchSizer;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The most segments of one flight.
const MOST_TOGETHER: usize = 32;
/// Each fault halves the sizes of batches and dispatches, this many times at most.
const MAX_BACKOFF: u32 = 6;

/// The engine for one adapter.
#[derive(Debug)]
pub struct Gpu {
    adapter: Adapter,
    context: Context,
    spread: wgpu::ComputePipeline,
    summarise: wgpu::ComputePipeline,
    /// Bins observations and replays chains.
    host: Cpu,
    variant: Option<Variant>,
    checked: bool,
    /// By their sources.
    pipelines: Recent<String, wgpu::ComputePipeline>,
    tunings: Recent<String, Tuning>,
    /// By their entries.
    tables: Recent<Vec<u64>, wgpu::Buffer>,
    /// What the latest flight has learnt, if it had only this pipeline.
    sizer: Option<(wgpu::ComputePipeline, DispatchSizer)>,
    /// The batches that the latest flight has paused.
    resident: Vec<Resident>,
    nonce: u32,
    faults: Faults,
    /// The faults that batches and dispatches are sized for.
    backoff: u32,
    /// The loop iterations of a chain in the longest dispatch since the device was opened, and before it last failed.
    longest_dispatch: u64,
    longest_before_fault: u64,
    #[cfg(test)]
    pub(crate) sabotage: Vec<Option<Sabotage>>,
}

impl Gpu {
    /// Opens a device. `host` lends the threads that bin its observations.
    pub fn new(adapter: &Adapter, host: Cpu) -> Result<Self> {
        Self::within(adapter.raw.limits(), adapter, host)
    }

    fn within(limits: wgpu::Limits, adapter: &Adapter, host: Cpu) -> Result<Self> {
        let context = Context::open(adapter, limits)?;
        Ok(Self {
            spread: context.pipeline(SPREAD_SOURCE, &[READ, READ, WRITE], true)?,
            summarise: context.pipeline(SUMMARY_SOURCE, &[READ, READ, WRITE], true)?,
            adapter: adapter.clone(),
            context,
            host,
            variant: None,
            checked: false,
            pipelines: Recent::default(),
            tunings: Recent::default(),
            tables: Recent::default(),
            sizer: None,
            resident: Vec::new(),
            faults: Faults::default(),
            nonce: rand::random(),
            backoff: 0,
            longest_dispatch: 0,
            longest_before_fault: u64::MAX,
            #[cfg(test)]
            sabotage: Vec::new(),
        })
    }

    /// Uses one of [`Self::variants`], or with `None` the engine's own choice.
    pub fn set_variant(&mut self, variant: Option<Variant>) {
        self.variant = variant;
    }

    /// Keeps naga's bounds checks and loop counters in the shaders, at a cost in speed.
    #[cfg(test)]
    pub fn set_checked(&mut self, checked: bool) {
        self.checked = checked;
        self.pipelines = Recent::default();
    }

    /// The ways to multiply that this adapter has, the faster first.
    pub fn multiplies(&self) -> &'static [Multiply] {
        &[Multiply::Wide, Multiply::Split][usize::from(!self.adapter.has_u64())..]
    }

    fn next_nonce(&mut self) -> u32 {
        self.nonce = self.nonce.wrapping_mul(0x2C92_77B5).wrapping_add(0xAC56_4B05);
        self.nonce
    }

    /// Compiles bare Philox.
    pub fn philox_probe(&self, multiply: Multiply) -> Result<Probe<'_>> {
        Probe::new(&self.context, multiply, self.checked)
    }
}

impl Engine for Gpu {
    fn device(&self) -> Device {
        self.adapter.device()
    }

    fn supports(&self, spec: &ChainSpec) -> bool {
        spec.shader().is_some()
    }

    fn batch_limits(&self, spec: &ChainSpec, _observations: usize) -> BatchLimits {
        let chain_bytes = 4 * spec.state_words().max(spec.observable.words() + 1);
        let most = (self.adapter.most_chains(chain_bytes) >> self.backoff).max(1);
        let (least, seconds) =
            if self.adapter.is_software() { (most.min(1 << 12), 1.0) } else { (most, 8.0) };
        BatchLimits { least, most, seconds, together: Some(MOST_TOGETHER) }
    }

    fn advance(&mut self, segment: &Segment, sink: &mut Sink) -> Result<Vec<u32>> {
        let mut reached =
            self.advance_for(&[*segment], Duration::MAX, &mut |_, observations| sink(observations))?;
        let Reached { t, states } = reached.swap_remove(0);
        if t < segment.to { Err(Error::Interrupted) } else { Ok(Arc::unwrap_or_clone(states).0) }
    }

    fn advance_for(
        &mut self,
        segments: &[Segment],
        duration: Duration,
        sink: &mut Sinks,
    ) -> Result<Vec<Reached>> {
        let backoff = self.faults.unforgiven(Instant::now()).min(MAX_BACKOFF);
        if std::mem::replace(&mut self.backoff, backoff) != backoff {
            self.sizer = None;
        }
        let programs = segments.iter().map(|segment| self.program(segment)).collect::<Result<_>>()?;
        // A caller that can resume gets its chains back once the variants are worth timing.
        let duration = if duration == Duration::MAX {
            duration
        } else {
            duration.min(self.time_until_tuning(segments[0].spec)?)
        };
        let clock = Instant::now();
        let reached = Flight::begin(self, programs, segments)?.run(duration, sink)?;
        self.record_use(segments[0].spec, clock.elapsed()).map(|()| reached)
    }

    fn recover(&mut self) -> Result<()> {
        // After a reset the old adapter may be dead too, so look it up afresh.
        let adapter = Adapter::all().into_iter().find(|other| other.is_same(&self.adapter));
        let adapter = adapter.ok_or_else(|| context::fault("the adapter is gone"))?;
        self.faults.add(Instant::now());
        *self = Self {
            variant: self.variant,
            checked: self.checked,
            faults: self.faults,
            longest_before_fault: self.longest_dispatch,
            backoff: self.faults.unforgiven(Instant::now()).min(MAX_BACKOFF),
            #[cfg(test)]
            sabotage: std::mem::take(&mut self.sabotage),
            ..Self::new(&adapter, self.host.clone())?
        };
        Ok(())
    }
}
