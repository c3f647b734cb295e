//! The stored form of an exchange chain.

use super::Exchange;
use crate::error::{Result, invalid, malformed};
use crate::model::stored_interactions::StoredInteractions;
use crate::model::{MarkovChain, SpinLaw};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const NAME: &str = "exchange";

#[derive(Serialize, Deserialize)]
struct StoredExchange {
    sites: u32,
    density: f64,
    /// A drift needs none, as it is on a segment.
    interactions: Option<StoredInteractions>,
    drift: Option<f64>,
    law: Option<SpinLaw>,
}

pub fn store(Exchange { rule, density }: &Exchange) -> Value {
    let drift = rule.law.drift();
    let interactions =
        if drift.is_some() { None } else { rule.graph.as_deref().map(StoredInteractions::new) };
    json!(StoredExchange {
        sites: rule.sites,
        density: *density,
        interactions,
        drift,
        law: rule.law.of_spins()
    })
}

pub fn load(stored: Value) -> Result<MarkovChain> {
    let StoredExchange { sites, density, interactions, drift, law } =
        serde_json::from_value(stored).map_err(malformed)?;
    let exchange = match (interactions.map(StoredInteractions::load).transpose()?, drift, law) {
        (None, None, None) => Exchange::bernoulli_laplace(sites, density),
        (None, Some(drift), None) => Exchange::asep(sites, drift, density),
        (Some(graph), None, None) => Exchange::exclusion(graph, density),
        (Some(graph), None, Some(law)) => Exchange::kawasaki(graph, law, density),
        _ => Err(invalid!("its exchange is of no known kind")),
    };
    Ok(exchange?.into())
}
