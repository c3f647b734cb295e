//! The options of a spin system.

use crate::error::{Result, invalid, require};
use crate::experiment::{Series, Sweep};
use crate::formats::{Couplings, NO_FIELDS, NetworkInputs, Source};
use crate::graph::{Interactions, Origin};
use crate::model::{Coding, Kernel, SpinLaw, Spins};
use crate::request::Asked;
use crate::text::{counted, first_repeat};
use std::sync::Arc;

pub fn read(asked: &mut Asked) -> Result<Vec<Series>> {
    if asked.options.ising.is_none() && asked.options.hardcore.is_none() {
        return Ok(Vec::new());
    }
    let graphs = graphs(asked)?;
    let laws = laws(asked)?;
    Sweep::check_count(laws.len() * graphs.len())?;
    let kernel = asked.options.kernel.take().unwrap_or(Kernel::Glauber);
    if kernel.is_sweep() {
        asked.notes.push(format!("A {kernel} step is a whole sweep, with a move at every site."));
    }
    let series = |&law| {
        let chains = graphs.iter().map(|graph| Ok(Spins::new(Arc::clone(graph), law, kernel)?.into()));
        Ok(Series { chains: chains.collect::<Result<_>>()?, ..Series::default() })
    };
    laws.iter().map(series).collect()
}

/// The sites of each model. They must be read before its laws, whose coding a file may declare.
pub fn graphs(asked: &mut Asked) -> Result<Vec<Arc<Interactions>>> {
    require!(asked.options.polynomial.is_none(), "`polynomial` needs `ising`");
    let betas = asked.options.ising.clone().unwrap_or_default();
    let sites = sites(asked)?;
    if betas.iter().any(|&beta| beta > 0.0) && sites.iter().any(|sites| sites.is_to_be_minimised) {
        require!(
            asked.options.maximise.take().is_some(),
            "the tools that write such couplings seek a low Σ J s s, so their own law needs a negative `ising` here; give `maximise` if the opposite sign is meant"
        );
    }
    let fields =
        if betas.is_empty() { Some(Source::File(NO_FIELDS.into())) } else { asked.options.fields.take() };
    sites.into_iter().map(|sites| interactions(asked, sites, fields.as_ref()).map(Arc::new)).collect()
}

pub fn laws(asked: &mut Asked) -> Result<Vec<SpinLaw>> {
    let options = &mut asked.options;
    if let Some(fugacities) = options.hardcore.take() {
        require!(options.field.is_none(), "`hardcore` takes no `field`; its fugacity plays that part");
        return Ok(fugacities.into_iter().map(|fugacity| SpinLaw::HardCore { fugacity }).collect());
    }
    let Some(betas) = options.ising.take() else { return Ok(Vec::new()) };
    let (field, coding) = (options.field.take().unwrap_or(0.0), options.spins.take().unwrap_or_default());
    Ok(betas.into_iter().map(|beta| SpinLaw::Ising { beta, field, coding }).collect())
}

fn sites(asked: &mut Asked) -> Result<Vec<Couplings>> {
    let options = &mut asked.options;
    match (
        options.lattice.take(),
        options.regular.take(),
        options.couplings.take(),
        &options.graph,
        options.n.take(),
    ) {
        (Some(lattices), None, None, None, None) if options.vertices.is_none() => {
            let boundary = options.boundary.take().unwrap_or_default();
            lattices
                .iter()
                .map(|sides| Interactions::lattice_with(&sides.0, boundary).map(Couplings::from))
                .collect()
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
            graphs()
                .map(|(sites, seed)| Interactions::random_regular(degree, sites, seed).map(Couplings::from))
                .collect()
        }
        (None, None, Some(sources), None, None) => {
            let attributes = options.attributes.take();
            let is_for_bits = options.spins == Some(Coding::ZeroOne);
            let read = |inputs| {
                Couplings::of_inputs(&NetworkInputs { attributes: attributes.clone(), ..inputs }, is_for_bits)
            };
            asked.each_source("couplings", sources)?.into_iter().map(read).collect()
        }
        (None, None, None, Some(_), None) => {
            asked.network_inputs()?.iter().map(Couplings::of_graph).collect()
        }
        _ => Err(invalid!(
            "give the sites in one way: `lattice`, `regular` with `n`, `graph`, `couplings` or `polynomial`"
        )),
    }
}

/// Adds the fields, takes the coding of the spins from a file that declares it, and notes what was read.
fn interactions(asked: &mut Asked, sites: Couplings, fields: Option<&Source>) -> Result<Interactions> {
    let Couplings { interactions, is_binary, may_be_binary, notes, .. } =
        sites.with_fields(fields, &asked.reading)?;
    if asked.options.ising.is_some() {
        let spins = &mut asked.options.spins;
        if let Some(declared) =
            is_binary.map(|is_binary| if is_binary { Coding::ZeroOne } else { Coding::PlusMinus })
        {
            require!(
                *spins.get_or_insert(declared) == declared,
                "the file of couplings declares `spins = {}`; leave that flag out",
                declared.name()
            );
        }
        require!(
            spins.is_some() || !may_be_binary,
            "these couplings may be a QUBO, but have no header that says so; give `spins = 01` if they are, and otherwise `spins = pm1`"
        );
    }
    if *interactions.origin() == Origin::Given {
        let fields = interactions.fields().iter().filter(|&field| field != 0.0).count();
        let [sites, pairs] =
            [counted(interactions.sites(), "site"), counted(interactions.pairs(), "undirected pair")];
        asked.notes.push(format!("Read {sites}, {pairs} and {}.", counted(fields, "field")));
    }
    asked.note_assumptions(notes);
    Ok(interactions)
}
