//! From a request to its printed and stored answer, with resuming and interruption.

use super::flags::{EnsembleFlags, ExecutionFlags, JsonFlags, OutputFlags, invalid};
use super::frontend::Console;
use super::reply::{Content, Reply};
use crate::ensemble::{Execution, Runner};
use crate::experiment::{Part, Record, Request, Study};
use crate::output::{self, text};
use crate::store::Folder;
use crate::{Error, Result, rng};
use clap::Args;
use std::fmt::Display;
use std::path::Path;

#[derive(Args)]
pub struct SimulationFlags {
    #[command(flatten)]
    pub ensemble: EnsembleFlags,
    #[command(flatten)]
    pub execution: ExecutionFlags,
    #[command(flatten)]
    pub output: OutputFlags,
}

impl SimulationFlags {
    /// Runs a request, or what `--out` lacks of it. `notes` are printed once all input has proved good.
    pub fn answer(
        &self,
        console: &Console,
        request: Request,
        shard: Option<Part>,
        notes: &[String],
    ) -> Result<()> {
        let EnsembleFlags { chains, seed } = self.ensemble;
        if shard.is_some() && seed.is_none() {
            return invalid("`shard` needs an explicit `seed`, the same for all shards");
        }
        let part = shard.unwrap_or(Part::WHOLE);
        let begin = |seed, default_chains| {
            Record::new(request.clone(), seed, chains.unwrap_or(default_chains), part.clone())
        };
        let mut record = begin(seed.unwrap_or_else(rng::fresh_seed), request.default_chains())?;
        let mut session = Session::new(console, &self.execution.execution())?;
        let mut resumed = String::new();
        if let Some(stored) = session.open(self.output.out.as_deref(), &request)? {
            record = begin(seed.unwrap_or(stored.job.seed), stored.job.chains)?;
            record.resume(stored).map_err(|difference| session.another_result(difference))?;
            resumed = format!("; resuming with {} chains done", text::count(record.finished()));
        }

        console.notes(notes);
        let devices: Vec<_> = session.runner.devices().iter().map(ToString::to_string).collect();
        console.note(&format!("Running on {}; seed {}{resumed}.", devices.join(" and "), record.job.seed));
        let outcome = match &session.folder {
            Some(folder) => folder.complete(&mut record, &mut session.runner),
            None => record.complete(&mut session.runner),
        };
        console.clear_progress();
        if !matches!(outcome, Ok(()) | Err(Error::Interrupted)) {
            return outcome;
        }
        let sequel = if session.folder.is_some() {
            "the same command resumes"
        } else {
            "with `out`, a run can be resumed"
        };
        // A shard's own figures would only cost time. `plot` draws them if they are wanted.
        if part != Part::WHOLE {
            session.folder = None;
        }
        let done = format!("{} of {} chains", record.finished(), record.job.share().count);
        match session.present(record, &self.output.form).and(outcome) {
            Err(Error::Interrupted) => {
                Err(Error::NoAnswer(format!("interrupted with {done} complete; {sequel}")))
            }
            outcome => outcome,
        }
    }
}

/// Answers a request that needs no chains.
pub fn solve(
    console: &Console,
    request: Request,
    execution: &Execution,
    output: &OutputFlags,
    notes: &[String],
) -> Result<()> {
    let mut session = Session::new(console, execution)?;
    let stored = session.open(output.out.as_deref(), &request)?;
    let mut record = Record::new(request, 0, 1, Part::WHOLE)?;
    if let Some(stored) = stored {
        record.resume(stored).map_err(|difference| session.another_result(difference))?;
    }
    session.save(&record)?;
    console.notes(notes);
    session.present(record, &output.form)
}

/// What a command works with: its engines, its console and its output folder.
pub struct Session {
    pub runner: Runner,
    console: Console,
    pub folder: Option<Folder>,
}

impl Session {
    /// Opens the engines. From here on, the user can ask the work to stop.
    pub fn new(console: &Console, execution: &Execution) -> Result<Self> {
        let listener = console.clone();
        let runner = Runner::with_listener(execution, move |event| listener.show(event))?;
        console.allow_stopping(runner.stop_flag());
        Ok(Self { runner, console: console.clone(), folder: None })
    }

    /// Locks the output folder, if there is one, and returns its record. Without a record, the
    /// folder must have nothing in the way.
    pub fn open(&mut self, path: Option<&Path>, request: &Request) -> Result<Option<Record>> {
        let Some(path) = path else { return Ok(None) };
        let stored = self.folder.insert(Folder::open(path)?).stored()?;
        if stored.is_none() {
            output::check_vacant(path, request)?;
        }
        Ok(stored)
    }

    /// The refusal to replace the folder's record.
    pub fn another_result(&self, difference: impl Display) -> Error {
        let path = self.folder.as_ref().map_or(Path::new(""), Folder::path).display();
        Error::Invalid(format!(
            "{path} holds another result: {difference}; nothing is overwritten, so choose another `out`"
        ))
    }

    pub fn save(&self, record: &Record) -> Result<()> {
        self.folder.as_ref().map_or(Ok(()), |folder| folder.save(record))
    }

    /// Writes a record's tables and figures to the folder, and prints its answer. After an
    /// interruption it only prints.
    pub fn present(&mut self, record: Record, form: &JsonFlags) -> Result<()> {
        let report = record.report(&mut self.runner);
        let written = match (&self.folder, &report) {
            (Some(folder), Ok(Some(report))) => {
                output::write_files(folder, &record, report, &mut self.runner).map(|()| Some(folder))
            }
            _ => Ok(None),
        };
        self.console.clear_progress();
        let report = report?;
        let is_interrupted = matches!(written, Err(Error::Interrupted));
        if !is_interrupted && let Some(folder) = written? {
            self.console.note(&format!(
                "Wrote the result, its tables and its figures to {}.",
                folder.path().display()
            ));
        }
        let content = Content::Experiment { record: Box::new(record), report, is_cut_short: is_interrupted };
        self.console.reply(Reply(content), form.json)?;
        if is_interrupted { Err(Error::Interrupted) } else { Ok(()) }
    }
}
