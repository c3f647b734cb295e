// The log odds of a site in any spin system, the twin of src/model/spins/tables.rs. It builds on bits.wgsl.

// Where the tables begin. For each site: its first link with the end of its links, and its bias.
override LINKS: u32;
override BIASES: u32;
// For each link: the other site, and the weight.
override NEIGHBOURS: u32;
override WEIGHTS: u32;
// Whether a pair is a bounding chain, and the sum of where its two copies begin.
override BOUNDING: bool;
override BOTH_COPIES: u32;

fn log_odds(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    var sum = tables[BIASES + site];
    let links = tables[LINKS + site];
    for (var link = links.x; link < links.y; link++) {
        let weight = tables[WEIGHTS + link];
        let reads_other_copy = BOUNDING && weight.y >= 0x80000000u;
        let source = select(copy, BOTH_COPIES - copy, reads_other_copy);
        sum = add(sum, select(vec2(0u), weight, is_one(source, tables[NEIGHBOURS + link].x)));
    }
    return sum;
}
