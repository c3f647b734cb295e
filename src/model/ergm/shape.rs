//! What a statistic counts. Every term expands to a few of these shapes, and engines know nothing else of it.

use crate::graph::{Dyads, NetworkKind};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

/// What one statistic counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Edges,
    /// The edges whose ends are in the same class.
    SameClass(Vec<u32>),
    /// Σ over some ends of the edges of their vertex's value.
    EndValues(Ends, Vec<f64>),
    /// Σ over edges of a value of their two ends together.
    PairValues(PairValues),
    /// Σ over vertices of a function of how many such ends they have.
    ByDegree(Ends, Function),
    /// The same over the vertices that are marked.
    ByDegreeAmong(Ends, Function, Arc<[bool]>),
    /// Σ over some pairs of a function of their shared partners.
    ByPartners(Pairs, Path, Function),
    /// The triangles of an undirected graph.
    Triangles,
    /// The triangles of a directed graph: i→j→k with i→k, and those with k→i.
    Triples {
        transitive: bool,
        cyclic: bool,
    },
    /// The pairs with an arc each way.
    Mutual,
    /// Those whose vertices are in the same class.
    MutualWithin(Vec<u32>),
    /// A constant, and multiples of some small patterns.
    Combination(Combination),
    /// The paths i→j→k among three vertices of a directed graph.
    TwoPaths,
    /// The vertices of a directed graph that no arc leaves or enters.
    Isolates,
}

/// Two-stars and triangles are those of an undirected graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Combination {
    pub constant: f64,
    pub edges: f64,
    pub two_stars: f64,
    pub triangles: f64,
    pub mutual: f64,
}

/// Some ends of the edges. In a bipartite graph, the tails are in the first mode and the heads in the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ends {
    Both,
    Tails,
    Heads,
}

impl Ends {
    /// The vertices that can be such ends.
    pub fn vertices(self, Dyads { kind, vertices }: Dyads) -> Range<usize> {
        match (self, kind.first_mode()) {
            (Self::Tails, Some(first_mode)) => 0..first_mode,
            (Self::Heads, Some(first_mode)) => first_mode..vertices,
            _ => 0..vertices,
        }
    }

    /// The rows of a graph that hold such ends. A row's vertex is its number modulo the vertices.
    pub fn rows(self, dyads: Dyads) -> Range<usize> {
        match (self, dyads.kind) {
            (Self::Both, NetworkKind::Directed) => 0..2 * dyads.vertices,
            (Self::Heads, NetworkKind::Directed) => dyads.vertices..2 * dyads.vertices,
            _ => self.vertices(dyads),
        }
    }
}

/// Some pairs of vertices. In a directed graph they are ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pairs {
    Tied,
    Untied,
    All,
    /// Those within the first mode of a bipartite graph.
    OfTails,
    /// Those within the second.
    OfHeads,
}

impl Pairs {
    /// The vertices that such pairs are among.
    pub fn vertices(self, dyads: Dyads) -> Range<usize> {
        match self {
            Self::OfTails => Ends::Tails.vertices(dyads),
            Self::OfHeads => Ends::Heads.vertices(dyads),
            Self::Tied | Self::Untied | Self::All => 0..dyads.vertices,
        }
    }
}

/// How a shared partner k is joined to an ordered pair (i, j). Without directions, all four are the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Path {
    /// i→k→j.
    Otp,
    /// i←k←j.
    Itp,
    /// i→k←j.
    Osp,
    /// i←k→j.
    Isp,
}

impl Path {
    pub const ALL: [Self; 4] = [Self::Otp, Self::Itp, Self::Osp, Self::Isp];

    pub fn name(self) -> &'static str {
        ["OTP", "ITP", "OSP", "ISP"][self as usize]
    }

    /// For i and for j, whether the edge from the partner enters it.
    pub fn enters(self) -> [bool; 2] {
        [[false, true], [true, false], [false, false], [true, true]][self as usize]
    }

    /// The two rows whose overlap is a pair's shared partners.
    #[inline(always)]
    pub fn rows(self, dyads: Dyads, pair: [usize; 2]) -> [usize; 2] {
        [0, 1].map(|end| if self.enters()[end] { dyads.in_row(pair[end]) } else { pair[end] })
    }
}

/// A function of a count, from 0 to one less than the vertices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub at_zero: f64,
    /// How much it rises from each count to the next.
    pub increments: Vec<f64>,
}

impl Function {
    pub fn values(&self) -> Vec<f64> {
        let next = |sum: &mut f64, increment| Some(std::mem::replace(sum, *sum + increment));
        self.increments.iter().scan(self.at_zero, next).collect()
    }

    pub fn of(value: impl Fn(f64) -> f64, vertices: usize) -> Self {
        let rise = |count: usize| value(count as f64 + 1.0) - value(count as f64);
        Self { at_zero: value(0.0), increments: (0..vertices).map(rise).collect() }
    }

    /// 1 at one count, and otherwise 0.
    pub fn indicator(at: u32, vertices: usize) -> Self {
        let rise = |count: u32| f64::from(count + 1 == at) - f64::from(count == at);
        Self { at_zero: f64::from(at == 0), increments: (0..vertices as u32).map(rise).collect() }
    }

    /// The number of ways to choose `k` of the count. It rises by the ways to choose k − 1.
    pub fn choices(k: u32, vertices: usize) -> Self {
        let rise = |count: f64| {
            (1..k).fold(1.0, |ways, i| ways * (count + 1.0 - f64::from(i)).max(0.0) / f64::from(i))
        };
        Self { at_zero: 0.0, increments: (0..vertices).map(|count| rise(count as f64)).collect() }
    }

    /// e^α (1 − (1 − e^−α)^count). As a geometric sum, it stays exact at decay 0 and at large decays.
    pub fn geometric(decay: f64, vertices: usize) -> Self {
        Self {
            at_zero: 0.0,
            increments: (0..vertices).map(|count| libm::pow(-libm::expm1(-decay), count as f64)).collect(),
        }
    }
}

/// Numbers the vertices' keys in the order in which they first appear. Gives each vertex's number, which is
/// its class, and the first vertex of each class.
pub fn classes_by_key<K: Eq + Hash>(vertices: usize, key: impl Fn(usize) -> K) -> (Vec<u32>, Vec<usize>) {
    let mut known = HashMap::new();
    let mut representatives = Vec::new();
    let class_of = |vertex| {
        *known.entry(key(vertex)).or_insert_with(|| {
            representatives.push(vertex);
            representatives.len() as u32 - 1
        })
    };
    ((0..vertices).map(class_of).collect(), representatives)
}

/// A value for each pair of a tail and a head.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PairValues {
    /// 1 if their classes are these two: in this order, or in either if the graph is undirected.
    Between { classes: Arc<[u32]>, pair: [u32; 2], is_ordered: bool },
    /// The absolute difference of their values, to a power.
    Difference { values: Vec<f64>, power: f64 },
    /// A square matrix, row by row. Unless the graph is directed, it is filled only above its diagonal.
    Matrix {
        #[serde(with = "crate::words::doubles")]
        values: Arc<[f64]>,
        is_ordered: bool,
    },
}

impl PairValues {
    #[inline]
    pub fn of(&self, vertices: usize, i: usize, j: usize) -> f64 {
        match self {
            Self::Between { classes, pair, is_ordered } => f64::from(
                [classes[i], classes[j]] == *pair || !is_ordered && [classes[j], classes[i]] == *pair,
            ),
            Self::Difference { values, power: 1.0 } => (values[i] - values[j]).abs(),
            Self::Difference { values, power } => libm::pow((values[i] - values[j]).abs(), *power),
            Self::Matrix { values, is_ordered } if *is_ordered || i < j => values[i * vertices + j],
            Self::Matrix { values, .. } => values[j * vertices + i],
        }
    }

    /// Vertices with the same key have the same values with every other vertex.
    pub fn key(&self, vertex: usize) -> u64 {
        match self {
            Self::Between { classes, .. } => classes[vertex].into(),
            Self::Difference { values, .. } => values[vertex].to_bits(),
            Self::Matrix { .. } => vertex as u64,
        }
    }
}

impl Shape {
    /// Whether an edge adds the same to it whatever the other edges are.
    pub fn is_dyad_independent(&self) -> bool {
        matches!(self, Self::Edges | Self::SameClass(_) | Self::EndValues(..) | Self::PairValues(_))
    }

    /// What an edge adds to it, if it is dyad-independent.
    #[inline]
    pub fn of_pair(&self, vertices: usize, i: usize, j: usize) -> f64 {
        match self {
            Self::SameClass(classes) => f64::from(classes[i] == classes[j]),
            Self::EndValues(Ends::Both, values) => values[i] + values[j],
            Self::EndValues(Ends::Tails, values) => values[i],
            Self::EndValues(Ends::Heads, values) => values[j],
            Self::PairValues(values) => values.of(vertices, i, j),
            _ => 1.0,
        }
    }

    /// The least and the greatest that an edge adds to it, or bounds on those, if it is dyad-independent.
    pub fn pair_range(&self) -> [f64; 2] {
        let range = |values: &[f64]| {
            [f64::min, f64::max].map(|extreme| values.iter().copied().fold(values[0], extreme))
        };
        match self {
            Self::Edges => [1.0; 2],
            Self::EndValues(ends, values) => {
                range(values).map(|value| value * if *ends == Ends::Both { 2.0 } else { 1.0 })
            }
            Self::PairValues(PairValues::Difference { values, power }) => {
                let [least, greatest] = range(values);
                [0.0, libm::pow(greatest - least, *power)]
            }
            Self::PairValues(PairValues::Matrix { values, .. }) => range(values),
            _ => [0.0, 1.0],
        }
    }

    /// Whether no graph has it below 0. Every shape that is not dyad-independent is such a count.
    pub fn is_never_negative(&self) -> bool {
        self.pair_range()[0] >= 0.0
    }

    /// Whether it has a meaning on some pairs, and the tables for their vertices.
    pub fn fits(&self, Dyads { kind, vertices }: Dyads) -> bool {
        let has_sides = kind != NetworkKind::Undirected;
        let (has_meaning, entries) = match self {
            Self::Edges => (true, vertices),
            Self::SameClass(classes) => (true, classes.len()),
            Self::EndValues(ends, values) => (has_sides || *ends == Ends::Both, values.len()),
            Self::PairValues(PairValues::Between { classes, is_ordered, .. }) => {
                (has_sides == *is_ordered, classes.len())
            }
            Self::PairValues(PairValues::Difference { values, power }) => (*power > 0.0, values.len()),
            Self::PairValues(PairValues::Matrix { values, is_ordered }) => {
                (kind.is_directed() == *is_ordered && values.len() == vertices * vertices, vertices)
            }
            Self::ByDegree(Ends::Both, function) => (!kind.is_directed(), function.increments.len()),
            Self::ByDegree(_, function) => (has_sides, function.increments.len()),
            Self::ByDegreeAmong(ends, function, is_marked) => {
                let has_ends = if *ends == Ends::Both { !kind.is_directed() } else { has_sides };
                (has_ends && is_marked.len() == vertices, function.increments.len())
            }
            Self::MutualWithin(classes) => (kind.is_directed(), classes.len()),
            Self::Combination(Combination { two_stars, triangles, mutual, .. }) => (
                if kind.is_directed() { [*two_stars, *triangles] == [0.0; 2] } else { *mutual == 0.0 },
                vertices,
            ),
            Self::ByPartners(pairs, path, function) => {
                let has_pairs =
                    kind.first_mode().is_some() || !matches!(pairs, Pairs::OfTails | Pairs::OfHeads);
                (has_pairs && (kind.is_directed() || *path == Path::Otp), function.increments.len())
            }
            Self::Triangles => (!kind.is_directed(), vertices),
            Self::Triples { .. } | Self::Mutual | Self::TwoPaths | Self::Isolates => {
                (kind.is_directed(), vertices)
            }
        };
        has_meaning && entries == vertices
    }
}
