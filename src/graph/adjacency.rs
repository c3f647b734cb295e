//! A graph as a bit matrix.

use super::{Dyads, NetworkKind};
use crate::bits;
use crate::simd::Simd;

/// The most vertices of a bit matrix.
pub const MAX_VERTICES: usize = 2048;

/// Reading all words of a row up to this long is faster than choosing among them.
const SHORT_ROW: usize = 4;

/// The number of pairs of vertices.
pub fn dyads(vertices: usize) -> usize {
    vertices * vertices.saturating_sub(1) / 2
}

/// A graph on the vertices `0..vertices`, without loops or repeated edges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    dyads: Dyads,
    /// Row i holds the heads of the edges that leave i, and row `in_rows` + j the tails of those that enter j.
    /// Unless the graph is directed, these are the same rows, and this is 0.
    in_rows: usize,
    row_words: usize,
    rows: Vec<u64>,
    /// For each row, which of its words are not zero. With it, the cost of a step in a large sparse
    /// graph follows the degrees. It is kept only for rows longer than [`SHORT_ROW`].
    occupied: Vec<u32>,
    /// The ones of each row.
    degrees: Vec<u32>,
    edge_count: u32,
}

impl Graph {
    /// The undirected graph without edges.
    ///
    /// # Panics
    /// If there are more than 2,048 vertices.
    pub fn empty(vertices: usize) -> Self {
        Self::on(Dyads { kind: NetworkKind::Undirected, vertices })
    }

    /// The graph that joins none of some pairs.
    pub(crate) fn on(dyads: Dyads) -> Self {
        let Dyads { kind, vertices } = dyads;
        assert!(vertices <= MAX_VERTICES, "a graph may have up to {MAX_VERTICES} vertices");
        assert!(
            kind.first_mode().is_none_or(|size| (1..vertices).contains(&size)),
            "each mode needs a vertex"
        );
        let in_rows = if kind.is_directed() { vertices } else { 0 };
        let row_count = in_rows + vertices;
        let row_words = vertices.div_ceil(64);
        Self {
            dyads,
            in_rows,
            row_words,
            rows: vec![0; row_count * row_words],
            occupied: vec![0; if row_words > SHORT_ROW { row_count } else { 0 }],
            degrees: vec![0; row_count],
            edge_count: 0,
        }
    }

    /// The undirected graph with every edge.
    pub fn complete(vertices: usize) -> Self {
        Self::from_pairs(Self::empty(vertices).dyads, |_, _| true)
    }

    /// The undirected graph with these edges, each given in either or both directions.
    ///
    /// # Panics
    /// If an edge is a loop or has an end that is no vertex.
    pub fn from_edges(vertices: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        Self::of_kind(NetworkKind::Undirected, vertices, edges)
    }

    /// The graph of any kind with these edges.
    ///
    /// # Panics
    /// If the kind does not [allow](NetworkKind::allows) an edge, an end is no vertex, or a mode is empty.
    pub fn of_kind(
        kind: NetworkKind,
        vertices: usize,
        edges: impl IntoIterator<Item = (usize, usize)>,
    ) -> Self {
        let mut graph = Self::on(Dyads { kind, vertices });
        for (i, j) in edges {
            assert!(kind.allows(i, j) && i.max(j) < vertices, "({i}, {j}) is no pair of this {kind} graph");
            if !graph.has(i, j) {
                graph.toggle(i, j);
            }
        }
        graph
    }

    /// The graph that joins the pairs for which a rule holds.
    pub(crate) fn from_pairs(dyads: Dyads, is_joined: impl Fn(usize, usize) -> bool) -> Self {
        Self::of_kind(dyads.kind, dyads.vertices, dyads.all().filter(|&(i, j)| is_joined(i, j)))
    }

    /// The graph whose rows `fill` writes into zeros. Each edge must be in both of its rows.
    pub(crate) fn from_rows(dyads: Dyads, mut fill: impl FnMut(usize, &mut [u64])) -> Self {
        let mut graph = Self::on(dyads);
        for (index, row) in graph.rows.chunks_mut(graph.row_words).enumerate() {
            fill(index, row);
            graph.degrees[index] = row.iter().map(|word| word.count_ones()).sum();
            if let Some(occupied) = graph.occupied.get_mut(index) {
                *occupied = row.iter().rev().fold(0, |later, &word| later << 1 | u32::from(word != 0));
            }
        }
        graph.edge_count = graph.degrees.iter().sum::<u32>() / 2;
        graph
    }

    /// Its kind.
    pub fn kind(&self) -> NetworkKind {
        self.dyads.kind
    }

    #[inline(always)]
    pub(crate) fn dyads(&self) -> Dyads {
        self.dyads
    }

    /// The row of the edges that enter a vertex. That of the edges that leave it has the vertex's own number.
    #[inline(always)]
    pub(crate) fn in_row(&self, vertex: usize) -> usize {
        self.in_rows + vertex
    }

    /// The number of rows. Each edge has two ends, which are ones in two of them.
    pub(crate) fn row_count(&self) -> usize {
        self.degrees.len()
    }

    /// The tail and the head of the edge that has an end in a row.
    #[inline(always)]
    pub(crate) fn edge_of_end(&self, row: usize, neighbour: usize) -> (usize, usize) {
        let first_head_row = self.kind().first_mode().unwrap_or(self.vertices());
        if row < first_head_row { (row, neighbour) } else { (neighbour, row - self.in_rows) }
    }

    /// The number of vertices.
    #[inline(always)]
    pub fn vertices(&self) -> usize {
        self.dyads.vertices
    }

    /// A row, as bits.
    #[inline(always)]
    pub(crate) fn row(&self, i: usize) -> &[u64] {
        self.row_of_width::<0>(i)
    }

    /// [`Self::row`], for code that is compiled for rows of `WORDS` words, so that its loops unroll.
    /// 0 stands for any width.
    #[inline(always)]
    pub(crate) fn row_of_width<const WORDS: usize>(&self, i: usize) -> &[u64] {
        let width = if WORDS == 0 { self.row_words } else { WORDS };
        // A narrow index cannot overflow, which spares one of the two bounds checks.
        let first = i as u32 as usize * width;
        &self.rows[first..first + width]
    }

    /// Replaces all rows, which must be short, by those of another simple graph.
    #[inline(always)]
    pub(crate) fn set_rows(&mut self, rows: &[u64]) {
        assert!(self.row_words <= SHORT_ROW);
        self.rows.copy_from_slice(rows);
        for (degree, row) in self.degrees.iter_mut().zip(rows.chunks(self.row_words)) {
            *degree = row.iter().map(|word| word.count_ones()).sum();
        }
        self.edge_count = self.degrees.iter().sum::<u32>() / 2;
    }

    /// All rows, end to end.
    #[inline(always)]
    pub(crate) fn rows(&self) -> &[u64] {
        &self.rows
    }

    /// Whether there is an edge from `i` to `j`.
    #[inline(always)]
    pub fn has(&self, i: usize, j: usize) -> bool {
        self.rows[i * self.row_words + j / 64] >> (j % 64) & 1 == 1
    }

    /// Adds the edge if it is absent, and removes it if it is present.
    #[inline(always)]
    pub(crate) fn toggle(&mut self, i: usize, j: usize) {
        assert!(i != j && i.max(j) < self.vertices(), "an edge joins two vertices of its graph");
        self.toggle_of_width::<0>(i, j, self.has(i, j));
    }

    /// [`Self::toggle`], for code that knows the width of a row and whether the edge is present.
    #[inline(always)]
    pub(crate) fn toggle_of_width<const WORDS: usize>(&mut self, i: usize, j: usize, is_present: bool) {
        let change = 1 - 2 * i32::from(is_present);
        let width = if WORDS == 0 { self.row_words } else { WORDS };
        let has_long_rows = self.has_long_rows::<WORDS>();
        self.edge_count = self.edge_count.wrapping_add_signed(change);
        for (row, vertex) in [(i, j), (self.in_row(j), i)] {
            self.degrees[row] = self.degrees[row].wrapping_add_signed(change);
            let place = vertex / 64;
            let word = &mut self.rows[row * width + place];
            *word ^= 1 << (vertex % 64);
            if has_long_rows {
                self.occupied[row] = self.occupied[row] & !(1 << place) | u32::from(*word != 0) << place;
            }
        }
    }

    /// The number of edges that leave `i`.
    #[inline(always)]
    pub fn degree(&self, i: usize) -> usize {
        self.degrees[i] as usize
    }

    /// The number of edges that enter `j`.
    pub fn in_degree(&self, j: usize) -> usize {
        self.degree(self.in_row(j))
    }

    /// The number of paths of two edges from `i` to `j`.
    #[inline(always)]
    pub fn shared_partners(&self, i: usize, j: usize) -> usize {
        self.overlap::<0>(i, self.in_row(j))
    }

    /// The number of vertices that two rows share.
    #[inline(always)]
    pub(crate) fn overlap<const WORDS: usize>(&self, i: usize, j: usize) -> usize {
        let mut count = 0;
        self.for_shared_words::<WORDS>(
            i,
            j,
            #[inline(always)]
            |_, word| count += word.count_ones() as usize,
        );
        count
    }

    /// That number, or perhaps `enough` if it is greater.
    #[inline(always)]
    pub(crate) fn overlap_up_to<const WORDS: usize>(&self, i: usize, j: usize, enough: usize) -> usize {
        // In a dense graph, the first words of two long rows tell.
        let in_word = |index: usize| (self.row(i)[index] & self.row(j)[index]).count_ones() as usize;
        if self.has_long_rows::<WORDS>() && in_word(0) + in_word(1) + in_word(2) >= enough {
            return enough;
        }
        self.overlap::<WORDS>(i, j)
    }

    /// Visits the vertices that two rows share.
    #[inline(always)]
    pub(crate) fn for_shared<const WORDS: usize>(&self, i: usize, j: usize, mut visit: impl FnMut(usize)) {
        self.for_shared_words::<WORDS>(
            i,
            j,
            #[inline(always)]
            |index, word| {
                for bit in bits::ones(word) {
                    visit(64 * index + bit);
                }
            },
        );
    }

    /// Visits the words of the vertices that two rows share, with their places. It may pass
    /// over words that are zero.
    #[inline(always)]
    pub(crate) fn for_shared_words<const WORDS: usize>(
        &self,
        i: usize,
        j: usize,
        mut visit: impl FnMut(usize, u64),
    ) {
        let [ours, theirs] = [self.row_of_width::<WORDS>(i), self.row_of_width::<WORDS>(j)];
        if self.has_long_rows::<WORDS>() {
            let both = self.occupied[i] & self.occupied[j];
            // In a dense graph the plain loop is faster, since it is vectorised.
            if 2 * both.count_ones() as usize <= self.row_words {
                for index in bits::ones(both.into()) {
                    visit(index, ours[index] & theirs[index]);
                }
                return;
            }
        }
        for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
            visit(index, ours & theirs);
        }
    }

    #[inline(always)]
    fn has_long_rows<const WORDS: usize>(&self) -> bool {
        WORDS == 0 && self.row_words > SHORT_ROW
    }

    /// [`Self::has`], without a load from a word of a long row that is known to be zero.
    #[inline(always)]
    pub(crate) fn has_of_width<const WORDS: usize>(&self, i: usize, j: usize) -> bool {
        if !self.has_long_rows::<WORDS>() {
            return self.row_of_width::<WORDS>(i)[j / 64] >> (j % 64) & 1 == 1;
        }
        let is_occupied = self.occupied[i] >> (j / 64) & 1 == 1;
        let place = std::hint::select_unpredictable(is_occupied, i * self.row_words + j / 64, 0);
        is_occupied & (self.rows[place] >> (j % 64) & 1 == 1)
    }

    /// The neighbour of `i` that has `rank` neighbours before it.
    #[inline(always)]
    pub(crate) fn nth_neighbour<const WORDS: usize>(&self, simd: Simd, i: usize, rank: u32) -> usize {
        let row = self.row_of_width::<WORDS>(i);
        let mut index = 0;
        let mut before = 0;
        if self.has_long_rows::<WORDS>() {
            for occupied in bits::ones(self.occupied[i].into()) {
                index = occupied;
                if before + row[index].count_ones() > rank {
                    break;
                }
                before += row[index].count_ones();
            }
        } else {
            let mut seen = 0;
            for word in &row[..row.len() - 1] {
                seen += word.count_ones();
                index += usize::from(seen <= rank);
                before = if seen <= rank { seen } else { before };
            }
        }
        64 * index + simd.select(row[index], rank - before)
    }

    /// The heads of the edges that leave `i`, in order.
    #[inline(always)]
    pub fn neighbours(&self, i: usize) -> impl Iterator<Item = usize> {
        let words = self.row(i).iter().enumerate();
        words.flat_map(|(index, &word)| bits::ones(word).map(move |bit| 64 * index + bit))
    }

    /// The edges as (tail, head), in order. Unless the graph is directed, the tail is the lower vertex.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.vertices()).flat_map(move |i| {
            self.neighbours(i).filter(move |&j| i < j || self.kind().is_directed()).map(move |j| (i, j))
        })
    }

    /// Visits the same edges. Unlike [`Self::edges`], this compiles to a tight loop.
    #[inline(always)]
    pub(crate) fn for_each_edge(&self, mut visit: impl FnMut(usize, usize)) {
        let is_directed = self.kind().is_directed();
        for i in (0..self.vertices()).filter(|&i| self.degrees[i] > 0) {
            self.for_shared::<0>(
                i,
                i,
                #[inline(always)]
                |j| {
                    if is_directed || i < j {
                        visit(i, j)
                    }
                },
            );
        }
    }

    /// The number of edges.
    #[inline(always)]
    pub fn edge_count(&self) -> usize {
        self.edge_count as usize
    }
}
