//! What the columns of an edge list hold.

use super::listing::{Listing, Purpose, parse_truth, parse_weight};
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
const WEIGHT_HEADERS: [&str; 10] =
    ["weight", "weights", "value", "w", "tie", "edge", "count", "n", "freq", "strength"];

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

pub fn is_weight(name: &str) -> bool {
    WEIGHT_HEADERS.iter().any(|header| name.trim().eq_ignore_ascii_case(header))
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    End,
    /// It names the row.
    Label,
    /// Whether the edge is directed.
    Direction,
    Weight,
    /// statnet's mark of a pair whose tie is not known.
    Unobserved,
    /// Anything else. It may still say whether the pair is tied.
    Data,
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
            let is_among = |names: &[&str]| names.iter().any(|other| name.eq_ignore_ascii_case(other));
            let role = match name {
                _ if ends.contains(&index) => Role::End,
                _ if is_weight(name) => Role::Weight,
                _ if is_among(&["directed"]) => Role::Direction,
                "na" => Role::Unobserved,
                _ if is_id(name) || is_among(&["label", "key", "name"]) || name.is_empty() && index == 0 => {
                    Role::Label
                }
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
        let needs_value = matches!(listing.purpose, Purpose::Values);
        let mut is_tied = true;
        for (index, column) in self.columns.iter_mut().enumerate() {
            let text = row.text(index);
            let name = &column.name;
            let doubt = || {
                invalid!(
                    "line {line}: {text:?} in the column {name:?} may mean that the pair is not tied; name that column \"weight\" if it holds numbers or truth values that say so, and otherwise remove the row or the column"
                )
            };
            match column.role {
                Role::End => {}
                Role::Label if denies_tie(text) => return Err(doubt()),
                Role::Label => {}
                Role::Unobserved => {
                    require!(
                        parse_truth(text) != Some(true),
                        "line {line}: the tie is marked as missing, and models here need every pair to be known"
                    );
                }
                _ if text.eq_ignore_ascii_case("undirected") => listing.note_direction(false, line),
                _ if text.eq_ignore_ascii_case("directed") => listing.set_directed(line),
                Role::Direction if parse_weight(text) == Some(0.0) => listing.note_direction(false, line),
                Role::Direction => listing.set_directed(line),
                _ if text.starts_with('{') => {
                    let weight = ["'weight':", "\"weight\":"].iter().find_map(|key| text.split_once(key));
                    if let Some((_, rest)) = weight {
                        is_tied &= listing.weigh(
                            "weight",
                            rest.split([',', '}']).next().unwrap_or("").trim(),
                            line,
                        )?;
                    }
                }
                _ if !self.has_header && parse_weight(text).is_none() => {
                    return Err(invalid!(
                        "line {line}: expected two ends, but {text:?} follows them; name the columns in a header, or put names that hold blanks in quotes"
                    ));
                }
                Role::Weight => is_tied &= listing.weigh(name, text, line)?,
                Role::Data if is_only_data && (needs_value || parse_weight(text).is_some()) => {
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
        Ok(is_tied)
    }
}

fn denies_tie(text: &str) -> bool {
    let first_word = text.split_once([' ', '_', '-']).map_or("", |(word, _)| word);
    // A single letter such as F may as well be a code.
    text.len() > 1 && parse_truth(text) == Some(false)
        || ["no", "not", "non"].iter().any(|word| first_word.eq_ignore_ascii_case(word))
}
