//! A chain's compiled shader, and the choice among its variants.

use super::batch::GpuBatch;
use super::context::{READ, UNIFORM, WRITE, fault};
use super::sizer::DispatchSizer;
use super::{Gpu, Layout, Shader, Variant};
use crate::chain::{ChainSpec, Segment};
use crate::engine::measure_speed;
use crate::error::Result;
use std::time::Duration;

/// Beyond this much workgroup memory for each workgroup, too few threads are resident to hide latency.
const OCCUPANCY_BYTES: usize = 20 << 10;
/// The most programs that stay compiled.
const MOST_PROGRAMS: usize = 16;
/// Each variant is timed for this long,
const TIMING: Duration = Duration::from_millis(200);
/// once the program has run for this long, so that timing them all takes a small share of the job.
const WORTH_TIMING: Duration = Duration::from_secs(15);

/// A compiled shader, with its tables on the device.
#[derive(Debug)]
pub struct Program {
    /// The source of the variant that was chosen without timing. Chains with equal ones share the program.
    key: String,
    pub variant: Variant,
    pub pipeline: wgpu::ComputePipeline,
    pub tables: wgpu::Buffer,
    table_entries: Vec<u64>,
    first_sizer: DispatchSizer,
    pub sizer: DispatchSizer,
    /// How long it has run, until its variants have been timed.
    pub untimed: Option<Duration>,
}

impl Program {
    pub fn is_worth_timing(&self) -> bool {
        self.untimed.is_some_and(|untimed| untimed >= WORTH_TIMING)
    }
}

impl Gpu {
    /// Every variant that this adapter can run for a chain, the likely fastest first.
    pub fn variants(&self, spec: &ChainSpec) -> Vec<Variant> {
        let Some(source) = spec.shader() else { return Vec::new() };
        let most_threads = self.context.device.limits().max_compute_invocations_per_workgroup as usize;
        let mut variants = Vec::new();
        for &multiply in self.multiplies() {
            for layout in [Layout::Workgroup, Layout::Shared, Layout::Storage] {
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
            let fits = bytes(variant).is_some_and(|bytes| bytes <= self.adapter.workgroup_bytes());
            is_trusted && fits && variant.workgroup_size <= most_threads
        });
        variants.sort_by_key(|variant| {
            variant.layout == Layout::Workgroup && bytes(variant) > Some(OCCUPANCY_BYTES)
        });
        variants
    }

    /// The program for a chain. New coefficients change only its tables.
    pub(super) fn take_program(&mut self, spec: &ChainSpec) -> Result<Program> {
        let variant = self.variant.or_else(|| self.variants(spec).first().copied());
        let (variant, shader) = variant
            .and_then(|variant| Some((variant, Shader::new(spec, variant)?)))
            .ok_or_else(|| fault("this model has no shader"))?;
        let Some(place) = self.programs.iter().position(|program| program.key == shader.source) else {
            return self.compile(spec, variant, shader);
        };
        let mut program = self.programs.remove(place);
        if program.table_entries != shader.tables {
            program.tables = self.context.upload(&shader.tables);
            program.table_entries = shader.tables;
        }
        // The cost of such a step depends on the state, and new chains are not like the last ones.
        if spec.overrides.worst_step_cost() > 1 {
            program.sizer = program.first_sizer;
        }
        Ok(program)
    }

    pub(super) fn keep_program(&mut self, program: Program) {
        self.programs.insert(0, program);
        self.programs.truncate(MOST_PROGRAMS);
    }

    fn compile(&self, spec: &ChainSpec, variant: Variant, shader: Shader) -> Result<Program> {
        let recount = match variant.layout {
            Layout::Workgroup => spec.state_words(),
            Layout::Shared => spec.state_words().div_ceil(variant.workgroup_size),
            Layout::Storage => 0,
        };
        let per_observation = 8 + recount + 8 * shader.iterations_per_step;
        let sizer = DispatchSizer::new(
            self.adapter.is_software(),
            shader.iterations_per_step,
            per_observation,
            self.backoff,
        )
        .limited_to(shader.steady_steps);
        Ok(Program {
            variant,
            pipeline: self.context.pipeline(
                &shader.source,
                &[UNIFORM, WRITE, WRITE, READ, READ],
                self.checked,
            )?,
            tables: self.context.upload(&shader.tables),
            table_entries: shader.tables,
            key: shader.source,
            first_sizer: sizer,
            sizer,
            untimed: (self.variant.is_none() && !self.adapter.is_software()).then_some(Duration::ZERO),
        })
    }

    /// Times the variants on a segment's own chains, and returns the fastest. The other multiply is
    /// tried only with the best layout.
    pub(super) fn fastest_program(&mut self, program: Program, segment: &Segment) -> Result<Program> {
        let key = program.key.clone();
        let variants = self.variants(segment.spec);
        let (mut best, mut best_speed) = self.timed(program, segment)?;
        for &variant in &variants[1..] {
            let has_best_layout = Variant { multiply: best.variant.multiply, ..variant } == best.variant;
            let is_rival = variant.multiply == variants[0].multiply || has_best_layout;
            if let Some(shader) = Shader::new(segment.spec, variant).filter(|_| is_rival) {
                let (rival, speed) = self.timed(self.compile(segment.spec, variant, shader)?, segment)?;
                if speed > best_speed {
                    (best, best_speed) = (rival, speed);
                }
            }
        }
        Ok(Program { key, untimed: None, ..best })
    }

    /// A program with its steps a second.
    fn timed(&mut self, mut program: Program, segment: &Segment) -> Result<(Program, f64)> {
        let segment = Segment { times: &[], ..*segment };
        let speed = measure_speed(&segment, TIMING, |segment, sink| {
            GpuBatch::begin(self, &mut program, segment)?.run(sink)
        })?;
        Ok((program, speed))
    }
}
