//! Chains on n bits whose target depends only on the number of ones.

use super::kernel::{Kernel, tnt_removal_odds};
use crate::error::{Result, require};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The most bits of a state.
pub const MAX_BITS: u32 = 1 << 24;
/// The most bits under a level-dependent target, whose table must fit one GPU binding.
pub const MAX_LEVELS: u32 = 1 << 22;

/// The stationary law, given by the weight of a state with S ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "target", rename_all = "kebab-case")]
pub enum Target {
    /// θ^S.
    Constant {
        /// The odds that a bit is one.
        theta: f64,
    },
    /// θ₀ θ₁ … θ_{S−1}.
    Levels {
        /// The ratio of the weights of each level and the one below.
        ratios: Vec<f64>,
    },
    /// exp(β m²/2n + h m), with m = 2S − n.
    CurieWeiss {
        /// The inverse temperature β.
        beta: f64,
        /// The external field h.
        field: f64,
    },
}

impl Target {
    /// Independent bits, each one with odds θ.
    pub fn theta(theta: f64) -> Self {
        Self::Constant { theta }
    }

    /// Independent bits, each one with probability p.
    pub fn probability(p: f64) -> Result<Self> {
        require!(p > 0.0 && p < 1.0, "p must lie strictly between 0 and 1, not {p}");
        Ok(Self::theta(p / (1.0 - p)))
    }

    /// Independent bits with θ = e^−penalty.
    pub fn penalty(penalty: f64) -> Result<Self> {
        require!(penalty.abs() <= 700.0, "the penalty must lie between -700 and 700, not {penalty}");
        Ok(Self::theta(libm::exp(-penalty)))
    }

    /// θ, if it is the same at every level.
    pub fn constant_theta(&self) -> Option<f64> {
        match *self {
            Self::Constant { theta } => Some(theta),
            _ => None,
        }
    }

    fn check(&self, n: u32) -> Result<()> {
        let is_ratio = |theta: f64| theta > 0.0 && theta.is_finite();
        match *self {
            Self::Constant { theta } => {
                require!(is_ratio(theta), "theta must be a finite number above 0, not {theta}");
                return Ok(());
            }
            Self::Levels { ref ratios } => {
                require!(ratios.len() == n as usize, "{} levels give n = {0}, not {n}", ratios.len());
                require!(ratios.iter().all(|&ratio| is_ratio(ratio)), "levels must be finite and above 0");
            }
            Self::CurieWeiss { beta, field } => {
                require!(beta.abs() <= 100.0, "beta must lie between -100 and 100, not {beta}");
                require!(field.abs() <= 100.0, "the field must lie between -100 and 100, not {field}");
            }
        }
        require!(n <= MAX_LEVELS, "a level-dependent target allows n up to {MAX_LEVELS}, not {n}");
        Ok(())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Constant { theta } if (1e-3..1e6).contains(&theta) => {
                write!(formatter, "θ = {}", (theta * 1e6).round() / 1e6)
            }
            Self::Constant { theta } => write!(formatter, "θ = {theta:.3e}"),
            Self::Levels { .. } => write!(formatter, "level-dependent θ"),
            Self::CurieWeiss { beta, field: 0.0 } => write!(formatter, "Curie–Weiss β = {beta}"),
            Self::CurieWeiss { beta, field } => write!(formatter, "Curie–Weiss β = {beta}, h = {field}"),
        }
    }
}

/// Where the chains start. By symmetry only the number of ones matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// All bits one.
    #[default]
    Ones,
    /// All bits zero.
    Zeros,
    /// This many ones.
    Weight(u32),
}

impl Start {
    /// The number of ones among n bits.
    pub fn weight(self, n: u32) -> Result<u32> {
        let weight = match self {
            Self::Ones => n,
            Self::Zeros => 0,
            Self::Weight(weight) => weight,
        };
        require!(weight <= n, "a start with {weight} ones does not fit in n = {n} bits");
        Ok(weight)
    }
}

/// A Markov chain on n bits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    n: u32,
    #[serde(flatten)]
    target: Target,
    kernel: Kernel,
}

impl Model {
    /// Checks the parameters.
    pub fn new(n: u32, target: Target, kernel: Kernel) -> Result<Self> {
        require!((1..=MAX_BITS).contains(&n), "n must be from 1 to {MAX_BITS}, not {n}");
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
    pub fn log_ratio(&self, level: u32) -> f64 {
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
                self.log_ratio(level) + libm::log(tnt_removal_odds((level + 1).into(), self.n.into()))
            }
            _ => self.log_ratio(level),
        };
        let up = if ones < self.n { self.kernel.acceptance(log_ratio(ones)) } else { 0.0 };
        let down = if ones > 0 { self.kernel.acceptance(-log_ratio(ones - 1)) } else { 0.0 };
        [up, down]
    }

    /// The chances that one step flips a given zero, and a given one, of a state with `ones` ones.
    pub fn flip_chances(&self, ones: u32) -> [f64; 2] {
        let [up, down] = self.acceptances(ones);
        let pick = self.kernel.moves_per_step() / f64::from(self.n);
        match self.kernel {
            Kernel::Tnt if ones > 0 => [up * pick / 2.0, down * (pick + 1.0 / f64::from(ones)) / 2.0],
            _ => [up * pick, down * pick],
        }
    }

    /// The chance that one step of the sites coupling settles a given site on which two states
    /// with about `ones` ones differ. Under `metropolis` both may flip, and still differ.
    pub fn settling_chance(&self, ones: u32) -> f64 {
        let level = ones.min(self.n - 1);
        let [up, down] = [self.flip_chances(level)[0], self.flip_chances(level + 1)[1]];
        if self.kernel == Kernel::Metropolis { (up - down).abs() } else { up + down }
    }

    /// Whether every step flips a bit, so that the parity of S gives away the parity of t.
    pub fn is_periodic(&self) -> bool {
        let never_holds = self.kernel == Kernel::Metropolis || (self.kernel == Kernel::Tnt && self.n == 1);
        never_holds && (0..self.n).all(|level| self.log_ratio(level) == 0.0)
    }

    /// The constant c of a cutoff at c·n ln n from the worst start, where theory gives one.
    pub fn cutoff_constant(&self) -> Option<f64> {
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

    /// The predicted cutoff time c·n ln n from the worst start.
    pub fn cutoff_time(&self) -> Option<f64> {
        let n = f64::from(self.n);
        Some(self.cutoff_constant()? * n * libm::log(n))
    }

    /// The number of ones of the least likely state under constant θ: 0 if θ > 1, and otherwise n.
    pub fn least_likely_end(&self) -> u32 {
        if self.target.constant_theta() > Some(1.0) { 0 } else { self.n }
    }

    /// The limit, as n grows, of TV at c·n steps past the cutoff time, for constant θ. It holds
    /// from [`Self::least_likely_end`].
    pub fn limit_profile(&self, c: f64) -> Option<f64> {
        let theta = self.target.constant_theta()?;
        let decay = libm::exp(-c / (2.0 * self.cutoff_constant()?));
        Some(libm::erf(decay / (8.0 * theta.min(theta.recip())).sqrt()))
    }
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "n = {}, {}, {}", self.n, self.target, self.kernel)
    }
}
