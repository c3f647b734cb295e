//! The registry of terms. Formulas, `--help` and error messages all take them from here.
//!
//! A term reads its arguments, and expands on a network to statistics of a few [`Shape`](super::shape::Shape)s.
//! Engines know the shapes and not the terms, so a new term of a known shape needs nothing else.

mod arguments;
mod by_level;
mod counts;
mod degrees;
mod levels;
mod pairs;
mod partners;
mod unsupported;
mod vertices;

pub use arguments::Arguments;
pub use unsupported::is_unsupported;

use super::statistics::Statistic;
use crate::error::Result;
use crate::graph::{Network, NetworkKind};
use std::sync::Arc;

/// Every term, in the order of the help.
pub fn all() -> impl Iterator<Item = &'static Term> + Clone {
    [counts::TERMS, degrees::TERMS, by_level::TERMS, partners::TERMS, vertices::TERMS, pairs::TERMS]
        .into_iter()
        .flatten()
}

/// One of ergm's terms.
pub struct Term {
    /// Its name in ergm, and then any other spellings.
    pub names: &'static [&'static str],
    pub networks: Networks,
    /// The names of all its arguments, in ergm's order. One that `read` passes over is refused.
    pub parameters: &'static [&'static str],
    /// A call of it, for the help and for errors.
    pub example: &'static str,
    /// What it counts.
    pub help: &'static str,
    /// Checks the arguments of a call.
    pub read: fn(&Arguments) -> Result<Expand>,
}

/// The networks that a term is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Networks {
    Any,
    /// With one mode or two.
    Undirected,
    /// With one mode.
    OneMode,
    Directed,
    Bipartite,
}

impl Networks {
    pub fn has(self, kind: NetworkKind) -> bool {
        match self {
            Self::Any => true,
            Self::Undirected => !kind.is_directed(),
            Self::OneMode => kind == NetworkKind::Undirected,
            Self::Directed => kind.is_directed(),
            Self::Bipartite => kind.first_mode().is_some(),
        }
    }
}

/// Gives a term's statistics on a network, with ergm's names and in its order, and with any baseline.
pub type Expand = Arc<dyn Fn(&Network) -> Result<Vec<Statistic>> + Send + Sync>;

fn expanding(expand: impl Fn(&Network) -> Result<Vec<Statistic>> + Send + Sync + 'static) -> Result<Expand> {
    Ok(Arc::new(expand))
}

/// A number as R writes it in a name: with 15 significant digits, and with an exponent if that is shorter.
fn as_in_r(number: f64) -> String {
    let number = format!("{number:.14e}").parse().unwrap_or(number);
    let scientific = format!("{number:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    let scientific = format!("{digits}e{:+03}", exponent.parse().unwrap_or(0));
    Some(number.to_string()).filter(|plain| plain.len() <= scientific.len()).unwrap_or(scientific)
}
