//! States of a spin system that may lie in wells which the usual starts never reach.

use super::SpinLaw;
use super::tables::SpinTables;
use crate::model::annealing;
use crate::state::{Bits, State};
use std::collections::VecDeque;

pub fn probes(tables: &SpinTables) -> Vec<(String, Bits)> {
    let sites = tables.interactions.sites() as u32;
    let of_links = || {
        tables.interactions.two_colouring(|_| true).map(|colours| Bits::from_fn(sites, |site| colours[site]))
    };
    let has_both = |colours: &Bits| colours.ones() > 0;
    annealing::probes(
        annealed(tables),
        tables.reversed.clone().filter(has_both).or_else(of_links).filter(has_both),
    )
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
    annealed(tables).iter().max_by_key(twice_log_weight).expect("some states are annealed").clone()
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
    let log_odds = |state: &Bits, site| tables.log_odds(site, |neighbour, _| state.get(neighbour));
    tables.annealed.states(tables.interactions.sites(), tables.weights.len(), log_odds)
}
