//! A table of numbers, with or without titles, a header, and a label for each row.

use super::cells::{MAX_TITLES, Row, Rows, are_numbered, count_up};
use super::graphs::parse_weight;
use super::levels::strip_list_brackets;
use super::source::Content;
use crate::error::{Result, invalid, require};

/// A row of the largest model, and its label.
const MAX_CELLS: usize = (1 << 24) + 1;

pub struct NumberTable {
    /// Row by row.
    pub values: Vec<f64>,
    pub width: usize,
    /// One for each column, or none.
    pub header: Vec<String>,
    /// One for each row, or none.
    pub labels: Vec<String>,
}

impl NumberTable {
    /// `has_header` says whether a first row that counts up, above other rows, is a header.
    pub fn read(content: Content, has_header: Option<bool>) -> Result<Self> {
        match (content, content.text()) {
            (Content::Data(data), None) => {
                let (values, width, names) = data.rows()?;
                require!(values.iter().all(|value| value.is_finite()), "the array must hold finite numbers");
                Ok(Self { values: values.to_vec(), width, header: Vec::new(), labels: names.to_vec() })
            }
            // NumPy prints each row of a matrix in brackets of its own.
            (_, Some(text)) if text.trim_start().starts_with("[[") => {
                Self::parse(&text.replace("],", "]\n").replace(['[', ']'], ""), has_header)
            }
            (_, text) => Self::parse(strip_list_brackets(text.unwrap_or("")), has_header),
        }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.width
    }

    /// A single column as a row.
    pub fn laid_flat(self) -> Self {
        if self.width > 1 {
            self
        } else {
            Self { width: self.values.len(), values: self.values, header: self.labels, labels: self.header }
        }
    }

    fn parse(text: &str, has_header: Option<bool>) -> Result<Self> {
        let rows = Rows::of_width(text, MAX_CELLS)?;
        let sample = rows.sample()?;
        // The sample of a very wide table is one row.
        let opening =
            if sample.len() > 2 { sample } else { rows.clone().take(MAX_TITLES).collect::<Result<_>>()? };
        let mut headings = opening.iter().take(MAX_TITLES).take_while(|row| is_heading(row)).count();
        // A title that blanks have cut up may end in a number, and is then shorter than the rows.
        while opening.get(headings + 1).is_some_and(|next| {
            opening[headings].cell(0).is_word()
                && opening[headings].len() < next.len()
                && !next.cell(0).is_word()
        }) {
            headings += 1;
        }
        let first = opening.get(headings).ok_or_else(|| invalid!("the file holds no numbers"))?;
        let is_followed = opening.get(headings + 1).is_some();
        let may_number_columns = is_followed && first.len() > 2 && count_up(first.texts());
        require!(
            !may_number_columns || has_header.is_some(),
            "line {}: this may number the columns or be a row of the table; say which with `header = yes` or `header = no`",
            first.line
        );
        headings += usize::from(may_number_columns && has_header == Some(true));

        let (top, body) = (opening[..headings].last(), &opening[headings..]);
        let cells = body[0].len();
        // R leaves the header of its row names empty, or out.
        let has_corner = top.is_some_and(|top| top.len() == cells && top.text(0).is_empty());
        let is_numbered = top.is_some_and(|top| {
            top.len() + 1 == cells && body[0].cell(0).is_quoted
                || top.len() == cells && cells == 2 && body.len() > 2
        });
        let has_labels = cells > 1
            && (has_corner || number(body[0].text(0)).is_none() || is_numbered && are_numbered(body));
        let width = cells - usize::from(has_labels);
        let header = top
            .filter(|top| top.len() == cells || top.len() == width)
            .into_iter()
            .flat_map(|top| top.texts().skip(top.len() - width));
        let mut table = Self {
            values: Vec::new(),
            width,
            header: header.map(String::from).collect(),
            labels: Vec::new(),
        };
        for row in rows.skip_rows(headings) {
            let row = row?;
            let line = row.line;
            require!(
                row.len() == cells,
                "line {line}: this row has {} cells, and the first has {cells}",
                row.len()
            );
            table.labels.extend(has_labels.then(|| row.text(0).into()));
            for text in row.texts().skip(cells - width) {
                table.values.push(
                    number(text).ok_or_else(|| invalid!("line {line}: expected a number, not {text:?}"))?,
                );
            }
            require!(table.values.len() < MAX_CELLS, "line {line}: the table may have up to 2^24 numbers");
        }
        Ok(table)
    }
}

/// A letter such as T or n is more likely a name than a truth value.
fn number(text: &str) -> Option<f64> {
    parse_weight(text).filter(|_| text.len() > 3 || !text.starts_with(char::is_alphabetic))
}

/// A title; or a header, which has words, an empty corner, or quotes around numbers that count up.
fn is_heading(row: &Row) -> bool {
    let is_word = |column: usize| row.cell(column).is_word() && number(row.text(column)).is_none();
    let is_quoted_count =
        row.len() > 2 && row.cells.iter().all(|cell| cell.is_quoted) && count_up(row.texts());
    row.text(0).is_empty() || is_word(0) && (row.len() == 1 || is_word(1)) || is_quoted_count
}
