//! Results on disk. `docs/format.md` describes the file.
//!
//! The stored types are plain data, apart from the working types. Loading goes through the working
//! types' own constructors and checks, so a file cannot make a value that a caller could not.

mod folder;
mod format1;
mod models;
mod progress;
mod record;
mod requests;
mod searches;
mod shapes;
mod spins;
mod words;

pub use folder::Folder;
pub(crate) use folder::{RESULT_FILE, write_atomically};
