//! The curves and the trajectories of a run's watched statistics.

use super::{Comparison, Run};
use crate::chain::doubles_of;
use crate::ensemble::{EnsembleProgress, Laws};
use crate::error::Result;
use crate::estimate::{Distance, Moments, ValueLaw};
use crate::exact::Enumerated;
use crate::experiment::{StatisticCurve, StatisticPoint};
use crate::threads;

/// Each watched statistic's curve, and its distances from its stationary law.
pub struct Statistics {
    pub curves: Vec<StatisticCurve>,
    /// By statistic, and then by time.
    distances: Vec<Vec<Option<Distance>>>,
}

impl Statistics {
    /// At each time, the lower bounds share the chance of error `alpha`.
    pub fn new(
        run: &Run,
        times: &[u32],
        progress: &[EnsembleProgress],
        comparison: Option<Comparison>,
        alpha: f64,
    ) -> Result<Self> {
        let names = &run.setup.watched.names;
        let Some(laws) = progress[0].tally.laws() else {
            return Ok(Self { curves: Vec::new(), distances: Vec::new() });
        };
        let references = stationary_laws(run, progress, comparison)?;
        let alpha = alpha / names.len() as f64;
        let of_statistic = |(index, name): (usize, &String)| {
            let reference = references.get(index);
            let at_time = |(&t, values): (&u32, &Vec<_>)| {
                let distance = reference.and_then(|reference| reference.distance(&values[index], alpha));
                let tv = distance.map(|distance| distance.estimate);
                (StatisticPoint { t, moments: Moments::of_counts(&values[index]), tv }, distance)
            };
            let (curve, distances) =
                threads::map(times.iter().zip(&laws.values), at_time).into_iter().unzip();
            (
                StatisticCurve { name: name.clone(), stationary: reference.map(|law| law.moments), curve },
                distances,
            )
        };
        let (curves, distances) = names.iter().enumerate().map(of_statistic).unzip();
        Ok(Self { curves, distances })
    }

    /// Each statistic that has a distance at the `time`-th observation, with that distance.
    pub fn at(&self, time: usize) -> impl Iterator<Item = (&str, Distance)> {
        self.curves
            .iter()
            .zip(&self.distances)
            .filter_map(move |(curve, distances)| Some((&curve.name[..], distances[time]?)))
    }
}

/// One for each statistic; or none, if nothing stands in for π. No mirror image of a statistic is known.
fn stationary_laws(
    run: &Run,
    progress: &[EnsembleProgress],
    comparison: Option<Comparison>,
) -> Result<Vec<ValueLaw>> {
    let at_end = |ensemble: &EnsembleProgress| {
        let last = ensemble.tally.laws().and_then(|laws| laws.values.last());
        last.into_iter().flatten().map(ValueLaw::of_chains).collect()
    };
    Ok(match comparison {
        Some(Comparison::Formula) if progress[1].finished() > 0 => at_end(&progress[1]),
        Some(Comparison::MetChains | Comparison::BurntInChains) => at_end(&progress[0]),
        Some(Comparison::Enumeration) => {
            let stationary = Enumerated::new(&run.setup.chain.simulator).stationary;
            run.setup
                .values_in_all_states()?
                .iter()
                .map(|values| ValueLaw::of_states(values, &stationary))
                .collect()
        }
        Some(Comparison::Formula | Comparison::MirroredChains) | None => Vec::new(),
    })
}

/// The ids of the traced chains; and their values at the first `times` times, by chain, time and statistic.
pub fn traces(laws: &Laws, times: usize) -> (Vec<u32>, Vec<Vec<Vec<f64>>>) {
    let words = 2 * laws.values[0].len();
    laws.traces()
        .map(|(id, trace)| {
            (id, trace.chunks(words).take(times).map(|row| doubles_of(row).collect()).collect())
        })
        .unzip()
}
