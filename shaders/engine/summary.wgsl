// Reduces what a dispatch wrote, so that little has to cross the bus. The twin of
// src/engine/gpu/summary.rs.
//
// The first row of workgroups checks the receipts. Each further row bins one observation.

struct Request {
    lanes: u32,
    receipt: u32,
    first_id: u32,
    id_stride: u32,
    // The two chains that the host replays.
    replayed: vec2<u32>,
    observation_words: u32,
    cells: u32,
    // On the hypercube, the ones and the zeros of the start.
    start: vec2<u32>,
}

const THREADS = 256u;
const LANES_PER_THREAD = 16u;
// The counts that a workgroup keeps to itself. Most chains share a few cells, and would queue for them.
const NEAR = 2048u;

@group(0) @binding(0) var<storage, read> request: Request;
@group(0) @binding(1) var<storage, read> output: array<u32>;
// The sum of the right receipts. Then, for each observation, those of the replayed chains and two counts
// for each cell. It is all zeros at first.
@group(0) @binding(2) var<storage, read_write> summary: array<atomic<u32>>;

var<workgroup> near: array<atomic<u32>, NEAR>;

fn observation_at(time: u32, lane: u32) -> u32 {
    return request.lanes + (time * request.lanes + lane) * request.observation_words;
}

// Which of an observation's counts a chain belongs to.
fn count_of(time: u32, lane: u32) -> u32 {
    let at = observation_at(time, lane);
    let fold = countOneBits(request.first_id + lane * request.id_stride) % 2u;
    var cell = min(output[at], 1u);
    if request.observation_words == 2u {
        let kept = (output[at] + request.start.x - output[at + 1u]) / 2u;
        cell = kept * (request.start.y + 1u) + output[at] - kept;
    }
    return 2u * min(cell, request.cells - 1u) + fold;
}

fn check_receipts(first: u32, end: u32, thread: u32) {
    var sum = 0u;
    for (var lane = first + thread; lane < end; lane += THREADS) {
        // An odd term, so that no shortfall adds up to zero.
        sum += select(0u, request.receipt | 1u, output[lane] == request.receipt);
    }
    atomicAdd(&summary[0], sum);
}

fn bin(time: u32, first: u32, end: u32, thread: u32) {
    let words = request.observation_words;
    let row = 1u + time * 2u * (words + request.cells);
    if first == 0u && thread < 2u * words {
        let chain = select(request.replayed.x, request.replayed.y, thread >= words);
        atomicStore(&summary[row + thread], output[observation_at(time, chain) + thread % words]);
    }
    let counts = row + 2u * words;
    let window = max(count_of(time, first), NEAR / 2u) - NEAR / 2u;
    for (var index = thread; index < NEAR; index += THREADS) {
        atomicStore(&near[index], 0u);
    }
    workgroupBarrier();
    for (var lane = first + thread; lane < end; lane += THREADS) {
        let count = count_of(time, lane);
        if count - window < NEAR {
            atomicAdd(&near[count - window], 1u);
        } else {
            atomicAdd(&summary[counts + count], 1u);
        }
    }
    workgroupBarrier();
    for (var index = thread; index < NEAR; index += THREADS) {
        let chains = atomicLoad(&near[index]);
        if chains != 0u {
            atomicAdd(&summary[counts + window + index], chains);
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = group.x * THREADS * LANES_PER_THREAD;
    let end = min(first + THREADS * LANES_PER_THREAD, request.lanes);
    if group.y == 0u {
        check_receipts(first, end, thread);
    } else {
        bin(group.y - 1u, first, end, thread);
    }
}
