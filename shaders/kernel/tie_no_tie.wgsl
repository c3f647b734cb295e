// The tie/no-tie proposal, the twin of src/kernel/proposal/tie_no_tie.rs.
//
// It calls the model's count_ones, pick_site and pick_one.

// Where the table of Hastings's corrections begins.
override REMOVAL_ODDS: u32;

fn propose(copy: u32, index: u32, value: vec2<u32>) -> Proposal {
    if coin_at(index) && count_ones(copy) != 0u {
        return pick_one(copy, value);
    }
    return pick_site(value);
}

fn log_correction(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    return tables[REMOVAL_ODDS + count_ones(copy) + u32(!was_one)];
}
