//! Uniform proposals on graphs, decoded a vector at a time.

use crate::rng::{CHUNK, ChainRng, Uniforms};
use crate::simd::Simd;
use crate::state::pick_dyad;

/// A chunk of moves, each decoded to a uniformly chosen pair of vertices and the uniform left over.
pub struct Dyads {
    pub source: Uniforms,
    vertices: u32,
    ends: [[u32; CHUNK]; 2],
    uniforms: [u64; CHUNK],
}

impl Dyads {
    pub fn new(simd: Simd, rng: ChainRng, vertices: usize) -> Self {
        Self {
            source: Uniforms::new(simd, rng),
            vertices: vertices as u32,
            ends: [[0; CHUNK]; 2],
            uniforms: [0; CHUNK],
        }
    }

    #[inline(always)]
    pub fn load(&mut self, chunk: u32) {
        if self.source.load(chunk) {
            for place in 0..CHUNK {
                let ([i, j], uniform) = pick_dyad(self.vertices, self.source.get(place));
                self.ends[0][place] = i;
                self.ends[1][place] = j;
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
