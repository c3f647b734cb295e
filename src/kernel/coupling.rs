//! One step of two copies of a chain that share their randomness. Each copy alone keeps the
//! kernel's law. `shaders/kernel/coupled_step.wgsl` is the twin.

use super::step::Site;
use super::{Proposal, Stepper};
use crate::flip_model::FlipModel;
use crate::rng::Draws;
use crate::state::State;

/// How often a step draws another proposal for the second copy, at most.
pub const MAX_REDRAWS: u32 = 12;

/// How two copies share their steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pairing {
    /// The steps that the first copy takes alone.
    pub lag: u32,
    /// Whether the second copy may redraw its proposal; see [`Outcome::can_be_redrawn`].
    pub redraws: bool,
    /// Whether this is a bounding chain: the first copy takes each site's least log odds over the states
    /// between the two, and the second its greatest. Neither then has the kernel's law, but every chain
    /// with the same draws stays between them.
    pub is_bounding: bool,
}

/// Two copies of a chain.
pub struct Pair<S> {
    pub copies: [S; 2],
    /// The number of sites on which they differ.
    pub distance: u32,
}

/// What one proposal would do to each copy.
#[derive(Clone, Copy)]
struct Outcome {
    is_one: [bool; 2],
    flips: [bool; 2],
}

impl Outcome {
    /// Whether the copies differ on the site, or both would stay as they are.
    ///
    /// Under `metropolis`, copies that differ on a site often both flip it, and still differ. So if
    /// the shared proposal is of this kind, the second copy draws others until it finds one of the
    /// same kind. That leaves its proposal uniform, and lets one copy flip while the other stays.
    #[inline(always)]
    fn can_be_redrawn(self) -> bool {
        self.is_one[0] != self.is_one[1] || self.flips == [false; 2]
    }
}

impl<P: Proposal> Stepper<P> {
    /// Takes the step that leaves time `t`. The `shared` proposal must not depend on the state.
    #[inline(always)]
    pub fn coupled_step<M: FlipModel + ?Sized>(
        &self,
        model: &M,
        pair: &mut Pair<M::State>,
        pairing: Pairing,
        t: u32,
        shared: (Site<M>, u64),
        draws: &mut impl Draws,
    ) {
        let coin = self.is_lazy && draws.coin(t);
        let moving = if t < pairing.lag { 1 } else { 2 };

        let mut outcome = self.outcome(model, pair, pairing, moving, shared, coin);
        let mut sites = [shared.0; 2];
        // Copies that have met could only exchange one rejection for another.
        if pairing.redraws && moving == 2 && pair.distance > 0 && outcome.can_be_redrawn() {
            for attempt in 0..MAX_REDRAWS {
                let redrawn = pair.copies[0].pick_site(draws.redraw_uniform(t, attempt));
                let other = self.outcome(model, pair, pairing, moving, redrawn, coin);
                if other.can_be_redrawn() {
                    sites[1] = redrawn.0;
                    outcome.flips[1] = other.flips[1];
                    break;
                }
            }
        }
        for (copy, site) in sites.into_iter().enumerate() {
            if outcome.flips[copy] {
                let agreed = pair.copies[0].get(site) == pair.copies[1].get(site);
                pair.distance = pair.distance + 2 * u32::from(agreed) - 1;
                pair.copies[copy].flip(site);
            }
        }
    }

    /// What a proposal would do to the first `moving` copies.
    ///
    /// Under a lazy kernel the coin proposes a value, which half of the time is the present one.
    /// Ones read the uniform from the top and zeros from the bottom, so that the copies tend to end
    /// on the same value.
    #[inline(always)]
    fn outcome<M: FlipModel + ?Sized>(
        &self,
        model: &M,
        pair: &Pair<M::State>,
        pairing: Pairing,
        moving: usize,
        (site, uniform): (Site<M>, u64),
        coin: bool,
    ) -> Outcome {
        let mut outcome = Outcome { is_one: [false; 2], flips: [false; 2] };
        let range = if pairing.is_bounding { model.log_odds_range(&pair.copies, site) } else { None };
        for (copy, state) in pair.copies.iter().enumerate().take(moving) {
            let is_one = state.get(site);
            let is_proposed = !self.is_lazy | (coin != is_one);
            let uniform = if is_one { !uniform } else { uniform };
            let threshold = match (model.threshold(state, is_one), range) {
                (Some(threshold), _) => threshold,
                (None, Some(range)) => self.threshold(range[copy].0, is_one),
                (None, None) => self.threshold(model.log_odds(state, site).0, is_one),
            };
            // A bound moves outward if any state between the two may flip the site, and inward only if all may.
            let deciding = if pairing.is_bounding { copy ^ usize::from(!is_one) } else { copy };
            let is_free = !model.is_blocked(&pair.copies[deciding], site);
            outcome.is_one[copy] = is_one;
            outcome.flips[copy] = is_proposed & is_free & (uniform <= threshold);
        }
        outcome
    }
}
