//! What is timed.

use crate::chain::ChainIds;
use crate::ensemble::Ensemble;
use crate::error::Result;
use crate::experiment::{Run, Times};
use crate::graph::Network;
use crate::model::{Ergm, InitialState, Kernel, Model, Start, Target};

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

    pub fn other_models() -> Result<[Self; 3]> {
        let on_graphs = |name, vertices, formula: &str, coefficients: [f64; 2], kernel| {
            let model = Ergm::new(&formula.parse()?, &coefficients, kernel, Network::unnamed(vertices)?)?;
            let spec = model.simulator().starting_at(InitialState::Empty)?;
            Ok::<_, crate::Error>(Self {
                name,
                n: model.dyads(),
                ensemble: Ensemble::new(spec, 1, ChainIds::first(1), vec![10_000]),
                run: None,
            })
        };
        Ok([
            Self::on_cube("Curie–Weiss, lazy", USUAL_N, Target::CurieWeiss { beta: 0.5, field: 0.0 })?,
            on_graphs("triangle, metropolis", 32, "edges + triangle", [-1.5, 0.1], Kernel::Metropolis)?,
            on_graphs("gwesp, tnt", 100, "edges + gwesp(0.5, fixed=TRUE)", [-3.8, 0.4], Kernel::Tnt)?,
        ])
    }
}
