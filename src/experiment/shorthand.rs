//! Short ways to ask the usual questions, with their settings by position.

use super::{Couple, Coupling, CurveOptions, Exact, ExactOptions, Run, Series, Sweep, Times};
use crate::error::Result;
use crate::graph::Interactions;
use crate::model::{Kernel, MarkovChain, Model, SpinLaw, Spins, Start, Target};
use std::sync::Arc;

fn options(start: Option<Start>, times: &Times, eps: &[f64]) -> CurveOptions {
    CurveOptions { start, times: times.clone(), eps: Some(eps.to_vec()), ..CurveOptions::default() }
}

/// A series for each target, with a chain for each size.
fn series<T, S>(
    targets: &[T],
    sizes: &[S],
    chain: impl Fn(&T, &S) -> Result<MarkovChain>,
) -> Result<Vec<Series>> {
    let chains = |target| sizes.iter().map(|size| chain(target, size)).collect::<Result<_>>();
    targets.iter().map(|target| Ok(Series { chains: chains(target)?, ..Series::default() })).collect()
}

impl Run {
    /// Short for [`Self::of`].
    pub fn new(
        chain: impl Into<MarkovChain>,
        start: impl Into<Option<Start>>,
        times: &Times,
        eps: &[f64],
    ) -> Result<Self> {
        Self::of(chain, &options(start.into(), times, eps))
    }
}

impl Couple {
    /// Short for [`Self::of`].
    pub fn new(
        chain: impl Into<MarkovChain>,
        start: Start,
        coupling: Coupling,
        times: &Times,
        eps: &[f64],
    ) -> Result<Self> {
        Self::of(chain, coupling, &options(Some(start), times, eps))
    }
}

impl Exact {
    /// Short for [`Self::of`]. No start means the worst.
    pub fn new(
        chain: impl Into<MarkovChain>,
        start: Option<Start>,
        times: &Times,
        eps: &[f64],
        bounds: bool,
    ) -> Result<Self> {
        Self::of(
            chain,
            &ExactOptions {
                worst: start.is_none(),
                curve: options(start, times, eps),
                bounds,
                stationary: false,
            },
        )
    }
}

impl Sweep {
    /// Short for [`Self::of`], with every combination of a target and a size on the hypercube.
    pub fn new(
        sizes: &[u32],
        targets: &[Target],
        kernel: Kernel,
        start: Option<Start>,
        times: &Times,
        eps: f64,
    ) -> Result<Self> {
        let series = series(targets, sizes, |target, &n| Ok(Model::new(n, target.clone(), kernel)?.into()))?;
        Self::of(series, &options(start, times, &[eps]))
    }
}

/// A [`Run`] of a spin system.
pub type SpinRun = Run;

/// Makes a [`Couple`] whose pairs enclose every start.
#[derive(Clone, Copy, Debug)]
pub enum SpinCouple {}

/// Makes a [`Sweep`] of spin systems.
#[derive(Clone, Copy, Debug)]
pub enum SpinSweep {}

/// Makes an [`Exact`] of a small model.
#[derive(Clone, Copy, Debug)]
pub enum Enumeration {}

#[expect(clippy::new_ret_no_self)]
impl SpinCouple {
    /// Short for [`Couple::of`].
    pub fn new(model: Spins, times: &Times, eps: &[f64]) -> Result<Couple> {
        Couple::of(model, Coupling::Sites, &options(None, times, eps))
    }
}

#[expect(clippy::new_ret_no_self)]
impl SpinSweep {
    /// Short for [`Sweep::of`], with every combination of a law and a graph.
    pub fn new(
        graphs: Vec<Interactions>,
        laws: &[SpinLaw],
        kernel: Kernel,
        start: Option<Start>,
        times: &Times,
        eps: f64,
    ) -> Result<Sweep> {
        let graphs: Vec<_> = graphs.into_iter().map(Arc::new).collect();
        let series =
            series(laws, &graphs, |&law, graph| Ok(Spins::new(Arc::clone(graph), law, kernel)?.into()))?;
        Sweep::of(series, &options(start, times, &[eps]))
    }
}

#[expect(clippy::new_ret_no_self)]
impl Enumeration {
    /// Short for [`Exact::of`]. No start means the worst.
    pub fn new(
        chain: impl Into<MarkovChain>,
        start: Option<Start>,
        times: &Times,
        eps: &[f64],
    ) -> Result<Exact> {
        Exact::new(chain, start, times, eps, false)
    }
}
