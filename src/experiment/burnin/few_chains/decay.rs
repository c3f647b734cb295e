//! How one statistic forgets a start, from the means of a few chains.
//!
//! The means show the fall until it meets their noise. From there it is carried on at the slower of two measured rates:
//! that of the fall itself, and that of the statistic's autocorrelation once the chains have settled.

use crate::estimate::Moments;

/// A difference counts once it is so many standard errors. A search makes about a thousand comparisons.
pub const SIGNIFICANT: f64 = 4.5;
/// A fall slows down as its fast parts die out, so it is carried on this many times as slowly as it was measured.
const SLOWING: f64 = 1.25;
/// A count that is 0 in all but a share λ of the chains is at a distance λ from 0. Normal laws are so far apart if their
/// means differ by λ and their standard deviation is this.
const LEAST_SPREAD: f64 = 0.4;
/// An autocorrelation below this is taken to be none.
pub const UNCORRELATED: f64 = 0.1;

/// One statistic of some chains: by time, and then by chain.
pub type Series = Vec<Vec<f64>>;

/// What a statistic is like in the second half of a round.
#[derive(Clone, Copy, Debug)]
pub struct Settled {
    pub mean: f64,
    /// The unit in which shifts are measured. It is 0 only if the statistic has never changed.
    pub spread: f64,
    /// The steps in which its autocorrelation falls by a factor e.
    pub relaxation: f64,
}

impl Settled {
    /// From the chains of all starts. The times from `late` on are `interval` steps apart.
    pub fn new(starts: &[&Series], late: usize, interval: f64) -> Self {
        let values: Vec<_> =
            starts.iter().flat_map(|series| series[late..].iter().flatten()).copied().collect();
        let Moments { mean, sd, .. } = Moments::of(&values);
        let spread = sd.max(LEAST_SPREAD * least_gap(starts));
        let mut relaxation = interval / -libm::log(UNCORRELATED);
        for lag in 1..=(starts[0].len() - late) / 2 {
            let pairs = starts.iter().flat_map(|series| series[late..].iter().zip(&series[late + lag..]));
            let products: Vec<_> = pairs
                .flat_map(|(earlier, later)| earlier.iter().zip(later))
                .map(|(x, y)| (x - mean) * (y - mean))
                .collect();
            let correlation = Moments::of(&products).mean / (spread * spread);
            if spread == 0.0 || correlation <= UNCORRELATED.max(3.0 / (products.len() as f64).sqrt()) {
                break;
            }
            relaxation = relaxation.max(lag as f64 * interval / -libm::log(correlation.min(0.999)));
        }
        Self { mean, spread, relaxation }
    }
}

/// The least step between two values that is more than rounding, or 0 if there is none.
fn least_gap(starts: &[&Series]) -> f64 {
    let mut values: Vec<_> = starts.iter().flat_map(|series| series.iter().flatten()).copied().collect();
    values.sort_unstable_by(f64::total_cmp);
    let gaps = values
        .windows(2)
        .filter(|pair| pair[1] - pair[0] > 1e-9 * pair[0].abs())
        .map(|pair| pair[1] - pair[0]);
    gaps.min_by(f64::total_cmp).unwrap_or(0.0)
}

/// How far a statistic's mean is from where it settles, in units of its spread.
pub struct Decay {
    /// The times up to the last at which the shift is significant, each with the greatest shift from there on.
    seen: Vec<(f64, f64)>,
    /// The steps in which the shift falls by a factor e after those.
    tail: f64,
    relaxation: f64,
}

impl Decay {
    /// `series` has the first half of a round. The statistic must have a spread.
    pub fn new(times: &[u32], series: &[Vec<f64>], settled: Settled) -> Self {
        let shift_and_error = |values: &Vec<f64>| {
            let Moments { mean, sd, .. } = Moments::of(values);
            // The settled mean has an error too, which is less as it is over many times.
            let error = 1.1 * sd.max(settled.spread) / (values.len() as f64).sqrt();
            [(mean - settled.mean).abs(), error].map(|value| value / settled.spread)
        };
        let shifts: Vec<_> = series.iter().map(shift_and_error).collect();
        let last = shifts.iter().rposition(|[shift, error]| *shift > SIGNIFICANT * error).unwrap_or(0);
        let mut seen: Vec<_> = times
            .iter()
            .zip(&shifts[..=last])
            .map(|(&t, [shift, error])| (t.into(), shift + error))
            .collect();
        for place in (0..last).rev() {
            seen[place].1 = seen[place].1.max(seen[place + 1].1);
        }
        let (end, least) = seen[last];
        let of_fall = match seen.iter().rfind(|(_, shift)| *shift >= 3.0 * least) {
            Some((t, shift)) => (end - t) / libm::log(shift / least),
            None => end / 2.0,
        };
        Self { seen, tail: SLOWING * of_fall.max(settled.relaxation), relaxation: settled.relaxation }
    }

    pub fn at(&self, t: f64) -> f64 {
        let next = self.seen.partition_point(|&(time, _)| time <= t);
        let (time, shift) = self.seen[next - 1];
        let of_mean = match self.seen.get(next) {
            Some(&(later, lower)) => shift * libm::pow(lower / shift, (t - time) / (later - time)),
            None => shift * libm::exp((time - t) / self.tail),
        };
        // All chains begin alike, so even a start with the right mean must first spread out.
        of_mean.max(libm::exp(-t / self.relaxation))
    }
}

/// The distance between two normal laws whose means are so many standard deviations apart along independent axes.
pub fn distance(shifts: impl Iterator<Item = f64>) -> f64 {
    libm::erf((shifts.map(|shift| shift * shift).sum::<f64>() / 8.0).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::ChainRng;

    /// An autoregression whose mean falls from 300 spreads, by a factor e in every 1,000 steps.
    #[test]
    fn the_fall_is_carried_on_below_the_noise_and_not_too_soon() {
        let times: Vec<_> = (0..=40).map(|place| 1000 * place).collect();
        let kept = libm::exp(-1.0);
        for seed in 0..50 {
            let mut uniforms =
                ChainRng::new(seed, 0).start_uniforms().map(|uniform| uniform as f64 / 2f64.powi(64));
            let mut normal = || uniforms.by_ref().take(12).sum::<f64>() - 6.0;
            let mut series = vec![vec![300.0; 32]];
            for time in 0..40 {
                series.push(
                    series[time]
                        .iter()
                        .map(|value| kept * value + (1.0 - kept * kept).sqrt() * normal())
                        .collect(),
                );
            }
            let decay = Decay::new(&times, &series[..21], Settled::new(&[&series], 21, 1000.0));
            let enough = (0..).map(|t| f64::from(10 * t)).find(|&t| decay.at(t) <= 0.125).unwrap();
            let truth = 1000.0 * libm::log(300.0 / 0.125);
            assert!((truth..1.5 * truth).contains(&enough), "seed {seed}: {enough} for {truth}");
        }
    }
}
