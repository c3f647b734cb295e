//! One piece of work for an engine: some chains, and a stretch of time.

use super::layout::CHAIN;
use super::{ChainSpec, Observable};
use crate::progress::Meter;
use crate::rng::ChainRng;
use std::ops::Range;
use std::sync::LazyLock;

/// The ids of some chains: an arithmetic progression, since a shard takes every N-th chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChainIds {
    pub first: u32,
    pub stride: u32,
    pub count: usize,
}

impl ChainIds {
    /// The ids from 0 to `count` − 1.
    pub fn first(count: u32) -> Self {
        Self { first: 0, stride: 1, count: count as usize }
    }

    pub fn get(self, index: usize) -> u32 {
        self.first + index as u32 * self.stride
    }

    /// The ids at these places.
    pub fn subset(self, places: Range<usize>) -> Self {
        Self { first: self.get(places.start), count: places.len(), ..self }
    }

    pub fn iter(self) -> impl Iterator<Item = u32> {
        (0..self.count).map(move |index| self.get(index))
    }
}

/// A batch of chains, and the stretch of time to take them through.
#[derive(Clone, Copy)]
pub struct Segment<'a> {
    pub spec: &'a ChainSpec,
    /// The key of all randomness.
    pub seed: u64,
    pub chains: ChainIds,
    /// Their states at time `from`, end to end; or none, if they are yet to start.
    pub states: Option<&'a [u32]>,
    pub from: u32,
    pub to: u32,
    /// When to observe them: ascending, from `from` to `to`.
    pub times: &'a [u32],
    /// Whether the caller wants the states at time `to`.
    pub keep_states: bool,
    /// Whether counts of the observations will do, in place of each chain's own.
    pub takes_counts: bool,
    /// Once it says to stop, code may leave the segment unfinished. The engine then gives an error.
    pub meter: &'a Meter,
}

impl<'a> Segment<'a> {
    /// Takes the first `chains` chains from their start to the last of `times`, and keeps their states.
    pub fn whole(spec: &'a ChainSpec, seed: u64, chains: u32, times: &'a [u32]) -> Self {
        static UNWATCHED: LazyLock<Meter> = LazyLock::new(Meter::default);
        Self {
            spec,
            seed,
            chains: ChainIds::first(chains),
            states: None,
            from: 0,
            to: times.last().copied().unwrap_or(0),
            times,
            keep_states: true,
            takes_counts: false,
            meter: &UNWATCHED,
        }
    }

    /// The steps that each chain takes.
    pub fn steps(&self) -> u32 {
        self.to - self.from
    }

    /// The same segment for some of the chains.
    pub fn subset(&self, chains: Range<usize>) -> Self {
        let words = self.spec.state_words();
        Self {
            states: self.states.map(|states| &states[chains.start * words..chains.end * words]),
            chains: self.chains.subset(chains),
            ..*self
        }
    }

    /// The state of the `index`-th chain at time `from`.
    pub fn state(&self, index: usize) -> Vec<u32> {
        let words = self.spec.state_words();
        match self.states {
            Some(states) => states[index * words..][..words].to_vec(),
            None => self.spec.start(self.seed, self.chains.get(index)),
        }
    }

    /// The randomness of the chain that has this state.
    #[inline(always)]
    pub fn rng(&self, state: &[u32]) -> ChainRng {
        ChainRng::new(self.seed, state[CHAIN])
    }

    /// Copies that have met stay together, so they need no more steps if only their distance is wanted.
    #[inline(always)]
    pub fn ends_at_meeting(&self) -> bool {
        matches!(self.spec.observable, Observable::PairDistance) && !self.keep_states
    }
}
