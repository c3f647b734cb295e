// The thresholds of a hypercube chain, the twin of src/model/hypercube/compiled.rs. It builds on bits.wgsl.

// Where the thresholds by level begin. Under constant θ it is 0, and UP and DOWN serve.
override BY_LEVEL: u32;
override UP: vec2<u32>;
override DOWN: vec2<u32>;

fn threshold_for(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    if BY_LEVEL == 0u {
        return select(UP, DOWN, was_one);
    }
    return tables[BY_LEVEL + 2u * load(copy + ONES) + u32(!was_one)];
}
