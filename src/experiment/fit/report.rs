//! The answer of a fit.

use super::draws::Evidence;
use super::information::{Information, Vector};
use super::problem::Problem;
use crate::error::Result;
use crate::experiment::{BurninReport, NotMixedReason, Verdict};
use crate::graph::Graph;
use crate::model::Ergm;
use crate::model::ergm::infinity;
use crate::text::significant;
use serde::{Serialize, Serializer};

/// The shares at which the draws of each statistic are summed up, and where those lie in a normal law.
const QUANTILES: [(f64, f64); 5] =
    [(0.025, -1.959_964), (0.25, -0.674_49), (0.5, 0.0), (0.75, 0.674_49), (0.975, 1.959_964)];

/// The answer to a [`Fit`](super::Fit).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FitReport {
    /// The fitted model, without any missing pairs.
    #[serde(skip)]
    pub model: Ergm,
    /// The search for the burn-in of that model, if there was one.
    #[serde(skip)]
    pub check: Option<BurninReport>,
    /// Whether some pairs were missing. The likelihood may then have other maxima, unless the model is dyad-independent.
    pub has_missing_pairs: bool,
    /// One for each statistic.
    pub coefficients: Vec<FitCoefficient>,
    /// That of the estimates, in the same order. It is 0 for a coefficient that is given or infinite.
    pub covariance: Vec<Vec<f64>>,
    /// Whether fresh chains give the targets as their means, and no search has found another phase.
    pub converged: bool,
    /// Whether the fitted model mixes, unless that was not checked.
    pub verdict: Option<Verdict>,
    /// As in [`BurninReport`].
    pub reason: Option<NotMixedReason>,
    /// As in [`BurninReport`], with the term that is at fault.
    pub evidence: Option<String>,
    /// As in [`BurninReport`].
    pub burnin: Option<u32>,
    /// As in [`BurninReport`].
    pub thinning: Option<u32>,
    /// The stages that ran chains. A dyad-independent model needs none.
    pub iterations: u32,
    /// The steps of each chain in the last of them.
    pub steps: u32,
    /// Those whose coefficients were estimated.
    pub statistics: Vec<FitStatistic>,
}

/// One coefficient. One that is given or infinite has no errors.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FitCoefficient {
    /// That of its statistic.
    pub name: String,
    /// JSON has `"-Inf"` or `"Inf"` for an infinite one.
    #[serde(serialize_with = "with_infinities")]
    pub estimate: f64,
    /// The standard error.
    pub se: Option<f64>,
    /// The error that the chains' noise adds.
    pub mc_se: Option<f64>,
    /// The estimate over its standard error.
    pub z: Option<f64>,
    /// Wald's test that the coefficient is 0.
    pub p: Option<f64>,
}

fn with_infinities<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match infinity(*value) {
        Some(spelling) => serializer.serialize_str(spelling),
        None => serializer.serialize_f64(*value),
    }
}

/// One statistic under the fitted model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FitStatistic {
    /// Its name in ergm.
    pub name: String,
    /// Its observed or given value. With missing pairs, that is its mean given the others.
    pub target: f64,
    /// Over the fresh chains that tested the estimate, before its last small change.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// At 2.5%, 25%, 50%, 75% and 97.5%. Without draws, they are those of a normal law.
    pub quantiles: [f64; 5],
}

impl FitReport {
    /// Of an exact fit.
    pub(super) fn solved(problem: &Problem, estimates: &Vector, information: &Information) -> Result<Self> {
        let statistic = |(&place, &sd): (&usize, &f64)| {
            let target = problem.targets[place];
            FitStatistic {
                name: problem.name(place).into(),
                target,
                mean: target,
                sd,
                quantiles: QUANTILES.map(|(_, z)| target + z * sd),
            }
        };
        let statistics = problem.free.iter().zip(&information.spreads).map(statistic).collect();
        Self::new(problem, estimates, information, &Vector::zeros(estimates.len()), statistics)
    }

    /// From the draws that have confirmed some coefficients.
    pub(super) fn simulated(problem: &Problem, tested: &[f64], evidence: &Evidence) -> Option<Result<Self>> {
        let (shift, slope, information) = evidence.maximum(&problem.units()).ok()?;
        let statistic = |(part, &place): (usize, &usize)| {
            let values = evidence.unconditional.values.row(part).add_scalar(problem.targets[place]);
            let mut sorted: Vec<_> = values.iter().copied().collect();
            sorted.sort_by(f64::total_cmp);
            FitStatistic {
                name: problem.name(place).into(),
                target: problem.targets[place]
                    + evidence.conditional.as_ref().map_or(0.0, |draws| draws.values.row(part).mean()),
                mean: values.mean(),
                sd: values.variance().sqrt(),
                quantiles: QUANTILES.map(|(share, _)| sorted[(share * sorted.len() as f64) as usize]),
            }
        };
        let statistics = problem.free.iter().enumerate().map(statistic).collect();
        Some(Self::new(
            problem,
            &(Vector::from_column_slice(tested) + shift),
            &information,
            &slope.noise(&information),
            statistics,
        ))
    }

    fn new(
        problem: &Problem,
        estimates: &Vector,
        information: &Information,
        noise: &Vector,
        statistics: Vec<FitStatistic>,
    ) -> Result<Self> {
        let model = problem.model_at(estimates.as_slice())?;
        let inverse = information.inverse();
        let parts: Vec<_> =
            (0..problem.targets.len()).map(|place| problem.free.binary_search(&place).ok()).collect();
        let coefficient = |(place, part): (usize, &Option<usize>)| {
            let (estimate, se) = (model.coefficients()[place], part.map(|part| inverse[(part, part)].sqrt()));
            let z = se.map(|se| estimate / se);
            let p = z.map(|z| libm::erfc(z.abs() / std::f64::consts::SQRT_2));
            FitCoefficient {
                name: problem.name(place).into(),
                estimate,
                se,
                mc_se: part.map(|part| noise[part].sqrt()),
                z,
                p,
            }
        };
        let row = |row: &Option<usize>| {
            parts.iter().map(|column| row.zip(*column).map_or(0.0, |entry| inverse[entry])).collect()
        };
        Ok(Self {
            coefficients: parts.iter().enumerate().map(coefficient).collect(),
            covariance: parts.iter().map(row).collect(),
            model,
            check: None,
            has_missing_pairs: problem.model.restrictions().missing.is_some(),
            converged: true,
            verdict: None,
            reason: None,
            evidence: None,
            burnin: None,
            thinning: None,
            iterations: 0,
            steps: 0,
            statistics,
        })
    }

    pub(super) fn with_check(self, problem: &Problem, check: BurninReport) -> Self {
        // The means of one phase are not those of the model.
        let has_other_phase =
            matches!(check.reason, Some(NotMixedReason::TwoPhases | NotMixedReason::Plateau))
                || check.is_degenerate == Some(true) && problem.is_fully_observed();
        let fault = has_other_phase.then(|| self.term_at_fault(problem)).flatten();
        let fault = fault
            .map_or(String::new(), |name| format!("; the term that favours a dense phase most is {name}"));
        Self {
            converged: !has_other_phase,
            verdict: Some(check.verdict),
            reason: check.reason,
            evidence: check.evidence.as_ref().map(|evidence| format!("{evidence}{fault}")),
            burnin: check.burnin,
            thinning: check.thinning,
            check: Some(check),
            ..self
        }
    }

    /// The dependent term that adds most to the log weight of the complete graph; in a large network, the one with the greatest coefficient.
    fn term_at_fault<'a>(&self, problem: &'a Problem) -> Option<&'a str> {
        let dyads = self.model.network().dyads();
        let complete = dyads
            .fit_a_matrix()
            .then(|| self.model.statistics().count(&Graph::from_pairs(dyads, |_, _| true)));
        let gain = |&place: &usize| {
            self.model.coefficients()[place]
                * complete.as_ref().map_or(1.0, |counts| counts[place] - problem.targets[place])
        };
        let dependent = (0..problem.targets.len())
            .filter(|place| !problem.shapes()[*place].is_dyad_independent() && gain(place).is_finite());
        dependent
            .max_by(|first, second| gain(first).total_cmp(&gain(second)))
            .map(|place| problem.name(place))
    }

    /// The estimates in a few lines, for those who wait for the check.
    pub(super) fn news(&self) -> Vec<String> {
        let line = |coefficient: &FitCoefficient| {
            Some(format!(
                "  {}: {} ± {}",
                coefficient.name,
                significant(coefficient.estimate, 4),
                significant(coefficient.se?, 3)
            ))
        };
        let heading = "The estimates stand, with their standard errors. A search now looks for other phases, unless `no_check` is given.";
        [heading.into()].into_iter().chain(self.coefficients.iter().filter_map(line)).collect()
    }
}
