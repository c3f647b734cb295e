//! The graph that a family's sites lie on, as results store it and as the JSON describes it.

use crate::error::{Result, require};
use crate::graph::{Boundary, Interactions, Lattice, Origin};
use crate::words::{Words, doubles};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoredInteractions {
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

impl StoredInteractions {
    pub fn new(interactions: &Interactions) -> Self {
        let entries = || interactions.entries();
        match interactions.origin().clone() {
            Origin::Lattice(Lattice { sides, boundary: Boundary::Periodic }) => Self::Lattice(sides),
            Origin::Lattice(Lattice { sides, boundary }) => Self::Box { sides, boundary },
            Origin::Regular { degree, seed } => {
                Self::Regular { degree, sites: interactions.sites() as u32, seed }
            }
            Origin::Given => Self::Given {
                names: interactions.names(),
                sites: Words(entries().flat_map(|(i, j, _)| [i as u32, j as u32]).collect()),
                values: entries().map(|(_, _, value)| value).collect(),
            },
        }
    }

    pub fn load(self) -> Result<Interactions> {
        Ok(match self {
            Self::Lattice(sides) => Interactions::lattice(&sides)?,
            Self::Box { sides, boundary } => Interactions::lattice_with(&sides, boundary)?,
            Self::Regular { degree, sites, seed } => Interactions::random_regular(degree, sites, seed)?,
            Self::Given { names, sites, values } => {
                require!(sites.len() == 2 * values.len(), "its couplings do not fit their sites");
                let entry = |(&[i, j], value): (&[u32; 2], f64)| (i as usize, j as usize, value);
                Interactions::named(names, sites.as_chunks().0.iter().zip(values).map(entry))?
            }
        })
    }
}

/// Adds its fields to those of a model.
pub fn describe(interactions: &Interactions, model: &mut Value) {
    model["n"] = interactions.sites().into();
    model["pairs"] = interactions.pairs().into();
    match interactions.origin() {
        Origin::Lattice(lattice) => {
            model["lattice"] = json!(lattice.sides);
            model["boundary"] = json!(lattice.boundary);
        }
        &Origin::Regular { degree, seed } => {
            model["regular"] = degree.into();
            model["graph_seed"] = seed.into();
        }
        Origin::Given => {}
    }
}
