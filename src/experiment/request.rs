//! The list of studies, for code that takes any of them.

use super::study::{self, Next, Settings, Study};
use super::{
    Burnin, BurninReport, Couple, CoupleReport, Exact, ExactReport, Fit, FitReport, Gof, GofReport, Job, Run,
    RunReport, Sample, SampleReport, Sweep, SweepReport,
};
use crate::ensemble::{Ensemble, EnsembleProgress, Runner, Stage};
use crate::error::Result;
use crate::progress::Meter;
use crate::rng::fresh_seed;
use serde::Serialize;

/// Declares the studies, each with its report.
macro_rules! studies {
    ($($study:ident => $report:ident,)+) => {
        /// Any question. With a seed and a number of chains, it decides the result.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum Request {
            $(#[doc = concat!("A [`", stringify!($study), "`].")] $study($study),)+
        }

        /// The answer to a [`Request`] of the same kind.
        #[derive(Clone, Debug, Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum Report {
            $(#[doc = concat!("A [`", stringify!($report), "`].")] $study(Box<$report>),)+
        }

        $(
            impl From<$report> for Report {
                fn from(report: $report) -> Self {
                    Self::$study(Box::new(report))
                }
            }

            impl $study {
                /// Answers it, and stores nothing.
                pub fn answer(&self, settings: &Settings) -> Result<$report> {
                    let chains = settings.chains.unwrap_or_else(|| self.default_chains());
                    let seed = settings.seed.unwrap_or_else(fresh_seed);
                    self.measure(&mut Runner::new(&settings.execution)?, chains, seed)
                }

                /// The same on engines that are open already, which may serve many questions.
                pub fn measure(&self, runner: &mut Runner, chains: u32, seed: u64) -> Result<$report> {
                    study::measure(self, runner, chains, seed)
                }
            }
        )+

        /// Evaluates an expression for whichever study a request holds.
        macro_rules! with_study {
            ($request:expr, $name:ident => $body:expr) => {
                match $request {
                    $($crate::experiment::Request::$study($name) => $body,)+
                }
            };
        }

        /// Evaluates an expression for two requests of one kind. It gives none if their kinds differ.
        macro_rules! with_both {
            ($requests:expr, $first:ident, $second:ident => $body:expr) => {
                match $requests {
                    $((Request::$study($first), Request::$study($second)) => Some($body),)+
                    _ => None,
                }
            };
        }

        /// Evaluates an expression for whichever kind a report is.
        macro_rules! with_report {
            ($any_report:expr, $name:ident => $body:expr) => {
                match $any_report {
                    $($crate::experiment::Report::$study($name) => $body,)+
                }
            };
        }

        pub(crate) use {with_report, with_study};
    };
}

studies! {
    Run => RunReport,
    Exact => ExactReport,
    Sweep => SweepReport,
    Couple => CoupleReport,
    Sample => SampleReport,
    Burnin => BurninReport,
    Gof => GofReport,
    Fit => FitReport,
}

impl Study for Request {
    type Report = Report;

    fn command(&self) -> &'static str {
        with_study!(self, study => study.command())
    }

    fn default_chains(&self) -> u32 {
        with_study!(self, study => study.default_chains())
    }

    fn is_simulated(&self) -> bool {
        with_study!(self, study => study.is_simulated())
    }

    fn is_divisible(&self) -> bool {
        with_study!(self, study => study.is_divisible())
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        with_study!(self, study => study.begin(chains))
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        with_study!(self, study => study.ensembles(job))
    }

    fn is_searching(&self) -> bool {
        with_study!(self, study => study.is_searching())
    }

    fn stage(&self, job: &Job) -> Stage {
        with_study!(self, study => study.stage(job))
    }

    fn next(&mut self, job: &Job, finished: &mut [EnsembleProgress], meter: &Meter) -> Result<Next> {
        with_study!(self, study => study.next(job, finished, meter))
    }

    fn take_news(&mut self) -> Vec<String> {
        with_study!(self, study => study.take_news())
    }

    fn chains_done(&self, job: &Job, progress: &[EnsembleProgress]) -> u32 {
        with_study!(self, study => study.chains_done(job, progress))
    }

    fn is_complete(&self, job: &Job, progress: &[EnsembleProgress]) -> bool {
        with_study!(self, study => study.is_complete(job, progress))
    }

    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<Report>> {
        with_study!(self, study => Ok(study.report(progress, meter)?.map(Report::from)))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        with_both!((self, stored), ours, theirs => ours.difference(theirs)).unwrap_or(Some("command"))
    }

    fn resume(&mut self, stored: Self) -> bool {
        with_both!((self, stored), ours, theirs => ours.resume(theirs)).unwrap_or(false)
    }
}
