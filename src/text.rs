//! Small spellings that several layers share, and how they are read.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// A finite number, written with a decimal point.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let parsed = text.parse().ok().or_else(|| text.replace('−', "-").parse().ok());
    parsed.filter(|number: &f64| number.is_finite())
}

/// A finite number, written with a decimal point or a decimal comma.
pub fn parse_local_number(text: &str) -> Option<f64> {
    parse_number(text).or_else(|| parse_number(&text.replacen(',', ".", 1)))
}

/// Whether some text stands for a missing value.
pub fn is_missing(text: &str) -> bool {
    matches!(text, "" | "NA" | "<NA>" | "N/A" | "n/a" | "#N/A" | "NaN" | "nan" | "NULL" | "null")
}

/// Text in Unicode's composed form, so that an é is the same however it was typed.
pub fn normalised(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

/// Text without its letter case and the blanks around it.
pub fn folded(text: &str) -> String {
    normalised(text.trim()).to_lowercase()
}

/// Two texts that differ, but not once they are [`folded`].
pub fn alike_pair(texts: &[String]) -> Option<[&String; 2]> {
    let mut seen = HashMap::new();
    texts
        .iter()
        .map(|text| [*seen.entry(folded(text)).or_insert(text), text])
        .find(|[first, text]| first != text)
}

/// The place of the first name that came before.
pub fn first_repeat<T: Eq + Hash>(names: &[T]) -> Option<usize> {
    let mut seen = HashSet::new();
    names.iter().position(|name| !seen.insert(name))
}

/// A count with its noun, which takes an s unless there is one.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A whole number with its thousands apart: 65,536.
pub fn count(number: impl Into<u64>) -> String {
    let digits = number.into().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A number with about `digits` significant digits, and never fewer than its whole part has.
pub fn significant(number: f64, digits: i32) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size if size.is_nan() => "–".into(),
        size if !(1e-4..1e12).contains(&size) => format!("{number:.*e}", digits as usize - 1),
        size => format!("{number:.*}", (digits - 1 - size.log10().floor() as i32).max(0) as usize),
    }
}

/// A parameter as a title or a message shows it: with up to five significant digits, and no trailing zeros.
pub fn brief(number: f64) -> String {
    let rounded = format!("{number:.4e}").parse().unwrap_or(number) + 0.0;
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
