//! What a chain moves between: states whose sites are each 0 or 1.

mod bit_vector;
pub(crate) mod counted;
mod graph;

pub use bit_vector::Bits;
pub(crate) use counted::CountedBits;
pub(crate) use graph::GraphLayout;

use std::fmt::Debug;

/// A set of sites, each 0 or 1. [`Bits`] and [`Graph`](crate::graph::Graph) are the two that come
/// with the library.
///
/// A method that picks a site takes a uniform 64-bit number, and returns with the site the uniform
/// that is left over. That one decides whether the flip is accepted.
pub trait State: Clone + Debug + PartialEq + Send + Sync + 'static {
    /// What names a site: an index, or a pair of vertices.
    type Site: Copy;

    /// The number of sites.
    fn sites(&self) -> u64;

    /// The number of sites that are 1.
    fn ones(&self) -> u64;

    /// Whether a site is 1.
    fn get(&self, site: Self::Site) -> bool;

    /// Changes a site from 0 to 1, or from 1 to 0.
    fn flip(&mut self, site: Self::Site);

    /// The number of sites on which two states differ.
    fn distance(&self, other: &Self) -> u64;

    /// The site with this index, from 0 to [`Self::sites`] − 1.
    fn site(&self, index: u64) -> Self::Site;

    /// The index of a site. The default searches for it.
    fn index_of(&self, site: Self::Site) -> u64 {
        let mut marked = self.with_ones(0);
        marked.flip(site);
        (0..self.sites()).take_while(|&index| !marked.get(self.site(index))).count() as u64
    }

    /// The value of each site, by its index. The default asks each in turn.
    fn to_bits(&self) -> Bits {
        Bits::from_fn(self.sites() as u32, |index| self.get(self.site(index as u64)))
    }

    /// Picks one of all sites, uniformly.
    fn pick_site(&self, uniform: u64) -> (Self::Site, u64);

    /// Picks one of the sites that are 1, uniformly. There must be one.
    fn pick_one(&self, uniform: u64) -> (Self::Site, u64);

    /// A state of the same size with this many ones, packed together.
    fn with_ones(&self, ones: u64) -> Self;

    /// The state as words, in which it is stored and sent to a device. States of one size give
    /// equally many.
    fn pack(&self) -> Vec<u32>;

    /// The state of this one's size that some words stand for. They may come from a damaged file,
    /// so this must return a valid state for any words of the right length.
    fn unpack(&self, words: &[u32]) -> Self;
}
