//! Chains of a few hundred states, solved by powers of their matrices and from the definitions alone.
//!
//! Sites that are alike form a class, of which only the ones are counted. So a model may have many sites.

use super::enumeration::{Side, flip_chance};
use crate::graph::Graph;
use crate::model::{Bits, Kernel, MarkovChain, Start, State};
use std::collections::HashMap;

/// Powers past this one are not needed.
const MOST_DOUBLINGS: usize = 21;
/// Once every state is this near π, later powers are left out.
const NEGLIGIBLE: f64 = 1e-4;

type Matrix = Vec<Vec<f64>>;
pub type LogWeight = Box<dyn Fn(&Bits) -> f64>;

/// A model, with all that it takes to solve it.
pub struct Solvable {
    pub chain: MarkovChain,
    /// Under `scan` and `triadic`, only sites that are independent of all others may share a class.
    pub classes: Vec<Vec<usize>>,
    /// It is −∞ for a forbidden state.
    pub log_weight: LogWeight,
}

pub struct Solved {
    chain: MarkovChain,
    classes: Vec<Vec<usize>>,
    /// By the ones in each class.
    numbers: HashMap<Vec<usize>, usize>,
    stationary: Vec<f64>,
    /// By state: each class, the state that a flip in it leads to, and the chance of that.
    flips: Vec<Vec<(usize, usize, f64)>>,
    /// The matrices of 1, 2, 4 … steps, or of as many sweeps of `scan`.
    powers: Vec<Matrix>,
}

impl Solvable {
    /// With a class for each site.
    pub fn small(chain: impl Into<MarkovChain>, log_weight: LogWeight) -> Self {
        let chain = chain.into();
        Self { classes: (0..chain.sites() as usize).map(|site| vec![site]).collect(), chain, log_weight }
    }

    fn state(&self, ones: &[usize]) -> Bits {
        Bits::from_ones(
            self.chain.sites(),
            self.classes.iter().zip(ones).flat_map(|(class, &ones)| class[..ones].to_vec()),
        )
    }

    fn side(&self, state: &Bits, site: usize) -> Side {
        let mut side = Side { ones: state.ones() as usize, is_one: state.get(site), triadic_chance: 0.0 };
        if let (Kernel::Triadic, Some(network)) = (self.chain.kernel(), self.chain.network()) {
            let graph = state.as_state(Graph::on(network.dyads()));
            let has_path = |index: usize| {
                let (i, j) = graph.site(index as u64);
                (0..graph.vertices()).any(|k| graph.has(i, k) && graph.has(k, j))
            };
            let closable = (0..state.sites() as usize).filter(|&index| has_path(index)).count();
            side.triadic_chance = if has_path(site) { 1.0 / closable as f64 } else { 0.0 };
        }
        side
    }

    /// There is no solution if it has more states than `most`.
    pub fn solve(mut self, most: usize) -> Option<Solved> {
        let kernel = self.chain.kernel();
        if kernel == Kernel::Scan {
            // The first sweep draws the independent sites from their laws.
            self.classes.retain(|class| class.len() == 1);
        }
        let mut states = vec![vec![0; self.classes.len()]];
        let mut numbers = HashMap::from([(states[0].clone(), 0)]);
        let (mut flips, mut log_masses) = (Vec::new(), Vec::new());
        while let Some(ones) = states.get(flips.len()).filter(|_| states.len() <= most).cloned() {
            let state = self.state(&ones);
            let log_weight = (self.log_weight)(&state);
            let mut from_here = Vec::new();
            for (place, class) in self.classes.iter().enumerate() {
                let rise = (ones[place] + 1, ones[place], class.len() - ones[place]);
                let fall = (ones[place].saturating_sub(1), ones[place].saturating_sub(1), ones[place]);
                for (count, member, ways) in [rise, fall].into_iter().filter(|&(.., ways)| ways > 0) {
                    let mut other_ones = ones.clone();
                    other_ones[place] = count;
                    let other = self.state(&other_ones);
                    let log_ratio = (self.log_weight)(&other) - log_weight;
                    if log_ratio > f64::NEG_INFINITY {
                        let number = *numbers.entry(other_ones.clone()).or_insert(states.len());
                        states.extend((number == states.len()).then_some(other_ones));
                        let sides = [&state, &other].map(|state| self.side(state, class[member]));
                        let chance = flip_chance(kernel, state.sites() as usize, sides, log_ratio.exp());
                        from_here.push((place, number, ways as f64 * chance));
                    }
                }
            }
            let log_choices = |(class, &ones): (&Vec<usize>, &usize)| {
                (0..ones).map(|taken| ((class.len() - taken) as f64 / (taken + 1) as f64).ln()).sum::<f64>()
            };
            log_masses.push(log_weight + self.classes.iter().zip(&ones).map(log_choices).sum::<f64>());
            flips.push(from_here);
        }
        if states.len() > most {
            return None;
        }
        let greatest = log_masses.iter().copied().fold(f64::MIN, f64::max);
        let total: f64 = log_masses.iter().map(|log_mass| (log_mass - greatest).exp()).sum();
        let stationary = log_masses.iter().map(|log_mass| (log_mass - greatest).exp() / total).collect();
        let mut solved = Solved {
            chain: self.chain,
            classes: self.classes,
            numbers,
            stationary,
            flips,
            powers: Vec::new(),
        };
        let mut power: Matrix =
            (0..states.len()).map(|state| solved.stepped(solved.point(state), solved.period())).collect();
        while solved.powers.len() < MOST_DOUBLINGS && solved.worst(&power) > NEGLIGIBLE {
            let square = product(&power, &power);
            solved.powers.push(std::mem::replace(&mut power, square));
        }
        solved.powers.push(power);
        Some(solved)
    }
}

impl Solved {
    fn period(&self) -> u32 {
        self.chain.simulator.period()
    }

    fn point(&self, state: usize) -> Vec<f64> {
        (0..self.stationary.len()).map(|other| f64::from(other == state)).collect()
    }

    /// A law after some steps, from the beginning of a sweep.
    fn stepped(&self, law: Vec<f64>, steps: u32) -> Vec<f64> {
        let mut turns: Vec<_> = (0..steps as usize).collect();
        if let Some(first_colour) = self.chain.simulator.model.first_colour() {
            let mut sweep: Vec<_> = (0..self.chain.sites() as usize).collect();
            sweep.sort_by_key(|&site| !first_colour.get(site));
            turns = sweep.repeat(steps as usize);
        }
        turns.into_iter().fold(law, |law, turn| {
            let has_turn =
                |class: usize| !self.chain.kernel().goes_by_time() || self.classes[class][0] == turn;
            let mut next = law.clone();
            for (state, flips) in self.flips.iter().enumerate() {
                for &(_, other, chance) in flips.iter().filter(|flip| has_turn(flip.0)) {
                    next[state] -= law[state] * chance;
                    next[other] += law[state] * chance;
                }
            }
            next
        })
    }

    fn distance_of(&self, law: &[f64]) -> f64 {
        law.iter().zip(&self.stationary).map(|(ours, theirs)| (ours - theirs).abs()).sum::<f64>() / 2.0
    }

    fn worst(&self, laws: &Matrix) -> f64 {
        laws.iter().map(|law| self.distance_of(law)).fold(0.0, f64::max)
    }

    /// The greatest distance of the laws after some steps.
    fn distance_after(&self, mut laws: Matrix, steps: u32) -> f64 {
        let has_left_out_sites =
            self.classes.iter().map(Vec::len).sum::<usize>() < self.chain.sites() as usize;
        if has_left_out_sites && steps < self.period() {
            return 1.0;
        }
        let periods = (steps / self.period()).min((1 << self.powers.len()) - 1);
        for (_, power) in
            self.powers.iter().enumerate().filter(|(doublings, _)| periods >> doublings & 1 == 1)
        {
            laws = product(&laws, power);
        }
        self.worst(&laws.into_iter().map(|law| self.stepped(law, steps % self.period())).collect())
    }

    /// The start must treat the sites of a class alike.
    pub fn distance(&self, start: &Start, steps: u32) -> f64 {
        let sites = self.chain.simulator.model.sites_of(&self.chain.state_of(start).unwrap());
        let ones: Vec<_> =
            self.classes.iter().map(|class| class.iter().filter(|&&site| sites.get(site)).count()).collect();
        self.distance_after(vec![self.point(self.numbers[&ones])], steps)
    }

    pub fn worst_distance(&self, steps: u32) -> f64 {
        self.distance_after((0..self.stationary.len()).map(|state| self.point(state)).collect(), steps)
    }

    /// From one start; none if it is past the greatest power.
    pub fn mixing_time(&self, start: &Start, eps: f64) -> Option<u32> {
        let too_few = (0..=MOST_DOUBLINGS).rev().fold(0, |steps, doublings| {
            if self.distance(start, steps | 1 << doublings) > eps { steps | 1 << doublings } else { steps }
        });
        (self.distance(start, too_few + 1) <= eps).then_some(too_few + 1)
    }

    /// From the worst start. It may be too great by a sixteenth, and is rounded up to whole sweeps.
    pub fn worst_mixing_time(&self, eps: f64) -> Option<u32> {
        let enough = self.powers.iter().position(|power| self.worst(power) <= eps)?;
        let Some(too_few) = enough.checked_sub(1) else { return Some(self.period()) };
        let (mut periods, mut laws) = (1 << too_few, self.powers[too_few].clone());
        let finest = too_few.saturating_sub(4);
        for doublings in (finest..too_few).rev() {
            let later = product(&laws, &self.powers[doublings]);
            if self.worst(&later) > eps {
                (periods, laws) = (periods + (1 << doublings), later);
            }
        }
        Some(self.period().saturating_mul(periods + (1 << finest)))
    }
}

fn product(laws: &Matrix, matrix: &Matrix) -> Matrix {
    laws.iter().map(|law| multiply(law, matrix)).collect()
}

pub fn multiply(law: &[f64], matrix: &[Vec<f64>]) -> Vec<f64> {
    let mut product = vec![0.0; law.len()];
    // Tiny masses would decay into subnormal numbers, which are slow.
    for (mass, row) in law.iter().zip(matrix).filter(|(mass, _)| **mass > 1e-100) {
        product.iter_mut().zip(row).for_each(|(sum, chance)| *sum += mass * chance);
    }
    product
}

/// A graph model's weight, from its statistics and its bounds.
pub fn graph_weight(model: &crate::model::Ergm) -> LogWeight {
    let model = model.clone();
    Box::new(move |bits| {
        let graph = bits.as_state(Graph::on(model.network().dyads()));
        let [leaving, entering] =
            model.max_degrees().map(|most| most.map_or(usize::MAX, |most| most as usize));
        if (0..graph.vertices())
            .any(|vertex| graph.degree(vertex) > leaving || graph.in_degree(vertex) > entering)
        {
            return f64::NEG_INFINITY;
        }
        let terms = model.statistics().count(&graph).into_iter().zip(model.coefficients());
        terms.filter(|&(statistic, _)| statistic != 0.0).map(|(statistic, weight)| statistic * weight).sum()
    })
}
