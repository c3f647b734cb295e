//! What a graph file says, before it is made simple and matched with a vertex table.

use crate::error::{Result, require};
use crate::graph::{Attribute, Graph, MAX_VERTICES};
use crate::text::{counted, normalised, parse_local_number};
use std::collections::HashMap;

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
    /// Some are directed, from this line on.
    Directed(usize),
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
    pub labels: Vec<String>,
    /// The line on which each label first stands.
    pub lines: Vec<usize>,
    pub coverage: Coverage,
    pub direction: Direction,
    pub attributes: Vec<Attribute>,
    /// What was passed over or assumed, for the user to see.
    pub notes: Vec<String>,
    places: HashMap<String, usize>,
    /// For each vertex, a bit for each arc that leaves it.
    arcs: Vec<[u64; MAX_VERTICES / 64]>,
    weights: Finding,
    absences: Finding,
    loops: Finding,
    repeats: Finding,
}

impl Listing {
    pub fn new(coverage: Coverage, direction: Direction) -> Self {
        Self { coverage, direction, ..Self::default() }
    }

    /// Vertices that are known by their positions from 1.
    pub fn numbered(vertices: usize, direction: Direction, line: usize) -> Result<Self> {
        Graph::check_size(vertices)?;
        let mut listing = Self::new(Coverage::Positions, direction);
        (1..=vertices).try_for_each(|number| listing.vertex(&number.to_string(), line).map(drop))?;
        Ok(listing)
    }

    pub fn find(&self, label: &str) -> Option<usize> {
        self.places.get(&*normalised(label)).copied()
    }

    /// The place of a vertex, which is added if it is new.
    pub fn vertex(&mut self, label: &str, line: usize) -> Result<usize> {
        if let Some(place) = self.find(label) {
            return Ok(place);
        }
        require!(
            self.labels.len() < MAX_VERTICES,
            "line {line}: too many vertices; the limit is {MAX_VERTICES}"
        );
        let label = normalised(label).into_owned();
        self.places.insert(label.clone(), self.labels.len());
        self.labels.push(label);
        self.lines.push(line);
        self.arcs.push([0; _]);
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

    pub fn set_directed(&mut self, line: usize) {
        if !matches!(self.direction, Direction::Directed(_)) {
            self.direction = Direction::Directed(line);
        }
    }

    fn has_arc(&self, from: usize, to: usize) -> bool {
        self.arcs[from][to / 64] >> (to % 64) & 1 == 1
    }

    fn arcs(&self) -> impl Iterator<Item = (usize, usize)> {
        let words =
            self.arcs.iter().enumerate().flat_map(|(from, row)| (0..).zip(row).map(move |word| (from, word)));
        words.flat_map(|(from, (index, &word))| {
            crate::bits::ones(word).map(move |bit| (from, 64 * index + bit))
        })
    }

    /// Whether two vertices have no edges but one between them.
    pub fn is_lone_pair(&self, pair: [usize; 2]) -> bool {
        self.arcs().filter(|(from, to)| pair.contains(from) || pair.contains(to)).nth(1).is_none()
    }

    pub fn add_edge(&mut self, from: usize, to: usize, line: usize) {
        let [source, target] = [&self.labels[from], &self.labels[to]];
        if from == to {
            self.loops.add(|| format!("line {line}: {source:?} is joined to itself"));
        } else if self.has_arc(from, to) {
            self.repeats.add(|| format!("line {line}: the edge from {source:?} to {target:?} is repeated"));
        } else {
            self.arcs[from][to / 64] |= 1 << (to % 64);
        }
    }

    /// Takes note of an edge's weight or truth value, and tells whether there is an edge at all.
    pub fn weigh(&mut self, column: &str, weight: &str, line: usize) -> Result<bool> {
        let value = parse_weight(weight);
        require!(
            value.is_some(),
            "line {line}: the edge's {column:?} must be a number or a truth value, not {weight:?}"
        );
        if value != Some(1.0) {
            let finding = if value == Some(0.0) { &mut self.absences } else { &mut self.weights };
            finding.add(|| format!("line {line}: the edge's {column:?} is {weight:?}"));
        }
        Ok(value != Some(0.0))
    }

    /// Adds an entry of a matrix, where 0 is the usual way to say that there is no edge.
    pub fn add_entry(&mut self, from: usize, to: usize, entry: &str, line: usize) -> Result<()> {
        if parse_weight(entry) != Some(0.0) && self.weigh("weight", entry, line)? {
            self.add_edge(from, to, line);
        }
        Ok(())
    }

    /// Takes note of other data that tell one edge from another.
    pub fn add_edge_data(&mut self, describe: impl FnOnce() -> String) {
        self.weights.add(describe);
    }

    /// Moves each vertex to its place among other labels. Vertices that share a place become one.
    pub fn relabelled(mut self, labels: &[String], places: &[usize]) -> Self {
        let mut lines = vec![0; labels.len()];
        places.iter().zip(&self.lines).for_each(|(&place, &line)| lines[place] = line);
        let old = Self {
            arcs: std::mem::take(&mut self.arcs),
            lines: std::mem::replace(&mut self.lines, lines),
            ..Self::default()
        };
        self.labels = labels.to_vec();
        self.places = labels.iter().cloned().zip(0..).collect();
        self.arcs = vec![[0; _]; labels.len()];
        for (from, to) in old.arcs() {
            self.add_edge(places[from], places[to], old.lines[from].max(old.lines[to]));
        }
        self
    }

    /// Refuses what a simple undirected graph cannot have, unless it may be dropped. Says what that drops.
    pub fn check_simple(&self, simplify: bool, undirected: bool) -> Result<Vec<String>> {
        let pair = |(from, to): (usize, usize)| {
            format!("the edge from {:?} to {:?}", self.labels[from], self.labels[to])
        };
        let is_returned = |&(from, to): &(usize, usize)| self.has_arc(to, from);
        let returned = self.arcs().filter(is_returned).count() / 2;
        let one_way = self.arcs().find(|arc| !is_returned(arc));
        let directed = match self.direction {
            Direction::Directed(line) => Some(format!("line {line}: the edges are directed")),
            Direction::Undirected => None,
            Direction::Unstated if returned == 0 => None,
            Direction::Unstated | Direction::Arcs => {
                one_way.map(|arc| format!("{} is not returned, so the graph is directed", pair(arc)))
            }
        };
        let reversed = self
            .arcs()
            .find(is_returned)
            .filter(|_| self.direction == Direction::Undirected && one_way.is_some());
        let reversed = Finding {
            count: reversed.map_or(0, |_| returned),
            first: reversed.map(|arc| format!("{} is repeated", pair(arc))),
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
        let refusals = [
            not_simple.map(|first| format!("{first}; give `simplify` to drop weights, loops and repeats, where a weight of 0 is no edge")),
            directed.as_ref().filter(|_| !undirected).map(|why| format!("{why}; give `undirected` to join each pair that has an arc")),
        ];
        let refusals: Vec<_> = refusals.into_iter().flatten().collect();
        require!(refusals.is_empty(), "{}", refusals.join(". Also, "));

        let dropped = findings.iter().filter(|(finding, _)| finding.count > 0);
        let dropped: Vec<_> = dropped.map(|(finding, noun)| counted(finding.count, noun)).collect();
        let notes = [
            (!dropped.is_empty()).then(|| format!("`simplify` dropped {}", dropped.join(", "))),
            directed.map(|_| {
                let arcs = counted(self.arcs().count(), "arc");
                format!(
                    "`undirected` dropped the directions of {arcs}, and merged {}",
                    counted(returned, "mutual pair")
                )
            }),
        ];
        Ok(notes.into_iter().flatten().collect())
    }

    pub fn graph(&self) -> Graph {
        Graph::from_edges(self.labels.len(), self.arcs())
    }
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
