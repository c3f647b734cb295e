// The one statistic of the hypercube.

// Where a copy holds S.
override ONES: u32;

fn statistic(index: u32) -> Double {
    return double_of(load(BODY + ONES));
}
