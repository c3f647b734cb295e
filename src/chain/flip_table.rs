//! A small model under a kernel, written out in full.

use crate::flip_model::FlipModel;
use crate::kernel::{Kernel, Proposal, WithProposal};
use crate::state::State;
use crate::threads;

/// The states that one task works out.
const BLOCK: usize = 1 << 10;

/// Bit i of a state's number is the value of its site with [index](State::site) i.
pub struct FlipTable {
    pub sites: usize,
    /// The log of π, up to a constant. It is −∞ for a state that the model rules out.
    pub log_weights: Vec<f64>,
    /// By state and then by site: the chance that a step flips it. Under `scan`, that is in its own turn.
    pub flip_chances: Vec<f64>,
}

impl FlipTable {
    /// The most sites. The table then takes 170 MB.
    pub const MAX_SITES: u64 = 20;

    pub(super) fn new<S: State>(model: &dyn FlipModel<State = S>, kernel: Kernel) -> Self {
        kernel.with_proposal(Tabulate(model, kernel))
    }

    pub fn number_of(state: &impl State) -> usize {
        (0..state.sites()).map(|index| usize::from(state.get(state.site(index))) << index).sum()
    }
}

struct Tabulate<'a, S>(&'a dyn FlipModel<State = S>, Kernel);

impl<S: State> WithProposal for Tabulate<'_, S> {
    type Output = FlipTable;

    fn call<P: Proposal>(self) -> FlipTable {
        let Self(model, kernel) = self;
        let sites = model.empty().sites() as usize;
        let proposal = P::new(sites as u64);
        let mut flip_chances = vec![0.0; sites << sites];
        // For each state, the log odds of its lowest one, and whether it is allowed.
        let mut findings = vec![(0.0, true); 1 << sites];
        let blocks = flip_chances.chunks_mut(BLOCK * sites).zip(findings.chunks_mut(BLOCK));
        threads::map(blocks.enumerate(), |(block, (flip_chances, findings))| {
            let mut state = model.empty();
            let rows = flip_chances.chunks_mut(sites).zip(findings);
            for (number, (chances, (lowest_log_odds, is_allowed))) in (block * BLOCK..).zip(rows) {
                for index in crate::bits::ones((number ^ FlipTable::number_of(&state)) as u64) {
                    state.flip(state.site(index as u64));
                }
                *is_allowed = model.violation(&state).is_none();
                for (index, chance) in chances.iter_mut().enumerate() {
                    let site = state.site(index as u64);
                    let log_odds = model.log_odds(&state, site).to_nats();
                    let sign = if state.get(site) { -1.0 } else { 1.0 };
                    let accept = |correction| kernel.acceptance().chance(sign * (log_odds + correction));
                    if !model.is_blocked(&state, site) {
                        *chance = kernel.moves_per_step() * proposal.flip_chance(&state, site, accept);
                    }
                    if index == number.trailing_zeros() as usize {
                        *lowest_log_odds = log_odds;
                    }
                }
            }
        });
        let mut log_weights = vec![0.0; findings.len()];
        for number in 1..findings.len() {
            log_weights[number] = log_weights[number & (number - 1)] + findings[number].0;
        }
        for (log_weight, _) in log_weights.iter_mut().zip(findings).filter(|(_, (_, is_allowed))| !is_allowed)
        {
            *log_weight = f64::NEG_INFINITY;
        }
        FlipTable { sites, log_weights, flip_chances }
    }
}
