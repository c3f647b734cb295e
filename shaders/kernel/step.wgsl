// One move of a single chain, the twin of src/kernel/step.rs.
//
// It calls the proposal's propose, and the model's is_one, threshold_for and flip.

fn one_move(index: u32, value: vec2<u32>) {
    let proposal = propose(BODY, index, value);
    let was_one = is_one(BODY, proposal.site);
    if at_most(proposal.value, threshold_for(BODY, proposal.site, was_one)) {
        flip(BODY, proposal.site, was_one);
    }
}
