//! Terms in which an edge adds a value of its two ends together.

use super::levels::{self, Selection};
use super::{Arguments, Expand, Networks, Term, as_in_r, expanding};
use crate::error::{Result, require};
use crate::graph::{Levels, Network, NetworkKind};
use crate::model::ergm::shape::{Ends, PairValues, Shape};
use crate::model::ergm::statistics::Statistic;
use std::collections::HashSet;
use std::sync::Arc;

/// The most levels that `nodemix` pairs.
const MOST_LEVELS: usize = 64;

pub const TERMS: &[Term] = &[
    Term {
        names: &["nodematch"],
        networks: Networks::Any,
        parameters: &["attr", "diff", "keep", "levels"],
        example: "nodematch(\"Grade\")",
        help: "The edges whose ends have the same level; with diff=TRUE, for each level",
        read: matching,
    },
    Term {
        names: &["nodemix"],
        networks: Networks::Any,
        parameters: &["attr", "base", "b1levels", "b2levels", "levels", "levels2"],
        example: "nodemix(\"Grade\")",
        help: "The edges between each pair of levels but the first",
        read: mixing,
    },
    Term {
        names: &["absdiff"],
        networks: Networks::Any,
        parameters: &["attr", "pow"],
        example: "absdiff(\"Age\")",
        help: "The sum over edges of the difference of their ends' values",
        read: difference,
    },
    Term {
        names: &["edgecov"],
        networks: Networks::Any,
        parameters: &["x", "attrname"],
        example: "edgecov(\"distance\")",
        help: "The sum over edges of their entries in a matrix from --dyadic",
        read: covariate,
    },
];

fn matching(arguments: &Arguments) -> Result<Expand> {
    let name = arguments.source()?;
    let by_level = arguments.flag("diff")?;
    let kept = arguments.selection("keep")?;
    let selection = arguments.selection("levels")?.or(kept);
    expanding(move |network| {
        let Levels { labels, classes, is_order_certain } = network.levels(&name, 0..network.names().len())?;
        if !by_level {
            let counted: HashSet<_> =
                places_or_all(&selection, &labels, is_order_certain)?.into_iter().collect();
            // Each vertex of another level gets a class of its own.
            let class =
                |(own, &class): (u32, &u32)| if counted.contains(&(class as usize)) { class } else { own };
            let classes = (labels.len() as u32..).zip(&classes).map(class).collect();
            return Ok(vec![Statistic::new(format!("nodematch.{name}"), Shape::SameClass(classes))]);
        }
        levels::check_count(&name, &labels, network)?;
        let of_level = |(level, label): (u32, &String)| {
            let classes = (1..).zip(&classes).map(|(own, &class)| if class == level { 0 } else { own });
            Statistic::new(format!("nodematch.{name}.{label}"), Shape::SameClass(classes.collect()))
        };
        let chosen = selection.as_ref().map(|selection| selection.places(&labels)).transpose()?;
        let is_certain = is_order_certain || selection.as_ref().is_some_and(Selection::is_by_name);
        Ok(levels::choose((0..).zip(&labels).map(of_level).collect(), chosen, 0, is_certain))
    })
}

fn places_or_all(
    selection: &Option<Selection>,
    labels: &[String],
    is_order_certain: bool,
) -> Result<Vec<usize>> {
    let all = || Ok((0..labels.len()).collect());
    selection.as_ref().map_or_else(all, |selection| selection.certain_places(labels, is_order_certain))
}

fn mixing(arguments: &Arguments) -> Result<Expand> {
    let name = arguments.source()?;
    let base = arguments.selection("base")?.map(Selection::of_base).transpose()?;
    let of_modes = [arguments.selection("b1levels")?, arguments.selection("b2levels")?];
    let of_one_mode = arguments.selection("levels")?;
    let of_pairs = arguments.selection("levels2")?.or(base);
    expanding(move |network| {
        let selections = if network.kind().first_mode().is_some() {
            require!(
                of_one_mode.is_none(),
                "on a bipartite network, nodemix takes b1levels and b2levels in place of levels"
            );
            of_modes.each_ref()
        } else {
            require!(
                of_modes.iter().all(Option::is_none),
                "b1levels and b2levels of nodemix are for bipartite networks"
            );
            [&of_one_mode; 2]
        };
        let (labels, statistics, is_order_certain) = all_mixtures(network, &name, selections)?;
        require!(
            labels.len() > 1 || of_pairs.is_some(),
            "nodemix needs two levels or more, and {name:?} has one"
        );
        // ergm takes such names for a matrix of groups, and recycles them over all pairs of levels.
        require!(
            !of_pairs.as_ref().is_some_and(Selection::is_by_name),
            "in ergm, names in levels2 of nodemix do not choose those pairs, but pool all pairs under them; give indices into {:?}",
            &labels[..labels.len().min(20)]
        );
        let chosen = of_pairs.as_ref().map(|selection| selection.places(&labels)).transpose()?;
        Ok(levels::choose(statistics, chosen, 1, is_order_certain))
    })
}

/// The label and the statistic of each pair of levels, with the tail's running fastest, and whether R surely has that order.
fn all_mixtures(
    network: &Network,
    name: &str,
    selections: [&Option<Selection>; 2],
) -> Result<(Vec<String>, Vec<Statistic>, bool)> {
    let [tails, heads] =
        [Ends::Tails, Ends::Heads].map(|ends| network.levels(name, ends.vertices(network.dyads())));
    let (tails, heads) = (tails?, heads?);
    let tail_places = places_or_all(selections[0], &tails.labels, tails.is_order_certain)?;
    let head_places = places_or_all(selections[1], &heads.labels, heads.is_order_certain)?;
    require!(
        tail_places.len().max(head_places.len()) <= MOST_LEVELS,
        "nodemix takes up to {MOST_LEVELS} levels of {name:?}"
    );
    let of_second_mode = heads.classes.iter().filter(|_| network.kind().first_mode().is_some());
    let classes: Arc<[u32]> = tails.classes.iter().chain(of_second_mode).copied().collect();
    let is_ordered = network.kind() != NetworkKind::Undirected;
    let mut labels = Vec::new();
    let mut statistics = Vec::new();
    for (column, &head) in head_places.iter().enumerate() {
        for &tail in &tail_places[..if is_ordered { tail_places.len() } else { column + 1 }] {
            let label = format!("{}.{}", tails.labels[tail], heads.labels[head]);
            let values = PairValues::Between {
                classes: Arc::clone(&classes),
                pair: [tail as u32, head as u32],
                is_ordered,
            };
            statistics.push(Statistic::new(format!("mix.{name}.{label}"), Shape::PairValues(values)));
            labels.push(label);
        }
    }
    let is_certain = |levels: &Levels, selection: &Option<Selection>| {
        levels.is_order_certain || selection.as_ref().is_some_and(Selection::is_by_name)
    };
    Ok((labels, statistics, is_certain(&tails, selections[0]) && is_certain(&heads, selections[1])))
}

fn difference(arguments: &Arguments) -> Result<Expand> {
    let name = arguments.source()?;
    let power = arguments.power("pow")?;
    expanding(move |network| {
        let values = network.attribute(&name)?.numbers(network.names())?;
        let name = format!("absdiff{}.{name}", if power == 1.0 { String::new() } else { as_in_r(power) });
        Ok(vec![Statistic::new(name, Shape::PairValues(PairValues::Difference { values, power }))])
    })
}

fn covariate(arguments: &Arguments) -> Result<Expand> {
    let name = arguments.source()?;
    expanding(move |network| {
        let values = PairValues::Matrix {
            values: Arc::clone(network.covariate(&name)?),
            is_ordered: network.kind().is_directed(),
        };
        Ok(vec![Statistic::new(format!("edgecov.{name}"), Shape::PairValues(values))])
    })
}
