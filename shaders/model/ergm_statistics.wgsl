// The statistics of a graph, with every sum in the order of src/model/ergm/statistics/mod.rs. It
// builds on graph_rows.wgsl and double.wgsl. src/model/ergm/statistics/shader.rs writes the tables.

// Where the descriptions of the statistics begin.
override DESCRIPTIONS: u32;
// Their kinds.
override EDGES: u32;
override SAME_CLASS: u32;
override PAIR_VALUES: u32;
override END_VALUES: u32;
override BY_DEGREE: u32;
override BY_PARTNERS_OF_EDGES: u32;
override BY_PARTNERS_OF_PAIRS: u32;
override TRIPLES: u32;
override MUTUAL: u32;
override TWO_PATHS: u32;
override ISOLATES: u32;

// A pair with this many shared partners makes the thread give up.
const CENSUS_LENGTH = min(VERTICES, 64u);

struct Description {
    kind: u32,
    table: u32,
    // The first of its rows, and their end.
    rows: vec2<u32>,
    // What these mean depends on the kind.
    options: vec2<u32>,
}

// What the visits to edges or pairs have found: a whole number, a sum, or how many have 0, 1, 2 … partners.
var<private> count: u32;
var<private> sum: Double;
var<private> census: array<u32, CENSUS_LENGTH>;

// Bit 0 of a path says whether the edge from the partner enters the first vertex, and bit 1 the second.
const OUT_TWO_PATH = 2u;
const IN_TWO_PATH = 1u;

fn rows_of_path(path: u32, pair: Site) -> vec2<u32> {
    return pair + IN_ROWS * vec2(path & 1u, (path >> 1u) & 1u);
}

fn partners_along(path: u32, pair: Site) -> u32 {
    let rows = rows_of_path(path, pair);
    spent += ROW_WORDS;
    return overlap(BODY, rows.x, rows.y);
}

fn enter_in_census(partners: u32) {
    if partners < CENSUS_LENGTH {
        census[partners]++;
    } else {
        give_up();
    }
}

// The first vertex from `first` on that two rows share, or VERTICES if there is none or the budget is spent.
fn next_shared(rows: vec2<u32>, first: u32) -> u32 {
    var wanted = 0xffffffffu << (first % 32u);
    for (var word = first / 32u; word < ROW_WORDS && is_within_budget(); word++) {
        spent++;
        let found = load(row(BODY, rows.x) + word) & load(row(BODY, rows.y) + word) & wanted;
        if found != 0u {
            return 32u * word + firstTrailingBit(found);
        }
        wanted = 0xffffffffu;
    }
    return VERTICES;
}

fn next_in(index: u32, first: u32) -> u32 {
    return next_shared(vec2(index), first);
}

// Each undirected pair counts once, with its lower vertex first.
fn first_head(i: u32) -> u32 {
    return select(0u, i + 1u, IN_ROWS == 0u);
}

fn visit_edge(described: Description, edge: Site) {
    let table = described.table;
    if described.kind == SAME_CLASS {
        count += u32(tables[table + edge.x].x == tables[table + edge.y].x);
    } else if described.kind == PAIR_VALUES {
        // A sum of doubles takes about as long as this many passes of a loop.
        spent += 8u;
        let classes = described.options.x;
        sum = plus(sum, tables[table + VERTICES + tables[table + edge.x].x * classes + tables[table + edge.y].x]);
    } else if described.kind == BY_PARTNERS_OF_EDGES {
        enter_in_census(partners_along(described.options.x, edge));
    } else if described.kind == TRIPLES {
        // In thirds, since each of its three edges finds a cycle.
        if described.options.x != 0u {
            count += 3u * partners_along(OUT_TWO_PATH, edge);
        }
        if described.options.y != 0u {
            count += partners_along(IN_TWO_PATH, edge);
        }
    } else {
        count += u32(is_one(BODY, edge.yx));
    }
}

fn visit_edges(described: Description) {
    for (var i = 0u; i < VERTICES; i++) {
        if degree(BODY, i) != 0u {
            for (var j = next_in(i, first_head(i)); j < VERTICES; j = next_in(i, j + 1u)) {
                visit_edge(described, Site(i, j));
            }
        }
    }
}

// Only pairs that a path of two edges reaches are visited, each by way of its first partner.
fn take_census_of_pairs(described: Description) {
    let path = described.options.x;
    let is_untied = described.options.y != 0u;
    let among = described.rows.y - described.rows.x;
    var others = among * (among - 1u) / select(1u, 2u, IN_ROWS == 0u) - select(0u, count_ones(BODY), is_untied);
    for (var i = described.rows.x; i < described.rows.y; i++) {
        let ours = rows_of_path(path, Site(i)).x;
        for (var partner = next_in(ours, 0u); partner < VERTICES; partner = next_in(ours, partner + 1u)) {
            let onward = rows_of_path(~path, Site(partner)).y;
            for (var j = next_in(onward, first_head(i)); j < VERTICES; j = next_in(onward, j + 1u)) {
                let pair = Site(i, j);
                let is_left_out = i == j || (is_untied && is_one(BODY, pair));
                if !is_left_out && next_shared(rows_of_path(path, pair), 0u) == partner {
                    enter_in_census(partners_along(path, pair));
                    others--;
                }
            }
        }
    }
    census[0] = others;
}

fn visit_row(described: Description, index: u32) {
    let ends = min(degree(BODY, index), VERTICES - 1u);
    if described.kind == END_VALUES {
        sum = plus(sum, times_count(tables[described.table + index % VERTICES], ends));
    } else if described.kind == BY_DEGREE {
        sum = plus(sum, tables[described.table + ends]);
    } else if described.kind == TWO_PATHS {
        count += ends * degree(BODY, IN_ROWS + index);
    } else {
        count += u32(ends + degree(BODY, IN_ROWS + index) == 0u);
    }
}

// Within the budget, no count can overflow.
fn statistic(index: u32) -> Double {
    let at = DESCRIPTIONS + 3u * index;
    let described = Description(tables[at].x, tables[at].y, tables[at + 1u], tables[at + 2u]);
    let kind = described.kind;
    if kind == EDGES {
        count = count_ones(BODY);
    } else if kind == BY_PARTNERS_OF_PAIRS {
        take_census_of_pairs(described);
    } else {
        if kind != END_VALUES && kind != BY_DEGREE && kind != ISOLATES {
            visit_edges(described);
        }
        if kind == TWO_PATHS {
            // An arc that is returned makes a walk of two steps, but no path.
            count = 0u - count;
        }
        for (var index = described.rows.x; index < described.rows.y; index++) {
            visit_row(described, index);
        }
    }
    if kind == BY_PARTNERS_OF_EDGES || kind == BY_PARTNERS_OF_PAIRS {
        for (var partners = 0u; partners < CENSUS_LENGTH; partners++) {
            sum = plus(sum, times_count(tables[described.table + partners], census[partners]));
        }
    }
    // A statistic has either a sum or a count, and the other is zero.
    return plus(sum, double_of(count / select(select(1u, 2u, kind == MUTUAL), 3u, kind == TRIPLES)));
}
