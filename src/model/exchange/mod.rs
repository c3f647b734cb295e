//! Chains that keep the number of ones: Bernoulli–Laplace, exclusion, ASEP, and Kawasaki's chain for the Ising model.

mod by_count;
mod compiled;
mod family;
mod fast;
mod lanes;
mod rule;
mod starts;
mod stored;
mod theory;

pub use stored::{NAME, load};

use super::spins::SpinTables;
use super::{Family, SpinLaw};
use crate::chain::Simulator;
use crate::error::{Result, require};
use crate::graph::{Boundary, Interactions, MAX_SITES};
use crate::text::{brief, count, counted};
use compiled::CompiledExchange;
use rule::{Law, Rule};
use std::fmt;
use std::sync::Arc;

/// Below this, no chain could take enough steps to see a move against the drift.
const LEAST_CHANCE: f64 = 1e-9;

/// A chain under [`Kernel::Swap`](super::Kernel::Swap). Of its n sites, `density` × n are 1, rounded to the nearest whole number.
///
/// ```
/// use flipmix::experiment::{Exact, ExactOptions, Settings};
/// use flipmix::graph::Interactions;
/// use flipmix::model::Exchange;
///
/// let cycle = Exchange::exclusion(Interactions::lattice(&[12])?, 0.5)?;
/// let report = Exact::of(cycle, &ExactOptions::default())?.answer(&Settings::default())?;
/// assert_eq!(report.mixing_times[0].t, Some(71));
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone)]
pub struct Exchange {
    rule: Arc<Rule>,
    density: f64,
}

impl Exchange {
    /// A step exchanges the values of two independent uniform sites.
    pub fn bernoulli_laplace(sites: u32, density: f64) -> Result<Self> {
        Self::new(sites, None, Law::Uniform, density)
    }

    /// A step exchanges the values at the ends of a uniform edge. The graph must be connected.
    pub fn exclusion(graph: impl Into<Arc<Interactions>>, density: f64) -> Result<Self> {
        let graph = graph.into();
        require!(
            graph.is_plain(),
            "exclusion takes a plain graph, without couplings, fields or a plus boundary; give `ising` for Kawasaki's chain"
        );
        Self::on_graph(graph, Law::Uniform, density)
    }

    /// On a segment. If a uniform edge holds one particle, that ends on its right with the chance `drift`.
    pub fn asep(sites: u32, drift: f64, density: f64) -> Result<Self> {
        require!(
            drift != 0.0 && drift != 1.0,
            "under `drift = {drift}` no particle ever goes back, so the chain cannot reach every state; give a chance between 0 and 1"
        );
        require!(
            (LEAST_CHANCE..=1.0 - LEAST_CHANCE).contains(&drift),
            "`drift` must be a chance that is at least {LEAST_CHANCE:e} from 0 and from 1, not {}",
            brief(drift)
        );
        check_sites(sites)?;
        Self::on_graph(
            Interactions::lattice_with(&[sites], Boundary::Free)?.into(),
            Law::Drift(drift),
            density,
        )
    }

    /// The exchange across a uniform edge is accepted with probability min(1, r). The law must be [`SpinLaw::Ising`], with no
    /// uniform field.
    pub fn kawasaki(graph: impl Into<Arc<Interactions>>, law: SpinLaw, density: f64) -> Result<Self> {
        require!(
            matches!(law, SpinLaw::Ising { .. }),
            "under `hardcore` exchanges may not reach every state, so it takes no `density`"
        );
        require!(
            matches!(law, SpinLaw::Ising { field: 0.0, .. }),
            "a uniform `field` changes nothing where `density` fixes the ones; leave it out"
        );
        let graph = graph.into();
        Self::on_graph(Arc::clone(&graph), Law::Ising(Box::new(SpinTables::new(graph, law)?)), density)
    }

    fn on_graph(graph: Arc<Interactions>, law: Law, density: f64) -> Result<Self> {
        let sites = graph.sites();
        let reached = graph.by_distance_from(0).len();
        require!(
            reached == sites,
            "this graph is in several pieces, and no exchange leads from one to another, so the chain never mixes; the first site reaches {} of the {}",
            count(reached as u64),
            counted(sites, "site")
        );
        require!(
            sites > 2 || matches!(law, Law::Drift(_)),
            "on one edge, a step that is sure to exchange makes the chain periodic; give at least 3 sites"
        );
        Self::new(sites as u32, Some(graph), law, density)
    }

    fn new(sites: u32, graph: Option<Arc<Interactions>>, law: Law, density: f64) -> Result<Self> {
        check_sites(sites)?;
        require!((0.0..=1.0).contains(&density), "`density` must be from 0 to 1, not {}", brief(density));
        // In doubles, 0.35 × 90 falls just short of 31.5.
        let ones = (density * f64::from(sites) * (1.0 + 4.0 * f64::EPSILON)).round() as u32;
        require!(
            (1..sites).contains(&ones),
            "`density = {}` gives {} among {sites} sites, so there is only one state and nothing to mix",
            brief(density),
            counted(ones as usize, "one")
        );
        Ok(Self { rule: Arc::new(Rule::new(sites, ones, graph, law)), density })
    }

    /// The number of ones.
    pub fn ones(&self) -> u32 {
        self.rule.ones
    }

    /// Its states hold their distance from the one whose ones come first.
    fn simulator(&self) -> Simulator {
        let compiled = Arc::new(CompiledExchange(Arc::clone(&self.rule)));
        Simulator::of_exchanges(Arc::clone(&compiled), Arc::clone(&self.rule) as _, compiled)
    }
}

fn check_sites(sites: u32) -> Result<()> {
    require!(
        (2..=MAX_SITES).contains(&(sites as usize)),
        "an exchange takes from 2 to {} sites, not {}",
        count(MAX_SITES as u64),
        count(sites)
    );
    Ok(())
}

impl fmt::Display for Exchange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Rule { sites, ref graph, .. } = *self.rule;
        let place =
            graph.as_ref().map_or_else(|| format!("{} sites", count(sites)), |graph| graph.to_string());
        write!(formatter, "{}, on {place}", self.target())
    }
}

impl fmt::Debug for Exchange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Exchange({self})")
    }
}

impl PartialEq for Exchange {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|model| {
            let Rule { sites, ones, graph, law, .. } = &*model.rule;
            (sites, ones, graph, law.drift(), law.of_spins())
        });
        ours == theirs
    }
}
