//! From a request to its printed and stored answer, with resuming and interruption.

use super::reply::{Content, Reply};
use super::{Asked, Console};
use crate::ensemble::{Backend, Execution, Runner};
use crate::error::{Error, Result, require};
use crate::experiment::{Part, Record, Request, Study};
use crate::output::{self, text};
use crate::rng;
use crate::store::Folder;
use std::fmt::Display;
use std::path::Path;

impl Asked {
    pub(super) fn execution(&mut self) -> Execution {
        let options = &mut self.options;
        Execution {
            backend: options.backend.take().unwrap_or_default(),
            device: options.device.take(),
            threads: options.threads.take().map(|threads| threads as usize),
            batch: options.batch.take(),
            simd: options.simd.take(),
        }
    }

    /// For work that runs no chains.
    pub(super) fn on_host(&mut self) -> Execution {
        let threads = self.options.threads.take().map(|threads| threads as usize);
        Execution { backend: Backend::Cpu, threads, ..Execution::default() }
    }
}

/// Runs a request, or what `out` lacks of it. Unless the chains were given, there are at least `least_chains`.
pub fn simulate(
    asked: &mut Asked,
    console: &Console,
    request: Request,
    least_chains: Option<u32>,
) -> Result<()> {
    let options = &mut asked.options;
    let (chains, seed, shard, out) =
        (options.chains.take(), options.seed.take(), options.shard.take(), options.out.take());
    require!(shard.is_none() || seed.is_some(), "`shard` needs an explicit `seed`, the same for all shards");
    let execution = asked.execution();
    asked.finish()?;
    let part = shard.unwrap_or(Part::WHOLE);
    let begin = |seed, default_chains| {
        Record::new(request.clone(), seed, chains.unwrap_or(default_chains), part.clone())
    };
    let mut record =
        begin(seed.unwrap_or_else(rng::fresh_seed), request.default_chains().max(least_chains.unwrap_or(0)))?;
    let mut session = Session::new(console, &execution, out.is_some())?;
    let mut resumed = String::new();
    if let Some(stored) = session.open(out.as_deref(), &request)? {
        record = begin(seed.unwrap_or(stored.job.seed), stored.job.chains)?;
        record.resume(stored).map_err(|difference| session.another_result(difference))?;
        resumed = format!("; resuming with {} chains done", text::count(record.finished()));
    }

    console.notes(&asked.notes);
    let devices: Vec<_> = session.runner.devices().iter().map(ToString::to_string).collect();
    console.note(&format!("Running on {}; seed {}{resumed}.", devices.join(" and "), record.job.seed));
    let outcome = match &session.folder {
        Some(folder) => folder.complete(&mut record, &mut session.runner),
        None => record.complete(&mut session.runner),
    };
    console.clear_progress();
    match outcome {
        Ok(()) | Err(Error::Interrupted) => {}
        // The last save has failed, but the answer need not be lost with it.
        Err(Error::Io { .. }) if record.is_complete() => session.folder = None,
        Err(_) => return outcome,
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
    let (finished, asked) = (record.finished(), record.job.share().count as u32);
    let lacks_pairs =
        if finished == asked && !record.is_complete() { ", but not all that runs beside them" } else { "" };
    let done = format!("{} of {} chains complete{lacks_pairs}", text::count(finished), text::count(asked));
    match session.present(record).and(outcome) {
        Err(Error::Interrupted) => Err(Error::NoAnswer(format!("interrupted with {done}; {sequel}"))),
        outcome => outcome,
    }
}

/// Answers a request that needs no chains.
pub fn solve(asked: &mut Asked, console: &Console, request: Request) -> Result<()> {
    present(asked, console, Record::new(request, 0, 1, Part::WHOLE)?)
}

/// Reports a record that is complete, and stores it if there is a folder.
pub fn present(asked: &mut Asked, console: &Console, record: Record) -> Result<()> {
    let (execution, out) = (asked.on_host(), asked.options.out.take());
    let given = asked.options.given();
    asked.execution();
    (asked.options.chains, asked.options.seed) = (None, None);
    asked.finish()?;
    asked.notes.extend(
        given.iter().map(|unused| format!("note: nothing is simulated, so `{}` is not used", unused.name)),
    );
    let mut session = Session::new(console, &execution, out.is_some())?;
    if let Some(stored) = session.open(out.as_deref(), &record.request)? {
        record.clone().resume(stored).map_err(|difference| session.another_result(difference))?;
    }
    session.save(&record)?;
    console.notes(&asked.notes);
    session.present(record)
}

/// What a command works with: its engines, its console and its output folder.
pub struct Session {
    pub runner: Runner,
    console: Console,
    pub folder: Option<Folder>,
}

impl Session {
    /// Opens the engines. From here on, the user can ask the work to stop.
    pub fn new(console: &Console, execution: &Execution, is_saved: bool) -> Result<Self> {
        let listener = console.clone();
        let runner = Runner::with_listener(execution, move |event| listener.show(event))?;
        console.allow_stopping(runner.stop_flag(), is_saved);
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
    pub fn present(&mut self, record: Record) -> Result<()> {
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
        self.console.reply(Reply(content))?;
        if is_interrupted { Err(Error::Interrupted) } else { Ok(()) }
    }
}
