//! A request with its progress: all that is needed to go on with it, report it or repeat it.

use super::run::check_cells;
use super::sample::Measured;
use super::{Folder, Job, Part, Report, Request, Stage};
use crate::engine::Device;
use crate::ensemble::{EnsembleProgress, Event, Runner, check_chains};
use crate::error::{Error, Result, invalid, require};
use crate::rng::STREAM_VERSION;
use serde::Deserialize;
use sha2::{Digest, Sha256};

/// The most values of statistics that a sample holds.
const MAX_SAMPLE_VALUES: usize = 1 << 27;

/// A job, and one ledger for each of its present ensembles.
#[derive(Clone, Debug, Deserialize)]
pub struct Record {
    pub(super) job: Job,
    pub(super) ledgers: Vec<EnsembleProgress>,
}

impl Record {
    /// A record of nothing done yet.
    pub fn new(request: Request, seed: u64, chains: u32, part: Part) -> Result<Self> {
        check_chains(chains)?;
        let Part::Shard { index, count } = part else { return Err(invalid!("only a shard can be run")) };
        require!(index < count, "shards count from 0, so there is no shard {index} of {count}");
        require!(count <= chains, "{chains} chains cannot fill {count} shards");
        match &request {
            Request::Run(run) => check_cells([run], chains)?,
            Request::Sweep(sweep) => check_cells(&sweep.runs, chains)?,
            Request::Burnin(search) => search.check_size(chains)?,
            Request::Sample(sample) => {
                let most = MAX_SAMPLE_VALUES / sample.model.coefficients().len();
                require!(
                    chains as usize <= most,
                    "a sample of this model can take up to {most} chains, not {chains}"
                );
            }
            _ => {}
        }
        let is_divisible = request.is_simulated() && !matches!(request, Request::Burnin(_));
        require!(count == 1 || is_divisible, "this command cannot be sharded");
        let job = Job { stream_version: STREAM_VERSION, request, seed, chains, part, stage: None };
        let round = job.search()?.map(|(search, chains)| search.first_round(chains)).transpose()?;
        let mut record = Self { job, ledgers: Vec::new() };
        record.enter(round.map(Stage::Searching))?;
        Ok(record)
    }

    fn enter(&mut self, stage: Option<Stage>) -> Result<()> {
        self.job.stage = stage;
        self.ledgers = self.job.ensembles()?.iter().map(EnsembleProgress::new).collect();
        Ok(())
    }

    /// Takes over the progress of a stored record, or says why that one is another result.
    pub fn resume(&mut self, stored: Self) -> Result<(), String> {
        if let Some(difference) = self.job.difference(&stored.job) {
            return Err(format!("it differs in its {difference}"));
        }
        if self.job.part != stored.job.part {
            return Err("it holds other shards".into());
        }
        let job = Job { stage: stored.job.stage, ..self.job.clone() };
        if matches!(job.request, Request::Burnin(_)) && job.chains != stored.job.chains {
            return Err(format!("its burn-in uses {} chains", stored.job.chains));
        }
        if stored.ledgers.iter().any(|ledger| ledger.issued() > job.size()) {
            return Err(format!("it has more chains, {}", stored.job.chains));
        }
        *self = Self { job, ledgers: stored.ledgers };
        Ok(())
    }

    /// Runs what is left. With a folder it saves as it goes, and also when it fails or is interrupted.
    pub fn complete(&mut self, runner: &mut Runner, folder: Option<&Folder>) -> Result<()> {
        loop {
            let Self { job, ledgers } = self;
            let mut save =
                |ledgers: &[EnsembleProgress]| folder.map_or(Ok(()), |folder| folder.write(job, ledgers));
            if ledgers.iter().all(|ledger| ledger.issued() == 0) {
                save(ledgers)?;
            }
            match (job.round(), &job.part) {
                (Some(round), _) => {
                    runner.tell(Event::Stage(format!(
                        "burn-in: {} chains of {} steps from each start",
                        round.chains, round.steps
                    )));
                }
                (None, Part::Shard { .. }) => {}
                (None, Part::Merged { .. }) => return Err(invalid!("a merged result cannot be run further")),
            };
            runner.fill(&job.ensembles()?, ledgers, &mut save)?;
            match runner.host().install(|| self.next_stage())? {
                Some(concluded @ Stage::Concluded(_)) => {
                    self.job.stage = Some(concluded);
                    return folder.map_or(Ok(()), |folder| folder.save(self));
                }
                Some(stage) => self.enter(Some(stage))?,
                None => return Ok(()),
            }
            runner.tell(Event::Stage(String::new()));
        }
    }

    fn next_stage(&self) -> Result<Option<Stage>> {
        let (Some(Stage::Searching(round)), Some((search, chains))) = (self.job.stage, self.job.search()?)
        else {
            return Ok(None);
        };
        if let Some(next) = search.next_round(&round, chains, &self.ledgers)? {
            return Ok(Some(Stage::Searching(next)));
        }
        if matches!(self.job.request, Request::Burnin(_)) {
            return Ok(Some(Stage::Concluded(round)));
        }
        let report = search.report(&round, &self.ledgers)?;
        let burnin =
            report.burnin.ok_or_else(|| Error::NoAnswer(format!("no samples, as the chain is {report}")))?;
        Ok(Some(Stage::Drawing(Measured { burnin, basis: report.basis })))
    }

    /// What decides the result.
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// The progress of each present ensemble.
    pub fn ledgers(&self) -> &[EnsembleProgress] {
        &self.ledgers
    }

    /// How many chains are done in every ensemble. Those of an unfinished search do not count.
    pub fn finished(&self) -> u32 {
        self.ledgers
            .iter()
            .map(EnsembleProgress::finished)
            .min()
            .filter(|_| !self.job.is_searching())
            .unwrap_or(0)
    }

    /// Whether all chains of its part are done.
    pub fn is_complete(&self) -> bool {
        !self.job.request.is_simulated() || self.finished() == self.job.size()
    }

    /// The devices that have done any of the work.
    pub fn devices(&self) -> Vec<Device> {
        let mut devices: Vec<_> = self.ledgers.iter().flat_map(EnsembleProgress::devices).cloned().collect();
        devices.sort();
        devices.dedup();
        devices
    }

    /// The SHA-256 of all counts of finished chains, in hexadecimal.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new();
        for ledger in &self.ledgers {
            hash.update(ledger.finished().to_le_bytes());
            ledger.tally().hash(&mut hash);
        }
        super::folder::hexadecimal(&hash.finalize())
    }

    /// The answer from the chains that are done, if those give one.
    pub fn report(&self) -> Result<Option<Report>> {
        let has_chains = self.ledgers.iter().any(|ledger| ledger.finished() > 0);
        Ok(Some(match (&self.job.request, self.job.round()) {
            (Request::Exact(solve), _) => Report::Exact(solve.report()?),
            (Request::Sweep(sweep), _) if sweep.exact || has_chains => {
                Report::Sweep(sweep.report(&self.ledgers)?)
            }
            (Request::Run(run), _) if has_chains => Report::Run(run.report(&self.ledgers[0])),
            (Request::Couple(couple), _) if has_chains => Report::Couple(couple.report(&self.ledgers[0])),
            (Request::Sample(sample), None) if has_chains => {
                Report::Sample(sample.report(&self.ledgers[0], self.job.measured())?)
            }
            (Request::Burnin(search), Some(round)) if self.is_complete() => {
                Report::Burnin(search.report(&round, &self.ledgers)?)
            }
            _ => return Ok(None),
        }))
    }
}
