//! The products of spins that several terms share. Two phases can differ in these while every single site looks alike in both.

use crate::graph::Polynomial;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// There are at most as many products as sites, or this many for a small model.
const LEAST_LIMIT: usize = 1024;

/// For each pair of sites that lies in several terms, the sites that all those terms have. Those of the most terms come first.
pub fn shared_products(polynomial: &Polynomial) -> Vec<Vec<u32>> {
    let mut pairs = Vec::new();
    for (factors, _) in polynomial.terms() {
        for (place, &first) in factors.iter().enumerate() {
            pairs.extend(factors[place + 1..].iter().map(|&second| ([first, second], factors)));
        }
    }
    pairs.sort_unstable_by_key(|&(pair, _)| pair);
    let mut term_counts = BTreeMap::new();
    for sharing in pairs.chunk_by(|one, next| one.0 == next.0).filter(|sharing| sharing.len() > 1) {
        let is_in_all = |site: &u32| sharing.iter().all(|(_, factors)| factors.contains(site));
        let common: Vec<_> = sharing[0].1.iter().copied().filter(is_in_all).collect();
        term_counts.insert(common, sharing.len());
    }
    let mut products: Vec<_> = term_counts.into_iter().collect();
    products.sort_by_key(|&(_, terms)| Reverse(terms));
    products.into_iter().take(polynomial.sites().max(LEAST_LIMIT)).map(|(sites, _)| sites).collect()
}
