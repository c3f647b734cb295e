// The switch under the uniform law, the twin of src/model/ergm/sparse/switches.rs. It gives the driver four_moves and settle.

// The vertex at each end that a step may pick, and how many those are.
override OWNERS: u32;
override CHOICES: u32;
// Where each row begins and ends.
override ROWS: u32;
// The first row of entering arcs. It is 0 without directions.
override IN_ROWS: u32;
override TURNS: u32;

// The number of edges comes before the rows.
const FIRST_END = BODY + 1u;

// The place of a vertex in a row, or else the end of that row.
fn find(row: vec2<u32>, vertex: u32) -> u32 {
    var place = row.x;
    while place < row.y && load(FIRST_END + place) != vertex {
        place++;
    }
    return place;
}

fn has(tail: u32, head: u32) -> bool {
    let leaving = tables[ROWS + tail];
    let entering = tables[ROWS + IN_ROWS + head];
    let is_leaving_shorter = leaving.y - leaving.x <= entering.y - entering.x;
    let row = select(entering, leaving, is_leaving_shorter);
    return find(row, select(tail, head, is_leaving_shorter)) < row.y;
}

fn replace(row: u32, old: u32, next: u32) {
    store(FIRST_END + find(tables[ROWS + row], old), next);
}

fn turn_at(vertex: u32, next: u32, previous: u32) {
    replace(vertex, next, previous);
    replace(IN_ROWS + vertex, previous, next);
}

fn turn_triangle(a: u32, b: u32, value: vec2<u32>) {
    let row = tables[ROWS + b];
    let c = load(FIRST_END + row.x + split(value, row.y - row.x).index);
    if row.x < row.y && has(c, a) && !has(b, a) && !has(c, b) && !has(a, c) {
        turn_at(a, b, c);
        turn_at(b, c, a);
        turn_at(c, a, b);
    }
}

fn one_step(words: vec4<u32>) {
    let kind = split(words.yx, TURNS);
    let first = split(kind.rest, CHOICES).index;
    let a = tables[OWNERS + first].x;
    let b = load(FIRST_END + first);
    if IN_ROWS != 0u && kind.index == 0u {
        turn_triangle(a, b, words.wz);
        return;
    }
    let second = split(words.wz, CHOICES).index;
    let c = tables[OWNERS + second].x;
    let d = load(FIRST_END + second);
    if a != d && c != b && !has(a, d) && !has(c, b) {
        store(FIRST_END + first, d);
        store(FIRST_END + second, b);
        replace(IN_ROWS + b, a, c);
        replace(IN_ROWS + d, c, a);
    }
}

// Each step takes a whole block.
fn four_moves(block: u32, live: vec4<bool>) {
    for (var index = 0u; index < 4u; index++) {
        if live[index] {
            one_step(draw_high(4u * block + index));
        }
    }
}

fn settle() {}
