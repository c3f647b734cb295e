//! The text of a file, or of standard input.

use crate::error::{Error, Result, invalid, require};
use encoding_rs::Encoding;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MAX_BYTES: u64 = 256 << 20;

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

pub fn is_standard_input(path: &Path) -> bool {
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
