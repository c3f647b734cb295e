//! The exact curve, from one start or from the worst. A lumped chain is solved at any size, and any other by
//! a chance for each of its states.

mod statistics;

use super::study::{self, Study, first_difference};
use super::{CurveOptions, Job, Setup, StatisticCurve, Times};
use crate::chain::FlipTable;
use crate::ensemble::{Ensemble, EnsembleProgress, Runner};
use crate::error::{Result, require};
use crate::estimate::Obstacle;
use crate::exact::{self, Bounds, Enumerated, Worst, displacement, distance_of_counts};
use crate::model::{MarkovChain, Start};
use crate::progress::Meter;
use serde::Serialize;

/// The updates after which an enumerated curve of open length ends, and a search for an eigenvalue too:
/// some tens of seconds.
const PATIENT_WORK: f64 = 3e10;
/// An exact curve is shown beside an estimate if it takes about a second or less,
const CHEAP_WORK: f64 = 2e9;
/// and if it is enumerated, only while it takes a moment or no more than so many updates for each simulated step.
const TRIVIAL_WORK: f64 = 3e7;
const WORK_PER_SIMULATED_STEP: f64 = 80.0;
/// The most steps of an enumerated curve, whose distance is kept for each step; and the most that are taken unasked.
const MOST_STEPS: [u32; 2] = [1 << 24, 1 << 20];

const WHOLE_STATE: &str = "whole state";

/// What an exact curve may be told.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExactOptions {
    /// As for a measured curve.
    pub curve: CurveOptions,
    /// Whether to take the worst of all starts at each time.
    pub worst: bool,
    /// Whether to add the lower bounds that are proved for constant θ.
    pub bounds: bool,
    /// Whether to give π itself.
    pub stationary: bool,
}

/// A request for an exact curve: of a chain that treats all sites alike, or of any model with up to 20 sites.
///
/// ```
/// use flipmix::experiment::{Exact, ExactOptions, Settings};
/// use flipmix::graph::Interactions;
/// use flipmix::model::{Kernel, SpinLaw, Spins};
///
/// let cycle = Spins::new(Interactions::lattice(&[12])?, SpinLaw::ising(0.5), Kernel::Glauber)?;
/// let report = Exact::of(cycle, &ExactOptions::default())?.answer(&Settings::default())?;
/// assert_eq!(report.mixing_times[0].t, Some(63));
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Exact {
    /// With `worst`, its start is the one that the bounds are for.
    pub(crate) setup: Setup,
    pub(crate) worst: bool,
    pub(crate) bounds: bool,
    pub(crate) stationary: bool,
}

/// The answer to an [`Exact`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExactReport {
    /// What was asked.
    #[serde(skip)]
    pub(crate) request: Exact,
    /// For the worst start of a lumped chain: the distance for each start weight, at each time.
    #[serde(skip)]
    pub by_start: Vec<Vec<f64>>,
    /// The last time.
    pub steps: u32,
    /// The distance at each time.
    pub curve: Vec<ExactPoint>,
    /// One for each ε.
    pub mixing_times: Vec<ExactMixingTime>,
    /// For the worst start: whether all ones attains it at every time of the curve.
    pub ones_is_worst: Option<bool>,
    /// The cutoff time from the worst start, where theory gives one.
    pub predicted_cutoff: Option<f64>,
    /// The relaxation time; on the hypercube, that of the number of ones. A periodic chain has none, and neither
    /// has one that is too slow to work it out.
    pub relaxation_time: Option<f64>,
    /// Whether the chain is periodic.
    pub periodic: bool,
    /// A bound on the mass that the recursion dropped, and so on its error.
    pub dropped_mass: f64,
    /// The statistics that were asked for.
    pub statistics: Vec<StatisticCurve>,
    /// If it was asked for, and there are up to 20 sites: π of each state. Bit i of a state's number is
    /// the i-th of the [sites in order](MarkovChain::sites_in_order).
    pub stationary: Option<Vec<f64>>,
    /// If π was asked for: the chance that it gives each number of ones.
    pub stationary_ones: Option<Vec<f64>>,
}

/// What is known exactly at one time.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct ExactPoint {
    /// The number of steps.
    pub t: u32,
    /// The total-variation distance.
    pub tv: f64,
    /// That of (S, d) alone, if the states were enumerated from one start.
    pub tv_counts: Option<f64>,
    /// The start weight that attains it, if the worst was asked for on the hypercube.
    pub worst_start: Option<u32>,
    /// The closed forms, if they were asked for.
    #[serde(flatten)]
    pub bounds: Bounds,
    /// What `tv` is the distance of, as in a measured curve. It is always the whole state.
    pub witness: &'static str,
}

/// An exact mixing time.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct ExactMixingTime {
    /// The distance to reach.
    pub eps: f64,
    /// The first step that reaches it.
    pub t: Option<u32>,
    /// Why there is none.
    pub reason: Option<Obstacle>,
}

impl Exact {
    /// Checks a request.
    pub fn of(chain: impl Into<MarkovChain>, options: &ExactOptions) -> Result<Self> {
        let chain = chain.into();
        let &ExactOptions { ref curve, worst, bounds, stationary } = options;
        let start = curve.start.clone().or_else(|| worst.then(|| chain.slow_start()));
        let mut setup = Setup::new(chain, &CurveOptions { start, ..curve.clone() })?;
        if setup.chain.is_lumped() {
            setup = setup.with_horizon(|setup, depth| {
                let starts = [Some(setup.typical_ones()), worst.then_some(0)].into_iter().flatten();
                starts.filter_map(|ones| setup.chain.lumped_horizon(ones, depth)).max().unwrap_or(0)
            })?;
        }
        Self { setup, worst, bounds, stationary }.checked()
    }

    /// The plain curve of a setup, without its statistics.
    pub(super) fn of_setup(setup: &Setup) -> Result<Self> {
        let setup = Setup { watched: Default::default(), ..setup.clone() };
        Self { setup, worst: false, bounds: false, stationary: false }.checked()
    }

    /// Refuses a request that is past the limits.
    fn checked(self) -> Result<Self> {
        let chain = &self.setup.chain;
        let has_bounds = chain.lumped().is_some_and(|model| model.target().constant_theta().is_some())
            && chain.kernel().is_uniform();
        require!(
            !self.bounds || has_bounds,
            "the bounds are proved only for constant θ: `theta`, `p` or `penalty`"
        );
        require!(
            !self.bounds || self.setup.start != Start::Random,
            "the bounds are for one start, and not for a random one"
        );
        self.check_statistics()?;
        match chain.lumped() {
            Some(model) if self.worst => Worst::check(model, &self.setup.times.resolve(|| 0)?)?,
            _ if chain.is_lumped() => {}
            _ => {
                require!(
                    self.is_small(),
                    "this model has {} sites, and an exact curve takes up to {}; measure it with `run()`",
                    chain.sites(),
                    FlipTable::MAX_SITES
                );
                require!(
                    self.setup.times.check()? <= Some(MOST_STEPS[0]),
                    "an exact curve of this model may have up to {} steps",
                    MOST_STEPS[0]
                );
            }
        }
        exact::check_work(self.work()?)?;
        Ok(self)
    }

    fn is_small(&self) -> bool {
        u64::from(self.setup.chain.sites()) <= FlipTable::MAX_SITES
    }

    /// The number of the start among the states of a small model, unless it is random.
    fn start_number(&self) -> Result<Option<usize>> {
        if self.setup.start == Start::Random { Ok(None) } else { self.setup.origin_number().map(Some) }
    }

    /// Computes the curve, on the runner's threads.
    pub fn solve(&self, runner: &mut Runner) -> Result<ExactReport> {
        study::measure(self, runner, 1, 0)
    }

    /// The curve of a simulation with these times and chains, unless it would take long beside that, or the
    /// caller has asked to stop.
    pub(super) fn if_cheap(
        setup: &Setup,
        times: Vec<u32>,
        chains: u64,
        wants_relaxation: bool,
        meter: &Meter,
    ) -> Option<ExactReport> {
        let simulated = chains as f64 * f64::from(*times.last()?);
        let affordable = if setup.chain.is_lumped() {
            CHEAP_WORK
        } else {
            (WORK_PER_SIMULATED_STEP * simulated).clamp(TRIVIAL_WORK, CHEAP_WORK)
        };
        let exact = Self::of_setup(&Setup { times: Times::List(times), ..setup.clone() }).ok()?;
        if exact.work().ok()? > affordable {
            return None;
        }
        exact.solution(if wants_relaxation { affordable } else { 0.0 }, meter).ok()
    }

    /// The updates from one start, or from all that are enumerated. An open curve counts for its first sweep.
    fn work(&self) -> Result<f64> {
        let Setup { chain, times, .. } = &self.setup;
        Ok(match (chain.lumped(), chain.family.displacement_rates()) {
            (Some(model), _) => exact::work(model, self.setup.start_ones(), &times.resolve(|| 0)?),
            (_, Some(rates)) => displacement::work(rates, times.check()?.unwrap_or(0)),
            _ => f64::from(times.check()?.unwrap_or(chain.sites())) * self.enumerated_work_per_step(),
        })
    }

    fn enumerated_work_per_step(&self) -> f64 {
        let starts = if self.worst { 1 << self.setup.chain.sites() } else { 1 };
        f64::from(starts) * Enumerated::work_per_step(&self.setup.chain.simulator)
    }

    /// The answer, for which an enumerated relaxation time may take about `patience` updates.
    fn solution(&self, patience: f64, meter: &Meter) -> Result<ExactReport> {
        let chain = &self.setup.chain;
        let mut report = ExactReport {
            request: self.clone(),
            by_start: Vec::new(),
            steps: 0,
            curve: Vec::new(),
            mixing_times: Vec::new(),
            ones_is_worst: None,
            predicted_cutoff: chain.cutoff_time(),
            relaxation_time: None,
            periodic: chain.family.is_periodic(),
            dropped_mass: 0.0,
            statistics: Vec::new(),
            stationary: None,
            stationary_ones: None,
        };
        let mixing_times = if chain.is_lumped() {
            self.solve_lumped(&mut report, meter)?
        } else {
            self.enumerate(patience, &mut report, meter)?
        };
        let mixing = |(&eps, t): (&f64, Option<u32>)| match t {
            _ if report.periodic => ExactMixingTime { eps, t: None, reason: Some(Obstacle::Periodic) },
            None if chain.family.barrier().is_some() => {
                ExactMixingTime { eps, t, reason: Some(Obstacle::Barrier) }
            }
            _ => ExactMixingTime { eps, t, reason: t.is_none().then_some(Obstacle::TooFewSteps) },
        };
        report.mixing_times = self.setup.eps.iter().zip(mixing_times).map(mixing).collect();
        report.steps = report.curve.last().map_or(0, |point| point.t);
        report.statistics =
            self.statistics(&report.curve.iter().map(|point| point.t).collect::<Vec<_>>(), meter)?;
        if self.stationary {
            report.stationary = self.is_small().then(|| stationary_in_order(chain));
            let mut by_ones = vec![0.0; chain.sites() as usize + 1];
            match (chain.levels(), &report.stationary) {
                (Some(levels), _) => levels.iter().for_each(|(ones, mass)| by_ones[ones as usize] = mass),
                (None, states) => (0_usize..)
                    .zip(states.iter().flatten())
                    .for_each(|(state, mass)| by_ones[state.count_ones() as usize] += mass),
            }
            report.stationary_ones = Some(by_ones);
        }
        Ok(report)
    }

    /// Fills in the curve and what comes with it, and returns the mixing times.
    fn solve_lumped(&self, report: &mut ExactReport, meter: &Meter) -> Result<Vec<Option<u32>>> {
        let Setup { chain, start, eps, .. } = &self.setup;
        let times = &self.setup.times.resolve(|| 0)?;
        let of_one_start = |curve| Worst { curve, starts: Vec::new(), by_start: Vec::new() };
        let Worst { curve, starts, by_start } = match chain.lumped() {
            Some(model) if self.worst => Worst::solve(model, times, eps, meter)?,
            Some(model) => {
                meter.expect(self.work()? as u64);
                of_one_start(exact::solve(model, chain.ones_of(start), times, eps, meter)?)
            }
            // All states with these ones are alike, so each is the worst.
            None => {
                let rates = chain.family.displacement_rates().unwrap_or_default();
                of_one_start(displacement::solve(rates, *start == Start::Random, times, eps, meter)?)
            }
        };
        let with_bounds = chain.lumped().filter(|_| self.bounds);
        let bounds = with_bounds.and_then(|model| Bounds::at(model, self.setup.start_ones(), times));
        let point = |(index, &t): (usize, &u32)| ExactPoint {
            t,
            tv: curve.tv[index],
            tv_counts: None,
            worst_start: starts.get(index).copied(),
            bounds: bounds.as_ref().map_or_else(Bounds::default, |bounds| bounds[index]),
            witness: WHOLE_STATE,
        };
        report.curve = times.iter().enumerate().map(point).collect();
        let is_worst = |tv: &Vec<f64>| tv.iter().zip(&curve.tv).all(|(tv, worst)| worst - tv <= Worst::TIE);
        report.ones_is_worst = by_start.last().map(is_worst);
        report.by_start = by_start;
        report.relaxation_time = chain.relaxation_time();
        report.dropped_mass = curve.dropped;
        Ok(curve.mixing_times)
    }

    /// As [`Self::solve_lumped`].
    fn enumerate(&self, patience: f64, report: &mut ExactReport, meter: &Meter) -> Result<Vec<Option<u32>>> {
        let Setup { chain, times, eps, .. } = &self.setup;
        let enumerated = Enumerated::new(&chain.simulator);
        let work_per_step = Enumerated::work_per_step(&chain.simulator);
        let given = times.check()?;
        let given_times = times.resolve(|| 0)?;
        let last = given.map_or_else(|| self.longest_open_curve(), Ok)?;
        let depth = if given.is_some() { -1.0 } else { self.setup.depth() };
        meter.expect((f64::from(last) * self.enumerated_work_per_step()) as u64);

        // For each step, the distance and that of (S, d).
        let mut distances: Vec<(f64, Option<f64>)> = Vec::new();
        let mut follow = |from: Option<usize>, least_steps: u32| {
            enumerated.follow(from, |t, law| {
                let is_wanted = !self.worst && (given.is_none() || given_times.binary_search(&t).is_ok());
                let tv = enumerated.distance(law);
                match distances.get_mut(t as usize) {
                    Some((greatest, _)) => *greatest = tv.max(*greatest),
                    None => distances.push((
                        tv,
                        is_wanted.then(|| distance_of_counts(law, &enumerated.stationary, from.unwrap_or(0))),
                    )),
                }
                meter.advance(work_per_step as u64)?;
                Ok(t < last && (tv > depth || t < least_steps))
            })?;
            Ok(distances.len() as u32 - 1)
        };
        let steps = if self.worst {
            // If the curve's length is open, a first pass finds it, and every start must then go that far.
            let mut pass =
                |least| enumerated.allowed_states().try_fold(0, |_, from| follow(Some(from), least));
            let steps = pass(1)?;
            if given.is_some() { steps } else { pass(steps)? }
        } else {
            follow(self.start_number()?, 1)?
        };

        let point = |t: u32| {
            let (tv, tv_counts) = distances[t as usize];
            ExactPoint {
                t,
                tv,
                tv_counts,
                worst_start: None,
                bounds: Bounds::default(),
                witness: WHOLE_STATE,
            }
        };
        report.curve = times.resolve(|| steps)?.into_iter().map(point).collect();
        let products = (patience / work_per_step).min(65_536.0) as usize;
        if products > 0 {
            report.relaxation_time = enumerated.into_relaxation_time(products, meter)?;
        }
        Ok(eps.iter().map(|&eps| distances.iter().position(|&(tv, _)| tv <= eps).map(|t| t as u32)).collect())
    }

    fn longest_open_curve(&self) -> Result<u32> {
        if self.setup.chain.family.is_periodic() {
            return Ok(4 * self.setup.chain.sites());
        }
        let for_worst = if self.worst { self.least_steps_of_worst()?.unwrap_or(0) } else { 0 };
        Ok(self.steps_within(PATIENT_WORK).max(2 * for_worst).min(self.steps_within(exact::MAX_WORK)))
    }

    fn steps_within(&self, work: f64) -> u32 {
        ((work / self.enumerated_work_per_step()) as u32).clamp(self.setup.chain.sites(), MOST_STEPS[1])
    }

    /// The steps that the likely worst starts need to reach every ε, unless a search of all starts cannot take so many.
    /// A few starts cost nothing beside that search.
    fn least_steps_of_worst(&self) -> Result<Option<u32>> {
        let Setup { chain, eps, .. } = &self.setup;
        let (most, least_eps) = (self.steps_within(exact::MAX_WORK), eps.iter().copied().fold(1.0, f64::min));
        let enumerated = Enumerated::new(&chain.simulator);
        let mut needed = 0;
        for (start, _) in chain.slow_starts() {
            let start = FlipTable::number_of(&chain.simulator.model.sites_of(&chain.state_of(&start)?));
            enumerated.follow(Some(start), |t, law| {
                needed = t.max(needed);
                Ok(t <= most && enumerated.distance(law) > least_eps)
            })?;
        }
        Ok((needed <= most).then_some(needed))
    }

    /// Refuses a search of all starts that would end before it has a mixing time.
    pub(crate) fn check_reach(&self) -> Result<()> {
        let Setup { chain, times, .. } = &self.setup;
        let is_open_search =
            self.worst && !chain.is_lumped() && times.check()?.is_none() && !chain.family.is_periodic();
        require!(
            !is_open_search || self.least_steps_of_worst()?.is_some(),
            "the worst start needs over {} steps to mix, and a search of all starts cannot take more within its limit; give `steps` for the first part of its curve, or solve one `start`",
            self.steps_within(exact::MAX_WORK)
        );
        Ok(())
    }
}

/// π, with the states numbered by their sites as results list those.
fn stationary_in_order(chain: &MarkovChain) -> Vec<f64> {
    let (masses, order) = (Enumerated::new(&chain.simulator).stationary, chain.sites_in_order());
    let by_indices =
        |state: usize| crate::bits::ones(state as u64).map(|place| 1 << order[place]).sum::<usize>();
    (0..masses.len()).map(|state| masses[by_indices(state)]).collect()
}

impl Study for Exact {
    type Report = ExactReport;

    fn command(&self) -> &'static str {
        "exact"
    }

    fn default_chains(&self) -> u32 {
        1
    }

    fn is_simulated(&self) -> bool {
        false
    }

    fn ensembles(&self, _job: &Job) -> Result<Vec<Ensemble>> {
        Ok(Vec::new())
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        let own = first_difference([
            ("start", self.worst == stored.worst),
            ("bounds", self.bounds == stored.bounds),
            ("stationary law", self.stationary == stored.stationary),
        ]);
        self.setup.difference(&stored.setup).or(own)
    }

    fn report(&self, _progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<ExactReport>> {
        self.solution(PATIENT_WORK, meter).map(Some)
    }
}
