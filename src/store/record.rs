//! The stored form of a whole record.

use super::requests::{self, StoredRequest};
use crate::ensemble::EnsembleProgress;
use crate::error::{Result, require};
use crate::experiment::{Job, Part, Record, Request, Study};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::borrow::Cow;

/// `J` is [`StoredJob`], or plain JSON that is yet to be migrated.
#[derive(Serialize, Deserialize)]
pub struct StoredRecord<'a, J> {
    pub job: J,
    /// The progress of each ensemble.
    pub ledgers: Cow<'a, [EnsembleProgress]>,
}

/// `R` is [`StoredRequest`] on the way out, and plain JSON on the way in.
#[derive(Serialize, Deserialize)]
pub struct StoredJob<R> {
    stream_version: u32,
    request: R,
    seed: u64,
    chains: u32,
    part: Part,
}

impl<'a> StoredRecord<'a, StoredJob<StoredRequest>> {
    pub fn new(request: &Request, job: &Job, progress: &'a [EnsembleProgress]) -> Result<Self> {
        let part = job.part.clone();
        let Job { stream_version, seed, chains, .. } = *job;
        Ok(Self {
            job: StoredJob { stream_version, request: requests::store(request)?, seed, chains, part },
            ledgers: progress.into(),
        })
    }
}

impl StoredRecord<'_, StoredJob<Value>> {
    pub fn load(self) -> Result<Record> {
        let StoredJob { stream_version, request, seed, chains, part } = self.job;
        let job = Job { stream_version, ..Job::new(seed, chains, part)? };
        let request = requests::load(request)?;
        let ensembles = request.ensembles(&job)?;
        require!(ensembles.len() == self.ledgers.len(), "its counts do not fit its request");
        self.ledgers.iter().zip(&ensembles).try_for_each(|(progress, ensemble)| progress.check(ensemble))?;
        let record = Record { progress: self.ledgers.into_owned(), request, job };
        require!(
            record.job.part == Part::WHOLE || record.request.is_divisible(),
            "this command has no shards"
        );
        let are_complete = record
            .progress
            .iter()
            .zip(&ensembles)
            .all(|(progress, ensemble)| progress.finished() == ensemble.size());
        require!(are_complete || !record.is_complete(), "it is finished, but its counts are not");
        Ok(record)
    }
}
