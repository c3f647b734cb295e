// A flip in one copy of a pair. It calls the model's is_one and flip.

fn flip_in_pair(copy: u32, other: u32, site: Site) {
    let was_one = is_one(copy, site);
    flip(copy, site, was_one);
    count_change(PAIR_DISTANCE, was_one != is_one(other, site));
}
