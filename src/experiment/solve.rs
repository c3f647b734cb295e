//! The exact curve, from one start or from the worst.

use super::Run;
use super::times::Times;
use crate::error::{Result, require};
use crate::estimate::Obstacle;
use crate::exact::{self, Bounds, Worst};
use crate::model::{Model, Start};
use serde::{Deserialize, Serialize};

/// A request for an exact curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Solve {
    /// The chain, the times, and the start: for the worst start, the one that the bounds are for.
    #[serde(flatten)]
    pub run: Run,
    /// Whether to search all start weights.
    pub worst: bool,
    /// Whether to add the proved lower bounds.
    pub bounds: bool,
}

/// The answer to a [`Solve`].
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// What was asked.
    #[serde(skip)]
    pub request: Solve,
    /// For the worst start: the distance for each start weight, at each time.
    #[serde(skip)]
    pub by_start: Vec<Vec<f64>>,
    /// The distance at each time.
    pub curve: Vec<Point>,
    /// One for each ε.
    pub mixing_times: Vec<Mixing>,
    /// For the worst start: whether all ones attains it at every time of the curve.
    pub ones_is_worst: Option<bool>,
    /// The cutoff time from the worst start, where theory gives one.
    pub predicted_cutoff: Option<f64>,
    /// Whether the chain is periodic.
    pub periodic: bool,
    /// A bound on the mass that the recursion dropped, and so on its error.
    pub dropped_mass: f64,
}

/// What is known exactly at one time.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Point {
    /// The number of steps.
    pub t: u32,
    /// The total-variation distance.
    pub tv: f64,
    /// The start weight that attains it, if the worst was asked for.
    pub worst_start: Option<u32>,
    /// The closed forms, if they were asked for.
    #[serde(flatten)]
    pub bounds: Bounds,
}

/// An exact mixing time.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Mixing {
    /// The distance to reach.
    pub eps: f64,
    /// The first step that reaches it.
    pub t: Option<u32>,
    /// Why there is none.
    pub reason: Option<Obstacle>,
}

impl Solve {
    /// Checks a request, and settles its times. No start means the worst one.
    pub fn new(model: Model, start: Option<Start>, times: &Times, eps: &[f64], bounds: bool) -> Result<Self> {
        let theta = model.target().constant_theta();
        require!(
            !bounds || theta.is_some(),
            "the bounds are proved only for constant θ: `theta`, `p` or `penalty`"
        );
        let far_end = Start::Weight(model.least_likely_end());
        let mut run = Run::new(model.clone(), start.unwrap_or(far_end), times, eps)?;
        if start.is_none() {
            let from_zeros = Run::new(model, Start::Zeros, times, eps)?;
            if from_zeros.steps() > run.steps() {
                run.times = from_zeros.times;
            }
            Worst::check(&run.model, &run.times)?;
        } else {
            exact::check_work(exact::work(&model, run.start, &run.times))?;
        }
        Ok(Self { run, worst: start.is_none(), bounds })
    }

    /// Computes the answer.
    pub fn report(&self) -> Result<Report> {
        let Run { model, start, times, eps } = &self.run;
        let Worst { curve, starts, by_start } = if self.worst {
            Worst::solve(model, times, eps)?
        } else {
            Worst { curve: self.run.solve()?, starts: Vec::new(), by_start: Vec::new() }
        };
        let bounds = self.bounds.then(|| Bounds::at(model, *start, times)).flatten();
        let point = |(index, &t): (usize, &u32)| Point {
            t,
            tv: curve.tv[index],
            worst_start: starts.get(index).copied(),
            bounds: bounds.as_ref().map_or_else(Bounds::default, |bounds| bounds[index]),
        };
        let obstacle = Obstacle::in_exact(model);
        let mixing =
            |(&eps, &t): (&f64, &Option<u32>)| Mixing { eps, t, reason: t.is_none().then_some(obstacle) };
        Ok(Report {
            request: self.clone(),
            curve: times.iter().enumerate().map(point).collect(),
            mixing_times: eps.iter().zip(&curve.mixing_times).map(mixing).collect(),
            ones_is_worst: by_start
                .last()
                .map(|ones| ones.iter().zip(&curve.tv).all(|(ones, worst)| worst - ones <= Worst::TIE)),
            predicted_cutoff: model.cutoff_time(),
            periodic: model.is_periodic(),
            dropped_mass: curve.dropped,
            by_start,
        })
    }
}
