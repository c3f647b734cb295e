//! Sampled graphs, in forms that flipmix, networkx, igraph and R read back with their isolated vertices.

use super::cells::as_text;
use super::graphs::MODE_ATTRIBUTE;
use crate::graph::{Attribute, AttributeKind, Network, SparseGraph};
use std::io::{self, Write};

/// The attributes beside the names, which have their own column, and one for the modes if there are two.
fn attributes(network: &Network) -> Vec<Attribute> {
    let is_names = |attribute: &&Attribute| attribute.name == "name" && attribute.values == network.names();
    let modes = network.kind().first_mode().map(|first_mode| {
        let values = (0..network.names().len()).map(|vertex| u8::from(vertex >= first_mode).to_string());
        Attribute::inferred(MODE_ATTRIBUTE, values.collect())
    });
    let is_replaced = |attribute: &&Attribute| modes.is_some() && attribute.name == MODE_ATTRIBUTE;
    let others =
        network.attributes().iter().filter(|attribute| !is_names(attribute) && !is_replaced(attribute));
    modes.iter().chain(others).cloned().collect()
}

/// A header that no attribute has.
fn free_header(network: &Network, wanted: &str) -> String {
    let mut header = wanted.to_owned();
    while attributes(network).iter().any(|attribute| attribute.name == header) {
        header.insert(0, '.');
    }
    header
}

/// The vertices, numbered from 1, with their names and attributes. Text is always in quotes, so that
/// `"01"` and `"NA"` stay text.
pub fn vertex_table(network: &Network) -> String {
    let quoted = |text: &str| format!("\"{}\"", as_text(text).replace('"', "\"\""));
    let attributes = attributes(network);
    let mut header = ["id", "name"].map(|wanted| free_header(network, wanted)).to_vec();
    header.extend(attributes.iter().map(|attribute| quoted(&attribute.name)));
    let row = |(index, name): (usize, &String)| {
        let mut cells = vec![(index + 1).to_string(), quoted(name)];
        cells.extend(attributes.iter().map(|attribute| match &attribute.values[index] {
            value if attribute.kind == AttributeKind::Text && !value.is_empty() => quoted(value),
            value => value.clone(),
        }));
        cells
    };
    let rows = [header].into_iter().chain(network.names().iter().enumerate().map(row));
    rows.map(|cells| cells.join(",") + "\n").collect()
}

/// The edges, by the numbers of the vertex table.
pub fn edge_list(file: &mut dyn Write, graph: &SparseGraph) -> io::Result<()> {
    let [header, ending] =
        if graph.kind().is_directed() { ["from,to,directed\n", ",TRUE"] } else { ["from,to\n", ""] };
    file.write_all(header.as_bytes())?;
    graph.edges().try_for_each(|(i, j)| writeln!(file, "{},{}{ending}", i + 1, j + 1))
}

/// The whole network in one file. igraph takes names from an attribute, and networkx from the ids.
pub fn graphml(file: &mut dyn Write, network: &Network, graph: &SparseGraph) -> io::Result<()> {
    let names = Attribute::text(&free_header(network, "name"), network.names().to_vec());
    let columns: Vec<_> = [names].into_iter().chain(attributes(network)).collect();
    let ids: Vec<_> = network.names().iter().map(|name| escape(name)).collect();

    let mut xml = String::from(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n",
    );
    for (key, column) in columns.iter().enumerate() {
        let name = escape(&column.name);
        let kind = graphml_type(column);
        xml += &format!("  <key id=\"v{key}\" for=\"node\" attr.name=\"{name}\" attr.type=\"{kind}\"/>\n");
    }
    xml += &format!(
        "  <graph edgedefault=\"{}directed\">\n",
        if graph.kind().is_directed() { "" } else { "un" }
    );
    for (vertex, id) in ids.iter().enumerate() {
        xml += &format!("    <node id=\"{id}\">");
        for (key, column) in
            columns.iter().enumerate().filter(|(_, column)| !column.values[vertex].is_empty())
        {
            let value = &column.values[vertex];
            let value =
                if column.kind == AttributeKind::Logical { value.to_lowercase() } else { escape(value) };
            xml += &format!("<data key=\"v{key}\">{value}</data>");
        }
        xml += "</node>\n";
    }
    file.write_all(xml.as_bytes())?;
    for (i, j) in graph.edges() {
        writeln!(file, "    <edge source=\"{}\" target=\"{}\"/>", ids[i], ids[j])?;
    }
    writeln!(file, "  </graph>\n</graphml>")
}

fn graphml_type(attribute: &Attribute) -> &'static str {
    let is_integer = |value: &String| value.is_empty() || value.parse::<i64>().is_ok();
    match attribute.kind {
        AttributeKind::Text => "string",
        AttributeKind::Logical => "boolean",
        AttributeKind::Number if attribute.values.iter().all(is_integer) => "long",
        AttributeKind::Number => "double",
    }
}

fn escape(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => format!("&#{};", u32::from(letter)),
        // XML cannot hold these in any spelling.
        '\0'..' ' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
        _ => letter.into(),
    };
    text.chars().map(escaped).collect()
}
