// One row of bits, whose words begin at `copy`. The twin of src/state/counted.rs.

override N: u32;
// The number of ones in the start.
override START: u32;
// Where a copy holds S, d and its bits.
override ONES: u32;
override DISTANCE: u32;
override BITS: u32;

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

fn site_at(index: u32) -> Site {
    return index;
}

fn bit_at(copy: u32, site: Site) -> u32 {
    return (load(copy + BITS + site / 32u) >> (site % 32u)) & 1u;
}

fn is_one(copy: u32, site: Site) -> bool {
    return bit_at(copy, site) == 1u;
}

fn flip(copy: u32, site: Site, was_one: bool) {
    let at = copy + BITS + site / 32u;
    store(at, load(at) ^ (1u << (site % 32u)));
    count_change(copy + ONES, was_one);
    count_change(copy + DISTANCE, was_one != (site < START));
}
