//! A value for each pair of a network's vertices, for `edgecov`: a matrix, or any graph file with weights.

use super::graphs::{Coverage, Direction, GraphFormat, Listing, Wanted};
use super::matching::{are_shuffled_numbers, look_up};
use super::source::Content;
use crate::error::{Result, invalid, require};
use crate::graph::{Network, NetworkKind};
use crate::text::counted;

/// The values as a square matrix, row by row, and notes. `places` holds the vertex for each position in the graph's own
/// files, if those give the vertices an order.
pub fn parse(
    content: Content,
    wanted: Wanted,
    network: &Network,
    places: Option<&[usize]>,
) -> Result<(Vec<f64>, Vec<String>)> {
    let vertices = network.names().len();
    let mut listing = listing(content, wanted, network)?;
    require!(!listing.labels.is_empty(), "this holds a header, but no values");
    let vertex_of = vertices_of(&listing, network, places)?;
    if network.kind() == NetworkKind::Undirected && listing.is_triangular() {
        listing.direction = Direction::Undirected;
    }
    let is_one_way = network.kind().is_directed() && listing.direction != Direction::Undirected
        || listing.direction == Direction::Arcs;
    let mut values = vec![None; vertices * vertices];
    for &(from, to, value) in &listing.values {
        let [i, j] = [from, to].map(|end| vertex_of[end as usize]);
        for place in [i * vertices + j, j * vertices + i].into_iter().take(if is_one_way { 1 } else { 2 }) {
            let [first, second] = [i, j].map(|vertex| &network.names()[vertex]);
            require!(
                values[place].replace(value).is_none_or(|earlier| earlier == value),
                "the pair {first:?} and {second:?} has two values"
            );
        }
    }
    let can_be_tied = |&&(from, to, _): &&(u32, u32, f64)| {
        let [i, j] = [from, to].map(|end| vertex_of[end as usize]);
        network.kind().allows(i, j) || network.kind().allows(j, i)
    };
    let unused = listing.values.len() - listing.values.iter().filter(can_be_tied).count();
    if unused > 0 {
        listing
            .notes
            .push(format!("no edge can take {} on the diagonal or within a mode", counted(unused, "value")));
    }
    Ok((values.into_iter().map(|value| value.unwrap_or(0.0)).collect(), listing.notes))
}

/// A small matrix could pass for a list of weighted edges, and a first row for a header. The network tells.
fn listing(content: Content, wanted: Wanted, network: &Network) -> Result<Listing> {
    let read = |format, has_header| {
        let reading = &wanted.reading.of_table(format, has_header);
        content.listing(Wanted {
            reading,
            vertices: Some(network.names().len()),
            first_mode: network.kind().first_mode(),
            ..wanted
        })
    };
    let either_way =
        |format| [false, true].into_iter().flat_map(move |has_header| read(Some(format), Some(has_header)));
    let is_of_vertices =
        |listing: &Listing| !listing.labels.is_empty() && look_up(&listing.labels, network.names()).is_some();
    let fits = |matrix: &Listing| {
        matrix.labels.len() == network.names().len()
            && (matrix.coverage == Coverage::Positions || is_of_vertices(matrix))
    };
    if let Some(matrix) = either_way(GraphFormat::Matrix).find(fits) {
        return Ok(matrix);
    }
    read(None, None).or_else(|error| either_way(GraphFormat::Edges).find(is_of_vertices).ok_or(error))
}

/// The vertex that each of a file's labels stands for.
fn vertices_of(listing: &Listing, network: &Network, places: Option<&[usize]>) -> Result<Vec<usize>> {
    let vertices = network.names().len();
    let size = listing.labels.len();
    require!(
        listing.coverage == Coverage::EndsOnly || size == vertices,
        "the matrix is for {size} vertices, and the network has {vertices}; give a row and a column for each, isolated ones included"
    );
    if listing.coverage != Coverage::Positions {
        return look_up(&listing.labels, network.names()).ok_or_else(|| {
            let stray = listing
                .labels
                .iter()
                .find(|label| look_up(std::slice::from_ref(label), network.names()).is_none());
            invalid!(
                "{:?} is no vertex of the network; label the rows and columns with the vertices' names",
                stray.unwrap_or(&listing.labels[0])
            )
        });
    }
    let places = places.ok_or_else(|| {
        invalid!("the matrix has no names, and the edge list gives its vertices no order; label the matrix, or give `attributes` in its order")
    })?;
    let in_order: Vec<_> = places.iter().map(|&vertex| network.names()[vertex].clone()).collect();
    require!(
        listing.has_modes() || !are_shuffled_numbers(&in_order),
        "the vertices are numbered out of order, so the matrix may follow their numbers or their order; give rows of from, to and weight instead"
    );
    Ok(if listing.has_modes() { (0..vertices).collect() } else { places.to_vec() })
}
