//! What a search with few chains watches beside the model's statistics.

use super::compiled::Compiled;
use super::lists::Lists;
use crate::graph::{NetworkKind, Pair, SparseGraph};
use crate::model::ergm::shape::{Ends, Function, Pairs, Shape};
use crate::model::ergm::{Conserved, Statistics};
use crate::simd::Simd;

/// The observed edges are counted in at most so many classes, of at least so many edges.
const MOST_CLASSES: f64 = 12.0;
const FEWEST_EDGES: usize = 32;

pub struct Watched {
    /// The usual statistics that the model lacks.
    usual: Option<Statistics>,
    /// The observed edges that may go, from the least likely to the likeliest. Those that survive are the last trace of that
    /// start. An unlikely edge tells more and a likely one goes more slowly, so each class has its own count.
    classes: Vec<Vec<Pair>>,
}

impl Watched {
    pub fn new(model: &Compiled) -> Self {
        let classes = model.observed.as_ref().map_or_else(Vec::new, |observed| classes(model, observed));
        Self { usual: Statistics::of_entries(model.dyads, usual_statistics(model)).ok(), classes }
    }

    pub fn names(&self) -> Vec<String> {
        let usual = self.usual.iter().flat_map(Statistics::names).cloned();
        let kept = (1..=self.classes.len()).map(|class| format!("observed edges left, class {class}"));
        usual.chain(["products of degrees".into()]).chain(kept).collect()
    }

    /// How many of the last names count observed edges.
    pub fn class_count(&self) -> usize {
        self.classes.len()
    }

    pub fn values(&self, graph: &SparseGraph) -> Vec<f64> {
        let mut values = self.usual.as_ref().map_or_else(Vec::new, |usual| usual.count_sparse(graph));
        let product = |(i, j)| (graph.row(i).len() * graph.row(graph.dyads().in_row(j)).len()) as f64;
        values.push(graph.edges().map(product).sum());
        let left = |class: &Vec<Pair>| {
            class.iter().filter(|&&[i, j]| graph.has(i as usize, j as usize)).count() as f64
        };
        values.extend(self.classes.iter().map(left));
        values
    }
}

fn usual_statistics(model: &Compiled) -> Vec<(String, Shape)> {
    let conserved = model.ergm.restrictions.conserved;
    let counted = model.ergm.compiled.counted.shapes();
    let stars = |ends| Shape::ByDegree(ends, Function::choices(2, model.dyads.vertices));
    let mut usual = match model.dyads.kind {
        NetworkKind::Undirected => vec![("kstar2", stars(Ends::Both)), ("triangle", Shape::Triangles)],
        NetworkKind::Directed => vec![
            ("ostar2", stars(Ends::Tails)),
            ("istar2", stars(Ends::Heads)),
            ("mutual", Shape::Mutual),
            ("triangle", Shape::Triples { transitive: true, cyclic: true }),
        ],
        NetworkKind::Bipartite(_) => vec![("b1star2", stars(Ends::Tails)), ("b2star2", stars(Ends::Heads))],
    };
    usual.extend(conserved.is_none().then_some(("edges", Shape::Edges)));
    // Triangles are the dearest to count.
    let is_of_triangles = |shape: &Shape| {
        matches!(shape, Shape::Triangles | Shape::Triples { .. } | Shape::ByPartners(Pairs::Tied, ..))
    };
    usual.retain(|(_, shape)| match shape {
        Shape::ByDegree(..) if conserved == Some(Conserved::Degrees) => false,
        _ if is_of_triangles(shape) => !counted.iter().any(is_of_triangles),
        _ => !counted.contains(shape),
    });
    usual.into_iter().map(|(name, shape)| (name.into(), shape)).collect()
}

fn classes(model: &Compiled, observed: &SparseGraph) -> Vec<Vec<Pair>> {
    let Compiled { dyads, weights, ergm, .. } = model;
    let lists = Lists::new(*dyads, Simd::best(), observed.pairs());
    let fixed_rows =
        ergm.restrictions.conserved.and_then(Conserved::ends).map_or(0..0, |ends| ends.rows(*dyads));
    let degree = |row: usize| observed.row(row).len();
    // A row that is joined to every vertex that can have an edge stays so.
    let can_have_edges = |row: usize| degree(row) > 0 || !fixed_rows.contains(&row);
    let [tails, heads] = dyads.sides().map(|side| side.map(|vertex| vertex as usize));
    let available = [
        heads.filter(|&j| can_have_edges(dyads.in_row(j))).count(),
        tails.filter(|&i| can_have_edges(i)).count(),
    ];
    let is_forced = |pair: Pair| {
        (0..2).any(|end| {
            let (row, _) = dyads.ends_of(pair)[end];
            let (own_other_row, _) = dyads.ends_of([pair[end]; 2])[1 - end];
            let counts_itself = dyads.kind.first_mode().is_none() && can_have_edges(own_other_row);
            fixed_rows.contains(&row) && degree(row) + usize::from(counts_itself) == available[end]
        })
    };
    let log_odds = |pair: Pair| {
        let rows = dyads.ends_of(pair).into_iter().filter(|(row, _)| fixed_rows.contains(row));
        weights.log_odds(&lists, pair) + rows.map(|(row, _)| libm::log(degree(row) as f64)).sum::<f64>()
    };
    let free = observed.pairs().filter(|&pair| !ergm.restrictions.holds(pair) && !is_forced(pair));
    let mut edges: Vec<_> = free.map(|pair| (log_odds(pair), pair)).collect();
    edges.sort_by(|first, second| first.0.total_cmp(&second.0));
    let (Some(&(least, _)), Some(&(most, _))) = (edges.first(), edges.last()) else { return Vec::new() };
    let width = ((most - least) / (MOST_CLASSES - 1.0)).max(1.0);
    let mut classes: Vec<Vec<Pair>> = Vec::new();
    let bin = |log_odds: f64| ((log_odds - least) / width) as u32;
    for alike in edges.chunk_by(|first, second| bin(first.0) == bin(second.0)) {
        let pairs = alike.iter().map(|&(_, pair)| pair);
        match classes.last_mut() {
            Some(last) if last.len().min(alike.len()) < FEWEST_EDGES => last.extend(pairs),
            _ => classes.push(pairs.collect()),
        }
    }
    // In order, they are looked up with few waits for memory.
    classes.iter_mut().for_each(|class| class.sort_unstable());
    classes
}
