//! Watches an engine while it is timed, and checks what it saw once the clock has stopped.

use crate::engine::{Appetite, ChainIds, Device, Engine, Leg, Reference, Sink, Trace};
use crate::ensemble::Ensemble;
use crate::error::{Error, Result};
use crate::model::Process;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// By chain and time.
type Entries = BTreeMap<(u32, u32), Vec<u32>>;

/// The records of the last chain of each leg.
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

    fn appetite(&self, process: &Process, observations: usize) -> Appetite {
        self.engine.appetite(process, observations)
    }

    fn advance(&mut self, leg: &Leg, sink: &mut Sink) -> Result<Vec<u32>> {
        let (last, words) = (leg.chains.get(leg.chains.count - 1), leg.process.record_words());
        self.engine.advance(leg, &mut |records| {
            for time in records.times.clone() {
                let piece = records.at(time).last().unwrap_or_default();
                self.log.entries().insert((last, leg.times[time]), piece[piece.len() - words..].to_vec());
            }
            sink(records)
        })
    }
}

impl Log {
    fn entries(&self) -> std::sync::MutexGuard<'_, Entries> {
        self.0.lock().expect("nothing panics with the log open")
    }

    /// Has the reference engine replay the last chain that was logged, and empties the log.
    pub fn check(&self, ensemble: &Ensemble) -> Result<()> {
        let entries = std::mem::take(&mut *self.entries());
        let chain = entries.last_key_value().map_or(0, |(&(chain, _), _)| chain);
        let (times, records): (Vec<_>, Vec<_>) =
            entries.range((chain, 0)..).map(|(&(_, t), record)| (t, record.clone())).unzip();
        let chains = ChainIds { first: chain, stride: 1, count: 1 };
        let leg =
            Leg { chains, keep_states: false, ..Leg::whole(&ensemble.process, ensemble.seed, 1, &times) };
        if times.is_empty() || Trace::of(&mut Reference, &leg)?.records != records {
            return Err(Error::Device(format!(
                "chain {chain} of a timed run differs from the reference engine's"
            )));
        }
        Ok(())
    }
}
