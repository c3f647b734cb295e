//! The size of a chain's second eigenvalue, from products with its matrix alone.

use crate::error::Result;

/// The first look at an iteration. Each further one comes after twice as many products.
const FIRST_LOOK: usize = 8;
const ROUNDING: f64 = 1e-14;
/// A vector counts as one mode if a product leaves its direction by less than this share of the gap below 1. A mixture
/// of slow modes also shrinks at a steady rate, which is not that of the slowest.
const MOST_RESIDUAL: f64 = 1e-3;
/// After this many relaxation times, any slower mode has come to the fore.
const TELLING_TIMES: f64 = 20.0;

/// By Lanczos's method, for a symmetric matrix whose `first` unit eigenvector has the eigenvalue 1. There is
/// none if `most` products do not settle it.
pub fn second_largest(
    apply: impl Fn(&[f64], &mut [f64]) -> Result<()>,
    first: &[f64],
    mut vector: Vec<f64>,
    most: usize,
) -> Result<Option<f64>> {
    let mut previous = vec![0.0; vector.len()];
    let mut product = previous.clone();
    remove(&mut vector, first);
    normalise(&mut vector);
    // The diagonal of a tridiagonal matrix, each entry with the one to its left.
    let mut entries = Vec::new();
    let mut beside = 0.0;
    let mut estimates = Settling::within(1e-7);
    while entries.len() < most {
        apply(&vector, &mut product)?;
        product.iter_mut().zip(&previous).for_each(|(entry, previous)| *entry -= beside * previous);
        entries.push([remove(&mut product, &vector), beside]);
        remove(&mut product, first);
        beside = normalise(&mut product);
        // The vectors then span all that the start has a part in.
        if beside < 1e-10 {
            let size = spectral_radius(&entries);
            return Ok((beside <= MOST_RESIDUAL * (1.0 - size)).then_some(size));
        }
        if estimates.is_due(entries.len()) && estimates.has_settled(spectral_radius(&entries)) {
            return Ok(estimates.last);
        }
        [previous, vector, product] = [vector, product, previous];
    }
    Ok(None)
}

/// For any matrix: the factor by which masses that add up to zero shrink with each product, in the long run.
pub fn decay(
    apply: impl Fn(&mut Vec<f64>) -> Result<()>,
    stationary: &[f64],
    mut masses: Vec<f64>,
    most: usize,
) -> Result<Option<f64>> {
    let mut log_factors = Vec::new();
    let mut estimates = Settling::within(1e-4);
    while log_factors.len() < most {
        let before = estimates.is_due(log_factors.len() + 1).then(|| masses.clone());
        apply(&mut masses)?;
        let total: f64 = masses.iter().sum();
        masses.iter_mut().zip(stationary).for_each(|(mass, target)| *mass -= total * target);
        let factor = normalise(&mut masses);
        if factor < 1e-13 {
            return Ok(Some(0.0));
        }
        log_factors.push(libm::log(factor));
        let Some(mut before) = before else { continue };
        // Complex eigenvalues make the factors swing, so the later half of them is averaged.
        let late = &log_factors[log_factors.len() / 2..];
        let size = libm::exp(late.iter().sum::<f64>() / late.len() as f64);
        remove(&mut before, &masses);
        let is_one_mode = normalise(&mut before) <= (MOST_RESIDUAL * (1.0 - size)).max(ROUNDING);
        let has_run_long = log_factors.len() as f64 * (1.0 - size) >= TELLING_TIMES;
        if estimates.has_settled(size) && (is_one_mode || has_run_long) {
            return Ok(Some(size));
        }
    }
    Ok(None)
}

/// Estimates of an eigenvalue, until their gap below 1 changes by less than some share.
struct Settling {
    share: f64,
    last: Option<f64>,
}

impl Settling {
    fn within(share: f64) -> Self {
        Self { share, last: None }
    }

    fn is_due(&self, products: usize) -> bool {
        products >= FIRST_LOOK && products.is_power_of_two()
    }

    fn has_settled(&mut self, estimate: f64) -> bool {
        let tolerance = (self.share * (1.0 - estimate)).max(ROUNDING);
        self.last.replace(estimate).is_some_and(|last| (last - estimate).abs() <= tolerance)
    }
}

/// Takes the part along a unit vector out of another, and returns its size.
fn remove(vector: &mut [f64], unit: &[f64]) -> f64 {
    let size: f64 = vector.iter().zip(unit).map(|(a, b)| a * b).sum();
    vector.iter_mut().zip(unit).for_each(|(entry, along)| *entry -= size * along);
    size
}

/// Returns the length that the vector had.
fn normalise(vector: &mut [f64]) -> f64 {
    let length = vector.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
    vector.iter_mut().for_each(|entry| *entry /= length.max(f64::MIN_POSITIVE));
    length
}

/// The least x for which x − T and x + T both have only positive pivots, by bisection.
fn spectral_radius(entries: &[[f64; 2]]) -> f64 {
    let exceeds = |x: f64, sign: f64| {
        let next = |pivot: f64, [diagonal, beside]: &[f64; 2]| {
            Some(x - sign * diagonal - beside * beside / pivot).filter(|&next| next > 0.0)
        };
        entries.iter().try_fold(1.0, next).is_some()
    };
    let [mut low, mut high] = [0.0, 1.0_f64];
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = high.midpoint(low);
        *(if exceeds(middle, 1.0) && exceeds(middle, -1.0) { &mut high } else { &mut low }) = middle;
    }
    high
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_mode_never_passes_for_a_far_slower_one_beside_it() {
        let gap_of = |gaps: [f64; 3], most| {
            let apply = |masses: &mut Vec<f64>| {
                masses.iter_mut().zip(gaps).for_each(|(mass, gap)| *mass *= 1.0 - gap);
                Ok(())
            };
            decay(apply, &[0.0; 3], vec![0.02, 1.0, 1.0], most).unwrap().map(|size| 1.0 - size)
        };
        assert_eq!(gap_of([1e-10, 1e-5, 0.9], 4096), None);
        for (gaps, most) in [([1e-10, 1e-3, 0.9], 65_536), ([1e-10, 0.5, 0.9], 512)] {
            assert!((gap_of(gaps, most).unwrap() / 1e-10 - 1.0).abs() < 1e-3);
        }
    }
}
