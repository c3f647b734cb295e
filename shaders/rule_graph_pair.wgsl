// The sites coupling on graphs, the twin of src/engine/cpu/pairs.rs. The first copy takes LAG steps alone.

struct Outcome {
    flips: vec2<bool>,
    can_be_traded: bool,
}

fn decide(proposal: Proposal, coin: bool, moving: u32) -> Outcome {
    var present = 0u;
    var flips = 0u;
    for (var which = 0u; which < moving; which++) {
        let copy = BODY + which * COPY_WORDS;
        let has = has_edge(copy, proposal.i, proposal.j);
        present += u32(has);
        flips |= u32(coupled_flips(has, coin, proposal.value, threshold_for(copy, proposal, has))) << which;
    }
    return Outcome((vec2(flips) & vec2(1u, 2u)) != vec2(0u), present == 1u || flips == 0u);
}

fn toggle_copy(copy: u32, other: u32, proposal: Proposal) {
    let present = has_edge(copy, proposal.i, proposal.j);
    toggle(copy, proposal, present);
    tally(PAIR_DISTANCE, present != has_edge(other, proposal.i, proposal.j));
}

fn one_move(t: u32, value: vec2<u32>) {
    let first = propose_dyad(value);
    let outcome = decide(first, coin_at(t), 1u + u32(t >= LAG));
    var second = first;
    var second_flips = outcome.flips.y;
    if METROPOLIS && t >= LAG && load(PAIR_DISTANCE) != 0u && outcome.can_be_traded {
        for (var attempt = 0u; attempt < MAX_REDRAWS; attempt++) {
            let spare = propose_dyad(philox(vec4(chain, t, REDRAW, attempt), dispatch.key).yx);
            let other = decide(spare, false, 2u);
            if other.can_be_traded {
                second = spare;
                second_flips = other.flips.y;
                break;
            }
        }
    }
    if outcome.flips.x {
        toggle_copy(BODY, BODY + COPY_WORDS, first);
    }
    if second_flips {
        toggle_copy(BODY + COPY_WORDS, BODY, second);
    }
}
