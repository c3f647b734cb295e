//! Metropolis's rule for moves of a sparse graph.
//!
//! A large network takes 10⁹ steps, over which the tables of `kernel::acceptance` would err too much. So
//! the log odds have finer units, and the chance is a double from `libm`, which is the same on every machine.

use super::lists::Lists;
use crate::graph::{Neighbours, Pair};
use crate::model::ergm::Ergm;
use crate::model::ergm::change_tables::{ChangeTables, Flip};

pub struct Weights {
    pub tables: ChangeTables,
    /// That of the tables, in nats.
    pub unit: f64,
    /// Counting the partners of two hubs takes long, so it is left out if they change nothing.
    needs_partners: bool,
}

impl Weights {
    /// The model's constraints under these coefficients. None may be greater than its own, so the tables cannot overflow.
    pub fn new(ergm: &Ergm, coefficients: &[f64]) -> Self {
        let constraints = &ergm.compiled.constraints;
        let (tables, unit) = ChangeTables::finest(
            ergm.statistics(),
            coefficients,
            constraints,
            ergm.max_degrees(),
            ergm.most_flips(),
        )
        .expect("the model has checked its tables");
        let needs_partners = tables.has_side_partners()
            || tables.by_partners.iter().any(|&entry| entry != tables.by_partners[0]);
        Self { tables, unit, needs_partners }
    }

    /// In nats.
    #[inline(always)]
    pub fn log_odds(&self, graph: impl Neighbours, [i, j]: Pair) -> f64 {
        let pair = (i as usize, j as usize);
        let partners = if self.needs_partners { graph.overlap(pair.0, graph.in_row(pair.1)) } else { 0 };
        self.tables.log_odds_of(Flip { graph, pair, is_present: graph.has(pair.0, pair.1), partners }) as f64
            * self.unit
    }

    /// Replaces some edges by as many others, if the uniform accepts that.
    pub fn try_move(&self, lists: &mut Lists, removed: &[Pair], added: &[Pair], uniform: u64) -> bool {
        let mut log_ratio = 0.0;
        for &pair in removed {
            lists.remove(pair);
            log_ratio -= self.log_odds(&*lists, pair);
        }
        for &pair in added {
            log_ratio += self.log_odds(&*lists, pair);
            lists.insert(pair);
        }
        let is_accepted = accepts(log_ratio, 1.0, uniform);
        if !is_accepted {
            added.iter().for_each(|&pair| lists.remove(pair));
            removed.iter().for_each(|&pair| lists.insert(pair));
        }
        is_accepted
    }
}

/// Some recent numbers with their exponentials. Most flips of a sparse graph have one of a few log odds.
pub struct Exponentials([[f64; 2]; 256]);

impl Exponentials {
    pub fn new() -> Self {
        Self([[0.0, 1.0]; 256])
    }

    #[inline(always)]
    pub fn of(&mut self, exponent: f64) -> f64 {
        let hash = exponent.to_bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56;
        let entry = &mut self.0[hash as usize];
        if entry[0] != exponent {
            *entry = [exponent, libm::exp(exponent)];
        }
        entry[1]
    }
}

/// `correction` is Hastings's: how much likelier the way back is to be proposed.
#[inline(always)]
pub fn accepts(log_ratio: f64, correction: f64, uniform: u64) -> bool {
    fraction(uniform) < correction * libm::exp(log_ratio)
}

/// A uniform as a number strictly between 0 and 1.
#[inline(always)]
pub fn fraction(uniform: u64) -> f64 {
    ((uniform >> 12) as i64 as f64 + 0.5) * f64::EPSILON
}
