// One graph, whose words begin at `copy`. The twin of src/state/graph.rs.

override VERTICES: u32;
// The vertices whose degrees share a sum.
override GROUP: u32;
// Where a copy holds its degrees and its rows, and the length of a row.
override DEGREES: u32;
override ROWS: u32;
override ROW_WORDS: u32;

// A pair of vertices.
alias Site = vec2<u32>;

// A site, and the uniform that decides on its flip.
struct Proposal {
    site: Site,
    value: vec2<u32>,
}

fn row(copy: u32, i: u32) -> u32 {
    return copy + ROWS + i * ROW_WORDS;
}

fn degree(copy: u32, i: u32) -> u32 {
    return load(copy + DEGREES + i);
}

fn count_ones(copy: u32) -> u32 {
    return load(copy);
}

fn is_one(copy: u32, site: Site) -> bool {
    return ((load(row(copy, site.x) + site.y / 32u) >> (site.y % 32u)) & 1u) == 1u;
}

fn flip_end(copy: u32, i: u32, j: u32, was_one: bool) {
    let at = row(copy, i) + j / 32u;
    store(at, load(at) ^ (1u << (j % 32u)));
    count_change(copy + DEGREES + i, was_one);
    count_change(copy + 1u + i / GROUP, was_one);
}

fn flip(copy: u32, site: Site, was_one: bool) {
    flip_end(copy, site.x, site.y, was_one);
    flip_end(copy, site.y, site.x, was_one);
    count_change(copy, was_one);
}

fn site_at(index: u32) -> Site {
    let i = index % VERTICES;
    return vec2(i, (i + 1u + index / VERTICES) % VERTICES);
}

fn pick_site(value: vec2<u32>) -> Proposal {
    let first = split(value, VERTICES);
    let second = split(first.rest, VERTICES - 1u);
    return Proposal(vec2(first.index, second.index + u32(second.index >= first.index)), second.rest);
}

// Finds an edge end by its rank: first its group of vertices, then its vertex, word and bit.
// Each search is bounded, so it stays inside the state even if a driver has cut work short.
fn pick_one(copy: u32, value: vec2<u32>) -> Proposal {
    let chosen = split(value, 2u * count_ones(copy));
    var rank = chosen.index;
    var i = 0u;
    for (; i + GROUP < VERTICES && rank >= load(copy + 1u + i / GROUP); i += GROUP) {
        rank -= load(copy + 1u + i / GROUP);
    }
    for (; i + 1u < VERTICES && rank >= degree(copy, i); i++) {
        rank -= degree(copy, i);
    }
    var word = 0u;
    for (; word + 1u < ROW_WORDS && rank >= countOneBits(load(row(copy, i) + word)); word++) {
        rank -= countOneBits(load(row(copy, i) + word));
    }
    var neighbours = load(row(copy, i) + word);
    for (rank %= 32u; rank != 0u; rank--) {
        neighbours &= neighbours - 1u;
    }
    return Proposal(vec2(i, min(32u * word + countTrailingZeros(neighbours), VERTICES - 1u)), chosen.rest);
}
