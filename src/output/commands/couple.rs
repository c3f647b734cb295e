//! `couple`: the share of pairs that have not met.

use super::hypercube::{self, caption, curve_figure, prediction, with_notes};
use super::{Answer, Question, Table};
use crate::experiment::{Couple, CoupleMixingTime, CouplePoint, CoupleReport};
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, INK, Mark};
use crate::output::tables::from_objects;
use crate::output::text::{count, optional, table};
use serde_json::Value;

impl Question for Couple {
    fn asked(&self) -> Value {
        let mut asked = hypercube::asked(&self.run);
        asked["coupling"] = self.coupling.name().into();
        asked
    }

    fn file_stems(&self) -> &'static [&'static str] {
        &["curve"]
    }
}

impl Answer for CoupleReport {
    fn findings(&self) -> Vec<String> {
        findings(self)
    }

    fn main_figure(&self) -> Figure {
        curve(self)
    }

    fn tables(&self) -> Vec<Table> {
        vec![("curve.csv", from_objects(&self.curve))]
    }
}

fn findings(report: &CoupleReport) -> Vec<String> {
    let name = report.request.coupling.name();
    let key = format!(
        "The upper curve is the share of pairs that have not met under the {name} coupling. It bounds the distance."
    );
    bounds(
        &report.curve,
        &report.mixing_times,
        [key].into_iter().chain(prediction(&report.request.run.model)),
    )
}

/// The table of bounds, and below it the notes and why any bound is missing.
pub fn bounds(
    curve: &[CouplePoint],
    times: &[CoupleMixingTime],
    notes: impl Iterator<Item = String>,
) -> Vec<String> {
    let row = |time: &CoupleMixingTime| {
        vec![time.eps.to_string(), optional(time.t_hi, count), optional(time.t_exact, count)]
    };
    let unmet = curve.last().map_or(1.0, |point| point.unmet);
    let unbounded = times.iter().filter(|time| time.t_hi.is_none()).map(|time| {
        let cause = if unmet > time.eps / 2.0 {
            "too few steps for the pairs to meet; raise --steps"
        } else {
            "too few chains; raise --chains"
        };
        format!("The bound does not reach ε = {}: {cause}.", time.eps)
    });
    with_notes(
        table(&["ε", "mixing time is at most", "exact"], 1, times.iter().map(row)),
        notes.chain(unbounded),
    )
}

fn curve(report: &CoupleReport) -> Figure {
    let run = &report.request.run;
    let title = format!("The {} coupling bounds the distance", report.request.coupling.name());
    curve_figure(unmet_chart(&title, &report.curve), run, caption(run))
}

pub fn unmet_chart(title: &str, curve: &[CouplePoint]) -> Chart {
    let mut chart = Chart::of_distance(title, curve.last().map_or(0, |point| point.t));
    let points = || curve.iter().map(|point| (f64::from(point.t), point));
    chart.add_band(points().map(|(t, point)| [t, point.unmet, point.unmet_hi]), COLOURS[1]);
    chart.add(Mark::Line, points().map(|(t, point)| (t, point.unmet)), COLOURS[1], "unmet pairs, 95% bound");
    chart.add(
        Mark::Line,
        points().filter_map(|(t, point)| Some((t, point.tv_exact?))),
        INK,
        "exact distance",
    );
    chart
}
