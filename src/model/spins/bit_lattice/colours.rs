//! Between a state's sites in their own order, and the words of its two colours.

use super::BitLattice;
use crate::bits::{deinterleave, halves, interleave};
use crate::rng::join;

/// Turns the even and the odd sites of a word into its two colours, or back.
#[inline(always)]
fn exchange([first, second]: [u32; 2], is_odd_in_first: u32) -> [u32; 2] {
    let exchanged = (first ^ second) & is_odd_in_first;
    [first ^ exchanged, second ^ exchanged]
}

impl BitLattice {
    #[inline(always)]
    pub(super) fn split(&self, sites: &[u32], [first, second]: [&mut [u32]; 2]) {
        let (pairs, rest) = sites.as_chunks::<2>();
        let whole = pairs.len();
        let (odd, firsts, seconds) = (&self.odd_in_first[..whole], &mut first[..whole], &mut second[..whole]);
        for word in 0..whole {
            [firsts[word], seconds[word]] =
                exchange(deinterleave(join(pairs[word][1], pairs[word][0])), odd[word]);
        }
        if let &[last] = rest {
            [first[whole], second[whole]] = exchange(deinterleave(last.into()), self.odd_in_first[whole]);
        }
    }

    #[inline(always)]
    pub(super) fn join(&self, [first, second]: [&[u32]; 2], sites: &mut [u32]) {
        let (pairs, rest) = sites.as_chunks_mut::<2>();
        let whole = pairs.len();
        let (odd, firsts, seconds) = (&self.odd_in_first[..whole], &first[..whole], &second[..whole]);
        for word in 0..whole {
            pairs[word] = halves(interleave(exchange([firsts[word], seconds[word]], odd[word])));
        }
        if let [last] = rest {
            *last = interleave(exchange([first[whole], second[whole]], self.odd_in_first[whole])) as u32;
        }
    }
}
