//! States of a spin system that may lie in wells which the usual starts never reach.

use super::SpinLaw;
use super::tables::SpinTables;
use crate::kernel::Acceptance;
use crate::rng::ChainRng;
use crate::state::{Bits, State};
use crate::threads;
use std::collections::VecDeque;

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
    let of_links = || {
        tables
            .interactions
            .two_colouring(|_| true)
            .map(|colours| Bits::from_fn(sites as u32, |site| colours[site]))
    };
    let has_both = |colours: &Bits| colours.ones() > 0;
    if let Some(colours) = tables.reversed.clone().filter(has_both).or_else(of_links).filter(has_both) {
        add(["a two-colouring", "the opposite two-colouring"], &|site| colours.get(site));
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
        Some(reversed) => (reversed.ones() > 0).then(|| ("a two-colouring".into(), reversed.clone())),
        None => Some(("an annealed state".into(), annealed(tables)[0].clone())),
    }
}

/// The annealed state of the greatest weight.
pub fn best_annealed(tables: &SpinTables) -> Bits {
    let twice_log_weight = |state: &&Bits| {
        let of_site = |site: usize| {
            i128::from(tables.biases.get(site) + tables.log_odds(site, |other, _| state.get(other)))
        };
        state.sites_of_ones().map(of_site).sum::<i128>()
    };
    annealed(tables).iter().max_by_key(twice_log_weight).cloned().unwrap_or_else(|| anneal(tables, 0))
}

/// Spreads from a 1 in each part of the graph, and gives each site the value that its links to the earlier ones favour. Where few
/// links conflict, as on an odd cycle, that is nearer to perfect order than annealing comes.
pub fn ordered(tables: &SpinTables) -> Bits {
    let is_hard_core = matches!(tables.law, SpinLaw::HardCore { .. });
    let sites = tables.interactions.sites();
    let mut values = vec![None; sites];
    let mut is_queued = vec![false; sites];
    for first in 0..sites {
        let mut queue =
            VecDeque::from_iter((!std::mem::replace(&mut is_queued[first], true)).then_some(first));
        while let Some(site) = queue.pop_front() {
            let pull = |(other, weight): (usize, i64)| match values[other] {
                Some(true) => weight,
                Some(false) if !is_hard_core => -weight,
                _ => 0,
            };
            values[site] = Some(tables.around(site).map(pull).sum::<i64>() >= 0);
            let neighbours = tables.around(site).map(|(other, _)| other);
            queue.extend(neighbours.filter(|&other| !std::mem::replace(&mut is_queued[other], true)));
        }
    }
    Bits::from_fn(sites as u32, |site| values[site] == Some(true))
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
