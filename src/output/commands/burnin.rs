//! `burnin`: the verdict, and its evidence.

use super::{Answer, MOST_CHARTS, Paragraph, Question, Table};
use crate::experiment::burnin::ProbeTraces;
use crate::experiment::{Basis, Burnin, BurninReport, Track, Verdict};
use crate::model::MarkovChain;
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, FAINT, INK, Mark};
use crate::output::json::fields;
use crate::output::tables::{Joined, from_objects};
use crate::output::text::{self, count, optional, significant, table};
use crate::text::counted;
use serde_json::{Value, json};

impl Question for Burnin {
    fn asked(&self) -> Value {
        let mut asked = self.chain.description();
        asked["start"] = fields(&self.starts);
        asked["eps"] = self.eps.into();
        asked["max_steps"] = self.max_steps.into();
        asked
    }

    fn file_stems(&self) -> &'static [&'static str] {
        &["curve", "statistics", "probes"]
    }
}

impl Answer for BurninReport {
    fn warning(&self) -> Option<&'static str> {
        (self.is_degenerate == Some(true)).then_some(DEGENERATE)
    }

    fn findings(&self) -> Vec<Paragraph> {
        findings(self)
    }

    fn main_figure(&self) -> Figure {
        bracket(self)
    }

    fn other_figures(&self) -> Vec<Figure> {
        [tracks(self)].into_iter().chain(probes(self)).collect()
    }

    fn tables(&self) -> Vec<Table<'_>> {
        let rows = self.statistics.iter().flat_map(|track| {
            track.curve.iter().map(|point| Joined {
                first: json!({ "statistic": track.name, "start": track.start }),
                second: point,
            })
        });
        let probes = (!self.probes.is_empty()).then(|| ("probes.csv", from_objects(&self.probes)));
        [("curve.csv", from_objects(&self.curve)), ("statistics.csv", from_objects(rows))]
            .into_iter()
            .chain(probes)
            .collect()
    }
}

/// What a number of steps rests on.
pub fn basis(basis: Basis, chain: &MarkovChain) -> &'static str {
    match basis {
        Basis::Monotone => "the meeting of the least and the greatest state, between which all others lie",
        Basis::Bounding => "a bounding chain, which shows when no site depends on the start any more",
        Basis::Lagged => {
            "the meeting of each chain with a copy that ran ahead, and the statistics and the sites"
        }
        Basis::Statistics if chain.simulator.can_meet() => {
            "when the statistics and the sites had forgotten the start; coupled copies were too slow to meet"
        }
        Basis::Statistics => {
            "when the statistics and the sites had forgotten the start; this chain has no coupling"
        }
        Basis::Means => {
            "the means of a few chains and their measured decay, for statistics that are taken to be normal"
        }
        Basis::Perfect => "exact draws",
    }
}

pub const DEGENERATE: &str = "The model is degenerate: the observed graph lies far outside what it gives, and no burn-in can mend that.";

fn findings(report: &BurninReport) -> Vec<Paragraph> {
    let row = |track: &Track| {
        let end = track.end().moments;
        let at_burnin = report.burnin.and_then(|burnin| track.curve.iter().rfind(|point| point.t <= burnin));
        let bias = optional(at_burnin, |point| {
            format!("{} ± {}", significant(point.bias, 2), significant(point.moments.se, 2))
        });
        let observed = optional(track.observed, |observed| text::statistic(observed, 6));
        vec![
            track.name.clone(),
            report.request.chain.start_name(&track.start),
            significant(end.mean, 6),
            significant(end.sd, 4),
            bias,
            observed,
        ]
    };
    let at_end = format!("mean at {}", count(report.steps));
    let kernel = report.request.chain.kernel();
    let mut verdict = vec![format!("Verdict: {report}.")];
    if let Some(burnin) = report.burnin {
        verdict.push(format!("Basis: {}.", basis(report.basis, &report.request.chain)));
        verdict.push(match report.thinning {
            Some(lag) => {
                format!("Thinning: draws {} steps apart have autocorrelations below 0.1.", count(lag))
            }
            None => "Thinning: no lag that was tried brought the autocorrelations below 0.1.".into(),
        });
        verdict.push(format!("These numbers hold for the {kernel} kernel only."));
        verdict.extend(report.request.chain.family.settings_elsewhere(burnin, report.thinning));
    } else if let (Verdict::NotMixed, Some(settles)) = (report.verdict, report.settles) {
        verdict.push(format!(
            "The starts settle after {} steps, but perhaps only within one phase. That is no burn-in.",
            count(settles)
        ));
    }
    let header = ["statistic", "start", &at_end, "sd", "bias at burn-in", "observed"];
    vec![Paragraph::Table(table(&header, 2, report.statistics.iter().map(row))), Paragraph::Lines(verdict)]
}

fn bracket(report: &BurninReport) -> Figure {
    let mut chart = Chart::of_distance(
        match report.verdict {
            Verdict::Mixed => "Distance to stationarity, from the worst of the starts",
            Verdict::NotMixed => "Not mixed: these curves show only what the starts reach",
            Verdict::Unknown => "No verdict: these curves show only what the starts reach",
        },
        report.steps,
    );
    let points = || report.curve.iter().map(|point| (f64::from(point.t), point));
    let upper = || points().filter_map(|(t, point)| Some([t, point.tv_lo, point.tv_hi?]));
    if report.basis.is_proof() {
        chart.add_band(upper(), COLOURS[0]);
        chart.add(Mark::Line, upper().map(|[t, _, high]| (t, high)), COLOURS[1], "upper bound");
    } else if report.burnin.is_some() {
        chart.add(Mark::Line, upper().map(|[t, _, high]| (t, high)), COLOURS[1], "estimate from pairs");
    }
    chart.add(Mark::Line, points().map(|(t, point)| (t, point.tv_lo)), COLOURS[0], "lower bound");
    let estimate = if matches!(report.basis, Basis::Statistics | Basis::Means) || report.burnin.is_none() {
        Mark::Line
    } else {
        Mark::Dotted
    };
    chart.add(
        estimate,
        points().map(|(t, point)| (t, point.tv_statistics)),
        COLOURS[2],
        if report.basis == Basis::Means {
            "estimate from the means"
        } else {
            "estimate from statistics and sites"
        },
    );
    chart.mark_noise((report.noise > 0.0).then_some(report.noise.min(1.0)));
    let eps = report.request.eps;
    chart.add(Mark::Dotted, [(0.0, eps), (report.steps.into(), eps)], COLOURS[6], format!("ε = {eps}"));
    chart.add(
        Mark::Dashed,
        report.burnin.into_iter().flat_map(|t| [(t.into(), 0.0), (t.into(), 1.0)]),
        INK,
        burnin_label(report),
    );
    if report.verdict == Verdict::NotMixed && report.settles.is_some() {
        // These curves can fall to zero although the law lies elsewhere.
        chart.title = "Not mixed: the starts have only settled".into();
        chart.y.label = "distance from their last law".into();
    }
    chart.spread_early_fall();
    Figure { name: "curve", title: report.request.chain.to_string(), charts: chart.with_tail() }
}

/// It says why the line lies after the time at which the estimate crosses ε.
fn burnin_label(report: &BurninReport) -> &'static str {
    match report.basis {
        Basis::Monotone | Basis::Bounding => "burn-in: where the upper bound reaches ε",
        Basis::Lagged => "burn-in: after the pairs meet, with a margin for a slow tail in the noise",
        Basis::Statistics | Basis::Perfect => {
            "burn-in: after the crossing, by a margin for a slow tail that noise could hide"
        }
        Basis::Means => "burn-in: where the estimate reaches 0.7 ε, as a margin for its error",
    }
}

fn tracks(report: &BurninReport) -> Figure {
    let chart = |tracks: &[Track]| {
        let mut chart = Chart::new(&tracks[0].name, "steps t", "mean ± sd");
        for (track, colour) in tracks.iter().zip(COLOURS.into_iter().cycle()) {
            let points = || track.curve.iter().map(|point| (f64::from(point.t), point.moments));
            chart.add_band(points().map(|(t, at)| [t, at.mean - at.sd, at.mean + at.sd]), colour);
            chart.add(
                Mark::Line,
                points().map(|(t, at)| (t, at.mean)),
                colour,
                format!("from {}", report.request.chain.start_name(&track.start)),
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
    let starts = report.starts.len();
    let of_model = report.statistics.chunks(starts).take(MOST_CHARTS - report.diagnostics.len() / starts);
    let charts = of_model.chain(report.diagnostics.chunks(starts)).map(chart).collect();
    Figure { name: "statistics", title: report.request.chain.to_string(), charts }
}

/// The long runs against the band in which the starts ended. The probes that stay apart are named.
fn probes(report: &BurninReport) -> Option<Figure> {
    /// The legend has room for this many names.
    const NAMED: usize = 4;
    let ProbeTraces { column, settled, probes, from_starts } = report.traces.as_ref()?;
    let title = match report.verdict {
        Verdict::Mixed if report.probes.iter().all(|probe| probe.joined) => "Every probe joins the starts",
        Verdict::NotMixed => "Long runs that do not end where the starts did",
        Verdict::Mixed | Verdict::Unknown => "The long runs and the probes",
    };
    let mut chart = Chart::new(title, "steps t", column);
    chart.x.is_logarithmic = true;
    let times = || probes.iter().flat_map(|(_, _, points)| points).chain(from_starts).map(|point| point.0);
    let span = [times().fold(f64::MAX, f64::min), times().fold(1.0, f64::max)];
    let (joined, apart): (Vec<_>, Vec<_>) = probes.iter().partition(|(_, has_joined, _)| *has_joined);
    for (index, (_, _, points)) in joined.iter().enumerate() {
        let label = if index == 0 {
            format!("{} that joined", counted(joined.len(), "probe"))
        } else {
            String::new()
        };
        chart.add(Mark::Thin, points.iter().copied(), FAINT, label);
    }
    chart.add_band(
        span.map(|t| [t, settled.mean - 2.0 * settled.sd, settled.mean + 2.0 * settled.sd]),
        COLOURS[0],
    );
    chart.add(Mark::Dashed, span.map(|t| (t, settled.mean)), COLOURS[0], "the starts settle, ± 2 sd");
    for (index, (name, _, points)) in apart.iter().enumerate() {
        let label = if index < NAMED {
            name.as_str()
        } else if index == NAMED {
            "others that stay apart"
        } else {
            ""
        };
        chart.add(Mark::Line, points.iter().copied(), COLOURS[1 + index.min(NAMED)], label);
    }
    chart.add(Mark::Line, from_starts.iter().copied(), INK, "long runs from the starts");
    // Dense probes begin far away, so the view keeps to where the chains end.
    let ends = apart
        .iter()
        .filter_map(|(_, _, points)| points.last())
        .chain(from_starts.last())
        .map(|point| point.1);
    let ends: Vec<_> =
        ends.chain([settled.mean - 6.0 * settled.sd, settled.mean + 6.0 * settled.sd]).collect();
    let [low, high] = [f64::min, f64::max].map(|extreme| ends.iter().copied().fold(settled.mean, extreme));
    let is_never_negative =
        probes.iter().flat_map(|(_, _, points)| points).chain(from_starts).all(|point| point.1 >= 0.0);
    let bottom = low - 0.1 * (high - low);
    chart.y.range =
        Some([if is_never_negative { bottom.max(0.0) } else { bottom }, high + 0.1 * (high - low)]);
    Some(Figure { name: "probes", title: report.request.chain.to_string(), charts: vec![chart] })
}
