//! Bare Philox on a device, for the known answers and for the device's limit.

use super::Multiply;
use super::context::{Context, Pass, Submission, UNIFORM, WRITE};
use crate::error::Result;
use crate::progress::Meter;

/// `shaders/engine/probe.wgsl`, compiled.
pub struct Probe<'a> {
    context: &'a Context,
    pipeline: wgpu::ComputePipeline,
}

impl<'a> Probe<'a> {
    pub(super) fn new(context: &'a Context, multiply: Multiply, checked: bool) -> Result<Self> {
        Ok(Self {
            context,
            pipeline: context.pipeline(&multiply.probe_source(), &[UNIFORM, WRITE], checked)?,
        })
    }

    /// Thread i adds i to word 0 of the counter, and returns the exclusive or of `blocks` blocks,
    /// counting up in word 1.
    pub fn run(
        &self,
        [a, b, c, d]: [u32; 4],
        key: [u32; 2],
        blocks: u32,
        threads: usize,
    ) -> Result<Vec<[u32; 4]>> {
        let context = self.context;
        let words = 4 * threads;
        let order = context.uniform([a, b, c, d, key[0], key[1], blocks, threads as u32]);
        let sums = context.storage(words);
        let pass = Pass::new(&self.pipeline, &[&order, &sums], [threads.div_ceil(64), 1]);
        let words = context.run(&Submission::of(vec![pass], &sums, 0..words), &Meter::default())?;
        Ok(words.as_chunks().0.to_vec())
    }
}
