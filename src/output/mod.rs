//! Reports as text, JSON, tables and figures. Nothing here prints.

mod chart;
mod commands;
#[cfg(feature = "plots")]
mod drawing;
mod files;
pub(crate) mod json;
#[cfg(feature = "cli")]
pub(crate) mod machine;
mod summary;
mod tables;
mod terminal;
pub(crate) mod text;
pub(crate) mod viewer;

pub(crate) use commands::sample::observed_table;
pub use files::write_files;
pub(crate) use files::{check_vacant, in_the_way};
pub use json::to_json;
pub use summary::summary;
