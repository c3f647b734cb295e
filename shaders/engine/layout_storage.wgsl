// States too large for workgroup memory stay in the storage buffer.

fn load(word: u32) -> u32 {
    return states[word * dispatch.lanes + lane];
}

fn store(word: u32, value: u32) {
    states[word * dispatch.lanes + lane] = value;
}

fn check_out(local: u32) {}

fn check_in() {}
