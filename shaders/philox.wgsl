// Philox4x32-10, the twin of src/rng.rs.

fn philox_round(counter: vec4<u32>, key: vec2<u32>, index: u32) -> vec4<u32> {
    let round_key = key + index * vec2(0x9E3779B9u, 0xBB67AE85u);
    let first = multiply(0xD2511F53u, counter.x);
    let second = multiply(0xCD9E8D57u, counter.z);
    return vec4(second.y ^ counter.y ^ round_key.x, second.x, first.y ^ counter.w ^ round_key.y, first.x);
}

// Written out, because some drivers count every iteration of every loop against a budget.
fn philox(counter: vec4<u32>, key: vec2<u32>) -> vec4<u32> {
    var words = philox_round(counter, key, 0u);
    words = philox_round(words, key, 1u);
    words = philox_round(words, key, 2u);
    words = philox_round(words, key, 3u);
    words = philox_round(words, key, 4u);
    words = philox_round(words, key, 5u);
    words = philox_round(words, key, 6u);
    words = philox_round(words, key, 7u);
    words = philox_round(words, key, 8u);
    return philox_round(words, key, 9u);
}
