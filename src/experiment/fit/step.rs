//! What keeps a Newton step safe: a limit on its length, a curvature that can be inverted, and the point from which it was taken.

use super::draws::Slope;
use super::information::{Information, Matrix, Vector};
use super::problem::Problem;
use crate::model::ergm::shape::Shape;
use serde::{Deserialize, Serialize};

/// The most that one stage changes the log odds of an edge through a dyad-dependent term.
const LONGEST_DEPENDENT_STEP: f64 = 0.7;
/// The same for a dyad-independent term.
const LONGEST_INDEPENDENT_STEP: f64 = 2.0;

/// The latest coefficients from which a step was taken.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepOrigin {
    pub coefficients: Vec<f64>,
    /// The standard deviations of the statistics there, kept away from 0.
    pub spreads: Vec<f64>,
    /// If the next stage has a greater gap than this, in those spreads, the step is halved.
    pub tolerated_gap: f64,
}

impl StepOrigin {
    pub fn new(coefficients: &[f64], slope: &Slope, units: &Vector, is_settled: bool) -> Self {
        let spreads = slope.parts[0]
            .0
            .iter()
            .zip(units)
            .map(|(variance, unit)| variance.sqrt().max(0.3 * unit))
            .collect();
        let origin = Self { coefficients: coefficients.to_vec(), spreads, tolerated_gap: 0.0 };
        // Chains that have not settled are still on their way from the start.
        let tolerated_gap = (origin.gap(slope).amax() + 3.0) * if is_settled { 1.5 } else { 4.0 };
        Self { tolerated_gap, ..origin }
    }

    pub fn gap(&self, slope: &Slope) -> Vector {
        slope.gap.component_div(&Vector::from_column_slice(&self.spreads))
    }
}

/// In place of a singular curvature: that of the model's own draws, with a little more variance for each statistic.
pub fn regularised(slope: &Slope, units: &Vector) -> Information {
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
pub fn allowed_share(problem: &Problem, step: &Vector, units: &Vector) -> f64 {
    let shapes = || problem.free.iter().map(|&place| &problem.shapes()[place]).enumerate();
    let others = || shapes().filter(|(_, shape)| **shape != Shape::Edges);
    let of_part = |(part, shape): (usize, &Shape)| {
        let longest =
            if shape.is_dyad_independent() { LONGEST_INDEPENDENT_STEP } else { LONGEST_DEPENDENT_STEP };
        longest / (step[part] * units[part]).abs()
    };
    let share = others().map(of_part).fold(f64::INFINITY, f64::min);
    // The edges may also make up for the others, whose values can all lie far from 0.
    let greatest = |shape: &Shape| shape.pair_range().map(f64::abs).into_iter().fold(0.0, f64::max);
    let made_up: f64 = others().map(|(part, shape)| step[part].abs() * greatest(shape)).sum();
    let of_edges =
        shapes().find(|(_, shape)| **shape == Shape::Edges).map_or(0.0, |(part, _)| step[part].abs());
    share.min(LONGEST_INDEPENDENT_STEP / (of_edges - made_up).max(0.0))
}
