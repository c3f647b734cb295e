//! `run`: a measured curve, and where the chains are along it.

use super::hypercube::{
    self, PERIODIC, caption, curve_figure, one_start, prediction, too_few_steps, with_notes,
};
use super::snapshots::{Snapshots, bin_width};
use super::{Answer, Question, Table};
use crate::estimate::{Obstacle, chains_to_resolve};
use crate::experiment::{Run, RunMixingTime, RunReport};
use crate::histogram::Histogram;
use crate::model::LevelLaw;
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, INK, Mark};
use crate::output::tables::{from_objects, from_rows};
use crate::output::text::{self, count, optional, table};
use serde_json::Value;

impl Question for Run {
    fn asked(&self) -> Value {
        hypercube::asked(self)
    }

    fn file_stems(&self) -> &'static [&'static str] {
        &["curve", "histograms", "cloud"]
    }
}

impl Answer for RunReport {
    fn findings(&self) -> Vec<String> {
        findings(self)
    }

    fn main_figure(&self) -> Figure {
        curve(self)
    }

    fn other_figures(&self) -> Vec<Figure> {
        histogram_figures(self)
    }

    fn tables(&self) -> Vec<Table> {
        vec![
            ("curve.csv", from_objects(&self.curve)),
            ("histograms.csv", histogram_table(&self.request.times, &self.histograms)),
        ]
    }
}

fn findings(report: &RunReport) -> Vec<String> {
    if report.periodic {
        return vec![PERIODIC.into()];
    }
    let obstacle = |mixing: &RunMixingTime| {
        let time = mixing.measured;
        let cause = match time.reason? {
            Obstacle::TooFewChains => {
                let wanted = chains_to_resolve(time.eps).max(4 * report.histograms[0].total());
                format!("too few chains; try --chains {wanted}")
            }
            _ => too_few_steps(&report.request),
        };
        let lack =
            if time.t.is_some() { "The interval has no upper end for" } else { "The curve does not reach" };
        Some(format!("{lack} ε = {}: {cause}.", time.eps))
    };
    let notes = report
        .mixing_times
        .iter()
        .filter_map(obstacle)
        .chain([hypercube::relaxation(report.relaxation_time)])
        .chain(prediction(&report.request.model))
        .chain(one_start(&report.request));
    with_notes(mixing_table(&report.mixing_times), notes)
}

pub fn mixing_table(times: &[RunMixingTime]) -> String {
    let row = |mixing: &RunMixingTime| {
        let time = mixing.measured;
        let interval = format!("{} to {}", optional(time.t_lo, count), time.t_hi.map_or("?".into(), count));
        vec![time.eps.to_string(), optional(time.t, count), interval, optional(mixing.t_exact, count)]
    };
    table(&["ε", "mixing time", "95% interval", "exact"], 1, times.iter().map(row))
}

pub fn histogram_table(times: &[u32], histograms: &[Histogram]) -> Vec<u8> {
    let rows = times.iter().zip(histograms).flat_map(|(&t, histogram)| {
        histogram
            .cells()
            .iter()
            .map(move |cell| [t.into(), cell.ones.into(), cell.distance.into(), cell.total()])
    });
    from_rows(["t", "s", "d", "count"], rows.map(|row| row.map(|number| number.to_string())))
}

fn curve(report: &RunReport) -> Figure {
    let mut chart = Chart::of_distance("Distance to stationarity", report.request.steps());
    let estimates = || report.curve.iter().map(|point| (f64::from(point.estimate.t), point.estimate));
    chart.add_band(estimates().map(|(t, point)| [t, point.tv_lo, point.tv_hi]), COLOURS[0]);
    chart.add(Mark::Line, estimates().map(|(t, point)| (t, point.tv)), COLOURS[0], "estimate, 95% band");
    chart.add(
        Mark::Dotted,
        estimates().map(|(t, point)| (t, point.tv_plugin)),
        COLOURS[1],
        "raw histogram, biased upward",
    );
    chart.add(
        Mark::Dashed,
        report.curve.iter().filter_map(|point| Some((point.estimate.t.into(), point.tv_exact?))),
        INK,
        "exact",
    );
    curve_figure(
        chart,
        &report.request,
        format!("{}; {} chains", caption(&report.request), text::count(report.histograms[0].total())),
    )
}

fn histogram_figures(report: &RunReport) -> Vec<Figure> {
    let run = &report.request;
    let distances: Vec<_> = report.curve.iter().map(|point| point.estimate.tv).collect();
    let snapshots = Snapshots::new(&run.times, &report.histograms, &distances);
    let law = LevelLaw::new(&run.model);
    let bulk = law.bulk(1e-5);
    let width = bin_width(bulk.end() - bulk.start());
    let mut levels = snapshots.levels(width, caption(run));
    let points = bulk.step_by(width.div_ceil(2) as usize).map(|ones| (ones.into(), law.mass(ones)));
    levels.charts[0].add(Mark::Dashed, points, INK, "π");
    vec![levels, snapshots.cloud(caption(run))]
}
