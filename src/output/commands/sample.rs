//! `sample`: the statistics of the draws, and their graphs or spins.

use super::burnin::{DEGENERATE, basis};
use super::{Answer, MOST_CHARTS, Paragraph, Question, Table};
use crate::Error;
use crate::error::Result;
use crate::experiment::sample::Length;
use crate::experiment::{Sample, SampleReport, SampleStatistic};
use crate::formats::{as_text, writers};
use crate::graph::Network;
use crate::model::{Bits, MarkovChain, State};
use crate::output::Figure;
use crate::output::chart::{COLOURS, Chart, Mark, outline};
use crate::output::json::fields;
use crate::output::tables::{Csv, for_each_row, from_rows, number};
use crate::output::text::{self, count, optional, significant, table};
use crate::progress::Meter;
use crate::store::write_atomically;
use serde_json::Value;
use std::path::Path;

impl Question for Sample {
    fn asked(&self) -> Value {
        let mut asked = self.model.description();
        asked["start"] = fields(&self.start);
        asked
    }

    fn file_stems(&self) -> &'static [&'static str] {
        if self.model.network().is_some() {
            &["statistics", "vertices", "graphs/"]
        } else {
            &["statistics", "states"]
        }
    }
}

impl Answer for SampleReport {
    fn warning(&self) -> Option<&'static str> {
        if self.measured.is_some_and(|measured| measured.is_outdated) {
            return Some(
                "These draws may be far from the model's law: an earlier release found their burn-in.",
            );
        }
        // After a given number of steps, it may be the draws that are far from the model's law.
        (self.is_degenerate == Some(true) && self.distance.is_some()).then_some(DEGENERATE)
    }

    fn findings(&self) -> Vec<Paragraph> {
        findings(self)
    }

    fn main_figure(&self) -> Figure {
        distributions(self)
    }

    fn tables(&self) -> Vec<Table<'_>> {
        vec![("statistics.csv", draw_table(self))]
    }

    fn state_table(&self) -> Option<Table<'_>> {
        (!self.states.is_empty()).then(|| ("states.csv", state_table(self.model(), &self.states)))
    }

    fn write_other_files(&self, folder: &Path, meter: &Meter) -> Result<()> {
        match self.network() {
            Some(network) if self.graph_count() > 0 => write_graphs(folder, network, self, meter),
            _ => Ok(()),
        }
    }
}

/// The observed statistics of a graph.
pub fn observed_table(names: &[String], values: &[f64]) -> String {
    table(
        &["statistic", "observed"],
        1,
        names.iter().zip(values).map(|(name, &number)| vec![name.clone(), text::statistic(number, 10)]),
    )
}

fn findings(report: &SampleReport) -> Vec<Paragraph> {
    let row = |statistic: &SampleStatistic| {
        let moments = statistic.moments;
        let observed = optional(statistic.observed, |observed| text::statistic(observed, 6));
        vec![
            statistic.name.clone(),
            significant(moments.mean, 6),
            significant(moments.sd, 4),
            significant(moments.se, 2),
            observed,
            optional(statistic.z, |z| format!("{z:.2}")),
            optional(statistic.p, |p| significant(p, 2)),
        ]
    };
    let has_tests = report.statistics.iter().any(|statistic| statistic.p.is_some());
    let header = &["statistic", "mean", "sd", "se", "observed", "z", "p"][..if has_tests { 7 } else { 5 }];
    let rows = report.statistics.iter().map(|statistic| row(statistic)[..header.len()].to_vec());
    let least_p = significant((2.0 / (1 + report.ids.len()) as f64).min(1.0), 2);
    let key = has_tests.then(|| {
        Paragraph::Lines(vec![format!(
            "p is two-sided, and with this many draws it cannot fall below {least_p}."
        )])
    });
    [Paragraph::Table(table(header, 1, rows))].into_iter().chain(key).chain([how_drawn(report)]).collect()
}

/// Where the draws come from, and how far they can be trusted.
pub fn how_drawn(report: &SampleReport) -> Paragraph {
    let kernel = report.request.model.kernel();
    let distance = optional(report.distance, |distance| significant(distance, 2));
    let why = match report.request.length {
        Length::Measured { measured, .. } if measured.is_outdated => {
            ", twice a burn-in that is not proved and must be found anew. Sample again with another `out`."
                .into()
        }
        Length::Measured { measured, .. } => {
            let knowledge = if measured.basis.is_proof() {
                "It is proved, with 95% confidence"
            } else {
                "It is not proved, but long runs and probes gave no evidence against it"
            };
            format!(
                ", {} the burn-in for a distance of {distance}.\nThat rests on {}. {knowledge}.",
                match report.request.burnins() {
                    2 => "twice".into(),
                    times => format!("{times} times"),
                },
                basis(measured.basis, &report.request.model)
            )
        }
        Length::Direct => String::new(),
        Length::Proved(_) => format!(", which is proved to bring the distance below {distance}."),
        Length::OneSweep => format!(
            ".\nThat draws each edge from its own law, so the draws are exact but for rounding, which adds a distance of at most {distance}."
        ),
        Length::Perfect(_) => format!(
            ".\nThe draws are perfect, by coupling from the past, and the few that needed it went further back. Rounding adds a distance of at most {distance}."
        ),
        Length::Given(_) | Length::Piloting(..) | Length::Searching(_) => {
            ", as asked. Without `steps`, flipmix finds how many are enough.".into()
        }
    };
    let Sample { model, start, length, .. } = &report.request;
    let origin = if let Length::Perfect(_) = length {
        "every start at once".into()
    } else {
        model.start_in_words(start)
    };
    let left_out = (1..report.ids.len()).contains(&report.states.len()).then(|| {
        format!("Only the first {} states are kept; `graphs` keeps more.", count(report.states.len() as u64))
    });
    let of_barrier = model.family.barrier().map(|barrier| match report.accepted {
        Some(share) => format!(
            "Single flips may not get past {barrier}, so the chains ran without it. The draws are the {}% that it allows.",
            significant(100.0 * share, 2)
        ),
        None => format!("These chains may not reach the whole law, since {} may not get past {barrier}.", model.moves_in_words()),
    });
    let course = match length {
        Length::Direct => {
            "The states were drawn from the formula for π, so they are exact, and no chain took a step."
                .into()
        }
        _ => format!("Each chain took {} {kernel} steps from {origin}{why}", count(report.steps)),
    };
    Paragraph::Lines(course.lines().map(String::from).chain(of_barrier).chain(left_out).collect())
}

fn draw_table(report: &SampleReport) -> Csv<'_> {
    let header = ["chain".to_owned()]
        .into_iter()
        .chain(report.statistics.iter().map(|statistic| as_text(&statistic.name)));
    let row = move |(index, id): (usize, &u32)| {
        [id.to_string()]
            .into_iter()
            .chain(report.statistics.iter().map(move |statistic| number(statistic.values[index])))
    };
    from_rows(header, report.ids.iter().enumerate().map(row))
}

/// One row for each draw, in the order of the statistics, and one column for each site.
fn state_table<'a>(model: &'a MarkovChain, states: &'a [(u32, Bits)]) -> Csv<'a> {
    const CELLS_AT_ONCE: usize = 1 << 14;
    Box::new(move |file, meter| {
        let sites = model.sites() as usize;
        let name = |site: usize| {
            model.own_names().get(site).map_or_else(|| (site + 1).to_string(), |name| as_text(name))
        };
        from_rows((0..sites).map(name), None::<Vec<String>>)(file, meter)?;
        let cells = model.site_values().map(|value| format!(",{value}"));
        let mut piece = String::new();
        for_each_row(states, meter, |(_, state)| {
            for first in (0..sites).step_by(CELLS_AT_ONCE) {
                piece.clear();
                piece.extend(
                    (first..sites.min(first + CELLS_AT_ONCE))
                        .map(|site| &cells[usize::from(state.get(site))][..]),
                );
                file.write_all(&piece.as_bytes()[usize::from(first == 0)..])?;
            }
            writeln!(file)
        })
    })
}

fn write_graphs(folder: &Path, network: &Network, report: &SampleReport, meter: &Meter) -> Result<()> {
    let graphs = folder.join("graphs");
    write_atomically(&folder.join("vertices.csv"), |file| {
        file.write_all(writers::vertex_table(network).as_bytes())
    })?;
    std::fs::create_dir_all(&graphs).map_err(Error::io(&graphs))?;
    let digits = (report.request.kept - 1).to_string().len();
    meter.expect(report.graph_count() as u64);
    for (id, graph) in report.sparse_graphs() {
        let path = graphs.join(format!("graph-{id:0digits$}"));
        write_atomically(&path.with_extension("graphml"), |file| writers::graphml(file, network, &graph))?;
        write_atomically(&path.with_extension("csv"), |file| writers::edge_list(file, &graph))?;
        meter.advance(1)?;
    }
    Ok(())
}

fn distributions(report: &SampleReport) -> Figure {
    let chart = |statistic: &SampleStatistic| {
        let title = match statistic.z.zip(statistic.p) {
            Some((z, p)) => format!("{}: z = {z:.1}, p = {}", statistic.name, significant(p, 2)),
            None => statistic.name.clone(),
        };
        let mut chart = Chart::new(title, "value", "density");
        let (low, high) = statistic
            .values
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
        if low == high {
            return constant(statistic, low);
        }
        let bins = (2.0 * (statistic.values.len() as f64).cbrt()).min(60.0);
        // Bins of whole numbers must hold equally many of them.
        let is_whole = statistic.values.iter().all(|value| value.fract() == 0.0);
        let (first, width) = if is_whole {
            (low - 0.5, ((high - low) / bins).round().max(1.0))
        } else {
            (low, (high - low) / bins)
        };
        let mut counts = vec![0.0; ((high - first) / width) as usize + 1];
        statistic.values.iter().for_each(|value| counts[((value - first) / width) as usize] += 1.0);
        let outline = outline(first, width, &counts);
        let peak = outline.iter().map(|point| point.1).fold(0.0, f64::max);
        chart.add_band(outline.iter().map(|&(x, y)| [x, 0.0, y]), COLOURS[0]);
        chart.add(Mark::Line, outline, COLOURS[0], "sample");
        chart.add(
            Mark::Dashed,
            statistic.observed.into_iter().flat_map(|x| [(x, 0.0), (x, peak)]),
            COLOURS[1],
            "observed",
        );
        chart
    };
    let title = format!("{} draws: {}", text::count(report.ids.len() as u64), report.request.model);
    Figure {
        name: "statistics",
        title,
        charts: report.statistics.iter().take(MOST_CHARTS).map(chart).collect(),
    }
}

/// A statistic with one value has no density, so it is drawn as a spike.
fn constant(statistic: &SampleStatistic, value: f64) -> Chart {
    let x_label = format!("{} in every draw", text::statistic(value, 5));
    let mut chart = Chart::new(&statistic.name, x_label, "share of draws");
    chart.add(Mark::Line, [(value, 0.0), (value, 1.0)], COLOURS[0], "sample");
    chart.add(Mark::Dots(Vec::new()), [(value, 1.0)], COLOURS[0], "");
    chart.add(
        Mark::Dashed,
        statistic.observed.into_iter().flat_map(|x| [(x, 0.0), (x, 1.0)]),
        COLOURS[1],
        "observed",
    );
    let [left, right] = chart.ranges()[0];
    chart.x.range = Some([left.min(value - 1.0), right.max(value + 1.0)]);
    chart
}
