//! The stored form of a chain and of its start. Each family has its own part of that.

use crate::error::{Result, invalid};
use crate::model::{MarkovChain, STORED_FAMILIES, Start};
use serde_json::{Value, json};

pub fn store_chain(chain: &MarkovChain) -> Result<Value> {
    let (family, mut stored) =
        chain.family.stored().ok_or_else(|| invalid!("a result for a model of your own cannot be stored"))?;
    stored["family"] = family.into();
    Ok(stored)
}

pub fn load_chain(stored: Value) -> Result<MarkovChain> {
    let family = STORED_FAMILIES.iter().find(|(name, _)| stored["family"] == *name);
    let (_, load) = family.ok_or_else(|| invalid!("the family {} is unknown", stored["family"]))?;
    load(stored)
}

pub fn store_start(start: &Start) -> Value {
    json!(start)
}

pub fn load_start(stored: &Value) -> Result<Start> {
    let named =
        [Start::Zeros, Start::Ones, Start::Observed].into_iter().find(|start| json!(start) == *stored);
    let ones = || Some(Start::Weight(stored.as_u64()?.try_into().ok()?));
    named.or_else(ones).ok_or_else(|| invalid!("the start {stored} is unknown"))
}
