//! Chains whose sums of sites give a run its witnesses. They are not among the run's own, which can therefore measure those.

use crate::chain::{ChainIds, Copies, Observable};
use crate::ensemble::{Ensemble, EnsembleProgress};
use crate::error::Result;
use crate::estimate::{SiteSums, Witness};
use crate::experiment::Setup;
use crate::experiment::times::early_and_even;
use crate::histogram::fold_of;
use crate::model::State;
use crate::threads;

/// The chains: the most, unless those would take more than `WORK` in all.
const CHAINS: [u32; 2] = [256, 4096];
const WORK: u32 = 1 << 28;
/// The times: the most, unless those would have more than `SUMS` sums of sites in all.
const TIMES: [u32; 2] = [8, 32];
const SUMS: u32 = 1 << 22;
/// Each witness costs time at every observation, and more for each binary digit of its weights.
const MOST_WITNESSES: usize = 4;
const GREATEST_WEIGHT: i8 = 15;
/// A witness must be likely to raise the estimate by this much at some time, and by this many standard errors.
const LEAST_GAIN: f64 = 0.02;
const LEAST_ERRORS: f64 = 2.0;

/// They are observed up to `horizon`. Direct draws stand in for π, or else they themselves do, after `steps`.
pub fn ensembles(setup: &Setup, seeds: [u64; 2], horizon: u32, steps: u32) -> Result<Vec<Ensemble>> {
    let Setup { chain, start, .. } = setup;
    let simulator = &chain.simulator;
    let spec = |starts| simulator.spec(Copies::Single, starts, Observable::Sites(chain.sites()));
    let draws = chain.stationary_starts();
    let steps = if draws.is_some() { horizon } else { steps };
    let mut times = early_and_even(
        horizon,
        simulator.steps_per_sweep(),
        (SUMS / chain.sites()).clamp(TIMES[0], TIMES[1]),
    );
    times.extend((steps > horizon).then_some(steps));
    let ids = ChainIds::first((simulator.steps_for(WORK) / steps.max(1)).clamp(CHAINS[0], CHAINS[1]));
    let chains = Ensemble::new(spec(chain.starts(start)?), seeds[0], ids, times);
    Ok([chains]
        .into_iter()
        .chain(draws.map(|draws| Ensemble::new(spec(draws), seeds[1], ids, vec![0])))
        .collect())
}

/// A way to learn a witness, and the place of the time to learn it at.
type Candidate = (fn(&SiteSums, &SiteSums) -> Witness, usize);

/// The few that add most to what S and d show. One fold learns each candidate, and the other tells how much it adds.
pub fn witnesses(setup: &Setup, progress: &[EnsembleProgress]) -> Result<Vec<Witness>> {
    let all: Vec<_> = progress.iter().flat_map(|ensemble| ensemble.tally.sums()).collect();
    let of_folds = |time: usize, folds: &[usize]| SiteSums {
        sums: all[time].chunks(2).map(|both| folds.iter().map(|&fold| both[fold]).sum()).collect(),
        chains: (0..progress[0].finished()).filter(|&id| folds.contains(&fold_of(id))).count() as u32,
    };
    let last = all.len() - 1;
    let learn = |(way, time): Candidate, folds: &[usize]| {
        way(&of_folds(time, folds), &of_folds(last, folds)).coarsened(GREATEST_WEIGHT)
    };
    let judges: Vec<_> = (0..=last).map(|time| of_folds(time, &[1])).collect();
    let curve = |witness: Witness| -> Vec<_> {
        judges[..last].iter().map(|sums| witness.likely_distance(sums, &judges[last])).collect()
    };

    let ways = [Witness::of_clear_sites, Witness::of_all_sites];
    let candidates: Vec<Candidate> =
        ways.into_iter().flat_map(|way| (0..last).map(move |time| (way, time))).collect();
    let curves = threads::map(&candidates, |&candidate| curve(learn(candidate, &[0])));
    let mut shown = vec![0.0; last];
    let raise = |shown: &mut [f64], curve: &[f64]| {
        shown.iter_mut().zip(curve).for_each(|(shown, new)| *shown = new.max(*shown))
    };
    counted_witnesses(setup)?.for_each(|witness| raise(&mut shown, &curve(witness)));

    // Noise can pass for a distance of its own size, but adds far less to one that is shown already.
    let noise = LEAST_ERRORS * (0.5 / f64::from(judges[last].chains)).sqrt();
    let mut witnesses = Vec::new();
    while witnesses.len() < MOST_WITNESSES {
        let gain = |curve: &Vec<f64>| -> f64 {
            let gains = curve.iter().zip(&shown).map(|(new, shown)| new - shown.max(noise));
            gains.filter(|&gain| gain > LEAST_GAIN).sum()
        };
        let gains = curves.iter().map(gain).enumerate().filter(|&(_, gain)| gain > 0.0);
        let Some((best, _)) = gains.min_by(|first, second| second.1.total_cmp(&first.1)) else { break };
        raise(&mut shown, &curves[best]);
        witnesses.push(learn(candidates[best], &[0, 1]));
    }
    Ok(witnesses)
}

/// Some of the sums that (S, d) gives: S and d, and the ones among the start's ones and among its zeros.
fn counted_witnesses(setup: &Setup) -> Result<impl Iterator<Item = Witness>> {
    let origin = setup.chain.simulator.model.sites_of(&setup.origin()?);
    let by_start = move |weights: [i8; 2]| Witness {
        weights: (0..origin.sites() as usize).map(|site| weights[usize::from(origin.get(site))]).collect(),
    };
    Ok([[1, 1], [1, -1], [0, 1], [1, 0]].into_iter().map(by_start))
}
