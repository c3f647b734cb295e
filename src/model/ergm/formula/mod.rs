//! Formulas in the spelling of statnet's ergm, and the statistics that they stand for.

mod syntax;

use super::statistics::{Statistics, Term};
use crate::error::{Error, Result, invalid, require};
use crate::graph::Network;
use std::fmt;
use std::str::FromStr;
use syntax::{Call, Value};

const MAX_STATISTICS: usize = 256;

/// A parsed formula, such as `net ~ edges + gwesp(0.25, fixed=TRUE) + nodematch("Grade")`.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula(Vec<TermSpec>);

#[derive(Clone, Debug, PartialEq)]
enum TermSpec {
    Edges,
    Triangle,
    Kstar(u32),
    Gwesp(f64),
    Gwdegree(f64),
    Nodematch { attribute: String, by_level: bool },
    Nodecov(String),
    Nodefactor(String),
}

impl FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let terms: Result<Vec<_>> = syntax::parse(text)?.iter().map(interpret).collect();
        Ok(Self(terms?.concat()))
    }
}

fn interpret(call: &Call) -> Result<Vec<TermSpec>> {
    let name = call.name.to_lowercase();
    let attribute = |value: Option<&Value>| match value {
        Some(Value::Text(attribute)) => Ok(attribute.clone()),
        _ => Err(invalid!("{name} needs the name of an attribute, as in {name}(\"Grade\")")),
    };
    let term = match name.as_str() {
        "edges" => bind(call, []).map(|[]| TermSpec::Edges)?,
        "triangle" | "triangles" => bind(call, []).map(|[]| TermSpec::Triangle)?,
        "kstar" => {
            let [Some(Value::Numbers(sizes))] = bind(call, ["k"])? else {
                return Err(invalid!("kstar needs a size, as in kstar(2) or kstar(2:3)"));
            };
            let is_size = |k: &f64| k.fract() == 0.0 && (1.0..2048.0).contains(k);
            require!(sizes.iter().all(is_size), "the size of a kstar must be a whole number from 1 to 2047");
            return Ok(sizes.iter().map(|&k| TermSpec::Kstar(k as u32)).collect());
        }
        "gwesp" => TermSpec::Gwesp(fixed_decay(call)?),
        "gwdegree" => TermSpec::Gwdegree(fixed_decay(call)?),
        "nodematch" => {
            let [name, diff] = bind(call, ["attr", "diff"])?;
            require!(matches!(diff, None | Some(Value::Flag(_))), "diff in nodematch must be TRUE or FALSE");
            TermSpec::Nodematch { attribute: attribute(name)?, by_level: diff == Some(&Value::Flag(true)) }
        }
        "nodecov" => TermSpec::Nodecov(attribute(bind(call, ["attr"])?[0])?),
        "nodefactor" => TermSpec::Nodefactor(attribute(bind(call, ["attr"])?[0])?),
        _ => {
            let known = "edges, triangle, kstar, gwesp, gwdegree, nodematch, nodecov and nodefactor";
            return Err(invalid!("unknown term {:?}; the known terms are {known}", call.name));
        }
    };
    Ok(vec![term])
}

fn fixed_decay(call: &Call) -> Result<f64> {
    // ergm's cutoff bounds only the curved form, so it changes nothing here.
    let [decay, fixed, _] = bind(call, ["decay", "fixed", "cutoff"])?;
    let name = &call.name;
    require!(
        fixed == Some(&Value::Flag(true)),
        "{name} is a curved term unless its decay is fixed: write {name}(0.25, fixed=TRUE), with your fitted decay"
    );
    match decay {
        Some(Value::Numbers(decay)) if decay.len() == 1 && decay[0] >= 0.0 => Ok(decay[0]),
        _ => Err(invalid!("{name} needs one decay of 0 or more, as in {name}(0.25, fixed=TRUE)")),
    }
}

/// Matches arguments to parameters as R does: by name first, then by position.
fn bind<'a, const N: usize>(call: &'a Call, parameters: [&str; N]) -> Result<[Option<&'a Value>; N]> {
    let mut bound = [None; N];
    let (named, positional): (Vec<_>, Vec<_>) = call.arguments.iter().partition(|(name, _)| name.is_some());
    for (name, value) in named.into_iter().chain(positional) {
        let fits = |&slot: &usize| {
            bound[slot].is_none() && name.as_ref().is_none_or(|name| name == parameters[slot])
        };
        let Some(slot) = (0..N).find(fits) else {
            let takes =
                if N == 0 { "no arguments".to_owned() } else { format!("only {}", parameters.join(", ")) };
            return Err(invalid!("{} takes {takes}, not {}", call.name, name.as_deref().unwrap_or("more")));
        };
        bound[slot] = Some(value);
    }
    Ok(bound)
}

impl Formula {
    /// The statistics on a network's vertices, with ergm's names and in its order.
    pub fn statistics(&self, network: &Network) -> Result<Statistics> {
        let mut named = Vec::new();
        for written in &self.0 {
            written.expand(network, &mut named)?;
            require!(named.len() <= MAX_STATISTICS, "a formula may have up to {MAX_STATISTICS} statistics");
        }
        let (names, terms) = named.into_iter().unzip();
        Ok(Statistics { vertices: network.names().len(), names, terms })
    }
}

impl TermSpec {
    fn expand(&self, network: &Network, named: &mut Vec<(String, Term)>) -> Result<()> {
        match self {
            Self::Edges => named.push(("edges".into(), Term::Edges)),
            Self::Triangle => named.push(("triangle".into(), Term::Triangles)),
            Self::Kstar(k) => named.push((format!("kstar{k}"), Term::Stars(*k))),
            Self::Gwesp(decay) => {
                named.push((format!("gwesp.fixed.{}", as_in_r(*decay)), Term::Gwesp(*decay)))
            }
            Self::Gwdegree(decay) => {
                named.push((format!("gwdeg.fixed.{}", as_in_r(*decay)), Term::Gwdegree(*decay)))
            }
            Self::Nodecov(name) => {
                named.push((
                    format!("nodecov.{name}"),
                    Term::EndValues(network.attribute(name)?.numbers(network.names())?),
                ));
            }
            Self::Nodematch { attribute, by_level } => {
                let (levels, classes) = network.attribute(attribute)?.levels(network.names())?;
                if !by_level {
                    named.push((format!("nodematch.{attribute}"), Term::SameClass(classes)));
                    return Ok(());
                }
                for (level, label) in (0..).zip(levels) {
                    // Each vertex of another level gets a class of its own.
                    let alone = (1..).zip(&classes).map(|(own, &class)| if class == level { 0 } else { own });
                    named.push((format!("nodematch.{attribute}.{label}"), Term::SameClass(alone.collect())));
                }
            }
            Self::Nodefactor(name) => {
                let (levels, classes) = network.attribute(name)?.levels(network.names())?;
                require!(levels.len() > 1, "nodefactor needs two levels or more, and {name:?} has one");
                for (level, label) in (0..).zip(levels).skip(1) {
                    let indicator = classes.iter().map(|&class| f64::from(class == level));
                    named.push((format!("nodefactor.{name}.{label}"), Term::EndValues(indicator.collect())));
                }
            }
        }
        Ok(())
    }
}

/// R writes numbers with 15 significant digits.
fn as_in_r(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

impl fmt::Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |written: &TermSpec| match written {
            TermSpec::Edges => "edges".into(),
            TermSpec::Triangle => "triangle".into(),
            TermSpec::Kstar(k) => format!("kstar({k})"),
            TermSpec::Gwesp(decay) => format!("gwesp({decay}, fixed=TRUE)"),
            TermSpec::Gwdegree(decay) => format!("gwdegree({decay}, fixed=TRUE)"),
            TermSpec::Nodematch { attribute, by_level: false } => format!("nodematch({attribute:?})"),
            TermSpec::Nodematch { attribute, by_level: true } => {
                format!("nodematch({attribute:?}, diff=TRUE)")
            }
            TermSpec::Nodecov(attribute) => format!("nodecov({attribute:?})"),
            TermSpec::Nodefactor(attribute) => format!("nodefactor({attribute:?})"),
        };
        formatter.write_str(&self.0.iter().map(spell).collect::<Vec<_>>().join(" + "))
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
