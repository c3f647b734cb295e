// States live in workgroup memory during a dispatch. Each thread keeps to one bank of it, so there
// are no bank conflicts and no barriers.

var<workgroup> held: array<u32, STATE_WORDS * WORKGROUP_SIZE>;
var<private> column: u32;

fn load(word: u32) -> u32 {
    return held[word * WORKGROUP_SIZE + column];
}

fn store(word: u32, value: u32) {
    held[word * WORKGROUP_SIZE + column] = value;
}

fn check_out(local: u32) {
    column = local;
    for (var word = 0u; word < STATE_WORDS; word++) {
        store(word, states[lane * STATE_WORDS + word]);
    }
}

fn check_in() {
    for (var word = 0u; word < STATE_WORDS; word++) {
        states[lane * STATE_WORDS + word] = load(word);
    }
}
