//! Newton's method on the means of chains that live on from stage to stage. `docs/method.md` explains it.

use super::course::{Course, NEEDED_WORTH, least_worth};
use super::draws::{Evidence, Slope};
use super::information::{Information, Vector};
use super::problem::Problem;
use super::step::{StepOrigin, allowed_share, regularised};
use crate::ensemble::{Ensemble, EnsembleProgress};
use crate::error::{Result, require};
use crate::rng::ensemble_seed;
use crate::text::{brief, count, significant};
use serde::{Deserialize, Serialize};

/// The default limit on the steps of a stage that has not settled, for each edge.
const BUDGET_PER_EDGE: f64 = 4096.0;
/// A small network may always take so many.
const LEAST_BUDGET: f64 = (1 << 20) as f64;
const MOST_STAGES: u32 = 60;
const MOST_SHORTENED_STEPS: u32 = 20;
const MOST_RETREATS: u32 = 6;
/// The seeds of its ensembles begin here, past those of the search that follows.
const FIRST_SEED: usize = 1 << 21;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Iteration {
    pub number: u32,
    /// The free ones.
    pub coefficients: Vec<f64>,
    /// About how many edges a graph has.
    edges: f64,
    /// The chains of the model, and then any that draw only the missing pairs.
    courses: Vec<Course>,
    /// If fresh chains now test the coefficients: how many draws those were found from.
    tested: Option<f64>,
    origin: Option<StepOrigin>,
    /// How often a step was shortened, a step was taken back, and the statistics did not vary independently.
    shortened: u32,
    retreats: u32,
    singular: u32,
}

pub enum Progress {
    Next(Iteration),
    Converged,
    /// With its cause.
    Failed(String),
}

impl Iteration {
    pub fn first(problem: &Problem, coefficients: Vec<f64>, edges: f64, chains: u32) -> Self {
        let missing = problem.model.restrictions().missing.iter().map(|pairs| pairs.edge_count() as f64);
        let edges = edges.max(16.0);
        let courses =
            [edges].into_iter().chain(missing).map(|pairs| Course::first(problem, pairs, chains)).collect();
        Self {
            number: 0,
            coefficients,
            edges,
            courses,
            tested: None,
            origin: None,
            shortened: 0,
            retreats: 0,
            singular: 0,
        }
    }

    /// Refuses one from a file that cannot be of this problem.
    pub fn check(&self, problem: &Problem) -> Result<()> {
        let fits = |values: &[f64]| values.len() == problem.free.len();
        require!(
            fits(&self.coefficients)
                && self.origin.iter().all(|origin| fits(&origin.coefficients) && fits(&origin.spreads))
                && self.courses.len() == 1 + usize::from(problem.model.restrictions().missing.is_some())
                && self.courses.iter().all(Course::is_valid),
            "its stage does not fit its request"
        );
        Ok(())
    }

    pub fn ensemble_count(&self) -> usize {
        self.courses.len()
    }

    pub fn is_test(&self) -> bool {
        self.tested.is_some()
    }

    pub fn steps(&self) -> u32 {
        self.courses[0].steps()
    }

    pub fn ensembles(&self, problem: &Problem, seed: u64, chains: u32) -> Result<Vec<Ensemble>> {
        let models = [problem.model_at(&self.coefficients)?]
            .into_iter()
            .chain(problem.conditional_model_at(&self.coefficients)?);
        let ensemble = |(index, (model, course)): (usize, (_, &Course))| {
            course.ensemble(model, ensemble_seed(seed, FIRST_SEED + 2 * self.number as usize + index), chains)
        };
        models.zip(&self.courses).enumerate().map(ensemble).collect()
    }

    /// What follows its present stage. `budget` limits the steps of one that has not settled.
    pub fn next(&self, problem: &Problem, finished: &[EnsembleProgress], budget: Option<u32>) -> Progress {
        let chains = finished[0].finished();
        let Some(evidence) = Evidence::new(problem, finished) else { return self.retreat(problem, None) };
        let slope = evidence.slope(&Vector::zeros(problem.free.len()));
        if self.origin.as_ref().is_some_and(|origin| origin.gap(&slope).amax() > origin.tolerated_gap) {
            return self.retreat(problem, Some(&slope));
        }
        let units = problem.units();
        let (information, constant) = match Information::new(&slope.curvature) {
            Ok(information) => (information, None),
            Err(direction) => (regularised(&slope, &units), Some(direction)),
        };
        let step = information.step(&slope.gap);
        // In standard deviations of the statistics, which are also standard errors of the estimates.
        let distance = step.dot(&slope.gap).sqrt();
        let mut worths = slope.worth_by_statistics();
        let worth = slope.worth(&information);
        worths[0] = worths[0].min(worth);
        let is_settled =
            constant.is_none() && worths.iter().all(|&worth| worth >= least_worth(problem, chains));
        if let (Some(tested), true) = (self.tested, is_settled) {
            let noise = 1.0 / tested + 1.0 / worth;
            if distance * distance <= noise * chi_squared_limit(units.len()) && worth >= NEEDED_WORTH {
                return match evidence.maximum(&units) {
                    Ok((_, slope, information)) if slope.worth(&information) >= NEEDED_WORTH => {
                        problem.undetermined(&information).map_or(Progress::Converged, Progress::Failed)
                    }
                    Ok((shift, ..)) => Progress::Next(self.test(problem, &shift, &worths, chains)),
                    Err(direction) => Progress::Failed(problem.out_of_reach(&problem.along(&direction))),
                };
            }
        }
        let is_near = distance <= 1.0 + (units.len() as f64 / worth).sqrt();
        // After a retreat, a long step is the more dangerous the more standard deviations it crosses.
        let trusted = if self.retreats > 0 {
            (distance / 2.0).max(1.0) / f64::from(self.retreats) / distance
        } else {
            f64::INFINITY
        };
        let share = allowed_share(problem, &step, &units).min(trusted);
        let mut next = match is_settled && is_near && share >= 1.0 {
            true => self.test(problem, &step, &worths, chains),
            false => {
                // Chains that have not settled show a part of the gap, and a smaller part of the variance.
                let damping = if is_settled { 1.0 } else { 0.7 };
                let growth = |worth: f64| match (
                    worth >= least_worth(problem, chains) && (constant.is_none() || share < 1.0),
                    share < 1.0,
                ) {
                    (true, _) => 1.0,
                    (false, true) => 1.25,
                    (false, false) => 2.0,
                };
                let course = |((course, progress), worth): ((&Course, &EnsembleProgress), &f64)| {
                    course.continued(problem, progress, growth(*worth))
                };
                let courses = self.courses.iter().zip(finished).zip(&worths).map(course).collect();
                Self { courses, tested: None, ..self.moved(&(&step * share.min(damping))) }
            }
        };
        let origin = StepOrigin::new(&self.coefficients, &slope, &units, is_settled);
        next.origin = Some(origin);
        next.shortened += u32::from(share < 1.0);
        let is_stuck = constant.as_ref().is_some_and(|direction| share >= 1.0 || is_met(direction, &slope));
        next.singular = if is_stuck { self.singular + 1 } else { 0 };
        let budget = budget.map_or(LEAST_BUDGET.max(BUDGET_PER_EDGE * self.edges), f64::from);
        let is_too_slow = !is_settled && next.courses.iter().any(|course| f64::from(course.steps()) > budget);
        match constant {
            // In the first stages no coefficient has pushed the chains to an extreme yet.
            Some(direction)
                if next.singular >= 3 && next.singular == next.number && self.courses.len() == 1 =>
            {
                Progress::Failed(problem.collinear(&problem.along(&direction)))
            }
            Some(direction) if next.singular >= 3 => {
                Progress::Failed(problem.out_of_reach(&problem.along(&direction)))
            }
            _ if next.shortened > MOST_SHORTENED_STEPS => {
                Progress::Failed(self.runaway(problem, &step, &units))
            }
            _ if is_too_slow || next.number > MOST_STAGES => Progress::Failed(self.too_slow(problem, &slope)),
            _ => Progress::Next(next),
        }
    }

    fn moved(&self, shift: &Vector) -> Self {
        let coefficients =
            self.coefficients.iter().zip(shift).map(|(coefficient, change)| coefficient + change).collect();
        Self {
            number: self.number + 1,
            coefficients,
            courses: Vec::new(),
            origin: self.origin.clone(),
            ..*self
        }
    }

    /// The stage in which fresh chains test the coefficients after a shift, and give the estimate.
    fn test(&self, problem: &Problem, shift: &Vector, worths: &[f64], chains: u32) -> Self {
        let course = |(course, &worth): (&Course, &f64)| course.for_test(problem, worth, self.edges, chains);
        Self {
            courses: self.courses.iter().zip(worths).map(course).collect(),
            tested: Some(worths[0]),
            ..self.moved(shift)
        }
    }

    /// The chains have run far away, so the last step is halved, and they start afresh.
    fn retreat(&self, problem: &Problem, slope: Option<&Slope>) -> Progress {
        let Some(origin) = self.origin.as_ref().filter(|_| self.retreats < MOST_RETREATS) else {
            return Progress::Failed(self.degenerate(problem, slope));
        };
        let back = (Vector::from_column_slice(&origin.coefficients)
            - Vector::from_column_slice(&self.coefficients))
            / 2.0;
        let courses = self.courses.iter().map(Course::without_states).collect();
        Progress::Next(Self { courses, tested: None, retreats: self.retreats + 1, ..self.moved(&back) })
    }

    fn degenerate(&self, problem: &Problem, slope: Option<&Slope>) -> String {
        let gaps = self.origin.as_ref().zip(slope).map(|(origin, slope)| origin.gap(slope));
        let part = problem.at_fault(&gaps.unwrap_or_else(|| Vector::from_column_slice(&self.coefficients)));
        let place = problem.free[part];
        let target = problem.targets[place];
        let to =
            slope.map_or(String::new(), |slope| format!(" to {}", significant(target - slope.gap[part], 4)));
        format!(
            "the model is degenerate in {}: as the coefficients change, its mean jumps past the target of {}{to}; a term that levels off, such as gwesp or gwdegree with a small decay, may mend that",
            problem.name(place),
            brief(target)
        )
    }

    fn runaway(&self, problem: &Problem, step: &Vector, units: &Vector) -> String {
        if self.retreats > 0 {
            self.degenerate(problem, None)
        } else {
            problem.out_of_reach(&problem.along(&step.component_mul(units)))
        }
    }

    fn too_slow(&self, problem: &Problem, slope: &Slope) -> String {
        let (variances, influences) = &slope.parts[0];
        let between_chains =
            Vector::from_fn(variances.len(), |part, _| influences.row(part).norm_squared() / variances[part]);
        let name = problem.name(problem.free[problem.at_fault(&between_chains)]);
        let or_target = if problem.has_given_targets { ", or its target unreachable" } else { "" };
        format!(
            "the chains do not settle in {name} within {} steps, so the model may be degenerate in it{or_target}; a higher `max_steps` follows them further",
            count(self.steps())
        )
    }
}

/// Whether the targets have the value at which a combination of the statistics stays.
fn is_met(direction: &Vector, slope: &Slope) -> bool {
    let spreads = slope.parts[0].0.map(|variance| if variance > 0.0 { variance.sqrt() } else { 1.0 });
    direction.dot(&slope.gap.component_div(&spreads)).abs() < 1e-4
}

/// Half as much again as the χ² that is passed once in 1,000 times, by Wilson and Hilferty's cube root. The worth of draws is itself an estimate.
fn chi_squared_limit(freedom: usize) -> f64 {
    let variance = 2.0 / (9.0 * freedom as f64);
    1.5 * freedom as f64 * (1.0 - variance + 3.09 * variance.sqrt()).powi(3)
}
