//! The stored form of a spin system.

use super::{SpinLaw, Spins};
use crate::error::{Result, malformed};
use crate::kernel::Kernel;
use crate::model::MarkovChain;
use crate::model::stored_interactions::StoredInteractions;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const NAME: &str = "spins";

#[derive(Serialize, Deserialize)]
struct StoredSpins {
    law: SpinLaw,
    interactions: StoredInteractions,
    kernel: Kernel,
}

pub fn store(spins: &Spins) -> Value {
    let interactions = StoredInteractions::new(spins.interactions());
    json!(StoredSpins { law: spins.law(), interactions, kernel: spins.kernel() })
}

pub fn load(stored: Value) -> Result<MarkovChain> {
    let StoredSpins { law, interactions, kernel } = serde_json::from_value(stored).map_err(malformed)?;
    Ok(Spins::new(interactions.load()?, law, kernel)?.into())
}
