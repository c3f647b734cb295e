//! Terms of the degrees that may count each level of an attribute apart, and those of single vertices.

use super::levels::{self, Selection};
use super::{Arguments, Expand, Networks, Term, expanding};
use crate::error::{Result, require};
use crate::graph::{Levels, Network};
use crate::model::ergm::shape::{Ends, Function, Shape};
use crate::model::ergm::statistics::Statistic;
use std::sync::Arc;

const RANGE: &[&str] = &["from", "to", "by", "homophily", "levels"];
const BY: &[&str] = &["by", "levels"];

pub const TERMS: &[Term] = &[
    Term {
        names: &["degrange"],
        networks: Networks::Undirected,
        parameters: RANGE,
        example: "degrange(2, 5)",
        help: "The vertices whose degree is at least from, and below to; with by, for each level",
        read: |arguments| ranges(arguments, Ends::Both),
    },
    Term {
        names: &["idegrange"],
        networks: Networks::Directed,
        parameters: RANGE,
        example: "idegrange(2, 5)",
        help: "The same, for entering arcs",
        read: |arguments| ranges(arguments, Ends::Heads),
    },
    Term {
        names: &["odegrange"],
        networks: Networks::Directed,
        parameters: RANGE,
        example: "odegrange(2, by=\"Grade\")",
        help: "The same, for leaving arcs",
        read: |arguments| ranges(arguments, Ends::Tails),
    },
    Term {
        names: &["b1degrange"],
        networks: Networks::Bipartite,
        parameters: RANGE,
        example: "b1degrange(2, 5)",
        help: "The same in the first mode",
        read: |arguments| ranges(arguments, Ends::Tails),
    },
    Term {
        names: &["b2degrange"],
        networks: Networks::Bipartite,
        parameters: RANGE,
        example: "b2degrange(2, by=\"Grade\")",
        help: "The same in the second mode",
        read: |arguments| ranges(arguments, Ends::Heads),
    },
    Term {
        names: &["concurrent"],
        networks: Networks::Undirected,
        parameters: BY,
        example: "concurrent(by=\"Grade\")",
        help: "The vertices with two neighbours or more",
        read: |arguments| concurrent(arguments, Ends::Both),
    },
    Term {
        names: &["b1concurrent"],
        networks: Networks::Bipartite,
        parameters: BY,
        example: "b1concurrent",
        help: "The same in the first mode",
        read: |arguments| concurrent(arguments, Ends::Tails),
    },
    Term {
        names: &["b2concurrent"],
        networks: Networks::Bipartite,
        parameters: BY,
        example: "b2concurrent",
        help: "The same in the second mode",
        read: |arguments| concurrent(arguments, Ends::Heads),
    },
    Term {
        names: &["sociality"],
        networks: Networks::OneMode,
        parameters: &["attr", "base", "levels", "nodes"],
        example: "sociality(nodes=2:4)",
        help: "The degree of each of these vertices; by default, of all but the first",
        read: |arguments| of_each_vertex(arguments, Ends::Both),
    },
    Term {
        names: &["sender"],
        networks: Networks::Directed,
        parameters: &["base", "nodes"],
        example: "sender(nodes=2:4)",
        help: "The same, for leaving arcs",
        read: |arguments| of_each_vertex(arguments, Ends::Tails),
    },
    Term {
        names: &["receiver"],
        networks: Networks::Directed,
        parameters: &["base", "nodes"],
        example: "receiver(nodes=2:4)",
        help: "The same, for entering arcs",
        read: |arguments| of_each_vertex(arguments, Ends::Heads),
    },
];

/// An attribute whose levels are counted apart.
pub struct By {
    attribute: String,
    selection: Option<Selection>,
    /// What stands between the attribute and a level in a name.
    separator: &'static str,
}

impl By {
    pub fn read(arguments: &Arguments, separator: &'static str) -> Result<Option<Self>> {
        let Some(attribute) = arguments.attribute("by")? else { return Ok(None) };
        Ok(Some(Self { attribute, selection: arguments.selection("levels")?, separator }))
    }
}

/// The statistics of some named functions of the degree: over all vertices, or all of them for each level in turn.
pub fn of_functions(
    network: &Network,
    ends: Ends,
    functions: Vec<(String, Function)>,
    by: Option<&By>,
) -> Result<Vec<Statistic>> {
    let Some(By { attribute, selection, separator }) = by else {
        return Ok(functions
            .into_iter()
            .map(|(name, function)| Statistic::new(name, Shape::ByDegree(ends, function)))
            .collect());
    };
    let vertices = ends.vertices(network.dyads());
    let Levels { labels, classes, is_order_certain } = network.levels(attribute, vertices.clone())?;
    levels::check_count(attribute, &labels, network)?;
    let mut all = Vec::new();
    for (level, label) in (0..).zip(&labels) {
        let is_marked =
            |vertex: usize| vertices.contains(&vertex) && classes[vertex - vertices.start] == level;
        let is_marked: Arc<[bool]> = (0..network.names().len()).map(is_marked).collect();
        all.extend(functions.iter().map(|(name, function)| {
            let shape = Shape::ByDegreeAmong(ends, function.clone(), Arc::clone(&is_marked));
            Statistic::new(format!("{name}.{attribute}{separator}{label}"), shape)
        }));
    }
    let places = selection.as_ref().map(|selection| selection.places(&labels)).transpose()?;
    let count = functions.len();
    let chosen = places
        .map(|places| places.into_iter().flat_map(|level| count * level..count * (level + 1)).collect());
    Ok(levels::choose(
        all,
        chosen,
        0,
        is_order_certain || selection.as_ref().is_some_and(Selection::is_by_name),
    ))
}

fn in_range([from, to]: [f64; 2], network: &Network) -> Function {
    Function::of(|degree| f64::from((from..to).contains(&degree)), network.names().len())
}

fn ranges(arguments: &Arguments, ends: Ends) -> Result<Expand> {
    let stem = arguments.name().replace("range", "");
    let (ranges, by) = (arguments.ranges()?, By::read(arguments, "")?);
    expanding(move |network| {
        let named = |&[from, to]: &[f64; 2]| {
            let is_open = to > network.names().len() as f64;
            (
                if is_open { format!("{stem}{from}+") } else { format!("{stem}{from}to{to}") },
                in_range([from, to], network),
            )
        };
        of_functions(network, ends, ranges.iter().map(named).collect(), by.as_ref())
    })
}

fn concurrent(arguments: &Arguments, ends: Ends) -> Result<Expand> {
    let (name, by) = (arguments.name(), By::read(arguments, "")?);
    expanding(move |network| {
        of_functions(network, ends, vec![(name.into(), in_range([2.0, f64::INFINITY], network))], by.as_ref())
    })
}

fn of_each_vertex(arguments: &Arguments, ends: Ends) -> Result<Expand> {
    let name = arguments.name();
    let base = arguments.selection("base")?.map(Selection::of_base).transpose()?;
    let selection = arguments.selection("nodes")?.or(base);
    require!(
        !selection.as_ref().is_some_and(Selection::is_by_name),
        "nodes of {name} takes the places of vertices, from 1"
    );
    expanding(move |network| {
        let names = network.names();
        let chosen = selection
            .as_ref()
            .map_or_else(|| Ok((1..names.len()).collect()), |selection| selection.places(names))?;
        let most = crate::model::Statistics::MOST;
        require!(
            chosen.len() <= most,
            "{name} would have {} statistics, and a formula may have up to {most}",
            chosen.len()
        );
        let of_vertex = |vertex: usize| {
            let indicator = (0..names.len()).map(|other| f64::from(other == vertex)).collect();
            Statistic::new(format!("{name}{}", vertex + 1), Shape::EndValues(ends, indicator))
        };
        Ok(chosen.into_iter().map(of_vertex).collect())
    })
}
