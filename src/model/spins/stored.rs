//! The stored form of a spin system.

use super::{SpinLaw, Spins};
use crate::error::{Result, malformed, require};
use crate::graph::{Boundary, Interactions, Lattice, Origin};
use crate::kernel::Kernel;
use crate::model::MarkovChain;
use crate::words::{Words, doubles};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub const NAME: &str = "spins";

#[derive(Serialize, Deserialize)]
struct StoredSpins {
    law: SpinLaw,
    interactions: StoredInteractions,
    kernel: Kernel,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredInteractions {
    /// A periodic one.
    Lattice(Vec<u32>),
    Box {
        sides: Vec<u32>,
        boundary: Boundary,
    },
    Regular {
        degree: u32,
        sites: u32,
        seed: u64,
    },
    /// Each value has two sites, which are the same for a field.
    Given {
        names: Vec<String>,
        sites: Words,
        #[serde(with = "doubles")]
        values: Vec<f64>,
    },
}

pub fn store(spins: &Spins) -> Value {
    let entries = || spins.interactions().entries();
    let interactions = match spins.interactions().origin().clone() {
        Origin::Lattice(Lattice { sides, boundary: Boundary::Periodic }) => {
            StoredInteractions::Lattice(sides)
        }
        Origin::Lattice(Lattice { sides, boundary }) => StoredInteractions::Box { sides, boundary },
        Origin::Regular { degree, seed } => {
            StoredInteractions::Regular { degree, sites: spins.sites(), seed }
        }
        Origin::Given => StoredInteractions::Given {
            names: spins.interactions().names(),
            sites: Words(entries().flat_map(|(i, j, _)| [i as u32, j as u32]).collect()),
            values: entries().map(|(_, _, value)| value).collect(),
        },
    };
    json!(StoredSpins { law: spins.law(), interactions, kernel: spins.kernel() })
}

pub fn load(stored: Value) -> Result<MarkovChain> {
    let stored: StoredSpins = serde_json::from_value(stored).map_err(malformed)?;
    let interactions = match stored.interactions {
        StoredInteractions::Lattice(sides) => Interactions::lattice(&sides)?,
        StoredInteractions::Box { sides, boundary } => Interactions::lattice_with(&sides, boundary)?,
        StoredInteractions::Regular { degree, sites, seed } => {
            Interactions::random_regular(degree, sites, seed)?
        }
        StoredInteractions::Given { names, sites, values } => {
            require!(sites.len() == 2 * values.len(), "its couplings do not fit their sites");
            let entry = |(&[i, j], value): (&[u32; 2], f64)| (i as usize, j as usize, value);
            Interactions::named(names, sites.as_chunks().0.iter().zip(values).map(entry))?
        }
    };
    Ok(Spins::new(interactions, stored.law, stored.kernel)?.into())
}
