//! Results on disk. `docs/format.md` describes the file.
//!
//! Loading goes through the working types' own constructors and checks, so a file cannot make a value that
//! a caller could not. Each older format is turned into the next as it is read, and no other layer knows of it.

mod chains;
mod envelope;
mod folder;
mod format1;
mod format2;
mod record;
mod requests;
mod searches;

pub(crate) use envelope::{decode, encode};
pub use folder::Folder;
pub(crate) use folder::{RESULT_FILE, write_atomically};
