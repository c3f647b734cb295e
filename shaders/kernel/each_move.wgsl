// Gives the driver four_moves and settle, for chains that take both words of every uniform and keep
// their counters up to date. It calls one_move.

var<private> coins: vec4<u32>;
// One more than the block that `coins` holds, so that zero means none.
var<private> coins_held: u32;

fn four_moves(block: u32, live: vec4<bool>) {
    let high = draw_high(block);
    let low = draw(LOW, block);
    for (var index = 0u; index < 4u; index++) {
        if live[index] {
            one_move(4u * block + index, vec2(low[index], high[index]));
        }
    }
}

fn settle() {}

fn coin_at(t: u32) -> bool {
    if coins_held != t / 128u + 1u {
        coins_held = t / 128u + 1u;
        coins = draw(COINS, t / 128u);
    }
    return ((coins[t / 32u % 4u] >> (t % 32u)) & 1u) == 1u;
}

// Adds one to a word of the state, or takes one away.
fn count_change(word: u32, falls: bool) {
    store(word, load(word) + select(1u, 0xffffffffu, falls));
}
