// One copy of a chain on graphs, whose words begin at `copy`. The twin of src/engine/cpu/walker.rs.

struct Proposal {
    i: u32,
    j: u32,
    value: vec2<u32>,
}

fn row(copy: u32, i: u32) -> u32 {
    return copy + ROWS + i * ROW_WORDS;
}

fn has_edge(copy: u32, i: u32, j: u32) -> bool {
    return ((load(row(copy, i) + j / 32u) >> (j % 32u)) & 1u) == 1u;
}

fn shared_partners(copy: u32, i: u32, j: u32) -> u32 {
    var count = 0u;
    for (var word = 0u; word < ROW_WORDS; word++) {
        count += countOneBits(load(row(copy, i) + word) & load(row(copy, j) + word));
    }
    return count;
}

fn both(table: u32, first: u32, second: u32) -> vec2<u32> {
    return add(tables[table + first], tables[table + second]);
}

// The log ratio of the weights of the graph with and without the edge. Absent tables stand at 0.
fn log_odds(copy: u32, i: u32, j: u32, own: u32) -> vec2<u32> {
    var sum = tables[BY_PARTNERS + shared_partners(copy, i, j)];
    if BY_VERTEX != 0u {
        sum = add(sum, both(BY_VERTEX, i, j));
    }
    if BY_DEGREE != 0u {
        sum = add(sum, both(BY_DEGREE, load(copy + DEGREES + i) - own, load(copy + DEGREES + j) - own));
    }
    // Each table of classes follows its weight.
    for (var table = BY_CLASS; table < BY_CLASS + CLASS_TABLES * (VERTICES + 1u); table += VERTICES + 1u) {
        sum = add(sum, select(vec2(0u), tables[table], tables[table + 1u + i].x == tables[table + 1u + j].x));
    }
    if BY_SIDE_PARTNERS != 0u {
        for (var word = 0u; word < ROW_WORDS; word++) {
            var partners = load(row(copy, i) + word) & load(row(copy, j) + word);
            for (; partners != 0u; partners &= partners - 1u) {
                let k = 32u * word + firstTrailingBit(partners);
                var counts = vec2(0u - own);
                for (var other = 0u; other < ROW_WORDS; other++) {
                    let ends = vec2(load(row(copy, i) + other), load(row(copy, j) + other));
                    counts += countOneBits(ends & vec2(load(row(copy, k) + other)));
                }
                sum = add(sum, both(BY_SIDE_PARTNERS, counts.x, counts.y));
            }
        }
    }
    return sum;
}

fn threshold_for(copy: u32, proposal: Proposal, present: bool) -> vec2<u32> {
    var sum = log_odds(copy, proposal.i, proposal.j, u32(present));
    if TNT {
        sum = add(sum, tables[REMOVAL_ODDS + load(copy) + u32(!present)]);
    }
    return threshold_of(select(sum, negate(sum), present));
}

fn toggle_end(copy: u32, i: u32, j: u32, present: bool) {
    let at = row(copy, i) + j / 32u;
    store(at, load(at) ^ (1u << (j % 32u)));
    tally(copy + DEGREES + i, present);
    tally(copy + 1u + i / GROUP, present);
}

fn toggle(copy: u32, proposal: Proposal, present: bool) {
    toggle_end(copy, proposal.i, proposal.j, present);
    toggle_end(copy, proposal.j, proposal.i, present);
    tally(copy, present);
}

fn propose_dyad(value: vec2<u32>) -> Proposal {
    let first = split(value, VERTICES);
    let second = split(first.rest, VERTICES - 1u);
    return Proposal(first.index, second.index + u32(second.index >= first.index), second.rest);
}
