//! The loops that take any model under any kernel through a segment.

use super::layout::{BODY, MOVES, PAIR_DISTANCE, copies};
use super::{ChainSpec, Copies, Dynamics, Further, Group, Observable, Segment, Walker};
use crate::bits::halves;
use crate::flip_model::FlipModel;
use crate::kernel::proposal::{Move, SiteChoice};
use crate::kernel::{MAX_REDRAWS, Pair, Pairing, Proposal, Stepper};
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
        // Behind `dyn`, the model is not compiled once more into this slow loop.
        let model: &dyn FlipModel<State = M::State> = &*self.model;
        advance(model, &*self.model, &self.stepper, group, std::convert::identity);
    }

    fn advance_buffered(&self, group: &mut Group) {
        if P::SITE_CHOICE == SiteChoice::ByState {
            // Picking a site by the state costs far more than its random words.
            self.advance_plainly(group);
        } else {
            advance_buffered(&*self.model, &*self.model, &self.stepper, group);
        }
    }

    fn observe(&self, simd: Simd, spec: &ChainSpec, state: &[u32], observation: &mut [u32]) {
        let first = self.model.empty().unpack(&state[BODY..][..spec.copy_words]);
        self.model.observe(simd, &spec.observable, &first, state[PAIR_DISTANCE], observation);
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
            Copies::Pair(Pairing { lag, redraws, .. }) => {
                let redraws = if redraws { MAX_REDRAWS as usize } else { 0 };
                source.include(fragment!("kernel/pair"));
                source.include(fragment!("kernel/coupled_step"));
                source.parameters.lag = lag;
                source.number("MAX_REDRAWS", redraws);
                source.number("REDRAW", Stream::Redraw as usize);
                // Each proposal loops over both copies, and leaving a loop counts as an iteration.
                let per_proposal = 2 * (source.iterations_per_step + 1) + 2;
                source.iterations_per_step = per_proposal * (1 + redraws);
            }
        }
        Some(())
    }
}

/// Advances a group with buffered random words, in code compiled for an instruction set.
pub fn advance_buffered<M: FlipModel, P: Proposal>(
    model: &M,
    observer: &dyn Observer<M::State>,
    stepper: &Stepper<P>,
    group: &mut Group,
) {
    let simd = group.simd;
    simd.specialize_up_to_avx2(
        #[inline(always)]
        |_| advance(model, observer, stepper, group, |rng| BufferedDraws::new(simd, rng)),
    );
}

#[inline(always)]
fn advance<M: FlipModel + ?Sized, P: Proposal, D: Draws>(
    model: &M,
    observer: &dyn Observer<M::State>,
    stepper: &Stepper<P>,
    group: &mut Group,
    draws_of: impl Fn(ChainRng) -> D,
) {
    let Group { segment, simd, .. } = *group;
    let empty = model.empty();
    for chain in 0..group.states.len() {
        let words = &group.states[chain];
        let draws = &mut draws_of(segment.rng(words));
        let proposals = &mut Proposals::new(&empty);
        match segment.spec.copies {
            Copies::Single => {
                let state = empty.unpack(&words[BODY..]);
                let mut single = Single { model, observer, stepper, segment, simd, state, draws, proposals };
                group.drive(chain..chain + 1, &mut single);
            }
            // The guard is a constant, so no code is made for a coupling that cannot exist.
            Copies::Pair(pairing) if P::SITE_CHOICE != SiteChoice::ByState => {
                let copies = copies(words).map(|copy| empty.unpack(copy));
                let pair = Pair { copies, distance: words[PAIR_DISTANCE] };
                let mut coupled = Coupled { model, stepper, segment, pairing, pair, draws, proposals };
                group.drive(chain..chain + 1, &mut coupled);
            }
            Copies::Pair(_) => unreachable!("this kernel has no coupling"),
        }
    }
}

struct Single<'a, M: FlipModel + ?Sized, P, D> {
    model: &'a M,
    observer: &'a dyn Observer<M::State>,
    stepper: &'a Stepper<P>,
    segment: &'a Segment<'a>,
    simd: Simd,
    state: M::State,
    draws: &'a mut D,
    proposals: &'a mut Proposals<M::State>,
}

impl<M: FlipModel + ?Sized, P: Proposal, D: Draws> Walker for Single<'_, M, P, D> {
    #[inline(always)]
    fn walk(&mut self, steps: Range<u32>, states: &mut [Vec<u32>]) {
        let Self { model, stepper, segment, ref mut state, ref mut draws, ref mut proposals, .. } = *self;
        let made = &mut states[0][MOVES];
        let first_move = *made;
        *made += draws.count_moves(stepper.is_lazy, steps);
        for moves in chunks(first_move..*made) {
            if segment.meter.is_stopped() {
                return;
            }
            draws.prepare(moves.start);
            if P::SITE_CHOICE == SiteChoice::ByState {
                for index in moves {
                    if let Some(proposal) = stepper.proposal.propose(state, index, *draws) {
                        stepper.make_move(model, state, proposal);
                    }
                }
            } else {
                for proposal in proposals.of_chunk(stepper, state, moves, *draws) {
                    stepper.make_move(model, state, Move::symmetric(proposal));
                }
            }
        }
    }

    fn pack(&mut self, _chain: usize, state: &mut [u32]) {
        state[BODY..].copy_from_slice(&self.state.pack());
    }

    #[inline(always)]
    fn observe(&mut self, _chain: usize, _state: &mut [u32], observation: &mut [u32]) -> bool {
        self.observer.observe(self.simd, &self.segment.spec.observable, &self.state, 0, observation)
    }
}

struct Coupled<'a, M: FlipModel + ?Sized, P, D> {
    model: &'a M,
    stepper: &'a Stepper<P>,
    segment: &'a Segment<'a>,
    pairing: Pairing,
    pair: Pair<M::State>,
    draws: &'a mut D,
    proposals: &'a mut Proposals<M::State>,
}

impl<M: FlipModel + ?Sized, P: Proposal, D: Draws> Walker for Coupled<'_, M, P, D> {
    #[inline(always)]
    fn walk(&mut self, steps: Range<u32>, _states: &mut [Vec<u32>]) {
        let Self { model, stepper, segment, pairing, ref mut pair, ref mut draws, ref mut proposals } = *self;
        for steps in chunks(steps) {
            let is_over = pair.distance == 0 && steps.start >= pairing.lag && segment.ends_at_meeting();
            if is_over || segment.meter.is_stopped() {
                return;
            }
            draws.prepare(steps.start);
            for (t, shared) in steps.clone().zip(proposals.of_chunk(stepper, &pair.copies[0], steps, *draws))
            {
                stepper.coupled_step(model, pair, pairing, t, shared, *draws);
            }
        }
    }

    fn pack(&mut self, _chain: usize, state: &mut [u32]) {
        state[PAIR_DISTANCE] = self.pair.distance;
        state[BODY..].copy_from_slice(&self.pair.copies.each_ref().map(State::pack).concat());
    }

    #[inline(always)]
    fn observe(&mut self, _chain: usize, _state: &mut [u32], observation: &mut [u32]) -> bool {
        observation[0] = self.pair.distance;
        matches!(self.segment.spec.observable, Observable::PairDistance)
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

/// Counts the statistics of states. Loops call it through `dyn`, so that it is compiled once for a model.
pub trait Observer<S> {
    /// Tells whether the observable is one of statistics or of sites. Otherwise it writes nothing.
    fn observe(
        &self,
        simd: Simd,
        observable: &Observable,
        state: &S,
        pair_distance: u32,
        observation: &mut [u32],
    ) -> bool;
}

impl<M: FlipModel> Observer<M::State> for M {
    #[inline(never)]
    fn observe(
        &self,
        simd: Simd,
        observable: &Observable,
        state: &M::State,
        pair_distance: u32,
        observation: &mut [u32],
    ) -> bool {
        if let Observable::Sites(_) = observable {
            observation.copy_from_slice(state.to_bits().words());
            return true;
        }
        let Observable::Statistics { count, ref further } = *observable else { return false };
        // Most models have few statistics, and a small state is observed in less time than an allocation takes.
        let (mut few, mut many) = ([0.0; 16], Vec::new());
        let values = few.get_mut(..count + further.len()).unwrap_or_else(|| {
            many.resize(count + further.len(), 0.0);
            &mut many
        });
        simd.specialize_up_to_avx2(
            #[inline(always)]
            |_| {
                if count > 0 {
                    self.statistics(state, &mut values[..count]);
                }
                for (value, statistic) in values[count..].iter_mut().zip(&**further) {
                    *value = match statistic {
                        Further::Linear(linear) => linear.of(state),
                        Further::PairDistance => pair_distance.into(),
                    };
                }
            },
        );
        for (words, value) in observation.as_chunks_mut().0.iter_mut().zip(values) {
            *words = halves(value.to_bits());
        }
        true
    }
}
