//! States of a spin system that may lie in wells which the usual starts never reach.

use super::tables::SpinTables;
use crate::kernel::Acceptance;
use crate::rng::ChainRng;
use crate::state::{Bits, State};
use crate::threads;

const ANNEALED_STATES: u32 = 8;
/// The sweeps of one annealing: the most, unless those would pass over more than `ANNEALING_WORK` links.
const SWEEPS: [usize; 2] = [8, 512];
const ANNEALING_WORK: usize = 1 << 24;

/// Both uniform states, the two halves, any two-colourings, and annealed states with their opposites.
pub fn probes(tables: &SpinTables) -> Vec<(String, Bits)> {
    let sites = tables.interactions.sites();
    let mut probes = Vec::new();
    let mut add = |[name, opposite]: [&str; 2], is_one: &dyn Fn(usize) -> bool| {
        probes.push((name.to_owned(), Bits::from_fn(sites as u32, is_one)));
        probes.push((opposite.to_owned(), Bits::from_fn(sites as u32, |site| !is_one(site))));
    };
    add(["all ones", "all zeros"], &|_| true);
    for colours in tables
        .reversed
        .iter()
        .chain(&tables.interactions.two_colouring(|_| true))
        .filter(|colours| colours.contains(&true))
        .take(1)
    {
        add(["a two-colouring", "the opposite two-colouring"], &|site| colours[site]);
    }
    add(["the first half", "the second half"], &|site| site < sites / 2);
    for (number, state) in (1..).zip(annealed(tables)) {
        let name = format!("annealed state {number}");
        add([&name, &format!("the opposite of {name}")], &|site| state.get(site));
    }
    probes
}

/// The distance from it tells apart wells that have the same S and the same energy, such as the two
/// checkerboards of an antiferromagnet. A ferromagnet has none of those.
pub fn landmark(tables: &SpinTables) -> Option<(String, Bits)> {
    match &tables.reversed {
        Some(reversed) => reversed
            .contains(&true)
            .then(|| ("a two-colouring".into(), Bits::from_fn(reversed.len() as u32, |site| reversed[site]))),
        None => Some(("an annealed state".into(), annealed(tables)[0].clone())),
    }
}

fn annealed(tables: &SpinTables) -> &[Bits] {
    if tables.annealed.get().is_none() {
        // Threads that waited inside `get_or_init` could be the very ones that this work needs.
        let states = threads::map(0..ANNEALED_STATES, |index| anneal(tables, index));
        let _ = tables.annealed.set(states);
    }
    tables.annealed.get_or_init(Vec::new)
}

/// Cools a random state by heat-bath sweeps, from an infinite temperature to half of the model's own.
fn anneal(tables: &SpinTables, index: u32) -> Bits {
    let sites = tables.interactions.sites();
    let sweeps = (ANNEALING_WORK / (sites + tables.weights.len())).clamp(SWEEPS[0], SWEEPS[1]) as i64;
    let mut uniforms = ChainRng::new(0, index).start_uniforms();
    let mut state = Bits::zeros(sites as u32);
    for sweep in 0..=sweeps {
        for (site, uniform) in (0..sites).zip(&mut uniforms) {
            let log_odds = tables.log_odds(site, |neighbour, _| state.get(neighbour));
            let threshold =
                Acceptance::HeatBath.threshold((log_odds / sweeps).saturating_mul(2 * sweep).max(-i64::MAX));
            if (uniform <= threshold) != state.get(site) {
                state.flip(site);
            }
        }
    }
    state
}
