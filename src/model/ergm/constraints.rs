//! What infinite coefficients ask of a graph: −∞ holds a statistic at its least value, and +∞ at its greatest.

use super::shape::{Ends, Function, PairValues, Pairs, Shape};
use super::statistics::Statistics;
use crate::error::{Result, invalid};
use crate::graph::{Dyads, Graph, NetworkKind};

/// One infinite coefficient.
#[derive(Clone, Debug)]
pub struct Constraint {
    /// The place of its statistic.
    pub statistic: usize,
    pub rule: Rule,
    /// One statistic, whose product with `sign` is least in just the graphs that are allowed.
    pub penalty: Statistics,
    pub sign: f64,
}

/// What a constraint is like. That decides whether single flips lead from any graph that it allows to any other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// It forbids some pairs, and forces others.
    FixesPairs,
    /// An allowed graph stays so when it loses an edge.
    AllowsSubgraphs,
    /// An allowed graph stays so when it gains an edge.
    AllowsSupergraphs,
    /// Neither, as when a degree may lie on both sides of a forbidden one.
    Other,
}

impl Constraint {
    /// One for each infinite coefficient.
    pub fn all(statistics: &Statistics, coefficients: &[f64]) -> Result<Vec<Self>> {
        let constraint = |(statistic, coefficient): (usize, &f64)| {
            let (name, dyads) = (&statistics.names()[statistic], statistics.dyads());
            let (spelling, extreme) =
                if *coefficient > 0.0 { ("Inf", "greatest") } else { ("-Inf", "least") };
            let (shape, sign, rule) = penalty(&statistics.shapes()[statistic], *coefficient > 0.0, dyads)
                .ok_or_else(|| {
                    invalid!("the coefficient of {name:?} cannot be {spelling}, as its {extreme} value is not known")
                })?;
            let penalty = Statistics::of_entries(dyads, vec![(format!("the penalty on {name}"), shape)])?;
            Ok(Self { statistic, rule, penalty, sign })
        };
        coefficients
            .iter()
            .enumerate()
            .filter(|(_, coefficient)| coefficient.is_infinite())
            .map(constraint)
            .collect()
    }

    pub fn shape(&self) -> &Shape {
        &self.penalty.shapes()[0]
    }

    pub fn allows(&self, graph: &Graph) -> bool {
        if self.rule != Rule::FixesPairs {
            return self.penalty.count(graph) == [0.0];
        }
        let dyads = graph.dyads();
        dyads.all().all(|(i, j)| {
            let rise = self.sign * self.shape().of_pair(dyads.vertices, i, j);
            rise == 0.0 || graph.has(i, j) == (rise < 0.0)
        })
    }
}

/// A shape with its sign and its rule. Unless it fixes pairs, it counts how far a graph is from being allowed.
fn penalty(shape: &Shape, is_at_greatest: bool, dyads: Dyads) -> Option<(Shape, f64, Rule)> {
    let sign = if is_at_greatest { -1.0 } else { 1.0 };
    let complete_graph = (Shape::Edges, -1.0, Rule::FixesPairs);
    let Dyads { kind, vertices } = dyads;
    Some(match shape {
        // The tables keep only the sign of each value, and those of two ends may differ.
        Shape::EndValues(Ends::Both, values)
            if values.iter().any(|&x| x < 0.0) && values.iter().any(|&x| x > 0.0) =>
        {
            let sums = values.iter().flat_map(|first| values.iter().map(move |second| first + second));
            let matrix = PairValues::Matrix { values: sums.collect(), is_ordered: kind.is_directed() };
            (Shape::PairValues(matrix), sign, Rule::FixesPairs)
        }
        Shape::Edges | Shape::SameClass(_) | Shape::EndValues(..) | Shape::PairValues(_) => {
            (shape.clone(), sign, Rule::FixesPairs)
        }
        Shape::ByDegree(ends, function) => {
            let full_degrees = match (ends, kind) {
                (Ends::Tails, NetworkKind::Bipartite(first_mode)) => [vertices - first_mode; 2],
                (Ends::Heads, NetworkKind::Bipartite(first_mode)) => [first_mode; 2],
                (Ends::Both, NetworkKind::Bipartite(first_mode)) => [vertices - first_mode, first_mode],
                _ => [vertices - 1; 2],
            };
            let rises_at =
                |&degree: &usize| function.increments.get(degree - 1).is_some_and(|&rise| rise > 0.0);
            if is_at_greatest
                && function.increments.iter().all(|&rise| rise >= 0.0)
                && full_degrees.iter().any(rises_at)
            {
                return Some(complete_graph);
            }
            let (distance, rule) =
                distance_from_extreme(function, full_degrees[0].max(full_degrees[1]), sign);
            (Shape::ByDegree(*ends, distance), 1.0, rule)
        }
        &Shape::ByPartners(pairs, path, ref function) if !is_at_greatest => {
            let (distance, rule) = distance_from_extreme(function, vertices - 2, sign);
            // A flip also changes which pairs are tied.
            let rule = match (pairs, rule) {
                (Pairs::Tied, Rule::AllowsSupergraphs) | (Pairs::Untied, Rule::AllowsSubgraphs) => {
                    Rule::Other
                }
                _ => rule,
            };
            (Shape::ByPartners(pairs, path, distance), 1.0, rule)
        }
        Shape::ByPartners(Pairs::Tied | Pairs::All, _, function)
            if kind.first_mode().is_none() && function.increments.iter().all(|&rise| rise > 0.0) =>
        {
            complete_graph
        }
        Shape::ByDegreeAmong(ends, function, is_marked) if !is_at_greatest => {
            let (distance, rule) = distance_from_extreme(function, vertices - 1, sign);
            (Shape::ByDegreeAmong(*ends, distance, is_marked.clone()), 1.0, rule)
        }
        Shape::MutualWithin(_) if !is_at_greatest => (shape.clone(), 1.0, Rule::AllowsSubgraphs),
        Shape::ByPartners(..) | Shape::ByDegreeAmong(..) | Shape::MutualWithin(_) | Shape::Combination(_) => {
            return None;
        }
        Shape::Isolates if is_at_greatest => (Shape::Edges, 1.0, Rule::FixesPairs),
        Shape::Isolates => (Shape::Isolates, 1.0, Rule::AllowsSupergraphs),
        Shape::Triangles | Shape::Triples { .. } | Shape::Mutual | Shape::TwoPaths if is_at_greatest => {
            complete_graph
        }
        Shape::Triangles | Shape::Triples { .. } | Shape::Mutual | Shape::TwoPaths => {
            (shape.clone(), 1.0, Rule::AllowsSubgraphs)
        }
    })
}

/// How far a count is from the nearest one up to `most` at which `sign` times a function is least.
fn distance_from_extreme(function: &Function, most: usize, sign: f64) -> (Function, Rule) {
    // Only the signs of the increments matter, and their sums have no rounding.
    let signs =
        function.increments.iter().map(|&rise| sign * (f64::from(rise > 0.0) - f64::from(rise < 0.0)));
    let levels = Function { at_zero: 0.0, increments: signs.collect() }.values();
    let least = levels[..=most].iter().copied().fold(f64::INFINITY, f64::min);
    let allowed: Vec<_> = (0..=most).filter(|&count| levels[count] == least).collect();
    let distance = |count: usize| {
        let below = allowed.partition_point(|&other| other < count).saturating_sub(1);
        let nearest = allowed[below..].iter().take(2);
        nearest.map(|&other| other.abs_diff(count.min(most))).min().unwrap_or(0) as f64
    };
    let increments = (0..levels.len()).map(|count| distance(count + 1) - distance(count)).collect();
    let rule = match (allowed[0], allowed[allowed.len() - 1]) {
        (0, last) if last + 1 == allowed.len() => Rule::AllowsSubgraphs,
        (first, _) if first + allowed.len() == most + 1 => Rule::AllowsSupergraphs,
        _ => Rule::Other,
    };
    (Function { at_zero: distance(0), increments }, rule)
}

/// The constraints without which single flips surely lead from any allowed graph to any other: through the least such graph,
/// or through the greatest.
pub fn barriers(constraints: &[Constraint], has_degree_bound: bool) -> Vec<&Constraint> {
    let has_rule = |rule| constraints.iter().any(|constraint| constraint.rule == rule);
    // A fit has no isolates by design more often than it lacks some dense structure, so that rule is the dearer to do without.
    let opposed = match (has_rule(Rule::AllowsSupergraphs), has_degree_bound) {
        (false, _) => Rule::Other,
        (true, false) => Rule::AllowsSubgraphs,
        (true, true) => Rule::AllowsSupergraphs,
    };
    constraints.iter().filter(|constraint| [Rule::Other, opposed].contains(&constraint.rule)).collect()
}
