// One copy of a hypercube chain, whose words begin at `copy`. The twin of src/model/hypercube/.

override N: u32;
// The number of ones in the start.
override START: u32;
// Where a copy holds S, d and its bits.
override ONES: u32;
override DISTANCE: u32;
override BITS: u32;
// Where the thresholds by level begin. Under constant θ it is 0, and UP and DOWN serve.
override BY_LEVEL: u32;
override UP: vec2<u32>;
override DOWN: vec2<u32>;

alias Site = u32;

// A site, and the uniform that decides on its flip.
struct Proposal {
    site: Site,
    value: vec2<u32>,
}

fn pick_site(value: vec2<u32>) -> Proposal {
    let chosen = split(value, N);
    return Proposal(chosen.index, chosen.rest);
}

fn is_one(copy: u32, site: Site) -> bool {
    return ((load(copy + BITS + site / 32u) >> (site % 32u)) & 1u) == 1u;
}

fn threshold_for(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    if BY_LEVEL == 0u {
        return select(UP, DOWN, was_one);
    }
    return tables[BY_LEVEL + 2u * load(copy + ONES) + u32(!was_one)];
}

fn flip(copy: u32, site: Site, was_one: bool) {
    let at = copy + BITS + site / 32u;
    store(at, load(at) ^ (1u << (site % 32u)));
    count_change(copy + ONES, was_one);
    count_change(copy + DISTANCE, was_one != (site < START));
}
