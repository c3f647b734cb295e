//! The shape of a lattice: its sides, and what lies beyond them.

use crate::error::{Result, require};
use crate::text::count;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The most sites of a lattice,
const MAX_SITES: usize = 1 << 24;
/// and the most of those times its dimensions.
const MAX_PAIRS: usize = 3 * MAX_SITES;

/// What lies beyond the last site of a side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Boundary {
    /// The first site of that side.
    #[default]
    Periodic,
    /// Nothing.
    Free,
    /// A site that is always 1. It acts as a field h = 1 on its neighbour.
    Plus,
}

impl Boundary {
    pub(crate) const ALL: [Self; 3] = [Self::Periodic, Self::Free, Self::Plus];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Periodic => "periodic",
            Self::Free => "free",
            Self::Plus => "plus",
        }
    }
}

/// Sites are numbered with the last coordinate running fastest.
#[derive(Clone, Debug, PartialEq)]
pub struct Lattice {
    pub sides: Vec<u32>,
    pub boundary: Boundary,
}

/// One direction of a lattice.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    /// How far apart the numbers of two neighbours along it are.
    pub stride: u32,
    pub side: u32,
}

impl Axis {
    pub fn coordinate(self, site: u32) -> u32 {
        site / self.stride % self.side
    }

    /// How far apart the numbers of its first and its last site are.
    pub fn span(self) -> u32 {
        (self.side - 1) * self.stride
    }
}

impl Lattice {
    pub fn new(sides: &[u32], boundary: Boundary) -> Result<Self> {
        let least = sides.iter().copied().min().unwrap_or(0);
        require!(
            least >= 3 || boundary != Boundary::Periodic,
            "each side of a periodic `lattice` must be at least 3, or its two neighbours along that side would be one"
        );
        require!(least >= 2, "each side of a `lattice` must be at least 2; leave out a side of 1");
        let sites = sides.iter().fold(1_usize, |sites, &side| sites.saturating_mul(side as usize));
        let most = MAX_SITES.min(MAX_PAIRS / sides.len());
        require!(
            sites <= most,
            "a `lattice` of this dimension may have up to {} sites, not {}",
            count(most as u64),
            count(sites as u64)
        );
        Ok(Self { sides: sides.to_vec(), boundary })
    }

    pub fn sites(&self) -> u32 {
        self.sides.iter().product()
    }

    pub fn is_periodic(&self) -> bool {
        self.boundary == Boundary::Periodic
    }

    /// The fastest first.
    pub fn axes(&self) -> Vec<Axis> {
        let mut stride = 1;
        let axis = |&side: &u32| {
            let axis = Axis { stride, side };
            stride *= side;
            axis
        };
        self.sides.iter().rev().map(axis).collect()
    }

    /// A periodic side of odd length. With one, neighbours cannot all differ in colour.
    pub fn odd_cycle(&self) -> Option<u32> {
        self.sides.iter().copied().find(|side| side % 2 == 1 && self.is_periodic())
    }

    /// What lattices that differ only in their size have in common, in words.
    pub fn kind(&self) -> String {
        match (self.sides.len(), self.boundary) {
            (1, Boundary::Periodic) => "cycles".into(),
            (dimensions, Boundary::Periodic) => format!("tori in {dimensions} dimensions"),
            (1, boundary) => format!("segments with {} ends", boundary.name()),
            (dimensions, boundary) => {
                format!("boxes in {dimensions} dimensions with a {} boundary", boundary.name())
            }
        }
    }
}

impl fmt::Display for Lattice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides = self.sides.iter().map(u32::to_string).collect::<Vec<_>>().join("×");
        let sites = count(self.sites());
        match (self.sides.len(), self.boundary) {
            (1, Boundary::Periodic) => write!(formatter, "a cycle of {sites}"),
            (_, Boundary::Periodic) => write!(formatter, "the {sides} torus"),
            (1, boundary) => write!(formatter, "a segment of {sites} with {} ends", boundary.name()),
            (_, boundary) => write!(formatter, "the {sides} box with a {} boundary", boundary.name()),
        }
    }
}
