//! The arguments of one call of a term.

use super::Term;
use crate::error::{Error, Result, invalid, require};
use crate::graph::MAX_VERTICES;
use crate::model::ergm::syntax::{Call, Value};

/// A call's values, matched to its term's parameters.
pub struct Arguments<'a> {
    term: &'a Term,
    values: Vec<Option<&'a Value>>,
}

impl<'a> Arguments<'a> {
    /// Matches arguments to parameters as R does: by name first, then by position.
    pub fn bind(term: &'a Term, call: &'a Call) -> Result<Self> {
        let parameters = term.parameters;
        let mut values = vec![None; parameters.len()];
        let (named, positional): (Vec<_>, Vec<_>) =
            call.arguments.iter().partition(|(name, _)| name.is_some());
        for (name, value) in named.into_iter().chain(positional) {
            let fits = |&slot: &usize| {
                values[slot].is_none() && name.as_ref().is_none_or(|name| name == parameters[slot])
            };
            let Some(slot) = (0..parameters.len()).find(fits) else {
                let takes = if parameters.is_empty() {
                    "no arguments".into()
                } else {
                    format!("only {}", parameters.join(", "))
                };
                return Err(invalid!(
                    "{} takes {takes}, not {}",
                    call.name,
                    name.as_deref().unwrap_or("more")
                ));
            };
            values[slot] = Some(value);
        }
        Ok(Self { term, values })
    }

    fn get(&self, parameter: &str) -> Option<&Value> {
        self.values[self.term.parameters.iter().position(|&name| name == parameter)?]
    }

    fn needs(&self, what: &str) -> Error {
        invalid!("{} needs {what}, as in {}", self.term.names[0], self.term.example)
    }

    /// Refuses an argument that ergm takes and flipmix does not.
    pub fn refuse(&self, parameter: &str) -> Result<()> {
        require!(
            self.get(parameter).is_none(),
            "the argument {parameter} of {} is not implemented",
            self.term.names[0]
        );
        Ok(())
    }

    /// The name of a vertex attribute, from `attr`.
    pub fn attribute(&self) -> Result<String> {
        match self.get("attr") {
            Some(Value::Text(name)) => Ok(name.clone()),
            _ => Err(self.needs("the name of an attribute")),
        }
    }

    /// A flag, which is false unless it is given.
    pub fn flag(&self, parameter: &str) -> Result<bool> {
        match self.get(parameter) {
            None => Ok(false),
            Some(&Value::Flag(flag)) => Ok(flag),
            Some(_) => Err(invalid!("{parameter} in {} must be TRUE or FALSE", self.term.names[0])),
        }
    }

    /// Counts of neighbours or partners, each at least `least`.
    pub fn counts(&self, parameter: &str, least: u32) -> Result<Vec<u32>> {
        let is_count =
            |number: &f64| number.fract() == 0.0 && (least.into()..MAX_VERTICES as f64).contains(number);
        match self.get(parameter) {
            Some(Value::Numbers(numbers)) if numbers.iter().all(is_count) => {
                Ok(numbers.iter().map(|&number| number as u32).collect())
            }
            _ => Err(self.needs(&format!("whole numbers from {least} to {}", MAX_VERTICES - 1))),
        }
    }

    /// The decay of a geometrically weighted term. ergm's `cutoff` bounds only the curved form, so
    /// it changes nothing.
    pub fn fixed_decay(&self) -> Result<f64> {
        let name = self.term.names[0];
        require!(
            self.flag("fixed")?,
            "{name} is a curved term unless its decay is fixed: write {}, with your fitted decay",
            self.term.example
        );
        match self.get("decay") {
            Some(Value::Numbers(decay)) if decay.len() == 1 && decay[0] >= 0.0 => Ok(decay[0]),
            _ => Err(self.needs("one decay of 0 or more")),
        }
    }
}
