//! The files that stand beside a stored result. All of them can be made again from it.

use super::{Figure, figures, graph_files, json, tables};
use crate::error::{Error, Result, invalid};
use crate::experiment::{Folder, Record, Report, Request, bench, sample, write_atomically};
use serde_json::Value;
use std::path::Path;

const SUMMARY: &str = "summary.json";
const GRAPHS: &str = "graphs";

/// The names, up to their extension, of what a request's report writes.
fn stems(request: &Request) -> &'static [&'static str] {
    match request {
        Request::Run(_) => &["summary", "curve", "histograms", "cloud"],
        Request::Exact(_) => &["summary", "curve", "starts"],
        Request::Sweep(_) => {
            &["summary", "fits", "points", "curves", "cutoff", "profile", "growth", "window"]
        }
        Request::Couple(_) => &["summary", "curve"],
        Request::Sample(_) => &["summary", "statistics", "vertices", GRAPHS],
        Request::Burnin(_) => &["summary", "curve", "statistics"],
    }
}

/// Refuses a folder in which a new result of a request, or else of a benchmark, would overwrite something.
pub fn check_vacant(folder: &Path, request: Option<&Request>) -> Result<()> {
    for stem in request.map_or(&["bench"][..], stems) {
        let extensions = if *stem == GRAPHS { &[""][..] } else { &["json", "csv", "svg", "png"] };
        let mut paths = extensions.iter().map(|extension| folder.join(stem).with_extension(extension));
        if let Some(path) = paths.find(|path| path.symlink_metadata().is_ok()) {
            return Err(in_the_way(&path));
        }
    }
    Ok(())
}

/// The refusal to overwrite a file.
pub fn in_the_way(path: &Path) -> Error {
    invalid!("{} is in the way; nothing is overwritten, so choose another `out`", path.display())
}

/// Writes a report's JSON, tables, figures and graphs.
pub fn write_report(folder: &Folder, record: &Record, report: &Report) -> Result<()> {
    let folder = folder.path();
    write_json(&folder.join(SUMMARY), &json::record(record, Some(report)))?;
    for (name, table) in tables::of(report) {
        write_atomically(&folder.join(name), &table)?;
    }
    if let Report::Sample(sample) = report {
        write_graphs(folder, sample)?;
    }
    figures::of(report).iter().try_for_each(|figure| write_figure(folder, figure))
}

/// Writes a benchmark's JSON, table and figure.
pub fn write_bench(folder: &Folder, report: &bench::Report, object: &Value) -> Result<()> {
    write_json(&folder.path().join("bench.json"), object)?;
    write_atomically(&folder.path().join("bench.csv"), &tables::from_objects(&report.rows))?;
    write_figure(folder.path(), &figures::bench(report))
}

fn write_json(path: &Path, object: &Value) -> Result<()> {
    write_atomically(path, format!("{object:#}\n").as_bytes())
}

fn write_figure(folder: &Path, figure: &Figure) -> Result<()> {
    let path = folder.join(figure.name).with_extension("png");
    let (svg, png) = figure.render();
    write_atomically(&path.with_extension("svg"), svg.as_bytes())?;
    write_atomically(&path, &png.map_err(Error::io(&path))?)
}

fn write_graphs(folder: &Path, report: &sample::Report) -> Result<()> {
    let network = report.request.model.network();
    let graphs = folder.join(GRAPHS);
    if report.graphs.is_empty() {
        return Ok(());
    }
    write_atomically(&folder.join("vertices.csv"), &graph_files::vertex_table(network))?;
    std::fs::create_dir_all(&graphs).map_err(Error::io(&graphs))?;
    let digits = (report.request.graphs - 1).to_string().len();
    for (id, graph) in &report.graphs {
        let path = graphs.join(format!("graph-{id:0digits$}"));
        write_atomically(&path.with_extension("graphml"), &graph_files::graphml(network, graph))?;
        write_atomically(&path.with_extension("csv"), &graph_files::edge_list(graph))?;
    }
    Ok(())
}
