//! What a graph file says, before it is matched with a vertex table.

use super::{Attribute, MAX_VERTICES};
use crate::error::{Result, require};
use std::collections::HashMap;

/// How much a file tells about its vertices.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Coverage {
    /// Only the ends of edges appear.
    #[default]
    EndsOnly,
    /// All vertices appear, by name.
    Named,
    /// All vertices appear, in order and without names.
    Positions,
}

#[derive(Default)]
pub struct Listing {
    pub labels: Vec<String>,
    /// The line on which each label first stands.
    pub lines: Vec<usize>,
    pub coverage: Coverage,
    pub attributes: Vec<Attribute>,
    /// What was passed over or assumed, for the user to see.
    pub notes: Vec<String>,
    /// Each edge in the direction given, with its line.
    edges: HashMap<(usize, usize), usize>,
    places: HashMap<String, usize>,
}

impl Listing {
    pub fn new(coverage: Coverage) -> Self {
        Self { coverage, ..Self::default() }
    }

    pub fn find(&self, label: &str) -> Option<usize> {
        self.places.get(label).copied()
    }

    /// The place of a vertex, which is added if it is new.
    pub fn vertex(&mut self, label: &str, line: usize) -> Result<usize> {
        if let Some(place) = self.find(label) {
            return Ok(place);
        }
        require!(
            self.labels.len() < MAX_VERTICES,
            "line {line}: too many vertices; the limit is {MAX_VERTICES}"
        );
        self.places.insert(label.to_owned(), self.labels.len());
        self.labels.push(label.to_owned());
        self.lines.push(line);
        Ok(self.labels.len() - 1)
    }

    /// Adds a vertex that must be new.
    pub fn declare(&mut self, label: &str, line: usize) -> Result<()> {
        require!(self.find(label).is_none(), "line {line}: vertex {label:?} is listed twice");
        self.vertex(label, line).map(drop)
    }

    pub fn add_edge(&mut self, i: usize, j: usize, line: usize) -> Result<()> {
        let from = &self.labels[i];
        let to = &self.labels[j];
        require!(i != j, "line {line}: {from:?} is joined to itself, and graphs here have no self-loops");
        let earlier = self.edges.insert((i, j), line);
        require!(
            earlier.is_none(),
            "line {line}: the edge from {from:?} to {to:?} repeats line {}, and graphs here have no multiple edges",
            earlier.unwrap_or(0)
        );
        Ok(())
    }

    /// Gives each label the spelling of the one name that it matches but for letter case.
    pub fn respelled(self, names: &[String]) -> Result<Self> {
        let mut spellings = HashMap::<_, Vec<_>>::new();
        names.iter().for_each(|name| spellings.entry(name.to_lowercase()).or_default().push(name));
        let mut listing = Self { attributes: self.attributes, ..Self::new(self.coverage) };
        let mut places = Vec::new();
        for (label, &line) in self.labels.iter().zip(&self.lines) {
            let label = spellings
                .get(&label.to_lowercase())
                .filter(|names| names.len() == 1)
                .map_or(label, |names| names[0]);
            if self.coverage != Coverage::EndsOnly {
                listing.declare(label, line)?;
            }
            places.push(listing.vertex(label, line)?);
        }
        let mut edges: Vec<_> = self.edges.into_iter().map(|(edge, line)| (line, edge)).collect();
        edges.sort_unstable();
        edges.into_iter().try_for_each(|(line, (i, j))| listing.add_edge(places[i], places[j], line))?;
        Ok(listing)
    }

    /// Edges may be given once each, or all in both directions. A mixture is a directed graph.
    pub fn check_undirected(&self, needs_both_directions: bool) -> Result<()> {
        let is_returned = |&(i, j): &(usize, usize)| self.edges.contains_key(&(j, i));
        let one_way =
            self.edges.iter().filter(|(edge, _)| !is_returned(edge)).map(|(&edge, &line)| (line, edge)).min();
        let Some((line, (i, j))) = one_way else { return Ok(()) };
        require!(
            !needs_both_directions && !self.edges.keys().any(is_returned),
            "line {line}: the edge from {:?} to {:?} is not returned as others are, so the graph is directed; give an undirected one",
            self.labels[i],
            self.labels[j]
        );
        Ok(())
    }

    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.edges.keys().copied()
    }
}

/// Refuses any weight but 1.
pub fn check_weight(weight: &str, line: usize) -> Result<()> {
    require!(
        crate::table::local_number(weight) == Some(1.0),
        "line {line}: the edge has weight {weight:?}, and weighted graphs are not supported; give only which pairs are joined"
    );
    Ok(())
}
