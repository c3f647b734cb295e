// The sites coupling on graphs. The first copy takes LAG steps alone.

fn one_move(t: u32, value: vec2<u32>) {
    let proposal = propose_dyad(value);
    let coin = coin_at(t);
    for (var which = 0u; which <= u32(t >= LAG); which++) {
        let copy = BODY + which * COPY_WORDS;
        let other = BODY + (1u - which) * COPY_WORDS;
        let present = has_edge(copy, proposal.i, proposal.j);
        if coupled_flips(present, coin, proposal.value, threshold_for(copy, proposal, present)) {
            toggle(copy, proposal, present);
            tally(APART, present != has_edge(other, proposal.i, proposal.j));
        }
    }
}
