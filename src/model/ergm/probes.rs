//! Structured graphs that may lie in wells which the usual starts never reach.

use super::compiled::CompiledErgm;
use super::shape::{PairValues, Shape};
use crate::graph::{Graph, NetworkKind};

/// Each family has up to this many sizes.
const SIZES: usize = 5;
/// The most attributes whose blocks become probes.
const ATTRIBUTES: usize = 3;
/// The words of rows that all probes together may read while their edges drain. A dense probe on 1,500
/// vertices would take all of this, which is some seconds.
const DRAINING_BUDGET: f64 = 2e10;

/// Cliques, disjoint cliques, complete bipartite graphs, rings, blocks by attribute, and the
/// complements of all these. On a large network, the densest are left out.
pub fn probes(model: &CompiledErgm) -> Vec<(String, Graph)> {
    let dyads = model.dyads();
    let mut probes = Vec::new();
    let mut add = |name: String, is_joined: &dyn Fn(usize, usize) -> bool| {
        let complement = Graph::from_pairs(dyads, |i, j| !is_joined(i, j));
        let complement_name = format!("complement of {name}");
        probes.extend([(name, Graph::from_pairs(dyads, is_joined)), (complement_name, complement)]);
    };
    let rank = ranks(model);
    match dyads.kind {
        NetworkKind::Undirected => of_one_mode(&rank, &mut add),
        NetworkKind::Directed => {
            of_one_mode(&rank, &mut add);
            with_directions(&rank, &mut add);
        }
        NetworkKind::Bipartite(first_mode) => of_two_modes(&rank, first_mode, &mut add),
    }
    let mut attributes: Vec<(_, &[u32])> = Vec::new();
    for (name, shape) in model.statistics.names().iter().zip(model.statistics.shapes()) {
        match shape {
            Shape::SameClass(classes) => attributes.push((name, classes)),
            Shape::PairValues(PairValues::Between { classes, .. })
                if attributes.iter().all(|(_, other)| **other != **classes) =>
            {
                attributes.push((name, classes))
            }
            _ => {}
        }
    }
    for (name, classes) in attributes.into_iter().take(ATTRIBUTES) {
        add(format!("the blocks of {name}"), &|i, j| classes[i] == classes[j]);
    }
    within_budget(model, probes)
}

/// Takes a probe's name, and the rule for whether it has an edge from i to j.
type Add<'a> = dyn FnMut(String, &dyn Fn(usize, usize) -> bool) + 'a;

fn of_one_mode(rank: &[usize], add: &mut Add) {
    let vertices = rank.len();
    for size in sizes(1, vertices / 2) {
        let name = if size == 1 {
            "a star".into()
        } else {
            format!("complete bipartite {size} by {}", vertices - size)
        };
        add(name, &|i, j| (rank[i] < size) != (rank[j] < size));
    }
    for size in sizes(3, vertices - 1) {
        add(format!("a clique of {size}"), &|i, j| rank[i].max(rank[j]) < size);
    }
    for size in sizes(2, vertices / 2) {
        add(format!("disjoint cliques of {size}"), &|i, j| rank[i] / size == rank[j] / size);
    }
    for size in sizes(2, vertices / 4) {
        add(format!("{size} hubs"), &|i, j| rank[i].min(rank[j]) < size);
    }
    for reach in [1, 2] {
        add(format!("a ring of degree {}", 2 * reach), &|i, j| {
            i.abs_diff(j).min(vertices - i.abs_diff(j)) <= reach
        });
    }
}

fn with_directions(rank: &[usize], add: &mut Add) {
    let vertices = rank.len();
    for size in sizes(1, vertices / 2) {
        add(format!("{size} sending to all"), &|i, _| rank[i] < size);
        add(format!("{size} receiving from all"), &|_, j| rank[j] < size);
    }
    let half = vertices / 2;
    add("one half sending to the other".into(), &|i, j| rank[i] < half && rank[j] >= half);
    add("a ranking".into(), &|i, j| rank[i] < rank[j]);
    add("a cycle of three groups".into(), &|i, j| (rank[i] + 1) % 3 == rank[j] % 3);
    add("a cycle".into(), &|i, j| (i + 1) % vertices == j);
}

/// Each vertex is ranked within its mode, and an edge's tail is in the first.
fn of_two_modes(rank: &[usize], first_mode: usize, add: &mut Add) {
    let [tails, heads] = [first_mode, rank.len() - first_mode];
    for size in sizes(1, tails / 2) {
        add(format!("{size} of the first mode joined to all"), &|i, _| rank[i] < size);
    }
    for size in sizes(1, heads / 2) {
        add(format!("{size} of the second mode joined to all"), &|_, j| rank[j] < size);
    }
    let smaller = tails.min(heads);
    for size in sizes(2, smaller - 1) {
        add(format!("a block of {size} by {size}"), &|i, j| rank[i].max(rank[j]) < size);
    }
    for blocks in sizes(2, smaller) {
        add(format!("{blocks} disjoint blocks"), &|i, j| rank[i] % blocks == rank[j] % blocks);
    }
}

/// Each vertex's place in its mode, when they are sorted by how much they favour edges, the most first.
fn ranks(model: &CompiledErgm) -> Vec<usize> {
    let mut order: Vec<_> = (0..model.vertices()).collect();
    let first_mode = model.dyads().kind.first_mode().unwrap_or(order.len());
    order.sort_by_key(|&i| (i >= first_mode, std::cmp::Reverse(model.tables.by_row.get(i))));
    let mut ranks = vec![0; order.len()];
    order
        .into_iter()
        .enumerate()
        .for_each(|(place, i)| ranks[i] = if i < first_mode { place } else { place - first_mode });
    ranks
}

/// Sizes that grow by equal ratios from `least` to `most`.
fn sizes(least: usize, most: usize) -> Vec<usize> {
    let ratio = most as f64 / least as f64;
    let size =
        |index: usize| (least as f64 * libm::pow(ratio, index as f64 / (SIZES - 1) as f64)).round() as usize;
    let mut sizes: Vec<_> = (0..SIZES).map(size).filter(|_| least <= most).collect();
    sizes.dedup();
    sizes
}

/// Keeps the cheapest probes, in their order. The complete graph is tried in any case.
fn within_budget(model: &CompiledErgm, mut probes: Vec<(String, Graph)>) -> Vec<(String, Graph)> {
    let vertices = model.vertices() as f64;
    let cost = |graph: &Graph| {
        let edges = graph.edge_count() as f64;
        // A step reads the rows of its pair, and under gwesp those of their shared partners.
        let rows = 1.0 + model.tables.loops_over_neighbours() as f64 * 2.0 * edges / vertices;
        edges * rows * vertices / 64.0
    };
    let mut costs: Vec<_> = probes.iter().map(|(_, graph)| cost(graph)).collect();
    costs.sort_by(f64::total_cmp);
    let mut total = 0.0;
    let too_dear = costs.into_iter().find(|cost| {
        total += cost;
        total > DRAINING_BUDGET
    });
    probes.retain(|(_, graph)| too_dear.is_none_or(|too_dear| cost(graph) < too_dear));
    probes
}
