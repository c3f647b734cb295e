//! `run`: a measured curve, and where the chains are along it.

use super::hypercube::{
    self, PERIODIC, caption, curve_figure, one_start, prediction, too_few_steps, with_notes,
};
use super::{Answer, Question, Table};
use crate::estimate::{Obstacle, chains_to_resolve};
use crate::experiment::{Run, RunMixingTime, RunReport};
use crate::histogram::{Cell, Histogram};
use crate::model::LevelLaw;
use crate::output::chart::{COLOURS, Chart, Colour, Figure, INK, Mark, outline, shade};
use crate::output::tables::{from_objects, from_rows};
use crate::output::text::{self, count, optional, table};
use serde_json::Value;
use std::collections::BTreeMap;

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
        vec![histograms(self), cloud(self)]
    }

    fn tables(&self) -> Vec<Table> {
        vec![("curve.csv", from_objects(&self.curve)), ("histograms.csv", histogram_table(self))]
    }
}

fn findings(report: &RunReport) -> Vec<String> {
    if report.periodic {
        return vec![PERIODIC.into()];
    }
    let row = |mixing: &RunMixingTime| {
        let time = mixing.measured;
        let interval = format!("{} to {}", optional(time.t_lo, count), time.t_hi.map_or("?".into(), count));
        vec![time.eps.to_string(), optional(time.t, count), interval, optional(mixing.t_exact, count)]
    };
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
    let times = table(&["ε", "mixing time", "95% interval", "exact"], 1, report.mixing_times.iter().map(row));
    let notes = report
        .mixing_times
        .iter()
        .filter_map(obstacle)
        .chain([hypercube::relaxation(report.relaxation_time)])
        .chain(prediction(&report.request.model))
        .chain(one_start(&report.request));
    with_notes(times, notes)
}

fn histogram_table(report: &RunReport) -> Vec<u8> {
    let rows = report.request.times.iter().zip(&report.histograms).flat_map(|(&t, histogram)| {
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
    chart.add(Mark::Dotted, estimates().map(|(t, point)| (t, point.tv_plugin)), COLOURS[1], "plug-in");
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

/// The histograms nearest to some distances, and the last one, with their labels and colours.
fn snapshots(report: &RunReport) -> Vec<(&Histogram, String, Colour)> {
    let first_below = |level: f64| report.curve.iter().position(|point| point.estimate.tv <= level);
    let last = report.curve.len() - 1;
    let mut chosen: Vec<_> =
        [0.999, 0.9, 0.5, 0.2].into_iter().filter_map(first_below).chain([last]).collect();
    chosen.dedup();
    if chosen.len() < 3 {
        chosen = (1..=4).map(|quarter| last * quarter / 4).collect();
        chosen.dedup();
    }
    let snapshot = |(rank, &index): (usize, &usize)| {
        (
            &report.histograms[index],
            format!("t = {}", text::count(report.request.times[index])),
            shade(rank, chosen.len()),
        )
    };
    chosen.iter().enumerate().map(snapshot).collect()
}

fn histograms(report: &RunReport) -> Figure {
    let law = LevelLaw::new(&report.request.model);
    let mut chart = Chart::new("The number of ones, over time", "ones S", "probability");
    let bulk = law.bulk(1e-5);
    // An even width hides no mass of a chain that keeps to one parity.
    let width = match (bulk.end() - bulk.start()) / 80 {
        0 => 1,
        width => 2 * width,
    };
    for (histogram, label, colour) in snapshots(report) {
        let cells = histogram.cells();
        let first = histogram.cells()[0].ones / width;
        let mut counts = vec![0.0; (cells[cells.len() - 1].ones / width - first + 1) as usize];
        cells.iter().for_each(|cell| counts[(cell.ones / width - first) as usize] += cell.total() as f64);
        chart.add(Mark::Line, outline(f64::from(first * width) - 0.5, width.into(), &counts), colour, label);
    }
    let levels = bulk.step_by(width.div_ceil(2) as usize);
    chart.add(Mark::Dashed, levels.map(|ones| (ones.into(), law.mass(ones))), INK, "π");
    Figure { name: "histograms", title: caption(&report.request), charts: vec![chart] }
}

fn cloud(report: &RunReport) -> Figure {
    let mut chart =
        Chart::new("The (S, d) cloud; area shows the share of chains", "ones S", "distance d from the start");
    let snapshots = snapshots(report);
    let spacing = |value: fn(&Cell) -> u32| {
        let values = || snapshots.iter().flat_map(|(histogram, ..)| histogram.cells()).map(value);
        (values().max().unwrap_or(0) - values().min().unwrap_or(0)) / 120 * 2
    };
    let [across, up] =
        [spacing(|cell| cell.ones), spacing(|cell| cell.distance)].map(|spacing| spacing.max(1));
    for (histogram, label, colour) in &snapshots {
        let mut dots = BTreeMap::<_, u64>::new();
        for cell in histogram.cells() {
            *dots.entry((cell.ones / across, cell.distance / up)).or_default() += cell.total();
        }
        let heaviest = dots.values().max().map_or(1.0, |&count| count as f64);
        let radii = dots.values().map(|&count| 0.4 + 5.0 * (count as f64 / heaviest).sqrt()).collect();
        let centre = |bin: u32, width: u32| f64::from(bin * width) + f64::from(width - 1) / 2.0;
        chart.add(
            Mark::Dots(radii),
            dots.keys().map(|&(x, y)| (centre(x, across), centre(y, up))),
            *colour,
            label,
        );
    }
    Figure { name: "cloud", title: caption(&report.request), charts: vec![chart] }
}
