// The thresholds of a hypercube chain, the twin of src/model/hypercube/compiled.rs. It builds on bits.wgsl.

// Where the thresholds by level begin. Under constant θ it is 0, and the parameters serve.
override BY_LEVEL: u32;

fn threshold_for(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    if BY_LEVEL == 0u {
        return select(dispatch.parameters.up, dispatch.parameters.down, was_one);
    }
    return tables[BY_LEVEL + 2u * load(copy + ONES) + u32(!was_one)];
}
