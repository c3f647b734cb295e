// The sites coupling on the hypercube; see src/engine/coupled.rs.

fn move_copy(copy: u32, other: u32, chosen: Split, coin: bool) {
    let bit = bit_at(copy, chosen.index);
    if coupled_flips(bit, coin, chosen.rest, threshold_for(copy, bit)) {
        flip(copy, chosen.index, bit);
        tally(PAIR_DISTANCE, bit != bit_at(other, chosen.index));
    }
}

fn one_move(t: u32, value: vec2<u32>) {
    let chosen = split(value, N);
    let coin = coin_at(t);
    move_copy(BODY, BODY + COPY_WORDS, chosen, coin);
    move_copy(BODY + COPY_WORDS, BODY, chosen, coin);
}
