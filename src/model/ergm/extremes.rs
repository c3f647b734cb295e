//! Allowed graphs that stand in for the empty and the complete one, where a model rules those out.

use super::change_tables::ChangeTables;
use super::compiled::CompiledErgm;
use crate::fixed::Fixed;
use crate::graph::{Graph, Matrix};

/// Any change of a penalty moves the log odds by more than this, and rounding by far less.
const LEAST_PENALTY: f64 = 50.0;

impl CompiledErgm {
    /// A graph with few edges that the model allows, if one is found.
    pub fn sparsest(&self) -> Option<Graph> {
        let empty = Graph::on(self.dyads());
        if self.violation(&empty).is_none() {
            return Some(empty);
        }
        // Near vertices come first, so that each gets its edges before any gets many.
        let mut pairs: Vec<_> = self.dyads().all().collect();
        pairs.sort_by_key(|&(i, j)| i.abs_diff(j));
        self.grown(pairs, LEAST_PENALTY).or_else(|| self.fullest())
    }

    /// The graph that takes each pair in turn unless that is forbidden, if the model allows it. That packs the first
    /// vertices tightly. The way to the complete graph may lead through forbidden ones, so that is tried too.
    pub fn fullest(&self) -> Option<Graph> {
        let every_pair = || self.grown(self.dyads().all(), f64::NEG_INFINITY);
        self.grown(self.dyads().all(), -LEAST_PENALTY).or_else(every_pair)
    }

    /// Takes each pair whose log odds are above a threshold, by the constraints alone.
    fn grown(&self, pairs: impl IntoIterator<Item = (usize, usize)>, threshold: f64) -> Option<Graph> {
        let no_terms = vec![0.0; self.coefficients.len()];
        let penalties =
            ChangeTables::new(&self.statistics, &no_terms, &self.constraints, self.max_degrees).ok()?;
        let mut graph = Graph::on(self.dyads());
        for (i, j) in pairs {
            if Fixed(penalties.log_odds(Matrix::<0>(&graph), (i, j))).to_nats() > threshold {
                graph.toggle(i, j);
            }
        }
        self.violation(&graph).is_none().then_some(graph)
    }
}
