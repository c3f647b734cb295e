//! The energy of a state, −Σ J s s − Σ h s. The order of its sums is fixed, so every machine gets the same double.

use super::Coding;
use super::tables::dense_matrix;
use crate::graph::Interactions;
use crate::state::{Bits, State};
use std::sync::Arc;

/// The separate sums of a dot product, which let it be vectorised.
const LANES: usize = 8;

pub struct Energy {
    interactions: Arc<Interactions>,
    coding: Coding,
    matrix: Option<Vec<f64>>,
}

impl Energy {
    pub fn new(interactions: Arc<Interactions>, coding: Coding) -> Self {
        Self { matrix: dense_matrix(&interactions, interactions.couplings()), interactions, coding }
    }

    pub fn of(&self, state: &Bits) -> f64 {
        let interactions = &*self.interactions;
        let sites = interactions.sites();
        let values = [false, true].map(|is_one| f64::from(self.coding.spin(is_one)));
        let spins: Vec<_> = (0..sites).map(|site| values[usize::from(state.get(site))]).collect();
        // Each pair counts once: in full at its later site, or else half at each.
        let from_pairs = |site: usize| match &self.matrix {
            Some(matrix) => dot(&matrix[site * sites..][..site], &spins[..site]),
            None => {
                let links = interactions.links(site);
                let around =
                    interactions.couplings()[links.clone()].iter().zip(&interactions.neighbours()[links]);
                around.map(|(coupling, &neighbour)| coupling * spins[neighbour as usize]).sum::<f64>() / 2.0
            }
        };
        let of_sites = (0..sites).map(|site| spins[site] * (from_pairs(site) + interactions.fields()[site]));
        0.0 - of_sites.sum::<f64>()
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    let (first, first_rest) = first.as_chunks::<LANES>();
    let (second, second_rest) = second.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (first, second) in first.iter().zip(second) {
        (0..LANES).for_each(|lane| sums[lane] += first[lane] * second[lane]);
    }
    first_rest.iter().zip(second_rest).map(|(a, b)| a * b).chain(sums).sum()
}
