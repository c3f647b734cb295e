//! A polynomial's log odds as fixed-point tables.
//!
//! A site has a *link* for each term that it shares with others. Given those, the term favours one value of the site. The link
//! is *on* in the states where it favours 1 the more, and then adds its weight, which is positive, to the site's log odds.

use super::energy::Energy;
use super::products::shared_products;
use crate::error::{Result, invalid, require};
use crate::fixed::{Fixed, MAX_LOG_RATIO};
use crate::graph::Polynomial;
use crate::model::annealing::Annealed;
use crate::model::{Coding, SpinLaw};
use crate::state::{Bits, State};
use std::sync::{Arc, OnceLock};

pub struct PolynomialTables {
    pub polynomial: Arc<Polynomial>,
    pub law: SpinLaw,
    /// Whether the spins are ±1. A link then goes by the parity of its other sites, and otherwise by whether all are 1.
    pub is_signed: bool,
    /// For each site, its log odds while all its links are off.
    pub biases: Vec<i64>,
    /// Where each site's links begin, and then their number.
    pub first_links: Vec<u32>,
    pub links: Vec<Link>,
    /// The other sites of all links, end to end.
    pub others: Vec<u32>,
    pub energy: Energy,
    annealed: Annealed,
    products: OnceLock<Vec<Vec<u32>>>,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub weight: i64,
    pub first_other: u32,
    pub other_count: u8,
    /// Whether it is on when the parity is even, or when not all are 1.
    pub is_inverted: bool,
}

impl PolynomialTables {
    pub fn new(polynomial: Arc<Polynomial>, law: SpinLaw) -> Result<Self> {
        let SpinLaw::Ising { beta, field, coding } = law else {
            return Err(invalid!("a `polynomial` needs `ising`"));
        };
        require!(beta.is_finite(), "the β of `ising` must be finite, not {beta}");
        require!(field.is_finite(), "`field` must be finite, not {field}");
        let is_signed = coding == Coding::PlusMinus;
        // How much a spin rises as its site turns from 0 to 1.
        let rise = 1 + i64::from(is_signed);
        let mut terms_of_sites = vec![Vec::new(); polynomial.sites()];
        for term @ (factors, _) in polynomial.terms() {
            factors.iter().for_each(|&site| terms_of_sites[site as usize].push(term));
        }
        let (mut biases, mut first_links, mut links, mut others) =
            (Vec::new(), vec![0], Vec::new(), Vec::new());
        for (site, terms) in (0..).zip(terms_of_sites) {
            let greatest =
                field.abs() + terms.iter().map(|(_, coefficient)| (beta * coefficient).abs()).sum::<f64>();
            require!(
                rise as f64 * greatest <= MAX_LOG_RATIO,
                "the model would overflow: one flip could change the log weight by more than {MAX_LOG_RATIO:e}"
            );
            let mut bias = Fixed::from_nats(rise as f64 * field).0;
            for (factors, coefficient) in terms {
                // The log odds that the term gives the site among ones.
                let pull = Fixed::from_nats(rise as f64 * (beta * coefficient)).0;
                if factors.len() == 1 || pull == 0 {
                    bias += pull;
                    continue;
                }
                bias += if is_signed { -pull.abs() } else { pull.min(0) };
                let other_count = factors.len() as u8 - 1;
                let ones_are_even = is_signed && other_count.is_multiple_of(2);
                links.push(Link {
                    weight: rise * pull.abs(),
                    first_other: others.len() as u32,
                    other_count,
                    is_inverted: (pull < 0) != ones_are_even,
                });
                others.extend(factors.iter().filter(|&&other| other != site));
            }
            biases.push(bias);
            first_links.push(links.len() as u32);
        }
        let energy = Energy::new(&polynomial, is_signed)?;
        Ok(Self {
            polynomial,
            law,
            is_signed,
            biases,
            first_links,
            links,
            others,
            energy,
            annealed: Annealed::default(),
            products: OnceLock::new(),
        })
    }

    pub fn shared_products(&self) -> &[Vec<u32>] {
        self.products.get_or_init(|| shared_products(&self.polynomial))
    }

    #[inline(always)]
    pub fn links_of(&self, site: usize) -> &[Link] {
        &self.links[self.first_links[site] as usize..self.first_links[site + 1] as usize]
    }

    #[inline(always)]
    pub fn others_of(&self, link: &Link) -> &[u32] {
        &self.others[link.first_other as usize..][..link.other_count.into()]
    }

    #[inline(always)]
    fn is_on(&self, link: &Link, is_one: impl Fn(usize) -> bool) -> bool {
        let values = self.others_of(link).iter().map(|&other| is_one(other as usize));
        let product =
            if self.is_signed { values.fold(false, |a, b| a ^ b) } else { values.fold(true, |a, b| a & b) };
        product != link.is_inverted
    }

    #[inline(always)]
    pub fn log_odds(&self, site: usize, is_one: impl Fn(usize) -> bool) -> i64 {
        let of_links =
            self.links_of(site).iter().map(|link| link.weight * i64::from(self.is_on(link, &is_one)));
        self.biases[site] + of_links.sum::<i64>()
    }

    /// A bound on either side of a site's log odds, over all states between two others.
    pub fn log_odds_range(&self, site: usize, between: [&Bits; 2]) -> [i64; 2] {
        let mut range = [self.biases[site]; 2];
        for link in self.links_of(site) {
            let [at_least, at_greatest] = between.map(|state| self.is_on(link, |other| state.get(other)));
            // A product of bits is monotone in each, but a parity is open as soon as one of its sites is.
            let is_open = |&other: &u32| between[0].get(other as usize) != between[1].get(other as usize);
            let may_change =
                at_least != at_greatest || self.is_signed && self.others_of(link).iter().any(is_open);
            range[0] += link.weight * i64::from(at_least && !may_change);
            range[1] += link.weight * i64::from(at_least || may_change);
        }
        range
    }

    /// Whether raising one site never lowers the log odds of another.
    pub fn is_monotone(&self) -> bool {
        self.links.iter().all(|link| !link.is_inverted && (!self.is_signed || link.other_count == 1))
    }

    pub fn annealed(&self) -> &[Bits] {
        let log_odds = |state: &Bits, site| self.log_odds(site, |other| state.get(other));
        self.annealed.states(self.polynomial.sites(), self.others.len(), log_odds)
    }

    /// The annealed state of the greatest weight.
    pub fn best_annealed(&self) -> &Bits {
        // Its ones are set in turn, and each multiplies the weight by its odds among the earlier ones.
        let log_weight = |state: &&Bits| {
            let of_site = |site| i128::from(self.log_odds(site, |other| other < site && state.get(other)));
            state.sites_of_ones().map(of_site).sum::<i128>()
        };
        self.annealed().iter().max_by_key(log_weight).expect("some states are annealed")
    }
}
