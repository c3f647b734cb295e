//! Flags that several commands share.

use super::values::{self, List, choice};
use crate::engine::gpu::Adapter;
use crate::ensemble::{Backend, Execution};
use crate::experiment::{Part, Times};
use crate::formats::{GraphFormat, NetworkFiles};
use crate::graph::Network;
use crate::model::Target;
use crate::text::brief;
use crate::{Error, Result, Simd};
use clap::Args;
use std::path::PathBuf;

/// The three ways to give a constant θ. Most commands take one value, and some a list.
#[derive(Args)]
#[group(skip)]
pub struct ThetaFlags {
    /// The odds that a bit is one, or that an edge is present
    #[arg(long, value_name = "X", group = "target", value_parser = values::numbers, allow_hyphen_values = true)]
    theta: Option<List<f64>>,
    /// The same as a probability: θ = p/(1−p)
    #[arg(long, value_name = "X", group = "target", value_parser = values::numbers, allow_hyphen_values = true)]
    p: Option<List<f64>>,
    /// The same as a penalty for each edge: θ = e^−A
    #[arg(long, value_name = "A", group = "target", value_parser = values::numbers, allow_hyphen_values = true)]
    penalty: Option<List<f64>>,
}

impl ThetaFlags {
    pub fn targets(&self) -> Result<Vec<Target>> {
        let thetas = each(&self.theta).map(|theta| Ok(Target::theta(theta)));
        thetas
            .chain(each(&self.p).map(Target::probability))
            .chain(each(&self.penalty).map(Target::penalty))
            .collect()
    }

    /// Each target in the terms in which it was given.
    pub fn headings(&self) -> Vec<String> {
        let chance = |theta: f64| format!("(p = {:.3})", theta / (1.0 + theta));
        let thetas = each(&self.theta).map(|theta| format!("θ = {} {}", brief(theta), chance(theta)));
        let penalties = each(&self.penalty)
            .map(|penalty| format!("penalty {} {}", brief(penalty), chance((-penalty).exp())));
        thetas.chain(each(&self.p).map(|p| format!("p = {}", brief(p)))).chain(penalties).collect()
    }
}

fn each(list: &Option<List<f64>>) -> impl Iterator<Item = f64> {
    list.iter().flat_map(|list| &list.0).copied()
}

/// Refuses some arguments.
pub fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(message.into()))
}

/// The one value of a flag that other commands give a list.
pub fn only<T>(mut values: Vec<T>, what: &str) -> Result<T> {
    let count = values.len();
    values.pop().filter(|_| count == 1).ok_or_else(|| {
        Error::Invalid(format!("this command takes one {what}, not {count}; write decimals with a point"))
    })
}

#[derive(Args, Default)]
#[command(next_help_heading = "Graph input")]
pub struct NetworkFlags {
    /// The number of vertices, isolated ones included
    #[arg(long, value_name = "V", value_parser = values::count, allow_negative_numbers = true)]
    pub vertices: Option<u32>,
    /// The observed graph: an edge list, a matrix, GraphML, GEXF, GML, Pajek or Matrix Market; - is standard input
    #[arg(long, value_name = "FILE")]
    pub graph: Option<PathBuf>,
    /// A vertex table: a column of names, then attributes
    #[arg(long, value_name = "FILE")]
    pub attributes: Option<PathBuf>,
    /// The kind of the graph file, if flipmix cannot tell
    #[arg(long, ignore_case = true, value_parser = choice(GRAPH_FORMATS))]
    format: Option<GraphFormat>,
    /// Whether an edge list or a matrix begins with a header, if flipmix cannot tell
    #[arg(long, ignore_case = true, value_parser = choice([("yes", true), ("no", false)]))]
    header: Option<bool>,
    /// The number of the first vertex in an edge list of numbers, if flipmix cannot tell
    #[arg(long, value_name = "INDEX", value_parser = choice([("0", 0_usize), ("1", 1)]))]
    first_index: Option<usize>,
    /// Drop the graph's weights, loops and repeats; a weight of 0 is no edge
    #[arg(long, requires = "graph")]
    simplify: bool,
    /// Drop the graph's directions, and join each pair that has an arc either way
    #[arg(long, requires = "graph")]
    undirected: bool,
    /// The edges are arcs, where the file does not say so
    #[arg(long, conflicts_with_all = ["undirected", "bipartite"])]
    directed: bool,
    /// The first K vertices are one mode and the others a second, where the file does not say so
    #[arg(long, value_name = "K", value_parser = values::count, allow_negative_numbers = true)]
    bipartite: Option<u32>,
    /// A matrix with a value for each pair of vertices, for edgecov(NAME); may be repeated
    #[arg(long, value_name = "NAME=FILE", value_parser = values::named_file)]
    dyadic: Vec<(String, PathBuf)>,
    /// The encoding of the input files, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "LABEL")]
    pub encoding: Option<String>,
}

const GRAPH_FORMATS: [(&str, GraphFormat); 7] = [
    ("edges", GraphFormat::Edges),
    ("matrix", GraphFormat::Matrix),
    ("graphml", GraphFormat::Graphml),
    ("gexf", GraphFormat::Gexf),
    ("gml", GraphFormat::Gml),
    ("pajek", GraphFormat::Pajek),
    ("mtx", GraphFormat::MatrixMarket),
];

impl NetworkFlags {
    /// Whether any flag says more of the network than its size.
    pub fn is_more_than_size(&self) -> bool {
        self.has_files() || self.directed || self.bipartite.is_some()
    }

    pub fn has_files(&self) -> bool {
        self.graph.is_some() || self.attributes.is_some()
    }

    pub fn files(&self) -> NetworkFiles {
        NetworkFiles {
            graph: self.graph.clone(),
            attributes: self.attributes.clone(),
            vertices: self.vertices.map(|vertices| vertices as usize),
            format: self.format,
            header: self.header,
            first_index: self.first_index,
            encoding: self.encoding.clone(),
            simplify: self.simplify,
            undirected: self.undirected,
            directed: self.directed,
            bipartite: self.bipartite.map(|size| size as usize),
            dyadic: self.dyadic.clone(),
        }
    }

    /// Reads the network. What was read and assumed goes to `notes`.
    pub fn read(&self, notes: &mut Vec<String>) -> Result<Network> {
        if self.graph.is_none()
            && (self.format.is_some() || self.header.is_some() || self.first_index.is_some())
        {
            return invalid("`format`, `header` and `first_index` need `graph`");
        }
        let (network, assumptions) = self.files().read()?;
        if self.has_files() {
            let edges = network.graph().map_or(String::new(), |graph| {
                let modes = network
                    .kind()
                    .first_mode()
                    .map_or(String::new(), |size| format!(", with {size} vertices in its first mode"));
                format!(" and {} edges of a simple {} network{modes}", graph.edge_count(), network.kind())
            });
            notes.push(format!("Read {} vertices{edges}.", network.names().len()));
        }
        notes.extend(assumptions.into_iter().map(|assumption| format!("note: {assumption}")));
        Ok(network)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Times")]
pub struct TimeFlags {
    /// The steps of each chain [default: enough to show the whole fall of the curve]
    #[arg(long, value_name = "T", value_parser = values::count, allow_negative_numbers = true)]
    steps: Option<u32>,
    /// How many evenly spaced times to observe after time 0 [default: 100]
    #[arg(long, value_name = "P", value_parser = values::count, allow_negative_numbers = true)]
    points: Option<u32>,
    /// The times to observe, instead
    #[arg(long, value_name = "LIST", value_parser = values::counts, conflicts_with_all = ["steps", "points"], allow_hyphen_values = true)]
    times: Option<List<u32>>,
    /// The distances whose mixing times are wanted
    #[arg(long, value_name = "LIST", default_value = "0.25", value_parser = values::numbers, allow_hyphen_values = true)]
    pub eps: List<f64>,
}

impl TimeFlags {
    pub fn times(&self) -> Times {
        self.times
            .clone()
            .map_or(Times::Even { steps: self.steps, points: self.points }, |times| Times::List(times.0))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Ensemble")]
pub struct EnsembleFlags {
    /// The number of independent chains [default: run and sweep 65536, or 32768 for a spin system; couple 16384, sample and gof 1000, burnin 4096]
    #[arg(long, value_name = "N", value_parser = values::count, allow_negative_numbers = true)]
    pub chains: Option<u32>,
    /// The key of all randomness [default: the one stored in --out, or else a fresh one]
    #[arg(long, value_name = "S", value_parser = values::whole, allow_negative_numbers = true)]
    pub seed: Option<u64>,
}

#[derive(Args)]
pub struct ShardFlags {
    /// Run only share I of N, counting from 0, for `flipmix merge`; needs --seed
    #[arg(long, value_name = "I/N", value_parser = values::shard, allow_hyphen_values = true, help_heading = "Ensemble")]
    pub shard: Option<Part>,
}

#[derive(Args)]
pub struct ThreadFlags {
    /// The CPU threads [default: one for each core that this process was given]
    #[arg(long, value_name = "N", value_parser = values::count, allow_negative_numbers = true, help_heading = EXECUTION)]
    threads: Option<u32>,
}

const EXECUTION: &str = "Execution (none of these changes a result)";

impl ThreadFlags {
    /// On the CPU alone.
    pub fn execution(&self) -> Execution {
        Execution {
            threads: self.threads.map(|threads| threads as usize),
            backend: Backend::Cpu,
            ..Execution::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = EXECUTION)]
pub struct DeviceFlags {
    /// Where chains run; auto starts on the CPU, and a hardware GPU joins wherever that proves to pay
    #[arg(long, default_value = "auto", ignore_case = true)]
    #[arg(value_parser = choice([("auto", Backend::Auto), ("gpu", Backend::Gpu), ("cpu", Backend::Cpu), ("reference", Backend::Reference)]))]
    backend: Backend,
    /// Which GPU: an index, part of a name or a PCI address from `flipmix devices`, or all
    #[arg(long, value_name = "WHICH")]
    device: Option<String>,
    #[command(flatten)]
    threads: ThreadFlags,
}

impl DeviceFlags {
    pub fn execution(&self) -> Execution {
        Execution { backend: self.backend, device: self.device.clone(), ..self.threads.execution() }
    }

    /// The adapters to check or to time: all of them, unless the flags say otherwise.
    pub fn adapters(&self) -> Result<Vec<Adapter>> {
        match (self.backend, &self.device) {
            (Backend::Auto, None) => Ok(Adapter::all()),
            (Backend::Gpu, None) => self.execution().adapters().map(|_| Adapter::all()),
            _ => self.execution().adapters(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = EXECUTION)]
pub struct ExecutionFlags {
    #[command(flatten)]
    devices: DeviceFlags,
    /// The most chains in one batch [default: chosen from the device's speed]
    #[arg(long, value_name = "CHAINS", value_parser = values::count, allow_negative_numbers = true)]
    batch: Option<u32>,
    /// The CPU's instruction set, from `flipmix devices` [default: the fastest]
    #[arg(long, value_name = "LEVEL", value_parser = values::simd)]
    simd: Option<Simd>,
}

impl ExecutionFlags {
    /// For work that runs no chains.
    pub fn on_host(&self) -> Execution {
        self.devices.threads.execution()
    }

    pub fn execution(&self) -> Execution {
        Execution { batch: self.batch, simd: self.simd, ..self.devices.execution() }
    }
}

#[derive(Args)]
pub struct JsonFlags {
    /// Print one JSON object and nothing else
    #[arg(long, help_heading = "Output")]
    pub json: bool,
}

#[derive(Args)]
pub struct OutputFlags {
    #[command(flatten)]
    pub form: JsonFlags,
    /// A folder for the result, its tables and its figures; the same command resumes from it
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    pub out: Option<PathBuf>,
}
