//! Each answer as a few paragraphs for the terminal.

mod cube;
mod graphs;
mod machine;

pub use graphs::observed;
pub use machine::{bench, checks, devices};

use super::{figures, text};
use crate::experiment::{Part, Record, Report, Request};

/// A record's answer: what was asked, a chart, the findings, and how to repeat it.
pub fn record(record: &Record, report: &Report) -> String {
    let findings = match report {
        Report::Run(run) => cube::run(run),
        Report::Exact(exact) => cube::exact(exact),
        Report::Sweep(sweep) => cube::sweep(sweep),
        Report::Couple(couple) => cube::couple(couple),
        Report::Sample(sample) => graphs::sample(sample),
        Report::Burnin(burnin) => graphs::burnin(burnin),
    };
    let figure = figures::of(report).swap_remove(0);
    let title = match report {
        Report::Sweep(_) => format!("{}: {}", figure.title, figure.charts[0].title),
        _ => figure.title,
    };
    let paragraphs = [text::printable(&title), figure.charts[0].to_text()]
        .into_iter()
        .chain(findings)
        .chain(provenance(record));
    paragraphs.collect::<Vec<_>>().join("\n\n")
}

fn provenance(record: &Record) -> Option<String> {
    let job = record.job();
    let devices: Vec<_> = record.devices().iter().map(ToString::to_string).collect();
    let chains = match (&job.part, record.finished()) {
        (_, chains) if matches!(job.request, Request::Burnin(_)) => {
            format!("{} chains from each start", text::count(chains))
        }
        (part, chains) if *part == Part::WHOLE && chains == job.chains => {
            format!("{} chains", text::count(chains))
        }
        (&Part::Shard { index, count: count @ 2.. }, chains) => {
            format!("Shard {index} of {count}: {} of {} chains", text::count(chains), text::count(job.chains))
        }
        (_, chains) => format!("Only {} of {} chains", text::count(chains), text::count(job.chains)),
    };
    let line =
        format!("{chains} on {}; seed {}; digest {}", devices.join(", "), job.seed, &record.digest()[..16]);
    job.request.is_simulated().then_some(line)
}
