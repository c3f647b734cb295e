//! What is timed.

use crate::chain::{ChainIds, Segment};
use crate::engine::{Reference, Trace};
use crate::ensemble::Ensemble;
use crate::error::Result;
use crate::experiment::times::even;
use crate::graph::{Interactions, Network, NetworkKind};
use crate::model::{Ergm, Kernel, MarkovChain, Model, SpinLaw, Spins, Target};
use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex};

/// The n at which ensemble sizes, rules and shader variants are compared.
pub const USUAL_N: u32 = 1 << 10;

const STEPS: u32 = 10_000;
/// The reference engine would take minutes over more.
const MOST_OWN_STEPS: u32 = 1 << 20;
const SWEPT_MOVES: u32 = 1 << 23;

type ChainAndTimes = (u32, Vec<u32>);
/// For each time, one chain's observation.
type Replay = Vec<Vec<u32>>;

#[derive(Clone)]
pub struct Workload {
    pub name: String,
    pub n: u32,
    /// Of one chain. Each timed run chooses its own number.
    pub ensemble: Ensemble,
    /// The model whose curve is estimated from the counts, on the hypercube.
    pub cube: Option<Model>,
    /// What the reference engine has observed. It is slow, and timed runs repeat their chains.
    replays: Arc<Mutex<HashMap<ChainAndTimes, Replay>>>,
}

impl Workload {
    /// The chains begin at the model's default start.
    fn new(name: &str, chain: MarkovChain, times: Vec<u32>) -> Result<Self> {
        let start = chain.family.default_start();
        let spec = match start.leading_ones(chain.sites()) {
            Some(ones) => chain.plain_chains(ones)?,
            None => chain.simulator.starting_at(&start)?,
        };
        let ensemble = Ensemble::new(spec, 1, ChainIds::first(1), times);
        Ok(Self {
            name: name.into(),
            n: chain.sites(),
            ensemble,
            cube: chain.lumped().cloned(),
            replays: Arc::default(),
        })
    }

    /// One of its chains on the reference engine.
    pub fn replay(&self, chain: u32, times: &[u32]) -> Result<Replay> {
        let mut replays = self.replays.lock().expect("nothing panics during a replay");
        Ok(match replays.entry((chain, times.to_vec())) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                let whole = Segment::whole(&self.ensemble.spec, self.ensemble.seed, 1, times);
                let chains = ChainIds { first: chain, stride: 1, count: 1 };
                place
                    .insert(
                        Trace::of(&mut Reference, &Segment { chains, keep_states: false, ..whole })?
                            .observations,
                    )
                    .clone()
            }
        })
    }

    pub fn own(chain: MarkovChain) -> Result<Self> {
        let steps = if chain.kernel().is_sweep() {
            sweeps(chain.sites())
        } else {
            chain.sites().clamp(STEPS, MOST_OWN_STEPS)
        };
        Self::new(&chain.to_string(), chain, vec![steps])
    }

    fn on_cube(name: &str, n: u32, target: Target) -> Result<Self> {
        Self::new(name, Model::new(n, target, Kernel::Lazy)?.into(), even(n.max(STEPS), 10))
    }

    pub fn flat(n: u32) -> Result<Self> {
        Self::on_cube("θ = 0.5, lazy", n, Target::theta(0.5))
    }

    fn torus(side: u32) -> Result<Self> {
        let model = Spins::new(Interactions::lattice(&[side, side])?, SpinLaw::ising(0.3), Kernel::Glauber)?;
        Self::new("Ising torus, glauber", model.into(), vec![STEPS.max(side * side)])
    }

    fn swept_torus(side: u32) -> Result<Self> {
        let model =
            Spins::new(Interactions::lattice(&[side, side])?, SpinLaw::ising(0.3), Kernel::Checkerboard)?;
        Self::new("Ising torus, checkerboard", model.into(), vec![sweeps(side * side)])
    }

    /// Whatever the size, a vertex would have about two edges without the second term.
    fn sparse_graphs(
        name: &str,
        network: Network,
        (term, coefficient): (&str, f64),
        kernel: Kernel,
    ) -> Result<Self> {
        let vertices = network.names().len();
        let coefficients = [libm::log(2.2 / vertices as f64), coefficient];
        let model = Ergm::new(&format!("edges + {term}").parse()?, &coefficients, kernel, network)?;
        Self::new(name, model.into(), vec![STEPS.max(100 * vertices as u32)])
    }

    /// Each family at three sizes.
    pub fn other_models() -> Result<Vec<Self>> {
        let magnet = |n| Self::on_cube("Curie–Weiss, lazy", n, Target::CurieWeiss { beta: 0.5, field: 0.0 });
        let on_graphs = |name, kind, term, kernel| {
            [32, 100, 400].map(|vertices| {
                Self::sparse_graphs(name, Network::unnamed(vertices)?.with_kind(kind)?, term, kernel)
            })
        };
        let gwesp = ("gwesp(0.5, fixed=TRUE)", 0.4);
        let families = [
            [1 << 6, USUAL_N, 1 << 14].map(magnet),
            [8, 32, 256].map(Self::torus),
            [8, 64, 256].map(Self::swept_torus),
            on_graphs("triangle, metropolis", NetworkKind::Undirected, ("triangle", 0.1), Kernel::Metropolis),
            on_graphs("gwesp, tnt", NetworkKind::Undirected, gwesp, Kernel::Tnt),
            on_graphs("directed gwesp, tnt", NetworkKind::Directed, gwesp, Kernel::Tnt),
        ];
        families.into_iter().flatten().collect()
    }
}

/// Enough that unpacking a state takes a small share of the time.
fn sweeps(sites: u32) -> u32 {
    (SWEPT_MOVES / sites).clamp(1, 256)
}
