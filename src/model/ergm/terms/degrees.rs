//! Terms of the vertices' degrees.

use super::by_level::{By, of_functions};
use super::{Arguments, Expand, Networks, Term, as_in_r, expanding};
use crate::error::Result;
use crate::model::ergm::shape::{Ends, Function, Shape};
use crate::model::ergm::statistics::Statistic;

const DEGREE: &[&str] = &["d", "by", "homophily", "levels"];
const STAR: &[&str] = &["k", "attr", "levels"];
const WEIGHTED: &[&str] = &["decay", "fixed", "attr", "cutoff", "levels"];

pub const TERMS: &[Term] = &[
    Term {
        names: &["degree"],
        networks: Networks::Undirected,
        parameters: DEGREE,
        example: "degree(0:2)",
        help: "The vertices with exactly d neighbours; with by, for each level",
        read: |arguments| degrees(arguments, Ends::Both),
    },
    Term {
        names: &["idegree"],
        networks: Networks::Directed,
        parameters: DEGREE,
        example: "idegree(0:2)",
        help: "The same, for entering arcs",
        read: |arguments| degrees(arguments, Ends::Heads),
    },
    Term {
        names: &["odegree"],
        networks: Networks::Directed,
        parameters: DEGREE,
        example: "odegree(0:2)",
        help: "The same, for leaving arcs",
        read: |arguments| degrees(arguments, Ends::Tails),
    },
    Term {
        names: &["b1degree"],
        networks: Networks::Bipartite,
        parameters: &["d", "by", "levels"],
        example: "b1degree(0:2)",
        help: "The same in the first mode",
        read: |arguments| degrees(arguments, Ends::Tails),
    },
    Term {
        names: &["b2degree"],
        networks: Networks::Bipartite,
        parameters: &["d", "by", "levels"],
        example: "b2degree(0:2)",
        help: "The same in the second mode",
        read: |arguments| degrees(arguments, Ends::Heads),
    },
    Term {
        names: &["kstar"],
        networks: Networks::Undirected,
        parameters: STAR,
        example: "kstar(2:3)",
        help: "The stars with k edges",
        read: |arguments| stars(arguments, Ends::Both),
    },
    Term {
        names: &["istar"],
        networks: Networks::Directed,
        parameters: STAR,
        example: "istar(2:3)",
        help: "The same, for entering arcs",
        read: |arguments| stars(arguments, Ends::Heads),
    },
    Term {
        names: &["ostar"],
        networks: Networks::Directed,
        parameters: STAR,
        example: "ostar(2:3)",
        help: "The same, for leaving arcs",
        read: |arguments| stars(arguments, Ends::Tails),
    },
    Term {
        names: &["b1star"],
        networks: Networks::Bipartite,
        parameters: STAR,
        example: "b1star(2:3)",
        help: "The same, centred in the first mode",
        read: |arguments| stars(arguments, Ends::Tails),
    },
    Term {
        names: &["b2star"],
        networks: Networks::Bipartite,
        parameters: STAR,
        example: "b2star(2:3)",
        help: "The same, centred in the second mode",
        read: |arguments| stars(arguments, Ends::Heads),
    },
    Term {
        names: &["degree1.5"],
        networks: Networks::Undirected,
        parameters: &[],
        example: "degree1.5",
        help: "The sum of the degrees to the power 3/2",
        read: |arguments| powers(arguments, Ends::Both),
    },
    Term {
        names: &["idegree1.5"],
        networks: Networks::Directed,
        parameters: &[],
        example: "idegree1.5",
        help: "The same, for entering arcs",
        read: |arguments| powers(arguments, Ends::Heads),
    },
    Term {
        names: &["odegree1.5"],
        networks: Networks::Directed,
        parameters: &[],
        example: "odegree1.5",
        help: "The same, for leaving arcs",
        read: |arguments| powers(arguments, Ends::Tails),
    },
    Term {
        names: &["gwdegree"],
        networks: Networks::OneMode,
        parameters: WEIGHTED,
        example: "gwdegree(0.25, fixed=TRUE)",
        help: "The vertices' neighbours, each further one weighted less",
        read: |arguments| weighted(arguments, Ends::Both),
    },
    Term {
        names: &["gwidegree"],
        networks: Networks::Directed,
        parameters: WEIGHTED,
        example: "gwidegree(0.25, fixed=TRUE)",
        help: "The same, for entering arcs",
        read: |arguments| weighted(arguments, Ends::Heads),
    },
    Term {
        names: &["gwodegree"],
        networks: Networks::Directed,
        parameters: WEIGHTED,
        example: "gwodegree(0.25, fixed=TRUE)",
        help: "The same, for leaving arcs",
        read: |arguments| weighted(arguments, Ends::Tails),
    },
    Term {
        names: &["gwb1degree"],
        networks: Networks::Bipartite,
        parameters: WEIGHTED,
        example: "gwb1degree(0.25, fixed=TRUE)",
        help: "The same in the first mode",
        read: |arguments| weighted(arguments, Ends::Tails),
    },
    Term {
        names: &["gwb2degree"],
        networks: Networks::Bipartite,
        parameters: WEIGHTED,
        example: "gwb2degree(0.25, fixed=TRUE)",
        help: "The same in the second mode",
        read: |arguments| weighted(arguments, Ends::Heads),
    },
];

fn degrees(arguments: &Arguments, ends: Ends) -> Result<Expand> {
    let counts = arguments.counts(0)?;
    let by = By::read(arguments, ".")?;
    let mut stem = arguments.name().to_owned();
    if by.is_some() {
        arguments.spell_counts_together();
        stem = stem.replace("degree", "deg");
    }
    expanding(move |network| {
        let named =
            |&count: &u32| (format!("{stem}{count}"), Function::indicator(count, network.names().len()));
        of_functions(network, ends, counts.iter().map(named).collect(), by.as_ref())
    })
}

fn stars(arguments: &Arguments, ends: Ends) -> Result<Expand> {
    let (name, counts) = (arguments.name(), arguments.counts(1)?);
    expanding(move |network| {
        let named =
            |&count: &u32| (format!("{name}{count}"), Function::choices(count, network.names().len()));
        of_functions(network, ends, counts.iter().map(named).collect(), None)
    })
}

fn powers(arguments: &Arguments, ends: Ends) -> Result<Expand> {
    let name = arguments.name();
    expanding(move |network| {
        let function = Function::of(|degree| degree * degree.sqrt(), network.names().len());
        of_functions(network, ends, vec![(name.into(), function)], None)
    })
}

fn weighted(arguments: &Arguments, ends: Ends) -> Result<Expand> {
    let decay = arguments.fixed_decay()?;
    let name = format!("{}.fixed.{}", arguments.name().replace("degree", "deg"), as_in_r(decay));
    expanding(move |network| {
        Ok(vec![Statistic::new(
            name.clone(),
            Shape::ByDegree(ends, Function::geometric(decay, network.names().len())),
        )])
    })
}
