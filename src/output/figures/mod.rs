//! The figures of each report. The first chart of the first figure is the one for the terminal.

mod curves;
mod graphs;
mod speed;
mod states;
mod sweep;

pub use speed::bench;

use super::{Chart, Figure};
use crate::experiment::Report;

/// A picture holds this many statistics or targets. The tables hold all.
const MOST_CHARTS: usize = 24;

/// A report's figures.
pub fn of(report: &Report) -> Vec<Figure> {
    match report {
        Report::Run(run) => vec![curves::measured(run), states::histograms(run), states::cloud(run)],
        Report::Exact(exact) => [curves::exact(exact)].into_iter().chain(curves::by_start(exact)).collect(),
        Report::Sweep(report) => sweep::all(report),
        Report::Couple(couple) => vec![curves::coupled(couple)],
        Report::Sample(sample) => vec![graphs::distributions(sample)],
        Report::Burnin(burnin) => vec![graphs::bracket(burnin), graphs::tracks(burnin)],
    }
}

/// A chart of distances from 0 to 1, over `steps` steps.
fn distance_chart(title: &str, steps: u32) -> Chart {
    let mut chart = Chart::new(title, "steps t", "total-variation distance");
    chart.x.range = Some([0.0, steps.into()]);
    chart.y.range = Some([0.0, 1.02]);
    chart
}

/// Counts in bins of equal width: the outline of their shares, per unit of x.
fn outline(first_edge: f64, width: f64, counts: &[f64]) -> Vec<(f64, f64)> {
    let total: f64 = counts.iter().sum();
    let edge = |bin: usize| first_edge + width * bin as f64;
    let tops = counts
        .iter()
        .enumerate()
        .flat_map(|(bin, count)| [bin, bin + 1].map(|side| (edge(side), count / total / width)));
    [(edge(0), 0.0)].into_iter().chain(tops).chain([(edge(counts.len()), 0.0)]).collect()
}
