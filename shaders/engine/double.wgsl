// Sums and products of doubles, from 32-bit integers and rounded as IEEE 754 rounds them. So they
// equal the host's, bit for bit, but for the sign of zero. No value may be subnormal or overflow.
// It builds on uniform.wgsl.

// The bits of a double, as (low, high).
alias Double = vec2<u32>;

const SIGN = 0x80000000u;
// A double is its significand times 2 to its exponent less this.
const BIAS = 1075u;

fn exponent_of(value: Double) -> u32 {
    return (value.y >> 20u) & 0x7ffu;
}

fn significand_of(value: Double) -> vec2<u32> {
    return vec2(value.x, (value.y & 0xfffffu) | (u32(exponent_of(value) != 0u) << 20u));
}

// By fewer than 64 places.
fn shifted_left(value: vec2<u32>, places: u32) -> vec2<u32> {
    if places >= 32u {
        return vec2(0u, value.x << (places - 32u));
    }
    return vec2(value.x << places, (value.y << places) | ((value.x >> 1u) >> (31u - places)));
}

fn shifted_right(value: vec2<u32>, places: u32) -> vec2<u32> {
    if places >= 32u {
        return vec2(value.y >> (places - 32u), 0u);
    }
    return vec2((value.x >> places) | ((value.y << 1u) << (31u - places)), value.y >> places);
}

// Sets the lowest bit if any one is shifted out, so that rounding does not mistake the rest for a tie.
fn shifted_right_sticky(value: vec2<u32>, places: u32) -> vec2<u32> {
    let kept = shifted_right(value, min(places, 63u));
    return kept | vec2(u32(any(shifted_left(kept, min(places, 63u)) != value)), 0u);
}

// The double nearest to a significand of up to 64 bits. A tie goes to the even one.
fn rounded(sign: u32, exponent: u32, significand: vec2<u32>) -> Double {
    if all(significand == vec2(0u)) {
        return Double(0u);
    }
    let zeros = select(countLeadingZeros(significand.y), 32u + countLeadingZeros(significand.x), significand.y == 0u);
    let normal = shifted_left(significand, zeros);
    let kept = shifted_right(normal, 11u);
    let goes_up = (normal.x & 0x7ffu) + (kept.x & 1u) > 0x400u;
    // The leading one adds one to the exponent, and so does a carry out of the significand.
    return add(kept, vec2(u32(goes_up), sign | ((exponent + 10u - zeros) << 20u)));
}

fn double_of(count: u32) -> Double {
    return rounded(0u, BIAS, vec2(count, 0u));
}

fn plus(a: Double, b: Double) -> Double {
    let is_ordered = at_most(vec2(b.x, b.y & ~SIGN), vec2(a.x, a.y & ~SIGN));
    let large = select(b, a, is_ordered);
    let small = select(a, b, is_ordered);
    let gap = exponent_of(large) - exponent_of(small);
    var term = shifted_right_sticky(shifted_left(significand_of(small), 10u), gap);
    if ((a.y ^ b.y) & SIGN) != 0u {
        term = add(~term, vec2(1u, 0u));
    }
    let sum = add(shifted_left(significand_of(large), 10u), term);
    return rounded(large.y & SIGN, exponent_of(large) - 10u, sum);
}

fn times_count(value: Double, count: u32) -> Double {
    let significand = significand_of(value);
    let low = multiply(significand.x, count);
    let high = add(multiply(significand.y, count), vec2(low.y, 0u));
    // The product has three words, and this many bits in the highest.
    let excess = 32u - countLeadingZeros(high.y);
    let product = shifted_right_sticky(vec2(low.x, high.x), excess) | vec2(0u, (high.y << 1u) << (31u - excess));
    return rounded(value.y & SIGN, exponent_of(value) + excess, product);
}
