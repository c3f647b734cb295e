//! The commands that work on stored results.

use super::session::Session;
use super::{Asked, Command, Console, Stored};
use crate::error::{Error, Result, invalid};
use crate::experiment::{Merger, Record};
use crate::store::{self, Folder, RESULT_FILE};
use std::path::{Path, PathBuf};

impl Stored {
    pub(super) fn read(&self) -> Result<Record> {
        match self {
            Self::Folder(folder) => Folder::read(folder),
            Self::Memory(bytes) => store::decode(bytes.to_vec(), Path::new(RESULT_FILE)),
        }
    }

    pub(super) fn refusal(&self, cause: &str) -> Error {
        match self {
            Self::Folder(folder) => invalid!("{}: {cause}", folder.display()),
            Self::Memory(_) => invalid!("{cause}"),
        }
    }
}

/// A session on the host, once all other options are taken.
fn session(asked: &mut Asked, console: &Console) -> Result<Session> {
    let execution = asked.on_host();
    asked.finish()?;
    Session::new(console, &execution, asked.command != Command::Show)
}

pub fn merge(shards: &[PathBuf], asked: &mut Asked, console: &Console) -> Result<()> {
    let (allow_missing, out) = (asked.options.allow_missing.take().is_some(), asked.options.out.take());
    let mut session = session(asked, console)?;
    let mut merger = Merger::default();
    session.runner.supervise("the shards", |meter| {
        meter.expect(shards.len() as u64);
        shards.iter().try_for_each(|path| {
            merger.add(Folder::read(path)?).map_err(|error| error.in_file(path))?;
            meter.advance(1)
        })
    })?;
    let shortfall = merger.shortfall();
    let record = merger.finish(allow_missing)?;
    let stored = session.open(out.as_deref(), &record.request)?;
    if stored.is_some_and(|stored| !record.supersedes(&stored)) {
        return Err(session.another_result("this merge does not include it"));
    }
    session.save(&record)?;
    if let Some(shortfall) = shortfall {
        console.note(&format!("warning: merged in spite of {shortfall}"));
    }
    session.present(record)
}

pub fn show(result: &Stored, asked: &mut Asked, console: &Console) -> Result<()> {
    session(asked, console)?.present(result.read()?)
}

pub fn plot(result: &Stored, asked: &mut Asked, console: &Console) -> Result<()> {
    let out = asked.options.out.take();
    let mut session = session(asked, console)?;
    let Some(out) = out else {
        let Stored::Folder(folder) = result else { return Err(invalid!("give `out`, the folder to write")) };
        // The lock comes first, so that no run changes the result while it is drawn.
        session.folder = folder.join(RESULT_FILE).exists().then(|| Folder::open(folder)).transpose()?;
        return session.present(result.read()?);
    };
    let record = result.read()?;
    match session.open(Some(&out), &record.request)? {
        None => session.save(&record)?,
        Some(stored)
            if record.difference(&stored).is_none()
                && stored.job == record.job
                && stored.digest() == record.digest() => {}
        Some(_) => return Err(session.another_result("it is not this one")),
    }
    session.present(record)
}
