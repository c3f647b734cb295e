//! All free pairs of a network, in classes on which some dyad-independent statistics agree.

use super::Ergm;
use super::shape::{Shape, classes_by_key};
use crate::error::{Result, require};
use crate::graph::{Dyads, NetworkKind, Pair, SparseGraph};
use crate::text::count;
use std::collections::HashMap;

/// A pass over this many classes of pairs takes a core some minutes.
const MOST_CLASSES: usize = 1 << 34;
/// An attribute with more levels than this, such as a household, has its matched pairs listed if they are at most so many.
const MANY_LEVELS: usize = 32;
const MOST_LISTED: usize = 1 << 21;

pub struct PairClasses<'a> {
    ergm: &'a Ergm,
    dyads: Dyads,
    /// Each with whether its matched pairs are listed.
    shapes: Vec<(&'a Shape, bool)>,
    /// The classes of vertices: the size of each, its first member and its last.
    classes: Vec<(f64, [u32; 2])>,
    /// The pairs that differ from their class.
    exceptions: Vec<Pair>,
}

/// The vertices of each level that has several.
fn groups(classes: &[u32]) -> Vec<Vec<u32>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    (0..).zip(classes).for_each(|(vertex, class)| groups.entry(class).or_default().push(vertex));
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// Two vertices with the same key add the same to a shape, with any other vertex.
fn keys(shape: &Shape, vertices: usize) -> Vec<u64> {
    match shape {
        Shape::SameClass(classes) => {
            let mut keys = vec![u64::MAX; vertices];
            groups(classes)
                .concat()
                .into_iter()
                .for_each(|vertex| keys[vertex as usize] = classes[vertex as usize].into());
            keys
        }
        Shape::EndValues(_, values) => values.iter().map(|value| value.to_bits()).collect(),
        Shape::PairValues(values) => (0..vertices).map(|vertex| values.key(vertex)).collect(),
        _ => vec![0; vertices],
    }
}

impl<'a> PairClasses<'a> {
    /// For some of a model's statistics. The pairs that it holds or that are missing are left out.
    pub fn new(ergm: &'a Ergm, statistics: &[usize]) -> Result<Self> {
        let (dyads, restrictions) = (ergm.network.dyads(), &*ergm.restrictions);
        let lists = [&restrictions.fixed, &restrictions.missing].into_iter().flatten();
        let mut exceptions: Vec<_> = lists.flat_map(SparseGraph::pairs).collect();
        let mut shapes = Vec::new();
        for shape in statistics.iter().map(|&statistic| &ergm.statistics().shapes()[statistic]) {
            let groups = if let Shape::SameClass(classes) = shape { groups(classes) } else { Vec::new() };
            let is_listed = groups.len() > MANY_LEVELS
                && groups.iter().map(|group| group.len().pow(2)).sum::<usize>() <= MOST_LISTED;
            for group in groups.iter().filter(|_| is_listed) {
                let pairs = group.iter().flat_map(|&i| group.iter().map(move |&j| dyads.pair(i, j)));
                exceptions.extend(pairs.filter(|&pair| dyads.contains(pair)));
            }
            shapes.push((shape, is_listed));
        }
        exceptions.sort_unstable();
        exceptions.dedup();

        let blocks = [&restrictions.fixed_blocks, &restrictions.free_blocks].into_iter().flatten();
        let by_class = shapes.iter().filter(|(_, is_listed)| !is_listed).map(|&(shape, _)| shape);
        let mut class_of: Vec<_> =
            (0..dyads.vertices as u32).map(|vertex| dyads.sides()[0].contains(&vertex).into()).collect();
        for shape in by_class.chain(blocks.flat_map(|blocks| blocks.shapes())) {
            let keys = keys(shape, dyads.vertices);
            class_of = classes_by_key(dyads.vertices, |vertex| (class_of[vertex], keys[vertex])).0;
        }
        let (class_of, firsts) = classes_by_key(dyads.vertices, |vertex| class_of[vertex]);
        let mut classes: Vec<_> = firsts.into_iter().map(|first| (0.0, [first as u32; 2])).collect();
        for (vertex, class) in (0..).zip(class_of) {
            let (size, [_, last]) = &mut classes[class as usize];
            (*size, *last) = (*size + 1.0, vertex);
        }
        require!(
            classes.len().pow(2) <= MOST_CLASSES,
            "the attributes tell {} kinds of vertices apart, and a fit takes up to {}; round their values",
            count(classes.len() as u64),
            count(MOST_CLASSES.isqrt() as u64)
        );
        Ok(Self { ergm, dyads, shapes, classes, exceptions })
    }

    /// The classes come in so many parts, of which the first has the exceptions.
    pub fn parts(&self) -> usize {
        1 + self.classes.len()
    }

    /// Visits the classes of one part, each with its number of pairs and what one edge adds to each statistic. An
    /// exception is taken out of its class by a negative number.
    pub fn for_each(&self, part: usize, mut visit: impl FnMut(f64, &[f64])) {
        let restrictions = &self.ergm.restrictions;
        let mut values = vec![0.0; self.shapes.len()];
        let mut add = |pairs: f64, [i, j]: Pair, with_listed: bool| {
            for (value, &(shape, is_listed)) in values.iter_mut().zip(&self.shapes) {
                *value = if is_listed && !with_listed {
                    0.0
                } else {
                    shape.of_pair(self.dyads.vertices, i as usize, j as usize)
                };
            }
            visit(pairs, &values);
        };
        let Some(own) = part.checked_sub(1) else {
            for &pair @ [i, j] in self.exceptions.iter().filter(|&&pair| !restrictions.holds_by_blocks(pair))
            {
                add(-1.0, pair, false);
                let mut lists = [&restrictions.fixed, &restrictions.missing].into_iter().flatten();
                if !lists.any(|pairs| pairs.has(i as usize, j as usize)) {
                    add(1.0, pair, true);
                }
            }
            return;
        };
        let (size, [tail, _]) = self.classes[own];
        let first = if self.dyads.kind.is_directed() { 0 } else { own };
        for (other, &(their_size, [_, head])) in self.classes.iter().enumerate().skip(first) {
            let pairs = match self.dyads.kind {
                _ if other != own => size * their_size,
                NetworkKind::Directed => size * (size - 1.0),
                _ => size * (size - 1.0) / 2.0,
            };
            let pair = self.dyads.pair(tail, head);
            if self.dyads.contains(pair) && !restrictions.holds_by_blocks(pair) {
                add(pairs, pair, false);
            }
        }
    }

    /// The observed edges that lie in no class.
    pub fn edges_left_out(&self) -> SparseGraph {
        let unconditional = self.ergm.restrictions.without_missing();
        let is_missing = |[i, j]: Pair| {
            self.ergm.restrictions.missing.as_ref().is_some_and(|pairs| pairs.has(i as usize, j as usize))
        };
        let observed = self.ergm.network.sparse_graph();
        let edges: Vec<_> = observed
            .iter()
            .flat_map(|graph| graph.pairs())
            .filter(|&pair| unconditional.holds(pair) || is_missing(pair))
            .collect();
        SparseGraph::of_pairs(self.dyads, &edges).expect("they are some edges of a graph")
    }
}
