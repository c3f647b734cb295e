//! Graphs, the named vertices that they live on, and the interactions of spin systems.

mod adjacency;
mod attributes;
mod interactions;
mod network;
mod regular;

pub use adjacency::Graph;
pub(crate) use adjacency::{MAX_VERTICES, dyads};
pub(crate) use attributes::Levels;
pub use attributes::{Attribute, AttributeKind};
pub use interactions::Interactions;
pub(crate) use interactions::{MAX_PAIRS, MAX_SITES, Origin};
pub use network::Network;
