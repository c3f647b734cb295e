// A move of the East model or of FA-1f, the twin of src/model/constrained/. It builds on bits.wgsl and pair.wgsl.

// Where the sites that can free each site are listed, DEGREE for each. One beyond the edge is N.
override HELPERS: u32;
override DEGREE: u32;
override BOUNDING: bool;
override COPY_WORDS: u32;

fn is_free(copy: u32, site: Site) -> bool {
    var has_zero = false;
    for (var index = 0u; index < DEGREE; index++) {
        let helper = tables[HELPERS + site * DEGREE + index].x;
        has_zero |= helper == N || !is_one(copy, helper);
    }
    return has_zero;
}

fn one_move(t: u32, value: vec2<u32>) {
    let proposal = pick_site(value);
    let site = proposal.site;
    if !PAIRED {
        let was_one = is_one(BODY, site);
        if is_free(BODY, site) && at_most(proposal.value, select(dispatch.parameters.up, dispatch.parameters.down, was_one)) {
            flip(BODY, site, was_one);
        }
        return;
    }
    // Both copies draw the same value. A bound that would rise goes by the other one.
    let second = BODY + COPY_WORDS;
    let drawn = at_most(proposal.value, dispatch.parameters.up);
    let own = vec2(is_free(BODY, site), is_free(second, site));
    let are_free = select(own, own.yx, BOUNDING && drawn);
    if are_free.x && is_one(BODY, site) != drawn {
        flip_in_pair(BODY, second, site);
    }
    if are_free.y && is_one(second, site) != drawn && t >= dispatch.parameters.lag {
        flip_in_pair(second, BODY, site);
    }
}
