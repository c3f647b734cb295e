//! One segment on the GPU: its buffers, its part of each submission, and the checks on what comes back.

use super::Gpu;
use super::context::{Context, Pass, Submission, fault};
use super::passes::Rows;
use super::program::Program;
use super::statistics::Counter;
use super::summary::Summary;
use super::sums::Adder;
use crate::chain::{Observable, Segment, Starts};
use crate::engine::{Observations, Reached, cpu};
use crate::error::{Error, Result};
use crate::simd::Simd;
use crate::threads;
use crate::wgsl::Parameters;
use crate::words::Words;
use std::ops::Range;
use std::sync::Arc;

/// The most words of observations that one submission writes, if the host reads them and if it does not.
const OUTPUT_WORDS: [usize; 2] = [8 << 20, 24 << 20];
/// The iterations of the shader's last loop, which it adds to its receipt.
pub const LAST_LOOP: u32 = 3;
/// A card sweeps about a hundred lattices while a core sweeps one. Fewer than this would wait for their replay, so
/// only their first dispatch has one.
const FEWEST_REPLAYED_THROUGHOUT: usize = 256;

/// `Dispatch` in `shaders/engine/dispatch.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Dispatch {
    pub parameters: Parameters,
    pub key: [u32; 2],
    pub lanes: u32,
    pub nonce: u32,
    pub begin: u32,
    pub end: u32,
    pub first_time: u32,
    pub observations: u32,
}

impl Dispatch {
    /// What every chain must sign.
    fn receipt(&self) -> u32 {
        self.nonce.wrapping_add(self.end - self.begin + LAST_LOOP)
    }
}

/// A dispatch, and what the host expects of it.
pub struct Order {
    dispatch: Dispatch,
    /// The segment's times that it reaches.
    times: Range<usize>,
    /// Whether the device tries to count its statistics.
    is_counted: bool,
    /// Whether the CPU replays it,
    is_replayed: bool,
    /// and the words of the replayed chains' states that end its results, if no later replay will check those.
    shown_words: usize,
    /// Its words among the results of its submission.
    pub results: Range<usize>,
}

/// States that the host has read, and that are still on the device. A segment that goes on from them uploads nothing.
#[derive(Debug)]
pub struct Resident {
    /// While this is held, no other states can have its address.
    states: Arc<Words>,
    buffer: wgpu::Buffer,
}

/// A chain that the CPU takes through every dispatch too.
struct Replayed {
    lane: usize,
    state: Vec<u32>,
    /// Its observations in the latest dispatch.
    observed: Vec<u32>,
}

pub struct GpuBatch<'a> {
    pub program: Program,
    pub segment: &'a Segment<'a>,
    /// The time that has been ordered, and the number of observations up to it.
    now: u32,
    observed: usize,
    most_observations: usize,
    /// Statistics and sites are read from the states after a dispatch: by the counter or the adder if it can, or else by the host.
    has_statistics: bool,
    counter: Option<Counter>,
    adder: Option<Adder>,
    /// The last chain, and one that varies from segment to segment.
    replayed: [Replayed; 2],
    is_replayed_throughout: bool,
    summary: Summary,
    rows: Option<Rows>,
    states: wgpu::Buffer,
    output: wgpu::Buffer,
    summarised: wgpu::Buffer,
    times: wgpu::Buffer,
}

impl<'a> GpuBatch<'a> {
    /// Puts the segment's chains on the device, as one of `together` batches.
    pub fn begin(gpu: &mut Gpu, program: Program, segment: &'a Segment, together: usize) -> Result<Self> {
        let spec = segment.spec;
        let lanes = segment.chains.count;
        let replayed = [lanes - 1, (gpu.next_nonce() >> 8) as usize % lanes];
        let is_replayed_throughout = program.swept_words.is_none() || lanes >= FEWEST_REPLAYED_THROUGHOUT;
        // Counts come with the observations of a replayed chain.
        let reduced = &Segment { takes_counts: segment.takes_counts && is_replayed_throughout, ..*segment };
        let summary = Summary::new(reduced, replayed);
        let has_statistics = matches!(spec.observable, Observable::Statistics { .. } | Observable::Sites(_));
        let row = lanes * spec.observable.words();
        let fitting = OUTPUT_WORDS[usize::from(summary.is_binned())] / together / row;
        let most_observations =
            if has_statistics { 1 } else { fitting.clamp(1, program.limits.observations) };
        let observations = if has_statistics { 0 } else { most_observations.min(segment.times.len()) };
        Ok(Self {
            states: upload_states(gpu, segment)?,
            output: gpu.context.storage(lanes + row * observations),
            summarised: gpu.context.storage(summary.words(observations)),
            times: gpu.context.upload(segment.times),
            counter: if segment.times.is_empty() { None } else { Counter::new(gpu, segment)? },
            adder: if segment.times.is_empty() { None } else { Adder::new(gpu, reduced)? },
            replayed: replayed.map(|lane| Replayed {
                lane,
                state: segment.state(lane),
                observed: Vec::new(),
            }),
            rows: program.swept_words.map(|words| Rows::new(&gpu.context, segment, words)),
            is_replayed_throughout,
            now: segment.from,
            observed: 0,
            program,
            segment,
            most_observations,
            has_statistics,
            summary,
        })
    }

    /// The latest time that its next dispatch may reach.
    pub fn horizon(&self) -> u32 {
        let last_time = self.segment.times.get(self.observed + self.most_observations - 1);
        self.now.saturating_add(self.program.limits.steps).min(*last_time.unwrap_or(&self.segment.to))
    }

    /// Adds a dispatch up to time `end` to some work.
    pub fn order(&mut self, gpu: &mut Gpu, end: u32, work: &mut Submission) -> Order {
        let lanes = self.segment.chains.count;
        let times = self.observed..self.segment.times.partition_point(|&time| time <= end);
        let observations = if self.has_statistics { 0 } else { times.len() };
        let dispatch = Dispatch {
            parameters: self.program.parameters,
            key: crate::rng::key(self.segment.seed),
            lanes: lanes as u32,
            nonce: gpu.next_nonce(),
            begin: self.now,
            end,
            first_time: times.start as u32,
            observations: observations as u32,
        };
        let iterations = u64::from(end - self.now) * self.program.iterations_per_step as u64;
        gpu.longest_dispatch = gpu.longest_dispatch.max(iterations);
        (self.now, self.observed) = (end, times.end);

        let (sent, workgroups, summarised) =
            (dispatch, self.program.variant.workgroups(lanes), self.summarised.clone());
        #[cfg(test)]
        let (sent, workgroups, summarised) = super::tests::sabotage(gpu, sent, workgroups, summarised);
        let Gpu { context, summarise, .. } = gpu;
        let [stepping, reducing] = &mut work.stages;
        stepping.push(match &mut self.rows {
            Some(rows) => {
                rows.passes(context, &self.program, self.segment, sent, [&self.states, &self.output])
            }
            None => {
                let buffers =
                    [&context.uniform(sent), &self.states, &self.output, &self.program.tables, &self.times];
                Pass::new(&self.program.pipeline, &buffers, workgroups)
            }
        });
        let buffers =
            [&context.request(self.summary.request(dispatch.receipt())), &self.output, &self.summarised];
        reducing.push(Pass::new(summarise, &buffers, self.summary.workgroups(observations)));
        work.cleared.push(self.summarised.clone());

        let first_word = work.words();
        work.results.push((summarised, 0..self.summary.words(observations)));
        let counter =
            self.counter.as_ref().filter(|counter| !times.is_empty() && counter.is_worth_trying(times.start));
        if let Some(counter) = counter {
            work.cleared.push(counter.counted.clone());
            work.stages[1].push(counter.pass(&self.states));
            work.results.push((counter.counted.clone(), counter.words()));
        } else if let Some(adder) = self.adder.as_ref().filter(|_| !times.is_empty()) {
            adder.order(&self.states, self.replayed.each_ref().map(|chain| chain.lane), work);
        } else if !self.summary.is_binned() {
            let words = lanes * observations * self.segment.spec.observable.words();
            work.results.push((self.output.clone(), lanes..lanes + words));
        }
        let is_replayed = self.is_replayed_throughout || dispatch.begin == self.segment.from;
        let state_words =
            if is_replayed && !self.is_replayed_throughout { self.segment.spec.state_words() } else { 0 };
        let shown = |chain: &Replayed| {
            (self.states.clone(), chain.lane * state_words..(chain.lane + 1) * state_words)
        };
        work.results.extend(self.replayed.iter().map(shown));
        let (is_counted, shown_words) = (counter.is_some(), 2 * state_words);
        Order { dispatch, times, is_counted, is_replayed, shown_words, results: first_word..work.words() }
    }

    /// Takes the replayed chains through a dispatch, on the calling thread.
    pub fn replay(&mut self, simd: Simd, order: &Order) {
        if !order.is_replayed {
            return;
        }
        let times = &self.segment.times[order.times.clone()];
        for Replayed { lane, state, observed } in &mut self.replayed {
            let Dispatch { begin: from, end: to, .. } = order.dispatch;
            let chains = self.segment.chains.subset(*lane..*lane + 1);
            // It is not stopped halfway, since a flight that is told to stop still checks its last dispatch.
            let unwatched = Segment::whole(self.segment.spec, self.segment.seed, 1, times);
            let segment = Segment { chains, states: Some(state), from, to, ..unwatched };
            observed.resize(times.len() * segment.spec.observable.words(), 0);
            *state = cpu::advance_tile(simd, &segment, observed);
        }
    }

    pub fn has_statistics_in(&self, order: &Order) -> bool {
        self.has_statistics && !order.times.is_empty()
    }

    /// A dispatch's summary; and every chain's own observations, or the adder's results, if the device has sent those.
    fn split<'w>(&self, order: &Order, words: &'w [u32]) -> (&'w [u32], Option<&'w [u32]>) {
        let words = &words[..words.len() - order.shown_words];
        let (summary, rest) = words.split_at(self.summary.words(order.dispatch.observations as usize));
        if self.has_statistics_in(order) && self.adder.is_none() {
            let counter = self.counter.as_ref().filter(|_| order.is_counted);
            (summary, counter.and_then(|counter| counter.observations(order.times.start, rest)))
        } else {
            (summary, Some(rest))
        }
    }

    /// Reads the states after a dispatch, if the host must count their statistics or go on from them.
    pub fn read_states(
        &self,
        context: &Context,
        order: &Order,
        words: &[u32],
        is_last: bool,
    ) -> Result<Vec<u32>> {
        let is_kept = is_last && (self.segment.keep_states || self.now < self.segment.to);
        if !is_kept && self.split(order, words).1.is_some() {
            return Ok(Vec::new());
        }
        let words = self.segment.chains.count * self.segment.spec.state_words();
        context.run(&Submission::of(Vec::new(), &self.states, 0..words), self.segment.meter)
    }

    /// Checks what a dispatch sent back, and the states if those were read. Then it passes the observations on.
    pub fn receive(
        &self,
        order: &Order,
        words: &[u32],
        states: &[u32],
        sink: impl FnOnce(&Observations) -> Result<()>,
    ) -> Result<()> {
        let lanes = self.segment.chains.count;
        let (summary, observed) = self.split(order, words);
        if !self.summary.have_all_signed(summary, order.dispatch.receipt()) {
            return Err(fault(format!("some of {lanes} chains did not finish a dispatch")));
        }
        self.check_states(&words[words.len() - order.shown_words..])?;
        if let Some((adder, results)) = self.adder.as_ref().zip(observed).filter(|_| !order.times.is_empty())
        {
            let (sums, shown) = adder.read(results)?;
            self.check_states(shown)?;
            return sink(&self.observations(order, &self.replayed[0].observed, Some(vec![&sums])));
        }
        let (of_replayed, grids): (Vec<_>, Vec<_>) = self.summary.rows(summary).unzip();
        if grids
            .iter()
            .any(|grid| grid.as_flattened().iter().map(|&count| count as usize).sum::<usize>() != lanes)
        {
            return Err(fault("its counts do not add up to its chains"));
        }
        let counted = if observed.is_none() { self.count_on_host(states) } else { Vec::new() };
        let observed = observed.unwrap_or(&counted);
        if order.is_replayed {
            self.check_replayed(&of_replayed, observed, states)?;
        }
        let words = if self.summary.is_binned() { &self.replayed[0].observed } else { observed };
        sink(&self.observations(order, words, self.summary.is_binned().then_some(grids)))
    }

    fn observations<'w>(
        &self,
        order: &Order,
        words: &'w [u32],
        counts: Option<Vec<&'w [[u32; 2]]>>,
    ) -> Observations<'w> {
        Observations {
            times: order.times.clone(),
            reached: order.dispatch.end,
            words,
            tile_words: words.len(),
            counts,
        }
    }

    /// Those of the replayed chains, end to end.
    fn check_states(&self, shown: &[u32]) -> Result<()> {
        let mut shown = self.replayed.iter().zip(shown.chunks(self.segment.spec.state_words()));
        shown
            .find(|(chain, state)| chain.state != *state)
            .map_or(Ok(()), |(chain, _)| Err(self.replay_fault(chain.lane)))
    }

    fn replay_fault(&self, lane: usize) -> Error {
        fault(format!("chain {} differs from its replay on the CPU", self.segment.chains.get(lane)))
    }

    fn count_on_host(&self, states: &[u32]) -> Vec<u32> {
        let spec = self.segment.spec;
        let mut counted = vec![0; self.segment.chains.count * spec.observable.words()];
        let chains = counted.chunks_mut(spec.observable.words()).zip(states.chunks(spec.state_words()));
        threads::map(chains, |(observation, state)| spec.observe(Simd::best(), state, observation));
        counted
    }

    /// Their observations are either in the rows of a summary, or among those of all chains.
    fn check_replayed(&self, summarised: &[&[u32]], observed: &[u32], states: &[u32]) -> Result<()> {
        let spec = self.segment.spec;
        let words = spec.observable.words();
        for (index, Replayed { lane, state, observed: expected }) in self.replayed.iter().enumerate() {
            let in_summary = summarised.iter().flat_map(|row| &row[index * words..][..words]);
            let rows = observed.chunks(self.segment.chains.count * words);
            let seen = in_summary.chain(rows.flat_map(|row| &row[lane * words..][..words]));
            if !seen.eq(expected) || states.chunks(state.len()).nth(*lane).is_some_and(|read| read != state) {
                return Err(self.replay_fault(*lane));
            }
        }
        Ok(())
    }

    /// Ends the batch with the states that were read last. If it only pauses, they also stay on the device.
    pub fn end(self, gpu: &mut Gpu, states: Vec<u32>) -> Reached {
        let is_paused = self.now < self.segment.to;
        let states = Arc::new(Words(if is_paused || self.segment.keep_states { states } else { Vec::new() }));
        if is_paused {
            gpu.resident.push(Resident { states: Arc::clone(&states), buffer: self.states });
        }
        Reached { t: self.now, states }
    }
}

impl Resident {
    /// Whether a segment goes on from these very states.
    pub fn is_of(&self, segment: &Segment) -> bool {
        segment.states.is_some_and(|states| std::ptr::eq(states, &self.states[..]))
    }
}

fn upload_states(gpu: &mut Gpu, segment: &Segment) -> Result<wgpu::Buffer> {
    if let Some(resident) = gpu.resident.extract_if(.., |resident| resident.is_of(segment)).next() {
        return Ok(resident.buffer);
    }
    let Gpu { context, spread, host, .. } = gpu;
    let Segment { spec, chains, .. } = segment;
    match (segment.states, &spec.starts) {
        (Some(given), _) => Ok(context.upload(given)),
        (None, Starts::Listed(starts)) if starts.len() <= chains.count => {
            let words = chains.count * spec.state_words();
            let states = context.storage(words);
            let starts: Vec<_> =
                (0..starts.len() as u32).flat_map(|id| spec.start(segment.seed, id)).collect();
            let request = [chains.first, chains.stride, chains.count as u32, spec.state_words() as u32];
            let buffers = [&context.request(request), &context.upload(&starts), &states];
            let pass = Pass::new(spread, &buffers, [words.div_ceil(64).min(u16::MAX.into()), 1]);
            context.run(&Submission::of(vec![pass], &states, 0..1), segment.meter).map(|_| states)
        }
        (None, _) => {
            let starts = host.install(|| threads::map(0..chains.count, |lane| segment.state(lane)));
            Ok(context.upload(&starts.concat()))
        }
    }
}
