//! The options of the East model and of FA-1f.

use crate::error::{Result, invalid, require};
use crate::experiment::{Series, Sweep};
use crate::graph::Boundary;
use crate::model::{Constrained, Facilitation, Kernel};
use crate::request::Asked;

pub fn read(asked: &mut Asked) -> Result<Vec<Series>> {
    let options = &mut asked.options;
    let (facilitation, densities) = match (options.east.take(), options.fa.take()) {
        (Some(densities), _) => (Facilitation::East, densities),
        (_, Some(densities)) => (Facilitation::AnyNeighbour, densities),
        (None, None) => return Ok(Vec::new()),
    };
    let keyword = facilitation.keyword();
    require!(
        options.kernel.take().is_none_or(|kernel| kernel == Kernel::Glauber),
        "`{keyword}` has its own step, which draws a free site anew as glauber does; leave out `kernel`"
    );
    require!(
        options.boundary.take().is_none_or(|boundary| boundary == Boundary::Free),
        "under `{keyword}`, all ones could never change without zeros beyond the edge; leave out `boundary`"
    );
    let boxes: Vec<_> = match (options.n.take(), options.lattice.take()) {
        (Some(sizes), None) if options.regular.is_none() => {
            sizes.into_iter().map(|sites| vec![sites]).collect()
        }
        (None, Some(lattices)) => lattices.into_iter().map(|sides| sides.0).collect(),
        _ => return Err(invalid!("`{keyword}` needs either `n` for a segment, or `lattice` for a box")),
    };
    Sweep::check_count(densities.len() * boxes.len())?;
    let series = |density| {
        let chains = boxes.iter().map(|sides| Ok(Constrained::new(facilitation, sides, density)?.into()));
        Ok(Series { chains: chains.collect::<Result<_>>()?, ..Series::default() })
    };
    densities.into_iter().map(series).collect()
}
