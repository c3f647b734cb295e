//! The values of options, as people type them and as programs pass them.

use super::Kind;
use crate::ensemble::Backend;
use crate::experiment::Coupling;
use crate::formats::{Data, GraphFormat, PairCounting, Source};
use crate::graph::Boundary;
use crate::model::{Coding, Conserved, Kernel};
use crate::simd::Simd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What a front end gives an option.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// A switch that is on, or an answer.
    Truth(bool),
    /// Anything as it would be typed.
    Text(String),
    /// A whole number, which may be too large for a double.
    Whole(u64),
    /// Any other number.
    Number(f64),
    /// A file or a folder.
    Path(PathBuf),
    /// Data in place of a file, and what messages call them.
    Data(String, Arc<Data>),
    /// In place of a result's folder: what [`Reply::stored`](super::Reply::stored) gave.
    Stored(Arc<[u8]>),
    /// Several values.
    List(Vec<Value>),
    /// Several values by name.
    Named(Vec<(String, Value)>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl Value {
    /// A word or a number, as it would be typed.
    pub(super) fn into_text(self) -> Parsed<String> {
        match self {
            Self::Text(text) => Ok(text),
            Self::Whole(number) => Ok(number.to_string()),
            Self::Number(number) => Ok(number.to_string()),
            other => other.refuse(),
        }
    }

    fn refuse<T>(self) -> Parsed<T> {
        Err(match self {
            Self::Truth(_) => "cannot take a bool",
            Self::Text(_) => "cannot take text",
            Self::Whole(_) | Self::Number(_) => "cannot take a number",
            Self::Path(_) => "cannot take a path",
            Self::Data(..) => "cannot take an array, a table or a graph",
            Self::Stored(_) => "cannot take a result",
            Self::List(_) => "cannot take a list here",
            Self::Named(_) => "cannot take values by name",
        }
        .into())
    }
}

/// The error completes a sentence that begins with the option's name.
pub(super) type Parsed<T> = Result<T, String>;

/// The type of an option.
pub trait FromValue: Sized {
    fn kind() -> Kind {
        Kind::Numbers
    }

    fn from_value(value: Value) -> Parsed<Self>;

    /// Makes typed text ready to be cut at its commas and blanks, or refuses it as a list.
    fn before_splitting(text: String) -> Parsed<String> {
        Ok(text)
    }
}

/// Entries that were typed are separated by commas or blanks.
impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: Value) -> Parsed<Self> {
        let entries = match value {
            Value::Text(text) => split(&T::before_splitting(text)?)?,
            Value::List(entries) if entries.is_empty() => return Err("is an empty list".into()),
            Value::List(entries) => entries,
            single => vec![single],
        };
        entries.into_iter().map(T::from_value).collect()
    }
}

fn split(list: &str) -> Parsed<Vec<Value>> {
    let parts = unwrapped(list).split(',').map(str::trim);
    if parts.clone().any(str::is_empty) {
        return Err("has an empty entry".into());
    }
    Ok(parts.flat_map(str::split_whitespace).map(Value::from).collect())
}

/// A list without the brackets that R or Python puts around it.
pub(super) fn unwrapped(text: &str) -> &str {
    let text = text.trim();
    let inner = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    [("c(", ')'), ("(", ')'), ("[", ']')].into_iter().find_map(inner).unwrap_or(text)
}

/// `1000000`, `1_000_000`, `1e6` or `2^20`.
impl FromValue for u64 {
    fn from_value(value: Value) -> Parsed<Self> {
        let text = value.into_text()?;
        let plain = text.trim().replace('_', "");
        let power = || {
            let (base, exponent) = plain.split_once('^')?;
            base.parse::<u64>().ok()?.checked_pow(exponent.parse().ok()?)
        };
        let is_exact = |number: &f64| number.fract() == 0.0 && (0.0..=2f64.powi(53)).contains(number);
        let scientific = || plain.parse().ok().filter(is_exact).map(|number| number as u64);
        plain.parse().ok().or_else(power).or_else(scientific).ok_or_else(|| {
            format!(
                "must be a whole number that is not negative, such as 4096, 1e6 or 1_000_000, not {text:?}"
            )
        })
    }
}

impl FromValue for u32 {
    fn from_value(value: Value) -> Parsed<Self> {
        u64::from_value(value)?.try_into().map_err(|_| "is past the limit; no count may exceed 4e9".into())
    }

    fn before_splitting(text: String) -> Parsed<String> {
        if text.split(',').any(|part| part.len() == 3 && part.starts_with('0')) {
            return Err("has commas between its entries, so write thousands as 1000 or 1_000".into());
        }
        Ok(text)
    }
}

/// `0.25`, `-3e-2` or `1/4`.
impl FromValue for f64 {
    fn from_value(value: Value) -> Parsed<Self> {
        let text = value.into_text()?;
        let plain = text.trim().replace('−', "-");
        let fraction = || {
            let (above, below) = plain.split_once('/')?;
            Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
        };
        plain
            .parse()
            .ok()
            .or_else(fraction)
            .ok_or_else(|| format!("must be a number such as 0.5, not {text:?}"))
    }
}

impl FromValue for String {
    fn kind() -> Kind {
        Kind::Text
    }

    fn from_value(value: Value) -> Parsed<Self> {
        value.into_text()
    }
}

impl FromValue for PathBuf {
    fn kind() -> Kind {
        Kind::Path
    }

    fn from_value(value: Value) -> Parsed<Self> {
        match value {
            Value::Path(path) => Ok(path),
            Value::Text(path) => Ok(path.into()),
            other => other.refuse(),
        }
    }
}

impl FromValue for Source {
    fn kind() -> Kind {
        Kind::Path
    }

    fn from_value(value: Value) -> Parsed<Self> {
        match value {
            Value::Data(name, data) => Ok(Self::Memory(name, data)),
            other => PathBuf::from_value(other).map(Self::File),
        }
    }
}

/// The result of an earlier command.
#[derive(Clone, Debug)]
pub enum Stored {
    /// The folder that holds it.
    Folder(PathBuf),
    /// The bytes of its `result.json`.
    Memory(Arc<[u8]>),
}

impl FromValue for Stored {
    fn kind() -> Kind {
        Kind::Path
    }

    fn from_value(value: Value) -> Parsed<Self> {
        match value {
            Value::Stored(bytes) => Ok(Self::Memory(bytes)),
            other => PathBuf::from_value(other).map(Self::Folder),
        }
    }
}

/// One file, or for a sweep several. Commas separate them, unless a file has that very name.
#[derive(Clone, Debug)]
pub struct Sources(pub Vec<Source>);

impl FromValue for Sources {
    fn kind() -> Kind {
        Kind::Several
    }

    fn from_value(value: Value) -> Parsed<Self> {
        let entries = if let Value::List(entries) = value { entries } else { vec![value] };
        let mut sources = Vec::new();
        for entry in entries {
            let source = Source::from_value(entry)?;
            let text = source.to_string();
            let parts: Vec<_> = text.split(',').map(|part| Source::File(part.trim().into())).collect();
            let is_list = source.is_file() && parts.len() > 1 && !Path::new(&text).exists();
            sources.extend(if is_list { parts } else { vec![source] });
        }
        if sources.is_empty() { Err("is an empty list".into()) } else { Ok(Self(sources)) }
    }
}

/// Names that may hold blanks, so that only commas separate them.
#[derive(Clone, Debug)]
pub struct Names(pub Vec<String>);

impl FromValue for Names {
    fn kind() -> Kind {
        Kind::Text
    }

    fn from_value(value: Value) -> Parsed<Self> {
        match value {
            Value::Text(text) => Ok(Self(
                unwrapped(&text)
                    .split(',')
                    .map(|name| name.trim().trim_matches(['"', '\'']).into())
                    .collect(),
            )),
            other => Vec::from_value(other).map(Self),
        }
    }
}

/// A switch that is on. One that is off is not given.
#[derive(Clone, Copy, Debug)]
pub struct On;

impl FromValue for On {
    fn kind() -> Kind {
        Kind::Switch
    }

    fn from_value(value: Value) -> Parsed<Self> {
        if let Value::Truth(true) = value { Ok(Self) } else { Err("is either on or off".into()) }
    }
}

/// Gives some types their values by name.
macro_rules! choices {
    ($($type:ty => $named:expr;)+) => {$(
        impl FromValue for $type {
            fn kind() -> Kind {
                Kind::Choice($named.into_iter().map(|(name, _)| name.to_string()).collect())
            }

            fn from_value(value: Value) -> Parsed<Self> {
                let (names, values): (Vec<_>, Vec<_>) = $named.into_iter().map(|(name, value)| (name.to_string(), value)).unzip();
                Ok(values[place_among(&names, value)?])
            }
        }
    )+};
}

fn place_among(names: &[String], value: Value) -> Parsed<usize> {
    let typed = match value {
        Value::Truth(truth) => if truth { "yes" } else { "no" }.into(),
        other => other.into_text()?,
    };
    let place = names.iter().position(|name| name.eq_ignore_ascii_case(&typed));
    place.ok_or_else(|| format!("must be one of {}, not {typed:?}", names.join(", ")))
}

choices! {
    bool => [("yes", true), ("no", false)];
    Kernel => Kernel::ALL.map(|kernel| (kernel.name(), kernel));
    Conserved => Conserved::NAMED;
    Boundary => Boundary::ALL.map(|boundary| (boundary.name(), boundary));
    Coding => Coding::ALL.map(|coding| (coding.name(), coding));
    Coupling => Coupling::ALL.map(|coupling| (coupling.name(), coupling));
    Simd => Simd::available().into_iter().map(|simd| (simd, simd));
    Backend => [("auto", Backend::Auto), ("gpu", Backend::Gpu), ("cpu", Backend::Cpu), ("reference", Backend::Reference)];
    PairCounting => [("once", PairCounting::Once), ("twice", PairCounting::Twice), ("sum", PairCounting::Sum)];
    GraphFormat => [
        ("edges", GraphFormat::Edges),
        ("matrix", GraphFormat::Matrix),
        ("graphml", GraphFormat::Graphml),
        ("gexf", GraphFormat::Gexf),
        ("gml", GraphFormat::Gml),
        ("pajek", GraphFormat::Pajek),
        ("mtx", GraphFormat::MatrixMarket),
        ("dimacs", GraphFormat::Dimacs),
    ];
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed<T: FromValue>(text: &str) -> Parsed<T> {
        T::from_value(text.into())
    }

    #[test]
    fn counts_and_lists_read_as_typed() {
        for text in ["1048576", "1_048_576", "1.048576e6", "2^20"] {
            assert_eq!(typed(text), Ok(1_u32 << 20));
        }
        assert!(["-1", "1.5", "1e10", "nan", "", "2^64"].iter().all(|text| typed::<u32>(text).is_err()));
        assert_eq!(typed("18446744073709551615"), Ok(u64::MAX));
        for text in ["-3,0.25", "c(-3, 0.25)", " −3  1/4 ", "[-3e0, .25]"] {
            assert_eq!(typed(text), Ok(vec![-3.0, 0.25]));
        }
        assert!(typed::<Vec<f64>>("1,,2").is_err() && typed::<Vec<u32>>("1,000").is_err());
    }
}
