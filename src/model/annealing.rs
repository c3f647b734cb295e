//! States of low energy, for families whose wells no rule can name.

use crate::kernel::Acceptance;
use crate::rng::ChainRng;
use crate::state::{Bits, State};
use crate::threads;
use std::sync::OnceLock;

const STATES: u32 = 8;
/// The sweeps of one annealing: the most, unless those would take more than `WORK`.
const SWEEPS: [usize; 2] = [8, 512];
const WORK: usize = 1 << 24;

/// They take a while, so they are made only once something needs them.
#[derive(Default)]
pub struct Annealed(OnceLock<Vec<Bits>>);

impl Annealed {
    /// There is at least one. A sweep reads so many sites to find all its log odds.
    pub fn states(
        &self,
        sites: usize,
        reads: usize,
        log_odds: impl Fn(&Bits, usize) -> i64 + Sync,
    ) -> &[Bits] {
        if self.0.get().is_none() {
            let sweeps = (WORK / (sites + reads)).clamp(SWEEPS[0], SWEEPS[1]) as i64;
            // Threads that waited inside `get_or_init` could be the very ones that this work needs.
            let _ = self.0.set(threads::map(0..STATES, |index| anneal(sites, sweeps, &log_odds, index)));
        }
        self.0.get_or_init(Vec::new)
    }
}

/// Cools a random state by heat-bath sweeps, from an infinite temperature to half of the model's own.
fn anneal(sites: usize, sweeps: i64, log_odds: impl Fn(&Bits, usize) -> i64, index: u32) -> Bits {
    let mut uniforms = ChainRng::new(0, index).start_uniforms();
    let mut state = Bits::zeros(sites as u32);
    for sweep in 0..=sweeps {
        for (site, uniform) in (0..sites).zip(&mut uniforms) {
            let cooled = (log_odds(&state, site) / sweeps).saturating_mul(2 * sweep).max(-i64::MAX);
            if (uniform <= Acceptance::HeatBath.threshold(cooled)) != state.get(site) {
                state.flip(site);
            }
        }
    }
    state
}

/// Both uniform states, any two-colouring, the two halves, and annealed states; each with its opposite.
pub fn probes(annealed: &[Bits], colouring: Option<Bits>) -> Vec<(String, Bits)> {
    let sites = annealed[0].sites() as u32;
    let mut probes = Vec::new();
    let mut add = |[name, opposite]: [&str; 2], state: &Bits| {
        probes.extend([(name.to_owned(), state.clone()), (opposite.to_owned(), state.opposite())]);
    };
    add(["all ones", "all zeros"], &Bits::zeros(sites).opposite());
    colouring.iter().for_each(|colours| add(["a two-colouring", "the opposite two-colouring"], colours));
    add(["the first half", "the second half"], &Bits::from_fn(sites, |site| site < sites as usize / 2));
    for (number, state) in (1..).zip(annealed) {
        let name = format!("annealed state {number}");
        add([&name, &format!("the opposite of {name}")], state);
    }
    probes
}
