//! The plain engine: one chain, one step and one random word at a time. It defines the results.

use super::{BatchLimits, Device, Engine, Observations, Segment, Sink, coupled};
use crate::bits;
use crate::error::Result;
use crate::graph::Graph;
use crate::model::process::{BODY, CHAIN, MOVES, PAIR_DISTANCE, copies};
use crate::model::{Cube, GraphChain, Kernel, Process};
use crate::rng::{self, ChainRng};
use std::ops::Range;

/// The slow engine that the others are checked against.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reference;

impl Engine for Reference {
    fn device(&self) -> Device {
        Device { backend: "reference".into(), name: "plain code, 1 thread".into(), software: false }
    }

    fn batch_limits(&self, process: &Process, observations: usize) -> BatchLimits {
        BatchLimits { least: 1, most: super::host_capacity(process, observations), seconds: 0.25 }
    }

    fn advance(&mut self, segment: &Segment, sink: &mut Sink) -> Result<Vec<u32>> {
        let mut states = Vec::new();
        let mut records = Vec::new();
        let mut record = vec![0; segment.process.observation_words()];
        for index in 0..segment.chains.count {
            let mut state = segment.state(index);
            let rng = ChainRng::new(segment.seed, state[CHAIN]);
            for (stop, steps) in segment.stretches().enumerate() {
                advance(segment.process, rng, &mut state, steps);
                if stop < segment.times.len() {
                    segment.process.observe(&state, &mut record);
                    records.extend(&record);
                }
            }
            if segment.keep_states {
                states.extend(state);
            }
        }
        let tile_words = record.len() * segment.times.len();
        sink(&Observations {
            times: 0..segment.times.len(),
            reached: segment.to,
            words: &records,
            tile_words,
        })?;
        Ok(states)
    }
}

fn advance(process: &Process, rng: ChainRng, state: &mut [u32], steps: Range<u32>) {
    let moves = steps.clone().filter(|&t| process.kernel() != Kernel::Lazy || rng.coin(t));
    match process {
        Process::Cube(cube) => moves.for_each(|_| {
            let uniform = next_uniform(rng, state);
            cube_move(cube, &mut state[BODY..], uniform);
        }),
        Process::SitesPair(cube, _) => {
            steps.for_each(|t| coupled::sites_step(cube, state, rng.coin(t), rng.uniform(t)))
        }
        Process::TwoStagePair(cube, _) => {
            steps.for_each(|t| coupled::two_stage_step(cube, state, rng.coin(t), rng.uniform(t)));
        }
        Process::Graph { chain, .. } => {
            let mut graph = chain.read(&state[BODY..]);
            for t in moves {
                let proposal = Proposal::new(chain, &graph, rng.coin(t), next_uniform(rng, state));
                if proposal.is_accepted(chain, &graph) {
                    graph.toggle(proposal.i, proposal.j);
                }
            }
            chain.write(&graph, &mut state[BODY..]);
        }
        Process::GraphPair { chain, lag, .. } => {
            let mut graphs = copies(state).map(|copy| chain.read(copy));
            for t in steps {
                let propose = |uniform| Proposal::new(chain, &graphs[0], false, uniform);
                let outcome = |proposal: &Proposal| proposal.outcome(chain, &graphs, rng.coin(t));
                let shared = propose(rng.uniform(t));
                let trades = chain.kernel == Kernel::Metropolis && outcome(&shared).can_be_traded();
                let mut spares = (0..coupled::MAX_REDRAWS)
                    .filter(|_| trades)
                    .map(|attempt| propose(rng.redraw_uniform(t, attempt)));
                let second = &spares.find(|spare| outcome(spare).can_be_traded()).unwrap_or(shared);
                let flips = [outcome(&shared).flips[0], t >= *lag && outcome(second).flips[1]];
                for ((graph, proposal), flips) in graphs.iter_mut().zip([&shared, second]).zip(flips) {
                    if flips {
                        graph.toggle(proposal.i, proposal.j);
                    }
                }
            }
            copies(state).into_iter().zip(&graphs).for_each(|(copy, graph)| chain.write(graph, copy));
            state[PAIR_DISTANCE] = graphs[0].distance(&graphs[1]) as u32;
        }
    }
}

fn next_uniform(rng: ChainRng, state: &mut [u32]) -> u64 {
    state[MOVES] += 1;
    rng.uniform(state[MOVES] - 1)
}

fn cube_move(cube: &Cube, copy: &mut [u32], uniform: u64) {
    let (site, uniform) = rng::split(uniform, cube.n);
    if uniform <= cube.threshold(copy[Cube::ONES], bits::get(&copy[Cube::BITS..], site)) {
        cube.flip(copy, site);
    }
}

/// A pair of vertices to toggle, and the uniform that decides on it.
#[derive(Clone, Copy)]
pub(crate) struct Proposal {
    pub i: usize,
    pub j: usize,
    uniform: u64,
}

impl Proposal {
    pub fn new(chain: &GraphChain, graph: &Graph, coin: bool, uniform: u64) -> Self {
        if chain.kernel == Kernel::Tnt && coin && graph.edge_count() > 0 {
            let (rank, uniform) = rng::split(uniform, 2 * graph.edge_count() as u32);
            let mut ends = (0..chain.vertices).flat_map(|i| graph.neighbours(i).map(move |j| (i, j)));
            let (i, j) = ends.nth(rank as usize).expect("each edge has two ends");
            return Self { i, j, uniform };
        }
        let (i, j, uniform) = coupled::dyad(chain.vertices, uniform);
        Self { i, j, uniform }
    }

    pub fn is_accepted(&self, chain: &GraphChain, graph: &Graph) -> bool {
        self.uniform <= self.threshold(chain, graph)
    }

    fn outcome(&self, chain: &GraphChain, graphs: &[Graph; 2], coin: bool) -> coupled::Outcome {
        let present = graphs.each_ref().map(|graph| graph.has(self.i, self.j));
        let flips = |copy: usize| {
            coupled::flips(
                chain.kernel,
                present[copy],
                coin,
                self.uniform,
                self.threshold(chain, &graphs[copy]),
            )
        };
        coupled::Outcome { present, flips: [flips(0), flips(1)] }
    }

    fn threshold(&self, chain: &GraphChain, graph: &Graph) -> u64 {
        let edges = if chain.kernel == Kernel::Tnt { graph.edge_count() as u32 } else { 0 };
        chain.threshold(chain.weights.log_odds(graph, self.i, self.j), graph.has(self.i, self.j), edges)
    }
}
