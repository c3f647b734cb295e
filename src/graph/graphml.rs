//! GraphML, as networkx, igraph and Gephi write it.

use super::Attribute;
use super::attributes::first_repeat;
use super::listing::{Coverage, Listing, check_weight};
use crate::error::{Result, invalid, require};
use roxmltree::{Document, Node};

pub fn parse(text: &str) -> Result<Listing> {
    let document =
        Document::parse(text.trim_start()).map_err(|error| invalid!("this is not valid GraphML: {error}"))?;
    let named = |tag: &'static str| document.descendants().filter(move |node| node.has_tag_name(tag));
    let line_starts: Vec<_> = document.input_text().match_indices('\n').map(|(at, _)| at).collect();
    let line = |node: Node| line_starts.partition_point(|&at| at < node.range().start) + 1;
    require!(
        named("graph").count() == 1,
        "expected one <graph>, but the file has {}",
        named("graph").count()
    );
    require!(named("hyperedge").count() == 0, "the file has hyperedges, and graphs here have only edges");
    let is_directed = named("graph").any(|graph| graph.attribute("edgedefault") == Some("directed"));
    let keys = |owner: &'static str| {
        named("key")
            .filter(move |key| key.attribute("for").is_none_or(|scope| scope == owner || scope == "all"))
    };

    let mut listing = Listing::new(Coverage::Named);
    for node in named("node") {
        let id = node.attribute("id").ok_or_else(|| invalid!("line {}: the node has no id", line(node)))?;
        listing.declare(id, line(node))?;
    }
    let weight_key = keys("edge").find(|key| key_name(*key).eq_ignore_ascii_case("weight"));
    for edge in named("edge") {
        let line = line(edge);
        let is_directed =
            edge.attribute("directed").map_or(is_directed, |flag| flag == "true" || flag == "1");
        require!(!is_directed, "line {line}: the edge is directed; give an undirected graph");
        if let Some(weight) = weight_key.and_then(|key| value(edge, key)) {
            check_weight(weight.trim(), line)?;
        }
        let end = |side: &str| {
            let id = edge.attribute(side).unwrap_or("");
            listing.find(id).ok_or_else(|| invalid!("line {line}: the edge's {side} {id:?} is not a node"))
        };
        let i = end("source")?;
        let j = end("target")?;
        listing.add_edge(i, j, line)?;
    }
    listing.check_undirected(false)?;

    let attribute = |key| Attribute {
        name: key_name(key).to_owned(),
        values: named("node").map(|node| value(node, key).unwrap_or("").to_owned()).collect(),
    };
    listing.attributes = keys("node").map(attribute).collect();
    // igraph numbers the nodes n0, n1 …, and keeps any names in an attribute.
    if listing.labels.iter().enumerate().all(|(index, id)| *id == format!("n{index}")) {
        let holds_names = |column: &&Attribute| {
            ["name", "vertex.names"].contains(&column.name.as_str()) && first_repeat(&column.values).is_none()
        };
        match listing.attributes.iter().find(holds_names) {
            Some(names) => listing.labels = names.values.clone(),
            None => listing.coverage = Coverage::Positions,
        }
    }
    Ok(listing)
}

fn key_name<'a>(key: Node<'a, '_>) -> &'a str {
    key.attribute("attr.name").or(key.attribute("id")).unwrap_or("")
}

/// An element's value for a key, or else the key's default.
fn value<'a>(element: Node<'a, '_>, key: Node<'a, '_>) -> Option<&'a str> {
    let own = element
        .children()
        .find(|data| data.has_tag_name("data") && data.attribute("key") == key.attribute("id"));
    own.or(key.children().find(|child| child.has_tag_name("default")))?.text()
}
