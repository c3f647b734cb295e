//! The stages that tell a run what else to watch, and when.
//!
//! Some chains first [learn](super::learning) witnesses. A few others then make a rough curve, which shows where the distance
//! falls and which statistics matter. Neither depends on the run's own chains, so shards and extensions agree.

use super::{Comparison, Run, against_sample, learning};
use crate::chain::ChainIds;
use crate::ensemble::{Ensemble, EnsembleProgress, Stage};
use crate::error::{Result, require};
use crate::estimate::{falling_fit, noise_between_samples};
use crate::experiment::times::{along_fall, early_and_even};
use crate::experiment::watched::is_counted;
use crate::experiment::{Extra, Job, Setup, Times};
use crate::rng::ensemble_seed;
use serde::{Deserialize, Serialize};

/// Their places among the seeds of a job, beside the pilot's and the relaxation's.
const LEARNING_SEED: usize = 1021;
const ROUGH_SEED: usize = 1020;
const LEARNING_DRAWS_SEED: usize = 1019;
const ROUGH_DRAWS_SEED: usize = 1018;
/// The chains of the rough curve: the most, unless those would take more than `WORK` in all.
const CHAINS: [u32; 2] = [64, 512];
const WORK: u32 = 1 << 26;
const ROUGH_TIMES: u32 = 100;
/// A statistic that shows only noise while the distance is still this far above that will never decide.
const CLEAR_LEAD: f64 = 0.25;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Survey {
    /// It follows the time scale.
    Waiting,
    Learning,
    /// The rough curve is made, with all statistics that could matter.
    Roughing(Extra),
    /// `times` are there if the request left them open.
    Over {
        extra: Extra,
        times: Option<Vec<u32>>,
    },
    /// An earlier release made the curve without one, so it watches only (S, d).
    Outdated,
}

impl Survey {
    /// For a curve whose (S, d) shows the whole distance.
    pub const UNNEEDED: Self = Self::Over { extra: Extra::NONE, times: None };

    /// The first stage, once the time scale is known.
    pub fn begin(run: &Run) -> Self {
        let setup = &run.setup;
        // No statistic is known of a mirror image.
        let has_use =
            !matches!(against_sample::planned_comparison(run), None | Some(Comparison::MirroredChains));
        let are_alike =
            !setup.chain.kernel().goes_by_time() && setup.chain.family.are_sites_alike(&setup.start);
        if has_use && !are_alike { Self::Learning } else { Self::Roughing(Extra::new(setup, Vec::new())) }
    }

    /// Refuses a stage from a file that cannot be that of a run.
    pub fn check(&self, run: &Run) -> Result<()> {
        let times = self.times().map(|times| Times::List(times.to_vec()).resolve(|| 0)).transpose()?;
        let is_in_turn = if run.setup.chain.is_lumped() {
            *self == Self::UNNEEDED
        } else {
            (*self == Self::Waiting) == run.scale.is_searching()
        };
        let fits = self.extra().fits(&run.setup) && times.as_deref() == self.times();
        require!(is_in_turn && fits, "its stages do not fit its request");
        Ok(())
    }

    pub fn is_running(&self) -> bool {
        !matches!(self, Self::Over { .. } | Self::Outdated)
    }

    pub fn extra(&self) -> &Extra {
        static NONE: Extra = Extra::NONE;
        if let Self::Roughing(extra) | Self::Over { extra, .. } = self { extra } else { &NONE }
    }

    pub fn times(&self) -> Option<&[u32]> {
        if let Self::Over { times, .. } = self { times.as_deref() } else { None }
    }

    pub fn stage(&self) -> Stage {
        let name = if *self == Self::Learning { "the means of the sites" } else { "a rough curve" };
        Stage::named(name)
    }

    /// Those of its present stage, while it runs.
    pub fn ensembles(&self, run: &Run, job: &Job) -> Result<Vec<Ensemble>> {
        let run = &without_counts(run);
        let setup = &run.setup;
        let horizon = horizon(run)?;
        let steps = horizon.max(run.scale.settled_time());
        let Self::Roughing(extra) = self else {
            let seeds = [LEARNING_SEED, LEARNING_DRAWS_SEED].map(|index| ensemble_seed(job.seed, index));
            return learning::ensembles(setup, seeds, horizon, steps);
        };
        let chains =
            ChainIds::first((setup.chain.simulator.steps_for(WORK) / steps).clamp(CHAINS[0], CHAINS[1]));
        let times = run.and_settled_time(rough_times(run)?);
        let [seed, seed_of_draws] =
            [ROUGH_SEED, ROUGH_DRAWS_SEED].map(|index| ensemble_seed(job.seed, index));
        let rough = setup.watching(extra, setup.chain.starts(&setup.start)?, seed, chains, times)?;
        Ok([rough].into_iter().chain(run.direct_draws(extra, seed_of_draws, chains)?).collect())
    }

    /// What follows its present stage.
    pub fn after(&self, run: &Run, progress: &[EnsembleProgress]) -> Result<Self> {
        let run = &without_counts(run);
        let setup = &run.setup;
        let Self::Roughing(extra) = self else {
            return Ok(Self::Roughing(Extra::new(setup, learning::witnesses(setup, progress)?)));
        };
        let times = rough_times(run)?;
        let rough = against_sample::Estimates::new(run, &times, progress)?;
        // A falling fit averages much of the noise away.
        let noise = 0.75 * noise_between_samples(progress[0].finished().into());
        // Without anything to stand in for π, there is no fall to follow.
        let distances =
            falling_fit(rough.points.iter().map(|point| if point.tv.is_nan() { 1.0 } else { point.tv }));
        let matters = |statistic: usize| {
            let Some(own) = rough.statistics.estimates_of(setup.watched.names.len() + statistic) else {
                return false;
            };
            !falling_fit(own)
                .into_iter()
                .zip(&distances)
                .any(|(own, &all)| own <= noise && all >= noise + CLEAR_LEAD)
        };
        // A witness was chosen for what it adds, on more chains than these.
        let names = (0..)
            .zip(&extra.names)
            .filter(|&(statistic, _)| matters(statistic))
            .map(|(_, name)| name.clone());
        let extra = Extra { names: names.collect(), witnesses: extra.witnesses.clone() };
        let above_noise = distances.iter().map(|distance| (distance - noise / 2.0).max(0.0));
        let fall: Vec<_> = times.into_iter().zip(above_noise).collect();
        Ok(Self::Over { extra, times: (setup.times == Times::default()).then(|| along_fall(&fall)) })
    }
}

/// (S, d) shows all that S and d do. Without those two, and without trajectories, a survey is the same whichever of the
/// model's statistics were asked for.
fn without_counts(run: &Run) -> Run {
    let mut run = run.clone();
    let Setup { chain, watched, .. } = &mut run.setup;
    watched.names.retain(|name| !is_counted(chain, name));
    watched.traces = 0;
    run
}

/// The last time that the run reports.
fn horizon(run: &Run) -> Result<u32> {
    Ok(run.scale.times(&run.setup)?.last().copied().unwrap_or(0).max(1))
}

fn rough_times(run: &Run) -> Result<Vec<u32>> {
    Ok(early_and_even(horizon(run)?, run.setup.chain.simulator.steps_per_sweep(), ROUGH_TIMES))
}
