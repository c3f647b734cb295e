//! The rules for one step, for any model.
//!
//! A kernel is a [`Proposal`], an [`Acceptance`] rule, and whether it is lazy. [`Stepper`] puts the
//! three together, and holds the one definition of a step and of a coupled step. A step of the
//! [`checkerboard`] kernel is a whole sweep, and has a definition of its own. So has an exchange, in its family.

mod acceptance;
pub(crate) mod checkerboard;
mod coupling;
pub(crate) mod proposal;
mod step;

pub(crate) use acceptance::{Acceptance, Screening};
pub(crate) use coupling::{MAX_REDRAWS, Pair, Pairing};
pub(crate) use proposal::Proposal;
pub use step::Step;
pub(crate) use step::{Stepper, log_ratio};

use crate::error::{Error, Result, invalid, require};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// Declares the kernels: each one's name, proposal, acceptance rule and laziness.
macro_rules! kernels {
    ($($(#[$doc:meta])+ $kernel:ident = $name:literal: $proposal:ty, $acceptance:ident, lazy: $is_lazy:literal;)+) => {
        /// How a chain takes a step. A move picks a site and proposes to flip it; r is the ratio of
        /// the proposed state's weight to the present one's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Kernel {
            $($(#[$doc])+ #[serde(rename = $name)] $kernel,)+
        }

        impl Kernel {
            /// Every kernel.
            pub const ALL: [Self; [$($name),+].len()] = [$(Self::$kernel),+];

            fn parts(self) -> Parts {
                match self {
                    $(Self::$kernel => Parts {
                        name: $name,
                        site_choice: <$proposal>::SITE_CHOICE,
                        acceptance: Acceptance::$acceptance,
                        is_lazy: $is_lazy,
                    },)+
                }
            }

            /// Calls generic code with this kernel's type of proposal.
            pub(crate) fn with_proposal<V: WithProposal>(self, visitor: V) -> V::Output {
                match self {
                    $(Self::$kernel => visitor.call::<$proposal>(),)+
                }
            }
        }
    };
}

kernels! {
    /// Holds with probability ½, and otherwise makes a Metropolis move.
    Lazy = "lazy": proposal::Uniform, Metropolis, lazy: true;
    /// A move at a uniform site, accepted with probability min(1, r).
    Metropolis = "metropolis": proposal::Uniform, Metropolis, lazy: false;
    /// A move at a uniform site, accepted with probability r/(1+r).
    Glauber = "glauber": proposal::Uniform, HeatBath, lazy: false;
    /// Tie/no-tie, for graphs: half of the proposals pick among the present edges.
    Tnt = "tnt": proposal::TieNoTie, Metropolis, lazy: false;
    /// A move at each site in turn, accepted with probability r/(1+r).
    Scan = "scan": proposal::Scan, HeatBath, lazy: false;
    /// ergm's default, for graphs: `Tnt`, but one step in four picks among the pairs that have a shared partner.
    Triadic = "triadic": proposal::Triadic, Metropolis, lazy: false;
    /// For sites that have two colours, as on a lattice. One step is a whole sweep: a move of `Scan` at every site of the
    /// first colour, and then at every other.
    Checkerboard = "checkerboard": proposal::Scan, HeatBath, lazy: false;
    /// For an [`Exchange`](crate::model::Exchange): two sites trade their values, so the number of ones stays.
    Swap = "swap": proposal::Uniform, Metropolis, lazy: false;
    /// For a graph model that [conserves](crate::model::Conserved) something: two edges trade their ends, or one edge moves.
    Switch = "switch": proposal::Uniform, Metropolis, lazy: false;
}

struct Parts {
    name: &'static str,
    site_choice: proposal::SiteChoice,
    acceptance: Acceptance,
    is_lazy: bool,
}

/// Generic code for [`Kernel::with_proposal`]. A closure cannot take a type.
pub(crate) trait WithProposal {
    type Output;

    fn call<P: Proposal>(self) -> Self::Output;
}

impl Kernel {
    /// Those whose step is at most one flip. Every graph model takes them.
    pub(crate) fn of_single_moves() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|kernel| kernel.check_single_moves().is_ok())
    }

    pub(crate) fn name(self) -> &'static str {
        self.parts().name
    }

    pub(crate) fn acceptance(self) -> Acceptance {
        self.parts().acceptance
    }

    pub(crate) fn is_lazy(self) -> bool {
        self.parts().is_lazy
    }

    /// Whether a step makes a move at every site.
    pub(crate) fn is_sweep(self) -> bool {
        self == Self::Checkerboard
    }

    /// Whether a step flips one site at a time.
    fn flips(self) -> bool {
        !matches!(self, Self::Swap | Self::Switch)
    }

    /// Refuses an exchange, for a family whose ones are not fixed.
    pub(crate) fn check_flips(self) -> Result<()> {
        require!(self != Self::Switch, "the {self} kernel is for a graph model with a `constraint`");
        require!(self.flips(), "the {self} kernel keeps the number of ones, so it needs their `density`");
        Ok(())
    }

    /// Refuses a sweep too, for a family whose sites have no colours.
    pub(crate) fn check_single_moves(self) -> Result<()> {
        self.check_flips()?;
        require!(
            !self.is_sweep(),
            "the {self} kernel is for spin systems: give `ising` or `hardcore`, or use `kernel = scan`"
        );
        Ok(())
    }

    /// The share of steps that are moves, unless they are sweeps.
    pub(crate) fn moves_per_step(self) -> f64 {
        if self.is_lazy() { 0.5 } else { 1.0 }
    }

    /// Whether each move picks its site uniformly.
    pub(crate) fn is_uniform(self) -> bool {
        self.flips() && self.parts().site_choice == proposal::SiteChoice::Uniform
    }

    /// Whether the site of a move depends on the time.
    pub(crate) fn goes_by_time(self) -> bool {
        self.parts().site_choice == proposal::SiteChoice::ByTime
    }

    /// Whether two copies of a chain can share each step's site.
    pub(crate) fn can_be_coupled(self) -> bool {
        self.flips() && self.parts().site_choice != proposal::SiteChoice::ByState
    }

    /// Whether a step flips its site for certain when the weight does not fall. Such a chain can
    /// remember the parity of its ones, and its coupled copies can pass each other.
    pub(crate) fn can_flip_surely(self) -> bool {
        self.flips() && self.acceptance() == Acceptance::Metropolis && !self.is_lazy()
    }

    /// Whether every step flips a site, if all states of these many sites are equally likely.
    pub(crate) fn is_periodic_when_flat(self, sites: u64) -> bool {
        self.can_flip_surely() && (self.can_be_coupled() || self == Self::Tnt && sites == 1)
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Kernel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|kernel| kernel.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| invalid!("`kernel` must be one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}
