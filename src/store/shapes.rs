//! The stored form of a graph model's statistics.

use super::requests::named;
use super::words::StoredWords;
use crate::error::Result;
use crate::model::ergm::Statistic;
use crate::model::ergm::shape::{Ends, Function, PairValues, Pairs, Path, Shape};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredStatistic {
    name: String,
    shape: StoredShape,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredShape {
    Edges,
    SameClass(Vec<u32>),
    EndValues(Vec<f64>),
    TailValues(Vec<f64>),
    HeadValues(Vec<f64>),
    Between {
        classes: Vec<u32>,
        pair: [u32; 2],
        is_ordered: bool,
    },
    Difference {
        values: Vec<f64>,
        power: f64,
    },
    Matrix {
        values: StoredWords,
        is_ordered: bool,
    },
    /// Without `ends`, both.
    ByDegree {
        ends: Option<String>,
        at_zero: f64,
        increments: Vec<f64>,
    },
    /// Without `pairs` and `path`, the edges and OTP.
    ByPartners {
        pairs: Option<String>,
        path: Option<String>,
        at_zero: f64,
        increments: Vec<f64>,
    },
    Triangles,
    Triples {
        transitive: bool,
        cyclic: bool,
    },
    Mutual,
    TwoPaths,
    Isolates,
}

const ENDS: [Ends; 3] = [Ends::Both, Ends::Tails, Ends::Heads];
const PAIRS: [Pairs; 5] = [Pairs::Tied, Pairs::Untied, Pairs::All, Pairs::OfTails, Pairs::OfHeads];

fn name_of_ends(ends: Ends) -> &'static str {
    match ends {
        Ends::Both => "both",
        Ends::Tails => "tails",
        Ends::Heads => "heads",
    }
}

fn name_of_pairs(pairs: Pairs) -> &'static str {
    match pairs {
        Pairs::Tied => "tied",
        Pairs::Untied => "untied",
        Pairs::All => "all",
        Pairs::OfTails => "of_tails",
        Pairs::OfHeads => "of_heads",
    }
}

/// The one of some values that has a name, or the first if there is no name.
fn named_or_first<T: Copy, const N: usize>(
    all: [T; N],
    name_of: fn(T) -> &'static str,
    name: Option<String>,
) -> Result<T> {
    name.map_or(Ok(all[0]), |name| named(all, name_of, &name))
}

impl StoredStatistic {
    pub fn new((name, shape): (&String, &Shape)) -> Self {
        let shape = match shape.clone() {
            Shape::Edges => StoredShape::Edges,
            Shape::SameClass(classes) => StoredShape::SameClass(classes),
            Shape::EndValues(Ends::Both, values) => StoredShape::EndValues(values),
            Shape::EndValues(Ends::Tails, values) => StoredShape::TailValues(values),
            Shape::EndValues(Ends::Heads, values) => StoredShape::HeadValues(values),
            Shape::PairValues(PairValues::Between { classes, pair, is_ordered }) => {
                StoredShape::Between { classes: classes.to_vec(), pair, is_ordered }
            }
            Shape::PairValues(PairValues::Difference { values, power }) => {
                StoredShape::Difference { values, power }
            }
            Shape::PairValues(PairValues::Matrix { values, is_ordered }) => {
                StoredShape::Matrix { values: StoredWords::of_doubles(&values), is_ordered }
            }
            Shape::ByDegree(ends, Function { at_zero, increments }) => {
                StoredShape::ByDegree { ends: Some(name_of_ends(ends).into()), at_zero, increments }
            }
            Shape::ByPartners(pairs, path, Function { at_zero, increments }) => StoredShape::ByPartners {
                pairs: Some(name_of_pairs(pairs).into()),
                path: Some(path.name().into()),
                at_zero,
                increments,
            },
            Shape::Triangles => StoredShape::Triangles,
            Shape::Triples { transitive, cyclic } => StoredShape::Triples { transitive, cyclic },
            Shape::Mutual => StoredShape::Mutual,
            Shape::TwoPaths => StoredShape::TwoPaths,
            Shape::Isolates => StoredShape::Isolates,
        };
        Self { name: name.clone(), shape }
    }

    pub fn load(self) -> Result<Statistic> {
        let shape = match self.shape {
            StoredShape::Edges => Shape::Edges,
            StoredShape::SameClass(classes) => Shape::SameClass(classes),
            StoredShape::EndValues(values) => Shape::EndValues(Ends::Both, values),
            StoredShape::TailValues(values) => Shape::EndValues(Ends::Tails, values),
            StoredShape::HeadValues(values) => Shape::EndValues(Ends::Heads, values),
            StoredShape::Between { classes, pair, is_ordered } => {
                Shape::PairValues(PairValues::Between { classes: classes.into(), pair, is_ordered })
            }
            StoredShape::Difference { values, power } => {
                Shape::PairValues(PairValues::Difference { values, power })
            }
            StoredShape::Matrix { values, is_ordered } => {
                Shape::PairValues(PairValues::Matrix { values: values.load_doubles()?.into(), is_ordered })
            }
            StoredShape::ByDegree { ends, at_zero, increments } => {
                Shape::ByDegree(named_or_first(ENDS, name_of_ends, ends)?, Function { at_zero, increments })
            }
            StoredShape::ByPartners { pairs, path, at_zero, increments } => Shape::ByPartners(
                named_or_first(PAIRS, name_of_pairs, pairs)?,
                named_or_first(Path::ALL, Path::name, path)?,
                Function { at_zero, increments },
            ),
            StoredShape::Triangles => Shape::Triangles,
            StoredShape::Triples { transitive, cyclic } => Shape::Triples { transitive, cyclic },
            StoredShape::Mutual => Shape::Mutual,
            StoredShape::TwoPaths => Shape::TwoPaths,
            StoredShape::Isolates => Shape::Isolates,
        };
        Ok(Statistic::new(self.name, shape))
    }
}
