//! One chain, or one coupled pair, a step at a time. It makes the same moves as on any engine.

use super::Swap;
use crate::flip_model::FlipModel;
use crate::kernel::{Kernel, Pair, Pairing, Proposal, Step, Stepper, WithProposal, checkerboard};
use crate::rng::{ChainRng, Draws};
use crate::state::State;
use std::sync::Arc;

/// Two copies of a state, of which a single chain uses the first. Sites go by their [indices](State::site).
pub trait Stepwise: Send + Sync {
    /// Takes the step that leaves time `t`, in the first copy alone.
    fn step(&mut self, t: u32) -> Step<u64>;

    /// Takes it in both, with the same draws. The kernel must allow a coupling, and make single moves.
    fn coupled_step(&mut self, t: u32) -> PairStep;

    /// Whether the copies are the same, if all steps were coupled.
    fn have_met(&self) -> bool;

    /// Whether a site of the first copy is 1.
    fn get(&self, site: u64) -> bool;

    fn packed(&self, copy: usize) -> Vec<u32>;
}

/// What happened in one coupled step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairStep {
    /// Both copies had a move at one site.
    Flips {
        site: u64,
        flips: [bool; 2],
    },
    Swaps([Swap; 2]),
}

pub struct Beginning<S> {
    pub model: Arc<dyn FlipModel<State = S>>,
    pub kernel: Kernel,
    pub copies: [S; 2],
    pub rng: ChainRng,
}

impl<S: State> WithProposal for Beginning<S> {
    type Output = Box<dyn Stepwise>;

    fn call<P: Proposal>(self) -> Self::Output {
        let Self { model, kernel, copies, rng } = self;
        let stepper = Stepper::<P>::new(kernel, copies[0].sites());
        let pair = Pair { distance: copies[0].distance(&copies[1]) as u32, copies };
        Box::new(Copies { model, stepper, pair, rng, moves: 0, is_sweep: kernel.is_sweep() })
    }
}

struct Copies<S, P> {
    model: Arc<dyn FlipModel<State = S>>,
    stepper: Stepper<P>,
    pair: Pair<S>,
    rng: ChainRng,
    moves: u32,
    is_sweep: bool,
}

impl<S: State, P: Proposal> Stepwise for Copies<S, P> {
    fn step(&mut self, t: u32) -> Step<u64> {
        if let Some(first_colour) = self.model.first_colour().filter(|_| self.is_sweep) {
            checkerboard::sweep(&*self.model, first_colour, &mut self.pair.copies[..1], false, self.rng, t);
            return Step::Swept;
        }
        if self.rng.count_moves(self.stepper.is_lazy, t..t + 1) == 0 {
            return Step::Held;
        }
        let state = &mut self.pair.copies[0];
        let proposal = self.stepper.proposal.propose(state, self.moves, &mut self.rng);
        self.moves += 1;
        match proposal.map(|proposal| self.stepper.make_move(&*self.model, state, proposal)) {
            Some(Step::Flipped(site)) => Step::Flipped(state.index_of(site)),
            Some(Step::Rejected(site)) => Step::Rejected(state.index_of(site)),
            _ => Step::Held,
        }
    }

    fn coupled_step(&mut self, t: u32) -> PairStep {
        let Self { model, stepper, pair, rng, .. } = self;
        let shared = stepper.proposal.propose(&pair.copies[0], t, rng);
        let shared = shared.expect("a kernel that can be coupled always proposes");
        let values = |pair: &Pair<S>| pair.copies.each_ref().map(|copy| copy.get(shared.site));
        let before = values(pair);
        stepper.coupled_step(&**model, pair, Pairing::default(), t, (shared.site, shared.uniform), rng);
        let after = values(pair);
        PairStep::Flips {
            site: pair.copies[0].index_of(shared.site),
            flips: [0, 1].map(|copy| before[copy] != after[copy]),
        }
    }

    fn have_met(&self) -> bool {
        self.pair.distance == 0
    }

    fn get(&self, site: u64) -> bool {
        let state = &self.pair.copies[0];
        state.get(state.site(site))
    }

    fn packed(&self, copy: usize) -> Vec<u32> {
        self.pair.copies[copy].pack()
    }
}
