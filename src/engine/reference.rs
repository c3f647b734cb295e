//! The plain engine: one chain, one step and one random word at a time. It defines the results.

use super::{BatchLimits, Device, Engine, Observations, Sink};
use crate::chain::{ChainSpec, Group, Recorder, Segment};
use crate::error::Result;
use crate::simd::Simd;

/// The slow engine that the others are checked against.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reference;

impl Engine for Reference {
    fn device(&self) -> Device {
        Device { backend: "reference".into(), name: "plain code, 1 thread".into(), software: false }
    }

    fn batch_limits(&self, spec: &ChainSpec, observations: usize) -> BatchLimits {
        BatchLimits {
            least: 1,
            most: super::host_capacity(spec, observations),
            seconds: super::HOST_SECONDS,
            together: None,
        }
    }

    fn advance(&mut self, segment: &Segment, sink: &mut Sink) -> Result<Vec<u32>> {
        let mut states: Vec<_> = (0..segment.chains.count).map(|index| segment.state(index)).collect();
        let mut words = vec![0; states.len() * segment.times.len() * segment.spec.observable.words()];
        let recorder = Recorder::new(segment, 0, &mut words);
        let mut group = Group { segment, simd: Simd::PORTABLE, states: &mut states, recorder };
        segment.spec.dynamics.advance_plainly(&mut group);
        segment.meter.check()?;
        let times = 0..segment.times.len();
        sink(&Observations {
            times,
            reached: segment.to,
            words: &words,
            tile_words: words.len(),
            counts: None,
        })?;
        Ok(if segment.keep_states { states.concat() } else { Vec::new() })
    }
}
