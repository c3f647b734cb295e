//! Edge lists, from R, networkx, igraph, Gephi and spreadsheets.

use super::listing::{Coverage, Listing, check_weight};
use crate::error::{Result, require};
use crate::table::{self, Row, Table};

const END_HEADERS: [[&str; 2]; 14] = [
    ["from", "to"],
    ["source", "target"],
    [".tail", ".head"],
    ["tail", "head"],
    ["V1", "V2"],
    ["X1", "X2"],
    ["node1", "node2"],
    ["vertex1", "vertex2"],
    ["id1", "id2"],
    ["src", "dst"],
    ["ego", "alter"],
    ["sender", "receiver"],
    ["u", "v"],
    ["i", "j"],
];

/// The columns of the two ends, if the row is a header that names them.
pub fn end_columns(row: &Row) -> Option<[usize; 2]> {
    END_HEADERS.iter().find_map(|[from, to]| Some([row.column_named(&[from])?, row.column_named(&[to])?]))
}

/// `has_header` is the user's word on the first row.
pub fn parse(table: &Table, has_header: Option<bool>) -> Result<Listing> {
    let mut listing = Listing::new(Coverage::EndsOnly);
    let width = table.width().max(2);
    let is_foreign = |at: usize| is_foreign(&table.rows[at], &table.rows[at + 1..]);
    let named = (0..table.rows.len().min(10))
        .take_while(|&at| is_foreign(at))
        .find(|&at| end_columns(&table.rows[at]).is_some());
    let is_title = |&at: &usize| {
        let row = &table.rows[at];
        let has_words = row.cells.iter().any(|cell| table::number(cell).is_none());
        at + 1 < table.rows.len() && row.cells.len() != width && has_words && is_foreign(at)
    };
    let first = named.unwrap_or_else(|| (0..table.rows.len().min(10)).take_while(is_title).count());
    let rows = &table.rows[first..];
    let has_header = match has_header {
        Some(answer) => answer,
        None => named.is_some() || looks_like_header(rows)?,
    };
    for row in &table.rows[..first + usize::from(has_header && named.is_none())] {
        listing.notes.push(format!("line {} was read as a heading", row.line));
    }

    let body = &rows[usize::from(has_header)..];
    let mut header = Row { line: 0, cells: if has_header { rows[0].cells.clone() } else { Vec::new() } };
    // R's write.table gives the row names no header cell.
    if has_header
        && body.first().is_some_and(|row| row.cells.len() > header.cells.len())
        && table::is_numbered(body)
    {
        header.cells.insert(0, String::new());
    }
    let has_row_names = has_header && header.cell(0).is_empty();
    let ends = end_columns(&header).unwrap_or(if has_row_names { [1, 2] } else { [0, 1] });
    for row in body {
        let [from, to] = ends.map(|column| row.cell(column));
        require!(
            !table::is_missing(from) && !table::is_missing(to),
            "line {}: an edge needs two ends",
            row.line
        );
        let i = listing.vertex(from, row.line)?;
        let j = listing.vertex(to, row.line)?;
        listing.add_edge(i, j, row.line)?;
        for column in (usize::from(has_row_names)..row.cells.len()).filter(|column| !ends.contains(column)) {
            check_edge_data(header.cell(column), row.cell(column), row.line)?;
        }
    }
    let unused =
        header.cells.iter().enumerate().filter(|(column, name)| !ends.contains(column) && !name.is_empty());
    listing.notes.extend(unused.map(|(_, name)| format!("the edge column {name:?} is not used")));
    listing.check_undirected(false)?;
    Ok(listing)
}

/// Whether no word of this row names an end in the rows below.
fn is_foreign(row: &Row, below: &[Row]) -> bool {
    let mut words = row.cells.iter().filter(|cell| !cell.is_empty() && table::number(cell).is_none());
    words.all(|word| !below.iter().any(|other| other.cells.iter().take(3).any(|cell| cell == word)))
}

/// Judges a first row that has no well-known column names.
fn looks_like_header(rows: &[Row]) -> Result<bool> {
    let [first, second, ..] = rows else { return Ok(false) };
    let is_numeric = |row: &Row| row.cells.iter().take(2).all(|cell| table::number(cell).is_some());
    if first.cell(0).is_empty() || (!is_numeric(first) && rows[1..].iter().all(is_numeric)) {
        return Ok(true);
    }
    // Names such as a, b, c or n1, n2, n3 are of one family.
    let family = |name: &str| match name.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
        stem if stem.chars().count() == 1 => String::new(),
        stem => stem.to_owned(),
    };
    let is_kin = family(first.cell(0)) == family(second.cell(0));
    require!(
        is_numeric(first) || is_kin || !is_foreign(first, &rows[1..]),
        "line {}: {:?} and {:?} appear nowhere else, so this may be a header or an edge; say which with `header = yes` or `header = no`",
        first.line,
        first.cell(0),
        first.cell(1)
    );
    Ok(false)
}

/// Refuses a cell beside an edge if it gives the edge a weight or a direction.
fn check_edge_data(column: &str, cell: &str, line: usize) -> Result<()> {
    require!(
        !cell.eq_ignore_ascii_case("directed"),
        "line {line}: the edge is directed; give an undirected graph"
    );
    if cell.starts_with('{') {
        let weight = cell.split_once("'weight':").and_then(|(_, rest)| rest.split([',', '}']).next());
        return weight.map_or(Ok(()), |weight| check_weight(weight.trim(), line));
    }
    let is_identifier = ["id", "label", "key"].iter().any(|name| column.eq_ignore_ascii_case(name));
    if table::local_number(cell).is_some() && !is_identifier {
        return check_weight(cell, line);
    }
    require!(
        !column.is_empty() || cell.is_empty(),
        "line {line}: expected two ends, but {cell:?} follows them; put names that hold blanks in quotes"
    );
    Ok(())
}
