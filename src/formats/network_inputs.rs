//! A network from a graph file and a vertex table.

use super::cells::count_up;
use super::graphs::{Coverage, Direction, Directions, Listing, Purpose, Wanted, at};
use super::matching::{are_shuffled_numbers, own_vertices, places_in_table, taken_in_order};
use super::source::{Content, Source};
use super::vertex_table::VertexTable;
use super::{Reading, covariates, modes};
use crate::error::{Error, Result, invalid, require};
use crate::graph::{Attribute, Network, NetworkKind, SparseGraph};
use crate::text::{counted, first_repeat};

/// As [`NetworkFiles`](super::NetworkFiles), from any sources.
#[derive(Clone, Debug, Default)]
pub struct NetworkInputs {
    pub graph: Option<Source>,
    pub attributes: Option<Source>,
    pub vertices: Option<usize>,
    pub reading: Reading,
    pub simplify: bool,
    pub undirected: bool,
    pub directed: bool,
    pub bipartite: Option<usize>,
    pub dyadic: Vec<(String, Source)>,
    /// Isolated vertices then stay so, and it does not matter whether a file shows them.
    pub has_fixed_degrees: bool,
}

impl NetworkInputs {
    pub fn read(&self) -> Result<(Network, Vec<String>)> {
        let (mut listing, mut notes) =
            self.with_vertices(self.graph_listing(Purpose::Network)?, Purpose::Network)?;
        let is_in_order = self.attributes.is_some() || modes::are_in_order(&listing);
        let in_graph = |error| self.blame(error);
        let is_second =
            modes::find(&mut listing, self.bipartite, is_in_order, &mut notes).map_err(in_graph)?;
        let (mut network, places) = self.network_of(listing, is_second).map_err(in_graph)?;
        for (name, source) in &self.dyadic {
            network.check_all_pairs("`dyadic`")?;
            let places = Some(&places[..]).filter(|_| is_in_order);
            // One `weight` cannot choose for several covariates.
            let goes_by_name = self.dyadic.len() > 1 || self.reading.weight.peek().is_none();
            let wanted = Wanted { own_name: goes_by_name.then_some(name), ..self.wanted(Purpose::Values) };
            let add = |content: Content| {
                let (values, assumptions) = covariates::parse(content, wanted, &network, places)?;
                notes.extend(assumptions.into_iter().map(|assumption| format!("{source}: {assumption}")));
                network.clone().with_covariate(name, values)
            };
            network = source.read(&self.reading, add)?;
        }
        Ok((network, notes))
    }

    /// Puts the name of the graph's file before a complaint.
    pub(super) fn blame(&self, error: Error) -> Error {
        self.graph.iter().fold(error, |error, source| source.blame(error))
    }

    /// Reads `graph` as a graph on a network's vertices. Of the other fields, this heeds `reading` and `simplify`.
    pub fn read_state(&self, network: &Network, purpose: Purpose) -> Result<(SparseGraph, Vec<String>)> {
        let source = self.graph.as_ref().ok_or_else(|| invalid!("give a graph"))?;
        let (names, kind) = (network.names(), network.kind());
        source.read(&self.reading, |content| {
            let mut listing = content.listing(Wanted { vertices: Some(names.len()), first_mode: kind.first_mode(), ..self.wanted(purpose) })?;
            let found = listing.labels.len();
            let is_whole = listing.coverage != Coverage::EndsOnly;
            require!(
                found <= names.len() && (found == names.len() || !is_whole),
                "this graph has {found} vertices, and the model has {}",
                names.len()
            );
            let mut notes = Vec::new();
            if listing.coverage == Coverage::Positions && !count_up(names.iter().map(String::as_str)) {
                // An array comes from a program that holds the vertices in this same order.
                require!(
                    !source.is_file() || !are_shuffled_numbers(names),
                    "the vertices are numbered out of order, so the matrix may follow their numbers or their order; give an edge list instead"
                );
                listing.try_names(names);
                notes.push(taken_in_order("vertices", names));
            }
            // Vertices that flipmix has numbered from 1 may be counted from 0 here.
            let is_numbered = names.iter().zip(1_usize..).all(|(name, number)| *name == number.to_string());
            let mut inputs = Self { directed: kind.is_directed(), ..self.clone() };
            if is_numbered && listing.find("0").is_some() && self.reading.first_index.peek().is_none() {
                inputs.reading.first_index = Some(0).into();
            }
            let is_one_way = !kind.is_directed() && listing.is_directed(Directions::AsInFile) != Ok(false);
            require!(!is_one_way, "this graph has arcs, and the model is undirected");
            require!(
                !kind.is_directed() || listing.direction != Direction::Undirected,
                "this graph is undirected, and the model has arcs"
            );
            let listing = inputs.join(listing, Some(VertexTable::of_model(names)), &mut notes)?;
            if let Some(edge) = listing.arcs().find(|&(i, j)| !kind.allows(i, j)) {
                return Err(invalid!("{} lies inside one mode", listing.describe(edge)));
            }
            Ok((SparseGraph::new(kind, names.len(), listing.edges_of(kind))?, notes))
        })
    }

    pub(super) fn wanted(&self, purpose: Purpose) -> Wanted<'_> {
        Wanted {
            purpose,
            reading: &self.reading,
            vertices: self.vertices,
            first_mode: self.bipartite,
            own_name: None,
        }
    }

    fn directions(&self) -> Directions {
        match (self.directed, self.undirected) {
            (true, _) => Directions::Kept,
            (_, true) => Directions::Dropped,
            _ => Directions::AsInFile,
        }
    }

    /// The network, with its first mode first, and the place in it of each of the listing's vertices.
    fn network_of(&self, listing: Listing, is_second: Option<Vec<bool>>) -> Result<(Network, Vec<usize>)> {
        let vertices = listing.labels.len();
        let mut order: Vec<_> = (0..vertices).collect();
        order.sort_by_key(|&vertex| is_second.as_ref().map(|is_second| is_second[vertex]));
        let mut places = vec![0; vertices];
        order.iter().enumerate().for_each(|(place, &vertex)| places[vertex] = place);
        let kind = match (is_second, listing.is_directed(self.directions()) == Ok(true)) {
            (None, false) => NetworkKind::Undirected,
            (None, true) => NetworkKind::Directed,
            (Some(is_second), false) => {
                NetworkKind::Bipartite(is_second.iter().filter(|&&is_second| !is_second).count())
            }
            (Some(_), true) => {
                return Err(invalid!(
                    "a two-mode network cannot be directed; give `undirected` to join each pair that has an arc"
                ));
            }
        };
        let in_order = |values: &[String]| order.iter().map(|&vertex| values[vertex].clone()).collect();
        let attributes = listing
            .attributes
            .iter()
            .map(|attribute| Attribute { values: in_order(&attribute.values), ..attribute.clone() });
        let network =
            Network::named(in_order(&listing.labels))?.with_kind(kind)?.with_attributes(attributes)?;
        let graph =
            SparseGraph::new(kind, vertices, listing.edges_of(kind).map(|(i, j)| (places[i], places[j])))?;
        Ok((if self.graph.is_some() { network.with_sparse_graph(graph)? } else { network }, places))
    }

    /// What the graph's file says, if there is one.
    pub(super) fn graph_listing(&self, purpose: Purpose) -> Result<Option<Listing>> {
        self.vertices.map_or(Ok(()), |vertices| purpose.check_size(vertices))?;
        require!(!self.directed || !self.undirected, "give only one of `directed` and `undirected`");
        require!(
            ![&self.graph, &self.attributes]
                .iter()
                .all(|source| source.as_ref().is_some_and(Source::is_standard_input)),
            "only one of `graph` and `attributes` can come from standard input"
        );
        let read_graph =
            |source: &Source| source.read(&self.reading, |content| content.listing(self.wanted(purpose)));
        self.graph.as_ref().map(read_graph).transpose()
    }

    /// All vertices with their attributes, and any edges among them.
    pub(super) fn with_vertices(
        &self,
        listing: Option<Listing>,
        purpose: Purpose,
    ) -> Result<(Listing, Vec<String>)> {
        let known = listing.as_ref().map_or(&[][..], |listing| &listing.labels);
        let read_table = |source: &Source| {
            source.read(&self.reading, |content| {
                VertexTable::parse(content.text().ok_or_else(|| invalid!("give a table"))?, known)
            })
        };
        let table = self.attributes.as_ref().map(read_table).transpose()?;
        let mut notes = Vec::new();
        let listing = match (listing.zip(self.graph.as_ref()), table, self.vertices) {
            (Some((listing, source)), table, _) => {
                self.join(listing, table, &mut notes).map_err(|error| source.blame(error))?
            }
            (None, Some(table), _) => {
                let mut listing = Listing::default().relabelled(&table.names, &[]);
                listing.attributes = table.attributes;
                listing
            }
            (None, None, Some(vertices)) => Listing::numbered(purpose, vertices, Direction::Unstated, 0)?,
            (None, None, None) => {
                return Err(invalid!("give the vertices with `vertices`, `graph` or `attributes`"));
            }
        };
        let found = listing.labels.len();
        require!(
            self.vertices.is_none_or(|asked| asked == found),
            "`vertices` disagrees with the files, which have {found} vertices"
        );
        Ok((listing, notes))
    }

    fn join(
        &self,
        mut listing: Listing,
        table: Option<VertexTable>,
        notes: &mut Vec<String>,
    ) -> Result<Listing> {
        notes.append(&mut listing.notes);
        // What is wrong with the edges themselves comes first, since a flag for the vertices cannot mend it.
        listing.check_simple(self.simplify, self.directions())?;
        let (names, places, mut attributes) = match table {
            Some(table) => {
                let places = places_in_table(&listing, &table, &self.reading.first_index, notes)?;
                (table.names, places, table.attributes)
            }
            None => {
                let (names, places) = own_vertices(
                    &listing,
                    self.vertices,
                    !self.has_fixed_degrees,
                    &self.reading.first_index,
                    notes,
                )?;
                (names, places, Vec::new())
            }
        };
        let size = names.len();
        listing.purpose.check_size(size)?;
        if listing.coverage != Coverage::EndsOnly {
            if let Some(index) = first_repeat(&places) {
                return Err(invalid!(
                    "{}vertex {:?} is listed twice",
                    at(listing.lines[index]),
                    listing.labels[index]
                ));
            }
            let extra = size - places.len();
            notes.extend(
                (extra > 0)
                    .then(|| format!("the table adds {} to the graph", counted(extra, "isolated node"))),
            );
        }
        for own in std::mem::take(&mut listing.attributes) {
            let mut values = vec![String::new(); size];
            places.iter().zip(own.values).for_each(|(&place, value)| values[place] = value);
            match attributes.iter().find(|attribute| attribute.name == own.name) {
                None => attributes.push(Attribute { values, ..own }),
                Some(of_table) if of_table.values == values => {}
                Some(_) => notes.push(format!("the table's {:?} replaces that of the graph", own.name)),
            }
        }
        let mut listing = listing.relabelled(&names, &places);
        listing.attributes = attributes;
        notes.extend(listing.check_simple(self.simplify, self.directions())?);
        Ok(listing)
    }
}
