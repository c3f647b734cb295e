//! An answer as a few paragraphs for the terminal.

use super::commands::{Paragraph, answer};
use super::text::{count, printable, with_flags};
use crate::experiment::{Part, Record, Report, Study};

/// What was asked, a chart, the findings, and how to repeat them. Parameters are spelled as flags.
pub fn summary(record: &Record, report: &Report) -> String {
    spelled_summary(record, report, &with_flags)
}

/// The same, where `spell` rewrites the parameters in a sentence.
pub(crate) fn spelled_summary(record: &Record, report: &Report, spell: &dyn Fn(&str) -> String) -> String {
    let answer = answer(report);
    let figure = answer.main_figure();
    let warning = answer.warning().unwrap_or_default().to_owned();
    let mut paragraphs = vec![warning, printable(&answer.heading(&figure)), answer.terminal_chart(&figure)];
    paragraphs.extend(answer.findings().into_iter().map(|paragraph| match paragraph {
        Paragraph::Table(table) => table,
        Paragraph::Lines(lines) => {
            lines.iter().map(|line| printable(&spell(line))).collect::<Vec<_>>().join("\n")
        }
    }));
    paragraphs.extend(provenance(record));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n")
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
