//! The stationary laws of the hypercube.

use crate::error::{Result, require};
use crate::text::brief;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The most bits under a level-dependent target, whose table must fit one GPU binding.
const MAX_LEVELS: u32 = 1 << 22;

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
        require!(p > 0.0 && p < 1.0, "p must lie strictly between 0 and 1, not {}", brief(p));
        Ok(Self::theta(p / (1.0 - p)))
    }

    /// Independent bits with θ = e^−penalty.
    pub fn penalty(penalty: f64) -> Result<Self> {
        require!(penalty.abs() <= 700.0, "the penalty must lie between -700 and 700, not {}", brief(penalty));
        Ok(Self::theta(libm::exp(-penalty)))
    }

    /// θ, if it is the same at every level.
    pub(crate) fn constant_theta(&self) -> Option<f64> {
        match *self {
            Self::Constant { theta } => Some(theta),
            _ => None,
        }
    }

    pub(super) fn check(&self, n: u32) -> Result<()> {
        let is_ratio = |theta: f64| theta > 0.0 && theta.is_finite();
        match *self {
            Self::Constant { theta } => {
                require!(is_ratio(theta), "theta must be a finite number above 0, not {}", brief(theta));
                return Ok(());
            }
            Self::Levels { ref ratios } => {
                require!(ratios.len() == n as usize, "{} levels give n = {0}, not {n}", ratios.len());
                require!(ratios.iter().all(|&ratio| is_ratio(ratio)), "levels must be finite and above 0");
            }
            Self::CurieWeiss { beta, field } => {
                require!(beta.abs() <= 100.0, "beta must lie between -100 and 100, not {}", brief(beta));
                require!(
                    field.abs() <= 100.0,
                    "the field must lie between -100 and 100, not {}",
                    brief(field)
                );
            }
        }
        require!(n <= MAX_LEVELS, "a level-dependent target allows n up to {MAX_LEVELS}, not {n}");
        Ok(())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Constant { theta } => write!(formatter, "θ = {}", brief(theta)),
            Self::Levels { .. } => write!(formatter, "level-dependent θ"),
            Self::CurieWeiss { beta, field: 0.0 } => write!(formatter, "Curie–Weiss β = {}", brief(beta)),
            Self::CurieWeiss { beta, field } => {
                write!(formatter, "Curie–Weiss β = {}, h = {}", brief(beta), brief(field))
            }
        }
    }
}
