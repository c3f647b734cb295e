//! What a program passes in memory, in place of a file. It is checked as a file is.

use super::graphs::{Coverage, Direction, Listing, Purpose, Wanted};
use crate::error::{Result, invalid, require};
use crate::graph::{Attribute, AttributeKind};
use crate::text::normalised;

/// A row, a column and a value.
pub type Entry = (u32, u32, f64);

/// The content of a [`Source`](super::Source) that is no file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Data {
    /// Numbers along any axes.
    Array {
        /// The length of each axis.
        shape: Vec<usize>,
        /// The last axis runs fastest.
        values: Vec<f64>,
        /// One for each place along the first axis, or none.
        names: Vec<String>,
    },
    /// A matrix that is 0 wherever it has no entry.
    Sparse {
        /// Its rows and columns.
        shape: [usize; 2],
        /// In any order.
        entries: Vec<Entry>,
    },
    /// A graph, or a list of edges.
    Graph {
        /// Of its vertices.
        names: Vec<String>,
        /// The name, the kind and the values of each attribute. A missing value is empty.
        attributes: Vec<(String, AttributeKind, Vec<String>)>,
        /// The places of each edge's two ends.
        edges: Vec<[u32; 2]>,
        /// The name and the values of each attribute of the edges. A missing value is empty.
        edge_values: Vec<(String, Vec<String>)>,
        /// A list of edges says neither, and cannot show isolated vertices.
        is_directed: Option<bool>,
    },
    /// A table with a header, as CSV.
    Table(String),
}

impl Data {
    /// Its values with the length of a row, and the rows' names. An array of one axis is a row, unless it has names.
    pub(super) fn rows(&self) -> Result<(&[f64], usize, &[String])> {
        let Self::Array { shape, values, names } = self else {
            return Err(invalid!("give an array of numbers"));
        };
        let width =
            if shape.len() == 1 && !names.is_empty() { 1 } else { shape.last().copied().unwrap_or(1) };
        require!(!values.is_empty(), "the array is empty");
        let has_all_names = names.is_empty() || names.len() * width == values.len();
        require!(
            values.len() == shape.iter().product::<usize>() && has_all_names,
            "the array does not fit its shape"
        );
        Ok((values, width, names))
    }

    /// As a graph file would give it. It has no lines, so they are all 0.
    pub(super) fn listing(
        &self,
        Wanted { purpose, first_mode, .. }: Wanted,
        weight: Option<&str>,
    ) -> Result<Listing> {
        match self {
            Self::Array { shape, .. } if shape.len() == 2 => {
                let (values, columns, _) = self.rows()?;
                let entry = |(place, &value): (usize, &f64)| {
                    ((place / columns) as u32, (place % columns) as u32, value)
                };
                matrix([shape[0], columns], values.iter().enumerate().map(entry), purpose, first_mode)
            }
            &Self::Sparse { shape, ref entries } => {
                matrix(shape, entries.iter().copied(), purpose, first_mode)
            }
            Self::Graph { names, attributes, edges, edge_values, is_directed } => {
                let mut listing = match is_directed {
                    None => Listing::new(purpose, Coverage::EndsOnly, Direction::Unstated),
                    Some(false) => Listing::new(purpose, Coverage::Named, Direction::Undirected),
                    Some(true) => Listing::new(purpose, Coverage::Named, Direction::Directed(0)),
                }
                .weighted_by(weight);
                for (place, name) in names.iter().enumerate() {
                    require!(listing.vertex(name, 0)? == place, "two of its vertices are named {name:?}");
                }
                for (name, kind, values) in attributes {
                    require!(values.len() == names.len(), "the attribute {name:?} does not fit the vertices");
                    listing.attributes.push(Attribute::declared(&normalised(name), *kind, values.clone()));
                }
                let fit = edge_values.iter().all(|(_, values)| values.len() == edges.len());
                require!(fit, "an attribute does not fit the edges");
                for (edge, &[from, to]) in edges.iter().enumerate() {
                    require!((from.max(to) as usize) < names.len(), "an edge has an end that is no vertex");
                    let values = edge_values.iter().map(|(name, values)| (&name[..], &values[edge][..]));
                    if listing.weigh_by_name(values.filter(|(_, text)| !text.is_empty()), 0)? {
                        listing.add_edge(from as usize, to as usize, 0)?;
                    }
                }
                Ok(listing)
            }
            Self::Array { .. } | Self::Table(_) => Err(invalid!("give a graph, or a matrix with two axes")),
        }
    }
}

fn matrix(
    shape: [usize; 2],
    entries: impl Iterator<Item = Entry>,
    purpose: Purpose,
    first_mode: Option<usize>,
) -> Result<Listing> {
    let [rows, columns] = shape;
    let (mut listing, offset) = Listing::of_matrix(purpose, shape, Direction::Arcs, first_mode, 0)?;
    for (row, column, value) in entries {
        let [row, column] = [row as usize, column as usize];
        require!(row < rows && column < columns, "an entry lies outside the matrix");
        // A NaN on the diagonal only says that a vertex is no pair.
        match value {
            0.0 => {}
            1.0 => listing.add_edge(row, offset + column, 0)?,
            _ if value.is_nan() && row == offset + column => listing.missing_loops.push(row),
            _ => listing.add_entry(row, offset + column, &format!("{value:?}"), 0)?,
        }
    }
    Ok(listing)
}
