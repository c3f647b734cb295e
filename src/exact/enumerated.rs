//! Any chain on few sites, with a chance for each of its states.

use super::eigenvalues;
use crate::chain::{FlipTable, Link, Simulator};
use crate::error::Result;
use crate::progress::Meter;
use crate::state::State;
use crate::threads;

/// The states that one task updates.
const BLOCK: usize = 1 << 12;
/// A spectral gap below this is lost in rounding.
const LEAST_GAP: f64 = 1e-12;

/// The states are numbered as in a [`FlipTable`].
pub struct Enumerated {
    /// π.
    pub stationary: Vec<f64>,
    sites: usize,
    is_allowed: Vec<bool>,
    /// By state and then by site: the chance that a step leads there by a flip of that site.
    entering: Vec<f64>,
    /// In place of those, if a step is an exchange.
    links: Vec<Link>,
    /// The chance that a step leaves each state as it is. Under `scan`, that depends on the turn, and this is empty.
    staying: Vec<f64>,
    /// If the sites take turns: their order, and how many of them one step visits.
    turns: Vec<usize>,
    turns_per_step: usize,
}

impl Enumerated {
    pub fn new(simulator: &Simulator) -> Self {
        match &simulator.exchanges {
            Some(exchanges) => Self::of_links(exchanges.table(simulator.sites as u32)),
            None => Self::of_flips(simulator),
        }
    }

    fn of_flips(simulator: &Simulator) -> Self {
        let FlipTable { sites, log_weights, flip_chances: mut chances } =
            simulator.model.flip_table(simulator.kernel);
        let rows = chances.chunks(sites).filter(|_| !simulator.kernel.goes_by_time());
        let staying = rows.map(|leaving| (1.0 - leaving.iter().sum::<f64>()).max(0.0)).collect();
        for_each_link(sites, |here, there| chances.swap(here, there));
        let mut turns: Vec<_> = (0..sites).collect();
        if let Some(first_colour) = simulator.model.first_colour().filter(|_| simulator.kernel.is_sweep()) {
            turns.sort_by_key(|&site| !first_colour.get(site));
        }
        let turns_per_step = sites / simulator.steps_per_sweep() as usize;
        Self { turns, turns_per_step, entering: chances, staying, ..Self::without_moves(&log_weights) }
    }

    fn of_links((log_weights, links): (Vec<f64>, Vec<Link>)) -> Self {
        let mut staying = vec![1.0; log_weights.len()];
        for (state, chance) in links.iter().flat_map(|link| link.states.into_iter().zip(link.chances)) {
            staying[state as usize] = (staying[state as usize] - chance).max(0.0);
        }
        Self { links, staying, ..Self::without_moves(&log_weights) }
    }

    fn without_moves(log_weights: &[f64]) -> Self {
        let greatest = log_weights.iter().copied().fold(f64::MIN, f64::max);
        let weights: Vec<_> = log_weights.iter().map(|log_weight| libm::exp(log_weight - greatest)).collect();
        let total: f64 = weights.iter().sum();
        Self {
            stationary: weights.iter().map(|weight| weight / total).collect(),
            sites: log_weights.len().ilog2() as usize,
            is_allowed: log_weights.iter().map(|log_weight| log_weight.is_finite()).collect(),
            entering: Vec::new(),
            links: Vec::new(),
            staying: Vec::new(),
            turns: Vec::new(),
            turns_per_step: 1,
        }
    }

    /// The updates of one step, for a chain with few enough sites.
    pub fn work_per_step(simulator: &Simulator) -> f64 {
        /// Measuring a distance costs about this many.
        const DISTANCE: u64 = 2;
        let terms = if simulator.kernel.goes_by_time() {
            2 * simulator.sites / u64::from(simulator.steps_per_sweep())
        } else {
            simulator.sites
        };
        ((terms + DISTANCE) << simulator.sites) as f64
    }

    pub fn allowed_states(&self) -> impl Iterator<Item = usize> {
        (0..self.stationary.len()).filter(|&state| self.is_allowed[state])
    }

    /// Shows `visit` the laws from a start at times 0, 1, 2 …, for as long as it says to go on. No start means a uniform one.
    pub fn follow(
        &self,
        start: Option<usize>,
        mut visit: impl FnMut(u32, &[f64]) -> Result<bool>,
    ) -> Result<()> {
        let allowed = self.allowed_states().count() as f64;
        let mass = |state| {
            start.map_or(f64::from(self.is_allowed[state]) / allowed, |start| f64::from(state == start))
        };
        let mut law: Vec<_> = (0..self.stationary.len()).map(mass).collect();
        let mut next = law.clone();
        let mut t = 0;
        while visit(t, &law)? {
            for turn in 0..self.turns_per_step {
                self.make_move(t as usize * self.turns_per_step + turn, &law, &mut next);
                std::mem::swap(&mut law, &mut next);
            }
            t += 1;
        }
        Ok(())
    }

    pub fn distance(&self, law: &[f64]) -> f64 {
        (law.iter().zip(&self.stationary).map(|(mass, target)| (mass - target).abs()).sum::<f64>() / 2.0)
            .min(1.0)
    }

    /// Applies the chain's `index`-th move to any masses.
    fn make_move(&self, index: usize, law: &[f64], next: &mut [f64]) {
        if !self.links.is_empty() {
            return self.follow_links(law, next);
        }
        let sites = self.sites;
        let turn = self.turns[index % sites];
        let update = |(block, next): (usize, &mut [f64])| {
            for (state, mass) in (block * BLOCK..).zip(next) {
                *mass = if self.staying.is_empty() {
                    let other = state ^ 1 << turn;
                    let [here, there] = [state, other].map(|state| self.entering[state * sites + turn]);
                    law[state] * (1.0 - there) + law[other] * here
                } else {
                    let entering = self.entering[state * sites..][..sites].iter().enumerate();
                    law[state] * self.staying[state]
                        + entering.map(|(site, chance)| chance * law[state ^ 1 << site]).sum::<f64>()
                };
            }
        };
        if law.len() <= BLOCK {
            update((0, next))
        } else {
            threads::map(next.chunks_mut(BLOCK).enumerate(), update);
        }
    }

    fn follow_links(&self, law: &[f64], next: &mut [f64]) {
        next.iter_mut()
            .zip(law)
            .zip(&self.staying)
            .for_each(|((next, mass), staying)| *next = mass * staying);
        for Link { states, chances } in &self.links {
            let [first, second] = states.map(|state| state as usize);
            next[second] += law[first] * chances[0];
            next[first] += law[second] * chances[1];
        }
    }

    /// Gives both directions of a move the geometric mean of their chances. A reversible chain keeps its eigenvalues.
    fn make_symmetric(&mut self) {
        for Link { chances, .. } in &mut self.links {
            *chances = [(chances[0] * chances[1]).sqrt(); 2];
        }
        let entering = &mut self.entering;
        if !entering.is_empty() {
            for_each_link(self.sites, |here, there| {
                entering[here] = (entering[here] * entering[there]).sqrt();
                entering[there] = entering[here];
            });
        }
    }

    /// 1/(1 − |λ|), for the eigenvalue λ that is next largest in size. Under `scan`, λ is the n-th root of a
    /// sweep's. There is none if the gap is too small for doubles, or is not found within `most_steps`.
    pub fn into_relaxation_time(mut self, most_steps: usize, meter: &Meter) -> Result<Option<f64>> {
        let rng = crate::rng::ChainRng::new(0, 0);
        let noise = rng.start_uniforms().map(|uniform| uniform as f64 / u64::MAX as f64 - 0.5);
        let start =
            noise.zip(&self.is_allowed).map(|(noise, &is_allowed)| noise * f64::from(is_allowed)).collect();
        let size = if self.staying.is_empty() {
            let sweep = |masses: &mut Vec<f64>| {
                let mut next = masses.clone();
                for turn in 0..self.sites {
                    self.make_move(turn, masses, &mut next);
                    std::mem::swap(masses, &mut next);
                }
                meter.check()
            };
            let steps_per_sweep = self.sites / self.turns_per_step;
            let per_sweep = eigenvalues::decay(sweep, &self.stationary, start, most_steps / steps_per_sweep)?;
            per_sweep.map(|size| libm::pow(size, 1.0 / steps_per_sweep as f64))
        } else {
            self.make_symmetric();
            let apply = |vector: &[f64], product: &mut [f64]| {
                self.make_move(0, vector, product);
                product
                    .iter_mut()
                    .zip(&self.is_allowed)
                    .for_each(|(entry, &is_allowed)| *entry *= f64::from(is_allowed));
                meter.check()
            };
            let first: Vec<_> = self.stationary.iter().map(|mass| mass.sqrt()).collect();
            eigenvalues::second_largest(apply, &first, start, most_steps)?
        };
        Ok(size.map(|size| 1.0 - size).filter(|&gap| gap > LEAST_GAP).map(f64::recip))
    }
}

/// Visits the two places that each pair of neighbouring states has in a table by state and site.
fn for_each_link(sites: usize, mut visit: impl FnMut(usize, usize)) {
    for state in 0..1_usize << sites {
        for site in crate::bits::ones(state as u64) {
            visit(state * sites + site, (state ^ 1 << site) * sites + site);
        }
    }
}

/// The distance between two laws on states, as far as (S, d) shows it. d is counted from the state `start`.
pub fn distance_of_counts(first: &[f64], second: &[f64], start: usize) -> f64 {
    const VALUES: usize = FlipTable::MAX_SITES as usize + 1;
    let mut excess = [[0.0; VALUES]; VALUES];
    for (state, (ours, theirs)) in first.iter().zip(second).enumerate() {
        excess[state.count_ones() as usize][(state ^ start).count_ones() as usize] += ours - theirs;
    }
    (excess.as_flattened().iter().map(|excess| excess.abs()).sum::<f64>() / 2.0).min(1.0)
}
