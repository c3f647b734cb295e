//! The files that stand beside a stored result. All of them can be made again from it.

use super::Figure;
use super::commands::{Question, answer};
use super::json::to_json;
use crate::ensemble::{Event, Runner, Stage};
use crate::error::{Error, Result, invalid};
use crate::experiment::{Record, Report, Request, with_study};
use crate::store::{Folder, write_atomically};
use serde_json::Value;
use std::path::Path;

const SUMMARY: &str = "summary";

/// Refuses a folder in which a new result of a request would overwrite something.
pub fn check_vacant(folder: &Path, request: &Request) -> Result<()> {
    check_stems(folder, &[SUMMARY])?;
    check_stems(folder, with_study!(request, study => study.file_stems()))
}

/// Refuses a folder that has one of these names, bare or with an extension that flipmix writes.
pub fn check_stems(folder: &Path, stems: &[&str]) -> Result<()> {
    let extensions = ["json", "csv", "svg", "png"];
    let paths_of = |stem: &&str| match stem.strip_suffix('/') {
        Some(subfolder) => vec![folder.join(subfolder)],
        None => extensions.map(|extension| folder.join(stem).with_extension(extension)).to_vec(),
    };
    stems
        .iter()
        .flat_map(paths_of)
        .find(|path| path.symlink_metadata().is_ok())
        .map_or(Ok(()), |path| Err(in_the_way(&path)))
}

/// The refusal to overwrite a file.
pub fn in_the_way(path: &Path) -> Error {
    invalid!("{} is in the way; nothing is overwritten, so choose another `out`", path.display())
}

/// Writes a report's tables, graphs, figures and JSON. The figures need the `plots` feature.
pub fn write_files(folder: &Folder, record: &Record, report: &Report, runner: &mut Runner) -> Result<()> {
    runner.tell(Event::Stage(Stage::named("writing the files")));
    runner.supervise(|meter| {
        for (name, table) in tables(report) {
            meter.check()?;
            write_atomically(&folder.path().join(name), &table)?;
        }
        answer(report).write_other_files(folder.path(), meter)?;
        for figure in figures(report) {
            meter.check()?;
            write_figure(folder.path(), &figure)?;
        }
        write_json(&folder.path().join(SUMMARY).with_extension("json"), &to_json(record, Some(report)))
    })
}

/// A report's CSV files, by their names. The main one comes first.
pub fn tables(report: &Report) -> Vec<(&'static str, Vec<u8>)> {
    answer(report).tables()
}

/// A report's figures. The main one comes first.
pub fn figures(report: &Report) -> Vec<Figure> {
    [answer(report).main_figure()].into_iter().chain(answer(report).other_figures()).collect()
}

pub fn write_json(path: &Path, object: &Value) -> Result<()> {
    write_atomically(path, format!("{object:#}\n").as_bytes())
}

#[cfg(feature = "plots")]
pub fn write_figure(folder: &Path, figure: &Figure) -> Result<()> {
    let path = folder.join(figure.name).with_extension("png");
    write_atomically(&path.with_extension("svg"), figure.to_svg().as_bytes())?;
    write_atomically(&path, &figure.to_png().map_err(Error::io(&path))?)
}

#[cfg(not(feature = "plots"))]
fn write_figure(_folder: &Path, _figure: &Figure) -> Result<()> {
    Ok(())
}
