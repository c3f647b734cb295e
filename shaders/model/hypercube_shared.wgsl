// The edits of hypercube_constant.wgsl, for a chain that a workgroup shares.
//
// Under constant θ a move clears its site or not, and then toggles it or not, whatever the other
// sites hold. So the moves of a round can be made at once, except for the few that clash at a site.
// Those are deferred, and their order is worked out apart.

// The words of `marks`, a power of two.
override MARK_WORDS: u32;

const WORDS = COPY_WORDS - BITS;
const ROUND = 4u * WORKGROUP_SIZE;
const MARKS = 32u * MARK_WORDS;
// A deferred move is packed as its place in the round, its site, and these two flags.
const PLACE_SHIFT = 20u;
const SITE_FIELD = 0xffffcu;
const CLEARS = 2u;
const TOGGLES = 1u;

var<workgroup> bits: array<atomic<u32>, WORDS>;
// A bit for each site that the round has touched, modulo MARKS. A false clash only defers two moves.
var<workgroup> marks: array<atomic<u32>, MARK_WORDS>;
// Two rings whose counts only grow, so that no barrier is needed to reset them.
var<workgroup> clashes: array<u32, ROUND>;
var<workgroup> clash_count: atomic<u32>;
var<workgroup> deferred: array<u32, ROUND>;
var<workgroup> deferred_count: atomic<u32>;
var<private> clashes_done: u32;
var<private> deferred_done: u32;

// This thread's moves of the round: their sites, and the bit that each clears and toggles, if any.
var<private> sites: vec4<u32>;
var<private> clears: vec4<u32>;
var<private> toggles: vec4<u32>;

fn edit(site: u32, raises: bool, lowers: bool, live: bool) {
    let bit = select(0u, 1u << (site % 32u), live);
    sites = vec4(sites.yzw, site);
    clears = vec4(clears.yzw, select(0u, bit, raises != lowers));
    toggles = vec4(toggles.yzw, select(0u, bit, raises));
}

fn note_clash(site: u32, is_clash: bool) {
    if is_clash {
        clashes[atomicAdd(&clash_count, 1u) % ROUND] = site % MARKS;
    }
}

fn defer(index: u32, site: u32, flags: u32, is_deferred: bool) {
    if is_deferred {
        deferred[atomicAdd(&deferred_count, 1u) % ROUND] = ((4u * thread + index) << PLACE_SHIFT) | (site << 2u) | flags;
    }
}

fn apply(site: u32, clear: u32, toggle: u32) {
    atomicAnd(&bits[site / 32u], ~clear);
    atomicXor(&bits[site / 32u], toggle);
}

// The last move to clear a site undoes all before it, so it stands for itself and the toggles after
// it. Where no move clears a site, its toggles commute.
fn apply_deferred(own: u32, count: u32) {
    var toggle = own & TOGGLES;
    var is_superseded = false;
    for (var index = 0u; index < count; index++) {
        let other = deferred[(deferred_done + index) % ROUND];
        if other != own && ((other ^ own) & SITE_FIELD) == 0u {
            is_superseded |= (other & CLEARS) != 0u && (other > own || (own & CLEARS) == 0u);
            toggle ^= select(0u, other & TOGGLES, other > own && (own & CLEARS) != 0u);
        }
    }
    let site = (own & SITE_FIELD) >> 2u;
    if !is_superseded {
        apply(site, u32((own & CLEARS) != 0u) << (site % 32u), toggle << (site % 32u));
    }
}

fn finish_round() {
    let slots = sites / 32u % MARK_WORDS;
    let touched = clears | toggles;
    let marked = vec4(
        atomicOr(&marks[slots.x], touched.x),
        atomicOr(&marks[slots.y], touched.y),
        atomicOr(&marks[slots.z], touched.z),
        atomicOr(&marks[slots.w], touched.w),
    ) & touched;
    if (marked.x | marked.y | marked.z | marked.w) != 0u {
        note_clash(sites.x, marked.x != 0u);
        note_clash(sites.y, marked.y != 0u);
        note_clash(sites.z, marked.z != 0u);
        note_clash(sites.w, marked.w != 0u);
    }
    workgroupBarrier();

    var defers = vec4(false);
    let clashes_in_all = atomicLoad(&clash_count);
    for (; clashes_done != clashes_in_all; clashes_done++) {
        defers |= sites % MARKS == vec4(clashes[clashes_done % ROUND]);
    }
    if any(defers) {
        let flags = (min(clears, vec4(1u)) * CLEARS) | (min(toggles, vec4(1u)) * TOGGLES);
        defer(0u, sites.x, flags.x, defers.x);
        defer(1u, sites.y, flags.y, defers.y);
        defer(2u, sites.z, flags.z, defers.z);
        defer(3u, sites.w, flags.w, defers.w);
        clears = select(clears, vec4(0u), defers);
        toggles = select(toggles, vec4(0u), defers);
    }
    apply(sites.x, clears.x, toggles.x);
    apply(sites.y, clears.y, toggles.y);
    apply(sites.z, clears.z, toggles.z);
    apply(sites.w, clears.w, toggles.w);
    atomicStore(&marks[slots.x], 0u);
    atomicStore(&marks[slots.y], 0u);
    atomicStore(&marks[slots.z], 0u);
    atomicStore(&marks[slots.w], 0u);
    workgroupBarrier();

    let count = atomicLoad(&deferred_count) - deferred_done;
    for (var index = thread; index < count; index += WORKGROUP_SIZE) {
        apply_deferred(deferred[(deferred_done + index) % ROUND], count);
    }
    deferred_done += count;
}

fn settle() {
    workgroupBarrier();
    var counts = vec2(0u);
    for (var index = thread; index < WORDS; index += WORKGROUP_SIZE) {
        let word = atomicLoad(&bits[index]);
        counts += countOneBits(vec2(word, word ^ start_word(index)));
    }
    let ones = sum_over_threads(counts.x);
    observation = vec2(ones, sum_over_threads(counts.y));
}

fn check_out(copy: u32) {
    for (var index = thread; index < WORDS; index += WORKGROUP_SIZE) {
        atomicStore(&bits[index], states[copy + BITS + index]);
    }
    for (var index = thread; index < MARK_WORDS; index += WORKGROUP_SIZE) {
        atomicStore(&marks[index], 0u);
    }
    atomicStore(&clash_count, 0u);
    atomicStore(&deferred_count, 0u);
}

fn check_in(copy: u32) {
    for (var index = thread; index < WORDS; index += WORKGROUP_SIZE) {
        states[copy + BITS + index] = atomicLoad(&bits[index]);
    }
    if thread == 0u {
        states[copy + ONES] = observation.x;
        states[copy + DISTANCE] = observation.y;
    }
}
