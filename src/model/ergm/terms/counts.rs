//! Terms that count one small pattern.

use super::{Arguments, Expand, Networks, Term, expanding};
use crate::error::{Result, require};
use crate::model::ergm::shape::{Combination, Ends, Function, Shape};
use crate::model::ergm::statistics::Statistic;

const BY_ATTRIBUTE: &[&str] = &["attr", "diff", "levels"];

pub const TERMS: &[Term] = &[
    Term {
        names: &["edges"],
        networks: Networks::Any,
        parameters: &[],
        example: "edges",
        help: "The number of edges",
        read: |arguments| either(arguments, Shape::Edges, |_| Shape::Edges),
    },
    Term {
        names: &["isolates"],
        networks: Networks::Any,
        parameters: &[],
        example: "isolates",
        help: "The vertices without an edge",
        read: |arguments| {
            either(arguments, Shape::Isolates, |vertices| {
                Shape::ByDegree(Ends::Both, Function::indicator(0, vertices))
            })
        },
    },
    Term {
        names: &["twopath"],
        networks: Networks::Any,
        parameters: &[],
        example: "twopath",
        help: "The paths of two edges among three vertices",
        read: |arguments| {
            either(arguments, Shape::TwoPaths, |vertices| {
                Shape::ByDegree(Ends::Both, Function::choices(2, vertices))
            })
        },
    },
    Term {
        names: &["triangle", "triangles"],
        networks: Networks::Any,
        parameters: BY_ATTRIBUTE,
        example: "triangle",
        help: "The triangles; with arcs, ttriple + ctriple",
        read: |arguments| {
            either(arguments, Shape::Triples { transitive: true, cyclic: true }, |_| Shape::Triangles)
        },
    },
    Term {
        names: &["triadcensus"],
        networks: Networks::OneMode,
        parameters: &["levels"],
        example: "triadcensus",
        help: "The triples with one, two and three edges",
        read: triad_census,
    },
    Term {
        names: &["mutual"],
        networks: Networks::Directed,
        parameters: &["same", "by", "diff", "keep", "levels"],
        example: "mutual(same=\"Grade\")",
        help: "The pairs with an arc each way; with same, those within a level",
        read: mutual,
    },
    Term {
        names: &["asymmetric"],
        networks: Networks::Directed,
        parameters: &["attr", "diff", "keep", "levels"],
        example: "asymmetric",
        help: "The pairs with an arc one way only",
        read: |arguments| {
            one(arguments, |_| {
                Shape::Combination(Combination { edges: 1.0, mutual: -2.0, ..Combination::default() })
            })
        },
    },
    Term {
        names: &["ttriple", "ttriad"],
        networks: Networks::Directed,
        parameters: BY_ATTRIBUTE,
        example: "ttriple",
        help: "The transitive triples: i→j→k with i→k",
        read: |arguments| one(arguments, |_| Shape::Triples { transitive: true, cyclic: false }),
    },
    Term {
        names: &["ctriple", "ctriad"],
        networks: Networks::Directed,
        parameters: BY_ATTRIBUTE,
        example: "ctriple",
        help: "The cyclic triples: i→j→k with k→i",
        read: |arguments| one(arguments, |_| Shape::Triples { transitive: false, cyclic: true }),
    },
];

/// One statistic with the term's name, and a shape for the number of vertices.
fn one(arguments: &Arguments, shape: fn(usize) -> Shape) -> Result<Expand> {
    let name = arguments.name();
    expanding(move |network| Ok(vec![Statistic::new(name.into(), shape(network.names().len()))]))
}

/// The same, with another shape for a directed network.
fn either(arguments: &Arguments, if_directed: Shape, otherwise: fn(usize) -> Shape) -> Result<Expand> {
    let name = arguments.name();
    expanding(move |network| {
        let shape =
            if network.kind().is_directed() { if_directed.clone() } else { otherwise(network.names().len()) };
        Ok(vec![Statistic::new(name.into(), shape)])
    })
}

fn mutual(arguments: &Arguments) -> Result<Expand> {
    let Some(name) = arguments.attribute("same")? else { return one(arguments, |_| Shape::Mutual) };
    expanding(move |network| {
        let classes = network.levels(&name, 0..network.names().len())?.classes;
        Ok(vec![Statistic::new(format!("mutual.{name}"), Shape::MutualWithin(classes))])
    })
}

/// ergm's levels are the numbers of edges in a triple.
fn triad_census(arguments: &Arguments) -> Result<Expand> {
    let levels = if arguments.has("levels") { arguments.counts(0)? } else { vec![1, 2, 3] };
    require!(levels.iter().all(|&level| level <= 3), "levels of triadcensus are from 0 to 3");
    expanding(move |network| {
        let vertices = network.names().len() as f64;
        let triples = vertices * (vertices - 1.0) * (vertices - 2.0) / 6.0;
        let with_edges = |&level: &u32| {
            let [constant, edges, two_stars, triangles] = [
                [triples, 2.0 - vertices, 1.0, -1.0],
                [0.0, vertices - 2.0, -2.0, 3.0],
                [0.0, 0.0, 1.0, -3.0],
                [0.0, 0.0, 0.0, 1.0],
            ][level as usize];
            let shape =
                Shape::Combination(Combination { constant, edges, two_stars, triangles, mutual: 0.0 });
            Statistic::new(format!("triadcensus.{level}"), shape)
        };
        Ok(levels.iter().map(with_edges).collect())
    })
}
