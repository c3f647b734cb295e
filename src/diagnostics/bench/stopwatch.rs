//! Repeated timings.

use crate::error::Result;
use std::time::Instant;

/// Something done each second.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub median: f64,
    /// Half the range of the repeats, as a share of the median.
    pub spread: f64,
}

impl Rate {
    pub fn measure(repeats: usize, mut once: impl FnMut() -> Result<f64>) -> Result<Self> {
        Ok(Self::of((0..repeats).map(|_| once()).collect::<Result<_>>()?))
    }

    pub fn of(mut rates: Vec<f64>) -> Self {
        rates.sort_by(f64::total_cmp);
        let median = rates[rates.len() / 2];
        Self { median, spread: (rates[rates.len() - 1] - rates[0]) / 2.0 / median }
    }

    /// Whether it is faster by more than the noise of both.
    pub fn beats(self, other: Self) -> bool {
        self.median * (1.0 - self.spread) > other.median * (1.0 + other.spread)
    }
}

/// The place of a rate that beats all others.
pub fn clear_winner(rates: &[Rate]) -> Option<usize> {
    rates.iter().position(|rate| rates.iter().filter(|&&other| rate.beats(other)).count() + 1 == rates.len())
}

/// How long some work takes, and what it returns.
pub fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let clock = Instant::now();
    let value = work()?;
    Ok((clock.elapsed().as_secs_f64(), value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_rate_wins_within_the_noise() {
        let [slow, middle, fast] = [[50.0, 51.0, 52.0], [90.0, 100.0, 110.0], [104.0, 105.0, 106.0]]
            .map(|rates| Rate::of(rates.into()));
        assert_eq!(clear_winner(&[slow, middle, fast]), None);
        assert_eq!(clear_winner(&[slow, fast]), Some(1));
    }
}
