//! What a fit must solve: the coefficients that are free, and the means that they must give.

use super::information::{Information, Vector, main_parts};
use crate::error::{Error, Result, invalid, require};
use crate::model::ergm::is_offset;
use crate::model::ergm::shape::Shape;
use crate::model::{Ergm, Family, MarkovChain};
use crate::text::brief;

#[derive(Clone, Debug)]
pub struct Problem {
    /// Its coefficients are 0 where they are free. It has the missing pairs, if there are any.
    pub model: Ergm,
    /// For each statistic: its observed value, or the one that was asked for.
    pub targets: Vec<f64>,
    pub has_given_targets: bool,
    /// The places of the coefficients to be estimated.
    pub free: Vec<usize>,
}

impl Problem {
    /// `given` has a target for each statistic that is no offset.
    pub fn new(model: &Ergm, given: Option<&[f64]>) -> Result<Self> {
        let (statistics, restrictions) = (model.statistics(), model.restrictions());
        let estimated: Vec<_> =
            (0..statistics.names().len()).filter(|&place| !is_offset(&statistics.names()[place])).collect();
        require!(!estimated.is_empty(), "every term is an offset, so there is nothing to fit");
        let observed = model.network().sparse_graph().map(|graph| statistics.count_sparse(&graph));
        require!(
            observed.is_some() || given.is_some(),
            "give the observed `graph`, or the `target_stats` to fit"
        );
        let mut targets = observed.unwrap_or_else(|| vec![0.0; statistics.names().len()]);
        if let Some(given) = given {
            let names: Vec<_> = estimated.iter().map(|&place| &statistics.names()[place][..]).collect();
            require!(
                given.len() == names.len() && given.iter().all(|target| target.is_finite()),
                "`target_stats` needs a finite number for each of {}",
                names.join(", ")
            );
            estimated.iter().zip(given).for_each(|(&place, &target)| targets[place] = target);
        }
        require!(
            restrictions.missing.is_none() || given.is_none() && restrictions.conserved.is_none(),
            "with `missing` pairs, the observed counts are not known, so leave out `target_stats` and `constraint`"
        );
        if let (None, Some(violation)) = (given, model.violation_of_observed()) {
            require!(
                restrictions.missing.is_none(),
                "the observed graph {violation}; if other values of the missing pairs would avoid that, give those in `graph`"
            );
            return Err(invalid!("the observed graph {violation}, so its likelihood is 0"));
        }
        let problem =
            Self { model: model.clone(), targets, has_given_targets: given.is_some(), free: estimated };
        problem.with_zeros_forbidden()
    }

    /// A count that is 0 is likeliest under a coefficient of −∞, as in ergm. The others are then fitted given that.
    fn with_zeros_forbidden(mut self) -> Result<Self> {
        let is_count = |&place: &usize| self.shapes()[place].is_never_negative();
        if let Some(&place) = self.free.iter().find(|place| is_count(place) && self.targets[**place] < 0.0) {
            let cause =
                format!("the target of {} is unreachable, as no graph has it below 0", self.name(place));
            return Err(no_estimate(cause));
        }
        // With missing pairs, some of them may give it another value.
        let may_be_hidden = |place: usize| {
            self.model.restrictions().missing.is_some() && !self.shapes()[place].is_dyad_independent()
        };
        let (zeros, free): (Vec<_>, Vec<_>) = self
            .free
            .iter()
            .partition(|&&place| is_count(&place) && self.targets[place] == 0.0 && !may_be_hidden(place));
        let mut coefficients = self.model.coefficients().to_vec();
        zeros.iter().for_each(|&place| coefficients[place] = f64::NEG_INFINITY);
        let model = self.model.remade(&coefficients, self.model.kernel(), self.model.restrictions().clone());
        let barrier = |model: &Ergm| match model.is_sparse() {
            true => MarkovChain::from(model.clone()).family.barrier(),
            false => Family::barrier(model),
        };
        match model.map(|model| (barrier(&model), model)) {
            Ok((None, model)) if !free.is_empty() => (self.model, self.free) = (model, free),
            Ok((Some(barrier), _)) if zeros.is_empty() => {
                return Err(invalid!(
                    "a fit needs chains that reach every graph, and they may not get past {barrier}"
                ));
            }
            Err(error) if zeros.is_empty() => return Err(error),
            _ => return Err(no_estimate(self.at_extreme(&zeros))),
        }
        Ok(self)
    }

    pub fn shapes(&self) -> &[Shape] {
        self.model.statistics().shapes()
    }

    pub fn name(&self, place: usize) -> &str {
        &self.model.statistics().names()[place]
    }

    /// Whether the edges are independent whatever the free coefficients are.
    pub fn is_independent(&self) -> bool {
        self.model.is_dyad_independent()
            && self.model.restrictions().conserved.is_none()
            && self.free.iter().all(|&place| self.shapes()[place].is_dyad_independent())
    }

    /// Whether the targets are the statistics of the network's own graph.
    pub fn is_fully_observed(&self) -> bool {
        !self.has_given_targets && self.model.restrictions().missing.is_none()
    }

    /// The entries of the free coefficients.
    pub fn of_free(&self, all: &[f64]) -> Vector {
        Vector::from_iterator(self.free.len(), self.free.iter().map(|&place| all[place]))
    }

    /// All coefficients, given the free ones.
    pub fn coefficients(&self, free: &[f64]) -> Vec<f64> {
        let mut all = self.model.coefficients().to_vec();
        self.free.iter().zip(free).for_each(|(&place, &value)| all[place] = value);
        all
    }

    /// The model at some free coefficients, without its missing pairs.
    pub fn model_at(&self, free: &[f64]) -> Result<Ergm> {
        self.model.remade(
            &self.coefficients(free),
            self.model.kernel(),
            self.model.restrictions().without_missing(),
        )
    }

    /// The same given the observed pairs, if any are missing.
    pub fn conditional_model_at(&self, free: &[f64]) -> Result<Option<Ergm>> {
        let restrictions = self.model.restrictions();
        let model =
            || self.model.remade(&self.coefficients(free), crate::model::Kernel::Tnt, restrictions.clone());
        restrictions.missing.is_some().then(model).transpose()
    }

    /// About how much one edge changes each free statistic.
    pub fn units(&self) -> Vector {
        let unit = |shape: &Shape| match shape.pair_range() {
            [least, greatest] if greatest > least => greatest - least,
            _ => 1.0,
        };
        self.of_free(&self.shapes().iter().map(unit).collect::<Vec<_>>())
    }

    /// The places of the statistics that lie along a direction of the free ones.
    pub fn along(&self, direction: &Vector) -> Vec<usize> {
        main_parts(direction).into_iter().map(|part| self.free[part]).collect()
    }

    /// The free coefficient whose size is greatest, of a dependent term if there is any.
    pub fn at_fault(&self, sizes: &Vector) -> usize {
        let key = |part: usize| (!self.shapes()[self.free[part]].is_dyad_independent(), sizes[part].abs());
        (0..sizes.len())
            .max_by(|&first, &second| {
                key(first).partial_cmp(&key(second)).unwrap_or(std::cmp::Ordering::Equal)
            })
            .unwrap_or(0)
    }

    fn listed(&self, places: &[usize]) -> String {
        const MOST: usize = 8;
        let mut names: Vec<_> = places.iter().take(MOST).map(|&place| self.name(place).to_owned()).collect();
        let last =
            if places.len() > MOST { Some(format!("{} more", places.len() - MOST)) } else { names.pop() };
        if names.is_empty() {
            last.unwrap_or_default()
        } else {
            format!("{} and {}", names.join(", "), last.unwrap_or_default())
        }
    }

    pub fn collinear(&self, places: &[usize]) -> String {
        let names = self.listed(places);
        match places {
            [_] => format!(
                "{names} is collinear with a constant: it is the same in every graph that the model allows, or in nearly all; leave it out"
            ),
            _ => format!(
                "{names} are collinear: a combination of them is the same in every graph, or nearly so; leave one of them out, or centre a covariate whose values all lie far from 0"
            ),
        }
    }

    /// Chains cannot tell a target that no graph passes from one that only another phase does.
    pub fn out_of_reach(&self, places: &[usize]) -> String {
        let names = self.listed(places);
        let (verb, it) = if places.len() == 1 { ("is", "it") } else { ("together are", "them") };
        let cause = if self.has_given_targets { "unreachable or at an extreme" } else { "at an extreme" };
        format!(
            "{names} {verb} {cause}, or else the model is degenerate in {it}: under no coefficients did the chains range on both sides of the target"
        )
    }

    /// With missing pairs, a likelihood that rises for ever can look level within noise. It then has a huge standard error.
    pub fn undetermined(&self, information: &Information) -> Option<String> {
        const MOST_ERROR: f64 = 5.0;
        self.model.restrictions().missing.as_ref()?;
        let variances = information.inverse().diagonal();
        let is_open = |&(place, variance): &(&usize, &f64)| {
            !self.shapes()[*place].is_dyad_independent() && variance.sqrt() > MOST_ERROR
        };
        let (&place, _) = self.free.iter().zip(&variances).find(is_open)?;
        Some(format!(
            "the observed pairs hardly determine {}, which may be at an extreme; leave it out",
            self.name(place)
        ))
    }

    pub fn at_extreme(&self, places: &[usize]) -> String {
        let names = self.listed(places);
        match places {
            &[place] => format!(
                "{names} is at its extreme value, {}, so its coefficient would be infinite; leave it out",
                brief(self.targets[place])
            ),
            _ => format!(
                "{names} together are at an extreme that graphs can have, so their coefficients would be infinite; leave one of them out"
            ),
        }
    }

    pub fn unreachable(&self, places: &[usize]) -> String {
        let names = self.listed(places);
        match places {
            [_] => format!("the target of {names} is unreachable: no coefficients give it as a mean"),
            _ => {
                format!("the targets of {names} are unreachable together: no coefficients give them as means")
            }
        }
    }
}

pub fn no_estimate(cause: impl std::fmt::Display) -> Error {
    Error::NoAnswer(format!("no estimate, as {cause}"))
}
