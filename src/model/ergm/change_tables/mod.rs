//! A graph model's change statistics times its coefficients, as fixed-point tables.
//! `shaders/model/ergm.wgsl` is the twin.

mod build;
mod flip;
mod host;
mod shader;
#[cfg(test)]
mod tests;

pub use flip::{Flip, FlipSums};

use crate::graph::{Dyads, Graph, Matrix, Neighbours};
use host::HostTables;
use std::hint::select_unpredictable;

/// Adding the edge from i to j raises the log weight of a graph by a sum of entries of these tables.
/// Degrees and shared partners are counted without that edge. A table of zeros is left empty.
#[derive(Clone, Debug)]
pub struct ChangeTables {
    /// By the paths of two edges from i to j. Never empty; it holds the `edges` term too.
    pub by_partners: Vec<i64>,
    /// By the row of the edge's tail, and by that of its head.
    pub by_row: Vec<i64>,
    /// By the degree of the tail's row, and then by that of the head's.
    pub by_degree: Vec<[i64; 2]>,
    /// Each vertex's class, and the weight added if those of i and j agree.
    pub by_class: Vec<(Vec<u32>, i64)>,
    pub by_pair: Option<PairTable>,
    on_host: HostTables,
    /// In an undirected graph, for each shared partner k: by the partners that k shares with i, and with j.
    pub by_side_partners: Vec<i64>,
    /// The least and the most that one shared partner adds through that table.
    pub side_range: [i64; 2],
    /// From this many partners on, that table is constant.
    side_reach: usize,
    pub further: FurtherTables,
    /// Whether [`Self::add_own_parts`] adds anything. A step then need not ask for each table.
    has_own_parts: bool,
}

/// A weight for each pair of classes, the tail's first.
#[derive(Clone, Debug)]
pub struct PairTable {
    pub classes: Vec<u32>,
    pub class_count: usize,
    pub weights: Vec<i64>,
}

/// The tables that directed graphs and partners of untied pairs need.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FurtherTables {
    /// It is added if there is an arc from j to i.
    pub if_returned: i64,
    /// It is added for each of i and j that has no other arc.
    pub if_isolated: i64,
    /// Each is by the overlap of two rows.
    pub by_overlap: Vec<([Row; 2], Vec<i64>)>,
    pub by_other_pairs: Vec<OtherPairs>,
}

/// One of the four rows of the two vertices of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    /// Whether it is of j, and not of i.
    pub of_head: bool,
    /// Whether it holds the edges that enter that vertex, and not those that leave it.
    pub enters: bool,
}

impl Row {
    #[inline(always)]
    fn vertex(self, (i, j): (usize, usize)) -> usize {
        if self.of_head { j } else { i }
    }

    #[inline(always)]
    fn of(self, graph: impl Neighbours, pair: (usize, usize)) -> usize {
        let vertex = self.vertex(pair);
        if self.enters { graph.in_row(vertex) } else { vertex }
    }
}

/// The pairs that an edge gives one more shared partner, on one of its two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side {
    /// The row that gains a one: that which leaves i, or that which enters j. Its vertex is in each pair.
    pub gaining: Row,
    /// The pairs' other vertices are those that these two rows share.
    pub among: [Row; 2],
    /// Whether their partners are in the rows that enter them.
    pub others_enter: bool,
}

/// For each pair of a side: by its shared partners.
#[derive(Clone, Debug, PartialEq)]
pub struct OtherPairs {
    pub side: Side,
    pub increments: Vec<i64>,
}

impl FurtherTables {
    #[inline(always)]
    fn add_parts(&self, sums: &mut impl FlipSums) {
        if self.if_returned != 0 {
            sums.add(
                #[inline(always)]
                |Flip { graph, pair: (i, j), .. }| select_unpredictable(graph.has(j, i), self.if_returned, 0),
            );
        }
        if self.if_isolated != 0 {
            sums.add(
                #[inline(always)]
                |Flip { graph, pair: (i, j), is_present, .. }| {
                    let [ours, theirs] = [
                        graph.degree(i) + graph.degree(graph.in_row(i)),
                        graph.degree(j) + graph.degree(graph.in_row(j)),
                    ];
                    let own = usize::from(is_present);
                    self.if_isolated * (i64::from(ours == own) + i64::from(theirs == own))
                },
            );
        }
        for ([first, second], table) in &self.by_overlap {
            sums.add(
                #[inline(always)]
                |Flip { graph, pair, .. }| {
                    table[graph.overlap(first.of(graph, pair), second.of(graph, pair))]
                },
            );
        }
        for pairs in &self.by_other_pairs {
            sums.add(
                #[inline(always)]
                |flip| pairs.log_odds(flip),
            );
        }
    }
}

impl OtherPairs {
    #[inline(always)]
    fn log_odds(&self, Flip { graph, pair, is_present, .. }: Flip<impl Neighbours>) -> i64 {
        let Self { side, increments } = self;
        let gaining = side.gaining.of(graph, pair);
        let vertex = side.gaining.vertex(pair);
        let first_row = if side.others_enter { graph.in_row(0) } else { 0 };
        let mut sum = 0;
        graph.for_shared(
            side.among[0].of(graph, pair),
            side.among[1].of(graph, pair),
            #[inline(always)]
            |other| {
                if other != vertex {
                    sum += increments[graph.overlap(gaining, first_row + other) - usize::from(is_present)];
                }
            },
        );
        sum
    }
}

impl ChangeTables {
    /// The log ratio of the weights of the graph with and without the edge from i to j.
    #[inline(always)]
    pub fn log_odds(&self, graph: impl Neighbours, pair: (usize, usize)) -> i64 {
        self.log_odds_of(Flip::new(graph, pair))
    }

    #[inline(always)]
    pub fn log_odds_of(&self, flip: Flip<impl Neighbours>) -> i64 {
        let mut sum = (flip, self.by_partners[flip.partners]);
        if self.has_own_parts {
            self.add_own_parts(&mut sum);
        }
        if self.has_side_partners() && flip.partners > 0 {
            sum.1 + self.side_log_odds(flip.graph, flip.pair, flip.is_present)
        } else {
            sum.1
        }
    }

    /// Adds the parts of the log odds other than `by_partners` and [those of the sides](Self::side_log_odds).
    #[inline(always)]
    pub fn add_own_parts(&self, sums: &mut impl FlipSums) {
        if !self.by_row.is_empty() {
            sums.add(
                #[inline(always)]
                |Flip { graph, pair: (i, j), .. }| self.by_row[i] + self.by_row[graph.in_row(j)],
            );
        }
        if !self.by_degree.is_empty() {
            sums.add(
                #[inline(always)]
                |Flip { graph, pair: (i, j), is_present, .. }| {
                    let own = usize::from(is_present);
                    self.by_degree[graph.degree(i) - own][0]
                        + self.by_degree[graph.degree(graph.in_row(j)) - own][1]
                },
            );
        }
        for (classes, weight) in &self.by_class {
            let (classes, weight) = (&classes[..], *weight);
            sums.add(
                #[inline(always)]
                |Flip { pair: (i, j), .. }| select_unpredictable(classes[i] == classes[j], weight, 0),
            );
        }
        if let Some(PairTable { classes, class_count, weights }) = &self.by_pair {
            sums.add(
                #[inline(always)]
                |Flip { pair: (i, j), .. }| weights[classes[i] as usize * class_count + classes[j] as usize],
            );
        }
        self.on_host.add_parts(sums);
        self.further.add_parts(sums);
    }

    /// The part of the log odds that comes from the edges to shared partners, in an undirected graph.
    #[inline(always)]
    pub fn side_log_odds(&self, graph: impl Neighbours, (i, j): (usize, usize), is_present: bool) -> i64 {
        let own = usize::from(is_present);
        let enough = self.side_reach + own;
        let mut sum = 0;
        graph.for_shared(
            i,
            j,
            #[inline(always)]
            |k| {
                sum += self.by_side_partners[graph.overlap_up_to(i, k, enough) - own];
                sum += self.by_side_partners[graph.overlap_up_to(j, k, enough) - own];
            },
        );
        sum
    }

    #[inline(always)]
    pub fn has_side_partners(&self) -> bool {
        !self.by_side_partners.is_empty()
    }

    pub fn has_shader(&self) -> bool {
        self.on_host.is_empty()
    }

    /// Whether any table tells the vertices apart.
    pub fn has_attributes(&self) -> bool {
        !(self.by_row.is_empty()
            && self.by_class.is_empty()
            && self.by_pair.is_none()
            && self.on_host.is_empty())
    }

    /// How many loops over the neighbours of a vertex one step can take.
    pub fn loops_over_neighbours(&self) -> usize {
        usize::from(self.has_side_partners()) + self.further.by_other_pairs.len().div_ceil(2)
    }

    /// Whether the log odds depend on the number of shared partners alone.
    pub fn is_by_partners_alone(&self) -> bool {
        !self.has_own_parts && !self.has_side_partners()
    }

    /// Whether no edge's log odds fall when another edge is added.
    pub fn is_monotone(&self) -> bool {
        // Every table is named here, so that a new one cannot be left out and give a false proof.
        let Self {
            by_partners,
            by_row: _,
            by_degree,
            by_class: _,
            by_pair: _,
            on_host,
            by_side_partners,
            side_range: _,
            side_reach: _,
            has_own_parts: _,
            further,
        } = self;
        let FurtherTables { if_returned, if_isolated, by_overlap, by_other_pairs } = further;
        on_host.is_empty()
            && by_partners.is_sorted()
            && (0..2).all(|end| by_degree.is_sorted_by_key(|both| both[end]))
            && by_side_partners.is_empty()
            && *if_returned >= 0
            && *if_isolated <= 0
            && by_overlap.iter().all(|(_, table)| table.is_sorted())
            && by_other_pairs.is_empty()
    }

    /// Whether all graphs have the same weight.
    pub fn is_flat(&self, dyads: Dyads) -> bool {
        // Terms can cancel, so ask the log odds themselves, in the empty graph and on the way to the complete one.
        let mut graph = Graph::on(dyads);
        let is_zero =
            |graph: &Graph, pair| self.log_odds(Matrix::<0>(graph), pair).abs() <= 4 * dyads.vertices as i64;
        dyads.all().all(|pair| is_zero(&graph, pair))
            && dyads.all().all(|(i, j)| {
                graph.toggle(i, j);
                is_zero(&graph, (i, j))
            })
    }
}
