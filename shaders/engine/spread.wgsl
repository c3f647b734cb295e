// Gives every chain its start, which spares the host uploading that a million times.

struct Spread {
    first_id: u32,
    id_stride: u32,
    lanes: u32,
    state_words: u32,
}

@group(0) @binding(0) var<storage, read> spread: Spread;
// Whole states, end to end. Chain i takes the i-th, modulo their number.
@group(0) @binding(1) var<storage, read> starts: array<u32>;
@group(0) @binding(2) var<storage, read_write> states: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let words = spread.state_words;
    for (var at = thread.x; at < spread.lanes * words; at += 64u * groups.x) {
        let id = spread.first_id + at / words * spread.id_stride;
        let start = id % (arrayLength(&starts) / words);
        // A state begins with its chain's id.
        states[at] = select(starts[start * words + at % words], id, at % words == 0u);
    }
}
