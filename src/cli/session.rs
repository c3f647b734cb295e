//! From a request to its printed and stored answer: resuming, interruption, merging and plotting.

use super::console::{self, Progress};
use super::flags::{EnsembleFlags, ExecutionFlags, JsonFlags, OutputFlags, ThreadFlags};
use crate::engine::Cpu;
use crate::ensemble::{Execution, Runner};
use crate::experiment::{Folder, Merger, Part, RESULT_FILE, Record, Request};
use crate::output::{self, json, summary, text};
use crate::{Error, Result, rng};
use clap::Args;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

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
    pub fn answer(&self, request: Request, shard: Option<Part>, notes: &[String]) -> Result<()> {
        let EnsembleFlags { chains, seed } = self.ensemble;
        if shard.is_some() && seed.is_none() {
            return Err(Error::Invalid("--shard needs an explicit --seed, the same for all shards".into()));
        }
        let part = shard.unwrap_or(Part::WHOLE);
        let begin = |seed, default_chains| {
            Record::new(request.clone(), seed, chains.unwrap_or(default_chains), part.clone())
        };
        let mut record = begin(seed.unwrap_or_else(rng::fresh_seed), request.default_chains())?;
        let progress = Progress::of_steps();
        let listener = progress.clone();
        let mut runner =
            Runner::with_listener(&self.execution.execution(), move |event| listener.show(event))?;
        let (folder, stored) = open(self.output.out.as_deref(), &request)?;
        let mut resumed = String::new();
        if let Some((stored, folder)) = stored.zip(folder.as_ref()) {
            record = begin(seed.unwrap_or(stored.job().seed), stored.job().chains)?;
            record.resume(stored).map_err(|difference| another_result(folder, &difference))?;
            resumed = format!("; resuming with {} chains done", text::count(record.finished()));
        }

        notes.iter().for_each(console::note);
        let devices: Vec<_> = runner.devices().iter().map(ToString::to_string).collect();
        console::note(format_args!(
            "Running on {}; seed {}{resumed}.",
            devices.join(" and "),
            record.job().seed
        ));
        let is_running = stop_on_signal(runner.stop_flag());
        let outcome = record.complete(&mut runner, folder.as_ref());
        is_running.store(false, Ordering::Relaxed);
        progress.clear();
        if !matches!(outcome, Ok(()) | Err(Error::Interrupted)) {
            return outcome;
        }
        // A shard's own figures would only cost time. `plot` draws them if they are wanted.
        present(&record, runner.host(), folder.as_ref().filter(|_| part == Part::WHOLE), &self.output.form)?;
        outcome.map_err(|_| {
            let sequel = if folder.is_some() {
                "the same command resumes"
            } else {
                "with --out, a run can be resumed"
            };
            Error::NoAnswer(format!(
                "interrupted with {} of {} chains complete; {sequel}",
                record.finished(),
                part.size(record.job().chains)
            ))
        })
    }
}

/// Answers a request that needs no chains.
pub fn solve(request: Request, execution: &Execution, output: &OutputFlags, notes: &[String]) -> Result<()> {
    let host = execution.host()?;
    let (folder, stored) = open(output.out.as_deref(), &request)?;
    let mut record = Record::new(request, 0, 1, Part::WHOLE)?;
    if let Some(folder) = &folder {
        stored
            .map(|stored| record.resume(stored))
            .transpose()
            .map_err(|difference| another_result(folder, &difference))?;
        folder.save(&record)?;
    }
    notes.iter().for_each(console::note);
    present(&record, &host, folder.as_ref(), &output.form)
}

/// Locks the output folder, if there is one. It must hold a record, or else nothing in the way.
fn open(path: Option<&Path>, request: &Request) -> Result<(Option<Folder>, Option<Record>)> {
    let Some(folder) = path.map(Folder::open).transpose()? else { return Ok((None, None)) };
    let stored = folder.stored()?;
    if stored.is_none() {
        output::check_vacant(folder.path(), Some(request))?;
    }
    Ok((Some(folder), stored))
}

fn another_result(folder: &Folder, difference: &str) -> Error {
    Error::Invalid(format!(
        "{} holds another result: {difference}; nothing is overwritten, so choose another --out",
        folder.path().display()
    ))
}

/// While the returned flag is set, Ctrl-C and SIGTERM ask the run to stop. After that there is
/// nothing to save, so they end the process, unless it is reporting an interrupted run.
fn stop_on_signal(stop: Arc<AtomicBool>) -> Arc<AtomicBool> {
    let is_running = Arc::new(AtomicBool::new(true));
    let seen = Arc::clone(&is_running);
    let handler = move || {
        if !stop.swap(true, Ordering::Relaxed) && !seen.load(Ordering::Relaxed) {
            std::process::exit(1);
        }
    };
    if let Err(error) = ctrlc::set_handler(handler) {
        console::note(format_args!("warning: Ctrl-C will end the run without saving: {error}"));
    }
    is_running
}

/// Writes a record's tables and figures to the folder, and prints its answer.
fn present(record: &Record, host: &Cpu, folder: Option<&Folder>, form: &JsonFlags) -> Result<()> {
    host.install(|| {
        let report = record.report()?;
        if let Some((folder, report)) = folder.zip(report.as_ref()) {
            output::write_report(folder, record, report)?;
            console::note(format_args!(
                "Wrote the result, its tables and its figures to {}.",
                folder.path().display()
            ));
        }
        let nothing = || "There is no answer yet, as too few chains are complete.".into();
        form.print(
            || json::record(record, report.as_ref()),
            || report.as_ref().map_or_else(nothing, |report| summary::record(record, report)),
        )
    })
}

#[derive(Args)]
pub struct MergeFlags {
    /// The shards' folders, in any order
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// Merge the chains that are done, although some shards are missing or unfinished
    #[arg(long)]
    allow_missing: bool,
    #[command(flatten)]
    threads: ThreadFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl MergeFlags {
    pub fn execute(self) -> Result<()> {
        let host = self.threads.execution().host()?;
        let mut merger = Merger::default();
        let (shortfall, record) = host.install(|| {
            for path in &self.shards {
                merger.add(Folder::read(path)?).map_err(|error| error.in_file(path))?;
            }
            Ok::<_, Error>((merger.shortfall(), merger.finish(self.allow_missing)?))
        })?;
        let (folder, stored) = open(self.output.out.as_deref(), &record.job().request)?;
        if let Some(folder) = &folder {
            if stored.is_some_and(|stored| !record.supersedes(&stored)) {
                return Err(another_result(folder, "this merge does not include it"));
            }
            folder.save(&record)?;
        }
        shortfall
            .iter()
            .for_each(|shortfall| console::note(format_args!("warning: merged in spite of {shortfall}")));
        present(&record, &host, folder.as_ref(), &self.output.form)
    }
}

#[derive(Args)]
pub struct PlotFlags {
    /// A folder that --out wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write to this folder, with a copy of the result, and leave DIR as it is
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    #[command(flatten)]
    threads: ThreadFlags,
    #[command(flatten)]
    form: JsonFlags,
}

impl PlotFlags {
    pub fn execute(self) -> Result<()> {
        let host = self.threads.execution().host()?;
        let Some(out) = &self.out else {
            // The lock comes first, so that no run changes the result while it is drawn.
            let folder =
                self.folder.join(RESULT_FILE).exists().then(|| Folder::open(&self.folder)).transpose()?;
            return present(&Folder::read(&self.folder)?, &host, folder.as_ref(), &self.form);
        };
        let record = Folder::read(&self.folder)?;
        let (folder, stored) = open(Some(out), &record.job().request)?;
        match (&folder, stored) {
            (Some(folder), None) => folder.save(&record)?,
            (Some(folder), Some(stored))
                if stored.job() != record.job() || stored.digest() != record.digest() =>
            {
                return Err(another_result(folder, "it is not the one to plot"));
            }
            _ => {}
        }
        present(&record, &host, folder.as_ref(), &self.form)
    }
}
