//! Tidy CSV: one observation a row, and the columns that the JSON has.

use super::json::fields;
use super::text::whole;
use crate::experiment::{Report, run, sample, solve, sweep};
use crate::table;
use serde::Serialize;
use serde_json::{Value, json};

/// A report's tables, by file name.
pub fn of(report: &Report) -> Vec<(&'static str, Vec<u8>)> {
    match report {
        Report::Run(run) => {
            vec![("curve.csv", from_objects(&run.curve)), ("histograms.csv", histograms(run))]
        }
        Report::Exact(exact) if exact.request.worst => {
            vec![("curve.csv", from_objects(&exact.curve)), ("starts.csv", starts(exact))]
        }
        Report::Exact(exact) => vec![("curve.csv", from_objects(&exact.curve))],
        Report::Sweep(sweep) => {
            vec![
                ("fits.csv", from_objects(&sweep.fits)),
                ("points.csv", from_objects(&sweep.points)),
                ("curves.csv", curves(sweep)),
            ]
        }
        Report::Couple(couple) => vec![("curve.csv", from_objects(&couple.curve))],
        Report::Sample(sample) => vec![("statistics.csv", draws(sample))],
        Report::Burnin(burnin) => {
            let rows = burnin.statistics.iter().flat_map(|track| {
                track.curve.iter().map(|point| Joined {
                    first: json!({ "statistic": track.name, "start": track.start }),
                    second: point,
                })
            });
            vec![("curve.csv", from_objects(&burnin.curve)), ("statistics.csv", from_objects(rows))]
        }
    }
}

/// The fields of two objects.
#[derive(Serialize)]
struct Joined<A, B> {
    #[serde(flatten)]
    first: A,
    #[serde(flatten)]
    second: B,
}

fn histograms(report: &run::Report) -> Vec<u8> {
    let rows = report.request.times.iter().zip(&report.histograms).flat_map(|(&t, histogram)| {
        histogram
            .cells()
            .iter()
            .map(move |cell| [t.into(), cell.ones.into(), cell.distance.into(), cell.total()])
    });
    from_rows(["t", "s", "d", "count"], rows.map(|row| row.map(|number| number.to_string())))
}

fn starts(report: &solve::Report) -> Vec<u8> {
    let rows = report.by_start.iter().enumerate().flat_map(|(start, curve)| {
        report
            .request
            .run
            .times
            .iter()
            .zip(curve)
            .map(move |(t, tv)| [start.to_string(), t.to_string(), number(*tv)])
    });
    from_rows(["start", "t", "tv"], rows)
}

fn curves(report: &sweep::Report) -> Vec<u8> {
    from_objects(report.points.iter().flat_map(|point| {
        point.curve.iter().map(|(t, tv)| Joined {
            first: point.parameter,
            second: json!({ "n": point.n, "t": t, "tv": tv }),
        })
    }))
}

fn draws(report: &sample::Report) -> Vec<u8> {
    let header = ["chain".to_owned()]
        .into_iter()
        .chain(report.statistics.iter().map(|statistic| as_text(&statistic.name)));
    let row = |(index, id): (usize, &u32)| {
        [id.to_string()]
            .into_iter()
            .chain(report.statistics.iter().map(move |statistic| number(statistic.values[index])))
    };
    from_rows(header, report.ids.iter().enumerate().map(row))
}

/// One row for each object, with an empty cell for each null.
pub fn from_objects<T: Serialize>(objects: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut objects =
        objects.into_iter().filter_map(|object| fields(&object).as_object().cloned()).peekable();
    let header: Vec<_> = objects.peek().into_iter().flat_map(|object| object.keys().cloned()).collect();
    let cell = |value: Value| match value {
        Value::Null => String::new(),
        Value::String(text) => as_text(&text),
        other => other.to_string(),
    };
    from_rows(header, objects.map(|object| object.into_values().map(cell)))
}

pub fn from_rows(
    header: impl IntoIterator<Item = impl AsRef<[u8]>>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = writer
        .write_record(header)
        .and_then(|()| rows.into_iter().try_for_each(|row| writer.write_record(row)));
    written.expect("rows are as long as their header");
    writer.into_inner().expect("memory takes any bytes")
}

/// The shortest spelling that reads back as the same double, without a point if it is whole.
fn number(value: f64) -> String {
    whole(value).unwrap_or_else(|| format!("{value:?}"))
}

/// Users' text, with an apostrophe before anything that a spreadsheet would run as a formula.
pub fn as_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula && table::number(text).is_none() { format!("'{text}") } else { text.to_owned() }
}
