//! The energy of a state, −Σ J s s − Σ h s. The order of its sums is fixed, so every machine gets the same double.
//! `shaders/model/spins_statistics.wgsl` is the twin.

use super::Coding;
use super::bands::Bands;
use super::tables::dense_matrix;
use crate::graph::{Interactions, PerItem};
use crate::state::{Bits, State};
use crate::wgsl::{MOST_STATISTICS_ENTRIES, ShaderSource, bits_of, fragment};
use std::sync::{Arc, OnceLock};

/// The separate sums of a dot product, which let it be vectorised.
const LANES: usize = 8;

pub struct Energy {
    interactions: Arc<Interactions>,
    coding: Coding,
    matrix: Option<Vec<f64>>,
    /// They are looked for when the first energy is wanted.
    bands: OnceLock<Option<Bands>>,
}

impl Energy {
    pub fn new(interactions: Arc<Interactions>, coding: Coding) -> Self {
        Self {
            matrix: dense_matrix(&interactions, interactions.couplings()),
            interactions,
            coding,
            bands: OnceLock::new(),
        }
    }

    /// Whether the couplings and the fields are whole, and so small that twice any sum of them fits an `i32`.
    fn is_whole(&self) -> bool {
        let values = [self.interactions.couplings(), self.interactions.fields()];
        let size = |values: &PerItem<f64>| match values.common() {
            Some(value) => value.abs() * values.len() as f64,
            None => values.iter().map(f64::abs).sum(),
        };
        values.iter().all(|values| values.are_all(|value| value.fract() == 0.0))
            && values.map(size).iter().sum::<f64>() < 1e9
    }

    #[inline(always)]
    fn bands(&self) -> Option<&Bands> {
        self.bands
            .get_or_init(|| if self.is_whole() { Bands::new(&self.interactions) } else { None })
            .as_ref()
    }

    #[inline(always)]
    pub fn of(&self, state: &Bits) -> f64 {
        match self.bands() {
            Some(bands) => -bands.sum(state, self.coding) as f64,
            None => self.site_by_site(state),
        }
    }

    fn site_by_site(&self, state: &Bits) -> f64 {
        let interactions = &*self.interactions;
        let sites = interactions.sites();
        let values = [false, true].map(|is_one| f64::from(self.coding.spin(is_one)));
        let spins: Vec<_> = (0..sites).map(|site| values[usize::from(state.get(site))]).collect();
        // Each pair counts once: in full at its later site, or else half at each.
        let from_pairs = |site: usize| match &self.matrix {
            Some(matrix) => dot(&matrix[site * sites..][..site], &spins[..site]),
            None => {
                let links = interactions.links(site);
                let of_link = |link: usize| {
                    interactions.couplings().get(link) * spins[interactions.neighbours()[link] as usize]
                };
                links.map(of_link).sum::<f64>() / 2.0
            }
        };
        let of_sites =
            (0..sites).map(|site| spins[site] * (from_pairs(site) + interactions.fields().get(site)));
        0.0 - of_sites.sum::<f64>()
    }

    /// Completes a shader that has the inputs of the states, unless its tables would be too large.
    pub fn shader(&self, mut source: ShaderSource) -> Option<ShaderSource> {
        let interactions = &*self.interactions;
        let is_whole = self.is_whole();
        let entries = |values: &PerItem<f64>| {
            if is_whole {
                Some(values.iter().map(|value| value as i64 as u64).collect())
            } else {
                bits_of(&values.iter().collect::<Vec<_>>())
            }
        };
        source.include(fragment!("model/spins_statistics"));
        source.flag("IS_SIGNED", self.coding == Coding::PlusMinus);
        source.flag("IS_WHOLE", is_whole);
        source.flag("IS_DENSE", self.matrix.is_some());
        source.number("LANES", LANES);
        if let Some(bands) = self.bands() {
            if bands.words() > MOST_STATISTICS_ENTRIES {
                return None;
            }
            bands.table(&mut source);
            ["LINKS", "NEIGHBOURS", "COUPLINGS", "FIELDS"]
                .into_iter()
                .for_each(|unused| source.table(unused, []));
            return Some(source);
        }
        if 2 * (interactions.sites() + interactions.neighbours().len()) > MOST_STATISTICS_ENTRIES {
            return None;
        }
        source.table("BANDS", []);
        super::shader::links(interactions, &mut source);
        source.table("COUPLINGS", entries(interactions.couplings())?);
        source.table("FIELDS", entries(interactions.fields())?);
        Some(source)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::ChainRng;

    #[test]
    fn bands_give_the_energy_of_the_plain_sum() {
        let ring = (0..200).flat_map(|site| {
            [(site, (site + 1) % 200, [2.0, -1.0][site % 2]), (site, site, (site % 3) as f64)]
        });
        let lattices = [&[70][..], &[32, 32], &[5, 7, 9]].map(Interactions::lattice);
        for interactions in lattices.into_iter().chain([Interactions::new(200, ring)]) {
            let interactions = Arc::new(interactions.unwrap());
            for (id, coding) in (0..).zip(Coding::ALL) {
                let energy = Energy::new(Arc::clone(&interactions), coding);
                let state = Bits::uniform(interactions.sites() as u32, ChainRng::new(1, id).start_uniforms());
                assert_eq!(energy.of(&state), energy.site_by_site(&state), "{interactions}");
                assert!(energy.bands().is_some());
            }
        }
    }
}
