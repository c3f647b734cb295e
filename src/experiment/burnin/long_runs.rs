//! The few chains that run far longer than a round: from the starts, and from probes.
//!
//! A probe is a structured state, such as a clique or a star, that may lie in a well which the starts
//! never reach. The round's most unusual chains serve as probes too.

use super::columns::observable;
use super::evidence::Evidence;
use super::objections::Objections;
use super::{Burnin, Search};
use crate::chain::{ChainIds, Copies, Start, Starts, layout};
use crate::ensemble::Ensemble;
use crate::error::{Result, invalid};
use crate::estimate::Moments;
use crate::experiment::times::even;
use crate::model::{MAX_STEPS, State};
use crate::words::Words;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The first long runs last at least this many rounds,
const LEAST_ROUNDS: u32 = 2;
/// and at least this much work, which on a small model is hundreds of burn-ins.
const LEAST_WORK: u32 = 1 << 16;
/// A probe gets about this many more moves for each of its ones. A third of the steps may take one away, and half of a run is judged.
const STEPS_PER_ONE: u32 = 6;
/// The work that the probes may take in all, and the runs from the starts too, while they have more
/// than their fewest chains. That is a fraction of a second on a small model.
const WORK: u32 = 1 << 23;
const CHAINS_PER_PROBE: [u32; 2] = [1, 8];
const CHAINS_FROM_STARTS: [u32; 2] = [24, 128];
/// Chains that have not joined, and are not on their way, are followed until that puts mixing beyond the budget. Under
/// the default budget they are given up after this much work, in steps on the hypercube, which is about a minute.
const PATIENCE: u64 = 1 << 36;
/// Each further set of runs is this many times as long.
const GROWTH: u32 = 4;
const MAX_OUTLIERS: usize = 8;
/// The even times at which a long run is observed. Its second half is judged.
pub const POINTS: u32 = 128;

/// One set of long runs. It has an ensemble from the starts unless `chains_from_starts` is 0, and then
/// one from its probes unless there are none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LongRuns {
    pub steps: u32,
    pub chains_from_starts: u32,
    /// Chain i starts from probe i, modulo their number.
    pub probes: Vec<String>,
    pub chains_per_probe: u32,
}

impl LongRuns {
    fn new(burnin: &Burnin, steps: u32, from_starts: bool, probes: Vec<String>) -> Self {
        let affordable = |sharers: usize, [fewest, most]: [u32; 2]| {
            (burnin.chain.simulator.steps_for(WORK) / steps / sharers.max(1) as u32).clamp(fewest, most)
        };
        Self {
            steps,
            chains_from_starts: if from_starts { affordable(1, CHAINS_FROM_STARTS) } else { 0 },
            chains_per_probe: affordable(probes.len(), CHAINS_PER_PROBE),
            probes,
        }
    }

    /// The runs from the starts, and those from every probe. A dense probe needs longer to lose its ones, so it gets a later set.
    pub(super) fn first(burnin: &Burnin, outliers: &[Words]) -> Vec<Self> {
        let Burnin { chain, search, max_steps, .. } = burnin;
        let shortest = first_length(burnin, search.round.steps());
        let mut by_length = BTreeMap::from([(shortest, Vec::new())]);
        for (name, state) in probes(burnin, outliers) {
            let ones = chain.simulator.model.sites_of(&state).ones() as u32;
            let times = (chain.simulator.steps_for(ones.saturating_mul(STEPS_PER_ONE)) / shortest + 1)
                .next_power_of_two();
            let steps = shortest.saturating_mul(times).min(shortest.max(*max_steps));
            by_length.entry(steps).or_default().push(name);
        }
        by_length
            .into_iter()
            .map(|(steps, probes)| Self::new(burnin, steps, steps == shortest, probes))
            .collect()
    }

    /// The longer runs that these objections call for, if any.
    pub(super) fn next(burnin: &Burnin, objections: &Objections) -> Option<Self> {
        let Search { round, long_runs, .. } = &burnin.search;
        let Some(steps) = objections.apart().map(|group| group.steps).min() else {
            let steps = long_runs.iter().map(|runs| runs.steps).max()?;
            // A probe that took τ steps to leave a well shows that the well can hold up to 3τ/W of π,
            // where W counts the steps in which no chain from the starts fell into it.
            let watched = |runs: &Self| u64::from(runs.chains_from_starts) * u64::from(runs.steps);
            let in_round = burnin.starts.len() as u64 * u64::from(round.chains) * u64::from(round.steps());
            let watched = in_round + long_runs.iter().map(watched).sum::<u64>();
            let could_hide = 3.0 * f64::from(steps / 2) / watched as f64 > burnin.eps;
            let has_looked = long_runs.iter().any(|runs| runs.steps == steps && runs.chains_from_starts > 0);
            return (could_hide && !has_looked).then(|| Self::new(burnin, steps, true, Vec::new()));
        };
        let apart: Vec<_> =
            objections.apart().filter(|group| group.steps < steps.saturating_mul(GROWTH)).collect();
        let chains: u64 = apart.iter().map(|group| group.chains).sum();
        let work =
            (chains * u64::from(steps)).saturating_mul(burnin.chain.simulator.overrides.worst_step_cost());
        let is_worthwhile = work < PATIENCE || !burnin.has_default_budget;
        let is_open = apart.iter().all(|group| group.is_approaching)
            || is_worthwhile && !objections.outlast_budget(burnin);
        let longest = burnin.max_steps.max(objections.telling_steps);
        (is_open && steps < longest).then(|| {
            let probes = apart.iter().filter_map(|group| group.probe.clone()).collect();
            Self::new(
                burnin,
                steps.saturating_mul(GROWTH).min(longest),
                apart.iter().any(|group| group.probe.is_none()),
                probes,
            )
        })
    }

    /// Whether long runs from a file can be run and judged.
    pub(super) fn is_valid(&self) -> bool {
        (POINTS..=MAX_STEPS).contains(&self.steps)
            && self.chains_from_starts <= CHAINS_FROM_STARTS[1]
            && (1..=CHAINS_PER_PROBE[1]).contains(&self.chains_per_probe)
    }

    /// Even times, and before them times that halve, for the figure.
    pub(super) fn times(&self) -> Vec<u32> {
        let early = (1..12).rev().map(|halvings| (self.steps / POINTS) >> halvings);
        let mut times: Vec<_> =
            early.chain(even(self.steps, POINTS).into_iter().skip(1)).filter(|&t| t > 0).collect();
        times.dedup();
        times
    }
}

fn first_length(burnin: &Burnin, round_steps: u32) -> u32 {
    let least = burnin.chain.simulator.steps_for(LEAST_WORK).max(POINTS);
    round_steps.saturating_mul(LEAST_ROUNDS).clamp(least, MAX_STEPS)
}

/// The fewest steps of the long runs after a round, for an estimate of the time left.
pub fn least_work(burnin: &Burnin, round_steps: u32) -> u64 {
    u64::from(CHAINS_FROM_STARTS[0]) * u64::from(first_length(burnin, round_steps))
}

/// Every probe, by name: the usual starts that were not asked for, the model's own, and the outliers.
fn probes(burnin: &Burnin, outliers: &[Words]) -> Vec<(String, Vec<u32>)> {
    // They would only show that there is a barrier.
    if burnin.chain.family.barrier().is_some() {
        return Vec::new();
    }
    let simulator = &burnin.chain.simulator;
    let own = simulator.model.probes();
    let is_listed = |start: &Start| {
        burnin.starts.contains(start)
            || own.iter().any(|(name, _)| *name == burnin.chain.start_in_words(start))
    };
    // With another number of ones than is fixed, a chain could never join the others. Lists of edges have probes of their own.
    let usual = if burnin.chain.family.fixed_ones().is_some() || burnin.chain.sparse().is_some() {
        vec![]
    } else {
        vec![Start::Zeros, Start::Ones, Start::Observed]
    };
    let unused = usual.into_iter().filter(|start| !is_listed(start));
    let mut probes: Vec<_> =
        unused.filter_map(|start| Some((start.to_string(), simulator.initial(&start).ok()?))).collect();
    for (name, state) in own {
        if probes.iter().all(|(other_name, other)| *other_name != name && *other != state) {
            probes.push((name, state));
        }
    }
    probes.extend((1..).zip(outliers).map(|(number, state)| (format!("outlier {number}"), state.to_vec())));
    probes
}

/// The ensembles of all long runs so far. The round has used the first `used_seeds` of its seeds.
pub fn ensembles(burnin: &Burnin, seed: u64, used_seeds: usize) -> Result<Vec<Ensemble>> {
    let Search { round, long_runs, outliers, .. } = &burnin.search;
    let simulator = &burnin.chain.simulator;
    let probes = if long_runs.is_empty() { Vec::new() } else { probes(burnin, outliers) };
    let probe = |name: &String| {
        let found = probes.iter().find(|(known, _)| known == name);
        found
            .map(|(_, state)| Starts::all_at(state.clone()))
            .ok_or_else(|| invalid!("the probe {name:?} is unknown"))
    };
    let starts = burnin.starts.iter().map(|start| burnin.chain.starts(start)).collect::<Result<Vec<_>>>()?;
    let mut ensembles = Vec::new();
    for runs in long_runs {
        let probes = runs.probes.iter().map(probe).collect::<Result<Vec<_>>>()?;
        let from_probes = runs.chains_per_probe * probes.len() as u32;
        for (states, chains) in [(starts.clone(), runs.chains_from_starts), (probes, from_probes)] {
            if chains > 0 {
                let spec = simulator.spec(Copies::Single, Starts::in_turn(states), observable(burnin));
                let seed = round.seed(seed, used_seeds + ensembles.len());
                ensembles.push(Ensemble::new(spec, seed, ChainIds::first(chains), runs.times()));
            }
        }
    }
    Ok(ensembles)
}

/// The last states of the round's chains that lie farthest out in some column, if it keeps its states.
pub fn outliers(evidence: &Evidence) -> Vec<Words> {
    let Some(ends) = evidence.history.snapshots.last() else { return Vec::new() };
    let mut extremes = Vec::new();
    for column in 0..evidence.columns.len() {
        let values = evidence.end_values(column);
        let Moments { mean, sd, .. } = Moments::of(&values);
        let scores = || values.iter().map(|value| (value - mean) / sd).enumerate().filter(|_| sd > 0.0);
        let by_score = |first: &(usize, f64), second: &(usize, f64)| first.1.total_cmp(&second.1);
        extremes.extend(scores().max_by(by_score).into_iter().chain(scores().min_by(by_score)));
    }
    extremes.sort_by(|first, second| second.1.abs().total_cmp(&first.1.abs()));
    let mut places = Vec::new();
    for (place, _) in extremes {
        if places.len() < MAX_OUTLIERS && !places.contains(&place) {
            places.push(place);
        }
    }
    let chains = evidence.round.chains as usize;
    let last_state = |place: usize| {
        let mut state = ends[place / chains].state(&evidence.burnin.chain.simulator, (place % chains) as u32);
        Words(state.split_off(layout::BODY))
    };
    places.into_iter().map(last_state).collect()
}
