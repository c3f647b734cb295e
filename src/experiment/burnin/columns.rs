//! The quantities by which a search compares chains.

use super::Burnin;
use crate::chain::{Further, Observable, Start, doubles_of};

/// The model's statistics, the distance from a fixed state, and the log weight.
///
/// The distance tells apart wells that are mirror images, and its parity shows a near-period. The log
/// weight shows a well that no single statistic does.
pub struct Columns {
    pub names: Vec<String>,
    /// How many are the model's own. They come first.
    pub of_model: usize,
    /// How many the chains observe. A log weight follows them, and is worked out here.
    observed: usize,
    coefficients: Vec<f64>,
}

/// The state from which distances are taken, with its name: the model's landmark, the observed state, or the empty one.
fn landmark(burnin: &Burnin) -> Option<(String, Vec<u32>)> {
    if burnin.search.outdated.as_ref().is_some_and(|outdated| outdated.lacks_diagnostics) {
        return None;
    }
    let chain = &burnin.chain;
    let packed = |start| Some((chain.start_name(start), chain.simulator.initial(start).ok()?));
    chain.simulator.model.landmark().or_else(|| packed(&Start::Observed)).or_else(|| packed(&Start::Zeros))
}

/// What the chains observe for them.
pub fn observable(burnin: &Burnin) -> Observable {
    let simulator = &burnin.chain.simulator;
    let distance = landmark(burnin).map(|(_, state)| Further::Linear(simulator.model.distance_from(&state)));
    Observable::Statistics { count: simulator.statistic_names.len(), further: distance.into_iter().collect() }
}

impl Columns {
    pub fn new(burnin: &Burnin) -> Self {
        let simulator = &burnin.chain.simulator;
        let mut names = simulator.statistic_names.clone();
        let of_model = names.len();
        let Some((start, _)) = landmark(burnin) else {
            return Self { names, of_model, observed: of_model, coefficients: Vec::new() };
        };
        names.push(format!("distance from {start}"));
        let mut coefficients = simulator.model.coefficients().unwrap_or_default();
        if !coefficients.is_empty() {
            names.push("log weight".into());
        }
        coefficients.truncate(of_model);
        Self { names, of_model, observed: of_model + 1, coefficients }
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// One column of some observations, which lie end to end.
    pub fn values(&self, observations: &[u32], column: usize) -> Vec<f64> {
        let log_weight = |row: &[u32]| {
            // An infinite coefficient forbids some edges, and those of a probe would hide all else.
            let terms = self
                .coefficients
                .iter()
                .zip(doubles_of(row))
                .filter(|(coefficient, _)| coefficient.is_finite());
            terms.fold(0.0, |sum, (coefficient, value)| sum + coefficient * value)
        };
        let rows = observations.chunks(2 * self.observed);
        if column < self.observed {
            rows.flat_map(|row| doubles_of(&row[2 * column..][..2])).collect()
        } else {
            rows.map(log_weight).collect()
        }
    }
}
