//! The options of a chain that keeps its number of ones.

use super::{TARGETS, hypercube, spins};
use crate::error::{Result, invalid, require};
use crate::experiment::{Series, Sweep};
use crate::graph::Boundary;
use crate::model::{Exchange, Kernel};
use crate::request::Asked;

pub fn read(asked: &mut Asked) -> Result<Vec<Series>> {
    if asked.options.density.is_none() {
        require!(asked.options.drift.is_none(), "`drift` needs the `density` of its particles");
        return asked.options.kernel.map_or(Ok(()), Kernel::check_flips).map(|()| Vec::new());
    }
    for target in
        TARGETS.into_iter().filter(|&target| target != "ising" && target != "hardcore").chain(["polynomial"])
    {
        asked.at_most_one_of(&["density", target])?;
    }
    asked.at_most_one_of(&["drift", "ising", "hardcore"])?;
    let options = &mut asked.options;
    require!(
        options.kernel.take().is_none_or(|kernel| kernel == Kernel::Swap),
        "`density` fixes the number of ones, which only `kernel = swap` keeps; leave out `kernel`"
    );
    let densities = options.density.take().unwrap_or_default();
    let has_law = options.ising.is_some() || options.hardcore.is_some();
    let has_graph = options.lattice.is_some() || options.regular.is_some() || options.graph.is_some();
    if let Some(drifts) = options.drift.take() {
        return series(&densities, &drifts, &segments(asked)?, |density, &drift, &sites| {
            Exchange::asep(sites, drift, density)
        });
    }
    if has_law {
        let graphs = spins::graphs(asked)?;
        return series(&densities, &spins::laws(asked)?, &graphs, |density, &law, graph| {
            Exchange::kawasaki(graph.clone(), law, density)
        });
    }
    require!(
        options.couplings.is_none(),
        "`couplings` need `ising`; for exclusion, give them as a plain `graph`"
    );
    if has_graph {
        return series(&densities, &[()], &spins::graphs(asked)?, |density, (), graph| {
            Exchange::exclusion(graph.clone(), density)
        });
    }
    let sizes = options.n.take().unwrap_or_else(|| hypercube::usual_sizes(asked.command));
    series(&densities, &[()], &sizes, |density, (), &sites| Exchange::bernoulli_laplace(sites, density))
}

/// The sites of each.
fn segments(asked: &mut Asked) -> Result<Vec<u32>> {
    let options = &mut asked.options;
    let sizes = match (options.n.take(), options.lattice.take(), options.boundary.take()) {
        (Some(sizes), None, None | Some(Boundary::Free)) if options.regular.is_none() => Some(sizes),
        (None, Some(lattices), Some(Boundary::Free)) => {
            lattices.iter().map(|sides| sides.0.as_array().map(|&[sites]| sites)).collect()
        }
        _ => None,
    };
    sizes.ok_or_else(|| {
        invalid!("`drift` needs a segment: give `n`, or a `lattice` of one side with `boundary = free`")
    })
}

/// One for each density and law, with a chain for each set of sites.
fn series<Law, Sites>(
    densities: &[f64],
    laws: &[Law],
    sites: &[Sites],
    model: impl Fn(f64, &Law, &Sites) -> Result<Exchange>,
) -> Result<Vec<Series>> {
    Sweep::check_count(densities.len() * laws.len() * sites.len())?;
    let of_target = |(density, law)| {
        let chains = sites.iter().map(|sites| Ok(model(density, law, sites)?.into()));
        Ok(Series { chains: chains.collect::<Result<_>>()?, ..Series::default() })
    };
    laws.iter().flat_map(|law| densities.iter().map(move |&density| (density, law))).map(of_target).collect()
}
