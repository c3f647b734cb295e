//! Networks of all three kinds against what ergm made of them in `tests/ergm/write_reference.R`.

use super::graph_models::worst_gap;
use super::support::{GRAPH_KERNELS, cpu, ergm, repository, sample, unnamed};
use crate::experiment::{Distribution, Gof, Sample, Steps};
use crate::graph::{Graph, Network, NetworkKind};
use crate::model::{Formula, Kernel, Start};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Deserialize)]
struct Reference {
    vertices: usize,
    directed: bool,
    first_mode: usize,
    edges: Vec<(usize, usize)>,
    g: Vec<String>,
    k: Vec<f64>,
    x: Vec<f64>,
    w: Vec<Vec<f64>>,
    terms: Vec<Term>,
    models: Vec<LongRun>,
    distributions: BTreeMap<String, Vec<f64>>,
}

#[derive(Deserialize)]
struct Term {
    term: String,
    names: Vec<String>,
    values: Vec<f64>,
}

#[derive(Deserialize)]
struct LongRun {
    formula: String,
    coefficients: Vec<f64>,
    max_degree: Option<u32>,
    means: Vec<f64>,
    errors: Vec<f64>,
}

fn references() -> [Reference; 3] {
    serde_json::from_slice(&std::fs::read(repository("tests/ergm/reference.json")).unwrap()).unwrap()
}

impl Reference {
    fn network(&self) -> crate::Result<Network> {
        let kind = match (self.directed, self.first_mode) {
            (true, _) => NetworkKind::Directed,
            (false, 0) => NetworkKind::Undirected,
            (false, size) => NetworkKind::Bipartite(size),
        };
        let mut covariate = vec![0.0; self.vertices * self.vertices];
        for (row, values) in covariate.chunks_mut(self.vertices).zip(&self.w) {
            row[self.first_mode..].copy_from_slice(values);
        }
        unnamed(self.vertices)
            .with_graph(Graph::of_kind(kind, self.vertices, self.edges.iter().map(|&(i, j)| (i - 1, j - 1))))?
            .with_attribute("g", &self.g)?
            .with_attribute("k", &self.k)?
            .with_attribute("x", &self.x)?
            .with_covariate("w", covariate)
    }
}

#[test]
fn every_term_has_ergms_names_and_values() {
    let mut faults = Vec::new();
    for reference in references() {
        let network = reference.network().unwrap();
        for Term { term, names, values } in reference.terms {
            let statistics = term.parse::<Formula>().and_then(|formula| formula.statistics(&network));
            let ours = statistics.map(|ours| (ours.names().to_vec(), ours.count(network.graph().unwrap())));
            let agrees = ours.as_ref().is_ok_and(|(our_names, our_values)| {
                *our_names == names && our_values.iter().zip(&values).all(|(a, b)| (a - b).abs() < 1e-9)
            });
            faults.extend(
                (!agrees).then(|| format!("{} {term}: {ours:?}, not {names:?} {values:?}", network.kind())),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_means_are_those_of_ergms_long_runs_under_every_kernel() {
    for reference in references() {
        let network = reference.network().unwrap();
        for run in &reference.models {
            let gap = |scale: f64, kernel| {
                let coefficients: Vec<_> = run.coefficients.iter().map(|value| scale * value).collect();
                let model = ergm(&network, &run.formula, &coefficients, kernel);
                let model = model.with_max_degrees(run.max_degree, run.max_degree).unwrap();
                let report = sample(&model, Start::Zeros, 50 * model.dyads(), 2000, 0);
                worst_gap(&report, &run.means, &run.errors)
            };
            for kernel in GRAPH_KERNELS {
                assert!(gap(1.0, kernel) < 4.0, "{} under {kernel}", run.formula);
            }
            assert!(gap(0.75, Kernel::Tnt) > 4.0, "a wrong sampler must fail for {}", run.formula);
        }
    }
}

#[test]
fn goodness_of_fit_counts_the_observed_graph_as_ergm_does() {
    for reference in references() {
        let model = ergm(&reference.network().unwrap(), "edges", &[-1.0], Kernel::Scan);
        let gof = Gof::new(Sample::new(model, None, Steps::Given(200), 0).unwrap()).unwrap();
        let rows = gof.measure(&mut cpu(), 50, 1).unwrap().rows;
        assert_eq!(
            rows.chunk_by(|a, b| a.distribution == b.distribution).count(),
            reference.distributions.len()
        );
        for row in rows {
            let name = match row.distribution {
                Distribution::Degree => "obs.deg",
                Distribution::Idegree => "obs.ideg",
                Distribution::Odegree => "obs.odeg",
                Distribution::B1degree => "obs.b1deg",
                Distribution::B2degree => "obs.b2deg",
                Distribution::Esp => "obs.espart",
                Distribution::Dsp => "obs.dspart",
                Distribution::Distance => "obs.dist",
                Distribution::Model => "obs.model",
            };
            let counts = &reference.distributions[name];
            let place = match Value::as_u64(&row.value) {
                Some(value) => value as usize - usize::from(row.distribution == Distribution::Distance),
                None => counts.len() - 1,
            };
            assert_eq!(row.observed, counts[place], "{row:?}");
        }
    }
}
