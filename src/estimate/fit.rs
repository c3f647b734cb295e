//! Straight lines by least squares.

/// A fitted line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// The slope.
    pub slope: f64,
    /// The value at x = 0.
    pub intercept: f64,
    /// Half of the slope's 95% interval: from the points' own errors or from their scatter about
    /// the line, whichever is more. Two exact points have none.
    pub margin: Option<f64>,
}

impl Line {
    /// Fits points (x, y, standard error of y). It needs two different x.
    pub fn fit(points: &[[f64; 3]]) -> Option<Self> {
        let sum = |term: &dyn Fn(&[f64; 3]) -> f64| points.iter().map(term).sum::<f64>();
        let [mean_x, mean_y] = [0, 1].map(|axis| sum(&|point| point[axis]) / points.len() as f64);
        let spread = sum(&|[x, ..]| (x - mean_x).powi(2));
        if points.iter().all(|point| point[0] == points[0][0]) {
            return None;
        }
        let slope = sum(&|[x, y, _]| (x - mean_x) * (y - mean_y)) / spread;
        let intercept = mean_y - slope * mean_x;
        let from_errors = 1.96 * sum(&|[x, _, error]| ((x - mean_x) * error).powi(2)).sqrt() / spread;
        let margin = match points.len() - 2 {
            0 => (from_errors > 0.0).then_some(from_errors),
            freedom => {
                let variance = sum(&|[x, y, _]| (y - intercept - slope * x).powi(2)) / freedom as f64;
                Some(from_errors.max(student_quantile(freedom) * (variance / spread).sqrt()))
            }
        };
        Some(Self { slope, intercept, margin })
    }
}

/// The 97.5% quantile of Student's t; past the table, by its expansion in 1/freedom.
fn student_quantile(freedom: usize) -> f64 {
    let expansion = 1.96 + 2.37 / freedom as f64 + 3.3 / (freedom * freedom) as f64;
    [12.706, 4.303, 3.182, 2.776].get(freedom - 1).copied().unwrap_or(expansion)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_comes_from_the_scatter_or_the_errors() {
        let scattered = Line::fit(&[[0.0, 1.0, 0.0], [1.0, 3.3, 0.0], [2.0, 5.0, 0.0]]).unwrap();
        assert!((scattered.slope - 2.0).abs() < 1e-12 && (scattered.intercept - 1.1).abs() < 1e-12);
        assert!((scattered.margin.unwrap() - 12.706 * 0.03_f64.sqrt()).abs() < 1e-9);
        let noisy = Line::fit(&[[0.0, 0.0, 3.0], [1.0, 1.0, 4.0]]).unwrap();
        assert!((noisy.margin.unwrap() - 1.96 * 5.0).abs() < 1e-9);
        assert_eq!(Line::fit(&[[0.0, 0.0, 0.0], [1.0, 1.0, 0.0]]).unwrap().margin, None);
        assert_eq!(Line::fit(&[[1.0, 0.0, 0.0]]), None);
    }
}
