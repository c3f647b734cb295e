//! A value for each pair of a network's vertices, for `edgecov`: a matrix, or any graph file with weights.

use super::Reading;
use super::graphs::{Coverage, Direction, GraphFormat, Listing, Purpose, Wanted};
use super::matching::{are_shuffled_numbers, look_up};
use super::source::Content;
use crate::error::{Result, invalid, require};
use crate::graph::Network;

/// The values as a square matrix, row by row. `places` holds the vertex for each position in the graph's own
/// files, if those give the vertices an order.
pub fn parse(
    content: Content,
    reading: &Reading,
    network: &Network,
    places: Option<&[usize]>,
) -> Result<Vec<f64>> {
    let vertices = network.names().len();
    let first_mode = network.kind().first_mode();
    let read = |format, has_header| {
        content.listing(Wanted {
            purpose: Purpose::Values,
            reading: &reading.of_table(format, has_header),
            first_mode,
        })
    };
    // A small matrix could pass for a list of weighted edges, and a row of entries for labels. The network tells.
    let mut matrices =
        [false, true].into_iter().flat_map(|has_header| read(Some(GraphFormat::Matrix), Some(has_header)));
    let fits = |matrix: &Listing| {
        matrix.labels.len() == vertices
            && (matrix.coverage == Coverage::Positions || look_up(&matrix.labels, network.names()).is_some())
    };
    let listing = matrices.find(fits).map_or_else(|| read(None, None), Ok)?;
    if let Some(finding) = &listing.other_data {
        return Err(invalid!("{finding}; keep one column of values, or name it \"weight\""));
    }
    let vertex_of = vertices_of(&listing, network, places)?;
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
    Ok(values.into_iter().map(|value| value.unwrap_or(0.0)).collect())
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
