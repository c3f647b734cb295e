//! What a graph file says, before it is made simple and matched with a vertex table.

use super::arcs::Arcs;
use super::edge_values::EdgeValues;
use crate::error::{Result, invalid, require};
use crate::formats::marks::Marks;
use crate::graph::{Attribute, MAX_PAIRS, MAX_SITES, NetworkKind};
use crate::text::{counted, normalised, parse_local_number};
use std::collections::HashMap;

/// The attribute that is 0 in the first mode and 1 in the second.
pub const MODE_ATTRIBUTE: &str = "bipartite";

/// So few distinct weights may be codes, as RSiena's 9 is for a missing tie.
const FEW_WEIGHTS: usize = 12;
/// statnet's attribute for a pair whose tie is not known.
pub const UNOBSERVED: &str = "na";

/// What the user has said of the edges' directions.
#[derive(Clone, Copy, PartialEq)]
pub enum Directions {
    AsInFile,
    Kept,
    Dropped,
}

/// What a file is read for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    /// The network of a graph model.
    #[default]
    Network,
    /// Some pairs of such a network. A weight of 0 could mean that a pair is listed, or that it is not.
    Pairs,
    /// The graph of a spin system.
    Sites,
    /// A number for each pair, and for each vertex with itself.
    Values,
}

impl Purpose {
    pub fn check_size(self, vertices: usize) -> Result<()> {
        let least = 1 + usize::from(matches!(self, Self::Network | Self::Pairs));
        require!(
            (least..=MAX_SITES).contains(&vertices),
            "a graph needs from {least} to {MAX_SITES} vertices, and this one has {vertices}"
        );
        Ok(())
    }
}

/// How much a file tells about its vertices.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Coverage {
    /// Only the ends of edges appear.
    #[default]
    EndsOnly,
    /// All vertices appear, by name.
    Named,
    /// All vertices appear, in order and without names.
    Positions,
}

/// What a file says of its edges' directions.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Direction {
    /// Nothing. Edges may stand once each, or all in both directions; a mixture is a directed graph.
    #[default]
    Unstated,
    /// They have none.
    Undirected,
    /// They are arcs, as in a matrix. The graph is undirected if every arc is returned.
    Arcs,
    /// The file says that they are arcs, but public collections say so of undirected graphs too. The graph is
    /// undirected if every arc is returned, and otherwise directed.
    DeclaredArcs,
    /// Some are directed, from this line on.
    Directed(usize),
}

/// The tools that write a kind of file, where their conventions for couplings matter.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Any,
    /// Gset or OR-Library.
    Counted,
    Qbsolv,
}

/// Something that a simple graph cannot have: how often it came, and where first.
#[derive(Default)]
struct Finding {
    count: usize,
    first: Option<String>,
}

impl Finding {
    fn add(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        self.first.get_or_insert_with(describe);
    }
}

#[derive(Default)]
pub struct Listing {
    pub purpose: Purpose,
    pub labels: Vec<String>,
    /// The line on which each label first stands.
    pub lines: Vec<usize>,
    pub origin: Origin,
    pub coverage: Coverage,
    pub direction: Direction,
    /// The line of the first edge that is said to have no direction, in a format that says so for each edge.
    pub first_undirected: Option<usize>,
    pub attributes: Vec<Attribute>,
    /// What was passed over or assumed, for the user to see.
    pub notes: Vec<String>,
    places: HashMap<String, usize>,
    arcs: Arcs,
    /// The weight of the edge that is being read, if it has one.
    weight: Option<f64>,
    /// For [`Purpose::Values`]: each edge and loop with its weight, unless that is 0.
    pub values: Vec<(u32, u32, f64)>,
    pub edge_values: EdgeValues,
    /// Those of the values.
    pub marks: Marks,
    /// The vertices whose entry on the diagonal of a matrix is missing.
    pub missing_loops: Vec<usize>,
    weights: Finding,
    /// The first few distinct weights other than 0 and 1, and how many edges have each.
    common_weights: Vec<(f64, usize)>,
    absences: Finding,
    loops: Finding,
    repeats: Finding,
}

impl Listing {
    pub fn new(purpose: Purpose, coverage: Coverage, direction: Direction) -> Self {
        Self { purpose, coverage, direction, ..Self::default() }
    }

    /// The same, which takes this attribute of the edges for their weight.
    pub fn weighted_by(self, name: Option<&str>) -> Self {
        Self { edge_values: EdgeValues::new(name), ..self }
    }

    /// Vertices that are known by their positions from 1.
    pub fn numbered(purpose: Purpose, vertices: usize, direction: Direction, line: usize) -> Result<Self> {
        Self::numbered_from(1, purpose, vertices, direction, line)
    }

    pub fn numbered_from(
        first: usize,
        purpose: Purpose,
        vertices: usize,
        direction: Direction,
        line: usize,
    ) -> Result<Self> {
        purpose.check_size(vertices)?;
        let mut listing = Self::new(purpose, Coverage::Positions, direction);
        (first..first + vertices)
            .try_for_each(|number| listing.vertex(&number.to_string(), line).map(drop))?;
        Ok(listing)
    }

    /// The vertices of a matrix, and the place of its first column's. The rows of one that is not square are one
    /// mode, and its columns another.
    pub fn of_matrix(
        purpose: Purpose,
        [rows, columns]: [usize; 2],
        direction: Direction,
        first_mode: Option<usize>,
        line: usize,
    ) -> Result<(Self, usize)> {
        if columns == rows && first_mode != Some(rows) {
            return Ok((Self::numbered(purpose, rows, direction, line)?, 0));
        }
        let mut listing = Self::numbered(purpose, rows.saturating_add(columns), Direction::Undirected, line)?;
        listing.set_first_mode(rows);
        Ok((listing, rows))
    }

    pub fn find(&self, label: &str) -> Option<usize> {
        self.places.get(&*normalised(label)).copied()
    }

    /// The place of a vertex, which is added if it is new.
    pub fn vertex(&mut self, label: &str, line: usize) -> Result<usize> {
        if let Some(place) = self.find(label) {
            return Ok(place);
        }
        require!(self.labels.len() < MAX_SITES, "{}too many vertices; the limit is {MAX_SITES}", at(line));
        let label = normalised(label).into_owned();
        self.places.insert(label.clone(), self.labels.len());
        self.labels.push(label);
        self.lines.push(line);
        Ok(self.labels.len() - 1)
    }

    /// Takes these for the vertices' names, if each has one of its own.
    pub fn try_names(&mut self, names: &[String]) -> bool {
        let places: HashMap<_, _> = names.iter().map(|name| normalised(name).into_owned()).zip(0..).collect();
        let are_names = places.len() == self.labels.len() && !places.contains_key("");
        if are_names {
            self.labels = names.iter().map(|name| normalised(name).into_owned()).collect();
            self.places = places;
            self.coverage = Coverage::Named;
        }
        are_names
    }

    /// Takes note of what a file says of one edge.
    pub fn note_direction(&mut self, is_directed: bool, line: usize) {
        if is_directed { self.set_directed(line) } else { _ = self.first_undirected.get_or_insert(line) }
    }

    /// Whether the file gives each vertex a mode.
    pub fn has_modes(&self) -> bool {
        self.attributes.iter().any(|attribute| attribute.name == MODE_ATTRIBUTE)
    }

    /// Puts the first so many vertices in one mode, and the others in a second.
    pub fn set_first_mode(&mut self, size: usize) {
        self.set_modes((0..self.labels.len()).map(|vertex| vertex >= size).collect());
    }

    /// Takes note of which vertices are in the second mode. They get the attribute that networkx has for that.
    pub fn set_modes(&mut self, is_second: Vec<bool>) {
        let values = is_second.into_iter().map(|is_second| u8::from(is_second).to_string());
        self.attributes.push(Attribute::inferred(MODE_ATTRIBUTE, values.collect()));
    }

    pub fn set_directed(&mut self, line: usize) {
        if !matches!(self.direction, Direction::Directed(_)) {
            self.direction = Direction::Directed(line);
        }
    }

    /// Whether two vertices have no edges but one between them.
    pub fn is_lone_pair(&self, pair: [usize; 2]) -> bool {
        self.arcs.iter().filter(|(from, to)| pair.contains(from) || pair.contains(to)).nth(1).is_none()
    }

    pub fn add_edge(&mut self, from: usize, to: usize, line: usize) -> Result<()> {
        require!(
            self.arcs.len().max(self.values.len()) < 2 * MAX_PAIRS,
            "{}too many edges; the limit is {MAX_PAIRS}",
            at(line)
        );
        let weight = self.weight.take().unwrap_or(1.0);
        self.values.extend((self.purpose == Purpose::Values).then_some((from as u32, to as u32, weight)));
        self.add_arc(from, to, line);
        Ok(())
    }

    fn add_arc(&mut self, from: usize, to: usize, line: usize) {
        let [source, target] = [&self.labels[from], &self.labels[to]];
        if from == to {
            self.loops.add(|| format!("{}{source:?} is joined to itself", at(line)));
        } else if self.arcs.contains(from, to) {
            self.repeats.add(|| format!("{}the edge from {source:?} to {target:?} is repeated", at(line)));
        } else {
            self.arcs.insert(from, to);
        }
    }

    /// Takes note of an edge's weight or truth value, and tells whether there is an edge at all.
    pub fn weigh(&mut self, column: &str, weight: &str, line: usize) -> Result<bool> {
        let value = parse_weight(weight);
        require!(
            value.is_some(),
            "{}the edge's {column:?} must be a number or a truth value, not {weight:?}",
            at(line)
        );
        if self.purpose == Purpose::Values {
            self.marks.note(weight, line);
        }
        if value != Some(1.0) {
            let finding = if value == Some(0.0) { &mut self.absences } else { &mut self.weights };
            finding.add(|| format!("{}the edge's {column:?} is {weight:?}", at(line)));
        }
        self.weight = value.filter(|&value| value != 0.0);
        if let Some(weight) = self.weight.filter(|&weight| weight != 1.0) {
            let has_room = self.common_weights.len() <= FEW_WEIGHTS;
            match self.common_weights.iter_mut().find(|(known, _)| *known == weight) {
                Some((_, count)) => *count += 1,
                None if has_room => self.common_weights.push((weight, 1)),
                None => {}
            }
        }
        Ok(value != Some(0.0))
    }

    /// Takes note of an edge's named values, and tells whether there is an edge at all.
    pub fn weigh_by_name<'a>(
        &mut self,
        values: impl IntoIterator<Item = (&'a str, &'a str)>,
        line: usize,
    ) -> Result<bool> {
        let mut is_tied = None;
        for (name, text) in values {
            let text = text.trim();
            if name == UNOBSERVED {
                check_observed(text, line)?;
            } else if self.edge_values.note(name, text, line)? {
                is_tied = Some(self.weigh(name, text, line)? && is_tied != Some(false));
            }
        }
        if is_tied.is_none() {
            self.edge_values.first_unweighted.get_or_insert(line);
        }
        Ok(is_tied != Some(false))
    }

    /// Once all edges are read: refuses a value that some of them lack, and names those that are not used.
    pub fn account_for_values(&mut self, are_dismissed: bool) -> Result<()> {
        let values = &self.edge_values;
        if let (Purpose::Values, Some(name), Some(line)) =
            (self.purpose, values.weight(), values.first_unweighted)
        {
            return Err(invalid!(
                "{}an edge has no {name:?}, although others have; give each edge its value",
                at(line)
            ));
        }
        self.notes.extend(values.unused().map(|name| format!("the edges' {name:?} is not used")));
        // They may be the couplings of a spin glass.
        if let (Purpose::Sites, false, Some(name)) = (self.purpose, are_dismissed, values.unused_numbers()) {
            self.weights.add(|| format!("the edges have the value {name:?}"));
        }
        Ok(())
    }

    /// Adds an entry of a matrix, where 0 is the usual way to say that there is no edge.
    pub fn add_entry(&mut self, from: usize, to: usize, entry: &str, line: usize) -> Result<()> {
        if parse_weight(entry) != Some(0.0) && self.weigh("weight", entry, line)? {
            self.add_edge(from, to, line)?;
        }
        Ok(())
    }

    /// Takes note of other data that tell one edge from another.
    pub fn add_edge_data(&mut self, describe: impl Fn() -> String) {
        self.weights.add(describe);
    }

    /// Moves each vertex to its place among other labels. Vertices that share a place become one.
    pub fn relabelled(mut self, labels: &[String], places: &[usize]) -> Self {
        if labels == self.labels && places.iter().copied().eq(0..labels.len()) {
            return self;
        }
        let mut lines = vec![0; labels.len()];
        places.iter().zip(&self.lines).for_each(|(&place, &line)| lines[place] = line);
        let old = Self {
            arcs: std::mem::take(&mut self.arcs),
            lines: std::mem::replace(&mut self.lines, lines),
            ..Self::default()
        };
        self.labels = labels.to_vec();
        self.places = labels.iter().cloned().zip(0..).collect();
        for (from, to, _) in &mut self.values {
            [*from, *to] = [*from, *to].map(|end| places[end as usize] as u32);
        }
        for (from, to) in old.arcs.iter() {
            self.add_arc(places[from], places[to], old.lines[from].max(old.lines[to]));
        }
        self
    }

    /// Whether the network is directed, or else why the file does not settle that.
    pub fn is_directed(&self, directions: Directions) -> Result<bool, String> {
        let one_way = self.one_way_arc();
        let is_declared = matches!(self.direction, Direction::Directed(_))
            || self.direction == Direction::DeclaredArcs && one_way.is_some();
        let or_undirected = "`undirected` to join each pair that has an arc";
        match (directions, self.direction, self.first_undirected, one_way) {
            (Directions::Dropped, ..) => Ok(false),
            (_, Direction::Directed(_), Some(line), _) => {
                Err(format!("{}this edge has no direction, but others have; give {or_undirected}", at(line)))
            }
            (Directions::Kept, Direction::Undirected, ..) | (Directions::Kept, _, Some(_), _) => {
                Err("the file says that its edges have no direction; leave out `directed`".into())
            }
            _ if self.purpose == Purpose::Sites && (is_declared || directions == Directions::Kept) => Err(
                format!("the edges are directed, and those of a spin system are not; give {or_undirected}"),
            ),
            _ if is_declared || directions == Directions::Kept => Ok(true),
            (_, Direction::Arcs, _, Some(arc)) | (_, Direction::Unstated, _, Some(arc))
                if self.direction == Direction::Arcs || self.arcs.mutual_pairs > 0 =>
            {
                Err(format!(
                    "{} is not returned, so the graph may be directed; give `directed` if it is, or {or_undirected}",
                    self.describe(arc)
                ))
            }
            _ => Ok(false),
        }
    }

    /// Whether it is a matrix with values on one side of its diagonal alone.
    pub fn is_triangular(&self) -> bool {
        let values = || self.values.iter();
        self.direction == Direction::Arcs
            && (values().all(|(i, j, _)| i <= j) || values().all(|(i, j, _)| i >= j))
    }

    fn one_way_arc(&self) -> Option<(usize, usize)> {
        self.arcs.iter().find(|&(from, to)| !self.arcs.contains(to, from))
    }

    pub fn describe(&self, (from, to): (usize, usize)) -> String {
        format!("the edge from {:?} to {:?}", self.labels[from], self.labels[to])
    }

    /// Refuses what a simple graph cannot have, unless it may be dropped. Says what that drops.
    pub fn check_simple(&self, simplify: bool, directions: Directions) -> Result<Vec<String>> {
        if self.purpose == Purpose::Values {
            return Ok(Vec::new());
        }
        let is_returned = |&(from, to): &(usize, usize)| self.arcs.contains(to, from);
        let returned = self.arcs.mutual_pairs;
        let one_way = self.one_way_arc();
        let has_repeats = self.direction == Direction::Undirected && one_way.is_some() && returned > 0;
        let reversed = if has_repeats { self.arcs.iter().find(is_returned) } else { None };
        let reversed = Finding {
            count: reversed.map_or(0, |_| returned),
            first: reversed.map(|arc| format!("{} is repeated", self.describe(arc))),
        };
        let findings = [
            (&self.weights, "weight"),
            (&self.absences, "untied pair"),
            (&self.loops, "loop"),
            (&self.repeats, "repeated edge"),
            (&reversed, "reversed repeat"),
        ];
        let not_simple =
            findings.iter().find_map(|(finding, _)| finding.first.as_ref()).filter(|_| !simplify);
        const SIMPLIFY: &str =
            "give `simplify` to drop weights, loops and repeats, where a weight of 0 is no edge";
        let remedy = match self.purpose {
            Purpose::Pairs => "list each pair once, with only its two vertices".into(),
            Purpose::Sites => format!("{SIMPLIFY}, or give the file as `couplings` to keep its values"),
            Purpose::Network | Purpose::Values => SIMPLIFY.into(),
        };
        let refusals =
            [not_simple.map(|first| format!("{first}; {remedy}")), self.is_directed(directions).err()];
        let refusals: Vec<_> = refusals.into_iter().flatten().collect();
        require!(refusals.is_empty(), "{}", refusals.join(". Also, "));

        let dropped = findings.iter().filter(|(finding, _)| finding.count > 0);
        let dropped: Vec<_> = dropped.map(|(finding, noun)| counted(finding.count, noun)).collect();
        let notes = [
            self.weights_taken_for_edges(),
            (!dropped.is_empty()).then(|| format!("`simplify` dropped {}", dropped.join(", "))),
            (directions == Directions::Dropped && self.is_directed(Directions::AsInFile) != Ok(false)).then(
                || {
                    let arcs = counted(self.arcs.len(), "arc");
                    format!(
                        "`undirected` dropped the directions of {arcs}, and merged {}",
                        counted(returned, "mutual pair")
                    )
                },
            ),
        ];
        Ok(notes.into_iter().flatten().collect())
    }

    fn weights_taken_for_edges(&self) -> Option<String> {
        let mut weights = self.common_weights.clone();
        weights.sort_by(|first, second| first.0.total_cmp(&second.0));
        let listed: Vec<_> =
            weights.iter().map(|&(weight, count)| format!("{weight} ({})", counted(count, "time"))).collect();
        let are_few = (1..=FEW_WEIGHTS).contains(&listed.len());
        are_few.then(|| format!("beside 1, `simplify` took these values for edges: {}", listed.join(", ")))
    }

    pub fn arcs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.arcs.iter()
    }

    /// The edges, each once and in either direction.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.edges_of(NetworkKind::Undirected)
    }

    /// Those, or the arcs if the network is directed.
    pub fn edges_of(&self, kind: NetworkKind) -> impl Iterator<Item = (usize, usize)> {
        self.arcs.iter().filter(move |&(from, to)| {
            kind.is_directed() || from < to || self.arcs.mutual_pairs == 0 || !self.arcs.contains(to, from)
        })
    }
}

/// How a message begins that is about a line. Data in memory have none, and give 0.
pub fn at(line: usize) -> String {
    if line == 0 { String::new() } else { format!("line {line}: ") }
}

/// Refuses an edge that is marked as [`UNOBSERVED`].
pub fn check_observed(mark: &str, line: usize) -> Result<()> {
    require!(
        parse_weight(mark) != Some(1.0),
        "{}the tie is marked as missing; leave it out, and list its pair in `missing`",
        at(line)
    );
    Ok(())
}

/// A number, or 1 or 0 for a truth value.
pub fn parse_weight(text: &str) -> Option<f64> {
    parse_local_number(text).or_else(|| parse_truth(text).map(f64::from))
}

pub fn parse_truth(text: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| text.trim().eq_ignore_ascii_case(word));
    let is_true = is_among(&["true", "t", "yes", "y", "present"]);
    (is_true || is_among(&["false", "f", "no", "n", "absent", "none"])).then_some(is_true)
}
