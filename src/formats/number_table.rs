//! A table of numbers, with or without titles, a header, and a label for each row.

use super::cells::{Cell, MAX_TITLES, Row, Rows, are_numbered, count_up};
use super::graphs::parse_weight;
use super::levels::strip_list_brackets;
use super::marks::Marks;
use super::matching::are_shuffled_numbers;
use super::source::Content;
use crate::error::{Result, invalid, require};
use crate::text::first_repeat;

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
    /// `has_header` says whether a first row that could number the columns, above other rows, is a header.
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

    /// Takes the first of two columns of numbers for the labels of the second.
    pub fn labelled_by_first_of_two(self) -> Self {
        if self.width != 2 || self.rows() < 2 || !self.labels.is_empty() {
            return self;
        }
        let (labels, values) = self
            .values
            .as_chunks()
            .0
            .iter()
            .map(|&[label, value]: &[f64; 2]| (label.to_string(), value))
            .unzip();
        Self { values, width: 1, header: Vec::new(), labels }
    }

    /// A single column, which should hold so many values, as a row. pandas heads a column without a name with 0.
    pub fn laid_flat(mut self, wanted: usize, has_header: Option<bool>) -> Result<Self> {
        if self.width > 1 {
            return Ok(self);
        }
        if self.values.len() == wanted + 1
            && self.values[0] == 0.0
            && self.header.is_empty()
            && self.labels.is_empty()
        {
            require!(
                has_header == Some(true),
                "the column has one value more than the {wanted} sites; give `header = yes` if its first 0 is a header"
            );
            self.values.remove(0);
        }
        Ok(Self { width: self.values.len(), values: self.values, header: self.labels, labels: self.header })
    }

    fn parse(text: &str, has_header: Option<bool>) -> Result<Self> {
        let rows = Rows::of_width(text, MAX_CELLS)?;
        let sample = rows.sample()?;
        // The sample of a very wide table is one row.
        let opening =
            if sample.len() > 2 { sample } else { rows.clone().take(MAX_TITLES).collect::<Result<_>>()? };
        let mut headings = opening.iter().take(MAX_TITLES).take_while(|row| is_heading(row)).count();
        // A title that blanks have cut up may end in a number, and is then not as long as the rows.
        while let Some([title, next]) = opening.get(headings..headings + 2)
            && is_name(title.cell(0))
            && title.len() != next.len()
            && (is_name(title.cell(1)) || !is_name(next.cell(0)))
        {
            headings += 1;
        }
        let first = opening.get(headings).ok_or_else(|| invalid!("the file holds no numbers"))?;
        let is_followed = opening.get(headings + 1).is_some();
        let cells: Vec<_> = first.texts().map(String::from).collect();
        let may_number_columns =
            is_followed && cells.len() > 2 && (count_up(first.texts()) || are_shuffled_numbers(&cells));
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
            && (has_corner
                || body.iter().all(|row| is_name(row.cell(0)))
                || is_numbered && are_numbered(body));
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
        let mut marks = Marks::default();
        let has_semicolons = rows.separator == b';';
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
                marks.note(text, line);
                table.values.push(
                    number(text).ok_or_else(|| invalid!("line {line}: expected a number, not {text:?}"))?,
                );
            }
            require!(table.values.len() < MAX_CELLS, "line {line}: the table may have up to 2^24 numbers");
        }
        marks.check(has_semicolons).map(|()| table)
    }
}

/// A letter such as T or n is more likely a name than a truth value.
fn number(text: &str) -> Option<f64> {
    parse_weight(text).filter(|_| text.len() > 3 || !text.starts_with(char::is_alphabetic))
}

/// Whether a cell is a name, and not a number gone wrong.
fn is_name(cell: &Cell) -> bool {
    let text = &*cell.text;
    let is_broken_number = text.starts_with(char::is_numeric) && !text.contains(char::is_alphabetic)
        || text.starts_with('#')
        || text.parse::<f64>().is_ok();
    cell.is_word() && number(text).is_none() && !is_broken_number
}

/// A title or a header: names alone, an empty corner before distinct cells, or quotes around numbers that count up.
fn is_heading(row: &Row) -> bool {
    let has_corner = row.text(0).is_empty() && first_repeat(&row.texts().collect::<Vec<_>>()).is_none();
    let is_quoted_count =
        row.len() > 2 && row.cells.iter().all(|cell| cell.is_quoted) && count_up(row.texts());
    let are_names = row.cells.iter().take(3).all(is_name);
    has_corner || are_names || is_quoted_count
}
