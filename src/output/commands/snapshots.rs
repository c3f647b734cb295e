//! Where the chains of a curve are, at a few of its times.

use crate::histogram::{Cell, Histogram};
use crate::output::Figure;
use crate::output::chart::{Chart, Colour, Mark, outline, shade};
use crate::output::text::count;
use std::collections::BTreeMap;

/// Some histograms, with their labels and colours.
pub struct Snapshots<'a>(Vec<(&'a Histogram, String, Colour)>);

/// The width of the bins for S, if it spans this many values. An even one hides no mass of a chain that
/// keeps to one parity.
pub fn bin_width(span: u32) -> u32 {
    (span / 80 * 2).max(1)
}

impl<'a> Snapshots<'a> {
    /// The histograms nearest to some distances, and the last one.
    pub fn new(times: &[u32], histograms: &'a [Histogram], distances: &[f64]) -> Self {
        let first_below = |level: f64| distances.iter().position(|&distance| distance <= level);
        let last = times.len() - 1;
        let mut chosen: Vec<_> =
            [0.999, 0.9, 0.5, 0.2].into_iter().filter_map(first_below).chain([last]).collect();
        chosen.dedup();
        if chosen.len() < 3 {
            chosen = (1..=4).map(|quarter| last * quarter / 4).collect();
            chosen.dedup();
        }
        let snapshot = |(rank, &index): (usize, &usize)| {
            (&histograms[index], format!("t = {}", count(times[index])), shade(rank, chosen.len()))
        };
        Self(chosen.iter().enumerate().map(snapshot).collect())
    }

    /// The law of S, in bins of this width.
    pub fn levels(&self, width: u32, title: String) -> Figure {
        let mut chart = Chart::new("The number of ones, over time", "ones S", "probability");
        for (histogram, label, colour) in &self.0 {
            let cells = histogram.cells();
            let first = cells[0].ones / width;
            let mut counts = vec![0.0; (cells[cells.len() - 1].ones / width - first + 1) as usize];
            cells.iter().for_each(|cell| counts[(cell.ones / width - first) as usize] += cell.total() as f64);
            chart.add(
                Mark::Line,
                outline(f64::from(first * width) - 0.5, width.into(), &counts),
                *colour,
                label,
            );
        }
        Figure { name: "histograms", title, charts: vec![chart] }
    }

    pub fn cloud(&self, title: String) -> Figure {
        let mut chart = Chart::new(
            "The (S, d) cloud; area shows the share of chains",
            "ones S",
            "distance d from the start",
        );
        let snapshots = &self.0;
        let spacing = |value: fn(&Cell) -> u32| {
            let values = || snapshots.iter().flat_map(|(histogram, ..)| histogram.cells()).map(value);
            (values().max().unwrap_or(0) - values().min().unwrap_or(0)) / 120 * 2
        };
        let [across, up] =
            [spacing(|cell| cell.ones), spacing(|cell| cell.distance)].map(|spacing| spacing.max(1));
        for (histogram, label, colour) in snapshots {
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
        Figure { name: "cloud", title, charts: vec![chart] }
    }
}
