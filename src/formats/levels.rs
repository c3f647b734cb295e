//! The file of a level-dependent target.

use super::Reading;
use super::cells::{BLANKS, MAX_TITLES, Row, Rows, are_numbered};
use super::source::{self, Content, Source};
use crate::error::{Result, invalid, require};
use crate::text::{is_missing, parse_local_number, parse_number};
use std::path::Path;

/// More than any target may have.
const MAX_LEVELS: usize = (1 << 22) + 2;

/// Reads θ₀ … θ_{n−1} from one row or one column, with or without a header and row numbers.
pub fn read_levels(path: &Path, encoding: Option<&str>) -> Result<Vec<f64>> {
    source::read(path, encoding, parse)
}

/// The same from any source.
pub fn levels_of(source: &Source, reading: &Reading) -> Result<Vec<f64>> {
    source.read(reading, |content| match content {
        Content::Text(text) => parse(text),
        Content::Data(data) => {
            let (levels, width, _) = data.rows()?;
            require!(
                width == 1 || width == levels.len(),
                "expected one row or one column of levels, but this is a table"
            );
            Ok(levels.to_vec())
        }
    })
}

/// How the levels lie in their rows.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// In one row, after this many labels.
    Row(usize),
    /// One a row, or five as R's `write` puts them.
    Column(usize),
    /// One a row, after its number.
    Numbered,
    /// One a row, with a comma that is a decimal mark and no separator.
    DecimalCommas,
}

pub(super) fn parse(text: &str) -> Result<Vec<f64>> {
    let rows = Rows::of_width(strip_list_brackets(text), MAX_LEVELS)?;
    let sample = rows.sample()?;
    let headings = sample.iter().take(MAX_TITLES).take_while(|row| is_heading(row)).count();
    let rows = rows.skip_rows(headings);
    let layout = layout(sample[..headings].last().unwrap_or(&Row::default()), &rows)?;
    let is_double_spaced =
        sample.len() > headings + 2 && sample[headings + 1..].iter().all(|row| row.follows_gap);
    let mut levels = Vec::new();
    for (index, row) in rows.enumerate() {
        let row = row?;
        let line = row.line;
        require!(
            !row.follows_gap || index == 0 || is_double_spaced || layout == Layout::Numbered,
            "line {line}: the empty row before this one may be a missing level; fill it in, or remove it"
        );
        let joined;
        let cells: Vec<_> = match layout {
            Layout::Row(labels) if index == 0 => row.texts().skip(labels).collect(),
            Layout::Column(width) if row.len() <= width => row.texts().collect(),
            Layout::Numbered if row.len() <= 2 => vec![row.text(1)],
            Layout::DecimalCommas if row.len() <= 2 && !row.text(0).is_empty() => {
                joined = row.texts().collect::<Vec<_>>().join(",");
                vec![&joined]
            }
            _ => {
                return Err(invalid!(
                    "line {line}: expected one row or one column of levels, but this is a table"
                ));
            }
        };
        for cell in cells {
            require!(!cell.is_empty(), "line {line}: an empty cell stands among the levels");
            let level = parse_local_number(cell).filter(|&level| level > 0.0);
            levels.push(level.ok_or_else(|| {
                invalid!("line {line}: a level must be a finite number above 0, not {cell:?}")
            })?);
        }
        require!(levels.len() <= MAX_LEVELS, "there may be up to 2^22 levels");
    }
    Ok(levels)
}

fn layout(header: &Row, rows: &Rows) -> Result<Layout> {
    let body = rows.sample()?;
    let first = body.first().ok_or_else(|| invalid!("the file holds no numbers"))?;
    let width = first.len();
    // R leaves the header of its row names empty, or out.
    let has_empty_corner = header.len() > 0 && header.text(0).is_empty();
    let is_numbered = width == 2 && are_numbered(&body);
    Ok(if body.len() == 1 {
        let lacks_corner =
            header.len() + 1 == width && (header.text(0).ends_with('1') || first.cell(0).is_quoted);
        let is_label =
            is_word(first.text(0)) && first.text(0).split(' ').all(|word| parse_number(word).is_none());
        Layout::Row(usize::from(
            width > 1 && (has_empty_corner || lacks_corner && are_numbered(&body) || is_label),
        ))
    } else if is_numbered && (header.len() == 2 || rows.separator != b',') {
        Layout::Numbered
    } else if rows.separator == BLANKS && body[..body.len() - 1].iter().all(|row| row.len() == 5) {
        Layout::Column(5)
    } else if rows.separator == b','
        && header.len() < 2
        && !body.iter().flat_map(Row::texts).any(|text| text.contains('.'))
    {
        require!(
            !is_numbered,
            "line {}: the comma may follow a row number or be a decimal mark; use decimal points, or name both columns in a header",
            first.line
        );
        Layout::DecimalCommas
    } else {
        Layout::Column(1)
    })
}

/// Unwraps a list as Python prints it or as R spells it.
pub(super) fn strip_list_brackets(text: &str) -> &str {
    let inner = |(open, close)| text.trim_end().strip_prefix(open)?.strip_suffix(close);
    [("[", ']'), ("c(", ')')].into_iter().find_map(inner).unwrap_or(text)
}

/// Whether a cell is a name, and not a number gone wrong.
fn is_word(cell: &str) -> bool {
    cell.starts_with(|letter: char| letter.is_alphabetic() || "#*".contains(letter))
        && !cell.get(1..).is_some_and(|rest| rest.starts_with('.') && parse_number(rest).is_some())
        && !is_missing(cell)
        && cell.parse::<f64>().is_err()
        && !cell.ends_with('!')
}

/// A title, or a header: one of words, or pandas's numbered columns after an empty corner.
fn is_heading(row: &Row) -> bool {
    let names_columns = !row.cell(1).is_number() || row.text(1) == "0";
    row.text(0).is_empty() && !row.text(1).is_empty() && names_columns
        || is_word(row.text(0)) && !row.cell(1).is_number()
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn rows_and_columns_from_common_tools_read_alike() {
        for text in [
            "1\n2\n0.1\n0.01\n",
            "# theta\n\n1.0e+00\r\n2\r\n# lower\r\n1e-1\r\n0.01\r\n\r\n",
            "1\n\n2\n\n0.1\n\n0.01\n",
            "1,2,0.1,0.01,\n",
            "theta;1;2;0,1;0,01",
            "My levels\ntheta\n1\n2\n0,1\n0,01\n",
            "1,0\n2,0\n0,1\n0,01\n",
            "\"\",\"x\"\n\"1\",1\n\"2\",2\n\"3\",0.1\n\"4\",0.01\n",
            "\"x\"\n\"1\" 1\n\"2\" 2\n\"3\" 0.1\n\"4\" 0.01\n",
            "\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n\"1\",1,2,0.1,0.01\n",
            "\"V1\" \"V2\" \"V3\" \"V4\"\n\"1\" 1 2 0.1 0.01\n",
            ",0\n0,1\n1,2\n2,0.1\n3,0.01\n",
            "[1.   2.   0.1  0.01]\n",
        ] {
            assert_eq!(parse(text).unwrap(), [1.0, 2.0, 0.1, 0.01], "{text:?}");
        }
        assert_eq!(parse("1").unwrap(), [1.0]);
    }

    #[test]
    fn bad_values_are_named_with_their_line() {
        for (text, complaint) in [
            ("1\n-2\n", "line 2"),
            ("NA\n1\n", "line 1"),
            ("O.5\n1\n", "line 1"),
            ("1\nabc\n", "line 2"),
            ("1,,2\n", "empty cell"),
            ("k,theta\n0,1\n1,\n2,3\n", "line 3: an empty cell"),
            ("1\n2\n\n3\n", "line 4: the empty row"),
            ("theta\n1\n\"\"\n3\n", "line 4: the empty row"),
            ("a,b\n\n0.5,1\n0.5,2\n", "line 3: expected one row"),
            ("1,5\n2,5\n", "decimal mark"),
            ("theta\n", "no numbers"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.contains(complaint), "{text:?}: {message}");
        }
    }
}
