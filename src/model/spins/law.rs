//! The stationary laws of spin systems.

use crate::model::SweepParameter;
use crate::text::brief;
use serde::{Deserialize, Serialize};
use std::fmt;

/// The weight of a spin system's state. J and h come from its [`Interactions`](crate::graph::Interactions).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "target", rename_all = "lowercase")]
#[non_exhaustive]
pub enum SpinLaw {
    /// exp(β (Σ J s s + Σ h s) + H Σ s), where the first sum is over pairs.
    Ising {
        /// The inverse temperature β.
        beta: f64,
        /// The uniform field H.
        field: f64,
        /// The values of a spin s.
        #[serde(rename = "spins")]
        coding: Coding,
    },
    /// λ^S for a state with S occupied sites, no two of them neighbours. Other states have no weight.
    HardCore {
        /// λ.
        fugacity: f64,
    },
}

/// The two values of a spin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coding {
    /// −1 and +1, as in physics.
    #[default]
    #[serde(rename = "pm1")]
    PlusMinus,
    /// 0 and 1, as in psychometrics.
    #[serde(rename = "01")]
    ZeroOne,
}

impl Coding {
    pub(crate) const ALL: [Self; 2] = [Self::PlusMinus, Self::ZeroOne];

    pub(crate) fn name(self) -> &'static str {
        if self == Self::PlusMinus { "pm1" } else { "01" }
    }

    /// The spin of a site.
    pub fn spin(self, is_one: bool) -> i8 {
        if is_one { 1 } else { -i8::from(self == Self::PlusMinus) }
    }
}

impl SpinLaw {
    /// The Ising model with ±1 spins and no uniform field.
    pub fn ising(beta: f64) -> Self {
        Self::Ising { beta, field: 0.0, coding: Coding::PlusMinus }
    }

    /// The weights of the ones and the energy in the log of π; or none, if that only repeats one of the two.
    pub(crate) fn coefficients(self) -> Option<Vec<f64>> {
        match self {
            Self::Ising { beta, field, coding } if field != 0.0 => {
                Some(vec![if coding == Coding::PlusMinus { 2.0 * field } else { field }, -beta])
            }
            _ => None,
        }
    }

    /// How a site that is 0 is called, and one that is 1.
    pub(crate) fn site_labels(self) -> [String; 2] {
        match self {
            Self::HardCore { .. } => ["empty".into(), "occupied".into()],
            Self::Ising { coding, .. } => [format!("spin {}", coding.spin(false)), "spin +1".into()],
        }
    }

    pub(crate) fn parameter(self) -> SweepParameter {
        match self {
            Self::Ising { beta, .. } => SweepParameter { beta: Some(beta), ..SweepParameter::default() },
            Self::HardCore { fugacity } => {
                SweepParameter { fugacity: Some(fugacity), ..SweepParameter::default() }
            }
        }
    }

    /// The values of its spins.
    pub fn coding(self) -> Coding {
        if let Self::Ising { coding, .. } = self { coding } else { Coding::ZeroOne }
    }
}

impl fmt::Display for SpinLaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::HardCore { fugacity } => write!(formatter, "hard-core, λ = {}", brief(fugacity)),
            Self::Ising { beta, field, coding } => {
                let coding = if coding == Coding::ZeroOne { " with 0/1 spins" } else { "" };
                write!(formatter, "Ising{coding}, β = {}", brief(beta))?;
                if field == 0.0 { Ok(()) } else { write!(formatter, ", H = {}", brief(field)) }
            }
        }
    }
}
