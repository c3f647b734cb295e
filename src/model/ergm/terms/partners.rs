//! Terms of the partners that the two ends of an edge share.

use super::{Shape, Term, TermSpec, as_in_r, geometric_increments};

pub const TRIANGLE: Term = Term {
    names: &["triangle", "triangles"],
    parameters: &[],
    example: "triangle",
    help: "The number of triangles",
    read: |_| Ok(TermSpec::single("triangle".into(), "triangle".into(), |_| Shape::Triangles)),
};

pub const GWESP: Term = Term {
    names: &["gwesp"],
    parameters: &["decay", "fixed", "cutoff"],
    example: "gwesp(0.25, fixed=TRUE)",
    help: "The edges' shared partners, each further one weighted less",
    read: |arguments| {
        let decay = arguments.fixed_decay()?;
        let shape = move |vertices| Shape::ByPartners {
            at_zero: 0.0,
            increments: geometric_increments(decay, vertices),
        };
        Ok(TermSpec::single(
            format!("gwesp({decay}, fixed=TRUE)"),
            format!("gwesp.fixed.{}", as_in_r(decay)),
            shape,
        ))
    },
};
