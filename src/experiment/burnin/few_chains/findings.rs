//! What the latest round of a few chains shows, and what speaks against it.

use super::decay::{Decay, SIGNIFICANT, Series, Settled, distance};
use super::{BURNINS, EVEN_TIMES, FewChains, probes, sparse, times};
use crate::ensemble::EnsembleProgress;
use crate::estimate::Moments;
use crate::experiment::burnin::checks::Doubt;
use crate::experiment::burnin::{Burnin, NotMixedReason};
use crate::model::OUTGROWN;
use crate::text::{count, significant};
use std::ops::Range;

/// The burn-in aims at this share of ε, since the statistics show only a part of the distance.
const MARGIN: f64 = 0.7;

/// The chains from one start or probe.
pub struct Group {
    /// As a sentence has it after "from".
    pub origin: String,
    pub times: Vec<u32>,
    /// One for each column.
    pub columns: Vec<Series>,
    has_outgrown: bool,
}

impl Group {
    fn new(origin: String, steps: u32, columns: usize, progress: &EnsembleProgress) -> Self {
        let (rows, times) = (progress.tally.rows(), times(steps));
        let ends = rows.values(times.len() - 1, 0);
        let has_outgrown = ends.contains(&OUTGROWN);
        // The round ends where the first chain has outgrown its room.
        let shown = (0..times.len()).take_while(|&time| !rows.values(time, 0).contains(&OUTGROWN)).count();
        let series = |column| (0..shown).map(|time| rows.values(time, column)).collect();
        Self {
            origin,
            times: times[..shown].to_vec(),
            columns: (0..columns).map(series).collect(),
            has_outgrown,
        }
    }

    /// The places of its times from one share of its round to another, without the first.
    fn window(&self, from: f64, to: f64) -> Range<usize> {
        let place = |share: f64| self.times.len() - ((1.0 - share) * f64::from(EVEN_TIMES)) as usize;
        place(from)..place(to)
    }

    /// Each chain's mean over such a window. Those are independent.
    fn chain_means(&self, column: usize, from: f64, to: f64) -> Vec<f64> {
        let rows = &self.columns[column][self.window(from, to)];
        (0..rows[0].len())
            .map(|chain| rows.iter().map(|row| row[chain]).sum::<f64>() / rows.len() as f64)
            .collect()
    }
}

pub struct Findings<'a> {
    pub request: &'a Burnin,
    pub names: Vec<String>,
    /// The starts of the latest round.
    pub starts: Vec<Group>,
    pub probes: Vec<(String, Group)>,
    /// Beside the main round, the scouts from the starts.
    scouts: Vec<Group>,
    /// For each column, unless a chain has outgrown its room.
    pub settled: Vec<Settled>,
    /// For each start, those of the columns that have changed.
    decays: Vec<Vec<Decay>>,
    /// It means nothing if there is a doubt.
    pub burnin: f64,
    pub doubt: Option<Doubt>,
    /// Whether a longer round could not end that doubt.
    pub is_final: bool,
}

impl<'a> Findings<'a> {
    pub fn new(request: &'a Burnin, search: &FewChains, progress: &[EnsembleProgress]) -> Self {
        let (watched, classes) = sparse(request).watched_names();
        let names = [request.chain.statistic_names(), &watched].concat();
        let mut progress = progress.iter();
        let mut group = |origin, steps| {
            Group::new(origin, steps, names.len(), progress.next().expect("each has an ensemble"))
        };
        let origins = || request.starts.iter().map(|start| request.chain.start_in_words(start));
        let scouts: Vec<_> = origins().map(|origin| group(origin, search.scouts)).collect();
        let probe =
            |(name, _): (String, _)| (name.clone(), group(format!("the probe {name:?}"), search.scouts));
        let probes = probes(request).into_iter().map(probe).collect();
        let (starts, scouts) = match search.main {
            Some(steps) => (origins().map(|origin| group(origin, steps)).collect(), scouts),
            None => (scouts, Vec::new()),
        };
        let (settled, decays) = (Vec::new(), Vec::new());
        let mut findings = Self {
            request,
            names,
            starts,
            probes,
            scouts,
            settled,
            decays,
            burnin: f64::INFINITY,
            doubt: None,
            is_final: false,
        };
        if !findings.starts.iter().any(|start| start.has_outgrown) {
            findings.measure();
        }
        findings.doubt = findings.dense_phase();
        findings.is_final = findings.doubt.is_some();
        if !findings.is_final {
            findings.doubt = findings
                .drift()
                .or_else(|| findings.disagreement())
                .or_else(|| findings.stuck_edges(classes));
            findings.doubt = findings.doubt.take().or_else(|| findings.short_round());
        }
        findings
    }

    pub fn scout_ensembles(&self) -> usize {
        self.starts.len() + self.probes.len()
    }

    pub fn steps(&self) -> u32 {
        self.starts.iter().map(|start| start.times[start.times.len() - 1]).min().unwrap_or(0)
    }

    fn groups(&self) -> impl Iterator<Item = &Group> {
        self.starts.iter().chain(&self.scouts).chain(self.probes.iter().map(|(_, group)| group))
    }

    /// The columns that have changed in some chain from the starts.
    fn changing(&self) -> impl Iterator<Item = usize> {
        (0..self.settled.len()).filter(|&column| self.settled[column].spread > 0.0)
    }

    fn measure(&mut self) {
        let late = self.starts[0].window(0.5, 1.0).start;
        let interval = f64::from(self.steps() / EVEN_TIMES);
        let settled = |column: usize| {
            Settled::new(
                &self.starts.iter().map(|start| &start.columns[column]).collect::<Vec<_>>(),
                late,
                interval,
            )
        };
        self.settled = (0..self.names.len()).map(settled).collect();
        let decays = |start: &Group| {
            self.changing()
                .map(|column| Decay::new(&start.times, &start.columns[column][..late], self.settled[column]))
                .collect()
        };
        self.decays = self.starts.iter().map(decays).collect();
        // Each is a hundredth longer than the one before.
        let mut candidates = std::iter::successors(Some(1.0), |&t| Some(f64::ceil(1.01 * t)));
        self.burnin =
            candidates.find(|&t| self.distance(t) <= MARGIN * self.request.eps).expect("every decay ends");
    }

    /// The estimate for the worst start.
    pub fn distance(&self, t: f64) -> f64 {
        let of_start = |decays: &Vec<Decay>| distance(decays.iter().map(|decay| decay.at(t)));
        self.decays.iter().map(of_start).reduce(f64::max).unwrap_or(1.0)
    }

    fn dense_phase(&self) -> Option<Doubt> {
        let sparse = sparse(self.request);
        let cause = match self.groups().find(|group| group.has_outgrown) {
            Some(group) => format!("from {}, {}", group.origin, sparse.outgrowing()),
            None => {
                format!("the model has a dense phase, since {} would keep its edges", sparse.dense_phase()?)
            }
        };
        Some(Doubt::new(NotMixedReason::TwoPhases, cause))
    }

    /// Whether a difference of means is more than noise, where a chain's own mean has this standard deviation.
    fn is_significant(&self, column: usize, difference: f64, sd: f64, chains: f64) -> bool {
        let Settled { mean, spread, .. } = self.settled[column];
        // Few chains can by chance show too little spread, but a mean over a window cannot have less than this.
        let sd = sd.max(spread / f64::from(EVEN_TIMES / 4).sqrt());
        difference.abs() > (SIGNIFICANT * sd / chains.sqrt()).max(1e-9 * mean.abs())
    }

    fn drift(&self) -> Option<Doubt> {
        let (start, column, [before, after]) = self.starts.iter().find_map(|start| {
            self.changing().find_map(|column| {
                let [before, after] =
                    [(0.25, 0.5), (0.5, 1.0)].map(|(from, to)| start.chain_means(column, from, to));
                let changes: Vec<_> =
                    before.iter().zip(&after).map(|(before, after)| after - before).collect();
                let Moments { mean, sd, .. } = Moments::of(&changes);
                self.is_significant(column, mean, sd, changes.len() as f64).then_some((
                    start,
                    column,
                    [before, after],
                ))
            })
        })?;
        let [before, after] = [before, after].map(|means| significant(Moments::of(&means).mean, 6));
        let cause = format!(
            "still drifting; from {}, the mean of {} is {before} in the second quarter of {} steps, and {after} after that",
            start.origin,
            self.names[column],
            count(self.steps())
        );
        Some(Doubt::new(NotMixedReason::Drifting, cause))
    }

    /// The first column in which a group ends elsewhere than the first start does, with both means.
    pub fn apart(&self, group: &Group) -> Option<(usize, [f64; 2])> {
        if group.has_outgrown || self.settled.is_empty() {
            return Some((0, [f64::NAN; 2]));
        }
        (0..self.names.len()).find_map(|column| {
            let [ours, theirs] = [&self.starts[0], group].map(|group| group.chain_means(column, 0.75, 1.0));
            let chains = 1.0 / (1.0 / ours.len() as f64 + 1.0 / theirs.len() as f64);
            let [ours, theirs] = [ours, theirs].map(|means| Moments::of(&means));
            // A statistic that is seldom above 0 may never have been so from the starts.
            let sd = if self.settled[column].spread > 0.0 { ours.sd } else { theirs.sd };
            self.is_significant(column, theirs.mean - ours.mean, sd, chains)
                .then_some((column, [theirs.mean, ours.mean]))
        })
    }

    fn disagreement(&self) -> Option<Doubt> {
        let (group, (column, [theirs, ours])) =
            self.groups().find_map(|group| Some((group, self.apart(group)?)))?;
        let earlier = Moments::of(&group.chain_means(column, 0.25, 0.5)).mean;
        let finding = format!(
            "after {} steps the mean of {} is {} from {}, and {} from {}",
            count(group.times[group.times.len() - 1]),
            self.names[column],
            significant(theirs, 6),
            group.origin,
            significant(ours, 6),
            self.starts[0].origin
        );
        Some(if (theirs - ours).abs() < 0.9 * (earlier - ours).abs() {
            Doubt::new(NotMixedReason::Drifting, format!("still drifting; {finding}"))
        } else {
            Doubt::new(
                NotMixedReason::TwoPhases,
                format!("the model has two phases or a very slow mode; {finding}"),
            )
        })
    }

    /// Edges that never go may be forced, or only slow.
    fn stuck_edges(&self, classes: usize) -> Option<Doubt> {
        let is_constant = |&column: &usize| {
            let mut values = self.groups().flat_map(|group| group.columns[column].iter().flatten());
            values.next().is_some_and(|first| *first > 0.0 && values.all(|value| value == first))
        };
        let column = (self.names.len() - classes..self.names.len()).find(is_constant)?;
        let edges = count(self.starts[0].columns[column][0][0] as u64);
        let cause = format!("{edges} of the observed edges have never moved, and may be forced or only slow");
        Some(Doubt::new(NotMixedReason::TooFewSteps, cause))
    }

    fn short_round(&self) -> Option<Doubt> {
        (BURNINS * self.burnin > f64::from(self.steps())).then(|| Doubt::new(NotMixedReason::TooFewSteps, format!(
                "the decay points to a burn-in of {} steps or more, and checking that takes {BURNINS} times as many",
                count(self.burnin as u64)
            )))
    }
}
