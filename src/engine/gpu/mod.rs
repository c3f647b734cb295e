//! The GPU engine: compute shaders on Vulkan, Metal or DX12, with a thread or a workgroup for each chain.
//!
//! Drivers can drop work without a word, so nothing that comes back is taken on trust. After each
//! dispatch every chain writes a receipt, which counts the steps that it really took, and the CPU
//! replays a few chains of every segment.

mod adapters;
mod batch;
mod context;
mod probe;
mod program;
mod shader;
mod sizer;
mod summary;

pub use adapters::Adapter;
pub use probe::Probe;
pub use shader::{Layout, Multiply, SPREAD_SOURCE, SUMMARY_SOURCE, Shader, Variant};

use super::{BatchLimits, Cpu, Device, Engine, Faults, Sink};
use crate::chain::{ChainSpec, Segment};
use crate::error::Result;
use batch::GpuBatch;
use context::{Context, READ, UNIFORM, WRITE};
use program::Program;
use std::time::Instant;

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
    /// The latest first.
    programs: Vec<Program>,
    nonce: u32,
    faults: Faults,
    /// The faults that the programs were sized for.
    backoff: u32,
    #[cfg(test)]
    pub(crate) sabotage: Vec<Option<Sabotage>>,
}

/// A fault for a test to cause, one list entry a dispatch.
#[cfg(test)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sabotage {
    Loss,
    Hang,
    OutOfMemory,
    ZeroedReadback,
    SkippedWorkgroups,
    ShortenedSteps,
    WrongKey,
}

impl Gpu {
    /// Opens a device. `host` lends the threads that bin its observations.
    pub fn new(adapter: &Adapter, host: Cpu) -> Result<Self> {
        let context = Context::open(adapter)?;
        Ok(Self {
            spread: context.pipeline(SPREAD_SOURCE, &[UNIFORM, READ, WRITE], true)?,
            summarise: context.pipeline(SUMMARY_SOURCE, &[UNIFORM, READ, WRITE], true)?,
            adapter: adapter.clone(),
            context,
            host,
            variant: None,
            checked: false,
            programs: Vec::new(),
            faults: Faults::default(),
            nonce: rand::random(),
            backoff: 0,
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
        self.programs.clear();
    }

    /// The ways to multiply that this adapter has, the faster first.
    pub fn multiplies(&self) -> &'static [Multiply] {
        &[Multiply::Wide, Multiply::Split][usize::from(!self.adapter.has_u64())..]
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
        let limits = self.context.device.limits();
        let (bytes, lanes, seconds) =
            if self.adapter.is_software() { (16 << 20, 1 << 15, 1.0) } else { (256 << 20, 1 << 19, 8.0) };
        // A staging buffer holds the states and the observations, so it is up to twice as large.
        let bytes =
            limits.max_storage_buffer_binding_size.min(limits.max_buffer_size / 2).min(bytes) as usize;
        let words = spec.state_words().max(spec.observable.words());
        let most = ((bytes / (4 * words)).min(lanes) >> self.backoff).max(1);
        let least = if self.adapter.is_software() { most.min(1 << 12) } else { most };
        BatchLimits { least, most, seconds }
    }

    fn advance(&mut self, segment: &Segment, sink: &mut Sink) -> Result<Vec<u32>> {
        let backoff = self.faults.unforgiven(Instant::now()).min(MAX_BACKOFF);
        if std::mem::replace(&mut self.backoff, backoff) != backoff {
            self.programs.clear();
        }
        let mut program = self.take_program(segment.spec)?;
        if program.is_worth_timing() {
            program = self.fastest_program(program, segment)?;
        }
        let clock = Instant::now();
        let states = GpuBatch::begin(self, &mut program, segment).and_then(|batch| batch.run(sink));
        program.untimed = program.untimed.map(|untimed| untimed + clock.elapsed());
        self.keep_program(program);
        states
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
            backoff: self.faults.unforgiven(Instant::now()).min(MAX_BACKOFF),
            #[cfg(test)]
            sabotage: std::mem::take(&mut self.sabotage),
            ..Self::new(&adapter, self.host.clone())?
        };
        Ok(())
    }
}
