//! The statistics of a graph model, and their count from scratch.

use crate::graph::Graph;
use serde::{Deserialize, Serialize};

/// What one statistic counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Term {
    Edges,
    Triangles,
    /// Σ over vertices of C(degree, k).
    Stars(u32),
    /// Σ over edges of a geometric weight of their shared partners, with this decay.
    Gwesp(f64),
    /// Σ over vertices of a geometric weight of their degree, with this decay.
    Gwdegree(f64),
    /// Edges whose ends are in the same class.
    SameClass(Vec<u32>),
    /// Σ over edge ends of their vertex's value.
    EndValues(Vec<f64>),
}

impl Term {
    /// For a term that sums a function of degrees or of shared partners: how much that function
    /// rises from each count to the next. Other terms have none.
    pub fn increments(&self, vertices: usize) -> Vec<f64> {
        let counts = (0..vertices).map(|count| count as f64);
        match *self {
            Self::Stars(k) => {
                let choose = |degree: f64| {
                    (1..k).fold(1.0, |ways, i| ways * (degree + 1.0 - f64::from(i)).max(0.0) / f64::from(i))
                };
                counts.map(choose).collect()
            }
            // e^α (1 − (1 − e^−α)^count) is a geometric sum, which stays exact at decay 0 and at large decays.
            Self::Gwesp(decay) | Self::Gwdegree(decay) => {
                counts.map(|count| libm::pow(-libm::expm1(-decay), count)).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The named statistics of a formula on a given set of vertices.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    pub(crate) vertices: usize,
    pub(crate) names: Vec<String>,
    pub(crate) terms: Vec<Term>,
}

impl Statistics {
    /// The names that ergm gives the statistics, in its order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of vertices.
    pub fn vertices(&self) -> usize {
        self.vertices
    }

    /// Whether every statistic has a name, and an entry for each vertex.
    pub(crate) fn is_consistent(&self) -> bool {
        let fits = |term: &Term| match term {
            Term::SameClass(classes) => classes.len() == self.vertices,
            Term::EndValues(values) => values.len() == self.vertices,
            _ => true,
        };
        !self.terms.is_empty() && self.terms.len() == self.names.len() && self.terms.iter().all(fits)
    }

    /// The statistics of a graph.
    pub fn count(&self, graph: &Graph) -> Vec<f64> {
        let mut values = vec![0.0; self.terms.len()];
        Counter::new(self).count(graph, &mut values);
        values
    }
}

/// [`Statistics`] with their tables, ready to count many graphs.
#[derive(Clone, Debug)]
pub(crate) struct Counter {
    terms: Vec<Term>,
    /// For each term, the running sums of its increments.
    values: Vec<Vec<f64>>,
}

impl Counter {
    pub fn new(statistics: &Statistics) -> Self {
        let values = statistics.terms.iter().map(|term| running_sums(&term.increments(statistics.vertices)));
        Self { terms: statistics.terms.clone(), values: values.collect() }
    }

    #[inline(always)]
    pub fn count(&self, graph: &Graph, counts: &mut [f64]) {
        let mut degrees = vec![0; graph.vertices()];
        let mut edges_by_partners = vec![0_u32; graph.vertices()];
        for (i, degree) in degrees.iter_mut().enumerate() {
            *degree = graph.degree(i);
        }
        if self.terms.iter().any(|term| matches!(term, Term::Triangles | Term::Gwesp(_))) {
            graph.for_each_edge(
                #[inline(always)]
                |i, j| edges_by_partners[graph.shared_partners(i, j)] += 1,
            );
        }
        let weighted = |values: &[f64]| {
            values.iter().zip(&edges_by_partners).map(|(value, &edges)| value * f64::from(edges)).sum()
        };
        let count = |(term, values): (&Term, &Vec<f64>)| match term {
            Term::Edges => degrees.iter().sum::<usize>() as f64 / 2.0,
            Term::Triangles => {
                (0..).zip(&edges_by_partners).map(|(k, &edges)| k * u64::from(edges)).sum::<u64>() as f64
                    / 3.0
            }
            Term::Stars(_) | Term::Gwdegree(_) => degrees.iter().map(|&degree| values[degree]).sum(),
            Term::Gwesp(_) => weighted(values),
            Term::SameClass(classes) => {
                let mut alike = 0;
                graph.for_each_edge(|i, j| alike += u32::from(classes[i] == classes[j]));
                alike.into()
            }
            Term::EndValues(ends) => {
                ends.iter().zip(&degrees).map(|(value, &degree)| value * degree as f64).sum()
            }
        };
        // Adding zero turns −0 into 0.
        counts
            .iter_mut()
            .zip(self.terms.iter().zip(&self.values))
            .for_each(|(slot, term)| *slot = count(term) + 0.0);
    }
}

/// The sums of the first 0, 1, 2 … increments.
pub(crate) fn running_sums(increments: &[f64]) -> Vec<f64> {
    increments.iter().scan(0.0, |sum, increment| Some(std::mem::replace(sum, *sum + increment))).collect()
}
