//! Matrix Market: a banner, a line of sizes, and then entries with or without their places.

use super::Purpose;
use super::listing::{Direction, Listing};
use super::position;
use crate::error::{Result, invalid, require};
use crate::formats::cells::{Row, Rows};

pub fn parse(text: &str, purpose: Purpose, first_mode: Option<usize>) -> Result<Listing> {
    let banner: Vec<_> = text.split_whitespace().take(5).map(str::to_lowercase).collect();
    let banner: Vec<_> = banner.iter().map(String::as_str).collect();
    let [
        _,
        "matrix",
        storage @ ("coordinate" | "array"),
        field @ ("pattern" | "integer" | "real" | "double"),
        symmetry @ ("general" | "symmetric"),
    ] = banner[..]
    else {
        return Err(invalid!(
            "line 1: expected the banner of a real, integer or pattern matrix that is general or symmetric"
        ));
    };
    let is_symmetric = symmetry == "symmetric";
    let mut rows = Rows::at_blanks(text).filter(|row| !row.as_ref().is_ok_and(Row::is_marked));
    let sizes = rows.next().transpose()?.unwrap_or_default();
    let count = |column| {
        sizes
            .text(column)
            .parse::<usize>()
            .map_err(|_| invalid!("line {}: expected the sizes of the matrix", sizes.line))
    };
    let size = count(0)?;
    let columns = count(1)?;
    require!(columns == size || !is_symmetric, "line {}: a symmetric matrix must be square", sizes.line);
    let direction = if is_symmetric { Direction::Undirected } else { Direction::Arcs };
    let (mut listing, offset) =
        Listing::of_matrix(purpose, [size, columns], direction, first_mode, sizes.line)?;
    // An array goes down each column, and leaves out the upper half of a symmetric matrix.
    let mut places = (0..columns).flat_map(|j| (if is_symmetric { j } else { 0 }..size).map(move |i| (i, j)));
    let is_array = storage == "array";
    let expected = match (is_array, is_symmetric) {
        (true, true) => size * (size + 1) / 2,
        (true, false) => size * columns,
        (false, _) => count(2)?,
    };
    let width = if is_array { 1 } else { 2 + usize::from(field != "pattern") };
    let mut found = 0;
    for row in rows {
        let row = row?;
        let line = row.line;
        found += 1;
        require!(found <= expected, "line {line}: the file declares {expected} entries, and has more");
        require!(row.len() == width, "line {line}: expected {width} numbers, not {}", row.len());
        let (i, j) = match places.next().filter(|_| is_array) {
            Some(place) => place,
            None => (position(row.text(0), size, line)?, position(row.text(1), columns, line)?),
        };
        listing.add_entry(i, offset + j, if width == 2 { "1" } else { row.text(width - 1) }, line)?;
    }
    require!(found == expected, "the file declares {expected} entries, but ends after {found}");
    Ok(listing)
}
