//! The number of edges.

use super::{Shape, Term, TermSpec};

pub const EDGES: Term = Term {
    names: &["edges"],
    parameters: &[],
    example: "edges",
    help: "The number of edges",
    read: |_| Ok(TermSpec::single("edges".into(), "edges".into(), |_| Shape::Edges)),
};
