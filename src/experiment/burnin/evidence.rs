//! What one round shows about the distance to stationarity. Its end, from all starts, stands in for π.

use super::columns::Columns;
use super::history::History;
use super::pairs::Pairs;
use super::round::Round;
use super::sites::{SiteMemory, WITNESSES, WitnessDistances, stage_at_half};
use super::{Burnin, noise};
use crate::chain::Snapshot;
use crate::ensemble::EnsembleProgress;
use crate::estimate::{Distance, FoldedSample, Moments};
use crate::threads;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A difference counts once it is this many standard errors.
pub const SIGNIFICANT: f64 = 4.0;
/// The greatest of the distances of a settled start is seldom above this many,
const USUAL_NOISE: f64 = 2.5;
/// and a distance is clearly above ε if it passes that by this many.
const CLEAR_EXCESS: f64 = 3.0;

pub struct Evidence<'a> {
    pub burnin: &'a Burnin,
    pub round: &'a Round,
    pub columns: Columns,
    /// With the present stage.
    pub history: History,
    pub pairs: Pairs<'a>,
    /// For each column, its values from all starts at the end.
    pub ends: Vec<FoldedSample>,
    // These are dear, and most stages are decided without most of them.
    comparisons: Vec<OnceLock<Comparison>>,
    watched: OnceLock<Vec<Vec<Arc<Snapshot>>>>,
    witnesses: OnceLock<WitnessDistances>,
    site_memory: OnceLock<Option<SiteMemory>>,
}

/// The greatest distances at one time, over all columns.
#[derive(Clone, Copy, Default)]
struct Comparison {
    between_starts: Distance,
    /// Between a start and the end.
    to_end: Distance,
}

impl<'a> Evidence<'a> {
    pub fn new(burnin: &'a Burnin, progress: &'a [EnsembleProgress]) -> Self {
        let search = &burnin.search;
        let round = &search.round;
        let (origins, pairs) = progress.split_at(round.origin_sizes(burnin).len());
        let mut evidence = Self {
            burnin,
            round,
            columns: Columns::new(burnin),
            history: search.history.with_stage(origins),
            pairs: Pairs::new(burnin, pairs),
            ends: Vec::new(),
            comparisons: vec![OnceLock::new(); round.times.len()],
            watched: OnceLock::new(),
            witnesses: search.witnesses.clone().map(OnceLock::from).unwrap_or_default(),
            site_memory: search.site_memory.map(|memory| OnceLock::from(Some(memory))).unwrap_or_default(),
        };
        let end_of = |column| {
            FoldedSample::new(
                evidence
                    .starts()
                    .flat_map(|start| (0..).zip(evidence.values(start, evidence.last(), column))),
            )
        };
        evidence.ends = (0..evidence.columns.len()).map(end_of).collect();
        evidence
    }

    /// The place of the last time.
    pub fn last(&self) -> usize {
        self.round.times.len() - 1
    }

    /// The place of the time in the middle. That has a snapshot, if the round has any so early.
    pub fn middle(&self) -> usize {
        let stages = &self.history.snapshots;
        let steps = self.round.steps();
        let t = stage_at_half(stages, steps).map_or(steps / 2, |stage| stages[stage][0].t);
        let t = self.burnin.search.middle.unwrap_or(t);
        self.round.times.partition_point(|&time| time < t).min(self.last() - 1)
    }

    /// The steps from the middle to the end.
    pub fn lag(&self) -> u32 {
        self.round.steps() - self.round.times[self.middle()]
    }

    /// The places of the starts among the origins.
    pub fn starts(&self) -> Range<usize> {
        0..self.burnin.starts.len()
    }

    /// Those, and the controls.
    pub fn origins(&self) -> Range<usize> {
        0..self.history.observations[0].len()
    }

    pub fn values(&self, origin: usize, time: usize, column: usize) -> Vec<f64> {
        self.columns.values(&self.history.observations[time][origin], column)
    }

    /// A column's values from some origins.
    pub fn pooled(&self, origins: Range<usize>, time: usize, column: usize) -> Vec<f64> {
        origins.flat_map(|origin| self.values(origin, time, column)).collect()
    }

    /// A column's values from all starts at the end.
    pub fn end_values(&self, column: usize) -> Vec<f64> {
        self.pooled(self.starts(), self.last(), column)
    }

    pub fn moments(&self, origin: usize, time: usize, column: usize) -> Moments {
        Moments::of(&self.values(origin, time, column))
    }

    fn sample(&self, origin: usize, time: usize, column: usize) -> FoldedSample {
        FoldedSample::new((0..).zip(self.values(origin, time, column)))
    }

    /// Every combination of a start and a column.
    pub fn series(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.columns.len()).flat_map(|column| self.starts().map(move |start| (start, column)))
    }

    /// The lower bounds get the other half of the stage's chance of error.
    fn comparison_alpha(&self) -> f64 {
        let starts = self.starts().len();
        let statistics = self.columns.len() + if self.burnin.is_outdated() { 0 } else { WITNESSES };
        self.burnin.alpha() / 2.0 / (self.round.times.len() * statistics * starts * (starts + 1) / 2) as f64
    }

    fn comparison(&self, time: usize) -> &Comparison {
        self.comparisons[time].get_or_init(|| {
            let alpha = self.comparison_alpha();
            let mut greatest = Comparison::default();
            for (column, end) in self.ends.iter().enumerate() {
                let samples: Vec<_> = self.starts().map(|start| self.sample(start, time, column)).collect();
                for (start, sample) in samples.iter().enumerate() {
                    let to_others = samples[..start].iter().map(|other| other.distance(sample, alpha));
                    greatest.between_starts = to_others.fold(greatest.between_starts, Distance::max);
                    greatest.to_end = greatest.to_end.max(sample.distance(end, alpha));
                }
            }
            greatest
        })
    }

    /// The snapshots of each stage, with the model's watched products as further sites.
    fn watched_snapshots(&self) -> &[Vec<Arc<Snapshot>>] {
        let products = self.burnin.chain.family.watched_products();
        if products.is_empty() {
            return &self.history.snapshots;
        }
        let widen = |snapshot: &Arc<Snapshot>| Arc::new(snapshot.with_products(products));
        self.watched
            .get_or_init(|| self.history.snapshots.iter().map(|stage| threads::map(stage, widen)).collect())
    }

    pub fn witnesses(&self) -> &WitnessDistances {
        self.witnesses.get_or_init(|| {
            WitnessDistances::new(self.watched_snapshots(), self.starts().len(), self.comparison_alpha())
        })
    }

    /// The chance of error of each bound on a memory. All sites share a small one.
    pub fn memory_alpha(&self) -> f64 {
        0.01 / (100.0 + f64::from(self.burnin.watched_sites()))
    }

    /// That of the slowest site, if the round has a snapshot in its middle.
    pub fn site_memory(&self) -> Option<SiteMemory> {
        *self.site_memory.get_or_init(|| {
            let stages = self.watched_snapshots();
            let middle = &stages[stage_at_half(stages, self.round.steps())?];
            Some(SiteMemory::of_slowest(middle, stages.last()?, self.memory_alpha()))
        })
    }

    /// How far the worst start lies from the end, by the columns alone.
    pub fn by_columns(&self, time: usize) -> f64 {
        self.comparison(time).to_end.estimate
    }

    /// The same by the columns and the witnesses. A time without a snapshot takes the witnesses of the next.
    pub fn to_end(&self, time: usize) -> Distance {
        let witnessed = self.witnesses().of_starts.iter().find(|(t, _)| *t >= self.round.times[time]);
        witnessed.into_iter().map(|&(_, distance)| distance).fold(self.comparison(time).to_end, Distance::max)
    }

    /// How far an origin's columns lie from the end at some time.
    pub fn origin_to_end(&self, origin: usize, time: usize) -> f64 {
        let distance =
            |(column, end)| self.sample(origin, time, column).distance(end, self.comparison_alpha()).estimate;
        self.ends.iter().enumerate().map(distance).fold(0.0, f64::max)
    }

    /// That of the distance between some chains and the end.
    pub fn standard_error(&self, chains: u32) -> f64 {
        noise::standard_error(chains, self.round.chains.saturating_mul(self.starts().len() as u32))
    }

    /// The least distance of a start that its chains can tell from noise, and at least ε.
    pub fn resolution(&self) -> f64 {
        self.burnin.eps.max(USUAL_NOISE * self.standard_error(self.round.chains))
    }

    /// A distance between some chains and the end that ε and noise cannot explain.
    pub fn clear_distance(&self, chains: u32) -> f64 {
        self.burnin.eps + CLEAR_EXCESS * self.standard_error(chains)
    }

    /// Whether the starts end with the same statistics, as far as these chains can tell.
    pub fn starts_agree(&self) -> bool {
        let noise = noise::standard_error(self.round.chains, self.round.chains);
        self.comparison(self.last()).between_starts.estimate <= self.burnin.eps + SIGNIFICANT * noise
    }

    /// The first time at which a distance is down to ε or to the noise, after the last at which it is clearly above ε.
    /// There is none unless that is by the middle of the round.
    fn settling_of(&self, distance: impl Fn(usize) -> f64) -> Option<u32> {
        let chains = self.round.chains;
        let resolution = self.resolution();
        let unsettled = (0..=self.last()).rfind(|&time| distance(time) > self.clear_distance(chains));
        let time = (unsettled.map_or(0, |time| time + 1)..=self.middle())
            .find(|&time| distance(time) <= resolution)?;
        // Where nothing can tell a start from the law, the chain still needs a step.
        Some(self.round.times[time.max(1)])
    }

    /// When the columns from every start have become what they are at the end.
    pub fn settling_of_columns(&self) -> Option<u32> {
        if self.starts_agree() { self.settling_of(|time| self.by_columns(time)) } else { None }
    }

    /// When the witnesses have too. That cannot be shown before the first snapshot.
    pub fn settling_time(&self) -> Option<u32> {
        self.settling_of_columns()?;
        let settles = self.settling_of(|time| self.to_end(time).estimate)?;
        let first_snapshot = self.witnesses().of_starts.first().filter(|_| self.round.is_full);
        Some(first_snapshot.map_or(settles, |&(t, _)| settles.max(t)))
    }

    /// When the columns from each start have become what they are at its own end.
    pub fn own_settling_time(&self) -> Option<u32> {
        let ends: Vec<_> =
            self.series().map(|(start, column)| self.sample(start, self.last(), column)).collect();
        self.settling_of(|time| {
            let distance = |((start, column), end)| {
                self.sample(start, time, column).distance(end, self.comparison_alpha())
            };
            self.series().zip(&ends).map(distance).fold(Distance::default(), Distance::max).estimate
        })
    }

    /// At each time, a lower bound on the worst start's distance, if that at the end is at most `at_end`. By the triangle
    /// inequality, it is at least half the gap between two starts and half the gap to the end, and it never rises.
    pub fn lower_bounds(&self, at_end: f64) -> Vec<f64> {
        crate::threads::map(0..=self.last(), |time| self.comparison(time));
        let mut bounds = vec![0.0; self.last() + 2];
        for time in (0..=self.last()).rev() {
            let to_end = self.to_end(time).lower;
            let halved = self.comparison(time).between_starts.lower.max(to_end) / 2.0;
            bounds[time] = halved.max(to_end - at_end).max(bounds[time + 1]);
        }
        bounds.pop();
        bounds
    }

    /// A column and an origin whose mean moved in the second half of the round.
    pub fn drift(&self) -> Option<(usize, usize)> {
        let mut series =
            (0..self.columns.len()).flat_map(|column| self.origins().map(move |origin| (column, origin)));
        series.find(|&(column, origin)| {
            let [before, after] = [self.middle(), self.last()].map(|time| self.moments(origin, time, column));
            (after.mean - before.mean).abs() > SIGNIFICANT * before.se.hypot(after.se)
        })
    }
}
