//! Vertex attributes, and their levels.

use crate::error::{Result, invalid};
use crate::text::{alike_pair, folded, is_missing, normalised, parse_number};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

/// Words with an order of their own. R keeps it for a factor, and sorts the same words otherwise as text.
const RANKED_WORDS: [&str; 34] = [
    "low",
    "lower",
    "mid",
    "middle",
    "med",
    "medium",
    "moderate",
    "high",
    "upper",
    "small",
    "large",
    "young",
    "old",
    "never",
    "rarely",
    "sometimes",
    "often",
    "always",
    "poor",
    "fair",
    "good",
    "agree",
    "disagree",
    "first",
    "second",
    "third",
    "one",
    "two",
    "three",
    "primary",
    "secondary",
    "freshman",
    "junior",
    "senior",
];

/// What an attribute's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AttributeKind {
    /// Two values are the same level only if they are spelled alike.
    Text,
    /// Finite numbers.
    Number,
    /// `TRUE` and `FALSE`.
    Logical,
}

/// A value for each vertex.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attribute {
    /// What formulas call it.
    pub name: String,
    /// What its values are.
    pub kind: AttributeKind,
    /// The values as they were written, in the order of the vertices. A missing one is empty.
    pub values: Vec<String>,
}

/// The distinct values of an attribute.
pub(crate) struct Levels {
    /// Numbers sort as numbers, and text as in R under an English locale.
    pub labels: Vec<String>,
    /// Each vertex's place among them.
    pub classes: Vec<u32>,
    /// Whether R would give them this order whatever their type and its locale.
    pub is_order_certain: bool,
}

impl Attribute {
    pub(crate) fn text(name: &str, values: Vec<String>) -> Self {
        let values = values.iter().map(|value| normalised(value).into_owned()).collect();
        Self { name: normalised(name).into_owned(), kind: AttributeKind::Text, values }
    }

    /// An attribute of a kind that a file declares. It is text after all if a value is not of that kind.
    pub(crate) fn declared(name: &str, kind: AttributeKind, values: Vec<String>) -> Self {
        let typed = |value: &String| match (kind, value.trim()) {
            (AttributeKind::Text, _) => None,
            (_, value) if is_missing(value) || value == "NAN" => Some(String::new()),
            (AttributeKind::Number, value) => parse_number(value).map(|_| value.replace('−', "-")),
            (AttributeKind::Logical, "0" | "1") => Some(logical_label(value.trim() == "1")),
            (AttributeKind::Logical, value) => truth(value).map(logical_label),
        };
        let Some(mut typed) = values.iter().map(typed).collect::<Option<Vec<_>>>() else {
            return Self::text(name, values);
        };
        // Written without its type, a number that is spelled in two ways would read back as text.
        if kind == AttributeKind::Number && are_codes(&typed) {
            typed = typed.iter().map(|value| number_label(value)).collect();
        }
        Self { name: normalised(name).into_owned(), kind, values: typed }
    }

    /// An attribute whose values show their kind. `NA` and its like are missing.
    pub(crate) fn inferred(name: &str, mut values: Vec<String>) -> Self {
        values.iter_mut().filter(|value| is_missing(value)).for_each(String::clear);
        let kind = if values.iter().any(|value| truth(value).is_some())
            && !values.iter().any(|value| parse_number(value).is_some())
        {
            AttributeKind::Logical
        } else if are_codes(&values) {
            AttributeKind::Text
        } else {
            AttributeKind::Number
        };
        Self::declared(name, kind, values)
    }

    /// The same attribute for some of the vertices.
    pub(crate) fn of(&self, vertices: std::ops::Range<usize>) -> Self {
        Self { name: self.name.clone(), kind: self.kind, values: self.values[vertices].to_vec() }
    }

    fn check_complete(&self, vertices: &[String]) -> Result<()> {
        match self.values.iter().position(String::is_empty) {
            Some(vertex) => Err(invalid!("vertex {:?} has no value for {:?}", vertices[vertex], self.name)),
            None => Ok(()),
        }
    }

    pub(crate) fn numbers(&self, vertices: &[String]) -> Result<Vec<f64>> {
        self.check_complete(vertices)?;
        let number = |(value, vertex): (&String, &String)| {
            parse_number(value).or(truth(value).map(f64::from)).ok_or_else(|| {
                invalid!(
                    "{:?} must be a plain number such as 1234.5, but vertex {vertex:?} has {value:?}",
                    self.name
                )
            })
        };
        self.values.iter().zip(vertices).map(number).collect()
    }

    pub(crate) fn levels(&self, vertices: &[String]) -> Result<Levels> {
        self.check_complete(vertices)?;
        let is_text = self.kind == AttributeKind::Text;
        let label = |value: &String| if is_text { value.clone() } else { number_label(value) };
        let of_vertices: Vec<_> = self.values.iter().map(label).collect();
        if let Some([first, second]) = alike_pair(&of_vertices) {
            return Err(invalid!(
                "{:?} has the values {first:?} and {second:?}, which differ only in letter case or blanks; spell them alike, or rename one",
                self.name
            ));
        }
        let mut labels = of_vertices.clone();
        labels.sort_by_cached_key(|label| (without_accents(label), label.clone()));
        labels.dedup();
        if labels.iter().all(|label| parse_number(label).is_some()) {
            labels.sort_by(|first, second| {
                parse_number(first).partial_cmp(&parse_number(second)).unwrap_or(std::cmp::Ordering::Equal)
            });
        }
        let places: HashMap<_, _> = labels.iter().zip(0..).collect();
        let classes = of_vertices.iter().map(|label| places[label]).collect();
        Ok(Levels { is_order_certain: !is_text || has_one_order(&labels), labels, classes })
    }
}

fn truth(value: &str) -> Option<bool> {
    value.to_lowercase().parse().ok()
}

fn logical_label(truth: bool) -> String {
    truth.to_string().to_uppercase()
}

/// One spelling for each number. Integers keep all their digits.
pub(crate) fn number_label(value: &str) -> String {
    match (value.parse::<i64>(), parse_number(value)) {
        (Ok(integer), _) => integer.to_string(),
        (_, Some(number)) if number.abs() >= 1e15 => format!("{number:e}"),
        (_, Some(number)) => (number + 0.0).to_string(),
        _ => value.to_owned(),
    }
}

/// Whether reading these as numbers would lose something: a leading zero, the digits of a long id, or
/// the difference between 3.1 and 3.10.
fn are_codes(values: &[String]) -> bool {
    let mut spellings = HashMap::new();
    values.iter().any(|value| {
        let is_digits = value.len() > 1 && value.bytes().all(|byte| byte.is_ascii_digit());
        is_digits && (value.starts_with('0') || value.parse::<i64>().is_err())
            || *spellings.entry(number_label(value)).or_insert(value) != value
    })
}

fn without_accents(text: &str) -> String {
    folded(text).nfd().filter(|&letter| !unicode_normalization::char::is_combining_mark(letter)).collect()
}

/// Whether sorted text has the same order by bytes, in locales that heed or pass over signs, and as a factor.
fn has_one_order(labels: &[String]) -> bool {
    let letters =
        |label: &String| without_accents(label).replace(|letter: char| !letter.is_alphanumeric(), "");
    // Locales put every sign before the digits, where bytes put `>` and `_` after them.
    let signs_first = |label: &String| -> Vec<_> {
        without_accents(label).chars().map(|letter| (letter.is_alphanumeric(), letter)).collect()
    };
    // Swedish sorts ä after z, and German beside a.
    let differ_at_accent = |pair: &[String]| {
        let mut letters = pair[0].chars().zip(pair[1].chars());
        letters
            .find(|(first, second)| first != second)
            .is_some_and(|(first, second)| !first.is_ascii() || !second.is_ascii())
    };
    let is_ranked =
        |label: &&String| folded(label).split([' ', '_', '-']).any(|word| RANKED_WORDS.contains(&word));
    labels.is_sorted()
        && labels.is_sorted_by_key(letters)
        && labels.is_sorted_by_key(signs_first)
        && !labels.windows(2).any(differ_at_accent)
        && labels.iter().filter(is_ranked).count() < 2
}
