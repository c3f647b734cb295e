// Counts one statistic of one chain in each thread. The twin of src/engine/gpu/statistics.rs.
//
// It calls the model's statistic, which must stop soon after it has spent its budget.

// The words of a state, as in src/chain/layout.rs.
override BODY: u32;
override COPY_WORDS: u32;
override STATE_WORDS: u32;
override PAIR_DISTANCE: u32;
// Where the sites begin in a copy, and how many bits stand for each.
override FIRST_SITE_WORD: u32;
override BITS_PER_SITE: u32;
// The model's statistics come first. Each further one has the place of its table here, or 0 for a pair's distance.
override OF_MODEL: u32;
override FURTHER: u32;

struct Request {
    lanes: u32,
    statistics: u32,
    // The loop iterations that one thread may take.
    budget: u32,
}

@group(0) @binding(0) var<storage, read> request: Request;
@group(0) @binding(1) var<storage, read> states: array<u32>;
@group(0) @binding(2) var<storage, read> tables: array<vec2<u32>>;
// The number of threads that have finished, which is zero at first. Then each chain's observation.
@group(0) @binding(3) var<storage, read_write> counted: array<atomic<u32>>;

var<private> lane: u32;
var<private> spent: u32;

fn load(word: u32) -> u32 {
    return states[lane * STATE_WORDS + word];
}

fn is_within_budget() -> bool {
    return spent <= request.budget;
}

fn give_up() {
    spent = request.budget + 1u;
}

// The nearest double to a whole number in two's complement, times 2 to an exponent.
fn double_of_signed(whole: vec2<u32>, exponent: i32) -> Double {
    let sign = whole.y & SIGN;
    return rounded(sign, u32(i32(BIAS) + exponent), select(whole, add(~whole, vec2(1u, 0u)), sign != 0u));
}

fn distance_from(anchor: u32) -> u32 {
    var bits = 0u;
    for (var word = FIRST_SITE_WORD; word < COPY_WORDS; word++) {
        bits += countOneBits(load(BODY + word) ^ tables[anchor + word].x);
    }
    return bits / BITS_PER_SITE;
}

// The twin of src/chain/linear.rs. Its table has the number of terms with the exponent, the constant, and then each
// coefficient with its packed anchor.
fn linear(table: u32) -> Double {
    var sum = tables[table + 1u];
    for (var term = 0u; term < tables[table].x; term++) {
        spent += COPY_WORDS;
        if !is_within_budget() {
            break;
        }
        let at = table + 2u + term * (1u + COPY_WORDS);
        let distance = distance_from(at + 1u);
        sum = add(sum, multiply(tables[at].x, distance) + vec2(0u, tables[at].y * distance));
    }
    return double_of_signed(sum, bitcast<i32>(tables[table].y));
}

fn any_statistic(index: u32) -> Double {
    if index < OF_MODEL {
        return statistic(index);
    }
    let table = tables[FURTHER + index - OF_MODEL].x;
    if table == 0u {
        return double_of(load(PAIR_DISTANCE));
    }
    return linear(table);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    lane = thread.x;
    if lane >= request.lanes {
        return;
    }
    let value = any_statistic(thread.y);
    let at = 1u + 2u * (lane * request.statistics + thread.y);
    atomicStore(&counted[at], value.x);
    atomicStore(&counted[at + 1u], value.y);
    // A driver that has run out of loop budget also cuts this last loop short. No compiler can unroll it.
    var passes = 0u;
    for (var rest = request.lanes % 4u + 4u; rest != 0u; rest >>= 1u) {
        passes++;
    }
    if passes == 3u && is_within_budget() {
        atomicAdd(&counted[0], 1u);
    }
}
