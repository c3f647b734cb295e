// For each bit of a packed copy, counts the chains of each fold in which it is 1. The twin of src/engine/gpu/sums.rs.
//
// A thread takes one word of some chains, so neighbouring threads read neighbouring words.

struct Request {
    lanes: u32,
    first_id: u32,
    id_stride: u32,
    lanes_per_thread: u32,
    state_words: u32,
    // Where the copy begins.
    body: u32,
    padding: vec2<u32>,
}

@group(0) @binding(0) var<storage, read> request: Request;
@group(0) @binding(1) var<storage, read> states: array<u32>;
// The words that were read, and then the counts by bit and fold. It is all zeros at first.
@group(0) @binding(2) var<storage, read_write> sums: array<atomic<u32>>;

// Counts in the four bytes of eight words: byte b of word w stands for bit 8b + w.
const LOW_BITS = 0x01010101u;

fn add_byte_counts(word: u32, fold: u32, shift: u32, counts: u32) {
    for (var byte = 0u; byte < 4u; byte++) {
        let count = (counts >> (8u * byte)) & 0xffu;
        if count != 0u {
            atomicAdd(&sums[1u + 2u * (32u * word + 8u * byte + shift) + fold], count);
        }
    }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    let word = thread.x;
    if request.body + word >= request.state_words {
        return;
    }
    let first = thread.y * request.lanes_per_thread;
    let end = min(first + request.lanes_per_thread, request.lanes);
    let shifts = vec4(0u, 1u, 2u, 3u);
    var read = 0u;
    for (var fold = 0u; fold < 2u; fold++) {
        var low = vec4(0u);
        var high = vec4(0u);
        for (var lane = first; lane < end; lane++) {
            if countOneBits(request.first_id + lane * request.id_stride) % 2u == fold {
                let bits = vec4(states[lane * request.state_words + request.body + word]);
                low += (bits >> shifts) & vec4(LOW_BITS);
                high += (bits >> (shifts + 4u)) & vec4(LOW_BITS);
                read++;
            }
        }
        for (var shift = 0u; shift < 4u; shift++) {
            add_byte_counts(word, fold, shift, low[shift]);
            add_byte_counts(word, fold, shift + 4u, high[shift]);
        }
    }
    atomicAdd(&sums[0], read);
}
