//! Terms of the vertices' degrees.

use super::{Shape, Statistic, Term, TermSpec, as_in_r, geometric_increments};

pub const KSTAR: Term = Term {
    names: &["kstar"],
    parameters: &["k"],
    example: "kstar(2:3)",
    help: "The number of stars with k edges",
    read: |arguments| {
        let sizes = arguments.counts("k", 1)?;
        let calls: Vec<_> = sizes.iter().map(|k| format!("kstar({k})")).collect();
        Ok(TermSpec::new(calls.join(" + "), move |network| {
            let shape =
                |k| Shape::ByDegree { at_zero: 0.0, increments: star_increments(k, network.names().len()) };
            Ok(sizes.iter().map(|&k| Statistic::new(format!("kstar{k}"), shape(k))).collect())
        }))
    },
};

/// The rises of C(degree, k) from each degree to the next, which are C(degree, k − 1).
pub fn star_increments(k: u32, vertices: usize) -> Vec<f64> {
    let choose = |degree: f64| {
        (1..k).fold(1.0, |ways, i| ways * (degree + 1.0 - f64::from(i)).max(0.0) / f64::from(i))
    };
    (0..vertices).map(|degree| choose(degree as f64)).collect()
}

pub const DEGREE: Term = Term {
    names: &["degree"],
    parameters: &["d"],
    example: "degree(0:2)",
    help: "The number of vertices with exactly d neighbours",
    read: |arguments| {
        let degrees = arguments.counts("d", 0)?;
        let calls: Vec<_> = degrees.iter().map(|d| format!("degree({d})")).collect();
        Ok(TermSpec::new(calls.join(" + "), move |network| {
            let statistic = |&d: &u32| {
                let rise = |degree: u32| f64::from(degree + 1 == d) - f64::from(degree == d);
                let increments = (0..network.names().len() as u32).map(rise).collect();
                Statistic::new(
                    format!("degree{d}"),
                    Shape::ByDegree { at_zero: f64::from(d == 0), increments },
                )
            };
            Ok(degrees.iter().map(statistic).collect())
        }))
    },
};

pub const GWDEGREE: Term = Term {
    names: &["gwdegree"],
    parameters: &["decay", "fixed", "attr", "cutoff"],
    example: "gwdegree(0.25, fixed=TRUE)",
    help: "The vertices' neighbours, each further one weighted less",
    read: |arguments| {
        arguments.refuse("attr")?;
        let decay = arguments.fixed_decay()?;
        let shape = move |vertices| Shape::ByDegree {
            at_zero: 0.0,
            increments: geometric_increments(decay, vertices),
        };
        Ok(TermSpec::single(
            format!("gwdegree({decay}, fixed=TRUE)"),
            format!("gwdeg.fixed.{}", as_in_r(decay)),
            shape,
        ))
    },
};
