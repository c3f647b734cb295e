//! The exact fit of the dyad-independent terms: a logistic regression over classes of pairs.

use super::information::{Information, Matrix, Vector};
use super::problem::{Problem, no_estimate};
use crate::error::Result;
use crate::model::ergm::PairClasses;
use crate::model::ergm::shape::Shape;
use crate::progress::Meter;
use crate::threads;

const MOST_ITERATIONS: usize = 100;
/// Newton's method has converged once no step changes the log odds of an edge by more than this.
const SETTLED: f64 = 1e-9;
/// Toward an infinite estimate, a variance grows until rounding hides the gap. No finite one grows by this factor.
const ENDLESS_GROWTH: f64 = 1e12;
/// The parts are added up in this many groups, whatever the number of threads.
const GROUPS: usize = 16;
/// With more classes of vertices than this, an even sample of so many comes first, so that the whole needs few passes.
const SAMPLED_PARTS: usize = 1024;

pub struct Solution {
    /// One for each free coefficient. Those of dependent terms are 0.
    pub estimates: Vector,
    /// That of the dyad-independent ones.
    pub information: Information,
    pub mean_edges: f64,
}

/// The log of the normalising constant, and its first two derivatives.
struct Sums {
    log_normaliser: f64,
    means: Vector,
    covariance: Matrix,
    edges: f64,
}

struct Regression<'a> {
    classes: PairClasses<'a>,
    /// The coefficients of the statistics that follow the free ones.
    offsets: Vec<f64>,
    /// Those of the free pairs alone.
    targets: Vector,
    meter: &'a Meter,
}

impl Regression<'_> {
    /// Over every `stride`-th part, each of which stands for as many.
    fn sums(&self, estimates: &Vector, stride: usize) -> Result<Sums> {
        let size = estimates.len();
        let zero = || Sums {
            log_normaliser: 0.0,
            means: Vector::zeros(size),
            covariance: Matrix::zeros(size, size),
            edges: 0.0,
        };
        let parts: Vec<_> =
            [0].into_iter().chain((1 + stride / 2..self.classes.parts()).step_by(stride)).collect();
        let groups = threads::map(0..GROUPS.min(parts.len()), |group| {
            let (mut sums, mut entries) = (zero(), Vec::new());
            for &part in parts.iter().skip(group).step_by(GROUPS) {
                self.meter.check()?;
                self.classes.for_each(part, |pairs, values| {
                    entries.clear();
                    entries.extend(
                        values[..size].iter().copied().enumerate().filter(|&(_, value)| value != 0.0),
                    );
                    let of_offsets =
                        values[size..].iter().zip(&self.offsets).filter(|(value, _)| **value != 0.0);
                    let offset: f64 = of_offsets.map(|(value, offset)| value * offset).sum();
                    let own = entries.iter().map(|&(place, value)| estimates[place] * value).sum();
                    sums.add(if part == 0 { pairs } else { pairs * stride as f64 }, own, offset, &entries);
                });
            }
            Ok(sums)
        });
        let mut total = zero();
        for group in groups.into_iter().collect::<Result<Vec<_>>>()? {
            total.log_normaliser += group.log_normaliser;
            total.means += group.means;
            total.covariance += group.covariance;
            total.edges += group.edges;
        }
        total.covariance.fill_upper_triangle_with_lower_triangle();
        Ok(total)
    }

    /// Newton's method, with each step halved until the likelihood does not fall.
    fn maximise(&self, mut estimates: Vector, stride: usize, units: &Vector) -> Result<Outcome> {
        let log_likelihood =
            |estimates: &Vector, sums: &Sums| estimates.dot(&self.targets) - sums.log_normaliser;
        let mut sums = self.sums(&estimates, stride)?;
        let (mut step, mut first_variances) = (None, None);
        for _ in 0..MOST_ITERATIONS {
            let information = match (Information::new(&sums.covariance), &step) {
                (Ok(information), _) => information,
                (Err(direction), None) => return Ok(Outcome::Collinear(direction)),
                (Err(_), Some(_)) => break,
            };
            let variances = information.inverse().diagonal();
            if variances.component_div(first_variances.get_or_insert(variances.clone())).max()
                > ENDLESS_GROWTH
            {
                break;
            }
            let step = step.insert(information.step(&(&self.targets - &sums.means)));
            let size = step.component_mul(units).amax();
            // Rounding limits how small a step can get, but a step toward infinity is never small.
            if size < SETTLED
                || size < 1e-4 && step.dot(&(&self.targets - &sums.means)) < 1e-14 * sums.edges.max(1.0)
            {
                return Ok(Outcome::Maximum(estimates + &*step, information, sums.edges));
            }
            let before = log_likelihood(&estimates, &sums);
            let mut share = 1.0;
            (estimates, sums) = loop {
                let tried = &estimates + share * &*step;
                let sums = self.sums(&tried, stride)?;
                if log_likelihood(&tried, &sums) >= before - 1e-12 * before.abs() || share * size < SETTLED {
                    break (tried, sums);
                }
                share /= 2.0;
            };
            // A probability cannot exceed 1.
            if stride == 1 && log_likelihood(&estimates, &sums) > 1e-6 * sums.edges.max(1.0) {
                return Ok(Outcome::Unreachable(step.component_mul(units)));
            }
        }
        Ok(Outcome::Infinite(step.expect("it has taken a step").component_mul(units)))
    }
}

/// Each failure has the direction in which it lies.
enum Outcome {
    Maximum(Vector, Information, f64),
    Collinear(Vector),
    Infinite(Vector),
    Unreachable(Vector),
}

impl Sums {
    /// Some pairs whose log odds are `own` plus `offset`.
    fn add(&mut self, pairs: f64, own: f64, offset: f64, entries: &[(usize, f64)]) {
        let log_odds = own + offset;
        let rarer_odds = libm::exp(-log_odds.abs());
        let chance = if log_odds > 0.0 { 1.0 } else { rarer_odds } / (1.0 + rarer_odds);
        // An edge that an offset forces adds its own part alone.
        self.log_normaliser +=
            pairs * if offset == f64::INFINITY { own } else { log_odds.max(0.0) + libm::log1p(rarer_odds) };
        self.edges += pairs * chance;
        let variance = pairs * rarer_odds / (1.0 + rarer_odds).powi(2);
        for (count, &(row, value)) in (1..).zip(entries) {
            self.means[row] += pairs * chance * value;
            for &(column, other) in &entries[..count] {
                self.covariance[(row, column)] += variance * value * other;
            }
        }
    }
}

/// Fits the dyad-independent terms, as if the model had no others.
pub fn solve(problem: &Problem, meter: &Meter) -> Result<Solution> {
    let Problem { model, free, .. } = problem;
    let is_independent = |place: &usize| problem.shapes()[*place].is_dyad_independent();
    let own: Vec<_> = free.iter().copied().filter(is_independent).collect();
    let held: Vec<_> =
        (0..problem.targets.len()).filter(|place| is_independent(place) && !free.contains(place)).collect();
    let classes = PairClasses::new(model, &[&own[..], &held].concat())?;
    let left_out = model.statistics().count_sparse(&classes.edges_left_out());
    let part = Problem { free: own, ..problem.clone() };
    let targets = part.of_free(&problem.targets) - part.of_free(&left_out);

    let mut estimates = Vector::zeros(targets.len());
    if let Some(edges) = part.free.iter().position(|&place| problem.shapes()[place] == Shape::Edges) {
        estimates[edges] =
            libm::log((targets[edges].max(1.0) / model.network().dyads().count() as f64).min(1.0));
    }
    let stride = classes.parts() / SAMPLED_PARTS;
    let offsets = held.iter().map(|&place| model.coefficients()[place]).collect();
    let (regression, units) = (Regression { classes, offsets, targets, meter }, part.units());
    if stride > 1
        && let Outcome::Maximum(guess, ..) = regression.maximise(estimates.clone(), stride, &units)?
    {
        estimates = guess;
    }
    Err(no_estimate(match regression.maximise(estimates, 1, &units)? {
        Outcome::Maximum(estimates, information, mean_edges) => {
            let estimates = problem.of_free(&part.coefficients(estimates.as_slice()));
            return Ok(Solution { estimates, information, mean_edges });
        }
        Outcome::Collinear(direction) => part.collinear(&part.along(&direction)),
        Outcome::Unreachable(direction) if problem.has_given_targets => {
            part.unreachable(&part.along(&direction))
        }
        Outcome::Infinite(direction) | Outcome::Unreachable(direction) => {
            part.at_extreme(&part.along(&direction))
        }
    }))
}
