//! A polynomial: each row has one or more sites, and then a coefficient.

use super::NetworkInputs;
use super::cells::{Cell, MAX_TITLES, Row, Rows};
use super::graphs::{Coverage, Direction, Listing, Purpose};
use super::marks::Marks;
use crate::error::{Result, invalid, require};
use crate::graph::Polynomial;
use crate::graph::polynomial::check_term;
use crate::text::{counted, folded, parse_local_number};

/// A header with one of these before its last column has its coefficients there.
const COEFFICIENT_NAMES: [&str; 7] =
    ["coefficient", "coefficients", "coef", "coeff", "weight", "bias", "value"];

/// With what was assumed.
pub fn read_polynomial(inputs: &NetworkInputs) -> Result<(Polynomial, Vec<String>)> {
    let source = inputs.graph.as_ref().ok_or_else(|| invalid!("give the `polynomial`"))?;
    let (listing, coefficients) = source.read(&inputs.reading, |content| {
        let text = content.text().ok_or_else(|| invalid!("give rows of sites and a coefficient"))?;
        parse(text, content.has_header(&inputs.reading).or((!source.is_file()).then_some(true)))
    })?;
    let (listing, mut notes) = inputs.with_vertices(Some(listing), Purpose::Sites)?;
    let mut factors = listing.values.iter().map(|&(site, ..)| site as usize);
    let terms: Vec<(Vec<_>, _)> = coefficients
        .into_iter()
        .map(|(order, coefficient)| (factors.by_ref().take(order).collect(), coefficient))
        .collect();
    let given = terms.iter().filter(|(_, coefficient)| *coefficient != 0.0).count();
    let polynomial = Polynomial::named(listing.labels, terms).map_err(|error| source.blame(error))?;
    if polynomial.terms().len() < given {
        notes.push(format!(
            "rows with the same sites were added up, so {} make {}",
            counted(given, "row"),
            counted(polynomial.terms().len(), "term")
        ));
    }
    Ok((polynomial, notes))
}

/// The listing has the sites of all terms in turn, each as a loop. With it comes each term's order and coefficient.
fn parse(text: &str, has_header: Option<bool>) -> Result<(Listing, Vec<(usize, f64)>)> {
    let mut listing = Listing::new(Purpose::Values, Coverage::EndsOnly, Direction::Unstated);
    let rows = Rows::new(text)?;
    let sample = rows.sample()?;
    let above = rows_above(&sample, has_header)?;
    let header = above.checked_sub(1).map(|last| &sample[last]);
    let first_column = header.map_or(Ok(0), first_column_under)?;
    listing.notes.extend(
        sample[..above.saturating_sub(1)]
            .iter()
            .map(|row| format!("line {} was taken for a title", row.line)),
    );

    // Where shorter terms have gaps, the coefficients share a column. A row that ends before it lacks its own.
    let has_gaps =
        sample[above..].iter().any(|row| row.cells.iter().skip(first_column).any(Cell::is_missing));
    let coefficient_column = sample[above..].iter().map(|row| row.len() - 1).max().filter(|_| has_gaps);
    let has_semicolons = rows.separator == b';';
    let (mut marks, mut terms, mut size, mut are_numbers) = (Marks::default(), Vec::new(), 0, None);
    for row in rows.skip_rows(above) {
        let row = row?;
        let line = row.line;
        require!(
            !row.is_marked(),
            "line {line}: this may be a term or a comment; put a blank after the mark, or the name in quotes"
        );
        // A spreadsheet pads the shorter terms.
        let cells: Vec<_> = row.cells.iter().skip(first_column).filter(|cell| !cell.is_missing()).collect();
        let Some((last, sites)) = cells.split_last() else { continue };
        let ends_early = row.cells.last().is_some_and(Cell::is_missing)
            || coefficient_column.is_some_and(|column| row.len() <= column);
        let coefficient = parse_local_number(&last.text).filter(|_| !ends_early);
        let coefficient = coefficient
            .ok_or_else(|| invalid!("line {line}: a row must end with its coefficient, a finite number"))?;
        require!(
            !sites.is_empty(),
            "line {line}: a row needs one or more sites before its coefficient; a constant changes no chance, so leave it out"
        );
        check_term(sites.len(), &mut size).map_err(|error| invalid!("line {line}: {error}"))?;
        marks.note(&last.text, line);
        for site in sites {
            let number = parse_local_number(&site.text).filter(|_| !site.is_quoted);
            require!(
                number.is_none_or(|number| number >= 0.0 && number.fract() == 0.0),
                "line {line}: {} is no number of a site; give the sites first, and the coefficient last",
                site.text
            );
            let is_number = site.is_number();
            require!(
                *are_numbers.get_or_insert(is_number) == is_number || site.is_quoted,
                "line {line}: some sites are numbers and some are names; remove any title or total, or put the sites in quotes"
            );
            let place = listing.vertex(&site.text, line)? as u32;
            listing.values.push((place, place, 1.0));
        }
        terms.push((sites.len(), coefficient));
    }
    require!(!terms.is_empty(), "this holds a header, but no terms");
    marks.check(has_semicolons).map(|()| (listing, terms))
}

/// The titles and the header, which end with no number.
fn rows_above(sample: &[Row], has_header: Option<bool>) -> Result<usize> {
    let words = sample
        .iter()
        .take(MAX_TITLES + 1)
        .take_while(|row| !row.cells.last().is_some_and(Cell::is_number))
        .count();
    Ok(match has_header {
        Some(true) => words.max(1),
        Some(false) => 0,
        None => {
            // It could be a term whose coefficient is mistyped.
            let has_numbers =
                |row: &&Row| row.len() > 1 && row.cells[..row.len() - 1].iter().all(Cell::is_number);
            if let Some(place) = sample[..words].iter().position(|row| has_numbers(&row)) {
                let advice = if place == 0 { "; give `header = yes` if this is a header" } else { "" };
                return Err(invalid!(
                    "line {}: a row must end with its coefficient, a finite number{advice}",
                    sample[place].line
                ));
            }
            words
        }
    })
}

/// R and pandas write the numbers of the rows under an empty name.
fn first_column_under(header: &Row) -> Result<usize> {
    let before_last = || header.texts().take(header.len() - 1);
    let is_coefficient = |name: &&str| {
        COEFFICIENT_NAMES.contains(&&*folded(name))
            || *name == "J" && header.texts().any(|other| other == "j")
    };
    if let Some(name) = before_last().find(is_coefficient) {
        return Err(invalid!(
            "the column {name:?} comes before another; put the sites first, and the coefficient last"
        ));
    }
    Ok(usize::from(header.text(0).is_empty()))
}
