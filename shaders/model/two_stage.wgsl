// The two-stage coupling, on the counts (a, b) of each copy. The twin of
// src/model/hypercube/two_stage.rs.

override N: u32;
// The number of ones in the start.
override START: u32;

fn move_count(word: u32, rank: u32, value: vec2<u32>) {
    let bit = rank < load(word);
    if at_most(value, select(dispatch.parameters.up, dispatch.parameters.down, bit)) {
        count_change(word, bit);
    }
}

fn gap(word: u32) -> u32 {
    return max(load(word), load(word + 2u)) - min(load(word), load(word + 2u));
}

fn one_move(t: u32, value: vec2<u32>) {
    let chosen = split(value, N);
    let is_second_group = chosen.index >= START;
    let word = BODY + u32(is_second_group);
    let rank = chosen.index - select(0u, START, is_second_group);
    let agree = gap(word) == 0u;
    let coin = coin_at(t);
    if coin {
        move_count(word, rank, chosen.rest);
    }
    if coin == agree {
        move_count(word + 2u, rank, chosen.rest);
    }
    store(PAIR_DISTANCE, gap(BODY) + gap(BODY + 1u));
}
