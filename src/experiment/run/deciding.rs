//! The law of the statistic that decides a curve, over time and under what stands in for π.

use super::against_sample::{last_histogram, standing_in};
use super::report::COUNTS;
use super::statistics::stationary_laws;
use super::{Comparison, Run};
use crate::ensemble::EnsembleProgress;
use crate::error::Result;
use crate::estimate::{ALPHA, ValueLaw};
use crate::exact::Enumerated;
use crate::histogram::Histogram;
use crate::model::{JointLaw, Start};
use std::collections::BTreeMap;

/// The masses of the values of S, and of those of d.
type Marginals = [BTreeMap<u32, f64>; 2];

/// A witness, the place of the time at which it decides, and what it is compared with.
#[derive(Clone, Debug)]
pub struct Decider {
    pub witness: String,
    pub time: usize,
    pub comparison: Option<Comparison>,
}

pub struct DecidingLaws {
    pub name: String,
    pub by_time: Vec<ValueLaw>,
    pub stationary: Option<ValueLaw>,
}

impl DecidingLaws {
    /// At some places among the times of a run. Of (S, d), it takes the one that lies farther from π.
    pub fn new(run: &Run, progress: &[EnsembleProgress], decider: &Decider, times: &[usize]) -> Result<Self> {
        let &Decider { ref witness, time, comparison } = decider;
        if let Some(laws) = progress[0].tally.laws().filter(|_| witness != COUNTS) {
            let each =
                run.statistic_names().zip(stationary_laws(run, progress, comparison)?).zip(laws.at(time));
            // The learned witnesses share one name.
            let named = each.enumerate().filter(|(_, ((name, _), _))| name == witness);
            let distances = named.filter_map(|(place, ((_, law), counts))| {
                Some((law.distance(counts, ALPHA)?.estimate, place, law))
            });
            if let Some((_, place, stationary)) =
                distances.max_by(|first, second| first.0.total_cmp(&second.0))
            {
                let by_time =
                    times.iter().filter_map(|&time| laws.at(time).nth(place)).map(ValueLaw::of_chains);
                return Ok(Self {
                    name: witness.clone(),
                    by_time: by_time.collect(),
                    stationary: Some(stationary),
                });
            }
        }
        let histograms: Vec<_> =
            times.iter().map(|&time| marginals(cells(&progress[0].tally.histograms()[time]))).collect();
        let stationary =
            comparison.map(|comparison| stationary_counts(run, progress, comparison)).transpose()?;
        let ones = if run.setup.chain.network().is_some() { "the edges" } else { "the ones S" };
        let [of_ones, of_distance] =
            [(0, ones), (1, "the distance d from the start")].map(|(part, name)| Self {
                name: name.into(),
                by_time: histograms.iter().map(|counts| law_of(&counts[part])).collect(),
                stationary: stationary.as_ref().map(|counts| law_of(&counts[part])),
            });
        // From all ones or all zeros the two say the same, and S is the plainer.
        let has_distance = run.setup.start != Start::Random;
        Ok(if has_distance && of_distance.travel() > 1.01 * of_ones.travel() { of_distance } else { of_ones })
    }

    /// How far its mean lies from the last law, in that law's standard deviations, summed over time.
    fn travel(&self) -> f64 {
        let end = self.stationary.as_ref().unwrap_or(&self.by_time[self.by_time.len() - 1]).moments;
        self.by_time.iter().map(|law| ((law.moments.mean - end.mean).abs() / end.sd.max(0.5)).min(4.0)).sum()
    }
}

fn marginals(cells: impl Iterator<Item = ([u32; 2], f64)>) -> Marginals {
    let mut marginals = Marginals::default();
    for (counts, mass) in cells.filter(|&(_, mass)| mass > 0.0) {
        marginals
            .iter_mut()
            .zip(counts)
            .for_each(|(masses, count)| *masses.entry(count).or_default() += mass);
    }
    marginals
}

fn law_of(masses: &BTreeMap<u32, f64>) -> ValueLaw {
    let total: f64 = masses.values().sum();
    let (values, masses): (Vec<_>, Vec<_>) =
        masses.iter().map(|(&value, mass)| (f64::from(value), mass / total)).unzip();
    ValueLaw::of_states(&values, &masses)
}

fn cells(histogram: &Histogram) -> impl Iterator<Item = ([u32; 2], f64)> {
    histogram.cells().iter().map(|cell| ([cell.ones, cell.distance], cell.total() as f64))
}

fn stationary_counts(run: &Run, progress: &[EnsembleProgress], comparison: Comparison) -> Result<Marginals> {
    let (chain, sites) = (&run.setup.chain, run.setup.chain.sites());
    if let Some(levels) = chain.levels() {
        return Ok(of_formula(&JointLaw::of_levels(levels, sites, run.setup.start_ones())));
    }
    if comparison == Comparison::Enumeration {
        let origin = run.setup.origin_number()? as u32;
        let of_state =
            |(state, mass): (u32, f64)| ([state.count_ones(), (state ^ origin).count_ones()], mass);
        return Ok(marginals((0..).zip(Enumerated::new(&chain.simulator).stationary).map(of_state)));
    }
    let sample = last_histogram(standing_in(progress, comparison));
    let mirrored = cells(sample).map(|(counts, mass)| (counts.map(|count| sites - count), mass));
    Ok(if chain.family.is_symmetric() {
        marginals(cells(sample).chain(mirrored))
    } else {
        marginals(cells(sample))
    })
}

/// Without the far tails.
fn of_formula(law: &JointLaw) -> Marginals {
    let reach = (5.0 * law.kept_sd()) as u32 + 2;
    let at_level = |ones: u32| {
        let (possible, typical) = (law.kept_range(ones), law.typical_kept(ones));
        let likely =
            typical.saturating_sub(reach).max(*possible.start())..=(typical + reach).min(*possible.end());
        likely.map(move |kept| ([ones, law.start() + ones - 2 * kept], law.mass(ones, kept)))
    };
    marginals(law.levels.bulk(1e-5).flat_map(at_level))
}
