//! The part that GraphML, GEXF and GML share: vertices with ids and typed attributes, and edges between ids.

use super::listing::{Coverage, Direction, Listing, Purpose};
use crate::error::{Result, invalid, require};
use crate::graph::{Attribute, AttributeKind};
use crate::text::normalised;
use std::collections::HashMap;

const MAX_ATTRIBUTES: usize = 1024;
const MAX_VALUES: usize = 1 << 23;
const MAX_VALUE_BYTES: usize = 32 << 20;

pub struct Declared {
    pub listing: Listing,
    /// For the vertices declared so far, by their places in the listing: their turn. An edge may come before its ends.
    turns: HashMap<usize, usize>,
    /// Their values so far.
    attributes: Vec<Attribute>,
    value_bytes: usize,
}

impl Declared {
    pub fn new(purpose: Purpose, weight: Option<&str>) -> Self {
        Self {
            listing: Listing::new(purpose, Coverage::Named, Direction::Undirected).weighted_by(weight),
            turns: HashMap::new(),
            attributes: Vec::new(),
            value_bytes: 0,
        }
    }

    /// The index of an attribute. Declarations with one name are one attribute, which is text if their kinds differ.
    pub fn attribute(&mut self, name: &str, kind: AttributeKind) -> Result<usize> {
        let name = normalised(name);
        let index = self
            .attributes
            .iter()
            .position(|attribute| attribute.name == name)
            .unwrap_or(self.attributes.len());
        require!(index < MAX_ATTRIBUTES, "the vertices may have up to {MAX_ATTRIBUTES} attributes");
        match self.attributes.get_mut(index) {
            Some(attribute) if attribute.kind != kind => attribute.kind = AttributeKind::Text,
            Some(_) => {}
            None => self.attributes.push(Attribute { name: name.into_owned(), kind, values: Vec::new() }),
        }
        Ok(index)
    }

    pub fn add_vertex(&mut self, id: Option<&str>, line: usize) -> Result<()> {
        let id = id.ok_or_else(|| invalid!("line {line}: the node has no id"))?;
        let place = self.listing.vertex(id, line)?;
        require!(
            self.turns.insert(place, self.turns.len()).is_none(),
            "line {line}: vertex {id:?} is listed twice"
        );
        Ok(())
    }

    /// Gives the latest vertex a value.
    pub fn set(&mut self, attribute: usize, value: &str) -> Result<()> {
        self.value_bytes += value.len();
        require!(self.value_bytes <= MAX_VALUE_BYTES, "the vertices' attributes may take up to 32 MiB");
        require!(
            self.turns.len() * self.attributes.len() <= MAX_VALUES,
            "the vertices may have up to 2^23 values in all"
        );
        let values = &mut self.attributes[attribute].values;
        values.resize(self.turns.len() - 1, String::new());
        values.push(normalised(value).into_owned());
        Ok(())
    }

    /// Adds an edge with its named values, unless its weight is 0.
    pub fn add_edge<'a>(
        &mut self,
        ends: [Option<&str>; 2],
        values: impl IntoIterator<Item = (&'a str, &'a str)>,
        line: usize,
    ) -> Result<()> {
        let [Some(source), Some(target)] = ends else {
            return Err(invalid!("line {line}: an edge needs a source and a target"));
        };
        let from = self.listing.vertex(source, line)?;
        let to = self.listing.vertex(target, line)?;
        if self.listing.weigh_by_name(values, line)? {
            self.listing.add_edge(from, to, line)?;
        }
        Ok(())
    }

    /// The listing, with the vertices in the order of their declarations and under their ids.
    pub fn finish(self) -> Result<Listing> {
        let Self { listing, turns, attributes, .. } = self;
        let place = |index: usize| {
            turns.get(&index).copied().ok_or_else(|| {
                invalid!(
                    "line {}: the edge's end {:?} is not a node",
                    listing.lines[index],
                    listing.labels[index]
                )
            })
        };
        let places = (0..listing.labels.len()).map(place).collect::<Result<Vec<_>>>()?;
        let mut ids = vec![String::new(); places.len()];
        places.iter().zip(&listing.labels).for_each(|(&place, id)| ids[place].clone_from(id));
        let mut listing = listing.relabelled(&ids, &places);
        let complete = |mut attribute: Attribute| {
            attribute.values.resize(ids.len(), String::new());
            Attribute::declared(&attribute.name, attribute.kind, attribute.values)
        };
        listing.attributes =
            attributes.into_iter().take(MAX_VALUES / ids.len().max(1)).map(complete).collect();
        Ok(listing)
    }
}

/// Names the vertices by the first of these attributes that can name them. Tells whether one could.
pub fn name_by_attribute(listing: &mut Listing, candidates: &[&str]) -> bool {
    candidates.iter().any(|candidate| {
        let names = listing.attributes.iter().find(|attribute| attribute.name == *candidate);
        names.map(|names| names.values.clone()).is_some_and(|names| listing.try_names(&names))
    })
}

/// Names the vertices by their labels, if those can, and then keeps their ids as an attribute.
pub fn name_by_label(mut listing: Listing) -> Listing {
    let ids = Attribute::inferred("id", listing.labels.clone());
    let is_free = listing.attributes.iter().all(|attribute| attribute.name != ids.name);
    if name_by_attribute(&mut listing, &["label", "name"]) && is_free && ids.values != listing.labels {
        listing.attributes.push(ids);
    }
    listing
}

/// The kind of a type that GraphML or GEXF declares.
pub fn kind_of_type(name: Option<&str>) -> AttributeKind {
    match name {
        Some("int" | "integer" | "long" | "short" | "byte" | "float" | "double") => AttributeKind::Number,
        Some("boolean") => AttributeKind::Logical,
        _ => AttributeKind::Text,
    }
}
