//! Adjacency matrices, bare or with names along the top and the side.

use super::listing::{Coverage, Listing, check_weight};
use crate::error::{Result, invalid, require};
use crate::table::{self, Row, Table};

/// The part of a table that would be the matrix.
pub struct Block<'a> {
    titles: &'a [Row],
    header: Option<&'a Row>,
    body: &'a [Row],
    has_row_names: bool,
}

impl<'a> Block<'a> {
    pub fn new(table: &'a Table) -> Self {
        let width = table.width();
        let is_data = |row: &Row| {
            !row.cell(0).is_empty()
                && row.cells.len() >= width
                && row.cells[1..].iter().any(|cell| entry(cell).is_some())
        };
        let mut first = table.rows.iter().position(is_data).unwrap_or(0);
        // pandas numbers the columns, so its header looks like one more row.
        let counts_up = |row: &Row| {
            (0..2).any(|base| (base..).zip(&row.cells).all(|(index, cell)| *cell == index.to_string()))
        };
        first +=
            usize::from(width > 2 && table.rows.len() - first == width + 1 && counts_up(&table.rows[first]));
        let (above, body) = table.rows.split_at(first);
        let header = above.last().filter(|row| (body.len()..=body.len() + 1).contains(&row.cells.len()));
        let has_names = body.iter().any(|row| entry(row.cell(0)).is_none());
        let has_row_names =
            has_names || (width == body.len() + 1 && (header.is_some() || table::is_numbered(body)));
        Self { titles: &above[..above.len() - usize::from(header.is_some())], header, body, has_row_names }
    }

    fn entries(&self, row: &'a Row) -> &'a [String] {
        &row.cells[usize::from(self.has_row_names)..]
    }

    /// Whether this is a matrix and no edge list. Only the smallest tables could be either, and
    /// there an edge list would need a self-loop or a weight to have zeros down the diagonal.
    pub fn is_matrix(&self) -> bool {
        let columns = self.body.last().map_or(0, |row| self.entries(row).len());
        let is_numeric =
            || self.body.iter().all(|row| self.entries(row).iter().all(|cell| entry(cell).is_some()));
        let has_empty_diagonal = || {
            let mut rows = self.body.iter().enumerate();
            rows.all(|(i, row)| self.entries(row).get(i).and_then(|cell| entry(cell)) == Some(0.0))
        };
        if columns > 3 {
            columns == self.body.len() || is_numeric()
        } else {
            let is_binary = |row| self.entries(row).iter().all(|cell| matches!(entry(cell), Some(0.0 | 1.0)));
            columns == self.body.len()
                && has_empty_diagonal()
                && (columns == 3 || self.body.iter().all(is_binary))
        }
    }

    pub fn parse(&self) -> Result<Listing> {
        let size = self.body.len();
        super::Graph::check_size(size)?;
        let names = self.names()?;
        let mut listing = Listing::new(if names.is_some() { Coverage::Named } else { Coverage::Positions });
        listing
            .notes
            .extend(self.titles.iter().map(|row| format!("line {} was read as a heading", row.line)));
        for (i, row) in self.body.iter().enumerate() {
            listing.declare(
                &names.as_ref().map_or_else(|| (i + 1).to_string(), |names| names[i].clone()),
                row.line,
            )?;
        }
        for (i, row) in self.body.iter().enumerate() {
            let entries = self.entries(row);
            let line = row.line;
            require!(
                entries.len() == size,
                "line {line}: a matrix of {size} rows needs {size} entries in each, not {}",
                entries.len()
            );
            for (j, cell) in entries.iter().enumerate() {
                match entry(cell) {
                    Some(0.0) => {}
                    Some(1.0) => listing.add_edge(i, j, line)?,
                    Some(_) => check_weight(cell, line)?,
                    None if i == j && table::is_missing(cell) => {}
                    None => {
                        return Err(invalid!("line {line}, entry {}: expected 0 or 1, not {cell:?}", j + 1));
                    }
                }
            }
        }
        listing.check_undirected(true)?;
        Ok(listing)
    }

    /// The vertices' names, unless the labels only number them.
    fn names(&self) -> Result<Option<Vec<String>>> {
        let top = self.header.map(|row| row.cells[row.cells.len() - self.body.len()..].to_vec());
        let side = self.has_row_names.then(|| self.body.iter().map(|row| row.cells[0].clone()).collect());
        let is_real = |names: &Vec<String>| {
            let is_counting = |base: usize| {
                (base..)
                    .zip(names)
                    .all(|(index, name)| name.trim_start_matches(['V', 'X']) == index.to_string())
            };
            !(0..2).any(is_counting)
        };
        let top = top.filter(is_real);
        let side = side.filter(is_real);
        if let (Some(top), Some(side)) = (&top, &side) {
            // R turns the blanks and signs of column names into dots, and may put an X in front.
            let letters = |name: &str| {
                name.trim_start_matches('X')
                    .to_lowercase()
                    .replace(|letter: char| !letter.is_alphanumeric(), "")
            };
            let differs =
                |&i: &usize| !top[i].eq_ignore_ascii_case(&side[i]) && letters(&top[i]) != letters(&side[i]);
            if let Some(i) = (0..top.len()).find(differs) {
                let line = self.body[i].line;
                return Err(invalid!(
                    "line {line}: the row is {:?} but its column is {:?}; give both in one order",
                    side[i],
                    top[i]
                ));
            }
        }
        Ok(side.or(top))
    }
}

fn entry(cell: &str) -> Option<f64> {
    match cell {
        "0" | "FALSE" | "False" | "false" => Some(0.0),
        "1" | "TRUE" | "True" | "true" => Some(1.0),
        _ => table::local_number(cell),
    }
}
