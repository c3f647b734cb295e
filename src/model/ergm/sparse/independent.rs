//! Exact draws of independent edges, in time that follows the edges and not the pairs.
//!
//! The pairs are cut into blocks, within each of which no pair is far less likely than a bound. A draw skips from
//! one candidate to the next at the bound's rate, and keeps each with its own share of that.

use super::weights::fraction;
use crate::graph::{Dyads, NetworkKind, Pair};
use crate::kernel::Acceptance;
use crate::model::ergm::Ergm;
use crate::model::ergm::shape::{Ends, PairValues, Shape};
use std::ops::Range;

/// A block is not cut if it wastes no more candidates than it gives edges, and this many.
const TOLERATED_WASTE: f64 = 16.0;
const MOST_BLOCKS: usize = 1 << 22;
/// It stands for a coefficient of −∞ in the bounds.
const FORBIDDEN: f64 = -200.0;

pub struct IndependentEdges {
    dyads: Dyads,
    /// The dyad-independent terms of a model.
    terms: Vec<(f64, Shape)>,
    /// The tails and the heads, each in an order in which a block has a range.
    orders: [Vec<u32>; 2],
    blocks: Vec<Block>,
    /// About how many edges a draw has.
    pub mean: f64,
}

struct Block {
    sides: [Range<usize>; 2],
    bound: f64,
}

impl Block {
    fn pairs(&self) -> usize {
        self.sides[0].len() * self.sides[1].len()
    }
}

/// A part of the log odds that depends on one number of the tail and one of the head.
struct Part {
    /// For each vertex as a tail, and as a head.
    keys: [Vec<f64>; 2],
    weight: f64,
    form: Form,
}

#[derive(Clone, Copy)]
enum Form {
    Sum,
    /// 1 if the keys are equal and not negative.
    Same,
    Product,
    Difference {
        power: f64,
    },
    /// Anything between these two.
    Between([f64; 2]),
}

/// The least and the greatest of some numbers.
type Interval = [f64; 2];

fn interval(values: impl Iterator<Item = f64>) -> Interval {
    values
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], value| [least.min(value), most.max(value)])
}

impl Part {
    fn range(&self, [low, high]: Interval, [their_low, their_high]: Interval) -> Interval {
        let values = match self.form {
            Form::Sum => [low + their_low, high + their_high],
            Form::Same => {
                let may_agree = low.max(their_low).max(0.0) <= high.min(their_high);
                [may_agree && low == high && their_low == their_high, may_agree].map(f64::from)
            }
            Form::Product => [low * their_low, high * their_high],
            Form::Difference { power } => {
                let least = (low - their_high).max(their_low - high).max(0.0);
                [least, (high - their_low).max(their_high - low)]
                    .map(|difference| libm::pow(difference, power))
            }
            Form::Between(values) => values,
        };
        interval(values.into_iter().map(|value| self.weight * value))
    }

    /// How much a cut of these keys may narrow the log odds, after so many cuts of this part.
    fn promise(&self, [low, high]: Interval, cuts: i32) -> f64 {
        let size = self.weight.abs();
        match self.form {
            _ if low == high => 0.0,
            // Each cut halves the pairs that may agree, whose bound can be far too high.
            Form::Same => {
                (self.weight - f64::from(cuts) * std::f64::consts::LN_2).max(size * 0.5_f64.powi(cuts))
            }
            Form::Difference { power } => size * libm::pow(high - low, power),
            Form::Sum | Form::Product | Form::Between(_) => size * (high - low),
        }
    }
}

fn parts(terms: &[(f64, Shape)], vertices: usize) -> Vec<Part> {
    let mut of_ends = [vec![0.0; vertices], vec![0.0; vertices]];
    let mut parts = Vec::new();
    for (coefficient, shape) in terms {
        let weight = if coefficient.is_finite() { *coefficient } else { FORBIDDEN };
        let mut add = |keys: [Vec<f64>; 2], form| parts.push(Part { keys, weight, form });
        match shape {
            Shape::EndValues(ends, values) => {
                let sides = of_ends.iter_mut().zip([Ends::Tails, Ends::Heads]);
                for (sums, _) in sides.filter(|(_, own)| [Ends::Both, *own].contains(ends)) {
                    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
                }
            }
            Shape::SameClass(classes) => {
                let mut sorted = classes.clone();
                sorted.sort_unstable();
                let is_shared =
                    |class| sorted.get(sorted.partition_point(|&other| other < class) + 1) == Some(&class);
                let keys: Vec<_> =
                    classes.iter().map(|&class| if is_shared(class) { class.into() } else { -1.0 }).collect();
                add([keys.clone(), keys], Form::Same);
            }
            Shape::PairValues(PairValues::Between { classes, pair, is_ordered }) => {
                let indicators = |pair: [u32; 2]| {
                    pair.map(|own| classes.iter().map(|&class| f64::from(class == own)).collect())
                };
                add(indicators(*pair), Form::Product);
                if !is_ordered && pair[0] != pair[1] {
                    add(indicators([pair[1], pair[0]]), Form::Product);
                }
            }
            Shape::PairValues(PairValues::Difference { values, power }) => {
                add([values.clone(), values.clone()], Form::Difference { power: *power });
            }
            Shape::PairValues(PairValues::Matrix { values, .. }) => {
                add(
                    [vec![0.0; vertices], vec![0.0; vertices]],
                    Form::Between(interval(values.iter().copied())),
                );
            }
            _ => of_ends[0].iter_mut().for_each(|sum| *sum += weight),
        }
    }
    parts.push(Part { keys: of_ends, weight: 1.0, form: Form::Sum });
    parts
}

/// The tails or the heads, cut into ever smaller groups as the blocks need them.
struct Groups<'a> {
    parts: &'a [Part],
    side: usize,
    order: Vec<u32>,
    groups: Vec<Group>,
}

struct Group {
    range: Range<usize>,
    /// For each part: the keys, and how often the groups that hold this one were cut by them.
    keys: Vec<Interval>,
    cuts: Vec<i32>,
    /// The part to cut by, and its promise.
    best: (usize, f64),
    halves: Option<[usize; 2]>,
}

impl<'a> Groups<'a> {
    fn new(parts: &'a [Part], side: usize, vertices: Range<u32>) -> Self {
        let mut all = Self { parts, side, order: vertices.collect(), groups: Vec::new() };
        all.add(0..all.order.len(), vec![0; parts.len()]);
        all
    }

    fn add(&mut self, range: Range<usize>, cuts: Vec<i32>) -> usize {
        let members = &self.order[range.clone()];
        let keys_of =
            |part: &Part| interval(members.iter().map(|&vertex| part.keys[self.side][vertex as usize]));
        let keys: Vec<_> = self.parts.iter().map(keys_of).collect();
        let promises = (0..keys.len()).map(|part| (part, self.parts[part].promise(keys[part], cuts[part])));
        let best = promises.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best });
        self.groups.push(Group { range, keys, cuts, best, halves: None });
        self.groups.len() - 1
    }

    /// Cuts a group near its middle, between two keys that differ. Its best promise must be above 0.
    fn halves(&mut self, group: usize) -> [usize; 2] {
        let Group { range, cuts, best: (part, _), halves, .. } = &self.groups[group];
        if let Some(halves) = *halves {
            return halves;
        }
        let (range, mut cuts) = (range.clone(), cuts.clone());
        cuts[*part] += 1;
        let key = |vertex: u32| self.parts[*part].keys[self.side][vertex as usize];
        let members = &mut self.order[range.clone()];
        members.sort_by(|&first, &second| key(first).total_cmp(&key(second)));
        let changes = (1..members.len()).filter(|&place| key(members[place - 1]) != key(members[place]));
        let cut = range.start
            + changes.min_by_key(|place| place.abs_diff(members.len() / 2)).expect("the keys differ");
        let halves = [range.start..cut, cut..range.end].map(|half| self.add(half, cuts.clone()));
        *self.groups[group].halves.insert(halves)
    }
}

impl IndependentEdges {
    /// Of a model's dyad-independent terms alone.
    pub fn new(ergm: &Ergm) -> Self {
        let dyads = ergm.network.dyads();
        let terms = independent_terms(ergm);
        let parts = parts(&terms, dyads.vertices);
        let mut sides = [0, 1].map(|side| Groups::new(&parts, side, dyads.sides()[side].clone()));
        let (mut blocks, mut mean) = (Vec::new(), 0.0);
        let mut open = std::collections::VecDeque::from([[0, 0]]);
        while let Some(places) = open.pop_front() {
            let [tails, heads] = [0, 1].map(|side| &sides[side].groups[places[side]]);
            let ranges = parts
                .iter()
                .enumerate()
                .map(|(index, part)| part.range(tails.keys[index], heads.keys[index]));
            let log_odds = ranges.fold([0.0; 2], |[low, high], [least, most]| [low + least, high + most]);
            let [least, bound] = log_odds.map(|log_odds| Acceptance::HeatBath.chance(log_odds));
            let block = Block { sides: [tails.range.clone(), heads.range.clone()], bound };
            let side = usize::from((heads.best.1, heads.range.len()) > (tails.best.1, tails.range.len()));
            let is_wasteful = block.pairs() as f64 * (bound - 2.0 * least) > TOLERATED_WASTE;
            if is_wasteful && [tails, heads][side].best.1 > 0.0 && blocks.len() + open.len() < MOST_BLOCKS {
                open.extend(
                    sides[side]
                        .halves(places[side])
                        .map(|half| if side == 0 { [half, places[1]] } else { [places[0], half] }),
                );
            } else {
                mean += block.pairs() as f64 * least.midpoint(bound);
                blocks.push(block);
            }
        }
        // The blocks hold an undirected pair both ways round, and only one of those counts.
        mean /= if dyads.kind == NetworkKind::Undirected { 2.0 } else { 1.0 };
        Self { dyads, terms, orders: sides.map(|side| side.order), blocks, mean }
    }

    pub fn draw(&self, uniforms: impl Iterator<Item = u64>) -> Vec<Pair> {
        let mut fractions = uniforms.map(fraction);
        let mut next = || fractions.next().expect("a stream has no end");
        let mut edges = Vec::new();
        // What is left of one exponential wait passes from block to block.
        let mut wait = -libm::log(next());
        for block @ Block { sides: [tails, heads], .. } in &self.blocks {
            let bound = block.bound.min(1.0 - f64::EPSILON);
            let rate = -libm::log1p(-bound);
            let mut place = 0;
            while wait < (block.pairs() - place) as f64 * rate {
                place = (place + (wait / rate) as usize).min(block.pairs() - 1);
                let [i, j] = [
                    self.orders[0][tails.start + place / heads.len()],
                    self.orders[1][heads.start + place % heads.len()],
                ];
                if i != j
                    && self.dyads.pair(i, j) == [i, j]
                    && next() * bound < chance(&self.terms, self.dyads, [i, j])
                {
                    edges.push([i, j]);
                }
                (place, wait) = (place + 1, -libm::log(next()));
            }
            wait -= (block.pairs() - place) as f64 * rate;
        }
        edges
    }
}

/// Each with its coefficient, unless that is 0.
pub fn independent_terms(ergm: &Ergm) -> Vec<(f64, Shape)> {
    let terms = ergm.coefficients().iter().copied().zip(ergm.statistics().shapes());
    let terms = terms.filter(|(coefficient, shape)| *coefficient != 0.0 && shape.is_dyad_independent());
    terms.map(|(coefficient, shape)| (coefficient, shape.clone())).collect()
}

/// That of one edge under such terms.
pub fn chance(terms: &[(f64, Shape)], dyads: Dyads, [i, j]: Pair) -> f64 {
    let part =
        |(coefficient, shape): &(f64, Shape)| match shape.of_pair(dyads.vertices, i as usize, j as usize) {
            0.0 => 0.0,
            value => coefficient * value,
        };
    Acceptance::HeatBath.chance(terms.iter().map(part).sum())
}
