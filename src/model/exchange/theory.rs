//! What theory says of exchange chains. It is shown beside the estimates and places their times, and never enters them.

use super::rule::{Law, Rule};
use crate::graph::{Lattice, Origin};
use crate::model::growth::normal_profile;
use crate::model::{Growth, GrowthNames};
use std::f64::consts::{PI, SQRT_2, TAU};

impl Rule {
    fn lattice(&self) -> Option<&Lattice> {
        self.graph.as_ref()?.as_lattice()
    }

    fn density(&self) -> f64 {
        f64::from(self.ones) / f64::from(self.sites)
    }

    /// 2P − 1 in size, unless the particles have no drift.
    pub fn bias(&self) -> Option<f64> {
        self.law.drift().map(|drift| (2.0 * drift - 1.0).abs()).filter(|&bias| bias > 0.0)
    }

    /// For exclusion on a lattice: its longest side, the angle of the slowest wave over all of that, and the steps for each exchange.
    fn slowest_wave(&self) -> Option<[f64; 3]> {
        let lattice = self.lattice()?;
        let laziness = match self.law {
            Law::Uniform => 1.0,
            Law::Drift(0.5) => 2.0,
            _ => return None,
        };
        Some([(*lattice.sides.iter().max()?).into(), if lattice.is_periodic() { TAU } else { PI }, laziness])
    }

    /// The most edges between two sites, or at least half of that.
    fn diameter(&self) -> Option<f64> {
        Some(self.by_distance_from_rim()?.last()?.1.into())
    }

    /// Exclusion has that of a single particle (Caputo, Liggett and Richthammer, arXiv:0906.1238), and so has ASEP (Labbé and
    /// Lacoin, arXiv:1610.07383).
    pub fn relaxation_time(&self) -> Option<f64> {
        let (sites, edges) = (f64::from(self.sites), self.edges.len() as f64);
        if let Some([side, angle, laziness]) = self.slowest_wave() {
            return Some(laziness * edges / (2.0 * libm::sin(angle / side / 2.0)).powi(2));
        }
        match self.law {
            Law::Drift(drift) => {
                Some(edges / (1.0 - 2.0 * (drift * (1.0 - drift)).sqrt() * libm::cos(PI / sites)))
            }
            _ => self.graph.is_none().then_some(sites / 2.0),
        }
    }

    /// Where the slowest mode decides, it begins about √n standard deviations out.
    pub fn horizon(&self, eps: f64) -> Option<f64> {
        let folds = libm::log(f64::from(self.sites).sqrt() / (2.0 * eps));
        self.bias().is_none().then_some(self.relaxation_time()? * folds)
    }

    /// Under a drift the particles cross the segment at a steady speed, and otherwise they diffuse across the graph.
    pub fn usual_steps(&self) -> Option<f64> {
        let (edges, diameter) = (self.edges.len() as f64, self.diameter()?);
        let diffusing = edges * (diameter / PI).powi(2) * libm::log(self.sites.into());
        Some(self.bias().map_or(diffusing, |bias| diffusing.min(2.0 * edges * diameter / bias)))
    }

    pub fn growth(&self) -> Option<Growth> {
        let (sites, edges) = (f64::from(self.sites), self.edges.len() as f64);
        let diffusive = |length: f64, names| Growth::logarithmic(self.sites, edges * length * length, names);
        Some(match self.graph.as_ref()?.origin() {
            _ if self.bias().is_some() => {
                let names = GrowthNames { time: "n²", window: "n^(4/3)", ratio: "n^(2/3)", letters: None };
                Growth { window: sites * libm::cbrt(sites), ratio: libm::cbrt(sites * sites), names }
            }
            Origin::Lattice(lattice) => match (&lattice.sides[..], lattice.is_periodic()) {
                ([_], true) => diffusive(sites, ["n³ ln n", "n³"]),
                ([_], false) => diffusive(sites, ["n²(n − 1) ln n", "n²(n − 1)"]),
                (sides, _) => diffusive((*sides.iter().max()?).into(), ["m L² ln n", "m L²"])
                    .with_letters("m is the number of edges, and L the longest side."),
            },
            // A random regular graph has no bottleneck, unless it is a cycle.
            &Origin::Regular { degree: 3.., .. } => return None,
            _ => diffusive(self.diameter()?, ["m D² ln n", "m D²"]).with_letters(
                "m is the number of edges, and D the distance between two sites that lie far apart.",
            ),
        })
    }

    /// For Bernoulli–Laplace, by Diaconis and Shahshahani (1987). For the cycle and the segment, by Lacoin (arXiv:1502.00952 and
    /// 1309.3873). For ASEP, by Labbé and Lacoin.
    pub fn cutoff_constant(&self) -> Option<f64> {
        if let Some(bias) = self.bias() {
            return Some(self.sum_of_roots().powi(2) / bias);
        }
        if self.graph.is_none() {
            return Some(0.25);
        }
        let [_, angle, laziness] = self.slowest_wave()?;
        (self.lattice()?.sides.len() == 1).then(|| laziness / (2.0 * angle * angle))
    }

    fn sum_of_roots(&self) -> f64 {
        self.density().sqrt() + (1.0 - self.density()).sqrt()
    }

    /// From ones that lie together at the end that any drift leads away from.
    pub fn limit_profile(&self, offset: f64) -> Option<f64> {
        let (constant, density) = (self.cutoff_constant()?, self.density());
        let variance = density * (1.0 - density);
        Some(match self.bias() {
            // Bufetov and Nejjar, arXiv:2012.14924.
            Some(bias) => {
                let scale = libm::pow(variance, 1.0 / 6.0) / libm::pow(self.sum_of_roots(), 4.0 / 3.0);
                1.0 - tracy_widom(offset * bias * scale)
            }
            None if self.graph.is_none() => normal_profile(1.0, constant, offset),
            None => {
                normal_profile(SQRT_2 * libm::sin(PI * density) / (PI * variance.sqrt()), constant, offset)
            }
        })
    }
}

/// The distribution function for the unitary ensemble, to about 0.001. It is near that of a shifted gamma law (Chiani,
/// arXiv:1209.3394), whose cube root is nearly normal.
fn tracy_widom(x: f64) -> f64 {
    const SHAPE: f64 = 79.6595;
    const SCALE: f64 = 0.101_037;
    const SHIFT: f64 = 9.819_61;
    let spread = (9.0 * SHAPE).sqrt().recip();
    let score = (libm::cbrt((x + SHIFT) / (SHAPE * SCALE)) - 1.0) / spread + spread;
    libm::erfc(-score / SQRT_2) / 2.0
}

#[cfg(test)]
mod tests {
    /// The quantiles are those of Bejan's tables (2005).
    #[test]
    fn tracy_widom_has_its_known_quantiles() {
        for (quantile, chance) in [(-3.1942, 0.05), (-1.8049, 0.5), (-0.2325, 0.95)] {
            assert!((super::tracy_widom(quantile) - chance).abs() < 0.001, "{quantile}");
        }
    }
}
