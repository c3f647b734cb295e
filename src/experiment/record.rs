//! A request with its progress: all that is needed to go on with it, report it or repeat it.

use super::study::{self, SaveStudy, Study, run_stages};
use super::{Job, Part, Report, Request};
use crate::engine::Device;
use crate::ensemble::{EnsembleProgress, Runner};
use crate::error::{Result, invalid, require};
use crate::text::hexadecimal;
use sha2::{Digest, Sha256};

/// A request, and what has been counted for it so far. A [`Folder`](crate::store::Folder) stores one.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{Part, Record, Report, Request, Run, Times};
/// use flipmix::model::{Kernel, Model, Start, Target};
///
/// let model = Model::new(32, Target::theta(0.5), Kernel::Lazy)?;
/// let request = Request::Run(Run::new(model, Start::Ones, &Times::default(), &[0.25])?);
/// let mut record = Record::new(request, 7, 1000, Part::WHOLE)?;
/// let mut runner = Runner::new(&Execution::default())?;
/// record.complete(&mut runner)?;
/// assert!(matches!(record.report(&mut runner)?, Some(Report::Run(_))));
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Record {
    pub(crate) request: Request,
    pub(crate) job: Job,
    /// One for each ensemble of the request's present stage.
    pub(crate) progress: Vec<EnsembleProgress>,
}

impl Record {
    /// A record of nothing done yet. `chains` counts those of all shards.
    pub fn new(mut request: Request, seed: u64, chains: u32, part: Part) -> Result<Self> {
        let job = Job::new(seed, chains, part)?;
        require!(job.part == Part::WHOLE || request.is_divisible(), "this command cannot be sharded");
        request.begin(chains)?;
        let progress = request.ensembles(&job)?.iter().map(EnsembleProgress::new).collect();
        Ok(Self { request, job, progress })
    }

    /// Takes over the progress of a stored record. The error says why that one is another result.
    pub fn resume(&mut self, stored: Self) -> Result<()> {
        if let Some(difference) = self.difference(&stored) {
            return Err(invalid!("it differs in its {difference}"));
        }
        let chains = stored.job.chains;
        require!(self.job.part == stored.job.part, "it holds other shards");
        require!(self.request.is_divisible() || self.job.chains == chains, "it uses {chains} chains");
        let mut request = self.request.clone();
        if !request.resume(stored.request) {
            return Ok(());
        }
        let ensembles = request.ensembles(&self.job)?;
        require!(
            stored
                .progress
                .iter()
                .zip(&ensembles)
                .all(|(progress, ensemble)| progress.issued <= ensemble.size()),
            "it has more chains, {chains}"
        );
        self.request = request;
        self.progress = stored.progress;
        Ok(())
    }

    /// Runs what is left, and stores nothing. After an interruption, it can be called again.
    pub fn complete(&mut self, runner: &mut Runner) -> Result<()> {
        self.complete_and_save(runner, None)
    }

    pub(crate) fn complete_and_save(
        &mut self,
        runner: &mut Runner,
        save: Option<&mut SaveStudy<Request>>,
    ) -> Result<()> {
        require!(matches!(self.job.part, Part::Shard { .. }), "a merged result cannot be run further");
        run_stages(&mut self.request, &self.job, &mut self.progress, runner, save)
    }

    /// The answer from the chains that are done, if those give one.
    pub fn report(&self, runner: &mut Runner) -> Result<Option<Report>> {
        study::report(&self.request, &self.progress, runner)
    }

    /// How many chains are done. Those of an unfinished search do not count.
    pub fn finished(&self) -> u32 {
        self.request.chains_done(&self.job, &self.progress)
    }

    /// Whether all chains of its part are done.
    pub fn is_complete(&self) -> bool {
        !self.request.is_simulated() || self.request.is_complete(&self.job, &self.progress)
    }

    /// The SHA-256 of all counts of finished chains, in hexadecimal.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new();
        for progress in &self.progress {
            hash.update(progress.finished().to_le_bytes());
            progress.tally.hash(&mut hash);
        }
        hexadecimal(&hash.finalize())
    }

    /// The devices that have done any of the work.
    pub(crate) fn devices(&self) -> Vec<Device> {
        let mut devices: Vec<_> =
            self.progress.iter().flat_map(|progress| &progress.devices).cloned().collect();
        devices.sort();
        devices.dedup();
        devices
    }

    /// The first thing in which a stored record is another experiment, whatever its chains.
    pub(crate) fn difference(&self, stored: &Self) -> Option<&'static str> {
        let stream = (self.job.stream_version != stored.job.stream_version).then_some("stream version");
        let seed = (self.job.seed != stored.job.seed && self.request.is_simulated()).then_some("seed");
        self.request.difference(&stored.request).or(stream).or(seed)
    }
}
