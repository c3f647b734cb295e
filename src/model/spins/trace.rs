//! Two coupled copies of a spin system, step by step.

use super::compiled::CompiledSpins;
use super::{Spins, probes};
use crate::error::Result;
use crate::flip_model::FlipModel;
use crate::kernel::{Kernel, Pair, PairStep, Proposal, Stepper, WithProposal};
use crate::progress::Meter;
use crate::rng::ChainRng;
use crate::state::{Bits, CountedBits, State};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The course of a pair.
#[derive(Clone, Debug)]
pub struct PairTrace {
    pub starts: [CountedBits; 2],
    pub steps: Vec<PairStep<usize>>,
    pub ends: [CountedBits; 2],
    /// The time from which the copies are the same.
    pub meeting: Option<u32>,
}

impl Spins {
    /// Follows pair 0 of a seed from the two extreme states. Within `steps`, it stops soon after the copies meet.
    pub(crate) fn trace_pair(
        &self,
        steps: RangeInclusive<u32>,
        seed: u64,
        meter: &Meter,
    ) -> Result<PairTrace> {
        let model = CompiledSpins { tables: Arc::clone(&self.tables), start: 0 };
        self.kernel.with_proposal(Tracer { model, kernel: self.kernel, steps, seed, meter })
    }
}

struct Tracer<'a> {
    model: CompiledSpins,
    kernel: Kernel,
    steps: RangeInclusive<u32>,
    seed: u64,
    meter: &'a Meter,
}

impl Tracer<'_> {
    /// The least and the greatest state. Without an order, all zeros and the fullest state that is at hand.
    fn starts(&self) -> [CountedBits; 2] {
        self.model.extremes().unwrap_or_else(|| {
            let counted = |(_, bits): (String, Bits)| CountedBits { bits, start: 0 };
            let states = probes::probes(&self.model.tables).into_iter().map(counted);
            let fullest =
                states.filter(|state| self.model.violation(state).is_none()).max_by_key(State::ones);
            [self.model.empty(), fullest.unwrap_or_else(|| self.model.empty())]
        })
    }
}

impl WithProposal for Tracer<'_> {
    type Output = Result<PairTrace>;

    fn call<P: Proposal>(self) -> Self::Output {
        let sites = self.model.sites();
        let stepper = Stepper::<P>::new(self.kernel, sites as u64);
        let starts = self.starts();
        let distance = (0..sites).filter(|&site| starts[0].get(site) != starts[1].get(site)).count() as u32;
        let mut pair = Pair { copies: starts.clone(), distance };
        let mut rng = ChainRng::new(self.seed, 0);
        let mut steps = Vec::new();
        let mut meeting = None;
        self.meter.expect((*self.steps.end()).into());
        for t in 0..*self.steps.end() {
            if t >= *self.steps.start() && meeting.is_some_and(|meeting| t >= meeting + meeting / 4) {
                break;
            }
            steps.push(stepper.traced_coupled_step(&self.model, &mut pair, t, &mut rng, self.meter)?);
            meeting = meeting.or((pair.distance == 0).then_some(t + 1));
        }
        Ok(PairTrace { starts, steps, ends: pair.copies, meeting })
    }
}
