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
}

/// How long some work takes, and what it returns.
pub fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let clock = Instant::now();
    let value = work()?;
    Ok((clock.elapsed().as_secs_f64(), value))
}
