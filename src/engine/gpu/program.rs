//! A chain's compiled shader, and the choice among its variants.

use super::context::{READ, UNIFORM, WRITE, fault};
use super::flight::Flight;
use super::sizer::DispatchLimits;
use super::{Gpu, Layout, Shader, Variant};
use crate::chain::{ChainSpec, Segment};
use crate::engine::measure_seconds;
use crate::error::{Error, Result};
use crate::wgsl::Parameters;
use std::convert::Infallible;
use std::time::Duration;

/// Beyond this much workgroup memory for each workgroup, too few threads are resident to hide latency.
const OCCUPANCY_BYTES: usize = 20 << 10;
/// The entries of earlier tables that stay on the device.
const MOST_TABLE_ENTRIES: usize = 1 << 23;
/// Each variant is timed for this long,
const TIMING: Duration = Duration::from_millis(200);
/// once the program has run for this long, so that timing them all takes a small share of the job.
const WORTH_TIMING: Duration = Duration::from_secs(15);

/// A compiled shader, with its tables on the device.
#[derive(Debug)]
pub struct Program {
    pub variant: Variant,
    pub pipeline: wgpu::ComputePipeline,
    pub parameters: Parameters,
    pub tables: wgpu::Buffer,
    pub iterations_per_step: usize,
    /// As in [`ShaderSource`](crate::wgsl::ShaderSource).
    pub swept_words: Option<usize>,
    pub limits: DispatchLimits,
}

/// How far the choice among a shader's variants has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tuning {
    /// The likely fastest has run for this long.
    Untimed(Duration),
    Timed(Variant),
}

impl Gpu {
    /// Every variant that this adapter can run for a chain, the likely fastest first.
    pub fn variants(&self, spec: &ChainSpec) -> Vec<Variant> {
        let Some(source) = spec.shader() else { return Vec::new() };
        let limits = self.context.device.limits();
        let most_threads =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x) as usize;
        let most_bytes = limits.max_compute_workgroup_storage_size as usize;
        let mut variants = Vec::new();
        for &multiply in self.multiplies() {
            for layout in Layout::ALL {
                variants.extend([64, 32, 128, 256].map(|workgroup_size| Variant {
                    multiply,
                    layout,
                    workgroup_size,
                }));
            }
        }
        let bytes = |variant: &Variant| variant.workgroup_bytes(spec, &source);
        variants.retain(|variant| {
            // Barriers ask the most of a shader compiler, so a device that has failed goes without them.
            let is_trusted = variant.layout != Layout::Shared || self.backoff == 0;
            let fits = bytes(variant).is_some_and(|bytes| bytes <= most_bytes);
            is_trusted && fits && variant.workgroup_size <= most_threads
        });
        variants.sort_by_key(|variant| {
            variant.layout == Layout::Workgroup && bytes(variant) > Some(OCCUPANCY_BYTES)
        });
        variants
    }

    /// A compiled shader. Those that were used of late are kept.
    pub(super) fn pipeline(
        &mut self,
        source: String,
        bindings: &[wgpu::BufferBindingType],
    ) -> Result<wgpu::ComputePipeline> {
        self.pipelines
            .get_or_make(source, |source| self.context.pipeline(source, bindings, self.checked))
            .cloned()
    }

    /// Tables on the device. The ensembles of a round have equal ones.
    pub(super) fn tables(&mut self, entries: Vec<u64>) -> wgpu::Buffer {
        let upload = |entries: &Vec<u64>| Ok::<_, Infallible>(self.context.upload(entries));
        let Ok(buffer) = self.tables.get_or_make(entries, upload).cloned();
        self.tables.shrink_to(MOST_TABLE_ENTRIES, Vec::len);
        buffer
    }

    /// The likely fastest variant of a chain's shader, and the tuning that all chains with that source share.
    pub(super) fn tuning(&mut self, spec: &ChainSpec) -> Result<(Variant, &mut Tuning)> {
        let variant = self.variants(spec).first().copied().ok_or_else(lacks_shader)?;
        let source = Shader::new(spec, variant).ok_or_else(lacks_shader)?.source;
        Ok((variant, self.tunings.get_or_make(source, |_| Ok::<_, Error>(Tuning::Untimed(Duration::ZERO)))?))
    }

    /// The program for a segment. If its shader has run for long, the variants are timed first.
    pub(super) fn program(&mut self, segment: &Segment) -> Result<Program> {
        let variant = match (self.variant, self.tuning(segment.spec)?) {
            (Some(variant), _) | (_, (_, &mut Tuning::Timed(variant))) => variant,
            (_, (likely, &mut Tuning::Untimed(spent))) if spent < WORTH_TIMING => likely,
            _ => {
                let fastest = self.fastest_variant(segment)?;
                *self.tuning(segment.spec)?.1 = Tuning::Timed(fastest);
                fastest
            }
        };
        self.compile(segment.spec, variant)
    }

    /// How much longer a chain's shader should run before its variants are timed.
    pub(super) fn time_until_tuning(&mut self, spec: &ChainSpec) -> Result<Duration> {
        Ok(match (self.variant, self.tuning(spec)?.1) {
            (None, Tuning::Untimed(spent)) => WORTH_TIMING.saturating_sub(*spent),
            _ => Duration::MAX,
        })
    }

    /// Notes that a chain's shader has run for some time. A software adapter is never worth tuning.
    pub(super) fn record_use(&mut self, spec: &ChainSpec, elapsed: Duration) -> Result<()> {
        if !self.adapter.is_software()
            && let (_, Tuning::Untimed(spent)) = self.tuning(spec)?
        {
            *spent += elapsed;
        }
        Ok(())
    }

    fn compile(&mut self, spec: &ChainSpec, variant: Variant) -> Result<Program> {
        let Shader { source, parameters, tables, iterations_per_step, steady_steps, swept_words } =
            Shader::new(spec, variant).ok_or_else(lacks_shader)?;
        let recount = match variant.layout {
            Layout::Workgroup => spec.state_words(),
            Layout::Shared => spec.state_words().div_ceil(variant.workgroup_size),
            Layout::Storage | Layout::Words => 0,
        };
        let per_observation = 8 + recount + 8 * iterations_per_step;
        let limits = DispatchLimits::new(
            self.adapter.is_software(),
            iterations_per_step,
            per_observation,
            self.backoff,
        );
        let limits = if self.backoff > 0 {
            limits.below(self.longest_before_fault, iterations_per_step)
        } else {
            limits
        };
        Ok(Program {
            variant,
            pipeline: self.pipeline(
                source,
                &[UNIFORM, WRITE, WRITE, READ, if swept_words.is_some() { WRITE } else { READ }],
            )?,
            parameters,
            tables: self.tables(tables),
            iterations_per_step,
            swept_words,
            limits: DispatchLimits { steps: limits.steps.min(steady_steps), ..limits },
        })
    }

    /// Times the variants on a segment's own chains. The other multiply is tried only with the best layout.
    fn fastest_variant(&mut self, segment: &Segment) -> Result<Variant> {
        let variants = self.variants(segment.spec);
        let (mut best, mut least_seconds) = (variants[0], f64::INFINITY);
        for &variant in &variants {
            let has_best_layout = Variant { multiply: best.multiply, ..variant } == best;
            if variant.multiply == variants[0].multiply || has_best_layout {
                let program = self.compile(segment.spec, variant)?;
                let seconds =
                    measure_seconds(&[Segment { times: &[], ..*segment }], TIMING, |segments, sink| {
                        Flight::begin(self, vec![program], segments)?.run(Duration::MAX, sink)
                    })?;
                if seconds < least_seconds {
                    (best, least_seconds) = (variant, seconds);
                }
            }
        }
        Ok(best)
    }
}

fn lacks_shader() -> Error {
    fault("this model has no shader")
}
