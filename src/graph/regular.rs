//! Random regular graphs. Stored results hold only the seed, so the graph of a seed must never change.

use crate::rng::{ChainRng, split};
use std::collections::HashSet;

/// Pairs the sites' ends at random, and mends each loop or repeat by switching it with a random edge. For
/// a fixed degree, the law of this tends to the uniform one as the sites grow. Such a graph must exist.
pub fn random_regular(degree: u32, sites: u32, seed: u64) -> Vec<[u32; 2]> {
    // Few switches are possible in a dense graph, so that is made as the complement of a sparse one.
    if 2 * degree >= sites {
        let absent: HashSet<_> = random_regular(sites - 1 - degree, sites, seed).into_iter().collect();
        return (0..sites)
            .flat_map(|j| (0..j).map(move |i| [i, j]))
            .filter(|pair| !absent.contains(pair))
            .collect();
    }
    let mut uniforms = ChainRng::new(seed, 0).start_uniforms();
    let mut below = |range: usize| split(uniforms.next().unwrap_or(0), range as u32).0 as usize;
    let mut ends: Vec<_> = (0..degree * sites).map(|end| end / degree).collect();
    loop {
        for last in (1..ends.len()).rev() {
            ends.swap(last, below(last + 1));
        }
        if let Some(edges) = made_simple(ends.as_chunks().0, &mut below) {
            return edges;
        }
    }
}

/// It gives up if some pair cannot be mended, which happens only in tiny graphs.
fn made_simple(pairs: &[[u32; 2]], below: &mut impl FnMut(usize) -> usize) -> Option<Vec<[u32; 2]>> {
    const ATTEMPTS: usize = 1000;
    let ordered = |i: u32, j: u32| [i.min(j), i.max(j)];
    let mut present = HashSet::new();
    let (mut edges, faulty): (Vec<_>, Vec<_>) =
        pairs.iter().map(|&[i, j]| ordered(i, j)).partition(|&[i, j]| i != j && present.insert([i, j]));
    for [i, j] in faulty {
        let switch = |_| {
            let end = below(2 * edges.len());
            let other = edges.get(end / 2)?;
            let made = [ordered(i, other[end % 2]), ordered(j, other[1 - end % 2])];
            let is_new = |edge: &[u32; 2]| edge[0] != edge[1] && !present.contains(edge);
            (made[0] != made[1] && made.iter().all(is_new)).then_some((end / 2, made))
        };
        let (place, made) = (0..ATTEMPTS).find_map(switch)?;
        present.remove(&edges.swap_remove(place));
        present.extend(made);
        edges.extend(made);
    }
    Some(edges)
}
