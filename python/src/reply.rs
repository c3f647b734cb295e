//! A command's answer, in forms that Python takes over cheaply.

use flipmix::experiment::{Report, SampleReport};
use flipmix::graph::{Attribute, AttributeKind, SparseGraph};
use flipmix::model::State;
use flipmix::output::{self, Figure};
use pyo3::prelude::*;
use std::borrow::Cow;

/// An attribute's name, whether it is "text", "number" or "logical", and its values as text.
type Column = (String, &'static str, Vec<String>);

#[pyclass(frozen, module = "flipmix._core")]
pub struct Reply(pub flipmix::request::Reply);

impl Reply {
    fn sample(&self) -> Option<&SampleReport> {
        match self.0.report()? {
            Report::Sample(sample) => Some(sample),
            Report::Gof(gof) => Some(&gof.sample),
            _ => None,
        }
    }

    fn all_figures(&self) -> Vec<Figure> {
        self.0.report().map(output::figures).unwrap_or_default()
    }
}

#[pymethods]
impl Reply {
    fn json(&self) -> String {
        self.0.json().to_string()
    }

    fn text(&self) -> String {
        self.0.spelled_text(&super::in_python)
    }

    /// The bytes of `result.json`.
    fn stored(&self) -> Option<Vec<u8>> {
        self.0.stored()
    }

    /// The name and the bytes of each CSV file.
    fn tables(&self) -> Vec<(&'static str, Vec<u8>)> {
        self.0.report().map(output::tables).unwrap_or_default()
    }

    /// The charts of each figure, as JSON.
    fn figures(&self) -> String {
        self.all_figures().iter().map(Figure::to_json).collect::<serde_json::Value>().to_string()
    }

    /// The main figure.
    fn svg(&self) -> Option<String> {
        self.all_figures().first().map(Figure::to_svg)
    }

    /// The names of the vertices or sites of the draws.
    fn names(&self) -> Option<Vec<String>> {
        Some(self.sample()?.model().names())
    }

    fn attributes(&self) -> Vec<Column> {
        let column = |attribute: &Attribute| {
            let kind = match attribute.kind {
                AttributeKind::Number => "number",
                AttributeKind::Logical => "logical",
                _ => "text",
            };
            (attribute.name.clone(), kind, attribute.values.clone())
        };
        self.sample()
            .and_then(SampleReport::network)
            .iter()
            .flat_map(|network| network.attributes())
            .map(column)
            .collect()
    }

    /// For each statistic, its value in each draw.
    fn values(&self) -> Option<Vec<Vec<f64>>> {
        Some(self.sample()?.statistics.iter().map(|statistic| statistic.values.clone()).collect())
    }

    /// For each kept graph, the two ends of each edge as 32-bit integers.
    fn edges(&self) -> Option<Vec<Vec<u8>>> {
        let ends = |(_, graph): (u32, Cow<SparseGraph>)| {
            graph.edges().flat_map(|(i, j)| [i as u32, j as u32]).flat_map(u32::to_ne_bytes).collect()
        };
        Some(self.sample().filter(|sample| sample.network().is_some())?.sparse_graphs().map(ends).collect())
    }

    /// The kept states of a spin system, with a signed byte for each site.
    fn spins(&self) -> Option<Vec<u8>> {
        let sample = self.sample().filter(|sample| sample.network().is_none())?;
        let (sites, values) = (0..sample.model().sites() as usize, sample.model().site_values());
        let bits = sample.states.iter().flat_map(|(_, state)| sites.clone().map(|site| state.get(site)));
        Some(bits.map(|is_one| values[usize::from(is_one)].cast_unsigned()).collect())
    }
}
