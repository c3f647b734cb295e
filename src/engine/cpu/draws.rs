//! A chain's random streams, read through buffers of one chunk.

use super::philox::{CHUNK, fill_words};
use crate::model::Kernel;
use crate::rng::{self, ChainRng, Stream};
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
    stream: Stream,
}

impl Words {
    #[inline(always)]
    pub fn new(simd: Simd, rng: ChainRng, stream: Stream) -> Self {
        Self { words: [0; CHUNK], chunk: None, simd, rng, stream }
    }

    /// Makes the buffer hold a chunk, and says whether that took new words.
    #[inline(always)]
    pub fn load(&mut self, chunk: u32) -> bool {
        let is_new = self.chunk.replace(chunk) != Some(chunk);
        if is_new {
            fill_words(
                self.simd,
                self.rng.counter(self.stream, chunk * (SPAN / 4)),
                self.rng.key,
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
        let (chunk, first) = (positions.start / SPAN, positions.start % SPAN);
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

    /// How many of these steps are moves.
    #[inline(always)]
    pub fn moves(&mut self, kernel: Kernel, steps: Range<u32>) -> u32 {
        if kernel != Kernel::Lazy || steps.is_empty() {
            return steps.end - steps.start;
        }
        let (first, last) = (steps.start / 32, (steps.end - 1) / 32);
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
}

/// [`rng::split`] from 32-bit products, which vectorise.
#[inline(always)]
pub fn split(uniform: u64, range: u32) -> (u32, u64) {
    let low = (uniform & 0xffff_ffff) * u64::from(range);
    let high = (uniform >> 32) * u64::from(range) + (low >> 32);
    ((high >> 32) as u32, high << 32 | low & 0xffff_ffff)
}
