//! A graph model's change statistics times its coefficients, as fixed-point tables.

use super::fixed::{self, MAX_LOG_RATIO};
use super::statistic::{Statistics, Term, running_sums};
use crate::error::{Result, require};
use crate::graph::Graph;

/// Adding the edge (i, j) raises the log weight of a graph by a sum of entries of these tables.
/// Degrees and shared partners are counted without that edge. A table of zeros is left empty.
#[derive(Clone, Debug)]
pub struct ChangeTables {
    /// By the number of partners that i and j share. Never empty; it holds the `edges` term too.
    pub by_partners: Vec<i64>,
    /// For i and for j.
    pub by_vertex: Vec<i64>,
    /// By the degree of i, and of j.
    pub by_degree: Vec<i64>,
    /// For each shared partner k: by the partners that k shares with i, and with j.
    pub by_side_partners: Vec<i64>,
    /// Each vertex's class, and the weight added if those of i and j agree.
    pub by_class: Vec<(Vec<u32>, i64)>,
}

impl ChangeTables {
    pub fn new(statistics: &Statistics, coefficients: &[f64]) -> Result<Self> {
        let vertices = statistics.vertices;
        let [mut by_partners, mut by_vertex, mut by_degree, mut by_side_partners] =
            [(); 4].map(|()| vec![0.0; vertices]);
        let mut by_class = Vec::new();
        let mut greatest_change = 0.0;
        for ((term, name), &coefficient) in statistics.terms.iter().zip(&statistics.names).zip(coefficients) {
            let mut add = |table: &mut [f64], values: &[f64], uses: usize| {
                let size = values.iter().fold(0.0, |size, value| value.abs().max(size));
                greatest_change += coefficient.abs() * size * uses as f64;
                table.iter_mut().zip(values).for_each(|(entry, value)| *entry += coefficient * value);
            };
            let increments = term.increments(vertices);
            match term {
                Term::Edges => add(&mut by_partners, &vec![1.0; vertices], 1),
                Term::Triangles => add(&mut by_partners, &running_sums(&vec![1.0; vertices]), 1),
                Term::Stars(_) | Term::Gwdegree(_) => add(&mut by_degree, &increments, 2),
                Term::Gwesp(_) => {
                    add(&mut by_partners, &running_sums(&increments), 1);
                    add(&mut by_side_partners, &increments, 2 * vertices);
                }
                Term::EndValues(values) => add(&mut by_vertex, values, 2),
                Term::SameClass(classes) => {
                    greatest_change += coefficient.abs();
                    by_class.push((classes.clone(), fixed::from_nats(coefficient)));
                }
            }
            require!(
                greatest_change <= MAX_LOG_RATIO,
                "the model would overflow: with {name}, one edge could change the log weight by more than {MAX_LOG_RATIO:e}"
            );
        }
        let convert = |table: Vec<f64>| table.into_iter().map(fixed::from_nats).collect::<Vec<_>>();
        let unless_zero =
            |table: Vec<i64>| if table.iter().all(|&entry| entry == 0) { Vec::new() } else { table };
        by_class.retain(|&(_, weight)| weight != 0);
        Ok(Self {
            by_partners: convert(by_partners),
            by_vertex: unless_zero(convert(by_vertex)),
            by_degree: unless_zero(convert(by_degree)),
            by_side_partners: unless_zero(convert(by_side_partners)),
            by_class,
        })
    }

    /// The log ratio of the weights of the graph with and without the edge (i, j).
    /// This is the plain definition; the fast engines have their own.
    pub fn log_odds(&self, graph: &Graph, i: usize, j: usize) -> i64 {
        let entry = |table: &[i64], index: usize| table.get(index).copied().unwrap_or(0);
        let present = usize::from(graph.has(i, j));
        let mut log_odds = self.by_partners[graph.shared_partners(i, j)];
        for end in [i, j] {
            log_odds += entry(&self.by_vertex, end) + entry(&self.by_degree, graph.degree(end) - present);
            for k in graph.neighbours(i).filter(|&k| graph.has(j, k)) {
                log_odds += entry(&self.by_side_partners, graph.shared_partners(end, k) - present);
            }
        }
        let matches = self.by_class.iter().filter(|(classes, _)| classes[i] == classes[j]);
        log_odds + matches.map(|(_, weight)| weight).sum::<i64>()
    }

    /// Whether the log_odds depends on the number of shared partners alone.
    pub fn is_by_partners_alone(&self) -> bool {
        [&self.by_vertex, &self.by_degree, &self.by_side_partners].iter().all(|table| table.is_empty())
            && self.by_class.is_empty()
    }

    /// Whether no edge's log_odds falls when another edge is added.
    pub fn is_monotone(&self) -> bool {
        self.by_side_partners.is_empty() && self.by_partners.is_sorted() && self.by_degree.is_sorted()
    }

    /// Whether all graphs have the same weight.
    pub fn is_uniform(&self) -> bool {
        // Terms can cancel, so ask the gains themselves. Every entry in use enters one of these.
        let vertices = self.by_partners.len();
        let mut graph = Graph::empty(vertices);
        let is_zero = |log_odds: i64| log_odds.abs() <= 4 * vertices as i64;
        let pairs = || (0..vertices).flat_map(|i| (0..i).map(move |j| (i, j)));
        pairs().all(|(i, j)| is_zero(self.log_odds(&graph, i, j)))
            && (2..vertices).all(|k| {
                graph.toggle(0, k);
                graph.toggle(1, k);
                is_zero(self.log_odds(&graph, 0, 1)) && is_zero(self.log_odds(&graph, 0, k))
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded_cases(200))]
        #[test]
        fn the_gain_of_an_edge_equals_a_recount(
            vertices in 2..80usize,
            density in prop::sample::select(vec![0.05, 0.5, 0.95, 1.0]),
            decay in prop::sample::select(vec![0.0, 0.25, 1.5]),
            coefficients in prop::collection::vec(-2.0..2.0, 8),
            uniforms in prop::collection::vec(0.0..1.0, 80 * 80),
            (i, offset) in (0..80usize, 0..80usize),
        ) {
            let terms = vec![
                Term::Edges,
                Term::Triangles,
                Term::Stars(2),
                Term::Stars(3),
                Term::Gwesp(decay),
                Term::Gwdegree(decay),
                Term::SameClass((0..vertices as u32).map(|i| i % 3).collect()),
                Term::EndValues(uniforms[..vertices].to_vec()),
            ];
            let statistics = Statistics { vertices, names: vec![String::new(); terms.len()], terms };
            let complete = Graph::complete(vertices);
            let mut graph = Graph::from_edges(vertices, complete.edges().filter(|(i, j)| uniforms[80 * i + j] < density));
            let (i, j) = (i % vertices, (i % vertices + 1 + offset % (vertices - 1)) % vertices);
            let log_odds = ChangeTables::new(&statistics, &coefficients).unwrap().log_odds(&graph, i, j);

            let log_weight = |graph: &Graph| statistics.count(graph).iter().zip(&coefficients).map(|(s, c)| s * c).sum::<f64>();
            let before = log_weight(&graph);
            graph.toggle(i, j);
            let change = (log_weight(&graph) - before) * if graph.has(i, j) { 1.0 } else { -1.0 };
            prop_assert!((log_odds - fixed::from_nats(change)).abs() < fixed::from_nats(1e-6));
        }
    }
}
