//! Figures computed with statnet's ergm 4.12.0, whose stationary moments come from long runs.

use super::support::{florentine, unnamed};
use crate::graph::Network;

pub const FLORENTINE_FORMULA: &str = "edges + triangle + kstar(2:3) \
    + gwesp(0, fixed=TRUE) + gwesp(0.25, fixed=TRUE) + gwesp(0.5, fixed=TRUE) + gwesp(1, fixed=TRUE) \
    + gwdegree(0.25, fixed=TRUE) + gwdegree(0.5, fixed=TRUE) + gwdegree(1, fixed=TRUE) + gwdegree(0, fixed=TRUE) \
    + nodecov('wealth') + nodecov('priorates') + nodematch('rich') + nodefactor('rich') + degree(0:1) + degree(3)";

pub const FLORENTINE_STATISTICS: [(&str, f64); 19] = [
    ("edges", 20.0),
    ("triangle", 3.0),
    ("kstar2", 47.0),
    ("kstar3", 34.0),
    ("gwesp.fixed.0", 8.0),
    ("gwesp.fixed.0.25", 8.22119921692859),
    ("gwesp.fixed.0.5", 8.39346934028737),
    ("gwesp.fixed.1", 8.63212055882856),
    ("gwdeg.fixed.0.25", 17.9089460794447),
    ("gwdeg.fixed.0.5", 20.9376739716077),
    ("gwdeg.fixed.1", 26.5678416190667),
    ("gwdeg.fixed.0", 15.0),
    ("nodecov.wealth", 2168.0),
    ("nodecov.priorates", 1358.0),
    ("nodematch.rich", 7.0),
    ("nodefactor.rich.yes", 23.0),
    ("degree0", 1.0),
    ("degree1", 4.0),
    ("degree3", 6.0),
];

/// From the empty graph on 30 vertices, for edges + gwesp(0.5) with (−2.5, 0.4): the time, the means and their errors.
pub const TNT_TRANSIENT: [(u32, [f64; 2], [f64; 2]); 2] =
    [(50, [17.984, 1.152], [0.035, 0.018]), (200, [36.221, 12.727], [0.061, 0.069])];

/// A model and its stationary moments. `error` is the Monte Carlo error of `mean`.
pub struct Reference {
    pub network: Network,
    pub formula: &'static str,
    pub names: &'static [&'static str],
    pub coefficients: &'static [f64],
    pub mean: &'static [f64],
    pub error: &'static [f64],
    pub sd: &'static [f64],
}

fn grouped() -> Network {
    let groups = unnamed(24).with_attribute("group", ["a", "b", "c"].repeat(8)).unwrap();
    groups.with_attribute("x", (0..24).map(|vertex| f64::from(vertex) / 23.0)).unwrap()
}

pub fn references() -> [Reference; 6] {
    [
        Reference {
            network: florentine(),
            formula: "edges + nodecov('wealth')",
            names: &["edges", "nodecov.wealth"],
            coefficients: &[-2.595, 0.01055],
            mean: &[20.00827, 2168.946],
            error: &[0.0169, 1.74],
            sd: &[3.982, 456.7],
        },
        Reference {
            network: florentine(),
            formula: "edges + triangle + nodecov('wealth')",
            names: &["edges", "triangle", "nodecov.wealth"],
            coefficients: &[-2.562, -0.0706, 0.01057],
            mean: &[20.06547, 3.125, 2165.528],
            error: &[0.014, 0.00795, 1.71],
            sd: &[3.907, 2.462, 446.4],
        },
        Reference {
            network: florentine(),
            formula: "edges + kstar(2) + kstar(3) + triangle",
            names: &["edges", "kstar2", "kstar3", "triangle"],
            coefficients: &[-1.705, 0.03832, -0.03609, 0.2862],
            mean: &[20.38003, 48.84858, 35.80292, 3.28804],
            error: &[0.0169, 0.0849, 0.102, 0.00934],
            sd: &[4.19, 20.68, 25.28, 2.574],
        },
        Reference {
            network: unnamed(32),
            formula: "edges + triangle",
            names: &["edges", "triangle"],
            coefficients: &[-1.5, 0.1],
            mean: &[100.2298, 44.95367],
            error: &[0.084, 0.123],
            sd: &[10.04, 15.05],
        },
        Reference {
            network: unnamed(30),
            formula: "edges + gwesp(0.5,fixed=TRUE)",
            names: &["edges", "gwesp.fixed.0.5"],
            coefficients: &[-2.5, 0.4],
            mean: &[50.6051, 32.40013],
            error: &[0.103, 0.136],
            sd: &[9.204, 13.98],
        },
        Reference {
            network: grouped(),
            formula: "edges + nodematch('group') + nodefactor('group') + nodecov('x')",
            names: &["edges", "nodematch.group", "nodefactor.group.b", "nodefactor.group.c", "nodecov.x"],
            coefficients: &[-2.0, 1.0, 0.3, -0.4, 0.5],
            mean: &[65.52357, 31.2628, 55.18613, 32.07877, 68.86983],
            error: &[0.0502, 0.0278, 0.0457, 0.0456, 0.0542],
            sd: &[6.761, 4.258, 6.921, 6.002, 7.548],
        },
    ]
}
