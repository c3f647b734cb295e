//! The bytes of a stored record, with their format, its version and a checksum.

use super::record::StoredRecord;
use super::{format1, format2};
use crate::ensemble::EnsembleProgress;
use crate::error::{Error, Result};
use crate::experiment::{Job, Record, Request};
use crate::text::hexadecimal;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use std::io::{self, BufWriter, Cursor, Seek, SeekFrom, Write};
use std::path::Path;

/// The version of the stored format. `docs/format.md` describes it.
const FORMAT_VERSION: u32 = 3;
const FORMAT: &str = "flipmix-result";

/// The part of the file that every version will keep.
#[derive(Deserialize)]
struct Label {
    format: String,
    version: u32,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    sha256: &'a str,
    #[serde(borrow)]
    content: &'a RawValue,
}

/// Passes bytes on, and hashes them.
struct Hashing<W>(W, Sha256);

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes a record as a stream. The checksum comes before the content, so it is filled in afterwards.
pub fn write(file: &mut (impl Write + Seek), record: &impl Serialize) -> io::Result<()> {
    let release = env!("CARGO_PKG_VERSION");
    write!(
        file,
        r#"{{"format":"{FORMAT}","version":{FORMAT_VERSION},"written_by":"flipmix {release}","sha256":""#
    )?;
    let place_of_checksum = file.stream_position()?;
    write!(file, r#"{:64}","content":"#, "")?;
    let mut content = BufWriter::with_capacity(1 << 16, Hashing(&mut *file, Sha256::new()));
    serde_json::to_writer(&mut content, record)?;
    let Hashing(_, hash) = content.into_inner()?;
    file.write_all(b"}")?;
    file.seek(SeekFrom::Start(place_of_checksum))?;
    file.write_all(hexadecimal(&hash.finalize()).as_bytes())
}

pub fn encode(request: &Request, job: &Job, progress: &[EnsembleProgress]) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    write(&mut bytes, &StoredRecord::new(request, job, progress)?).expect("memory takes any bytes");
    Ok(bytes.into_inner())
}

/// Reads any version. Its errors name the path.
pub fn decode(bytes: Vec<u8>, path: &Path) -> Result<Record> {
    let damaged =
        |cause: &dyn std::fmt::Display| stored(path, format!("the file is damaged or truncated: {cause}"));
    let label: Label = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
    if label.format != FORMAT {
        return Err(stored(path, "this is not a flipmix result"));
    }
    if label.version > FORMAT_VERSION {
        let versions = format!("format version {}, and this one reads up to {FORMAT_VERSION}", label.version);
        return Err(stored(path, format!("a newer flipmix wrote this file, in {versions}")));
    }
    let envelope: Envelope = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
    if checksum(envelope.content) != envelope.sha256 {
        return Err(damaged(&"its checksum does not match"));
    }
    let StoredRecord::<Value> { mut job, ledgers } =
        serde_json::from_str(envelope.content.get()).map_err(|error| damaged(&error))?;
    drop(bytes);
    if label.version == 1 {
        format1::migrate(&mut job).ok_or_else(|| damaged(&"its request is not of format 1"))?;
    }
    if label.version <= 2 {
        format2::migrate(&mut job).ok_or_else(|| damaged(&"its request is not of format 2"))?;
    }
    let job = serde_json::from_value(job).map_err(|error| damaged(&error))?;
    StoredRecord { job, ledgers }.load().map_err(|error| damaged(&error))
}

pub fn stored(path: &Path, reason: impl Into<String>) -> Error {
    Error::Stored { path: path.to_owned(), reason: reason.into() }
}

fn checksum(content: &RawValue) -> String {
    hexadecimal(&Sha256::digest(content.get()))
}
