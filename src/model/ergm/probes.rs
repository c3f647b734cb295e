//! Structured graphs that may lie in wells which the usual starts never reach.

use super::compiled::CompiledErgm;
use super::statistics::Shape;
use crate::graph::Graph;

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
    let vertices = model.vertices();
    let rank = ranks(model);
    let mut probes = Vec::new();
    let mut add = |name: String, is_joined: &dyn Fn(usize, usize) -> bool| {
        let complement = Graph::from_pairs(vertices, |i, j| !is_joined(i, j));
        let complement_name = format!("complement of {name}");
        probes.extend([(name, Graph::from_pairs(vertices, is_joined)), (complement_name, complement)]);
    };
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
    let statistics = model.statistics.names().iter().zip(model.statistics.shapes());
    let classes = statistics.filter_map(|(name, shape)| {
        if let Shape::SameClass(classes) = shape { Some((name, classes)) } else { None }
    });
    for (name, classes) in classes.take(ATTRIBUTES) {
        add(format!("the blocks of {name}"), &|i, j| classes[i] == classes[j]);
    }
    within_budget(model, probes)
}

/// Each vertex's place when they are sorted by how much they favour edges, the most first.
fn ranks(model: &CompiledErgm) -> Vec<usize> {
    let mut order: Vec<_> = (0..model.vertices()).collect();
    order.sort_by_key(|&i| std::cmp::Reverse(model.tables.by_vertex.get(i)));
    let mut ranks = vec![0; order.len()];
    order.into_iter().enumerate().for_each(|(rank, i)| ranks[i] = rank);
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
        let rows = if model.tables.has_side_partners() { 1.0 + 2.0 * edges / vertices } else { 1.0 };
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
