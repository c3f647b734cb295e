//! The named values that a file gives its edges, and which of them is the weight.

use super::listing::{Purpose, at, parse_weight};
use crate::error::{Result, invalid, require};
use crate::formats::reading::Setting;
use crate::formats::vertex_table::is_id;

/// The choice that says that no value is the weight, unless one is named as weights usually are.
pub const NO_WEIGHT: &str = "none";
const USUAL_NAMES: [&str; 10] =
    ["weight", "weights", "value", "w", "tie", "edge", "count", "n", "freq", "strength"];
/// Drawing programs show it, so it may hold the weight.
pub const LABEL: &str = "label";
const MAX_NAMES: usize = 1024;

/// Whether weights often have this name.
pub fn is_weight(name: &str) -> bool {
    USUAL_NAMES.iter().any(|usual| name.trim().eq_ignore_ascii_case(usual))
}

/// Whether a value of this name only tells one edge from another.
pub fn is_label(name: &str) -> bool {
    is_id(name) || [LABEL, "key", "name", "networkx_key"].iter().any(|label| name.eq_ignore_ascii_case(label))
}

#[derive(Default)]
pub struct EdgeValues {
    /// The name of the weight. Without one, each of the usual names gives a weight.
    chosen: Option<String>,
    seen: Vec<Seen>,
    /// The line of the first edge without a weight.
    pub first_unweighted: Option<usize>,
}

/// What the edges have under one name.
struct Seen {
    name: String,
    /// Whether some value is a number, or may be one that is wrongly spelled.
    has_numbers: bool,
    /// The line of the first 0 or `FALSE`.
    first_zero: Option<usize>,
}

impl EdgeValues {
    pub fn new(chosen: Option<&str>) -> Self {
        Self { chosen: chosen.filter(|&name| name != NO_WEIGHT).map(String::from), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.seen.is_empty()
    }

    /// Takes note of one value of an edge, and tells whether it is a weight.
    pub fn note(&mut self, name: &str, text: &str, line: usize) -> Result<bool> {
        let place = self.seen.iter().position(|seen| seen.name == name).unwrap_or(self.seen.len());
        require!(place < MAX_NAMES, "{}the edges may have up to {MAX_NAMES} attributes", at(line));
        if place == self.seen.len() {
            self.seen.push(Seen { name: name.into(), has_numbers: false, first_zero: None });
        }
        let (seen, value) = (&mut self.seen[place], parse_weight(text));
        seen.has_numbers |= value.is_some() || text.contains(|letter: char| letter.is_ascii_digit());
        // A single letter such as F may as well be a code.
        if value == Some(0.0) && !matches!(text, "f" | "F" | "n" | "N") {
            seen.first_zero.get_or_insert(line);
        }
        Ok(self.is_chosen(name))
    }

    fn is_chosen(&self, name: &str) -> bool {
        self.chosen.as_ref().map_or_else(|| is_weight(name), |chosen| chosen.eq_ignore_ascii_case(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.seen.iter().any(|seen| seen.name.eq_ignore_ascii_case(name))
    }

    /// The name under which weights were read, if any were.
    pub fn weight(&self) -> Option<&str> {
        self.seen.iter().map(|seen| &seen.name[..]).find(|name| self.is_chosen(name))
    }

    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.seen.iter().map(|seen| &seen.name[..]).filter(|name| !self.is_chosen(name))
    }

    /// Those that could be the weight.
    fn candidates(&self) -> impl Iterator<Item = &Seen> + Clone {
        self.seen.iter().filter(|seen| !is_label(&seen.name))
    }

    /// The first unused value that holds numbers, in a file without weights.
    pub fn unused_numbers(&self) -> Option<&str> {
        let first = self.candidates().find(|seen| seen.has_numbers)?;
        self.weight().is_none().then_some(&first.name)
    }

    /// The value that is the weight, where the usual names would give another answer. `given` is the user's word.
    pub fn choice(&self, purpose: Purpose, given: &Setting<String>) -> Result<Option<String>> {
        let has_usual_name = self.seen.iter().any(|seen| is_weight(&seen.name));
        match given.peek() {
            Some(name) if self.has(&name) => return Ok(given.get()),
            Some(name) if name == NO_WEIGHT && !has_usual_name && !self.is_empty() => return Ok(given.get()),
            _ => {}
        }
        if purpose != Purpose::Values {
            let zero = self.candidates().find_map(|seen| Some((&seen.name, seen.first_zero?)));
            return match zero {
                Some((name, line)) if !has_usual_name => Err(invalid!(
                    "{}the edge's {name:?} is 0 or false, which may mean that the pair is not tied; if it does, give {name:?} as `weight` with `simplify`, and otherwise give `weight = {NO_WEIGHT}`",
                    at(line)
                )),
                _ => Ok(None),
            };
        }
        let has_numbers = self.candidates().any(|seen| seen.has_numbers);
        let names: Vec<_> =
            self.candidates().filter(|seen| seen.has_numbers == has_numbers).map(|seen| &seen.name).collect();
        match names[..] {
            [] if self.seen.iter().any(|seen| seen.name.eq_ignore_ascii_case(LABEL) && seen.has_numbers) => {
                Err(invalid!(
                    "the edges have only a label; give `weight = {LABEL}` if that is their value, or `weight = {NO_WEIGHT}` for a value of 1 on every edge"
                ))
            }
            [] => Ok(None),
            [only] if is_weight(only) => Ok(None),
            _ if !has_numbers => Err(invalid!(
                "the edges have {names:?}, but no numbers; give them one each, or `weight = {NO_WEIGHT}` for a value of 1 on every edge"
            )),
            [only] => Ok(Some(only.clone())),
            _ => Err(invalid!("the edges have several values, {names:?}; choose one with `weight`")),
        }
    }
}
