//! A chain's random streams as a step reads them: word by word, or through buffers of one chunk.

use super::vector::{CHUNK, fill_words};
use crate::rng::{self, ChainRng, RoundKeys, Stream};
use crate::simd::Simd;
use std::ops::Range;

const SPAN: u32 = CHUNK as u32;

/// The randomness of one chain. Every implementation gives the same values.
pub(crate) trait Draws {
    /// The instruction set for code that decodes these draws.
    fn simd(&self) -> Simd;

    /// The coin of the step that leaves time `t`.
    fn coin(&mut self, t: u32) -> bool;

    /// How many of these steps are moves: under a lazy kernel, those whose coin is true.
    fn count_moves(&mut self, is_lazy: bool, steps: Range<u32>) -> u32;

    /// Gets the uniforms of the [chunk](chunks) that holds this move ready.
    fn prepare(&mut self, index: u32);

    /// The uniform of a move whose chunk was prepared last.
    fn uniform(&mut self, index: u32) -> u64;

    /// The uniform of a step's `attempt`-th redrawn proposal.
    fn redraw_uniform(&mut self, t: u32, attempt: u32) -> u64;
}

impl Draws for ChainRng {
    fn simd(&self) -> Simd {
        Simd::PORTABLE
    }

    fn coin(&mut self, t: u32) -> bool {
        Self::coin(self, t)
    }

    fn count_moves(&mut self, is_lazy: bool, steps: Range<u32>) -> u32 {
        steps.filter(|&t| !is_lazy || Self::coin(self, t)).count() as u32
    }

    fn prepare(&mut self, _index: u32) {}

    fn uniform(&mut self, index: u32) -> u64 {
        Self::uniform(self, index)
    }

    fn redraw_uniform(&mut self, t: u32, attempt: u32) -> u64 {
        Self::redraw_uniform(self, t, attempt)
    }
}

/// Draws that are made a vector at a time.
pub(crate) struct BufferedDraws {
    rng: ChainRng,
    coins: Coins,
    uniforms: Uniforms,
}

impl BufferedDraws {
    #[inline(always)]
    pub fn new(simd: Simd, rng: ChainRng) -> Self {
        Self { rng, coins: Coins::new(simd, rng), uniforms: Uniforms::new(simd, rng) }
    }
}

impl Draws for BufferedDraws {
    #[inline(always)]
    fn simd(&self) -> Simd {
        self.coins.0.simd
    }

    #[inline(always)]
    fn coin(&mut self, t: u32) -> bool {
        self.coins.get(t)
    }

    #[inline(always)]
    fn count_moves(&mut self, is_lazy: bool, steps: Range<u32>) -> u32 {
        self.coins.count_moves(is_lazy, steps)
    }

    #[inline(always)]
    fn prepare(&mut self, index: u32) {
        self.uniforms.load(index / SPAN);
    }

    #[inline(always)]
    fn uniform(&mut self, index: u32) -> u64 {
        self.uniforms.get(index as usize % CHUNK)
    }

    #[inline(always)]
    fn redraw_uniform(&mut self, t: u32, attempt: u32) -> u64 {
        self.rng.redraw_uniform(t, attempt)
    }
}

/// One stream, and the chunk of it that was read last.
#[repr(C, align(64))]
pub(crate) struct Words {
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

/// Cuts a range of positions at the ends of chunks.
#[inline(always)]
pub(crate) fn chunks(mut positions: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let first = positions.start;
        positions.start += (positions.end - first).min(SPAN - first % SPAN);
        (positions.start > first).then_some(first..positions.start)
    })
}

/// The same pieces, each as its chunk and the places in that chunk.
#[inline(always)]
pub(crate) fn pieces(positions: Range<u32>) -> impl Iterator<Item = (u32, Range<usize>)> {
    chunks(positions).map(|piece| {
        let first = piece.start as usize % CHUNK;
        (piece.start / SPAN, first..first + piece.len())
    })
}

/// A chain's coins, one a step.
pub(crate) struct Coins(Words);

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
    pub fn count_moves(&mut self, is_lazy: bool, steps: Range<u32>) -> u32 {
        if !is_lazy || steps.is_empty() {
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
pub(crate) struct Uniforms {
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
                    let (index, rest) = split_in_halves(self.get(place), range);
                    indices[place] = index.into();
                    rests[place] = rest;
                }
            },
        );
    }
}

/// The high half of each word's product with `range`, which is below `range`. The words must be even in number.
#[inline(always)]
pub(crate) fn high_halves(words: &[u32], range: u32, halves: &mut [u32]) {
    // Two words to a 64-bit lane, the widening multiply needs no shuffles.
    for (halves, words) in halves.as_chunks_mut::<2>().0.iter_mut().zip(words.as_chunks::<2>().0) {
        let words = bytemuck::cast::<_, u64>(*words);
        let range = u64::from(range);
        *halves =
            bytemuck::cast(((words & 0xffff_ffff) * range) >> 32 | ((words >> 32) * range) & !0xffff_ffff);
    }
}

/// [`rng::split`] from 32-bit products, which vectorise.
#[inline(always)]
pub(crate) fn split_in_halves(uniform: u64, range: u32) -> (u32, u64) {
    let low = (uniform & 0xffff_ffff) * u64::from(range);
    let high = (uniform >> 32) * u64::from(range) + (low >> 32);
    ((high >> 32) as u32, high << 32 | low & 0xffff_ffff)
}
