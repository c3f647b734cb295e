//! Terms of the partners that two vertices share. With arcs, their `type` says how a partner is joined.

use super::{Arguments, Expand, Networks, Term, as_in_r, expanding};
use crate::error::Result;
use crate::graph::Network;
use crate::model::ergm::shape::{Function, Pairs, Path, Shape};
use crate::model::ergm::statistics::Statistic;

const WEIGHTED: &[&str] = &["decay", "fixed", "cutoff", "type"];

pub const TERMS: &[Term] = &[
    Term {
        names: &["esp", "desp"],
        networks: Networks::Any,
        parameters: &["d", "type"],
        example: "esp(0:2)",
        help: "The edges with exactly d shared partners",
        read: |arguments| exactly(arguments, Pairs::Tied),
    },
    Term {
        names: &["dsp", "ddsp"],
        networks: Networks::Any,
        parameters: &["d", "type"],
        example: "dsp(0:2)",
        help: "The pairs with exactly d shared partners",
        read: |arguments| exactly(arguments, Pairs::All),
    },
    Term {
        names: &["nsp", "dnsp"],
        networks: Networks::Any,
        parameters: &["d", "type"],
        example: "nsp(0:2)",
        help: "The untied pairs with exactly d shared partners",
        read: |arguments| exactly(arguments, Pairs::Untied),
    },
    Term {
        names: &["b1dsp"],
        networks: Networks::Bipartite,
        parameters: &["d"],
        example: "b1dsp(0:2)",
        help: "The pairs in the first mode with exactly d shared partners",
        read: |arguments| exactly(arguments, Pairs::OfTails),
    },
    Term {
        names: &["b2dsp"],
        networks: Networks::Bipartite,
        parameters: &["d"],
        example: "b2dsp(0:2)",
        help: "The pairs in the second mode with exactly d shared partners",
        read: |arguments| exactly(arguments, Pairs::OfHeads),
    },
    Term {
        names: &["transitiveties"],
        networks: Networks::Any,
        parameters: &["attr", "diff", "levels"],
        example: "transitiveties",
        help: "The edges i→j with some path i→k→j",
        read: |arguments| with_any_partner(arguments, Path::Otp),
    },
    Term {
        names: &["cyclicalties"],
        networks: Networks::Any,
        parameters: &["attr", "diff", "levels"],
        example: "cyclicalties",
        help: "The edges i→j with some path j→k→i",
        read: |arguments| with_any_partner(arguments, Path::Itp),
    },
    Term {
        names: &["gwesp", "dgwesp"],
        networks: Networks::Any,
        parameters: WEIGHTED,
        example: "gwesp(0.25, fixed=TRUE)",
        help: "The edges' shared partners, each further one weighted less",
        read: |arguments| weighted(arguments, Pairs::Tied),
    },
    Term {
        names: &["gwdsp", "dgwdsp"],
        networks: Networks::Any,
        parameters: WEIGHTED,
        example: "gwdsp(0.25, fixed=TRUE)",
        help: "The same for all pairs",
        read: |arguments| weighted(arguments, Pairs::All),
    },
    Term {
        names: &["gwnsp", "dgwnsp"],
        networks: Networks::Any,
        parameters: WEIGHTED,
        example: "gwnsp(0.25, fixed=TRUE)",
        help: "The same for untied pairs",
        read: |arguments| weighted(arguments, Pairs::Untied),
    },
    Term {
        names: &["gwb1dsp"],
        networks: Networks::Bipartite,
        parameters: &["decay", "fixed", "cutoff"],
        example: "gwb1dsp(0.25, fixed=TRUE)",
        help: "The same for pairs in the first mode",
        read: |arguments| weighted(arguments, Pairs::OfTails),
    },
    Term {
        names: &["gwb2dsp"],
        networks: Networks::Bipartite,
        parameters: &["decay", "fixed", "cutoff"],
        example: "gwb2dsp(0.25, fixed=TRUE)",
        help: "The same for pairs in the second mode",
        read: |arguments| weighted(arguments, Pairs::OfHeads),
    },
];

fn exactly(arguments: &Arguments, pairs: Pairs) -> Result<Expand> {
    let name = arguments.name();
    let counts = arguments.counts(0)?;
    let path = arguments.path()?;
    expanding(move |network| {
        let (stem, path) = typed(name, path, network);
        let shape = |count| Shape::ByPartners(pairs, path, Function::indicator(count, network.names().len()));
        Ok(counts.iter().map(|&count| Statistic::new(format!("{stem}{count}"), shape(count))).collect())
    })
}

fn with_any_partner(arguments: &Arguments, path: Path) -> Result<Expand> {
    let name = arguments.name();
    expanding(move |network| {
        let function = Function::geometric(0.0, network.names().len());
        Ok(vec![Statistic::new(
            name.into(),
            Shape::ByPartners(Pairs::Tied, typed(name, path, network).1, function),
        )])
    })
}

fn weighted(arguments: &Arguments, pairs: Pairs) -> Result<Expand> {
    let name = arguments.name();
    let decay = arguments.fixed_decay()?;
    let path = arguments.path()?;
    expanding(move |network| {
        let (stem, path) = typed(name, path, network);
        let shape = Shape::ByPartners(pairs, path, Function::geometric(decay, network.names().len()));
        Ok(vec![Statistic::new(format!("{stem}.fixed.{}", as_in_r(decay)), shape)])
    })
}

/// The beginning of a statistic's name, and its path. Without directions, ergm passes over the type.
fn typed(name: &str, path: Path, network: &Network) -> (String, Path) {
    if network.kind().is_directed() {
        (format!("{name}.{}", path.name()), path)
    } else {
        (name.into(), Path::Otp)
    }
}
