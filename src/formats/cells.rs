//! Rows of cells, as R, NumPy, a spreadsheet or a person writes them.
//!
//! A general CSV reader would not do: `NA` is a missing value and `"NA"` is Namibia, so a cell has to
//! remember its quotes. Rows are split as they are asked for, and borrow their text.

use crate::error::{Result, invalid, require};
use crate::text::{is_missing, parse_local_number, parse_number};
use std::borrow::Cow;

/// The rows that decide a file's separator and layout.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_CELLS: usize = 1 << 19;
/// The most cells in a row, unless a reader asks for more.
const MAX_CELLS: usize = 4096;
/// The most rows of titles above a table.
pub const MAX_TITLES: usize = 10;
/// As a separator, it stands for any run of blanks and tabs.
pub const BLANKS: u8 = b' ';
const COMMENT_MARKS: [char; 2] = ['#', '%'];

#[derive(Clone, Debug)]
pub struct Cell<'a> {
    /// Without its quotes, or else without the blanks around it.
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
}

impl Cell<'_> {
    pub const EMPTY: Self = Self { text: Cow::Borrowed(""), is_quoted: false };

    pub fn is_missing(&self) -> bool {
        self.text.is_empty() || !self.is_quoted && is_missing(&self.text)
    }

    pub fn is_number(&self) -> bool {
        parse_local_number(&self.text).is_some()
    }

    pub fn is_word(&self) -> bool {
        !self.is_missing() && !self.is_number()
    }
}

/// A line that holds something.
#[derive(Clone, Debug, Default)]
pub struct Row<'a> {
    pub line: usize,
    /// Without the empty ones at the end.
    pub cells: Vec<Cell<'a>>,
    /// Whether an empty row comes between it and the row before.
    pub follows_gap: bool,
}

impl<'a> Row<'a> {
    /// A cell, or an empty one past the end of the row.
    pub fn cell(&self, column: usize) -> &Cell<'a> {
        self.cells.get(column).unwrap_or(const { &Cell::EMPTY })
    }

    pub fn text(&self, column: usize) -> &str {
        &self.cell(column).text
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(|cell| &*cell.text)
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The first column that has one of these names, in any letter case.
    pub fn column_named(&self, names: &[&str]) -> Option<usize> {
        // Letter case alone may tell two columns apart, as in `J,i,j`.
        names.iter().find_map(|name| {
            let exact = self.texts().position(|text| text.trim() == *name);
            exact.or_else(|| self.texts().position(|text| text.trim().eq_ignore_ascii_case(name)))
        })
    }

    /// Whether it begins like `#rust`, which may be a name or a row that was commented out.
    pub fn is_marked(&self) -> bool {
        let first = self.cell(0);
        let is_spreadsheet_error = first.is_missing() || first.text.ends_with(['!', '?']);
        !first.is_quoted && first.text.starts_with(COMMENT_MARKS) && !is_spreadsheet_error
    }
}

/// The rows of a text, without its empty rows and its comments.
#[derive(Clone)]
pub struct Rows<'a> {
    rest: &'a str,
    line: usize,
    pub separator: u8,
    /// The empty columns that a spreadsheet keeps to the left of a table.
    margin: usize,
    max_cells: usize,
    /// Tells the comments of a format that has its own, from the text at the start of a line.
    is_own_comment: fn(&str) -> bool,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        Self::of_width(text, MAX_CELLS)
    }

    pub fn of_width(text: &'a str, max_cells: usize) -> Result<Self> {
        let mut rows = Self { max_cells, ..Self::at_blanks(text) };
        // Excel declares a separator in this way.
        rows.separator = match text.strip_prefix("sep=").and_then(|rest| rest.bytes().next()) {
            Some(separator) if separator.is_ascii() => {
                rows.skip_line();
                separator
            }
            _ => separator_of(text),
        };
        let sample = rows.sample()?;
        let margins = sample.iter().map(|row| row.texts().take_while(|text| text.is_empty()).count());
        rows.margin = margins.min().ok_or_else(|| invalid!("the file is empty but for comments"))?;
        Ok(rows)
    }

    pub fn at_blanks(text: &'a str) -> Self {
        Self {
            rest: text,
            line: 1,
            separator: BLANKS,
            margin: 0,
            max_cells: MAX_CELLS,
            is_own_comment: |_| false,
        }
    }

    pub fn without_comments(self, is_own_comment: fn(&str) -> bool) -> Self {
        Self { is_own_comment, ..self }
    }

    /// The next rows, without moving on.
    pub fn sample(&self) -> Result<Vec<Row<'a>>> {
        let mut cells = 0;
        let has_room = |row: &Result<Row>| {
            let has_room = cells < SAMPLE_CELLS;
            cells += row.as_ref().map_or(0, Row::len);
            has_room
        };
        self.clone().take(SAMPLE_ROWS).take_while(has_room).collect()
    }

    /// Moves past rows of the [sample](Self::sample).
    pub fn skip_rows(mut self, count: usize) -> Self {
        self.by_ref().take(count).for_each(drop);
        self
    }

    fn skip_line(&mut self) {
        let rest = &self.rest[self.rest.find(['\n', '\r']).unwrap_or(self.rest.len())..];
        // Python on Windows can end a line with both of its own ends.
        let end = ["\n", "\r\n", "\r\r\n", "\r"].iter().find_map(|end| rest.strip_prefix(end));
        self.rest = end.unwrap_or("");
        self.line += 1;
    }

    fn skip_blanks(&mut self) {
        let is_blank = |byte: &u8| *byte == b' ' || *byte == b'\t' && self.separator != b'\t';
        self.rest = &self.rest[self.rest.bytes().take_while(is_blank).count()..];
    }

    /// Between blanks, a comment may follow the last cell.
    fn is_at_row_end(&self) -> bool {
        matches!(self.rest.bytes().next(), None | Some(b'\n' | b'\r'))
            || self.separator == BLANKS && self.rest.starts_with("# ")
    }

    /// The length of the text up to the next separator.
    fn cell_length(&self) -> usize {
        // networkx ends a row with its edge's data in braces.
        let is_edge_data = self.separator == BLANKS && self.rest.starts_with('{');
        let separates = |byte| byte == self.separator || byte == b'\t' && self.separator == BLANKS;
        let ends = |byte| byte == b'\n' || byte == b'\r' || separates(byte) && !is_edge_data;
        self.rest.bytes().position(ends).unwrap_or(self.rest.len())
    }

    fn read_cell(&mut self) -> Result<Cell<'a>> {
        if let Some(text) = self.read_quoted()? {
            return Ok(Cell { text: without_guard(text), is_quoted: true });
        }
        let (text, rest) = self.rest.split_at(self.cell_length());
        // It shows a cell that has lost its other quote, or a row that was cut in two.
        require!(
            text.bytes().filter(|&byte| byte == b'"').count() % 2 == 0 || text.starts_with('{'),
            "line {}: {:?} has a stray quote; remove it, or put the cell in quotes and double the one inside",
            self.line,
            text.trim()
        );
        self.rest = rest;
        Ok(Cell { text: without_guard(text.trim().into()), is_quoted: false })
    }

    /// Reads a cell that is all within quotes. A quote inside it is doubled or, by R's `write.table`, escaped.
    fn read_quoted(&mut self) -> Result<Option<Cow<'a, str>>> {
        let Some(inner) = self.rest.strip_prefix('"') else { return Ok(None) };
        let mut from = 0;
        let mut escape = None;
        loop {
            let found = inner[from..].find('"');
            let at = from + found.ok_or_else(|| invalid!("line {}: a quote is never closed", self.line))?;
            let mut after = Self { rest: &inner[at + 1..], ..*self };
            let is_escaped = inner[..at].ends_with('\\');
            if after.rest.starts_with('"') && !(is_escaped && self.separator == BLANKS) {
                escape = Some("\"\"");
                from = at + 2;
            } else if after.rest[..after.cell_length()].trim().is_empty() {
                after.rest = &after.rest[after.cell_length()..];
                after.line += inner[..at].matches('\n').count();
                *self = after;
                let text = &inner[..at];
                return Ok(Some(escape.map_or(text.into(), |escape| text.replace(escape, "\"").into())));
            } else if is_escaped && self.separator == BLANKS {
                escape = Some("\\\"");
                from = at + 1;
            } else {
                require!(!inner[..at].contains(['\n', '\r']), "line {}: a quote is never closed", self.line);
                return Ok(None);
            }
        }
    }

    /// The cells of the next line, or none if it is a comment.
    fn read_line(&mut self) -> Result<Option<Vec<Cell<'a>>>> {
        self.skip_blanks();
        if is_comment(self.rest, self.separator) || (self.is_own_comment)(self.rest) {
            self.skip_line();
            return Ok(None);
        }
        let mut cells = Vec::new();
        while !self.is_at_row_end() {
            require!(
                cells.len() < self.max_cells,
                "line {}: a row may have up to {} cells",
                self.line,
                self.max_cells
            );
            cells.push(self.read_cell()?);
            self.rest = self.rest.strip_prefix(char::from(self.separator)).unwrap_or(self.rest);
            self.skip_blanks();
        }
        cells.truncate(cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1));
        let is_in_table = cells.drain(..self.margin.min(cells.len())).all(|cell| cell.text.is_empty());
        require!(is_in_table, "line {}: a cell stands to the left of the table", self.line);
        self.skip_line();
        Ok(Some(cells))
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Result<Row<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut follows_gap = false;
        while !self.rest.is_empty() {
            let line = self.line;
            match self.read_line() {
                Ok(None) => {}
                Ok(Some(cells)) if cells.is_empty() => follows_gap = true,
                Ok(Some(cells)) => return Some(Ok(Row { line, cells, follows_gap })),
                Err(error) => {
                    self.rest = "";
                    return Some(Err(error));
                }
            }
        }
        None
    }
}

/// A mark begins a comment unless it may be part of a cell, as in `#rust` or the header `#,name`.
fn is_comment(line: &str, separator: u8) -> bool {
    let continues_cell = |next: char| {
        next.is_alphanumeric() || next == '_' || next == char::from(separator) && next.is_ascii_punctuation()
    };
    line.strip_prefix(COMMENT_MARKS).is_some_and(|rest| !rest.starts_with(continues_cell))
}

/// The separator that most lines have outside quotes.
fn separator_of(text: &str) -> u8 {
    let mut is_quoted = false;
    let unquoted = text.chars().filter(|&letter| {
        is_quoted ^= letter == '"';
        !is_quoted || letter == '"'
    });
    let opening: String = unquoted.take(SAMPLE_CELLS).collect();
    let lines: Vec<_> = opening
        .split(['\n', '\r'])
        .map(|line| line.split_once(" {").map_or(line, |(ends, _)| ends))
        .filter(|line| !line.trim().is_empty() && !is_comment(line.trim_start(), BLANKS))
        .take(SAMPLE_ROWS)
        .collect();
    // In `a b 0,5` the comma is a decimal mark, and in `1 2⇥3` the tab is one more blank.
    let is_split_by_blanks = |line: &&str| {
        let mut fields = line.split_whitespace();
        let is_number = |field| parse_local_number(field).is_some();
        let has_blanks = line.trim().contains(' ') && !line.contains(" \t") && !line.contains("\t ");
        let has_plain_ends =
            fields.by_ref().take(2).filter(|end| !end.contains([',', ';', '|'])).count() == 2;
        let has_names = line.contains('\t') && !line.split_whitespace().all(is_number);
        has_blanks && has_plain_ends && !has_names && fields.clone().next().is_some() && fields.all(is_number)
    };
    let is_common = |&separator: &u8| {
        let has_it = |line: &&str| line.contains(char::from(separator));
        // The last line breaks a tie, since it is no title.
        2 * lines.iter().copied().filter(has_it).count() + usize::from(lines.last().is_some_and(has_it))
            > lines.len()
    };
    let common = b"\t;,|".iter().copied().find(is_common);
    common.filter(|_| !lines.iter().all(is_split_by_blanks)).unwrap_or(BLANKS)
}

/// The commonest number of cells in a row; of several, that of the latest row.
pub fn usual_width(rows: &[Row]) -> usize {
    let frequency = |width: &usize| rows.iter().filter(|row| row.len() == *width).count();
    rows.iter().map(Row::len).max_by_key(frequency).unwrap_or(0)
}

/// Whether some labels count up from 0 or 1, as R and pandas number rows.
pub fn count_up<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> bool {
    (0..2).any(|first| {
        (first..).zip(labels.clone()).all(|(index, label)| parse_number(label) == Some(index.into()))
    })
}

pub fn are_numbered(rows: &[Row]) -> bool {
    count_up(rows.iter().map(|row| row.text(0)))
}

/// Whether a spreadsheet would run some text as a formula, once any apostrophes before it are gone.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    (text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']))
        && parse_number(text).is_none()
}

/// Text for a cell, with an apostrophe in front if a spreadsheet would run it. Reading takes that off.
pub fn as_text(text: &str) -> String {
    if is_formula(text) { format!("'{text}") } else { text.to_owned() }
}

fn without_guard(text: Cow<str>) -> Cow<str> {
    if text.starts_with('\'') && is_formula(&text) { text[1..].to_owned().into() } else { text }
}

/// Whether a mark could separate a number's thousands, as in 1.000 or 12,500.
pub fn is_grouped(text: &str, mark: char) -> bool {
    let mut groups = text.trim_start_matches('-').split(mark);
    let leads = groups.next().and_then(parse_number).is_some_and(|first| (1.0..1000.0).contains(&first));
    leads
        && text.contains(mark)
        && groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()))
}
