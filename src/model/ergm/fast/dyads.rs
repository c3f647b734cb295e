//! Uniform proposals on graphs, decoded a vector at a time.

use crate::graph::Dyads;
use crate::rng::{CHUNK, ChainRng, Uniforms};
use crate::simd::Simd;

/// A chunk of moves, each decoded to a uniformly chosen pair of vertices and the uniform left over.
pub struct Proposals {
    pub source: Uniforms,
    dyads: Dyads,
    ends: [[u32; CHUNK]; 2],
    uniforms: [u64; CHUNK],
}

impl Proposals {
    pub fn new(simd: Simd, rng: ChainRng, dyads: Dyads) -> Self {
        Self { source: Uniforms::new(simd, rng), dyads, ends: [[0; CHUNK]; 2], uniforms: [0; CHUNK] }
    }

    #[inline(always)]
    pub fn load(&mut self, chunk: u32) {
        if self.source.load(chunk) {
            for place in 0..CHUNK {
                let ((i, j), uniform) = self.dyads.pick(self.source.get(place));
                self.ends[0][place] = i as u32;
                self.ends[1][place] = j as u32;
                self.uniforms[place] = uniform;
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> (usize, usize, u64) {
        let place = place % CHUNK;
        (self.ends[0][place] as usize, self.ends[1][place] as usize, self.uniforms[place])
    }
}
