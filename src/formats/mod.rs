//! The files that users keep their networks, levels and coefficients in.
//!
//! Every reader follows what a file declares. Where two readings would give different results, it
//! stops and names the parameter that settles the matter.

mod cells;
mod coefficients;
mod couplings;
mod covariates;
mod data;
mod dimod;
mod fields;
mod graphs;
mod levels;
mod marks;
mod matching;
mod modes;
mod network_files;
mod network_inputs;
mod number_table;
mod polynomial;
mod reading;
mod site_values;
mod source;
mod vertex_table;
pub(crate) mod writers;

pub(crate) use cells::as_text;
pub use coefficients::read_coefficients;
pub(crate) use coefficients::read_open_coefficients;
pub use couplings::{Couplings, PairCounting};
pub use data::{Data, Entry};
pub(crate) use fields::NO_FIELDS;
pub use graphs::GraphFormat;
pub(crate) use graphs::Purpose;
pub(crate) use levels::levels_of;
pub use levels::read_levels;
pub use network_files::NetworkFiles;
pub(crate) use network_inputs::NetworkInputs;
pub(crate) use polynomial::read_polynomial;
pub(crate) use reading::Reading;
pub(crate) use site_values::{Sites, read_state, read_weights};
pub use source::Source;
