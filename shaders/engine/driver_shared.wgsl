// Takes every chain from one time to another, one chain a workgroup, and observes it on the way.
//
// In a round, each thread decodes one block of four moves. Of the chain it calls check_out,
// four_moves, finish_round, settle and check_in. All threads make every one of these calls together.

var<private> thread: u32;
var<private> moves: u32;
// The words of the observation, as settle leaves them.
var<private> observation: vec2<u32>;
var<workgroup> running_sum: atomic<u32>;
var<workgroup> finished_sum: u32;

fn sum_over_threads(value: u32) -> u32 {
    atomicAdd(&running_sum, value);
    workgroupBarrier();
    if thread == 0u {
        finished_sum = atomicExchange(&running_sum, 0u);
    }
    return workgroupUniformLoad(&finished_sum);
}

// A value that bounds a loop with barriers must come this way. A compiler cannot tell that a private one is the
// same in all threads.
fn of_first_thread(value: u32) -> u32 {
    if thread == 0u {
        finished_sum = value;
    }
    return workgroupUniformLoad(&finished_sum);
}

// Returns the steps taken, less any moves that were due but not made.
fn advance(begin: u32, end: u32) -> u32 {
    let first = of_first_thread(moves);
    var count = end - begin;
    if LAZY {
        count = sum_over_threads(heads_between(begin, end, thread, WORKGROUP_SIZE));
    }
    let end_block = (first + count + 3u) / 4u;
    var block = first / 4u;
    for (; block < end_block; block += WORKGROUP_SIZE) {
        four_moves(block + thread, due_moves(block + thread, first, count));
        finish_round();
    }
    moves += count;
    settle();
    return end - begin - (max(block, end_block) - block);
}

fn observe(at: u32) {
    if thread == 0u {
        output[at] = observation.x;
        output[at + 1u] = observation.y;
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
) {
    let place = group.y * groups.x + group.x;
    if place >= dispatch.lanes {
        return;
    }
    lane = place;
    thread = local;
    let state = lane * STATE_WORDS;
    chain = states[state + CHAIN];
    check_out(state + BODY);
    if thread == 0u {
        atomicStore(&running_sum, 0u);
        moves = states[state + MOVES];
    }
    let steps = run_chain();
    check_in(state + BODY);
    if thread == 0u {
        states[state + MOVES] = moves;
        sign_receipt(steps);
    }
}
