//! The GPU engine: one thread a chain, in a compute shader on Vulkan, Metal or DX12.
//!
//! Drivers can drop work without a word, so nothing that comes back is taken on trust. After each
//! dispatch every chain writes a receipt, which counts the steps that it really took, and the CPU replays a few chains of every segment.

mod adapters;
mod batch;
mod context;
mod probe;
mod shader;
mod sizer;

pub use adapters::Adapter;
pub use probe::Probe;
pub use shader::{Layout, Multiply, SPREAD_SOURCE, Shader, Variant};

use super::{BatchLimits, Cpu, Device, Engine, Sink};
use crate::chain::{ChainSpec, Segment};
use crate::error::Result;
use batch::GpuBatch;
use context::{Context, READ, UNIFORM, WRITE};
use sizer::DispatchSizer;

/// Beyond this much workgroup memory for each workgroup, too few threads are resident to hide latency.
const OCCUPANCY_BYTES: usize = 20 << 10;
/// Each fault halves the sizes of batches and dispatches, this many times at most.
const MAX_BACKOFF: u32 = 6;

/// The engine for one adapter.
#[derive(Debug)]
pub struct Gpu {
    adapter: Adapter,
    context: Context,
    spread: wgpu::ComputePipeline,
    /// Bins observations and replays chains.
    host: Cpu,
    variant: Option<Variant>,
    checked: bool,
    program: Option<Program>,
    nonce: u32,
    backoff: u32,
    #[cfg(test)]
    pub(crate) sabotage: Vec<Option<Sabotage>>,
}

/// A fault for a test to cause, one list entry a dispatch.
#[cfg(test)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sabotage {
    Loss,
    OutOfMemory,
    ZeroedReadback,
    SkippedWorkgroups,
    ShortenedSteps,
    WrongKey,
}

/// A compiled shader, with its tables on the device.
#[derive(Debug)]
struct Program {
    shader: Shader,
    workgroup_size: usize,
    pipeline: wgpu::ComputePipeline,
    tables: wgpu::Buffer,
    first_sizer: DispatchSizer,
    sizer: DispatchSizer,
}

impl Gpu {
    /// Opens a device. `host` lends the threads that bin its observations.
    pub fn new(adapter: &Adapter, host: Cpu) -> Result<Self> {
        let context = Context::open(adapter)?;
        Ok(Self {
            spread: context.pipeline(SPREAD_SOURCE, &[READ, WRITE], true)?,
            adapter: adapter.clone(),
            context,
            host,
            variant: None,
            checked: false,
            program: None,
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
        self.program = None;
    }

    /// The ways to multiply that this adapter has, the faster first.
    pub fn multiplies(&self) -> &'static [Multiply] {
        &[Multiply::Wide, Multiply::Split][usize::from(!self.adapter.has_u64())..]
    }

    /// Every variant that this adapter can run for a chain. The first is the engine's own choice.
    pub fn variants(&self, spec: &ChainSpec) -> Vec<Variant> {
        let most_threads = self.context.device.limits().max_compute_invocations_per_workgroup as usize;
        let mut variants = Vec::new();
        for &multiply in self.multiplies() {
            for layout in [Layout::Workgroup, Layout::Storage] {
                variants.extend([64, 32, 128, 256].map(|workgroup_size| Variant {
                    multiply,
                    layout,
                    workgroup_size,
                }));
            }
        }
        variants.retain(|variant| {
            variant.workgroup_size <= most_threads
                && variant.workgroup_bytes(spec) <= self.adapter.workgroup_bytes()
        });
        variants.sort_by_key(|variant| variant.workgroup_bytes(spec) > OCCUPANCY_BYTES);
        variants
    }

    /// Compiles bare Philox.
    pub fn philox_probe(&self, multiply: Multiply) -> Result<Probe<'_>> {
        Probe::new(&self.context, multiply, self.checked)
    }

    fn program_for(&mut self, spec: &ChainSpec) -> Result<Program> {
        let variant = self.variant.unwrap_or_else(|| self.variants(spec)[0]);
        let shader = Shader::new(spec, variant).ok_or_else(|| context::fault("this model has no shader"))?;
        if let Some(program) = self.program.take().filter(|program| program.shader == shader) {
            return Ok(program);
        }
        let recount = variant.workgroup_bytes(spec) / (4 * variant.workgroup_size);
        let per_observation = 8 + recount + 8 * shader.iterations_per_step;
        let sizer = DispatchSizer::new(
            self.adapter.is_software(),
            shader.iterations_per_step,
            per_observation,
            self.backoff,
        );
        Ok(Program {
            workgroup_size: variant.workgroup_size,
            pipeline: self.context.pipeline(
                &shader.source,
                &[UNIFORM, WRITE, WRITE, READ, READ],
                self.checked,
            )?,
            tables: self.context.upload(&shader.tables),
            first_sizer: sizer,
            sizer,
            shader,
        })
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
            if self.adapter.is_software() { (16 << 20, 1 << 12, 1.0) } else { (256 << 20, 1 << 19, 8.0) };
        // A staging buffer holds the states and a receipt for each, so it is up to twice as large.
        let bytes =
            limits.max_storage_buffer_binding_size.min(limits.max_buffer_size / 2).min(bytes) as usize;
        let words = spec.state_words().max(spec.observable.words());
        let most = ((bytes / (4 * words)).min(lanes) >> self.backoff).max(1);
        BatchLimits { least: most, most, seconds }
    }

    fn advance(&mut self, segment: &Segment, sink: &mut Sink) -> Result<Vec<u32>> {
        let mut program = self.program_for(segment.spec)?;
        // The cost of such a step depends on the state, and new chains are not like the last ones.
        if segment.spec.overrides.worst_step_cost() > 1 {
            program.sizer = program.first_sizer;
        }
        let states = GpuBatch::begin(self, &mut program, segment)?.run(sink)?;
        self.program = Some(program);
        Ok(states)
    }

    fn recover(&mut self) -> Result<()> {
        // After a reset the old adapter may be dead too, so look it up afresh.
        let is_same = |other: &Adapter| {
            (other.name(), other.pci_address(), other.driver())
                == (self.adapter.name(), self.adapter.pci_address(), self.adapter.driver())
        };
        let adapter =
            Adapter::all().into_iter().find(is_same).ok_or_else(|| context::fault("the adapter is gone"))?;
        *self = Self {
            variant: self.variant,
            checked: self.checked,
            backoff: (self.backoff + 1).min(MAX_BACKOFF),
            #[cfg(test)]
            sabotage: std::mem::take(&mut self.sabotage),
            ..Self::new(&adapter, self.host.clone())?
        };
        Ok(())
    }
}
