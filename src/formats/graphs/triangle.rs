//! Half of a symmetric matrix, whose rows grow or shrink by one entry.

use super::Wanted;
use super::listing::{Direction, Listing, parse_weight};
use crate::error::{Result, invalid, require};
use crate::formats::cells::{BLANKS, Row, Rows};
use crate::graph::MAX_VERTICES;

fn entries<'a>(row: &'a Row) -> impl Iterator<Item = &'a str> {
    row.texts().skip_while(|text| text.is_empty())
}

/// Gives none for a table of another kind.
pub fn parse(rows: &Rows, wanted: Wanted) -> Result<Option<Listing>> {
    match labelled(rows, wanted)? {
        None => bare(rows, wanted),
        listing => Ok(listing),
    }
}

/// As R prints a `dist`: a row or a column that would be empty may be left out. A table that keeps its empty cells and all
/// its labels is a whole matrix.
fn labelled(rows: &Rows, wanted: Wanted) -> Result<Option<Listing>> {
    let Some(header) = rows.clone().next().transpose()? else { return Ok(None) };
    let mut names: Vec<_> = entries(&header).map(String::from).collect();
    let width = names.len();
    let body = || rows.clone().skip(1).take(MAX_VERTICES + 1).flatten();
    // For each row, its vertex and the number of its entries.
    let mut shape = Vec::new();
    for row in body() {
        let place = names.iter().position(|name| name == row.text(0)).unwrap_or(names.len());
        if place > width || shape.last().is_some_and(|&(before, _)| place != before + 1) {
            return Ok(None);
        }
        names.extend((place == width).then(|| row.text(0).to_owned()));
        shape.push((place, values(&row).count()));
    }
    let fits = |length: &dyn Fn(usize) -> usize| shape.iter().all(|&(place, found)| found == length(place));
    let is_lower = fits(&|place| place) || fits(&|place| place + 1);
    let is_upper = names.len() == width && (fits(&|place| width - place) || fits(&|place| width - place - 1));
    let is_whole = rows.separator != BLANKS && shape.len() == width && names.len() == width;
    if shape.len() < 3 || shape.len() + 1 < names.len() || is_whole || !is_lower && !is_upper {
        return Ok(None);
    }
    let mut listing = Listing::numbered(wanted.purpose, names.len(), Direction::Undirected, header.line)?;
    require!(listing.try_names(&names), "line {}: the names of a matrix must differ", header.line);
    for (row, (i, length)) in body().zip(shape) {
        let first = if is_lower { 0 } else { width - length };
        for (j, entry) in (first..).zip(values(&row)) {
            listing.add_entry(i, j, entry, row.line)?;
        }
    }
    Ok(Some(listing))
}

/// What follows a row's label.
fn values<'a>(row: &'a Row) -> impl Iterator<Item = &'a str> {
    row.texts().skip(1).skip_while(|text| text.is_empty())
}

fn bare(rows: &Rows, wanted: Wanted) -> Result<Option<Listing>> {
    let mut lengths: Vec<usize> = Vec::new();
    for row in rows.clone().take(MAX_VERTICES + 1) {
        let row = row?;
        let length = entries(&row).count();
        let follows = lengths.last().is_none_or(|last| last.abs_diff(length) == 1);
        if !follows || entries(&row).any(|text| parse_weight(text).is_none()) {
            return Ok(None);
        }
        lengths.push(length);
    }
    let count = lengths.len();
    let is_lower = lengths.iter().copied().eq(1..=count);
    if count < 3 || !is_lower && !lengths.iter().copied().eq((1..=count).rev()) {
        return Ok(None);
    }
    let vertices = wanted.vertices.filter(|vertices| [count, count + 1].contains(vertices)).ok_or_else(|| {
        invalid!(
            "this is a triangular matrix; give `vertices = {count}` if it has the diagonal, and `vertices = {}` if it does not",
            count + 1
        )
    })?;
    let mut listing = Listing::numbered(wanted.purpose, vertices, Direction::Undirected, 0)?;
    for (place, row) in rows.clone().flatten().enumerate() {
        // The first of a row's entries is in the first column, or its last is in the last one.
        let (i, first) =
            if is_lower { (place + vertices - count, 0) } else { (place, vertices - lengths[place]) };
        for (j, entry) in (first..).zip(entries(&row)) {
            listing.add_entry(i, j, entry, row.line)?;
        }
    }
    Ok(Some(listing))
}
