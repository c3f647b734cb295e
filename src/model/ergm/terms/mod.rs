//! The registry of terms. Formulas, `--help` and error messages all take them from here.
//!
//! A term reads its arguments, and expands on a network to statistics of a few [`Shape`]s. Engines
//! know the shapes and not the terms, so a new term of a known shape needs nothing else.

mod arguments;
mod attributes;
mod degrees;
mod edges;
mod partners;

pub use arguments::Arguments;
pub use degrees::star_increments;

use super::statistics::{Role, Shape, Statistic};
use crate::error::Result;
use crate::graph::Network;
use std::sync::Arc;

/// Every term, in the order of the help.
pub const TERMS: &[Term] = &[
    edges::EDGES,
    partners::TRIANGLE,
    degrees::KSTAR,
    degrees::DEGREE,
    partners::GWESP,
    degrees::GWDEGREE,
    attributes::NODEMATCH,
    attributes::NODECOV,
    attributes::NODEFACTOR,
];

/// One of ergm's terms.
pub struct Term {
    /// Its name in ergm, and then any other spellings.
    pub names: &'static [&'static str],
    /// The names of its arguments, in ergm's order.
    pub parameters: &'static [&'static str],
    /// A call of it, for the help and for errors.
    pub example: &'static str,
    /// What it counts.
    pub help: &'static str,
    /// Checks the arguments of a call.
    pub read: fn(&Arguments) -> Result<TermSpec>,
}

type Expand = dyn Fn(&Network) -> Result<Vec<Statistic>> + Send + Sync;

/// A term with its arguments.
#[derive(Clone)]
pub struct TermSpec {
    /// The call, in a standard spelling.
    pub spelling: String,
    /// Gives its statistics on a network's vertices, with ergm's names and in its order, and with any baseline.
    pub expand: Arc<Expand>,
}

impl TermSpec {
    fn new(
        spelling: String,
        expand: impl Fn(&Network) -> Result<Vec<Statistic>> + Send + Sync + 'static,
    ) -> Self {
        Self { spelling, expand: Arc::new(expand) }
    }

    /// A term with one statistic, whose shape depends only on the number of vertices.
    fn single(
        spelling: String,
        name: String,
        shape: impl Fn(usize) -> Shape + Send + Sync + 'static,
    ) -> Self {
        Self::new(spelling, move |network| {
            Ok(vec![Statistic::new(name.clone(), shape(network.names().len()))])
        })
    }
}

/// The rises of e^α (1 − (1 − e^−α)^count) from each count to the next. As a geometric sum, it stays
/// exact at decay 0 and at large decays.
pub fn geometric_increments(decay: f64, vertices: usize) -> Vec<f64> {
    (0..vertices).map(|count| libm::pow(-libm::expm1(-decay), count as f64)).collect()
}

/// A number as R writes it in a name: with 15 significant digits.
fn as_in_r(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}
