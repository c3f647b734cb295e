//! Graphs, the named vertices that they live on, and the interactions of spin systems.

mod adjacency;
mod attributes;
mod interactions;
mod kind;
mod lattice;
mod neighbours;
mod network;
mod per_item;
pub(crate) mod polynomial;
mod regular;
mod sparse;

pub use adjacency::Graph;
pub(crate) use adjacency::{MAX_VERTICES, dyads};
pub use attributes::{Attribute, AttributeKind};
pub(crate) use attributes::{Levels, number_label};
pub use interactions::Interactions;
pub(crate) use interactions::{MAX_PAIRS, MAX_SITES, Origin};
pub(crate) use kind::Dyads;
pub use kind::NetworkKind;
pub use lattice::Boundary;
pub(crate) use lattice::{Axis, Lattice};
pub(crate) use neighbours::{Matrix, Neighbours};
pub use network::Network;
pub(crate) use per_item::PerItem;
pub use polynomial::Polynomial;
pub use sparse::SparseGraph;
pub(crate) use sparse::{MAX_EDGES, MAX_SPARSE_VERTICES, Pair};
