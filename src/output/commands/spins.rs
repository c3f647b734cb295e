//! `run` and `couple` for spin systems.

use super::couple::{bounds, unmet_chart};
use super::hypercube::{PERIODIC, with_notes};
use super::run::{histogram_table, mixing_table};
use super::snapshots::{Snapshots, bin_width};
use super::{Answer, Question, Table};
use crate::estimate::{Obstacle, chains_to_resolve};
use crate::experiment::{
    Comparison, RunMixingTime, SpinCouple, SpinCoupleReport, SpinPoint, SpinRun, SpinRunReport,
};
use crate::model::Spins;
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, INK, Mark};
use crate::output::json::spin_system;
use crate::output::tables::from_objects;
use crate::output::text::{self, count, printable, significant, with_flags};
use serde_json::Value;

impl Question for SpinRun {
    fn asked(&self) -> Value {
        let mut asked = spin_system(&self.model);
        asked["start"] = self.start.into();
        asked
    }

    fn file_stems(&self) -> &'static [&'static str] {
        &["curve", "histograms", "cloud"]
    }
}

impl Answer for SpinRunReport {
    fn findings(&self) -> Vec<String> {
        if self.periodic {
            return vec![PERIODIC.into()];
        }
        let verdict = self
            .evidence
            .iter()
            .map(|evidence| format!("Verdict: not mixed: {}.", printable(&with_flags(evidence))));
        let obstacles = self.mixing_times.iter().filter_map(|time| obstacle(self, time));
        let notes = verdict.chain(key(self)).chain(obstacles).chain(theory(self));
        with_notes(mixing_table(&self.mixing_times), notes)
    }

    fn main_figure(&self) -> Figure {
        let title = if self.evidence.is_some() {
            "Not mixed: what is known of the distance"
        } else {
            "Distance to stationarity"
        };
        let mut chart = Chart::of_distance(title, self.steps);
        let series = |value: fn(&SpinPoint) -> Option<f64>| {
            self.curve.iter().filter_map(move |point| Some((point.t.into(), value(point)?)))
        };
        chart.add_band(
            self.curve.iter().map(|point| [point.t.into(), point.tv_lo, point.tv_hi.unwrap_or(1.0)]),
            COLOURS[0],
        );
        chart.add(Mark::Line, series(|point| point.tv_hi), COLOURS[1], "upper bound, whole state");
        chart.add(Mark::Line, series(|point| point.tv), COLOURS[0], "estimate for (S, d)");
        let lower = if self.compared_with.is_some() { Mark::Dotted } else { Mark::Line };
        chart.add(lower, series(|point| Some(point.tv_lo)), COLOURS[2], "lower bound, whole state");
        chart.add(Mark::Dashed, series(|point| point.tv_exact), INK, "exact, whole state");
        chart.mark_cutoff(self.predicted_cutoff);
        let title = format!("{}; {} chains", caption(&self.request), count(self.histograms[0].total()));
        Figure { name: "curve", title, charts: chart.with_tail() }
    }

    fn other_figures(&self) -> Vec<Figure> {
        let distances: Vec<_> = self.curve.iter().map(|point| point.tv.unwrap_or(1.0)).collect();
        let snapshots = Snapshots::new(&times(self), &self.histograms, &distances);
        let last = self.histograms[self.histograms.len() - 1].cells();
        let width = bin_width(last[last.len() - 1].ones - last[0].ones);
        vec![snapshots.levels(width, caption(&self.request)), snapshots.cloud(caption(&self.request))]
    }

    fn tables(&self) -> Vec<Table> {
        vec![
            ("curve.csv", from_objects(&self.curve)),
            ("histograms.csv", histogram_table(&times(self), &self.histograms)),
        ]
    }
}

fn times(report: &SpinRunReport) -> Vec<u32> {
    report.curve.iter().map(|point| point.t).collect()
}

fn caption(run: &SpinRun) -> String {
    format!("{}, from {}", run.model, text::start(run.start, run.model.sites()))
}

fn coupling(model: &Spins) -> &'static str {
    if model.simulator().is_monotone() { "the monotone coupling" } else { "a bounding chain" }
}

/// Which curve is which.
fn key(report: &SpinRunReport) -> [String; 2] {
    let estimate = match report.compared_with {
        Some(Comparison::MetChains) => "The mixing time is that of (S, d); the whole state may need longer.",
        Some(Comparison::BurntInChains) => {
            "The mixing time is that of (S, d), measured against the chains after a burn-in that is not proved."
        }
        Some(Comparison::MirroredChains) => {
            "The estimate takes π for an equal mixture of this phase and its mirror image."
        }
        Some(Comparison::Enumeration) => {
            "The estimate for (S, d) is measured against π, from a table of all states."
        }
        None => "There is no estimate, as nothing can stand in for π.",
    };
    let edges = if report.curve[0].tv_hi.is_some() {
        format!(
            "The interval is guaranteed for the whole state. Its upper end, from {}, holds for every start.",
            coupling(&report.request.model)
        )
    } else {
        "The lower end of the interval is guaranteed for the whole state. No coupling closes, so it has no upper end.".into()
    };
    [estimate.into(), edges]
}

fn obstacle(report: &SpinRunReport, mixing: &RunMixingTime) -> Option<String> {
    let time = mixing.measured;
    let cause = match time.reason? {
        Obstacle::TooFewChains => format!("too few chains; try --chains {}", 2 * chains_to_resolve(time.eps)),
        Obstacle::TooFewSteps => format!("too few steps; raise --steps above {}", count(report.steps)),
        Obstacle::Periodic | Obstacle::NotMixed | Obstacle::NoUpperBound => return None,
    };
    let curve = if time.t.is_some() { "upper bound" } else { "estimate" };
    Some(format!("The {curve} does not reach ε = {}: {cause}.", time.eps))
}

fn theory(report: &SpinRunReport) -> impl Iterator<Item = String> {
    let run = &report.request;
    let relaxation =
        report.relaxation_time.map(|time| format!("The relaxation time is {} steps.", significant(time, 4)));
    let cutoff = run.model.cutoff_constant().zip(report.predicted_cutoff).map(|(constant, time)| {
        format!(
            "Predicted cutoff: {} n ln n = {} steps, within a window of order n.",
            significant(constant, 4),
            count(time.round() as u64)
        )
    });
    let start = (!report.is_slow_start && report.compared_with.is_some()).then(|| {
        format!(
            "The estimate is for one start, {}. Another may be slower.",
            text::start(run.start, run.model.sites())
        )
    });
    [relaxation, cutoff, start].into_iter().flatten()
}

impl Question for SpinCouple {
    fn asked(&self) -> Value {
        let mut asked = spin_system(&self.run.model);
        asked["start"] = "worst".into();
        asked["coupling"] =
            if self.run.model.simulator().is_monotone() { "monotone" } else { "bounding" }.into();
        asked
    }

    fn file_stems(&self) -> &'static [&'static str] {
        &["curve"]
    }
}

impl Answer for SpinCoupleReport {
    fn findings(&self) -> Vec<String> {
        let key = format!(
            "The upper curve is the share of pairs that have not met under {}. It bounds the distance from every start.",
            coupling(&self.request.run.model)
        );
        let never = self.curve.iter().all(|point| point.unmet == 1.0).then(|| {
            "No pair has met. They may never do, even if the chain mixes; `flipmix burnin` has other ways to tell.".into()
        });
        bounds(&self.curve, &self.mixing_times, [key].into_iter().chain(never))
    }

    fn main_figure(&self) -> Figure {
        let model = &self.request.run.model;
        let chart = unmet_chart(&format!("The bound from {}", coupling(model)), &self.curve);
        Figure { name: "curve", title: model.to_string(), charts: chart.with_tail() }
    }

    fn tables(&self) -> Vec<Table> {
        vec![("curve.csv", from_objects(&self.curve))]
    }
}
