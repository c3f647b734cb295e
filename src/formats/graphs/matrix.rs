//! Adjacency matrices, bare or with names along the top and the side.

use super::Wanted;
use super::listing::{Direction, Listing, Purpose, parse_weight};
use crate::error::{Result, invalid, require};
use crate::formats::cells::{Cell, MAX_TITLES, Row, Rows, are_numbered, count_up, usual_width};
use crate::graph::MAX_VERTICES;
use crate::text::{first_repeat, normalised};
use std::cmp::Ordering;

/// Where a matrix would lie in a table.
pub struct Layout<'a> {
    titles: Vec<Row<'a>>,
    header: Option<Row<'a>>,
    body: Rows<'a>,
    /// The first rows of the body.
    sample: Vec<Row<'a>>,
    /// The rows of the body, counted up to a few more than a matrix may have.
    size: usize,
    /// The cells before each row's entries.
    labels: usize,
    /// The entries of a row.
    columns: usize,
}

fn is_entry(cell: &Cell) -> bool {
    cell.is_missing() || cell.text == "-" || entry(&cell.text).is_some()
}

/// A letter such as T or n is more likely a name than a truth value.
fn entry(text: &str) -> Option<f64> {
    match text {
        "0" => Some(0.0),
        "1" => Some(1.0),
        _ => parse_weight(text).filter(|_| text.len() > 3 || !text.starts_with(char::is_alphabetic)),
    }
}

/// Whether a row of distinct cells that the first column repeats holds labels. The first row of any
/// symmetric matrix of weights looks the same.
fn labels_both_sides(top: &Row, below: &[Row]) -> Result<bool> {
    let is_label = |text: &str| entry(text).is_none_or(|value| value >= 0.0 && value.fract() == 0.0);
    let mut entries = below.iter().flat_map(|row| row.texts().skip(1));
    if !top.texts().skip(1).all(is_label) {
        return Ok(false);
    }
    require!(
        !is_entry(top.cell(0))
            || entries.all(|text| entry(text).is_none_or(|value| value == 0.0 || value == 1.0)),
        "line {}: this may number the columns or be a row of the matrix; say which with `header = yes` or `header = no`",
        top.line
    );
    Ok(true)
}

impl<'a> Layout<'a> {
    /// `has_header` is the user's word on a first row that could also be entries.
    pub fn of(rows: &Rows<'a>, has_header: Option<bool>) -> Result<Self> {
        let mut sample = rows.sample()?;
        let total = rows.clone().take(MAX_VERTICES + MAX_TITLES + 2).count();
        let width = usual_width(&sample);
        let is_data =
            |row: &Row| !row.text(0).is_empty() && row.len() >= width && row.cells[1..].iter().all(is_entry);
        // A header with an empty corner tells the width, even if the rows end in empty cells.
        let corner =
            sample.iter().take(MAX_TITLES).position(|row| row.text(0).is_empty() && !row.text(1).is_empty());
        let mut first = corner.map(|at| at + 1).or(sample.iter().position(is_data)).unwrap_or(0);
        // Numbers along the top look like one more row, but no two of them are equal.
        if let Some(top) = sample.get(first).filter(|_| corner.is_none() && width > 2) {
            let side = || sample[first + 1..].iter().map(|row| row.text(0));
            let heads_side =
                total - first == width && top.texts().skip(1).zip(side()).all(|(top, side)| top == side);
            let are_distinct = first_repeat(&top.texts().collect::<Vec<_>>()).is_none();
            let is_header = || has_header.map_or_else(|| labels_both_sides(top, &sample[first + 1..]), Ok);
            first += usize::from(are_distinct && (total - first == width + 1 || heads_side && is_header()?));
        }
        let size = total - first;
        let body = sample.split_off(first);
        let width = corner.map_or(width, |at| sample[at].len());
        let header = sample.pop_if(|row| (width - 1..=width).contains(&row.len()));
        let has_labels = corner.is_some()
            || body.iter().any(|row| !is_entry(row.cell(0)))
            || width == size + 1 && (header.is_some() || are_numbered(&body));
        let labels = usize::from(has_labels);
        Ok(Self {
            titles: sample,
            header,
            body: rows.clone().skip_rows(first),
            sample: body,
            size,
            labels,
            columns: width - labels,
        })
    }

    /// Whether this is a matrix and no edge list. Only the smallest tables could be either.
    pub fn is_matrix(&self) -> bool {
        let named = self.names_on_both_sides();
        // A broken entry, or a row of totals, must not hide a matrix that has a row for each of its columns.
        if self.columns > 2 && named.len() == self.columns && first_repeat(&named).is_none() {
            return true;
        }
        let at = |i: usize, j: usize| self.sample[i].cell(self.labels + j);
        let entries = || self.sample.iter().flat_map(|row| row.cells.iter().skip(self.labels));
        let is_binary =
            entries().all(|cell| cell.is_missing() || matches!(entry(&cell.text), Some(0.0 | 1.0)));
        if !entries().all(is_entry) && self.columns <= 4 || self.sample.is_empty() {
            return false;
        }
        let is_square = self.columns == self.size;
        match self.columns {
            0 | 1 => false,
            _ if named.len() == self.sample.len() => true,
            2 => is_square && is_binary,
            3 if is_square => {
                let has_no_loops = (0..3).all(|i| entry(&at(i, i).text).is_none_or(|value| value == 0.0));
                is_binary || has_no_loops || (0..3).all(|i| (0..i).all(|j| at(i, j).text == at(j, i).text))
            }
            // With weights and loops allowed, these would pass for a list on the vertices 0 and 1.
            3 | 4 => is_square || is_binary && self.size > 2,
            _ => {
                is_square && self.sample.iter().all(|row| is_entry(row.cell(self.labels + 1)))
                    || entries().all(is_entry)
            }
        }
    }

    /// The labels of rows that also head a column.
    fn names_on_both_sides(&self) -> Vec<&str> {
        let is_on_top =
            |label: &&str| self.header.as_ref().is_some_and(|top| top.texts().any(|name| name == *label));
        let labelled = self.sample.iter().filter(|row| self.labels > 0 && row.cell(0).is_word());
        labelled.map(|row| row.text(0)).filter(is_on_top).collect()
    }

    /// Whether its rows are the first mode that the user has given, and its entries all 0 or 1.
    pub fn is_of_modes(&self, first_mode: Option<usize>) -> bool {
        let mut entries = self.sample.iter().flat_map(|row| row.cells.iter().skip(self.labels));
        first_mode == Some(self.size) && entries.all(|cell| matches!(entry(&cell.text), Some(0.0 | 1.0)))
    }

    /// The labels along the top.
    fn top(&self) -> Vec<String> {
        self.header
            .iter()
            .flat_map(|row| row.texts().skip(row.len().saturating_sub(self.columns)))
            .map(str::to_owned)
            .collect()
    }

    /// Whether the rows are one mode and the columns another: if the user says so, or if a matrix that is not
    /// square has other names along its top than along its side.
    fn has_two_modes(&self, first_mode: Option<usize>) -> bool {
        let top = self.top();
        let side: Vec<_> =
            self.sample.iter().filter(|_| self.labels > 0).map(|row| row.text(0).to_owned()).collect();
        let are_others = are_names(&top)
            && are_names(&side)
            && side.iter().all(|row| top.iter().all(|column| !are_alike(column, row)));
        first_mode == Some(self.size) || first_mode.is_none() && are_others && self.size != self.columns
    }

    /// How the rows compare with the columns in a half that has no entries, since the other half stands for it.
    fn empty_half(&self) -> Option<Ordering> {
        let is_empty = |half: &Ordering| {
            self.body.clone().flatten().enumerate().all(|(i, row)| {
                (0..self.columns)
                    .filter(|j| i.cmp(j) == *half)
                    .all(|j| entry(row.text(self.labels + j)).is_none())
            })
        };
        [Ordering::Less, Ordering::Greater].into_iter().find(is_empty)
    }

    pub fn parse(self, Wanted { purpose, reading, first_mode, .. }: Wanted) -> Result<Listing> {
        reading.header.confirm(&self.header.is_some());
        let Self { size, columns, .. } = self;
        let top = self.top();
        // The number of the first column's vertex.
        let offset = if self.has_two_modes(first_mode) { size } else { 0 };
        require!(
            size == columns || purpose != Purpose::Values || first_mode.is_some(),
            "a matrix must be square, and this one has {columns} columns and {size} rows; the fields of an Ising model go on its diagonal, or in a table for `fields`"
        );
        require!(
            size == columns || offset > 0 || size > MAX_VERTICES && columns > MAX_VERTICES,
            "a matrix must be square, and this one has {columns} columns and {}{size} rows; give `bipartite = {size}` if they are the two modes of a two-mode network, or `format = edges` for an edge list",
            if size > MAX_VERTICES { "at least " } else { "" }
        );
        require!(
            offset + columns <= MAX_VERTICES,
            "a full matrix may have up to {MAX_VERTICES} vertices, and this one has {}; give an edge list",
            offset + columns
        );
        let empty_half = if offset == 0 { self.empty_half() } else { None };
        let direction =
            if offset > 0 || empty_half.is_some() { Direction::Undirected } else { Direction::Arcs };
        let mut listing = Listing::numbered(purpose, offset + columns, direction, 0)?;
        listing
            .notes
            .extend(self.titles.iter().map(|row| format!("line {} was read as a heading", row.line)));
        let mut side = Vec::new();
        for (i, row) in self.body.enumerate() {
            let row = row?;
            let line = row.line;
            listing.lines[i] = line;
            side.extend((self.labels > 0).then(|| row.text(0).to_owned()));
            require!(
                row.len() <= self.labels + columns,
                "line {line}: each row of this matrix needs {columns} entries, not {}",
                row.len() - self.labels
            );
            for (column, j) in (0..columns).zip(offset..) {
                let cell = row.cell(self.labels + column);
                match entry(&cell.text) {
                    Some(0.0) => {}
                    Some(1.0) => listing.add_edge(i, j, line)?,
                    Some(_) => listing.add_entry(i, j, &cell.text, line)?,
                    None if i == j && is_entry(cell) => listing.missing_loops.push(i),
                    None if empty_half == Some(i.cmp(&j)) && is_entry(cell) => {}
                    None => {
                        let found = if cell.text.is_empty() {
                            "an empty cell".into()
                        } else {
                            format!("{:?}", cell.text)
                        };
                        return Err(invalid!(
                            "line {line}, entry {}: expected {}, not {found}",
                            column + 1,
                            if purpose == Purpose::Values { "a number" } else { "0 or 1" }
                        ));
                    }
                }
            }
        }
        let names = if offset > 0 {
            listing.set_first_mode(offset);
            (are_names(&side) || are_names(&top)).then(|| both_modes(side, top, &listing.labels, offset))
        } else {
            names(top, side, &listing.lines)?
        };
        if let Some(names) = names {
            let repeat = first_repeat(&names.iter().map(|name| normalised(name)).collect::<Vec<_>>());
            require!(
                listing.try_names(&names),
                "each row and column needs a name of its own{}",
                repeat.map_or(String::new(), |at| format!(", and {:?} is listed twice", names[at]))
            );
        }
        Ok(listing)
    }
}

/// Whether some labels do more than number their rows or columns.
fn are_names(labels: &[String]) -> bool {
    !count_up(labels.iter().map(|label| label.trim_start_matches(['V', 'X'])))
}

/// R turns the blanks and signs of column names into dots, and may put an X in front.
fn are_alike(column: &str, row: &str) -> bool {
    let letters = |name: &str| {
        normalised(name)
            .trim_start_matches('X')
            .to_lowercase()
            .replace(|letter: char| !letter.is_alphanumeric(), "")
    };
    column.eq_ignore_ascii_case(row) || letters(column) == letters(row)
}

/// The vertices' names, unless the labels only number them.
fn names(top: Vec<String>, side: Vec<String>, lines: &[usize]) -> Result<Option<Vec<String>>> {
    let [top, side] = [top, side].map(|labels| Some(labels).filter(|labels| are_names(labels)));
    for ((column, row), line) in top.iter().flatten().zip(side.iter().flatten()).zip(lines) {
        require!(
            are_alike(column, row),
            "line {line}: the row is {row:?} but its column is {column:?}; give both in one order, or `bipartite = {}` if they are the two modes of a two-mode network",
            lines.len()
        );
    }
    Ok(side.or(top))
}

/// The names of the rows and then of the columns. A mode without names keeps its numbers.
fn both_modes(side: Vec<String>, top: Vec<String>, numbers: &[String], first_mode: usize) -> Vec<String> {
    let or_numbers = |labels: Vec<String>, numbers: &[String]| {
        if are_names(&labels) && labels.len() == numbers.len() { labels } else { numbers.to_vec() }
    };
    [or_numbers(side, &numbers[..first_mode]), or_numbers(top, &numbers[first_mode..])].concat()
}
