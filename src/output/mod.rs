//! Reports as text, JSON, tables and figures. Nothing here prints.

mod chart;
mod commands;
#[cfg(feature = "plots")]
mod drawing;
mod figure;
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
pub use figure::Figure;
pub(crate) use files::{check_vacant, in_the_way};
pub use files::{figures, tables, write_files};
pub use json::to_json;
pub(crate) use summary::spelled_summary;
pub use summary::summary;
