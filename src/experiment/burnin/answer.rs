//! The burn-in that a round gives. It stands only if the round passes its checks.

use super::Basis;
use super::evidence::Evidence;
use super::memory::Memory;

/// What can be watched shows only a part of the distance, and noise hides more. So the burn-in is the settling
/// time and a margin, which is this many settling times for each ε of standard error, and at least half of one.
const MARGIN_FOR_NOISE: f64 = 2.6;
const LEAST_MARGIN: f64 = 0.5;
/// The burn-in is one of the round's times, so that the statistics were seen there. One that is this near will do.
const NEARLY: f64 = 0.97;

pub fn burnin(evidence: &Evidence) -> Option<u32> {
    match evidence.round.basis {
        Basis::Lagged => Some(evidence.pairs.meeting_time()?.max(by_settling(evidence)?)),
        Basis::Monotone | Basis::Bounding => evidence.pairs.meeting_time(),
        Basis::Statistics | Basis::Means | Basis::Perfect => by_settling(evidence),
    }
}

fn by_settling(evidence: &Evidence) -> Option<u32> {
    let Evidence { burnin, round, .. } = *evidence;
    let settles = f64::from(evidence.settling_time()?);
    let error = evidence.standard_error(round.chains);
    let margin = (MARGIN_FOR_NOISE * error / burnin.eps).max(LEAST_MARGIN);
    // What noise hides above ε may go on falling as slowly as anything that the chains remember.
    let relaxation_time = Memory::slowest(evidence).map_or(0.0, |memory| memory.relaxation_time(evidence));
    let for_slowest = relaxation_time * libm::log((evidence.resolution() + error) / burnin.eps);
    let steps = settles + for_slowest.max(margin * settles);
    let time = round.times.partition_point(|&t| f64::from(t) < NEARLY * steps);
    Some(round.times[time.min(evidence.last())])
}
