//! Joins shards, one at a time, so that memory does not grow with their number.

use super::{Part, Record, Study};
use crate::ensemble::EnsembleProgress;
use crate::error::{Result, invalid, require};
use std::collections::BTreeSet;

/// The shards added so far.
#[derive(Debug, Default)]
pub struct Merger {
    merged: Option<Record>,
    shards: BTreeSet<u32>,
    unfinished: BTreeSet<u32>,
}

impl Merger {
    /// Adds a shard, or an earlier merge of some shards. A refused one changes nothing.
    pub fn add(&mut self, record: Record) -> Result<()> {
        let job = &record.job;
        let (shards, count) = job.part.shards();
        require!(record.request.is_divisible(), "this kind of result has no shards");
        if let Some(merged) = &self.merged {
            let chains = (merged.job.chains != job.chains).then_some("chains");
            let count = (merged.job.part.shards().1 != count).then_some("number of shards");
            if let Some(difference) = merged.difference(&record).or(chains).or(count) {
                return Err(invalid!(
                    "this shard is of another experiment than those before it: it differs in its {difference}"
                ));
            }
        }
        if let Some(duplicate) = shards.iter().find(|index| self.shards.contains(index)) {
            return Err(invalid!("shard {duplicate} of {count} is a duplicate: it was given twice"));
        }
        self.shards.extend(shards);
        if !record.is_complete() {
            self.unfinished.extend(shards);
        }
        // A shard that is still searching for its burn-in has no samples to add.

        let mut merged = match self.merged.take() {
            Some(merged) if !merged.request.is_searching() => merged,
            _ => {
                let progress = record.request.ensembles(job)?.iter().map(EnsembleProgress::new).collect();
                Record { request: record.request.clone(), job: job.clone(), progress }
            }
        };
        if !record.request.is_searching() {
            merged.progress.iter_mut().zip(record.progress).for_each(|(ours, theirs)| ours.merge(theirs));
        }
        self.merged = Some(merged);
        Ok(())
    }

    /// Which shards are missing or unfinished, in words; none if all are there.
    pub fn shortfall(&self) -> Option<String> {
        let count = self.merged.as_ref()?.job.part.shards().1;
        let missing = spans((0..count).filter(|index| !self.shards.contains(index)));
        let lists = [("missing", missing), ("unfinished", spans(self.unfinished.iter().copied()))];
        let named = lists
            .iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(state, list)| format!("{state} shards: {list}"));
        named
            .reduce(|missing, unfinished| format!("{missing}; {unfinished}"))
            .map(|text| format!("{text} (of {count})"))
    }

    /// The merged record. It needs every shard, finished, unless `allow_missing`.
    pub fn finish(self, allow_missing: bool) -> Result<Record> {
        let shortfall = self.shortfall();
        let mut merged = self.merged.ok_or_else(|| invalid!("there are no shards to merge"))?;
        merged.job.part = match shortfall {
            None => Part::WHOLE,
            Some(shortfall) => {
                require!(allow_missing, "{shortfall}; run them, or merge without them with `allow_missing`");
                Part::Merged { shards: self.shards.into_iter().collect(), count: merged.job.part.shards().1 }
            }
        };
        Ok(merged)
    }
}

impl Record {
    /// Whether this merged record holds all that a stored one does, so that it may replace it.
    pub(crate) fn supersedes(&self, stored: &Self) -> bool {
        let (ours, our_count) = self.job.part.shards();
        let (theirs, their_count) = stored.job.part.shards();
        let covers = match stored.job.part {
            Part::Merged { .. } if our_count == their_count => {
                theirs.iter().all(|index| ours.binary_search(index).is_ok())
            }
            Part::Shard { count: 2.., .. } => false,
            _ => self.job.part == Part::WHOLE && self.job.chains >= stored.job.chains,
        };
        covers && self.difference(stored).is_none() && self.finished() >= stored.finished()
    }
}

/// Ascending numbers, with long runs as Slurm's `--array` takes them: `1,2,5-9`.
fn spans(numbers: impl Iterator<Item = u32>) -> String {
    let numbers: Vec<_> = numbers.collect();
    let span = |run: &[u32]| match run {
        [first, _, _, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(u32::to_string).collect::<Vec<_>>().join(","),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(span).collect::<Vec<_>>().join(",")
}
