//! Compares the uniforms of some words' sites with their thresholds, four planes at a time.

use super::{BitLattice, MAX_LEVELS, VECTORS, Vector, WIDTH, choose, load, store};
use crate::bits;
use crate::kernel::checkerboard::BLOCKS;
use crate::rng::{self, Lanes, RoundKeys, Stream};
use crate::simd::Simd;
use fearless_simd::{Simd as Instructions, SimdBase, SimdMask};

/// What all words of a segment share.
pub struct Planes {
    simd: Simd,
    keys: RoundKeys,
    levels: usize,
    levels_with_one: [[u16; 4]; BLOCKS as usize],
}

impl Planes {
    pub fn new(lattice: &BitLattice, simd: Simd, seed: u64) -> Self {
        Self {
            simd,
            keys: rng::round_keys(rng::key(seed)),
            levels: lattice.levels,
            levels_with_one: lattice.levels_with_one,
        }
    }
}

/// Some words whose new values are being found. Each lane is one word of one chain.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Deciding {
    pub chains: Lanes,
    pub places: Lanes,
    pub copies: [OfCopy; 2],
    uniforms: [Lanes; 4],
}

#[derive(Default)]
#[repr(C)]
pub struct OfCopy {
    pub by_level: [Lanes; MAX_LEVELS],
    /// The sites whose uniforms have equalled their thresholds in all planes so far.
    pub open: Lanes,
    /// Those that are known to become 1.
    pub ones: Lanes,
}

impl OfCopy {
    #[inline(always)]
    fn compare<S: Instructions>(
        &mut self,
        instructions: S,
        uniforms: &[Lanes; 4],
        levels_with_one: [u16; 4],
    ) {
        let none = [Vector::splat(instructions, 0); VECTORS];
        let (mut is_below, mut any_differs) = (none, none);
        // The highest plane that differs decides, so it comes last.
        for plane in (0..4).rev() {
            let mut thresholds = none;
            for level in bits::ones(levels_with_one[plane].into()) {
                for (vector, thresholds) in thresholds.iter_mut().enumerate() {
                    *thresholds |= load(instructions, &self.by_level[level], vector);
                }
            }
            for vector in 0..VECTORS {
                let differs = thresholds[vector] ^ load(instructions, &uniforms[plane], vector);
                is_below[vector] = choose(differs, thresholds[vector], is_below[vector]);
                any_differs[vector] |= differs;
            }
        }
        for vector in 0..VECTORS {
            let open = load(instructions, &self.open, vector);
            store(load(instructions, &self.ones, vector) | open & is_below[vector], &mut self.ones, vector);
            store(open & !any_differs[vector], &mut self.open, vector);
        }
    }
}

impl Deciding {
    /// Reads one more block of the sweep that leaves time `t`, for the first so many copies.
    #[inline(always)]
    pub fn read_block<S: Instructions>(
        &mut self,
        instructions: S,
        planes: &Planes,
        copies: usize,
        t: u32,
        block: u32,
    ) {
        let rest = [block, Stream::Planes as u32, t];
        rng::fill_lanes(planes.simd, [&self.chains, &self.places], rest, &planes.keys, &mut self.uniforms);
        for copy in &mut self.copies[..copies] {
            copy.compare(instructions, &self.uniforms, planes.levels_with_one[block as usize]);
        }
    }

    /// A bit for each lane that has an open site.
    #[inline(always)]
    pub fn open_lanes<S: Instructions>(&self, instructions: S) -> u64 {
        let [first, second] = &self.copies;
        let mut lanes = 0;
        for vector in 0..VECTORS {
            let open = load(instructions, &first.open, vector) | load(instructions, &second.open, vector);
            lanes |= open.simd_ne(0).to_bitmask() << (vector * WIDTH);
        }
        lanes
    }

    /// Takes over an open word of others, in one of its own lanes.
    ///
    /// Inlined into code for AVX-512, its loop would become gathers and scatters, which are far slower.
    #[inline(never)]
    pub fn adopt(&mut self, lane: usize, others: &Self, their_lane: usize, planes: &Planes, copies: usize) {
        self.chains[lane] = others.chains[their_lane];
        self.places[lane] = others.places[their_lane];
        for (ours, theirs) in self.copies[..copies].iter_mut().zip(&others.copies) {
            ours.open[lane] = theirs.open[their_lane];
            for (ours, theirs) in ours.by_level.iter_mut().zip(&theirs.by_level[..planes.levels]) {
                ours[lane] = theirs[their_lane];
            }
        }
    }
}
