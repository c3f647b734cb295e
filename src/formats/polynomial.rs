//! A polynomial: each row has one or more sites, and then a coefficient.

use super::NetworkInputs;
use super::cells::{BLANKS, Cell, MAX_TITLES, Row, Rows};
use super::dimod::declared_coding;
use super::graphs::{Coverage, Direction, Listing, Purpose};
use super::marks::Marks;
use crate::error::{Result, invalid, require};
use crate::graph::Polynomial;
use crate::graph::polynomial::check_term;
use crate::text::{counted, folded, parse_local_number};

/// A header with one of these before its last column has its coefficients there.
const COEFFICIENT_NAMES: [&str; 7] =
    ["coefficient", "coefficients", "coef", "coeff", "weight", "bias", "value"];
/// A first column with one of these headers numbers the rows.
const INDEX_NAMES: [&str; 5] = ["", "index", "id", "row", "unnamed: 0"];
/// Columns of sites have one letter, or one word and a number, or these.
const SITE_NAMES: [&str; 8] = ["from", "to", "source", "target", "first", "second", "third", "fourth"];

/// With what was assumed.
pub fn read_polynomial(inputs: &NetworkInputs) -> Result<(Polynomial, Vec<String>)> {
    let source = inputs.graph.as_ref().ok_or_else(|| invalid!("give the `polynomial`"))?;
    let (listing, coefficients) = source.read(&inputs.reading, |content| {
        let text = content.text().ok_or_else(|| invalid!("give rows of sites and a coefficient"))?;
        if !source.is_file() {
            return parse(text, Layout { above: 1, ..Layout::default() });
        }
        require!(
            declared_coding(text).is_none(),
            "this is a file of dimod's, whose terms have up to two sites; give it as `couplings`"
        );
        let has_header = content.has_header(&inputs.reading);
        let sample = Rows::new(text)?.sample()?;
        let layout = Layout::of(&sample, has_header)?;
        let (listing, terms) = parse(text, layout)?;
        check_meaning(&listing, &terms, &sample[..=layout.above], has_header)?;
        require!(
            layout.names_coefficient || !may_end_with_sites(&listing, &terms),
            "the last column looks like a site; if it is one, add a coefficient to each row, or else put the header \"sites coefficient\" above, with the file's separator"
        );
        Ok((listing, terms))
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
fn parse(text: &str, layout: Layout) -> Result<(Listing, Vec<(usize, f64)>)> {
    let Layout { above, first_column, named_columns, .. } = layout;
    let mut listing = Listing::new(Purpose::Values, Coverage::EndsOnly, Direction::Unstated);
    let rows = Rows::new(text)?;
    let sample = rows.sample()?;
    listing.notes.extend(
        sample[..above.saturating_sub(1)]
            .iter()
            .map(|row| format!("line {} was taken for a title", row.line)),
    );

    // Where shorter terms have gaps, the coefficients share a column. A row that ends before it lacks its own.
    let has_gaps =
        sample[above..].iter().any(|row| row.cells.iter().skip(first_column).any(Cell::is_missing));
    let coefficient_column = sample[above..].iter().map(|row| row.len() - 1).max().filter(|_| has_gaps);
    let is_split_at_blanks = rows.separator == BLANKS;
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
            || row.len() < named_columns
            || coefficient_column.is_some_and(|column| row.len() <= column);
        let coefficient = parse_local_number(&last.text).filter(|_| !ends_early);
        let coefficient = coefficient
            .ok_or_else(|| invalid!("line {line}: a row must end with its coefficient, a finite number"))?;
        require!(
            !sites.is_empty(),
            "line {line}: a row needs one or more sites before its coefficient; a constant changes no chance, so leave it out"
        );
        let are_bare_names = sites.iter().any(|site| site.is_word() && !site.is_quoted);
        require!(
            !(is_split_at_blanks && are_bare_names && row.cells.iter().any(Cell::is_missing)),
            "line {line}: a cell may be a site or an empty place; put the names in quotes"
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
            require!(
                site.is_quoted || !is_punctuation_or_placeholder(&site.text),
                "line {line}: {:?} does not look like a site; give only sites and a signed coefficient, or put the name in quotes",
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

fn is_punctuation_or_placeholder(text: &str) -> bool {
    !text.contains(char::is_alphanumeric) || text.ends_with([':', '=']) || text == "None"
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

/// Where the terms of a file lie.
#[derive(Clone, Copy, Default)]
struct Layout {
    /// The rows of titles and the header.
    above: usize,
    first_column: usize,
    /// If a header names each column: the cells that every row must have.
    named_columns: usize,
    /// Whether a header shows that the last column has the coefficients.
    names_coefficient: bool,
}

impl Layout {
    fn of(sample: &[Row], has_header: Option<bool>) -> Result<Self> {
        let above = rows_above(sample, has_header)?;
        let body = &sample[above.min(sample.len())..];
        let Some(header) = sample[..above].last().filter(|header| !header.cells.iter().all(Cell::is_number))
        else {
            return Ok(Self { above, ..Self::default() });
        };
        let has_index = header.len() > 2 && INDEX_NAMES.contains(&&*folded(header.text(0)));
        // R's write.table gives the names of the rows no header.
        let has_row_names = header.cell(0).is_quoted
            && body.iter().all(|row| row.len() == header.len() + 1 && row.cell(0).is_quoted);
        let names: Vec<_> = header.texts().skip(has_index.into()).collect();
        check_no_coefficient_in(&names[..names.len() - 1])?;
        let named_columns = header.len() + usize::from(has_row_names);
        // Otherwise it is a title, or has one name for all sites.
        let names_each = body.iter().map(Row::len).max() == Some(named_columns);
        if names_each {
            check_columns(&names)?;
        }
        Ok(Self {
            above,
            first_column: (has_index || has_row_names).into(),
            named_columns: if names_each { named_columns } else { 0 },
            names_coefficient: names_each || COEFFICIENT_NAMES.contains(&&*folded(names[names.len() - 1])),
        })
    }
}

fn check_no_coefficient_in(names: &[&str]) -> Result<()> {
    let is_coefficient =
        |name: &&&str| COEFFICIENT_NAMES.contains(&&*folded(name)) || **name == "J" && names.contains(&"j");
    names.iter().find(is_coefficient).map_or(Ok(()), |name| {
        Err(invalid!(
            "the column {name:?} comes before another; put the sites first, and the coefficient last"
        ))
    })
}

/// Refuses a header whose columns do not look like some sites and a coefficient.
fn check_columns(names: &[&str]) -> Result<()> {
    let stem = |name: &str| folded(name.trim_end_matches(|letter: char| !letter.is_alphabetic()));
    let [first, .., before_last, last] = names[..] else { return Ok(()) };
    let is_site = |name: &&str| {
        let own = stem(name);
        own == stem(first) || own.len().max(stem(first).len()) <= 1 || SITE_NAMES.contains(&own.as_str())
    };
    if !names[..names.len() - 1].iter().all(is_site) {
        return Err(invalid!(
            "not all of the columns {:?} look like sites; keep only the sites, under names such as i, j and k, and then the coefficient",
            &names[..names.len() - 1]
        ));
    }
    let is_next_letter =
        matches!((before_last.as_bytes(), last.as_bytes()), (&[letter], &[next]) if next == letter + 1);
    let has_first_stem = stem(last).len() > 1 && stem(last) == stem(first);
    require!(
        !is_next_letter && !has_first_stem,
        "the last column, {last:?}, looks like a site; name it \"coefficient\" if it is that, or else add one"
    );
    Ok(())
}

/// Whether the rows could be terms without coefficients. Their last numbers then vary, are whole, repeat no site of
/// their row, and reach about as high as the other sites.
fn may_end_with_sites(listing: &Listing, terms: &[(usize, f64)]) -> bool {
    let numbers: Option<Vec<_>> = listing.labels.iter().map(|label| parse_local_number(label)).collect();
    let Some(numbers) = numbers else { return false };
    let mut sites = listing.values.iter().map(|&(site, ..)| numbers[site as usize]);
    let could_be_sites = terms.iter().all(|&(order, last)| {
        last >= 0.0 && last.fract() == 0.0 && sites.by_ref().take(order).all(|site| site != last)
    });
    let lasts = || terms.iter().map(|&(_, last)| last);
    let greatest_last = lasts().fold(0.0, f64::max);
    could_be_sites
        && lasts().any(|last| last != greatest_last)
        && numbers.iter().all(|&site| site <= 2.0 * greatest_last)
}

/// Refuses a file that could be read, but more likely means something else. `top` has its rows up to the first term.
fn check_meaning(
    listing: &Listing,
    terms: &[(usize, f64)],
    top: &[Row],
    has_header: Option<bool>,
) -> Result<()> {
    let joined = listing.labels.iter().find(|label| label.contains([' ', ',', '*']));
    if let Some(label) = joined.filter(|_| terms.iter().all(|&(order, _)| order == 1)) {
        return Err(invalid!("{label:?} looks like a whole term; give each of its sites a cell of its own"));
    }
    let is_padded = |label: &&String| {
        label.parse::<u32>().is_ok_and(|number| {
            let plain = number.to_string();
            plain != **label && listing.find(&plain).is_some()
        })
    };
    if let Some(label) = listing.labels.iter().find(is_padded) {
        return Err(invalid!(
            "the site {label} also stands without its leading zeros; write each site in one way"
        ));
    }
    let doubtful = match top {
        _ if has_header.is_some() => None,
        [.., header, _] if header.len() > 1 && header.texts().any(|name| listing.find(name).is_some()) => {
            Some((header, "a term without its coefficient"))
        }
        // Gset's files begin with their numbers of sites and of terms.
        [.., first]
            if first.texts().eq([listing.labels.len(), terms.len() - 1].map(|count| count.to_string())) =>
        {
            Some((first, "a field"))
        }
        _ => None,
    };
    doubtful.map_or(Ok(()), |(row, otherwise)| {
        Err(invalid!(
            "line {}: this may be a header or {otherwise}; say which with `header = yes` or `header = no`",
            row.line
        ))
    })
}
