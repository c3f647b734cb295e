//! The quantities by which a search compares chains.

use super::Burnin;
use crate::chain::Start;
use crate::ensemble::Rows;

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

impl Columns {
    pub fn new(burnin: &Burnin) -> Self {
        let simulator = &burnin.chain.simulator;
        let mut names = simulator.statistic_names.clone();
        let of_model = names.len();
        let Some((start, _)) = Self::reference(burnin) else {
            return Self { names, of_model, observed: of_model, coefficients: Vec::new() };
        };
        names.push(format!("distance from {start}"));
        let coefficients = simulator.model.coefficients().unwrap_or_default();
        if !coefficients.is_empty() {
            names.push("log weight".into());
        }
        Self { names, of_model, observed: of_model + 1, coefficients }
    }

    /// The state from which distances are taken, with its name: the model's landmark, the observed state, or the empty one.
    pub fn reference(burnin: &Burnin) -> Option<(String, Vec<u32>)> {
        if burnin.search.outdated.as_ref().is_some_and(|outdated| outdated.lacks_diagnostics) {
            return None;
        }
        let chain = &burnin.chain;
        let packed = |start| Some((chain.start_name(start), chain.simulator.initial(start).ok()?));
        chain
            .simulator
            .model
            .landmark()
            .or_else(|| packed(&Start::Observed))
            .or_else(|| packed(&Start::Zeros))
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// One column at the `time`-th observation, by rising id.
    pub fn values(&self, rows: &Rows, time: usize, column: usize) -> Vec<f64> {
        if column < self.observed {
            return rows.values(time, column);
        }
        let mut log_weights = vec![0.0; rows.ids.len()];
        // An infinite coefficient forbids some edges, and those of a probe would hide all else.
        for (statistic, coefficient) in self
            .coefficients
            .iter()
            .enumerate()
            .take(self.of_model)
            .filter(|(_, coefficient)| coefficient.is_finite())
        {
            for (sum, value) in log_weights.iter_mut().zip(rows.values(time, statistic)) {
                *sum += coefficient * value;
            }
        }
        log_weights
    }
}
