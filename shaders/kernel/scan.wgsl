// The systematic scan, the twin of src/kernel/proposal/scan.rs. It calls the model's site_at.

override SITES: u32;

fn propose(copy: u32, index: u32, value: vec2<u32>) -> Proposal {
    return Proposal(site_at(index % SITES), value);
}

fn log_correction(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    return vec2(0u);
}
