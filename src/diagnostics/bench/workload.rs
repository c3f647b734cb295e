//! What is timed.

use crate::chain::ChainIds;
use crate::ensemble::Ensemble;
use crate::error::Result;
use crate::experiment::times::even;
use crate::graph::{Interactions, Network, NetworkKind};
use crate::model::{Ergm, Kernel, MarkovChain, Model, SpinLaw, Spins, Target};

/// The n at which ensemble sizes, rules and shader variants are compared.
pub const USUAL_N: u32 = 1 << 10;

const STEPS: u32 = 10_000;

pub struct Workload {
    pub name: &'static str,
    pub n: u32,
    /// Of one chain. Each timed run chooses its own number.
    pub ensemble: Ensemble,
    /// The model whose curve is estimated from the counts, on the hypercube.
    pub cube: Option<Model>,
}

impl Workload {
    fn new(name: &'static str, chain: MarkovChain, ones: u32, times: Vec<u32>) -> Result<Self> {
        let ensemble = Ensemble::new(chain.plain_chains(ones)?, 1, ChainIds::first(1), times);
        Ok(Self { name, n: chain.sites(), ensemble, cube: chain.lumped().cloned() })
    }

    fn on_cube(name: &'static str, n: u32, target: Target) -> Result<Self> {
        Self::new(name, Model::new(n, target, Kernel::Lazy)?.into(), n, even(n.max(STEPS), 10))
    }

    pub fn flat(n: u32) -> Result<Self> {
        Self::on_cube("θ = 0.5, lazy", n, Target::theta(0.5))
    }

    pub fn other_models() -> Result<[Self; 5]> {
        let on_graphs = |name, network: Network, formula: &str, coefficients: &[f64], kernel| {
            Self::new(
                name,
                Ergm::new(&formula.parse()?, coefficients, kernel, network)?.into(),
                0,
                vec![STEPS],
            )
        };
        let gwesp = "edges + gwesp(0.5, fixed=TRUE)";
        let directed = Network::unnamed(100)?.with_kind(NetworkKind::Directed)?;
        let torus = Spins::new(Interactions::lattice(&[32, 32])?, SpinLaw::ising(0.3), Kernel::Glauber)?;
        Ok([
            Self::on_cube("Curie–Weiss, lazy", USUAL_N, Target::CurieWeiss { beta: 0.5, field: 0.0 })?,
            Self::new("Ising torus, glauber", torus.into(), 32 * 32, vec![STEPS])?,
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
