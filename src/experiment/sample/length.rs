//! How many steps the chains of a sample take, and what is known of the distance after them.

use super::perfect::Blocks;
use crate::error::{Error, Result, invalid, require};
use crate::exact;
use crate::experiment::pilot::Pilot;
use crate::experiment::times::even;
use crate::experiment::{Basis, Burnin, BurninOptions, BurninReport};
use crate::kernel::{Acceptance, Kernel};
use crate::model::{MarkovChain, Model, Start};
use crate::progress::Meter;
use serde::Serialize;

/// The distance from π of the samples of a lumped chain whose steps were left open, but for rounding.
const PROVED_DISTANCE: f64 = 0.001;
/// Samples take this many burn-ins, which about squares the distance that is left after one.
pub const BURNINS: u32 = 2;
/// The work that a proof may take where another start would need far less: some seconds.
const PATIENT_WORK: f64 = 2e10;

/// How many steps each chain of a sample takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Steps {
    /// This many, under the model's kernel.
    Given(u32),
    /// As many as are enough. On the hypercube, and for an Erdős–Rényi model, that is proved. The draws are exact if the chain is
    /// monotone or its bounding chain closes. Otherwise a search for the burn-in comes first.
    Enough {
        /// As in [`BurninOptions`].
        eps: f64,
        /// As in [`BurninOptions`].
        max_steps: Option<u32>,
        /// Whether only the law matters, so that a cheaper kernel may replace the model's. A
        /// law that can be drawn without a chain, as on the hypercube, is then drawn exactly.
        any_kernel: bool,
    },
}

/// How the number of steps came about.
#[derive(Clone, Debug)]
pub enum Length {
    Given(u32),
    /// It is proved to bring a lumped chain within `PROVED_DISTANCE`.
    Proved(u32),
    /// None, as each state is drawn from the formula for π.
    Direct,
    /// One sweep of `scan`, which draws each edge of a dyad-independent model from its own law.
    OneSweep,
    /// A pilot finds the length of a block for exact draws. If there is none, the search follows.
    Piloting(Pilot, Box<Burnin>),
    /// The draws are exact.
    Perfect(Blocks),
    /// A search for the burn-in goes on.
    Searching(Box<Burnin>),
    /// A search with this ε and budget has found the burn-in.
    Measured {
        eps: f64,
        max_steps: u32,
        measured: Measured,
    },
}

/// The burn-in of a sample.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measured {
    /// The burn-in; for exact draws, the steps of a sweep or of a block.
    pub burnin: u32,
    /// What it rests on.
    pub basis: Basis,
    /// Whether an earlier release found it, by a method that could be wrong.
    pub is_outdated: bool,
    /// What the search's chains showed of that. They may be far more than the draws.
    #[serde(skip)]
    pub(crate) is_degenerate: Option<bool>,
}

impl Length {
    /// The length that is enough for a model from a start.
    pub fn enough(
        model: &MarkovChain,
        start: &Start,
        eps: f64,
        max_steps: Option<u32>,
        any_kernel: bool,
    ) -> Result<Self> {
        // Building the search checks its options, whether or not it is needed.
        let search = Box::new(Self::search(model, start, eps, max_steps)?);
        if model.kernel() == Kernel::Scan && model.family.mean_ones_if_independent().is_some() {
            return Ok(Self::OneSweep);
        }
        if any_kernel && model.stationary_starts().is_some() {
            return Ok(Self::Direct);
        }
        if let Some((lumped, ones)) = model.lumped().zip(model.ones_of(start)) {
            return proved_steps(lumped, ones).map(Self::Proved);
        }
        let pilot = Pilot::new(&model.simulator, model.simulator.enclosing_pair());
        Ok(if pilot.is_running() { Self::Piloting(pilot, search) } else { Self::Searching(search) })
    }

    /// The search from a sample's own start.
    fn search(model: &MarkovChain, start: &Start, eps: f64, max_steps: Option<u32>) -> Result<Burnin> {
        let mut search =
            Burnin::new(model.clone(), &BurninOptions { eps, max_steps, starts: Some(vec![start.clone()]) })?;
        search.is_for_draws = true;
        Ok(search)
    }

    /// The length that a finished search gives.
    pub fn after(report: &BurninReport) -> Result<Self> {
        require!(
            !report.request.is_outdated(),
            "an earlier release found this burn-in, so its verdict must be found anew; search again with `burnin()`"
        );
        let burnin = report.burnin.ok_or_else(|| {
            let within_phase = report.settles.map(|settles| {
                let kernel = report.request.chain.kernel();
                format!("; the starts settle after {settles} steps, so `steps` with `kernel = {kernel}` can sample where they do")
            });
            Error::NoAnswer(format!(
                "no samples, as the chain is {report}{}",
                within_phase.unwrap_or_default()
            ))
        })?;
        let measured =
            Measured { burnin, basis: report.basis, is_outdated: false, is_degenerate: report.is_degenerate };
        Ok(Self::Measured { eps: report.request.eps, max_steps: report.request.max_steps, measured })
    }

    /// 0 while the search goes on.
    pub fn steps(&self, model: &MarkovChain) -> u32 {
        match *self {
            Self::Given(steps) | Self::Proved(steps) => steps,
            Self::OneSweep => model.sites(),
            Self::Perfect(blocks) => blocks.steps,
            Self::Direct | Self::Piloting(..) | Self::Searching(_) => 0,
            Self::Measured { measured, .. } => measured.burnin.saturating_mul(BURNINS),
        }
    }

    pub fn measured(&self, model: &MarkovChain) -> Option<Measured> {
        match *self {
            Self::Direct | Self::OneSweep | Self::Perfect(_) => Some(Measured {
                burnin: self.steps(model),
                basis: Basis::Perfect,
                is_outdated: false,
                is_degenerate: None,
            }),
            Self::Measured { measured, .. } => Some(measured),
            _ => None,
        }
    }

    /// The distance from π that is claimed, with the error of the fixed-point tables.
    pub fn distance(&self, model: &MarkovChain) -> Option<f64> {
        // Rounding shifts each independent edge's chance by no more than one heat-bath move does.
        let of_independent_edges = Acceptance::HeatBath.rounding_error(model.sites().into());
        match *self {
            Self::Given(_) | Self::Piloting(..) | Self::Searching(_) => None,
            // On average a draw goes back far fewer than two blocks.
            Self::Perfect(blocks) => Some(model.rounding_error(blocks.steps.saturating_mul(2))),
            Self::Proved(_) => Some(PROVED_DISTANCE + of_independent_edges),
            Self::Direct => Some(0.0),
            Self::OneSweep => Some(of_independent_edges),
            Self::Measured { eps, .. } => Some(eps.max(eps / 2.0 + model.rounding_error(self.steps(model)))),
        }
    }

    /// ε and the budget of its search, if it has one.
    fn search_options(&self) -> Option<(f64, u32)> {
        match self {
            Self::Piloting(_, search) | Self::Searching(search) => Some((search.eps, search.max_steps)),
            &Self::Measured { eps, max_steps, .. } => Some((eps, max_steps)),
            _ => None,
        }
    }

    /// Whether the two give the same number of steps, or will once their searches end.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Given(ours), Self::Given(theirs)) | (Self::Proved(ours), Self::Proved(theirs)) => {
                ours == theirs
            }
            (Self::Direct, Self::Direct)
            | (Self::OneSweep, Self::OneSweep)
            | (Self::Piloting(..) | Self::Perfect(_), Self::Perfect(_)) => true,
            (Self::Measured { measured: ours, .. }, Self::Measured { measured: theirs, .. }) => {
                ours.burnin == theirs.burnin
            }
            _ => self.search_options().is_some() && self.search_options() == other.search_options(),
        }
    }
}

/// From a bound where there is one, and otherwise from the exact curve.
fn proved_steps(model: &Model, start: u32) -> Result<u32> {
    let solved = || {
        let times = even(model.horizon(start, PROVED_DISTANCE / 10.0), 16);
        if start != 0 && start != model.n() && exact::work(model, start, &times) > PATIENT_WORK {
            return None;
        }
        exact::solve(model, Some(start), &times, &[PROVED_DISTANCE], &Meter::default()).ok()?.mixing_times[0]
    };
    model.proved_steps(PROVED_DISTANCE).or_else(solved).ok_or_else(|| {
        invalid!(
            "no number of steps is proved to suffice under {} here; give `steps`, or use `start = empty` or `kernel = lazy`",
            model.kernel()
        )
    })
}
