// The uniform proposal, the twin of src/kernel/proposal/uniform.rs. It calls the model's pick_site.

fn propose(copy: u32, index: u32, value: vec2<u32>) -> Proposal {
    return pick_site(value);
}

fn log_correction(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    return vec2(0u);
}
