//! The loops that take any model under any kernel through a segment.

use super::layout::{BODY, MOVES, PAIR_DISTANCE, copies};
use super::{ChainSpec, Copies, Dynamics, Group, Observable, Reference};
use crate::flip_model::FlipModel;
use crate::kernel::proposal::{Move, SiteChoice};
use crate::kernel::{Coupling, MAX_REDRAWS, Pair, Proposal, Stepper};
use crate::rng::{BufferedDraws, CHUNK, ChainRng, Draws, Stream, chunks};
use crate::simd::Simd;
use crate::state::State;
use crate::wgsl::{ShaderSource, fragment};
use std::ops::Range;
use std::sync::Arc;

/// A model and a kernel.
pub struct Generic<M, P> {
    pub model: Arc<M>,
    pub stepper: Stepper<P>,
}

impl<M: FlipModel, P: Proposal> Dynamics for Generic<M, P> {
    fn advance_plainly(&self, group: &mut Group) {
        advance(&*self.model, &self.stepper, group, |rng| rng);
    }

    fn advance_buffered(&self, simd: Simd, group: &mut Group) {
        advance_buffered(&*self.model, &self.stepper, simd, group);
    }

    fn observe(&self, observable: &Observable, copies: &[u32], observation: &mut [u32]) {
        Observer::new(&*self.model, observable).observe_packed(copies, observation);
    }

    fn distance(&self, copies: [&[u32]; 2]) -> u32 {
        let [first, second] = copies.map(|copy| self.model.empty().unpack(copy));
        first.distance(&second) as u32
    }

    fn are_valid(&self, copies: &[u32]) -> bool {
        let empty = self.model.empty();
        copies.chunks(empty.pack().len()).all(|copy| empty.unpack(copy).pack() == copy)
    }

    fn kernel_shader(&self, spec: &ChainSpec, source: &mut ShaderSource) -> Option<()> {
        source.include(fragment!("kernel/each_move"));
        self.stepper.proposal.shader(source)?;
        match spec.copies {
            Copies::Single => source.include(fragment!("kernel/step")),
            Copies::Pair(Coupling { lag, redraws, .. }) => {
                let redraws = if redraws { MAX_REDRAWS as usize } else { 0 };
                source.include(fragment!("kernel/coupled_step"));
                source.parameters.lag = lag;
                source.number("MAX_REDRAWS", redraws);
                source.number("REDRAW", Stream::Redraw as usize);
                source.iterations_per_step *= 2 * (1 + redraws);
            }
        }
        Some(())
    }
}

/// Advances a group with buffered random words, in code compiled for an instruction set.
pub fn advance_buffered<M: FlipModel, P: Proposal>(
    model: &M,
    stepper: &Stepper<P>,
    simd: Simd,
    group: &mut Group,
) {
    simd.vectorize(
        #[inline(always)]
        || advance(model, stepper, group, |rng| BufferedDraws::new(simd, rng)),
    );
}

#[inline(always)]
fn advance<M: FlipModel, P: Proposal, D: Draws>(
    model: &M,
    stepper: &Stepper<P>,
    group: &mut Group,
    draws_of: impl Fn(ChainRng) -> D,
) {
    for chain in 0..group.states.len() {
        let draws = &mut draws_of(group.segment.rng(&group.states[chain]));
        match group.segment.spec.copies {
            Copies::Single => advance_single(model, stepper, group, chain, draws),
            Copies::Pair(coupling) => advance_pair(model, stepper, coupling, group, chain, draws),
        }
    }
}

#[inline(always)]
fn advance_single<M: FlipModel, P: Proposal>(
    model: &M,
    stepper: &Stepper<P>,
    group: &mut Group,
    chain: usize,
    draws: &mut impl Draws,
) {
    let segment = group.segment;
    let words = &mut group.states[chain];
    let mut state = model.empty().unpack(&words[BODY..]);
    let mut observer = Observer::new(model, &segment.spec.observable);
    let mut proposals = Proposals::new(&state);
    for (stretch, steps) in segment.stretches() {
        let first_move = words[MOVES];
        words[MOVES] += draws.count_moves(stepper.is_lazy, steps);
        for moves in chunks(first_move..words[MOVES]) {
            if segment.meter.is_stopped() {
                return;
            }
            draws.prepare(moves.start);
            if P::SITE_CHOICE == SiteChoice::ByState {
                for index in moves {
                    if let Some(proposal) = stepper.proposal.propose(&state, index, draws) {
                        stepper.make_move(model, &mut state, proposal);
                    }
                }
            } else {
                for proposal in proposals.of_chunk(stepper, &state, moves, draws) {
                    stepper.make_move(model, &mut state, Move::symmetric(proposal));
                }
            }
        }
        if let Some(observation) = group.recorder.slot(stretch, chain) {
            observer.observe(&state, observation);
        }
    }
    if segment.keep_states {
        words[BODY..].copy_from_slice(&state.pack());
    }
}

#[inline(always)]
fn advance_pair<M: FlipModel, P: Proposal>(
    model: &M,
    stepper: &Stepper<P>,
    coupling: Coupling,
    group: &mut Group,
    chain: usize,
    draws: &mut impl Draws,
) {
    let segment = group.segment;
    let words = &mut group.states[chain];
    let empty = model.empty();
    let mut proposals = Proposals::new(&empty);
    let mut observer = Observer::new(model, &segment.spec.observable);
    let mut pair =
        Pair { copies: copies(words).map(|copy| empty.unpack(copy)), distance: words[PAIR_DISTANCE] };
    for (stretch, steps) in segment.stretches() {
        for steps in chunks(steps) {
            let is_over = pair.distance == 0 && steps.start >= coupling.lag && segment.ends_at_meeting();
            if is_over || segment.meter.is_stopped() {
                break;
            }
            draws.prepare(steps.start);
            for (t, shared) in steps.clone().zip(proposals.of_chunk(stepper, &empty, steps, draws)) {
                stepper.coupled_step(model, &mut pair, coupling, t, shared, draws);
            }
        }
        if let Some(observation) = group.recorder.slot(stretch, chain) {
            observer.observe_pair(&pair, observation);
        }
    }
    if segment.keep_states {
        words[PAIR_DISTANCE] = pair.distance;
        words[BODY..].copy_from_slice(&pair.copies.map(|copy| copy.pack()).concat());
    }
}

/// Proposals that do not depend on the state. Made a chunk at a time, they vectorise.
#[repr(C, align(64))]
struct Proposals<S: State> {
    uniforms: [u64; CHUNK],
    sites: [S::Site; CHUNK],
    chunk: Option<u32>,
}

impl<S: State> Proposals<S> {
    #[inline(always)]
    fn new(state: &S) -> Self {
        Self { uniforms: [0; CHUNK], sites: [state.site(0); CHUNK], chunk: None }
    }

    /// The proposals of some moves of the chunk that was prepared last.
    #[inline(always)]
    fn of_chunk<'a, P: Proposal, D: Draws>(
        &'a mut self,
        stepper: &Stepper<P>,
        state: &S,
        moves: Range<u32>,
        draws: &mut D,
    ) -> impl Iterator<Item = (S::Site, u64)> + use<'a, S, P, D> {
        let chunk = moves.start / CHUNK as u32;
        if self.chunk.replace(chunk) != Some(chunk) {
            self.fill(stepper, state, chunk, draws);
        }
        let first = moves.start as usize % CHUNK;
        let places = first..first + moves.len();
        self.sites[places.clone()].iter().copied().zip(self.uniforms[places].iter().copied())
    }

    /// Inlined into the large loop, this one would not be vectorised.
    #[inline(never)]
    fn fill<P: Proposal>(&mut self, stepper: &Stepper<P>, state: &S, chunk: u32, draws: &mut impl Draws) {
        draws.simd().vectorize(
            #[inline(always)]
            move || Self::fill_arrays(&mut self.sites, &mut self.uniforms, stepper, state, chunk, draws),
        );
    }

    /// As arguments, the references are known not to overlap.
    #[inline(always)]
    fn fill_arrays<P: Proposal>(
        sites: &mut [S::Site; CHUNK],
        uniforms: &mut [u64; CHUNK],
        stepper: &Stepper<P>,
        state: &S,
        chunk: u32,
        draws: &mut impl Draws,
    ) {
        for place in 0..CHUNK {
            if let Some(proposal) =
                stepper.proposal.propose(state, chunk * CHUNK as u32 + place as u32, draws)
            {
                sites[place] = proposal.site;
                uniforms[place] = proposal.uniform;
            }
        }
    }
}

/// Writes the observations of chains.
pub struct Observer<'a, M: FlipModel> {
    model: &'a M,
    observable: &'a Observable,
    reference: Option<M::State>,
    values: Vec<f64>,
}

impl<'a, M: FlipModel> Observer<'a, M> {
    pub fn new(model: &'a M, observable: &'a Observable) -> Self {
        let reference = match observable {
            Observable::Statistics { reference: Some(Reference::Packed(packed)), .. } => {
                Some(model.empty().unpack(packed))
            }
            _ => None,
        };
        Self { model, observable, reference, values: vec![0.0; observable.words() / 2] }
    }

    /// Observes a single chain's packed copy, or the two of a pair.
    pub fn observe_packed(&mut self, copies: &[u32], observation: &mut [u32]) {
        let empty = self.model.empty();
        if let Observable::Counts { .. } = self.observable {
            observation.copy_from_slice(&copies[..2]);
        } else if let Observable::Statistics { reference: Some(Reference::OtherCopy), .. } = self.observable {
            let (first, second) = copies.split_at(copies.len() / 2);
            self.reference = Some(empty.unpack(second));
            self.observe(&empty.unpack(first), observation);
        } else {
            self.observe(&empty.unpack(copies), observation);
        }
    }

    #[inline(always)]
    fn observe_pair(&mut self, pair: &Pair<M::State>, observation: &mut [u32]) {
        if let Observable::PairDistance = self.observable {
            observation[0] = pair.distance;
        } else {
            self.reference = Some(pair.copies[1].clone());
            self.observe(&pair.copies[0], observation);
        }
    }

    #[inline(always)]
    pub fn observe(&mut self, state: &M::State, observation: &mut [u32]) {
        let &Observable::Statistics { count, .. } = self.observable else {
            return observation.copy_from_slice(&state.pack()[..2]);
        };
        self.model.statistics(state, &mut self.values[..count]);
        if let Some(reference) = &self.reference {
            self.values[count] = state.distance(reference) as f64;
        }
        for (words, value) in observation.as_chunks_mut().0.iter_mut().zip(&self.values) {
            *words = [value.to_bits() as u32, (value.to_bits() >> 32) as u32];
        }
    }
}
