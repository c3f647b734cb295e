//! Where the chains are, at a few times along the fall of the curve.

use super::curves::caption;
use super::outline;
use crate::experiment::run::Report;
use crate::histogram::{Cell, Histogram};
use crate::model::LevelLaw;
use crate::output::chart::{Chart, Figure, INK, Mark, shade};
use crate::output::text;
use std::collections::BTreeMap;

/// The histograms nearest to some distances, and the last one, with their labels and colours.
fn snapshots(report: &Report) -> Vec<(&Histogram, String, String)> {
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

pub fn histograms(report: &Report) -> Figure {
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
        chart.add(Mark::Line, outline(f64::from(first * width) - 0.5, width.into(), &counts), &colour, label);
    }
    let levels = bulk.step_by(width.div_ceil(2) as usize);
    chart.add(Mark::Dashed, levels.map(|ones| (ones.into(), law.mass(ones))), INK, "π");
    Figure { name: "histograms", title: caption(&report.request), charts: vec![chart] }
}

pub fn cloud(report: &Report) -> Figure {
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
            colour,
            label,
        );
    }
    Figure { name: "cloud", title: caption(&report.request), charts: vec![chart] }
}
