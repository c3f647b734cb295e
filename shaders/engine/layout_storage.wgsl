// States too large for workgroup memory stay in the storage buffer.

fn load(word: u32) -> u32 {
    return states[lane * STATE_WORDS + word];
}

fn store(word: u32, value: u32) {
    states[lane * STATE_WORDS + word] = value;
}

fn check_out(local: u32) {}

fn check_in() {}
