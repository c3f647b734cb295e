// Reads one graph, whose words begin at `copy`. The layout is that of src/state/graph.rs.

override VERTICES: u32;
// Where the rows of the edges that enter each vertex begin. Unless the graph is directed, that is 0.
override IN_ROWS: u32;
// The size of the first mode, or 0 if there is only one.
override FIRST_MODE: u32;
// The rows whose degrees share a sum.
override GROUP: u32;
// Where a copy holds its degrees and its rows, and the length of a row.
override DEGREES: u32;
override ROWS: u32;
override ROW_WORDS: u32;

const ROW_COUNT = IN_ROWS + VERTICES;

// A tail and a head.
alias Site = vec2<u32>;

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

fn overlap(copy: u32, first: u32, second: u32) -> u32 {
    var count = 0u;
    for (var word = 0u; word < ROW_WORDS; word++) {
        count += countOneBits(load(row(copy, first) + word) & load(row(copy, second) + word));
    }
    return count;
}
