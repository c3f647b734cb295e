//! What `benches/` and `examples/shader.rs` time and inspect. It is no part of the library's API.

use crate::chain::{ChainSpec, Segment};
use crate::engine::gpu::{Layout, Multiply, Shader, Variant};
use crate::engine::{Cpu, Trace};
use crate::error::Result;
use crate::estimate;
use crate::histogram::{Histogram, fold_of};
use crate::model::{JointLaw, MarkovChain, Model};
use crate::simd::Simd;

/// Single chains of one model.
pub struct Workload(ChainSpec);

impl Workload {
    /// From a start with `ones` ones.
    pub fn new(chain: impl Into<MarkovChain>, ones: u32) -> Result<Self> {
        chain.into().plain_chains(ones).map(Self)
    }

    /// Runs chains on one thread of the CPU engine, and returns their last observations.
    pub fn advance(&self, chains: u32, steps: u32) -> Result<Vec<u32>> {
        let times = [steps];
        let segment = Segment { keep_states: false, ..Segment::whole(&self.0, 1, chains, &times) };
        Ok(Trace::of(&mut Cpu::new(Simd::best(), 1)?, &segment)?.observations.concat())
    }

    /// The WGSL with the `u64` multiply and states in workgroup memory, with a thread or a workgroup for each chain.
    /// A chain whose steps are sweeps has a thread for each word instead.
    pub fn shader(&self, is_shared: bool) -> Option<String> {
        let layout = if is_shared { Layout::Shared } else { Layout::Workgroup };
        let shader =
            |layout| Shader::new(&self.0, Variant { multiply: Multiply::Wide, layout, workgroup_size: 64 });
        shader(layout).or_else(|| shader(Layout::Words)).map(|shader| shader.source)
    }
}

/// Returns code that bins the (S, d) of chains 0, 1, 2 …
pub fn binner(start: u32, observations: Vec<u32>) -> impl Fn() -> Histogram {
    let folds: Vec<_> = (0..observations.len() as u32 / 2).map(|id| fold_of(id) as u8).collect();
    move || Histogram::count(start, observations.as_chunks().0, &folds)
}

/// Estimates the distance at each time.
pub fn estimate(model: &Model, start: u32, times: &[u32], histograms: &[Histogram]) -> Vec<f64> {
    estimate::curve(&JointLaw::new(model, start), model.kernel(), times, histograms)
        .iter()
        .map(|point| point.tv)
        .collect()
}
