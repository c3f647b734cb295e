//! Simple undirected graphs, and the named vertices that they live on.

mod adjacency;
mod attributes;
mod network;

pub use adjacency::Graph;
pub(crate) use adjacency::{MAX_VERTICES, dyads};
pub(crate) use attributes::Levels;
pub use attributes::{Attribute, AttributeKind};
pub use network::Network;
