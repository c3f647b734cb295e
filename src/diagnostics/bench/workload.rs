//! What is timed.

use crate::chain::{ChainIds, ChainSpec};
use crate::ensemble::Ensemble;
use crate::error::Result;
use crate::experiment::{Run, Times};
use crate::graph::{Interactions, Network, NetworkKind};
use crate::model::{Ergm, InitialState, Kernel, Model, SpinLaw, Spins, Start, Target};

/// The n at which ensemble sizes, rules and shader variants are compared.
pub const USUAL_N: u32 = 1 << 10;

pub struct Workload {
    pub name: &'static str,
    pub n: u32,
    /// Of one chain. Each timed run chooses its own number.
    pub ensemble: Ensemble,
    /// What estimates the curve, on the hypercube.
    pub run: Option<Run>,
}

impl Workload {
    fn on_cube(name: &'static str, n: u32, target: Target) -> Result<Self> {
        let times = Times::Even { steps: Some(n.max(10_000)), points: Some(10) };
        let run = Run::new(Model::new(n, target, Kernel::Lazy)?, Start::Ones, &times, &[])?;
        Ok(Self { name, n, ensemble: run.ensemble(1, ChainIds::first(1))?, run: Some(run) })
    }

    pub fn flat(n: u32) -> Result<Self> {
        Self::on_cube("θ = 0.5, lazy", n, Target::theta(0.5))
    }

    fn of_chains(name: &'static str, n: u32, spec: ChainSpec) -> Self {
        Self { name, n, ensemble: Ensemble::new(spec, 1, ChainIds::first(1), vec![10_000]), run: None }
    }

    pub fn other_models() -> Result<[Self; 5]> {
        let on_graphs = |name, network: Network, formula: &str, coefficients: &[f64], kernel| {
            let model = Ergm::new(&formula.parse()?, coefficients, kernel, network)?;
            Ok::<_, crate::Error>(Self::of_chains(
                name,
                model.dyads(),
                model.simulator().starting_at(InitialState::Empty)?,
            ))
        };
        let gwesp = "edges + gwesp(0.5, fixed=TRUE)";
        let directed = Network::unnamed(100)?.with_kind(NetworkKind::Directed)?;
        let torus = Spins::new(Interactions::lattice(&[32, 32])?, SpinLaw::ising(0.3), Kernel::Glauber)?;
        Ok([
            Self::on_cube("Curie–Weiss, lazy", USUAL_N, Target::CurieWeiss { beta: 0.5, field: 0.0 })?,
            Self::of_chains("Ising torus, glauber", torus.sites(), torus.counted_from(torus.sites())),
            on_graphs(
                "triangle, metropolis",
                Network::unnamed(32)?,
                "edges + triangle",
                &[-1.5, 0.1],
                Kernel::Metropolis,
            )?,
            on_graphs("gwesp, tnt", Network::unnamed(100)?, gwesp, &[-3.8, 0.4], Kernel::Tnt)?,
            on_graphs("directed gwesp, tnt", directed, gwesp, &[-3.8, 0.4], Kernel::Tnt)?,
        ])
    }
}
