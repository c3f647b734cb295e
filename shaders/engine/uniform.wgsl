// 64-bit uniforms, thresholds and other integers, as (low, high).

struct Split {
    index: u32,
    rest: vec2<u32>,
}

// An index below `range`, and the uniform that is left over.
fn split(value: vec2<u32>, range: u32) -> Split {
    let low = multiply(value.x, range);
    let high = multiply(value.y, range);
    let middle = high.x + low.y;
    return Split(high.y + u32(middle < low.y), vec2(low.x, middle));
}

fn add(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let low = a.x + b.x;
    return vec2(low, a.y + b.y + u32(low < a.x));
}

fn at_most(a: vec2<u32>, b: vec2<u32>) -> bool {
    return (a.y < b.y) | ((a.y == b.y) & (a.x <= b.x));
}
