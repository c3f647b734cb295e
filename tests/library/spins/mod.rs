//! Spin systems, against enumeration and against theory.

mod curves;
mod engines;
mod samples;

use super::enumeration::Enumerated;
use crate::graph::Interactions;
use crate::model::{Coding, Kernel, SpinLaw, Spins};
use crate::rng::ChainRng;

const KERNELS: [Kernel; 4] = [Kernel::Glauber, Kernel::Lazy, Kernel::Metropolis, Kernel::Scan];

pub fn on_lattice(sides: &[u32], law: SpinLaw, kernel: Kernel) -> Spins {
    Spins::new(Interactions::lattice(sides).unwrap(), law, kernel).unwrap()
}

fn hard_core(fugacity: f64) -> SpinLaw {
    SpinLaw::HardCore { fugacity }
}

/// Couplings and fields from −1 to 1, on about a share of all pairs.
pub fn glass(sites: usize, share: f64) -> Interactions {
    let mut uniforms =
        ChainRng::new(3, sites as u32).start_uniforms().map(|word| word as f64 / u64::MAX as f64);
    let pairs = (0..sites).flat_map(|j| (0..=j).map(move |i| (i, j)));
    let entries =
        pairs.filter_map(|(i, j)| (uniforms.next()? < share).then_some((i, j, 2.0 * uniforms.next()? - 1.0)));
    Interactions::new(sites, entries).unwrap()
}

/// The chain of a small system, from the definition of its weights.
pub fn enumerated(model: &Spins) -> Enumerated {
    let entries: Vec<_> = model.interactions().entries().collect();
    let log_weight = |state: usize| {
        let is_one = |site: usize| state >> site & 1 == 1;
        match model.law() {
            SpinLaw::HardCore { fugacity } => {
                let conflicts = entries.iter().filter(|&&(i, j, _)| is_one(i) && is_one(j)).count();
                f64::from(state.count_ones()) * fugacity.ln() - 300.0 * conflicts as f64
            }
            SpinLaw::Ising { beta, field, coding } => {
                let spin = |site| {
                    if is_one(site) {
                        1.0
                    } else if coding == Coding::ZeroOne {
                        0.0
                    } else {
                        -1.0
                    }
                };
                let sum: f64 = entries
                    .iter()
                    .map(|&(i, j, value)| value * spin(i) * if i == j { 1.0 } else { spin(j) })
                    .sum();
                beta * sum + field * (0..model.sites() as usize).map(spin).sum::<f64>()
            }
        }
    };
    Enumerated::new(model.sites() as usize, model.kernel(), log_weight)
}
