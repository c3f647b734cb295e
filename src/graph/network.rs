//! A set of named vertices with their attributes, and perhaps an observed graph on them.

use super::{Attribute, Dyads, Graph, Levels, MAX_VERTICES, NetworkKind, SparseGraph};
use crate::error::{Result, invalid, require};
use crate::text::folded;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The vertices that a graph model lives on.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    names: Vec<String>,
    attributes: Vec<Attribute>,
    kind: NetworkKind,
    graph: Option<Graph>,
    /// In its place, if there are too many vertices for a matrix.
    large_graph: Option<Arc<SparseGraph>>,
    /// Square matrices, row by row.
    covariates: BTreeMap<String, Arc<[f64]>>,
}

impl Network {
    /// Vertices named 1, 2, 3 …, with no attributes and no observed graph.
    pub fn unnamed(vertices: usize) -> Result<Self> {
        SparseGraph::check_size(vertices)?;
        Self::named((1..=vertices).map(|name| name.to_string()).collect())
    }

    /// Vertices with these names, with no attributes and no observed graph.
    pub fn named(names: Vec<String>) -> Result<Self> {
        SparseGraph::check_size(names.len())?;
        Ok(Self {
            names,
            attributes: Vec::new(),
            kind: NetworkKind::Undirected,
            graph: None,
            large_graph: None,
            covariates: BTreeMap::new(),
        })
    }

    /// Adds an attribute, in place of any other of that name. Its values show its kind, as in a CSV
    /// file without quotes.
    pub fn with_attribute<T: ToString>(
        self,
        name: &str,
        values: impl IntoIterator<Item = T>,
    ) -> Result<Self> {
        self.with_attributes([Attribute::inferred(
            name,
            values.into_iter().map(|value| value.to_string()).collect(),
        )])
    }

    pub(crate) fn with_attributes(mut self, attributes: impl IntoIterator<Item = Attribute>) -> Result<Self> {
        for attribute in attributes {
            let Attribute { name, values, .. } = &attribute;
            require!(
                values.len() == self.names.len(),
                "{name:?} has {} values for {} vertices",
                values.len(),
                self.names.len()
            );
            self.attributes.retain(|other| other.name != *name);
            self.attributes.push(attribute);
        }
        Ok(self)
    }

    /// Whether two networks differ at most in the kinds of their attributes, which format 1 did not store.
    pub(crate) fn has_same_values(&self, other: &Self) -> bool {
        let values = |attribute: &Attribute| {
            (attribute.name.clone(), Attribute::inferred("", attribute.values.clone()).values)
        };
        self.names == other.names
            && self.kind == other.kind
            && self.graph == other.graph
            && self.large_graph == other.large_graph
            && self.attributes.iter().map(values).eq(other.attributes.iter().map(values))
    }

    /// Sets the kind, which is undirected at first. It must come before any graph or covariate.
    pub fn with_kind(self, kind: NetworkKind) -> Result<Self> {
        let vertices = self.names.len();
        require!(
            kind.first_mode().is_none_or(|size| (1..vertices).contains(&size)),
            "each mode needs a vertex, so `bipartite` must be from 1 to {}",
            vertices - 1
        );
        require!(
            kind == self.kind || !self.has_graph() && self.covariates.is_empty(),
            "the network is already {}",
            self.kind
        );
        Ok(Self { kind, ..self })
    }

    /// Adds the values that `edgecov` sums over the edges: a square matrix, row by row. It must be symmetric
    /// for an undirected network. For a bipartite one, only the rows of the first mode count.
    pub fn with_covariate(mut self, name: &str, values: Vec<f64>) -> Result<Self> {
        self.check_all_pairs("a covariate")?;
        let vertices = self.names.len();
        require!(
            values.len() == vertices * vertices,
            "the covariate {name:?} needs {vertices} rows of {vertices} values"
        );
        let mut kept = vec![0.0; values.len()];
        for (i, j) in self.dyads().all() {
            let [value, mirrored] = [values[i * vertices + j], values[j * vertices + i]];
            let pair = || format!("{:?} and {:?}", self.names[i], self.names[j]);
            require!(
                value.is_finite(),
                "the covariate {name:?} must be finite, but is {value} for {}",
                pair()
            );
            require!(
                self.kind != NetworkKind::Undirected || (value - mirrored).abs() <= 1e-9 * value.abs(),
                "the network is undirected, but the covariate {name:?} is not symmetric: {} have {value} and {mirrored}",
                pair()
            );
            kept[i * vertices + j] = value;
        }
        self.covariates.insert(name.into(), kept.into());
        Ok(self)
    }

    /// A covariate's value for each [pair](Dyads::all), in a square matrix.
    pub(crate) fn covariate(&self, name: &str) -> Result<&Arc<[f64]>> {
        self.covariates
            .get(name)
            .ok_or_else(|| invalid!("no covariate {name:?}; give its matrix with `dyadic`, as NAME=FILE"))
    }

    /// Its kind.
    pub fn kind(&self) -> NetworkKind {
        self.kind
    }

    pub(crate) fn dyads(&self) -> Dyads {
        Dyads { kind: self.kind, vertices: self.names.len() }
    }

    /// Sets the observed graph, and with it the kind.
    pub fn with_graph(self, graph: Graph) -> Result<Self> {
        self.check_vertices(graph.vertices())?;
        let network = self.with_kind(graph.kind())?;
        Ok(Self { graph: Some(graph), ..network })
    }

    /// The same for a graph of any size.
    pub fn with_sparse_graph(self, graph: SparseGraph) -> Result<Self> {
        if let Some(matrix) = graph.to_matrix() {
            return self.with_graph(matrix);
        }
        self.check_vertices(graph.vertices())?;
        let network = self.with_kind(graph.kind())?;
        Ok(Self { large_graph: Some(Arc::new(graph)), ..network })
    }

    fn check_vertices(&self, of_graph: usize) -> Result<()> {
        require!(of_graph == self.names.len(), "the graph has {of_graph} vertices, not {}", self.names.len());
        Ok(())
    }

    /// Refuses something that takes time or memory for every pair, if there are too many.
    pub(crate) fn check_all_pairs(&self, what: &str) -> Result<()> {
        require!(
            self.dyads().fit_a_matrix(),
            "{what} needs all pairs, so it takes up to {MAX_VERTICES} vertices, not {}",
            self.names.len()
        );
        Ok(())
    }

    /// The names of the vertices.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The observed graph, if there are at most 2,048 vertices.
    pub fn graph(&self) -> Option<&Graph> {
        self.graph.as_ref()
    }

    /// The observed graph, of any size.
    pub fn sparse_graph(&self) -> Option<Cow<'_, SparseGraph>> {
        let of_matrix = || self.graph().map(|graph| Cow::Owned(graph.into()));
        self.large_graph.as_deref().map(Cow::Borrowed).or_else(of_matrix)
    }

    pub(crate) fn has_graph(&self) -> bool {
        self.edge_count().is_some()
    }

    /// That of the observed graph.
    pub(crate) fn edge_count(&self) -> Option<usize> {
        self.graph().map(Graph::edge_count).or(self.large_graph.as_deref().map(SparseGraph::edge_count))
    }

    /// All attributes.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The levels that an attribute has among some of the vertices.
    pub(crate) fn levels(&self, name: &str, vertices: std::ops::Range<usize>) -> Result<Levels> {
        self.attribute(name)?.of(vertices.clone()).levels(&self.names[vertices])
    }

    /// The attribute of this name or, failing that, the only one that differs from it in letter case.
    pub fn attribute(&self, name: &str) -> Result<&Attribute> {
        let alike: Vec<_> =
            self.attributes.iter().filter(|other| folded(&other.name) == folded(name)).collect();
        let found = alike.iter().find(|other| other.name == name || alike.len() == 1).copied();
        require!(!self.attributes.is_empty(), "no attribute {name:?}: give a vertex table with `attributes`");
        let known: Vec<_> = self.attributes.iter().map(|attribute| &attribute.name).collect();
        found.ok_or_else(|| invalid!("no attribute {name:?}; the vertices have {known:?}"))
    }
}
