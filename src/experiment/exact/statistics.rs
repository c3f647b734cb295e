//! The exact laws of a small model's watched statistics.

use super::{Exact, MOST_STEPS};
use crate::chain::FlipTable;
use crate::error::{Result, require};
use crate::estimate::{Moments, rounding_among};
use crate::exact::{self, Enumerated};
use crate::experiment::{Extra, Setup, StatisticCurve, StatisticPoint};
use crate::progress::Meter;
use crate::threads;

impl Exact {
    pub(super) fn check_statistics(&self) -> Result<()> {
        let Setup { chain, watched, times, .. } = &self.setup;
        if watched.is_empty() {
            return Ok(());
        }
        require!(watched.traces == 0, "an exact curve has no chains, and so no `traces`");
        require!(!self.worst, "statistics are followed from one `start`, and not from the worst");
        require!(
            self.is_small(),
            "this model has {} sites, and exact statistics take up to {}; measure them with `run()`",
            chain.sites(),
            FlipTable::MAX_SITES
        );
        let steps = times.check()?.unwrap_or(0);
        require!(steps <= MOST_STEPS[0], "exact statistics may have up to {} steps", MOST_STEPS[0]);
        exact::check_work(f64::from(steps) * self.enumerated_work_per_step())
    }

    /// The watched statistics at ascending times.
    pub(super) fn statistics(&self, times: &[u32], meter: &Meter) -> Result<Vec<StatisticCurve>> {
        if self.setup.watched.is_empty() {
            return Ok(Vec::new());
        }
        let enumerated = Enumerated::new(&self.setup.chain.simulator);
        let stationary = &enumerated.stationary;
        let begin = |(name, values): (&String, Vec<f64>)| {
            let mut by_value: Vec<_> = (0..values.len()).collect();
            by_value.sort_by(|&first, &second| values[first].total_cmp(&values[second]));
            let moments = Some(Moments::of_masses(&values, stationary));
            (StatisticCurve { name: name.clone(), stationary: moments, curve: Vec::new() }, values, by_value)
        };
        let mut statistics: Vec<_> = self
            .setup
            .watched
            .names
            .iter()
            .zip(self.setup.values_in_all_states(&Extra::NONE)?)
            .map(begin)
            .collect();
        enumerated.follow(self.start_number()?, |t, law| {
            if times.binary_search(&t).is_ok() {
                threads::map(&mut statistics, |(statistic, values, by_value)| {
                    let rounding = rounding_among(values.iter().copied());
                    let excess = |alike: &[usize]| {
                        alike.iter().map(|&state| law[state] - stationary[state]).sum::<f64>().max(0.0)
                    };
                    let tv: f64 = by_value
                        .chunk_by(|&first, &second| values[second] - values[first] <= rounding)
                        .map(excess)
                        .sum();
                    statistic.curve.push(StatisticPoint {
                        t,
                        moments: Moments::of_masses(values, law),
                        tv: Some(tv.min(1.0)),
                    });
                });
            }
            meter.check().map(|()| Some(&t) < times.last())
        })?;
        Ok(statistics.into_iter().map(|(statistic, ..)| statistic).collect())
    }
}
