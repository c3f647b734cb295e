//! A spin system's log odds as fixed-point tables.

use super::energy::Energy;
use super::{Coding, SpinLaw};
use crate::error::{Result, require};
use crate::fixed::{Fixed, MAX_LOG_RATIO};
use crate::graph::{Boundary, Interactions, PerItem};
use crate::model::annealing::Annealed;
use crate::state::Bits;
use crate::text::brief;
use std::sync::{Arc, OnceLock};

/// Log odds below minus this give less than the least chance of a 64-bit uniform.
const PROHIBITION: f64 = 100.0;

/// A site's log odds are its bias, plus the weight of each link whose other site is 1.
pub struct SpinTables {
    pub interactions: Arc<Interactions>,
    pub law: SpinLaw,
    pub biases: PerItem<i64>,
    pub weights: PerItem<i64>,
    pub alike: Option<AlikeSites>,
    /// If most pairs interact: all weights as a square matrix.
    pub matrix: Option<Vec<i64>>,
    /// If the model is monotone: the sites on which its order is reversed.
    pub reversed: Option<Bits>,
    /// Whether π stays the same when every site is flipped.
    pub is_symmetric: bool,
    pub energy: Energy,
    pub annealed: Annealed,
    checkerboard: OnceLock<Option<Bits>>,
}

/// What the sites share, if all have the same degree, bias and weights, as on a lattice. A site's log
/// odds then depend only on how many of its neighbours are 1.
#[derive(Clone, Copy)]
pub struct AlikeSites {
    pub degree: usize,
    bias: i64,
    weight: i64,
}

impl AlikeSites {
    pub fn log_odds(&self, ones_around: usize) -> i64 {
        self.bias + ones_around as i64 * self.weight
    }

    /// Whether neighbours that are 1 lower the log odds. A bounding copy then reads the other one.
    pub fn repels(&self) -> bool {
        self.weight < 0
    }
}

impl SpinTables {
    pub fn new(interactions: Arc<Interactions>, law: SpinLaw) -> Result<Self> {
        let (biases, weights) = match law {
            SpinLaw::Ising { beta, field, coding } => of_ising(&interactions, beta, field, coding)?,
            SpinLaw::HardCore { fugacity } => of_hard_core(&interactions, fugacity)?,
        };
        let weight = if weights.len() == 0 { Some(0) } else { weights.common() };
        let alike = match (interactions.common_degree(), biases.common(), weight) {
            (Some(degree), Some(bias), Some(weight)) => Some(AlikeSites { degree, bias, weight }),
            _ => None,
        };
        let sites = interactions.sites();
        let reversed = if weights.are_all(|weight| weight >= 0) {
            Some(Bits::zeros(sites as u32))
        } else {
            interactions
                .two_colouring(|link| weights.get(link) < 0)
                .map(|colours| Bits::from_fn(sites as u32, |site| colours[site]))
        };
        let mut tables = Self {
            alike,
            matrix: dense_matrix(&interactions, &weights),
            reversed,
            is_symmetric: false,
            energy: Energy::new(Arc::clone(&interactions), law.coding()),
            annealed: Annealed::default(),
            checkerboard: OnceLock::new(),
            interactions,
            law,
            biases,
            weights,
        };
        tables.is_symmetric = (0..sites).all(|site| tables.tilt(site) == 0);
        Ok(tables)
    }

    /// As [`Interactions::checkerboard`].
    pub fn checkerboard(&self) -> Option<&Bits> {
        self.checkerboard
            .get_or_init(|| self.interactions.checkerboard().map(|colours| Bits::of(&colours)))
            .as_ref()
    }

    /// A site's neighbours, each with the weight of its link.
    #[inline(always)]
    pub fn around(&self, site: usize) -> impl Iterator<Item = (usize, i64)> {
        let links = self.interactions.links(site);
        let neighbours = self.interactions.neighbours()[links.clone()].iter();
        neighbours.zip(links).map(|(&neighbour, link)| (neighbour as usize, self.weights.get(link)))
    }

    /// `counts` tells from a neighbour and its weight whether that weight is added.
    #[inline(always)]
    pub fn log_odds(&self, site: usize, counts: impl Fn(usize, i64) -> bool) -> i64 {
        let added =
            self.around(site).map(|(neighbour, weight)| weight * i64::from(counts(neighbour, weight)));
        self.biases.get(site) + added.sum::<i64>()
    }

    /// A site's log odds among zeros, plus those among ones. Its sign tells which value the site favours.
    pub fn tilt(&self, site: usize) -> i64 {
        self.biases.get(site) + self.log_odds(site, |_, _| true)
    }
}

/// A value for each link as a square matrix, if at least one pair in eight interacts. Vector instructions
/// then pass over a whole row sooner than a loop over the links would.
pub fn dense_matrix<T: Copy + Default + PartialEq>(
    interactions: &Interactions,
    of_links: &PerItem<T>,
) -> Option<Vec<T>> {
    const MOST_SITES: usize = 4096;
    let sites = interactions.sites();
    (sites <= MOST_SITES && 8 * of_links.len() >= sites * sites).then(|| {
        let mut matrix = vec![T::default(); sites * sites];
        for (site, row) in matrix.chunks_mut(sites).enumerate() {
            interactions
                .links(site)
                .for_each(|link| row[interactions.neighbours()[link] as usize] = of_links.get(link));
        }
        matrix
    })
}

fn of_ising(
    interactions: &Interactions,
    beta: f64,
    field: f64,
    coding: Coding,
) -> Result<(PerItem<i64>, PerItem<i64>)> {
    require!(beta.is_finite(), "the β of `ising` must be finite, not {beta}");
    require!(field.is_finite(), "`field` must be finite, not {field}");
    // How much a spin rises as its site turns from 0 to 1.
    let rise = 1 - coding.spin(false);
    let scaled = |nats: f64| Fixed::from_nats(f64::from(rise) * nats).0;
    let (couplings, fields) = (interactions.couplings(), interactions.fields());
    let greatest = |site: usize| {
        let of_links = interactions.links(site).map(|link| (beta * couplings.get(link)).abs());
        (beta * fields.get(site) + field).abs() + of_links.sum::<f64>()
    };
    require!(
        (0..interactions.sites()).all(|site| f64::from(rise) * greatest(site) <= MAX_LOG_RATIO),
        "the model would overflow: one flip could change the log weight by more than {MAX_LOG_RATIO:e}"
    );
    // Each J is rounded once, so that a model without fields stays exactly symmetric.
    let rounded = couplings.map(|coupling| scaled(beta * coupling));
    let pulls = fields.map(|own_field| match interactions.as_lattice() {
        // Each spin beyond a plus boundary pulls exactly as a neighbour does.
        Some(_) => own_field as i64 * scaled(beta) + scaled(field),
        None => scaled(beta * own_field + field),
    });
    let bias = |site: usize| {
        let of_links: i64 = interactions.links(site).map(|link| rounded.get(link)).sum();
        pulls.get(site) + of_links * i64::from(coding.spin(false))
    };
    Ok(((0..interactions.sites()).map(bias).collect(), rounded.map(|coupling| coupling * i64::from(rise))))
}

fn of_hard_core(interactions: &Interactions, fugacity: f64) -> Result<(PerItem<i64>, PerItem<i64>)> {
    require!(
        fugacity > 0.0 && fugacity.is_finite(),
        "the fugacity of `hardcore` must be a finite number above 0, not {}",
        brief(fugacity)
    );
    require!(
        interactions.as_lattice().is_none_or(|lattice| lattice.boundary != Boundary::Plus),
        "a plus boundary would only keep the outer sites of a hard-core model empty; give a smaller `lattice` and `boundary = free`"
    );
    require!(
        interactions.is_plain(),
        "the hard-core model takes a plain graph, without couplings or fields; give it with `graph`"
    );
    let bias = libm::log(fugacity);
    let weight = Fixed::from_nats(-bias.max(0.0) - PROHIBITION).0;
    Ok((
        PerItem::all(Fixed::from_nats(bias).0, interactions.sites()),
        interactions.couplings().map(|_| weight),
    ))
}
