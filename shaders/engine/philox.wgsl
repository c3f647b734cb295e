// Philox4x32-10, the twin of src/rng/mod.rs.

const FIRST_MULTIPLIER = 0xD2511F53u;
const SECOND_MULTIPLIER = 0xCD9E8D57u;

fn round_key(key: vec2<u32>, index: u32) -> vec2<u32> {
    return key + index * vec2(0x9E3779B9u, 0xBB67AE85u);
}

fn philox_round(counter: vec4<u32>, key: vec2<u32>) -> vec4<u32> {
    let first = multiply(FIRST_MULTIPLIER, counter.x);
    let second = multiply(SECOND_MULTIPLIER, counter.z);
    return vec4(second.y ^ counter.y ^ key.x, second.x, first.y ^ counter.w ^ key.y, first.x);
}

// What the first three rounds have in common for all values of word 1 of the counter: four of
// their six products. Not every compiler moves those out of a loop.
struct Prefix {
    first_x: u32,
    second_z: u32,
    third: vec4<u32>,
}

fn philox_prefix(counter: vec4<u32>, key: vec2<u32>) -> Prefix {
    let one = philox_round(vec4(counter.x, 0u, counter.zw), key);
    let two = philox_round(vec4(0u, one.yzw), round_key(key, 1u));
    return Prefix(one.x, two.z, philox_round(vec4(two.xy, 0u, 0u), round_key(key, 2u)));
}

// Written out, because some drivers count every iteration of every loop against a budget.
fn philox_block(prefix: Prefix, block: u32, key: vec2<u32>) -> vec4<u32> {
    let first = multiply(FIRST_MULTIPLIER, prefix.first_x ^ block);
    let second = multiply(SECOND_MULTIPLIER, prefix.second_z ^ first.y);
    var words = vec4(prefix.third.x ^ second.y, second.x, prefix.third.z ^ first.x, prefix.third.w);
    words = philox_round(words, round_key(key, 3u));
    words = philox_round(words, round_key(key, 4u));
    words = philox_round(words, round_key(key, 5u));
    words = philox_round(words, round_key(key, 6u));
    words = philox_round(words, round_key(key, 7u));
    words = philox_round(words, round_key(key, 8u));
    return philox_round(words, round_key(key, 9u));
}

fn philox(counter: vec4<u32>, key: vec2<u32>) -> vec4<u32> {
    return philox_block(philox_prefix(counter, key), counter.y, key);
}
