// Whether the 1 at the first site of a `way` moves to the 0 at the second, under exclusion or ASEP.

override HAS_DRIFT: bool;

fn is_accepted(copy: u32, way: vec2<u32>, value: vec2<u32>) -> bool {
    return !HAS_DRIFT || at_most(value, dispatch.parameters.up) == (way.x < way.y);
}
