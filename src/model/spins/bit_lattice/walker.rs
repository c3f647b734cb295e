//! The fast path: a group of chains, or of bounding pairs, as one row for each colour and copy.

use super::BitLattice;
use super::deciding::{Deciding, Planes};
use super::neighbours::Row;
use crate::bits;
use crate::chain::layout::{BODY, CHAIN, MOVES, PAIR_DISTANCE};
use crate::chain::{Copies, Group, Observable, Segment, Walker};
use crate::kernel::checkerboard::BLOCKS;
use crate::model::site_bytes::Observed;
use crate::rng::{LANES, Lanes};
use crate::simd::Simd;
use crate::state::counted::{BITS, recount};
use fearless_simd::{Simd as Instructions, dispatch};
use std::ops::Range;

/// Every word reads this many blocks. One word in eight is then still open, and waits until there are enough such to fill the lanes.
const FIRST_BLOCKS: u32 = 2;

struct Rows<'a> {
    lattice: &'a BitLattice,
    segment: &'a Segment<'a>,
    observed: Observed<'a>,
    simd: Simd,
    now: u32,
    chains: usize,
    /// The chain of each word.
    ids: Vec<Lanes>,
    /// By colour and then by copy.
    rows: [Vec<Row>; 2],
    planes: Planes,
    fresh: Deciding,
    waiting: Deciding,
    /// The word of each lane that waits.
    waiting_words: Vec<usize>,
}

impl BitLattice {
    pub fn advance(&self, observed: Observed, group: &mut Group) {
        let Group { segment, simd, .. } = *group;
        let chains = group.states.len();
        let copies = if segment.spec.copies == Copies::Single { 1 } else { 2 };
        let words = chains * self.words;
        let mut ids: Vec<_> =
            group.states.iter().flat_map(|state| std::iter::repeat_n(state[CHAIN], self.words)).collect();
        ids.resize(words.next_multiple_of(LANES), 0);
        let mut rows = Rows {
            lattice: self,
            segment,
            observed,
            simd,
            now: segment.from,
            chains,
            ids: ids.as_chunks().0.to_vec(),
            rows: [(); 2].map(|()| vec![Row::zeros(words); copies]),
            planes: Planes::new(self, simd, segment.seed),
            fresh: Deciding::default(),
            waiting: Deciding::default(),
            waiting_words: Vec::with_capacity(LANES),
        };
        group.states.iter().enumerate().for_each(|(chain, state)| rows.unpack(chain, state));
        group.drive(0..chains, &mut rows);
    }
}

impl Rows<'_> {
    fn words_of(&self, chain: usize) -> Range<usize> {
        chain * self.lattice.words..(chain + 1) * self.lattice.words
    }

    fn unpack(&mut self, chain: usize, state: &[u32]) {
        let (lattice, words, [first_rows, second_rows]) =
            (self.lattice, self.words_of(chain), &mut self.rows);
        let copies = state[BODY..].chunks(self.segment.spec.copy_words);
        for (copy, (first, second)) in copies.zip(first_rows.iter_mut().zip(second_rows)) {
            self.simd.vectorize(
                #[inline(always)]
                || {
                    lattice
                        .split(&copy[BITS..], [first, second].map(|row| &mut row.words_mut()[words.clone()]))
                },
            );
        }
    }

    /// Gives the sites of one colour their new values.
    #[inline(always)]
    fn move_colour<S: Instructions>(&mut self, instructions: S, colour: usize) {
        let (lattice, copies) = (self.lattice, self.rows[0].len());
        for part in 0..self.ids.len() {
            let (masks, first) = (&lattice.masks[colour][part], part * LANES);
            self.fresh.chains = self.ids[part];
            self.fresh.places = masks.places;
            for (copy, fresh) in self.fresh.copies[..copies].iter_mut().enumerate() {
                let other = &self.rows[1 - colour][if lattice.repels { copies - 1 - copy } else { copy }];
                lattice.sort_by_level(instructions, other, first, masks, &mut fresh.by_level);
                fresh.open = masks.present;
                fresh.ones = [0; LANES];
            }
            for block in 0..FIRST_BLOCKS {
                self.fresh.read_block(instructions, &self.planes, copies, self.now, block);
            }
            for (row, fresh) in self.rows[colour].iter_mut().zip(&self.fresh.copies) {
                row.words_mut()[first..][..LANES].copy_from_slice(&fresh.ones);
            }
            for lane in bits::ones(self.fresh.open_lanes(instructions)) {
                self.waiting.adopt(self.waiting_words.len(), &self.fresh, lane, &self.planes, copies);
                self.waiting_words.push(first + lane);
                if self.waiting_words.len() == LANES {
                    self.settle_waiting(instructions, colour);
                }
            }
        }
        self.settle_waiting(instructions, colour);
    }

    #[inline(always)]
    fn settle_waiting<S: Instructions>(&mut self, instructions: S, colour: usize) {
        let Self { rows, waiting, waiting_words, planes, now, .. } = self;
        for block in FIRST_BLOCKS..BLOCKS {
            if waiting.open_lanes(instructions) == 0 {
                break;
            }
            waiting.read_block(instructions, planes, rows[colour].len(), *now, block);
        }
        for (row, copy) in rows[colour].iter_mut().zip(&mut waiting.copies) {
            let words = row.words_mut();
            waiting_words.iter().zip(&copy.ones).for_each(|(&word, ones)| words[word] |= ones);
            (copy.open, copy.ones) = ([0; LANES], [0; LANES]);
        }
        waiting_words.clear();
    }

    /// The number of sites on which the copies differ in some words.
    fn distance(&self, words: Range<usize>) -> u32 {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let mut distance = 0;
                for rows in &self.rows {
                    distance +=
                        bits::distance(&rows[0].words()[words.clone()], &rows[1].words()[words.clone()]);
                }
                distance
            },
        )
    }
}

impl Walker for Rows<'_> {
    fn walk(&mut self, steps: Range<u32>, _states: &mut [Vec<u32>]) {
        let is_over =
            self.segment.ends_at_meeting() && self.distance(0..self.chains * self.lattice.words) == 0;
        while self.now < steps.end && !is_over && !self.segment.meter.is_stopped() {
            for colour in 0..2 {
                dispatch!(self.simd.vectors(), instructions => self.move_colour(instructions, colour));
            }
            self.now += 1;
        }
    }

    fn pack(&mut self, chain: usize, state: &mut [u32]) {
        let (lattice, words) = (self.lattice, self.words_of(chain));
        let copies = state[BODY..].chunks_mut(self.segment.spec.copy_words);
        for (copy, (first, second)) in copies.zip(self.rows[0].iter().zip(&self.rows[1])) {
            self.simd.vectorize(
                #[inline(always)]
                || {
                    lattice.join([first, second].map(|row| &row.words()[words.clone()]), &mut copy[BITS..]);
                    recount(copy, lattice.sites, self.observed.start());
                },
            );
        }
        match self.segment.spec.copies {
            Copies::Single => state[MOVES] = self.now,
            Copies::Pair(_) => state[PAIR_DISTANCE] = self.distance(words),
        }
    }

    fn observe(&mut self, chain: usize, state: &mut [u32], observation: &mut [u32]) -> bool {
        let spec = self.segment.spec;
        if matches!(spec.observable, Observable::PairDistance) {
            observation[0] = self.distance(self.words_of(chain));
        } else {
            self.pack(chain, state);
            self.observed.observe(self.simd, spec, state, observation);
        }
        true
    }
}
