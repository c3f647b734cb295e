//! Chains on n bits whose target depends only on the number of ones.

mod compiled;
mod edits;
mod family;
mod fast_constant;
mod fast_levels;
mod horizon;
mod relaxation;
mod stationary;
mod target;
mod two_stage;

pub use compiled::Cube;
pub use family::{NAME, load};
pub use horizon::{CAP_MULTIPLE, LEAST_CAP, MAX_STEPS, step_cap};
pub use stationary::{JointLaw, LevelLaw};
pub use target::Target;

use super::growth::normal_profile;
use crate::error::{Result, require};
use crate::kernel::Kernel;
use crate::kernel::proposal::TieNoTie;
use serde::Serialize;
use std::fmt;

/// The most bits of a state.
pub const MAX_BITS: u32 = 1 << 24;

/// A Markov chain on n bits.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Model {
    n: u32,
    #[serde(flatten)]
    target: Target,
    kernel: Kernel,
}

impl Model {
    /// Checks the parameters.
    pub fn new(n: u32, target: Target, kernel: Kernel) -> Result<Self> {
        kernel.check_single_moves()?;
        require!(
            kernel.is_uniform(),
            "the {kernel} kernel is for graphs and spin systems, not for the hypercube"
        );
        Self::of_edges(n, target, kernel)
    }

    /// The same for the pairs of a graph, among which `tnt` can pick too. It can be solved, but not simulated.
    pub(crate) fn of_edges(n: u32, target: Target, kernel: Kernel) -> Result<Self> {
        require!((1..=MAX_BITS).contains(&n), "n must be from 1 to {MAX_BITS}, not {n}");
        require!(kernel.is_uniform() || kernel == Kernel::Tnt, "the {kernel} kernel treats sites unlike");
        target.check(n)?;
        Ok(Self { n, target, kernel })
    }

    /// The number of bits.
    pub fn n(&self) -> u32 {
        self.n
    }

    /// The stationary law.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The rule for one step.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// ln θ_level: the log ratio of the weights of states with `level + 1` and `level` ones.
    pub(crate) fn log_ratio(&self, level: u32) -> f64 {
        match self.target {
            Target::Constant { theta } => libm::log(theta),
            Target::Levels { ref ratios } => libm::log(ratios[level as usize]),
            Target::CurieWeiss { beta, field } => {
                let n = f64::from(self.n);
                2.0 * beta * (2.0 * f64::from(level) - n + 1.0) / n + 2.0 * field
            }
        }
    }

    /// The chances that a move on a zero, and on a one, is accepted in a state with `ones` ones.
    pub(crate) fn acceptances(&self, ones: u32) -> [f64; 2] {
        let log_ratio = |level: u32| match self.kernel {
            Kernel::Tnt => {
                self.log_ratio(level) + libm::log(TieNoTie::removal_odds((level + 1).into(), self.n.into()))
            }
            _ => self.log_ratio(level),
        };
        let up = if ones < self.n { self.kernel.acceptance().chance(log_ratio(ones)) } else { 0.0 };
        let down = if ones > 0 { self.kernel.acceptance().chance(-log_ratio(ones - 1)) } else { 0.0 };
        [up, down]
    }

    /// The chances that one step flips a given zero, and a given one, of a state with `ones` ones.
    pub(crate) fn flip_chances(&self, ones: u32) -> [f64; 2] {
        let [up, down] = self.acceptances(ones);
        let pick = self.kernel.moves_per_step() / f64::from(self.n);
        match self.kernel {
            Kernel::Tnt if ones > 0 => [up * pick / 2.0, down * (pick + 1.0 / f64::from(ones)) / 2.0],
            _ => [up * pick, down * pick],
        }
    }

    /// The chance that one step of the sites coupling settles a given site on which two states
    /// with about `ones` ones differ. Under `metropolis` both may flip, and still differ.
    pub(crate) fn settling_chance(&self, ones: u32) -> f64 {
        let level = ones.min(self.n - 1);
        let [up, down] = [self.flip_chances(level)[0], self.flip_chances(level + 1)[1]];
        if self.kernel.can_flip_surely() { (up - down).abs() } else { up + down }
    }

    /// Whether every step flips a bit, so that the parity of S gives away the parity of t.
    pub(crate) fn is_periodic(&self) -> bool {
        self.kernel.is_periodic_when_flat(self.n.into())
            && (0..self.n).all(|level| self.log_ratio(level) == 0.0)
    }

    /// The constant c of a cutoff at c·n ln n from the worst start, where theory gives one.
    pub(crate) fn cutoff_constant(&self) -> Option<f64> {
        match (&self.target, self.kernel) {
            _ if self.is_periodic() => None,
            (&Target::Constant { theta }, Kernel::Lazy | Kernel::Metropolis) => {
                Some(0.5 / self.kernel.moves_per_step() / (1.0 + theta.min(theta.recip())))
            }
            (Target::Constant { .. }, Kernel::Glauber) => Some(0.5),
            (&Target::CurieWeiss { beta, field: 0.0 }, Kernel::Glauber) if (0.0..1.0).contains(&beta) => {
                Some(0.5 / (1.0 - beta))
            }
            _ => None,
        }
    }

    /// The limit, as n grows, of TV at c·n steps past the cutoff time, for constant θ. It holds
    /// from [`Self::slower_end`].
    pub(crate) fn limit_profile(&self, c: f64) -> Option<f64> {
        let theta = self.target.constant_theta()?;
        Some(normal_profile(theta.max(theta.recip()).sqrt(), self.cutoff_constant()?, c))
    }
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "n = {}, {}, {}", self.n, self.target, self.kernel)
    }
}
