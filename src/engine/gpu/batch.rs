//! One segment on the GPU. While a dispatch runs, the host checks and bins the one before it.

use super::context::{Pending, fault};
use super::{Gpu, Program};
use crate::chain::layout::BODY;
use crate::chain::{Observable, Segment};
use crate::engine::{Observations, Sink, cpu};
use crate::error::Result;
use rayon::prelude::*;
use std::ops::Range;
use std::time::Instant;

/// The most words of observations that one dispatch writes.
const OUTPUT_WORDS: usize = 8 << 20;
/// The iterations of the shader's last loop, which it adds to its receipt.
const LAST_LOOP: u32 = 3;

/// `Dispatch` in `shaders/driver.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Dispatch {
    key: [u32; 2],
    lanes: u32,
    nonce: u32,
    begin: u32,
    end: u32,
    first_time: u32,
    observations: u32,
}

/// A dispatch, and what the host expects of it.
struct Order {
    dispatch: Dispatch,
    /// The segment's times that it reaches.
    times: Range<usize>,
    reads_states: bool,
    is_last: bool,
}

/// What the CPU got for one chain of the segment.
struct Replay {
    lane: usize,
    observed: Vec<u32>,
    state: Vec<u32>,
}

pub struct GpuBatch<'a> {
    gpu: &'a mut Gpu,
    program: &'a mut Program,
    segment: &'a Segment<'a>,
    /// Statistics of graphs are doubles, so the host counts them from the states.
    host_observes: bool,
    most_observations: usize,
    states: wgpu::Buffer,
    output: wgpu::Buffer,
    times: wgpu::Buffer,
    staging: [wgpu::Buffer; 2],
}

impl<'a> GpuBatch<'a> {
    /// Puts the segment's chains on the device.
    pub fn begin(gpu: &'a mut Gpu, program: &'a mut Program, segment: &'a Segment) -> Result<Self> {
        let context = &gpu.context;
        let spec = segment.spec;
        let lanes = segment.chains.count;
        let host_observes = matches!(spec.observable, Observable::Statistics { .. });
        let row = lanes * spec.observable.words();
        let most_observations =
            if host_observes { 1 } else { (OUTPUT_WORDS / row).clamp(1, program.sizer.most_observations) };
        let output_words =
            lanes + if host_observes { 0 } else { row * most_observations.min(segment.times.len()) };
        let state_words = lanes * spec.state_words();
        let staging_words = output_words + if host_observes || segment.keep_states { state_words } else { 0 };
        let staging = [(); 2].map(|()| context.staging(staging_words));
        let states = context.storage(state_words);

        if let Some(given) = segment.states {
            context.write(&states, &gpu.host.install(|| transpose(given, lanes)));
        } else if !spec.has_one_start() {
            let starts =
                || (0..lanes).into_par_iter().flat_map_iter(|lane| segment.state(lane)).collect::<Vec<_>>();
            context.write(&states, &gpu.host.install(|| transpose(&starts(), lanes)));
        } else {
            context.write(&states, &segment.chains.iter().collect::<Vec<_>>());
            let start = context.upload(&segment.state(0));
            let workgroups = [lanes.div_ceil(64), spec.state_words().min(4096)];
            let pending =
                context.submit(&gpu.spread, &[&start, &states], workgroups, &[(&states, 1)], &staging[0])?;
            context.finish(pending, |_| Ok(()))?;
        }
        let output = context.storage(output_words);
        let times = context.upload(segment.times);
        Ok(Self { gpu, program, segment, host_observes, most_observations, states, output, times, staging })
    }

    /// Takes the chains to the end of the segment, and returns their states if they are wanted.
    pub fn run(mut self, sink: &mut Sink) -> Result<Vec<u32>> {
        let mut order = self.plan(self.segment.from, 0);
        let mut pending = self.submit(&order)?;
        let mut clock = Instant::now();
        let replays = self.replay();
        self.segment.meter.check()?;
        loop {
            let next = (!order.is_last).then(|| self.plan(order.dispatch.end, order.times.end));
            let next_pending = next.as_ref().map(|order| self.submit(order)).transpose()?;
            let mut elapsed = None;
            let states = self.gpu.context.finish(pending, |words| {
                elapsed = Some(std::mem::replace(&mut clock, Instant::now()).elapsed());
                self.gpu.host.install(|| self.receive(&order, words, &replays, sink))
            })?;
            let steps = order.dispatch.end - order.dispatch.begin;
            self.program.sizer.record(self.segment.chains.count, steps, elapsed.unwrap_or_default());
            match next.zip(next_pending) {
                Some(following) => (order, pending) = following,
                None => return Ok(states),
            }
        }
    }

    fn plan(&mut self, begin: u32, first_time: usize) -> Order {
        let segment = self.segment;
        let lanes = self.segment.chains.count;
        let ahead = &segment.times[first_time..];
        let last_time = ahead.get(self.most_observations - 1).copied().unwrap_or(segment.to);
        let end = begin.saturating_add(self.program.sizer.steps(lanes)).min(last_time);
        let times = first_time..first_time + ahead.partition_point(|&time| time <= end);
        self.gpu.nonce = self.gpu.nonce.wrapping_mul(0x2C92_77B5).wrapping_add(0xAC56_4B05);
        let dispatch = Dispatch {
            key: crate::rng::key(segment.seed),
            lanes: lanes as u32,
            nonce: self.gpu.nonce,
            begin,
            end,
            first_time: first_time as u32,
            observations: if self.host_observes { 0 } else { times.len() as u32 },
        };
        let is_last = end == segment.to;
        Order {
            dispatch,
            reads_states: (is_last && segment.keep_states) || (self.host_observes && !times.is_empty()),
            times,
            is_last,
        }
    }

    fn submit(&mut self, order: &Order) -> Result<Pending> {
        let lanes = self.segment.chains.count;
        let spec = self.segment.spec;
        let output_words = lanes * (1 + order.dispatch.observations as usize * spec.observable.words());
        let results = [(&self.output, output_words), (&self.states, lanes * spec.state_words())];
        let dispatch = order.dispatch;
        let workgroups = lanes.div_ceil(self.program.workgroup_size);
        #[cfg(test)]
        let (dispatch, workgroups, results) = tests::sabotage(self.gpu, dispatch, workgroups, results);
        self.staging.swap(0, 1);
        self.gpu.context.submit(
            &self.program.pipeline,
            &[
                &self.gpu.context.uniform(dispatch),
                &self.states,
                &self.output,
                &self.program.tables,
                &self.times,
            ],
            [workgroups, 1],
            &results[..1 + usize::from(order.reads_states)],
            &self.staging[0],
        )
    }

    /// Runs the last chain, and one that varies from segment to segment, on the CPU.
    fn replay(&self) -> [Replay; 2] {
        let lanes = self.segment.chains.count;
        [lanes - 1, (self.gpu.nonce >> 8) as usize % lanes].map(|lane| {
            let mut observed = vec![0; self.segment.times.len() * self.segment.spec.observable.words()];
            let state =
                cpu::advance_tile(self.gpu.host.simd(), &self.segment.subset(lane..lane + 1), &mut observed);
            Replay { lane, observed, state }
        })
    }

    /// Checks what a dispatch sent back, and passes its observations on.
    fn receive(&self, order: &Order, words: &[u32], replays: &[Replay], sink: &mut Sink) -> Result<Vec<u32>> {
        let spec = self.segment.spec;
        let lanes = self.segment.chains.count;
        let observation_words = spec.observable.words();
        let state_words = spec.state_words();
        let Dispatch { nonce, begin, end, observations, .. } = order.dispatch;
        let (receipts, words) = words.split_at(lanes);
        let expected = nonce.wrapping_add(end - begin + LAST_LOOP);
        let unfinished = receipts.iter().filter(|&&receipt| receipt != expected).count();
        if unfinished > 0 {
            return Err(fault(format!("{unfinished} of {lanes} chains did not finish a dispatch")));
        }

        let (mut observed, interleaved) = words.split_at(observations as usize * lanes * observation_words);
        let states = transpose(interleaved, state_words);
        let mut counted = Vec::new();
        if self.host_observes && !order.times.is_empty() {
            counted.resize(lanes * observation_words, 0);
            counted.par_chunks_mut(observation_words).zip(states.par_chunks(state_words)).for_each(
                |(observation, state)| spec.dynamics.observe(&spec.observable, &state[BODY..], observation),
            );
            observed = &counted;
        }

        let keeps_states = order.is_last && self.segment.keep_states;
        let agrees = |replay: &Replay| {
            let seen = observed
                .chunks(lanes * observation_words)
                .flat_map(|row| &row[replay.lane * observation_words..][..observation_words]);
            seen.eq(
                &replay.observed[order.times.start * observation_words..order.times.end * observation_words]
            ) && (!keeps_states || states[replay.lane * state_words..][..state_words] == replay.state)
        };
        if let Some(replay) = replays.iter().find(|replay| !agrees(replay)) {
            return Err(fault(format!(
                "chain {} differs from its replay on the CPU",
                self.segment.chains.get(replay.lane)
            )));
        }
        sink(&Observations {
            times: order.times.clone(),
            reached: end,
            words: observed,
            tile_words: observed.len(),
        })?;
        Ok(if keeps_states { states } else { Vec::new() })
    }
}

/// Transposes a matrix that has `rows` rows.
fn transpose(matrix: &[u32], rows: usize) -> Vec<u32> {
    // Sixteen columns are one cache line.
    const BAND: usize = 16;
    let columns = matrix.len() / rows;
    let mut transposed = vec![0; matrix.len()];
    transposed.par_chunks_mut(BAND * rows).enumerate().for_each(|(band, output)| {
        let width = output.len() / rows;
        for row in 0..rows {
            for (column, &word) in matrix[row * columns + band * BAND..][..width].iter().enumerate() {
                output[column * rows + row] = word;
            }
        }
    });
    transposed
}

#[cfg(test)]
mod tests {
    use super::super::{Layout, Multiply, Sabotage, Shader, Variant};
    use super::*;
    use crate::chain::ChainSpec;
    use crate::model::hypercube::Cube;
    use crate::model::{Kernel, Model, Target};
    use std::mem::offset_of;

    type Results<'a> = [(&'a wgpu::Buffer, usize); 2];

    /// Does to a real dispatch what a faulty driver would.
    pub(super) fn sabotage<'a>(
        gpu: &mut Gpu,
        mut dispatch: Dispatch,
        mut workgroups: usize,
        mut results: Results<'a>,
    ) -> (Dispatch, usize, Results<'a>) {
        match (!gpu.sabotage.is_empty()).then(|| gpu.sabotage.remove(0)).flatten() {
            Some(Sabotage::Loss) => gpu.context.device.destroy(),
            Some(Sabotage::OutOfMemory) => drop(gpu.context.storage(1 << 50)),
            Some(Sabotage::ZeroedReadback) => {
                results[0].0 = Box::leak(Box::new(gpu.context.storage(results[0].1)))
            }
            Some(Sabotage::SkippedWorkgroups) => workgroups /= 2,
            Some(Sabotage::ShortenedSteps) => (dispatch.end, dispatch.observations) = (dispatch.end - 1, 0),
            Some(Sabotage::WrongKey) => dispatch.key[0] ^= 1,
            None => {}
        }
        (dispatch, workgroups, results)
    }

    fn spec() -> ChainSpec {
        Cube::new(&Model::new(64, Target::theta(0.5), Kernel::Metropolis).unwrap(), 64).unwrap().single()
    }

    #[test]
    fn the_host_and_the_shader_lay_out_a_dispatch_alike() {
        let variant = Variant { multiply: Multiply::Split, layout: Layout::Storage, workgroup_size: 64 };
        let module = naga::front::wgsl::parse_str(&Shader::new(&spec(), variant).unwrap().source).unwrap();
        let (_, dispatch) =
            module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Dispatch")).unwrap();
        let naga::TypeInner::Struct { members, span } = &dispatch.inner else {
            panic!("Dispatch is a struct")
        };
        let in_shader: Vec<_> =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        macro_rules! offsets {
            ($($field:ident),+) => { [$((stringify!($field), offset_of!(Dispatch, $field))),+] };
        }
        assert_eq!(in_shader, offsets!(key, lanes, nonce, begin, end, first_time, observations));
        assert_eq!(*span as usize, size_of::<Dispatch>());
    }

    /// Only a driver with a loop budget, such as Mesa 22's lavapipe, takes the first branch.
    #[test]
    fn a_dispatch_past_the_loop_budget_is_refused_or_right() {
        let Some(mut gpu) = crate::testing::gpu() else { return };
        let spec = spec();
        let mut program = gpu.program_for(&spec).unwrap();
        program.sizer = super::super::DispatchSizer::new(false, 0, 1, 0);
        let segment = Segment::whole(&spec, 1, 8, &[400_000]);
        let outcome = GpuBatch::begin(&mut gpu, &mut program, &segment).unwrap().run(&mut |_| Ok(()));
        match outcome {
            Err(error) => assert!(error.to_string().contains("did not finish"), "{error}"),
            Ok(states) => {
                assert_eq!(states, crate::engine::Trace::of(&mut gpu.host, &segment).unwrap().states)
            }
        }
    }
}
