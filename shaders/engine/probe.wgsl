// Bare Philox, for the known answers and for the device's limit. Thread i adds i to word 0 of the
// counter, and returns the exclusive or of `blocks` consecutive blocks.

struct Probe {
    counter: vec4<u32>,
    key: vec2<u32>,
    blocks: u32,
    threads: u32,
}

@group(0) @binding(0) var<uniform> probe: Probe;
@group(0) @binding(1) var<storage, read_write> sums: array<vec4<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
    if thread.x >= probe.threads {
        return;
    }
    let prefix = philox_prefix(probe.counter + vec4(thread.x, 0u, 0u, 0u), probe.key);
    var sum = vec4(0u);
    for (var block = 0u; block < probe.blocks; block++) {
        sum ^= philox_block(prefix, probe.counter.y + block, probe.key);
    }
    sums[thread.x] = sum;
}
