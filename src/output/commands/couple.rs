//! `couple`: the share of pairs that have not met.

use super::curves::{self, caption, curve_figure, prediction};
use super::{Answer, Paragraph, Question, Table};
use crate::experiment::{Couple, CoupleMixingTime, CoupleReport};
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, INK, Mark};
use crate::output::tables::from_objects;
use crate::output::text::{count, optional, table};
use serde_json::Value;

impl Question for Couple {
    fn asked(&self) -> Value {
        let mut asked = curves::asked(&self.setup);
        asked["coupling"] = self.coupling_name().into();
        if self.encloses_every_start() {
            asked["start"] = "worst".into();
        }
        asked
    }

    fn file_stems(&self) -> &'static [&'static str] {
        &["curve"]
    }
}

fn coupling(request: &Couple) -> String {
    if request.encloses_every_start() {
        curves::enclosing_pair(&request.setup.chain).into()
    } else {
        format!("the {} coupling", request.coupling_name())
    }
}

impl Answer for CoupleReport {
    fn findings(&self) -> Vec<Paragraph> {
        let request = &self.request;
        let mut lines = vec![format!(
            "The upper curve is the share of pairs that have not met under {}. It bounds the distance{}.",
            coupling(request),
            if request.encloses_every_start() { " from every start" } else { "" }
        )];
        lines.extend(prediction(&request.setup.chain));
        let unmet = self.curve.last().map_or(1.0, |point| point.unmet);
        if unmet == 1.0 {
            lines.push("No pair has met. They may never do, even if the chain mixes; `burnin()` has other ways to tell.".into());
        }
        for time in self.mixing_times.iter().filter(|time| time.t_hi.is_none()) {
            let cause = if unmet > time.eps / 2.0 {
                "too few steps for the pairs to meet; raise `steps`"
            } else {
                "too few chains; raise `chains`"
            };
            lines.push(format!("The bound does not reach ε = {}: {cause}.", time.eps));
        }
        let row = |time: &CoupleMixingTime| {
            vec![time.eps.to_string(), optional(time.t_hi, count), optional(time.t_exact, count)]
        };
        let bounds = table(&["ε", "mixing time is at most", "exact"], 1, self.mixing_times.iter().map(row));
        vec![Paragraph::Table(bounds), Paragraph::Lines(lines)]
    }

    fn main_figure(&self) -> Figure {
        let request = &self.request;
        let mut chart = Chart::of_distance(&format!("The bound from {}", coupling(request)), self.steps);
        let points = || self.curve.iter().map(|point| (f64::from(point.t), point));
        chart.add_band(points().map(|(t, point)| [t, point.unmet, point.unmet_hi]), COLOURS[1]);
        chart.add(
            Mark::Line,
            points().map(|(t, point)| (t, point.unmet)),
            COLOURS[1],
            "unmet pairs, 95% bound",
        );
        chart.add(
            Mark::Line,
            points().filter_map(|(t, point)| Some((t, point.tv_exact?))),
            INK,
            "exact distance",
        );
        let chain = &request.setup.chain;
        curve_figure(
            chart,
            chain,
            if request.encloses_every_start() { chain.to_string() } else { caption(&request.setup) },
        )
    }

    fn tables(&self) -> Vec<Table<'_>> {
        vec![("curve.csv", from_objects(&self.curve))]
    }
}
