//! Spin systems, against enumeration and against theory.

mod checkerboard;
mod curves;
mod engines;
mod samples;

use super::enumeration::Enumerated;
use super::solved::LogWeight;
use crate::graph::Interactions;
use crate::model::{Bits, Coding, Kernel, SpinLaw, Spins, State};
use crate::rng::ChainRng;

pub const KERNELS: [Kernel; 4] = [Kernel::Glauber, Kernel::Lazy, Kernel::Metropolis, Kernel::Scan];

pub fn on_lattice(sides: &[u32], law: SpinLaw, kernel: Kernel) -> Spins {
    Spins::new(Interactions::lattice(sides).unwrap(), law, kernel).unwrap()
}

pub fn hard_core(fugacity: f64) -> SpinLaw {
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

/// A system's weight, from its definition.
pub fn spin_weight(model: &Spins) -> LogWeight {
    let (entries, law): (Vec<_>, _) = (model.interactions().entries().collect(), model.law());
    Box::new(move |state| match law {
        SpinLaw::HardCore { .. } if entries.iter().any(|&(i, j, _)| state.get(i) && state.get(j)) => {
            f64::NEG_INFINITY
        }
        SpinLaw::HardCore { fugacity } => state.ones() as f64 * fugacity.ln(),
        SpinLaw::Ising { beta, field, coding } => {
            let at_zero = if coding == Coding::ZeroOne { 0.0 } else { -1.0 };
            let spin = |site| if state.get(site) { 1.0 } else { at_zero };
            let term =
                |&(i, j, value): &(usize, usize, f64)| value * spin(i) * if i == j { 1.0 } else { spin(j) };
            beta * entries.iter().map(term).sum::<f64>()
                + field * (0..state.sites() as usize).map(spin).sum::<f64>()
        }
    })
}

/// The chain of a small system.
pub fn enumerated(model: &Spins) -> Enumerated {
    let log_weight = spin_weight(model);
    let of_number =
        |state: usize| log_weight(&Bits::from_fn(model.sites(), |site| state >> site & 1 == 1)).max(-300.0);
    Enumerated::new(model.sites() as usize, model.kernel(), of_number)
}
