//! The file of a level-dependent target.

use crate::error::{Result, invalid, require};
use crate::table::{self, Row, Table};
use std::path::Path;

/// Reads θ₀ … θ_{n−1} from one row or one column, with or without a header and row numbers.
pub fn read_levels(path: &Path) -> Result<Vec<f64>> {
    parse(&table::read_text(path)?).map_err(|error| error.in_file(path))
}

fn parse(text: &str) -> Result<Vec<f64>> {
    let is_one_column = |row: &Row| row.cells.len() == 1;
    let Table { rows, separator } = Table::parse(strip_list_brackets(text))?;
    let (headings, body) = rows.split_at(rows.iter().take_while(|row| is_heading(row)).count());
    require!(!body.is_empty(), "the file holds no numbers");
    let header = headings.last().map_or(&[][..], |row| &row.cells);
    let width = body[0].cells.len();
    // R leaves the header of its row names empty, or out.
    let has_row_names = header.first().is_some_and(String::is_empty)
        || (body.len() == 1
            && table::is_numbered(body)
            && header.len() + 1 == width
            && header[0].ends_with('1'));
    let is_indexed = body.iter().all(|row| row.cells.len() <= 2) && width == 2 && table::is_numbered(body);

    let cells: Vec<(usize, String)> = if body.len() == 1 {
        let is_label =
            |cell: &str| is_word(cell) && cell.split(' ').all(|word| table::number(word).is_none());
        let label = has_row_names || (width > 1 && is_label(body[0].cell(0)));
        body[0].cells.iter().skip(label.into()).map(|cell| (body[0].line, cell.clone())).collect()
    } else if is_indexed && (header.len() == 2 || separator != b',') {
        body.iter().map(|row| (row.line, row.cell(1).to_owned())).collect()
    } else if body.iter().all(is_one_column) || is_wrapped(body, separator) {
        body.iter().flat_map(|row| row.cells.iter().map(|cell| (row.line, cell.clone()))).collect()
    } else {
        let line = body.iter().find(|row| !is_one_column(row)).map_or(0, |row| row.line);
        require!(
            !is_indexed,
            "line {line}: the comma may follow a row number or be a decimal mark; use decimal points, or name both columns in a header"
        );
        let has_decimal_comma = |row: &Row| row.cells.len() <= 2 && !row.cells.concat().contains('.');
        require!(
            separator == b',' && header.len() < 2 && body.iter().all(has_decimal_comma),
            "line {line}: expected one row or one column of levels, but this is a table"
        );
        body.iter().map(|row| (row.line, row.cells.join(","))).collect()
    };
    let level = |(line, cell): (usize, String)| {
        let value = table::local_number(&cell).filter(|&value| value > 0.0);
        value.ok_or_else(|| invalid!("line {line}: a level must be a finite number above 0, not {cell:?}"))
    };
    cells.into_iter().map(level).collect()
}

/// Unwraps a list as Python prints it or as R spells it.
fn strip_list_brackets(text: &str) -> &str {
    let inner = |(open, close)| text.trim_end().strip_prefix(open)?.strip_suffix(close);
    [("[", ']'), ("c(", ')')].into_iter().find_map(inner).unwrap_or(text)
}

/// Whether a cell is a name, and not a number gone wrong.
fn is_word(cell: &str) -> bool {
    cell.starts_with(|letter: char| letter.is_alphabetic() || "#*".contains(letter))
        && !cell.get(1..).is_some_and(|rest| rest.starts_with('.') && table::number(rest).is_some())
        && !table::is_missing(cell)
        && cell.parse::<f64>().is_err()
        && !cell.ends_with('!')
}

/// A title, or a header: one of words, or pandas's numbered columns after an empty corner.
fn is_heading(row: &Row) -> bool {
    row.cell(0).is_empty() || (is_word(row.cell(0)) && table::local_number(row.cell(1)).is_none())
}

/// R's `write` puts five values on a line.
fn is_wrapped(rows: &[Row], separator: u8) -> bool {
    let (full, last) = rows.split_at(rows.len() - 1);
    separator == b' ' && full.iter().all(|row| row.cells.len() == 5) && last[0].cells.len() <= 5
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn rows_and_columns_from_common_tools_read_alike() {
        for text in [
            "1\n2\n0.1\n0.01\n",
            "# theta\n1.0e+00\r\n\r\n2\r\n1e-1\r\n0.01",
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
    }

    #[test]
    fn bad_values_are_named_with_their_line() {
        for (text, complaint) in [
            ("1\n\n-2\n", "line 3"),
            ("NA\n1\n", "line 1"),
            ("O.5\n1\n", "line 1"),
            ("1\nabc\n", "line 2"),
            ("a,b\n\n0.5,1\n0.5,2\n", "line 3: expected one row"),
            ("1,5\n2,5\n", "decimal mark"),
            ("theta\n", "no numbers"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.contains(complaint), "{text:?}: {message}");
        }
    }
}
