//! Simple undirected graphs, and the files that users keep them in.

mod adjacency;
mod attributes;
mod edge_list;
mod graphml;
mod listing;
mod matrix;
mod network;

pub use adjacency::Graph;
pub(crate) use adjacency::{MAX_VERTICES, dyads};
pub use attributes::Attribute;
pub use network::{GraphFormat, Network, NetworkFiles};
