//! How long a chain takes to mix, where no formula says. A pilot finds that, or else a search for the burn-in.

use super::pilot::Pilot;
use super::study::{Next, Study};
use super::{Burnin, BurninOptions, Job, Setup, Times};
use crate::ensemble::{Ensemble, EnsembleProgress, Stage};
use crate::error::{Result, require};
use crate::model::MAX_STEPS;
use crate::progress::Meter;
use serde::{Deserialize, Serialize};

/// A pilot may take this much work even on few sites, which reaches the critical point of small lattices.
const LEAST_PILOT_BUDGET: u32 = 1 << 22;
/// Chains stand in for π once they have run this many times as long as all of the pilot's pairs needed,
const CLOSING_TIMES: f64 = 1.3;
/// or this many burn-ins, which about cubes the distance that is left after one.
const BURNINS: f64 = 3.0;

/// The stages that come before a curve's own chains.
#[derive(Clone, Debug)]
pub(crate) struct TimeScale {
    pub pilot: Pilot,
    /// It follows a pilot that stays open.
    pub search: Option<Searched>,
}

/// A search for the burn-in from a curve's start.
#[derive(Clone, Debug)]
pub(crate) enum Searched {
    Running(Box<Burnin>),
    Over(Finding),
}

/// What a search has found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub burnin: Option<u32>,
    /// When the chains from the start stopped changing, perhaps within one phase.
    pub settles: Option<u32>,
    /// Why there is no burn-in.
    pub evidence: Option<String>,
}

impl TimeScale {
    /// For a curve that needs none.
    pub const UNNEEDED: Self = Self { pilot: Pilot::StaysOpen { steps: 0 }, search: None };

    pub fn new(setup: &Setup) -> Self {
        if !setup.needs_time_scale() {
            return Self::UNNEEDED;
        }
        Self { pilot: Pilot::new(&setup.chain.simulator, setup.pairs()), search: None }
    }

    /// Refuses stages from a file that cannot be those of a curve.
    pub fn check(&self, setup: &Setup) -> Result<()> {
        let may_search = matches!(self.pilot, Pilot::StaysOpen { .. });
        require!(
            self.pilot.fits(&setup.chain.simulator, setup.pairs()) && (may_search || self.search.is_none()),
            "its stages do not fit its request"
        );
        Ok(())
    }

    pub fn finding(&self) -> Option<&Finding> {
        if let Some(Searched::Over(finding)) = &self.search { Some(finding) } else { None }
    }

    fn running_search(&self) -> Option<&Burnin> {
        if let Some(Searched::Running(search)) = &self.search { Some(search) } else { None }
    }

    /// Whether the pilot's pairs have met.
    pub fn closes(&self) -> bool {
        matches!(self.pilot, Pilot::Closes { .. })
    }

    pub fn is_searching(&self) -> bool {
        self.pilot.is_running() || self.running_search().is_some()
    }

    /// Whether its stages can go on. A search of an earlier release cannot.
    pub fn can_resume(&self) -> bool {
        self.running_search().is_none_or(|search| !search.is_outdated())
    }

    /// Begins the search, if the pilot has left the time scale unknown, and theory does too.
    pub fn search_if_needed(&mut self, setup @ Setup { chain, start, .. }: &Setup) -> Result<()> {
        let is_unknown = matches!(self.pilot, Pilot::StaysOpen { .. }) && setup.needs_time_scale();
        if !is_unknown || self.search.is_some() || chain.family.is_periodic() {
            return Ok(());
        }
        let options = BurninOptions { starts: Some(vec![start.clone()]), ..BurninOptions::default() };
        self.search = Some(match chain.family.horizon(options.eps) {
            Some(steps) => Searched::Over(Finding { burnin: Some(steps), settles: None, evidence: None }),
            None => {
                let mut search = Burnin::new(chain.clone(), &options)?;
                search.begin(search.default_chains())?;
                Searched::Running(Box::new(search))
            }
        });
        Ok(())
    }

    /// Those of its present stage, while it [is searching](Self::is_searching).
    pub fn ensembles(&self, setup: &Setup, job: &Job) -> Result<Vec<Ensemble>> {
        match self.running_search() {
            Some(search) => search.ensembles(&search.own_job(job)),
            None => {
                Ok(self.pilot.ensemble(&setup.chain.simulator, setup.pairs(), job.seed).into_iter().collect())
            }
        }
    }

    /// Its present stage, while it is searching.
    pub fn stage(&self, job: &Job) -> Stage {
        self.running_search().map_or_else(|| self.pilot.stage(), |search| search.stage(&search.own_job(job)))
    }

    /// The fewest steps that a curve's own chains can take in all, by what is known so far.
    pub fn least_work(&self, setup: &Setup, job: &Job) -> u64 {
        let given = setup.times.check().ok().flatten().unwrap_or(0);
        let steps = if self.is_searching() {
            self.pilot.least_later_steps(&setup.chain.simulator)
        } else {
            self.times(setup).map_or(0, |times| times[times.len() - 1]).max(self.settled_time())
        };
        job.share().count as u64 * u64::from(steps.max(given))
    }

    /// Reads the complete ensembles of its present stage.
    pub fn next(
        &mut self,
        setup: &Setup,
        job: &Job,
        finished: &mut [EnsembleProgress],
        meter: &Meter,
    ) -> Result<Next> {
        if let Some(Searched::Running(search)) = &mut self.search {
            let Some(report) = search.report(finished, meter)? else {
                return search.next(&search.own_job(job), finished, meter);
            };
            let finding = Finding { burnin: report.burnin, settles: report.settles, evidence: report.cause };
            self.search = Some(Searched::Over(finding));
        } else {
            let budget = setup.chain.step_cap().max(setup.chain.simulator.steps_for(LEAST_PILOT_BUDGET));
            self.pilot = self.pilot.after(&setup.chain, &finished[0], 0.0, budget);
        }
        Ok(Next::Stage { kept: 0 })
    }

    /// The times that a curve reports, unless a survey finds better ones.
    pub fn times(&self, setup: &Setup) -> Result<Vec<u32>> {
        // Where the distance has fallen to `reached`, its logarithm goes on about linearly.
        let extended = |steps: u32, reached: f64| {
            f64::from(steps) * (libm::log(setup.depth()) / libm::log(reached)).max(1.0)
        };
        let n = f64::from(setup.chain.sites());
        let horizon = match (self.pilot, self.finding()) {
            (Pilot::Closes { steps, pairs }, _) => extended(steps, f64::from(pairs).recip()),
            (_, Some(&Finding { burnin: Some(burnin), .. })) => {
                extended(burnin, BurninOptions::default().eps)
            }
            (_, Some(&Finding { settles: Some(settles), .. })) => BURNINS * f64::from(settles),
            // There is no fall to show, only how the chains first relax.
            _ => 4.0 * f64::from(setup.chain.simulator.steps_per_sweep()) * libm::log(n + 1.0),
        };
        let horizon = (horizon.ceil() as u32).clamp(2, MAX_STEPS);
        let mut times = setup.times.resolve(|| horizon)?;
        // A bounding chain may close long after the chain has mixed, so the early times are closer together.
        if setup.times == Times::default() && self.closes() && !setup.chain.simulator.is_monotone() {
            times.iter_mut().for_each(|t| *t = (u64::from(*t).pow(2).div_ceil(horizon.into())) as u32);
            times.dedup();
        }
        Ok(times)
    }

    /// The time from which chains stand in for π, or for its part in one phase. It is 0 if none is known.
    pub fn settled_time(&self) -> u32 {
        let steps = match (self.pilot, self.finding()) {
            (Pilot::Closes { steps, .. }, _) => CLOSING_TIMES * f64::from(steps),
            (_, Some(finding)) => BURNINS * f64::from(finding.burnin.or(finding.settles).unwrap_or(0)),
            _ => 0.0,
        };
        (steps as u32).min(MAX_STEPS)
    }
}
