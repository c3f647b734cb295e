//! Short ways to build models and to run them.

use crate::ensemble::{Backend, Execution, Runner};
use crate::experiment::sample::Steps;
use crate::experiment::{Sample, SampleReport};
use crate::formats::NetworkFiles;
use crate::graph::Network;
use crate::model::{Ergm, Kernel, Model, Start, Target};
use crate::progress::Meter;
use std::path::{Path, PathBuf};

pub const GRAPH_KERNELS: [Kernel; 6] =
    [Kernel::Lazy, Kernel::Metropolis, Kernel::Glauber, Kernel::Tnt, Kernel::Scan, Kernel::Triadic];
pub const CUBE_KERNELS: [Kernel; 3] = [Kernel::Lazy, Kernel::Metropolis, Kernel::Glauber];

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn constant(n: u32, theta: f64, kernel: Kernel) -> Model {
    Model::new(n, Target::theta(theta), kernel).unwrap()
}

pub fn levels(ratios: &[f64], kernel: Kernel) -> Model {
    Model::of_edges(ratios.len() as u32, Target::Levels { ratios: ratios.to_vec() }, kernel).unwrap()
}

pub fn magnet(n: u32, beta: f64) -> Model {
    Model::new(n, Target::CurieWeiss { beta, field: 0.0 }, Kernel::Glauber).unwrap()
}

pub fn unnamed(vertices: usize) -> Network {
    Network::unnamed(vertices).unwrap()
}

pub fn florentine() -> Network {
    let [graph, attributes] =
        ["edges", "vertices"].map(|name| Some(repository(&format!("examples/florentine/{name}.csv"))));
    NetworkFiles { graph, attributes, ..NetworkFiles::default() }.read().unwrap().0
}

pub fn ergm(network: &Network, formula: &str, coefficients: &[f64], kernel: Kernel) -> Ergm {
    Ergm::new(&formula.parse().unwrap(), coefficients, kernel, network.clone()).unwrap()
}

pub fn cpu() -> Runner {
    Runner::new(&Execution { backend: Backend::Cpu, ..Execution::default() }).unwrap()
}

pub fn sample(model: &Ergm, start: Start, steps: u32, chains: u32, graphs: u32) -> SampleReport {
    Sample::new(model.clone(), Some(start), Steps::Given(steps), graphs)
        .unwrap()
        .measure(&mut cpu(), chains, 11)
        .unwrap()
}

/// The exact curve from one start.
pub fn solve(model: &Model, start: u32, times: &[u32], eps: &[f64]) -> crate::Result<crate::exact::Curve> {
    crate::exact::solve(model, Some(start), times, eps, &Meter::default())
}

/// How many standard deviations Pearson's χ² lies above its mean, by Wilson and Hilferty's cube
/// root. Cells that expect fewer than ten counts are pooled.
pub fn misfit(counts: &[f64], law: &[f64]) -> f64 {
    let total: f64 = counts.iter().sum();
    let (mut cells, rare): (Vec<_>, Vec<_>) =
        counts.iter().zip(law).map(|(&seen, mass)| (seen, mass * total)).partition(|cell| cell.1 >= 10.0);
    cells.push(rare.iter().fold((0.0, 1e-9), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1)));
    let freedom = (cells.len() - 1) as f64;
    let chi_squared: f64 = cells.iter().map(|(seen, expected)| (seen - expected).powi(2) / expected).sum();
    ((chi_squared / freedom).cbrt() - 1.0 + 2.0 / (9.0 * freedom)) / (2.0 / (9.0 * freedom)).sqrt()
}
