//! What a program passes in memory, in place of a file. It is checked as a file is.

use super::graphs::{Coverage, Direction, Listing, Purpose};
use crate::error::{Result, invalid, require};
use crate::graph::{Attribute, AttributeKind};
use crate::text::normalised;

/// A row, a column and a value; or the places of an edge's two ends, and its weight.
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
        /// A plain edge has weight 1.
        edges: Vec<Entry>,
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
    pub(super) fn listing(&self, purpose: Purpose, first_mode: Option<usize>) -> Result<Listing> {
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
            Self::Graph { names, attributes, edges, is_directed } => {
                let mut listing = match is_directed {
                    None => Listing::new(purpose, Coverage::EndsOnly, Direction::Unstated),
                    Some(false) => Listing::new(purpose, Coverage::Named, Direction::Undirected),
                    Some(true) => Listing::new(purpose, Coverage::Named, Direction::Directed(0)),
                };
                for (place, name) in names.iter().enumerate() {
                    require!(listing.vertex(name, 0)? == place, "two of its vertices are named {name:?}");
                }
                for (name, kind, values) in attributes {
                    require!(values.len() == names.len(), "the attribute {name:?} does not fit the vertices");
                    listing.attributes.push(Attribute::declared(&normalised(name), *kind, values.clone()));
                }
                for &(from, to, weight) in edges {
                    require!((from.max(to) as usize) < names.len(), "an edge has an end that is no vertex");
                    listing.add_weighted(from as usize, to as usize, weight)?;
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
        if value != 0.0 && !(value.is_nan() && row == offset + column) {
            listing.add_weighted(row, offset + column, value)?;
        }
    }
    Ok(listing)
}
