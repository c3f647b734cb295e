//! The curves and the trajectories of a run's watched statistics.

use super::{Comparison, Run};
use crate::chain::doubles_of;
use crate::ensemble::{EnsembleProgress, Laws};
use crate::error::Result;
use crate::estimate::{Distance, Moments, ValueLaw};
use crate::exact::Enumerated;
use crate::experiment::{StatisticCurve, StatisticPoint};
use crate::threads;

/// Each watched statistic's curve, and the distances of those and of the extra ones from their stationary laws.
#[derive(Default)]
pub struct Statistics {
    pub curves: Vec<StatisticCurve>,
    /// Each name, with the distances by time.
    distances: Vec<(String, Vec<Option<Distance>>)>,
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
        let Some(laws) = progress[0].tally.laws() else { return Ok(Self::default()) };
        let watched = &run.setup.watched.names;
        let names: Vec<_> = run.statistic_names().collect();
        let references = stationary_laws(run, progress, comparison)?;
        let alpha = alpha / names.len() as f64;
        let by_time: Vec<Vec<_>> = threads::map(0..times.len(), |time| {
            laws.at(time)
                .zip(&references)
                .map(|(counts, reference)| reference.distance(counts, alpha))
                .collect()
        });
        let over_time =
            |index: usize| by_time.iter().map(move |at_time| at_time.get(index).copied().flatten());
        let curve = |(index, name): (usize, &String)| {
            let point = |((&t, values), distance): ((&u32, &Vec<_>), Option<Distance>)| StatisticPoint {
                t,
                moments: Moments::of_counts(&values[index]),
                tv: distance.map(|distance| distance.estimate),
            };
            StatisticCurve {
                name: name.clone(),
                stationary: references.get(index).map(|law| law.moments),
                curve: times.iter().zip(&laws.values).zip(over_time(index)).map(point).collect(),
            }
        };
        Ok(Self {
            curves: watched.iter().enumerate().map(curve).collect(),
            distances: (0..)
                .zip(names)
                .map(|(index, name)| (name.into(), over_time(index).collect()))
                .collect(),
        })
    }

    /// Each statistic that has a distance at the `time`-th observation, with that distance.
    pub fn at(&self, time: usize) -> impl Iterator<Item = (&str, Distance)> {
        self.distances.iter().filter_map(move |(name, distances)| Some((&name[..], distances[time]?)))
    }

    /// The estimates of the `index`-th statistic over time, if it has any.
    pub fn estimates_of(&self, index: usize) -> Option<Vec<f64>> {
        self.distances[index].1.iter().map(|distance| Some(distance.as_ref()?.estimate)).collect()
    }
}

/// One for each statistic; or none, if nothing stands in for π. No mirror image of a statistic is known.
pub fn stationary_laws(
    run: &Run,
    progress: &[EnsembleProgress],
    comparison: Option<Comparison>,
) -> Result<Vec<ValueLaw>> {
    let at_end = |ensemble: &EnsembleProgress| {
        let last = ensemble.tally.laws().map(|laws| laws.at(laws.values.len() - 1));
        last.into_iter().flatten().map(ValueLaw::of_chains).collect()
    };
    Ok(match comparison {
        Some(Comparison::Formula | Comparison::DirectDraws) if progress[1].finished() > 0 => {
            at_end(&progress[1])
        }
        Some(Comparison::MetChains | Comparison::BurntInChains) => at_end(&progress[0]),
        Some(Comparison::Enumeration) => {
            let stationary = Enumerated::new(&run.setup.chain.simulator).stationary;
            run.setup
                .values_in_all_states(run.survey.extra())?
                .iter()
                .map(|values| ValueLaw::of_states(values, &stationary))
                .collect()
        }
        Some(Comparison::Formula | Comparison::DirectDraws | Comparison::MirroredChains) | None => Vec::new(),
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
