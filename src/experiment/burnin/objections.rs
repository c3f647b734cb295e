//! What the long runs have to say against a round's answer.

use super::Burnin;
use super::checks::first_doubt;
use super::evidence::{Evidence, SIGNIFICANT};
use super::long_runs::{LongRuns, POINTS};
use super::memory::Memory;
use crate::ensemble::{EnsembleProgress, Rows};
use crate::estimate::{ALPHA, FoldedSample, Moments, correlation, lower_share};
use crate::model::MAX_STEPS;

/// The observations in the second half of a long run.
const LATE_POINTS: usize = POINTS as usize / 2;

/// A chain stays on one side of an even divide for two relaxation times on average. So in half of a run of this many, one
/// of a hundred chains does with a chance of 0.001.
const TELLING_RELAXATION_TIMES: f64 = 46.0;

/// The findings of all long runs since a round.
pub struct Objections<'a> {
    /// The latest finding for each probe, and for the runs from the starts.
    pub groups: Vec<Group>,
    pub plateau: Option<Plateau>,
    /// In a shorter run, a chain may keep apart by chance, as the round itself has shown a slow process.
    pub telling_steps: u32,
    /// The latest runs from the starts.
    from_starts: Option<Runs<'a>>,
}

/// The chains from one probe, or those from the starts.
pub struct Group {
    /// None for the runs from the starts.
    pub probe: Option<String>,
    pub steps: u32,
    pub chains: u64,
    chains_apart: u64,
    /// The column in which a chain stays apart, and its mean there; or none if all have joined.
    pub apart: Option<(usize, f64)>,
    /// Whether that chain is still on its way toward the others.
    pub is_approaching: bool,
    /// The times, and for each column the values of the chain that stays apart, or else of the first.
    trace: (Vec<u32>, Vec<Vec<f64>>),
}

/// The long runs from the starts have gone on to another law than the round ended with.
pub struct Plateau {
    /// The column that shows it best.
    pub column: usize,
    pub steps: u32,
    /// Its mean over the second half of the long runs.
    pub mean: f64,
}

/// Times and values.
type Points = Vec<(f64, f64)>;

/// One column of the long runs over time, for a figure.
#[derive(Clone, Debug)]
pub(crate) struct ProbeTraces {
    pub column: String,
    /// The mean and the standard deviation at the end of the round.
    pub settled: Moments,
    /// Each probe's name, whether it joined, and one of its chains.
    pub probes: Vec<(String, bool, Points)>,
    /// The mean of the runs from the starts.
    pub from_starts: Points,
}

/// The observations of one ensemble of long runs.
struct Runs<'a> {
    plan: &'a LongRuns,
    /// How many of a chain's late observations count as independent, by being a settling time and two relaxation times apart.
    independent: u32,
    /// By column, time and chain.
    values: Vec<Vec<Vec<f64>>>,
}

impl<'a> Runs<'a> {
    fn new(plan: &'a LongRuns, evidence: &Evidence, relaxation_time: f64, rows: &Rows) -> Self {
        let observations = rows.by_id();
        let over_time =
            |column| observations.iter().map(|at_time| evidence.columns.values(at_time, column)).collect();
        let settling_time = evidence.settling_time().unwrap_or(evidence.round.steps());
        Self {
            plan,
            independent: (plan.steps / 2 / settling_time.max((2.0 * relaxation_time) as u32))
                .clamp(1, LATE_POINTS as u32),
            values: (0..evidence.columns.len()).map(over_time).collect(),
        }
    }

    fn chains(&self) -> usize {
        self.values[0][0].len()
    }

    fn of_chain(&self, column: usize, chain: usize) -> Vec<f64> {
        self.values[column].iter().map(|at_time| at_time[chain]).collect()
    }

    /// A column in the second half of the runs, by time and chain.
    fn late(&self, column: usize) -> &[Vec<f64>] {
        &self.values[column][self.values[column].len() - LATE_POINTS..]
    }

    /// Judges some of the chains. One has joined if, in the second half of its run, it ranges over the
    /// round's values in every column. A chain in another well keeps to one side, or to a part of them.
    fn judge(
        &self,
        probe: Option<String>,
        chains: impl Iterator<Item = usize> + Clone,
        settled: &[Settled],
    ) -> Group {
        let apart_in = |(chain, column): (usize, usize)| {
            let settled = &settled[column];
            let values = self.late(column).iter().map(|at_time| at_time[chain]);
            let gaps: Vec<_> = values.clone().map(|value| value - settled.median()).collect();
            let keeps_to_one_side = gaps.iter().all(|&gap| gap > 0.0) || gaps.iter().all(|&gap| gap < 0.0);
            let mean_rank = values.map(|value| settled.rank(value)).sum::<f64>() / LATE_POINTS as f64;
            // A rank is uniform at worst, with a variance of 1/12.
            let is_lopsided = (mean_rank - 0.5).abs() > SIGNIFICANT / f64::from(12 * self.independent).sqrt();
            (keeps_to_one_side || is_lopsided)
                .then(|| (chain, column, Moments::of(&gaps).mean.abs() / settled.sd, gaps))
        };
        let candidates =
            chains.clone().flat_map(|chain| (0..settled.len()).map(move |column| (chain, column)));
        let is_apart = |&chain: &usize| (0..settled.len()).any(|column| apart_in((chain, column)).is_some());
        // Of equal ones the first is taken, since the model's own statistics are the easiest to read.
        let farthest = candidates.filter_map(apart_in).min_by(|first, second| second.2.total_cmp(&first.2));
        let chain =
            farthest.as_ref().map_or_else(|| chains.clone().next().unwrap_or(0), |farthest| farthest.0);
        Group {
            probe,
            steps: self.plan.steps,
            chains: chains.clone().count() as u64,
            chains_apart: chains.filter(is_apart).count() as u64,
            apart: farthest
                .as_ref()
                .map(|(_, column, _, gaps)| (*column, settled[*column].median() + Moments::of(gaps).mean)),
            is_approaching: farthest.is_some_and(|(_, _, _, gaps)| is_shrinking(&gaps)),
            trace: (
                self.plan.times(),
                (0..settled.len()).map(|column| self.of_chain(column, chain)).collect(),
            ),
        }
    }

    /// Compares the second half of these runs with the end of the round.
    fn plateau(&self, evidence: &Evidence) -> Option<Plateau> {
        let Evidence { burnin, round, .. } = *evidence;
        let sizes = [
            self.chains() as f64 * f64::from(self.independent),
            burnin.starts.len() as f64 * f64::from(round.chains),
        ];
        let standard_error = 0.5 * (1.0 / sizes[0] + 1.0 / sizes[1]).sqrt();
        let distance = |column: usize| {
            let values = self.late(column).iter().flat_map(|at_time| (0..).zip(at_time.iter().copied()));
            (column, FoldedSample::new(values).distance(&evidence.ends[column], ALPHA).estimate)
        };
        let (column, distance) =
            (0..self.values.len()).map(distance).min_by(|first, second| second.1.total_cmp(&first.1))?;
        let mean = Moments::of(&self.late(column).concat()).mean;
        (distance > (SIGNIFICANT * standard_error).max(burnin.eps / 2.0)).then_some(Plateau {
            column,
            steps: self.plan.steps,
            mean,
        })
    }
}

/// Whether all of the last quarter of some gaps are smaller than all of the first quarter.
fn is_shrinking(gaps: &[f64]) -> bool {
    let quarter = gaps.len() / 4;
    let nearest_early = gaps[..quarter].iter().map(|gap| gap.abs()).fold(f64::INFINITY, f64::min);
    gaps[gaps.len() - quarter..].iter().all(|gap| gap.abs() < nearest_early)
}

/// The values of a column at the end of the round.
struct Settled {
    ascending: Vec<f64>,
    sd: f64,
}

impl Settled {
    fn of(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        Self { sd: Moments::of(&values).sd, ascending: values }
    }

    fn median(&self) -> f64 {
        self.ascending[self.ascending.len() / 2]
    }

    /// The share of the values below this one, with equal ones counted half.
    fn rank(&self, value: f64) -> f64 {
        let below = self.ascending.partition_point(|&other| other < value);
        let up_to = self.ascending.partition_point(|&other| other <= value);
        (below + up_to) as f64 / (2 * self.ascending.len()) as f64
    }
}

impl<'a> Objections<'a> {
    pub fn new(evidence: &Evidence<'a>, progress: &[EnsembleProgress]) -> Self {
        let settled: Vec<_> =
            (0..evidence.columns.len()).map(|column| Settled::of(evidence.end_values(column))).collect();
        let memory = Memory::slowest(evidence).filter(|_| !progress.is_empty());
        let relaxation_time = memory.map_or(0.0, |memory| memory.relaxation_time(evidence));
        let telling_steps = ((TELLING_RELAXATION_TIMES * relaxation_time) as u32).min(MAX_STEPS);
        let mut objections = Self { groups: Vec::new(), plateau: None, telling_steps, from_starts: None };
        let mut ensembles = progress.iter();
        for plan in &evidence.burnin.search.long_runs {
            let mut next_runs = |exists: bool| {
                exists
                    .then(|| ensembles.next())
                    .flatten()
                    .map(|progress| Runs::new(plan, evidence, relaxation_time, progress.tally.rows()))
            };
            if let Some(runs) = next_runs(plan.chains_from_starts > 0) {
                objections.update(runs.judge(None, 0..runs.chains(), &settled));
                objections.plateau = runs.plateau(evidence);
                objections.from_starts = Some(runs);
            }
            if let Some(runs) = next_runs(!plan.probes.is_empty()) {
                for (first, name) in plan.probes.iter().enumerate() {
                    let chains = (first..runs.chains()).step_by(plan.probes.len());
                    objections.update(runs.judge(Some(name.clone()), chains, &settled));
                }
            }
        }
        objections
    }

    fn update(&mut self, group: Group) {
        match self.groups.iter_mut().find(|earlier| earlier.probe == group.probe) {
            Some(earlier) => *earlier = group,
            None => self.groups.push(group),
        }
    }

    /// The groups that have not joined.
    pub fn apart(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| group.apart.is_some())
    }

    /// The one that the verdict tells of.
    pub fn most_telling(&self) -> Option<&Group> {
        self.apart().find(|group| !group.is_approaching).or(self.apart().next())
    }

    /// Whether so many chains have stayed apart for so long that over ε of them would be at the budget, with 95% confidence.
    pub fn outlast_budget(&self, burnin: &Burnin) -> bool {
        let Some(steps) = self.apart().map(|group| group.steps).min() else { return false };
        let chains_apart = self.apart().map(|group| group.chains_apart).sum();
        let share = lower_share(chains_apart, self.apart().map(|group| group.chains).sum(), ALPHA);
        let is_bounded = libm::pow(share, f64::from(burnin.max_steps) / f64::from(steps)) > burnin.eps;
        steps >= self.telling_steps && (steps >= burnin.max_steps || is_bounded)
    }

    /// The shortest lag at which the first `columns` columns of the runs from the starts have at most
    /// this autocorrelation.
    pub fn decorrelating_lag(&self, columns: usize, most: f64) -> Option<u32> {
        let runs = self.from_starts.as_ref()?;
        let is_decorrelated = |&lag: &usize| {
            (0..columns).map(|column| runs.late(column)).all(|late| {
                correlation(&late[..LATE_POINTS - lag].concat(), &late[lag..].concat()).abs() <= most
            })
        };
        (1..=LATE_POINTS / 2).find(is_decorrelated).map(|lag| lag as u32 * runs.plan.steps.div_ceil(POINTS))
    }

    /// The long runs in the column that the verdict names, or else in the first one.
    pub fn traces(&self, evidence: &Evidence) -> Option<ProbeTraces> {
        let runs = self.from_starts.as_ref()?;
        let of_long_runs = || {
            self.plateau
                .as_ref()
                .map(|plateau| plateau.column)
                .or_else(|| Some(self.most_telling()?.apart?.0))
        };
        let column = first_doubt(evidence).and_then(|doubt| doubt.column).or_else(of_long_runs).unwrap_or(0);
        let trace = |group: &Group| {
            let (times, values) = &group.trace;
            let points = times.iter().map(|&t| t.into()).zip(values[column].iter().copied()).collect();
            Some((group.probe.clone()?, group.apart.is_none(), points))
        };
        let means = runs.values[column].iter().map(|at_time| Moments::of(at_time).mean);
        Some(ProbeTraces {
            column: evidence.columns.names[column].clone(),
            settled: Moments::of(&evidence.end_values(column)),
            probes: self.groups.iter().filter_map(trace).collect(),
            from_starts: runs.plan.times().into_iter().map(f64::from).zip(means).collect(),
        })
    }
}
