//! The values of flags, as people type them.

use crate::Simd;
use crate::experiment::Part;
use crate::model::{InitialState, Kernel};

type Parsed<T> = Result<T, String>;

/// Values separated by commas or blanks. Clap would take a plain `Vec` for a repeated flag.
#[derive(Clone, Debug)]
pub struct List<T>(pub Vec<T>);

/// A whole number: `1000000`, `1_000_000`, `1e6` or `2^20`.
pub fn whole(text: &str) -> Parsed<u64> {
    let plain = text.trim().replace('_', "");
    let power = || {
        plain
            .split_once('^')
            .and_then(|(base, exponent)| base.parse::<u64>().ok()?.checked_pow(exponent.parse().ok()?))
    };
    let is_exact = |number: &f64| number.fract() == 0.0 && (0.0..=2f64.powi(53)).contains(number);
    let scientific = || plain.parse().ok().filter(is_exact).map(|number| number as u64);
    plain
        .parse()
        .ok()
        .or_else(power)
        .or_else(scientific)
        .ok_or("expected a whole number that is not negative, such as 4096, 1e6 or 1_000_000".into())
}

pub fn count(text: &str) -> Parsed<u32> {
    u32::try_from(whole(text)?).map_err(|_| "this is past the limit; no count may exceed 4e9".into())
}

/// A number or a fraction: `0.25`, `-3e-2` or `1/4`.
pub fn number(text: &str) -> Parsed<f64> {
    let plain = text.trim().replace('−', "-");
    let fraction = || {
        plain
            .split_once('/')
            .and_then(|(above, below)| Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?))
    };
    plain.parse().ok().or_else(fraction).ok_or_else(|| format!("expected a number such as 0.5, not {text:?}"))
}

/// A list without the brackets that R or Python puts around it.
fn unwrapped(text: &str) -> &str {
    let text = text.trim();
    let inner = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    [("c(", ')'), ("(", ')'), ("[", ']')].into_iter().find_map(inner).unwrap_or(text)
}

fn list<T>(text: &str, parse: fn(&str) -> Parsed<T>) -> Parsed<List<T>> {
    let parts = unwrapped(text).split(',').map(str::trim);
    if parts.clone().any(str::is_empty) {
        return Err("the list has an empty entry".into());
    }
    parts.flat_map(str::split_whitespace).map(parse).collect::<Parsed<_>>().map(List)
}

pub fn counts(text: &str) -> Parsed<List<u32>> {
    refuse_thousands(text).and_then(|()| list(text, count))
}

fn refuse_thousands(text: &str) -> Parsed<()> {
    if text.split(',').any(|part| part.len() == 3 && part.starts_with('0')) {
        return Err("commas separate the entries, so write thousands as 1000 or 1_000".into());
    }
    Ok(())
}

/// The sides of lattices: `32x32`, or `8x8,16x16`.
pub fn lattices(text: &str) -> Parsed<List<Vec<u32>>> {
    let sides = |text: &str| {
        text.split('x')
            .map(count)
            .collect::<Parsed<_>>()
            .map_err(|_| "expected sides such as 32x32, or 1000 for a cycle".into())
    };
    refuse_thousands(text)?;
    let parts: Vec<_> = text.split(['x', 'X', '×', '*']).map(str::trim).collect();
    list(&parts.join("x"), sides)
}

pub fn numbers(text: &str) -> Parsed<List<f64>> {
    list(text, number)
}

#[derive(Clone, Debug)]
pub enum Coefficients {
    InOrder(Vec<f64>),
    Named(Vec<(String, f64)>),
}

/// `-3,0.3` or `edges=-3,triangle=0.3`.
pub fn coefficients(text: &str) -> Parsed<Coefficients> {
    if !text.contains('=') {
        return numbers(text).map(|list| Coefficients::InOrder(list.0));
    }
    let mut named = Vec::new();
    // The name of a level may hold commas and equals signs, so an entry ends only at a value.
    let mut entry = String::new();
    for part in unwrapped(text).split_inclusive(',') {
        entry += part;
        if let Some((name, Ok(value))) =
            entry.trim_end_matches(',').rsplit_once('=').map(|(name, value)| (name, number(value)))
        {
            named.push((name.trim().trim_matches(['"', '\'', '`']).to_owned(), value));
            entry.clear();
        }
    }
    if entry.trim().is_empty() {
        Ok(Coefficients::Named(named))
    } else {
        Err(format!("expected a name, = and a number, not {entry:?}; name all or none"))
    }
}

/// A start, before it is known whether it is for bits or for graphs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StartFlag {
    State(InitialState),
    Worst,
}

pub fn start(text: &str) -> Parsed<StartFlag> {
    Ok(StartFlag::State(match text.to_lowercase().as_str() {
        "ones" | "complete" => InitialState::Complete,
        "zeros" | "empty" => InitialState::Empty,
        "observed" => InitialState::Observed,
        "worst" => return Ok(StartFlag::Worst),
        _ => InitialState::Ones(
            count(text).map_err(|_| "expected ones, zeros, a number of ones, empty, complete or observed")?,
        ),
    }))
}

pub fn starts(text: &str) -> Parsed<List<StartFlag>> {
    list(text, start)
}

pub fn kernel() -> impl clap::builder::TypedValueParser<Value = Kernel> {
    choice(Kernel::ALL.map(|kernel| (kernel.name(), kernel)))
}

/// One of some named values. Help and completions list the names.
pub fn choice<T: Copy + Send + Sync + 'static, const N: usize>(
    named: [(&'static str, T); N],
) -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    let value = move |typed: String| {
        named.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(&typed)).map(|(_, value)| value)
    };
    PossibleValuesParser::new(named.map(|(name, _)| name))
        .try_map(move |typed| value(typed).ok_or("no such value"))
}

pub fn simd(text: &str) -> Parsed<Simd> {
    let names: Vec<_> = Simd::available().iter().map(Simd::to_string).collect();
    let found = Simd::available().into_iter().find(|simd| simd.to_string().eq_ignore_ascii_case(text));
    found.ok_or_else(|| format!("this processor has {}", names.join(", ")))
}

pub fn named_file(text: &str) -> Parsed<(String, std::path::PathBuf)> {
    let (name, path) = text.split_once('=').ok_or("expected NAME=FILE, such as distance=distances.csv")?;
    Ok((name.trim().into(), path.into()))
}

pub fn shard(text: &str) -> Parsed<Part> {
    let (index, shards) = text.split_once('/').ok_or("expected I/N, such as 0/8")?;
    Ok(Part::Shard { index: count(index)?, count: count(shards)? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_lists_read_as_typed() {
        for text in ["1048576", "1_048_576", "1.048576e6", "2^20"] {
            assert_eq!(count(text), Ok(1 << 20));
        }
        assert!(["-1", "1.5", "1e10", "nan", "", "2^64"].iter().all(|text| count(text).is_err()));
        assert_eq!(whole("18446744073709551615"), Ok(u64::MAX));
        for text in ["-3,0.25", "c(-3, 0.25)", " −3  1/4 ", "[-3e0, .25]"] {
            assert_eq!(numbers(text).unwrap().0, [-3.0, 0.25]);
        }
        assert!(numbers("1,,2").is_err() && counts("1,000").is_err());
    }
}
