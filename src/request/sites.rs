//! The options that give a value for each site of a model: its starts, and the weights of statistics.

use super::{Asked, Command, StartChoice, only};
use crate::error::{Result, invalid};
use crate::experiment::Weighted;
use crate::formats::{Purpose, Sites, Source, read_state, read_weights};
use crate::model::{Bits, MarkovChain, Start};

impl Asked {
    /// Whether a start comes from a file or an array.
    pub(super) fn reads_start(&self) -> bool {
        let is_read = |start: &StartChoice| matches!(start, StartChoice::Read(_));
        self.options.start_file.is_some() || self.options.start.iter().flatten().any(is_read)
    }

    /// The starts that were given.
    pub(super) fn starts(&mut self, model: &MarkovChain) -> Result<Option<Vec<Start>>> {
        if self.command != Command::Burnin {
            self.at_most_one_of(&["start", "start_file"])?;
        }
        let mut choices = self.options.start.take();
        if let Some(source) = self.options.start_file.take() {
            choices.get_or_insert_default().push(StartChoice::Read(source));
        }
        let start = |choice| match choice {
            StartChoice::State(start) => Ok(start),
            StartChoice::Read(source) => {
                let start = self.read_start(&source, model)?;
                model.starts(&start).map_err(|error| source.blame(error)).map(|_| start)
            }
            StartChoice::Worst => Err(invalid!(
                "only `exact()` can search for the worst start; simulate from the one that it finds"
            )),
        };
        choices.map(|choices| choices.into_iter().map(start).collect()).transpose()
    }

    /// The one start, if it was given.
    pub(super) fn start(&mut self, model: &MarkovChain) -> Result<Option<Start>> {
        self.starts(model)?.map(|starts| only(starts, "`start`")).transpose()
    }

    fn read_start(&mut self, source: &Source, model: &MarkovChain) -> Result<Start> {
        if let Some(network) = model.network() {
            network.check_all_pairs("a start other than `graph` or the empty one")?;
            let graph = self.read_pairs(source, network, Purpose::Network)?;
            self.notes.push(format!("Read a start with {} edges.", graph.edge_count()));
            return model.start_of_graph(&graph.to_matrix().expect("its size was checked"));
        }
        let names = model.site_names();
        let (values, assumptions) = read_state(source, &self.reading, &sites(model, &names))?;
        self.note_assumptions(assumptions);
        Ok(Bits::from_fn(model.sites(), |site| values[site]).into())
    }

    /// The linear statistics that were given.
    pub(super) fn weights(&mut self, model: &MarkovChain) -> Result<Vec<Weighted>> {
        let Some(source) = self.options.weights.take() else { return Ok(Vec::new()) };
        model.network().map_or(Ok(()), |network| network.check_all_pairs("`weights`"))?;
        let (order, names) = (model.sites_in_order(), model.site_names());
        let (statistics, assumptions) = read_weights(&source, &self.reading, &sites(model, &names))?;
        self.note_assumptions(assumptions);
        let weighted = |(name, listed): (String, Vec<f64>)| {
            let mut weights = vec![0.0; listed.len()];
            order.iter().zip(listed).for_each(|(&index, weight)| weights[index] = weight);
            Weighted { name, weights }
        };
        Ok(statistics.into_iter().map(weighted).collect())
    }
}

fn sites<'a>(model: &'a MarkovChain, names: &'a [String]) -> Sites<'a> {
    Sites { names, sides: model.family.interactions().map_or(&[], |interactions| interactions.sides()) }
}
