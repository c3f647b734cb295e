//! `burnin`: the verdict, and its evidence.

use super::{Answer, MOST_CHARTS, Question, Table};
use crate::experiment::{Basis, Burnin, BurninReport, Track};
use crate::model::Kernel;
use crate::output::chart::{COLOURS, Chart, Figure, INK, Mark};
use crate::output::json::{self, fields};
use crate::output::tables::{Joined, from_objects};
use crate::output::text::{self, count, optional, printable, significant, table, with_flags};
use serde_json::{Value, json};

impl Question for Burnin {
    fn asked(&self) -> Value {
        let mut asked = json::markov_chain(&self.chain);
        asked["start"] = fields(&self.starts);
        asked["eps"] = self.eps.into();
        asked["max_steps"] = self.max_steps.into();
        asked
    }

    fn file_stems(&self) -> &'static [&'static str] {
        &["curve", "statistics"]
    }
}

impl Answer for BurninReport {
    fn findings(&self) -> Vec<String> {
        findings(self)
    }

    fn main_figure(&self) -> Figure {
        bracket(self)
    }

    fn other_figures(&self) -> Vec<Figure> {
        vec![tracks(self)]
    }

    fn tables(&self) -> Vec<Table> {
        let rows = self.statistics.iter().flat_map(|track| {
            track.curve.iter().map(|point| Joined {
                first: json!({ "statistic": track.name, "start": track.start }),
                second: point,
            })
        });
        vec![("curve.csv", from_objects(&self.curve)), ("statistics.csv", from_objects(rows))]
    }
}

pub fn basis(basis: Basis, kernel: Kernel) -> &'static str {
    match basis {
        Basis::Monotone => {
            "the monotone coupling of whole graphs, which bounds the distance from every start"
        }
        Basis::Lagged => "the lagged coupling of whole graphs, checked against the starts' agreement",
        Basis::Statistics if kernel == Kernel::Tnt => {
            "the statistics alone, since tnt has no coupling; nothing bounds the distance from above"
        }
        Basis::Statistics => {
            "the statistics alone, since the coupled copies failed to meet; nothing bounds the distance from above"
        }
    }
}

fn findings(report: &BurninReport) -> Vec<String> {
    let row = |track: &Track| {
        let end = track.end().moments;
        let at_burnin = track.curve.iter().find(|point| Some(point.t) == report.burnin);
        let bias = optional(at_burnin, |point| {
            format!("{} ± {}", significant(point.bias, 2), significant(point.moments.se, 2))
        });
        let observed = optional(track.observed, |observed| text::statistic(observed, 6));
        vec![
            track.name.clone(),
            track.start.to_string(),
            significant(end.mean, 6),
            significant(end.sd, 4),
            bias,
            observed,
        ]
    };
    let at_end = format!("mean at {}", count(report.steps));
    let kernel = report.request.chain.kernel();
    let mut verdict = format!(
        "Verdict: {}.\nBasis: {}.",
        printable(&with_flags(&report.to_string())),
        basis(report.basis, kernel)
    );
    if let Some(thinning) = report.thinning {
        verdict +=
            &format!("\nThinning: draws {} steps apart have autocorrelations below 0.1.", count(thinning));
        verdict += &format!("\nThese numbers hold for the {kernel} kernel only.");
    }
    vec![
        table(
            &["statistic", "start", &at_end, "sd", "bias at burn-in", "observed"],
            2,
            report.statistics.iter().map(row),
        ),
        verdict,
    ]
}

fn bracket(report: &BurninReport) -> Figure {
    let mut chart =
        Chart::of_distance("Distance to stationarity, from the worst of the starts", report.steps);
    let points = || report.curve.iter().map(|point| (f64::from(point.t), point));
    chart.add_band(points().filter_map(|(t, point)| Some([t, point.tv_lo, point.tv_hi?])), COLOURS[0]);
    chart.add(
        Mark::Line,
        points().filter_map(|(t, point)| Some((t, point.tv_hi?))),
        COLOURS[1],
        "upper bound",
    );
    chart.add(Mark::Line, points().map(|(t, point)| (t, point.tv_lo)), COLOURS[0], "lower bound");
    let estimate = if report.basis == Basis::Statistics { Mark::Line } else { Mark::Dotted };
    chart.add(estimate, points().map(|(t, point)| (t, point.tv_statistics)), COLOURS[2], "statistics alone");
    let eps = report.request.eps;
    chart.add(Mark::Dotted, [(0.0, eps), (report.steps.into(), eps)], COLOURS[6], format!("ε = {eps}"));
    chart.add(
        Mark::Dashed,
        report.burnin.into_iter().flat_map(|t| [(t.into(), 0.0), (t.into(), 1.0)]),
        INK,
        "burn-in",
    );
    Figure { name: "curve", title: report.request.chain.to_string(), charts: vec![chart] }
}

fn tracks(report: &BurninReport) -> Figure {
    let chart = |tracks: &[Track]| {
        let mut chart = Chart::new(&tracks[0].name, "steps t", "mean ± sd");
        for (track, colour) in tracks.iter().zip(COLOURS) {
            let points = || track.curve.iter().map(|point| (f64::from(point.t), point.moments));
            chart.add_band(points().map(|(t, at)| [t, at.mean - at.sd, at.mean + at.sd]), colour);
            chart.add(
                Mark::Line,
                points().map(|(t, at)| (t, at.mean)),
                colour,
                format!("from {}", track.start),
            );
        }
        chart.add(
            Mark::Dashed,
            tracks[0].observed.into_iter().flat_map(|y| [(0.0, y), (report.steps.into(), y)]),
            INK,
            "observed",
        );
        // The complete graph's values would dwarf all that matters, so the view keeps to the ends.
        let ends = tracks
            .iter()
            .map(|track| track.end().moments)
            .flat_map(|end| [end.mean - 6.0 * end.sd, end.mean + 6.0 * end.sd]);
        let (low, high) = ends
            .chain(tracks[0].observed)
            .fold((f64::MAX, f64::MIN), |(low, high), y| (low.min(y), high.max(y)));
        let [bottom, top] = chart.ranges()[1];
        let room = 0.04 * (high - low);
        let is_never_negative =
            tracks.iter().flat_map(|track| &track.curve).all(|point| point.moments.mean >= 0.0);
        let bottom = if is_never_negative { bottom.max(0.0) } else { bottom };
        chart.x.range = Some([0.0, report.steps.into()]);
        chart.y.range = (low < high).then(|| [bottom.max(low - room), top.min(high + room)]);
        chart
    };
    let charts = report.by_statistic().take(MOST_CHARTS).map(chart).collect();
    Figure { name: "statistics", title: report.request.chain.to_string(), charts }
}
