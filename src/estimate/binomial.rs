//! Confidence bounds for a chance, from Chernoff's inequality. They hold for independent trials
//! even if the trials' chances differ, and they are tight near 0 and 1.

/// A bound that the chance exceeds with probability at most `alpha`.
pub fn upper_share(hits: u64, trials: u64, alpha: f64) -> f64 {
    if hits >= trials {
        return 1.0;
    }
    let share = hits as f64 / trials as f64;
    let allowed = -libm::log(alpha) / trials as f64;
    let term = |seen: f64, chance: f64| if seen > 0.0 { seen * libm::log(seen / chance) } else { 0.0 };
    let mut inside = share;
    let mut outside = 1.0;
    for _ in 0..40 {
        let chance = inside.midpoint(outside);
        let divergence = term(share, chance) + term(1.0 - share, 1.0 - chance);
        *(if divergence <= allowed { &mut inside } else { &mut outside }) = chance;
    }
    outside
}

/// A bound that the chance falls below with probability at most `alpha`.
pub fn lower_share(hits: u64, trials: u64, alpha: f64) -> f64 {
    1.0 - upper_share(trials - hits, trials, alpha)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_is_missed_no_more_often_than_alpha() {
        const TRIALS: u64 = 200;
        for chance in [0.01, 0.2, 0.5, 0.97_f64] {
            let mut mass = (1.0 - chance).powi(TRIALS as i32);
            let mut missed = 0.0;
            for hits in 0..=TRIALS {
                missed += if upper_share(hits, TRIALS, 0.05) < chance { mass } else { 0.0 };
                mass *= (TRIALS - hits) as f64 / (hits + 1) as f64 * chance / (1.0 - chance);
            }
            assert!(missed <= 0.05, "{chance}: {missed}");
        }
        assert!((upper_share(0, TRIALS, 0.05) - (1.0 - 0.05_f64.powf(0.005))).abs() < 1e-9);
    }
}
