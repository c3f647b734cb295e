// A hypercube chain whose thresholds depend on S.

fn one_move(index: u32, value: vec2<u32>) {
    let chosen = split(value, N);
    let bit = bit_at(BODY, chosen.index);
    if at_most(chosen.rest, threshold_for(BODY, bit)) {
        flip(BODY, chosen.index, bit);
    }
}
