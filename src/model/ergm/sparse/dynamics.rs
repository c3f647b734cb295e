//! Takes sparse chains through their steps, and observes them.

use super::compiled::Compiled;
use super::edge_moves::{EdgeList, EdgeMoves};
use super::layout::Layout;
use super::lists::Lists;
use super::switches::Switches;
use super::triads::Triads;
use super::watched::Watched;
use super::weights::{Exponentials, Weights};
use crate::bits::halves;
use crate::chain::layout::{BODY, MOVES};
use crate::chain::{ChainSpec, Dynamics, Further, Group, Observable, Overrides, Walker};
use crate::kernel::Kernel;
use crate::progress::Meter;
use crate::rng::{CHUNK, ChainRng, Stream, fill_words, join, philox, round_keys};
use crate::simd::Simd;
use crate::wgsl::ShaderSource;
use std::ops::Range;
use std::sync::Arc;

/// What a chain that has outgrown its room gives for every statistic.
pub const OUTGROWN: f64 = f64::MAX;
/// So many steps are loaded ahead together. Their cache lines fit the first cache.
pub const AHEAD: usize = 32;

/// The two uniforms of a step: the block of the high stream that has its number.
#[derive(Clone, Copy)]
pub struct Draw {
    pub first: u64,
    pub second: u64,
}

impl Draw {
    #[inline(always)]
    fn new(block: [u32; 4]) -> Self {
        Self { first: join(block[0], block[1]), second: join(block[2], block[3]) }
    }
}

/// One chain's means to change its packed state in place.
pub struct Mover<'a> {
    model: &'a Compiled,
    rng: ChainRng,
    moves: Moves<'a>,
}

#[expect(clippy::large_enum_variant, reason = "a thread has only one")]
enum Moves<'a> {
    Switches(Switches<'a>),
    Edges(EdgeMoves<'a>),
}

impl<'a> Mover<'a> {
    pub fn new(model: &'a Compiled, weights: &'a Weights, simd: Simd, copy: &[u32], rng: ChainRng) -> Self {
        let Compiled { dyads, ref layout, ref missing, ref ergm, .. } = *model;
        let restrictions = &*ergm.restrictions;
        let lists = || Lists::new(dyads, simd, layout.edges(copy));
        let moves = match layout {
            Layout::Rows(ends) => Moves::Switches(Switches {
                ends,
                mates: ends.mates(&copy[1..]),
                restrictions: restrictions.holds_any().then_some(restrictions),
                weights: (!model.are_switches_uniform()).then(|| (weights, lists())),
            }),
            Layout::Edges { .. } => {
                let lists = lists();
                let triads = (ergm.kernel == Kernel::Triadic).then(|| {
                    let places = copy[1..].as_chunks().0.iter().copied().zip(0..copy[0]).collect();
                    (Triads::new(&model.graph(copy), &lists), places)
                });
                Moves::Edges(EdgeMoves {
                    dyads,
                    restrictions,
                    missing,
                    weights,
                    exponentials: Exponentials::new(),
                    lists,
                    triads,
                    rng,
                })
            }
        };
        Self { model, rng, moves }
    }

    /// Takes the step that leaves time `t`, and tells whether the graph has changed.
    pub fn step_plainly(&mut self, copy: &mut [u32], t: u32) -> bool {
        let draw = Draw::new(philox(self.rng.counter(Stream::High, t), self.rng.key));
        self.take(Simd::PORTABLE, copy, &[draw], t)
    }

    /// The same for many steps, with their random words made a vector at a time.
    pub fn walk(&mut self, simd: Simd, copy: &mut [u32], steps: Range<u32>, meter: &Meter) {
        let keys = round_keys(self.rng.key);
        let mut words = [0; CHUNK];
        simd.specialize_up_to_avx2(
            #[inline(always)]
            |narrowed| {
                for first in steps.clone().step_by(CHUNK / 4) {
                    if meter.is_stopped() || self.model.is_outgrown(copy[0]) {
                        return;
                    }
                    fill_words(simd, self.rng.counter(Stream::High, first), &keys, &mut words);
                    let draws: [_; CHUNK / 4] =
                        std::array::from_fn(|step| Draw::new(words.as_chunks().0[step]));
                    let due = &draws[..draws.len().min((steps.end - first) as usize)];
                    for (part, draws) in (0..).zip(due.chunks(AHEAD)) {
                        self.take(narrowed, copy, draws, first + part * AHEAD as u32);
                    }
                }
            },
        );
    }

    /// Takes steps from time `first` on, and tells whether any has changed the graph.
    #[inline(always)]
    fn take(&mut self, simd: Simd, copy: &mut [u32], draws: &[Draw], first: u32) -> bool {
        let (count, body) = copy.split_first_mut().expect("a state has its count");
        let mut has_changed = false;
        match &mut self.moves {
            Moves::Switches(_) if *count == 0 => {}
            Moves::Switches(switches) => {
                switches.look_ahead(simd, body, draws);
                for &draw in draws {
                    has_changed |= switches.step(simd, body, draw);
                }
            }
            Moves::Edges(moves) => {
                let edges = &mut EdgeList { count, places: body.as_chunks_mut().0 };
                moves.look_ahead(simd, edges, draws);
                for (t, &draw) in (first..).zip(draws) {
                    has_changed |= !self.model.is_outgrown(*edges.count) && moves.step(edges, draw, t);
                }
            }
        }
        has_changed
    }
}

pub struct SparseDynamics {
    pub model: Arc<Compiled>,
    /// What is observed after the model's statistics.
    pub watched: Option<Arc<Watched>>,
}

struct Walking<'a> {
    model: &'a Compiled,
    /// It takes a while to make, and direct draws take no step.
    mover: Option<Mover<'a>>,
    rng: ChainRng,
    /// None on the reference engine.
    simd: Option<Simd>,
    meter: &'a Meter,
}

impl Walker for Walking<'_> {
    fn walk(&mut self, steps: Range<u32>, states: &mut [Vec<u32>]) {
        if steps.is_empty() {
            return;
        }
        let Self { model, rng, simd, meter, .. } = *self;
        states[0][MOVES] += steps.end - steps.start;
        let copy = &mut states[0][BODY..];
        let new_mover = || Mover::new(model, &model.weights, simd.unwrap_or(Simd::PORTABLE), copy, rng);
        let mover = self.mover.get_or_insert_with(new_mover);
        match simd {
            Some(simd) => mover.walk(simd, copy, steps, meter),
            None => steps.take_while(|_| !meter.is_stopped()).for_each(|t| _ = mover.step_plainly(copy, t)),
        }
    }

    fn pack(&mut self, _chain: usize, _state: &mut [u32]) {}
}

impl SparseDynamics {
    /// One chain after another, so that a thread's caches hold only one graph.
    fn advance(&self, group: &mut Group, simd: Option<Simd>) {
        let segment = group.segment;
        for chain in 0..group.states.len() {
            let rng = segment.rng(&group.states[chain]);
            let mut walking = Walking { model: &self.model, mover: None, rng, simd, meter: segment.meter };
            group.drive(chain..chain + 1, &mut walking);
        }
    }
}

impl Dynamics for SparseDynamics {
    fn advance_plainly(&self, group: &mut Group) {
        self.advance(group, None);
    }

    fn advance_buffered(&self, group: &mut Group) {
        self.advance(group, Some(group.simd));
    }

    fn observe(&self, _simd: Simd, spec: &ChainSpec, state: &[u32], observation: &mut [u32]) {
        let Observable::Statistics { further, .. } = &spec.observable else {
            unreachable!("only curves observe anything else, and they refuse sparse chains")
        };
        let copy = &state[BODY..];
        let mut values = Vec::new();
        if !self.model.is_outgrown(copy[0]) {
            let graph = self.model.graph(copy);
            values = self.model.ergm.compiled.counted.count_sparse(&graph);
            values.extend(self.watched.iter().flat_map(|watched| watched.values(&graph)));
            for statistic in further.iter() {
                let Further::Linear(linear) = statistic else { unreachable!("a sparse chain has no pairs") };
                values
                    .push(linear.of(&graph.to_matrix().expect("only a small network has linear statistics")));
            }
        }
        values.resize(observation.len() / 2, OUTGROWN);
        observation
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(values)
            .for_each(|(words, value)| *words = halves(value.to_bits()));
    }

    fn distance(&self, _copies: [&[u32]; 2]) -> u32 {
        unreachable!("a sparse chain has no pairs")
    }

    fn are_valid(&self, copy: &[u32]) -> bool {
        let graph = self.model.layout.checked_graph(self.model.dyads, copy);
        graph.is_some_and(|graph| self.model.keeps_restrictions(&graph))
    }

    fn used_words(&self, copies: &[u32]) -> usize {
        self.model.layout.used_words(copies)
    }

    fn kernel_shader(&self, _spec: &ChainSpec, _source: &mut ShaderSource) -> Option<()> {
        None
    }
}

impl Overrides for Compiled {
    fn shader(&self, _spec: &ChainSpec) -> Option<ShaderSource> {
        match &self.layout {
            Layout::Rows(ends) if self.are_switches_uniform() && !self.ergm.restrictions.holds_any() => {
                ends.shader()
            }
            _ => None,
        }
    }

    /// A slice must be long enough to pay for the lists that each chain makes at its beginning.
    fn worst_step_cost(&self) -> u64 {
        match &self.layout {
            Layout::Rows(_) if self.are_switches_uniform() => 4,
            _ if self.ergm.kernel == Kernel::Tnt => 8,
            _ => 32,
        }
    }
}
