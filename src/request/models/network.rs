//! The options that say where a network or a spin system's graph comes from.

use crate::error::{Result, invalid, require};
use crate::formats::{NetworkInputs, Source};
use crate::graph::Network;
use crate::request::{Asked, Sources};
use crate::text::first_repeat;

type Inputs = NetworkInputs<Source>;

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

    /// What settles the reading of a source of pairs.
    pub(in crate::request) fn layout_of(&mut self, source: &Source) -> Result<Inputs> {
        let first_index = self.options.first_index.take().map(|index| index as usize);
        require!(first_index <= Some(1), "`first_index` must be 0 or 1");
        let format = if source.is_text() { self.options.format.take() } else { None };
        Ok(Inputs {
            format,
            header: self.header_of(source),
            first_index,
            encoding: self.encoding_of(source),
            ..Inputs::default()
        })
    }

    /// Some sources of pairs, with the layout and the number of vertices of each. One number serves them all.
    pub(super) fn each_source(&mut self, keyword: &str, Sources(sources): Sources) -> Result<Vec<Inputs>> {
        let name = |source: &Source| source.to_string().replace('`', "");
        let names: Vec<_> = sources.iter().map(name).collect();
        if let Some(place) = first_repeat(&names) {
            return Err(invalid!("`{keyword}` lists {:?} twice", names[place]));
        }
        self.name_graphs(keyword, names)?;
        let mut layout =
            self.layout_of(sources.iter().find(|source| source.is_file()).unwrap_or(&sources[0]))?;
        let sizes = self.sizes_in_vertices();
        let count = sources.len().max(sizes.len());
        require!(
            [sources.len(), sizes.len()].iter().all(|length| [1, count].contains(length)),
            "give one number of `vertices` for all of `{keyword}`, or one for each"
        );
        let inputs = |(source, vertices)| {
            (layout.graph, layout.vertices) = (Some(source), vertices);
            layout.clone()
        };
        Ok(sources.into_iter().cycle().zip(sizes.into_iter().cycle()).take(count).map(inputs).collect())
    }

    /// There is at least one, which is none if they were not given.
    fn sizes_in_vertices(&mut self) -> Vec<Option<usize>> {
        self.options
            .vertices
            .take()
            .map_or(vec![None], |sizes| sizes.into_iter().map(|size| Some(size as usize)).collect())
    }

    /// Where each network comes from: one for each graph, or for each number of vertices.
    pub(super) fn network_inputs(&mut self) -> Result<Vec<Inputs>> {
        self.at_most_one_of(&["directed", "undirected"])?;
        self.at_most_one_of(&["directed", "bipartite"])?;
        let mut shared = Inputs::default();
        let each = match self.options.graph.take() {
            Some(sources) => {
                shared.simplify = self.options.simplify.take().is_some();
                shared.undirected = self.options.undirected.take().is_some();
                self.each_source("graph", sources)?
            }
            None => self
                .sizes_in_vertices()
                .into_iter()
                .map(|vertices| Inputs { vertices, ..Inputs::default() })
                .collect(),
        };
        shared.attributes = self.options.attributes.take();
        shared.directed = self.options.directed.take().is_some();
        shared.bipartite = self.options.bipartite.take().map(|size| size as usize);
        let of_attributes = shared.attributes.as_ref().and_then(|source| self.encoding_of(source));
        let complete = |Inputs { graph, vertices, format, header, first_index, encoding, .. }| Inputs {
            graph,
            vertices,
            format,
            header,
            first_index,
            encoding: encoding.or(of_attributes.clone()),
            ..shared.clone()
        };
        Ok(each.into_iter().map(complete).collect())
    }

    /// Reads each network. Its covariates are taken only if a formula can use them.
    pub(super) fn networks(&mut self, has_formula: bool) -> Result<Vec<Network>> {
        let dyadic = if has_formula { self.options.dyadic.take() } else { None };
        let mut networks = Vec::new();
        for mut inputs in self.network_inputs()? {
            inputs.dyadic = dyadic.clone().map_or_else(Vec::new, |covariates| covariates.0);
            if inputs.dyadic.iter().any(|(_, source)| source.is_file()) {
                inputs.encoding = self.encoding();
            }
            let (network, assumptions) = inputs.read()?;
            if inputs.graph.is_some() || inputs.attributes.is_some() {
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
