//! Terms in which each end of an edge adds a value of its own vertex.

use super::{Arguments, Expand, Networks, Term, expanding, levels};
use crate::error::{Result, require};
use crate::graph::{Levels, Network};
use crate::model::ergm::shape::{Ends, Shape};
use crate::model::ergm::statistics::Statistic;

const FACTOR: &[&str] = &["attr", "base", "levels"];

pub const TERMS: &[Term] = &[
    Term {
        names: &["nodecov", "nodemain"],
        networks: Networks::Any,
        parameters: &["attr"],
        example: "nodecov(\"Age\")",
        help: "The sum over edges of their two ends' values",
        read: |arguments| covariate(arguments, Ends::Both),
    },
    Term {
        names: &["nodeicov"],
        networks: Networks::Directed,
        parameters: &["attr"],
        example: "nodeicov(\"Age\")",
        help: "The same, for the heads of arcs alone",
        read: |arguments| covariate(arguments, Ends::Heads),
    },
    Term {
        names: &["nodeocov"],
        networks: Networks::Directed,
        parameters: &["attr"],
        example: "nodeocov(\"Age\")",
        help: "The same, for the tails of arcs alone",
        read: |arguments| covariate(arguments, Ends::Tails),
    },
    Term {
        names: &["b1cov"],
        networks: Networks::Bipartite,
        parameters: &["attr"],
        example: "b1cov(\"Age\")",
        help: "The same, for the first mode alone",
        read: |arguments| covariate(arguments, Ends::Tails),
    },
    Term {
        names: &["b2cov"],
        networks: Networks::Bipartite,
        parameters: &["attr"],
        example: "b2cov(\"Age\")",
        help: "The same, for the second mode alone",
        read: |arguments| covariate(arguments, Ends::Heads),
    },
    Term {
        names: &["nodefactor"],
        networks: Networks::Any,
        parameters: FACTOR,
        example: "nodefactor(\"Grade\")",
        help: "The edge ends at each level but the first",
        read: |arguments| factor(arguments, Ends::Both),
    },
    Term {
        names: &["nodeifactor"],
        networks: Networks::Directed,
        parameters: FACTOR,
        example: "nodeifactor(\"Grade\")",
        help: "The same, for the heads of arcs alone",
        read: |arguments| factor(arguments, Ends::Heads),
    },
    Term {
        names: &["nodeofactor"],
        networks: Networks::Directed,
        parameters: FACTOR,
        example: "nodeofactor(\"Grade\")",
        help: "The same, for the tails of arcs alone",
        read: |arguments| factor(arguments, Ends::Tails),
    },
    Term {
        names: &["b1factor"],
        networks: Networks::Bipartite,
        parameters: FACTOR,
        example: "b1factor(\"Grade\")",
        help: "The same, for the first mode alone",
        read: |arguments| factor(arguments, Ends::Tails),
    },
    Term {
        names: &["b2factor"],
        networks: Networks::Bipartite,
        parameters: FACTOR,
        example: "b2factor(\"Grade\")",
        help: "The same, for the second mode alone",
        read: |arguments| factor(arguments, Ends::Heads),
    },
];

fn covariate(arguments: &Arguments, ends: Ends) -> Result<Expand> {
    let term = arguments.name();
    let name = arguments.source()?;
    expanding(move |network| {
        let vertices = ends.vertices(network.dyads());
        let values = network.attribute(&name)?.of(vertices.clone()).numbers(&network.names()[vertices])?;
        Ok(vec![Statistic::new(format!("{term}.{name}"), end_values(network, ends, values))])
    })
}

fn factor(arguments: &Arguments, ends: Ends) -> Result<Expand> {
    let term = arguments.name();
    let name = arguments.source()?;
    let base = arguments.selection("base")?.map(|base| base.of_base()).transpose()?;
    let selection = arguments.selection("levels")?.or(base);
    expanding(move |network| {
        let Levels { labels, classes, is_order_certain } =
            network.levels(&name, ends.vertices(network.dyads()))?;
        require!(
            labels.len() > 1 || selection.is_some(),
            "{term} needs two levels or more, and {name:?} has one"
        );
        levels::check_count(&name, &labels, network)?;
        let of_level = |(level, label): (u32, &String)| {
            let indicator = classes.iter().map(|&class| f64::from(class == level)).collect();
            Statistic::new(format!("{term}.{name}.{label}"), end_values(network, ends, indicator))
        };
        let chosen = selection.as_ref().map(|selection| selection.places(&labels)).transpose()?;
        let is_certain =
            is_order_certain || selection.as_ref().is_some_and(|selection| selection.is_by_name());
        Ok(levels::choose((0..).zip(&labels).map(of_level).collect(), chosen, 1, is_certain))
    })
}

/// `values` are those of the vertices that can be such ends. The others need none.
fn end_values(network: &Network, ends: Ends, values: Vec<f64>) -> Shape {
    let mut all = vec![0.0; network.names().len()];
    all[ends.vertices(network.dyads())].copy_from_slice(&values);
    Shape::EndValues(ends, all)
}
