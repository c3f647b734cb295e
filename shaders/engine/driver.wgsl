// Takes every chain from one time to another, one chain a thread, and observes it on the way.
//
// It calls a layout's check_out, load, store and check_in. Of the chain it calls four_moves, and
// settle, which brings the words of the observation up to date.

// Returns the steps taken, less any moves that were due but not made.
fn advance(begin: u32, end: u32) -> u32 {
    var first = begin;
    var count = end - begin;
    if !PAIRED {
        if LAZY {
            count = heads_between(begin, end, 0u, 1u);
        }
        first = load(MOVES);
        store(MOVES, first + count);
    }
    let end_block = (first + count + 3u) / 4u;
    var block = first / 4u;
    for (; block < end_block; block++) {
        four_moves(block, due_moves(block, first, count));
    }
    settle();
    return end - begin - (end_block - block);
}

fn observe(at: u32) {
    output[at] = load(OBSERVATION);
    if OBSERVATION_WORDS == 2u {
        output[at + 1u] = load(OBSERVATION + 1u);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    lane = thread.x;
    if lane >= dispatch.lanes {
        return;
    }
    check_out(local);
    chain = load(CHAIN);
    let steps = run_chain();
    check_in();
    sign_receipt(steps);
}
