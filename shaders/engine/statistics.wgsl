// Counts one statistic of one chain in each thread. The twin of src/engine/gpu/statistics.rs.
//
// It calls the model's statistic, which must stop soon after it has spent its budget.

// The words of a state, as in src/chain/layout.rs.
override BODY: u32;
override COPY_WORDS: u32;
override STATE_WORDS: u32;

struct Request {
    lanes: u32,
    statistics: u32,
    // The loop iterations that one thread may take.
    budget: u32,
}

@group(0) @binding(0) var<uniform> request: Request;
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

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    lane = thread.x;
    if lane >= request.lanes {
        return;
    }
    let value = statistic(thread.y);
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
