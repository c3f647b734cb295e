//! The integration tests, as one program so that they link once.

mod burnin;
mod command_line;
mod couplings;
mod durability;
mod engines;
mod enumeration;
mod ergm_values;
mod estimates;
mod exact;
mod graph_files;
mod graph_models;
mod outputs;
mod shards;
mod support;
#[path = "../../src/testing.rs"]
mod testing;

use flipmix::{Simd, engine};
