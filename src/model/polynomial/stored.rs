//! The stored form of a polynomial model.

use super::PolynomialModel;
use crate::error::{Result, malformed, require};
use crate::graph::Polynomial;
use crate::kernel::Kernel;
use crate::model::{MarkovChain, SpinLaw};
use crate::words::{Words, doubles};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const NAME: &str = "polynomial";

#[derive(Serialize, Deserialize)]
struct StoredPolynomial {
    law: SpinLaw,
    kernel: Kernel,
    sites: u32,
    /// Empty if the sites go by their numbers.
    names: Vec<String>,
    /// For each term, the number of its sites.
    orders: Words,
    /// Those sites, end to end.
    factors: Words,
    #[serde(with = "doubles")]
    coefficients: Vec<f64>,
}

pub fn store(model: &PolynomialModel) -> Value {
    let terms = || model.polynomial().terms();
    json!(StoredPolynomial {
        law: model.law(),
        kernel: model.kernel(),
        sites: model.sites(),
        names: model.polynomial().own_names().to_vec(),
        orders: Words(terms().map(|(factors, _)| factors.len() as u32).collect()),
        factors: Words(terms().flat_map(|(factors, _)| factors).copied().collect()),
        coefficients: terms().map(|(_, coefficient)| coefficient).collect(),
    })
}

pub fn load(stored: Value) -> Result<MarkovChain> {
    let StoredPolynomial { law, kernel, sites, names, orders, factors, coefficients } =
        serde_json::from_value(stored).map_err(malformed)?;
    require!(
        orders.len() == coefficients.len()
            && orders.iter().map(|&order| order as usize).sum::<usize>() == factors.len()
            && [0, sites as usize].contains(&names.len()),
        "its terms do not fit their sites"
    );
    let mut factors = factors.iter().map(|&site| site as usize);
    let terms = orders.iter().map(|&order| factors.by_ref().take(order as usize).collect()).zip(coefficients);
    let polynomial = if names.is_empty() {
        Polynomial::new(sites as usize, terms)?
    } else {
        Polynomial::named(names, terms)?
    };
    Ok(PolynomialModel::new(polynomial, law, kernel)?.into())
}
