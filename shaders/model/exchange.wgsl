// One exchange, the twin of src/model/exchange/rule.rs. It builds on bits.wgsl and pair.wgsl, and calls is_accepted.

// Where the edges are listed. It is 0 if any two sites may trade.
override EDGES: u32;
// The edges, or else the sites.
override CHOICES: u32;
// In a pair, so many edges share their turns two by two.
override SHARING_EDGES: u32;
override COPY_WORDS: u32;

fn flip_site(copy: u32, site: Site) {
    if PAIRED {
        flip_in_pair(copy, 2u * BODY + COPY_WORDS - copy, site);
    } else {
        flip(copy, site, is_one(copy, site));
    }
}

fn move_copy(copy: u32, chosen: Split) {
    let choice = chosen.index;
    let is_shared = PAIRED && choice < SHARING_EDGES;
    var sites: vec2<u32>;
    if is_shared {
        let turn = select(vec3(choice + 1u, choice, choice - 1u), choice + vec3(0u, 1u, 2u), choice % 2u == 0u);
        sites = select(turn.xy, turn.yz, is_one(copy, turn.y));
    } else if EDGES == 0u {
        sites = vec2(choice, split(chosen.rest, N).index);
    } else {
        sites = tables[EDGES + choice];
    }
    let goes_forward = is_one(copy, sites.x);
    let may_move = goes_forward != is_one(copy, sites.y) && (goes_forward || !is_shared);
    if may_move && is_accepted(copy, select(sites.yx, sites, goes_forward), chosen.rest) {
        flip_site(copy, sites.x);
        flip_site(copy, sites.y);
    }
}

fn one_move(t: u32, value: vec2<u32>) {
    let chosen = split(value, CHOICES);
    move_copy(BODY, chosen);
    if PAIRED && t >= dispatch.parameters.lag {
        move_copy(BODY + COPY_WORDS, chosen);
    }
}
