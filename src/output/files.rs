//! The files that stand beside a stored result. All of them can be made again from it.

use super::chart::Figure;
use super::commands::{Answer, Question};
use super::json::to_json;
use crate::ensemble::{Event, Runner, Stage};
use crate::error::{Error, Result, invalid};
use crate::experiment::{Record, Report, Request, with_report, with_study};
use crate::progress::Meter;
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
        let answer: &dyn Answer = with_report!(report, report => &**report);
        write_answer(folder.path(), answer, meter)?;
        write_json(&folder.path().join(SUMMARY).with_extension("json"), &to_json(record, Some(report)))
    })
}

fn write_answer(folder: &Path, answer: &dyn Answer, meter: &Meter) -> Result<()> {
    for (name, table) in answer.tables() {
        meter.check()?;
        write_atomically(&folder.join(name), &table)?;
    }
    answer.write_other_files(folder, meter)?;
    for figure in [answer.main_figure()].into_iter().chain(answer.other_figures()) {
        meter.check()?;
        write_figure(folder, &figure)?;
    }
    Ok(())
}

pub fn write_json(path: &Path, object: &Value) -> Result<()> {
    write_atomically(path, format!("{object:#}\n").as_bytes())
}

#[cfg(feature = "plots")]
pub fn write_figure(folder: &Path, figure: &Figure) -> Result<()> {
    let path = folder.join(figure.name).with_extension("png");
    let (svg, png) = figure.render();
    write_atomically(&path.with_extension("svg"), svg.as_bytes())?;
    write_atomically(&path, &png.map_err(Error::io(&path))?)
}

#[cfg(not(feature = "plots"))]
fn write_figure(_folder: &Path, _figure: &Figure) -> Result<()> {
    Ok(())
}
