//! Which vertex each label of a graph file means.

use super::cells::count_up;
use super::graphs::{Coverage, Listing, Purpose, at};
use super::reading::Setting;
use super::vertex_table::{VertexTable, is_id};
use crate::error::{Result, invalid, require};
use crate::graph::{Attribute, AttributeKind, MAX_SITES, MAX_VERTICES};
use crate::text::{alike_pair, first_repeat, folded, parse_number};
use std::collections::HashMap;

/// For each label of a listing, the index of its vertex.
pub type Places = Vec<usize>;

/// Matches labels with the rows of a table: by an id or a name if they can be, and by the order of
/// the rows only if nothing in the table speaks against that.
pub fn places_in_table(
    listing: &Listing,
    table: &VertexTable,
    first_index: &Setting<usize>,
    notes: &mut Vec<String>,
) -> Result<Places> {
    let first_index = first_index.get();
    let size = table.names.len();
    let numbers = whole_numbers(&listing.labels);
    let is_in_order = listing.coverage == Coverage::Positions;
    require!(
        !is_in_order || listing.labels.len() == size,
        "the graph has {} vertices but the table has {size}",
        listing.labels.len()
    );
    require!(
        first_index.is_none() || numbers.is_some() || is_in_order,
        "`first_index` is for edge lists of numbers"
    );
    let has_numeric_names = whole_numbers(&table.names).is_some();
    let id_columns =
        || table.ids.iter().map(|ids| &ids.values).chain(has_numeric_names.then_some(&table.names));
    if first_index.is_none()
        && let Some(places) = by_key(listing, table, numbers.is_some(), notes)?
    {
        return Ok(places);
    }
    if let (Some(numbers), None, false) = (&numbers, first_index, is_in_order)
        && !numbers.is_empty()
        && let Some(places) = by_column_of_numbers(listing, table, numbers, notes)?
    {
        return Ok(places);
    }
    let has_ids = id_columns().any(|ids| whole_numbers(ids).is_some()) || table.row_labels.is_some();
    let (numbers, first) = match (numbers, first_index) {
        _ if is_in_order => ((0..size).collect(), 0),
        (Some(numbers), Some(first)) => (numbers, first),
        (Some(numbers), None) if !has_ids => {
            let first = evident_first(&numbers, size)?;
            (numbers, first)
        }
        (numbers, _) => return Err(stray_label(listing, table, numbers.is_some())),
    };
    let positions = positions(listing, &numbers, first, size)?;
    if let Some(rows) = id_columns().find_map(|ids| rows_by_number(ids)) {
        return Ok(positions.into_iter().map(|position| rows[position]).collect());
    }
    let is_shuffled = |column: &&Attribute| {
        rows_by_number(&column.values).is_some() && !count_up(column.values.iter().map(String::as_str))
    };
    if let Some(column) = table.attributes.iter().find(is_shuffled).filter(|_| first_index.is_none()) {
        return Err(column_or_rows(column));
    }
    notes.push("the vertices were matched with the rows of the table in order".into());
    Ok(positions)
}

/// Matches numbers with a column that holds them all, although its header does not call it an id.
fn by_column_of_numbers(
    listing: &Listing,
    table: &VertexTable,
    numbers: &[usize],
    notes: &mut Vec<String>,
) -> Result<Option<Places>> {
    let holders: Vec<_> = table
        .attributes
        .iter()
        .filter_map(|column| Some((column, look_up(&listing.labels, &column.values)?)))
        .collect();
    let Some((column, places)) = holders.first() else { return Ok(None) };
    if let Some((rival, _)) = holders.iter().find(|(_, theirs)| theirs != places) {
        return Err(two_columns(column, rival));
    }
    let may_count_rows = numbers.iter().all(|&number| number <= table.names.len());
    if may_count_rows && !count_up(column.values.iter().map(String::as_str)) {
        return Err(column_or_rows(column));
    }
    notes.push(format!("the numbers were matched with the table's column {:?}", column.name));
    Ok(Some(places.clone()))
}

fn column_or_rows(column: &Attribute) -> crate::Error {
    invalid!(
        "the vertices may be numbered by the table's column {:?} or by its rows; name that column \"id\" if it holds their numbers, and otherwise give `first_index`",
        column.name
    )
}

fn two_columns(first: &Attribute, second: &Attribute) -> crate::Error {
    invalid!(
        "the vertices match both of the table's columns {:?} and {:?}; name the right one \"id\"",
        first.name,
        second.name
    )
}

/// Matches what identifies the graph's vertices with what identifies the table's, if anything does.
fn by_key(
    listing: &Listing,
    table: &VertexTable,
    are_numbers: bool,
    notes: &mut Vec<String>,
) -> Result<Option<Places>> {
    let by_name = |keys: &[String]| look_up(keys, &table.names);
    let by_id = |keys: &[String]| -> Vec<_> {
        let columns = table.ids.iter().chain(&table.row_labels);
        columns.filter_map(|column| Some((column, look_up(keys, &column.values)?))).collect()
    };
    let is_text =
        |column: &&Attribute| column.kind == AttributeKind::Text && whole_numbers(&column.values).is_none();
    let by_text = |keys: &[String]| {
        table.attributes.iter().filter(is_text).find_map(|column| look_up(keys, &column.values))
    };
    let own_keys = listing.attributes.iter().filter(|column| is_text(column) || is_id(&column.name));
    let own_keys = own_keys.map(|column| &column.values).filter(|keys| first_repeat(keys).is_none());
    let mut keys: Vec<_> = own_keys.collect();
    // Positions say less than an attribute does.
    keys.insert(if listing.coverage == Coverage::Positions { keys.len() } else { 0 }, &listing.labels);
    let prefers_ids = are_numbers && listing.coverage != Coverage::Named;
    for keys in keys {
        let by_id = by_id(keys);
        if let Some(places) =
            by_name(keys).filter(|_| !prefers_ids || by_id.iter().all(|(ids, _)| ids.name.is_empty()))
        {
            return Ok(Some(places));
        }
        let Some((column, places)) = by_id.first() else {
            match by_text(keys) {
                Some(places) => return Ok(Some(places)),
                None => continue,
            }
        };
        let rival = by_id.iter().find(|(other, theirs)| theirs != places && !other.name.is_empty());
        if let Some((rival, _)) = rival.filter(|_| !column.name.eq_ignore_ascii_case("id")) {
            return Err(two_columns(column, rival));
        }
        if column.name.is_empty() {
            notes.push("the numbers were matched with the table's row labels; give `first_index` if they count its rows".into());
        }
        return Ok(Some(places.clone()));
    }
    Ok(None)
}

/// The row of each key in a column without repeats. A key that has no exact match may differ from one
/// entry in letter case, in the blanks around it, or in how a whole number is written.
pub fn look_up(keys: &[String], column: &[String]) -> Option<Places> {
    let loosely = |text: &str| whole_number(text).map_or_else(|| folded(text), |number| number.to_string());
    let exact: HashMap<_, _> = column.iter().zip(0..).collect();
    let mut loose = HashMap::<_, Vec<_>>::new();
    column.iter().zip(0..).for_each(|(entry, row)| loose.entry(loosely(entry)).or_default().push(row));
    let row = |key: &String| {
        exact
            .get(key)
            .copied()
            .or_else(|| loose.get(&loosely(key)).filter(|rows| rows.len() == 1).map(|rows| rows[0]))
    };
    keys.iter().map(row).collect::<Option<_>>().filter(|_| exact.len() == column.len())
}

/// The rows in the order of their ids, if those are all the numbers from 0 or from 1.
fn rows_by_number(ids: &[String]) -> Option<Vec<usize>> {
    let ids = whole_numbers(ids)?;
    let mut rows: Vec<_> = (0..ids.len()).collect();
    rows.sort_by_key(|&row| ids[row]);
    let first = ids[rows[0]];
    (first <= 1 && rows.iter().map(|&row| ids[row]).eq(first..first + ids.len())).then_some(rows)
}

/// Whether some names are all the numbers from 0 or from 1, but in another order.
pub fn are_shuffled_numbers(names: &[String]) -> bool {
    !names.is_empty() && rows_by_number(names).is_some_and(|rows| !rows.is_sorted())
}

/// The note on values that had no names to be matched by.
pub fn taken_in_order(noun: &str, names: &[String]) -> String {
    let first: Vec<_> = names.iter().take(3).map(|name| format!("{name:?}")).collect();
    format!("the values were taken in the order of the {noun}, which begins {}", first.join(", "))
}

fn evident_first(numbers: &[usize], size: usize) -> Result<usize> {
    require!(
        numbers.iter().any(|&number| number == 0 || number >= size),
        "the vertices may be numbered from 0 or from 1; say which with `first_index = 0` or `first_index = 1`"
    );
    Ok(usize::from(!numbers.contains(&0)))
}

/// Names a label that is missing from the column that holds most of them.
fn stray_label(listing: &Listing, table: &VertexTable, are_numbers: bool) -> crate::Error {
    let columns = table.ids.iter().chain(&table.row_labels).map(|ids| &ids.values).chain([&table.names]);
    let strays = |column: &Vec<String>| -> Vec<_> {
        let entries: std::collections::HashSet<_> = column.iter().map(|entry| folded(entry)).collect();
        (0..listing.labels.len())
            .filter(|&index| !entries.contains(&folded(&listing.labels[index])))
            .collect()
    };
    let stray =
        columns.map(strays).min_by_key(Vec::len).and_then(|strays| strays.first().copied()).unwrap_or(0);
    let advice =
        if are_numbers { "; if the numbers are positions and not ids, give `first_index`" } else { "" };
    invalid!(
        "{}vertex {:?} is not in {}{advice}",
        at(listing.lines[stray]),
        listing.labels[stray],
        table.title
    )
}

/// The vertices when there is no table: their names, and the place of each label.
pub fn own_vertices(
    listing: &Listing,
    vertices: Option<usize>,
    isolates_matter: bool,
    first_index: &Setting<usize>,
    notes: &mut Vec<String>,
) -> Result<(Vec<String>, Places)> {
    let labels = &listing.labels;
    if listing.coverage != Coverage::EndsOnly {
        return Ok((labels.clone(), (0..labels.len()).collect()));
    }
    if vertices.is_none() && isolates_matter {
        notes.push(
            "an edge list cannot show isolated vertices; give `vertices` or `attributes` if there are more"
                .into(),
        );
    }
    let mut names = labels.clone();
    let mut places: Places = (0..labels.len()).collect();
    if let Some(numbers) = whole_numbers(labels) {
        let mut distinct = Vec::new();
        let mut seen = HashMap::new();
        for (place, &number) in places.iter_mut().zip(&numbers) {
            *place = *seen.entry(number).or_insert(distinct.len());
            distinct.extend((*place == distinct.len()).then_some(number));
        }
        let first_index = first_index.get();
        let first = first_index.unwrap_or(usize::from(!numbers.contains(&0)));
        let span = numbers.iter().max().map_or(0, |last| last + 1 - first);
        // Few numbers that lie far apart are ids.
        let is_small_network =
            matches!(listing.purpose, Purpose::Network | Purpose::Pairs) && distinct.len() <= MAX_VERTICES;
        let are_ids = span > if is_small_network { MAX_VERTICES } else { MAX_SITES };
        require!(
            vertices.is_some() || span <= distinct.len() || are_ids || !isolates_matter,
            "the vertices are numbered from {first} to {}, but only {} of them appear; give `vertices = {span}` if the others are isolated, or `vertices = {}` if there are no others",
            first + span - 1,
            distinct.len(),
            distinct.len()
        );
        let size = vertices.unwrap_or(distinct.len());
        if span <= size || first_index.is_some() {
            listing.purpose.check_size(size)?;
            let names = (first..first + size).map(|number| number.to_string()).collect();
            return Ok((names, positions(listing, &numbers, first, size)?));
        }
        names = distinct.iter().map(usize::to_string).collect();
    } else if vertices.is_none() {
        check_names(listing)?;
    }
    let spare = (1..).map(|index| format!("isolate {index}")).filter(|name| listing.find(name).is_none());
    names.extend(spare.take(vertices.unwrap_or(0).saturating_sub(names.len())));
    Ok((names, places))
}

/// Refuses names that are more likely a slip than vertices of their own.
fn check_names(listing: &Listing) -> Result<()> {
    let labels = &listing.labels;
    let count = labels.len();
    if let Some([first, second]) = alike_pair(labels) {
        return Err(invalid!(
            "{first:?} and {second:?} differ only in letter case or blanks; spell them alike, or give `vertices = {count}` if they are two vertices"
        ));
    }
    // A note or a total among numbers brings the one or two words of its row.
    let words: Vec<_> = (0..count).filter(|&index| parse_number(&labels[index]).is_none()).collect();
    match words[..] {
        [word] | [word, _] if count > 2 * words.len() => Err(invalid!(
            "{}{:?} stands among numbered vertices; remove its row, or give `vertices = {count}` if it is a vertex",
            at(listing.lines[word]),
            labels[word]
        )),
        _ => Ok(()),
    }
}

/// A whole number, perhaps as NumPy or R writes it: 7, 7.0 or 1e+05.
fn whole_number(label: &str) -> Option<usize> {
    let is_decimal = !label.contains(['e', 'E']) || label.to_lowercase().contains("e+");
    let number = parse_number(label).filter(|number| (0.0..1e15).contains(number) && number.fract() == 0.0);
    number.filter(|_| is_decimal).map(|number| number as usize)
}

/// The labels as numbers, if they all are. Where 01 stands beside 1, they are names.
fn whole_numbers(labels: &[String]) -> Option<Vec<usize>> {
    let numbers: Vec<_> = labels.iter().map(|label| whole_number(label)).collect::<Option<_>>()?;
    let is_padded =
        |label: &String| label.starts_with('0') && label[1..].starts_with(|next: char| next.is_ascii_digit());
    (!labels.iter().any(is_padded) || first_repeat(&numbers).is_none()).then_some(numbers)
}

fn positions(listing: &Listing, numbers: &[usize], first: usize, size: usize) -> Result<Places> {
    let position = |(number, line): (&usize, &usize)| {
        let position = number.checked_sub(first).filter(|&position| position < size);
        position.ok_or_else(|| {
            invalid!("{}vertex {number} is not among the vertices {first} to {}", at(*line), first + size - 1)
        })
    };
    numbers.iter().zip(&listing.lines).map(position).collect()
}
