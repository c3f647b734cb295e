// One step of a coupled pair, the twin of src/kernel/coupling.rs.
//
// It calls the proposal's propose, and the model's pick_site, is_one, and threshold_for. It builds on pair.wgsl.

override MAX_REDRAWS: u32;
// The stream of redrawn proposals.
override REDRAW: u32;
override COPY_WORDS: u32;

struct Outcome {
    flips: vec2<bool>,
    can_be_redrawn: bool,
}

// What a proposal would do to the first `moving` copies.
fn outcome_of(proposal: Proposal, coin: bool, moving: u32) -> Outcome {
    var ones = 0u;
    var flips = 0u;
    for (var which = 0u; which < moving; which++) {
        let copy = BODY + which * COPY_WORDS;
        let was_one = is_one(copy, proposal.site);
        let is_proposed = !LAZY | (coin != was_one);
        let value = select(proposal.value, ~proposal.value, was_one);
        ones += u32(was_one);
        flips |= u32(is_proposed & at_most(value, threshold_for(copy, proposal.site, was_one))) << which;
    }
    return Outcome((vec2(flips) & vec2(1u, 2u)) != vec2(0u), ones == 1u || flips == 0u);
}

fn one_move(t: u32, value: vec2<u32>) {
    let first = propose(BODY, t, value);
    let outcome = outcome_of(first, LAZY && coin_at(t), 1u + u32(t >= dispatch.parameters.lag));
    var second = first;
    var second_flips = outcome.flips.y;
    if MAX_REDRAWS != 0u && t >= dispatch.parameters.lag && load(PAIR_DISTANCE) != 0u && outcome.can_be_redrawn {
        for (var attempt = 0u; attempt < MAX_REDRAWS; attempt++) {
            let redrawn = pick_site(philox(vec4(chain, t, REDRAW, attempt), dispatch.key).yx);
            let other = outcome_of(redrawn, false, 2u);
            if other.can_be_redrawn {
                second = redrawn;
                second_flips = other.flips.y;
                break;
            }
        }
    }
    if outcome.flips.x {
        flip_in_pair(BODY, BODY + COPY_WORDS, first.site);
    }
    if second_flips {
        flip_in_pair(BODY + COPY_WORDS, BODY, second.site);
    }
}
