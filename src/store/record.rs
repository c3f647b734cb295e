//! The stored form of a whole record.

use super::progress::StoredProgress;
use super::requests::StoredRequest;
use crate::ensemble::EnsembleProgress;
use crate::error::{Result, require};
use crate::experiment::{Job, Part, Record, Request, Study};
use serde::{Deserialize, Serialize};

/// `J` is [`StoredJob`], or plain JSON that is yet to be migrated.
#[derive(Serialize, Deserialize)]
pub struct StoredRecord<J = StoredJob> {
    pub job: J,
    /// The progress of each ensemble.
    pub ledgers: Vec<StoredProgress>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredJob {
    stream_version: u32,
    request: StoredRequest,
    seed: u64,
    chains: u32,
    part: StoredPart,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredPart {
    Shard { index: u32, count: u32 },
    Merged { shards: Vec<u32>, count: u32 },
}

impl StoredRecord {
    pub fn new(request: &Request, job: &Job, progress: &[EnsembleProgress]) -> Result<Self> {
        let part = match job.part.clone() {
            Part::Shard { index, count } => StoredPart::Shard { index, count },
            Part::Merged { shards, count } => StoredPart::Merged { shards, count },
        };
        let Job { stream_version, seed, chains, .. } = *job;
        Ok(Self {
            job: StoredJob { stream_version, request: StoredRequest::new(request)?, seed, chains, part },
            ledgers: progress.iter().map(StoredProgress::new).collect(),
        })
    }

    pub fn load(self) -> Result<Record> {
        let StoredJob { stream_version, request, seed, chains, part } = self.job;
        let part = match part {
            StoredPart::Shard { index, count } => Part::Shard { index, count },
            StoredPart::Merged { shards, count } => Part::Merged { shards, count },
        };
        let job = Job { stream_version, ..Job::new(seed, chains, part)? };
        let request = request.load()?;
        let ensembles = request.ensembles(&job)?;
        require!(ensembles.len() == self.ledgers.len(), "its counts do not fit its request");
        let progress =
            self.ledgers.into_iter().zip(&ensembles).map(|(stored, ensemble)| stored.load(ensemble));
        let record = Record { progress: progress.collect::<Result<_>>()?, request, job };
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
