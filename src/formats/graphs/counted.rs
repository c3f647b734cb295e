//! Lists of weighted pairs below a row `n m` that counts the vertices and the pairs, as Gset and OR-Library have them.

use super::listing::{Direction, Listing, Origin};
use super::{Wanted, position_from};
use crate::error::{Result, require};
use crate::formats::cells::{Row, Rows};

/// The numbers of a row that has so many whole ones, and nothing else.
fn counts<const N: usize>(row: &Row) -> Option<[usize; N]> {
    let count = |column: usize| if row.cell(column).is_quoted { None } else { row.text(column).parse().ok() };
    (0..row.len()).map(count).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Gives none for a table of another kind. `sample` holds its first rows.
pub fn parse(rows: &Rows, sample: &[Row], wanted: Wanted) -> Result<Option<Listing>> {
    // OR-Library begins with the number of its problems.
    let problems = sample.first().and_then(counts::<1>);
    let skipped = usize::from(problems.is_some());
    let Some([top, first]) = sample.get(skipped..skipped + 2) else { return Ok(None) };
    let (Some([vertices, pairs]), 3) = (counts(top), first.len()) else { return Ok(None) };
    wanted.reading.header.confirm(&true);
    require!(
        problems.is_none_or(|[count]| count == 1),
        "this file holds several problems; save one of them on its own"
    );

    let body = rows.clone().skip_rows(skipped + 1);
    let has_zero = || body.clone().flatten().any(|row| row.text(0) == "0" || row.text(1) == "0");
    let first_index = wanted.reading.first_index.get().unwrap_or_else(|| usize::from(!has_zero()));
    let mut listing =
        Listing::numbered_from(first_index, wanted.purpose, vertices, Direction::Unstated, top.line)?;
    listing.origin = Origin::Counted;
    let mut found = 0;
    for row in body {
        let row = row?;
        require!(row.len() == 3, "line {}: expected two ends and a value", row.line);
        let end = |column| position_from(first_index, row.text(column), vertices, row.line);
        listing.add_entry(end(0)?, end(1)?, row.text(2), row.line)?;
        found += 1;
    }
    require!(found == pairs, "line {}: this declares {pairs} pairs, but {found} rows follow", top.line);
    Ok(Some(listing))
}
