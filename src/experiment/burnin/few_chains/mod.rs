//! The search on a large network, where thousands of chains would take days. `docs/method.md` explains it.
//!
//! Its statistics are sums of many small parts, and so nearly normal. Their means and their [decay] stand in for
//! histograms. A few scouts from the starts and the probes find the length of a round, and then all chains run.

mod decay;
mod findings;
mod report;

use super::{Burnin, BurninReport};
use crate::chain::{ChainIds, Starts};
use crate::ensemble::{Ensemble, EnsembleProgress, Stage};
use crate::error::{Result, require};
use crate::experiment::study::Next;
use crate::model::SparseChain;
use crate::rng::ensemble_seed;
use findings::Findings;
use serde::{Deserialize, Serialize};

/// The chains from each start: as many as have `USUAL_EDGES` in all, within these limits.
const USUAL_CHAINS: [usize; 2] = [32, 512];
const USUAL_EDGES: usize = 1 << 21;
const CHAINS: [u32; 2] = [16, 4096];
/// The scouts from each start, and from each probe.
const SCOUTS: [u32; 2] = [8, 4];
/// The first round has so many steps for each edge.
const FIRST_STEPS: usize = 40;
/// A round is observed at so many even times, and at a few before the first of those.
const EVEN_TIMES: u32 = 40;
const EARLY_TIMES: u32 = 4;
const LEAST_STEPS: u32 = EVEN_TIMES << EARLY_TIMES;
/// A round must be so many burn-ins long.
const BURNINS: f64 = 4.0;
/// The seeds of its ensembles begin here, past those of a sample.
const FIRST_SEED: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FewChains {
    /// From each start, in the main round.
    chains: u32,
    /// The steps of the scouts. Their ensembles come first: those of the starts, and then those of the probes.
    scouts: u32,
    /// The steps of the main round, once the scouts have passed.
    main: Option<u32>,
    pub is_over: bool,
}

impl FewChains {
    pub fn usual_chains(sparse: &SparseChain) -> u32 {
        (USUAL_EDGES / sparse.usual_size()).clamp(USUAL_CHAINS[0], USUAL_CHAINS[1]) as u32
    }

    pub fn new(burnin: &Burnin, sparse: &SparseChain, chains: u32) -> Result<Self> {
        let scouts =
            (FIRST_STEPS * sparse.usual_edges()).max(LEAST_STEPS as usize).min(burnin.max_steps as usize);
        let search = Self { chains, scouts: scouts as u32, main: None, is_over: false };
        search.check(burnin).map(|()| search)
    }

    pub fn check(&self, burnin: &Burnin) -> Result<()> {
        let [least, most] = CHAINS;
        require!(
            (least..=most).contains(&self.chains),
            "the burn-in of a large network takes from {least} to {most} `chains`, not {}",
            self.chains
        );
        require!(
            [self.scouts]
                .iter()
                .chain(&self.main)
                .all(|steps| (LEAST_STEPS..=burnin.max_steps).contains(steps)),
            "the burn-in of a large network needs `max_steps` of at least {LEAST_STEPS}"
        );
        Ok(())
    }

    pub fn ensembles(&self, burnin: &Burnin, seed: u64) -> Result<Vec<Ensemble>> {
        let starts =
            burnin.starts.iter().map(|start| burnin.chain.starts(start)).collect::<Result<Vec<_>>>()?;
        let probes =
            probes(burnin).into_iter().map(|(_, state)| (Starts::all_at(state), SCOUTS[1], self.scouts));
        let scouts = starts.iter().map(|starts| (starts.clone(), SCOUTS[0], self.scouts)).chain(probes);
        let main = self
            .main
            .iter()
            .flat_map(|&steps| starts.iter().map(move |starts| (starts.clone(), self.chains, steps)));
        let ensemble = |(index, (starts, chains, steps))| {
            let spec = sparse(burnin).watching(&burnin.chain.simulator, starts);
            Ensemble::new(
                spec,
                ensemble_seed(seed, FIRST_SEED + index),
                ChainIds::first(chains),
                times(steps),
            )
        };
        Ok(scouts.chain(main).enumerate().map(ensemble).collect())
    }

    pub fn stage(&self, burnin: &Burnin) -> Stage {
        match self.main {
            Some(steps) => {
                Stage::named(format!("{} chains of {steps} steps from each start", self.chains)).before(0)
            }
            None => Stage::named(format!("scouts and probes of {} steps", self.scouts))
                .before(burnin.starts.len() as u64 * u64::from(self.chains) * u64::from(self.scouts)),
        }
    }

    /// The search after its present round, and the stage that follows.
    pub fn next(&self, burnin: &Burnin, finished: &[EnsembleProgress]) -> (Self, Next) {
        let findings = Findings::new(burnin, self, finished);
        let steps = self.main.unwrap_or(self.scouts);
        // A little more than is needed, as the next round measures the burn-in anew.
        let needed =
            (1.15 * BURNINS * findings.burnin).clamp(LEAST_STEPS.into(), burnin.max_steps.into()) as u32;
        let longer =
            needed.clamp(steps.saturating_add(steps / 2), steps.saturating_mul(4)).min(burnin.max_steps);
        let scouts = findings.scout_ensembles();
        let (search, kept) = match (&findings.doubt, self.main) {
            (None, None) => (Self { main: Some(needed), ..*self }, scouts),
            (Some(_), None) if !findings.is_final && longer > steps => {
                (Self { scouts: longer.max(steps.saturating_mul(2)).min(burnin.max_steps), ..*self }, 0)
            }
            (Some(_), Some(_)) if !findings.is_final && longer > steps => {
                (Self { main: Some(longer), ..*self }, scouts)
            }
            // Scouts are too few to tell whether the budget just suffices.
            (Some(doubt), None)
                if doubt.reason == super::NotMixedReason::TooFewSteps
                    && findings.burnin < f64::from(steps) / 2.0 =>
            {
                (Self { main: Some(steps), ..*self }, scouts)
            }
            _ => (Self { is_over: true, ..*self }, finished.len()),
        };
        (search, Next::Stage { kept })
    }

    pub fn report(&self, burnin: &Burnin, progress: &[EnsembleProgress]) -> BurninReport {
        report::report(&Findings::new(burnin, self, progress))
    }
}

fn sparse(burnin: &Burnin) -> &SparseChain {
    burnin.chain.sparse().expect("only a sparse chain gets this search")
}

/// Beyond a barrier they would only show that there is one.
fn probes(burnin: &Burnin) -> Vec<(String, Vec<u32>)> {
    if burnin.chain.family.barrier().is_some() { Vec::new() } else { burnin.chain.simulator.model.probes() }
}

fn times(steps: u32) -> Vec<u32> {
    let interval = steps / EVEN_TIMES;
    let early = (1..=EARLY_TIMES).rev().map(|halvings| interval >> halvings);
    [0].into_iter().chain(early).chain((1..=EVEN_TIMES).map(|place| place * interval)).collect()
}
