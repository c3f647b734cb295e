//! Counts the statistics of a batch on the device, so that its states need not cross the bus.
//! `shaders/engine/statistics.wgsl` is the twin.
//!
//! Counting a dense graph can take longer than a watchdog allows. So each thread has a budget, and if one
//! runs out, the host counts that observation from the states, and the device tries ever more seldom.

use super::Gpu;
use super::context::{Pass, READ, WRITE};
use crate::chain::layout::{BODY, PAIR_DISTANCE};
use crate::chain::{ChainSpec, Further, Linear, Observable, Segment};
use crate::error::Result;
use crate::rng::join;
use crate::wgsl::{MOST_STATISTICS_ENTRIES, ShaderSource, fragment};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The loop iterations of all threads together, and of any one. Either takes a card tens of milliseconds.
const BUDGET: usize = 1 << 31;
const THREAD_BUDGET: usize = 1 << 19;
/// An integrated GPU has so many times fewer threads than a card.
const INTEGRATED_SLOWNESS: usize = 32;

/// The whole shader, if a chain's statistics are observed and its family can count them on a device.
pub fn statistics_shader(spec: &ChainSpec) -> Option<ShaderSource> {
    let Observable::Statistics { count, further } = &spec.observable else { return None };
    let mut source = spec.overrides.statistics_shader()?;
    let places = further.iter().map(|statistic| match statistic {
        Further::Linear(linear) => append_linear(linear, spec.copy_words, &mut source),
        Further::PairDistance => Some(0),
    });
    let places: Vec<_> = places.collect::<Option<_>>()?;
    source.table("FURTHER", places);
    source.number("OF_MODEL", *count);
    source.number("PAIR_DISTANCE", PAIR_DISTANCE);
    source.include(fragment!("engine/statistics"));
    source.include(fragment!("engine/double"));
    source.include(fragment!("engine/uniform"));
    source.include(fragment!("engine/multiply_split"));
    source.number("BODY", BODY);
    source.number("COPY_WORDS", spec.copy_words);
    source.number("STATE_WORDS", spec.state_words());
    Some(source)
}

/// Adds its table as `linear` in the shader reads it, and gives its place.
fn append_linear(linear: &Linear, copy_words: usize, source: &mut ShaderSource) -> Option<u64> {
    if source.tables.len() + linear.terms.len() * copy_words > MOST_STATISTICS_ENTRIES {
        return None;
    }
    let head = [join(linear.exponent as u32, linear.terms.len() as u32), linear.constant as u64];
    let terms = linear.terms.iter().flat_map(|(coefficient, anchor)| {
        [*coefficient as u64].into_iter().chain(anchor.packed().into_iter().map(u64::from))
    });
    Some(source.append_table(head.into_iter().chain(terms)) as u64)
}

pub struct Counter {
    pipeline: wgpu::ComputePipeline,
    request: wgpu::Buffer,
    tables: wgpu::Buffer,
    pub counted: wgpu::Buffer,
    lanes: usize,
    statistics: usize,
    /// The place among the segment's times from which on it is worth another try.
    next_try: AtomicUsize,
}

impl Counter {
    pub fn new(gpu: &mut Gpu, segment: &Segment) -> Result<Option<Self>> {
        let Some(source) = statistics_shader(segment.spec) else { return Ok(None) };
        let lanes = segment.chains.count;
        let statistics = segment.spec.observable.words() / 2;
        let in_all = if gpu.adapter.is_discrete() { BUDGET } else { BUDGET / INTEGRATED_SLOWNESS };
        let budget = (in_all / (lanes * statistics)).min(THREAD_BUDGET) >> gpu.backoff;
        Ok(Some(Self {
            pipeline: gpu.pipeline(source.assemble(), &[READ, READ, READ, WRITE])?,
            request: gpu.context.request([lanes, statistics, budget, 0].map(|value| value as u32)),
            tables: gpu.tables(source.tables),
            counted: gpu.context.storage(1 + 2 * lanes * statistics),
            lanes,
            statistics,
            next_try: AtomicUsize::new(0),
        }))
    }

    /// Whether it should count at this place among the segment's times.
    pub fn is_worth_trying(&self, time: usize) -> bool {
        time >= self.next_try.load(Ordering::Relaxed)
    }

    /// It needs `counted` cleared first.
    pub fn pass(&self, states: &wgpu::Buffer) -> Pass {
        let buffers = [&self.request, states, &self.tables, &self.counted];
        Pass::new(&self.pipeline, &buffers, [self.lanes.div_ceil(64), self.statistics])
    }

    /// The words of `counted`.
    pub fn words(&self) -> Range<usize> {
        0..1 + 2 * self.lanes * self.statistics
    }

    /// The observations among those words, if every thread has finished.
    pub fn observations<'a>(&self, time: usize, words: &'a [u32]) -> Option<&'a [u32]> {
        let have_finished = words[0] as usize == self.lanes * self.statistics;
        if !have_finished {
            // Graphs from a dense start may thin out.
            self.next_try.fetch_max(2 * (time + 1), Ordering::Relaxed);
        }
        have_finished.then(|| &words[1..])
    }
}

#[cfg(test)]
mod tests {
    use super::super::context::Submission;
    use super::*;
    use crate::progress::Meter;
    use crate::rng::ChainRng;

    const MAIN: &str = "
        @group(0) @binding(0) var<storage, read_write> cases: array<array<Double, 3>>;
        @compute @workgroup_size(64)
        fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
            let given = cases[thread.x];
            let count = given[2].x;
            cases[thread.x] = array(plus(given[0], given[1]), times_count(given[0], count), double_of(count));
        }";

    /// Runs of zeros and of ones make ties, carries and cancellations common.
    fn awkward_double(uniforms: &mut impl Iterator<Item = u64>) -> f64 {
        let mut below = |end: u64| uniforms.next().unwrap() % end;
        let run = (1 << below(53)) - 1;
        let fraction = [below(1 << 52), below(1 << 52) & !run, below(1 << 52) | run, run][below(4) as usize];
        let spread = [2, 12, 70, 900][below(4) as usize];
        let value = f64::from_bits(below(2) << 63 | (1000 + below(spread)) << 52 | fraction);
        if below(20) == 0 { 0.0 * value } else { value }
    }

    #[test]
    fn doubles_from_integers_equal_the_hosts() {
        let Some(mut gpu) = crate::testing::gpu() else { return };
        let mut uniforms = ChainRng::new(1, 0).start_uniforms();
        let mut cases = Vec::new();
        let mut expected = Vec::new();
        for _ in 0..1 << 17 {
            let [first, second] = [(); 2].map(|()| awkward_double(&mut uniforms));
            let count = uniforms.next().map(|uniform| uniform >> 32 >> (uniform % 33)).unwrap();
            cases.push([first.to_bits(), second.to_bits(), count]);
            expected.push(
                [first + second, first * count as f64, count as f64].map(|value| (value + 0.0).to_bits()),
            );
        }
        let source = [
            fragment!("engine/double"),
            fragment!("engine/uniform"),
            fragment!("engine/multiply_split"),
            MAIN,
        ]
        .concat();
        let pipeline = gpu.pipeline(source, &[WRITE]).unwrap();
        let buffer = gpu.context.upload(&cases);
        let pass = Pass::new(&pipeline, &[&buffer], [cases.len() / 64, 1]);
        let work = Submission::of(vec![pass], &buffer, 0..6 * cases.len());
        let words = gpu.context.run(&work, &Meter::default()).unwrap();
        let got: Vec<[u64; 3]> =
            words.as_chunks::<6>().0.iter().map(|&words| bytemuck::cast(words)).collect();
        let wrong = (0..cases.len()).find(|&index| got[index] != expected[index]);
        assert_eq!(wrong.map(|index| (cases[index], got[index], expected[index])), None);
    }
}
