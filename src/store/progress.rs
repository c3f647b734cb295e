//! The stored form of an ensemble's progress.

use super::words::StoredWords;
use crate::engine::Device;
use crate::ensemble::{Batch, Ensemble, EnsembleProgress, Position, Rows, Tally};
use crate::error::{Result, invalid};
use crate::histogram::{Cell, Histogram};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub struct StoredProgress {
    issued: u32,
    tally: StoredTally,
    batches: Vec<StoredBatch>,
    devices: Vec<StoredDevice>,
}

#[derive(Serialize, Deserialize)]
struct StoredBatch {
    first: u32,
    count: u32,
    t: u32,
    states: Option<StoredWords>,
    tally: StoredTally,
}

#[derive(Serialize, Deserialize)]
struct StoredDevice {
    backend: String,
    name: String,
    software: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredTally {
    /// For each time, the cells as [S, d, count in fold 0, count in fold 1].
    Histograms(Vec<Vec<[u32; 4]>>),
    Unmet(Vec<u64>),
    Rows {
        ids: StoredWords,
        records: Vec<StoredWords>,
        states: BTreeMap<u32, StoredWords>,
    },
}

impl StoredProgress {
    pub fn new(progress: &EnsembleProgress) -> Self {
        let batch = |Batch { position, tally, .. }: &Batch| StoredBatch {
            first: position.first,
            count: position.count,
            t: position.t,
            states: position.states.as_ref().map(|states| StoredWords::new(states)),
            tally: StoredTally::new(tally),
        };
        let device = |Device { backend, name, software }| StoredDevice { backend, name, software };
        Self {
            issued: progress.issued,
            tally: StoredTally::new(&progress.tally),
            batches: progress.batches.iter().map(batch).collect(),
            devices: progress.devices.iter().cloned().map(device).collect(),
        }
    }

    /// The progress, if it can be that of this ensemble.
    pub fn load(self, ensemble: &Ensemble) -> Result<EnsembleProgress> {
        let batch = |StoredBatch { first, count, t, states, tally }| {
            let states = states.map(StoredWords::load).transpose()?.map(Arc::new);
            Ok(Batch {
                position: Position { first, count, t, states },
                tally: tally.load()?,
                is_claimed: false,
            })
        };
        let device = |StoredDevice { backend, name, software }| Device { backend, name, software };
        let progress = EnsembleProgress {
            issued: self.issued,
            tally: self.tally.load()?,
            batches: self.batches.into_iter().map(batch).collect::<Result<_>>()?,
            devices: self.devices.into_iter().map(device).collect(),
        };
        progress.check(ensemble)?;
        Ok(progress)
    }
}

impl StoredTally {
    fn new(tally: &Tally) -> Self {
        match tally {
            Tally::Histograms(histograms) => {
                let cells = |histogram: &Histogram| histogram.cells().iter().map(Cell::words).collect();
                Self::Histograms(histograms.iter().map(cells).collect())
            }
            Tally::Unmet(counts) => Self::Unmet(counts.clone()),
            Tally::Rows(rows) => Self::Rows {
                ids: StoredWords::new(&rows.ids),
                records: rows.observations.iter().map(|words| StoredWords::new(words)).collect(),
                states: rows.states.iter().map(|(&id, state)| (id, StoredWords::new(state))).collect(),
            },
        }
    }

    fn load(self) -> Result<Tally> {
        Ok(match self {
            Self::Histograms(histograms) => {
                let cell = |[ones, distance, first, second]: [u32; 4]| Cell {
                    ones,
                    distance,
                    counts: [first, second],
                };
                let histogram = |cells: Vec<_>| {
                    Histogram::from_cells(cells.into_iter().map(cell).collect())
                        .ok_or_else(|| invalid!("a histogram's cells are out of order, or empty"))
                };
                Tally::Histograms(histograms.into_iter().map(histogram).collect::<Result<_>>()?)
            }
            Self::Unmet(counts) => Tally::Unmet(counts),
            Self::Rows { ids, records, states } => Tally::Rows(Rows {
                ids: ids.load()?,
                observations: records.into_iter().map(StoredWords::load).collect::<Result<_>>()?,
                states: states
                    .into_iter()
                    .map(|(id, state)| Ok((id, state.load()?)))
                    .collect::<Result<_>>()?,
            }),
        })
    }
}
