//! Bits packed into 32-bit words, lowest bit first.

/// The number of words that hold `bits` bits.
pub fn words_for(bits: u32) -> usize {
    bits.div_ceil(32) as usize
}

#[inline(always)]
pub fn flip(words: &mut [u32], bit: u32) {
    words[bit as usize / 32] ^= 1 << (bit % 32);
}

/// Sets the first `ones` bits and clears the rest.
pub fn fill_prefix(words: &mut [u32], ones: u32) {
    for (index, word) in (0..).zip(words) {
        *word = low_mask(ones.saturating_sub(32 * index));
    }
}

#[inline(always)]
pub fn count(words: &[u32]) -> u32 {
    // Pairs of words count twice as fast, with vectors or without.
    let (pairs, rest) = words.as_chunks::<2>();
    let ones: u64 = pairs.iter().map(|&pair| u64::from(bytemuck::cast::<_, u64>(pair).count_ones())).sum();
    ones as u32 + rest.first().map_or(0, |word| word.count_ones())
}

/// The number of bits in which two rows of equally many words differ.
#[inline(always)]
pub fn distance(first: &[u32], second: &[u32]) -> u32 {
    let mut distance = 0;
    for (ours, theirs) in first.iter().zip(second) {
        distance += (ours ^ theirs).count_ones();
    }
    distance
}

/// Tells `add` in how many of some rows each position is 1, perhaps in several parts. The rows are equally long.
pub fn count_by_position<'a>(rows: impl Iterator<Item = &'a [u32]>, mut add: impl FnMut(usize, u32)) {
    /// The rows are added in binary, with a row for each digit of the counts.
    const DIGITS: usize = 6;
    let mut rows = rows.peekable();
    while let Some(words) = rows.peek().map(|row| row.len()) {
        let (mut digits, mut carries) = (vec![0; DIGITS * words], vec![0; words]);
        for row in rows.by_ref().take((1 << DIGITS) - 1) {
            carries.copy_from_slice(row);
            for digit in digits.chunks_mut(words) {
                digit
                    .iter_mut()
                    .zip(&mut carries)
                    .for_each(|(digit, carry)| (*digit, *carry) = (*digit ^ *carry, *digit & *carry));
            }
        }
        for (place, digit) in digits.chunks(words).enumerate() {
            ones_of_words(digit).for_each(|position| add(position, 1 << place));
        }
    }
}

/// The bits that each step of a perfect shuffle exchanges with those so much higher.
const SHUFFLE: [(u64, u32); 5] = [
    (0x0000_0000_ffff_0000, 16),
    (0x0000_ff00_0000_ff00, 8),
    (0x00f0_00f0_00f0_00f0, 4),
    (0x0c0c_0c0c_0c0c_0c0c, 2),
    (0x2222_2222_2222_2222, 1),
];

#[inline(always)]
fn exchange(bits: u64, (lower, shift): (u64, u32)) -> u64 {
    let differing = (bits ^ bits >> shift) & lower;
    bits ^ differing ^ differing << shift
}

/// The number that has these even bits and these odd ones.
#[inline(always)]
pub fn interleave([even, odd]: [u32; 2]) -> u64 {
    SHUFFLE.into_iter().fold(u64::from(odd) << 32 | u64::from(even), exchange)
}

/// The inverse of that.
#[inline(always)]
pub fn deinterleave(bits: u64) -> [u32; 2] {
    halves(SHUFFLE.into_iter().rfold(bits, exchange))
}

/// The number of ones among the first `end` bits.
#[inline(always)]
pub fn count_prefix(words: &[u32], end: u32) -> u32 {
    let (whole, rest) = words.split_at(end as usize / 32);
    count(whole) + rest.first().map_or(0, |word| (word & low_mask(end % 32)).count_ones())
}

/// A word whose lowest `bits` bits are set; all of them from 32 on.
#[inline(always)]
fn low_mask(bits: u32) -> u32 {
    !u32::MAX.checked_shl(bits).unwrap_or(0)
}

/// The positions of the ones of a word, lowest first.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}

/// The positions of the ones of some words, lowest first.
#[inline(always)]
pub fn ones_of_words(words: &[u32]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| ones(word.into()).map(move |bit| 32 * index + bit))
}

/// The low word of a number, and then its high word.
#[inline(always)]
pub fn halves(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}

/// `scalbn`, which is one multiplication for all but the most extreme exponents.
#[inline(always)]
pub fn times_power_of_two(value: f64, exponent: i32) -> f64 {
    match exponent {
        -1022..=1023 => value * f64::from_bits(((exponent + 1023) as u64) << 52),
        _ => libm::scalbn(value, exponent),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_are_counted_over_more_rows_than_one_part_holds() {
        let rows: Vec<_> = (0..200_u32).map(|row| [u32::MAX, row.wrapping_mul(0x9E37_79B9)]).collect();
        let mut counts = [0; 64];
        count_by_position(rows.iter().map(|row| &row[..]), |position, ones| counts[position] += ones);
        let plainly =
            |position: usize| rows.iter().map(|row| row[position / 32] >> (position % 32) & 1).sum::<u32>();
        assert_eq!(counts, std::array::from_fn(plainly));
    }

    #[test]
    fn prefixes_are_counted_across_word_boundaries() {
        for ones in [0, 1, 31, 32, 33, 64] {
            let mut words = [0xdead_beef; 2];
            fill_prefix(&mut words, ones);
            for end in 0..=64 {
                assert_eq!(count_prefix(&words, end), ones.min(end));
            }
        }
    }
}
