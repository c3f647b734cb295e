// Whether the 1 at the first site of a `way` moves to the 0 at the second, under Kawasaki's chain. It builds on
// spins_by_weights.wgsl and acceptance.wgsl.

fn is_accepted(copy: u32, way: vec2<u32>, value: vec2<u32>) -> bool {
    let at = copy + BITS + way.x / 32u;
    let word = load(at);
    // The 1 is lifted while the log odds of both its places are summed.
    store(at, word ^ (1u << (way.x % 32u)));
    let log_ratio = add(log_odds(copy, way.y, false), negate(log_odds(copy, way.x, false)));
    store(at, word);
    return at_most(value, threshold_of(log_ratio));
}
