//! The questions that users ask, and their answers.
//!
//! Each kind of [`Request`] names the ensembles that it needs, and turns their tallies into a
//! [`Report`]. A [`Record`] holds a request with its progress; it is what a [`Folder`] stores.

pub mod bench;
pub mod burnin;
pub mod couple;
mod folder;
mod job;
mod merge;
mod record;
pub mod replay;
mod request;
pub mod run;
pub mod sample;
pub mod solve;
pub mod sweep;
mod times;
pub mod verify;

pub use burnin::Burnin;
pub use couple::Couple;
pub use folder::{FORMAT_VERSION, Folder, RESULT_FILE, write_atomically};
pub use job::{Job, Part};
pub use merge::Merger;
pub use record::Record;
pub use request::{Report, Request, Stage};
pub use run::Run;
pub use sample::Sample;
pub use solve::Solve;
pub use sweep::Sweep;
pub use times::{MAX_TIMES, Times};
