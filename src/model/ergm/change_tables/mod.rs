//! A graph model's change statistics times its coefficients, as fixed-point tables.
//! `shaders/model/ergm.wgsl` is the twin.

mod build;
mod shader;
#[cfg(test)]
mod tests;

use crate::graph::{Dyads, Graph};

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
    /// In an undirected graph, for each shared partner k: by the partners that k shares with i, and with j.
    pub by_side_partners: Vec<i64>,
    /// The least and the most that one shared partner adds through that table.
    pub side_range: [i64; 2],
    pub further: FurtherTables,
}

/// A weight for each pair of classes, the tail's first.
#[derive(Clone, Debug)]
pub struct PairTable {
    pub classes: Vec<u32>,
    pub class_count: usize,
    pub weights: Vec<i64>,
}

/// The tables that directed graphs and partners of untied pairs need. Only a bit matrix serves them.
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
    fn of(self, graph: &Graph, ends: [usize; 2]) -> usize {
        let vertex = ends[usize::from(self.of_head)];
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
    pub fn is_empty(&self) -> bool {
        (self.if_returned | self.if_isolated) == 0
            && self.by_overlap.is_empty()
            && self.by_other_pairs.is_empty()
    }

    #[inline(always)]
    pub fn log_odds<const WORDS: usize>(&self, graph: &Graph, ends: [usize; 2], is_present: bool) -> i64 {
        let own = usize::from(is_present);
        let mut sum = self.if_returned * i64::from(graph.has_of_width::<WORDS>(ends[1], ends[0]));
        if self.if_isolated != 0 {
            let isolated =
                ends.map(|vertex| i64::from(graph.degree(vertex) + graph.in_degree(vertex) == own));
            sum += self.if_isolated * (isolated[0] + isolated[1]);
        }
        for ([first, second], table) in &self.by_overlap {
            sum += table[graph.overlap::<WORDS>(first.of(graph, ends), second.of(graph, ends))];
        }
        for OtherPairs { side, increments } in &self.by_other_pairs {
            let gaining = side.gaining.of(graph, ends);
            let vertex = ends[usize::from(side.gaining.of_head)];
            let first_row = if side.others_enter { graph.in_row(0) } else { 0 };
            graph.for_shared::<WORDS>(
                side.among[0].of(graph, ends),
                side.among[1].of(graph, ends),
                #[inline(always)]
                |other| {
                    if other != vertex {
                        sum += increments[graph.overlap::<WORDS>(gaining, first_row + other) - own];
                    }
                },
            );
        }
        sum
    }
}

impl ChangeTables {
    /// The log ratio of the weights of the graph with and without the edge from i to j. `WORDS` is as in
    /// [`Graph::row_of_width`].
    #[inline(always)]
    pub fn log_odds<const WORDS: usize>(&self, graph: &Graph, i: usize, j: usize) -> i64 {
        let (is_present, partners, sum) = self.log_odds_but_sides::<WORDS>(graph, i, j);
        if self.has_side_partners() && partners > 0 {
            sum + self.side_log_odds::<WORDS>(graph, i, j, is_present)
        } else {
            sum
        }
    }

    /// Whether the edge is present, its shared partners, and its log odds without [those of its sides](Self::side_log_odds).
    #[inline(always)]
    pub fn log_odds_but_sides<const WORDS: usize>(
        &self,
        graph: &Graph,
        i: usize,
        j: usize,
    ) -> (bool, usize, i64) {
        let head = graph.in_row(j);
        let is_present = graph.has_of_width::<WORDS>(i, j);
        let partners = graph.overlap::<WORDS>(i, head);
        let mut sum = self.own_log_odds(
            [i, j],
            head,
            #[inline(always)]
            || [graph.degree(i), graph.degree(head)],
            is_present,
            partners,
        );
        if !self.further.is_empty() {
            sum += self.further.log_odds::<WORDS>(graph, [i, j], is_present);
        }
        (is_present, partners, sum)
    }

    /// The part of the log odds that the pair itself decides. `head` is the row of the edge's head.
    #[inline(always)]
    pub fn own_log_odds(
        &self,
        [i, j]: [usize; 2],
        head: usize,
        degrees: impl FnOnce() -> [usize; 2],
        is_present: bool,
        partners: usize,
    ) -> i64 {
        let own = usize::from(is_present);
        let mut sum = self.by_partners[partners];
        if !self.by_row.is_empty() {
            sum += self.by_row[i] + self.by_row[head];
        }
        if !self.by_degree.is_empty() {
            let [ours, theirs] = degrees();
            sum += self.by_degree[ours - own][0] + self.by_degree[theirs - own][1];
        }
        for (classes, weight) in &self.by_class {
            sum += weight * i64::from(classes[i] == classes[j]);
        }
        if let Some(PairTable { classes, class_count, weights }) = &self.by_pair {
            sum += weights[classes[i] as usize * class_count + classes[j] as usize];
        }
        sum
    }

    /// The part of the log odds that comes from the edges to shared partners, in an undirected graph.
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
        graph.for_shared::<WORDS>(
            i,
            j,
            #[inline(always)]
            |k| {
                sum += self.by_side_partners[graph.overlap::<WORDS>(i, k) - own];
                sum += self.by_side_partners[graph.overlap::<WORDS>(j, k) - own];
            },
        );
        sum
    }

    #[inline(always)]
    pub fn has_side_partners(&self) -> bool {
        !self.by_side_partners.is_empty()
    }

    /// How many loops over the neighbours of a vertex one step can take.
    pub fn loops_over_neighbours(&self) -> usize {
        usize::from(self.has_side_partners()) + self.further.by_other_pairs.len().div_ceil(2)
    }

    /// Whether the log odds depend on the number of shared partners alone.
    pub fn is_by_partners_alone(&self) -> bool {
        let Self {
            by_partners: _,
            by_row,
            by_degree,
            by_class,
            by_pair,
            by_side_partners,
            side_range: _,
            further,
        } = self;
        by_row.is_empty()
            && by_degree.is_empty()
            && by_class.is_empty()
            && by_pair.is_none()
            && by_side_partners.is_empty()
            && further.is_empty()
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
            by_side_partners,
            side_range: _,
            further,
        } = self;
        let FurtherTables { if_returned, if_isolated, by_overlap, by_other_pairs } = further;
        by_partners.is_sorted()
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
            |graph: &Graph, (i, j)| self.log_odds::<0>(graph, i, j).abs() <= 4 * dyads.vertices as i64;
        dyads.all().all(|pair| is_zero(&graph, pair))
            && dyads.all().all(|(i, j)| {
                graph.toggle(i, j);
                is_zero(&graph, (i, j))
            })
    }
}
