// Copies one start state to every chain, which spares the host uploading it a million times.
// Word 0 of each chain, its id, is left as the host wrote it.

@group(0) @binding(0) var<storage, read> start: array<u32>;
@group(0) @binding(1) var<storage, read_write> states: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let lanes = arrayLength(&states) / arrayLength(&start);
    if thread.x >= lanes {
        return;
    }
    for (var word = 1u + thread.y; word < arrayLength(&start); word += groups.y) {
        states[word * lanes + thread.x] = start[word];
    }
}
