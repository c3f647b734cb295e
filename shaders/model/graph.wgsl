// Picks and flips the pairs of a graph. The twin of src/state/graph.rs. It builds on graph_rows.wgsl.

// A site, and the uniform that decides on its flip.
struct Proposal {
    site: Site,
    value: vec2<u32>,
}

fn flip_end(copy: u32, i: u32, j: u32, was_one: bool) {
    let at = row(copy, i) + j / 32u;
    store(at, load(at) ^ (1u << (j % 32u)));
    count_change(copy + DEGREES + i, was_one);
    count_change(copy + 1u + i / GROUP, was_one);
}

fn flip(copy: u32, site: Site, was_one: bool) {
    flip_end(copy, site.x, site.y, was_one);
    flip_end(copy, IN_ROWS + site.y, site.x, was_one);
    count_change(copy, was_one);
}

fn site_at(index: u32) -> Site {
    if FIRST_MODE != 0u {
        // Compilers refuse a division by the constant 0, even in a branch that is never taken.
        let tails = max(FIRST_MODE, 1u);
        return vec2(index % tails, FIRST_MODE + index / tails);
    }
    let i = index % VERTICES;
    return vec2(i, (i + 1u + index / VERTICES) % VERTICES);
}

fn pick_site(value: vec2<u32>) -> Proposal {
    let first = split(value, select(FIRST_MODE, VERTICES, FIRST_MODE == 0u));
    let second = split(first.rest, VERTICES - max(FIRST_MODE, 1u));
    let skipped = select(FIRST_MODE, u32(second.index >= first.index), FIRST_MODE == 0u);
    return Proposal(vec2(first.index, second.index + skipped), second.rest);
}

// Finds an edge end by its rank: first its group of rows, then its row, word and bit.
// Each search is bounded, so it stays inside the state even if a driver has cut work short.
fn pick_one(copy: u32, value: vec2<u32>) -> Proposal {
    let chosen = split(value, 2u * count_ones(copy));
    var rank = chosen.index;
    var i = 0u;
    for (; i + GROUP < ROW_COUNT && rank >= load(copy + 1u + i / GROUP); i += GROUP) {
        rank -= load(copy + 1u + i / GROUP);
    }
    for (; i + 1u < ROW_COUNT && rank >= degree(copy, i); i++) {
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
    let neighbour = min(32u * word + countTrailingZeros(neighbours), VERTICES - 1u);
    let is_tail = i < select(FIRST_MODE, VERTICES, FIRST_MODE == 0u);
    return Proposal(select(vec2(neighbour, i - IN_ROWS), vec2(i, neighbour), is_tail), chosen.rest);
}
