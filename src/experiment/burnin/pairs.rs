//! What the coupled pairs of a round show.

use super::round::Round;
use super::{Basis, Burnin, noise};
use crate::ensemble::EnsembleProgress;
use crate::estimate::{Crossings, upper_share};

pub struct Pairs<'a> {
    burnin: &'a Burnin,
    round: &'a Round,
    /// For each kind, the pairs that have not met at each time.
    unmet: Vec<&'a [u64]>,
    /// At each time, what they give for the distance. It is a bound, but on the lagged basis an estimate. It is empty without pairs.
    pub distances: Vec<f64>,
}

impl<'a> Pairs<'a> {
    /// With lag L, the distance at t is at most Σ_j P(unmet at t + jL). The round ends at L, so pairs
    /// still unmet then are charged as if they went on meeting at the same rate.
    pub fn new(burnin: &'a Burnin, progress: &'a [EnsembleProgress]) -> Self {
        let round = &burnin.search.round;
        let unmet: Vec<_> = progress.iter().map(|pairs| pairs.tally.unmet()).collect();
        let alpha = noise::pair_alpha(burnin.alpha(), burnin, round);
        let share = |unmet: u64| upper_share(unmet, round.pairs.into(), alpha);
        let at = |unmet: &[u64], time: usize| {
            let late = if round.basis == Basis::Lagged { share(unmet[unmet.len() - 1]) } else { 0.0 };
            (share(unmet[time]) + late / (1.0 - late) + burnin.chain.rounding_error(round.times[time]))
                .min(1.0)
        };
        let of_worst_kind = |time| unmet.iter().map(|unmet| at(unmet, time)).reduce(f64::max);
        Self { burnin, round, distances: (0..round.times.len()).filter_map(of_worst_kind).collect(), unmet }
    }

    /// The first time at which they give ε. Monotone pairs that are too few for that need only give as little as they can.
    pub fn meeting_time(&self) -> Option<u32> {
        let shortfall = noise::pairs_needed(self.burnin, self.round) as f64 / f64::from(self.round.pairs);
        let is_coarse = shortfall > 1.0 && self.round.basis == Basis::Monotone;
        let level = |t: u32| {
            if is_coarse { 1.5 * shortfall * self.burnin.eps } else { self.burnin.claimed_distance(t) }
        };
        let (&t, _) =
            self.round.times.iter().zip(&self.distances).find(|&(&t, &distance)| distance <= level(t))?;
        Some(t)
    }

    /// The greatest share of one kind that is apart at the end.
    pub fn share_apart(&self) -> f64 {
        let apart = self.unmet.iter().filter_map(|unmet| unmet.last()).max();
        apart.map_or(0.0, |&apart| apart as f64 / f64::from(self.round.pairs))
    }

    /// The lagged pairs of a kind, if some met early, and none of the many others has since the `middle`-th time.
    pub fn stalled(&self, middle: usize) -> Option<Crossings> {
        /// With fewer pairs met than this, the coupling may simply be too weak for the model.
        const LEAST_MET: f64 = 0.03;
        let pairs = u64::from(self.round.pairs);
        let has_stalled = |unmet: &&&[u64]| {
            let share = unmet[middle] as f64 / pairs as f64;
            Some(&unmet[middle]) == unmet.last() && (2.0 * self.burnin.eps..1.0 - LEAST_MET).contains(&share)
        };
        let can_tell = self.round.basis == Basis::Lagged && pairs >= 64;
        let apart = self.unmet.iter().find(has_stalled).filter(|_| can_tell)?[middle];
        Some(Crossings { were_on: [pairs - apart, apart], left: [0; 2] })
    }
}
