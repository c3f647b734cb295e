// The ones and the energy of a spin system, with every sum in the order of src/model/spins/energy.rs.

override N: u32;
// Where a copy holds S and its bits.
override ONES: u32;
override BITS: u32;
// Whether a site that is 0 has spin −1.
override IS_SIGNED: bool;
// Whether all couplings and fields are small whole numbers. Their tables then hold integers, and otherwise doubles.
override IS_WHOLE: bool;
// Whether the host sums the rows of a matrix, in so many lanes.
override IS_DENSE: bool;
override LANES: u32;
// For each site, its first link and their end; for each link, its neighbour and coupling; for each site, its field.
override LINKS: u32;
override NEIGHBOURS: u32;
override COUPLINGS: u32;
override FIELDS: u32;
// In place of those four, the bands of src/model/spins/bands.rs: their number, and for each its offset with its
// value, the number of its words, and those.
override BANDS: u32;

fn spin(site: u32) -> i32 {
    let is_one = ((load(BODY + BITS + site / 32u) >> (site % 32u)) & 1u) == 1u;
    return select(-i32(IS_SIGNED), 1, is_one);
}

fn times_spin(value: Double, spin: i32) -> Double {
    return select(Double(0u), value ^ Double(0u, select(0u, SIGN, spin < 0)), spin != 0);
}

// Twice the sum, in which no order can matter.
fn twice_whole_sum() -> i32 {
    var sum = 0;
    for (var site = 0u; site < N; site++) {
        let links = tables[LINKS + site];
        var around = 2 * bitcast<i32>(tables[FIELDS + site].x);
        for (var link = links.x; link < links.y; link++) {
            around += bitcast<i32>(tables[COUPLINGS + link].x) * spin(tables[NEIGHBOURS + link].x);
        }
        sum += spin(site) * around;
    }
    return sum;
}

// The word that begins so many sites after a word's first.
fn later_sites(word: u32, offset: u32) -> u32 {
    let at = BITS + word + offset / 32u;
    let low = load(BODY + at) >> (offset % 32u);
    // No band reaches past the last word.
    return low | ((load(BODY + min(at + 1u, COPY_WORDS - 1u)) << 1u) << (31u - offset % 32u));
}

fn sum_of_bands() -> i32 {
    var sum = 0;
    var at = BANDS + 1u;
    for (var band = 0u; band < tables[BANDS].x; band++) {
        let offset = tables[at].x;
        let words = tables[at + 1u].x;
        spent += words;
        var products = 0;
        for (var word = 0u; word < words && is_within_budget(); word++) {
            let sites = tables[at + 2u + word].x;
            let ours = load(BODY + BITS + word);
            let theirs = select(later_sites(word, offset), 0xffffffffu, offset == 0u);
            if IS_SIGNED {
                products += i32(countOneBits(sites)) - 2 * i32(countOneBits((ours ^ theirs) & sites));
            } else {
                products += i32(countOneBits(ours & theirs & sites));
            }
        }
        sum += bitcast<i32>(tables[at].y) * products;
        at += 2u + words;
    }
    return sum;
}

// Each pair counts once: in full at its later site, or else half at each.
fn from_pairs(site: u32) -> Double {
    let links = tables[LINKS + site];
    let in_lanes = select(0u, site / LANES * LANES, IS_DENSE);
    var lanes = array<Double, LANES>();
    var sum = Double(0u);
    for (var link = links.x; link < links.y; link++) {
        let neighbour = tables[NEIGHBOURS + link].x;
        let term = times_spin(tables[COUPLINGS + link], spin(neighbour));
        if neighbour < in_lanes {
            lanes[neighbour % LANES] = plus(lanes[neighbour % LANES], term);
        } else if neighbour < site || !IS_DENSE {
            sum = plus(sum, term);
        }
    }
    if !IS_DENSE {
        return rounded(sum.y & SIGN, exponent_of(sum) - 1u, significand_of(sum));
    }
    for (var lane = 0u; lane < LANES; lane++) {
        sum = plus(sum, lanes[lane]);
    }
    return sum;
}

fn statistic(index: u32) -> Double {
    if index == 0u {
        return double_of(load(BODY + ONES));
    }
    if BANDS != 0u {
        let energy = -sum_of_bands();
        return double_of_signed(bitcast<vec2<u32>>(vec2(energy, energy >> 31u)), 0);
    }
    // A sum of doubles takes about as long as eight passes of a loop.
    spent += select(8u, 1u, IS_WHOLE) * (N + tables[LINKS + N - 1u].y);
    if !is_within_budget() {
        return Double(0u);
    }
    if IS_WHOLE {
        let twice = -twice_whole_sum();
        return double_of_signed(bitcast<vec2<u32>>(vec2(twice, twice >> 31u)), -1);
    }
    var energy = Double(0u);
    for (var site = 0u; site < N; site++) {
        energy = plus(energy, times_spin(plus(from_pairs(site), tables[FIELDS + site]), -spin(site)));
    }
    return energy;
}
