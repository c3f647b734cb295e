//! What the page of a result shows of each curve: where its chains are at some of its times.

use super::{Decider, DecidingLaws, Job, Record, Run, RunReport, Sweep, SweepPoint};
use crate::chain::{ChainIds, Copies, Observable};
use crate::ensemble::{Ensemble, EnsembleProgress, Event, Runner, Stage};
use crate::error::Result;
use crate::rng::ensemble_seed;

/// A greater lattice shows no means.
pub const MOST_SITES: u32 = 1 << 16;
/// A result keeps no sites, so some of its chains run again: the most, unless they would take more than `WORK`.
const CHAINS: [u32; 2] = [16, 4096];
const WORK: u32 = 1 << 30;

/// One measured curve of a record.
pub struct MeasuredCurve<'a> {
    run: &'a Run,
    job: Job,
    progress: &'a [EnsembleProgress],
    decider: Decider,
}

pub struct SiteMeans {
    pub chains: u32,
    /// By time, and then by site.
    pub means: Vec<Vec<f32>>,
}

impl<'a> MeasuredCurve<'a> {
    pub fn of_run(record: &'a Record, report: &'a RunReport) -> Self {
        Self {
            run: &report.request,
            job: record.job.clone(),
            progress: &record.progress,
            decider: report.decider(),
        }
    }

    /// There is none if the point was solved.
    pub fn of_point(record: &'a Record, sweep: &'a Sweep, point: &'a SweepPoint) -> Option<Self> {
        let (place, decider) = point.source.clone()?;
        let (job, progress) = (sweep.job_of(place, &record.job), sweep.progress_of(place, &record.progress));
        Some(Self { run: &sweep.runs[place], job, progress, decider })
    }

    /// At some of its own times.
    pub fn deciding(&self, times: &[u32]) -> Result<DecidingLaws> {
        let all = self.run.times()?;
        let places: Vec<_> = times.iter().map(|t| all.partition_point(|own| own < t)).collect();
        DecidingLaws::new(self.run, self.progress, &self.decider, &places)
    }

    /// From the first of its own chains.
    pub fn site_means(&self, times: &[u32], runner: &mut Runner) -> Result<SiteMeans> {
        let chain = &self.run.setup.chain;
        let starts = chain.starts(&self.run.setup.start)?;
        let spec = chain.simulator.spec(Copies::Single, starts, Observable::Sites(chain.sites()));
        let by_steps = chain.simulator.steps_for(WORK) / times[times.len() - 1].max(1);
        let by_observations = WORK / chain.sites() / times.len() as u32;
        let chains =
            by_steps.min(by_observations).clamp(CHAINS[0], CHAINS[1]).min(self.progress[0].finished());
        let ids = ChainIds { count: chains as usize, ..self.job.share() };
        runner.tell(Event::Stage(Stage::named("the means of the sites")));
        let ensemble = Ensemble::new(spec, ensemble_seed(self.job.seed, 0), ids, times.to_vec());
        let mean = |folds: &[u32]| (folds[0] + folds[1]) as f32 / chains as f32;
        let progress = runner.measure(&ensemble)?;
        Ok(SiteMeans {
            chains,
            means: progress.tally.sums().iter().map(|sums| sums.chunks(2).map(mean).collect()).collect(),
        })
    }
}
