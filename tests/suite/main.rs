//! Tests of the `flipmix` command, as one program so that they link once.

mod coefficients;
mod command_line;
mod durability;
mod exchanges;
mod fits;
mod formulas;
mod gof;
mod graph_files;
mod null_models;
mod outputs;
mod polynomials;
mod released_examples;
mod samples;
mod shards;
mod spins;
mod starts;
mod statistics;
mod support;
mod sweeps;
mod verdicts;
