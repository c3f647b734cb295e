// Takes chains whose steps are sweeps from one time to another, with a thread for each word of each chain. All
// threads must finish one colour before any begins the next, so each part of the work is a pass of its own.
// The twin of src/engine/gpu/passes.rs.
//
// It calls the model's split_word, move_word and join_word.

override WORKGROUP_SIZE: u32;
// The words of a state, as in src/chain/layout.rs.
override MOVES: u32;
override PAIR_DISTANCE: u32;
override BODY: u32;
override STATE_WORDS: u32;
override COPY_WORDS: u32;
// Where a copy holds S and d.
override ONES: u32;
override DISTANCE: u32;
// The first word that is observed, and how many are.
override OBSERVATION: u32;
override OBSERVATION_WORDS: u32;
override PAIRED: bool;
// The words of one colour of one copy, and the threads that join them.
override WORDS: u32;
override JOINING_THREADS: u32;

const COPIES = 1u + u32(PAIRED);

struct Work {
    key: vec2<u32>,
    lanes: u32,
    first_id: u32,
    id_stride: u32,
    task: u32,
    argument: u32,
    padding: u32,
}

@group(0) @binding(0) var<uniform> work: Work;
@group(0) @binding(1) var<storage, read_write> states: array<atomic<u32>>;
// A receipt for each chain, then the observations by time and chain.
@group(0) @binding(2) var<storage, read_write> output: array<u32>;
@group(0) @binding(3) var<storage, read> tables: array<vec2<u32>>;
// The sites while they are swept: by chain, copy and colour, a row of words.
@group(0) @binding(4) var<storage, read_write> rows: array<u32>;

var<private> lane: u32;

fn row_of(copy: u32, colour: u32) -> u32 {
    return ((lane * COPIES + copy) * 2u + colour) * WORDS;
}

fn body_of(copy: u32) -> u32 {
    return lane * STATE_WORDS + BODY + copy * COPY_WORDS;
}

// Sets the counters that joining adds to. The time is that of the states.
fn clear(t: u32) {
    atomicStore(&states[lane * STATE_WORDS + select(MOVES, PAIR_DISTANCE, PAIRED)], select(t, 0u, PAIRED));
    for (var copy = 0u; copy < COPIES; copy++) {
        atomicStore(&states[body_of(copy) + ONES], 0u);
        atomicStore(&states[body_of(copy) + DISTANCE], 0u);
    }
}

// Each thread takes several words, so that fewer of them add to the same counters.
fn join(first_word: u32) {
    for (var copy = 0u; copy < COPIES; copy++) {
        var counts = vec2(0u);
        var apart = 0u;
        for (var word = first_word; word < WORDS; word += JOINING_THREADS) {
            counts += join_word(copy, word);
            if copy == 1u {
                apart += countOneBits(rows[row_of(0u, 0u) + word] ^ rows[row_of(1u, 0u) + word]);
                apart += countOneBits(rows[row_of(0u, 1u) + word] ^ rows[row_of(1u, 1u) + word]);
            }
        }
        atomicAdd(&states[body_of(copy) + ONES], counts.x);
        atomicAdd(&states[body_of(copy) + DISTANCE], counts.y);
        if apart != 0u {
            atomicAdd(&states[lane * STATE_WORDS + PAIR_DISTANCE], apart);
        }
    }
}

fn observe(index: u32) {
    let at = work.lanes + (index * work.lanes + lane) * OBSERVATION_WORDS;
    for (var word = 0u; word < OBSERVATION_WORDS; word++) {
        output[at + word] = atomicLoad(&states[lane * STATE_WORDS + OBSERVATION + word]);
    }
}

// Finds the chain of a thread, if each has so many, and gives the thread's place among those.
fn place_in_chain(thread: u32, threads: u32) -> u32 {
    lane = thread / threads;
    return thread - lane * threads;
}

const FIRST_COLOUR = 0u;
const SECOND_COLOUR = 1u;
const SPLIT = 2u;
const JOIN = 3u;
const OPEN_RECEIPT = 4u;
const CLEAR = 5u;
const OBSERVE = 6u;
const SIGN_RECEIPT = 7u;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let thread = id.y * (groups.x * WORKGROUP_SIZE) + id.x;
    if work.task <= SPLIT {
        let word = place_in_chain(thread, WORDS);
        if lane >= work.lanes {
            return;
        }
        if work.task == SPLIT {
            for (var copy = 0u; copy < COPIES; copy++) {
                split_word(copy, word);
            }
            return;
        }
        move_word(work.task, word, work.first_id + lane * work.id_stride, work.argument);
        // The chain's last thread vouches for the sweep.
        if work.task == SECOND_COLOUR && word == WORDS - 1u {
            output[lane] += 1u;
        }
    } else if work.task == JOIN {
        let word = place_in_chain(thread, JOINING_THREADS);
        if lane < work.lanes {
            join(word);
        }
    } else if thread < work.lanes {
        lane = thread;
        switch work.task {
            case OPEN_RECEIPT: { output[lane] = work.argument; }
            case CLEAR: { clear(work.argument); }
            case OBSERVE: { observe(work.argument); }
            case SIGN_RECEIPT, default: { output[lane] += work.argument; }
        }
    }
}
