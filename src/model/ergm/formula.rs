//! Formulas in the spelling of statnet's ergm, and the statistics that they stand for.

use super::statistics::{Statistic, Statistics};
use super::syntax::{self, Call};
use super::terms::{Arguments, TERMS, TermSpec};
use crate::error::{Error, Result, invalid, require};
use crate::graph::Network;
use std::fmt;
use std::str::FromStr;

/// The most statistics that the names of coefficients may choose among.
const MAX_CANDIDATES: usize = 4096;

/// A parsed formula, such as `net ~ edges + gwesp(0.25, fixed=TRUE) + nodematch("Grade")`.
#[derive(Clone)]
pub struct Formula(Vec<TermSpec>);

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        syntax::parse(text)?.iter().map(read_call).collect::<Result<_>>().map(Self)
    }
}

fn read_call(call: &Call) -> Result<TermSpec> {
    let Some(term) =
        TERMS.iter().find(|term| term.names.iter().any(|name| name.eq_ignore_ascii_case(&call.name)))
    else {
        let known: Vec<_> = TERMS.iter().map(|term| term.names[0]).collect();
        return Err(invalid!("unknown term {:?}; the known terms are {}", call.name, known.join(", ")));
    };
    (term.read)(&Arguments::bind(term, call)?)
}

impl Formula {
    /// The statistics on a network's vertices, with ergm's names and in its order.
    pub fn statistics(&self, network: &Network) -> Result<Statistics> {
        let statistics =
            self.expand(network)?.into_iter().flatten().filter(|statistic| !statistic.is_baseline());
        Statistics::new(network.names().len(), statistics.collect())
    }

    /// The statistics of each term, with those of all its levels.
    pub(super) fn expand(&self, network: &Network) -> Result<Vec<Vec<Statistic>>> {
        let mut count = 0;
        let expand = |term: &TermSpec| {
            let statistics = (term.expand)(network)?;
            count += statistics.len();
            require!(count <= MAX_CANDIDATES, "a formula may have from 1 to {} statistics", Statistics::MOST);
            Ok(statistics)
        };
        self.0.iter().map(expand).collect()
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spellings: Vec<_> = self.0.iter().map(|term| term.spelling.as_str()).collect();
        formatter.write_str(&spellings.join(" + "))
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Formula({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::Formula;

    #[test]
    fn spellings_of_one_formula_agree() {
        let standard = r#"edges + kstar(2) + kstar(3) + gwesp(0.25, fixed=TRUE) + nodematch("Grade")"#;
        for text in [
            standard,
            "net ~ edges+kstar(2:3)+gwesp(.25,T)+nodematch('Grade')",
            "~edges() +\n kstar(k = c(2, 3L)) + gwesp(fixed = TRUE, decay = 0.25) + nodematch(~Grade)",
            "Edges + kstar(2:3) + gwesp(fixed=TRUE, 25e-2) + nodematch(“Grade”, diff=FALSE)",
        ] {
            assert_eq!(text.parse::<Formula>().unwrap().to_string(), standard);
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, complaint) in [
            ("edges + mutual", "known terms are edges, triangle"),
            ("gwesp(0.25)", "fixed=TRUE"),
            ("gwdegree(-1, fixed=TRUE)", "0 or more"),
            ("nodefactor(\"a\", levels=2)", "not levels"),
            ("gwdegree(0.5, TRUE, \"Sex\")", "argument attr of gwdegree is not implemented"),
            ("edges +", "needs a term"),
            ("edges - triangle", "+ between terms"),
            ("nodecov(\"x", "closing quote"),
            ("kstar(1.5)", "whole number"),
        ] {
            let message = text.parse::<Formula>().unwrap_err().to_string();
            assert!(message.contains(complaint), "{text}: {message}");
        }
    }
}
