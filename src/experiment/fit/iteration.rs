//! Newton's method on the means of chains that live on from stage to stage. `docs/method.md` explains it.

use super::draws::{Evidence, Slope};
use super::information::{Information, Matrix, Vector};
use super::problem::Problem;
use crate::chain::layout::BODY;
use crate::chain::{ChainIds, Starts};
use crate::ensemble::{Ensemble, EnsembleProgress};
use crate::error::{Result, require};
use crate::model::ergm::shape::Shape;
use crate::model::{MAX_STEPS, MarkovChain};
use crate::rng::ensemble_seed;
use crate::text::{brief, count, significant};
use crate::words::Words;
use serde::{Deserialize, Serialize};

/// The last stage aims to be worth so many independent draws, and must be worth the second number. The Monte Carlo error is then under a tenth of a standard error.
const WORTH: [f64; 2] = [200.0, 110.0];
/// A small model gets up to this many, for as long as they take under so many steps in all.
const CHEAP_WORTH: f64 = 4096.0;
const CHEAP_STEPS: f64 = 2e6;
/// A covariance needs so many draws for each statistic.
const WORTH_PER_STATISTIC: f64 = 6.0;
/// Chains have settled in a stage if each is worth so many draws.
const SETTLED: f64 = 1.6;
/// The first stage has so many steps for each edge, and by default none that has not settled has more than the second number.
const STEPS_PER_EDGE: [f64; 2] = [16.0, 4096.0];
/// A small network may always take so many.
const LEAST_BUDGET: f64 = (1 << 20) as f64;
/// The most that one stage changes the log odds of an edge: by a dependent term, and by another.
const LONGEST_STEP: [f64; 2] = [0.7, 2.0];
const MOST_STAGES: u32 = 60;
const MOST_SHORTENED_STEPS: u32 = 20;
const MOST_RETREATS: u32 = 6;
/// The seeds of its ensembles begin here, past those of the search that follows.
const FIRST_SEED: usize = 1 << 21;

/// One kind of chains in one stage.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Course {
    /// The steps before the first that is observed, and those after it.
    warming: u32,
    observed: u32,
    times: u32,
    /// Where the chains stood after the stage before. Fresh chains have none.
    states: Vec<Words>,
}

/// The latest coefficients from which a step was taken.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Foothold {
    coefficients: Vec<f64>,
    spreads: Vec<f64>,
    /// The greatest gap at which the next stage is no disaster, in those spreads.
    tolerated_gap: f64,
}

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
    foothold: Option<Foothold>,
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

impl Course {
    fn new(steps: f64, times: u32, states: Vec<Words>) -> Self {
        Self::with_warming(steps / 3.0, 2.0 * steps / 3.0, times, states)
    }

    fn with_warming(warming: f64, observed: f64, times: u32, states: Vec<Words>) -> Self {
        let most = f64::from(MAX_STEPS / 2);
        Self {
            warming: warming.min(most) as u32,
            observed: (observed.min(most) as u32).max(times),
            times,
            states,
        }
    }

    pub fn steps(&self) -> u32 {
        self.warming + self.observed
    }

    fn times(&self) -> Vec<u32> {
        (1..=self.times).map(|place| self.warming + self.observed / self.times * place).collect()
    }
}

/// The observations of each chain, for a stage that should be worth so many draws.
fn times(worth: f64, chains: u32) -> u32 {
    (3.0 * worth / f64::from(chains)).clamp(12.0, 2048.0) as u32
}

fn least_worth(problem: &Problem, chains: u32) -> f64 {
    (SETTLED * f64::from(chains)).max(WORTH_PER_STATISTIC * problem.free.len() as f64)
}

impl Iteration {
    pub fn first(problem: &Problem, coefficients: Vec<f64>, edges: f64, chains: u32) -> Self {
        let missing = problem.model.restrictions().missing.iter().map(|pairs| pairs.edge_count() as f64);
        let edges = edges.max(16.0);
        let course = |size: f64| {
            Course::new(
                STEPS_PER_EDGE[0] * size.max(4.0),
                times(least_worth(problem, chains), chains),
                Vec::new(),
            )
        };
        let courses = [edges].into_iter().chain(missing).map(course).collect();
        Self {
            number: 0,
            coefficients,
            edges,
            courses,
            tested: None,
            foothold: None,
            shortened: 0,
            retreats: 0,
            singular: 0,
        }
    }

    /// Refuses one from a file that cannot be of this problem.
    pub fn check(&self, problem: &Problem) -> Result<()> {
        let fits = |values: &[f64]| values.len() == problem.free.len();
        let is_course = |course: &Course| {
            (1..=course.observed).contains(&course.times)
                && course.warming.max(course.observed) <= MAX_STEPS / 2
        };
        require!(
            fits(&self.coefficients)
                && self
                    .foothold
                    .iter()
                    .all(|foothold| fits(&foothold.coefficients) && fits(&foothold.spreads))
                && self.courses.len() == 1 + usize::from(problem.model.restrictions().missing.is_some())
                && self.courses.iter().all(is_course),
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
            let chain = MarkovChain::from(model);
            let simulator = &chain.simulator;
            // The room of a list of edges changes with the coefficients.
            let with_room = |state: &Words| {
                let mut copy = state.to_vec();
                copy.resize(simulator.copy_words.max(state.len()), 0);
                simulator.is_valid(&copy).then_some(copy)
            };
            let starts = match course.states.iter().map(with_room).collect::<Option<Vec<_>>>() {
                Some(states) if !states.is_empty() => Starts::Listed(states.into()),
                _ => chain.starts(&chain.family.default_start())?,
            };
            let seed = ensemble_seed(seed, FIRST_SEED + 2 * self.number as usize + index);
            let ensemble =
                Ensemble::new(simulator.single(starts, None), seed, ChainIds::first(chains), course.times());
            Ok(Ensemble { kept_states: chains, ..ensemble })
        };
        models.zip(&self.courses).enumerate().map(ensemble).collect()
    }

    /// What follows its present stage. `budget` limits the steps of one that has not settled.
    pub fn next(&self, problem: &Problem, finished: &[EnsembleProgress], budget: Option<u32>) -> Progress {
        let chains = finished[0].finished();
        let Some(evidence) = Evidence::new(problem, finished) else { return self.retreat(problem, None) };
        let slope = evidence.slope(&Vector::zeros(problem.free.len()));
        if self.foothold.as_ref().is_some_and(|foothold| foothold.gap(&slope).amax() > foothold.tolerated_gap)
        {
            return self.retreat(problem, Some(&slope));
        }
        let units = problem.units();
        let (information, constant) = match Information::new(&slope.curvature) {
            Ok(information) => (information, None),
            Err(direction) => (softened(&slope, &units), Some(direction)),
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
            if distance * distance <= noise * chi_squared_limit(units.len()) && worth >= WORTH[1] {
                return match evidence.maximum(&units) {
                    Ok((_, slope, information)) if slope.worth(&information) >= WORTH[1] => {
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
                    let states = progress
                        .tally
                        .rows()
                        .states()
                        .map(|(_, state)| Words(state[BODY..].to_vec()))
                        .collect();
                    Course::new(
                        growth(*worth) * f64::from(course.steps()),
                        times(least_worth(problem, chains), chains),
                        states,
                    )
                };
                let courses = self.courses.iter().zip(finished).zip(&worths).map(course).collect();
                Self { courses, tested: None, ..self.moved(&(&step * share.min(damping))) }
            }
        };
        let foothold = Foothold::new(&self.coefficients, &slope, &units, is_settled);
        next.foothold = Some(foothold);
        next.shortened += u32::from(share < 1.0);
        let is_stuck = constant.as_ref().is_some_and(|direction| share >= 1.0 || is_met(direction, &slope));
        next.singular = if is_stuck { self.singular + 1 } else { 0 };
        let budget = budget.map_or(LEAST_BUDGET.max(STEPS_PER_EDGE[1] * self.edges), f64::from);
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
            foothold: self.foothold.clone(),
            ..*self
        }
    }

    /// The stage in which fresh chains test the coefficients after a shift, and give the estimate.
    fn test(&self, problem: &Problem, shift: &Vector, worths: &[f64], chains: u32) -> Self {
        let course = |(course, worth): (&Course, &f64)| {
            // The mean of a window of w relaxation times is worth about w/2 + 0.7 draws.
            let relaxation =
                f64::from(course.observed) / (2.0 * (worth.min(CHEAP_WORTH) / f64::from(chains) - 0.7));
            let cheap = (CHEAP_STEPS / (2.0 * relaxation)).min(CHEAP_WORTH);
            let wanted = WORTH[0].max(cheap).max(2.0 * least_worth(problem, chains));
            // From the empty graph, the means begin about √edges standard deviations away.
            let is_from_observed = problem.is_fully_observed();
            let warming =
                relaxation * (4.0 + if is_from_observed { 0.0 } else { libm::log(self.edges) / 2.0 + 2.0 });
            Course::with_warming(
                warming,
                2.0 * relaxation * wanted / f64::from(chains),
                times(wanted, chains),
                Vec::new(),
            )
        };
        Self {
            courses: self.courses.iter().zip(worths).map(course).collect(),
            tested: Some(worths[0]),
            ..self.moved(shift)
        }
    }

    /// The chains have run far away, so the last step is halved, and they start afresh.
    fn retreat(&self, problem: &Problem, slope: Option<&Slope>) -> Progress {
        let Some(foothold) = self.foothold.as_ref().filter(|_| self.retreats < MOST_RETREATS) else {
            return Progress::Failed(self.degenerate(problem, slope));
        };
        let back = (Vector::from_column_slice(&foothold.coefficients)
            - Vector::from_column_slice(&self.coefficients))
            / 2.0;
        let courses = self.courses.iter().map(|course| Course { states: Vec::new(), ..*course }).collect();
        Progress::Next(Self { courses, tested: None, retreats: self.retreats + 1, ..self.moved(&back) })
    }

    /// The free coefficient whose size is greatest, of a dependent term if there is any.
    fn at_fault(problem: &Problem, sizes: &Vector) -> usize {
        let key =
            |part: usize| (!problem.shapes()[problem.free[part]].is_dyad_independent(), sizes[part].abs());
        (0..sizes.len())
            .max_by(|&first, &second| {
                key(first).partial_cmp(&key(second)).unwrap_or(std::cmp::Ordering::Equal)
            })
            .unwrap_or(0)
    }

    fn degenerate(&self, problem: &Problem, slope: Option<&Slope>) -> String {
        let gaps = self.foothold.as_ref().zip(slope).map(|(foothold, slope)| foothold.gap(slope));
        let part =
            Self::at_fault(problem, &gaps.unwrap_or_else(|| Vector::from_column_slice(&self.coefficients)));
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
        let name = problem.name(problem.free[Self::at_fault(problem, &between_chains)]);
        let or_target = if problem.has_given_targets { ", or its target unreachable" } else { "" };
        format!(
            "the chains do not settle in {name} within {} steps, so the model may be degenerate in it{or_target}; a higher `max_steps` follows them further",
            count(self.steps())
        )
    }
}

impl Foothold {
    fn new(coefficients: &[f64], slope: &Slope, units: &Vector, is_settled: bool) -> Self {
        let spreads = slope.parts[0]
            .0
            .iter()
            .zip(units)
            .map(|(variance, unit)| variance.sqrt().max(0.3 * unit))
            .collect();
        let foothold = Self { coefficients: coefficients.to_vec(), spreads, tolerated_gap: 0.0 };
        // Chains that have not settled are still on their way from the start.
        let tolerated_gap = (foothold.gap(slope).amax() + 3.0) * if is_settled { 1.5 } else { 4.0 };
        Self { tolerated_gap, ..foothold }
    }

    fn gap(&self, slope: &Slope) -> Vector {
        slope.gap.component_div(&Vector::from_column_slice(&self.spreads))
    }
}

/// In place of a singular curvature: that of the model's own draws, with a little more variance for each statistic.
fn softened(slope: &Slope, units: &Vector) -> Information {
    let more = |share: f64| {
        Matrix::from_diagonal(&(share * (&slope.parts[0].0 + 100.0 * units.component_mul(units))))
    };
    // With missing pairs the curvature is a difference, which noise can make negative.
    let mut shares = std::iter::successors(Some(1e-6), |share| Some(10.0 * share));
    shares
        .find_map(|share| Information::new(&(&slope.curvature + more(share))).ok())
        .expect("enough variance ends any singularity")
}

/// The share of a step that may be taken, which can be above 1.
fn allowed_share(problem: &Problem, step: &Vector, units: &Vector) -> f64 {
    let shapes = || problem.free.iter().map(|&place| &problem.shapes()[place]).enumerate();
    let others = || shapes().filter(|(_, shape)| **shape != Shape::Edges);
    let of_part = |(part, shape): (usize, &Shape)| {
        LONGEST_STEP[usize::from(shape.is_dyad_independent())] / (step[part] * units[part]).abs()
    };
    let share = others().map(of_part).fold(f64::INFINITY, f64::min);
    // The edges may also make up for the others, whose values can all lie far from 0.
    let greatest = |shape: &Shape| shape.pair_range().map(f64::abs).into_iter().fold(0.0, f64::max);
    let made_up: f64 = others().map(|(part, shape)| step[part].abs() * greatest(shape)).sum();
    let of_edges =
        shapes().find(|(_, shape)| **shape == Shape::Edges).map_or(0.0, |(part, _)| step[part].abs());
    share.min(LONGEST_STEP[1] / (of_edges - made_up).max(0.0))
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
