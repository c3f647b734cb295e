//! Reports as text, JSON, tables, figures and pages. Nothing here prints.

mod chart;
pub mod figures;
mod files;
mod graph_files;
pub mod json;
pub mod summary;
mod tables;
mod terminal;
pub mod text;
pub mod viewer;

pub use chart::{Chart, Figure};
pub use files::{check_vacant, in_the_way, write_bench, write_report};
