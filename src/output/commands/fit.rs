//! `fit`: the estimates, and whether they can be trusted.

use super::{Answer, MOST_CHARTS, Paragraph, Question, Table};
use crate::experiment::{Fit, FitCoefficient, FitReport, FitStatistic, Verdict};
use crate::model::Family;
use crate::model::ergm::{infinity, is_offset};
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, FAINT, INK, Mark};
use crate::output::tables::from_objects;
use crate::output::text::{count, optional, significant, table};
use crate::text::counted;
use serde_json::{Value, json};

impl Question for Fit {
    fn asked(&self) -> Value {
        let mut asked = self.model.description();
        // Those are the answer.
        asked["model"].as_object_mut().map(|model| model.shift_remove("coef"));
        asked["kernel"] = json!(self.model.kernel());
        asked["target_stats"] = json!(self.options.target_stats);
        asked["max_steps"] = json!(self.options.max_steps);
        asked
    }

    fn file_stems(&self) -> &'static [&'static str] {
        &["coefficients", "statistics", "curve", "probes"]
    }
}

impl Answer for FitReport {
    fn warning(&self) -> Option<&'static str> {
        match self.verdict {
            _ if !self.converged => Some(
                "This is no sound fit: the fitted model has another phase, and these estimates fit only one.",
            ),
            Some(Verdict::NotMixed | Verdict::Unknown) => {
                Some("The fitted model was not shown to mix, so these estimates may be wrong.")
            }
            _ => None,
        }
    }

    fn findings(&self) -> Vec<Paragraph> {
        let row = |coefficient: &FitCoefficient| {
            vec![
                coefficient.name.clone(),
                infinity(coefficient.estimate)
                    .map_or_else(|| significant(coefficient.estimate, 5), String::from),
                optional(coefficient.se, |se| significant(se, 4)),
                optional(coefficient.mc_se, |error| significant(error, 2)),
                optional(coefficient.z, |z| format!("{z:.2}")),
                optional(coefficient.p, |p| if p < 1e-4 { "<0.0001".into() } else { format!("{p:.4}") }),
            ]
        };
        let header = ["term", "estimate", "se", "Monte Carlo se", "z", "p"];
        vec![
            Paragraph::Table(table(&header, 1, self.coefficients.iter().map(row))),
            Paragraph::Lines(explanation(self)),
        ]
    }

    fn main_figure(&self) -> Figure {
        let title = format!(
            "The fitted model against its targets, on {} vertices",
            count(self.model.network().names().len() as u64)
        );
        let charts = self
            .statistics
            .chunks(MOST_CHARTS / 2)
            .take(4)
            .map(|statistics| against_targets(statistics, self.iterations > 0));
        Figure { name: "statistics", title, charts: charts.collect() }
    }

    fn heading(&self, _main_figure: &Figure) -> String {
        let network = self.model.network();
        format!("Maximum likelihood on {} vertices, {}", count(network.names().len() as u64), network.kind())
    }

    /// Boxes cannot be drawn in dots, and the table says more.
    fn terminal_chart(&self, _main_figure: &Figure) -> String {
        String::new()
    }

    fn other_figures(&self) -> Vec<Figure> {
        let of_check = self
            .check
            .iter()
            .flat_map(|check| [check.main_figure()].into_iter().chain(check.other_figures()));
        of_check.filter(|figure| figure.name != "statistics").collect()
    }

    fn tables(&self) -> Vec<Table<'_>> {
        let row = |statistic: &FitStatistic| json!({ "name": statistic.name, "target": statistic.target, "mean": statistic.mean, "sd": statistic.sd });
        vec![
            ("coefficients.csv", from_objects(&self.coefficients)),
            ("statistics.csv", from_objects(self.statistics.iter().map(row))),
        ]
    }
}

fn explanation(report: &FitReport) -> Vec<String> {
    let is_at_extreme =
        |coefficient: &&FitCoefficient| coefficient.se.is_none() && !is_offset(&coefficient.name);
    let mut lines: Vec<_> = report
        .coefficients
        .iter()
        .filter(is_at_extreme)
        .map(|coefficient| {
            format!(
                "{} is at its extreme value, 0, so its estimate is -Inf. The others are fitted given that.",
                coefficient.name
            )
        })
        .collect();
    if report.iterations == 0 {
        lines.push(
            "The edges are independent, so the estimates are exact, and the model has only one phase.".into(),
        );
        return lines;
    }
    lines.push(format!(
        "After {}, fresh chains of {} {} steps gave the targets as their means.",
        counted(report.iterations as usize - 1, "iteration"),
        count(report.steps),
        report.model.kernel()
    ));
    if report.has_missing_pairs {
        lines.push(
            "With missing pairs the likelihood may have several maxima, and this one may not be the highest."
                .into(),
        );
    }
    lines.push(match (&report.check, &report.evidence) {
        (Some(check), Some(evidence)) => {
            format!(
                "Verdict: {}: {evidence}.",
                if check.verdict == Verdict::Unknown { "unknown" } else { "not mixed" }
            )
        }
        (Some(check), None) => format!("Verdict: {check}."),
        (None, _) => "No search has looked for other phases, so this fit is unchecked.".into(),
    });
    lines
}

/// The statistics have no common scale, so each is shown in its own standard deviations.
fn against_targets(statistics: &[FitStatistic], is_simulated: bool) -> Chart {
    let mut chart = Chart::new("", "", "from the target, in standard deviations");
    chart.x.categories = statistics.iter().map(|statistic| statistic.name.clone()).collect();
    let scaled = |statistic: &FitStatistic, value: f64| (value - statistic.target) / statistic.sd;
    let places = || (1..).map(f64::from).zip(statistics);
    let boxes = statistics
        .iter()
        .map(|statistic| statistic.quantiles.map(|quantile| scaled(statistic, quantile)))
        .collect();
    let label =
        if is_simulated { "draws: middle half, and 95%" } else { "a normal law: middle half, and 95%" };
    chart.add(
        Mark::Boxes(boxes),
        places().map(|(x, statistic)| (x, scaled(statistic, statistic.quantiles[2]))),
        FAINT,
        label,
    );
    chart.add(Mark::Dashed, [(0.5, 0.0), (statistics.len() as f64 + 0.5, 0.0)], COLOURS[1], "target");
    chart.add(
        Mark::Dots(Vec::new()),
        places().map(|(x, statistic)| (x, scaled(statistic, statistic.mean))),
        INK,
        "mean",
    );
    chart
}
