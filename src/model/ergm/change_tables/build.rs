//! From statistics and their coefficients to the tables. They are summed as doubles, and rounded once.

use super::flip::AnyPart;
use super::host::{ByDifference, HostTables};
use super::{ChangeTables, FurtherTables, OtherPairs, PairTable, Row, Side};
use crate::error::{Result, require};
use crate::fixed::{Fixed, MAX_LOG_RATIO, ONE};
use crate::graph::{Dyads, MAX_VERTICES};
use crate::model::ergm::MaxDegrees;
use crate::model::ergm::constraints::Constraint;
use crate::model::ergm::shape::{
    Combination, Ends, Function, PairValues, Pairs, Path, Shape, classes_by_key,
};
use crate::model::ergm::statistics::Statistics;
use std::collections::BTreeMap;
use std::f64::consts::LOG2_E;
use std::sync::Arc;

/// An edge whose log odds are below minus this has less than the least chance of a 64-bit uniform.
const PROHIBITION: f64 = 100.0;
/// In a large network, one term's part of the log odds is cut off here. A chain that gets so far has long left the sparse graphs.
const CERTAINTY: f64 = 1e6;

const LEAVING_TAIL: Row = Row { of_head: false, enters: false };
const ENTERING_TAIL: Row = Row { of_head: false, enters: true };
const LEAVING_HEAD: Row = Row { of_head: true, enters: false };
const ENTERING_HEAD: Row = Row { of_head: true, enters: true };

/// A table that is being summed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Table {
    Rows,
    /// Of the tail, or of the head.
    Degree(usize),
    /// The same, among the vertices at this place of `marked`.
    DegreeAmong(usize, usize),
    Pairs,
    SidePartners,
    IfReturned,
    IfIsolated,
    Overlap([Row; 2]),
    OtherPairs(Side),
}

const PARTNERS: Table = Table::Overlap([LEAVING_TAIL, ENTERING_HEAD]);

struct Sums {
    dyads: Dyads,
    tables: BTreeMap<Table, Vec<f64>>,
    by_class: Vec<(Vec<u32>, f64)>,
    by_difference: Vec<ByDifference>,
    marked: Vec<Arc<[bool]>>,
    if_returned_within: Vec<(Vec<u32>, f64)>,
    /// For the table of pairs: each vertex's class, and one vertex of each class.
    classes: Vec<u32>,
    representatives: Vec<usize>,
    /// A bound on the log odds of any edge.
    greatest: f64,
    /// Of the statistic that is being added.
    coefficient: f64,
    /// Whether only the sign of each of its changes counts, so that even a small one is prohibited.
    takes_signs: bool,
}

impl ChangeTables {
    /// Infinite coefficients count only through their constraints.
    pub fn new(
        statistics: &Statistics,
        coefficients: &[f64],
        constraints: &[Constraint],
        max_degrees: MaxDegrees,
    ) -> Result<Self> {
        Ok(Sums::of_model(statistics, coefficients, constraints, max_degrees, 1)?.rounded(1.0))
    }

    /// The same in the finest units that cannot overflow, for moves of up to so many `flips`. It also gives the unit, in nats.
    pub fn finest(
        statistics: &Statistics,
        coefficients: &[f64],
        constraints: &[Constraint],
        max_degrees: MaxDegrees,
        flips: usize,
    ) -> Result<(Self, f64)> {
        /// Doubles give the entries no better than this.
        const GREATEST_SCALE: f64 = (1 << 16) as f64;
        let sums = Sums::of_model(statistics, coefficients, constraints, max_degrees, flips)?;
        let room = Fixed(i64::MAX).to_nats() / (1.0 + sums.greatest);
        let scale = libm::exp2(libm::floor(libm::log2(room))).min(GREATEST_SCALE);
        Ok((sums.rounded(scale), Fixed(1).to_nats() / scale))
    }
}

impl Sums {
    fn of_model(
        statistics: &Statistics,
        coefficients: &[f64],
        constraints: &[Constraint],
        max_degrees: MaxDegrees,
        flips: usize,
    ) -> Result<Self> {
        let terms = statistics.shapes().iter().zip(statistics.names()).zip(coefficients);
        let finite: Vec<_> = terms.filter(|(_, coefficient)| coefficient.is_finite()).collect();
        let shapes =
            finite.iter().map(|&((shape, _), _)| shape).chain(constraints.iter().map(Constraint::shape));
        let mut sums = Self::new(statistics.dyads(), shapes)?;
        for ((shape, name), &coefficient) in finite {
            sums.coefficient = coefficient;
            sums.add_shape(shape);
            sums.check(name)?;
        }
        // A penalty gets a weight that outweighs all finite terms.
        let prohibition = flips as f64 * sums.greatest + PROHIBITION;
        for constraint in constraints {
            sums.coefficient = -prohibition * constraint.sign;
            sums.takes_signs = !matches!(constraint.shape(), Shape::ByPartners(..));
            sums.add_shape(constraint.shape());
            sums.check(&statistics.names()[constraint.statistic])?;
        }
        sums.coefficient = -prohibition;
        for (end, most) in max_degrees.into_iter().enumerate() {
            let is_full = |degree| most.is_some_and(|most| degree >= most as usize);
            sums.add(
                Table::Degree(end),
                (0..sums.dyads.vertices).map(|degree| f64::from(is_full(degree))),
                1,
            );
        }
        sums.check("`max_degree`")?;
        Ok(sums)
    }

    fn new<'a>(dyads: Dyads, shapes: impl Iterator<Item = &'a Shape>) -> Result<Self> {
        let of_pairs: Vec<_> = shapes
            .filter_map(|shape| if let Shape::PairValues(values) = shape { Some(values) } else { None })
            .filter(|values| dyads.fit_a_matrix() || !matches!(values, PairValues::Difference { .. }))
            .collect();
        let keys = |vertex| of_pairs.iter().map(|values| values.key(vertex)).collect::<Vec<_>>();
        let (classes, representatives) = classes_by_key(dyads.vertices, keys);
        require!(
            representatives.len() <= MAX_VERTICES,
            "the terms of nodemix may tell up to {MAX_VERTICES} kinds of vertices apart, not {}",
            representatives.len()
        );
        Ok(Self {
            dyads,
            tables: BTreeMap::new(),
            by_class: Vec::new(),
            by_difference: Vec::new(),
            marked: Vec::new(),
            if_returned_within: Vec::new(),
            classes,
            representatives,
            greatest: 0.0,
            coefficient: 0.0,
            takes_signs: false,
        })
    }

    fn check(&self, cause: &str) -> Result<()> {
        require!(
            self.greatest <= MAX_LOG_RATIO,
            "the model would overflow: with {cause}, one edge could change the log weight by more than {MAX_LOG_RATIO:e}"
        );
        Ok(())
    }

    /// Adds some changes of the present statistic to a table, of which one edge reads up to `uses` entries.
    fn add(&mut self, table: Table, changes: impl IntoIterator<Item = f64>, uses: usize) {
        let sums = self.tables.entry(table).or_default();
        let mut size = 0.0;
        for (place, change) in changes.into_iter().enumerate() {
            let change = if self.takes_signs && change != 0.0 { change.signum() } else { change };
            sums.resize(sums.len().max(place + 1), 0.0);
            sums[place] += self.coefficient * change;
            size = change.abs().max(size);
        }
        self.greatest += self.coefficient.abs() * size * uses as f64;
    }

    /// Adds one for each vertex that two rows share.
    fn add_overlap(&mut self, rows: [Row; 2]) {
        self.add(Table::Overlap(rows), (0..self.dyads.vertices).map(|count| count as f64), 1);
    }

    fn add_shape(&mut self, shape: &Shape) {
        let Dyads { vertices, .. } = self.dyads;
        match shape {
            Shape::Edges => self.add(PARTNERS, vec![1.0; vertices], 1),
            Shape::SameClass(classes) => {
                self.greatest += self.coefficient.abs();
                self.by_class.push((classes.clone(), self.coefficient));
            }
            Shape::EndValues(ends, values) => {
                let rows = ends.rows(self.dyads);
                let of_row = |row| if rows.contains(&row) { values[row % vertices] } else { 0.0 };
                self.add(Table::Rows, Ends::Both.rows(self.dyads).map(of_row), 2);
            }
            Shape::PairValues(PairValues::Difference { values, power }) if !self.dyads.fit_a_matrix() => {
                let power = if self.takes_signs { 0.0 } else { *power };
                self.greatest += self.coefficient.abs() * shape.pair_range()[1].max(1.0);
                self.by_difference.push(ByDifference {
                    values: values.clone(),
                    power,
                    weight: self.coefficient,
                });
            }
            Shape::PairValues(values) => self.add_pair_values(values),
            Shape::ByDegree(ends, function) => self.add_degrees(Table::Degree, *ends, function),
            Shape::ByDegreeAmong(ends, function, is_marked) => {
                let place =
                    self.marked.iter().position(|known| known == is_marked).unwrap_or(self.marked.len());
                self.marked.extend((place == self.marked.len()).then(|| Arc::clone(is_marked)));
                self.add_degrees(|end| Table::DegreeAmong(place, end), *ends, function);
            }
            Shape::MutualWithin(classes) => {
                self.greatest += self.coefficient.abs();
                self.if_returned_within.push((classes.clone(), self.coefficient));
            }
            &Shape::Combination(Combination { edges, two_stars, triangles, mutual, .. }) => {
                let stars = Shape::ByDegree(Ends::Both, Function::choices(2, vertices));
                let coefficient = self.coefficient;
                for (multiple, part) in [
                    (edges, Shape::Edges),
                    (two_stars, stars),
                    (triangles, Shape::Triangles),
                    (mutual, Shape::Mutual),
                ] {
                    self.coefficient = coefficient * multiple;
                    self.add_shape(&part);
                }
            }
            Shape::ByPartners(Pairs::Untied, path, function) => {
                self.add_partners(Pairs::All, *path, function);
                self.coefficient = -self.coefficient;
                self.add_partners(Pairs::Tied, *path, function);
            }
            Shape::ByPartners(pairs, path, function) => self.add_partners(*pairs, *path, function),
            Shape::Triangles => self.add_overlap([LEAVING_TAIL, ENTERING_HEAD]),
            &Shape::Triples { transitive, cyclic } => {
                // An arc can be any of the three of a transitive triple.
                let of_transitive = [
                    [LEAVING_TAIL, ENTERING_HEAD],
                    [LEAVING_TAIL, LEAVING_HEAD],
                    [ENTERING_TAIL, ENTERING_HEAD],
                ];
                let overlaps = of_transitive
                    .into_iter()
                    .filter(|_| transitive)
                    .chain(cyclic.then_some([ENTERING_TAIL, LEAVING_HEAD]));
                overlaps.for_each(|rows| self.add_overlap(rows));
            }
            Shape::Mutual => self.add(Table::IfReturned, [1.0], 1),
            Shape::TwoPaths if self.takes_signs => {
                self.add_partners(Pairs::All, Path::Otp, &Function::choices(1, vertices))
            }
            Shape::TwoPaths => {
                self.add_overlap([ENTERING_TAIL; 2]);
                self.add_overlap([LEAVING_HEAD; 2]);
                self.add(Table::IfReturned, [-2.0], 1);
            }
            Shape::Isolates => self.add(Table::IfIsolated, [-1.0], 2),
        }
    }

    fn add_degrees(&mut self, table: impl Fn(usize) -> Table, ends: Ends, function: &Function) {
        // The stars of a hub with 10⁵ neighbours would overflow.
        let most = if self.dyads.fit_a_matrix() { f64::INFINITY } else { CERTAINTY / self.coefficient.abs() };
        for (end, own) in [Ends::Tails, Ends::Heads].into_iter().enumerate() {
            if [Ends::Both, own].contains(&ends) {
                self.add(table(end), function.increments.iter().map(|rise| rise.clamp(-most, most)), 1);
            }
        }
    }

    fn add_pair_values(&mut self, values: &PairValues) {
        let vertices = self.dyads.vertices;
        let representatives = self.representatives.clone();
        let pairs = representatives
            .iter()
            .flat_map(|&i| representatives.iter().map(move |&j| values.of(vertices, i, j)));
        self.add(Table::Pairs, pairs, 1);
    }

    fn add_partners(&mut self, pairs: Pairs, path: Path, function: &Function) {
        let Dyads { kind, vertices } = self.dyads;
        let enters = path.enters();
        let increments = || function.increments.iter().copied();
        if pairs == Pairs::Tied {
            let rows = [false, true].map(|of_head| Row { of_head, enters: enters[usize::from(of_head)] });
            self.add(Table::Overlap(rows), function.values(), 1);
            if !kind.is_directed() {
                return self.add(Table::SidePartners, increments(), 2 * vertices);
            }
        }
        // The edge joins a new partner to the first vertex of some pairs, and to the second of others.
        for (place, own_enters) in enters.into_iter().enumerate() {
            let gaining = if own_enters { ENTERING_HEAD } else { LEAVING_TAIL };
            let others_enter = enters[1 - place];
            let from_partner = Row { of_head: !gaining.of_head, enters: !others_enter };
            let tied = Row { of_head: gaining.of_head, enters: place == 1 };
            let among = [from_partner, if pairs == Pairs::Tied { tied } else { from_partner }];
            if pairs != if gaining.of_head { Pairs::OfTails } else { Pairs::OfHeads } {
                self.add(Table::OtherPairs(Side { gaining, among, others_enter }), increments(), vertices);
            }
        }
    }

    /// `scale` is a power of two, by which the units are finer than those of [`Fixed`].
    fn rounded(mut self, scale: f64) -> ChangeTables {
        let vertices = self.dyads.vertices;
        let in_units = |nats: f64| nats * LOG2_E * ONE * scale;
        let entry = |nats: f64| in_units(nats).round() as i64;
        let round = |sums: Vec<f64>| sums.into_iter().map(entry).collect::<Vec<_>>();
        let mut tables: BTreeMap<_, _> =
            self.tables.into_iter().map(|(table, sums)| (table, round(sums))).collect();
        tables.retain(|_, entries| entries.iter().any(|&entry| entry != 0));
        let mut take = |table| tables.remove(&table);
        let by_side_partners = take(Table::SidePartners).unwrap_or_default();
        let sides = || by_side_partners.iter().map(|entry| 2 * entry);
        let mut of_degrees = |ends: [Table; 2]| match ends.map(&mut take) {
            [None, None] => Vec::new(),
            ends => (0..vertices)
                .map(|degree| ends.each_ref().map(|table| table.as_ref().map_or(0, |table| table[degree])))
                .collect(),
        };
        let by_degree = of_degrees([0, 1].map(Table::Degree));
        let among =
            |(place, is_marked)| (is_marked, of_degrees([0, 1].map(|end| Table::DegreeAmong(place, end))));
        let by_degree_among: Vec<_> =
            self.marked.into_iter().enumerate().map(among).filter(|(_, table)| !table.is_empty()).collect();
        let within = self.if_returned_within.into_iter().map(|(classes, nats)| (classes, entry(nats)));
        let by_class = self.by_class.into_iter().map(|(classes, nats)| (classes, entry(nats)));
        self.by_difference.iter_mut().for_each(|term| term.weight = in_units(term.weight));
        let tables = ChangeTables {
            by_partners: take(PARTNERS).unwrap_or_else(|| vec![0; vertices]),
            by_row: take(Table::Rows).unwrap_or_default(),
            by_degree,
            by_class: by_class.filter(|&(_, weight)| weight != 0).collect(),
            on_host: HostTables {
                by_difference: self.by_difference,
                by_degree_among,
                if_returned_within: within.collect(),
            },
            by_pair: take(Table::Pairs).map(|weights| PairTable {
                classes: self.classes,
                class_count: self.representatives.len(),
                weights,
            }),
            side_range: [sides().min().unwrap_or(0), sides().max().unwrap_or(0)],
            side_reach: by_side_partners
                .iter()
                .rposition(|entry| Some(entry) != by_side_partners.last())
                .map_or(0, |last| last + 1),
            by_side_partners,
            further: further(tables),
            has_own_parts: false,
        };
        let mut any_part = AnyPart(false);
        tables.add_own_parts(&mut any_part);
        ChangeTables { has_own_parts: any_part.0, ..tables }
    }
}

fn further(tables: BTreeMap<Table, Vec<i64>>) -> FurtherTables {
    let mut further = FurtherTables::default();
    for (table, entries) in tables {
        match table {
            Table::IfReturned => further.if_returned = entries[0],
            Table::IfIsolated => further.if_isolated = entries[0],
            Table::Overlap(rows) => further.by_overlap.push((rows, entries)),
            Table::OtherPairs(side) => further.by_other_pairs.push(OtherPairs { side, increments: entries }),
            Table::Rows | Table::Degree(_) | Table::DegreeAmong(..) | Table::Pairs | Table::SidePartners => {
                unreachable!("these were taken out")
            }
        }
    }
    further
}
