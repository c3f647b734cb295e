//! An answer as a few paragraphs for the terminal.

use super::commands::answer;
use super::text::{count, printable};
use crate::experiment::{Part, Record, Report, Study};

/// What was asked, a chart, the findings, and how to repeat them. Parameters are spelled as flags.
pub fn summary(record: &Record, report: &Report) -> String {
    let answer = answer(report);
    let figure = answer.main_figure();
    let opening = [printable(&answer.heading(&figure)), figure.charts[0].to_text()];
    let paragraphs = opening.into_iter().chain(answer.findings()).chain(provenance(record));
    paragraphs.collect::<Vec<_>>().join("\n\n")
}

fn provenance(record: &Record) -> Option<String> {
    let job = &record.job;
    let devices: Vec<_> = record.devices().iter().map(|device| printable(&device.to_string())).collect();
    let done = count(record.finished());
    let chains = match job.part {
        Part::Shard { index, count: shards @ 2.. } => {
            format!("Shard {index} of {shards}: {done} of {} chains", count(job.chains))
        }
        _ if record.finished() == job.chains => format!("{done} chains"),
        _ => format!("Only {done} of {} chains", count(job.chains)),
    };
    let line = || {
        format!("{chains} on {}; seed {}; digest {}", devices.join(", "), job.seed, &record.digest()[..16])
    };
    record.request.is_simulated().then(line)
}
