//! A model and a kernel as something that an engine can advance, whatever their types.
//!
//! A [`Simulator`] makes a [`ChainSpec`], and an engine takes chains of that spec through a
//! [`Segment`] of time. [`Dynamics`] is the generic code that defines the results. [`Overrides`]
//! are a family's optional fast paths and its shader, which the tests hold to the generic code.

mod driver;
mod dynamics;
mod exchanges;
mod flip_table;
pub mod generic;
pub mod layout;
mod linear;
mod packed_model;
mod segment;
mod simulator;
mod snapshot;
mod spec;
mod start;
mod stepwise;
mod sweeps;

pub use driver::{Group, Recorder, Walker};
pub use dynamics::{Dynamics, NoOverrides, Overrides};
pub use exchanges::{ExchangeRule, Link, Swap};
pub use flip_table::FlipTable;
pub use linear::Linear;
pub use packed_model::PackedModel;
pub use segment::{ChainIds, Segment};
pub use simulator::Simulator;
pub use snapshot::{Sites, Snapshot};
pub use spec::{ChainSpec, Copies, Further, Observable, Starts, doubles_of};
pub use start::Start;
pub use stepwise::{PairStep, Stepwise};
