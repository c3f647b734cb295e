//! A network from a graph file and a vertex table.

use super::cells::count_up;
use super::graphs::{Coverage, Direction, Directions, GraphFormat, Listing, Purpose, at};
use super::matching::{are_shuffled_numbers, own_vertices, places_in_table, taken_in_order};
use super::source::{Content, Source};
use super::vertex_table::VertexTable;
use super::{covariates, modes};
use crate::error::{Result, invalid, require};
use crate::graph::{Attribute, Graph, Interactions, Network, NetworkKind};
use crate::text::{counted, first_repeat};
use std::path::PathBuf;

/// The files that a network comes from.
pub type NetworkFiles = NetworkInputs<PathBuf>;

/// Where a network comes from: paths, or any [`Source`]s. At least one of the first three fields must be given. The others
/// settle what a file leaves open.
#[derive(Clone, Debug)]
pub struct NetworkInputs<S> {
    /// A file of any [`GraphFormat`]. The path `-` is standard input.
    pub graph: Option<S>,
    /// A vertex table: a column of names, then attributes.
    pub attributes: Option<S>,
    /// The number of vertices, isolated ones included.
    pub vertices: Option<usize>,
    /// The kind of the graph file.
    pub format: Option<GraphFormat>,
    /// Whether the first row of an edge list or a matrix is a header.
    pub header: Option<bool>,
    /// The number of the first vertex, in an edge list of positions.
    pub first_index: Option<usize>,
    /// The label of the files' encoding, such as `windows-1252`; by default UTF-8.
    pub encoding: Option<String>,
    /// Whether to drop weights, loops and repeats. A weight of 0 is no edge.
    pub simplify: bool,
    /// Whether to drop directions, so that a pair is joined if it has an arc either way.
    pub undirected: bool,
    /// Whether the edges are arcs, where the file does not say.
    pub directed: bool,
    /// The size of the first mode, where the file does not say. Its vertices come first.
    pub bipartite: Option<usize>,
    /// Matrices for `edgecov`, each with its name.
    pub dyadic: Vec<(String, S)>,
}

impl<S> Default for NetworkInputs<S> {
    fn default() -> Self {
        Self {
            graph: None,
            attributes: None,
            vertices: None,
            format: None,
            header: None,
            first_index: None,
            encoding: None,
            simplify: false,
            undirected: false,
            directed: false,
            bipartite: None,
            dyadic: Vec::new(),
        }
    }
}

impl NetworkFiles {
    /// Reads the network. The notes say what was assumed or dropped.
    pub fn read(&self) -> Result<(Network, Vec<String>)> {
        self.sources().read()
    }

    /// Reads the graph of a spin system, with J = 1 on each edge. It may have up to 2²⁰ vertices.
    pub fn read_interactions(&self) -> Result<(Interactions, Vec<String>)> {
        self.sources().read_interactions()
    }

    pub(super) fn sources(&self) -> NetworkInputs<Source> {
        let Self {
            graph,
            attributes,
            vertices,
            format,
            header,
            first_index,
            encoding,
            simplify,
            undirected,
            directed,
            bipartite,
            dyadic,
        } = self.clone();
        let [graph, attributes] = [graph, attributes].map(|path| path.map(Source::File));
        let dyadic = dyadic.into_iter().map(|(name, path)| (name, Source::File(path))).collect();
        NetworkInputs {
            graph,
            attributes,
            vertices,
            format,
            header,
            first_index,
            encoding,
            simplify,
            undirected,
            directed,
            bipartite,
            dyadic,
        }
    }
}

impl NetworkInputs<Source> {
    /// As for [`NetworkFiles`].
    pub fn read(&self) -> Result<(Network, Vec<String>)> {
        let (mut listing, mut notes) = self.read_listing(Purpose::Network)?;
        let is_in_order = self.attributes.is_some() || modes::are_in_order(&listing);
        let in_graph = |error: crate::Error| match &self.graph {
            Some(source) => source.blame(error),
            None => error,
        };
        let is_second =
            modes::find(&mut listing, self.bipartite, is_in_order, &mut notes).map_err(in_graph)?;
        let (mut network, places) = self.network_of(listing, is_second).map_err(in_graph)?;
        for (name, source) in &self.dyadic {
            let places = Some(&places[..]).filter(|_| is_in_order);
            let add = |content: Content| {
                network.clone().with_covariate(name, covariates::parse(content, &network, places)?)
            };
            network = source.read(self.encoding.as_deref(), add)?;
        }
        Ok((network, notes))
    }

    /// As for [`NetworkFiles`].
    pub fn read_interactions(&self) -> Result<(Interactions, Vec<String>)> {
        require!(
            self.dyadic.is_empty() && self.bipartite.is_none(),
            "`dyadic` and `bipartite` are for graph models"
        );
        let (listing, notes) = self.read_listing(Purpose::Sites)?;
        Ok((Interactions::named(listing.labels.clone(), listing.edges().map(|(i, j)| (i, j, 1.0)))?, notes))
    }

    /// Reads `graph` as a graph on a network's vertices. Of the other fields, this heeds those of a file's layout.
    pub(crate) fn read_state(&self, network: &Network) -> Result<(Graph, Vec<String>)> {
        let source = self.graph.as_ref().ok_or_else(|| invalid!("give a graph"))?;
        let (names, kind) = (network.names(), network.kind());
        source.read(self.encoding.as_deref(), |content| {
            let mut listing = content.listing(Purpose::Network, self.format, self.header, kind.first_mode())?;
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
            let first_index = self.first_index.or((is_numbered && listing.find("0").is_some()).then_some(0));
            let table = VertexTable { title: "the model", names: names.to_vec(),
                ids: Vec::new(),
                row_labels: None,
                attributes: Vec::new(),
            };
            let is_one_way = !kind.is_directed() && listing.is_directed(Directions::AsInFile) != Ok(false);
            require!(!is_one_way, "this graph has arcs, and the model is undirected");
            require!(
                !kind.is_directed() || listing.direction != Direction::Undirected,
                "this graph is undirected, and the model has arcs"
            );
            let listing = Self { first_index, directed: kind.is_directed(), ..self.clone() }.join(
                listing,
                Some(table),
                &mut notes,
            )?;
            if let Some(edge) = listing.arcs().find(|&(i, j)| !kind.allows(i, j)) {
                return Err(invalid!("{} lies inside one mode", listing.describe(edge)));
            }
            Ok((Graph::of_kind(kind, names.len(), listing.arcs()), notes))
        })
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
        let graph = Graph::of_kind(kind, vertices, listing.arcs().map(|(i, j)| (places[i], places[j])));
        Ok((if self.graph.is_some() { network.with_graph(graph)? } else { network }, places))
    }

    /// All vertices with their attributes, and any edges among them.
    fn read_listing(&self, purpose: Purpose) -> Result<(Listing, Vec<String>)> {
        self.vertices.map_or(Ok(()), |vertices| purpose.check_size(vertices))?;
        require!(!self.directed || !self.undirected, "give only one of `directed` and `undirected`");
        require!(
            ![&self.graph, &self.attributes]
                .iter()
                .all(|source| source.as_ref().is_some_and(Source::is_standard_input)),
            "only one of `graph` and `attributes` can come from standard input"
        );
        let encoding = self.encoding.as_deref();
        let read_graph = |source: &Source| {
            source
                .read(encoding, |content| content.listing(purpose, self.format, self.header, self.bipartite))
        };
        let listing = self.graph.as_ref().map(read_graph).transpose()?;
        let known = listing.as_ref().map_or(&[][..], |listing| &listing.labels);
        let read_table = |source: &Source| {
            source.read(encoding, |content| {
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
                let places = places_in_table(&listing, &table, self.first_index, notes)?;
                (table.names, places, table.attributes)
            }
            None => {
                let (names, places) = own_vertices(&listing, self.vertices, self.first_index, notes)?;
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
            if attributes.iter().all(|attribute| attribute.name != own.name) {
                attributes.push(Attribute { values, ..own });
            }
        }
        let mut listing = listing.relabelled(&names, &places);
        listing.attributes = attributes;
        notes.extend(listing.check_simple(self.simplify, self.directions())?);
        Ok(listing)
    }
}
