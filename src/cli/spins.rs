//! The flags of a spin system, which many commands take.

use super::flags::{NetworkFlags, invalid, only};
use super::values::{self, List, choice};
use crate::Result;
use crate::formats::Couplings;
use crate::graph::Interactions;
use crate::model::{Coding, Kernel, SpinLaw, Spins};
use crate::text::counted;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
#[command(next_help_heading = "Spin system")]
pub struct SpinFlags {
    /// The Ising model at this inverse temperature
    #[arg(long, value_name = "BETA", group = "target", value_parser = values::numbers, allow_hyphen_values = true)]
    ising: Option<List<f64>>,
    /// The external field of --ising or --curie-weiss [default: 0]
    #[arg(long, value_name = "H", value_parser = values::number, allow_hyphen_values = true)]
    pub field: Option<f64>,
    /// The values of a spin: pm1 for −1 and +1, or 01 [default: pm1, unless the file of couplings says otherwise]
    #[arg(long, value_name = "CODING", requires = "ising", ignore_case = true)]
    #[arg(value_parser = choice(Coding::ALL.map(|coding| (coding.name(), coding))))]
    spins: Option<Coding>,
    /// The hard-core model with this fugacity
    #[arg(long, value_name = "FUGACITY", group = "target", value_parser = values::numbers, allow_hyphen_values = true)]
    hardcore: Option<List<f64>>,
    /// A periodic lattice with these sides, such as 32x32; 1000 is a cycle
    #[arg(long, value_name = "SIDES", group = "sites", value_parser = values::lattices, allow_hyphen_values = true)]
    lattice: Option<List<Vec<u32>>>,
    /// A random graph on --n sites that each have this many neighbours
    #[arg(long, value_name = "DEGREE", group = "sites", value_parser = values::count, allow_negative_numbers = true)]
    regular: Option<u32>,
    /// The seed of that graph [default: 0]
    #[arg(long, value_name = "S", requires = "regular", value_parser = values::whole, allow_negative_numbers = true)]
    graph_seed: Option<u64>,
    /// Rows of i, j and J, where i = j gives a field; a symmetric matrix; or a file from dimod or Gset
    #[arg(long, value_name = "FILE", group = "sites")]
    couplings: Option<PathBuf>,
}

/// Every combination of these is a spin system.
pub struct SpinSystems {
    pub laws: Vec<SpinLaw>,
    pub graphs: Vec<Interactions>,
}

impl SpinSystems {
    pub fn only(self, kernel: Option<Kernel>) -> Result<Spins> {
        Spins::new(only(self.graphs, "size")?, only(self.laws, "target")?, kernel.unwrap_or(DEFAULT_KERNEL))
    }
}

pub const DEFAULT_KERNEL: Kernel = Kernel::Glauber;

impl SpinFlags {
    /// For a target of another family, which has no use for these flags.
    pub fn refuse_without_target(&self) -> Result<()> {
        self.refuse_sites()?;
        self.field.map_or(Ok(()), |_| invalid("`field` needs `ising` or `curie_weiss`"))
    }

    pub fn refuse_sites(&self) -> Result<()> {
        let has_sites = self.lattice.is_some() || self.regular.is_some() || self.couplings.is_some();
        if has_sites {
            invalid("`lattice`, `regular` and `couplings` need `ising` or `hardcore`")
        } else {
            Ok(())
        }
    }

    /// The spin systems, if the target is one. `sizes` are those of `--n`.
    pub fn read(
        &self,
        sizes: Option<&[u32]>,
        network: &NetworkFlags,
        notes: &mut Vec<String>,
    ) -> Result<Option<SpinSystems>> {
        if self.ising.is_none() && self.hardcore.is_none() {
            return Ok(None);
        }
        if self.hardcore.is_some() && self.field.is_some() {
            return invalid("`hardcore` takes no `field`; its fugacity plays that part");
        }
        let mut coding = self.spins;
        let graphs = match (&self.lattice, self.regular, &self.couplings, &network.graph, sizes) {
            (Some(lattices), None, None, None, None) if network.vertices.is_none() => {
                lattices.0.iter().map(|sides| Interactions::lattice(sides)).collect::<Result<_>>()?
            }
            (None, Some(degree), None, None, Some(sizes)) => {
                let seed = self.graph_seed.unwrap_or(0);
                sizes
                    .iter()
                    .map(|&sites| Interactions::random_regular(degree, sites, seed))
                    .collect::<Result<_>>()?
            }
            (None, None, Some(path), None, None) => {
                let couplings = Couplings::read(path, &network.files())?;
                coding = self.coding_of(&couplings)?;
                vec![noted((couplings.interactions.clone(), self.notes_on(couplings)), notes)]
            }
            (None, None, None, Some(_), None) => vec![noted(network.files().read_interactions()?, notes)],
            _ => {
                return invalid(
                    "give the sites in one way: `lattice`, `regular` with `n`, `graph` or `couplings`",
                );
            }
        };
        let ising = |&beta| SpinLaw::Ising {
            beta,
            field: self.field.unwrap_or(0.0),
            coding: coding.unwrap_or_default(),
        };
        let hard_core = |&fugacity| SpinLaw::HardCore { fugacity };
        let laws =
            self.betas().map(ising).chain(self.hardcore.iter().flat_map(|list| &list.0).map(hard_core));
        Ok(Some(SpinSystems { laws: laws.collect(), graphs }))
    }

    fn betas(&self) -> impl Iterator<Item = &f64> {
        self.ising.iter().flat_map(|list| &list.0)
    }

    fn coding_of(&self, couplings: &Couplings) -> Result<Option<Coding>> {
        let declared =
            couplings.is_binary.map(|is_binary| if is_binary { Coding::ZeroOne } else { Coding::PlusMinus });
        match (declared, self.spins) {
            (Some(declared), Some(asked)) if declared != asked => invalid(format!(
                "the file of couplings declares `spins = {}`; leave that flag out",
                declared.name()
            )),
            _ => Ok(declared.or(self.spins)),
        }
    }

    fn notes_on(&self, mut couplings: Couplings) -> Vec<String> {
        if couplings.is_to_be_minimised && self.betas().any(|&beta| beta > 0.0) {
            couplings
                .notes
                .push("dimod and Gset seek a low Σ J s s, so their own law needs a negative β here".into());
        }
        couplings.notes
    }
}

fn noted((interactions, assumptions): (Interactions, Vec<String>), notes: &mut Vec<String>) -> Interactions {
    let fields = interactions.fields().iter().filter(|&&field| field != 0.0).count();
    let [sites, pairs] =
        [counted(interactions.sites(), "site"), counted(interactions.pairs(), "undirected pair")];
    notes.push(format!("Read {sites}, {pairs} and {}.", counted(fields, "field")));
    notes.extend(assumptions.into_iter().map(|assumption| format!("note: {assumption}")));
    interactions
}
