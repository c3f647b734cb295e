//! Where input comes from: a file, standard input, or memory.

use super::graphs::{self, Listing, Wanted};
use super::{Data, Reading};
use crate::error::{Error, Result, invalid, require};
use encoding_rs::Encoding;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_BYTES: u64 = 256 << 20;

/// A file, or data that a program passes in its place.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The path `-` is standard input.
    File(PathBuf),
    /// Data, and what messages call them.
    Memory(String, Arc<Data>),
}

/// What a source holds.
#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Text(&'a str),
    Data(&'a Data),
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(formatter),
            Self::Memory(name, _) => formatter.pad(name),
        }
    }
}

impl Source {
    pub(crate) fn is_file(&self) -> bool {
        matches!(self, Self::File(_))
    }

    pub(super) fn has_extension(&self, extensions: &[&str]) -> bool {
        let Self::File(path) = self else { return false };
        path.extension()
            .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
    }

    pub(super) fn is_standard_input(&self) -> bool {
        matches!(self, Self::File(path) if is_standard_input(path))
    }

    /// Parses what it holds. An error begins with its name.
    pub(super) fn read<T>(&self, reading: &Reading, parse: impl FnOnce(Content) -> Result<T>) -> Result<T> {
        match self {
            Self::File(path) => {
                read(path, reading.encoding.get().as_deref(), |text| parse(Content::Text(text)))
            }
            Self::Memory(_, data) => parse(Content::Data(data)).map_err(|error| self.blame(error)),
        }
    }

    /// Puts its name before a complaint about its content.
    pub(crate) fn blame(&self, error: Error) -> Error {
        error.in_file(Path::new(&self.to_string()))
    }
}

impl<'a> Content<'a> {
    /// Its text, if it is a file or a table.
    pub fn text(self) -> Option<&'a str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Data(Data::Table(text)) => Some(text),
            Self::Data(_) => None,
        }
    }

    /// What the user has said of its header, if it is text.
    pub fn has_header(self, reading: &Reading) -> Option<bool> {
        self.text().and_then(|_| reading.header.get())
    }

    /// As [`graphs::parse`].
    pub fn listing(self, wanted: Wanted) -> Result<Listing> {
        match self {
            Self::Text(text) => graphs::parse(text, wanted),
            Self::Data(Data::Table(text)) if wanted.reading.header.peek().is_none() => {
                let reading = &Reading { header: Some(true).into(), ..wanted.reading.clone() };
                graphs::parse(text, Wanted { reading, ..wanted })
            }
            Self::Data(Data::Table(text)) => graphs::parse(text, wanted),
            Self::Data(data) => graphs::with_weights(wanted, |weight| data.listing(wanted, weight)),
        }
    }
}

/// Decodes a file and parses it. The path `-` is standard input. The encoding is UTF-8, unless a label
/// or a byte-order mark names another.
pub fn read<T>(path: &Path, encoding: Option<&str>, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let label = encoding.unwrap_or("utf-8");
    let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(|| {
        invalid!("the `encoding` {label:?} is unknown; try windows-1252, macintosh or utf-16")
    })?;
    let decode_and_parse = || {
        let bytes = read_bytes(path)?;
        let (text, encoding, is_malformed) = encoding.decode(&bytes);
        require!(
            !text.contains('\0'),
            "this is an unknown kind of file, and no text; export a workbook as CSV, unpack an archive, or give its `encoding`"
        );
        require!(
            !is_malformed,
            "this is not {} text; give its encoding, such as `encoding = windows-1252`",
            encoding.name()
        );
        require!(!text.trim().is_empty(), "the file is empty");
        parse(&text)
    };
    decode_and_parse().map_err(|error| error.in_file(path))
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let check_size = |size: u64| {
        require!(size <= MAX_BYTES, "input files may have up to 256 MiB");
        Ok(())
    };
    let (reader, size): (Box<dyn Read>, _) = if is_standard_input(path) {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).map_err(Error::io(path))?;
        let size = file.metadata().map_err(Error::io(path))?.len();
        (Box::new(file), size)
    };
    check_size(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    reader.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
    check_size(bytes.len() as u64).map(|()| bytes)
}
