//! Bare Philox on a device, for the known answers and for the device's limit.

use super::Multiply;
use super::context::{Context, Pass, UNIFORM, WRITE};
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
        let staging = context.staging(words);
        let pass = Pass {
            pipeline: &self.pipeline,
            buffers: &[&order, &sums],
            workgroups: [threads.div_ceil(64), 1],
        };
        let pending = context.submit(None, &[pass], &[(&sums, 0..words)], &staging)?;
        context.finish(pending, &Meter::default(), |words| Ok(words.as_chunks().0.to_vec()))
    }
}
