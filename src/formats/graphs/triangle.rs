//! Half of a symmetric matrix without labels, whose rows grow or shrink by one entry.

use super::Wanted;
use super::listing::{Direction, Listing, parse_weight};
use crate::error::{Result, invalid};
use crate::formats::cells::{Row, Rows};
use crate::graph::MAX_VERTICES;

fn entries<'a>(row: &'a Row) -> impl Iterator<Item = &'a str> {
    row.texts().skip_while(|text| text.is_empty())
}

/// Gives none for a table of another kind.
pub fn parse(rows: &Rows, wanted: Wanted) -> Result<Option<Listing>> {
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
