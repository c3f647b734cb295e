//! The options that say where a network or a spin system's graph comes from.

use crate::error::{Result, require};
use crate::formats::NetworkFiles;
use crate::graph::Network;
use crate::request::Asked;
use std::mem::take;

impl Asked {
    /// Whether any option speaks of a network.
    pub(in crate::request) fn has_network(&self) -> bool {
        self.options.vertices.is_some() || self.has_network_beyond_its_size()
    }

    pub(super) fn has_network_beyond_its_size(&self) -> bool {
        let options = &self.options;
        options.graph.is_some()
            || options.attributes.is_some()
            || options.directed.is_some()
            || options.bipartite.is_some()
    }

    /// What settles the reading of any file of pairs.
    pub(super) fn layout_of_file(&mut self) -> Result<NetworkFiles> {
        let first_index = self.options.first_index.take().map(|index| index as usize);
        require!(first_index <= Some(1), "`first_index` must be 0 or 1");
        let (format, header) = (self.options.format.take(), self.options.header.take());
        Ok(NetworkFiles { format, header, first_index, encoding: self.encoding(), ..NetworkFiles::default() })
    }

    /// The files of each network: one for each number of vertices.
    pub(super) fn network_files(&mut self) -> Result<Vec<NetworkFiles>> {
        self.at_most_one_of(&["directed", "undirected"])?;
        self.at_most_one_of(&["directed", "bipartite"])?;
        let mut files = NetworkFiles::default();
        if let Some(graph) = self.options.graph.take() {
            files = NetworkFiles { graph: Some(graph), ..self.layout_of_file()? };
            files.simplify = self.options.simplify.take().is_some();
            files.undirected = self.options.undirected.take().is_some();
        }
        files.attributes = self.options.attributes.take();
        files.directed = self.options.directed.take().is_some();
        files.bipartite = self.options.bipartite.take().map(|size| size as usize);
        let sizes = take(&mut self.options.vertices)
            .map_or(vec![None], |sizes| sizes.into_iter().map(Some).collect());
        Ok(sizes
            .into_iter()
            .map(|size| NetworkFiles { vertices: size.map(|size| size as usize), ..files.clone() })
            .collect())
    }

    /// Reads each network. Its covariates are taken only if a formula can use them.
    pub(super) fn networks(&mut self, has_formula: bool) -> Result<Vec<Network>> {
        let dyadic = if has_formula { self.options.dyadic.take() } else { None };
        let mut networks = Vec::new();
        for mut files in self.network_files()? {
            files.dyadic = dyadic.clone().map_or_else(Vec::new, |covariates| covariates.0);
            let has_files = files.graph.is_some() || files.attributes.is_some();
            if has_files || dyadic.is_some() {
                files.encoding = self.encoding();
            }
            let (network, assumptions) = files.read()?;
            if has_files {
                self.notes.push(what_was_read(&network));
            }
            self.note_assumptions(assumptions);
            networks.push(network);
        }
        Ok(networks)
    }
}

fn what_was_read(network: &Network) -> String {
    let kind = network.kind();
    let modes =
        kind.first_mode().map_or(String::new(), |size| format!(", with {size} vertices in its first mode"));
    let edges = network.graph().map_or(String::new(), |graph| {
        format!(" and {} edges of a simple {kind} network{modes}", graph.edge_count())
    });
    format!("Read {} vertices{edges}.", network.names().len())
}
