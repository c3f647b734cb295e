//! Curves of spin systems. No formula gives their π or their time scale, so each study measures those first.

mod couple;
mod curve;
mod run;
mod sweep;

pub use couple::{SpinCouple, SpinCoupleReport};
pub use curve::{Comparison, SpinPoint, SpinRunReport};
pub use run::SpinRun;
pub(crate) use run::{Finding, Searched};
pub use sweep::SpinSweep;
