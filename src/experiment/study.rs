//! What every kind of question has in common, and the one loop that answers them all.

use super::{Job, Part};
use crate::ensemble::{Checkpoint, Ensemble, EnsembleProgress, Event, Execution, Runner, Saver, Stage};
use crate::error::{Error, Result};
use crate::progress::Meter;

/// How a question is answered. Only `chains` and `seed` can change the answer.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The independent chains; by default as many as suit the question.
    pub chains: Option<u32>,
    /// The key of all randomness; by default a fresh one.
    pub seed: Option<u64>,
    /// The device and the threads.
    pub execution: Execution,
}

/// What follows once a study's ensembles are complete.
pub enum Next {
    /// Nothing: it can give its report.
    Report,
    /// A new stage, which begins with this many of the present ensembles as they are.
    Stage { kept: usize },
}

/// A question, and how far it has come. Most have one stage; a search has many.
pub trait Study: Clone + Send + Sync {
    type Report: Send;

    /// The command that asks it.
    fn command(&self) -> &'static str;

    /// The number of chains that suits it.
    fn default_chains(&self) -> u32;

    /// Whether it runs any chains.
    fn is_simulated(&self) -> bool {
        true
    }

    /// Whether its chains can be run in shards, and added to later.
    fn is_divisible(&self) -> bool {
        self.is_simulated()
    }

    /// Refuses a number of chains that is past its limits, and enters its first stage.
    fn begin(&mut self, _chains: u32) -> Result<()> {
        Ok(())
    }

    /// The ensembles of its present stage.
    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>>;

    /// Whether the present stage is part of a search, which has chains of its own and not the job's.
    fn is_searching(&self) -> bool {
        false
    }

    /// The present stage, for those who watch.
    fn stage(&self, _job: &Job) -> Stage {
        Stage::named("the chains")
    }

    /// Reads the complete ensembles of the present stage, and enters the next one if there is one.
    fn next(&mut self, _job: &Job, _finished: &mut [EnsembleProgress], _meter: &Meter) -> Result<Next> {
        Ok(Next::Report)
    }

    /// Lines for those who wait, on what the latest stage has found.
    fn take_news(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// How many of the job's chains are done.
    fn chains_done(&self, _job: &Job, progress: &[EnsembleProgress]) -> u32 {
        progress.iter().map(EnsembleProgress::finished).min().filter(|_| !self.is_searching()).unwrap_or(0)
    }

    /// Whether all of the job's work is done.
    fn is_complete(&self, job: &Job, progress: &[EnsembleProgress]) -> bool {
        self.chains_done(job, progress) as usize == job.share().count
    }

    /// The answer from the chains that are done, if those give one.
    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<Self::Report>>;

    /// The first parameter in which a stored study needs other counts than this one.
    fn difference(&self, stored: &Self) -> Option<&'static str>;

    /// Takes over the stage of a stored study that does not differ from this one. Returns false if it
    /// cannot go on from there, and begins anew.
    fn resume(&mut self, _stored: Self) -> bool {
        true
    }
}

/// For [`Study::difference`]: the name of the first parameter that is not the same.
pub fn first_difference<const N: usize>(is_same: [(&'static str, bool); N]) -> Option<&'static str> {
    is_same.into_iter().find(|&(_, is_same)| !is_same).map(|(name, _)| name)
}

/// Stores a study with the progress of its ensembles.
pub type SaveStudy<'a, S> = dyn FnMut(&S, &[EnsembleProgress]) -> Result<()> + 'a;

/// Runs all stages that are left. It saves as it goes, and also when it fails or is interrupted.
pub fn run_stages<S: Study>(
    study: &mut S,
    job: &Job,
    progress: &mut Vec<EnsembleProgress>,
    runner: &mut Runner,
    save: Option<&mut SaveStudy<S>>,
) -> Result<()> {
    let Some(save) = save else { return run_and_save(study, job, progress, runner, None) };
    add_ensembles(study, job, progress, runner)?;
    // Saving first shows a folder that cannot be written before any work is done.
    Saver::insist(|| save(study, progress))?;
    let outcome = run_and_save(study, job, progress, runner, Some(&mut *save));
    // A study that has refused its next stage may stand between two.
    if !matches!(outcome, Err(Error::Invalid(_))) {
        runner.tell(Event::Stage(Stage::named("saving the result")));
        Saver::insist(|| save(study, progress))?;
    }
    outcome
}

/// Gives each ensemble of the present stage its progress.
fn add_ensembles(
    study: &impl Study,
    job: &Job,
    progress: &mut Vec<EnsembleProgress>,
    runner: &Runner,
) -> Result<Vec<Ensemble>> {
    let ensembles = runner.host().install(|| study.ensembles(job))?;
    progress.extend(ensembles[progress.len()..].iter().map(EnsembleProgress::new));
    Ok(ensembles)
}

fn run_and_save<S: Study>(
    study: &mut S,
    job: &Job,
    progress: &mut Vec<EnsembleProgress>,
    runner: &mut Runner,
    mut save: Option<&mut SaveStudy<S>>,
) -> Result<()> {
    let mut saver = Saver::new();
    let mut ensembles = add_ensembles(study, job, progress, runner)?;
    loop {
        if progress.iter().zip(&ensembles).any(|(progress, ensemble)| progress.finished() < ensemble.size()) {
            runner.tell(Event::Stage(Stage { counts_steps: true, ..study.stage(job) }));
            let mut checkpoint = save.as_deref_mut().map(|save| {
                |progress: &[EnsembleProgress], tell: &mut dyn FnMut(Event)| {
                    saver.save_if_due(false, || save(study, progress), tell)
                }
            });
            runner.fill(
                &ensembles,
                progress,
                checkpoint.as_mut().map(|checkpoint| checkpoint as &mut Checkpoint),
            )?;
        }
        match runner.supervise("the next stage", |meter| study.next(job, progress, meter))? {
            Next::Report => return Ok(()),
            Next::Stage { kept } => progress.truncate(kept),
        }
        study.take_news().into_iter().for_each(|line| runner.tell(Event::News(line)));
        ensembles = add_ensembles(study, job, progress, runner)?;
        if let Some(save) = &mut save {
            saver.save_if_due(true, || save(study, progress), &mut |event| runner.tell(event));
        }
    }
}

/// Answers a study, and stores nothing.
pub fn measure<S: Study>(study: &S, runner: &mut Runner, chains: u32, seed: u64) -> Result<S::Report> {
    let job = Job::new(seed, chains, Part::WHOLE)?;
    let mut study = study.clone();
    study.begin(chains)?;
    let mut progress = Vec::new();
    run_stages(&mut study, &job, &mut progress, runner, None)?;
    report(&study, &progress, runner)?.ok_or(Error::Interrupted)
}

/// The answer from the chains that are done, if those give one.
pub fn report<S: Study>(
    study: &S,
    progress: &[EnsembleProgress],
    runner: &mut Runner,
) -> Result<Option<S::Report>> {
    runner.supervise("the answer", |meter| study.report(progress, meter))
}
