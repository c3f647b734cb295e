//! A hypercube chain compiled to integer thresholds.

use super::{Kernel, LevelLaw, Model, Start};
use crate::bits;
use crate::error::{Result, require};
use crate::rng::{self, ChainRng};

/// For a zero and for a one, the greatest uniform that accepts a flip.
#[derive(Clone, Debug)]
pub enum Thresholds {
    /// The same at every level.
    Flat([u64; 2]),
    /// One pair for each number of ones, with the threshold for a one first.
    ByLevel(Vec<[u64; 2]>),
}

/// What an engine needs to run a hypercube chain. One copy of the chain is stored as
/// `[S, d, bits…]`, and starts with its first `start` bits set.
#[derive(Clone, Debug)]
pub struct Cube {
    pub(crate) n: u32,
    pub(crate) start: u32,
    pub(crate) kernel: Kernel,
    pub(crate) thresholds: Thresholds,
}

impl Cube {
    pub(crate) const ONES: usize = 0;
    pub(crate) const DISTANCE: usize = 1;
    pub(crate) const BITS: usize = 2;

    /// Refuses a model that runs only on graphs.
    pub fn check(model: &Model) -> Result<()> {
        require!(model.kernel() != Kernel::Tnt, "the tnt kernel is for graphs: use `burnin()` or `sample()`");
        Ok(())
    }

    /// Compiles a model for a start with `start` ones.
    pub fn new(model: &Model, start: u32) -> Result<Self> {
        Self::check(model)?;
        let n = model.n();
        let kernel = model.kernel();
        let at = |ones| model.acceptances(ones).map(threshold);
        let thresholds = match model.target().constant_theta() {
            Some(_) => Thresholds::Flat([at(0)[0], at(n)[1]]),
            None => Thresholds::ByLevel((0..=n).map(at).map(|[up, down]| [down, up]).collect()),
        };
        Ok(Self { n, start: Start::Weight(start).weight(n)?, kernel, thresholds })
    }

    #[inline(always)]
    pub(crate) fn threshold(&self, ones: u32, bit: bool) -> u64 {
        match &self.thresholds {
            Thresholds::Flat(pair) => pair[usize::from(bit)],
            Thresholds::ByLevel(levels) => levels[ones as usize][usize::from(!bit)],
        }
    }

    pub(crate) fn copy_words(&self) -> usize {
        Self::BITS + bits::words_for(self.n)
    }

    pub(crate) fn write_start(&self, copy: &mut [u32]) {
        bits::fill_prefix(&mut copy[Self::BITS..], self.start);
        copy[Self::ONES] = self.start;
        copy[Self::DISTANCE] = 0;
    }

    /// Draws a state from π: first its level, then that many sites by selection sampling.
    pub(crate) fn write_stationary(&self, law: &LevelLaw, rng: ChainRng, copy: &mut [u32]) {
        let mut uniforms = rng.start_uniforms();
        let mut left = uniforms.next().unwrap_or(0) as f64 / TWO_TO_64;
        let mut wanted = 0;
        for (level, mass) in law.iter() {
            wanted = level;
            left = left - mass;
            if left < 0.0 {
                break;
            }
        }
        copy.fill(0);
        for (site, uniform) in (0..self.n).zip(uniforms) {
            if rng::split(uniform, self.n - site).0 < wanted {
                bits::flip(&mut copy[Self::BITS..], site);
                wanted -= 1;
            }
        }
        self.recount(copy);
    }

    /// Sets a copy's S and d from its bits.
    #[inline(always)]
    pub(crate) fn recount(&self, copy: &mut [u32]) {
        let words = &copy[Self::BITS..];
        let ones = bits::count(words);
        let kept = if self.start == self.n { ones } else { bits::count_prefix(words, self.start) };
        copy[Self::ONES] = ones;
        copy[Self::DISTANCE] = self.start + ones - 2 * kept;
    }

    /// Flips one site of a copy, and keeps its S and d.
    #[inline(always)]
    pub(crate) fn flip(&self, copy: &mut [u32], site: u32) {
        let was_one = bits::get(&copy[Self::BITS..], site);
        bits::flip(&mut copy[Self::BITS..], site);
        let away = was_one == (site < self.start);
        copy[Self::ONES] = copy[Self::ONES] + 1 - 2 * u32::from(was_one);
        copy[Self::DISTANCE] = copy[Self::DISTANCE] + 2 * u32::from(away) - 1;
    }
}

const TWO_TO_64: f64 = 18_446_744_073_709_551_616.0;

/// The cast saturates, so a certain event gets the greatest uniform.
fn threshold(chance: f64) -> u64 {
    (chance * TWO_TO_64) as u64
}
