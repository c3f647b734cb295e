//! A chunk of moves, decoded a vector at a time from the high words of their uniforms.

use crate::kernel::Kernel;
use crate::rng::{self, CHUNK, ChainRng, Coins, Stream, Words};
use crate::simd::Simd;
use std::ops::Range;

#[repr(C, align(64))]
pub struct Moves {
    /// Each is below `site_count`.
    sites: [u32; CHUNK],
    /// The high word of each move's deciding uniform is at least this, and less than the [slack](Self::slack) more.
    pub fractions: [u32; CHUNK],
    /// For a lazy pair, the value that each step proposes.
    proposed_values: [u32; CHUNK / 32],
    site_count: u32,
    chunk: u32,
    high: Words,
    coins: Coins,
    rng: ChainRng,
    simd: Simd,
    is_scan: bool,
    is_lazy: bool,
}

impl Moves {
    pub fn new(simd: Simd, rng: ChainRng, kernel: Kernel, site_count: u32) -> Self {
        assert!(site_count > 0);
        Self {
            sites: [0; _],
            fractions: [0; _],
            proposed_values: [0; _],
            site_count,
            chunk: 0,
            high: Words::new(simd, rng, Stream::High),
            coins: Coins::new(simd, rng),
            rng,
            simd,
            is_scan: kernel.goes_by_time(),
            is_lazy: kernel.is_lazy(),
        }
    }

    pub fn slack(kernel: Kernel, site_count: u32) -> u64 {
        if kernel.goes_by_time() { 1 } else { site_count.into() }
    }

    /// The sites of the chunk, and a number that all of them are below.
    #[inline(always)]
    pub fn sites(&self) -> (&[u32; CHUNK], usize) {
        (&self.sites, self.site_count as usize)
    }

    /// Visits the moves at some places, each with its place, its site and its fraction. The loop is unrolled.
    #[inline(always)]
    pub fn for_each(&self, places: Range<usize>, mut make_move: impl FnMut(usize, u32, u32)) {
        const UNROLLED: usize = 4;
        let (site_groups, rest) = self.sites[places.clone()].as_chunks::<UNROLLED>();
        let fraction_groups = self.fractions[places.clone()].as_chunks::<UNROLLED>().0;
        // A group's sites are read before its first move, so that their neighbours can be looked up early.
        for (group, (&sites, fractions)) in site_groups.iter().zip(fraction_groups).enumerate() {
            for index in 0..UNROLLED {
                make_move(places.start + UNROLLED * group + index, sites[index], fractions[index]);
            }
        }
        for (place, &site) in (places.end - rest.len()..).zip(rest) {
            make_move(place, site, self.fractions[place]);
        }
    }

    /// The numbers of a single chain's moves in some steps. It adds them to the moves `made`.
    pub fn count(&mut self, steps: Range<u32>, made: &mut u32) -> Range<u32> {
        let first = *made;
        *made += self.simd.vectorize(
            #[inline(always)]
            || self.coins.count_moves(self.is_lazy, steps),
        );
        first..*made
    }

    pub fn load(&mut self, chunk: u32, is_pair: bool) {
        if !self.high.load(chunk) {
            return;
        }
        self.chunk = chunk;
        if is_pair && self.is_lazy {
            self.proposed_values = self.coins.of_chunk(chunk);
        }
        self.simd.vectorize(
            #[inline(always)]
            || if self.is_scan { self.take_turns() } else { self.pick_sites() },
        );
    }

    #[inline(always)]
    fn take_turns(&mut self) {
        let first = self.chunk * CHUNK as u32 % self.site_count;
        let (rest_of_sweep, later) = self.sites.split_at_mut(CHUNK.min((self.site_count - first) as usize));
        rest_of_sweep.iter_mut().zip(first..).for_each(|(site, turn)| *site = turn);
        for sweep in later.chunks_mut(self.site_count as usize) {
            sweep.iter_mut().zip(0..).for_each(|(site, turn)| *site = turn);
        }
        self.fractions = self.high.words;
    }

    #[inline(always)]
    fn pick_sites(&mut self) {
        let n = self.site_count;
        rng::high_halves(&self.high.words, n, &mut self.sites);
        let mut greatest = 0;
        for (fraction, word) in self.fractions.iter_mut().zip(&self.high.words) {
            *fraction = word.wrapping_mul(n);
            greatest = greatest.max(*fraction);
        }
        // The low word adds less than n to a fraction, which seldom carries into the site.
        let may_carry = |fraction: u32| fraction.checked_add(n).is_none();
        if may_carry(greatest) {
            for place in 0..CHUNK {
                if may_carry(self.fractions[place]) {
                    let (site, rest) = rng::split(self.whole_uniform(place), n);
                    self.sites[place] = site;
                    self.fractions[place] = (rest >> 32) as u32;
                }
            }
        }
    }

    fn whole_uniform(&self, place: usize) -> u64 {
        rng::join(
            self.high.words[place],
            self.rng.word(Stream::Low, self.chunk * CHUNK as u32 + place as u32),
        )
    }

    /// The uniform that decides on a move, for when its fraction is too close to call.
    #[cold]
    pub fn uniform(&self, place: usize) -> u64 {
        let whole = self.whole_uniform(place);
        if self.is_scan { whole } else { rng::split(whole, self.site_count).1 }
    }

    /// For the moves at some places: 1 if the deciding uniform is at most `threshold`, and otherwise 0. It vectorises.
    #[inline(always)]
    pub fn compare(&self, threshold: u64, places: Range<usize>, answers: &mut [u8; CHUNK]) {
        let high = (threshold >> 32) as u32;
        let mut least_margin = u32::MAX;
        for (answer, &fraction) in answers[places.clone()].iter_mut().zip(&self.fractions[places.clone()]) {
            *answer = u8::from(fraction <= high);
            least_margin = least_margin.min(high.wrapping_sub(fraction));
        }
        if least_margin < self.site_count {
            for place in places.filter(|&place| high.wrapping_sub(self.fractions[place]) < self.site_count) {
                answers[place] = u8::from(self.uniform(place) <= threshold);
            }
        }
    }

    /// The value that a pair's step proposes, if it is lazy.
    #[inline(always)]
    pub fn proposed_value(&self, place: usize) -> Option<bool> {
        self.is_lazy.then(|| self.proposed_values[place % CHUNK / 32] >> (place % 32) & 1 == 1)
    }
}
