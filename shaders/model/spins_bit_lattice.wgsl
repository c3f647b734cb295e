// The checkerboard kernel on a lattice, a word of 32 sites at a time. The twin of src/model/spins/bit_lattice/.

// The number of ones in the start, and where a copy holds its bits.
override START: u32;
override BITS: u32;
// The sides, the fastest first. An axis that the lattice lacks has the side 1.
override SIDE_X: u32;
override SIDE_Y: u32;
override SIDE_Z: u32;
// What a neighbour beyond the last site of a side counts as, unless it is 0.
override WRAPS: bool;
override OUTSIDE_IS_HALF: bool;
override OUTSIDE_IS_ONE: bool;
// Whether each copy of a pair reads its neighbours from the other.
override READS_OTHER_COPY: bool;
// By colour and word, four entries: the present and the odd sites, and for each axis the first and the last.
override MASKS: u32;
// By block and level, two entries: for each of four planes, all ones if the threshold has a one there.
override THRESHOLD_PLANES: u32;
override LEVELS: u32;
override BLOCKS: u32;
// The number of the random stream.
override PLANES: u32;

fn masks_of(colour: u32, word: u32) -> u32 {
    return MASKS + 4u * (colour * WORDS + word);
}

// The bits of `chosen` where the mask has ones, and elsewhere those of `other`.
fn choose(mask: u32, chosen: u32, other: u32) -> u32 {
    return (mask & chosen) | (~mask & other);
}

fn choose_each(mask: vec4<u32>, chosen: vec4<u32>, other: vec4<u32>) -> vec4<u32> {
    return (mask & chosen) | (~mask & other);
}

// A word of the sites to move, and the row of their neighbours.
struct Place {
    row: u32,
    word: u32,
    odd: u32,
}

// A word beyond the row is never used, so any will do.
fn word_at(place: Place, words: i32) -> u32 {
    return rows[place.row + min(place.word + bitcast<u32>(words), WORDS - 1u)];
}

fn window(place: Place, ranks: i32) -> u32 {
    let low = word_at(place, ranks >> 5u);
    let shift = bitcast<u32>(ranks) % 32u;
    if shift == 0u {
        return low;
    }
    return (low >> shift) | (word_at(place, (ranks >> 5u) + 1) << (32u - shift));
}

// For each site, the value of the one whose number is `offset` greater.
fn at_offset(place: Place, offset: i32) -> u32 {
    let from_even = window(place, offset >> 1u);
    if (offset & 1) == 0 {
        return from_even;
    }
    return choose(place.odd, window(place, (offset >> 1u) + 1), from_even);
}

// The sites of a word by their neighbours that are 1, and those that have a half beside these.
struct Sorted {
    up_to_three: vec4<u32>,
    from_four: vec4<u32>,
    has_half: u32,
}

fn count_in(sorted: Sorted, neighbours: u32) -> Sorted {
    let mask = vec4(neighbours);
    return Sorted(
        choose_each(mask, vec4(0u, sorted.up_to_three.xyz), sorted.up_to_three),
        choose_each(mask, vec4(sorted.up_to_three.w, sorted.from_four.xyz), sorted.from_four),
        sorted.has_half,
    );
}

fn count_axis(sorted: Sorted, place: Place, stride: u32, side: u32, masks: u32) -> Sorted {
    if side == 1u {
        return sorted;
    }
    let ends = tables[masks];
    // Where the span is odd, the first site is even and the last is odd.
    let ranks_around = i32((side - 1u) * stride / 2u);
    var outside = vec2(select(sorted.has_half, 0xffffffffu, OUTSIDE_IS_ONE));
    if WRAPS {
        outside = vec2(window(place, ranks_around), window(place, -ranks_around));
    }
    let before = choose(ends.x, outside.x, at_offset(place, -i32(stride)));
    let after = choose(ends.y, outside.y, at_offset(place, i32(stride)));
    var counted = count_in(count_in(sorted, before), after);
    if OUTSIDE_IS_HALF {
        counted.has_half ^= ends.x ^ ends.y;
    }
    return counted;
}

fn sort_by_level(copy: u32, colour: u32, word: u32) -> Sorted {
    let masks = masks_of(colour, word);
    let row = row_of(select(copy, 1u - copy, READS_OTHER_COPY), 1u - colour);
    let place = Place(row, word, tables[masks].y);
    var sorted = Sorted(vec4(tables[masks].x, 0u, 0u, 0u), vec4(0u), 0u);
    sorted = count_axis(sorted, place, 1u, SIDE_X, masks + 1u);
    sorted = count_axis(sorted, place, SIDE_X, SIDE_Y, masks + 2u);
    return count_axis(sorted, place, SIDE_X * SIDE_Y, SIDE_Z, masks + 3u);
}

// Four planes of the thresholds of some sites that have one level.
fn planes_of_level(sites: u32, level: u32, block: u32) -> vec4<u32> {
    if level >= LEVELS {
        return vec4(0u);
    }
    let at = THRESHOLD_PLANES + 2u * (block * LEVELS + level);
    return vec4(sites) & vec4(tables[at], tables[at + 1u]);
}

fn planes_of_ones(sites: u32, has_half: u32, ones: u32, block: u32) -> vec4<u32> {
    if OUTSIDE_IS_HALF {
        return planes_of_level(sites & ~has_half, 2u * ones, block) | planes_of_level(sites & has_half, 2u * ones + 1u, block);
    }
    return planes_of_level(sites, ones, block);
}

// The sites whose uniforms have equalled their thresholds in all planes so far, and those that are known to become 1.
struct Deciding {
    open: u32,
    ones: u32,
}

fn read_block(deciding: Deciding, sorted: Sorted, uniforms: vec4<u32>, block: u32) -> Deciding {
    let thresholds = planes_of_ones(sorted.up_to_three.x, sorted.has_half, 0u, block)
        | planes_of_ones(sorted.up_to_three.y, sorted.has_half, 1u, block)
        | planes_of_ones(sorted.up_to_three.z, sorted.has_half, 2u, block)
        | planes_of_ones(sorted.up_to_three.w, sorted.has_half, 3u, block)
        | planes_of_ones(sorted.from_four.x, sorted.has_half, 4u, block)
        | planes_of_ones(sorted.from_four.y, sorted.has_half, 5u, block)
        | planes_of_ones(sorted.from_four.z, sorted.has_half, 6u, block);
    let differs = thresholds ^ uniforms;
    // The highest plane that differs decides.
    let of_later = choose(differs.z, thresholds.z, differs.w & thresholds.w);
    let is_below = choose(differs.x, thresholds.x, choose(differs.y, thresholds.y, of_later));
    let open = deciding.open & ~(differs.x | differs.y | differs.z | differs.w);
    return Deciding(open, deciding.ones | (deciding.open & is_below));
}

fn move_word(colour: u32, word: u32, chain: u32, t: u32) {
    let prefix = philox_prefix(vec4(chain, 0u, PLANES, t), work.key);
    let first_place = (2u * word + colour) * BLOCKS;
    let first_sorted = sort_by_level(0u, colour, word);
    var first = Deciding(tables[masks_of(colour, word)].x, 0u);
    var second_sorted = first_sorted;
    var second = Deciding(0u, 0u);
    if PAIRED {
        second_sorted = sort_by_level(1u, colour, word);
        second = first;
    }
    for (var block = 0u; block < BLOCKS; block++) {
        let uniforms = philox_block(prefix, first_place + block, work.key);
        first = read_block(first, first_sorted, uniforms, block);
        if PAIRED {
            second = read_block(second, second_sorted, uniforms, block);
        }
        if (first.open | second.open) == 0u {
            break;
        }
    }
    rows[row_of(0u, colour) + word] = first.ones;
    if PAIRED {
        rows[row_of(1u, colour) + word] = second.ones;
    }
}

fn exchange(bits: vec2<u32>, lower: u32, shift: u32) -> vec2<u32> {
    let differing = (bits ^ (bits >> vec2(shift))) & vec2(lower);
    return bits ^ differing ^ (differing << vec2(shift));
}

// The low halves of two words, and their high halves.
fn by_halves(words: vec2<u32>) -> vec2<u32> {
    return vec2(choose(0xffffu, words.x, words.y << 16u), choose(0xffffu, words.x >> 16u, words.y));
}

// Turns the even and the odd sites of a word into its two colours, or back.
fn exchange_odd(both: vec2<u32>, word: u32) -> vec2<u32> {
    return both ^ vec2((both.x ^ both.y) & tables[masks_of(0u, word)].y);
}

// Whether the sites of a word reach into a second word of the state.
fn has_second(word: u32) -> bool {
    return BITS + 2u * word + 1u < COPY_WORDS;
}

fn split_word(copy: u32, word: u32) {
    let at = body_of(copy) + BITS + 2u * word;
    var bits = vec2(atomicLoad(&states[at]), 0u);
    if has_second(word) {
        bits.y = atomicLoad(&states[at + 1u]);
    }
    bits = exchange(exchange(exchange(exchange(bits, 0x22222222u, 1u), 0x0c0c0c0cu, 2u), 0x00f000f0u, 4u), 0x0000ff00u, 8u);
    let colours = exchange_odd(by_halves(bits), word);
    rows[row_of(copy, 0u) + word] = colours.x;
    rows[row_of(copy, 1u) + word] = colours.y;
}

// Returns what its sites add to S and to d.
fn join_word(copy: u32, word: u32) -> vec2<u32> {
    var bits = by_halves(exchange_odd(vec2(rows[row_of(copy, 0u) + word], rows[row_of(copy, 1u) + word]), word));
    bits = exchange(exchange(exchange(exchange(bits, 0x0000ff00u, 8u), 0x00f000f0u, 4u), 0x0c0c0c0cu, 2u), 0x22222222u, 1u);
    let at = body_of(copy) + BITS + 2u * word;
    atomicStore(&states[at], bits.x);
    if has_second(word) {
        atomicStore(&states[at + 1u], bits.y);
    }
    let first_sites = 64u * word + vec2(0u, 32u);
    let ones_of_start = max(vec2(START), first_sites) - first_sites;
    let start = select(~(vec2(0xffffffffu) << (ones_of_start % 32u)), vec2(0xffffffffu), ones_of_start >= vec2(32u));
    let ones = countOneBits(bits);
    let changed = countOneBits(bits ^ start);
    return vec2(ones.x + ones.y, changed.x + changed.y);
}
