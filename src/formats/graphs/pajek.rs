//! Pajek's networks: sections that begin with a starred word, and vertices numbered from 1.

use super::Purpose;
use super::listing::{Direction, Listing};
use super::position;
use crate::error::{Result, invalid, require};
use crate::formats::cells::{Row, Rows};
use crate::graph::Attribute;

#[derive(Clone, Copy)]
enum Section {
    Vertices,
    /// Two ends and a weight in each row.
    Pairs {
        are_arcs: bool,
    },
    /// A vertex and all its neighbours in each row.
    Lists {
        are_arcs: bool,
    },
    /// This many entries have been read. A row may go on over several lines.
    Matrix(usize),
    /// Partitions and vectors, which say nothing of the edges.
    Other,
}

pub fn parse(text: &str, purpose: Purpose) -> Result<Listing> {
    let is_title = |row: &Result<Row>| {
        row.as_ref().is_ok_and(|row| row.is_marked() || row.text(0).eq_ignore_ascii_case("*network"))
    };
    let mut rows = Rows::at_blanks(text).skip_while(is_title);
    let first = rows.next().transpose()?.unwrap_or_default();
    let size = first.text(1).parse().ok().filter(|_| first.text(0).eq_ignore_ascii_case("*vertices"));
    let size = size.ok_or_else(|| invalid!("line {}: expected *Vertices and their number", first.line))?;
    let mut listing = Listing::numbered(purpose, size, Direction::Undirected, first.line)?;
    let first_mode = first
        .cell(2)
        .is_number()
        .then(|| position(first.text(2), size - 1, first.line))
        .transpose()?
        .map(|last| last + 1);
    first_mode.into_iter().for_each(|first_mode| listing.set_first_mode(first_mode));
    // The matrix of a two-mode network has a row for each vertex of one mode, and a column for each of the other.
    let offset = first_mode.unwrap_or(0);
    let columns = size - offset;
    let entries = first_mode.unwrap_or(size) * columns;
    let mut labels = vec![String::new(); size];
    let mut relation = None;
    let mut section = Section::Vertices;
    for row in rows {
        let row = row?;
        let line = row.line;
        if row.text(0).starts_with('*') {
            check_complete(section, entries)?;
            section = next_section(&row, section, &mut listing)?;
            let is_new = |name: &String| name != row.text(1);
            if row.text(1).starts_with(':') && is_new(relation.get_or_insert_with(|| row.text(1).to_owned()))
            {
                listing.add_edge_data(|| format!("line {line}: the edges are of several relations"));
            }
            continue;
        }
        let vertex = |column| position(row.text(column), size, line);
        match &mut section {
            _ if row.is_marked() => {}
            Section::Vertices => labels[vertex(0)?] = row.text(1).to_owned(),
            Section::Pairs { are_arcs } | Section::Lists { are_arcs } => {
                listing.note_direction(*are_arcs, line);
                add_edges(&row, section, &mut listing)?;
            }
            Section::Matrix(read) => {
                for entry in row.texts() {
                    require!(*read < entries, "line {line}: the matrix has too many entries");
                    listing.add_entry(*read / columns, offset + *read % columns, entry, line)?;
                    *read += 1;
                }
            }
            Section::Other => {}
        }
    }
    check_complete(section, entries)?;
    if labels.iter().any(|label| !label.is_empty()) {
        // A vertex without a label goes by its number.
        labels
            .iter_mut()
            .zip(&listing.labels)
            .filter(|(label, _)| label.is_empty())
            .for_each(|(label, number)| label.clone_from(number));
        listing.try_names(&labels);
        listing.attributes.push(Attribute::text("label", labels));
    }
    Ok(listing)
}

fn next_section(row: &Row, section: Section, listing: &mut Listing) -> Result<Section> {
    let name = row.text(0).to_lowercase();
    Ok(match (name.as_str(), section) {
        ("*edges" | "*arcs", _) => Section::Pairs { are_arcs: name == "*arcs" },
        ("*edgeslist" | "*arcslist", _) => Section::Lists { are_arcs: name == "*arcslist" },
        ("*matrix", _) => {
            if listing.direction == Direction::Undirected && !listing.has_modes() {
                listing.direction = Direction::DeclaredArcs;
            }
            Section::Matrix(0)
        }
        ("*partition" | "*vector" | "*permutation" | "*cluster", _) => {
            listing.notes.push(format!("line {}: the section {:?} is not used", row.line, row.text(0)));
            Section::Other
        }
        ("*vertices", Section::Other) => Section::Other,
        _ => {
            return Err(invalid!(
                "line {}: expected the edges of one network, not {:?}",
                row.line,
                row.text(0)
            ));
        }
    })
}

fn add_edges(row: &Row, section: Section, listing: &mut Listing) -> Result<()> {
    let line = row.line;
    let size = listing.labels.len();
    let from = position(row.text(0), size, line)?;
    if let Section::Lists { .. } = section {
        for neighbour in row.texts().skip(1) {
            listing.add_edge(from, position(neighbour, size, line)?, line)?;
        }
    } else {
        let to = position(row.text(1), size, line)?;
        // Words after the ends say how to draw the edge.
        if !row.cell(2).is_number() || listing.weigh("weight", row.text(2), line)? {
            listing.add_edge(from, to, line)?;
        }
    }
    Ok(())
}

fn check_complete(section: Section, entries: usize) -> Result<()> {
    require!(!matches!(section, Section::Matrix(read) if read < entries), "the matrix has too few entries");
    Ok(())
}
