//! How much chains remember of the side of a divide that they were on.

use super::upper_share;

/// For each side: the chains that were on it at one time, and those of them that were on the other side later.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Crossings {
    pub were_on: [u64; 2],
    pub left: [u64; 2],
}

impl Crossings {
    /// From each chain's side at the two times.
    pub fn count(sides: impl Iterator<Item = (bool, bool)>) -> Self {
        let mut crossings = Self::default();
        for (before, after) in sides {
            crossings.were_on[usize::from(before)] += 1;
            crossings.left[usize::from(before)] += u64::from(before != after);
        }
        crossings
    }

    /// How much likelier a chain is to end on a side if it began there. For a chain of two states that is e^(−lag/τ), with
    /// the relaxation time τ, whether or not the chains have settled. It is NaN if a side was empty.
    pub fn memory(&self) -> f64 {
        1.0 - (0..2).map(|side| self.left[side] as f64 / self.were_on[side] as f64).sum::<f64>()
    }

    /// A bound that the memory falls below with probability at most `alpha`.
    pub fn least_memory(&self, alpha: f64) -> f64 {
        1.0 - (0..2).map(|side| upper_share(self.left[side], self.were_on[side], alpha / 2.0)).sum::<f64>()
    }
}

/// The fewest steps in which a chain can come within `eps` from every start, if it has this memory over a lag.
pub fn least_mixing_time(memory: f64, lag: u32, eps: f64) -> f64 {
    if memory > 0.0 { f64::from(lag) * libm::log(2.0 * eps) / libm::log(memory) } else { 0.0 }
}

/// The value that best splits some values in two: midway between the means of those below it and those above.
pub fn divide_of(values: &[f64]) -> f64 {
    const ROUNDS: usize = 12;
    let mean_of = |is_taken: &dyn Fn(f64) -> bool| {
        let taken = values.iter().filter(|&&value| is_taken(value));
        taken.clone().sum::<f64>() / taken.count() as f64
    };
    (0..ROUNDS).fold(mean_of(&|_| true), |divide, _| {
        mean_of(&|value| value <= divide).midpoint(mean_of(&|value| value > divide))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_leak_is_remembered_and_a_fair_coin_is_not() {
        let leak = Crossings { were_on: [4000, 40], left: [40, 0] };
        let coin = Crossings::count((0..4000).map(|chain| (chain % 2 == 0, chain % 4 < 2)));
        assert!(leak.memory() == 0.99 && (0.7..0.99).contains(&leak.least_memory(1e-4)));
        assert!(coin.memory() == 0.0 && least_mixing_time(coin.least_memory(1e-4), 100, 0.05) == 0.0);
        assert!((least_mixing_time(0.1, 100, 0.05) - 100.0).abs() < 1e-9);
    }

    #[test]
    fn the_divide_lies_between_two_phases_of_unlike_weight() {
        let values: Vec<_> =
            (0..100).map(|chain| f64::from(chain % 10 + if chain < 95 { 0 } else { 30 })).collect();
        assert!((10.0..35.0).contains(&divide_of(&values)));
    }
}
