//! One segment on the GPU. While a dispatch runs, the host checks and bins the one before it.

use super::context::{Pass, Pending, fault};
use super::summary::Summary;
use super::{Gpu, Program};
use crate::chain::layout::BODY;
use crate::chain::{Observable, Segment, Starts};
use crate::engine::{Observations, Sink, cpu};
use crate::error::Result;
use rayon::prelude::*;
use std::ops::Range;
use std::time::Instant;

/// The most words of observations that one dispatch writes, if the host reads them and if it does not.
const OUTPUT_WORDS: [usize; 2] = [8 << 20, 24 << 20];
/// The iterations of the shader's last loop, which it adds to its receipt.
const LAST_LOOP: u32 = 3;

/// `Dispatch` in `shaders/engine/dispatch.wgsl`.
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

impl Dispatch {
    /// What every chain must sign.
    fn receipt(&self) -> u32 {
        self.nonce.wrapping_add(self.end - self.begin + LAST_LOOP)
    }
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
    /// The chains that the CPU replays: the last, and one that varies from segment to segment.
    witnesses: [usize; 2],
    summary: Summary,
    states: wgpu::Buffer,
    output: wgpu::Buffer,
    summarised: wgpu::Buffer,
    times: wgpu::Buffer,
    staging: [wgpu::Buffer; 2],
}

impl<'a> GpuBatch<'a> {
    /// Puts the segment's chains on the device.
    pub fn begin(gpu: &'a mut Gpu, program: &'a mut Program, segment: &'a Segment) -> Result<Self> {
        let context = &gpu.context;
        let spec = segment.spec;
        let lanes = segment.chains.count;
        let witnesses = [lanes - 1, (gpu.nonce >> 8) as usize % lanes];
        let summary = Summary::new(segment, witnesses);
        let host_observes = matches!(spec.observable, Observable::Statistics { .. });
        let row = lanes * spec.observable.words();
        let fitting = OUTPUT_WORDS[usize::from(summary.is_binned())] / row;
        let most_observations =
            if host_observes { 1 } else { fitting.clamp(1, program.sizer.most_observations) };
        let observations = if host_observes { 0 } else { most_observations.min(segment.times.len()) };
        let state_words = lanes * spec.state_words();
        let staging_words = summary.words(observations)
            + if summary.is_binned() { 0 } else { row * observations }
            + if host_observes || segment.keep_states { state_words } else { 0 };
        let batch = Self {
            states: context.storage(state_words),
            output: context.storage(lanes + row * observations),
            summarised: context.storage(summary.words(observations)),
            times: context.upload(segment.times),
            staging: [(); 2].map(|()| context.staging(staging_words)),
            gpu,
            program,
            segment,
            host_observes,
            most_observations,
            witnesses,
            summary,
        };
        batch.upload_states().map(|()| batch)
    }

    fn upload_states(&self) -> Result<()> {
        let Self { gpu, segment, states, .. } = self;
        let Segment { spec, chains, .. } = segment;
        match (segment.states, &spec.starts) {
            (Some(given), _) => gpu.context.write(states, given),
            (None, Starts::Listed(starts)) if starts.len() <= chains.count => {
                let starts: Vec<_> =
                    (0..starts.len() as u32).flat_map(|id| spec.start(segment.seed, id)).collect();
                let request = [chains.first, chains.stride, chains.count as u32, spec.state_words() as u32];
                let pass = Pass {
                    pipeline: &gpu.spread,
                    buffers: &[&gpu.context.uniform(request), &gpu.context.upload(&starts), states],
                    workgroups: [(chains.count * spec.state_words()).div_ceil(64).min(u16::MAX.into()), 1],
                };
                let pending = gpu.context.submit(None, &[pass], &[(states, 0..1)], &self.staging[0])?;
                gpu.context.finish(pending, segment.meter, |_| Ok(()))?;
            }
            (None, _) => {
                let starts = || {
                    (0..chains.count)
                        .into_par_iter()
                        .flat_map_iter(|lane| segment.state(lane))
                        .collect::<Vec<_>>()
                };
                gpu.context.write(states, &gpu.host.install(starts));
            }
        }
        Ok(())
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
            let states = self.gpu.context.finish(pending, self.segment.meter, |words| {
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
        let observations = order.dispatch.observations as usize;
        let observed_words =
            if self.summary.is_binned() { 0 } else { lanes * observations * spec.observable.words() };
        let results = [
            (&self.summarised, 0..self.summary.words(observations)),
            (&self.output, lanes..lanes + observed_words),
            (&self.states, 0..if order.reads_states { lanes * spec.state_words() } else { 0 }),
        ];
        let dispatch = order.dispatch;
        let workgroups = self.program.variant.workgroups(lanes);
        #[cfg(test)]
        let (dispatch, workgroups, results) = tests::sabotage(self.gpu, dispatch, workgroups, results);
        let context = &self.gpu.context;
        let passes = [
            Pass {
                pipeline: &self.program.pipeline,
                buffers: &[
                    &context.uniform(dispatch),
                    &self.states,
                    &self.output,
                    &self.program.tables,
                    &self.times,
                ],
                workgroups,
            },
            Pass {
                pipeline: &self.gpu.summarise,
                buffers: &[
                    &context.uniform(self.summary.request(order.dispatch.receipt())),
                    &self.output,
                    &self.summarised,
                ],
                workgroups: self.summary.workgroups(observations),
            },
        ];
        self.staging.swap(0, 1);
        context.submit(Some(&self.summarised), &passes, &results, &self.staging[0])
    }

    fn replay(&self) -> [Replay; 2] {
        self.witnesses.map(|lane| {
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
        let (summary, words) = words.split_at(self.summary.words(order.dispatch.observations as usize));
        if !self.summary.have_all_signed(summary, order.dispatch.receipt()) {
            return Err(fault(format!("some of {lanes} chains did not finish a dispatch")));
        }
        let (mut observed, states) =
            words.split_at(words.len() - if order.reads_states { lanes * state_words } else { 0 });
        let mut counted = Vec::new();
        if self.host_observes && !order.times.is_empty() {
            counted.resize(lanes * observation_words, 0);
            counted.par_chunks_mut(observation_words).zip(states.par_chunks(state_words)).for_each(
                |(observation, state)| spec.dynamics.observe(&spec.observable, &state[BODY..], observation),
            );
            observed = &counted;
        }
        let (witnessed, grids): (Vec<_>, Vec<_>) = self.summary.rows(summary).unzip();
        if grids
            .iter()
            .any(|grid| grid.as_flattened().iter().map(|&count| count as usize).sum::<usize>() != lanes)
        {
            return Err(fault("its counts do not add up to its chains"));
        }

        let seen = |witness: usize| -> Vec<u32> {
            let of_chain =
                |row: &[u32], place: usize| row[place * observation_words..][..observation_words].to_vec();
            let in_summary = witnessed.iter().flat_map(|row| of_chain(row, witness));
            in_summary
                .chain(
                    observed
                        .chunks(lanes * observation_words)
                        .flat_map(|row| of_chain(row, self.witnesses[witness])),
                )
                .collect()
        };
        let keeps_states = order.is_last && self.segment.keep_states;
        for (witness, replay) in replays.iter().enumerate() {
            let expected =
                &replay.observed[order.times.start * observation_words..order.times.end * observation_words];
            if seen(witness) != expected
                || keeps_states && states[replay.lane * state_words..][..state_words] != replay.state
            {
                let chain = self.segment.chains.get(replay.lane);
                return Err(fault(format!("chain {chain} differs from its replay on the CPU")));
            }
        }
        let of_last_chain = seen(0);
        let words = if self.summary.is_binned() { &of_last_chain } else { observed };
        sink(&Observations {
            times: order.times.clone(),
            reached: order.dispatch.end,
            words,
            tile_words: words.len(),
            counts: self.summary.is_binned().then_some(grids),
        })?;
        Ok(if keeps_states { states.to_vec() } else { Vec::new() })
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Layout, Multiply, Sabotage, Shader, Variant};
    use super::*;
    use crate::chain::ChainSpec;
    use crate::engine::Trace;
    use crate::model::hypercube::Cube;
    use crate::model::{Kernel, Model, Target};
    use std::mem::offset_of;

    type Results<'a> = [(&'a wgpu::Buffer, Range<usize>); 3];

    /// Does to a real dispatch what a faulty driver would.
    pub(super) fn sabotage<'a>(
        gpu: &mut Gpu,
        mut dispatch: Dispatch,
        mut workgroups: [usize; 2],
        mut results: Results<'a>,
    ) -> (Dispatch, [usize; 2], Results<'a>) {
        match (!gpu.sabotage.is_empty()).then(|| gpu.sabotage.remove(0)).flatten() {
            Some(Sabotage::Loss) => gpu.context.device.destroy(),
            Some(Sabotage::Hang) => gpu.context.acts_hung = true,
            Some(Sabotage::OutOfMemory) => drop(gpu.context.storage(1 << 50)),
            Some(Sabotage::ZeroedReadback) => {
                results[0].0 = Box::leak(Box::new(gpu.context.storage(results[0].1.end)))
            }
            Some(Sabotage::SkippedWorkgroups) => workgroups[0] /= 2,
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

    #[test]
    fn the_variant_that_timing_picks_is_kept_and_gives_the_same_states() {
        let Some(mut gpu) = crate::testing::gpu() else { return };
        let spec = spec();
        let segment = Segment::whole(&spec, 1, 70, &[500]);
        let mut program = gpu.take_program(&spec).unwrap();
        program.untimed = Some(std::time::Duration::from_secs(60));
        gpu.keep_program(program);
        assert_eq!(Trace::of(&mut gpu, &segment).unwrap(), Trace::of(&mut gpu.host, &segment).unwrap());
        assert!(gpu.take_program(&spec).unwrap().untimed.is_none() && gpu.programs.is_empty());
    }

    /// Only a driver with a loop budget, such as Mesa 22's lavapipe, takes the first branch.
    #[test]
    fn a_dispatch_past_the_loop_budget_is_refused_or_right() {
        let Some(mut gpu) = crate::testing::gpu() else { return };
        let spec = spec();
        let mut program = gpu.take_program(&spec).unwrap();
        program.sizer = super::super::sizer::DispatchSizer::new(false, 0, 1, 0);
        let segment = Segment::whole(&spec, 1, 8, &[400_000]);
        let outcome = GpuBatch::begin(&mut gpu, &mut program, &segment).unwrap().run(&mut |_| Ok(()));
        match outcome {
            Err(error) => assert!(error.to_string().contains("did not finish"), "{error}"),
            Ok(states) => {
                assert_eq!(states, Trace::of(&mut gpu.host, &segment).unwrap().states)
            }
        }
    }
}
