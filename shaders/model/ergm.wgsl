// The log odds of an edge, the twin of src/model/ergm/change_tables/. It builds on graph.wgsl.

// Where each table begins. An absent one stands at 0.
override BY_PARTNERS: u32;
override BY_ROW: u32;
override BY_DEGREE: u32;
override BY_SIDE_PARTNERS: u32;
override IF_RETURNED: u32;
override IF_ISOLATED: u32;
override BY_PAIR: u32;
override PAIR_CLASSES: u32;
override PAIR_CLASS_COUNT: u32;
// Where some tables begin, and their number. Each follows an entry that describes it.
override BY_CLASS: u32;
override CLASS_TABLES: u32;
override BY_OVERLAP: u32;
override OVERLAP_TABLES: u32;
override BY_OTHER_PAIRS: u32;
override SIDE_TABLES: u32;

const DESCRIBED_TABLE = VERTICES + 1u;

// The lowest bit of a code says whether the row enters its vertex, and the next whether that is the head.
fn vertex_of(site: Site, code: u32) -> u32 {
    return select(site.x, site.y, (code & 2u) != 0u);
}

fn row_of(site: Site, code: u32) -> u32 {
    return vertex_of(site, code) + (code & 1u) * IN_ROWS;
}

fn sum_of_two(table: u32, first: u32, second: u32) -> vec2<u32> {
    return add(tables[table + first], tables[table + second]);
}

fn entry_if(holds: bool, entry: u32) -> vec2<u32> {
    return select(vec2(0u), tables[entry], holds);
}

// The part that the pair itself decides.
fn own_log_odds(copy: u32, site: Site, own: u32) -> vec2<u32> {
    let i = site.x;
    let j = site.y;
    let head = IN_ROWS + j;
    var sum = tables[BY_PARTNERS + overlap(copy, i, head)];
    if BY_ROW != 0u {
        sum = add(sum, sum_of_two(BY_ROW, i, head));
    }
    if BY_DEGREE != 0u {
        sum = add(sum, sum_of_two(BY_DEGREE, 2u * (degree(copy, i) - own), 2u * (degree(copy, head) - own) + 1u));
    }
    for (var table = BY_CLASS; table < BY_CLASS + CLASS_TABLES * DESCRIBED_TABLE; table += DESCRIBED_TABLE) {
        sum = add(sum, entry_if(tables[table + 1u + i].x == tables[table + 1u + j].x, table));
    }
    if BY_PAIR != 0u {
        sum = add(sum, tables[BY_PAIR + tables[PAIR_CLASSES + i].x * PAIR_CLASS_COUNT + tables[PAIR_CLASSES + j].x]);
    }
    if IF_RETURNED != 0u {
        sum = add(sum, entry_if(is_one(copy, site.yx), IF_RETURNED));
    }
    if IF_ISOLATED != 0u {
        sum = add(sum, entry_if(degree(copy, i) + degree(copy, IN_ROWS + i) == own, IF_ISOLATED));
        sum = add(sum, entry_if(degree(copy, j) + degree(copy, head) == own, IF_ISOLATED));
    }
    for (var table = BY_OVERLAP; table < BY_OVERLAP + OVERLAP_TABLES * DESCRIBED_TABLE; table += DESCRIBED_TABLE) {
        let rows = tables[table].x;
        sum = add(sum, tables[table + 1u + overlap(copy, row_of(site, rows), row_of(site, rows >> 2u))]);
    }
    return sum;
}

// The part that comes from the edges to shared partners, in an undirected graph.
fn side_log_odds(copy: u32, site: Site, own: u32) -> vec2<u32> {
    var sum = vec2(0u);
    for (var word = 0u; word < ROW_WORDS; word++) {
        var partners = load(row(copy, site.x) + word) & load(row(copy, site.y) + word);
        for (; partners != 0u; partners &= partners - 1u) {
            let k = 32u * word + firstTrailingBit(partners);
            var counts = vec2(0u - own);
            for (var other = 0u; other < ROW_WORDS; other++) {
                let ends = vec2(load(row(copy, site.x) + other), load(row(copy, site.y) + other));
                counts += countOneBits(ends & vec2(load(row(copy, k) + other)));
            }
            sum = add(sum, sum_of_two(BY_SIDE_PARTNERS, counts.x, counts.y));
        }
    }
    return sum;
}

// The part that comes from the other pairs of one side.
fn other_pairs_log_odds(copy: u32, site: Site, own: u32, table: u32) -> vec2<u32> {
    let side = tables[table];
    let gaining = side.x >> 4u;
    var sum = vec2(0u);
    for (var word = 0u; word < ROW_WORDS; word++) {
        var others = load(row(copy, row_of(site, side.x)) + word) & load(row(copy, row_of(site, side.x >> 2u)) + word);
        for (; others != 0u; others &= others - 1u) {
            let other = 32u * word + firstTrailingBit(others);
            if other != vertex_of(site, gaining) {
                sum = add(sum, tables[table + 1u + overlap(copy, row_of(site, gaining), other + side.y * IN_ROWS) - own]);
            }
        }
    }
    return sum;
}

// The log ratio of the weights of the graph with and without the edge.
fn log_odds(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    let own = u32(was_one);
    var sum = own_log_odds(copy, site, own);
    if BY_SIDE_PARTNERS != 0u {
        sum = add(sum, side_log_odds(copy, site, own));
    }
    for (var table = BY_OTHER_PAIRS; table < BY_OTHER_PAIRS + SIDE_TABLES * DESCRIBED_TABLE; table += DESCRIBED_TABLE) {
        sum = add(sum, other_pairs_log_odds(copy, site, own, table));
    }
    return sum;
}
