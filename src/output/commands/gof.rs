//! `gof`: ergm's table, and its box plots.

use super::sample::how_drawn;
use super::{Answer, Paragraph, Question, Table};
use crate::experiment::{Distribution, Gof, GofReport, GofRow, SOURCES};
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, FAINT, INK, Mark};
use crate::output::json::fields;
use crate::output::tables::from_objects;
use crate::output::text::{count, significant, statistic, table};
use serde_json::Value;

/// A row whose p-value is below this is pointed out.
const LEVEL: f64 = 0.05;

impl Question for Gof {
    fn asked(&self) -> Value {
        self.sample.asked()
    }

    fn file_stems(&self) -> &'static [&'static str] {
        &["gof"]
    }
}

impl Answer for GofReport {
    fn warning(&self) -> Option<&'static str> {
        self.sample.warning()
    }

    fn findings(&self) -> Vec<Paragraph> {
        let row = |row: &GofRow| {
            let [observed, lo, hi] = [row.observed, row.lo, row.hi].map(|value| statistic(value, 5));
            let p = format!("{:.3}{}", row.p, if row.p < LEVEL { " *" } else { "  " });
            vec![
                text(&fields(&row.distribution)),
                text(&row.value),
                observed,
                lo,
                significant(row.mean, 4),
                hi,
                p,
            ]
        };
        let rows = table(
            &["distribution", "value", "observed", "least", "mean", "greatest", "p    "],
            2,
            self.rows.iter().map(row),
        );
        let key = format!(
            "p is twice the share of the draws at or beyond the observed count. {} of {} rows have p below {LEVEL} (*).",
            self.rows.iter().filter(|row| row.p < LEVEL).count(),
            self.rows.len()
        );
        let of_distances = (!self.sample.large_graphs.is_empty())
            .then(|| format!("The distances are those from {SOURCES} evenly spaced vertices to all others."));
        vec![
            Paragraph::Table(rows),
            Paragraph::Lines([key].into_iter().chain(of_distances).collect()),
            how_drawn(&self.sample),
        ]
    }

    fn main_figure(&self) -> Figure {
        let title = format!(
            "Observed against {} draws: {}",
            count(self.sample.ids.len() as u64),
            self.sample.request.model
        );
        Figure {
            name: "gof",
            title,
            charts: self.rows.chunk_by(|a, b| a.distribution == b.distribution).map(box_plots).collect(),
        }
    }

    fn tables(&self) -> Vec<Table<'_>> {
        vec![("gof.csv", from_objects(&self.rows))]
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Counts are shown as shares of their total. The model's statistics have no common scale, so each is shown in
/// units of its own 95% range.
fn box_plots(rows: &[GofRow]) -> Chart {
    let (title, x_label, y_label) = match rows[0].distribution {
        Distribution::Degree => ("Degree", "degree", "share of vertices"),
        Distribution::Idegree => ("In-degree", "in-degree", "share of vertices"),
        Distribution::Odegree => ("Out-degree", "out-degree", "share of vertices"),
        Distribution::B1degree => ("Degree in the first mode", "degree", "share of vertices"),
        Distribution::B2degree => ("Degree in the second mode", "degree", "share of vertices"),
        Distribution::Esp => ("Shared partners of edges", "shared partners", "edges"),
        Distribution::Dsp => ("Shared partners of pairs", "shared partners", "share of pairs"),
        Distribution::Distance => ("Geodesic distance", "distance", "share of pairs"),
        Distribution::Model => ("The model's statistics", "", "from the median, in 95% ranges"),
    };
    let total = if y_label.starts_with("share") { rows.iter().map(|row| row.observed).sum() } else { 1.0 };
    let scaled = |row: &GofRow, value: f64| match (row.distribution, row.quantiles) {
        (Distribution::Model, [low, _, median, _, high]) => {
            (value - median) / if high > low { high - low } else { 1.0 }
        }
        _ => value / total,
    };
    let mut chart = Chart::new(title, x_label, y_label);
    chart.x.categories = rows.iter().map(|row| text(&row.value)).collect();
    let places = || (1..).map(f64::from).zip(rows);
    let boxes = places().map(|(_, row)| row.quantiles.map(|quantile| scaled(row, quantile))).collect();
    let medians = places().map(|(x, row)| (x, scaled(row, row.quantiles[2])));
    chart.add(Mark::Boxes(boxes), medians, FAINT, "draws: middle half, and 95%");
    // Pairs without a path, and the model's statistics, have no place on a line.
    let observed = || places().map(|(x, row)| (x, scaled(row, row.observed), row));
    chart.add(
        Mark::Line,
        observed().filter(|(.., row)| row.value.is_number()).map(|(x, y, _)| (x, y)),
        INK,
        "",
    );
    for (is_unusual, colour, label) in [(false, INK, "observed"), (true, COLOURS[1], "observed, p < 0.05")] {
        let points = observed().filter(|(.., row)| (row.p < LEVEL) == is_unusual).map(|(x, y, _)| (x, y));
        chart.add(Mark::Dots(Vec::new()), points, colour, label);
    }
    chart
}
