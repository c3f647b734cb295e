//! The options that constrain a graph model.

use crate::error::Result;
use crate::formats::Purpose;
use crate::graph::Network;
use crate::model::{Formula, Restrictions, Statistics};
use crate::request::{Asked, Options};

impl Asked {
    pub(super) fn has_restrictions(&self) -> bool {
        let Options { constraint, fixed, missing, fixed_blocks, free_blocks, .. } = &self.options;
        constraint.is_some()
            || fixed.is_some()
            || missing.is_some()
            || fixed_blocks.is_some()
            || free_blocks.is_some()
    }

    pub(in crate::request) fn restrictions(&mut self, network: &Network) -> Result<Restrictions> {
        let options = &mut self.options;
        let blocks = |text: Option<String>| text.map(|text| blocks(&text, network)).transpose();
        let mut restrictions = Restrictions {
            conserved: options.constraint.take(),
            fixed_blocks: blocks(options.fixed_blocks.take())?,
            free_blocks: blocks(options.free_blocks.take())?,
            ..Restrictions::default()
        };
        let lists = [
            (options.fixed.take(), "fixed", &mut restrictions.fixed),
            (options.missing.take(), "missing", &mut restrictions.missing),
        ];
        for (source, name, pairs) in lists {
            if let Some(source) = source {
                let read = pairs.insert(self.read_pairs(&source, network, Purpose::Pairs)?);
                self.notes.push(format!("Read {} {name} pairs.", read.edge_count()));
            }
        }
        Ok(restrictions)
    }
}

/// The statistics of some terms, or the pairs within the levels of an attribute.
fn blocks(text: &str, network: &Network) -> Result<Statistics> {
    let is_name = !text.contains('(') || network.attribute(text).is_ok();
    let terms = if is_name { format!("nodematch({text:?})") } else { text.into() };
    terms.parse::<Formula>()?.statistics(network)
}
