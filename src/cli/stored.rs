//! The commands that work on stored results.

use super::flags::{JsonFlags, OutputFlags, ThreadFlags};
use super::frontend::Console;
use super::session::Session;
use crate::Result;
use crate::experiment::Merger;
use crate::store::{Folder, RESULT_FILE};
use clap::Args;
use std::path::PathBuf;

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
    pub fn execute(self, console: &Console) -> Result<()> {
        let mut session = Session::new(console, &self.threads.execution())?;
        let mut merger = Merger::default();
        session.runner.supervise(|meter| {
            meter.expect(self.shards.len() as u64);
            self.shards.iter().try_for_each(|path| {
                merger.add(Folder::read(path)?).map_err(|error| error.in_file(path))?;
                meter.advance(1)
            })
        })?;
        let shortfall = merger.shortfall();
        let record = merger.finish(self.allow_missing)?;
        let stored = session.open(self.output.out.as_deref(), &record.request)?;
        if stored.is_some_and(|stored| !record.supersedes(&stored)) {
            return Err(session.another_result("this merge does not include it"));
        }
        session.save(&record)?;
        if let Some(shortfall) = shortfall {
            console.note(&format!("warning: merged in spite of {shortfall}"));
        }
        session.present(record, &self.output.form)
    }
}

#[derive(Args)]
pub struct ShowFlags {
    /// A folder that --out wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    threads: ThreadFlags,
    #[command(flatten)]
    form: JsonFlags,
}

impl ShowFlags {
    pub fn execute(self, console: &Console) -> Result<()> {
        Session::new(console, &self.threads.execution())?.present(Folder::read(&self.folder)?, &self.form)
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
    pub fn execute(self, console: &Console) -> Result<()> {
        let mut session = Session::new(console, &self.threads.execution())?;
        let Some(out) = &self.out else {
            // The lock comes first, so that no run changes the result while it is drawn.
            session.folder =
                self.folder.join(RESULT_FILE).exists().then(|| Folder::open(&self.folder)).transpose()?;
            return session.present(Folder::read(&self.folder)?, &self.form);
        };
        let record = Folder::read(&self.folder)?;
        match session.open(Some(out), &record.request)? {
            None => session.save(&record)?,
            Some(stored)
                if record.difference(&stored).is_none()
                    && stored.job == record.job
                    && stored.digest() == record.digest() => {}
            Some(_) => return Err(session.another_result("it is not the one to plot")),
        }
        session.present(record, &self.form)
    }
}
