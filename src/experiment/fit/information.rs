//! The covariance of the statistics, which is Fisher's information, and the terms that make it singular.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

pub type Vector = DVector<f64>;
pub type Matrix = DMatrix<f64>;

/// A statistic is a sum of multiples of others if they leave less than this share of its variance.
const COLLINEAR: f64 = 1e-11;

pub struct Information {
    /// The standard deviations. The factor is that of the correlations, so no unit of a statistic matters.
    pub spreads: Vector,
    factor: Cholesky<f64, Dyn>,
}

impl Information {
    /// If the matrix is singular, the error is a combination of the statistics that does not vary, in their own spreads.
    pub fn new(covariance: &Matrix) -> Result<Self, Vector> {
        let size = covariance.nrows();
        if let Some(constant) = (0..size)
            .find(|&place| covariance[(place, place)].partial_cmp(&0.0).is_none_or(|order| order.is_le()))
        {
            return Err(Vector::from_fn(size, |place, _| f64::from(place == constant)));
        }
        let spreads = covariance.diagonal().map(f64::sqrt);
        let correlations = Matrix::from_fn(size, size, |row, column| {
            covariance[(row, column)] / spreads[row] / spreads[column]
        });
        match correlations.clone().cholesky() {
            Some(factor) if factor.l_dirty().diagonal().iter().all(|pivot| pivot * pivot > COLLINEAR) => {
                Ok(Self { spreads, factor })
            }
            _ => {
                let eigen = correlations.symmetric_eigen();
                Err(eigen.eigenvectors.column(eigen.eigenvalues.imin()).into())
            }
        }
    }

    /// The change of the coefficients that moves the means by `gap`, to first order.
    pub fn step(&self, gap: &Vector) -> Vector {
        self.factor.solve(&gap.component_div(&self.spreads)).component_div(&self.spreads)
    }

    /// The covariance of the estimates.
    pub fn inverse(&self) -> Matrix {
        self.factor
            .inverse()
            .map_with_location(|row, column, entry| entry / self.spreads[row] / self.spreads[column])
    }
}

/// The places at which a direction has a fair part of its greatest size.
pub fn main_parts(direction: &Vector) -> Vec<usize> {
    (0..direction.len()).filter(|&place| direction[place].abs() >= 0.05 * direction.amax()).collect()
}
