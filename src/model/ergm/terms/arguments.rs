//! The arguments of one call of a term.

use super::Term;
use super::levels::Selection;
use crate::error::{Error, Result, invalid, require};
use crate::graph::MAX_VERTICES;
use crate::model::ergm::shape::Path;
use crate::model::ergm::syntax::Call;
use crate::model::ergm::values::Value;
use std::cell::RefCell;

/// A call's arguments, matched to its term's parameters. Each can be read once.
pub struct Arguments<'a> {
    term: &'a Term,
    unread: RefCell<Vec<Option<&'a str>>>,
    /// What has been read, in a standard spelling. A list of counts is spelled as one call for each.
    spelled: RefCell<Vec<String>>,
    counts: RefCell<Vec<u32>>,
}

impl<'a> Arguments<'a> {
    /// Matches arguments to parameters as R does: by name, then by the beginning of a name, then by position.
    pub fn bind(term: &'a Term, call: &'a Call) -> Result<Self> {
        let parameters = term.parameters;
        let mut values = vec![None; parameters.len()];
        let mut arguments: Vec<_> = call.arguments.iter().collect();
        arguments.sort_by_key(|(name, _)| {
            (name.is_none(), name.as_ref().is_none_or(|name| !parameters.contains(&name.as_str())))
        });
        for (name, value) in arguments {
            let free = || (0..parameters.len()).filter(|&slot| values[slot].is_none());
            let slots: Vec<_> = match name.as_deref() {
                None => free().take(1).collect(),
                Some(name) if parameters.contains(&name) => {
                    free().filter(|&slot| parameters[slot] == name).collect()
                }
                Some(name) => free().filter(|&slot| parameters[slot].starts_with(name)).collect(),
            };
            let name = name.as_deref().unwrap_or("more");
            match slots[..] {
                [slot] => values[slot] = Some(value.as_str()).filter(|value| !value.is_empty()),
                [] if parameters.is_empty() => {
                    return Err(invalid!("{} takes no arguments, not {name}", call.name));
                }
                [] => {
                    return Err(invalid!(
                        "{} takes only {}, each once, and not {name}",
                        call.name,
                        parameters.join(", ")
                    ));
                }
                _ => {
                    return Err(invalid!(
                        "{name} could be more than one argument of {}; write it out",
                        call.name
                    ));
                }
            }
        }
        Ok(Self { term, unread: values.into(), spelled: RefCell::default(), counts: RefCell::default() })
    }

    /// The term's name.
    pub fn name(&self) -> &'static str {
        self.term.names[0]
    }

    /// The call in a standard spelling. It is refused if the term has passed over one of its arguments.
    pub fn finish(self, is_offset: bool) -> Result<String> {
        let name = self.name();
        for (parameter, value) in self.term.parameters.iter().zip(self.unread.take()) {
            require!(
                value.is_none_or(|value| value == "NULL"),
                "the argument {parameter} of {name} is not implemented"
            );
        }
        let spell = |count: Option<&u32>| {
            let arguments: Vec<_> =
                count.map(u32::to_string).into_iter().chain(self.spelled.borrow().clone()).collect();
            let call =
                if arguments.is_empty() { name.into() } else { format!("{name}({})", arguments.join(", ")) };
            if is_offset { format!("offset({call})") } else { call }
        };
        let calls: Vec<_> = self.counts.take().iter().map(Some).map(spell).collect();
        Ok(if calls.is_empty() { spell(None) } else { calls.join(" + ") })
    }

    /// Whether an argument was given, and is yet to be read.
    pub fn has(&self, parameter: &str) -> bool {
        self.term
            .parameters
            .iter()
            .zip(self.unread.borrow().iter())
            .any(|(&name, value)| name == parameter && value.is_some())
    }

    /// An argument as it was written, if it was given.
    fn take_text(&self, parameter: &str) -> Option<&'a str> {
        let slot = self.term.parameters.iter().position(|&name| name == parameter)?;
        self.unread.borrow_mut()[slot].take()
    }

    fn take(&self, parameter: &str) -> Result<Option<Value>> {
        self.take_text(parameter).map(Value::parse).transpose()
    }

    fn spell(&self, argument: String) {
        self.spelled.borrow_mut().push(argument);
    }

    fn needs(&self, what: &str) -> Error {
        invalid!("{} needs {what}, as in {}", self.name(), self.term.example)
    }

    /// The name of a vertex attribute or of a covariate, which is the first argument.
    pub fn source(&self) -> Result<String> {
        match self.take(self.term.parameters[0])? {
            Some(Value::Texts(mut names)) if names.len() == 1 => {
                self.spell(format!("{:?}", names[0]));
                Ok(names.remove(0))
            }
            _ => Err(self.needs("one name")),
        }
    }

    /// The name of an attribute whose levels each get their own statistics, if it was given.
    pub fn attribute(&self, parameter: &str) -> Result<Option<String>> {
        match self.take(parameter)? {
            None | Some(Value::Null) => Ok(None),
            Some(Value::Texts(mut names)) if names.len() == 1 => {
                self.spell(format!("{parameter}={:?}", names[0]));
                Ok(Some(names.remove(0)))
            }
            _ => Err(invalid!("{parameter} in {} must be the name of one attribute", self.name())),
        }
    }

    /// Ranges of degrees, each from one and up to before another, which may be infinite.
    pub fn ranges(&self) -> Result<Vec<[f64; 2]>> {
        let (Some(Value::Numbers(from)), Value::Numbers(to)) =
            (self.take("from")?, self.take("to")?.unwrap_or(Value::Numbers(vec![f64::INFINITY])))
        else {
            return Err(self.needs("numbers for from and to"));
        };
        let count = from.len().max(to.len());
        let ranges: Vec<_> =
            from.iter().cycle().zip(to.iter().cycle()).take(count).map(|(&from, &to)| [from, to]).collect();
        let is_range =
            |&[from, to]: &[f64; 2]| from >= 0.0 && from < to && from.fract() == 0.0 && to.floor() == to;
        if ![from.len(), to.len()].iter().all(|length| [1, count].contains(length))
            || !ranges.iter().all(is_range)
        {
            return Err(self.needs("whole numbers, with each from below its to"));
        }
        for end in 0..2 {
            let numbers: Vec<_> =
                ranges.iter().map(|range| range[end].to_string().replace("inf", "Inf")).collect();
            self.spell(if count == 1 { numbers.concat() } else { format!("c({})", numbers.join(", ")) });
        }
        Ok(ranges)
    }

    /// Keeps the counts in one call, where the statistics of several calls would come in another order.
    pub fn spell_counts_together(&self) {
        let counts: Vec<_> = self.counts.take().iter().map(u32::to_string).collect();
        self.spelled.borrow_mut().insert(0, format!("c({})", counts.join(", ")));
    }

    /// A flag, which is false unless it is given.
    pub fn flag(&self, parameter: &str) -> Result<bool> {
        let flag = match self.take(parameter)? {
            None => false,
            Some(Value::Flags(flags)) if flags.len() == 1 => flags[0],
            Some(_) => return Err(invalid!("{parameter} in {} must be TRUE or FALSE", self.name())),
        };
        self.spelled.borrow_mut().extend(flag.then(|| format!("{parameter}=TRUE")));
        Ok(flag)
    }

    /// A power, which is 1 unless it is given.
    pub fn power(&self, parameter: &str) -> Result<f64> {
        let power = match self.take(parameter)? {
            None => 1.0,
            Some(Value::Numbers(power)) if power.len() == 1 && power[0] > 0.0 && power[0].is_finite() => {
                power[0]
            }
            Some(_) => return Err(invalid!("{parameter} in {} must be a number above 0", self.name())),
        };
        self.spelled.borrow_mut().extend((power != 1.0).then(|| format!("{parameter}={power}")));
        Ok(power)
    }

    /// Counts of neighbours or partners, each at least `least`. They are the first argument.
    pub fn counts(&self, least: u32) -> Result<Vec<u32>> {
        let is_count =
            |number: &f64| number.fract() == 0.0 && (least.into()..MAX_VERTICES as f64).contains(number);
        match self.take(self.term.parameters[0])? {
            Some(Value::Numbers(numbers)) if numbers.iter().all(is_count) => {
                self.counts.replace(numbers.iter().map(|&number| number as u32).collect());
                Ok(self.counts.borrow().clone())
            }
            _ => Err(self.needs(&format!("whole numbers from {least} to {}", MAX_VERTICES - 1))),
        }
    }

    /// The decay of a geometrically weighted term.
    pub fn fixed_decay(&self) -> Result<f64> {
        // It bounds only the curved form, so it changes nothing.
        self.take_text("cutoff");
        let decay = match self.take("decay")? {
            Some(Value::Numbers(decay)) if decay.len() == 1 => Some(decay[0] + 0.0),
            _ => None,
        };
        self.spell(decay.unwrap_or(0.0).to_string());
        require!(
            self.flag("fixed")?,
            "{} is a curved term unless its decay is fixed: write {}, with your fitted decay",
            self.name(),
            self.term.example
        );
        decay
            .filter(|decay| (0.0..f64::INFINITY).contains(decay))
            .ok_or_else(|| self.needs("one decay of 0 or more"))
    }

    /// The `type` of shared partner.
    pub fn path(&self) -> Result<Path> {
        let path = match self.take("type")? {
            None => return Ok(Path::Otp),
            Some(Value::Texts(names)) => {
                Path::ALL.into_iter().find(|path| names.concat().eq_ignore_ascii_case(path.name()))
            }
            Some(_) => None,
        };
        let path = path.ok_or_else(|| {
            invalid!("this type of {} is not implemented; OTP, ITP, OSP and ISP are", self.name())
        })?;
        self.spelled.borrow_mut().extend((path != Path::Otp).then(|| format!("type={:?}", path.name())));
        Ok(path)
    }

    /// Which levels an argument chooses, if it was given.
    pub fn selection(&self, parameter: &str) -> Result<Option<Selection>> {
        let Some(text) = self.take_text(parameter) else { return Ok(None) };
        self.spell(format!("{parameter}={}", text.replace(['\n', '\r'], " ")));
        Selection::new(Value::parse(text)?, format!("{parameter} of {}", self.name())).map(Some)
    }
}
