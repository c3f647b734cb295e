//! What the device makes of a dispatch's output before the host reads it: the sum of the receipts
//! and, where that is smaller than the chains' own observations, their counts by cell.
//! `shaders/engine/summary.wgsl` is the twin.

use crate::chain::{Observable, Segment};

/// The chains that one workgroup reduces.
const LANES_PER_WORKGROUP: usize = 4096;

/// `Request` in the shader.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Request {
    lanes: u32,
    receipt: u32,
    first_id: u32,
    id_stride: u32,
    replayed: [u32; 2],
    observation_words: u32,
    cells: u32,
    start: [u32; 2],
    /// Uniform buffers come in multiples of 16 bytes on some back ends.
    padding: [u32; 2],
}

/// How the dispatches of one segment are reduced.
#[derive(Clone, Copy)]
pub struct Summary(Request);

impl Summary {
    pub fn new(segment: &Segment, replayed: [usize; 2]) -> Self {
        let lanes = segment.chains.count as u32;
        let (cells, start) = match segment.spec.observable {
            Observable::Counts { sites, start_ones } => {
                let start = [start_ones, sites - start_ones];
                ((start[0] + 1).saturating_mul(start[1] + 1), start)
            }
            Observable::PairDistance => (2, [0; 2]),
            Observable::Statistics { .. } | Observable::Sites(_) => (u32::MAX, [0; 2]),
        };
        Self(Request {
            lanes,
            receipt: 0,
            first_id: segment.chains.first,
            id_stride: segment.chains.stride,
            replayed: replayed.map(|lane| lane as u32),
            observation_words: segment.spec.observable.words() as u32,
            cells: if segment.takes_counts && cells <= lanes / 2 { cells } else { 0 },
            start,
            padding: [0; 2],
        })
    }

    /// Whether the host gets counts in place of each chain's observations.
    pub fn is_binned(&self) -> bool {
        self.0.cells > 0
    }

    /// The request for a dispatch whose chains should all sign this receipt.
    pub fn request(&self, receipt: u32) -> Request {
        Request { receipt, ..self.0 }
    }

    pub fn workgroups(&self, observations: usize) -> [usize; 2] {
        let rows = if self.is_binned() { observations } else { 0 };
        [(self.0.lanes as usize).div_ceil(LANES_PER_WORKGROUP), 1 + rows]
    }

    fn row_words(&self) -> usize {
        2 * (self.0.observation_words + self.0.cells) as usize
    }

    /// Its size after a dispatch with this many observations.
    pub fn words(&self, observations: usize) -> usize {
        1 + if self.is_binned() { observations * self.row_words() } else { 0 }
    }

    pub fn have_all_signed(&self, words: &[u32], receipt: u32) -> bool {
        words[0] == self.0.lanes.wrapping_mul(receipt | 1)
    }

    /// For each observation, those of the two replayed chains end to end, and the counts of each cell by fold.
    pub fn rows<'a>(&self, words: &'a [u32]) -> impl Iterator<Item = (&'a [u32], &'a [[u32; 2]])> + use<'a> {
        let of_replayed = 2 * self.0.observation_words as usize;
        words[1..]
            .chunks(self.row_words())
            .map(move |row| (&row[..of_replayed], row[of_replayed..].as_chunks().0))
    }
}
