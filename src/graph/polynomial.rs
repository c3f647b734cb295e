//! Sites that interact in groups of any size: a polynomial in their values.

use super::MAX_SITES;
use crate::error::{Result, invalid, require};
use crate::text::{count, counted, first_repeat};
use std::collections::BTreeMap;
use std::fmt;

/// The most sites of one term.
pub const MAX_ORDER: usize = 16;
/// The most terms. Each site of a term reads all its others, so one with k sites counts as k(k − 1)/2 of these, and at least one.
pub const MAX_TERMS: usize = 1 << 21;

/// Σ c × Π s, with a coefficient c and some sites for each term.
#[derive(Clone, Debug, PartialEq)]
pub struct Polynomial {
    sites: usize,
    /// Empty if the sites go by their numbers.
    names: Vec<String>,
    /// For each term: where its sites end among the `factors`, and a coefficient that is not 0.
    terms: Vec<(u32, f64)>,
    factors: Vec<u32>,
}

impl Polynomial {
    /// From terms with their coefficients, with sites numbered from 0. Terms of the same sites add up.
    pub fn new(sites: usize, terms: impl IntoIterator<Item = (Vec<usize>, f64)>) -> Result<Self> {
        Self::with_labels(sites, terms, Vec::new())
    }

    /// The same, for sites that have names.
    pub fn named(names: Vec<String>, terms: impl IntoIterator<Item = (Vec<usize>, f64)>) -> Result<Self> {
        Self::with_labels(names.len(), terms, names)
    }

    fn with_labels(
        sites: usize,
        terms: impl IntoIterator<Item = (Vec<usize>, f64)>,
        names: Vec<String>,
    ) -> Result<Self> {
        require!(
            (1..=MAX_SITES).contains(&sites),
            "a polynomial needs from 1 to {} sites",
            count(MAX_SITES as u64)
        );
        let mut sums = BTreeMap::new();
        let mut size = 0;
        for (mut factors, coefficient) in terms {
            check_term(factors.len(), &mut size)?;
            factors.sort_unstable();
            require!(
                factors[factors.len() - 1] < sites,
                "a term has a site that is not among the {sites}, counting from 0"
            );
            if let Some(site) = first_repeat(&factors).map(|place| factors[place]) {
                let label = names.get(site).map_or(site.to_string(), |name| format!("{name:?}"));
                return Err(invalid!(
                    "a term has the site {label} twice; the square of a spin is 1, and that of a bit is the bit"
                ));
            }
            let sum = sums.entry(factors).or_insert(0.0);
            *sum += coefficient;
            require!(f64::is_finite(*sum), "each coefficient must be finite, not {sum}");
        }
        let is_numbered = names.iter().zip(1_usize..).all(|(name, number)| *name == number.to_string());
        let names = if is_numbered { Vec::new() } else { names };
        let mut polynomial = Self { sites, names, terms: Vec::new(), factors: Vec::new() };
        for (factors, coefficient) in sums.into_iter().filter(|&(_, coefficient)| coefficient != 0.0) {
            polynomial.factors.extend(factors.into_iter().map(|site| site as u32));
            polynomial.terms.push((polynomial.factors.len() as u32, coefficient));
        }
        Ok(polynomial)
    }

    /// The number of sites.
    pub fn sites(&self) -> usize {
        self.sites
    }

    /// Each term's sites, ascending, and its coefficient.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&[u32], f64)> {
        let mut start = 0;
        self.terms.iter().map(move |&(end, coefficient)| {
            let factors = &self.factors[std::mem::replace(&mut start, end) as usize..end as usize];
            (factors, coefficient)
        })
    }

    /// The most sites in one of its terms.
    pub fn order(&self) -> usize {
        self.terms().map(|(factors, _)| factors.len()).max().unwrap_or(0)
    }

    /// None if the sites go by their numbers.
    pub(crate) fn own_names(&self) -> &[String] {
        &self.names
    }
}

/// Refuses a term of so many sites, or adds it to the `size` of those before it.
pub fn check_term(order: usize, size: &mut usize) -> Result<()> {
    require!((1..=MAX_ORDER).contains(&order), "a term needs from 1 to {MAX_ORDER} sites, not {order}");
    *size += (order * (order - 1) / 2).max(1);
    require!(
        *size <= MAX_TERMS,
        "a polynomial may have up to {} terms, where one of k sites counts as k(k − 1)/2",
        count(MAX_TERMS as u64)
    );
    Ok(())
}

impl fmt::Display for Polynomial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [sites, terms] = [counted(self.sites, "site"), counted(self.terms.len(), "term")];
        write!(formatter, "{sites} with {terms} of order up to {}", self.order())
    }
}
