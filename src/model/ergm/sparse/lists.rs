//! A graph that gains and loses edges, with a cache line for each vertex.

use crate::graph::{Dyads, Neighbours, Pair};
use crate::simd::Simd;

/// The neighbours that a row holds by itself.
const INLINE: usize = 15;
/// No vertex has this number, or one just below it.
const NONE: u32 = u32::MAX;
/// Beyond this length, sorting a row is quicker than searching it for each vertex of another.
const SORTED_FROM: usize = 128;

/// Up to [`INLINE`] neighbours and then [`NONE`], or else the place of a longer list. The last word is `NONE` less the degree.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([u32; INLINE + 1]);

impl Row {
    const EMPTY: Self = Self([NONE; INLINE + 1]);

    #[inline(always)]
    fn degree(&self) -> usize {
        (NONE - self.0[INLINE]) as usize
    }
}

/// The order within a row depends on its history, so no result may depend on that.
pub struct Lists {
    dyads: Dyads,
    simd: Simd,
    rows: Vec<Row>,
    long_lists: Vec<Vec<u32>>,
    /// The places of those that no row uses.
    spare: Vec<u32>,
}

impl Lists {
    pub fn new(dyads: Dyads, simd: Simd, edges: impl IntoIterator<Item = Pair>) -> Self {
        let rows = vec![Row::EMPTY; dyads.rows()];
        let mut lists = Self { dyads, simd, rows, long_lists: Vec::new(), spare: Vec::new() };
        edges.into_iter().for_each(|pair| lists.insert(pair));
        lists
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u32] {
        let row = &self.rows[row];
        if row.degree() <= INLINE { &row.0[..row.degree()] } else { &self.long_lists[row.0[0] as usize] }
    }

    #[inline(always)]
    pub fn contains(&self, [i, j]: Pair) -> bool {
        self.has(i as usize, j as usize)
    }

    #[inline(always)]
    pub fn prefetch(&self, pair: Pair) {
        for (row, _) in self.dyads.ends_of(pair) {
            self.simd.prefetch(self.rows.as_ptr().wrapping_add(row));
        }
    }

    /// The edge must be absent.
    #[inline(always)]
    pub fn insert(&mut self, pair: Pair) {
        for (row, neighbour) in self.dyads.ends_of(pair) {
            match self.rows[row].degree() {
                degree @ ..INLINE => self.rows[row].0[degree] = neighbour,
                _ => self.insert_in_long(row, neighbour),
            }
            self.rows[row].0[INLINE] -= 1;
        }
    }

    fn insert_in_long(&mut self, row: usize, neighbour: u32) {
        let row = &mut self.rows[row];
        if row.degree() == INLINE {
            let place = self.spare.pop().unwrap_or(self.long_lists.len() as u32);
            self.long_lists.resize_with(self.long_lists.len().max(place as usize + 1), Vec::new);
            self.long_lists[place as usize].extend(&row.0[..INLINE]);
            row.0[0] = place;
        }
        self.long_lists[row.0[0] as usize].push(neighbour);
    }

    /// The edge must be present.
    #[inline(always)]
    pub fn remove(&mut self, pair: Pair) {
        for (row, neighbour) in self.dyads.ends_of(pair) {
            let degree = self.rows[row].degree();
            if degree <= INLINE {
                let lanes = &mut self.rows[row].0;
                let place = self.simd.lanes_equal(lanes, neighbour).trailing_zeros() as usize;
                lanes[place] = lanes[degree - 1];
                lanes[degree - 1] = NONE;
            } else {
                self.remove_from_long(row, neighbour);
            }
            self.rows[row].0[INLINE] += 1;
        }
    }

    fn remove_from_long(&mut self, row: usize, neighbour: u32) {
        let lanes = &mut self.rows[row].0;
        let list = &mut self.long_lists[lanes[0] as usize];
        list.swap_remove(list.iter().position(|&other| other == neighbour).expect("the edge is present"));
        if list.len() == INLINE {
            self.spare.push(lanes[0]);
            lanes[..INLINE].copy_from_slice(list);
            list.clear();
        }
    }
}

impl Neighbours for &Lists {
    #[inline(always)]
    fn in_row(self, vertex: usize) -> usize {
        self.dyads.in_row(vertex)
    }

    #[inline(always)]
    fn has(self, row: usize, vertex: usize) -> bool {
        if self.degree(row) <= INLINE {
            self.simd.lanes_equal(&self.rows[row].0, vertex as u32) != 0
        } else {
            self.row(row).contains(&(vertex as u32))
        }
    }

    #[inline(always)]
    fn degree(self, row: usize) -> usize {
        self.rows[row].degree()
    }

    #[inline(always)]
    fn overlap(self, first: usize, second: usize) -> usize {
        let mut count = 0;
        self.for_shared(
            first,
            second,
            #[inline(always)]
            |_| count += 1,
        );
        count
    }

    #[inline(always)]
    fn for_shared(self, first: usize, second: usize, mut visit: impl FnMut(usize)) {
        let is_first_shorter = self.degree(first) <= self.degree(second);
        let [shorter, longer] =
            std::hint::select_unpredictable(is_first_shorter, [first, second], [second, first]);
        let common = (shorter != longer && self.degree(shorter) >= SORTED_FROM)
            .then(|| common_vertices(self.row(shorter), self.row(longer)));
        let are_all_shared = shorter == longer || common.is_some();
        for &vertex in common.as_deref().unwrap_or(self.row(shorter)) {
            if are_all_shared || self.has(longer, vertex as usize) {
                visit(vertex as usize);
            }
        }
    }
}

#[cold]
fn common_vertices(shorter: &[u32], longer: &[u32]) -> Vec<u32> {
    let mut sorted = shorter.to_vec();
    sorted.sort_unstable();
    longer.iter().copied().filter(|vertex| sorted.binary_search(vertex).is_ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::{Graph, NetworkKind};
    use crate::rng::ChainRng;

    #[test]
    fn rows_of_every_length_agree_with_a_matrix() {
        for (kind, vertices) in [(NetworkKind::Undirected, 32), (NetworkKind::Directed, 300)] {
            let dyads = Dyads { kind, vertices };
            let (mut lists, mut matrix) = (Lists::new(dyads, Simd::best(), []), Graph::on(dyads));
            for uniform in ChainRng::new(1, 0).start_uniforms().take(200_000) {
                let ((i, j), _) = dyads.pick(uniform);
                let pair = [i as u32, j as u32];
                assert_eq!(lists.contains(pair), matrix.has(i, j));
                assert_eq!(lists.overlap(i, dyads.in_row(j)), matrix.shared_partners(i, j));
                if matrix.has(i, j) {
                    lists.remove(pair)
                } else {
                    lists.insert(pair)
                }
                matrix.toggle(i, j);
            }
        }
    }
}
