//! A record on disk: one file, replaced atomically, in a folder that one process holds at a time.

use super::envelope::{self, decode, stored};
use super::record::StoredRecord;
use crate::ensemble::{EnsembleProgress, Runner, Saver};
use crate::error::{Error, Result};
use crate::experiment::{Job, Record, Request};
use atomic_write_file::AtomicWriteFile;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// The file that holds the record.
pub const RESULT_FILE: &str = "result.json";
const LOCK_FILE: &str = ".flipmix.lock";

/// An output folder, locked until this is dropped or the process ends.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Creates the folder if need be, and locks it.
    pub fn open(path: &Path) -> Result<Self> {
        let unusable =
            |error| Error::Invalid(format!("{}: cannot write to this folder: {error}", path.display()));
        fs::create_dir_all(path).map_err(unusable)?;
        // Windows locks only a file that is open for reading or writing, and not for appending alone.
        let lock = File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(path.join(LOCK_FILE))
            .map_err(unusable)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                Err(stored(path, "this folder is in use by another flipmix process"))
            }
            Err(TryLockError::Error(error)) => {
                Err(stored(path, format!("this folder cannot be locked: {error}")))
            }
        }
    }

    /// Where it is.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The record that it holds, if any.
    pub fn stored(&self) -> Result<Option<Record>> {
        self.path.join(RESULT_FILE).exists().then(|| Self::read(&self.path)).transpose()
    }

    /// Reads the record in a folder. That needs no lock, since the file is always whole.
    pub fn read(folder: &Path) -> Result<Record> {
        if folder.is_file() {
            return Err(crate::error::invalid!(
                "{} is a file; give the folder that holds it",
                folder.display()
            ));
        }
        let path = &folder.join(RESULT_FILE);
        decode(fs::read(path).map_err(Error::io(path))?, path)
    }

    /// Runs what a record lacks. It saves as it goes, and also when it fails or is interrupted.
    pub fn complete(&self, record: &mut Record, runner: &mut Runner) -> Result<()> {
        let job = record.job.clone();
        record.complete_and_save(runner, Some(&mut |request, progress| self.write(request, &job, progress)))
    }

    /// Replaces the stored record. If that fails, it tries again for a moment.
    pub fn save(&self, record: &Record) -> Result<()> {
        Saver::insist(|| self.write(&record.request, &record.job, &record.progress))
    }

    fn write(&self, request: &Request, job: &Job, progress: &[EnsembleProgress]) -> Result<()> {
        let record = StoredRecord::new(request, job, progress)?;
        replace(&self.path.join(RESULT_FILE), |file| envelope::write(file, &record))
    }
}

/// Writes a file as a stream, so that a crash or a full disk leaves the old one whole. An error of the kind
/// `Interrupted` says that the user has asked to stop.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, |file| {
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        write(&mut buffered)?;
        buffered.flush()
    })
}

fn replace(path: &Path, write: impl FnOnce(&mut AtomicWriteFile) -> io::Result<()>) -> Result<()> {
    let replace = || {
        let mut file = AtomicWriteFile::open(path)?;
        write(&mut file)?;
        file.commit()
    };
    replace().map_err(|error| {
        if error.kind() == io::ErrorKind::Interrupted { Error::Interrupted } else { Error::io(path)(error) }
    })
}
