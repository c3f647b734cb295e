//! A file of coefficients with their names.

use super::cells::{Row, Rows};
use super::source;
use crate::error::{Result, invalid, require};
use crate::text::parse_local_number;
use std::path::Path;

/// Far more than a model may have.
const MAX_ROWS: usize = 4096;

/// Reads a name and a value from each row, as R's `write.csv(coef(fit))` saves them. A table of
/// estimates with further columns serves too, and so does a row of names above a row of values.
pub fn read_coefficients(path: &Path, encoding: Option<&str>) -> Result<Vec<(String, f64)>> {
    source::read(path, encoding, parse)
}

/// The same for a fit. It gives NaN for each NA, which stands for a coefficient to be estimated.
pub(crate) fn read_open_coefficients(path: &Path, encoding: Option<&str>) -> Result<Vec<(String, f64)>> {
    source::read(path, encoding, |text| {
        parse_with(text, |cell| value(cell).or((cell == "NA").then_some(f64::NAN)))
    })
}

pub(super) fn parse(text: &str) -> Result<Vec<(String, f64)>> {
    parse_with(text, value)
}

fn parse_with(text: &str, value: fn(&str) -> Option<f64>) -> Result<Vec<(String, f64)>> {
    let rows = Rows::new(text)?.take(MAX_ROWS).collect::<Result<Vec<_>>>()?;
    require!(rows.len() < MAX_ROWS, "there are too many rows for a file of coefficients");
    let is_heading = |row: &&Row| {
        row.text(0).is_empty()
            || row.cells.iter().all(|cell| !cell.is_missing() && value(&cell.text).is_none())
    };
    let (headings, body) = rows.split_at(rows.iter().take_while(is_heading).count());
    let named = |name: &str, text: &str, line: usize| {
        require!(
            !name.is_empty() && value(name).is_none(),
            "line {line}: expected the name of a statistic and its coefficient"
        );
        let value = value(text).ok_or_else(|| {
            invalid!("line {line}: the coefficient of {name:?} must be a number, not {text:?}")
        })?;
        Ok((name.to_owned(), value))
    };
    match (headings.last(), body) {
        (_, []) => Err(invalid!("the file holds no coefficients")),
        (Some(names), [values])
            if values.texts().all(|text| value(text).is_some()) && names.len() == values.len() =>
        {
            let columns = names.texts().zip(values.texts()).filter(|(name, _)| !name.is_empty());
            columns.map(|(name, text)| named(name, text, values.line)).collect()
        }
        (header, _) => {
            // A level whose value is missing or mistyped must not pass for a heading, and so for the baseline.
            let names_level = |row: &&Row| {
                row.text(0).trim_end_matches('.').split(' ').next().is_some_and(|word| word.contains('.'))
            };
            if let Some(row) = headings.iter().find(names_level) {
                named(row.text(0), row.text(1), row.line)?;
            }
            let pair = |row: &Row| {
                // Row numbers may come before the names.
                let name = usize::from(row.len() > 2 && row.cell(0).is_number());
                let estimate = header.and_then(|header| header.column_named(&["estimate"]));
                require!(
                    row.len() <= name + 2 || estimate.is_some_and(|column| column <= name + 1),
                    "line {}: expected a name and one coefficient, or a header with \"estimate\" after the names",
                    row.line
                );
                named(row.text(name), row.text(name + 1), row.line)
            };
            body.iter().map(pair).collect()
        }
    }
}

fn value(text: &str) -> Option<f64> {
    parse_local_number(text).or_else(|| text.trim().parse().ok().filter(|value: &f64| value.is_infinite()))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn coefficients_from_common_tools_read_alike() {
        for text in [
            "\"\",\"x\"\n\"edges\",-1.5\n\"nodematch.g.a b\",-Inf\n",
            "\"x\"\n\"edges\" -1.5\n\"nodematch.g.a b\" -Inf\n",
            "My fit\n\nterm;value\nedges;-1,5\nnodematch.g.a b;-inf\n",
            "edges,nodematch.g.a b\n-1.5,-Inf\n",
            ",term,estimate,std.error\n1,edges,-1.5,0.2\n2,nodematch.g.a b,-Inf,0\n",
            ",0\nedges,-1.5\nnodematch.g.a b,-inf\n",
        ] {
            let expected = [("edges".into(), -1.5), ("nodematch.g.a b".into(), f64::NEG_INFINITY)];
            assert_eq!(parse(text).unwrap(), expected, "{text:?}");
        }
        for (text, complaint) in [
            ("x\n-1.5\n0.2\n", "line 2: expected the name"),
            ("edges,NA\n", "not \"NA\""),
            ("nodefactor.g.a,O.5\nedges,1\n", "not \"O.5\""),
        ] {
            assert!(parse(text).unwrap_err().to_string().contains(complaint), "{text:?}");
        }
    }
}
