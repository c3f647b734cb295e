// A single chain on graphs.

// Finds an edge end by its rank: first its group of vertices, then its vertex, word and bit.
// Each search is bounded, so it stays inside the state even if a driver has cut work short.
fn propose_edge(value: vec2<u32>) -> Proposal {
    let chosen = split(value, 2u * load(BODY));
    var rank = chosen.index;
    var i = 0u;
    for (; i + GROUP < VERTICES && rank >= load(BODY + 1u + i / GROUP); i += GROUP) {
        rank -= load(BODY + 1u + i / GROUP);
    }
    for (; i + 1u < VERTICES && rank >= load(BODY + DEGREES + i); i++) {
        rank -= load(BODY + DEGREES + i);
    }
    var word = 0u;
    for (; word + 1u < ROW_WORDS && rank >= countOneBits(load(row(BODY, i) + word)); word++) {
        rank -= countOneBits(load(row(BODY, i) + word));
    }
    var neighbours = load(row(BODY, i) + word);
    for (rank %= 32u; rank != 0u; rank--) {
        neighbours &= neighbours - 1u;
    }
    return Proposal(i, min(32u * word + countTrailingZeros(neighbours), VERTICES - 1u), chosen.rest);
}

// Under `tnt` every step is a move, so the move's index is the time.
fn one_move(index: u32, value: vec2<u32>) {
    var proposal = propose_dyad(value);
    if TNT && coin_at(index) && load(BODY) != 0u {
        proposal = propose_edge(value);
    }
    let present = has_edge(BODY, proposal.i, proposal.j);
    if at_most(proposal.value, threshold_for(BODY, proposal, present)) {
        toggle(BODY, proposal, present);
    }
}
