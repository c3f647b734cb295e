//! GEXF, as Gephi and networkx write it.

use super::Purpose;
use super::declared::{Declared, kind_of_type, name_by_label};
use super::listing::Listing;
use super::xml::{self, Element};
use crate::error::{Result, require};
use crate::graph::AttributeKind;

const MAX_COLUMNS: usize = 1024;

/// An attribute that the file declares.
struct Column {
    id: String,
    title: String,
    default: Option<String>,
}

impl Column {
    fn new(attribute: &Element) -> Self {
        let id = attribute.attribute("id").unwrap_or("");
        Self {
            id: id.to_owned(),
            title: attribute.attribute("title").unwrap_or(id).to_owned(),
            default: attribute.children("default").next().map(|default| default.text.clone()),
        }
    }

    fn value<'a>(&'a self, element: &'a Element) -> Option<&'a str> {
        let mut values = element.children("attvalues").flat_map(|values| values.children("attvalue"));
        // Version 1.0 says `id` where later ones say `for`.
        let own = values.find(|value| value.attribute("for").or(value.attribute("id")) == Some(&self.id));
        own.and_then(|value| value.attribute("value")).or(self.default.as_deref())
    }
}

pub fn parse(text: &str, purpose: Purpose, weight: Option<&str>) -> Result<Listing> {
    let mut declared = Declared::new(purpose, weight);
    let label = declared.attribute("label", AttributeKind::Text)?;
    let mut of_vertices = Vec::new();
    let mut of_edges = Vec::new();
    let mut is_directed = None;
    xml::walk(text, &["attributes", "node", "edge"], |element| {
        let line = element.line;
        match element.name.as_str() {
            "graph" => {
                require!(is_directed.is_none(), "line {line}: expected one <graph>, but this is a second");
                require!(
                    element.attribute("mode") != Some("dynamic"),
                    "line {line}: the graph changes over time; export one moment of it"
                );
                is_directed = Some(element.attribute("defaultedgetype") == Some("directed"));
                if is_directed == Some(true) {
                    declared.listing.set_directed(line);
                }
            }
            "attributes" => {
                for attribute in element.children("attribute") {
                    require!(
                        of_vertices.len() + of_edges.len() < MAX_COLUMNS,
                        "line {line}: there may be up to {MAX_COLUMNS} attributes"
                    );
                    let column = Column::new(attribute);
                    if element.attribute("class") == Some("node") {
                        of_vertices.push((
                            declared.attribute(&column.title, kind_of_type(attribute.attribute("type")))?,
                            column,
                        ));
                    } else {
                        of_edges.push(column);
                    }
                }
            }
            "node" => {
                require!(
                    element.children("nodes").count() == 0,
                    "line {line}: the node holds a nested graph"
                );
                declared.add_vertex(element.attribute("id"), line)?;
                declared.set(label, element.attribute("label").unwrap_or(""))?;
                for (attribute, column) in &of_vertices {
                    column.value(element).map_or(Ok(()), |value| declared.set(*attribute, value))?;
                }
            }
            "edge" => {
                let own_direction = element.attribute("type").map(|kind| kind == "directed");
                declared.listing.note_direction(own_direction.or(is_directed) == Some(true), line);
                let own =
                    ["weight", "label"].into_iter().filter_map(|name| Some((name, element.attribute(name)?)));
                let others = of_edges
                    .iter()
                    .filter_map(|column| Some((column.title.as_str(), column.value(element)?)));
                declared.add_edge(
                    ["source", "target"].map(|end| element.attribute(end)),
                    own.chain(others),
                    line,
                )?;
            }
            _ => {}
        }
        Ok(())
    })?;
    require!(is_directed.is_some(), "the file has no <graph>");
    // The format gives an edge the weight 1 by default.
    if declared.listing.edge_values.weight() == Some("weight") {
        declared.listing.edge_values.first_unweighted = None;
    }
    declared.finish().map(name_by_label)
}
