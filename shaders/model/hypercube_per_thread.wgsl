// The edits of hypercube_constant.wgsl, for a chain that one thread runs.

// Whether the states are in workgroup memory.
override IN_WORKGROUP: bool;

// The changes in S and d since the last `settle`. Only states in storage keep them.
var<private> ones_gained: u32;
var<private> distance_gained: u32;

fn edit(site: u32, raises: bool, lowers: bool, live: bool) {
    let at = BODY + BITS + site / 32u;
    let word = load(at);
    let bit = 1u << (site % 32u);
    let is_one = (word & bit) != 0u;
    let flips = live & ((is_one & lowers) | (!is_one & raises));
    if IN_WORKGROUP {
        store(at, select(word, word ^ bit, flips));
    } else if flips {
        store(at, word ^ bit);
        ones_gained += select(1u, 0xffffffffu, is_one);
        distance_gained += select(0xffffffffu, 1u, is_one == (site < START));
    }
}

fn settle() {
    if IN_WORKGROUP {
        var ones = 0u;
        var distance = 0u;
        for (var index = 0u; index < COPY_WORDS - BITS; index++) {
            let word = load(BODY + BITS + index);
            ones += countOneBits(word);
            distance += countOneBits(word ^ start_word(index));
        }
        store(BODY + ONES, ones);
        store(BODY + DISTANCE, distance);
    } else {
        store(BODY + ONES, load(BODY + ONES) + ones_gained);
        store(BODY + DISTANCE, load(BODY + DISTANCE) + distance_gained);
        ones_gained = 0u;
        distance_gained = 0u;
    }
}
