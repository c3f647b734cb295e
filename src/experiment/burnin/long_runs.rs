//! The few chains that run far longer than a round: from the starts, and from probes.
//!
//! A probe is a structured state, such as a clique or a star, that may lie in a well which the starts
//! never reach. The round's most unusual chains serve as probes too.

use super::columns::Columns;
use super::evidence::Evidence;
use super::objections::Objections;
use super::{Burnin, Search};
use crate::chain::{ChainIds, Segment, Start, Starts, layout};
use crate::engine::cpu::advance_tile;
use crate::ensemble::Ensemble;
use crate::error::{Result, invalid};
use crate::estimate::Moments;
use crate::experiment::times::even;
use crate::model::MAX_STEPS;
use crate::progress::Meter;
use crate::simd::Simd;
use crate::threads;
use crate::words::Words;
use serde::{Deserialize, Serialize};

/// The first long runs last at least this many rounds,
const LEAST_ROUNDS: u32 = 6;
/// and at least this many steps, which on a small model is hundreds of burn-ins.
const LEAST_STEPS: u32 = 1 << 16;
/// The steps that the probes may take in all, and the runs from the starts too, while they have more
/// than their fewest chains. That is a fraction of a second on a small model.
const WORK: u32 = 1 << 23;
const CHAINS_PER_PROBE: [u32; 2] = [1, 8];
const CHAINS_FROM_STARTS: [u32; 2] = [24, 128];
/// A chain that has not joined, and is not on its way, is followed for this many rounds,
const PATIENCE: u32 = 64;
/// and for at least this many steps.
const LEAST_PATIENCE: u32 = 1 << 18;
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
    fn new(steps: u32, from_starts: bool, probes: Vec<String>) -> Self {
        let affordable = |sharers: usize, [fewest, most]: [u32; 2]| {
            (WORK / steps / sharers.max(1) as u32).clamp(fewest, most)
        };
        Self {
            steps,
            chains_from_starts: if from_starts { affordable(1, CHAINS_FROM_STARTS) } else { 0 },
            chains_per_probe: affordable(probes.len(), CHAINS_PER_PROBE),
            probes,
        }
    }

    pub(super) fn first(burnin: &Burnin, search: &Search) -> Self {
        let names = probes(burnin, &search.outliers).into_iter().map(|(name, _)| name);
        Self::new(first_length(search.round.steps), true, names.collect())
    }

    /// The longer runs that these objections call for, if any.
    pub(super) fn next(burnin: &Burnin, objections: &Objections) -> Option<Self> {
        let Search { round, long_runs, .. } = &burnin.search;
        let steps = long_runs.last()?.steps;
        let apart: Vec<_> = objections.apart().collect();
        if apart.is_empty() {
            // A probe that took τ steps to leave a well shows that the well can hold up to 3τ/W of π,
            // where W counts the steps in which no chain from the starts fell into it.
            let watched = |runs: &Self| u64::from(runs.chains_from_starts) * u64::from(runs.steps);
            let in_round = burnin.starts.len() as u64 * u64::from(round.chains) * u64::from(round.steps);
            let watched = in_round + long_runs.iter().map(watched).sum::<u64>();
            let could_hide = 3.0 * f64::from(steps / 2) / watched as f64 > burnin.eps;
            return (could_hide && long_runs.last()?.chains_from_starts == 0)
                .then(|| Self::new(steps, true, Vec::new()));
        }
        let patience = round.steps.saturating_mul(PATIENCE).max(LEAST_PATIENCE);
        let is_worthwhile = steps < patience || apart.iter().all(|group| group.is_approaching);
        (is_worthwhile && steps < burnin.max_steps).then(|| {
            let probes = apart.iter().filter_map(|group| group.probe.clone()).collect();
            Self::new(
                steps.saturating_mul(GROWTH).min(burnin.max_steps),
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

fn first_length(round_steps: u32) -> u32 {
    round_steps.saturating_mul(LEAST_ROUNDS).clamp(LEAST_STEPS, MAX_STEPS)
}

/// About the steps of the first long runs after a round, for an estimate of the time left.
pub fn typical_work(round_steps: u32) -> u64 {
    const TYPICAL_PROBES: u32 = 40;
    let fewest = u64::from(CHAINS_FROM_STARTS[0] + TYPICAL_PROBES) * u64::from(first_length(round_steps));
    fewest.max(2 * u64::from(WORK))
}

/// Every probe, by name: the usual starts that were not asked for, the model's own, and the outliers.
fn probes(burnin: &Burnin, outliers: &[Words]) -> Vec<(String, Vec<u32>)> {
    let simulator = &burnin.chain.simulator;
    let own = simulator.model.probes();
    let is_listed = |start: &Start| {
        burnin.starts.contains(start)
            || own.iter().any(|(name, _)| *name == burnin.chain.start_in_words(start))
    };
    let unused = [Start::Zeros, Start::Ones, Start::Observed].into_iter().filter(|start| !is_listed(start));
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
                let spec = simulator.single(
                    Starts::in_turn(states),
                    Columns::reference(burnin).map(|(_, state)| state).as_deref(),
                );
                let seed = round.seed(seed, used_seeds + ensembles.len());
                ensembles.push(Ensemble::new(spec, seed, ChainIds::first(chains), runs.times()));
            }
        }
    }
    Ok(ensembles)
}

/// The last states of the round's chains that lie farthest out in some column. A round keeps no
/// states, so those chains are run again.
pub fn outliers(burnin: &Burnin, evidence: &Evidence, seed: u64, meter: &Meter) -> Result<Vec<Words>> {
    let chains = burnin.search.round.chains as usize;
    let mut extremes = Vec::new();
    for column in 0..evidence.columns.len() {
        let values = evidence.pooled(evidence.last(), column);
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
    let ensembles = burnin.search.round.ensembles(burnin, seed)?;
    let last_state = |&place: &usize| {
        let ensemble = &ensembles[place / chains];
        let whole = Segment::whole(&ensemble.spec, ensemble.seed, ensemble.size(), &[]);
        let segment =
            Segment { to: ensemble.steps(), meter, ..whole }.subset(place % chains..place % chains + 1);
        Words(advance_tile(Simd::best(), &segment, &mut []).split_off(layout::BODY))
    };
    let states = threads::map(&places, last_state);
    meter.check().map(|()| states)
}
