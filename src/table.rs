//! Rows of cells from a text file, as R, NumPy, a spreadsheet or a person writes them.

use crate::error::{Error, Result, invalid, require};
use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const MAX_FILE_BYTES: u64 = 256 << 20;

/// Reads UTF-8, or the UTF-16 that a byte-order mark announces.
pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(Error::io(path))?;
    require!(bytes.len() as u64 <= MAX_FILE_BYTES, "{}: input files may have up to 256 MiB", path.display());
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    require!(
        !malformed && !text.contains('\0'),
        "{}: this is not UTF-8 text; save it as UTF-8",
        path.display()
    );
    Ok(text.into_owned())
}

/// A line that holds something.
#[derive(Clone, Debug)]
pub struct Row {
    pub line: usize,
    /// Trimmed, and without the empty ones at the end.
    pub cells: Vec<String>,
}

impl Row {
    /// A cell, or nothing past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The first column that has one of these names, in any letter case.
    pub fn column_named(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.cells.iter().position(|cell| cell.eq_ignore_ascii_case(name)))
    }
}

pub struct Table {
    pub rows: Vec<Row>,
    /// A space stands for any run of blanks.
    pub separator: u8,
}

impl Table {
    /// Splits at the separator that most lines have. Blank lines and comments are passed over.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let is_comment = |line: &str| {
            line.starts_with("sep=") || ["#", "%"].contains(&line.split(' ').next().unwrap_or(""))
        };
        let lines: Vec<_> =
            text.lines().map(|line| if is_comment(line.trim()) { "" } else { line }).collect();
        let sample: Vec<_> = lines.iter().filter(|line| !line.trim().is_empty()).take(200).collect();
        let is_common = |&separator: &u8| {
            let having =
                sample.iter().filter(|line| unquoted(line).any(|letter| letter == char::from(separator)));
            let has_last = sample.last().is_some_and(|line| line.contains(char::from(separator)));
            2 * having.count() + usize::from(has_last) > sample.len()
        };
        let separator = b"\t;,|".iter().copied().find(is_common).unwrap_or(b' ');
        let mut rows =
            if separator == b' ' { split_at_blanks(&lines) } else { split_as_csv(&lines, separator)? };
        for row in &mut rows {
            row.cells
                .truncate(row.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        }
        rows.retain(|row| !row.cells.is_empty());
        require!(!rows.is_empty(), "the file is empty");
        // A spreadsheet keeps the empty columns to the left of a table.
        while rows.iter().all(|row| row.cells[0].is_empty()) {
            rows.iter_mut().for_each(|row| drop(row.cells.remove(0)));
        }
        Ok(Self { rows, separator })
    }

    /// The commonest number of cells in a row; of several, that of the latest row.
    pub fn width(&self) -> usize {
        let widths: Vec<_> = self.rows.iter().take(200).map(|row| row.cells.len()).collect();
        widths
            .iter()
            .copied()
            .max_by_key(|width| widths.iter().filter(|other| *other == width).count())
            .unwrap_or(0)
    }
}

/// The letters of a line that stand outside quotes and braces.
fn unquoted(line: &str) -> impl Iterator<Item = char> {
    line.split('{').take(1).flat_map(|head| head.split('"').step_by(2)).flat_map(str::chars)
}

fn split_as_csv(lines: &[&str], separator: u8) -> Result<Vec<Row>> {
    // The reader skips empty lines without counting them, so give each one a blank.
    let text: String =
        lines.iter().flat_map(|line| [if line.is_empty() { " " } else { line }, "\n"]).collect();
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| Row {
        line: record.position().map_or(0, |position| position.line() as usize),
        cells: record.iter().map(clean).collect(),
    };
    reader.into_records().map(|record| record.map(row).map_err(|error| invalid!("{error}"))).collect()
}

/// Trims a cell, and unquotes one whose quotes a blank hid from the CSV reader.
fn clean(cell: &str) -> String {
    let hidden = cell.strip_prefix(' ').and_then(|cell| cell.trim().strip_prefix('"')?.strip_suffix('"'));
    hidden.unwrap_or(cell).trim().to_owned()
}

/// Quotes keep a cell together, as do the braces of networkx's edge data.
fn split_at_blanks(lines: &[&str]) -> Vec<Row> {
    let split = |mut rest: &str| {
        let mut cells = Vec::new();
        loop {
            rest = rest.trim_start();
            let (cell, tail) = match rest.chars().next() {
                None => return cells,
                Some('"') => rest[1..].split_once('"').unwrap_or((rest, "")),
                Some('{') => (rest, ""),
                Some(_) => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
            };
            cells.push(cell.trim().to_owned());
            rest = tail;
        }
    };
    (1..).zip(lines).map(|(line, text)| Row { line, cells: split(text) }).collect()
}

/// A finite number, written with a decimal point.
pub fn number(cell: &str) -> Option<f64> {
    cell.replace('−', "-").parse().ok().filter(|value: &f64| value.is_finite())
}

/// A finite number, written with a decimal point or a decimal comma.
pub fn local_number(cell: &str) -> Option<f64> {
    number(&cell.replacen(',', ".", 1))
}

/// Whether a cell stands for a missing value.
pub fn is_missing(cell: &str) -> bool {
    ["", "NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"].contains(&cell)
}

/// Whether the first cells of these rows count up from 0 or 1, as R and pandas number rows.
pub fn is_numbered(rows: &[Row]) -> bool {
    (0..2).any(|first| (first..).zip(rows).all(|(index, row)| row.cell(0) == index.to_string()))
}

/// Two texts that differ only in letter case, if there are any.
pub fn alike_but_for_case(texts: &[String]) -> Option<[&String; 2]> {
    let mut seen = HashMap::new();
    texts
        .iter()
        .map(|text| [*seen.entry(text.to_lowercase()).or_insert(text), text])
        .find(|[first, text]| first != text)
}
