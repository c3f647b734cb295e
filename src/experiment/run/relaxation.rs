//! The relaxation time of a chain that has no formula for it, from the autocorrelation of a few settled chains.
//!
//! A statistic decays no slower than the chain's slowest mode, and may miss that mode. So the distances from some
//! random states are watched too, which on average decay as single sites do. There is an answer only if one exponential
//! outlasts all of those, and also explains how long monotone pairs, or the search, have needed.

use crate::chain::{ChainIds, Copies, Further, Observable};
use crate::ensemble::{Ensemble, Rows};
use crate::error::{Result, require};
use crate::estimate::{Autocorrelation, Decay};
use crate::experiment::pilot::Pilot;
use crate::experiment::{Job, Setup, TimeScale};
use crate::model::{Bits, MAX_STEPS};
use crate::rng::{ChainRng, ensemble_seed};
use crate::threads;
use serde::{Deserialize, Serialize};

/// Its place among the seeds of a job, beside the pilot's.
const SEED_INDEX: usize = 1022;
/// The observations after the first. At first they span the time that the chains took to settle.
const POINTS: u32 = 64;
const RANDOM_STATES: u32 = 8;
/// If no correlation at the first lag is above this, the next observations are so many times as close.
const LEAST_FIRST_CORRELATION: f64 = 0.4;
const REFINEMENT: u32 = 6;
/// A decay whose time drifts by more than this share is not yet one exponential.
const MOST_DRIFT: f64 = 0.15;
/// The time may go on drifting after the last window, so its error includes this multiple of the last drift.
const DRIFT_MARGIN: f64 = 2.0;
/// It runs one chain for this many of the curve's, or more if settling them all takes under `CHEAP_WORK`.
const CURVE_CHAINS_PER_CHAIN: u32 = 32;
const CHEAP_WORK: u32 = 1 << 22;
const FEWEST_CHAINS: u32 = 64;
const MOST_CHAINS: u32 = 2048;
/// Pairs that take this many times as long to meet as the time predicts show a slower mode.
const MOST_MEETING: f64 = 1.5;
/// The same for a burn-in, which has a margin of its own.
const MOST_BURNIN: f64 = 3.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Relaxation {
    /// It is not needed, not yet begun, or could not be measured.
    #[default]
    Unmeasured,
    /// So many chains are observed at times this far apart.
    Running {
        chains: u32,
        spacing: u32,
    },
    Measured {
        time: f64,
        error: f64,
        statistic: String,
    },
}

impl Relaxation {
    /// The first stage, once the time scale is known.
    pub fn begin(setup: &Setup, scale: &TimeScale, job: &Job) -> Self {
        let settled = scale.settled_time();
        let has_mixed = scale.closes() || scale.finding().is_some_and(|finding| finding.burnin.is_some());
        let chains = (job.chains / CURVE_CHAINS_PER_CHAIN)
            .max(setup.chain.simulator.steps_for(CHEAP_WORK) / settled.max(1))
            .min(MOST_CHAINS);
        let spacing = settled.div_ceil(POINTS).max(1).next_multiple_of(period(setup));
        let running = Self::Running { chains, spacing };
        // The chains that have direct draws mix far later than they relax, so nothing would check the answer.
        let is_needed = has_mixed
            && setup.chain.relaxation_time().is_none()
            && setup.chain.family.direct_draws().is_none();
        if is_needed && running.check(scale).is_ok() { running } else { Self::Unmeasured }
    }

    /// Refuses a stage that cannot be run.
    pub fn check(&self, scale: &TimeScale) -> Result<()> {
        let &Self::Running { chains, spacing } = self else { return Ok(()) };
        let steps = u64::from(scale.settled_time()) + u64::from(POINTS) * u64::from(spacing);
        let fits =
            (FEWEST_CHAINS..=MOST_CHAINS).contains(&chains) && spacing > 0 && steps <= MAX_STEPS.into();
        require!(fits && !scale.is_searching(), "its stages do not fit its request");
        Ok(())
    }

    pub fn is_running(&self) -> bool {
        matches!(self, Self::Running { .. })
    }

    /// That of its present stage, while it runs.
    pub fn ensemble(&self, setup: &Setup, scale: &TimeScale, job: &Job) -> Result<Option<Ensemble>> {
        let &Self::Running { chains, spacing } = self else { return Ok(None) };
        let simulator = &setup.chain.simulator;
        let model = &simulator.model;
        let random = (0..RANDOM_STATES).map(|id| {
            model.with_sites(&Bits::uniform(setup.chain.sites(), ChainRng::new(0, id).start_uniforms()))
        });
        let anchors = model.landmark().map(|(_, state)| state).into_iter().chain(random);
        let further = anchors.map(|state| Further::Linear(model.distance_from(&state))).collect();
        let observable = Observable::Statistics { count: simulator.statistic_names.len(), further };
        let spec = simulator.spec(Copies::Single, setup.chain.starts(&setup.start)?, observable);
        let times = (0..=POINTS).map(|point| scale.settled_time() + point * spacing).collect();
        Ok(Some(Ensemble::new(spec, ensemble_seed(job.seed, SEED_INDEX), ChainIds::first(chains), times)))
    }

    /// What follows its present stage.
    pub fn after(&self, setup: &Setup, scale: &TimeScale, rows: &Rows) -> Self {
        let &Self::Running { chains, spacing } = self else { return self.clone() };
        let simulator = &setup.chain.simulator;
        let mut names = simulator.statistic_names.clone();
        names.extend(simulator.model.landmark().map(|(name, _)| format!("the distance from {name}")));
        let over_time =
            |column| (0..=POINTS as usize).map(|time| rows.values(time, column)).collect::<Vec<_>>();
        let random: Vec<_> = (names.len()..).take(RANDOM_STATES as usize).map(over_time).collect();
        let parity = random[0]
            .iter()
            .map(|distances| distances.iter().map(|distance| distance % 2.0).collect())
            .collect();
        let own = names.into_iter().enumerate().map(|(column, name)| (name, vec![over_time(column)]));
        let all =
            own.chain([("single sites".into(), random), ("the parity of the ones".into(), vec![parity])]);
        let correlations: Vec<_> =
            threads::map(all, |(name, values)| Some((name, Autocorrelation::of(&values)?)))
                .into_iter()
                .flatten()
                .collect();

        let closer = spacing.div_ceil(REFINEMENT).next_multiple_of(period(setup));
        let are_too_fast =
            correlations.iter().all(|(_, correlation)| correlation.at_first_lag() < LEAST_FIRST_CORRELATION);
        let is_outlasted = |lags| correlations.iter().any(|(_, correlation)| correlation.outlasts(lags));
        // The faint trace of a slow mode would not show in the shorter run.
        if are_too_fast && closer < spacing && !is_outlasted(2.0) {
            return Self::Running { chains, spacing: closer };
        }
        let decays =
            correlations.iter().filter_map(|(name, correlation)| Some((name.clone(), correlation.decay()?)));
        let at_least = |decay: &Decay| decay.lags - 2.0 * decay.noise;
        let Some((statistic, Decay { lags, noise, drift })) =
            decays.max_by(|first, second| at_least(&first.1).total_cmp(&at_least(&second.1)))
        else {
            return Self::Unmeasured;
        };
        let error = noise.hypot(DRIFT_MARGIN * drift);
        let steps = lags * f64::from(spacing);
        if drift > MOST_DRIFT * lags || is_outlasted(lags + 2.0 * error) || !explains(steps, setup, scale) {
            return Self::Unmeasured;
        }
        // The eigenvalue is e^(−1/steps).
        Self::Measured {
            time: -1.0 / libm::expm1(-1.0 / steps),
            error: error * f64::from(spacing),
            statistic,
        }
    }
}

/// Times are a multiple of this apart. A chain that seldom holds has negative eigenvalues, whose even powers are positive.
fn period(setup: &Setup) -> u32 {
    if setup.chain.kernel().can_flip_surely() { 2 } else { setup.chain.simulator.period() }
}

/// Whether a mode that falls by e in these steps can be the slowest.
fn explains(steps: f64, setup: &Setup, scale: &TimeScale) -> bool {
    let sites = f64::from(setup.chain.sites());
    match (scale.pilot, scale.finding().and_then(|finding| finding.burnin)) {
        // A bounding chain may close far later than any mode decays.
        (Pilot::Closes { .. }, _) if !setup.chain.simulator.is_monotone() => true,
        (Pilot::Closes { steps: closing, pairs }, _) => {
            let meeting = steps * (libm::log(sites * f64::from(pairs)) + 1.0)
                + f64::from(setup.chain.simulator.period());
            f64::from(closing) <= MOST_MEETING * meeting
        }
        (_, Some(burnin)) => f64::from(burnin) <= MOST_BURNIN * steps * (libm::log(sites) / 2.0 + 3.0),
        _ => false,
    }
}
