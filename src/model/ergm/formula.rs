//! Formulas in the spelling of statnet's ergm, and the statistics that they stand for.

use super::statistics::{Statistic, Statistics};
use super::syntax::{self, Call};
use super::terms::{self, Arguments, Expand, Networks, Term};
use crate::error::{Error, Result, invalid, require};
use crate::graph::{Network, NetworkKind};
use std::fmt;
use std::str::FromStr;

/// The most statistics that the names of coefficients may choose among.
const MAX_CANDIDATES: usize = 4096;
/// ergm's constraints, which people also try to write as terms.
const CONSTRAINTS: [&str; 18] = [
    "bd",
    "blockdiag",
    "blocks",
    "degrees",
    "nodedegrees",
    "idegrees",
    "odegrees",
    "b1degrees",
    "b2degrees",
    "degreedist",
    "idegreedist",
    "odegreedist",
    "fixedas",
    "fixallbut",
    "observed",
    "Dyads",
    "dyadnoise",
    "strat",
];

/// A parsed formula, such as `net ~ edges + gwesp(0.25, fixed=TRUE) + nodematch("Grade")`.
#[derive(Clone)]
pub struct Formula(Vec<TermSpec>);

/// A term with its arguments.
#[derive(Clone)]
struct TermSpec {
    term: &'static Term,
    /// The call, in a standard spelling.
    spelling: String,
    is_offset: bool,
    expand: Expand,
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let calls = syntax::parse(text)?;
        let known: Option<Vec<_>> = calls.iter().map(find_term).collect();
        let known = known.ok_or_else(|| unknown_terms(&calls))?;
        known.into_iter().zip(&calls).map(TermSpec::new).collect::<Result<_>>().map(Self)
    }
}

fn find_term(call: &Call) -> Option<&'static Term> {
    terms::all().find(|term| term.names.iter().any(|name| name.eq_ignore_ascii_case(&call.name)))
}

/// Names them all, each with the known term that is nearest in spelling.
fn unknown_terms(calls: &[Call]) -> Error {
    let complaint = |call: &Call| {
        let name = &call.name;
        if CONSTRAINTS.contains(&name.as_str()) {
            return format!(
                "{name:?} is a constraint and no term; see `constraint`, `max_degree`, `fixed` and `free_blocks`"
            );
        }
        if terms::is_unsupported(name) {
            return format!("ergm's term {name:?} is not supported");
        }
        let typed: String = name.to_lowercase().chars().take(64).collect();
        let nearest = terms::all()
            .map(|term| term.names[0])
            .min_by_key(|known| strsim::damerau_levenshtein(known, &typed));
        format!("unknown term {name:?} (the nearest is {})", nearest.unwrap_or_default())
    };
    let mut complaints: Vec<_> =
        calls.iter().filter(|call| find_term(call).is_none()).map(complaint).collect();
    complaints.dedup();
    invalid!("{}; the help of `formula` lists the known terms", complaints.join("; "))
}

impl TermSpec {
    fn new((term, call): (&'static Term, &Call)) -> Result<Self> {
        let arguments = Arguments::bind(term, call)?;
        let expand = (term.read)(&arguments)?;
        Ok(Self { term, spelling: arguments.finish(call.is_offset)?, is_offset: call.is_offset, expand })
    }

    fn statistics(&self, network: &Network) -> Result<Vec<Statistic>> {
        self.check_kind(network.kind())?;
        let mut statistics = (self.expand)(network)?;
        for statistic in statistics.iter_mut().filter(|_| self.is_offset) {
            statistic.name = format!("offset({})", statistic.name);
        }
        Ok(statistics)
    }

    fn check_kind(&self, kind: NetworkKind) -> Result<()> {
        require!(
            self.term.names[0] != "triadcensus" || kind == NetworkKind::Undirected,
            "triadcensus of a {kind} network is not supported"
        );
        let (wanted, remedy) = match (self.term.networks, kind) {
            (networks, _) if networks.has(kind) => return Ok(()),
            (Networks::Directed, NetworkKind::Undirected) => {
                ("directed", "give `directed` if its edges are arcs")
            }
            (Networks::Bipartite, NetworkKind::Undirected) => {
                ("bipartite", "give the size of its first mode with `bipartite`")
            }
            (Networks::Bipartite, _) => {
                ("bipartite", "give `undirected`, and the size of its first mode with `bipartite`")
            }
            (Networks::Directed, _) => ("directed", "use the terms for each mode, such as b1star"),
            (_, NetworkKind::Directed) => (
                "undirected",
                "use the terms for arcs, such as idegree, ostar and gwidegree, or give `undirected`",
            ),
            _ => ("one-mode", "use gwb1degree and gwb2degree"),
        };
        Err(invalid!("{} is for {wanted} networks, and this one is {kind}; {remedy}", self.term.names[0]))
    }
}

impl Formula {
    /// The statistics on a network's vertices, with ergm's names and in its order.
    pub fn statistics(&self, network: &Network) -> Result<Statistics> {
        let statistics =
            self.expand(network)?.into_iter().flatten().filter(|statistic| !statistic.is_baseline());
        Statistics::new(network.dyads(), statistics.collect())
    }

    /// Whether some term sums a covariate of this network.
    pub(crate) fn uses_covariate(&self, name: &str, network: &Network) -> bool {
        let of_term = |term: &TermSpec| (term.expand)(network).into_iter().flatten();
        self.0.iter().flat_map(of_term).any(|statistic| statistic.name.strip_prefix("edgecov.") == Some(name))
    }

    /// The statistics of each term, with those of all its levels.
    pub(super) fn expand(&self, network: &Network) -> Result<Vec<Vec<Statistic>>> {
        let mut count = 0;
        let expand = |term: &TermSpec| {
            let statistics = term.statistics(network)?;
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
            "edges + kstar(1 + 1:2) + dgwesp(d = 1/4, fix = TRUE, cutoff = 9) + nodematch(~`Grade`, d = F)",
        ] {
            assert_eq!(text.parse::<Formula>().unwrap().to_string(), standard);
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, complaint) in [
            (
                "edgse + Sum(~edges, 'a') + gwesp(0, T) + mutal",
                "(the nearest is edges); ergm's term \"Sum\" is not supported; unknown term \"mutal\" (the nearest is mutual)",
            ),
            ("edges + degrees", "is a constraint"),
            ("net ~ edges, constraints = ~bd(maxout = 3)", "and `max_degree`"),
            ("nodecov(~log(age))", "after ~ is not implemented"),
            ("mutual(by = 'Sex')", "argument by of mutual is not implemented"),
            ("nodemix('a', lev = 1)", "more than one argument"),
            ("gwesp(0, TRUE, type = 'RTP')", "type of gwesp is not implemented"),
            ("gwesp(0.25)", "fixed=TRUE"),
            ("gwdegree(-1, fixed=TRUE)", "0 or more"),
            ("nodefactor('a', levels = c(-1, 2))", "of one sign"),
            ("nodecov('a', form = 2)", "takes only attr"),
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
