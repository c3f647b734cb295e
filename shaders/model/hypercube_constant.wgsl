// The fast path for constant θ, the twin of src/model/hypercube/fast_constant.rs. It gives the
// driver four_moves, and calls edit. Most blocks need only the high words of their uniforms.

override N: u32;
// The number of ones in the start.
override START: u32;
// Where a copy holds S, d and its bits, and its length.
override ONES: u32;
override DISTANCE: u32;
override BITS: u32;
override COPY_WORDS: u32;
// The thresholds for a zero and for a one.
override UP: vec2<u32>;
override DOWN: vec2<u32>;

fn edit_exactly(low: u32, high: u32, live: bool) {
    let chosen = split(vec2(low, high), N);
    edit(chosen.index, at_most(chosen.rest, UP), at_most(chosen.rest, DOWN), live);
}

// A Metropolis kernel is certain to accept one way. Thresholds are constants, so that costs nothing.
const CERTAIN = 0xffffffffu;

fn within(fraction: u32, threshold: u32) -> bool {
    return (threshold == CERTAIN) | (fraction <= threshold);
}

fn slack_below(threshold: u32, fractions: vec4<u32>) -> vec4<u32> {
    return select(threshold - fractions, vec4(CERTAIN), threshold == CERTAIN);
}

fn four_moves(block: u32, live: vec4<bool>) {
    let high = draw_high(block);
    let a = multiply(high.x, N);
    let b = multiply(high.y, N);
    let c = multiply(high.z, N);
    let d = multiply(high.w, N);
    let fraction = vec4(a.x, b.x, c.x, d.x);
    // The low word adds less than N to the fraction. Could that reach a threshold, or carry?
    let slack = min(slack_below(UP.y, fraction), slack_below(DOWN.y, fraction));
    let highest = max(max(a.x, b.x), max(c.x, d.x));
    if (min(min(slack.x, slack.y), min(slack.z, slack.w)) >= N) & (highest <= CERTAIN - N) {
        edit(a.y, within(a.x, UP.y), within(a.x, DOWN.y), live.x);
        edit(b.y, within(b.x, UP.y), within(b.x, DOWN.y), live.y);
        edit(c.y, within(c.x, UP.y), within(c.x, DOWN.y), live.z);
        edit(d.y, within(d.x, UP.y), within(d.x, DOWN.y), live.w);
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
