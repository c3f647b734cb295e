//! Terms of the vertices' attributes.

use super::{Role, Shape, Statistic, Term, TermSpec};
use crate::error::require;
use crate::graph::Levels;

pub const NODEMATCH: Term = Term {
    names: &["nodematch"],
    parameters: &["attr", "diff"],
    example: "nodematch(\"Grade\")",
    help: "The edges whose ends have the same value; with diff=TRUE, for each value",
    read: |arguments| {
        let name = arguments.attribute()?;
        let by_level = arguments.flag("diff")?;
        let spelling = format!("nodematch({name:?}{})", if by_level { ", diff=TRUE" } else { "" });
        Ok(TermSpec::new(spelling, move |network| {
            let Levels { labels, classes, is_order_certain } =
                network.attribute(&name)?.levels(network.names())?;
            if !by_level {
                return Ok(vec![Statistic::new(format!("nodematch.{name}"), Shape::SameClass(classes))]);
            }
            let of_level = |(level, label): (u32, String)| {
                // Each vertex of another level gets a class of its own.
                let classes = (1..).zip(&classes).map(|(own, &class)| if class == level { 0 } else { own });
                let role = Role::Level { is_baseline: false, is_order_certain };
                Statistic {
                    name: format!("nodematch.{name}.{label}"),
                    shape: Shape::SameClass(classes.collect()),
                    role,
                }
            };
            Ok((0..).zip(labels).map(of_level).collect())
        }))
    },
};

pub const NODECOV: Term = Term {
    names: &["nodecov"],
    parameters: &["attr"],
    example: "nodecov(\"Age\")",
    help: "The sum over edges of their two ends' values",
    read: |arguments| {
        let name = arguments.attribute()?;
        Ok(TermSpec::new(format!("nodecov({name:?})"), move |network| {
            let values = network.attribute(&name)?.numbers(network.names())?;
            Ok(vec![Statistic::new(format!("nodecov.{name}"), Shape::EndValues(values))])
        }))
    },
};

pub const NODEFACTOR: Term = Term {
    names: &["nodefactor"],
    parameters: &["attr"],
    example: "nodefactor(\"Grade\")",
    help: "The edge ends at each value but the baseline",
    read: |arguments| {
        let name = arguments.attribute()?;
        Ok(TermSpec::new(format!("nodefactor({name:?})"), move |network| {
            let Levels { labels, classes, is_order_certain } =
                network.attribute(&name)?.levels(network.names())?;
            require!(labels.len() > 1, "nodefactor needs two levels or more, and {name:?} has one");
            let of_level = |(level, label): (u32, String)| {
                let indicator = classes.iter().map(|&class| f64::from(class == level));
                let role = Role::Level { is_baseline: level == 0, is_order_certain };
                Statistic {
                    name: format!("nodefactor.{name}.{label}"),
                    shape: Shape::EndValues(indicator.collect()),
                    role,
                }
            };
            Ok((0..).zip(labels).map(of_level).collect())
        }))
    },
};
