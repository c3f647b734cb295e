// The fast path for constant θ, the twin of src/model/hypercube/fast_constant.rs. It gives the
// driver four_moves, and calls edit. Most blocks need only the high words of their uniforms.

override N: u32;
// The number of ones in the start. As a constant, it nearly halves the cost of an observation.
override START: u32;
// Where a copy holds S, d and its bits, and its length.
override ONES: u32;
override DISTANCE: u32;
override BITS: u32;
override COPY_WORDS: u32;
// A Metropolis kernel is certain to accept one way. As a constant, that saves a comparison in each move.
override RAISES: bool;
override LOWERS: bool;

fn edit_exactly(low: u32, high: u32, live: bool) {
    let chosen = split(vec2(low, high), N);
    let parameters = dispatch.parameters;
    edit(chosen.index, at_most(chosen.rest, parameters.up), at_most(chosen.rest, parameters.down), live);
}

const CERTAIN = 0xffffffffu;

fn edit_roughly(product: vec2<u32>, live: bool) {
    let parameters = dispatch.parameters;
    edit(product.y, RAISES | (product.x <= parameters.up.y), LOWERS | (product.x <= parameters.down.y), live);
}

fn slack_below(threshold: vec2<u32>, is_certain: bool, fractions: vec4<u32>) -> vec4<u32> {
    return select(threshold.y - fractions, vec4(CERTAIN), is_certain);
}

fn four_moves(block: u32, live: vec4<bool>) {
    let high = draw_high(block);
    let a = multiply(high.x, N);
    let b = multiply(high.y, N);
    let c = multiply(high.z, N);
    let d = multiply(high.w, N);
    let fraction = vec4(a.x, b.x, c.x, d.x);
    // The low word adds less than N to the fraction. Could that reach a threshold, or carry?
    let slack = min(
        slack_below(dispatch.parameters.up, RAISES, fraction),
        slack_below(dispatch.parameters.down, LOWERS, fraction),
    );
    let highest = max(max(a.x, b.x), max(c.x, d.x));
    if (min(min(slack.x, slack.y), min(slack.z, slack.w)) >= N) & (highest <= CERTAIN - N) {
        edit_roughly(a, live.x);
        edit_roughly(b, live.y);
        edit_roughly(c, live.z);
        edit_roughly(d, live.w);
    } else {
        let low = draw(LOW, block);
        edit_exactly(low.x, high.x, live.x);
        edit_exactly(low.y, high.y, live.y);
        edit_exactly(low.z, high.z, live.z);
        edit_exactly(low.w, high.w, live.w);
    }
}

// A word of the start.
fn start_word(index: u32) -> u32 {
    let edge = select(0u, (1u << (START % 32u)) - 1u, index == START / 32u);
    return select(edge, 0xffffffffu, index < START / 32u);
}
