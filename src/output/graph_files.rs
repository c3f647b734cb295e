//! Sampled graphs, in forms that networkx, igraph and R read back with their isolated vertices.

use super::tables::{as_text, from_rows};
use super::text::printable;
use crate::graph::{Attribute, Graph, Network};
use crate::table;

/// The attributes beside the names, which have their own column.
fn attributes(network: &Network) -> impl Iterator<Item = &Attribute> {
    network
        .attributes()
        .iter()
        .filter(|attribute| attribute.name != "name" || attribute.values != network.names())
}

/// A header that no attribute has.
fn free_header(network: &Network, wanted: &str) -> String {
    let mut header = wanted.to_owned();
    while attributes(network).any(|attribute| attribute.name == header) {
        header.insert(0, '.');
    }
    header
}

/// The vertices, numbered from 1, with their names and attributes.
pub fn vertex_table(network: &Network) -> Vec<u8> {
    let header = ["id", "name"].map(|wanted| free_header(network, wanted));
    let row = |(index, name): (usize, &String)| {
        let values = attributes(network).map(move |attribute| as_text(&attribute.values[index]));
        [(index + 1).to_string(), as_text(name)].into_iter().chain(values)
    };
    let header = header.into_iter().chain(attributes(network).map(|attribute| as_text(&attribute.name)));
    from_rows(header, network.names().iter().enumerate().map(row))
}

/// The edges, by the numbers of the vertex table.
pub fn edge_list(graph: &Graph) -> Vec<u8> {
    from_rows(["from", "to"], graph.edges().map(|(i, j)| [i, j].map(|end| (end + 1).to_string())))
}

/// The whole network in one file. igraph takes names from an attribute, and networkx from the ids.
pub fn graphml(network: &Network, graph: &Graph) -> Vec<u8> {
    let names = Attribute { name: free_header(network, "name"), values: network.names().to_vec() };
    let is_numeric = |attribute: &Attribute| {
        attribute.values.iter().all(|value| table::is_missing(value) || table::number(value).is_some())
    };
    let columns: Vec<_> = [(&names, false)]
        .into_iter()
        .chain(attributes(network).map(|attribute| (attribute, is_numeric(attribute))))
        .collect();
    let ids: Vec<_> = network.names().iter().map(|name| escape(name)).collect();

    let mut xml = String::from(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n",
    );
    for (key, (column, is_numeric)) in columns.iter().enumerate() {
        let name = escape(&column.name);
        let kind = if *is_numeric { "double" } else { "string" };
        xml += &format!("  <key id=\"v{key}\" for=\"node\" attr.name=\"{name}\" attr.type=\"{kind}\"/>\n");
    }
    xml += "  <graph edgedefault=\"undirected\">\n";
    for (vertex, id) in ids.iter().enumerate() {
        xml += &format!("    <node id=\"{id}\">");
        for (key, (column, is_numeric)) in columns.iter().enumerate() {
            let text = &column.values[vertex];
            let value = if *is_numeric {
                table::number(text).map(|number| number.to_string())
            } else {
                Some(escape(text))
            };
            xml.extend(value.map(|value| format!("<data key=\"v{key}\">{value}</data>")));
        }
        xml += "</node>\n";
    }
    xml.extend(
        graph.edges().map(|(i, j)| format!("    <edge source=\"{}\" target=\"{}\"/>\n", ids[i], ids[j])),
    );
    (xml + "  </graph>\n</graphml>\n").into_bytes()
}

fn escape(text: &str) -> String {
    let entities = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&quot;"),
        ('\t', "&#9;"),
        ('\n', "&#10;"),
        ('\r', "&#13;"),
    ];
    printable(&entities.iter().fold(text.to_owned(), |text, (letter, entity)| text.replace(*letter, entity)))
}
