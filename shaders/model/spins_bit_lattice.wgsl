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
// For each plane of a block, 16 bits: the levels whose thresholds have a one there. Nearly all words need only the
// first four blocks, and as constants those cost one instruction a plane. The table has all.
override FIRST_BLOCK: vec2<u32>;
override SECOND_BLOCK: vec2<u32>;
override THIRD_BLOCK: vec2<u32>;
override FOURTH_BLOCK: vec2<u32>;
override LEVELS_WITH_ONE: u32;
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

// The two neighbours of each site along an axis, and the sites for which each lies beyond the end of the side.
struct Neighbours {
    values: vec2<u32>,
    beyond: vec2<u32>,
}

fn along_any_axis(place: Place, stride: u32, side: u32, masks: u32) -> Neighbours {
    let ends = tables[masks];
    var values = vec2(at_offset(place, -i32(stride)), at_offset(place, i32(stride)));
    if WRAPS {
        // Where the span is odd, the first site is even and the last is odd.
        let ranks = i32((side - 1u) * stride / 2u);
        values = vec2(choose(ends.x, window(place, ranks), values.x), choose(ends.y, window(place, -ranks), values.y));
    }
    return Neighbours(values, ends);
}

// If the fastest side fills whole words, the next two find the neighbours in four loads and without masks.
const HAS_WHOLE_LINES = SIDE_X % 64u == 0u;
const LINE_WORDS = max(SIDE_X / 64u, 1u);

fn along_line(row: u32, word: u32, colour: u32) -> Neighbours {
    let line = word / LINE_WORDS;
    let is_odd = (line % SIDE_Y + line / SIDE_Y + colour) % 2u == 1u;
    let column = word % LINE_WORDS;
    let same = rows[row + word];
    let beside = rows[row + word - column + (column + select(LINE_WORDS - 1u, 1u, is_odd)) % LINE_WORDS];
    let shifted = select((same << 1u) | (beside >> 31u), (same >> 1u) | (beside << 31u), is_odd);
    let beyond = select(u32(column == 0u), u32(column == LINE_WORDS - 1u) << 31u, is_odd);
    return Neighbours(vec2(same, shifted), vec2(0u, beyond));
}

fn across_lines(row: u32, word: u32, stride: u32, side: u32) -> Neighbours {
    let is_end = vec2(word / stride % side) == vec2(0u, side - 1u);
    let span = (side - 1u) * stride;
    let words = select(vec2(word - stride, word + stride), vec2(word + span, word - span), is_end);
    return Neighbours(vec2(rows[row + words.x], rows[row + words.y]), select(vec2(0u), vec2(0xffffffffu), is_end));
}

// The sites of a word by their neighbours that are 1, and those that have a half beside these.
struct Sorted {
    up_to_three: vec4<u32>,
    from_four: vec4<u32>,
    has_half: u32,
}

fn count_neighbour(sorted: Sorted, value: u32, beyond: u32) -> Sorted {
    // Of a site's halves, every second one makes a one.
    let outside = select(sorted.has_half, 0xffffffffu, OUTSIDE_IS_ONE);
    let is_one = vec4(select(choose(beyond, outside, value), value, WRAPS));
    return Sorted(
        choose_each(is_one, vec4(0u, sorted.up_to_three.xyz), sorted.up_to_three),
        choose_each(is_one, vec4(sorted.up_to_three.w, sorted.from_four.xyz), sorted.from_four),
        select(0u, sorted.has_half ^ beyond, OUTSIDE_IS_HALF),
    );
}

fn count_axis(sorted: Sorted, neighbours: Neighbours) -> Sorted {
    let with_first = count_neighbour(sorted, neighbours.values.x, neighbours.beyond.x);
    return count_neighbour(with_first, neighbours.values.y, neighbours.beyond.y);
}

fn present_sites(colour: u32, word: u32) -> u32 {
    if HAS_WHOLE_LINES {
        return 0xffffffffu;
    }
    return tables[masks_of(colour, word)].x;
}

fn sort_by_level(copy: u32, colour: u32, word: u32) -> Sorted {
    let row = row_of(select(copy, 1u - copy, READS_OTHER_COPY), 1u - colour);
    var sorted = Sorted(vec4(present_sites(colour, word), 0u, 0u, 0u), vec4(0u), 0u);
    if HAS_WHOLE_LINES {
        sorted = count_axis(sorted, along_line(row, word, colour));
        if SIDE_Y > 1u {
            sorted = count_axis(sorted, across_lines(row, word, LINE_WORDS, SIDE_Y));
        }
        if SIDE_Z > 1u {
            sorted = count_axis(sorted, across_lines(row, word, LINE_WORDS * SIDE_Y, SIDE_Z));
        }
        return sorted;
    }
    let masks = masks_of(colour, word);
    let place = Place(row, word, tables[masks].y);
    sorted = count_axis(sorted, along_any_axis(place, 1u, SIDE_X, masks + 1u));
    if SIDE_Y > 1u {
        sorted = count_axis(sorted, along_any_axis(place, SIDE_X, SIDE_Y, masks + 2u));
    }
    if SIDE_Z > 1u {
        sorted = count_axis(sorted, along_any_axis(place, SIDE_X * SIDE_Y, SIDE_Z, masks + 3u));
    }
    return sorted;
}

// Four planes of the thresholds of some sites that have one level.
fn planes_of_level(sites: u32, level: u32, levels_with_one: vec2<u32>) -> vec4<u32> {
    let has_one = (levels_with_one.xxyy & (vec4(1u, 0x10000u, 1u, 0x10000u) << vec4(level))) != vec4(0u);
    return select(vec4(0u), vec4(sites), has_one);
}

fn planes_of_ones(sites: u32, has_half: u32, ones: u32, levels_with_one: vec2<u32>) -> vec4<u32> {
    if OUTSIDE_IS_HALF {
        return planes_of_level(sites & ~has_half, 2u * ones, levels_with_one)
            | planes_of_level(sites & has_half, 2u * ones + 1u, levels_with_one);
    }
    return planes_of_level(sites, ones, levels_with_one);
}

// The sites whose uniforms have equalled their thresholds in all planes so far, and those that are known to become 1.
struct Deciding {
    open: u32,
    ones: u32,
}

fn read_block(deciding: Deciding, sorted: Sorted, uniforms: vec4<u32>, levels_with_one: vec2<u32>) -> Deciding {
    let thresholds = planes_of_ones(sorted.up_to_three.x, sorted.has_half, 0u, levels_with_one)
        | planes_of_ones(sorted.up_to_three.y, sorted.has_half, 1u, levels_with_one)
        | planes_of_ones(sorted.up_to_three.z, sorted.has_half, 2u, levels_with_one)
        | planes_of_ones(sorted.up_to_three.w, sorted.has_half, 3u, levels_with_one)
        | planes_of_ones(sorted.from_four.x, sorted.has_half, 4u, levels_with_one)
        | planes_of_ones(sorted.from_four.y, sorted.has_half, 5u, levels_with_one)
        | planes_of_ones(sorted.from_four.z, sorted.has_half, 6u, levels_with_one);
    // The highest plane that differs decides.
    let differs = thresholds ^ uniforms;
    let of_later = choose(differs.z, thresholds.z, differs.w & thresholds.w);
    let is_below = choose(differs.x, thresholds.x, choose(differs.y, thresholds.y, of_later));
    let open = deciding.open & ~(differs.x | differs.y | differs.z | differs.w);
    return Deciding(open, deciding.ones | (deciding.open & is_below));
}

// One word of both copies.
struct Moving {
    prefix: Prefix,
    first_place: u32,
    first_sorted: Sorted,
    second_sorted: Sorted,
    first: Deciding,
    second: Deciding,
}

fn after_block(before: Moving, block: u32, levels_with_one: vec2<u32>) -> Moving {
    var moving = before;
    let uniforms = philox_block(moving.prefix, moving.first_place + block, work.key);
    moving.first = read_block(moving.first, moving.first_sorted, uniforms, levels_with_one);
    if PAIRED {
        moving.second = read_block(moving.second, moving.second_sorted, uniforms, levels_with_one);
    }
    return moving;
}

fn is_open(moving: Moving) -> bool {
    return (moving.first.open | moving.second.open) != 0u;
}

fn move_word(colour: u32, word: u32, chain: u32, t: u32) {
    var moving: Moving;
    moving.prefix = philox_prefix(vec4(chain, 0u, PLANES, t), work.key);
    moving.first_place = (2u * word + colour) * BLOCKS;
    moving.first_sorted = sort_by_level(0u, colour, word);
    moving.first.open = present_sites(colour, word);
    if PAIRED {
        moving.second_sorted = sort_by_level(1u, colour, word);
        moving.second.open = moving.first.open;
    }
    // Two blocks decide most words, but seldom all of those that run in step.
    moving = after_block(after_block(after_block(moving, 0u, FIRST_BLOCK), 1u, SECOND_BLOCK), 2u, THIRD_BLOCK);
    if is_open(moving) {
        moving = after_block(moving, 3u, FOURTH_BLOCK);
        for (var block = 4u; block < BLOCKS && is_open(moving); block++) {
            moving = after_block(moving, block, tables[LEVELS_WITH_ONE + block]);
        }
    }
    rows[row_of(0u, colour) + word] = moving.first.ones;
    if PAIRED {
        rows[row_of(1u, colour) + word] = moving.second.ones;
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
