// One copy of a hypercube chain, whose words begin at `copy`. The twin of src/model/cube.rs.

fn bit_at(copy: u32, site: u32) -> bool {
    return ((load(copy + BITS + site / 32u) >> (site % 32u)) & 1u) == 1u;
}

fn threshold_for(copy: u32, bit: bool) -> vec2<u32> {
    if FLAT {
        return select(UP, DOWN, bit);
    }
    return tables[2u * load(copy + ONES) + u32(!bit)];
}

fn flip(copy: u32, site: u32, bit: bool) {
    let at = copy + BITS + site / 32u;
    store(at, load(at) ^ (1u << (site % 32u)));
    tally(copy + ONES, bit);
    tally(copy + DISTANCE, bit != (site < START));
}
