//! GraphML, as networkx, igraph, Gephi and flipmix write it.

use super::Purpose;
use super::declared::{Declared, kind_of_type, name_by_attribute};
use super::listing::{Coverage, Listing};
use super::xml::{self, Element};
use crate::error::{Result, invalid, require};

const MAX_KEYS: usize = 2048;

struct Key {
    id: String,
    name: String,
    default: Option<String>,
    /// Its attribute of the vertices.
    attribute: Option<usize>,
    is_for_edges: bool,
}

impl Key {
    fn new(key: &Element, declared: &mut Declared) -> Result<Self> {
        let id = key.attribute("id").unwrap_or("");
        let name = key.attribute("attr.name").unwrap_or(id);
        let is_for = |owner| key.attribute("for").is_none_or(|scope| scope == owner || scope == "all");
        let kind = kind_of_type(key.attribute("attr.type"));
        Ok(Self {
            id: id.to_owned(),
            name: name.to_owned(),
            default: key.children("default").next().map(|default| default.text.clone()),
            attribute: is_for("node").then(|| declared.attribute(name, kind)).transpose()?,
            is_for_edges: is_for("edge"),
        })
    }

    fn own_value<'a>(&self, element: &'a Element) -> Option<&'a str> {
        element
            .children("data")
            .find(|data| data.attribute("key") == Some(&self.id))
            .map(|data| data.text.as_str())
    }
}

pub fn parse(text: &str, purpose: Purpose, weight: Option<&str>) -> Result<Listing> {
    let mut declared = Declared::new(purpose, weight);
    let mut keys = Vec::new();
    let mut edge_keys = Vec::new();
    let mut is_directed = None;
    xml::walk(text, &["key", "node", "edge"], |element| {
        let line = element.line;
        match element.name.as_str() {
            "key" => {
                require!(keys.len() < MAX_KEYS, "line {line}: there may be up to {MAX_KEYS} keys");
                require!(is_directed.is_none(), "line {line}: the keys must come before the graph");
                let key = Key::new(element, &mut declared)?;
                edge_keys.extend(key.is_for_edges.then_some(keys.len()));
                keys.push(key);
            }
            "graph" => {
                require!(is_directed.is_none(), "line {line}: expected one <graph>, but this is a second");
                is_directed = Some(element.attribute("edgedefault") == Some("directed"));
                if is_directed == Some(true) {
                    declared.listing.set_directed(line);
                }
            }
            "node" => {
                require!(
                    element.children("graph").count() == 0,
                    "line {line}: the node holds a nested graph"
                );
                declared.add_vertex(element.attribute("id"), line)?;
                let defaults = keys.iter().map(|key| (key.attribute, key.default.as_deref()));
                let own = keys.iter().map(|key| (key.attribute, key.own_value(element)));
                for (attribute, value) in
                    defaults.chain(own).filter_map(|(attribute, value)| attribute.zip(value))
                {
                    declared.set(attribute, value)?;
                }
            }
            "edge" => {
                let own_direction = element.attribute("directed").map(|flag| flag == "true" || flag == "1");
                declared.listing.note_direction(own_direction.or(is_directed) == Some(true), line);
                let keys = || edge_keys.iter().map(|&index| &keys[index]);
                let own = keys().filter_map(|key| Some((key.name.as_str(), key.own_value(element)?)));
                // networkx declares one attribute once for each type of its values.
                let lacks = |key: &&Key| own.clone().all(|(name, _)| name != key.name);
                let defaults = keys().filter(|key| key.default.is_some()).filter(lacks);
                let values = own
                    .clone()
                    .chain(defaults.flat_map(|key| Some((key.name.as_str(), key.default.as_deref()?))));
                declared.add_edge(["source", "target"].map(|end| element.attribute(end)), values, line)?;
            }
            "hyperedge" => {
                return Err(invalid!(
                    "line {line}: the file has hyperedges, and graphs here have only edges"
                ));
            }
            _ => {}
        }
        Ok(())
    })?;
    require!(is_directed.is_some(), "the file has no <graph>");
    let mut listing = declared.finish()?;
    // igraph numbers the nodes n0, n1 …, and keeps any names in an attribute.
    let is_from_igraph = listing.labels.iter().enumerate().all(|(index, id)| *id == format!("n{index}"));
    if is_from_igraph && !name_by_attribute(&mut listing, &[".name", "name", "vertex.names"]) {
        listing.coverage = Coverage::Positions;
    }
    Ok(listing)
}
