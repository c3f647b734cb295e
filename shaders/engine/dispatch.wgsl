// What both drivers share: the buffers, the random streams, and the way through a dispatch.
//
// It calls the driver's advance and observe.

override WORKGROUP_SIZE: u32;
// The words of a state, as in src/chain/layout.rs.
override CHAIN: u32;
override MOVES: u32;
override PAIR_DISTANCE: u32;
override BODY: u32;
override STATE_WORDS: u32;
// The first word that is observed, and how many are.
override OBSERVATION: u32;
override OBSERVATION_WORDS: u32;
// The numbers of the random streams, as in src/rng/mod.rs.
override COINS: u32;
override HIGH: u32;
override LOW: u32;
override PAIRED: bool;
override LAZY: bool;

struct Parameters {
    // Under constant θ, the thresholds for a zero and for a one.
    up: vec2<u32>,
    down: vec2<u32>,
    // The steps that the first copy of a pair takes alone.
    lag: u32,
    padding: vec2<u32>,
}

struct Dispatch {
    parameters: Parameters,
    key: vec2<u32>,
    lanes: u32,
    nonce: u32,
    begin: u32,
    end: u32,
    first_time: u32,
    observations: u32,
}

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
// Each chain's words lie together.
@group(0) @binding(1) var<storage, read_write> states: array<u32>;
// A receipt for each chain, then the observations by time and chain.
@group(0) @binding(2) var<storage, read_write> output: array<u32>;
@group(0) @binding(3) var<storage, read> tables: array<vec2<u32>>;
@group(0) @binding(4) var<storage, read> times: array<u32>;

var<private> lane: u32;
var<private> chain: u32;
var<private> high_prefix: Prefix;

fn draw(stream: u32, block: u32) -> vec4<u32> {
    return philox(vec4(chain, block, stream, 0u), dispatch.key);
}

// Every move needs the stream of high words.
fn draw_high(block: u32) -> vec4<u32> {
    return philox_block(high_prefix, block, dispatch.key);
}

// Masks of the first `count` of the 128 coins of a block.
fn first_coins(count: u32) -> vec4<u32> {
    let firsts = vec4(0u, 32u, 64u, 96u);
    let bits = max(vec4(count), firsts) - firsts;
    return select(~(vec4(0xffffffffu) << (bits % 32u)), vec4(0xffffffffu), bits >= vec4(32u));
}

// The heads in every `stride`-th block of coins, from the `offset`-th on.
fn heads_between(begin: u32, end: u32, offset: u32, stride: u32) -> u32 {
    var heads = vec4(0u);
    for (var first = (begin & ~127u) + 128u * offset; first < end; first += 128u * stride) {
        let wanted = first_coins(end - first) & ~first_coins(max(begin, first) - first);
        heads += countOneBits(draw(COINS, first / 128u) & wanted);
    }
    return heads.x + heads.y + heads.z + heads.w;
}

// Which moves of a block are among the `count` from the `first` on.
fn due_moves(block: u32, first: u32, count: u32) -> vec4<bool> {
    return vec4(0u, 1u, 2u, 3u) + (4u * block - first) < vec4(count);
}

// Takes the chain to the end of the dispatch, and returns the steps that it really took.
fn run_chain() -> u32 {
    high_prefix = philox_prefix(vec4(chain, 0u, HIGH, 0u), dispatch.key);
    var now = dispatch.begin;
    var work = 0u;
    for (var index = 0u; index <= dispatch.observations; index++) {
        let is_observed = index < dispatch.observations;
        var stop = dispatch.end;
        if is_observed {
            stop = times[dispatch.first_time + index];
        }
        work += advance(now, stop);
        now = stop;
        if is_observed {
            observe(dispatch.lanes + (index * dispatch.lanes + lane) * OBSERVATION_WORDS);
        }
    }
    return work;
}

fn sign_receipt(steps: u32) {
    // A driver that has run out of loop budget also cuts this last loop short. Its length comes
    // from the nonce so that no compiler can unroll it.
    var work = steps;
    for (var rest = dispatch.nonce % 4u + 4u; rest != 0u; rest >>= 1u) {
        work++;
    }
    output[lane] = dispatch.nonce + work;
}
