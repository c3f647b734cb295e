//! The statistics of a graph model, and their count from scratch.

use crate::error::{Result, require};
use crate::graph::Graph;

/// What one statistic counts. Every term is one of these.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Edges,
    /// The edges whose ends are in the same class.
    SameClass(Vec<u32>),
    /// Σ over edge ends of their vertex's value.
    EndValues(Vec<f64>),
    Triangles,
    /// Σ over vertices of a function of their degree.
    ByDegree {
        at_zero: f64,
        /// How much the function rises from each degree to the next.
        increments: Vec<f64>,
    },
    /// Σ over edges of a function of their shared partners, given in the same way.
    ByPartners {
        at_zero: f64,
        increments: Vec<f64>,
    },
}

impl Shape {
    /// Whether an edge adds the same to it whatever the other edges are.
    pub fn is_dyad_independent(&self) -> bool {
        matches!(self, Self::Edges | Self::SameClass(_) | Self::EndValues(_))
    }

    /// Whether a coefficient of −∞ has a meaning: the statistic is 0 in the empty graph, no edge lowers
    /// it, and some edges may leave it at 0.
    pub fn can_forbid(&self) -> bool {
        let none_is_negative = |values: &[f64]| values.iter().all(|&value| value >= 0.0);
        match self {
            Self::Edges => false,
            Self::SameClass(_) | Self::Triangles => true,
            Self::EndValues(values) => none_is_negative(values),
            Self::ByDegree { at_zero, increments } | Self::ByPartners { at_zero, increments } => {
                *at_zero == 0.0 && none_is_negative(increments)
            }
        }
    }

    /// The values of its function of degrees or of shared partners. Other shapes have none.
    pub fn function(&self) -> Vec<f64> {
        let (Self::ByDegree { at_zero, increments } | Self::ByPartners { at_zero, increments }) = self else {
            return Vec::new();
        };
        increments
            .iter()
            .scan(*at_zero, |sum, increment| Some(std::mem::replace(sum, *sum + increment)))
            .collect()
    }

    fn fits(&self, vertices: usize) -> bool {
        match self {
            Self::Edges | Self::Triangles => true,
            Self::SameClass(classes) => classes.len() == vertices,
            Self::EndValues(entries)
            | Self::ByDegree { increments: entries, .. }
            | Self::ByPartners { increments: entries, .. } => entries.len() == vertices,
        }
    }
}

/// One statistic, with its name in ergm.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistic {
    pub name: String,
    pub shape: Shape,
    pub role: Role,
}

/// Whether a model with a term must have one of its statistics.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It must.
    Plain,
    /// The statistic is for one level of an attribute, and the names of the coefficients choose among those.
    Level {
        /// Whether ergm leaves it out by default.
        is_baseline: bool,
        /// Whether its place among the levels is the same for every user of R.
        is_order_certain: bool,
    },
}

impl Statistic {
    pub fn new(name: String, shape: Shape) -> Self {
        Self { name, shape, role: Role::Plain }
    }

    pub fn is_baseline(&self) -> bool {
        matches!(self.role, Role::Level { is_baseline: true, .. })
    }
}

/// The named statistics of a formula on a given set of vertices.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    vertices: usize,
    names: Vec<String>,
    shapes: Vec<Shape>,
    /// The [function](Shape::function) of each shape.
    functions: Vec<Vec<f64>>,
}

impl Statistics {
    /// The most statistics of one model.
    pub(crate) const MOST: usize = 256;

    pub(crate) fn new(vertices: usize, statistics: Vec<Statistic>) -> Result<Self> {
        require!(
            (1..=Self::MOST).contains(&statistics.len()),
            "a formula may have from 1 to {} statistics",
            Self::MOST
        );
        let (names, shapes): (Vec<_>, Vec<_>) =
            statistics.into_iter().map(|Statistic { name, shape, .. }| (name, shape)).unzip();
        require!(shapes.iter().all(|shape| shape.fits(vertices)), "the statistics do not fit the network");
        Ok(Self { vertices, names, functions: shapes.iter().map(Shape::function).collect(), shapes })
    }

    /// The names that ergm gives the statistics, in its order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The statistics of a graph.
    ///
    /// # Panics
    /// If the graph has another number of vertices.
    pub fn count(&self, graph: &Graph) -> Vec<f64> {
        let mut counts = vec![0.0; self.shapes.len()];
        self.count_into(graph, &mut counts);
        counts
    }

    pub(crate) fn vertices(&self) -> usize {
        self.vertices
    }

    pub(crate) fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    #[inline(always)]
    pub(crate) fn count_into(&self, graph: &Graph, counts: &mut [f64]) {
        assert_eq!(graph.vertices(), self.vertices, "the statistics are for another number of vertices");
        let degrees = || (0..self.vertices).map(|i| graph.degree(i));
        let mut edges_by_partners = vec![0_u32; self.vertices];
        if self.shapes.iter().any(|shape| matches!(shape, Shape::Triangles | Shape::ByPartners { .. })) {
            graph.for_each_edge(
                #[inline(always)]
                |i, j| edges_by_partners[graph.shared_partners(i, j)] += 1,
            );
        }
        for ((shape, function), count) in self.shapes.iter().zip(&self.functions).zip(counts) {
            let value: f64 = match shape {
                Shape::Edges => graph.edge_count() as f64,
                Shape::SameClass(classes) => {
                    let mut alike = 0;
                    graph.for_each_edge(|i, j| alike += u32::from(classes[i] == classes[j]));
                    alike.into()
                }
                Shape::EndValues(values) => {
                    values.iter().zip(degrees()).map(|(value, degree)| value * degree as f64).sum()
                }
                Shape::Triangles => {
                    let corners =
                        (0..).zip(&edges_by_partners).map(|(partners, &edges)| partners * u64::from(edges));
                    corners.sum::<u64>() as f64 / 3.0
                }
                Shape::ByDegree { .. } => degrees().map(|degree| function[degree]).sum(),
                Shape::ByPartners { .. } => function
                    .iter()
                    .zip(&edges_by_partners)
                    .map(|(value, &edges)| value * f64::from(edges))
                    .sum(),
            };
            // Adding zero turns −0 into 0.
            *count = value + 0.0;
        }
    }
}
