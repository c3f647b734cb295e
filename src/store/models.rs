//! The stored form of each family of models.

use super::requests::named;
use super::shapes::StoredStatistic;
use super::spins::StoredSpins;
use crate::error::{Result, invalid, require};
use crate::graph::{Attribute, AttributeKind, Graph, Network, NetworkKind};
use crate::model::{Ergm, Family, InitialState, Kernel, MarkovChain, Model, Statistics, Target};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredModel {
    n: u32,
    #[serde(flatten)]
    target: StoredTarget,
    kernel: String,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "target", rename_all = "kebab-case")]
enum StoredTarget {
    Constant { theta: f64 },
    Levels { ratios: Vec<f64> },
    CurieWeiss { beta: f64, field: f64 },
}

impl StoredModel {
    pub fn new(model: &Model) -> Self {
        let target = match model.target().clone() {
            Target::Constant { theta } => StoredTarget::Constant { theta },
            Target::Levels { ratios } => StoredTarget::Levels { ratios },
            Target::CurieWeiss { beta, field } => StoredTarget::CurieWeiss { beta, field },
        };
        Self { n: model.n(), target, kernel: model.kernel().name().into() }
    }

    pub fn load(self) -> Result<Model> {
        let target = match self.target {
            StoredTarget::Constant { theta } => Target::Constant { theta },
            StoredTarget::Levels { ratios } => Target::Levels { ratios },
            StoredTarget::CurieWeiss { beta, field } => Target::CurieWeiss { beta, field },
        };
        Model::new(self.n, target, named(Kernel::ALL, Kernel::name, &self.kernel)?)
    }
}

/// The two have no field in common but the kernel.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredChain {
    Ergm(StoredErgm),
    Spins(StoredSpins),
}

impl StoredChain {
    pub fn new(chain: &MarkovChain) -> Result<Self> {
        match &chain.family {
            Family::Ergm(ergm) => Ok(Self::Ergm(StoredErgm::new(ergm))),
            Family::Spins(spins) => Ok(Self::Spins(StoredSpins::new(spins))),
            Family::Custom => Err(invalid!("a result for a model of your own cannot be stored")),
        }
    }

    pub fn load(self) -> Result<MarkovChain> {
        Ok(match self {
            Self::Ergm(ergm) => ergm.load()?.into(),
            Self::Spins(spins) => spins.load()?.into(),
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredStart {
    Named(String),
    Ones(u32),
}

impl StoredStart {
    pub fn new(start: InitialState) -> Self {
        if let InitialState::Ones(ones) = start { Self::Ones(ones) } else { Self::Named(start.to_string()) }
    }

    pub fn load(self) -> Result<InitialState> {
        match self {
            Self::Ones(ones) => Ok(InitialState::Ones(ones)),
            Self::Named(name) => [InitialState::Empty, InitialState::Complete, InitialState::Observed]
                .into_iter()
                .find(|start| start.to_string() == name)
                .ok_or_else(|| invalid!("the start {name:?} is unknown")),
        }
    }
}

/// The statistics are stored as they were worked out, so that opening a result never depends on how
/// a later release reads a formula.
#[derive(Serialize, Deserialize)]
pub struct StoredErgm {
    formula: String,
    statistics: Vec<StoredStatistic>,
    /// None stands for −∞, which JSON cannot hold.
    coefficients: Vec<Option<f64>>,
    kernel: String,
    network: StoredNetwork,
    /// The most edges that may leave a vertex, and enter it.
    #[serde(default)]
    max_degrees: [Option<u32>; 2],
}

impl StoredErgm {
    pub fn new(ergm: &Ergm) -> Self {
        let statistics = ergm.statistics();
        Self {
            formula: ergm.formula().into(),
            statistics: statistics
                .names()
                .iter()
                .zip(statistics.shapes())
                .map(StoredStatistic::new)
                .collect(),
            coefficients: ergm
                .coefficients()
                .iter()
                .map(|&value| value.is_finite().then_some(value))
                .collect(),
            kernel: ergm.kernel().name().into(),
            network: StoredNetwork::new(ergm.network()),
            max_degrees: ergm.max_degrees(),
        }
    }

    pub fn load(self) -> Result<Ergm> {
        let network = self.network.load()?;
        let statistics = Statistics::new(
            network.dyads(),
            self.statistics.into_iter().map(StoredStatistic::load).collect::<Result<_>>()?,
        )?;
        let kernel = named(Kernel::ALL, Kernel::name, &self.kernel)?;
        let coefficients: Vec<_> =
            self.coefficients.iter().map(|value| value.unwrap_or(f64::NEG_INFINITY)).collect();
        let [leaving, entering] = self.max_degrees;
        Ergm::of_statistics(self.formula, statistics, &coefficients, kernel, network)?
            .with_max_degrees(leaving, entering)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredNetwork {
    names: Vec<String>,
    attributes: Vec<StoredAttribute>,
    #[serde(default)]
    kind: StoredNetworkKind,
    graph: Option<StoredGraph>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredNetworkKind {
    #[default]
    Undirected,
    Directed,
    Bipartite(usize),
}

#[derive(Serialize, Deserialize)]
struct StoredAttribute {
    name: String,
    /// Format 1 has none.
    kind: Option<StoredKind>,
    values: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredKind {
    Text,
    Number,
    Logical,
}

impl StoredAttribute {
    fn new(Attribute { name, kind, values }: Attribute) -> Self {
        let kind = match kind {
            AttributeKind::Text => StoredKind::Text,
            AttributeKind::Number => StoredKind::Number,
            AttributeKind::Logical => StoredKind::Logical,
        };
        Self { name, kind: Some(kind), values }
    }

    fn load(self) -> Attribute {
        let kind = match self.kind {
            None => return Attribute::inferred(&self.name, self.values),
            Some(StoredKind::Text) => AttributeKind::Text,
            Some(StoredKind::Number) => AttributeKind::Number,
            Some(StoredKind::Logical) => AttributeKind::Logical,
        };
        Attribute::declared(&self.name, kind, self.values)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredGraph {
    vertices: usize,
    edges: Vec<(usize, usize)>,
}

impl StoredNetwork {
    fn new(network: &Network) -> Self {
        let attributes = network.attributes().iter().cloned();
        Self {
            names: network.names().to_vec(),
            attributes: attributes.map(StoredAttribute::new).collect(),
            kind: match network.kind() {
                NetworkKind::Undirected => StoredNetworkKind::Undirected,
                NetworkKind::Directed => StoredNetworkKind::Directed,
                NetworkKind::Bipartite(first_mode) => StoredNetworkKind::Bipartite(first_mode),
            },
            graph: network
                .graph()
                .map(|graph| StoredGraph { vertices: graph.vertices(), edges: graph.edges().collect() }),
        }
    }

    fn load(self) -> Result<Network> {
        let kind = match self.kind {
            StoredNetworkKind::Undirected => NetworkKind::Undirected,
            StoredNetworkKind::Directed => NetworkKind::Directed,
            StoredNetworkKind::Bipartite(first_mode) => NetworkKind::Bipartite(first_mode),
        };
        let network = Network::named(self.names)?
            .with_kind(kind)?
            .with_attributes(self.attributes.into_iter().map(StoredAttribute::load))?;
        let Some(StoredGraph { vertices, edges }) = self.graph else { return Ok(network) };
        require!(vertices == network.names().len(), "its graph does not fit its vertices");
        require!(
            edges.iter().all(|&(i, j)| kind.allows(i, j) && i.max(j) < vertices),
            "an edge is no pair of vertices"
        );
        network.with_graph(Graph::of_kind(kind, vertices, edges))
    }
}
