//! The questions that users ask, and their answers.
//!
//! [`Run`], [`Exact`], [`Sweep`], [`Couple`], [`Sample`], [`Burnin`] and [`Gof`] each take any model, and
//! `answer` in one call with a report of their own, as does a [`Fit`] of a graph model. For an answer that can be stored, resumed and sharded,
//! make one a [`Request`] and run its [`Record`].

pub(crate) mod burnin;
mod couple;
mod exact;
pub(crate) mod fit;
pub(crate) mod frames;
mod gof;
mod job;
mod merge;
pub(crate) mod pilot;
mod record;
pub(crate) mod replay;
mod request;
mod run;
pub(crate) mod sample;
mod setup;
mod shorthand;
mod study;
mod sweep;
pub(crate) mod time_scale;
pub(crate) mod times;
mod watched;

pub use crate::model::SweepParameter;
pub use burnin::{
    Basis, Burnin, BurninOptions, BurninPoint, BurninReport, NotMixedReason, ProbeResult, Track, TrackPoint,
    Verdict,
};
pub use couple::{Couple, CoupleMixingTime, CouplePoint, CoupleReport, Coupling};
pub use exact::{Exact, ExactMixingTime, ExactOptions, ExactPoint, ExactReport};
pub use fit::{Fit, FitCoefficient, FitOptions, FitReport, FitStatistic};
pub(crate) use gof::SOURCES;
pub use gof::{Distribution, Gof, GofReport, GofRow};
pub(crate) use job::Job;
pub use job::Part;
pub use merge::Merger;
pub use record::Record;
pub use request::{Report, Request};
pub(crate) use request::{with_report, with_study};
pub(crate) use run::{COUNTS, Decider, DecidingLaws, Relaxation, Survey};
pub use run::{Comparison, Run, RunMixingTime, RunPoint, RunReport};
pub use sample::{Measured, Sample, SampleReport, SampleStatistic, Steps};
pub use setup::CurveOptions;
pub(crate) use setup::Setup;
pub use shorthand::{Enumeration, SpinCouple, SpinRun, SpinSweep};
#[cfg(test)]
pub(crate) use study::Next;
pub use study::Settings;
pub(crate) use study::Study;
pub(crate) use sweep::Label;
pub use sweep::{Series, Sweep, SweepFit, SweepPoint, SweepReport, SweepScatter};
pub(crate) use time_scale::TimeScale;
pub use times::Times;
pub(crate) use watched::Extra;
pub use watched::{StatisticCurve, StatisticPoint, Weighted};
