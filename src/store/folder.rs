//! A record on disk: one file, replaced atomically, in a folder that one process holds at a time.

use super::record::StoredRecord;
use super::{format1, format2};
use crate::ensemble::{EnsembleProgress, Runner};
use crate::error::{Error, Result};
use crate::experiment::{Job, Record, Request};
use crate::text::hexadecimal;
use atomic_write_file::AtomicWriteFile;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

/// The version of the stored format. `docs/format.md` describes it.
const FORMAT_VERSION: u32 = 3;
/// The file that holds the record.
pub const RESULT_FILE: &str = "result.json";
const FORMAT: &str = "flipmix-result";
const LOCK_FILE: &str = ".flipmix.lock";

/// The part of the file that every version will keep.
#[derive(Deserialize)]
struct Label {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    format: &'a str,
    version: u32,
    written_by: &'a str,
    sha256: &'a str,
    #[serde(borrow)]
    content: &'a RawValue,
}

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
        let bytes = fs::read(path).map_err(Error::io(path))?;
        let damaged = |cause: &dyn std::fmt::Display| {
            stored(path, format!("the file is damaged or truncated: {cause}"))
        };
        let label: Label = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        if label.format != FORMAT {
            return Err(stored(path, "this is not a flipmix result"));
        }
        if label.version > FORMAT_VERSION {
            let versions =
                format!("format version {}, and this one reads up to {FORMAT_VERSION}", label.version);
            return Err(stored(path, format!("a newer flipmix wrote this file, in {versions}")));
        }
        let envelope: Envelope = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        if checksum(envelope.content) != envelope.sha256 {
            return Err(damaged(&"its checksum does not match"));
        }
        let StoredRecord::<Value> { mut job, ledgers } =
            serde_json::from_str(envelope.content.get()).map_err(|error| damaged(&error))?;
        if label.version == 1 {
            format1::migrate(&mut job).ok_or_else(|| damaged(&"its request is not of format 1"))?;
        }
        if label.version <= 2 {
            format2::migrate(&mut job).ok_or_else(|| damaged(&"its request is not of format 2"))?;
        }
        let job = serde_json::from_value(job).map_err(|error| damaged(&error))?;
        StoredRecord { job, ledgers }.load().map_err(|error| damaged(&error))
    }

    /// Runs what a record lacks. It saves as it goes, and also when it fails or is interrupted.
    pub fn complete(&self, record: &mut Record, runner: &mut Runner) -> Result<()> {
        let job = record.job.clone();
        record.complete_and_save(runner, Some(&mut |request, progress| self.write(request, &job, progress)))
    }

    /// Replaces the stored record.
    pub fn save(&self, record: &Record) -> Result<()> {
        self.write(&record.request, &record.job, &record.progress)
    }

    fn write(&self, request: &Request, job: &Job, progress: &[EnsembleProgress]) -> Result<()> {
        let content = &serde_json::value::to_raw_value(&StoredRecord::new(request, job, progress)?)
            .expect("a record is plain data");
        let written_by = concat!("flipmix ", env!("CARGO_PKG_VERSION"));
        let envelope = Envelope {
            format: FORMAT,
            version: FORMAT_VERSION,
            written_by,
            sha256: &checksum(content),
            content,
        };
        write_atomically(
            &self.path.join(RESULT_FILE),
            &serde_json::to_vec(&envelope).expect("an envelope is plain data"),
        )
    }
}

/// Writes a file so that a crash or a full disk leaves the old one whole.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().map_err(Error::io(path))
}

fn stored(path: &Path, reason: impl Into<String>) -> Error {
    Error::Stored { path: path.to_owned(), reason: reason.into() }
}

fn checksum(content: &RawValue) -> String {
    hexadecimal(&Sha256::digest(content.get()))
}
