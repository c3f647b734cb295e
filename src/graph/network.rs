//! A set of named vertices with their attributes, and perhaps an observed graph on them.

use super::attributes::VertexTable;
use super::listing::{Coverage, Listing};
use super::matrix::Block;
use super::{Attribute, Graph, edge_list, graphml};
use crate::error::{Result, invalid, require};
use crate::table::{self, Table};
use std::collections::HashMap;
use std::path::PathBuf;

/// The vertices that a graph model lives on.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    names: Vec<String>,
    attributes: Vec<Attribute>,
    graph: Option<Graph>,
}

impl Network {
    /// Vertices named 1, 2, 3 …, with no attributes and no observed graph.
    pub fn unnamed(vertices: usize) -> Result<Self> {
        Graph::check_size(vertices)?;
        Self::named((1..=vertices).map(|name| name.to_string()).collect())
    }

    /// Vertices with these names, with no attributes and no observed graph.
    pub fn named(names: Vec<String>) -> Result<Self> {
        Graph::check_size(names.len())?;
        Ok(Self { names, attributes: Vec::new(), graph: None })
    }

    /// Adds an attribute, in place of any other of that name.
    pub fn with_attribute<T: ToString>(
        mut self,
        name: &str,
        values: impl IntoIterator<Item = T>,
    ) -> Result<Self> {
        let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
        require!(
            values.len() == self.names.len(),
            "{name:?} has {} values for {} vertices",
            values.len(),
            self.names.len()
        );
        self.attributes.retain(|attribute| attribute.name != name);
        self.attributes.push(Attribute { name: name.to_owned(), values });
        Ok(self)
    }

    /// Sets the observed graph.
    pub fn with_graph(self, graph: Graph) -> Result<Self> {
        require!(
            graph.vertices() == self.names.len(),
            "the graph has {} vertices, not {}",
            graph.vertices(),
            self.names.len()
        );
        Ok(Self { graph: Some(graph), ..self })
    }

    /// The names of the vertices.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The observed graph.
    pub fn graph(&self) -> Option<&Graph> {
        self.graph.as_ref()
    }

    /// All attributes.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The attribute of this name or, failing that, the only one that differs from it in letter case.
    pub fn attribute(&self, name: &str) -> Result<&Attribute> {
        let alike: Vec<_> =
            self.attributes.iter().filter(|other| other.name.to_lowercase() == name.to_lowercase()).collect();
        let found = alike.iter().find(|other| other.name == name || alike.len() == 1).copied();
        require!(!self.attributes.is_empty(), "no attribute {name:?}: give a vertex table with `attributes`");
        let known: Vec<_> = self.attributes.iter().map(|attribute| &attribute.name).collect();
        found.ok_or_else(|| invalid!("no attribute {name:?}; the vertices have {known:?}"))
    }
}

/// The kinds of graph file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphFormat {
    /// One edge a line.
    Edges,
    /// An adjacency matrix.
    Matrix,
    /// GraphML.
    Graphml,
}

/// Where a network comes from. At least one of the first three fields must be given; the last
/// three settle what a file leaves open.
#[derive(Clone, Debug, Default)]
pub struct NetworkFiles {
    /// An edge list, an adjacency matrix or GraphML.
    pub graph: Option<PathBuf>,
    /// A vertex table: a column of names, then attributes.
    pub attributes: Option<PathBuf>,
    /// The number of vertices, isolated ones included.
    pub vertices: Option<usize>,
    /// The kind of the graph file.
    pub format: Option<GraphFormat>,
    /// Whether the first row of an edge list is a header.
    pub header: Option<bool>,
    /// The number of the first vertex, in an edge list of numbers.
    pub first_index: Option<usize>,
}

impl NetworkFiles {
    /// Reads the network. The notes say what was assumed or passed over.
    pub fn read(&self) -> Result<(Network, Vec<String>)> {
        self.vertices.map_or(Ok(()), Graph::check_size)?;
        let listing = match &self.graph {
            Some(path) => {
                Some(self.parse_graph(&table::read_text(path)?).map_err(|error| error.in_file(path))?)
            }
            None => None,
        };
        let known = listing.as_ref().map_or(&[][..], |listing| &listing.labels);
        let table = match &self.attributes {
            Some(path) => Some(
                VertexTable::parse(&table::read_text(path)?, known).map_err(|error| error.in_file(path))?,
            ),
            None => None,
        };
        let (network, notes) = match (listing.zip(self.graph.as_ref()), table) {
            (Some((listing, path)), table) => {
                self.join(listing, table).map_err(|error| error.in_file(path))?
            }
            (None, Some(VertexTable { names, attributes })) => {
                (Network { names, attributes, graph: None }, Vec::new())
            }
            (None, None) => {
                let vertices = self
                    .vertices
                    .ok_or_else(|| invalid!("give the vertices with `vertices`, `graph` or `attributes`"))?;
                (Network::unnamed(vertices)?, Vec::new())
            }
        };
        let found = network.names.len();
        require!(
            self.vertices.is_none_or(|asked| asked == found),
            "`vertices` disagrees with the files, which have {found} vertices"
        );
        Ok((network, notes))
    }

    fn parse_graph(&self, text: &str) -> Result<Listing> {
        let is_xml = ["<?xml", "<graphml", "<!"].iter().any(|opening| text.trim_start().starts_with(opening));
        if self.format.map_or(is_xml, |format| format == GraphFormat::Graphml) {
            return graphml::parse(text);
        }
        let table = Table::parse(text)?;
        let block = Block::new(&table);
        // R calls the columns of any unnamed matrix V1, V2 …
        let names_ends = |row| {
            edge_list::end_columns(row).is_some() && row.column_named(&["V3", "X3", "k", "w"]).is_none()
        };
        let is_matrix =
            || block.is_matrix() && (table.width() <= 3 || !table.rows.iter().take(10).any(names_ends));
        if self.format.map_or_else(is_matrix, |format| format == GraphFormat::Matrix) {
            block.parse()
        } else {
            edge_list::parse(&table, self.header)
        }
    }

    fn join(&self, mut listing: Listing, table: Option<VertexTable>) -> Result<(Network, Vec<String>)> {
        let mut notes = std::mem::take(&mut listing.notes);
        match &table {
            Some(table) => listing = listing.respelled(&table.names)?,
            None => {
                let alike = table::alike_but_for_case(&listing.labels);
                notes.extend(alike.map(|[a, b]| {
                    format!("{a:?} and {b:?} differ only in letter case, and were read as two vertices")
                }));
            }
        }
        let (names, places) = match &table {
            Some(table) => (table.names.clone(), self.places_in_table(&listing, table)?),
            None => self.own_vertices(&listing, &mut notes)?,
        };
        Graph::check_size(names.len())?;
        let graph = Graph::from_edges(names.len(), listing.edges().map(|(i, j)| (places[i], places[j])));
        let mut attributes = table.map_or(Vec::new(), |table| table.attributes);
        for own in listing.attributes {
            let mut values = vec![String::new(); names.len()];
            places.iter().zip(own.values).for_each(|(&place, value)| values[place] = value);
            if attributes.iter().all(|attribute| attribute.name != own.name) {
                attributes.push(Attribute { name: own.name, values });
            }
        }
        Ok((Network { names, attributes, graph: Some(graph) }, notes))
    }

    /// The row of the table that each of the graph's labels means.
    fn places_in_table(&self, listing: &Listing, table: &VertexTable) -> Result<Vec<usize>> {
        let size = table.names.len();
        let lookup = |keys: &[String]| {
            let rows: HashMap<_, _> = keys.iter().zip(0..).collect();
            let places =
                listing.labels.iter().map(|label| rows.get(label).copied()).collect::<Option<Vec<usize>>>();
            places.filter(|_| rows.len() == size)
        };
        let ids =
            table.attributes.first().map(|column| &column.values).filter(|_| self.first_index.is_none());
        if listing.coverage == Coverage::Positions {
            require!(
                listing.labels.len() == size,
                "the graph has {} vertices but the table has {size}",
                listing.labels.len()
            );
            return Ok(lookup(&table.names).unwrap_or_else(|| (0..size).collect()));
        }
        let is_id = |name: &str| name.eq_ignore_ascii_case("id");
        let by_id = || ids.filter(|_| is_id(&table.attributes[0].name)).and_then(|ids| lookup(ids));
        let by_name = lookup(&table.names).or_else(by_id).filter(|_| self.first_index.is_none());
        if let Some(places) = by_name {
            return Ok(places);
        }
        let has_numbered_rows = table.names.iter().all(|name| table::number(name).is_some());
        let Some(numbers) = numbers(listing).filter(|_| !has_numbered_rows || self.first_index.is_some())
        else {
            let stray = listing.labels.iter().position(|label| !table.names.contains(label));
            let stray = stray.ok_or_else(|| invalid!("`first_index` is for edge lists of numbers"))?;
            return Err(invalid!(
                "line {}: vertex {:?} is not in the vertex table",
                listing.lines[stray],
                listing.labels[stray]
            ));
        };
        let evident = if numbers.contains(&0) {
            Some(0)
        } else {
            numbers.iter().any(|&number| number >= size).then_some(1)
        };
        let first = self.first_index.or(evident).ok_or_else(|| {
            invalid!("the vertices may be numbered from 0 or from 1; say which with `first_index = 0` or `first_index = 1`")
        })?;
        positions(listing, &numbers, first, size)
    }

    /// The vertices when there is no table: their names, and the place of each label.
    fn own_vertices(&self, listing: &Listing, notes: &mut Vec<String>) -> Result<(Vec<String>, Vec<usize>)> {
        let mut names = listing.labels.clone();
        let in_order = (0..names.len()).collect();
        if listing.coverage != Coverage::EndsOnly {
            return Ok((names, in_order));
        }
        if self.vertices.is_none() {
            notes.push("an edge list cannot show isolated vertices; give `vertices` or `attributes` if there are more".into());
        }
        if let Some(numbers) = numbers(listing) {
            let first = self.first_index.unwrap_or(usize::from(!numbers.contains(&0)));
            let needed = numbers.iter().max().map_or(0, |last| last.saturating_add(1) - first);
            // Numbers that mostly go unused are ids, not positions.
            let size = self.vertices.unwrap_or(if needed <= 2 * numbers.len() { needed } else { 0 });
            if needed <= size || needed <= 2 * numbers.len() || self.first_index.is_some() {
                let size = self.vertices.unwrap_or(needed);
                Graph::check_size(size)?;
                let names = (first..first + size).map(|name| name.to_string()).collect();
                return Ok((names, positions(listing, &numbers, first, size)?));
            }
        }
        let spare = (1..).map(|index| format!("isolate {index}")).filter(|name| listing.find(name).is_none());
        names.extend(spare.take(self.vertices.unwrap_or(0).saturating_sub(names.len())));
        Ok((names, in_order))
    }
}

/// The labels as whole numbers, if they all are.
fn numbers(listing: &Listing) -> Option<Vec<usize>> {
    let whole =
        |label: &String| table::number(label).filter(|number| *number >= 0.0 && number.fract() == 0.0);
    listing.labels.iter().map(|label| whole(label).map(|number| number as usize)).collect()
}

fn positions(listing: &Listing, numbers: &[usize], first: usize, size: usize) -> Result<Vec<usize>> {
    let mut taken = vec![false; size];
    let position = |(index, number): (usize, &usize)| {
        let line = listing.lines[index];
        let label = &listing.labels[index];
        let last = first + size - 1;
        let position = number.checked_sub(first).filter(|&position| position < size);
        let position = position.ok_or_else(|| {
            invalid!("line {line}: vertex {label} is not among the vertices {first} to {last}")
        })?;
        require!(
            !std::mem::replace(&mut taken[position], true),
            "line {line}: vertex {number} is also written as {label}"
        );
        Ok(position)
    };
    numbers.iter().enumerate().map(position).collect()
}
