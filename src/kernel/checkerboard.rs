//! One step of the checkerboard kernel: a heat-bath move at every site of one colour, and then at every other.
//!
//! The sites of a colour, in ascending order, fill words of 32. A word has 64 random *planes*, and the k-th holds the k-th
//! highest bit of each site's uniform. A site becomes 1 if its uniform is below its threshold, which the first
//! plane that differs from the threshold settles. So fast paths can decide a whole word from a few planes.

use crate::fixed::Fixed;
use crate::flip_model::FlipModel;
use crate::rng::ChainRng;
use crate::state::{Bits, State};

/// A Philox block gives four planes.
pub const BLOCKS: u32 = u64::BITS / 4;

/// On average, 32 sites are decided after two blocks.
#[cfg(feature = "gpu")]
pub const WORDS_PER_MOVE: f64 = 0.25;

/// The number of uniforms that make a site with these log odds 1.
pub fn threshold(log_odds: i64) -> u64 {
    const UNIFORMS: f64 = (1_u128 << 64) as f64;
    // The lesser of the two chances is the one that a double holds accurately.
    let rarer = (UNIFORMS / (1.0 + libm::exp(Fixed(log_odds).to_nats().abs()))) as u64;
    if log_odds > 0 { rarer.max(1).wrapping_neg() } else { rarer }
}

/// A bound on how far the law after some moves lies from that of exact arithmetic, if no log odds are a
/// sum of more than so many rounded `terms`.
pub fn rounding_error(moves: f64, terms: usize) -> f64 {
    // An error e in the log odds gives a move a divergence of at most e²/8. Pinsker's inequality turns the sum into a distance.
    let error = terms as f64 * Fixed(1).to_nats();
    (moves * error * error / 16.0).sqrt()
}

/// Takes the step that leaves time `t`, in one copy or in two that share their uniforms. `first_colour` has
/// the sites that move first. For `is_bounding`, see [`Pairing`](super::Pairing).
pub fn sweep<S: State>(
    model: &dyn FlipModel<State = S>,
    first_colour: &Bits,
    copies: &mut [S],
    is_bounding: bool,
    rng: ChainRng,
    t: u32,
) {
    for (colour, sites) in (0..).zip([first_colour, &first_colour.opposite()]) {
        let mut planes = Vec::new();
        for (rank, index) in (0_u32..).zip(sites.sites_of_ones()) {
            if rank % 32 == 0 {
                planes.clear();
            }
            let mut uniform_has_one = |plane: u32| {
                if plane as usize == planes.len() {
                    planes.extend(rng.planes(t, first_place(colour, rank / 32) + plane / 4));
                }
                planes[plane as usize] >> (rank % 32) & 1 == 1
            };
            let site = copies[0].site(index as u64);
            let range =
                copies.as_array().filter(|_| is_bounding).and_then(|pair| model.log_odds_range(pair, site));
            for (copy, state) in copies.iter_mut().enumerate() {
                let log_odds = range.map_or_else(|| model.log_odds(state, site), |range| range[copy]);
                if is_below(&mut uniform_has_one, threshold(log_odds.0)) != state.get(site) {
                    state.flip(site);
                }
            }
        }
    }
}

/// Where the blocks of a word begin in the [stream of planes](ChainRng::planes).
pub fn first_place(colour: u32, word: u32) -> u32 {
    (2 * word + colour) * BLOCKS
}

/// Whether a threshold has a one in a plane.
pub fn has_one(threshold: u64, plane: u32) -> bool {
    threshold >> (63 - plane) & 1 == 1
}

fn is_below(mut uniform_has_one: impl FnMut(u32) -> bool, threshold: u64) -> bool {
    let differing = (0..u64::BITS).find(|&plane| uniform_has_one(plane) != has_one(threshold, plane));
    differing.is_some_and(|plane| has_one(threshold, plane))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn thresholds_are_accurate_and_those_of_opposite_odds_add_up_to_one() {
        for log_odds in (1..300).map(|step| Fixed::from_nats(f64::from(step) / 13.0)) {
            let chance = threshold(-log_odds.0) as f64 / 2_f64.powi(64);
            assert!((chance.ln() - (-chance).ln_1p() + log_odds.to_nats()).abs() < 1e-9, "{log_odds:?}");
            assert_eq!(threshold(log_odds.0).wrapping_add(threshold(-log_odds.0)), 0);
        }
        assert_eq!(
            [-100.0, 0.0, 100.0].map(|nats| threshold(Fixed::from_nats(nats).0)),
            [0, 1 << 63, u64::MAX]
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded_cases(256))]
        #[test]
        fn planes_compare_as_whole_numbers_do(threshold: u64, noise: u64, shared in 0..=64_u32) {
            let uniform = threshold ^ noise.checked_shr(shared).unwrap_or(0);
            prop_assert_eq!(is_below(|plane| has_one(uniform, plane), threshold), uniform < threshold);
        }
    }
}
