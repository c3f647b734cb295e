//! What every graph of a model shares with the observed one.

use super::Statistics;
use super::shape::{Ends, Shape};
use crate::error::{Result, invalid, require};
use crate::graph::{Dyads, Network, NetworkKind, Pair, SparseGraph};
use crate::text::counted;
use serde::{Deserialize, Serialize};

/// A count that every graph has as the observed one has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Conserved {
    /// The number of edges.
    #[serde(rename = "edges")]
    Edges,
    /// The degree of each vertex; with arcs, both of them.
    #[serde(rename = "degrees")]
    Degrees,
    /// The arcs that leave each vertex, or the degrees of the first mode.
    #[serde(rename = "odegrees")]
    OutDegrees,
    /// The arcs that enter each vertex, or the degrees of the second mode.
    #[serde(rename = "idegrees")]
    InDegrees,
}

impl Conserved {
    /// Each with its name in ergm.
    pub(crate) const NAMED: [(&str, Self); 4] = [
        ("edges", Self::Edges),
        ("degrees", Self::Degrees),
        ("odegrees", Self::OutDegrees),
        ("idegrees", Self::InDegrees),
    ];

    /// The ends whose number is kept at each vertex.
    pub(super) fn ends(self) -> Option<Ends> {
        match self {
            Self::Edges => None,
            Self::Degrees => Some(Ends::Both),
            Self::OutDegrees => Some(Ends::Tails),
            Self::InDegrees => Some(Ends::Heads),
        }
    }
}

/// The constraints of a graph model. A pair that any of them holds keeps its value in the observed graph.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Restrictions {
    /// What no step changes.
    pub conserved: Option<Conserved>,
    /// These pairs are held.
    pub fixed: Option<SparseGraph>,
    /// All other pairs are held.
    pub missing: Option<SparseGraph>,
    /// A pair is held if its edge would change one of these dyad-independent statistics.
    pub fixed_blocks: Option<Statistics>,
    /// A pair is held if its edge would change none of these.
    pub free_blocks: Option<Statistics>,
}

impl Restrictions {
    pub(super) fn check(&self, network: &Network) -> Result<()> {
        let dyads = network.dyads();
        require!(
            self.is_empty() || network.has_graph(),
            "a constraint keeps something of the observed network, so it needs `graph`"
        );
        let is_of_one_side = matches!(self.conserved, Some(Conserved::OutDegrees | Conserved::InDegrees));
        require!(
            !is_of_one_side || dyads.kind != NetworkKind::Undirected,
            "this network is undirected, so it has only `constraint = degrees`; give `directed` if its edges are arcs"
        );
        let of_lists = [&self.fixed, &self.missing].into_iter().flatten().map(SparseGraph::dyads);
        let blocks = || [&self.fixed_blocks, &self.free_blocks].into_iter().flatten();
        require!(
            of_lists.chain(blocks().map(Statistics::dyads)).all(|theirs| theirs == dyads),
            "the constraints are for another kind or size of network"
        );
        if let Some((name, _)) =
            blocks().flat_map(Statistics::entries).find(|(_, shape)| !shape.is_dyad_independent())
        {
            return Err(invalid!("{name:?} depends on other edges, so it gives no blocks of pairs"));
        }
        let Some(missing) = &self.missing else { return Ok(()) };
        require!(missing.edge_count() > 0, "`missing` lists no pair");
        match missing.pairs().find(|&pair| self.holds(pair)) {
            Some(pair) => {
                let [tail, head] = pair.map(|vertex| &network.names()[vertex as usize]);
                Err(invalid!(
                    "the pair of {tail:?} and {head:?} is missing, so it has no value to be held at"
                ))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.conserved.is_none() && !self.holds_any()
    }

    #[inline(always)]
    pub(super) fn holds_any(&self) -> bool {
        self.fixed.is_some()
            || self.missing.is_some()
            || self.fixed_blocks.is_some()
            || self.free_blocks.is_some()
    }

    /// An undirected pair may come either way round.
    pub(super) fn holds(&self, [i, j]: Pair) -> bool {
        let lists = |pairs: &SparseGraph| pairs.has(i as usize, j as usize);
        self.fixed.as_ref().is_some_and(lists)
            || !self.missing.as_ref().is_none_or(lists)
            || self.holds_by_blocks([i, j])
    }

    pub(super) fn holds_by_blocks(&self, [i, j]: Pair) -> bool {
        let changes = |statistics: &Statistics| {
            let dyads = statistics.dyads();
            let [i, j] = dyads.pair(i, j).map(|vertex| vertex as usize);
            statistics.shapes().iter().any(|shape| shape.of_pair(dyads.vertices, i, j) != 0.0)
        };
        self.fixed_blocks.as_ref().is_some_and(changes) || !self.free_blocks.as_ref().is_none_or(changes)
    }

    /// Those of the model itself, and not of its draws given the observed pairs.
    pub(crate) fn without_missing(&self) -> Self {
        Self { missing: None, ..self.clone() }
    }

    /// Whether the pairs that are free make up separate networks, one for each level of an attribute.
    pub(super) fn frees_whole_groups(&self) -> bool {
        let only_blocks = Self { conserved: None, free_blocks: None, ..self.clone() }.is_empty();
        only_blocks
            && self
                .free_blocks
                .as_ref()
                .is_some_and(|blocks| matches!(blocks.shapes(), [Shape::SameClass(_)]))
    }

    /// Whether a graph has all that it must share with the observed one.
    pub(super) fn allow(&self, graph: &SparseGraph, observed: &SparseGraph) -> bool {
        let keeps = |conserved: Conserved| {
            let mut rows = conserved.ends().into_iter().flat_map(|ends| ends.rows(graph.dyads()));
            graph.edge_count() == observed.edge_count()
                && rows.all(|row| graph.row(row).len() == observed.row(row).len())
        };
        let is_held = |pair: &Pair| self.holds(*pair);
        self.conserved.is_none_or(keeps) && graph.pairs().filter(is_held).eq(observed.pairs().filter(is_held))
    }

    /// Each of them, in words.
    pub(super) fn in_words(&self, Dyads { kind, .. }: Dyads) -> Vec<String> {
        let conserved = self.conserved.map(|conserved| match (conserved, kind.is_directed()) {
            (Conserved::Edges, _) => "a fixed number of edges",
            (Conserved::Degrees, _) => "fixed degrees",
            (Conserved::OutDegrees, true) => "fixed out-degrees",
            (Conserved::InDegrees, true) => "fixed in-degrees",
            (Conserved::OutDegrees, false) => "fixed degrees in the first mode",
            (Conserved::InDegrees, false) => "fixed degrees in the second mode",
        });
        let names = |blocks: &Statistics| blocks.names().join(", ");
        let parts = [
            conserved.map(String::from),
            self.fixed.as_ref().map(|pairs| counted(pairs.edge_count(), "fixed pair")),
            self.missing.as_ref().map(|pairs| counted(pairs.edge_count(), "missing pair")),
            self.fixed_blocks.as_ref().map(|blocks| format!("the pairs of {} fixed", names(blocks))),
            self.free_blocks.as_ref().map(|blocks| format!("only the pairs of {} free", names(blocks))),
        ];
        parts.into_iter().flatten().collect()
    }
}
