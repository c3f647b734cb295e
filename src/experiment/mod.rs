//! The questions that users ask, and their answers.
//!
//! [`Run`], [`Exact`], [`Sweep`], [`Couple`], [`Sample`], [`Burnin`] and [`Gof`] each answer in one call, with
//! a report of their own. Spin systems have [`SpinRun`], [`SpinSweep`] and [`SpinCouple`], and any small model
//! has [`Enumeration`]. For an answer that can be stored, resumed and sharded, make one a
//! [`Request`] and run its [`Record`].

pub(crate) mod burnin;
mod couple;
mod enumeration;
mod exact;
mod gof;
mod job;
mod merge;
pub(crate) mod pilot;
mod record;
pub(crate) mod replay;
mod request;
mod run;
pub(crate) mod sample;
pub(crate) mod spins;
mod study;
mod sweep;
mod times;

pub use burnin::{
    Basis, Burnin, BurninOptions, BurninPoint, BurninReport, NotMixedReason, ProbeResult, Track, TrackPoint,
    Verdict,
};
pub use couple::{Couple, CoupleMixingTime, CouplePoint, CoupleReport, Coupling};
pub use enumeration::{Enumeration, EnumerationPoint, EnumerationReport};
pub use exact::{Exact, ExactMixingTime, ExactPoint, ExactReport};
pub use gof::{Distribution, Gof, GofReport, GofRow};
pub(crate) use job::Job;
pub use job::Part;
pub use merge::Merger;
pub use record::Record;
pub use request::{Report, Request};
pub(crate) use request::{with_report, with_study};
pub use run::{Run, RunMixingTime, RunPoint, RunReport};
pub use sample::{Measured, Sample, SampleReport, SampleStatistic, Steps};
pub use spins::{Comparison, SpinCouple, SpinCoupleReport, SpinPoint, SpinRun, SpinRunReport, SpinSweep};
pub(crate) use study::Study;
pub use sweep::{Sweep, SweepFit, SweepParameter, SweepPoint, SweepReport};
pub use times::Times;
