//! The options that say where a network or a spin system's graph comes from.

use crate::error::{Result, invalid, require};
use crate::formats::{NetworkInputs, Purpose, Source};
use crate::graph::{Network, SparseGraph};
use crate::model::{Conserved, Formula};
use crate::request::{Asked, Sources};
use crate::text::first_repeat;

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

    /// Inputs that have nothing yet but the settings of their readers.
    fn inputs(&self) -> NetworkInputs {
        NetworkInputs { reading: self.reading.clone(), ..NetworkInputs::default() }
    }

    /// Some sources of pairs, with the number of vertices of each. One number serves them all.
    pub(super) fn each_source(
        &mut self,
        keyword: &str,
        Sources(sources): Sources,
    ) -> Result<Vec<NetworkInputs>> {
        let name = |source: &Source| source.to_string().replace('`', "");
        let names: Vec<_> = sources.iter().map(name).collect();
        if let Some(place) = first_repeat(&names) {
            return Err(invalid!("`{keyword}` lists {:?} twice", names[place]));
        }
        self.name_graphs(keyword, names)?;
        let sizes = self.sizes_in_vertices();
        let count = sources.len().max(sizes.len());
        require!(
            [sources.len(), sizes.len()].iter().all(|length| [1, count].contains(length)),
            "give one number of `vertices` for all of `{keyword}`, or one for each"
        );
        let inputs = |(source, vertices)| NetworkInputs { graph: Some(source), vertices, ..self.inputs() };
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
    pub(super) fn network_inputs(&mut self) -> Result<Vec<NetworkInputs>> {
        self.at_most_one_of(&["directed", "undirected"])?;
        self.at_most_one_of(&["directed", "bipartite"])?;
        let mut shared = self.inputs();
        let each = match self.options.graph.take() {
            Some(sources) => {
                shared.simplify = self.simplifies();
                shared.undirected = self.options.undirected.take().is_some();
                self.each_source("graph", sources)?
            }
            None => self
                .sizes_in_vertices()
                .into_iter()
                .map(|vertices| NetworkInputs { vertices, ..NetworkInputs::default() })
                .collect(),
        };
        shared.has_fixed_degrees = self.options.constraint == Some(Conserved::Degrees);
        shared.attributes = self.options.attributes.take();
        shared.directed = self.options.directed.take().is_some();
        shared.bipartite = self.options.bipartite.take().map(|size| size as usize);
        let complete =
            |NetworkInputs { graph, vertices, .. }| NetworkInputs { graph, vertices, ..shared.clone() };
        Ok(each.into_iter().map(complete).collect())
    }

    /// The option holds for every graph that is read.
    fn simplifies(&mut self) -> bool {
        self.has_simplified |= self.options.simplify.take().is_some();
        self.has_simplified
    }

    /// Reads a graph on the vertices of a network.
    pub(in crate::request) fn read_pairs(
        &mut self,
        source: &Source,
        network: &Network,
        purpose: Purpose,
    ) -> Result<SparseGraph> {
        let inputs = NetworkInputs {
            graph: Some(source.clone()),
            reading: self.reading.of_later_file(),
            simplify: purpose == Purpose::Network && self.simplifies(),
            ..NetworkInputs::default()
        };
        let (graph, assumptions) = inputs.read_state(network, purpose)?;
        self.note_assumptions(assumptions);
        Ok(graph)
    }

    /// Reads each network, with the covariates for some formulas.
    pub(in crate::request) fn networks(&mut self, formulas: &[&Formula]) -> Result<Vec<Network>> {
        let dyadic = if formulas.is_empty() { None } else { self.options.dyadic.take() };
        let mut networks = Vec::new();
        for mut inputs in self.network_inputs()? {
            inputs.dyadic = dyadic.clone().map_or_else(Vec::new, |covariates| covariates.0);
            let (network, assumptions) = inputs.read()?;
            for (name, _) in &inputs.dyadic {
                require!(
                    formulas.iter().any(|formula| formula.uses_covariate(name, &network)),
                    "no term uses the covariate {name:?} of `dyadic`; add edgecov({name:?}) to the formula, or leave it out"
                );
            }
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
    let edges = network
        .edge_count()
        .map_or(String::new(), |edges| format!(" and {edges} edges of a simple {kind} network{modes}"));
    format!("Read {} vertices{edges}.", network.names().len())
}
