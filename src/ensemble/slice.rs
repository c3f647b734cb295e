//! One batch during one slice of a worker's time: its segment, and the tally of what is observed in it.

use super::progress::{Advance, Position};
use super::{Ensemble, Tally};
use crate::chain::{ChainIds, Segment, Snapshot};
use crate::engine::{Device, Observations, Reached};
use crate::error::Result;
use crate::progress::Meter;

pub struct Slice<'a> {
    pub segment: Segment<'a>,
    ensemble: &'a Ensemble,
    /// The place of the segment's first time among the ensemble's.
    first_time: usize,
    tally: Tally,
    /// The time up to which the meter has counted the present part's steps.
    counted_until: u32,
}

impl<'a> Slice<'a> {
    /// The next `steps` steps of a batch, or all that it has left.
    pub fn new(ensemble: &'a Ensemble, position: &'a Position, steps: u32, meter: &'a Meter) -> Self {
        let chains = position.chains(ensemble);
        let to = position.t.saturating_add(steps).min(ensemble.steps());
        let first_time = position.observations_made(ensemble);
        let segment = Segment {
            spec: &ensemble.spec,
            seed: ensemble.seed,
            chains,
            states: position.states.as_ref().map(|states| &states[..]),
            from: position.t,
            to,
            times: &ensemble.times[first_time..ensemble.times.partition_point(|&time| time <= to)],
            keep_states: to < ensemble.steps()
                || chains.first < ensemble.kept_states
                || ensemble.snapshot_by.is_some(),
            takes_counts: true,
            meter,
        };
        Self { segment, ensemble, first_time, tally: Tally::empty(ensemble), counted_until: position.t }
    }

    /// Takes observations of some of its chains. One part must reach the end before the next begins.
    /// The error says that the work should stop.
    pub fn absorb(&mut self, part: ChainIds, observations: &Observations) -> Result<()> {
        let Segment { from, to, meter, .. } = self.segment;
        self.tally.absorb(self.ensemble, part, self.first_time, observations);
        let steps = observations.reached - self.counted_until;
        self.counted_until = if observations.reached < to { observations.reached } else { from };
        let may_go_on = meter.advance(u64::from(steps) * part.count as u64);
        // A slice that is over is worth keeping, even if the run should stop.
        if observations.reached < to { may_go_on } else { Ok(()) }
    }

    pub fn end(mut self, reached: Reached, device: Device) -> Advance {
        if reached.t < self.ensemble.steps() {
            return Advance { tally: self.tally, pause: Some(reached), device };
        }
        let kept = self.segment.chains.iter().take_while(|&id| id < self.ensemble.kept_states);
        for (id, state) in kept.zip(reached.states.chunks(self.segment.spec.state_words())) {
            self.tally.keep_state(id, self.segment.spec.shortened(state));
        }
        if let (Some(simulator), Tally::Rows(rows)) = (&self.ensemble.snapshot_by, &mut self.tally) {
            rows.snapshot = Some(Snapshot::of(simulator, reached.t, &reached.states));
        }
        Advance { tally: self.tally, pause: None, device }
    }
}
