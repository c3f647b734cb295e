//! The options of a spin system.

use crate::error::{Result, invalid, require};
use crate::experiment::{Series, Sweep};
use crate::formats::Couplings;
use crate::graph::Interactions;
use crate::model::{Coding, Kernel, SpinLaw, Spins};
use crate::request::Asked;
use crate::text::{counted, first_repeat};
use std::sync::Arc;

pub fn read(asked: &mut Asked) -> Result<Vec<Series>> {
    let betas = asked.options.ising.clone().unwrap_or_default();
    let fugacities = asked.options.hardcore.take().unwrap_or_default();
    if betas.is_empty() && fugacities.is_empty() {
        return Ok(Vec::new());
    }
    require!(
        fugacities.is_empty() || asked.options.field.is_none(),
        "`hardcore` takes no `field`; its fugacity plays that part"
    );
    let graphs: Vec<_> = graphs(asked)?.into_iter().map(Arc::new).collect();
    let mut laws: Vec<_> = fugacities.into_iter().map(|fugacity| SpinLaw::HardCore { fugacity }).collect();
    if asked.options.ising.take().is_some() {
        let field = asked.options.field.take().unwrap_or(0.0);
        let coding = asked.options.spins.take().unwrap_or_default();
        laws.extend(betas.into_iter().map(|beta| SpinLaw::Ising { beta, field, coding }));
    }
    Sweep::check_count(laws.len() * graphs.len())?;
    let kernel = asked.options.kernel.take().unwrap_or(Kernel::Glauber);
    let series = |&law| {
        let chains = graphs.iter().map(|graph| Ok(Spins::new(Arc::clone(graph), law, kernel)?.into()));
        Ok(Series { chains: chains.collect::<Result<_>>()?, ..Series::default() })
    };
    laws.iter().map(series).collect()
}

fn graphs(asked: &mut Asked) -> Result<Vec<Interactions>> {
    let options = &mut asked.options;
    match (
        options.lattice.take(),
        options.regular.take(),
        options.couplings.take(),
        &options.graph,
        options.n.take(),
    ) {
        (Some(lattices), None, None, None, None) if options.vertices.is_none() => {
            lattices.iter().map(|sides| Interactions::lattice(&sides.0)).collect()
        }
        (None, Some(degree), None, None, Some(sizes)) => {
            let seeds = options.graph_seed.take().unwrap_or(vec![0]);
            Sweep::check_count(sizes.len() * seeds.len())?;
            let graphs = || sizes.iter().flat_map(|&sites| seeds.iter().map(move |&seed| (sites, seed)));
            if let Some(place) = first_repeat(&seeds) {
                return Err(invalid!("`graph_seed` lists {} twice", seeds[place]));
            }
            if seeds.len() > 1 {
                asked
                    .name_graphs("graph_seed", graphs().map(|(_, seed)| format!("seed {seed}")).collect())?;
            }
            graphs().map(|(sites, seed)| Interactions::random_regular(degree, sites, seed)).collect()
        }
        (None, None, Some(sources), None, None) => {
            let inputs = asked.each_source("couplings", sources)?;
            let sources = inputs.iter().flat_map(|inputs| Some((inputs.graph.as_ref()?, inputs)));
            sources
                .map(|(source, inputs)| of_couplings(asked, Couplings::of_source(source, inputs)?))
                .collect()
        }
        (None, None, None, Some(_), None) => {
            let inputs = asked.network_inputs()?;
            inputs.iter().map(|inputs| Ok(noted(asked, inputs.read_interactions()?))).collect()
        }
        _ => {
            Err(invalid!("give the sites in one way: `lattice`, `regular` with `n`, `graph` or `couplings`"))
        }
    }
}

fn of_couplings(asked: &mut Asked, mut couplings: Couplings) -> Result<Interactions> {
    if let (Some(is_binary), Some(_)) = (couplings.is_binary, &asked.options.ising) {
        let declared = if is_binary { Coding::ZeroOne } else { Coding::PlusMinus };
        require!(
            *asked.options.spins.get_or_insert(declared) == declared,
            "the file of couplings declares `spins = {}`; leave that flag out",
            declared.name()
        );
    }
    if couplings.is_to_be_minimised && asked.options.ising.iter().flatten().any(|&beta| beta > 0.0) {
        couplings
            .notes
            .push("dimod and Gset seek a low Σ J s s, so their own law needs a negative β here".into());
    }
    Ok(noted(asked, (couplings.interactions, couplings.notes)))
}

fn noted(asked: &mut Asked, (interactions, assumptions): (Interactions, Vec<String>)) -> Interactions {
    let fields = interactions.fields().iter().filter(|&&field| field != 0.0).count();
    let [sites, pairs] =
        [counted(interactions.sites(), "site"), counted(interactions.pairs(), "undirected pair")];
    asked.notes.push(format!("Read {sites}, {pairs} and {}.", counted(fields, "field")));
    asked.note_assumptions(assumptions);
    interactions
}
