//! Linear statistics that are learned from the means of the sites.
//!
//! Any weights give a true lower bound on the distance, provided that other chains measure them than chose them.

use serde::{Deserialize, Serialize};

/// How many of some chains have each site 1.
#[derive(Clone, Debug, PartialEq)]
pub struct SiteSums {
    pub sums: Vec<u32>,
    pub chains: u32,
}

/// A weight for each site. Its weighted sum should tell some chains from those that stand in for π.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    #[serde(with = "crate::words::bytes")]
    pub weights: Vec<i8>,
}

impl Witness {
    /// Weighs every difference. That suits a distance which is spread over many sites.
    pub fn of_all_sites(ours: &SiteSums, reference: &SiteSums) -> Self {
        Self::learn(ours, reference, 0.0)
    }

    /// Weighs only the differences that stand out from the noise of all sites. That suits a few slow sites among many.
    pub fn of_clear_sites(ours: &SiteSums, reference: &SiteSums) -> Self {
        Self::learn(ours, reference, (2.0 * libm::log(ours.sums.len() as f64)).sqrt())
    }

    /// Each weight is the difference of the means, less some standard errors, over the site's variance. For independent
    /// sites that is about the log likelihood ratio.
    fn learn(ours: &SiteSums, reference: &SiteSums, standard_errors: f64) -> Self {
        let [of_ours, of_reference] = [ours, reference].map(|sums| f64::from(sums.chains.max(1)).recip());
        let weight = |(&first, &second): (&u32, &u32)| {
            if first | second == 0 {
                return 0.0;
            }
            let [p, q] = [f64::from(first) * of_ours, f64::from(second) * of_reference];
            let mean = p.midpoint(q);
            let variance = mean * (1.0 - mean) + of_ours;
            let noise = standard_errors * (variance * (of_ours + of_reference)).sqrt();
            (((p - q).abs() - noise).max(0.0) / variance).copysign(p - q) as f32
        };
        let weights: Vec<_> = ours.sums.iter().zip(&reference.sums).map(weight).collect();
        let greatest = weights.iter().fold(f32::MIN_POSITIVE, |greatest, weight| weight.abs().max(greatest));
        let whole = |weight: &f32| (weight / greatest * f32::from(i8::MAX) + 0.5_f32.copysign(*weight)) as i8;
        Self { weights: weights.iter().map(whole).collect() }
    }

    /// The same with weights of at most this size.
    pub fn coarsened(&self, greatest: i8) -> Self {
        let scaled =
            |&weight: &i8| (f32::from(weight) * f32::from(greatest) / f32::from(i8::MAX)).round() as i8;
        Self { weights: self.weights.iter().map(scaled).collect() }
    }

    /// About the distance that its sum would show, if that were normal and the sites were independent.
    pub fn likely_distance(&self, ours: &SiteSums, reference: &SiteSums) -> f64 {
        let [of_ours, of_reference] = [ours, reference].map(|sums| f64::from(sums.chains).recip());
        let [mut shift, mut variance] = [0.0, f64::MIN_POSITIVE];
        for ((&weight, &first), &second) in self.weights.iter().zip(&ours.sums).zip(&reference.sums) {
            let [weight, p, q] =
                [weight.into(), f64::from(first) * of_ours, f64::from(second) * of_reference];
            shift += weight * (p - q);
            variance += weight * weight * (p * (1.0 - p)).midpoint(q * (1.0 - q));
        }
        // Where few sites are 1, a normal law would see far more than the whole shift.
        let greatest = self.weights.iter().map(|weight| weight.unsigned_abs()).max().unwrap_or(0).max(1);
        libm::erf(shift.abs() / (8.0 * variance).sqrt()).min(shift.abs() / f64::from(greatest))
    }

    /// The mean of its sum over some chains.
    pub fn mean(&self, sums: &SiteSums) -> f64 {
        let terms =
            self.weights.iter().zip(&sums.sums).map(|(&weight, &sum)| i64::from(weight) * i64::from(sum));
        terms.sum::<i64>() as f64 / f64::from(sums.chains)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_difference_beyond_the_noise_is_clear() {
        // One standard error is 22 chains.
        let mut ours = SiteSums { sums: [480, 520].repeat(100), chains: 1000 };
        let reference = SiteSums { sums: vec![500; 200], chains: 1000 };
        assert_eq!(Witness::of_clear_sites(&ours, &reference).weights, [0; 200]);
        assert_eq!(Witness::of_all_sites(&ours, &reference).weights, [-127, 127].repeat(100));

        ours.sums[7] = 300;
        let clear = Witness::of_clear_sites(&ours, &reference);
        assert!(
            clear
                .weights
                .iter()
                .enumerate()
                .all(|(site, &weight)| weight == if site == 7 { -127 } else { 0 })
        );
        assert_eq!(clear.mean(&ours), -127.0 * 0.3);
        // One site shows its own difference, and next to nothing of that shows in a sum of all.
        assert!((clear.coarsened(15).likely_distance(&ours, &reference) - 0.2).abs() < 0.04);
        assert!(Witness { weights: vec![1; 200] }.likely_distance(&ours, &reference) < 0.02);
    }
}
