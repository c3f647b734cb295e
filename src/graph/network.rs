//! A set of named vertices with their attributes, and perhaps an observed graph on them.

use super::{Attribute, Graph};
use crate::error::{Result, invalid, require};
use crate::text::folded;

/// The vertices that a graph model lives on.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    names: Vec<String>,
    attributes: Vec<Attribute>,
    graph: Option<Graph>,
}

impl Network {
    /// Vertices named 1, 2, 3 …, with no attributes and no observed graph.
    pub fn unnamed(vertices: usize) -> Result<Self> {
        Graph::check_size(vertices)?;
        Self::named((1..=vertices).map(|name| name.to_string()).collect())
    }

    /// Vertices with these names, with no attributes and no observed graph.
    pub fn named(names: Vec<String>) -> Result<Self> {
        Graph::check_size(names.len())?;
        Ok(Self { names, attributes: Vec::new(), graph: None })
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
            && self.graph == other.graph
            && self.attributes.iter().map(values).eq(other.attributes.iter().map(values))
    }

    /// Sets the observed graph.
    pub fn with_graph(self, graph: Graph) -> Result<Self> {
        require!(
            graph.vertices() == self.names.len(),
            "the graph has {} vertices, not {}",
            graph.vertices(),
            self.names.len()
        );
        Ok(Self { graph: Some(graph), ..self })
    }

    /// The names of the vertices.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The observed graph.
    pub fn graph(&self) -> Option<&Graph> {
        self.graph.as_ref()
    }

    /// All attributes.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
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
