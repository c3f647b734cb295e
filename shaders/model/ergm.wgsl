// The log odds of an edge, the twin of src/model/ergm/change_tables.rs. It builds on graph.wgsl.

// Where each table begins. An absent one stands at 0.
override BY_PARTNERS: u32;
override BY_VERTEX: u32;
override BY_DEGREE: u32;
override BY_SIDE_PARTNERS: u32;
override BY_CLASS: u32;
override CLASS_TABLES: u32;

fn shared_partners(copy: u32, i: u32, j: u32) -> u32 {
    var count = 0u;
    for (var word = 0u; word < ROW_WORDS; word++) {
        count += countOneBits(load(row(copy, i) + word) & load(row(copy, j) + word));
    }
    return count;
}

fn sum_of_two(table: u32, first: u32, second: u32) -> vec2<u32> {
    return add(tables[table + first], tables[table + second]);
}

// The log ratio of the weights of the graph with and without the edge.
fn log_odds(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    let i = site.x;
    let j = site.y;
    let own = u32(was_one);
    var sum = tables[BY_PARTNERS + shared_partners(copy, i, j)];
    if BY_VERTEX != 0u {
        sum = add(sum, sum_of_two(BY_VERTEX, i, j));
    }
    if BY_DEGREE != 0u {
        sum = add(sum, sum_of_two(BY_DEGREE, degree(copy, i) - own, degree(copy, j) - own));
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
                sum = add(sum, sum_of_two(BY_SIDE_PARTNERS, counts.x, counts.y));
            }
        }
    }
    return sum;
}
