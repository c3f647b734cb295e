//! How each command's request and answer are shown, one command a file.

mod burnin;
mod couple;
pub mod curves;
mod exact;
mod fit;
mod gof;
mod run;
pub mod sample;
mod snapshots;
mod statistics;
pub mod sweep;

use super::Figure;
use super::tables::Csv;
use crate::error::Result;
use crate::experiment::{Report, with_report};
use crate::progress::Meter;
use serde_json::Value;
use std::path::Path;

/// A picture holds this many statistics or targets. The tables hold all.
pub const MOST_CHARTS: usize = 24;

/// A CSV file with its name.
pub type Table<'a> = (&'static str, Csv<'a>);

/// A part of a summary.
pub enum Paragraph {
    /// It is shown as it is.
    Table(String),
    /// Sentences, each on its own line. Their parameters stand between backticks, as in an error.
    Lines(Vec<String>),
}

/// How a study is shown, before it has an answer too.
pub trait Question {
    /// The fields of the JSON that say what was asked.
    fn asked(&self) -> Value;

    /// The names, up to their extension, of the files and folders that its answer writes.
    fn file_stems(&self) -> &'static [&'static str];
}

/// How a study's report is shown.
pub trait Answer {
    /// What the user must read before all else.
    fn warning(&self) -> Option<&'static str> {
        None
    }

    /// Paragraphs for the terminal.
    fn findings(&self) -> Vec<Paragraph>;

    /// The figure whose first chart the terminal shows.
    fn main_figure(&self) -> Figure;

    fn other_figures(&self) -> Vec<Figure> {
        Vec::new()
    }

    /// The line above the terminal's chart.
    fn heading(&self, main_figure: &Figure) -> String {
        main_figure.title.clone()
    }

    fn terminal_chart(&self, main_figure: &Figure) -> String {
        main_figure.charts[0].to_text()
    }

    fn tables(&self) -> Vec<Table<'_>>;

    /// A table that only a folder gets, as programs take the states themselves.
    fn state_table(&self) -> Option<Table<'_>> {
        None
    }

    /// Writes any files beside the tables and figures.
    fn write_other_files(&self, _folder: &Path, _meter: &Meter) -> Result<()> {
        Ok(())
    }
}

pub fn answer(report: &Report) -> &dyn Answer {
    with_report!(report, report => &**report)
}
