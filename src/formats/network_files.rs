//! The files of a network, as a user of the library names them.

use super::{Couplings, GraphFormat, NetworkInputs, PairCounting, Reading, Source};
use crate::error::Result;
use crate::graph::{Interactions, Network};
use std::path::PathBuf;

/// The files that a network comes from. At least one of the first three fields must be given. The others
/// settle what a file leaves open.
#[derive(Clone, Debug, Default)]
pub struct NetworkFiles {
    /// A file of any [`GraphFormat`]. The path `-` is standard input.
    pub graph: Option<PathBuf>,
    /// A vertex table: a column of names, then attributes.
    pub attributes: Option<PathBuf>,
    /// The number of vertices, isolated ones included.
    pub vertices: Option<usize>,
    /// The kind of the graph file.
    pub format: Option<GraphFormat>,
    /// Whether the first row of an edge list or a matrix is a header.
    pub header: Option<bool>,
    /// The number of the first vertex, in an edge list of positions.
    pub first_index: Option<usize>,
    /// The attribute of the edges that holds their weights, or `none`.
    pub weight: Option<String>,
    /// The relation or the network of a Pajek file that has several.
    pub relation: Option<String>,
    /// For couplings: how the entries for a pair count.
    pub pairs: Option<PairCounting>,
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
    pub dyadic: Vec<(String, PathBuf)>,
}

impl NetworkFiles {
    /// Reads the network. The notes say what was assumed or dropped.
    pub fn read(&self) -> Result<(Network, Vec<String>)> {
        self.inputs().read()
    }

    /// Reads the graph of a spin system, with J = 1 on each edge. It may have up to 2²⁰ vertices.
    pub fn read_interactions(&self) -> Result<(Interactions, Vec<String>)> {
        Couplings::of_graph(&self.inputs()).map(|graph| (graph.interactions, graph.notes))
    }

    pub(super) fn inputs(&self) -> NetworkInputs {
        let files = self.clone();
        NetworkInputs {
            graph: files.graph.map(Source::File),
            attributes: files.attributes.map(Source::File),
            vertices: files.vertices,
            reading: Reading {
                encoding: files.encoding.into(),
                format: files.format.into(),
                header: files.header.into(),
                first_index: files.first_index.into(),
                weight: files.weight.into(),
                relation: files.relation.into(),
                pairs: files.pairs.into(),
            },
            simplify: files.simplify,
            undirected: files.undirected,
            directed: files.directed,
            bipartite: files.bipartite,
            dyadic: files.dyadic.into_iter().map(|(name, path)| (name, Source::File(path))).collect(),
            has_fixed_degrees: false,
        }
    }
}
