//! The values of options that have a notation of their own, such as `32x32` and `0.5/V`.

use super::values::{FromValue, Parsed, unwrapped};
use super::{Kind, Value};
use crate::experiment::Part;
use crate::formats::Source;
use crate::model::Start;
use std::path::PathBuf;

/// The sides of a lattice: `32x32`.
#[derive(Clone, Debug)]
pub struct Sides(pub Vec<u32>);

impl FromValue for Sides {
    fn from_value(value: Value) -> Parsed<Self> {
        let sides = match value {
            Value::Text(text) => {
                Value::List(Self::before_splitting(text)?.split('x').map(Value::from).collect())
            }
            other => other,
        };
        Vec::from_value(sides)
            .map(Self)
            .map_err(|_| "must be sides such as 32x32, or 1000 for a cycle".into())
    }

    fn before_splitting(text: String) -> Parsed<String> {
        Ok(u32::before_splitting(text)?
            .split(['x', 'X', '×', '*'])
            .map(str::trim)
            .collect::<Vec<_>>()
            .join("x"))
    }
}

/// A start, or a search for the worst.
#[derive(Clone, Debug, PartialEq)]
pub enum StartChoice {
    /// This one.
    State(Start),
    /// The state that a file or an array holds.
    Read(Source),
    /// The worst of all.
    Worst,
}

impl FromValue for StartChoice {
    fn from_value(value: Value) -> Parsed<Self> {
        if let Value::Data(..) | Value::Path(_) = value {
            return Source::from_value(value).map(Self::Read);
        }
        let text = value.into_text()?;
        Ok(Self::State(match &text.to_lowercase()[..] {
            "ones" | "complete" => Start::Ones,
            "zeros" | "empty" => Start::Zeros,
            "observed" => Start::Observed,
            "random" => Start::Random,
            "checkerboard" => Start::Checkerboard,
            "worst" => return Ok(Self::Worst),
            number => Start::Weight(u32::from_value(number.into()).map_err(|_| {
                format!("must be ones, zeros, random, checkerboard, empty, complete, observed or a number of ones, not {text:?}; a file is given as `start_file`")
            })?),
        }))
    }
}

/// `0/8`.
impl FromValue for Part {
    fn from_value(value: Value) -> Parsed<Self> {
        let numbers = match value {
            Value::Text(text) => Value::List(text.split('/').map(Value::from).collect()),
            other => other,
        };
        match Vec::from_value(numbers)?[..] {
            [index, count] => Ok(Self::Shard { index, count }),
            _ => Err("must be I/N, such as 0/8".into()),
        }
    }
}

/// Matrices for `edgecov`, each with its name: `distance=distances.csv`.
#[derive(Clone, Debug)]
pub struct Covariates(pub Vec<(String, Source)>);

impl FromValue for Covariates {
    fn kind() -> Kind {
        Kind::Several
    }

    fn from_value(value: Value) -> Parsed<Self> {
        let typed = |value: Value| {
            let text = PathBuf::from_value(value)?.to_string_lossy().into_owned();
            let (name, path) =
                text.split_once('=').ok_or("must be NAME=FILE, such as distance=distances.csv")?;
            Ok((name.trim().into(), path.into()))
        };
        let named = match value {
            Value::Named(named) => named,
            Value::List(entries) => entries.into_iter().map(typed).collect::<Parsed<_>>()?,
            single => vec![typed(single)?],
        };
        named
            .into_iter()
            .map(|(name, value)| Ok((name, FromValue::from_value(value)?)))
            .collect::<Parsed<_>>()
            .map(Self)
    }
}

/// A number that may be divided by the number of vertices, or by its square: `0.5/V` or `2/V^2`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coefficient {
    /// The number.
    pub value: f64,
    /// The power of V that divides it.
    pub power: u8,
}

impl Coefficient {
    const DIVISORS: [(&str, u8); 4] = [("/V", 1), ("/V^2", 2), ("/V**2", 2), ("/V²", 2)];

    pub(super) fn on(self, vertices: usize) -> f64 {
        self.value / (vertices as f64).powi(self.power.into())
    }
}

impl std::fmt::Display for Coefficient {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let divisor =
            Self::DIVISORS.iter().find(|divisor| divisor.1 == self.power).map_or("", |divisor| divisor.0);
        write!(formatter, "{}{divisor}", crate::text::brief(self.value))
    }
}

impl FromValue for Coefficient {
    fn from_value(value: Value) -> Parsed<Self> {
        let text = value.into_text()?;
        let plain = text.replace(' ', "").replace('v', "V");
        let divided = Self::DIVISORS
            .into_iter()
            .find_map(|(divisor, power)| Some((plain.strip_suffix(divisor)?, power)));
        let (number, power) = divided.unwrap_or((&text, 0));
        let value = f64::from_value(number.into())
            .map_err(|_| format!("must be a number such as 0.5, 0.5/V or 0.5/V^2, not {text:?}"))?;
        Ok(Self { value, power })
    }

    fn before_splitting(text: String) -> Parsed<String> {
        Ok(text.split('/').map(str::trim).collect::<Vec<_>>().join("/"))
    }
}

/// `-3,0.3` or `edges=-3,triangle=0.3`.
#[derive(Clone, Debug)]
pub enum Coefficients {
    /// In the formula's order.
    InOrder(Vec<Coefficient>),
    /// With ergm's names for their statistics.
    Named(Vec<(String, Coefficient)>),
}

impl FromValue for Coefficients {
    fn from_value(value: Value) -> Parsed<Self> {
        let named = match value {
            Value::Named(named) => named,
            Value::Text(text) if text.contains('=') => split_named(&text)?,
            other => return Vec::from_value(other).map(Self::InOrder),
        };
        let named = named.into_iter().map(|(name, value)| Ok((name, FromValue::from_value(value)?)));
        named.collect::<Parsed<_>>().map(Self::Named)
    }
}

fn split_named(list: &str) -> Parsed<Vec<(String, Value)>> {
    let mut named = Vec::new();
    // The name of a level may hold commas and equals signs, so an entry ends only at a value.
    let mut entry = String::new();
    for part in unwrapped(list).split_inclusive(',') {
        entry += part;
        if let Some((name, value)) = entry.trim_end_matches(',').rsplit_once('=')
            && Coefficient::from_value(value.into()).is_ok()
        {
            named.push((name.trim().trim_matches(['"', '\'', '`']).to_owned(), value.into()));
            entry.clear();
        }
    }
    if entry.trim().is_empty() {
        Ok(named)
    } else {
        Err(format!("needs a name, = and a number, not {entry:?}; name all or none"))
    }
}
