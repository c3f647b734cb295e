// Thresholds from fixed-point log ratios, the twin of src/kernel/acceptance.rs. Values are (low, high).
//
// It calls the model's log_odds, and the proposal's log_correction.

// Whether a move is accepted with the chance r/(1+r), and not min(1, r).
override HEAT_BATH: bool;
// Where the two tables begin.
override POWER: u32;
override SOFTPLUS: u32;

fn negate(a: vec2<u32>) -> vec2<u32> {
    return add(~a, vec2(1u, 0u));
}

fn interpolate(entry: vec2<u32>, fraction: u32) -> u32 {
    return entry.x - multiply(entry.y, fraction).y;
}

// The threshold for the chance 2^−exponent.
fn power_of_half(exponent: vec2<u32>) -> vec2<u32> {
    let mantissa = interpolate(tables[POWER + (exponent.x >> 22u)], exponent.x << 10u);
    let shift = min(exponent.y, 63u);
    if shift >= 32u {
        return vec2(mantissa >> (shift - 32u), 0u);
    }
    return vec2((0xffffffffu >> shift) | ((mantissa << 1u) << (31u - shift)), mantissa >> shift);
}

fn threshold_of(log_ratio: vec2<u32>) -> vec2<u32> {
    let is_negative = log_ratio.y >= 0x80000000u;
    let size = select(log_ratio, negate(log_ratio), is_negative);
    if !HEAT_BATH {
        return power_of_half(select(vec2(0u), size, is_negative));
    }
    let position = select(size, vec2(0xffffffffu, 31u), size.y >= 32u);
    let softplus = interpolate(tables[SOFTPLUS + ((position.y << 6u) | (position.x >> 26u))], position.x << 6u);
    let smaller = power_of_half(add(size, vec2(softplus << 1u, softplus >> 31u)));
    return select(~smaller, smaller, is_negative | all(size == vec2(0u)));
}

fn threshold_for(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    let corrected = add(log_odds(copy, site, was_one), log_correction(copy, site, was_one));
    return threshold_of(select(corrected, negate(corrected), was_one));
}
