//! The options of a polynomial model.

use crate::error::{Result, require};
use crate::experiment::{Series, Sweep};
use crate::formats::read_polynomial;
use crate::model::{Kernel, PolynomialModel, SpinLaw};
use crate::request::Asked;
use std::sync::Arc;

pub fn read(asked: &mut Asked) -> Result<Vec<Series>> {
    let options = &mut asked.options;
    if options.ising.is_none() {
        return Ok(Vec::new());
    }
    let Some(sources) = options.polynomial.take() else { return Ok(Vec::new()) };
    require!(
        options.lattice.is_none()
            && options.regular.is_none()
            && options.couplings.is_none()
            && options.graph.is_none(),
        "a `polynomial` gives its own sites; leave out `lattice`, `regular`, `graph` and `couplings`"
    );
    require!(options.fields.is_none(), "a `polynomial` takes no `fields`; give each as a term of one site");
    let betas = options.ising.take().unwrap_or_default();
    let (field, coding) = (options.field.take().unwrap_or(0.0), options.spins.take().unwrap_or_default());
    let kernel = options.kernel.take().unwrap_or(Kernel::Glauber);
    let mut polynomials = Vec::new();
    for inputs in asked.each_source("polynomial", sources)? {
        let (polynomial, assumptions) = read_polynomial(&inputs)?;
        asked.notes.push(format!("Read {polynomial}."));
        asked.note_assumptions(assumptions);
        polynomials.push(Arc::new(polynomial));
    }
    Sweep::check_count(betas.len() * polynomials.len())?;
    let series = |beta| {
        let law = SpinLaw::Ising { beta, field, coding };
        let chains = polynomials
            .iter()
            .map(|polynomial| Ok(PolynomialModel::new(Arc::clone(polynomial), law, kernel)?.into()));
        Ok(Series { chains: chains.collect::<Result<_>>()?, ..Series::default() })
    };
    betas.into_iter().map(series).collect()
}
