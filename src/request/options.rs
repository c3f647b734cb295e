//! Every option, with its type, its help and the commands that take it.

use super::Command::{self, *};
use super::Parameter;
use super::notations::{Coefficients, Covariates, Sides, StartChoice};
use super::values::{FromValue, Names, On, Sources, Stored, Value};
use crate::ensemble::Backend;
use crate::experiment::{Coupling, Part};
use crate::formats::{GraphFormat, PairCounting, Source};
use crate::graph::Boundary;
use crate::model::{Coding, Conserved, Kernel};
use crate::simd::Simd;
use std::path::PathBuf;

/// Those that take a model.
const MODELS: &[Command] = &[Run, Exact, Sweep, Couple, Sample, Burnin, Gof, View, Bench];
/// Those whose chains begin where the user says.
const STARTED: &[Command] = &[Run, Exact, Sweep, Couple, Sample, Burnin, Gof, View];
pub const CURVES: &[Command] = &[Run, Exact, Sweep, Couple];
const ENSEMBLES: &[Command] = &[Run, Sweep, Couple, Sample, Burnin, Gof];
const DEVICES: &[Command] = &[View, Verify, Bench];

/// An option is `name: type = "PLACEHOLDER" for [commands], …`, and perhaps `, else "why it was of no use"`.
macro_rules! options {
    ($($heading:literal {
        $(#[doc = $help:literal] $name:ident: $type:ty = $placeholder:literal for [$($commands:expr),+] $(else $if_unused:expr)?;)+
    })+) => {
        /// What a command was told. `docs/commands.md` says more of each.
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        #[allow(rustdoc::broken_intra_doc_links, reason = "a default stands in brackets")]
        pub struct Options {
            $($(#[doc = $help] pub $name: Option<$type>,)+)+
        }

        pub const PARAMETERS: &[Parameter] = &[$($(Parameter {
            name: stringify!($name),
            placeholder: $placeholder,
            heading: $heading,
            help: $help,
            kind: <$type>::kind,
            commands: &[$($commands),+],
            if_unused: [$(Some($if_unused),)? None][0],
        },)+)+];

        impl Options {
            /// The error completes a sentence that begins with the name.
            pub(super) fn set(&mut self, name: &str, value: Value) -> Result<(), String> {
                match name {
                    $($(stringify!($name) => set(&mut self.$name, value),)+)+
                    _ => Err("is no option".into()),
                }
            }

            pub(super) fn given(&self) -> Vec<&'static Parameter> {
                let are_given = [$($(self.$name.is_some(),)+)+];
                PARAMETERS.iter().zip(are_given).filter(|&(_, is_given)| is_given).map(|(parameter, _)| parameter).collect()
            }
        }
    };
}

fn set<T: FromValue>(option: &mut Option<T>, value: Value) -> Result<(), String> {
    *option = Some(T::from_value(value)?);
    Ok(())
}

const NEEDS_SPINS: &str =
    "`lattice`, `regular` and `couplings` need `ising` or `hardcore`, or another model that takes them";
const NEEDS_GRAPH: &str = "`simplify` and `undirected` need `graph`";
const NEEDS_CONSTRAINED: &str = "`constraint`, `fixed`, `fixed_blocks`, `free_blocks` and `missing` need `graph`, and all but the first need `formula` or `p` too";
const NEEDS_GRAPH_MODEL: &str = "`max_degree`, `max_out_degree` and `max_in_degree` need a graph model: `formula`, or `vertices` with `p`";

options! {
    "Hypercube (the default target is θ = 0.5)" {
        /// The number of bits, or the sites of `regular`, `density`, `east` or `fa` [default: 1024; for sweep, 256,512,1024,2048,4096; for bench, 2^6,2^10,2^14,2^17,2^20]
        n: Vec<u32> = "BITS" for [MODELS];
        /// The odds that a bit is one, or that an edge is present. A sweep takes a list, as it does of every target and size
        theta: Vec<f64> = "X" for [MODELS];
        /// The same as a probability: θ = p/(1−p)
        p: Vec<f64> = "X" for [MODELS];
        /// The same as a penalty for each edge: θ = e^−A
        penalty: Vec<f64> = "A" for [MODELS];
        /// The Curie–Weiss magnet at this inverse temperature
        curie_weiss: Vec<f64> = "BETA" for [MODELS];
        /// A file of θ_0 … θ_(n−1), the ratio of each level's weight to the one below; it gives n and the target
        levels: Source = "FILE" for [MODELS];
    }
    "Spin system" {
        /// The Ising model at this inverse temperature
        ising: Vec<f64> = "BETA" for [MODELS];
        /// The external field of `ising` or `curie_weiss` [default: 0]
        field: f64 = "H" for [MODELS] else "`field` needs `ising` or `curie_weiss`";
        /// The values of a spin: pm1 for −1 and +1, or 01 [default: pm1, unless the file of couplings says otherwise]
        spins: Coding = "CODING" for [MODELS] else "`spins` needs `ising`";
        /// The hard-core model with this fugacity
        hardcore: Vec<f64> = "FUGACITY" for [MODELS];
        /// A lattice with these sides, such as 32x32; 1000 is a cycle
        lattice: Vec<Sides> = "SIDES" for [MODELS] else NEEDS_SPINS;
        /// What lies beyond its sides: the opposite side, nothing, or spins that are always +1 [default: periodic]
        boundary: Boundary = "BOUNDARY" for [MODELS] else "`boundary` needs `lattice`";
        /// A random graph on `n` sites that each have this many neighbours
        regular: u32 = "DEGREE" for [MODELS] else NEEDS_SPINS;
        /// The seed of that graph; a sweep takes several, and reports their scatter [default: 0]
        graph_seed: Vec<u64> = "S" for [MODELS] else "`graph_seed` needs `regular`";
        /// Rows of i, j and J, where i = j gives a field; a symmetric or triangular matrix; a graph with weights; or a file from dimod, qbsolv or Gset. A sweep takes several
        couplings: Sources = "FILE" for [MODELS] else NEEDS_SPINS;
        /// In place of pairs, terms of any order: each row has one or more sites, and then a coefficient. A sweep takes several
        polynomial: Sources = "FILE" for [MODELS] else "`polynomial` needs `ising`";
        /// The field h of each site: a table of sites and values, or the name of a vertex attribute; or none
        fields: Source = "FILE" for [MODELS] else "`fields` needs `ising`";
        /// How the entries of `couplings` for one pair count, where tools disagree: once, twice as in OR-Library, or their sum as in dimod
        pairs: PairCounting = "RULE" for [MODELS] else "`pairs` needs `couplings`";
        /// Accept a positive `ising` for a file whose own tool seeks a low Σ J s s
        maximise: On = "" for [MODELS] else "`maximise` needs a positive `ising`, and `couplings` from dimod, qbsolv or Gset";
    }
    "Exchange and constrained flips" {
        /// Fix the ones at this share of the sites, and exchange two sites in each step: any two of `n`, or the ends of an edge of `lattice`, `regular` or `graph`. With `ising` it is Kawasaki's chain
        density: Vec<f64> = "D" for [MODELS];
        /// ASEP, on a segment of `n` sites: a particle that is alone on the chosen edge ends on its right with this chance
        drift: Vec<f64> = "P" for [MODELS];
        /// The East model: a site is drawn anew, as 1 with this chance, only if the one before it is 0. `n` gives a segment, and `lattice` a box
        east: Vec<f64> = "P" for [MODELS];
        /// FA-1f: the same if any neighbour is 0
        fa: Vec<f64> = "P" for [MODELS];
    }
    "Graph model" {
        /// The terms, as ergm spells them, with + between them
        formula: String = "F" for [MODELS, &[Stats, Fit]];
        /// The coefficients by name, as in edges=-3,triangle=0.3, or in the formula's order; -Inf and Inf hold a statistic at its extreme, and 0.5/V or 0.5/V^2 divides by the vertices. A fit takes those of its offsets
        coef: Coefficients = "LIST" for [MODELS, &[Fit]] else "`coef` needs `formula`";
        /// A file with a name and a coefficient in each row, as R's write.csv(coef(fit)) saves it
        coef_file: PathBuf = "FILE" for [MODELS, &[Fit]] else "`coef_file` needs `formula`";
        /// No vertex may have more neighbours, as under ergm's constraint bd; with arcs, it bounds both degrees
        max_degree: u32 = "K" for [MODELS, &[Fit]] else NEEDS_GRAPH_MODEL;
        /// The same for the arcs that leave a vertex: bd(maxout=K)
        max_out_degree: u32 = "K" for [MODELS, &[Fit]] else NEEDS_GRAPH_MODEL;
        /// The same for those that enter it: bd(maxin=K)
        max_in_degree: u32 = "K" for [MODELS, &[Fit]] else NEEDS_GRAPH_MODEL;
    }
    "Fit" {
        /// The means to reach in place of the observed values: one for each statistic that is no offset, in order or by name
        target_stats: Coefficients = "LIST" for [&[Fit]];
        /// Do not search the fitted model for other phases
        no_check: On = "" for [&[Fit]];
        /// A finished folder of `fit()`, which gives the model. Its search is used again, unless this request needs another
        fit: Stored = "DIR" for [&[Sample, Burnin, Gof]];
    }
    "Constraints and null models" {
        /// What every graph shares with `graph`. Without `formula`, all such graphs are equally likely
        constraint: Conserved = "KIND" for [MODELS, &[Fit]] else NEEDS_CONSTRAINED;
        /// A list of pairs that keep their observed value
        fixed: Source = "FILE" for [MODELS, &[Fit]] else NEEDS_CONSTRAINED;
        /// The pairs within a level of this attribute keep their observed value; or those that dyad-independent terms count, such as nodemix("sex", levels2=1)
        fixed_blocks: String = "NAME" for [MODELS, &[Fit]] else NEEDS_CONSTRAINED;
        /// The same for all other pairs
        free_blocks: String = "NAME" for [MODELS, &[Fit]] else NEEDS_CONSTRAINED;
        /// A list of the pairs that were not observed. They are drawn given all others
        missing: Source = "FILE" for [MODELS, &[Fit]] else NEEDS_CONSTRAINED;
    }
    "" {
        /// ergm's constraints
        constraints: String = "F" for [MODELS, &[Fit]] else "ergm's constraints are `constraint`, `max_degree`, `fixed`, `fixed_blocks`, `free_blocks` and `missing` here";
    }
    "Graph input" {
        /// The number of vertices, isolated ones included
        vertices: Vec<u32> = "V" for [MODELS, &[Stats, Fit]];
        /// The observed graph: an edge list, a matrix, GraphML, GEXF, GML, Pajek, Matrix Market or DIMACS; - is standard input. A sweep takes several
        graph: Sources = "FILE" for [MODELS, &[Stats, Fit]];
        /// A vertex table: a column of names, then attributes
        attributes: Source = "FILE" for [MODELS, &[Stats, Fit]];
        /// The kind of the graph file, if flipmix cannot tell
        format: GraphFormat = "FORMAT" for [MODELS, &[Stats, Fit]] else "`format` needs a file of pairs, such as `graph` or `couplings`";
        /// Whether an edge list or a matrix begins with a header, if flipmix cannot tell
        header: bool = "HEADER" for [MODELS, &[Stats, Fit]] else "`header` fits none of the files; it is for an edge list or a matrix whose first row could be either";
        /// The number of the first vertex in an edge list of numbers, 0 or 1, if flipmix cannot tell
        first_index: u32 = "INDEX" for [MODELS, &[Stats, Fit]] else "`first_index` fits none of the files; it is for an edge list of numbers";
        /// The attribute of the edges that holds their values, if they have several; or none
        weight: String = "NAME" for [MODELS, &[Stats, Fit]] else "`weight` names no attribute of the edges in any file";
        /// The relation or the network to read, if a Pajek file has several
        relation: String = "NAME" for [MODELS, &[Stats, Fit]] else "`relation` names no relation or network of a Pajek file";
        /// Drop the graph's weights, loops and repeats; a weight of 0 is no edge
        simplify: On = "" for [MODELS, &[Stats, Fit]] else NEEDS_GRAPH;
        /// Drop the graph's directions, and join each pair that has an arc either way
        undirected: On = "" for [MODELS, &[Stats, Fit]] else NEEDS_GRAPH;
        /// The edges are arcs, where the file does not say so
        directed: On = "" for [MODELS, &[Stats, Fit]];
        /// The first K vertices are one mode and the others a second, where the file does not say so
        bipartite: u32 = "K" for [MODELS, &[Stats, Fit]];
        /// A matrix with a value for each pair of vertices, for edgecov(NAME); may be repeated
        dyadic: Covariates = "NAME=FILE" for [MODELS, &[Stats, Fit]] else "`dyadic` needs a `formula` with edgecov";
        /// The encoding of the input files, such as windows-1252 [default: utf-8]
        encoding: String = "LABEL" for [MODELS, &[Stats, Fit]] else "`encoding` needs a file to read";
    }
    "Chain" {
        /// The rule for one step [default: lazy, glauber for a spin system, swap with `density`, switch with `constraint`, and tnt or triadic with other constraints or over 2,048 vertices; for sample without `steps`, the cheapest]
        kernel: Kernel = "KERNEL" for [MODELS, &[Fit]];
        /// ones (or complete), zeros (or empty), random, checkerboard, observed, or a number of ones; for exact also worst; for burnin a list [default: ones; zeros for `hardcore`; the first sites for `density`; observed or empty for graphs; for sweep, the slowest]
        start: Vec<StartChoice> = "START" for [STARTED];
        /// The start itself: a row, column or grid of 0 and 1 or of ±1; for a graph model, a graph
        start_file: Source = "FILE" for [STARTED];
        /// The steps of each chain [default: enough to show the whole fall of a curve, or for a sound sample]
        steps: u32 = "T" for [CURVES, &[Sample, Gof, View]];
        /// How many evenly spaced times to observe after time 0 [default: 100; without `steps` too, a run of spins or graphs follows the fall]
        points: u32 = "P" for [CURVES];
        /// The times to observe, instead
        times: Vec<u32> = "LIST" for [CURVES];
        /// The distances whose mixing times are wanted, or that a burn-in must reach [default: 0.25; for a burn-in, 0.05]
        eps: Vec<f64> = "EPS" for [CURVES, &[Sample, Burnin, Gof]];
        /// The budget of a search for each chain [default: 100 n ln n for n sites or pairs of vertices, at least 2^20, and more for exchanges and constrained flips]
        max_steps: u32 = "T" for [&[Sample, Burnin, Gof, Fit]];
        /// A finished folder of `burnin()`, which gives the model, the kernel and the steps
        burnin: Stored = "DIR" for [&[Sample, Gof]];
        /// How many of the draws to keep [default: 10 graphs, or 1 above 500 vertices; of other states all, up to 2^26 sites]
        graphs: u32 = "K" for [&[Sample]];
        /// sites suits any chain; two-stage is tighter, and needs constant θ and the lazy kernel [default: sites]
        coupling: Coupling = "COUPLING" for [&[Couple]];
        /// Add the moment and Azuma lower bounds, the moments of S and the unrefreshed sites (constant θ)
        bounds: On = "" for [&[Exact]];
        /// Add π itself: by the number of ones, and for up to 20 sites by state
        stationary: On = "" for [&[Exact]];
        /// Solve each curve exactly, and simulate nothing
        exact: On = "" for [&[Sweep]];
    }
    "Statistics" {
        /// What to watch beside (S, d): the model's statistics, ones, distance, energy, or rows of `weights` [default: the model's own; none for `exact()`, or for bits and spins from a number of ones]
        observe: Names = "LIST" for [&[Run, Exact, Sweep]];
        /// Linear statistics to watch too: a row for each, with a weight for each site, and perhaps a name first
        weights: Source = "FILE" for [&[Run, Exact]];
        /// What to compare: degree, idegree, odegree, b1degree, b2degree, esp, dsp, distance or model [default: as in ergm]
        distributions: Names = "LIST" for [&[Gof]];
        /// Terms that are counted but are not in the model, as in ergm
        monitor: String = "F" for [&[Run, Exact, Sweep, Sample, Burnin]] else "`monitor` needs a graph model: `formula`, or `vertices` with `p`";
        /// Keep the statistics of this many chains at every time
        traces: u32 = "K" for [&[Run]];
    }
    "Ensemble" {
        /// The number of independent chains [default: run and sweep 65536, or 32768 where π has no formula; couple 16384, sample and gof 1000, burnin 4096, fit 32; fewer for a large network]
        chains: u32 = "N" for [ENSEMBLES, &[Fit]];
        /// The key of all randomness [default: the one stored in `out`, or else a fresh one]
        seed: u64 = "S" for [ENSEMBLES, &[View, Fit]];
        /// Run only share I of N, counting from 0, for `merge()`; needs `seed`
        shard: Part = "I/N" for [&[Run, Sweep, Couple, Sample, Gof]];
        /// Merge the chains that are done, although some shards are missing or unfinished
        allow_missing: On = "" for [&[Merge]];
    }
    "Execution (none of these changes a result)" {
        /// Where chains run; auto starts on the CPU, and a hardware GPU joins wherever that proves to pay [default: auto]
        backend: Backend = "BACKEND" for [ENSEMBLES, DEVICES, &[Fit]];
        /// Which GPU: an index, part of a name or a PCI address from `devices()`, or all
        device: String = "WHICH" for [ENSEMBLES, DEVICES, &[Fit]];
        /// The CPU threads [default: one for each core that this process was given]
        threads: u32 = "N" for [ENSEMBLES, DEVICES, &[Exact, Merge, Show, Plot, Fit]];
        /// The most chains in one batch [default: chosen from the device's speed]
        batch: u32 = "CHAINS" for [ENSEMBLES, &[Fit]];
        /// The CPU's instruction set, from `devices()` [default: the fastest]
        simd: Simd = "LEVEL" for [ENSEMBLES, &[Fit]];
        /// How long each timed run should last [default: 0.04]
        seconds: f64 = "S" for [&[Bench]];
    }
    "Output" {
        /// A folder for the result, its tables and its figures; the same command resumes from it
        out: PathBuf = "DIR" for [MODELS, &[Merge, Plot, Fit]];
    }
}
