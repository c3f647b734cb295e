//! How fast the autocorrelation of a statistic decays in stationary chains.
//!
//! It is a sum of exponentials, so its rate between one lag and twice that lag falls toward the slowest of them.

use super::Moments;

/// The first lags of those windows. The observations must span four times the last.
const LAGS: [usize; 8] = [1, 2, 3, 4, 6, 8, 12, 16];
/// The groups of chains that the jackknife leaves out in turn.
const GROUPS: usize = 32;
/// A correlation counts once it is this many of its standard errors.
const SIGNIFICANT: f64 = 4.0;
/// A window gives a time if its noise is below this share of it.
const MOST_NOISE: f64 = 0.08;

/// A correlation from all chains, and then without each group.
type Replicated = [f64; 1 + GROUPS];

/// For each window, the correlations at its two ends.
pub struct Autocorrelation([[Replicated; 2]; LAGS.len()]);

/// The lags in which a correlation falls by e.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decay {
    pub lags: f64,
    /// Its standard error.
    pub noise: f64,
    /// By how much it differs from the time in the window before, which for one exponential it does not.
    pub drift: f64,
}

impl Autocorrelation {
    /// Pools some statistics of like size, from evenly spaced values by statistic, time and chain. There is none if all are constant.
    pub fn of(statistics: &[Vec<Vec<f64>>]) -> Option<Self> {
        let centred = |values: &Vec<Vec<f64>>| {
            let mean = Moments::of(&values.concat()).mean;
            values.iter().map(|chains| chains.iter().map(|value| value - mean).collect()).collect()
        };
        let statistics: Vec<Vec<Vec<f64>>> = statistics.iter().map(centred).collect();
        let covariance = |lag: usize| -> Replicated {
            let mut sums = [0.0; GROUPS];
            for (earlier, later) in statistics.iter().flat_map(|values| values.iter().zip(&values[lag..])) {
                for (earlier, later) in earlier.chunks(GROUPS).zip(later.chunks(GROUPS)) {
                    sums.iter_mut()
                        .zip(earlier.iter().zip(later))
                        .for_each(|(sum, (earlier, later))| *sum += earlier * later);
                }
            }
            let (total, pairs) = (sums.iter().sum::<f64>(), (statistics[0].len() - lag) as f64);
            std::array::from_fn(|index| {
                (total - index.checked_sub(1).map_or(0.0, |group| sums[group])) / pairs
            })
        };
        let variance = covariance(0);
        let correlation =
            |lag| combined(covariance(lag), variance, |covariance, variance| covariance / variance);
        variance
            .iter()
            .all(|&variance| variance > 0.0)
            .then(|| Self(LAGS.map(|lag| [lag, 2 * lag].map(correlation))))
    }

    pub fn at_first_lag(&self) -> f64 {
        self.0[0][0][0]
    }

    /// From the latest window that noise leaves readable.
    pub fn decay(&self) -> Option<Decay> {
        let read = |(&lag, &[early, late]): (&usize, &[Replicated; 2])| {
            let time = |early: f64, late: f64| lag as f64 / libm::log(early / late);
            let times = combined(early, late, time);
            let [lags, noise] = [times[0], standard_error(times)];
            let is_readable = late[0] > SIGNIFICANT * standard_error(late) && noise < MOST_NOISE * lags;
            let before = LAGS
                .iter()
                .position(|&half| 2 * half == lag)
                .map_or(time(1.0, early[0]), |half| time(self.0[half][0][0], early[0]) / 2.0);
            is_readable.then(|| Decay { lags, noise, drift: (lags - before).abs() })
        };
        LAGS.iter().zip(&self.0).rev().find_map(read)
    }

    /// Whether in some window it clearly takes longer than so many lags to fall by e.
    pub fn outlasts(&self, lags: f64) -> bool {
        LAGS.iter().zip(&self.0).any(|(&lag, &[early, late])| {
            let excess =
                combined(early, late, |early, late| late - early.abs() * libm::exp(-(lag as f64) / lags));
            excess[0] > SIGNIFICANT * standard_error(excess)
        })
    }
}

fn combined(first: Replicated, second: Replicated, combine: impl Fn(f64, f64) -> f64) -> Replicated {
    std::array::from_fn(|index| combine(first[index], second[index]))
}

/// By the jackknife.
fn standard_error(replicated: Replicated) -> f64 {
    Moments::of(&replicated[1..]).se * (GROUPS - 1) as f64
}
