//! The stored form of a graph model.

use super::shape::Shape;
use super::{Ergm, Statistics};
use crate::error::{Result, malformed, require};
use crate::graph::{Attribute, AttributeKind, Graph, Network, NetworkKind};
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

pub fn store(ergm: &Ergm) -> Value {
    json!(StoredErgm {
        formula: ergm.formula.clone(),
        statistics: ergm.statistics().entries().collect(),
        monitored: ergm.monitored().collect(),
        coefficients: ergm.coefficients().iter().map(StoredCoefficient::new).collect(),
        kernel: ergm.kernel(),
        network: StoredNetwork::new(ergm.network()),
        max_degrees: ergm.max_degrees(),
    })
}

pub fn load(stored: Value) -> Result<MarkovChain> {
    let stored: StoredErgm = serde_json::from_value(stored).map_err(malformed)?;
    let network = stored.network.load()?;
    let statistics = Statistics::of_entries(network.dyads(), stored.statistics)?;
    let coefficients: Vec<_> = stored.coefficients.iter().map(StoredCoefficient::load).collect();
    let [leaving, entering] = stored.max_degrees;
    let ergm = Ergm::of_statistics(stored.formula, statistics, &coefficients, stored.kernel, network)?;
    Ok(ergm.with_max_degrees(leaving, entering)?.with_monitored(stored.monitored)?.into())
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

impl StoredNetwork {
    fn new(network: &Network) -> Self {
        let attribute = |Attribute { name, kind, values }| StoredAttribute { name, kind: Some(kind), values };
        Self {
            names: network.names().to_vec(),
            attributes: network.attributes().iter().cloned().map(attribute).collect(),
            kind: network.kind(),
            graph: network.graph().map(|graph| StoredGraph {
                vertices: graph.vertices(),
                ends: Words(graph.edges().flat_map(|(i, j)| [i as u32, j as u32]).collect()),
            }),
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
        let Some(StoredGraph { vertices, ends }) = self.graph else { return Ok(network) };
        require!(vertices == network.names().len(), "its graph does not fit its vertices");
        let edges = || ends.as_chunks().0.iter().map(|&[i, j]| (i as usize, j as usize));
        require!(
            ends.len() % 2 == 0 && edges().all(|(i, j)| kind.allows(i, j) && i.max(j) < vertices),
            "an edge is no pair of vertices"
        );
        network.with_graph(Graph::of_kind(kind, vertices, edges()))
    }
}
