//! Edge lists, from R, networkx, igraph, Gephi, public collections and spreadsheets.

use super::edge_columns::{EdgeColumns, clear_ends, doubtful_ends};
use super::listing::{Coverage, Direction, Listing, Purpose};
use crate::error::{Error, Result, invalid, require};
use crate::formats::cells::{Cell, MAX_TITLES, Row, Rows, are_numbered, usual_width};
use crate::text::{counted, parse_number};

/// They go before the numbers of vertices, where each mode has its own.
const MODE_NAMES: [&str; 2] = ["left", "right"];

/// Whether a table says that it is an edge list, in a comment or by a header that names the two ends.
pub fn is_declared(text: &str, sample: &[Row]) -> bool {
    let names_ends = sample.iter().take(MAX_TITLES).any(|row| clear_ends(row).is_some());
    declared_direction(text) != Direction::Unstated || names_ends
}

/// `has_header` is the user's word on the first row, and `weight` names the column of the weights.
pub fn parse(
    text: &str,
    purpose: Purpose,
    has_header: Option<bool>,
    weight: Option<&str>,
) -> Result<Listing> {
    let mut listing = Listing::new(purpose, Coverage::EndsOnly, declared_direction(text)).weighted_by(weight);
    let mut rows = Body::new(Rows::new(text)?)?;
    let sample = rows.sample()?;
    let (titles, table) = sample.split_at(count_titles(&sample));
    let (first, later) = table.split_first().ok_or_else(|| invalid!("the file is empty but for comments"))?;
    let is_header = has_header.map_or_else(|| is_header(first, later), Ok)?;
    let mut columns = if is_header {
        let mut header = first.clone();
        // R's write.table gives the row names no header cell.
        if later.first().is_some_and(|row| {
            row.len() == header.len() + 1 && (row.cell(0).is_quoted || are_numbered(later))
        }) {
            header.cells.insert(0, Cell::EMPTY);
        }
        EdgeColumns::named(&header)?
    } else {
        EdgeColumns::unnamed(usual_width(table))
    };
    columns.choose_weight(purpose, weight);

    // KONECT numbers each of two modes from 1.
    let has_modes = text.split_whitespace().take(2).eq(["%", "bip"]);
    let mut row_count = 0;
    for row in rows.by_ref().skip(titles.len() + usize::from(is_header)) {
        let row = row?;
        require!(!is_header || !row.texts().eq(first.texts()), "line {}: this repeats the header", row.line);
        let mut vertex = |side: usize| {
            let label = end(row.cell(columns.ends[side]), row.line)?;
            if has_modes {
                listing.vertex(&format!("{} {label}", MODE_NAMES[side]), row.line)
            } else {
                listing.vertex(label, row.line)
            }
        };
        let from = vertex(0)?;
        let to = vertex(1)?;
        if columns.is_tied(&row, &mut listing)? {
            listing.add_edge(from, to, row.line)?;
        }
        row_count += 1;
    }

    // Our own list of a directed graph without arcs has only its header to say so.
    if row_count == 0 && first.texts().eq(["from", "to", "directed"]) {
        listing.set_directed(first.line);
    }
    if has_modes {
        listing.set_modes(listing.labels.iter().map(|label| label.starts_with(MODE_NAMES[1])).collect());
    }

    let names_vertex =
        |row: &Row| row.cells.iter().any(|cell| cell.is_word() && listing.find(&cell.text).is_some());
    if let Some(title) = titles.iter().find(|title| names_vertex(title)) {
        return Err(invalid!(
            "line {}: this names a vertex, but is no edge; if it is a title, begin it with \"# \"",
            title.line
        ));
    }
    let is_in_doubt = if is_header { names_vertex(first) } else { may_be_header(table, row_count, &listing) };
    if is_in_doubt && has_header.is_none() && !has_modes {
        return Err(header_or_edge(first));
    }
    let is_plain_header = !is_header || clear_ends(first).or_else(|| doubtful_ends(first)).is_some();
    let headings = titles.iter().chain((!is_plain_header).then_some(first));
    listing.notes.extend(headings.map(|row| format!("line {} was read as a heading", row.line)));
    listing.notes.extend(columns.unused().map(|name| format!("the edge column {name:?} is not used")));
    listing.notes.extend(
        (rows.commented_out > 0)
            .then(|| format!("{} passed over", counted(rows.commented_out, "commented row"))),
    );
    Ok(listing)
}

/// What the comments of KONECT and of SNAP say.
fn declared_direction(text: &str) -> Direction {
    let words: Vec<_> = text.split_whitespace().take(3).collect();
    match words[..] {
        ["%", "asym", ..] | ["#", "Directed", "graph" | "graph:"] => Direction::DeclaredArcs,
        ["%", "sym" | "bip", ..] => Direction::Undirected,
        _ => Direction::Unstated,
    }
}

/// The rows, less those that were commented out.
#[derive(Clone)]
struct Body<'a> {
    rows: Rows<'a>,
    /// What a row such as `#a b` is, if the other rows tell.
    marks_comments: Option<bool>,
    commented_out: usize,
}

impl<'a> Body<'a> {
    fn new(rows: Rows<'a>) -> Result<Self> {
        let sample = rows.sample()?;
        let are_numbers = sample.iter().rfind(|row| !row.is_marked()).is_some_and(has_numeric_ends);
        let ends_in_mark = |row: &Row| row.text(1).starts_with(['#', '%']);
        let marks_comments =
            if are_numbers { Some(true) } else { sample.iter().any(ends_in_mark).then_some(false) };
        Ok(Self { rows, marks_comments, commented_out: 0 })
    }

    fn sample(&self) -> Result<Vec<Row<'a>>> {
        self.clone().take(self.rows.sample()?.len()).collect()
    }
}

impl<'a> Iterator for Body<'a> {
    type Item = Result<Row<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let mut row = match self.rows.next()? {
                Ok(row) if row.is_marked() && row.text(0).len() > 1 => row,
                other => return Some(other),
            };
            let marked = std::mem::take(&mut row.cells[0].text);
            row.cells[0].text = marked[1..].to_owned().into();
            match self.marks_comments {
                Some(true) if row.line > 1 || clear_ends(&row).is_none() => self.commented_out += 1,
                _ if clear_ends(&row).is_some() => return Some(Ok(row)),
                Some(_) => {
                    row.cells[0].text = marked;
                    return Some(Ok(row));
                }
                None => {
                    return Some(Err(invalid!(
                        "line {}: {marked:?} may be a vertex or a comment; put it in quotes, or put a blank after its first sign",
                        row.line
                    )));
                }
            }
        }
    }
}

fn has_numeric_ends(row: &Row) -> bool {
    row.cell(0).is_number() && row.cell(1).is_number()
}

/// Titles stand above a header that names the ends, or have words and another width than the table.
fn count_titles(sample: &[Row]) -> usize {
    let width = usual_width(sample).max(2);
    let candidates = || sample[..sample.len().saturating_sub(1).min(MAX_TITLES)].iter();
    let has_words =
        |row: &Row| row.cells.iter().any(|cell| cell.is_word() && cell.text.contains(char::is_alphabetic));
    let may_name_ends = |row: &Row| {
        row.len() + 1 == width && (doubtful_ends(row).is_some() || row.len() > 1 && row.cell(0).is_quoted)
    };
    let is_title = |row: &&Row| row.len() != width && has_words(row) && !may_name_ends(row);
    let header = sample
        .iter()
        .take(MAX_TITLES)
        .take_while(|row| has_words(row))
        .position(|row| clear_ends(row).is_some());
    header.unwrap_or_else(|| candidates().take_while(is_title).count())
}

/// Judges the first row by its own cells and by those below.
fn is_header(first: &Row, later: &[Row]) -> Result<bool> {
    let Some(second) = later.first() else { return Ok(clear_ends(first).is_some()) };
    if clear_ends(first).is_some()
        || first.text(0).is_empty() && first.len() > 2
        || first.len() + 1 == second.len() && first.cell(0).is_quoted
    {
        return Ok(true);
    }
    let is_word_above_numbers =
        |column: usize| first.cell(column).is_word() && later.iter().all(|row| row.cell(column).is_number());
    if let Some([from, _]) = doubtful_ends(first) {
        let is_kin =
            are_kin(first.text(from), second.text(from)) && !(0..first.len()).any(is_word_above_numbers);
        // R gives these names to the columns of any table.
        if is_kin && ["V1", "X1"].contains(&first.text(from)) {
            return Err(header_or_edge(first));
        }
        return Ok(!is_kin);
    }
    Ok(first.cells.iter().all(Cell::is_word) && (0..first.len()).any(is_word_above_numbers))
}

/// Whether a first row that was read as an edge could be something else: its ends appear nowhere else
/// and are unlike the others, or they are the counts of the vertices and of the rows.
fn may_be_header(table: &[Row], row_count: usize, listing: &Listing) -> bool {
    let [first, second, ..] = table else { return false };
    if has_numeric_ends(first) && has_numeric_ends(second) {
        let [vertices, edges] = [0, 1].map(|column| parse_number(first.text(column)).unwrap_or(0.0));
        let highest = listing.labels[2.min(listing.labels.len())..]
            .iter()
            .filter_map(|label| parse_number(label))
            .fold(0.0, f64::max);
        return edges == (row_count - 1) as f64 && vertices >= highest && vertices > 2.0;
    }
    let is_unlike = doubtful_ends(first).is_some() || !are_kin(first.text(0), second.text(0));
    is_unlike && listing.is_lone_pair([0, 1])
}

/// Whether two names are of one family, as a and b are, or n1 and n2, or 1 and 2.
fn are_kin(first: &str, second: &str) -> bool {
    let [first_stem, second_stem] =
        [first, second].map(|name| name.trim_end_matches(|letter: char| letter.is_ascii_digit()));
    let is_letter = |name: &str| name.chars().count() == 1 && name.starts_with(char::is_alphabetic);
    let is_upper = |name: &str| name.starts_with(char::is_uppercase);
    let are_numbers = parse_number(first).is_some() && parse_number(second).is_some();
    first_stem == second_stem
        || is_letter(first) && is_letter(second) && is_upper(first) == is_upper(second)
        || are_numbers
}

fn header_or_edge(row: &Row) -> Error {
    invalid!(
        "line {}: {:?} and {:?} may be a header or an edge; say which with `header = yes` or `header = no`",
        row.line,
        row.text(0),
        row.text(1)
    )
}

fn end<'a>(cell: &'a Cell, line: usize) -> Result<&'a str> {
    let text = &*cell.text;
    require!(!cell.is_missing(), "line {line}: an edge needs two ends");
    let is_unclosed = |(open, close)| text.starts_with(open) && !text.contains(close);
    require!(
        cell.is_quoted || ![('(', ')'), ('[', ']')].into_iter().any(is_unclosed),
        "line {line}: {text:?} looks like half of a Python tuple or list; remove the ( ) or [ ] around the edges"
    );
    Ok(text)
}
