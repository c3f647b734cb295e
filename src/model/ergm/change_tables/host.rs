//! The tables that have no twin in the shader. A model with any of them runs on the CPU.

use super::{Flip, FlipSums};
use crate::graph::Neighbours;
use std::sync::Arc;

/// By the degree of the tail's row, and then by that of the head's.
type ByDegree = Vec<[i64; 2]>;

#[derive(Clone, Debug)]
pub struct HostTables {
    /// A large network has too many values for a table of pairs.
    pub by_difference: Vec<ByDifference>,
    /// Each is for the vertices that are marked.
    pub by_degree_among: Vec<(Arc<[bool]>, ByDegree)>,
    /// Each vertex's class, and the weight added if those of i and j agree and there is an arc from j to i.
    pub if_returned_within: Vec<(Vec<u32>, i64)>,
}

/// A weight times a power of the difference of two vertices' values.
#[derive(Clone, Debug)]
pub struct ByDifference {
    pub values: Vec<f64>,
    pub power: f64,
    pub weight: f64,
}

impl ByDifference {
    fn log_odds(&self, (i, j): (usize, usize)) -> i64 {
        let difference = (self.values[i] - self.values[j]).abs();
        let is_plain = self.power == 1.0 || difference == 0.0;
        (self.weight * if is_plain { difference } else { libm::pow(difference, self.power) }) as i64
    }
}

impl HostTables {
    pub fn is_empty(&self) -> bool {
        let Self { by_difference, by_degree_among, if_returned_within } = self;
        by_difference.is_empty() && by_degree_among.is_empty() && if_returned_within.is_empty()
    }

    #[inline(always)]
    pub fn add_parts(&self, sums: &mut impl FlipSums) {
        if !self.is_empty() {
            sums.add(|flip| self.log_odds(flip));
        }
    }

    /// One call keeps these rarer terms out of the loops that every model runs.
    #[inline(never)]
    fn log_odds(&self, Flip { graph, pair: (i, j), is_present, .. }: Flip<impl Neighbours>) -> i64 {
        let own = usize::from(is_present);
        let of_degrees = |(is_marked, table): &(Arc<[bool]>, ByDegree)| {
            i64::from(is_marked[i]) * table[graph.degree(i) - own][0]
                + i64::from(is_marked[j]) * table[graph.degree(graph.in_row(j)) - own][1]
        };
        let returned =
            self.if_returned_within.iter().filter(|(classes, _)| classes[i] == classes[j] && graph.has(j, i));
        self.by_difference.iter().map(|term| term.log_odds((i, j))).sum::<i64>()
            + self.by_degree_among.iter().map(of_degrees).sum::<i64>()
            + returned.map(|(_, weight)| weight).sum::<i64>()
    }
}
