//! Charts that make one picture, and how they are arranged.

use super::chart::{Chart, Series};
use serde_json::{Value, json};

/// One picture of a report.
#[derive(Clone, Debug)]
pub struct Figure {
    /// The name of its files.
    pub name: &'static str,
    /// What was run.
    pub title: String,
    /// At least one.
    pub(super) charts: Vec<Chart>,
}

/// Charts side by side. A place may be empty.
pub(super) struct Row<'a> {
    pub charts: Vec<Option<&'a Chart>>,
    /// Whether they are lower charts of the row above.
    pub is_below: bool,
}

impl Figure {
    /// Two columns keep text readable at the width of a page. Many charts take three.
    pub(super) fn columns(&self) -> usize {
        match self.charts.len() {
            1 => 1,
            2..=8 => 2,
            _ => 3,
        }
    }

    pub(super) fn rows(&self) -> Vec<Row<'_>> {
        let mut rows = Vec::new();
        for charts in self.charts.chunks(self.columns()) {
            let upper: Vec<_> = (0..self.columns()).map(|column| charts.get(column)).collect();
            let lower: Vec<_> = upper.iter().map(|&chart| chart?.below.as_deref()).collect();
            rows.push(Row { charts: upper, is_below: false });
            if lower.iter().any(Option::is_some) {
                rows.push(Row { charts: lower, is_below: true });
            }
        }
        rows
    }

    /// One series for each entry of the legend that all charts share.
    pub(super) fn legend(&self) -> Vec<&Series> {
        let mut entries: Vec<&Series> = Vec::new();
        for series in self.charts.iter().flat_map(|chart| &chart.series) {
            let is_listed =
                entries.iter().any(|entry| entry.label == series.label && entry.colour == series.colour);
            if !series.label.is_empty() && !is_listed {
                entries.push(series);
            }
        }
        entries
    }

    /// Its rows of charts as data, for other plotting libraries. The Python package draws from this.
    pub fn to_json(&self) -> Value {
        let chart = |chart: &Option<&Chart>| {
            chart.map(|chart| {
                let mut object = json!(chart);
                for (axis, range) in ["x", "y"].into_iter().zip(chart.ranges()) {
                    object[axis]["range"] = json!(range);
                }
                object
            })
        };
        let row = |row: &Row| json!({ "charts": row.charts.iter().map(chart).collect::<Vec<_>>(), "is_below": row.is_below });
        json!({ "name": self.name, "title": self.title, "rows": self.rows().iter().map(row).collect::<Vec<_>>() })
    }
}
