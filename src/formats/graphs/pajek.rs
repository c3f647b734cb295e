//! Pajek's networks and projects: sections that begin with a starred word, and vertices numbered from 1.

use super::listing::{Direction, Listing};
use super::{Wanted, position};
use crate::error::{Result, invalid, require};
use crate::formats::cells::{Row, Rows};
use crate::graph::Attribute;
use std::collections::BTreeMap;

const MAX_SECTIONS: usize = 4096;
const MAX_VALUES: usize = 1 << 23;
/// The keys with which Pajek says how to draw a vertex or an edge.
const DRAWING_KEYS: [&str; 30] = [
    "a", "a1", "a2", "ap", "bc", "bw", "c", "font", "fos", "h1", "h2", "ic", "k1", "k2", "l", "la", "lc",
    "lp", "lphi", "lr", "p", "phi", "q", "r", "s", "s_size", "w", "url", "x_fact", "y_fact",
];

/// A starred row, and the rows that follow it.
struct Section<'a> {
    heading: Row<'a>,
    /// Its first word, in lower case.
    keyword: String,
    rest: Rows<'a>,
}

/// A network, a partition or a vector, with its sections.
struct Part<'a> {
    keyword: String,
    name: String,
    line: usize,
    sections: Vec<Section<'a>>,
}

/// The edges of one network that are of one kind.
struct Relation<'a> {
    network: &'a Part<'a>,
    /// As `:2` gives it.
    number: Option<String>,
    name: String,
}

/// Whether a file that begins with this word is Pajek's.
pub fn is_opening(word: &str) -> bool {
    word == "*vertices" || begins_part(word)
}

fn begins_part(keyword: &str) -> bool {
    ["*network", "*partition", "*vector", "*permutation", "*cluster", "*hierarchy"].contains(&keyword)
}

pub fn parse(text: &str, wanted: Wanted, weight: Option<&str>) -> Result<Listing> {
    let parts = parts(text)?;
    let relation = choose(relations(&parts)?, wanted)?;
    let (vertices, sections) = relation.network.vertices()?;
    let mut listing = read_vertices(vertices, wanted)?.weighted_by(weight);
    let first_mode = first_mode(vertices, &mut listing)?;
    for section in sections {
        require!(
            ["*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix"].contains(&&section.keyword[..]),
            "line {}: expected the edges of a network, not {:?}",
            section.heading.line,
            section.heading.text(0)
        );
    }
    let sections = || sections.iter().filter(|section| section.relation() == relation.number.as_deref());
    let has_arcs = sections().any(|section| !section.has_edges() && !section.is_empty());
    let has_edges = sections().any(|section| section.has_edges() && !section.is_empty());
    for section in sections().filter(|section| section.keyword == "*matrix" || !section.is_empty()) {
        if section.keyword == "*matrix" {
            read_matrix(section, first_mode, &mut listing)?;
        } else {
            listing.note_direction(has_arcs, section.heading.line);
            read_pairs(section, has_arcs && section.has_edges(), &mut listing)?;
        }
    }
    listing
        .notes
        .extend((has_arcs && has_edges).then(|| "beside arcs, each edge stands for an arc each way".into()));
    let others = || parts.iter().filter(|part| part.keyword != "*network");
    for part in others() {
        let is_unique = others().filter(|other| other.attribute_name() == part.attribute_name()).count() == 1;
        add_attribute(part, is_unique, &mut listing);
    }
    Ok(listing)
}

fn parts(text: &str) -> Result<Vec<Part<'_>>> {
    let mut parts: Vec<Part> = Vec::new();
    let mut rows = Rows::at_blanks(text);
    let mut count = 0;
    while let Some(heading) = rows.next().transpose()? {
        let (keyword, line) = (heading.text(0).to_lowercase(), heading.line);
        if !keyword.starts_with('*') {
            require!(
                !parts.is_empty() || heading.is_marked(),
                "line {line}: expected *Vertices and their number"
            );
            continue;
        }
        count += 1;
        require!(count <= MAX_SECTIONS, "line {line}: there may be up to {MAX_SECTIONS} sections");
        if begins_part(&keyword) {
            let name = heading.texts().skip(1).collect::<Vec<_>>().join(" ");
            parts.push(Part { keyword, name, line, sections: Vec::new() });
            continue;
        }
        if parts.is_empty() {
            parts.push(Part { keyword: "*network".into(), name: String::new(), line, sections: Vec::new() });
        }
        let last = parts.len() - 1;
        parts[last].sections.push(Section { heading, keyword, rest: rows.clone() });
    }
    Ok(parts)
}

impl<'a> Section<'a> {
    fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        // Finding the sections has shown that all rows can be read.
        let rows = self.rest.clone().flatten().take_while(|row| !row.text(0).starts_with('*'));
        rows.filter(|row| !row.is_marked())
    }

    fn is_empty(&self) -> bool {
        self.rows().next().is_none()
    }

    /// Whether its pairs have no direction.
    fn has_edges(&self) -> bool {
        self.keyword.starts_with("*edges")
    }

    fn relation(&self) -> Option<&str> {
        self.heading.text(1).strip_prefix(':')
    }
}

impl<'a> Part<'a> {
    /// Its section of vertices, and those after that.
    fn vertices(&self) -> Result<(&Section<'a>, &[Section<'a>])> {
        let split = self.sections.split_first().filter(|(first, _)| first.keyword == "*vertices");
        split.ok_or_else(|| invalid!("line {}: expected *Vertices and their number", self.line))
    }

    /// Without the extension of the file that it came from.
    fn plain_name(&self) -> &str {
        [".net", ".clu", ".vec"]
            .iter()
            .find_map(|extension| self.name.strip_suffix(extension))
            .unwrap_or(&self.name)
    }

    fn attribute_name(&self) -> &str {
        Some(self.plain_name()).filter(|name| !name.is_empty()).unwrap_or(&self.keyword[1..])
    }
}

fn relations<'a>(parts: &'a [Part<'a>]) -> Result<Vec<Relation<'a>>> {
    let mut all = Vec::new();
    for network in parts.iter().filter(|part| part.keyword == "*network") {
        let mut own: Vec<Relation> = Vec::new();
        for section in network.vertices()?.1.iter().filter(|section| !section.is_empty()) {
            let number = section.relation().map(String::from);
            let label = Some(section.heading.text(2)).filter(|label| !label.is_empty());
            let name = label.or(section.relation()).unwrap_or(network.plain_name()).to_owned();
            if own.iter().all(|relation| relation.number != number) {
                own.push(Relation { network, number, name });
            }
        }
        if own.is_empty() {
            own.push(Relation { network, number: None, name: network.plain_name().into() });
        }
        all.append(&mut own);
    }
    Ok(all)
}

/// The user may give its name, its number, or the name of its network.
fn choose<'a>(mut relations: Vec<Relation<'a>>, wanted: Wanted) -> Result<Relation<'a>> {
    require!(!relations.is_empty(), "this project holds no network");
    let names: Vec<_> = relations.iter().map(|relation| relation.name.clone()).collect();
    let is_named = |relation: &Relation, wish: &str| {
        let own =
            [&relation.name, relation.number.as_ref().unwrap_or(&relation.name), &relation.network.name];
        own.iter().any(|name| name.eq_ignore_ascii_case(wish))
    };
    let mut wishes = wanted.own_name.map(String::from).into_iter().chain(wanted.reading.relation.peek());
    if let Some(wish) = wishes.find(|wish| relations.iter().any(|relation| is_named(relation, wish))) {
        relations.retain(|relation| is_named(relation, &wish));
        wanted.reading.relation.confirm(&wish);
    }
    require!(relations.len() == 1, "this file has several relations, {names:?}; choose one with `relation`");
    Ok(relations.remove(0))
}

fn read_vertices(section: &Section, wanted: Wanted) -> Result<Listing> {
    let line = section.heading.line;
    let size = section.heading.text(1).parse();
    let size = size.map_err(|_| invalid!("line {line}: expected *Vertices and their number"))?;
    let mut listing = Listing::numbered(wanted.purpose, size, Direction::Undirected, line)?;
    // A vertex without a label goes by its number.
    let mut labels = listing.labels.clone();
    let mut has_labels = false;
    let mut columns: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for row in section.rows() {
        let vertex = position(row.text(0), size, row.line)?;
        // Coordinates and a shape come before any keys.
        let after_coordinates =
            (2..row.len()).find(|&column| !row.cell(column).is_number()).unwrap_or(row.len());
        for (key, value) in own_values(&row, after_coordinates + (row.len() - after_coordinates) % 2) {
            columns.entry(key.into()).or_insert_with(|| vec![String::new(); size])[vertex] = value.into();
            require!(columns.len() * size <= MAX_VALUES, "the vertices may have up to 2^23 values in all");
        }
        if row.len() > 1 && !row.text(1).is_empty() {
            (labels[vertex], has_labels) = (row.text(1).to_owned(), true);
        }
    }
    if has_labels {
        listing.try_names(&labels);
        listing.attributes.push(Attribute::text("label", labels));
    }
    let columns = columns.into_iter().filter(|(name, _)| name != "label");
    listing.attributes.extend(columns.map(|(name, values)| Attribute::inferred(&name, values)));
    Ok(listing)
}

/// The keys and values from a column on, as networkx writes attributes, without those about drawing.
fn own_values<'a>(row: &'a Row, first: usize) -> impl Iterator<Item = (&'a str, &'a str)> {
    let keys = (first..row.len().saturating_sub(1)).step_by(2);
    keys.map(|key| (row.text(key), row.text(key + 1))).filter(|(key, _)| !DRAWING_KEYS.contains(key))
}

fn first_mode(Section { heading, .. }: &Section, listing: &mut Listing) -> Result<Option<usize>> {
    if !heading.cell(2).is_number() {
        return Ok(None);
    }
    let size = 1 + position(heading.text(2), listing.labels.len() - 1, heading.line)?;
    listing.set_first_mode(size);
    Ok(Some(size))
}

/// A row has two ends and a weight, or in a list a vertex and all its neighbours.
fn read_pairs(section: &Section, goes_both_ways: bool, listing: &mut Listing) -> Result<()> {
    let size = listing.labels.len();
    let is_list = section.keyword.ends_with("list");
    for row in section.rows() {
        let line = row.line;
        require!(
            !row.text(0).ends_with(':'),
            "line {line}: this edge names its own relation; give each relation a section, such as *Edges :1"
        );
        let from = position(row.text(0), size, line)?;
        let has_weight = !is_list && row.cell(2).is_number();
        let weight = ("weight", if has_weight { row.text(2) } else { "1" });
        let first_key = if is_list { row.len() } else { 2 + usize::from(has_weight) };
        for column in 1..if is_list { row.len() } else { 2 } {
            let to = position(row.text(column), size, line)?;
            let returned = (goes_both_ways && from != to).then_some((to, from));
            for (from, to) in [(from, to)].into_iter().chain(returned) {
                if listing.weigh_by_name([weight].into_iter().chain(own_values(&row, first_key)), line)? {
                    listing.add_edge(from, to, line)?;
                }
            }
        }
    }
    Ok(())
}

/// A row may go on over several lines. With two modes, the rows are one of them and the columns the other.
fn read_matrix(section: &Section, first_mode: Option<usize>, listing: &mut Listing) -> Result<()> {
    if listing.direction == Direction::Undirected && first_mode.is_none() {
        listing.direction = Direction::DeclaredArcs;
    }
    let (size, offset) = (listing.labels.len(), first_mode.unwrap_or(0));
    let mut places =
        (0..first_mode.unwrap_or(size)).flat_map(|from| (offset..size).map(move |to| (from, to)));
    for row in section.rows() {
        for entry in row.texts() {
            let (from, to) = places
                .next()
                .ok_or_else(|| invalid!("line {}: the matrix has too many entries", row.line))?;
            listing.add_entry(from, to, entry, row.line)?;
        }
    }
    require!(places.next().is_none(), "the matrix has too few entries");
    Ok(())
}

/// A partition or a vector with a value for each vertex is an attribute. One that shares its name may be another network's.
fn add_attribute(part: &Part, is_unique: bool, listing: &mut Listing) {
    let size = listing.labels.len();
    let rows = part.sections.iter().flat_map(Section::rows).take(size + 1);
    let values: Vec<_> = rows.map(|row| row.text(0).to_owned()).collect();
    let name = part.attribute_name();
    let is_free = is_unique && listing.attributes.iter().all(|attribute| attribute.name != name);
    if ["*partition", "*vector"].contains(&&part.keyword[..]) && values.len() == size && is_free {
        listing.attributes.push(Attribute::inferred(name, values));
    } else {
        let cause = if is_free { "" } else { ", as its name is not its own" };
        listing.notes.push(format!(
            "line {}: the {} {name:?} is not used{cause}",
            part.line,
            &part.keyword[1..]
        ));
    }
}
