//! A graph model's change statistics times its coefficients, as fixed-point tables.
//! `shaders/model/ergm.wgsl` is the twin.

use super::statistics::{Shape, Statistics};
use crate::bits;
use crate::error::{Result, require};
use crate::fixed::{Fixed, MAX_LOG_RATIO};
use crate::graph::Graph;
use crate::wgsl::{ShaderSource, fragment};

/// An edge whose log odds are below minus this has less than the least chance of a 64-bit uniform.
const PROHIBITION: f64 = 100.0;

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
    /// The least and the most that one shared partner adds through that table.
    pub side_range: [i64; 2],
    /// Each vertex's class, and the weight added if those of i and j agree.
    pub by_class: Vec<(Vec<u32>, i64)>,
}

impl ChangeTables {
    pub fn new(statistics: &Statistics, coefficients: &[f64]) -> Result<Self> {
        let vertices = statistics.vertices();
        let [mut by_partners, mut by_vertex, mut by_degree, mut by_side_partners] =
            [(); 4].map(|()| vec![0.0; vertices]);
        let mut by_class = Vec::new();
        let mut greatest_change = 0.0;
        let terms = statistics.shapes().iter().zip(statistics.names()).zip(coefficients);
        let (finite, forbidding): (Vec<_>, Vec<_>) =
            terms.partition(|(_, coefficient)| coefficient.is_finite());
        let mut prohibitive = None;
        for ((shape, name), &coefficient) in finite.into_iter().chain(forbidding) {
            // −∞ becomes a weight that outweighs all finite terms, for any edge that raises its statistic.
            let forbids = coefficient.is_infinite();
            let coefficient = if forbids {
                *prohibitive.get_or_insert(-greatest_change - PROHIBITION)
            } else {
                coefficient
            };
            let mut add = |table: &mut [f64], values: &[f64], uses: usize| {
                let values = values.iter().map(|&value| if forbids { f64::from(value > 0.0) } else { value });
                let size = values.clone().fold(0.0, |size, value| value.abs().max(size));
                greatest_change += coefficient.abs() * size * uses as f64;
                table.iter_mut().zip(values).for_each(|(entry, value)| *entry += coefficient * value);
            };
            match shape {
                Shape::Edges => add(&mut by_partners, &vec![1.0; vertices], 1),
                Shape::Triangles => {
                    add(&mut by_partners, &(0..vertices).map(|count| count as f64).collect::<Vec<_>>(), 1)
                }
                Shape::ByDegree { increments, .. } => add(&mut by_degree, increments, 2),
                Shape::ByPartners { increments, .. } => {
                    add(&mut by_partners, &shape.function(), 1);
                    // An edge that raises its sides' partners has a shared partner itself.
                    if !forbids {
                        add(&mut by_side_partners, increments, 2 * vertices);
                    }
                }
                Shape::EndValues(values) => add(&mut by_vertex, values, 2),
                Shape::SameClass(classes) => {
                    greatest_change += coefficient.abs();
                    by_class.push((classes.clone(), Fixed::from_nats(coefficient).0));
                }
            }
            require!(
                greatest_change <= MAX_LOG_RATIO,
                "the model would overflow: with {name}, one edge could change the log weight by more than {MAX_LOG_RATIO:e}"
            );
        }
        let convert =
            |table: Vec<f64>| table.into_iter().map(|nats| Fixed::from_nats(nats).0).collect::<Vec<_>>();
        let unless_zero =
            |table: Vec<i64>| if table.iter().all(|&entry| entry == 0) { Vec::new() } else { table };
        by_class.retain(|&(_, weight)| weight != 0);
        let by_side_partners = convert(by_side_partners);
        let sides = || by_side_partners.iter().map(|entry| 2 * entry);
        Ok(Self {
            side_range: [sides().min().unwrap_or(0), sides().max().unwrap_or(0)],
            by_partners: convert(by_partners),
            by_vertex: unless_zero(convert(by_vertex)),
            by_degree: unless_zero(convert(by_degree)),
            by_side_partners: unless_zero(by_side_partners),
            by_class,
        })
    }

    /// The log ratio of the weights of the graph with and without the edge (i, j). `WORDS` is as in
    /// [`Graph::row_of_width`].
    #[inline(always)]
    pub fn log_odds<const WORDS: usize>(&self, graph: &Graph, i: usize, j: usize) -> i64 {
        let is_present = graph.has_of_width::<WORDS>(i, j);
        let partners = graph.shared_partners_of_width::<WORDS>(i, j);
        let own = self.own_log_odds(
            [i, j],
            #[inline(always)]
            || [graph.degree(i), graph.degree(j)],
            is_present,
            partners,
        );
        if self.has_side_partners() && partners > 0 {
            own + self.side_log_odds::<WORDS>(graph, i, j, is_present)
        } else {
            own
        }
    }

    /// The part of the log odds that the pair itself decides.
    #[inline(always)]
    pub fn own_log_odds(
        &self,
        [i, j]: [usize; 2],
        degrees: impl FnOnce() -> [usize; 2],
        is_present: bool,
        partners: usize,
    ) -> i64 {
        let own = usize::from(is_present);
        let mut sum = self.by_partners[partners];
        if !self.by_vertex.is_empty() {
            sum += self.by_vertex[i] + self.by_vertex[j];
        }
        if !self.by_degree.is_empty() {
            let [ours, theirs] = degrees();
            sum += self.by_degree[ours - own] + self.by_degree[theirs - own];
        }
        for (classes, weight) in &self.by_class {
            sum += weight * i64::from(classes[i] == classes[j]);
        }
        sum
    }

    /// The part of the log odds that comes from the edges to shared partners.
    #[inline(always)]
    pub fn side_log_odds<const WORDS: usize>(
        &self,
        graph: &Graph,
        i: usize,
        j: usize,
        is_present: bool,
    ) -> i64 {
        let own = usize::from(is_present);
        let mut sum = 0;
        graph.for_shared_words::<WORDS>(
            i,
            j,
            #[inline(always)]
            |index, word| {
                for k in bits::ones(word).map(|bit| 64 * index + bit) {
                    sum += self.by_side_partners[graph.shared_partners_of_width::<WORDS>(i, k) - own];
                    sum += self.by_side_partners[graph.shared_partners_of_width::<WORDS>(j, k) - own];
                }
            },
        );
        sum
    }

    #[inline(always)]
    pub fn has_side_partners(&self) -> bool {
        !self.by_side_partners.is_empty()
    }

    /// Adds the fragment that defines `log_odds`, for rows of `row_words` 32-bit words.
    pub fn shader(&self, row_words: usize, source: &mut ShaderSource) {
        let Self { by_partners, by_vertex, by_degree, by_side_partners, side_range: _, by_class } = self;
        source.include(fragment!("model/ergm"));
        for (name, table) in [
            ("BY_PARTNERS", by_partners),
            ("BY_VERTEX", by_vertex),
            ("BY_DEGREE", by_degree),
            ("BY_SIDE_PARTNERS", by_side_partners),
        ] {
            source.table(name, table.iter().map(|&entry| entry as u64));
        }
        let weight_then_classes = by_class.iter().flat_map(|(classes, weight)| {
            std::iter::once(*weight as u64).chain(classes.iter().map(|&class| class.into()))
        });
        source.table("BY_CLASS", weight_then_classes);
        source.number("CLASS_TABLES", by_class.len());
        // A word has up to 32 shared partners, and each has a loop over a row. A loop of k passes counts k + 1.
        let for_sides = if self.has_side_partners() { row_words * 33 * (row_words + 2) } else { 0 };
        source.iterations_per_step += row_words + by_class.len() + for_sides + 4;
    }

    /// Whether the log odds depend on the number of shared partners alone.
    pub fn is_by_partners_alone(&self) -> bool {
        let Self { by_partners: _, by_vertex, by_degree, by_side_partners, side_range: _, by_class } = self;
        by_vertex.is_empty() && by_degree.is_empty() && by_side_partners.is_empty() && by_class.is_empty()
    }

    /// Whether no edge's log odds fall when another edge is added.
    pub fn is_monotone(&self) -> bool {
        // Every table is named here, so that a new one cannot be left out and give a false proof.
        let Self { by_partners, by_vertex: _, by_degree, by_side_partners, side_range: _, by_class: _ } =
            self;
        by_side_partners.is_empty() && by_partners.is_sorted() && by_degree.is_sorted()
    }

    /// Whether all graphs have the same weight.
    pub fn is_flat(&self) -> bool {
        // Terms can cancel, so ask the log odds themselves. Every entry in use enters one of these.
        let vertices = self.by_partners.len();
        let mut graph = Graph::empty(vertices);
        let is_zero = |log_odds: i64| log_odds.abs() <= 4 * vertices as i64;
        let pairs = || (0..vertices).flat_map(|i| (0..i).map(move |j| (i, j)));
        pairs().all(|(i, j)| is_zero(self.log_odds::<0>(&graph, i, j)))
            && (2..vertices).all(|k| {
                graph.toggle(0, k);
                graph.toggle(1, k);
                is_zero(self.log_odds::<0>(&graph, 0, 1)) && is_zero(self.log_odds::<0>(&graph, 0, k))
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Network;
    use crate::model::Formula;
    use crate::model::ergm::terms::TERMS;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded_cases(200))]
        /// Every term of the registry takes part, through its example.
        #[test]
        fn the_log_odds_of_an_edge_equal_a_recount(
            vertices in prop_oneof![8 => 3..80usize, 1 => 250..400usize],
            density in prop::sample::select(vec![0.02, 0.05, 0.5, 0.95, 1.0]),
            decay in prop::sample::select(vec!["0", "0.25", "1.5"]),
            coefficients in prop::collection::vec(-2.0..2.0, 64),
            uniforms in prop::collection::vec(0.0..1.0, 80 * 80),
            (first, offset) in (0..400usize, 0..400usize),
        ) {
            let network = Network::unnamed(vertices)?
                .with_attribute("Grade", (0..vertices).map(|i| i % 3))?
                .with_attribute("Age", &uniforms[..vertices])?;
            let examples: Vec<_> = TERMS.iter().map(|term| term.example.replace("0.25", decay)).collect();
            let statistics = examples.join(" + ").parse::<Formula>()?.statistics(&network)?;
            let complete = Graph::complete(vertices);
            let edges = complete.edges().filter(|(i, j)| uniforms[(401 * i + j) % uniforms.len()] < density);
            let mut graph = Graph::from_edges(vertices, edges);
            let i = first % vertices;
            let j = (i + 1 + offset % (vertices - 1)) % vertices;
            let log_odds = ChangeTables::new(&statistics, &coefficients)?.log_odds::<0>(&graph, i, j);

            let log_weight = |graph: &Graph| -> f64 {
                statistics.count(graph).iter().zip(&coefficients).map(|(count, weight)| count * weight).sum()
            };
            let before = log_weight(&graph);
            graph.toggle(i, j);
            let change = (log_weight(&graph) - before) * if graph.has(i, j) { 1.0 } else { -1.0 };
            prop_assert!((Fixed(log_odds).to_nats() - change).abs() < 1e-5);
        }
    }
}
