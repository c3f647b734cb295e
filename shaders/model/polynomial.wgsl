// The log odds of a site in a polynomial, the twin of src/model/polynomial/tables.rs. It builds on bits.wgsl.

// Whether a link goes by the parity of its other sites, and not by whether all are 1.
override IS_SIGNED: bool;
// Where the tables begin. For each site: its first link with the end of its links, and its bias.
override LINKS: u32;
override BIASES: u32;
// For each link: its weight; and its first other site, with twice their number plus 1 if it is inverted.
override WEIGHTS: u32;
override SHAPES: u32;
override OTHERS: u32;
// Whether a pair is a bounding chain, and the sum of where its two copies begin.
override BOUNDING: bool;
override BOTH_COPIES: u32;

fn with_factor(product: bool, value: bool) -> bool {
    return select(product & value, product != value, IS_SIGNED);
}

fn is_on(copy: u32, shape: vec2<u32>) -> bool {
    var ours = !IS_SIGNED;
    var theirs = !IS_SIGNED;
    var has_open_site = false;
    for (var place = shape.x; place < shape.x + shape.y / 2u; place++) {
        let other = tables[OTHERS + place].x;
        let value = is_one(copy, other);
        ours = with_factor(ours, value);
        if BOUNDING {
            let their_value = is_one(BOTH_COPIES - copy, other);
            theirs = with_factor(theirs, their_value);
            has_open_site |= value != their_value;
        }
    }
    // A link that may change between the two copies is off in the first, and on in the second.
    let may_change = BOUNDING && select(ours != theirs, has_open_site, IS_SIGNED);
    return select(ours != (shape.y % 2u == 1u), copy != BODY, may_change);
}

fn log_odds(copy: u32, site: Site, was_one: bool) -> vec2<u32> {
    var sum = tables[BIASES + site];
    let links = tables[LINKS + site];
    for (var link = links.x; link < links.y; link++) {
        sum = add(sum, select(vec2(0u), tables[WEIGHTS + link], is_on(copy, tables[SHAPES + link])));
    }
    return sum;
}
