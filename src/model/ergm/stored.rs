//! The stored form of a graph model.

use super::shape::Shape;
use super::sparse::SparseChain;
use super::{Conserved, Ergm, Restrictions, Statistics};
use crate::error::{Result, invalid, malformed, require};
use crate::graph::{Attribute, AttributeKind, Network, NetworkKind, SparseGraph};
use crate::kernel::Kernel;
use crate::model::MarkovChain;
use crate::words::Words;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const NAME: &str = "graphs";

/// The statistics are stored as they were worked out, so that opening a result never depends on how
/// a later release reads a formula.
#[derive(Serialize, Deserialize)]
struct StoredErgm {
    formula: String,
    statistics: Vec<(String, Shape)>,
    #[serde(default)]
    monitored: Vec<(String, Shape)>,
    coefficients: Vec<StoredCoefficient>,
    kernel: Kernel,
    network: StoredNetwork,
    /// The most edges that may leave a vertex, and enter it.
    #[serde(default)]
    max_degrees: [Option<u32>; 2],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    restrictions: Option<StoredRestrictions>,
    /// The edges that a sparse state has room for, if those are not all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    room: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct StoredRestrictions {
    conserved: Option<Conserved>,
    fixed: Option<StoredGraph>,
    missing: Option<StoredGraph>,
    fixed_blocks: Option<Vec<(String, Shape)>>,
    free_blocks: Option<Vec<(String, Shape)>>,
}

impl StoredRestrictions {
    fn new(restrictions: &Restrictions) -> Self {
        let entries = |blocks: &Statistics| blocks.entries().collect();
        Self {
            conserved: restrictions.conserved,
            fixed: restrictions.fixed.as_ref().map(StoredGraph::new),
            missing: restrictions.missing.as_ref().map(StoredGraph::new),
            fixed_blocks: restrictions.fixed_blocks.as_ref().map(entries),
            free_blocks: restrictions.free_blocks.as_ref().map(entries),
        }
    }

    fn load(self, network: &Network) -> Result<Restrictions> {
        let pairs = |stored: Option<StoredGraph>| stored.map(|pairs| pairs.load(network)).transpose();
        let blocks = |entries: Option<_>| {
            entries.map(|entries| Statistics::of_entries(network.dyads(), entries)).transpose()
        };
        Ok(Restrictions {
            conserved: self.conserved,
            fixed: pairs(self.fixed)?,
            missing: pairs(self.missing)?,
            fixed_blocks: blocks(self.fixed_blocks)?,
            free_blocks: blocks(self.free_blocks)?,
        })
    }
}

/// JSON has no infinities.
#[derive(Serialize, Deserialize)]
enum StoredCoefficient {
    Inf,
    /// None stands for −∞.
    #[serde(untagged)]
    Below(Option<f64>),
}

impl StoredCoefficient {
    fn new(&value: &f64) -> Self {
        if value == f64::INFINITY { Self::Inf } else { Self::Below(value.is_finite().then_some(value)) }
    }

    fn load(&self) -> f64 {
        match self {
            Self::Inf => f64::INFINITY,
            Self::Below(value) => value.unwrap_or(f64::NEG_INFINITY),
        }
    }
}

pub fn store(ergm: &Ergm, room: Option<u32>) -> Value {
    json!(StoredErgm {
        formula: ergm.formula.clone(),
        statistics: ergm.statistics().entries().collect(),
        monitored: ergm.monitored().collect(),
        coefficients: ergm.coefficients().iter().map(StoredCoefficient::new).collect(),
        kernel: ergm.kernel(),
        network: StoredNetwork::new(ergm.network()),
        max_degrees: ergm.max_degrees(),
        restrictions: (!ergm.restrictions.is_empty()).then(|| StoredRestrictions::new(&ergm.restrictions)),
        room,
    })
}

pub fn load(stored: Value) -> Result<MarkovChain> {
    // A state that has room for every pair stores none.
    let room = stored["room"].as_u64().map_or(usize::MAX, |room| room as usize);
    let ergm = load_model(stored)?;
    Ok(if ergm.is_sparse() { SparseChain::chain(ergm, Some(room)) } else { ergm.into() })
}

pub fn load_model(stored: Value) -> Result<Ergm> {
    let stored: StoredErgm = serde_json::from_value(stored).map_err(malformed)?;
    let network = stored.network.load()?;
    let statistics = Statistics::of_entries(network.dyads(), stored.statistics)?;
    let coefficients: Vec<_> = stored.coefficients.iter().map(StoredCoefficient::load).collect();
    let [leaving, entering] = stored.max_degrees;
    let restrictions = stored.restrictions.map(|restrictions| restrictions.load(&network)).transpose()?;
    // The constraint brings its own kernel.
    let kernel = if stored.kernel == Kernel::Switch { Kernel::Tnt } else { stored.kernel };
    Ergm::of_statistics(stored.formula, statistics, &coefficients, kernel, network)?
        .with_max_degrees(leaving, entering)?
        .with_monitored(stored.monitored)?
        .with_restrictions(restrictions.unwrap_or_default())
}

#[derive(Serialize, Deserialize)]
struct StoredNetwork {
    names: Vec<String>,
    attributes: Vec<StoredAttribute>,
    #[serde(default)]
    kind: NetworkKind,
    graph: Option<StoredGraph>,
}

#[derive(Serialize, Deserialize)]
struct StoredAttribute {
    name: String,
    /// Without it, the values tell.
    kind: Option<AttributeKind>,
    values: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredGraph {
    vertices: usize,
    /// Two for each edge.
    ends: Words,
}

impl StoredGraph {
    fn new(graph: &SparseGraph) -> Self {
        Self { vertices: graph.vertices(), ends: Words(graph.pairs().flatten().collect()) }
    }

    fn load(&self, network: &Network) -> Result<SparseGraph> {
        require!(self.vertices == network.names().len(), "its graph does not fit its vertices");
        let (edges, odd_end) = self.ends.as_chunks();
        let graph = if odd_end.is_empty() { SparseGraph::of_pairs(network.dyads(), edges) } else { None };
        graph.ok_or_else(|| invalid!("an edge is no pair of vertices"))
    }
}

impl StoredNetwork {
    fn new(network: &Network) -> Self {
        let attribute = |Attribute { name, kind, values }| StoredAttribute { name, kind: Some(kind), values };
        Self {
            names: network.names().to_vec(),
            attributes: network.attributes().iter().cloned().map(attribute).collect(),
            kind: network.kind(),
            graph: network.sparse_graph().as_deref().map(StoredGraph::new),
        }
    }

    fn load(self) -> Result<Network> {
        let attribute = |StoredAttribute { name, kind, values }| match kind {
            Some(kind) => Attribute::declared(&name, kind, values),
            None => Attribute::inferred(&name, values),
        };
        let kind = self.kind;
        let network = Network::named(self.names)?
            .with_kind(kind)?
            .with_attributes(self.attributes.into_iter().map(attribute))?;
        let Some(graph) = self.graph else { return Ok(network) };
        let graph = graph.load(&network)?;
        network.with_sparse_graph(graph)
    }
}
