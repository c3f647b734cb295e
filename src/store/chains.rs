//! The stored form of a chain and of its start. Each family has its own part of that.

use crate::error::{Result, invalid, require};
use crate::model::{Bits, MarkovChain, STORED_FAMILIES, Start, State};
use crate::words::Words;
use serde::{Deserialize, Serialize};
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

#[derive(Serialize, Deserialize)]
struct GivenStart {
    sites: u32,
    bits: Words,
}

pub fn store_start(start: &Start) -> Value {
    match start {
        Start::Given(given) => json!(GivenStart { sites: given.sites() as u32, bits: Words(given.pack()) }),
        _ => json!(start),
    }
}

pub fn load_start(stored: &Value) -> Result<Start> {
    if let Ok(GivenStart { sites, bits }) = GivenStart::deserialize(stored) {
        require!(bits.len() == sites.div_ceil(32) as usize, "its start does not fit its sites");
        return Ok(Bits::zeros(sites).unpack(&bits).into());
    }
    let named = [Start::Zeros, Start::Ones, Start::Observed, Start::Random, Start::Checkerboard];
    let ones = || Some(Start::Weight(stored.as_u64()?.try_into().ok()?));
    named
        .into_iter()
        .find(|start| json!(start) == *stored)
        .or_else(ones)
        .ok_or_else(|| invalid!("the start {stored} is unknown"))
}
