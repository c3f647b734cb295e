//! The checkerboard kernel on a lattice of up to three dimensions, 32 sites at a time.
//!
//! Sites 2m and 2m + 1 of a lattice always differ in colour. So each colour is a row of bits, in which a site has
//! the *rank* m, and the neighbours of a word's sites are a few shifted words of the other colour's row.
//!
//! A site's *level* gives its threshold. That is its number of neighbours that are 1; or twice that number, if a
//! missing neighbour must count as half of one.

mod colours;
mod deciding;
mod neighbours;
mod shader;
mod walker;

use super::Coding;
use super::tables::SpinTables;
use crate::chain::{ChainSpec, Copies};
use crate::graph::{Axis, Boundary};
use crate::kernel::checkerboard::{BLOCKS, first_place, has_one, threshold};
use crate::rng::{LANES, Lanes};
use crate::state::State;
use fearless_simd::{Simd as Instructions, SimdBase, u32x16};
use std::array::from_fn;

const MAX_AXES: usize = 3;
const MAX_LEVELS: usize = 4 * MAX_AXES + 1;
/// Small lattices lie end to end in one row, until it has about this many words.
const GROUP_WORDS: usize = 512;
const MOST_IN_GROUP: usize = 128;

/// All that the fast path and the shader need to know of a model.
pub struct BitLattice {
    sites: u32,
    axes: Vec<Axis>,
    outside: Outside,
    /// The words of one colour of one chain.
    words: usize,
    levels: usize,
    /// By block and plane, a bit for each level whose threshold has a one there.
    levels_with_one: [[u16; 4]; BLOCKS as usize],
    /// As [`AlikeSites::repels`](super::tables::AlikeSites::repels).
    repels: bool,
    /// For each colour, those of a whole group's row.
    masks: [Vec<Masks>; 2],
    /// By word, the sites of the first colour whose number is odd.
    odd_in_first: Vec<u32>,
}

/// What a neighbour beyond the last site of a side counts as.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outside {
    FirstSite,
    Zero,
    /// A spin of 0, which lies halfway between −1 and +1.
    Half,
    One,
}

/// What is special about the sites of some words.
#[derive(Clone, Default)]
#[repr(C, align(64))]
struct Masks {
    /// The [first place](first_place) of each word's planes.
    places: Lanes,
    /// The bits that stand for a site.
    present: Lanes,
    /// The sites whose number is odd.
    odd: Lanes,
    /// For each axis, the sites that come first along it, and those that come last.
    ends: [[Lanes; 2]; MAX_AXES],
}

impl BitLattice {
    /// Whether a model is on a lattice of two colours and up to three dimensions.
    pub fn fits(tables: &SpinTables) -> bool {
        tables
            .interactions
            .as_lattice()
            .is_some_and(|lattice| lattice.sides.len() <= MAX_AXES && lattice.odd_cycle().is_none())
    }

    pub fn new(tables: &SpinTables) -> Option<Self> {
        let lattice = tables.interactions.as_lattice().filter(|_| Self::fits(tables))?;
        let outside = match (lattice.boundary, tables.law.coding()) {
            (Boundary::Periodic, _) => Outside::FirstSite,
            (Boundary::Free, Coding::ZeroOne) => Outside::Zero,
            (Boundary::Free, Coding::PlusMinus) => Outside::Half,
            (Boundary::Plus, _) => Outside::One,
        };
        let (axes, weight) = (lattice.axes(), tables.weights.common()?);
        let levels_per_one = if outside == Outside::Half { 2 } else { 1 };
        // Site 0 is a corner. Its bias is the log odds of the level that its missing neighbours give it.
        let level_of_corner =
            if matches!(outside, Outside::Half | Outside::One) { axes.len() as i64 } else { 0 };
        let log_odds =
            |level: i64| tables.biases.get(0) + (level - level_of_corner) * (weight / levels_per_one);
        let thresholds: Vec<_> =
            (0..=2 * axes.len() as i64 * levels_per_one).map(|level| threshold(log_odds(level))).collect();
        let with_one = |plane| {
            thresholds
                .iter()
                .rfold(0, |levels, &threshold| levels << 1 | u16::from(has_one(threshold, plane)))
        };
        let mut bit_lattice = Self {
            sites: lattice.sites(),
            words: lattice.sites().div_ceil(64) as usize,
            levels: thresholds.len(),
            levels_with_one: from_fn(|block| from_fn(|plane| with_one((4 * block + plane) as u32))),
            repels: weight < 0,
            masks: [Vec::new(), Vec::new()],
            odd_in_first: Vec::new(),
            axes,
            outside,
        };
        let first_colour = tables.checkerboard()?;
        bit_lattice.masks = [0, 1].map(|colour| {
            bit_lattice.masks_of(colour, |site| first_colour.get(site as usize) == (colour == 0))
        });
        bit_lattice.odd_in_first = bit_lattice.masks[0].iter().flat_map(|masks| masks.odd).collect();
        Some(bit_lattice)
    }

    /// Whether it can take such chains. Those that it cannot are the pairs whose copies each have the kernel's law.
    pub fn takes(spec: &ChainSpec) -> bool {
        !matches!(spec.copies, Copies::Pair(pairing) if !pairing.is_bounding)
    }

    pub fn group_size(&self) -> usize {
        (GROUP_WORDS / self.words).clamp(1, MOST_IN_GROUP)
    }

    fn masks_of(&self, colour: u32, has_colour: impl Fn(u32) -> bool) -> Vec<Masks> {
        let row_words = self.group_size() * self.words;
        let mut all = vec![Masks::default(); row_words.div_ceil(LANES)];
        for place in 0..row_words {
            let (masks, lane, word) = (&mut all[place / LANES], place % LANES, (place % self.words) as u32);
            masks.places[lane] = first_place(colour, word);
            for (bit, even_site) in (64 * word..self.sites).step_by(2).take(32).enumerate() {
                let site = even_site + u32::from(!has_colour(even_site));
                masks.present[lane] |= u32::from(site < self.sites) << bit;
                masks.odd[lane] |= (site % 2) << bit;
                for ([first, last], axis) in masks.ends.iter_mut().zip(&self.axes) {
                    let coordinate = axis.coordinate(site);
                    first[lane] |= u32::from(coordinate == 0) << bit;
                    last[lane] |= u32::from(coordinate == axis.side - 1) << bit;
                }
            }
        }
        all
    }
}

/// The lanes are worked on in vectors of this many words.
const WIDTH: usize = 16;
const VECTORS: usize = LANES / WIDTH;

type Vector<S> = u32x16<S>;

#[inline(always)]
fn load<S: Instructions>(instructions: S, lanes: &Lanes, vector: usize) -> Vector<S> {
    Vector::load_array_ref(instructions, &lanes.as_chunks().0[vector])
}

#[inline(always)]
fn store<S: Instructions>(words: Vector<S>, lanes: &mut Lanes, vector: usize) {
    words.store_array(&mut lanes.as_chunks_mut().0[vector]);
}

/// The bits of `chosen` where the mask has ones, and elsewhere those of `other`.
#[inline(always)]
fn choose<S: Instructions>(mask: Vector<S>, chosen: Vector<S>, other: Vector<S>) -> Vector<S> {
    other ^ (mask & (chosen ^ other))
}
