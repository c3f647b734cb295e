//! Chains whose step exchanges the values of two sites: their loop, their single steps and their table.

use super::layout::{BODY, MOVES, PAIR_DISTANCE};
use super::packed_model::PackedModel;
use super::{ChainSpec, Copies, Dynamics, Group, PairStep, Segment, Stepwise, Walker};
use crate::kernel::Step;
use crate::rng::{ChainRng, chunks};
use crate::simd::Simd;
use crate::state::{Bits, State};
use crate::threads;
use crate::wgsl::ShaderSource;
use std::ops::Range;
use std::sync::Arc;

/// What a family defines of such a chain, which must be reversible.
pub trait ExchangeRule: Send + Sync {
    /// What a uniform does to a state. A copy in a pair may read it in another way, but with the same law.
    fn swap(&self, state: &Bits, uniform: u64, is_paired: bool) -> Swap;

    /// Whether the copies of a pair come to meet.
    fn can_meet(&self) -> bool;

    /// The log of π, up to a constant. It is −∞ for a state with another number of ones.
    fn log_weight(&self, state: &Bits) -> f64;

    /// Every move of a 1 to a later site: the two sites, the chance that a step makes it, and the chance that the next takes it back.
    fn forward_moves(&self, state: &Bits) -> Vec<([usize; 2], [f64; 2])>;
}

/// One step of one copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swap {
    pub sites: [u32; 2],
    /// Whether they differed, and have traded their values.
    pub is_made: bool,
}

/// Two states of a small chain, and the chance of a step from each to the other.
#[derive(Clone, Copy)]
pub struct Link {
    pub states: [u32; 2],
    pub chances: [f64; 2],
}

#[derive(Clone)]
pub struct Exchanges {
    pub rule: Arc<dyn ExchangeRule>,
    pub model: Arc<dyn PackedModel>,
    /// Those of single flips. They do all that is no step.
    pub of_flips: Arc<dyn Dynamics>,
}

impl Exchanges {
    /// The log weights and the links of all states, which are numbered as in a [`FlipTable`](super::FlipTable).
    pub fn table(&self, sites: u32) -> (Vec<f64>, Vec<Link>) {
        let state = |number: u32| Bits::from_fn(sites, |site| number >> site & 1 == 1);
        let log_weights = threads::map(0..1 << sites, |number| self.rule.log_weight(&state(number)));
        let links_of = |number: u32| {
            let link = move |([from, to], chances): ([usize; 2], _)| Link {
                states: [number, number ^ 1 << from ^ 1 << to],
                chances,
            };
            self.rule.forward_moves(&state(number)).into_iter().map(link)
        };
        let allowed = (0..1 << sites).filter(|&number| log_weights[number as usize].is_finite());
        let links = allowed.flat_map(links_of).collect();
        (log_weights, links)
    }

    pub fn stepwise<'a>(&self, copies: impl IntoIterator<Item = &'a [u32]>, rng: ChainRng) -> Unpacked {
        let copies = copies.into_iter().map(|copy| self.model.sites_of(copy)).collect();
        Unpacked { exchanges: self.clone(), copies, rng }
    }
}

impl Dynamics for Exchanges {
    fn advance_plainly(&self, group: &mut Group) {
        let segment = group.segment;
        for chain in 0..group.states.len() {
            let state = &group.states[chain];
            let copies = self.stepwise(state[BODY..].chunks(segment.spec.copy_words), segment.rng(state));
            group.drive(chain..chain + 1, &mut Walking { copies, segment });
        }
    }

    fn advance_buffered(&self, group: &mut Group) {
        self.advance_plainly(group);
    }

    fn observe(&self, simd: Simd, spec: &ChainSpec, state: &[u32], observation: &mut [u32]) {
        self.of_flips.observe(simd, spec, state, observation);
    }

    fn distance(&self, copies: [&[u32]; 2]) -> u32 {
        self.of_flips.distance(copies)
    }

    /// A state with another number of ones would never reach π.
    fn are_valid(&self, copies: &[u32]) -> bool {
        let copy_words = self.model.with_ones(0).len();
        self.of_flips.are_valid(copies)
            && copies.chunks(copy_words).all(|copy| self.model.violation(copy).is_none())
    }

    fn kernel_shader(&self, _spec: &ChainSpec, _source: &mut ShaderSource) -> Option<()> {
        None
    }
}

/// One copy, or two.
pub struct Unpacked {
    exchanges: Exchanges,
    copies: Vec<Bits>,
    rng: ChainRng,
}

impl Unpacked {
    fn move_copy(&mut self, copy: usize, t: u32, is_paired: bool) -> Swap {
        let state = &mut self.copies[copy];
        let swap = self.exchanges.rule.swap(state, self.rng.uniform(t), is_paired);
        if swap.is_made {
            swap.sites.into_iter().for_each(|site| state.flip(site as usize));
        }
        swap
    }
}

impl Stepwise for Unpacked {
    fn step(&mut self, t: u32) -> Step<u64> {
        let Swap { sites, is_made } = self.move_copy(0, t, false);
        if is_made { Step::Swapped(sites.map(u64::from)) } else { Step::Held }
    }

    fn coupled_step(&mut self, t: u32) -> PairStep {
        PairStep::Swaps([0, 1].map(|copy| self.move_copy(copy, t, true)))
    }

    fn have_met(&self) -> bool {
        self.copies[0] == self.copies[1]
    }

    fn get(&self, site: u64) -> bool {
        self.copies[0].get(site as usize)
    }

    fn packed(&self, copy: usize) -> Vec<u32> {
        self.exchanges.model.with_sites(&self.copies[copy])
    }
}

struct Walking<'a> {
    copies: Unpacked,
    segment: &'a Segment<'a>,
}

impl Walker for Walking<'_> {
    fn walk(&mut self, steps: Range<u32>, states: &mut [Vec<u32>]) {
        for t in chunks(steps).take_while(|_| !self.segment.meter.is_stopped()).flatten() {
            match self.segment.spec.copies {
                Copies::Single => {
                    self.copies.step(t);
                    states[0][MOVES] += 1;
                }
                Copies::Pair(pairing) if t < pairing.lag => _ = self.copies.move_copy(0, t, true),
                Copies::Pair(_) => _ = self.copies.coupled_step(t),
            }
        }
    }

    fn pack(&mut self, _chain: usize, state: &mut [u32]) {
        if let [first, second] = &self.copies.copies[..] {
            state[PAIR_DISTANCE] = first.distance(second) as u32;
        }
        for (copy, words) in state[BODY..].chunks_mut(self.segment.spec.copy_words).enumerate() {
            words.copy_from_slice(&self.copies.packed(copy));
        }
    }
}
