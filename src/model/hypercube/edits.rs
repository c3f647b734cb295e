//! A chunk of moves under constant θ, in two forms: as edits of a chain's bits, or of a byte for each site.

use crate::bits;
use crate::rng::CHUNK;
use crate::simd::Simd;
use crate::state::counted::{BITS, DISTANCE, ONES, recount};
use std::array::from_fn;
use std::ops::Range;
use std::sync::LazyLock;

/// Each `copy` is the packed copy of the one chain that the edits were made for.
pub trait Edits {
    fn new(n: u32, copy: &[u32]) -> Self;

    /// Notes whether a move raises its site from zero, and whether it lowers it from one.
    ///
    /// # Safety
    /// The site must be below n.
    unsafe fn set(&mut self, place: usize, site: u32, effect: [bool; 2]);

    /// Makes some of the moves.
    fn apply(&mut self, places: Range<usize>, copy: &mut [u32]);

    /// Brings S and d up to date, for a start with this many ones.
    fn recount(&self, simd: Simd, copy: &mut [u32], start: u32);

    /// Brings the bits up to date.
    fn finish(&self, _copy: &mut [u32]) {}
}

/// Each move turns a byte b of the state into `b & keep ^ toggle`. With bytes, and not words, a move
/// less often has to wait for the store of one before it.
#[repr(C, align(64))]
pub struct BitEdits {
    /// Always the byte of a site below `n`.
    byte: [u32; CHUNK],
    /// `keep` in the lowest byte, and `toggle` in the next.
    masks: [u32; CHUNK],
    n: u32,
}

impl Edits for BitEdits {
    #[inline(always)]
    fn new(n: u32, _copy: &[u32]) -> Self {
        Self { byte: [0; CHUNK], masks: [0; CHUNK], n }
    }

    #[inline(always)]
    unsafe fn set(&mut self, place: usize, site: u32, [raises, lowers]: [bool; 2]) {
        let effect = (u32::from(raises) * 0x101) ^ u32::from(lowers);
        self.byte[place] = (site / 8) ^ if cfg!(target_endian = "big") { 3 } else { 0 };
        self.masks[place] = (0xff ^ effect << (site % 8)).to_le();
    }

    #[inline(always)]
    fn apply(&mut self, places: Range<usize>, copy: &mut [u32]) {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut copy[BITS..][..bits::words_for(self.n).max(1)]);
        let mut edit = |(&byte, &[keep, toggle, ..]): (&u32, &[u8; 4])| {
            // SAFETY: `byte` holds a site below n, and `bytes` was cut to hold all such sites.
            let byte = unsafe { bytes.get_unchecked_mut(byte as usize) };
            *byte = *byte & keep ^ toggle;
        };
        // The compiler would unroll only by two.
        let (sites, rest_of_sites) = self.byte[places.clone()].as_chunks::<8>();
        let (masks, rest_of_masks) = bytemuck::cast_slice(&self.masks[places]).as_chunks::<8>();
        for (sites, masks) in sites.iter().zip(masks) {
            sites.iter().zip(masks).for_each(&mut edit);
        }
        rest_of_sites.iter().zip(rest_of_masks).for_each(edit);
    }

    #[inline(always)]
    fn recount(&self, _simd: Simd, copy: &mut [u32], start: u32) {
        recount(copy, self.n, start);
    }
}

/// A move takes fewer loads than on bits, and seldom waits for another.
#[repr(C, align(64))]
pub struct ByteEdits {
    /// From the lowest byte up: what becomes of a zero, what becomes of a one, and a site below n in two bytes.
    moves: [u32; CHUNK],
    sites: Vec<u8>,
}

impl ByteEdits {
    /// A site that is one holds this, which is the shift that finds its fate in a move.
    const ONE: u8 = 8;

    /// Whether the sites fit the nearest cache, and the steps repay unpacking and counting them.
    pub fn suit(n: u32, steps: u32, observations: usize) -> bool {
        n <= 1 << 15 && steps as usize >= (n as usize + 128) * (observations + 16) / 16
    }
}

impl Edits for ByteEdits {
    #[inline(always)]
    fn new(n: u32, copy: &[u32]) -> Self {
        /// The sites for each byte of bits.
        static SPREAD: LazyLock<[[u8; 8]; 256]> =
            LazyLock::new(|| from_fn(|byte| from_fn(|bit| (byte >> bit & 1) as u8 * ByteEdits::ONE)));
        let spread = &*SPREAD;
        let of_word = |word: &u32| word.to_le_bytes().map(|byte| spread[usize::from(byte)]);
        let sites = copy[BITS..].iter().map(of_word).collect::<Vec<_>>().into_flattened().into_flattened();
        assert!((1..=sites.len().min(1 << 16)).contains(&(n as usize)));
        Self { moves: [0; CHUNK], sites }
    }

    #[inline(always)]
    unsafe fn set(&mut self, place: usize, site: u32, [raises, lowers]: [bool; 2]) {
        let fates = u32::from(raises) | u32::from(!lowers) << Self::ONE;
        self.moves[place] = site << 16 | (fates * u32::from(Self::ONE));
    }

    #[inline(always)]
    fn apply(&mut self, places: Range<usize>, _copy: &mut [u32]) {
        let sites = &mut self.sites[..];
        let mut edit = |&edit: &u32| {
            // SAFETY: a move holds a site below n, and `new` asserts that there are as many.
            let site = unsafe { sites.get_unchecked_mut(edit as usize >> 16) };
            *site = edit.wrapping_shr((*site).into()) as u8;
        };
        let (eights, rest) = self.moves[places].as_chunks::<8>();
        for eight in eights {
            eight.iter().for_each(&mut edit);
        }
        rest.iter().for_each(edit);
    }

    #[inline(always)]
    fn recount(&self, simd: Simd, copy: &mut [u32], start: u32) {
        let (within, beyond) = self.sites.split_at(start as usize);
        let [kept, gained] =
            [simd.sum_of_bytes(within), simd.sum_of_bytes(beyond)].map(|sum| sum / u32::from(Self::ONE));
        copy[ONES] = kept + gained;
        copy[DISTANCE] = start - kept + gained;
    }

    #[inline(always)]
    fn finish(&self, copy: &mut [u32]) {
        for (word, sites) in copy[BITS..].iter_mut().zip(self.sites.as_chunks::<32>().0) {
            // The product moves one bit of each of eight bytes into its highest byte.
            let gather = |eight| {
                ((u64::from_le_bytes(eight) / u64::from(Self::ONE)).wrapping_mul(0x0102_0408_1020_4080) >> 56)
                    as u8
            };
            *word = u32::from_le_bytes(bytemuck::cast::<_, [[u8; 8]; 4]>(*sites).map(gather));
        }
    }
}
