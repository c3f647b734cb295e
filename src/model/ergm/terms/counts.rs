//! Terms that count one small pattern.

use super::{Arguments, Expand, Networks, Term, expanding};
use crate::error::Result;
use crate::model::ergm::shape::{Ends, Function, Shape};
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
        names: &["concurrent"],
        networks: Networks::Undirected,
        parameters: &["by", "levels"],
        example: "concurrent",
        help: "The vertices with two neighbours or more",
        read: |arguments| {
            one(arguments, |vertices| {
                let increments = (0..vertices).map(|degree| f64::from(degree == 1)).collect();
                Shape::ByDegree(Ends::Both, Function { at_zero: 0.0, increments })
            })
        },
    },
    Term {
        names: &["mutual"],
        networks: Networks::Directed,
        parameters: &["same", "by", "diff", "keep", "levels"],
        example: "mutual",
        help: "The pairs with an arc each way",
        read: |arguments| one(arguments, |_| Shape::Mutual),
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
