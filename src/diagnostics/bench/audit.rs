//! Watches an engine while it is timed, and checks what it saw once the clock has stopped.

use super::workload::Workload;
use crate::chain::{ChainSpec, Segment};
use crate::engine::{BatchLimits, Device, Engine, Observations, Reached, Sink, Sinks};
use crate::error::{Error, Result};

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// By chain and time.
type Entries = BTreeMap<(u32, u32), Vec<u32>>;

/// The observations of the last chain of each segment.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Entries>>);

pub struct Audited {
    pub engine: Box<dyn Engine>,
    pub log: Log,
}

impl Engine for Audited {
    fn device(&self) -> Device {
        self.engine.device()
    }

    fn batch_limits(&self, spec: &ChainSpec, observations: usize) -> BatchLimits {
        self.engine.batch_limits(spec, observations)
    }

    fn advance(&mut self, segment: &Segment, sink: &mut Sink) -> Result<Vec<u32>> {
        self.engine.advance(segment, &mut |observations| {
            self.log.record(segment, observations);
            sink(observations)
        })
    }

    fn advance_for(
        &mut self,
        segments: &[Segment],
        duration: Duration,
        sink: &mut Sinks,
    ) -> Result<Vec<Reached>> {
        self.engine.advance_for(segments, duration, &mut |index, observations| {
            self.log.record(&segments[index], observations);
            sink(index, observations)
        })
    }
}

impl Log {
    fn entries(&self) -> std::sync::MutexGuard<'_, Entries> {
        self.0.lock().expect("nothing panics with the log open")
    }

    fn record(&self, segment: &Segment, observations: &Observations) {
        let last = segment.chains.get(segment.chains.count - 1);
        let words = segment.spec.observable.words();
        for time in observations.times.clone() {
            let piece = observations.at(time).last().unwrap_or_default();
            self.entries().insert((last, segment.times[time]), piece[piece.len() - words..].to_vec());
        }
    }

    /// Has the reference engine replay the last chain that was logged, and empties the log.
    pub fn check(&self, job: &Workload) -> Result<()> {
        let entries = std::mem::take(&mut *self.entries());
        let chain = entries.last_key_value().map_or(0, |(&(chain, _), _)| chain);
        let (times, records): (Vec<_>, Vec<_>) =
            entries.range((chain, 0)..).map(|(&(_, t), record)| (t, record.clone())).unzip();
        if times.is_empty() || job.replay(chain, &times)? != records {
            return Err(Error::Device(format!(
                "chain {chain} of a timed run differs from the reference engine's"
            )));
        }
        Ok(())
    }
}
