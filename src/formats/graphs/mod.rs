//! The kinds of graph file. Each has a reader that gives a [`Listing`].

mod arcs;
mod counted;
mod declared;
mod dimacs;
mod edge_columns;
mod edge_list;
mod edge_values;
mod gexf;
mod gml;
mod graphml;
mod listing;
mod matrix;
mod matrix_market;
mod pajek;
mod triangle;
mod xml;

pub use listing::{
    Coverage, Direction, Directions, Listing, MODE_ATTRIBUTE, Origin, Purpose, at, parse_weight,
};

use super::Reading;
use super::cells::{Rows, usual_width};
use crate::error::{Error, Result, invalid};

/// The kinds of graph file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphFormat {
    /// One edge a line.
    Edges,
    /// An adjacency matrix.
    Matrix,
    /// GraphML.
    Graphml,
    /// Gephi's GEXF.
    Gexf,
    /// GML.
    Gml,
    /// Pajek's `.net`, or its project.
    Pajek,
    /// Matrix Market's `.mtx`.
    MatrixMarket,
    /// A DIMACS graph, or qbsolv's `.qubo`.
    Dimacs,
}

/// What a file is read for, and what the user has said of it.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub purpose: Purpose,
    pub reading: &'a Reading,
    /// The number of vertices, if it is known.
    pub vertices: Option<usize>,
    /// The rows of a matrix are one mode if they are this many.
    pub first_mode: Option<usize>,
    /// The attribute of the edges or the relation to take if the file has it, whatever the user has said of other files.
    pub own_name: Option<&'a str>,
}

/// Has `read` take the right attribute of the edges for their weight. Only a whole file shows which they have, so
/// it may be read twice.
pub fn with_weights(wanted: Wanted, read: impl Fn(Option<&str>) -> Result<Listing>) -> Result<Listing> {
    let given = wanted.reading.weight.peek();
    let mut listing = read(given.as_deref())?;
    let choice = match wanted.own_name {
        Some(own) if listing.edge_values.has(own) => Some(own.to_owned()),
        _ => listing.edge_values.choice(wanted.purpose, &wanted.reading.weight)?,
    };
    choice.iter().for_each(|name| wanted.reading.weight.confirm(name));
    if choice != given && !listing.edge_values.is_empty() {
        drop(listing);
        listing = read(choice.as_deref())?;
    }
    listing.account_for_values(choice.as_deref() == Some(edge_values::NO_WEIGHT))?;
    Ok(listing)
}

pub fn parse(text: &str, wanted: Wanted) -> Result<Listing> {
    let Wanted { purpose, reading, first_mode, .. } = wanted;
    let format = reading.format.get();
    let format = if format.is_some() { format } else { declared_format(text)? };
    with_weights(wanted, |weight| match format {
        Some(GraphFormat::Graphml) => graphml::parse(text, purpose, weight),
        Some(GraphFormat::Gexf) => gexf::parse(text, purpose, weight),
        Some(GraphFormat::Gml) => gml::parse(text, purpose, weight),
        Some(GraphFormat::Pajek) => pajek::parse(text, wanted, weight),
        Some(GraphFormat::MatrixMarket) => matrix_market::parse(text, purpose, first_mode),
        Some(GraphFormat::Dimacs) => dimacs::parse(text, purpose),
        Some(GraphFormat::Edges | GraphFormat::Matrix) | None => parse_table(text, format, wanted, weight),
    })
}

/// The format that the opening of a file declares. Tables declare none.
pub fn declared_format(text: &str) -> Result<Option<GraphFormat>> {
    let text = text.trim_start();
    let opening = text[..text.floor_char_boundary(4096)].to_lowercase();
    let lines = opening
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.starts_with(['#', '%']) && !line.starts_with("//"));
    let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
    let first = words.first().copied().unwrap_or("");
    let squeezed = words.concat();
    let is_dot = ["graph", "digraph", "strict"].iter().any(|word| first.split('{').next() == Some(word))
        && squeezed.contains('{');
    Ok(Some(if opening.trim_start_matches('%').starts_with("matrixmarket") {
        GraphFormat::MatrixMarket
    } else if ["<?xml", "<!", "<graphml", "<gexf", "<html"].iter().any(|start| opening.starts_with(start)) {
        match xml::root(text)?.as_str() {
            "graphml" => GraphFormat::Graphml,
            "gexf" => GraphFormat::Gexf,
            other => return Err(unknown_kind(&format!("XML of the type {other:?}"))),
        }
    } else if pajek::is_opening(first) {
        GraphFormat::Pajek
    } else if squeezed.starts_with("graph[")
        || ["creator", "version"].contains(&first) && squeezed.contains("graph[")
    {
        GraphFormat::Gml
    } else if ["{\"", "[{", "[[", "[\""].iter().any(|start| squeezed.starts_with(start)) {
        return Err(unknown_kind("JSON"));
    } else if dimacs::is_declared(text) {
        GraphFormat::Dimacs
    } else if opening.lines().any(|line| line.starts_with("p cnf ")) {
        return Err(unknown_kind("DIMACS clauses"));
    } else if is_dot {
        return Err(unknown_kind("Graphviz"));
    } else if first.split(',').next() == Some("dl") && squeezed.contains("n=") {
        return Err(unknown_kind("UCINET's DL"));
    } else if ["nodedef>", "*node", "leda.graph", "(tlp"].iter().any(|start| first.starts_with(start)) {
        return Err(unknown_kind("GDF, VNA, LEDA or Tulip"));
    } else {
        return Ok(None);
    }))
}

fn parse_table(
    text: &str,
    format: Option<GraphFormat>,
    wanted: Wanted,
    weight: Option<&str>,
) -> Result<Listing> {
    let rows = Rows::new(text)?;
    let mut listing = read_table(text, &rows, format, wanted, weight)?;
    std::mem::take(&mut listing.marks).check(rows.separator == b';').map(|()| listing)
}

fn read_table(
    text: &str,
    rows: &Rows,
    format: Option<GraphFormat>,
    wanted: Wanted,
    weight: Option<&str>,
) -> Result<Listing> {
    let Wanted { purpose, reading, first_mode, .. } = wanted;
    let sample = rows.sample()?;
    let may_be_matrix = format != Some(GraphFormat::Edges);
    if may_be_matrix && let Some(listing) = triangle::parse(rows, wanted)? {
        return Ok(listing);
    }
    if format != Some(GraphFormat::Matrix)
        && let Some(listing) = counted::parse(rows, &sample, wanted)?
    {
        return Ok(listing);
    }
    if may_be_matrix {
        let layout = matrix::Layout::of(rows, reading.header.peek())?;
        let is_like_matrix = layout.is_matrix() || layout.is_of_modes(first_mode);
        if format.is_some() || is_like_matrix && !edge_list::is_declared(text, &sample) {
            return layout.parse(wanted);
        }
    }
    let width = usual_width(&sample);
    let is_table = width > 1 && 2 * sample.iter().filter(|row| row.len() == width).count() >= sample.len();
    let is_numeric = sample.iter().all(|row| row.cell(0).is_number());
    edge_list::parse(text, purpose, reading.header.get(), weight).map_err(|error| {
        if format.is_some() || is_table || is_numeric && width > 1 {
            error
        } else {
            unknown_kind("text without a table of edges")
        }
    })
}

fn unknown_kind(likeness: &str) -> Error {
    invalid!(
        "this is an unknown kind of file, which looks like {likeness}; flipmix reads edge lists, matrices, GraphML, GEXF, GML, Pajek, Matrix Market and DIMACS graphs, so export it as one of those, or name its kind with `format`"
    )
}

/// The index of a vertex that is numbered from 1.
fn position(number: &str, vertices: usize, line: usize) -> Result<usize> {
    position_from(1, number, vertices, line)
}

fn position_from(first: usize, number: &str, vertices: usize, line: usize) -> Result<usize> {
    let position = number.parse::<usize>().ok().and_then(|number| number.checked_sub(first));
    position.filter(|&position| position < vertices).ok_or_else(|| {
        invalid!("line {line}: expected a vertex from {first} to {}, not {number:?}", first + vertices - 1)
    })
}
