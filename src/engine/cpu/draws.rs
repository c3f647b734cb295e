//! A chain's random streams, read through buffers of one chunk.

use super::philox::{CHUNK, fill_words};
use crate::model::Kernel;
use crate::rng::{self, ChainRng, RoundKeys, Stream};
use crate::simd::Simd;
use std::ops::Range;

const SPAN: u32 = CHUNK as u32;

/// One stream, and the chunk of it that was read last.
#[repr(C, align(64))]
pub struct Words {
    pub words: [u32; CHUNK],
    chunk: Option<u32>,
    simd: Simd,
    rng: ChainRng,
    keys: RoundKeys,
    stream: Stream,
}

impl Words {
    #[inline(always)]
    pub fn new(simd: Simd, rng: ChainRng, stream: Stream) -> Self {
        Self { words: [0; CHUNK], chunk: None, simd, rng, keys: rng::round_keys(rng.key), stream }
    }

    /// Makes the buffer hold a chunk, and says whether that took new words.
    #[inline(always)]
    pub fn load(&mut self, chunk: u32) -> bool {
        let is_new = self.chunk.replace(chunk) != Some(chunk);
        if is_new {
            fill_words(
                self.simd,
                self.rng.counter(self.stream, chunk * (SPAN / 4)),
                &self.keys,
                &mut self.words,
            );
        }
        is_new
    }
}

/// Cuts a range of positions at the ends of chunks: each piece is a chunk and the places in it.
#[inline(always)]
pub fn pieces(mut positions: Range<u32>) -> impl Iterator<Item = (u32, Range<usize>)> {
    std::iter::from_fn(move || {
        let chunk = positions.start / SPAN;
        let first = positions.start % SPAN;
        let length = (positions.end - positions.start).min(SPAN - first);
        positions.start += length;
        (length > 0).then_some((chunk, first as usize..(first + length) as usize))
    })
}

/// A chain's coins, one a step.
pub struct Coins(Words);

impl Coins {
    #[inline(always)]
    pub fn new(simd: Simd, rng: ChainRng) -> Self {
        Self(Words::new(simd, rng, Stream::Coins))
    }

    #[inline(always)]
    pub fn get(&mut self, t: u32) -> bool {
        self.0.load(t / 32 / SPAN);
        self.0.words[(t / 32 % SPAN) as usize] >> (t % 32) & 1 == 1
    }

    /// The coins of the steps from `chunk` × [`CHUNK`] on.
    #[inline(always)]
    pub fn of_chunk(&mut self, chunk: u32) -> [u32; CHUNK / 32] {
        self.0.load(chunk / 32);
        self.0.words.as_chunks().0[chunk as usize % 32]
    }

    /// How many of these steps are moves.
    #[inline(always)]
    pub fn moves(&mut self, kernel: Kernel, steps: Range<u32>) -> u32 {
        if kernel != Kernel::Lazy || steps.is_empty() {
            return steps.end - steps.start;
        }
        let first = steps.start / 32;
        let last = (steps.end - 1) / 32;
        self.0.load(first / SPAN);
        let before = self.0.words[(first % SPAN) as usize] & !(u32::MAX << (steps.start % 32));
        let mut heads = 0;
        for (chunk, places) in pieces(first..last + 1) {
            self.0.load(chunk);
            heads += crate::bits::count(&self.0.words[places]);
        }
        let after = self.0.words[(last % SPAN) as usize] >> ((steps.end - 1) % 32) >> 1;
        heads - before.count_ones() - after.count_ones()
    }
}

/// Both words of each move's uniform.
pub struct Uniforms {
    high: Words,
    low: Words,
}

impl Uniforms {
    #[inline(always)]
    pub fn new(simd: Simd, rng: ChainRng) -> Self {
        Self { high: Words::new(simd, rng, Stream::High), low: Words::new(simd, rng, Stream::Low) }
    }

    #[inline(always)]
    pub fn load(&mut self, chunk: u32) -> bool {
        self.high.load(chunk) | self.low.load(chunk)
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> u64 {
        rng::join(self.high.words[place], self.low.words[place])
    }

    /// Splits each uniform of the chunk into an index and a uniform. Inlined into a large kernel,
    /// this loop would not be vectorised.
    #[inline(never)]
    pub fn split_all(&self, range: u32, [indices, rests]: &mut [[u64; CHUNK]; 2]) {
        self.high.simd.vectorize(
            #[inline(always)]
            move || {
                for place in 0..CHUNK {
                    let (index, rest) = split(self.get(place), range);
                    indices[place] = index.into();
                    rests[place] = rest;
                }
            },
        );
    }
}

/// [`rng::split`] from 32-bit products, which vectorise.
#[inline(always)]
fn split(uniform: u64, range: u32) -> (u32, u64) {
    let low = (uniform & 0xffff_ffff) * u64::from(range);
    let high = (uniform >> 32) * u64::from(range) + (low >> 32);
    ((high >> 32) as u32, high << 32 | low & 0xffff_ffff)
}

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
                let (i, uniform) = split(self.source.get(place), self.vertices);
                let (j, uniform) = split(uniform, self.vertices - 1);
                self.ends[0][place] = i;
                self.ends[1][place] = j + u32::from(j >= i);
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
