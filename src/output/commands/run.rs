//! `run`: a measured curve, and where the chains are along it.

use super::curves::{
    self, PERIODIC, caption, curve_figure, one_start, prediction, relaxation, too_few_steps,
};
use super::snapshots::{Snapshots, bin_width};
use super::{Answer, Paragraph, Question, Table, statistics};
use crate::estimate::{Obstacle, chains_to_resolve};
use crate::experiment::{COUNTS, Comparison, Run, RunMixingTime, RunPoint, RunReport, Verdict};
use crate::model::Start;
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, INK, Mark};
use crate::output::tables::{from_objects, from_rows};
use crate::output::text::{count, optional, significant, table};
use serde_json::Value;

impl Question for Run {
    fn asked(&self) -> Value {
        curves::asked(&self.setup)
    }

    fn file_stems(&self) -> &'static [&'static str] {
        match &self.setup.watched {
            watched if watched.traces > 0 => &["curve", "histograms", "cloud", "statistics", "traces"],
            watched if watched.is_empty() => &["curve", "histograms", "cloud"],
            _ => &["curve", "histograms", "cloud", "statistics"],
        }
    }
}

impl Answer for RunReport {
    fn findings(&self) -> Vec<Paragraph> {
        if self.periodic {
            return vec![Paragraph::Lines(vec![PERIODIC.into()])];
        }
        let setup = &self.request.setup;
        let verdict = if self.verdict == Verdict::Unknown { "unknown" } else { "not mixed" };
        let mut lines = Vec::new();
        lines.extend(
            self.evidence.as_ref().map(|evidence| format!("Verdict: {verdict}: {evidence}. See `burnin()`.")),
        );
        lines.extend(self.is_outdated.then(|| curves::OUTDATED.into()));
        lines.extend(key(self));
        lines.extend(self.mixing_times.iter().filter_map(|time| obstacle(self, time)));
        lines.extend(measured_relaxation(self).or_else(|| relaxation(&setup.chain, self.relaxation_time)));
        lines.extend(prediction(&setup.chain));
        lines.extend(self.compared_with.and(one_start(setup)));
        let statistics = statistics::summary(&self.statistics, setup.eps.first().copied());
        [mixing_table(&self.mixing_times)]
            .into_iter()
            .chain(statistics)
            .chain([Paragraph::Lines(lines)])
            .collect()
    }

    fn main_figure(&self) -> Figure {
        let title = if self.evidence.is_some() && self.verdict == Verdict::NotMixed {
            "Not mixed: what is known of the distance"
        } else {
            "Distance to stationarity"
        };
        let mut chart = Chart::of_distance(title, self.steps);
        let series = |value: fn(&RunPoint) -> f64| {
            self.curve.iter().map(move |point| (point.estimate.t.into(), value(point)))
        };
        let estimates = self.curve.iter().map(|point| point.estimate);
        // Without an upper edge, the band reaches 1.
        chart
            .add_band(estimates.map(|point| [point.t.into(), point.tv_lo, point.tv_hi.min(1.0)]), COLOURS[0]);
        if self.compared_with == Some(Comparison::Formula) {
            chart.add(Mark::Line, series(|point| point.estimate.tv), COLOURS[0], "estimate, 95% band");
            chart.add(
                Mark::Dotted,
                series(|point| point.estimate.tv_plugin),
                COLOURS[1],
                "raw histogram, biased upward",
            );
        } else {
            chart.add(
                Mark::Line,
                series(|point| point.estimate.tv_hi),
                COLOURS[1],
                "upper bound, whole state",
            );
            chart.add(
                Mark::Line,
                series(|point| point.estimate.tv),
                COLOURS[0],
                format!("estimate, decided by {}", witness(self)),
            );
            let lower = if self.compared_with.is_some() { Mark::Dotted } else { Mark::Line };
            chart.add(lower, series(|point| point.estimate.tv_lo), COLOURS[2], "lower bound, whole state");
        }
        chart.add(Mark::Dashed, series(|point| point.tv_exact.unwrap_or(f64::NAN)), INK, "exact");
        chart.mark_noise(self.compared_with.map(|_| self.noise));
        let setup = &self.request.setup;
        curve_figure(chart, &setup.chain, format!("{}; {} chains", caption(setup), count(self.chains())))
    }

    fn other_figures(&self) -> Vec<Figure> {
        let setup = &self.request.setup;
        let distances: Vec<_> = self.curve.iter().map(|point| point.estimate.tv).collect();
        let snapshots = Snapshots::new(&self.times(), &self.histograms, &distances);
        let law = setup.chain.levels();
        let last = self.histograms[self.histograms.len() - 1].cells();
        let bulk = law.as_ref().map_or(last[0].ones..=last[last.len() - 1].ones, |law| law.bulk(1e-5));
        let width = bin_width(bulk.end() - bulk.start());
        let mut levels = snapshots.levels(width, caption(setup));
        if let Some(law) = law {
            let points = bulk.step_by(width.div_ceil(2) as usize).map(|ones| (ones.into(), law.mass(ones)));
            levels.charts[0].add(Mark::Dashed, points, INK, "π");
        }
        // Chains with random starts have no d.
        let cloud = (setup.start != Start::Random).then(|| snapshots.cloud(caption(setup)));
        let levels = setup.chain.family.fixed_ones().is_none().then_some(levels);
        levels
            .into_iter()
            .chain(cloud)
            .chain(statistics::figure(&self.statistics, &self.traces, caption(setup)))
            .collect()
    }

    fn tables(&self) -> Vec<Table<'_>> {
        let has_distance = self.request.setup.start != Start::Random;
        let cells = self.times().into_iter().zip(&self.histograms).flat_map(move |(t, histogram)| {
            histogram.cells().iter().map(move |cell| {
                let distance = if has_distance { cell.distance.to_string() } else { String::new() };
                [t.to_string(), cell.ones.to_string(), distance, cell.total().to_string()]
            })
        });
        let mut tables = vec![
            ("curve.csv", from_objects(&self.curve)),
            ("histograms.csv", from_rows(["t", "s", "d", "count"], cells)),
        ];
        tables.extend(
            statistics::curve_table(&self.statistics).into_iter().chain(statistics::trace_table(self)),
        );
        tables
    }
}

/// Chains with random starts have no d.
fn witness(report: &RunReport) -> String {
    let name = report.decider().witness;
    if name == COUNTS && report.request.setup.start == Start::Random { "S".into() } else { name }
}

fn measured_relaxation(report: &RunReport) -> Option<String> {
    if report.relaxation_time.is_none()
        && !report.request.setup.chain.is_lumped()
        && report.evidence.is_none()
    {
        return Some("The relaxation time could not be told from these chains.".into());
    }
    let [time, error] = [significant(report.relaxation_time?, 3), significant(report.relaxation_time_se?, 2)];
    let statistic = report.relaxation_witness.as_ref()?;
    Some(format!(
        "The relaxation time is {time} ± {error} steps, as far as the autocorrelation of {statistic} shows it."
    ))
}

fn mixing_table(times: &[RunMixingTime]) -> Paragraph {
    let row = |mixing: &RunMixingTime| {
        let time = mixing.measured;
        let interval = format!("{} to {}", optional(time.t_lo, count), time.t_hi.map_or("?".into(), count));
        vec![time.eps.to_string(), optional(time.t, count), interval, optional(mixing.t_exact, count)]
    };
    Paragraph::Table(table(&["ε", "mixing time", "95% interval", "exact"], 1, times.iter().map(row)))
}

/// What the estimate and its interval are of, unless that is simply the whole state.
fn key(report: &RunReport) -> Vec<String> {
    let witnesses = format!("the slowest witness, {}", witness(report));
    let estimate = match report.compared_with {
        Some(Comparison::Formula) => return Vec::new(),
        Some(Comparison::MetChains | Comparison::DirectDraws) => {
            format!("The mixing time is that of {witnesses}; the whole state may need longer.")
        }
        Some(Comparison::BurntInChains) => {
            format!(
                "The mixing time is that of {witnesses}, measured against the chains after a burn-in that is not proved."
            )
        }
        Some(Comparison::MirroredChains) => {
            "The estimate takes π for an equal mixture of this phase and its mirror image.".into()
        }
        Some(Comparison::Enumeration) => {
            format!(
                "The estimate is that of {witnesses}. It is measured against π, from a table of all states."
            )
        }
        None => "There is no estimate, as nothing can stand in for π.".into(),
    };
    let edges = if report.request.has_pairs() && report.curve[0].unmet.is_none() {
        "The lower end of the interval is guaranteed for the whole state. No coupled pair is done yet, so it has no upper end.".into()
    } else if report.request.has_pairs() {
        let chain = &report.request.setup.chain;
        let source = if chain.pairs_enclose_every_start() {
            format!(", from {}, holds for every start", curves::enclosing_pair(chain))
        } else {
            " comes from coupling each chain with a copy that began in π".into()
        };
        format!("The interval is guaranteed for the whole state. Its upper end{source}.")
    } else {
        "The lower end of the interval is guaranteed for the whole state. No coupling closes, so it has no upper end.".into()
    };
    vec![estimate, edges]
}

fn obstacle(report: &RunReport, mixing: &RunMixingTime) -> Option<String> {
    let time = mixing.measured;
    let cause = match time.reason? {
        // The run was interrupted, and its key says so.
        _ if report.request.has_pairs() && report.curve[0].unmet.is_none() && time.t.is_some() => {
            return None;
        }
        Obstacle::TooFewChains => {
            format!(
                "too few chains; try `chains = {}`",
                (2 * chains_to_resolve(time.eps)).max(4 * report.chains())
            )
        }
        Obstacle::TooFewSteps => too_few_steps(&report.request.setup.chain, report.steps),
        Obstacle::TooFewTimes => {
            let cause = curves::too_few_times(&report.request.setup);
            return Some(format!("The curve gives no time for ε = {}: {cause}.", time.eps));
        }
        Obstacle::Barrier => {
            return Some(format!("The curve gives no time for ε = {}: {}.", time.eps, curves::BARRIER));
        }
        Obstacle::Periodic | Obstacle::NotMixed | Obstacle::NoUpperBound => return None,
    };
    let lack =
        if time.t.is_some() { "The interval has no upper end for" } else { "The curve does not reach" };
    Some(format!("{lack} ε = {}: {cause}.", time.eps))
}
