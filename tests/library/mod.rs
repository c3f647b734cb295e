//! Tests of the library that span several of its layers. They are compiled into the crate, so that
//! they can reach what it does not export.

mod burnin;
mod couplings;
mod engines;
mod enumeration;
mod ergm_reference;
mod ergm_values;
mod estimates;
mod exact;
mod exchanges;
mod files;
mod fits;
mod flags;
mod graph_models;
mod infinite_coefficients;
mod large_networks;
mod null_models;
mod own_model;
mod polynomials;
mod random_models;
mod six_vertices;
mod solved;
mod spins;
mod starts_and_statistics;
mod stepping;
mod support;
mod witnesses;
