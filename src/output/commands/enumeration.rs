//! `exact` for a small spin system or graph model.

use super::hypercube::{PERIODIC, with_notes};
use super::{Answer, Question, Table};
use crate::experiment::{Enumeration, EnumerationReport};
use crate::model::InitialState;
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, INK, Mark};
use crate::output::json::{self, fields};
use crate::output::tables::from_objects;
use crate::output::text::{count, optional, significant, table};
use serde_json::Value;

impl Question for Enumeration {
    fn asked(&self) -> Value {
        let mut asked = json::markov_chain(&self.chain);
        asked["n"] = self.chain.sites().into();
        // As in `run`, a spin system's start is its number of ones.
        asked["start"] = match (self.start, self.chain.as_ergm()) {
            (None, _) => "worst".into(),
            (Some(InitialState::Empty), None) => 0.into(),
            (Some(InitialState::Complete), None) => self.chain.sites().into(),
            (Some(start), _) => fields(&start),
        };
        asked
    }

    fn file_stems(&self) -> &'static [&'static str] {
        &["curve"]
    }
}

impl Answer for EnumerationReport {
    fn findings(&self) -> Vec<String> {
        if self.periodic {
            return vec![PERIODIC.into()];
        }
        let rows = self.mixing_times.iter().map(|time| vec![time.eps.to_string(), optional(time.t, count)]);
        let unreached = self.mixing_times.iter().filter(|time| time.t.is_none()).map(|time| {
            format!(
                "The curve does not reach ε = {}: too few steps; raise --steps above {}.",
                time.eps,
                count(self.steps)
            )
        });
        let relaxation = match self.relaxation_time {
            Some(time) => format!("The relaxation time is {} steps.", significant(time, 4)),
            None => "The relaxation time is too long to be worked out.".into(),
        };
        let values = (self.curve.len() <= 12).then(|| {
            table(
                &["t", "distance"],
                0,
                self.curve.iter().map(|point| vec![count(point.t), format!("{:.8}", point.tv)]),
            )
        });
        with_notes(table(&["ε", "mixing time"], 1, rows), unreached.chain([relaxation]))
            .into_iter()
            .chain(values)
            .collect()
    }

    fn main_figure(&self) -> Figure {
        let Enumeration { chain, start, .. } = &self.request;
        let mut chart = Chart::of_distance("Exact distance to stationarity", self.steps);
        chart.add(Mark::Line, self.curve.iter().map(|point| (point.t.into(), point.tv)), INK, "whole state");
        let of_counts = self.curve.iter().filter_map(|point| Some((point.t.into(), point.tv_counts?)));
        chart.add(Mark::Dashed, of_counts, COLOURS[0], "(S, d) alone");
        let start = start.map_or("worst".into(), |start| chain.start_name(start));
        Figure { name: "curve", title: format!("{chain}, from the {start} start"), charts: chart.with_tail() }
    }

    fn tables(&self) -> Vec<Table> {
        vec![("curve.csv", from_objects(&self.curve))]
    }
}
