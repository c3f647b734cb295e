//! The statistics that the chains of one stage have seen, and the estimate that those give.

use super::information::{Information, Matrix, Vector};
use super::problem::Problem;
use crate::chain::doubles_of;
use crate::ensemble::EnsembleProgress;
use crate::model::OUTGROWN;

/// The free statistics less their targets, of some chains at some times.
pub struct Draws {
    /// A column for each draw: by time, and then by chain.
    pub values: Matrix,
    chains: usize,
}

impl Draws {
    /// There are none if a chain has outgrown its room.
    pub fn new(problem: &Problem, progress: &EnsembleProgress) -> Option<Self> {
        let rows = progress.tally.rows();
        let all: Vec<_> = rows.by_id().iter().flat_map(|words| doubles_of(words)).collect();
        let width = problem.targets.len();
        let value = |part: usize, draw: usize| {
            all[draw * width + problem.free[part]] - problem.targets[problem.free[part]]
        };
        let values = Matrix::from_fn(problem.free.len(), all.len() / width, value);
        (!all.contains(&OUTGROWN)).then_some(Self { values, chains: rows.ids.len() })
    }

    /// What they would be like if the coefficients were changed by `shift`: each is weighted by its ratio of likelihoods.
    fn tilted(&self, shift: &Vector) -> Tilted {
        let log_weights = self.values.tr_mul(shift);
        let greatest = log_weights.max();
        let mut weights = log_weights.map(|log_weight| libm::exp(log_weight - greatest));
        weights /= weights.sum();
        // Measuring from the first draw keeps the variance of a constant at exactly zero.
        let first = self.values.column(0);
        let mut centred = self.values.map_with_location(|row, _, value| value - first[row]);
        let offset = &centred * &weights;
        centred.column_iter_mut().for_each(|mut draw| draw -= &offset);
        let size = offset.len();
        let (mut covariance, mut influences) = (Matrix::zeros(size, size), Matrix::zeros(size, self.chains));
        for (draw, (values, &weight)) in centred.column_iter().zip(&weights).enumerate() {
            covariance.syger(weight, &values, &values, 1.0);
            influences.column_mut(draw % self.chains).axpy(weight, &values, 1.0);
        }
        covariance.fill_upper_triangle_with_lower_triangle();
        Tilted { means: offset + first, covariance, influences }
    }
}

struct Tilted {
    means: Vector,
    covariance: Matrix,
    /// A column for each chain: its part of the error of the means. Those are independent.
    influences: Matrix,
}

/// The draws from the model, and those given the observed pairs if any are missing.
pub struct Evidence {
    pub unconditional: Draws,
    pub conditional: Option<Draws>,
}

/// The gradient and the curvature of the log likelihood, at some coefficients.
pub struct Slope {
    /// What the means lack.
    pub gap: Vector,
    pub curvature: Matrix,
    /// For each kind of draws.
    pub parts: Vec<(Vector, Matrix)>,
}

impl Evidence {
    pub fn new(problem: &Problem, progress: &[EnsembleProgress]) -> Option<Self> {
        let conditional = progress.get(1).and_then(|progress| Draws::new(problem, progress));
        Some(Self { unconditional: Draws::new(problem, &progress[0])?, conditional })
    }

    /// At the stage's coefficients plus `shift`.
    pub fn slope(&self, shift: &Vector) -> Slope {
        let Tilted { means, covariance, influences } = self.unconditional.tilted(shift);
        let mut slope =
            Slope { gap: -means, parts: vec![(covariance.diagonal(), influences)], curvature: covariance };
        if let Some(Tilted { means, covariance, influences }) =
            self.conditional.as_ref().map(|draws| draws.tilted(shift))
        {
            slope.gap += means;
            slope.parts.push((covariance.diagonal(), influences));
            slope.curvature -= covariance;
        }
        slope
    }

    /// The change of the coefficients that maximises the likelihood by these draws. If that has no maximum, the target
    /// lies at their edge or beyond, and the error is the direction of that edge.
    pub fn maximum(&self, units: &Vector) -> Result<(Vector, Slope, Information), Vector> {
        const MOST_ITERATIONS: usize = 25;
        let mut shift = Vector::zeros(units.len());
        for _ in 0..MOST_ITERATIONS {
            let slope = self.slope(&shift);
            let Ok(information) = Information::new(&slope.curvature) else { break };
            let step = information.step(&slope.gap);
            if step.component_mul(units).amax() < 1e-4 {
                return Ok((shift + step, slope, information));
            }
            shift += step;
        }
        Err(shift.component_mul(units))
    }
}

impl Slope {
    /// The variance of each estimate that comes from the chains' own noise.
    pub fn noise(&self, information: &Information) -> Vector {
        let mut variances = Vector::zeros(self.gap.len());
        for (_, influences) in &self.parts {
            let correction = influences.ncols() as f64 / (influences.ncols() - 1) as f64;
            for influence in influences.column_iter() {
                variances += information.step(&influence.into()).map(|error| correction * error * error);
            }
        }
        variances
    }

    /// How many independent draws the chains are worth, for the estimate that is worst off.
    pub fn worth(&self, information: &Information) -> f64 {
        information.inverse().diagonal().component_div(&self.noise(information)).min()
    }

    /// The same for each kind of draws, by their own statistics.
    pub fn worth_by_statistics(&self) -> Vec<f64> {
        let of_part = |(variances, influences): &(Vector, Matrix)| {
            let each = variances.iter().zip(influences.row_iter()).filter(|(variance, _)| **variance > 0.0);
            each.map(|(variance, row)| variance / row.norm_squared()).fold(f64::INFINITY, f64::min)
        };
        self.parts.iter().map(of_part).collect()
    }
}
