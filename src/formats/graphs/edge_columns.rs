//! What the columns of an edge list hold.

use super::edge_values::{LABEL, NO_WEIGHT, is_label, is_weight};
use super::listing::{Listing, Purpose, UNOBSERVED, check_observed, parse_truth, parse_weight};
use crate::error::{Result, invalid, require};
use crate::formats::cells::Row;
use crate::formats::vertex_table::is_id;

/// Headers of the two ends that are seldom the names of vertices.
const CLEAR_ENDS: [[&str; 2]; 12] = [
    ["from", "to"],
    ["source", "target"],
    [".tail", ".head"],
    ["tail", "head"],
    ["src", "dst"],
    ["ego", "alter"],
    ["sender", "receiver"],
    ["origin", "destination"],
    ["from_id", "to_id"],
    ["source_id", "target_id"],
    ["fromnodeid", "tonodeid"],
    ["row", "col"],
];
/// Headers of the two ends that may as well be an edge. So may a stem with 1 and 2, or with a and b.
const DOUBTFUL_ENDS: [[&str; 2]; 4] = [["u", "v"], ["i", "j"], ["x", "y"], ["s", "t"]];

pub fn clear_ends(header: &Row) -> Option<[usize; 2]> {
    CLEAR_ENDS.iter().find_map(|names| ends_named(header, *names))
}

pub fn doubtful_ends(header: &Row) -> Option<[usize; 2]> {
    let by_stem = |text: &str| {
        let text = text.to_lowercase();
        let (stem, second) =
            [("1", "2"), ("_a", "_b"), (" a", " b"), (".x", ".y")].iter().find_map(|(first, second)| {
                Some((text.strip_suffix(first).filter(|stem| stem.starts_with(char::is_alphabetic))?, second))
            })?;
        ends_named(header, [&text, &format!("{stem}{second}")])
    };
    let by_pandas = || {
        let ends = ends_named(header, ["0", "1"]);
        ends.filter(|&ends| ends == [0, 1] || ends == [1, 2] && header.text(0).is_empty())
    };
    DOUBTFUL_ENDS
        .iter()
        .find_map(|names| ends_named(header, *names))
        .or_else(|| header.texts().find_map(by_stem))
        .or_else(by_pandas)
}

fn ends_named(header: &Row, [from, to]: [&str; 2]) -> Option<[usize; 2]> {
    Some([header.column_named(&[from])?, header.column_named(&[to])?])
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    End,
    /// It names the row.
    Label,
    /// Whether the edge is directed.
    Direction,
    Weight,
    Unobserved,
    /// Anything else. It may still say whether the pair is tied.
    Data,
    /// One of the values among which the weight is chosen by name.
    Value,
}

pub struct EdgeColumns {
    pub ends: [usize; 2],
    has_header: bool,
    columns: Vec<Column>,
}

struct Column {
    name: String,
    role: Role,
    first_value: Option<String>,
}

impl EdgeColumns {
    /// The columns of a list without a header: two ends, a weight, and other numbers.
    pub fn unnamed(width: usize) -> Self {
        let roles = [Role::End, Role::End, Role::Weight].into_iter().chain(std::iter::repeat(Role::Data));
        let column = |(number, role)| {
            let name = if role == Role::Weight { "weight".into() } else { format!("column {number}") };
            Column { name, role, first_value: None }
        };
        Self { ends: [0, 1], has_header: false, columns: (1..=width).zip(roles).map(column).collect() }
    }

    pub fn named(header: &Row) -> Result<Self> {
        let named_ends = clear_ends(header).or_else(|| doubtful_ends(header));
        let first = usize::from(header.text(0).is_empty());
        let ends = named_ends.unwrap_or([first, first + 1]);
        let column = |(index, name): (usize, &str)| {
            let role = match name {
                _ if ends.contains(&index) => Role::End,
                _ if is_weight(name) => Role::Weight,
                _ if name.eq_ignore_ascii_case("directed") => Role::Direction,
                UNOBSERVED => Role::Unobserved,
                _ if is_label(name) || name.is_empty() && index == 0 => Role::Label,
                _ => Role::Data,
            };
            Column { name: name.to_owned(), role, first_value: None }
        };
        let mut columns: Vec<_> = header.texts().enumerate().map(column).collect();
        let count = |role| columns.iter().filter(|column| column.role == role).count();
        require!(
            named_ends.is_some()
                || header.len() <= first + 2
                || count(Role::Data) + count(Role::Label) == first && !is_id(header.text(0)),
            "line {}: nothing tells which two columns hold the ends of the edges; name them \"from\" and \"to\"",
            header.line
        );
        // R and pandas number the columns of a table without names, and the third is then a weight.
        if let Some(third) =
            columns.get_mut(ends[1] + 1).filter(|third| ["V3", "X3", "2"].contains(&third.name.as_str()))
        {
            third.role = Role::Weight;
        }
        Ok(Self { ends, has_header: true, columns })
    }

    /// Leaves the choice of the weight to its name, if the values are needed or the user has named one of these columns.
    pub fn choose_weight(&mut self, purpose: Purpose, weight: Option<&str>) {
        let is_named = |column: &Column| {
            column.role != Role::End && weight.is_some_and(|name| column.name.eq_ignore_ascii_case(name))
        };
        let has_no_weight =
            weight == Some(NO_WEIGHT) && self.columns.iter().all(|column| column.role != Role::Weight);
        if purpose == Purpose::Values || has_no_weight || self.columns.iter().any(is_named) {
            for column in &mut self.columns {
                let may_be_value = purpose == Purpose::Values
                    && column.role == Role::Label
                    && column.name.eq_ignore_ascii_case(LABEL);
                if matches!(column.role, Role::Weight | Role::Data) || may_be_value || is_named(column) {
                    column.role = Role::Value;
                }
            }
        }
    }

    /// The columns that were neither ends nor weights in any row.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        let is_unused = |column: &&Column| {
            (column.role == Role::Label || column.first_value.is_some()) && !column.name.is_empty()
        };
        self.columns.iter().filter(is_unused).map(|column| column.name.as_str())
    }

    /// Takes note of all that a row holds beside its ends, and tells whether it gives an edge.
    pub fn is_tied(&mut self, row: &Row, listing: &mut Listing) -> Result<bool> {
        let line = row.line;
        let width = self.columns.len().max(2);
        require!(
            row.len() == width || row.len() < width && self.has_header,
            "line {line}: {} cells, where the list has {width}; put names that hold blanks in quotes, and give an adjacency list as one edge a row",
            row.len()
        );
        let count = |role| self.columns.iter().filter(|column| column.role == role).count();
        let has_weights = count(Role::Weight) > 0;
        let is_only_data = !has_weights && count(Role::Data) == 1;
        let mut values = Vec::new();
        let mut is_tied = true;
        for (index, column) in self.columns.iter_mut().enumerate() {
            let text = row.text(index);
            let name = &column.name;
            let doubt = || {
                invalid!(
                    "line {line}: {text:?} in the column {name:?} may mean that the pair is not tied; give that column as `weight` if it holds numbers or truth values that say so, and otherwise remove the row or the column"
                )
            };
            match column.role {
                Role::End => {}
                Role::Label if denies_tie(text) => return Err(doubt()),
                Role::Label => {}
                Role::Unobserved => check_observed(text, line)?,
                _ if text.eq_ignore_ascii_case("undirected") => listing.note_direction(false, line),
                _ if text.eq_ignore_ascii_case("directed") => listing.set_directed(line),
                Role::Direction if parse_weight(text) == Some(0.0) => listing.note_direction(false, line),
                Role::Direction => listing.set_directed(line),
                _ if text.starts_with('{') => values.extend(entries_of_dict(text)),
                _ if !self.has_header && parse_weight(text).is_none() => {
                    return Err(invalid!(
                        "line {line}: expected two ends, but {text:?} follows them; name the columns in a header, or put names that hold blanks in quotes"
                    ));
                }
                Role::Value => values.push((&name[..], text)),
                Role::Weight => is_tied &= listing.weigh(name, text, line)?,
                Role::Data if is_only_data && parse_weight(text).is_some() => {
                    is_tied &= listing.weigh(name, text, line)?
                }
                Role::Data if denies_tie(text) || !has_weights && parse_weight(text) == Some(0.0) => {
                    return Err(doubt());
                }
                Role::Data => {
                    // A column that is the same in every row cannot tell edges from other pairs.
                    if text != column.first_value.get_or_insert_with(|| text.to_owned()) {
                        listing.add_edge_data(|| {
                            format!("line {line}: the edges differ in the column {name:?}")
                        });
                    }
                }
            }
        }
        Ok(listing.weigh_by_name(values, line)? && is_tied)
    }
}

/// networkx writes an edge's data as Python prints a dict.
fn entries_of_dict(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let entries = text.trim_matches(['{', '}']).split(',').filter_map(|entry| entry.split_once(':'));
    entries.map(|(name, value)| (name.trim().trim_matches(['\'', '"']), value))
}

fn denies_tie(text: &str) -> bool {
    let first_word = text.split_once([' ', '_', '-']).map_or("", |(word, _)| word);
    // A single letter such as F may as well be a code.
    text.len() > 1 && parse_truth(text) == Some(false)
        || ["no", "not", "non"].iter().any(|word| first_word.eq_ignore_ascii_case(word))
}
