// The thresholds of a spin system whose sites are all alike, by how many neighbours are 1. The twin of
// src/model/spins/tables.rs. It builds on bits.wgsl.

// The sides of a lattice, the fastest first. An axis that it lacks has the side 1.
override SIDE_X: u32;
override SIDE_Y: u32;
override SIDE_Z: u32;
// For any other graph, where each site's DEGREE neighbours are listed. It is 0 for a lattice.
override NEIGHBOURS: u32;
override DEGREE: u32;
// Where the thresholds begin: by the count, and then for a zero and for a one.
override BY_COUNT: u32;
// Whether the neighbours are read from the other copy of a pair, and the sum of where the two begin.
override READS_OTHER_COPY: bool;
override BOTH_COPIES: u32;

fn ones_along(copy: u32, site: Site, stride: u32, side: u32) -> u32 {
    if side == 1u {
        return 0u;
    }
    let place = site / stride % side;
    let span = (side - 1u) * stride;
    return bit_at(copy, select(site - stride, site + span, place == 0u))
        + bit_at(copy, select(site + stride, site - span, place == side - 1u));
}

fn ones_around(copy: u32, site: Site) -> u32 {
    if NEIGHBOURS == 0u {
        return ones_along(copy, site, 1u, SIDE_X)
            + ones_along(copy, site, SIDE_X, SIDE_Y)
            + ones_along(copy, site, SIDE_X * SIDE_Y, SIDE_Z);
    }
    var ones = 0u;
    for (var index = 0u; index < DEGREE; index++) {
        ones += bit_at(copy, tables[NEIGHBOURS + site * DEGREE + index].x);
    }
    return ones;
}

fn threshold_for(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    let ones = ones_around(select(copy, BOTH_COPIES - copy, READS_OTHER_COPY), site);
    return tables[BY_COUNT + 2u * ones + u32(was_one)];
}
