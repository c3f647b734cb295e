//! The files that stand beside a stored result. All of them can be made again from it.

use super::Figure;
use super::commands::{Question, Table, answer};
use super::json::summary_of;
use crate::ensemble::Runner;
use crate::error::{Error, Result, invalid};
use crate::experiment::{Record, Report, Request, with_study};
use crate::progress::Meter;
use crate::store::{Folder, write_atomically};
use serde::Serialize;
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
    let path = folder.path();
    for (name, write) in answer(report).tables().into_iter().chain(answer(report).state_table()) {
        runner.supervise(&format!("writing {name}"), |meter| {
            write_atomically(&path.join(name), |file| write(file, meter))
        })?;
    }
    runner.supervise("writing the graphs", |meter| answer(report).write_other_files(path, meter))?;
    runner.supervise("drawing the figures", |meter| {
        for figure in figures(report) {
            meter.check()?;
            write_figure(path, &figure)?;
        }
        write_json(&path.join(SUMMARY).with_extension("json"), &summary_of(record, Some(report)))
    })
}

/// A report's CSV files, by their names. The main one comes first.
pub fn tables(report: &Report) -> Vec<(&'static str, Vec<u8>)> {
    let in_memory = |(name, write): Table| {
        let mut bytes = Vec::new();
        write(&mut bytes, &Meter::default()).expect("memory takes any bytes");
        (name, bytes)
    };
    answer(report).tables().into_iter().map(in_memory).collect()
}

/// A report's figures. The main one comes first.
pub fn figures(report: &Report) -> Vec<Figure> {
    [answer(report).main_figure()].into_iter().chain(answer(report).other_figures()).collect()
}

pub fn write_json(path: &Path, object: &impl Serialize) -> Result<()> {
    write_atomically(path, |file| {
        serde_json::to_writer_pretty(&mut *file, object)?;
        writeln!(file)
    })
}

#[cfg(feature = "plots")]
pub fn write_figure(folder: &Path, figure: &Figure) -> Result<()> {
    let path = folder.join(figure.name).with_extension("png");
    write_atomically(&path.with_extension("svg"), |file| file.write_all(figure.to_svg().as_bytes()))?;
    write_atomically(&path, |file| file.write_all(&figure.to_png()?))
}

#[cfg(not(feature = "plots"))]
fn write_figure(_folder: &Path, _figure: &Figure) -> Result<()> {
    Ok(())
}
