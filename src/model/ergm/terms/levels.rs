//! Which of an attribute's levels a term has statistics for, as ergm's `levels` chooses them.

use crate::error::{Result, invalid, require};
use crate::graph::Network;
use crate::model::ergm::statistics::{Role, Statistic};
use crate::model::ergm::values::Value;
use crate::text::normalised;

/// A choice among some levels.
#[derive(Clone)]
pub struct Selection {
    value: Value,
    /// The argument that made it, for errors.
    argument: String,
}

impl Selection {
    pub fn new(value: Value, argument: String) -> Result<Self> {
        if let Value::Numbers(places) = &value {
            let has_one_sign =
                places.iter().all(|&place| place >= 0.0) || places.iter().all(|&place| place <= 0.0);
            require!(
                has_one_sign && places.iter().all(|place| place.fract() == 0.0),
                "{argument} must be whole numbers of one sign, which count the levels; for the values themselves, write I(…)"
            );
        }
        Ok(Self { value, argument })
    }

    /// The choice that ergm's older `base` makes: all but these.
    pub fn of_base(self) -> Result<Self> {
        match self.value {
            Value::Numbers(places) => {
                Ok(Self { value: Value::Numbers(places.iter().map(|place| -place).collect()), ..self })
            }
            Value::Null => Ok(self),
            _ => Err(invalid!("{} must count the levels to leave out", self.argument)),
        }
    }

    /// Whether it names its levels.
    pub fn is_by_name(&self) -> bool {
        matches!(self.value, Value::Texts(_))
    }

    /// The places of the chosen levels, in the order in which they were asked for.
    pub fn places(&self, labels: &[String]) -> Result<Vec<usize>> {
        let Self { value, argument } = self;
        let all = 0..labels.len();
        let known = || format!("{:?}", &labels[..labels.len().min(20)]);
        let places: Vec<_> = match value {
            Value::Null => all.collect(),
            Value::Flags(flags) => all.filter(|place| flags[place % flags.len()]).collect(),
            Value::Numbers(numbers) if numbers.iter().all(|&number| number <= 0.0) => {
                all.filter(|&place| !numbers.contains(&-((place + 1) as f64))).collect()
            }
            Value::Numbers(numbers) => {
                require!(
                    numbers.iter().all(|&number| number <= labels.len() as f64),
                    "{argument} counts the levels, and there are only {}: {}; for the values themselves, write I(…)",
                    labels.len(),
                    known()
                );
                numbers.iter().filter_map(|&number| (number as usize).checked_sub(1)).collect()
            }
            Value::Texts(names) => {
                let place = |name: &String| {
                    let place = labels.iter().position(|label| *label == normalised(name));
                    place.ok_or_else(|| invalid!("{argument} names {name:?}, but the levels are {}", known()))
                };
                names.iter().map(place).collect::<Result<_>>()?
            }
        };
        require!(!places.is_empty(), "{argument} leaves none of the levels {}", known());
        Ok(places)
    }

    /// The same, where no name of a statistic will show which levels they were.
    pub fn certain_places(&self, labels: &[String], is_order_certain: bool) -> Result<Vec<usize>> {
        let places = self.places(labels)?;
        require!(
            is_order_certain || self.is_by_name() || places.len() == labels.len(),
            "R may order the levels {labels:?} otherwise, so give {} by name",
            self.argument
        );
        Ok(places)
    }
}

/// The statistics of some levels, out of those of all. Without a choice, the first `baselines` are left out.
///
/// If R might have meant other levels or another order, those that were left out stay on as baselines, so
/// that the names of the coefficients can choose.
pub fn choose(
    all: Vec<Statistic>,
    chosen: Option<Vec<usize>>,
    baselines: usize,
    is_order_certain: bool,
) -> Vec<Statistic> {
    let with_role = |place: usize, role| Statistic { role, ..all[place].clone() };
    let level = |is_baseline| Role::Level { is_baseline, is_order_certain };
    match chosen {
        None => (0..all.len()).map(|place| with_role(place, level(place < baselines))).collect(),
        Some(chosen) if is_order_certain => {
            chosen.into_iter().map(|place| with_role(place, Role::Plain)).collect()
        }
        Some(chosen) => {
            let others = (0..all.len())
                .filter(|place| !chosen.contains(place))
                .map(|place| with_role(place, level(true)));
            chosen.iter().map(|&place| with_role(place, level(false))).chain(others).collect()
        }
    }
}

/// Refuses a statistic for each of so many levels that their values for each vertex would fill the memory.
pub fn check_count(name: &str, labels: &[String], network: &Network) -> Result<()> {
    const MOST_VALUES: usize = 1 << 25;
    let most = MOST_VALUES / network.names().len();
    require!(
        labels.len() <= most,
        "on this many vertices, a term may have a statistic for up to {most} levels, and {name:?} has {}",
        labels.len()
    );
    Ok(())
}
