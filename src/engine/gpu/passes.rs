//! The passes of one dispatch of chains whose steps are sweeps. `shaders/engine/driver_words.wgsl` is the twin.

use super::batch::{Dispatch, LAST_LOOP};
use super::context::{Context, Pass, UNIFORM_STRIDE};
use super::program::Program;
use crate::chain::{Copies, Segment};

/// A thread joins about this many words.
const JOINED_WORDS: usize = 8;

pub fn joining_threads(words: usize) -> usize {
    words.div_ceil(JOINED_WORDS)
}

#[derive(Clone, Copy)]
enum Task {
    /// The moves of a colour, in the sweep that leaves the argument's time.
    FirstColour,
    SecondColour,
    /// From the states to their rows.
    Split,
    /// Back again, counting the sites.
    Join,
    /// Sets each chain's receipt to the argument. Every sweep adds one.
    OpenReceipt,
    /// Prepares the states for joining at the argument's time.
    Clear,
    /// Writes the dispatch's observation that has the argument's place.
    Observe,
    /// Adds the argument to each receipt.
    SignReceipt,
}

/// The sites of a batch, while they are swept.
pub struct Rows {
    buffer: wgpu::Buffer,
    /// Of each colour.
    words: usize,
    /// Whether they have been taken from the states.
    are_split: bool,
}

impl Rows {
    pub fn new(context: &Context, segment: &Segment, words: usize) -> Self {
        let copies = if segment.spec.copies == Copies::Single { 1 } else { 2 };
        Self { buffer: context.storage(segment.chains.count * copies * 2 * words), words, are_split: false }
    }

    /// Does what one pass of any other shader does for a dispatch. `buffers` are its states and its output.
    pub fn passes(
        &mut self,
        context: &Context,
        program: &Program,
        segment: &Segment,
        dispatch: Dispatch,
        [states, output]: [&wgpu::Buffer; 2],
    ) -> Pass {
        let mut tasks = vec![(Task::OpenReceipt, dispatch.nonce)];
        if !std::mem::replace(&mut self.are_split, true) {
            tasks.push((Task::Split, 0));
        }
        let times = &segment.times[dispatch.first_time as usize..][..dispatch.observations as usize];
        let mut now = dispatch.begin;
        for (index, &stop) in times.iter().chain([&dispatch.end]).enumerate() {
            if stop > now {
                tasks.extend((now..stop).flat_map(|t| [(Task::FirstColour, t), (Task::SecondColour, t)]));
                tasks.extend([(Task::Clear, stop), (Task::Join, 0)]);
                now = stop;
            }
            if index < times.len() {
                tasks.push((Task::Observe, index as u32));
            }
        }
        tasks.push((Task::SignReceipt, LAST_LOOP));

        let Dispatch { key, lanes, .. } = dispatch;
        let mut uniforms = Vec::new();
        for &(task, argument) in &tasks {
            uniforms.extend([
                key[0],
                key[1],
                lanes,
                segment.chains.first,
                segment.chains.stride,
                task as u32,
                argument,
            ]);
            uniforms.resize(uniforms.len().next_multiple_of(UNIFORM_STRIDE / 4), 0);
        }
        let threads_per_chain = |task| match task {
            Task::FirstColour | Task::SecondColour | Task::Split => self.words,
            Task::Join => joining_threads(self.words),
            _ => 1,
        };
        let workgroups = tasks
            .iter()
            .map(|&(task, _)| program.variant.workgroups(lanes as usize * threads_per_chain(task)));
        let buffers = [&context.uniforms(&uniforms), states, output, &program.tables, &self.buffer];
        Pass::repeated(&program.pipeline, &buffers, workgroups.collect())
    }
}
